//! `GET /metrics`

use std::sync::Arc;
use std::sync::atomic::{AtomicU64, Ordering::Relaxed};

use axum::Router;
use axum::http::{StatusCode, header};
use axum::routing::get;

use crate::engine::metrics::Measure;
use crate::engine::runtime::Runtime;

/// How many responses have had each status.
#[derive(Clone)]
pub(super) struct Responses(Arc<[AtomicU64]>);

impl Default for Responses {
    fn default() -> Self {
        Self((0..1000).map(|_| AtomicU64::new(0)).collect())
    }
}

impl Responses {
    pub fn count(&self, status: StatusCode) {
        self.0[usize::from(status.as_u16())].fetch_add(1, Relaxed);
    }
}

pub(super) fn routes(runtime: &Runtime, responses: &Responses) -> Router {
    let (runtime, responses) = (runtime.clone(), responses.clone());
    let metrics = move || async move {
        let mut metrics = runtime.metrics().await;
        for (status, count) in responses.0.iter().map(|count| count.load(Relaxed)).enumerate() {
            // An alert on a rate would miss the first of a series that began at 1.
            if count > 0 || matches!(status, 200 | 401 | 403 | 500 | 503) {
                let (labels, count) =
                    (vec![("status", status.to_string())], Measure::Counter(count));
                metrics.add("http_responses_total", "HTTP responses, by status.", labels, count);
            }
        }
        ([(header::CONTENT_TYPE, "text/plain; version=0.0.4; charset=utf-8")], metrics.to_string())
    };
    Router::new().route("/metrics", get(metrics))
}
