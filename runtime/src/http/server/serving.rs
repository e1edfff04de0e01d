//! Accepts connections, and keeps slow or too many clients from harming the rest.

use std::convert::Infallible;
use std::pin::pin;
use std::sync::Arc;
use std::time::Duration;

use axum::Router;
use axum::extract::DefaultBodyLimit;
use axum::http::{HeaderValue, header};
use futures_util::future::OptionFuture;
use hyper::server::conn::http1;
use hyper_util::rt::{TokioIo, TokioTimer};
use hyper_util::server::graceful::GracefulShutdown;
use hyper_util::service::TowerToHyperService;
use tokio::net::TcpStream;
use tokio::task::JoinSet;
use tokio_io_timeout::TimeoutStream;
use tower::ServiceBuilder;
use tower_http::cors::{AllowHeaders, AllowMethods, CorsLayer};

use super::Server;
use crate::engine::wiring::Runtime;
use crate::http::body::Bodies;
use crate::http::capacity::{Capacity, SPARE_TIMEOUT, turn_away};
use crate::http::metrics::Responses;
use crate::http::middleware::Middleware;
use crate::http::outflow::Outflow;
use crate::http::own::OwnRoutes;
#[cfg(feature = "cluster")]
use crate::http::peers::PeerRoute;
use crate::http::problem::Problem;
use crate::http::route::{self, Policies};
use crate::http::site::{Site, SiteParts};
use crate::http::{openapi, routes};
use crate::model::error::{Error, Result};

const HEADER_BYTES: usize = 64 << 10;
/// How long connections get to finish once the context has shut down.
const LINGER: Duration = Duration::from_secs(2);
/// The other nodes learn within this time that one has left.
const NOTICE: Duration = Duration::from_millis(500);

impl Server {
    /// Serves until `stop` completes or the store halts, and then shuts `runtime` down.
    pub async fn serve(self, runtime: &Runtime, stop: impl Future<Output = ()>) -> Result {
        if let Err(error) = self.check_access() {
            return runtime.abandon().await.and(Err(error));
        }
        #[cfg(feature = "cluster")]
        let peers = match PeerRoute::attach(runtime, &self.advertised.clone().unwrap_or(self.url()))
        {
            Ok(peers) => peers,
            Err(error) => return runtime.abandon().await.and(Err(error)),
        };
        // Other nodes must reach this one until they know that it has left. A command on a connection
        // that closes would have no known outcome.
        let stop = async {
            stop.await;
            let has_peers = runtime.status().nodes.len() > 1;
            let closed = OptionFuture::from(has_peers.then(|| runtime.shutdown())).await?;
            tokio::time::sleep(NOTICE).await;
            Some(closed)
        };
        let (routes, responses) = (routes::all(), Responses::default());
        let entries = routes.iter().map(|route| (route.operation(), route.entry));
        let needs_token = self.access.needs_credentials();
        let openapi =
            openapi::document(runtime.description(), entries, self.documented, needs_token);
        let site = SiteParts {
            runtime: runtime.clone(),
            responses: responses.clone(),
            links: self.links,
            openapi: openapi.to_string().into(),
        };
        let (cors, policies) = (cors(&self.access.origins), Policies::new(&routes));
        let built_in = route::router(routes, Site(Arc::new(site)));
        let advice = "there is no such route and method for a tenant; see GET /openapi.json";
        let middleware = Arc::new(Middleware {
            #[cfg(feature = "cluster")]
            peers,
            access: self.access,
            policies,
            open_paths: self.open_paths,
            bodies: Bodies::new(self.client_timeout),
            outflow: Outflow::new(self.connections),
            runtime: runtime.clone(),
            user_routes: OwnRoutes::new(self.user_routes),
            public_routes: OwnRoutes::new(self.public_routes),
            responses,
            tenants_router: with_fallbacks(built_in.clone())
                .fallback(async || Error::NotFound(advice.into())),
            router: with_fallbacks(built_in.merge(self.routes)),
        });
        let (mut capacity, graceful) = (Capacity::new(self.connections), GracefulShutdown::new());
        let (mut stop, mut halted, mut connections) =
            (pin!(stop), pin!(runtime.halted()), JoinSet::new());
        let (outcome, closed) = loop {
            let accepted = tokio::select! {
                closed = &mut stop => break (Ok(()), closed),
                cause = &mut halted => break (Err(cause), None),
                accepted = self.listener.accept() => accepted,
            };
            while connections.try_join_next().is_some() {}
            let stream = match accepted {
                Ok((stream, _)) => stream,
                Err(error) => {
                    tracing::warn!("cannot accept a connection: {error}");
                    tokio::time::sleep(Duration::from_millis(50)).await;
                    continue;
                }
            };
            let Some(mut slot) = capacity.admit().await else {
                turn_away(stream);
                continue;
            };
            let (middleware, cors, watcher, timeout) =
                (middleware.clone(), cors.clone(), graceful.watcher(), self.client_timeout);
            connections.spawn(async move {
                let is_spare = slot.is_spare();
                match slot.is_claimed_by(&stream).await {
                    true => drop(
                        watcher
                            .watch(connection(stream, middleware, cors, timeout, is_spare))
                            .await,
                    ),
                    false => turn_away(stream),
                }
                drop(slot);
            });
        };
        drop(self.listener);
        let mut finished = pin!(futures_util::future::maybe_done(graceful.shutdown()));
        // The first poll tells the connections to finish.
        _ = futures_util::FutureExt::now_or_never(finished.as_mut());
        let closed = match closed {
            Some(closed) => closed,
            None => runtime.shutdown().await,
        };
        // Any that are left after that are cut off.
        _ = tokio::time::timeout(LINGER, finished).await;
        outcome.and(closed)
    }
}

fn with_fallbacks(router: Router) -> Router {
    router
        .fallback(async || Error::NotFound("there is no such route".into()))
        .method_not_allowed_fallback(async || {
            Problem::new(405, "method-not-allowed", "this route takes another method")
        })
        .layer(DefaultBodyLimit::disable())
}

/// Headers are allowed as they are asked for, because metadata can have any name.
fn cors(origins: &[HeaderValue]) -> Option<CorsLayer> {
    let layer = CorsLayer::new()
        .allow_origin(origins.to_vec())
        .allow_methods(AllowMethods::mirror_request())
        .allow_headers(AllowHeaders::mirror_request())
        .allow_credentials(true)
        .expose_headers([header::ETAG, header::RETRY_AFTER])
        .max_age(Duration::from_secs(600));
    (!origins.is_empty()).then_some(layer)
}

fn connection(
    stream: TcpStream,
    middleware: Arc<Middleware>,
    cors: Option<CorsLayer>,
    timeout: Duration,
    is_spare: bool,
) -> impl hyper_util::server::graceful::GracefulConnection + Send + use<> {
    // A failure here only makes the connection slower.
    _ = stream.set_nodelay(true);
    let mut stream = TimeoutStream::new(stream);
    stream.set_write_timeout(Some(timeout));
    let service = ServiceBuilder::new().option_layer(cors).service_fn(move |request| {
        let middleware = middleware.clone();
        async move { Ok::<_, Infallible>(middleware.respond(request, is_spare).await) }
    });
    http1::Builder::new()
        .timer(TokioTimer::new())
        .header_read_timeout(if is_spare { SPARE_TIMEOUT } else { timeout })
        .keep_alive(!is_spare)
        .max_buf_size(HEADER_BYTES)
        .serve_connection(TokioIo::new(Box::pin(stream)), TowerToHyperService::new(service))
}
