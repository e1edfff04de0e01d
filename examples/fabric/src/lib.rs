//! A toy service fabric. It counts the words in a text for customers who have access, and has the
//! management API that consumption calls. It keeps everything in memory.

use std::collections::BTreeSet;
use std::sync::Arc;

use axum::extract::{Query, State};
use axum::http::{StatusCode, header};
use axum::response::{IntoResponse, Response};
use axum::routing::{get, post};
use axum::{Json, Router};
use jiff::Timestamp;
use serde::Deserialize;
use serde_json::{Value, json};
use tokio::sync::Mutex;

const PAGE_EVENTS: usize = 100;

type Shared = State<Arc<Mutex<Fabric>>>;

struct Fabric {
    /// Names this run. Ids and cursors start again with each, and must not be taken for old ones.
    run: String,
    access: BTreeSet<String>,
    usage: Vec<Value>,
    unreliable: bool,
    polls: usize,
}

#[derive(Deserialize)]
struct Key {
    customer: String,
}

#[derive(Deserialize)]
struct Job {
    customer: String,
    text: String,
}

#[derive(Deserialize)]
struct Paging {
    after: Option<String>,
}

/// An `unreliable` fabric answers most polls badly, in each way that a real one might.
pub fn routes(unreliable: bool) -> Router {
    let run = Timestamp::now().as_nanosecond().to_string();
    let fabric = Fabric { run, access: BTreeSet::new(), usage: Vec::new(), unreliable, polls: 0 };
    Router::new()
        .route("/words", post(count_words))
        .route("/keys/grant", post(grant))
        .route("/keys/revoke", post(revoke))
        .route("/usage", get(usage))
        .with_state(Arc::new(Mutex::new(fabric)))
}

async fn count_words(State(fabric): Shared, Json(Job { customer, text }): Json<Job>) -> Response {
    let mut fabric = fabric.lock().await;
    if !fabric.access.contains(&customer) {
        return (StatusCode::FORBIDDEN, "this customer has no access\n").into_response();
    }
    let data = json!({ "words": text.split_whitespace().count() });
    let event = json!({
        "specversion": "1.0",
        "source": format!("fabric/{}", fabric.run),
        "id": fabric.usage.len().to_string(),
        "time": Timestamp::now(),
        "type": "text.counted",
        "subject": customer,
        "data": data,
    });
    fabric.usage.push(event);
    Json(data).into_response()
}

async fn grant(State(fabric): Shared, Json(key): Json<Key>) -> StatusCode {
    fabric.lock().await.access.insert(key.customer);
    StatusCode::NO_CONTENT
}

async fn revoke(State(fabric): Shared, Json(key): Json<Key>) -> StatusCode {
    fabric.lock().await.access.remove(&key.customer);
    StatusCode::NO_CONTENT
}

async fn usage(State(fabric): Shared, Query(Paging { after }): Query<Paging>) -> Response {
    let mut fabric = fabric.lock().await;
    fabric.polls += 1;
    let seen = after.and_then(|cursor| cursor.strip_prefix(&fabric.run)?.get(1..)?.parse().ok());
    let seen: usize = seen.filter(|seen| *seen <= fabric.usage.len()).unwrap_or(0);
    let page = match fabric.polls % 5 {
        _ if !fabric.unreliable => seen..seen + PAGE_EVENTS,
        1 => return (StatusCode::TOO_MANY_REQUESTS, [(header::RETRY_AFTER, "1")]).into_response(),
        2 => return StatusCode::SERVICE_UNAVAILABLE.into_response(),
        3 => seen..seen,
        4 => seen.saturating_sub(PAGE_EVENTS)..seen,
        _ => seen..seen + PAGE_EVENTS,
    };
    let end = page.end.min(fabric.usage.len());
    let (events, more) = (&fabric.usage[page.start..end], end < fabric.usage.len());
    Json(json!({ "events": events, "next": format!("{}-{end}", fabric.run), "more": more }))
        .into_response()
}
