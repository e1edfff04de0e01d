//! Requests over HTTP and HTTPS.
//!
//! It is on hyper and not reqwest, whose TLS features are shared by a whole build: turning them on
//! here would change, or break, every other client in a user's program.

use std::time::Duration;

use axum::body::Bytes;
use axum::http::{
    HeaderMap, HeaderName, HeaderValue, Method, Request, Response, StatusCode, header,
};
use http_body_util::{BodyExt, Full};
use hyper::body::Incoming;
use hyper_rustls::{HttpsConnector, HttpsConnectorBuilder};
use hyper_util::client::legacy::{self, connect::HttpConnector};
use hyper_util::rt::{TokioExecutor, TokioTimer};
use rustls::{ClientConfig, RootCertStore};
use serde::Serialize;
use url::Url;

use crate::http::{JSON, wire};
use crate::model::error::{Error, Result};
use crate::model::trace::Trace;

/// One server. It follows no redirect and uses no proxy, so its headers go nowhere else.
#[derive(Clone)]
pub(crate) struct Transport {
    pool: legacy::Client<HttpsConnector<HttpConnector>, Full<Bytes>>,
    pub url: Url,
    headers: HeaderMap,
}

#[must_use]
pub(crate) struct Call {
    method: Method,
    url: Url,
    body: Option<(&'static str, Bytes)>,
    headers: Vec<(&'static str, String)>,
    timeout: Duration,
}

/// A request that got no whole answer.
pub(crate) struct Lost {
    message: String,
    pub may_have_arrived: bool,
}

impl From<Lost> for Error {
    fn from(lost: Lost) -> Self {
        Self::Unavailable(lost.message)
    }
}

impl Transport {
    pub fn new(url: &str, secrets: impl IntoIterator<Item = (String, String)>) -> Result<Self> {
        let parsed = Url::parse(url).ok().filter(|url| {
            matches!(url.scheme(), "http" | "https") && !url.authority().contains('@')
        });
        let advice = "must look like http://127.0.0.1:7700 or https://billing.example.com";
        let url = parsed.ok_or_else(|| Error::invalid("url", advice))?;
        let header = |(name, value): (String, String)| {
            let mut value = HeaderValue::try_from(value).ok()?;
            value.set_sensitive(true);
            Some((HeaderName::try_from(name).ok()?, value))
        };
        let headers = secrets.into_iter().map(header).collect::<Option<_>>();
        let headers =
            headers.ok_or_else(|| Error::invalid("token", "cannot go in an HTTP header"))?;
        let pool = legacy::Client::builder(TokioExecutor::new())
            .pool_timer(TokioTimer::new())
            // Shorter than the server's idle time-out, so that no request goes out on a connection
            // that the server is closing.
            .pool_idle_timeout(Duration::from_secs(15))
            .build(connector(&url).map_err(|error| {
                Error::Setup(format!("cannot check the certificate of {url}: {error}"))
            })?);
        Ok(Self { pool, url, headers })
    }

    pub fn call(&self, method: Method, path: &[&str]) -> Call {
        let mut url = self.url.clone();
        url.path_segments_mut().expect("an http URL has a path").pop_if_empty().extend(path);
        Call { method, url, ..self.get() }
    }

    /// A `GET` of exactly its own URL.
    pub fn get(&self) -> Call {
        let (method, url) = (Method::GET, self.url.clone());
        Call { method, url, body: None, headers: Vec::new(), timeout: Duration::MAX }
    }

    /// The status and the whole body.
    pub async fn exchange(&self, call: Call) -> Result<(StatusCode, Bytes), Lost> {
        let exchange = tokio::time::timeout(call.timeout, async {
            let (head, body) = self.send(call).await?.into_parts();
            Ok((head.status, body.collect().await.map_err(|error| self.lost(&error))?.to_bytes()))
        });
        exchange.await.map_err(|late| self.lost(&late))?
    }

    pub async fn send(&self, call: Call) -> Result<Response<Incoming>, Lost> {
        let mut request = Request::builder().method(call.method).uri(call.url.as_str());
        if let Some(trace) = Trace::current() {
            request = request.header("traceparent", trace.to_string());
        }
        for (name, value) in call.headers {
            request = request.header(name, value);
        }
        if let Some((media_type, _)) = call.body {
            request = request.header(header::CONTENT_TYPE, media_type);
        }
        let request = request.body(Full::new(call.body.unwrap_or_default().1));
        let mut request =
            request.map_err(|it| Lost { may_have_arrived: false, ..self.lost(&it) })?;
        request.headers_mut().extend(self.headers.clone());
        let response = self.pool.request(request).await;
        response
            .map_err(|error| Lost { may_have_arrived: !error.is_connect(), ..self.lost(&error) })
    }

    pub fn lost(&self, error: &dyn std::error::Error) -> Lost {
        let cause =
            std::iter::successors(Some(error), |error| error.source()).last().unwrap_or(error);
        let message =
            format!("no answer from {} ({cause}); is the context running there?", self.url);
        Lost { message, may_have_arrived: true }
    }
}

fn connector(url: &Url) -> Result<HttpsConnector<HttpConnector>, crate::Failure> {
    let mut tcp = HttpConnector::new();
    tcp.enforce_http(false);
    tcp.set_nodelay(true);
    tcp.set_connect_timeout(Some(Duration::from_secs(10)));
    tcp.set_keepalive(Some(Duration::from_secs(15)));
    #[allow(deprecated, reason = "ring lacks post-quantum key exchange, but is quick to build")]
    let (provider, tls) = (rustls::crypto::ring::default_provider(), HttpsConnectorBuilder::new());
    let tls = match url.scheme() {
        "https" => tls.with_provider_and_platform_verifier(provider)?,
        // Plain HTTP must work on a system that has no certificates.
        _ => tls.with_tls_config(
            ClientConfig::builder_with_provider(provider.into())
                .with_safe_default_protocol_versions()?
                .with_root_certificates(RootCertStore::empty())
                .with_no_client_auth(),
        ),
    };
    Ok(tls.https_or_http().enable_http1().wrap_connector(tcp))
}

impl Call {
    pub fn query(mut self, parameters: &impl Serialize) -> Self {
        let written = parameters
            .serialize(serde_urlencoded::Serializer::new(&mut self.url.query_pairs_mut()))
            .map(drop);
        written.expect("the runtime's own queries are flat");
        self
    }

    pub fn body(self, media_type: &'static str, body: impl Into<Bytes>) -> Self {
        Self { body: Some((media_type, body.into())), ..self }
    }

    pub fn json(self, value: &impl Serialize) -> Self {
        let mut body = Vec::new();
        wire::write(value, &mut body);
        self.body(JSON, body)
    }

    /// Sets a header, in the place of an earlier one of that name.
    pub fn header(mut self, name: &'static str, value: &str) -> Self {
        self.headers.retain(|header| header.0 != name);
        self.headers.push((name, value.into()));
        self
    }

    pub fn timeout(self, timeout: Duration) -> Self {
        Self { timeout, ..self }
    }
}
