//! Routes for operators.

use std::time::Duration;

use axum::body::Body;
use axum::extract::State;
use axum::http::{StatusCode, header};
use axum::response::IntoResponse;
use futures_util::{StreamExt, TryStreamExt, stream};
use serde_json::json;

use super::extract::{Json, Params, Segments};
use super::wire::{Listing, MoveClock, Paging, Replay};
use crate::engine::wiring::{Runtime, Session};
use crate::model::error::{Error, Result};

pub(super) async fn status(State(runtime): State<Runtime>) -> impl IntoResponse {
    // The status is most wanted when the store is out of reach. It then has the last known head.
    _ = tokio::time::timeout(Duration::from_secs(1), runtime.log().latest_head()).await;
    Json(runtime.status())
}

pub(super) async fn health() -> impl IntoResponse {
    Json(json!({"alive": true}))
}

pub(super) async fn readiness(State(runtime): State<Runtime>) -> Result<impl IntoResponse> {
    runtime.readiness().map(|()| Json(json!({"ready": true})))
}

pub(super) async fn clock(
    State(runtime): State<Runtime>,
    Json(MoveClock { now }): Json<MoveClock>,
) -> Result<impl IntoResponse> {
    runtime.advance_clock(now).await.map(|()| Json(runtime.status()))
}

pub(super) async fn backup(session: Session) -> Result<impl IntoResponse> {
    if session.caller().tenant_name().is_some() {
        return Err(Error::invalid("tenant", "a backup holds all tenants, so name none"));
    }
    let mut chunks = session.runtime.backup();
    let chunks = stream::iter(chunks.try_next().await?.map(Ok)).chain(chunks);
    let chunks = chunks.inspect_err(|error| tracing::error!("a backup failed: {error}"));
    Ok(([(header::CONTENT_TYPE, "application/octet-stream")], Body::from_stream(chunks)))
}

pub(super) async fn dead_letters(
    State(runtime): State<Runtime>,
    Params(Paging { after, limit }): Params<Paging<String>>,
) -> Result<impl IntoResponse> {
    let items = runtime.dead_letters(after.as_deref(), limit.unwrap_or(100)).await?;
    let mut next = items.last().map(|last| last.id.clone());
    if next.is_some() && runtime.dead_letters(next.as_deref(), 1).await?.is_empty() {
        next = None;
    }
    Ok(Json(Listing { items, next }))
}

pub(super) async fn dead_letter(
    State(runtime): State<Runtime>,
    Segments(id): Segments<String>,
) -> Result<impl IntoResponse> {
    runtime.dead_letter(&id).await.map(Json)
}

pub(super) async fn redrive(
    State(runtime): State<Runtime>,
    Segments(id): Segments<String>,
) -> Result<impl IntoResponse> {
    runtime.redrive(&id).await.map(|()| Json(json!({"redriven": id})))
}

pub(super) async fn discard(
    State(runtime): State<Runtime>,
    Segments(id): Segments<String>,
) -> Result<impl IntoResponse> {
    runtime.discard(&id).await.map(|()| Json(json!({"discarded": id})))
}

pub(super) async fn erase(
    State(runtime): State<Runtime>,
    Segments((aggregate, id)): Segments<(String, String)>,
) -> Result<impl IntoResponse> {
    Ok((StatusCode::ACCEPTED, Json(runtime.request_erasure(&aggregate, &id).await?)))
}

pub(super) async fn erasures(
    State(runtime): State<Runtime>,
    Params(Paging { after, limit }): Params<Paging<String>>,
) -> Result<impl IntoResponse> {
    let items = runtime.erasures(after.as_deref(), limit.unwrap_or(100)).await?;
    let mut next = items.last().map(|last| last.erasure.clone());
    if next.is_some() && runtime.erasures(next.as_deref(), 1).await?.is_empty() {
        next = None;
    }
    Ok(Json(Listing { items, next }))
}

pub(super) async fn erasure(
    State(runtime): State<Runtime>,
    Segments(id): Segments<String>,
) -> Result<impl IntoResponse> {
    runtime.erasure(&id).await.map(Json)
}

pub(super) async fn forget_follower(
    State(runtime): State<Runtime>,
    Segments(name): Segments<String>,
) -> Result<impl IntoResponse> {
    runtime.forget_follower(&name).await.map(|()| Json(json!({"forgotten": name})))
}

pub(super) async fn rejoin(
    State(runtime): State<Runtime>,
    Segments(context): Segments<String>,
) -> Result<impl IntoResponse> {
    runtime.rejoin(&context).await.map(|()| Json(json!({"rejoined": context})))
}

pub(super) async fn rebuild(
    State(runtime): State<Runtime>,
    Segments(view): Segments<String>,
) -> Result<impl IntoResponse> {
    runtime.rebuild(&view).await.map(|()| Json(json!({"rebuilding": view})))
}

pub(super) async fn replay(
    State(runtime): State<Runtime>,
    Segments(relay): Segments<String>,
    Json(Replay { after }): Json<Replay>,
) -> Result<impl IntoResponse> {
    runtime.replay(&relay, after).await.map(|()| Json(json!({"replaying": relay})))
}

pub(super) async fn description(State(runtime): State<Runtime>) -> impl IntoResponse {
    Json(runtime.description()).into_response()
}
