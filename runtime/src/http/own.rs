//! The routes of a context's own that are public, or for users.

use axum::Router;
use axum::body::Body;
use axum::extract::DefaultBodyLimit;
use axum::http::request::Parts;
use axum::http::{Request, StatusCode};
use axum::middleware::{Next, from_fn};
use tower::ServiceExt;

/// Routes that can tell whether a request is for them before its body is read. They are never
/// merged with others, so a request that passes for one of them can reach nothing else.
pub(super) struct OwnRoutes {
    pub router: Router,
    /// The same routes, each answering only that it is there.
    probe: Option<Router>,
}

impl OwnRoutes {
    pub fn new(router: Router) -> Self {
        let probe = router.has_routes().then(|| {
            let found = from_fn(async |_: Request<Body>, _: Next| StatusCode::OK);
            let probe = router.clone().reset_fallback().route_layer(found);
            probe.method_not_allowed_fallback(async || StatusCode::METHOD_NOT_ALLOWED)
        });
        Self { router: router.layer(DefaultBodyLimit::disable()), probe }
    }

    pub async fn has(&self, request: &Parts) -> bool {
        let Some(probe) = self.probe.clone() else { return false };
        let mut empty = Request::new(Body::empty());
        (*empty.method_mut(), *empty.uri_mut()) = (request.method.clone(), request.uri.clone());
        let Ok(answer) = probe.oneshot(empty).await;
        answer.status() == StatusCode::OK
    }
}
