//! Talks to a running context.

mod ports;
pub(super) mod transport;
mod view;

use std::sync::Arc;

use axum::body::Bytes;
use axum::http::{Method, StatusCode};
use futures_util::StreamExt;
use http_body_util::BodyExt;
use hyper::body::Incoming;
use jiff::Timestamp;
use serde::de::DeserializeOwned;

use super::problem::Problem;
use super::wire::{Listing, MoveClock, Paging, Replay};
use crate::engine::command::Declined;
use crate::engine::status::Status;
use crate::engine::subscribe::reaction::letters::DeadLetter;
use crate::engine::subscribe::upstream::Feed;
use crate::engine::wiring::Runtime;
use crate::model::aggregate::Target;
use crate::model::caller::Caller;
use crate::model::erasure::Erasure;
use crate::model::error::{Error, Result};
use crate::model::needs::Host;
use crate::model::reader::Reader;
use crate::model::recorded::Recorded;
use crate::model::sender::Sender;
use crate::model::tenant::Tenant;
use crate::model::view::View;
use crate::ops::why::Why;
pub(crate) use ports::RemoteAggregate;
use transport::{Call, Transport};

/// A context reached over HTTP. As a [`Host`] it gives the same senders and readers as a
/// [`Runtime`] does.
#[derive(Clone)]
pub struct Client {
    transport: Transport,
    tenant: Tenant,
}

impl Client {
    /// A client of the context at `url`, such as `http://127.0.0.1:7700`. Nothing is sent yet.
    ///
    /// An `https://` URL is checked against the system's certificates, or those in `SSL_CERT_FILE`.
    pub fn new(url: &str, token: Option<&str>) -> Result<Self> {
        let bearer = token.map(|token| ("authorization".into(), format!("Bearer {token}")));
        Ok(Self { transport: Transport::new(url, bearer)?, tenant: Tenant::default() })
    }

    /// The same client, acting in the tenant `name`, which needs a static token. Without this, a
    /// client that a handler, an effect or a process uses acts in that block's tenant.
    pub fn tenant(self, name: &str) -> Result<Self> {
        let tenant = Tenant::named(name);
        tenant.check().map(|()| Self { tenant, ..self })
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

    /// As [`Runtime::why`].
    pub async fn why(&self, position: u64, within: u64) -> Result<Why> {
        let call = self.request(Method::GET, &["why", &position.to_string()]);
        self.json(call.query(&[("within", within)])).await
    }

    /// As [`Runtime::declined`].
    pub async fn declined(
        &self,
        aggregate: &str,
        id: Option<&str>,
        limit: usize,
    ) -> Result<Vec<Declined>> {
        let call = self.request(Method::GET, &["declined", aggregate]);
        let call = call.query(&[("id", id)]).query(&[("limit", limit)]);
        Ok(self.json::<Listing<_, u64>>(call).await?.items)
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

    /// As [`Runtime::request_erasure`].
    pub async fn request_erasure(&self, aggregate: &str, id: &str) -> Result<Erasure> {
        self.json(self.request(Method::POST, &["erasures", aggregate, id])).await
    }

    /// As [`Runtime::erasures`].
    pub async fn erasures(&self, after: Option<&str>, limit: usize) -> Result<Vec<Erasure>> {
        let call =
            self.request(Method::GET, &["erasures"]).query(&Paging { after, limit: Some(limit) });
        Ok(self.json::<Listing<_, String>>(call).await?.items)
    }

    /// As [`Runtime::erasure`].
    pub async fn erasure(&self, erasure: &str) -> Result<Erasure> {
        self.get(&["erasures", erasure]).await
    }

    /// As [`Runtime::forget_follower`].
    pub async fn forget_follower(&self, name: &str) -> Result {
        self.post(&["followers", name, "forget"]).await
    }

    /// As [`Runtime::rejoin`].
    pub async fn rejoin(&self, upstream: &str) -> Result {
        self.post(&["upstreams", upstream, "rejoin"]).await
    }

    /// As [`Runtime::rebuild`].
    pub async fn rebuild(&self, view: &str) -> Result {
        self.post(&["rebuilds", view]).await
    }

    /// As [`Runtime::replay`].
    pub async fn replay(&self, relay: &str, position: u64) -> Result {
        let call = self.request(Method::POST, &["replays", relay]);
        self.bytes(call.json(&Replay { after: position })).await.map(drop)
    }

    /// As [`Runtime::backup`]. It gives `each` the bytes as they arrive.
    pub async fn backup(&self, mut each: impl FnMut(&[u8]) -> Result) -> Result {
        let mut chunks =
            self.stream(self.request(Method::GET, &["backup"])).await?.into_data_stream();
        while let Some(chunk) = chunks.next().await {
            each(&chunk.map_err(|error| self.transport.lost(&error))?)?;
        }
        Ok(())
    }

    /// The body of a successful answer, before it has arrived.
    async fn stream(&self, call: Call) -> Result<Incoming> {
        let (head, body) = self.transport.send(call).await?.into_parts();
        if head.status.is_success() {
            return Ok(body);
        }
        let refusal = body.collect().await.map_err(|error| self.transport.lost(&error))?;
        Err(self.refusal(head.status, &refusal.to_bytes()))
    }

    #[cfg(feature = "cli")]
    pub(crate) fn has_a_tenant(&self) -> bool {
        !self.tenant.is_default()
    }

    #[cfg(feature = "cli")]
    pub(crate) async fn wait_for_a_listener(&self, timeout: std::time::Duration) {
        let probe = || self.transport.exchange(self.request(Method::GET, &["healthz"]));
        // After a time-out, the next call gives the cause.
        _ = tokio::time::timeout(timeout, async {
            while probe().await.is_err_and(|lost| !lost.may_have_arrived) {
                tokio::time::sleep(timeout / 100).await;
            }
        })
        .await;
    }

    pub(crate) fn request(&self, method: Method, path: &[&str]) -> Call {
        self.request_as(Caller::current().as_ref(), method, path)
    }

    fn request_as(&self, caller: Option<&Caller>, method: Method, path: &[&str]) -> Call {
        let tenant = self.tenant.name().or(caller.and_then(Caller::tenant_name));
        tenant
            .into_iter()
            .fold(self.transport.call(method, path), |call, it| call.header("tenant", it))
    }

    async fn post(&self, path: &[&str]) -> Result {
        self.bytes(self.request(Method::POST, path)).await.map(drop)
    }

    pub(crate) async fn json<T: DeserializeOwned>(&self, call: Call) -> Result<T> {
        serde_json::from_slice(&self.bytes(call).await?).map_err(|error| self.not_a_context(error))
    }

    pub(crate) async fn bytes(&self, call: Call) -> Result<Bytes> {
        match self.transport.exchange(call).await? {
            (status, body) if status.is_success() => Ok(body),
            (status, body) => Err(self.refusal(status, &body)),
        }
    }

    fn refusal(&self, status: StatusCode, body: &[u8]) -> Error {
        serde_json::from_slice::<Problem>(body)
            .map_or_else(|_| self.not_a_context(status), Error::from)
    }

    fn not_a_context(&self, cause: impl std::fmt::Display) -> Error {
        Error::Unavailable(format!(
            "{} does not answer as a context does: {cause}",
            self.transport.url
        ))
    }
}

impl Host for Client {
    fn sender<A: Target>(&self) -> Result<Sender<A>> {
        Ok(Sender::new(Arc::new(RemoteAggregate {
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
