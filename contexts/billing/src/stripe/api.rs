//! Calls Stripe's HTTP API, and sorts its failures into outages, refusals and faults.

use std::sync::Arc;
use std::time::Duration;

use bailiwick::{Error, Rejection, Result};
use ring::digest::{SHA256, digest};
use serde::Deserialize;
use serde::de::DeserializeOwned;
use ureq::http::Response;
use ureq::tls::{RootCerts, TlsConfig};
use ureq::{Agent, Body, Proxy, RequestBuilder};
use url::Url;

use crate::services::is_loopback;

/// The version that this code was written against, whatever the account's default is.
const VERSION: &str = "2026-12-16.endive";
const TIMEOUT: Duration = Duration::from_secs(25);

pub type Form = Vec<(&'static str, String)>;

pub struct Api {
    agent: Agent,
    url: Url,
    authorization: String,
}

#[derive(Deserialize)]
struct Refusal {
    error: Reason,
}

#[derive(Deserialize)]
struct Reason {
    message: String,
}

impl Api {
    pub fn new(secret_key: &str, url: &str) -> Result<Self> {
        if secret_key.is_empty() || !secret_key.bytes().all(|byte| byte.is_ascii_graphic()) {
            return Err(Error::invalid("stripe.secret_key", "must be a key such as sk_live_…"));
        }
        let private =
            |url: &Url| url.scheme() == "https" || url.scheme() == "http" && is_loopback(url);
        let url = Url::parse(url).ok().filter(private).ok_or_else(|| {
            Error::invalid("stripe.url", "must be an https:// address, or http:// on loopback")
        })?;
        #[allow(deprecated, reason = "the other provider, aws-lc, is a large C library to build")]
        let tls = TlsConfig::builder()
            .root_certs(RootCerts::PlatformVerifier)
            .unversioned_rustls_crypto_provider(Arc::new(rustls::crypto::ring::default_provider()));
        let config = Agent::config_builder()
            .tls_config(tls.build())
            .proxy(Proxy::try_from_env().filter(|_| !is_loopback(&url)))
            .max_redirects(0)
            .http_status_as_error(false)
            .timeout_global(Some(TIMEOUT));
        // At the trace level ureq logs the bytes that it sends, and so the key.
        log::set_max_level(log::max_level().min(log::LevelFilter::Debug));
        let authorization = format!("Bearer {secret_key}");
        Ok(Self { agent: config.build().new_agent(), url, authorization })
    }

    pub async fn get<T: DeserializeOwned>(&self, path: &[&str]) -> Result<T> {
        let request = self.authorize(self.agent.get(self.address(path)));
        // What was recorded must be there, so a refusal means the wrong account.
        answer(move || request.call()).await.map_err(|error| match error {
            Error::Rejected(refusal) => Error::failed(refusal.message),
            other => other,
        })
    }

    /// Stripe refuses a key that comes again with other parameters, so they are part of it.
    pub async fn post<T: DeserializeOwned>(
        &self,
        path: &[&str],
        form: Form,
        key: &str,
    ) -> Result<T> {
        let parameters = serde_json::to_vec(&(path, &form)).map_err(Error::failed)?;
        let key = format!("{key}.{}", hex::encode(&digest(&SHA256, &parameters).as_ref()[..8]));
        let request = self.authorize(self.agent.post(self.address(path)));
        answer(move || request.header("Idempotency-Key", key).send_form(form)).await
    }

    fn address(&self, path: &[&str]) -> String {
        let mut url = self.url.clone();
        url.path_segments_mut()
            .expect("an http URL has a path")
            .pop_if_empty()
            .push("v1")
            .extend(path);
        url.into()
    }

    fn authorize<B>(&self, request: RequestBuilder<B>) -> RequestBuilder<B> {
        request.header("Authorization", &self.authorization).header("Stripe-Version", VERSION)
    }
}

async fn answer<T: DeserializeOwned>(
    send: impl FnOnce() -> Result<Response<Body>, ureq::Error> + Send + 'static,
) -> Result<T> {
    let exchange = || send().and_then(|mut it| Ok((it.status(), it.body_mut().read_to_vec()?)));
    let (status, body) = tokio::task::spawn_blocking(exchange)
        .await
        .map_err(Error::failed)?
        .map_err(|error| Error::Unavailable(format!("no answer from Stripe: {error}")))?;
    let unreadable = |_| Error::failed(format!("Stripe answered {status} with an unexpected body"));
    match status.as_u16() {
        200 => serde_json::from_slice(&body).map_err(unreadable),
        400 | 402 | 404 => {
            let Refusal { error } = serde_json::from_slice(&body).map_err(unreadable)?;
            Err(Rejection::new("refused", error.message).into())
        }
        409 | 424 | 429 | 500.. => Err(Error::Unavailable(format!("Stripe answered {status}"))),
        // Not its message, which can quote the key.
        _ => Err(Error::failed(format!("Stripe answered {status}; check `stripe.secret_key`"))),
    }
}
