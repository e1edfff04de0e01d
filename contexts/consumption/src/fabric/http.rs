//! A fabric's management API over HTTP.

use std::sync::Arc;
use std::time::Duration;

use bailiwick::{Error, Result, limits};
use reqwest::{Method, RequestBuilder, Response, StatusCode, Url, header};
use serde_json::json;
use tokio::sync::watch;
use tokio::time::Instant;

use super::{Fabric, UsagePage};

const TIMEOUT: Duration = Duration::from_secs(20);
const LONGEST_PAUSE: Duration = Duration::from_secs(3600);

#[derive(Clone)]
pub struct HttpFabric {
    http: reqwest::Client,
    url: Url,
    token: Option<String>,
    /// What `Retry-After` last asked for.
    quiet_until: Arc<watch::Sender<Instant>>,
}

impl HttpFabric {
    /// The API under `url`. A `token` is sent as a bearer token.
    pub fn new(url: &str, token: Option<String>) -> Result<Self> {
        let url = Url::parse(url).ok().filter(|url| {
            matches!(url.scheme(), "http" | "https")
                && url.username().is_empty()
                && url.password().is_none()
        });
        let url =
            url.ok_or(Error::invalid("fabric.url", "must look like http://127.0.0.1:7703"))?;
        let http = reqwest::Client::builder().timeout(TIMEOUT).no_proxy();
        let http =
            http.redirect(reqwest::redirect::Policy::none()).build().map_err(Error::failed)?;
        Ok(Self { http, url, token, quiet_until: Arc::new(watch::Sender::new(Instant::now())) })
    }

    fn request(&self, method: Method, path: &[&str]) -> RequestBuilder {
        let mut url = self.url.clone();
        url.path_segments_mut().expect("an http URL has a path").pop_if_empty().extend(path);
        self.token.iter().fold(self.http.request(method, url), RequestBuilder::bearer_auth)
    }

    async fn send(&self, request: RequestBuilder) -> Result<Response> {
        if Instant::now() < *self.quiet_until.borrow() {
            return Err(Error::Unavailable("the fabric has asked for a pause".into()));
        }
        let response = request.send().await.map_err(no_answer)?;
        let status = response.status();
        if status.is_success() {
            return Ok(response);
        }
        let pause = response.headers().get(header::RETRY_AFTER).and_then(|value| {
            Some(Duration::from_secs(value.to_str().ok()?.parse().ok()?).min(LONGEST_PAUSE))
        });
        pause.inspect(|pause| _ = self.quiet_until.send_replace(Instant::now() + *pause));
        let cause = format!("the fabric answered {status}");
        Err(match status {
            StatusCode::TOO_MANY_REQUESTS | StatusCode::REQUEST_TIMEOUT => {
                Error::Unavailable(cause)
            }
            _ if status.is_server_error() => Error::Unavailable(cause),
            _ => Error::Failed(cause),
        })
    }
}

impl Fabric for HttpFabric {
    async fn set_access(&self, customer: &str, granted: bool, key: &str) -> Result {
        let request =
            self.request(Method::POST, &["keys", if granted { "grant" } else { "revoke" }]);
        let request = request.header("idempotency-key", key).json(&json!({ "customer": customer }));
        self.send(request).await.map(drop)
    }

    async fn usage(&self, cursor: Option<&str>) -> Result<UsagePage> {
        let request = self.request(Method::GET, &["usage"]).query(&[("after", cursor)]);
        let (mut response, mut body) = (self.send(request).await?, Vec::new());
        while let Some(chunk) = response.chunk().await.map_err(no_answer)? {
            body.extend(chunk);
            if body.len() > limits::BODY_BYTES {
                let most = limits::BODY_BYTES;
                return Err(Error::TooLarge(format!("the fabric's page is over {most} bytes")));
            }
        }
        serde_json::from_slice(&body)
            .map_err(|error| Error::failed(format!("the fabric's page is malformed: {error}")))
    }
}

/// The URL is left out, because it may hold a secret.
fn no_answer(error: reqwest::Error) -> Error {
    let error = error.without_url();
    let causes = std::iter::successors(Some(&error as &dyn std::error::Error), |it| it.source());
    let cause = causes.last().map(ToString::to_string).unwrap_or_default();
    Error::Unavailable(format!("no answer from the fabric: {cause}"))
}
