//! Talks to a running context.

mod ports;

use std::sync::Arc;
use std::time::Duration;

use jiff::Timestamp;
use reqwest::{Method, RequestBuilder, Response, Url};
use serde::de::DeserializeOwned;

use super::problem::Problem;
use super::wire::{Listing, MoveClock, Paging};
use crate::engine::feed::Feed;
use crate::engine::reaction::letters::DeadLetter;
use crate::engine::runtime::Runtime;
use crate::engine::status::Status;
use crate::model::aggregate::Target;
use crate::model::error::{Error, Result};
use crate::model::needs::Host;
use crate::model::reader::Reader;
use crate::model::recorded::Recorded;
use crate::model::sender::Sender;
use crate::model::view::View;
pub(crate) use ports::RemoteAggregate;

/// A context reached over HTTP. As a [`Host`] it gives the same senders and readers as a
/// [`Runtime`] does.
#[derive(Clone)]
pub struct Client {
    http: reqwest::Client,
    url: Url,
    token: Option<String>,
}

impl Client {
    /// A client of the context at `url`, such as `http://127.0.0.1:7700`. Nothing is sent yet.
    pub fn new(url: &str, token: Option<&str>) -> Result<Self> {
        let parsed = Url::parse(url).ok().filter(|url| {
            url.scheme() == "http" && url.username().is_empty() && url.password().is_none()
        });
        let url =
            parsed.ok_or_else(|| Error::invalid("url", "must look like http://127.0.0.1:7700"))?;
        let http = reqwest::Client::builder()
            .no_proxy()
            .redirect(reqwest::redirect::Policy::none())
            .connect_timeout(Duration::from_secs(10))
            // Below the server's, so that a request never goes out on a connection being closed.
            .pool_idle_timeout(Duration::from_secs(15));
        Ok(Self { http: http.build().map_err(Error::failed)?, url, token: token.map(Into::into) })
    }

    /// As [`Runtime::status`].
    pub async fn status(&self) -> Result<Status> {
        self.get(&["status"]).await
    }

    /// Gets JSON from the route whose path has these `segments`, such as one of the context's own.
    pub async fn get<T: DeserializeOwned>(&self, segments: &[&str]) -> Result<T> {
        self.json(self.request(Method::GET, segments)).await
    }

    /// As [`Runtime::events`].
    pub async fn events(&self, position: u64, limit: usize) -> Result<Vec<Recorded>> {
        let paging = Paging { after: Some(position), limit: Some(limit) };
        let lines = self.bytes(self.request(Method::GET, &["events"]).query(&paging)).await?;
        let events = serde_json::Deserializer::from_slice(&lines).into_iter();
        events.collect::<Result<_, _>>().map_err(|error| self.not_a_context(error))
    }

    /// As [`Runtime::advance_clock`].
    pub async fn advance_clock(&self, now: Timestamp) -> Result {
        self.bytes(self.request(Method::POST, &["clock"]).json(&MoveClock { now })).await.map(drop)
    }

    /// As [`Runtime::dead_letters`].
    pub async fn dead_letters(&self, after: Option<&str>, limit: usize) -> Result<Vec<DeadLetter>> {
        let request = self
            .request(Method::GET, &["dead-letters"])
            .query(&Paging { after, limit: Some(limit) });
        Ok(self.json::<Listing<_, String>>(request).await?.items)
    }

    /// As [`Runtime::dead_letter`].
    pub async fn dead_letter(&self, id: &str) -> Result<DeadLetter> {
        self.get(&["dead-letters", id]).await
    }

    /// As [`Runtime::redrive`].
    pub async fn redrive(&self, id: &str) -> Result {
        self.post(&["dead-letters", id, "redrive"]).await
    }

    /// As [`Runtime::discard`].
    pub async fn discard(&self, id: &str) -> Result {
        self.post(&["dead-letters", id, "discard"]).await
    }

    /// As [`Runtime::rejoin`].
    pub async fn rejoin(&self, upstream: &str) -> Result {
        self.post(&["upstreams", upstream, "rejoin"]).await
    }

    /// As [`Runtime::rebuild`].
    pub async fn rebuild(&self, view: &str) -> Result {
        self.post(&["rebuilds", view]).await
    }

    /// As [`Runtime::backup`]. It gives `each` the bytes as they arrive.
    pub async fn backup(&self, mut each: impl FnMut(&[u8]) -> Result) -> Result {
        let mut response = self.send(self.request(Method::GET, &["backup"])).await?;
        while let Some(chunk) = response.chunk().await.map_err(|error| self.unreachable(&error))? {
            each(&chunk)?;
        }
        Ok(())
    }

    pub(crate) fn request(&self, method: Method, path: &[&str]) -> RequestBuilder {
        let mut url = self.url.clone();
        url.path_segments_mut().expect("an http URL has a path").pop_if_empty().extend(path);
        self.token.iter().fold(self.http.request(method, url), RequestBuilder::bearer_auth)
    }

    async fn post(&self, path: &[&str]) -> Result {
        self.bytes(self.request(Method::POST, path)).await.map(drop)
    }

    pub(crate) async fn json<T: DeserializeOwned>(&self, request: RequestBuilder) -> Result<T> {
        serde_json::from_slice(&self.bytes(request).await?)
            .map_err(|error| self.not_a_context(error))
    }

    async fn bytes(&self, request: RequestBuilder) -> Result<axum::body::Bytes> {
        self.send(request).await?.bytes().await.map_err(|error| self.unreachable(&error))
    }

    async fn send(&self, request: RequestBuilder) -> Result<Response> {
        let response = request.send().await.map_err(|error| self.unreachable(&error))?;
        let status = response.status();
        if status.is_success() {
            return Ok(response);
        }
        Err(response
            .json::<Problem>()
            .await
            .map_or_else(|_| self.not_a_context(status), Error::from))
    }

    fn unreachable(&self, error: &reqwest::Error) -> Error {
        let causes =
            std::iter::successors(Some(error as &dyn std::error::Error), |error| error.source());
        let cause = causes.last().map(ToString::to_string).unwrap_or_default();
        Error::Unavailable(format!(
            "no answer from {} ({cause}); is the context running there?",
            self.url
        ))
    }

    fn not_a_context(&self, cause: impl std::fmt::Display) -> Error {
        Error::Unavailable(format!("{} does not answer as a context does: {cause}", self.url))
    }
}

impl Host for Client {
    fn sender<A: Target>(&self) -> Result<Sender<A>> {
        Ok(Sender(Arc::new(RemoteAggregate {
            client: self.clone(),
            aggregate: A::AGGREGATE.into(),
        })))
    }

    fn reader<V: View>(&self) -> Result<Reader<V>> {
        self.view(V::NAME).map(Reader::new)
    }
}

impl Runtime {
    /// Subscribes to the context named `upstream` over HTTP. It need not be running yet.
    pub fn connect_to(&self, upstream: &str, client: Client) -> Result {
        self.connect_feed(upstream, Arc::new(client))
    }
}
