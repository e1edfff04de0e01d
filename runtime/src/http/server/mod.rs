//! How a context is served: its address, callers, routes and limits.

mod serving;

use std::net::SocketAddr;
use std::time::Duration;

use axum::Router;
use axum::http::HeaderValue;
use axum::http::request::Parts;
use futures_util::FutureExt;
use serde_json::{Map, Value};
use tokio::net::{TcpListener, TcpSocket};
use tokio::sync::Semaphore;
use url::Url;

use super::access::Access;
use super::console::MenuLink;
use super::tokens::{Scope, Tokens};
use crate::model::caller::Caller;
use crate::model::error::{Error, Failure, Result};

/// Serves a context over HTTP.
///
/// On a loopback address it needs no token, and refuses requests that web pages make. On any
/// other address it needs a token, an issuer or a [hook](Self::authenticate),
/// and does not serve without.
#[must_use]
pub struct Server {
    listener: TcpListener,
    #[cfg_attr(not(feature = "cluster"), expect(dead_code))]
    advertised: Option<String>,
    access: Access,
    routes: Router,
    user_routes: Router,
    public_routes: Router,
    open_paths: Vec<&'static str>,
    links: Vec<MenuLink>,
    documented: Map<String, Value>,
    connections: usize,
    client_timeout: Duration,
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
            access: Access::new(tokens),
            routes: Router::new(),
            user_routes: Router::new(),
            public_routes: Router::new(),
            open_paths: Vec::new(),
            links: Vec::new(),
            documented: Map::new(),
            connections: 4096,
            client_timeout: Duration::from_secs(30),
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

    /// Also accepts the users of an OpenID Connect provider.
    #[cfg(feature = "jwt")]
    pub fn jwt(mut self, jwt: super::Jwt) -> Self {
        self.access.jwt = Some(jwt);
        self
    }

    /// Lets `hook` say who makes a request that has no token which the server accepts. Its error is
    /// shown to the caller with 401, or with 503 if it is [transient](Error::is_transient).
    pub fn authenticate<Fut>(mut self, hook: impl Fn(Parts) -> Fut + Send + Sync + 'static) -> Self
    where
        Fut: Future<Output = Result<Caller, Failure>> + Send + 'static,
    {
        self.access.hook = Some(Box::new(move |request| hook(request).boxed()));
        self
    }

    /// Lets the scripts of `origin`, such as `https://app.example.com`, call it from a browser.
    pub fn allow_origin(mut self, origin: &str) -> Result<Self> {
        let url =
            Url::parse(origin).ok().filter(|url| url.path() == "/" && url.origin().is_tuple());
        let url = url.filter(|_| !origin.contains(['*', '?', '#', '@']));
        let header =
            url.and_then(|url| HeaderValue::try_from(url.origin().ascii_serialization()).ok());
        self.access.origins.push(header.ok_or_else(|| {
            Error::Setup(format!("the origin {origin:?} must look like https://app.example.com"))
        })?);
        Ok(self)
    }

    /// Adds routes of the context's own that know nothing of callers, under the same limits. No
    /// tenant may use them, and in a context that authorises they count as reading its events.
    pub fn routes(self, routes: Router) -> Self {
        Self { routes: self.routes.merge(routes), ..self }
    }

    /// Adds routes for any caller with the scope for their method. Their handlers take a
    /// [`Session`](crate::Session) and act through it, which applies the tenant and the rules.
    pub fn user_routes(self, routes: Router) -> Self {
        Self { user_routes: self.user_routes.merge(routes), ..self }
    }

    /// Adds routes that anyone may use, with a body of up to 256 KiB.
    pub fn public_routes(self, routes: Router) -> Self {
        Self { public_routes: self.public_routes.merge(routes), ..self }
    }

    /// Fails if anyone on the network could act as an admin.
    pub(crate) fn check_access(&self) -> Result {
        self.access.check_address(self.listener.local_addr().map_err(Error::failed)?)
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
        self.links.push(MenuLink { title: title.into(), url: url.into() });
        self
    }

    /// Adds a route of the context's own to `/openapi.json`, as an OpenAPI path item.
    pub fn document(mut self, path: &str, item: Value) -> Self {
        self.documented.insert(path.into(), item);
        self
    }

    /// How many connections it serves at once. The default is 4,096. Any more hear "busy", unless
    /// they are for a probe or an operator's route.
    ///
    /// Serving raises the process's soft limit on open files to the hard one. The connections of
    /// all its servers together get at most a third of that.
    pub fn max_connections(self, connections: usize) -> Self {
        Self { connections: connections.min(Semaphore::MAX_PERMITS), ..self }
    }

    /// How long a client may take to send its headers, to send its body, or to read on.
    /// The default is 30 s.
    pub fn client_timeout(self, timeout: Duration) -> Self {
        Self { client_timeout: timeout, ..self }
    }
}
