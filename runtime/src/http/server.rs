//! Accepts connections, and keeps slow or too many clients from harming the rest.

use std::convert::Infallible;
use std::net::SocketAddr;
use std::pin::pin;
use std::sync::Arc;
use std::time::Duration;

use axum::Router;
use axum::body::{Body, Bytes};
use axum::extract::DefaultBodyLimit;
use axum::http::{HeaderValue, Request, header};
use axum::response::{IntoResponse, Response};
use axum::routing::get;
use hyper::body::Incoming;
use hyper::server::conn::http1;
use hyper_util::rt::{TokioIo, TokioTimer};
use hyper_util::server::graceful::GracefulShutdown;
use serde_json::{Map, Value};
use tokio::net::{TcpListener, TcpSocket, TcpStream};
use tokio::sync::Semaphore;
use tokio::task::JoinSet;
use tokio_io_timeout::TimeoutStream;
use tower_service::Service;

use super::access::Access;
use super::body::Bodies;
use super::console::{self, Link};
use super::metrics::{self, Responses};
use super::outflow::Outflow;
use super::problem::Problem;
use super::tokens::{Scope, Tokens};
use super::{JSON, openapi, peers};
use crate::engine::runtime::Runtime;
use crate::model::error::{Error, Result};
use crate::model::limits::BODY_BYTES;
use crate::model::trace::Trace;

const HEADER_BYTES: usize = 64 << 10;
const OPEN_BODY_BYTES: usize = 256 << 10;
/// How long connections get to finish once the context has shut down.
const LINGER: Duration = Duration::from_secs(2);

/// Serves a context over HTTP.
///
/// On a loopback address it needs no token, and refuses requests that web pages make. On any
/// other address it needs one.
#[must_use]
pub struct Server {
    listener: TcpListener,
    advertised: Option<String>,
    access: Access,
    routes: Router,
    open_paths: Vec<&'static str>,
    links: Vec<Link>,
    documented: Map<String, Value>,
    connections: usize,
    patience: Duration,
}

impl Server {
    /// Listens on `address`. With a `token`, every request for data must bear it.
    pub fn bind(address: SocketAddr, token: Option<&str>) -> Result<Self> {
        let admin = token.map(|token| Tokens::default().grant(token, Scope::Admin));
        Self::bind_with(address, admin.transpose()?.unwrap_or_default())
    }

    /// Like [`bind`](Self::bind), with any number of tokens. On a route of the context's own, `GET`
    /// needs [`Scope::Read`], and a method that writes needs [`Scope::Command`].
    pub fn bind_with(address: SocketAddr, tokens: Tokens) -> Result<Self> {
        let access = Access::new(address, tokens)?;
        let listen = || {
            let socket = if address.is_ipv4() { TcpSocket::new_v4() } else { TcpSocket::new_v6() }?;
            socket.set_reuseaddr(true)?;
            socket.bind(address)?;
            socket.listen(4096)
        };
        let listener = listen().map_err(|error| {
            Error::Setup(format!(
                "cannot listen on {address}: {error}; choose another with --listen"
            ))
        })?;
        Ok(Self {
            listener,
            advertised: None,
            access,
            routes: Router::new(),
            open_paths: Vec::new(),
            links: Vec::new(),
            documented: Map::new(),
            connections: 4096,
            patience: Duration::from_secs(30),
        })
    }

    /// Where it listens, such as `http://127.0.0.1:7700`.
    pub fn url(&self) -> String {
        self.listener.local_addr().map(|address| format!("http://{address}")).unwrap_or_default()
    }

    /// Where the context's other nodes reach this one, if not at [`url`](Self::url).
    pub fn advertise(self, url: &str) -> Self {
        Self { advertised: Some(url.into()), ..self }
    }

    /// Adds routes of the context's own, under the same access rules and limits.
    pub fn routes(self, routes: Router) -> Self {
        Self { routes: self.routes.merge(routes), ..self }
    }

    /// Lets anyone reach exactly `path`, with a body of up to 256 KiB. It is for a webhook, whose
    /// route must check a signature itself.
    pub fn open_path(mut self, path: &'static str) -> Self {
        self.open_paths.push(path);
        self
    }

    /// Adds a link to the console's menu. One whose title is another context's name is taken for
    /// that context's console, and its events in a chain of causes link there.
    pub fn link(mut self, title: &str, url: &str) -> Self {
        self.links.push(Link { title: title.into(), url: url.into() });
        self
    }

    /// Adds a route of the context's own to `/openapi.json`, as an OpenAPI path item.
    pub fn document(mut self, path: &str, item: Value) -> Self {
        self.documented.insert(path.into(), item);
        self
    }

    /// How many connections it serves at once. Any more hear "busy". The default is 4,096.
    pub fn max_connections(self, connections: usize) -> Self {
        Self { connections: connections.min(Semaphore::MAX_PERMITS), ..self }
    }

    /// How long a client may take to send its headers, to send its body, or to read on.
    /// The default is 30 s.
    pub fn client_timeout(self, patience: Duration) -> Self {
        Self { patience, ..self }
    }

