use std::sync::Arc;

use futures_util::future::BoxFuture;
use serde::{Deserialize, Serialize};

use super::Text;
use super::aggregate::Target;
use super::error::Result;
use super::event::Event;
use super::payload::Payload;

/// A command with its address and conditions.
#[derive(Debug, Clone)]
#[must_use]
pub struct Request<C> {
    pub(crate) id: Text,
    pub(crate) command: C,
    pub(crate) key: Option<Text>,
    pub(crate) expected_version: Option<u64>,
}

impl<C> Request<C> {
    /// `command`, for the aggregate `id`.
    pub fn new(id: impl AsRef<str>, command: C) -> Self {
        Self { id: id.as_ref().into(), command, key: None, expected_version: None }
    }

    /// Makes it idempotent: a repeat with this key gets the first reply and has no effect.
    /// Keys belong to one aggregate and last as long as the log.
    pub fn key(self, key: impl AsRef<str>) -> Self {
        Self { key: Some(key.as_ref().into()), ..self }
    }

    /// Runs it only if the aggregate has exactly `version` events.
    pub fn expect_version(self, version: u64) -> Self {
        Self { expected_version: Some(version), ..self }
    }
}

/// The answer to an accepted command, given once its events are durable.
#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize)]
pub struct Reply {
    /// The position of its last event or, if it emitted none, the log's head.
    /// Pass it to [`Reader::at_least`](crate::Reader::at_least) to read your own write.
    pub position: u64,
    /// The aggregate's number of events afterwards.
    pub version: u64,
    /// What the decision explained.
    pub notes: Vec<String>,
    pub(crate) events: Vec<Payload>,
}

impl Reply {
    /// The events that the command emitted.
    pub fn events<E: Event>(&self) -> Result<Vec<E>> {
        self.events.iter().map(Payload::decode).collect()
    }

    /// Whether the command emitted any event.
    pub fn changed(&self) -> bool {
        !self.events.is_empty()
    }
}

/// Sends commands to aggregates of type `A`. Get one from a [`Host`](crate::Host).
pub struct Sender<A: Target>(pub(crate) Arc<dyn CommandPort<A::Command>>);

pub(crate) trait CommandPort<C>: Send + Sync {
    fn send(&self, request: Request<C>) -> BoxFuture<'_, Result<Reply>>;
    fn send_batch(&self, requests: Vec<Request<C>>) -> BoxFuture<'_, Vec<Result<Reply>>>;
}

impl<A: Target> Sender<A> {
    /// Sends `command` to the aggregate `id`, and waits until its outcome is durable.
    pub fn send(
        &self,
        id: impl AsRef<str>,
        command: A::Command,
    ) -> impl Future<Output = Result<Reply>> + Send + '_ {
        self.0.send(Request::new(id, command))
    }

    /// Sends a command with an idempotency key or an expected version.
    pub async fn request(&self, request: Request<A::Command>) -> Result<Reply> {
        self.0.send(request).await
    }

    /// Sends many commands at once, and gives each its own outcome, in order.
    /// Commands for one aggregate run in the order given.
    pub fn batch(
        &self,
        requests: impl IntoIterator<Item = Request<A::Command>>,
    ) -> impl Future<Output = Vec<Result<Reply>>> + Send + '_ {
        self.0.send_batch(requests.into_iter().collect())
    }
}

impl<A: Target> Clone for Sender<A> {
    fn clone(&self) -> Self {
        Self(self.0.clone())
    }
}
