//! What every request passes on its way to a route: access, limits, and its trace.

use std::pin::Pin;
use std::task::Context;

use axum::Router;
use axum::body::Body;
use axum::http::request::Parts;
use axum::http::{HeaderValue, Request, header};
use axum::response::{IntoResponse, Response, Result as Answer};
use futures_util::stream;
use http_body_util::{BodyExt, StreamBody};
use hyper::body::{Body as _, Incoming};
use tower::Service;

use super::access::Access;
use super::body::Bodies;
use super::capacity::{SPARE_TIMEOUT, too_many_connections};
use super::commands::idempotency_key;
use super::metrics::Responses;
use super::outflow::Outflow;
use super::own::OwnRoutes;
use super::policy::{Policy, Reach};
use super::route::Policies;
use crate::engine::wiring::Runtime;
use crate::model::caller::Caller;
use crate::model::limits::BODY_BYTES;
use crate::model::tenant::no_tenants;
use crate::model::trace::Trace;

const OPEN_BODY_BYTES: usize = 256 << 10;
/// The body limit of routes that need no token. It is small, because a short gzip body can unpack
/// to much memory.
const PROBE_BODY_BYTES: usize = 4 << 10;

pub(super) struct Middleware {
    #[cfg(feature = "cluster")]
    pub peers: Option<super::peers::PeerRoute>,
    pub access: Access,
    pub policies: Policies,
    pub open_paths: Vec<&'static str>,
    pub bodies: Bodies,
    pub outflow: Outflow,
    pub responses: Responses,
    pub runtime: Runtime,
    /// The built-in routes, and those of the context's own that know nothing of callers.
    pub router: Router,
    /// The built-in routes alone.
    pub tenants_router: Router,
    pub user_routes: OwnRoutes,
    pub public_routes: OwnRoutes,
}

impl Middleware {
    /// `is_spare` tells that the connection is past the server's limit.
    pub async fn respond(&self, request: Request<Incoming>, is_spare: bool) -> Response {
        let mut response = self.route(request, is_spare).await.into_response();
        self.responses.count(response.status());
        response
            .headers_mut()
            .insert(header::X_CONTENT_TYPE_OPTIONS, HeaderValue::from_static("nosniff"));
        response
    }

    async fn route(&self, request: Request<Incoming>, is_spare: bool) -> Answer<Response> {
        let (mut parts, mut body) = request.into_parts();
        #[cfg(feature = "cluster")]
        if let Some(peers) = self.peers.as_ref().filter(|peers| peers.takes(&parts)) {
            return Ok(peers.serve(Body::new(body)).await?);
        }
        let built_in = self.policies.of(&parts.method, parts.uri.path());
        let (mut policy, mut router) = match built_in {
            Some(policy) => (policy, &self.router),
            None => Box::pin(self.own_route(&parts)).await,
        };
        let (is_for_operator, mut caller) = (policy.is_for_operator, None);
        let is_open_path = self.open_paths.contains(&parts.uri.path());
        let limit = if is_open_path && built_in.is_some() {
            let anyone = Caller(Default::default());
            parts.extensions.insert(self.runtime.as_caller(anyone.clone()));
            caller = Some(anyone);
            OPEN_BODY_BYTES
        } else if is_open_path || (policy.scope.is_none() && built_in.is_none()) {
            OPEN_BODY_BYTES
        } else if policy.scope.is_none() {
            self.access.check_site(&parts.headers).map(|()| PROBE_BODY_BYTES)?
        } else {
            self.access.check_site(&parts.headers)?;
            let mut session = self.runtime.as_caller(self.access.caller(&parts).await?);
            let is_a_tenant = session.caller().tenant_name().is_some();
            if built_in.is_none() {
                session = session.with_key(idempotency_key(&parts.headers)?.0);
            } else if is_a_tenant && self.runtime.0.services.is_single_tenant {
                return Err(no_tenants().into());
            }
            if policy.reach == Reach::DefaultTenant && is_a_tenant {
                (policy, router) = (Policy::for_users(&parts.method), &self.tenants_router);
            }
            policy.check(&session)?;
            // A route of the context's own is trusted, but stays in its caller's tenant.
            let sender = session.caller();
            caller = Some(if built_in.is_some() { sender.clone() } else { sender.as_context() });
            parts.extensions.insert(session);
            BODY_BYTES
        };
        // A probe needs no token, so it may not hold a spare slot with a slow body.
        if is_spare && (!is_for_operator || (parts.method.is_safe() && !body.is_end_stream())) {
            // A client that is still sending would see a broken connection and not the reason.
            let drain = async { while let Some(Ok(_)) = body.frame().await {} };
            _ = tokio::time::timeout(SPARE_TIMEOUT, drain).await;
            return Err(too_many_connections().into());
        }
        // The buffer keeps its share of the memory until the request has been answered.
        let mut buffer = self.bodies.read(&mut parts.headers, body, limit).await?;
        let (body, method) = (std::mem::take(&mut buffer.bytes), parts.method.clone());
        // The standard says to ignore a malformed header.
        let trace = parts.headers.get("traceparent").and_then(|it| it.to_str().ok()?.parse().ok());
        let routed = router.clone().call(Request::from_parts(parts, Body::from(body)));
        let own_caller = caller.as_ref().filter(|_| built_in.is_none()).cloned();
        let Ok(mut response) = Trace::within(trace, Caller::within(caller, routed)).await;
        // A streamed body is made after its route has returned, and must stay in the tenant too.
        if let Some(caller) = own_caller.filter(|_| response.size_hint().exact().is_none()) {
            response = response.map(|mut body| {
                let next = move |task: &mut Context| {
                    caller.acting(|| Pin::new(&mut body).poll_frame(task))
                };
                Body::new(StreamBody::new(stream::poll_fn(next)))
            });
        }
        Ok(self.outflow.admit(&method, is_for_operator, response).await)
    }

    /// The stricter kind comes first, in case two have the same route.
    async fn own_route(&self, request: &Parts) -> (Policy, &Router) {
        if self.user_routes.has(request).await {
            (Policy::for_users(&request.method), &self.user_routes.router)
        } else if self.public_routes.has(request).await {
            (Policy::PUBLIC, &self.public_routes.router)
        } else {
            (Policy::for_programs(&request.method), &self.router)
        }
    }
}
