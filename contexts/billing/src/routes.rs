//! Billing's own HTTP routes.

use bailiwick::http::Segments;
use bailiwick::http::axum::Router;
use bailiwick::http::axum::extract::State;
use bailiwick::http::axum::http::header;
use bailiwick::http::axum::response::{Html, IntoResponse};
use bailiwick::http::axum::routing::get;
use bailiwick::{Result, Runtime};

use crate::{render, reports};

pub fn routes(runtime: &Runtime) -> Router {
    Router::new()
        .route("/invoices.csv", get(export))
        .route("/invoices/{number}", get(invoice))
        .with_state(runtime.clone())
}

async fn invoice(
    State(billing): State<Runtime>,
    Segments(number): Segments<String>,
) -> Result<Html<String>> {
    Ok(Html(render::html(&reports::invoice(&billing, &number).await?)))
}

async fn export(State(billing): State<Runtime>) -> Result<impl IntoResponse> {
    let csv = render::csv(&reports::invoices(&billing).await?);
    Ok(([(header::CONTENT_TYPE, "text/csv; charset=utf-8")], csv))
}