    /// Serves until `stop` completes or the store halts, and then shuts `runtime` down.
    pub async fn serve(self, runtime: &Runtime, stop: impl Future<Output = ()>) -> Result {
        if let Err(error) = peers::attach(runtime, &self.advertised.clone().unwrap_or(self.url())) {
            return runtime.shutdown().await.and(Err(error));
        }
        // The other nodes must reach this one for as long as it holds a lease.
        let stop = async {
            stop.await;
            runtime.hand_over().await;
        };
        let (responses, needs_token) =
            (Responses::default(), matches!(self.access, Access::Tokens(_)));
        let api = openapi::document(runtime.description(), self.documented, needs_token);
        let api = ([(header::CONTENT_TYPE, JSON)], Bytes::from(api.to_string()));
        let router = super::routes(runtime)
            .route("/openapi.json", get(|| async { api }))
            .merge(metrics::routes(runtime, &responses))
            .merge(console::routes(self.links))
            .merge(self.routes)
            .fallback(async || Error::NotFound("there is no such route".into()))
            .method_not_allowed_fallback(async || {
                Problem::new(405, "method-not-allowed", "this route takes another method")
            })
            .layer(DefaultBodyLimit::disable());
        let (bodies, outflow) = (Bodies::new(self.patience), Outflow::default());
        let door = Arc::new(Door {
            runtime: runtime.clone(),
            access: self.access,
            open_paths: self.open_paths,
            bodies,
            outflow,
            responses,
            router,
        });
        let (room, graceful) =
            (Arc::new(Semaphore::new(self.connections)), GracefulShutdown::new());
        let (mut stop, mut halted, mut connections) =
            (pin!(stop), pin!(runtime.halted()), JoinSet::new());
        let outcome = loop {
            let accepted = tokio::select! {
                () = &mut stop => break Ok(()),
                cause = &mut halted => break Err(cause),
                accepted = self.listener.accept() => accepted,
            };
            while connections.try_join_next().is_some() {}
            match (accepted, room.clone().try_acquire_owned()) {
                (Ok((stream, _)), Ok(place)) => {
                    let connection =
                        graceful.watcher().watch(connection(stream, door.clone(), self.patience));
                    connections.spawn(async move { drop((connection.await, place)) });
                }
                (Ok((stream, _)), Err(_)) => turn_away(stream),
                (Err(error), _) => {
                    tracing::warn!("cannot accept a connection: {error}");
                    tokio::time::sleep(Duration::from_millis(50)).await;
                }
            }
        };
        drop(self.listener);
        let mut finished = pin!(futures_util::future::maybe_done(graceful.shutdown()));
        let _tells_connections_to_finish = futures_util::FutureExt::now_or_never(finished.as_mut());
        let closed = runtime.shutdown().await;
        let _the_rest_are_cut_off = tokio::time::timeout(LINGER, finished).await;
        outcome.and(closed)
    }
}

/// What every request passes on its way to a route.
struct Door {
    runtime: Runtime,
    access: Access,
    open_paths: Vec<&'static str>,
    bodies: Bodies,
    outflow: Outflow,
    responses: Responses,
    router: Router,
}

impl Door {
    async fn enter(&self, request: Request<Incoming>) -> Result<Response, Box<Problem>> {
        let (parts, body) = request.into_parts();
        if parts.uri.path() == peers::PATH && peers::is_from_a_node(&self.runtime, &parts.headers) {
            // The node that sent it has bounded it, and waiting for room here could deadlock.
            let body = axum::body::to_bytes(Body::new(body), 2 * BODY_BYTES).await;
            let body = body.map_err(|error| Problem::from(Error::invalid("body", error)))?;
            return Ok(peers::serve(&self.runtime, body).await);
        }
        let limit = match self.open_paths.contains(&parts.uri.path()) {
            true => OPEN_BODY_BYTES,
            false => self.access.check(&parts).map(|()| BODY_BYTES)?,
        };
        let (body, _share_of_memory) = self.bodies.read(&parts.headers, body, limit).await?;
        let method = parts.method.clone();
        // The standard has a header that is malformed ignored.
        let trace = parts.headers.get("traceparent").and_then(|it| it.to_str().ok()?.parse().ok());
        let routed = self.router.clone().call(Request::from_parts(parts, Body::from(body)));
        let Ok(response) = Trace::within(trace, routed).await;
        Ok(self.outflow.admit(&method, response).await)
    }
}

fn connection(
    stream: TcpStream,
    door: Arc<Door>,
    patience: Duration,
) -> impl hyper_util::server::graceful::GracefulConnection + Send + use<> {
    let _only_slower_without = stream.set_nodelay(true);
    let mut stream = TimeoutStream::new(stream);
    stream.set_write_timeout(Some(patience));
    let service = hyper::service::service_fn(move |request| {
        let door = door.clone();
        async move {
            let mut response = door.enter(request).await.into_response();
            door.responses.count(response.status());
            response
                .headers_mut()
                .insert(header::X_CONTENT_TYPE_OPTIONS, HeaderValue::from_static("nosniff"));
            Ok::<_, Infallible>(response)
        }
    });
    http1::Builder::new()
        .timer(TokioTimer::new())
        .header_read_timeout(patience)
        .max_buf_size(HEADER_BYTES)
        .serve_connection(TokioIo::new(Box::pin(stream)), service)
}

/// Answers without reading the request, so that a refusal holds nothing open.
fn turn_away(stream: TcpStream) {
    let mut body = Vec::new();
    super::wire::write(
        &Problem::new(503, "busy", "too many connections; try again shortly"),
        &mut body,
    );
    let head = format!(
        "HTTP/1.1 503 Service Unavailable\r\nretry-after: 1\r\nconnection: close\r\n\
         content-type: application/problem+json\r\ncontent-length: {}\r\n\r\n",
        body.len()
    );
    let response = [head.as_bytes(), &body].concat();
    let _best_effort =
        stream.into_std().and_then(|mut stream| std::io::Write::write(&mut stream, &response));
}
