//! A fabric's management API over HTTP.

use std::sync::Arc;
use std::time::Duration;

use bailiwick::{Error, Result, limits};
use serde_json::json;
use tokio::sync::watch;
use tokio::time::Instant;
use ureq::http::{Response, StatusCode, header};
use ureq::tls::{RootCerts, TlsConfig};
use ureq::{Agent, Body, RequestBuilder};
use url::Url;

use super::{Fabric, UsagePage};

const TIMEOUT: Duration = Duration::from_secs(20);
const LONGEST_PAUSE: Duration = Duration::from_secs(3600);

#[derive(Clone)]
pub struct HttpFabric {
    agent: Agent,
    url: Url,
    token: Option<String>,
    /// What `Retry-After` last asked for.
    quiet_until: Arc<watch::Sender<Instant>>,
}

impl HttpFabric {
    /// The API under `url`. A `token` is sent as a bearer token.
    pub fn new(url: &str, token: Option<String>) -> Result<Self> {
        let url = Url::parse(url).ok().filter(|url| matches!(url.scheme(), "http" | "https"));
        let url =
            url.ok_or(Error::invalid("fabric.url", "must look like https://example.com/api"))?;
        if token.as_ref().is_some_and(|token| !token.bytes().all(|byte| byte.is_ascii_graphic())) {
            return Err(Error::invalid("fabric.token", "must be ASCII, with no spaces"));
        }
        #[allow(deprecated, reason = "the other provider, aws-lc, is a large C library to build")]
        let crypto = Arc::new(rustls::crypto::ring::default_provider());
        let tls = TlsConfig::builder().root_certs(RootCerts::PlatformVerifier);
        let tls = tls.unversioned_rustls_crypto_provider(crypto).build();
        let config = Agent::config_builder().tls_config(tls).timeout_global(Some(TIMEOUT));
        let agent = config.proxy(None).max_redirects(0).http_status_as_error(false).build().into();
        Ok(Self { agent, url, token, quiet_until: Arc::new(watch::Sender::new(Instant::now())) })
    }

    fn address(&self, path: &[&str]) -> String {
        let mut url = self.url.clone();
        url.path_segments_mut().expect("an http URL has a path").pop_if_empty().extend(path);
        url.into()
    }

    /// Makes `request` with `send`, off the async threads, and gives the body of a success.
    async fn call<Kind: Send + 'static>(
        &self,
        request: RequestBuilder<Kind>,
        send: impl FnOnce(RequestBuilder<Kind>) -> Result<Response<Body>, ureq::Error> + Send + 'static,
    ) -> Result<Vec<u8>> {
        if Instant::now() < *self.quiet_until.borrow() {
            return Err(Error::Unavailable("the fabric has asked for a pause".into()));
        }
        let request = self.token.iter().fold(request, |request, token| {
            request.header(header::AUTHORIZATION, format!("Bearer {token}"))
        });
        let exchange = tokio::task::spawn_blocking(|| {
            let (head, mut body) = send(request)?.into_parts();
            Ok((head, body.with_config().limit(limits::BODY_BYTES as u64).read_to_vec()?))
        });
        let (head, body) = exchange.await.map_err(Error::failed)?.map_err(no_answer)?;
        if head.status.is_success() {
            return Ok(body);
        }
        let seconds =
            head.headers.get(header::RETRY_AFTER).and_then(|it| it.to_str().ok()?.parse().ok());
        if let Some(pause) = seconds.map(Duration::from_secs) {
            self.quiet_until.send_replace(Instant::now() + pause.min(LONGEST_PAUSE));
        }
        let cause = format!("the fabric answered {}", head.status);
        Err(match head.status {
            StatusCode::TOO_MANY_REQUESTS | StatusCode::REQUEST_TIMEOUT => {
                Error::Unavailable(cause)
            }
            status if status.is_server_error() => Error::Unavailable(cause),
            _ => Error::Failed(cause),
        })
    }
}

impl Fabric for HttpFabric {
    async fn set_access(&self, customer: &str, granted: bool, key: &str) -> Result {
        let address = self.address(&["keys", if granted { "grant" } else { "revoke" }]);
        let request = self.agent.post(address).header("Idempotency-Key", key);
        let body = json!({ "customer": customer }).to_string();
        self.call(request.content_type("application/json"), |it| it.send(body)).await.map(drop)
    }

    async fn usage(&self, cursor: Option<&str>) -> Result<UsagePage> {
        let after = cursor.map(|cursor| ("after", cursor));
        let request = self.agent.get(self.address(&["usage"])).query_pairs(after);
        serde_json::from_slice(&self.call(request, |it| it.call()).await?)
            .map_err(|error| Error::failed(format!("the fabric's page is malformed: {error}")))
    }
}

fn no_answer(error: ureq::Error) -> Error {
    match error {
        ureq::Error::BodyExceedsLimit(most) => {
            Error::TooLarge(format!("the fabric's answer is over {most} bytes"))
        }
        other => Error::Unavailable(format!("no answer from the fabric: {other}")),
    }
}
