use std::sync::Arc;

use futures_util::future::BoxFuture;
use serde::de::DeserializeOwned;
use serde::{Deserialize, Serialize};

use super::aggregate::Target;
use super::caller::Caller;
use super::error::{Error, Result};
use super::event::Event;
use super::meta::Meta;
use super::payload::Payload;
use super::{Text, json};

/// A command with its address and conditions.
#[derive(Debug, Clone)]
#[must_use]
pub struct Request<C> {
    pub(crate) id: Text,
    pub(crate) command: C,
    pub(crate) key: Option<Text>,
    pub(crate) expected_version: Option<u64>,
    pub(crate) meta: Meta,
    pub(crate) waits: bool,
    /// The sender sets it.
    pub(crate) caller: Option<Caller>,
}

impl<C> Request<C> {
    /// `command`, for the aggregate `id`.
    pub fn new(id: impl AsRef<str>, command: C) -> Self {
        let (key, expected_version, meta, waits, caller) = Default::default();
        Self { id: id.as_ref().into(), command, key, expected_version, meta, waits, caller }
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

    /// Adds metadata, which its events carry, and so does whatever they cause. A repeat with the
    /// same key may have other metadata.
    pub fn meta(mut self, name: &str, value: impl AsRef<str>) -> Self {
        self.meta.set(name, value.as_ref());
        self
    }

    /// Holds the reply back until this context's workflows have finished with all that follows
    /// from the command. The wait is bounded; see [`Reply::is_pending`].
    pub fn wait_for_workflows(self) -> Self {
        Self { waits: true, ..self }
    }

    /// Takes out its metadata, together with its caller's.
    pub(crate) fn take_meta(&mut self) -> Meta {
        let own = std::mem::take(&mut self.meta);
        match &self.caller {
            Some(caller) => caller.meta_with(own),
            None => own,
        }
    }

    pub(crate) fn try_map<D>(self, convert: impl FnOnce(C) -> Result<D>) -> Result<Request<D>> {
        let Self { id, command, key, expected_version, meta, waits, caller } = self;
        Ok(Request { id, command: convert(command)?, key, expected_version, meta, waits, caller })
    }
}

/// The answer to an accepted command, given once its events are durable.
#[derive(Debug, Clone, Default, PartialEq, Eq, Serialize, Deserialize)]
pub struct Reply {
    /// The position of its last event or, if it emitted none, the log's head. After a wait for
    /// workflows, it covers their events too.
    /// Pass it to [`Reader::at_least`](crate::Reader::at_least) to read your own write.
    pub position: u64,
    /// The aggregate's number of events afterwards.
    pub version: u64,
    /// What the decision explained.
    pub notes: Vec<String>,
    pub(crate) events: Vec<Payload>,
    pub(crate) value: Option<Box<str>>,
    /// The events of its commit in all streams, as they are stored.
    pub(crate) committed: u64,
    /// Those of them that are other aggregates'.
    pub(crate) other_events: u64,
    pub(crate) is_pending: bool,
}

impl Reply {
    /// The events that the command emitted on the aggregate that it was addressed to.
    pub fn events<E: Event>(&self) -> Result<Vec<E>> {
        self.events.iter().map(Payload::decode).collect()
    }

    /// What the decision passed to [`Decision::reply`](crate::Decision::reply).
    pub fn value<T: DeserializeOwned>(&self) -> Result<T> {
        let missing = || Error::failed("the reply has no value; give it one with `it.reply(…)`");
        json::read(self.value.as_ref().ok_or_else(missing)?.as_bytes())
    }

    /// Whether the command emitted any event, on any aggregate.
    pub fn changed(&self) -> bool {
        self.committed > 0
    }

    /// Whether a [wait for workflows](Request::wait_for_workflows) ran out of time. The command is
    /// committed all the same, and the workflows go on.
    pub fn is_pending(&self) -> bool {
        self.is_pending
    }
}

/// What a reply has from the decision, besides the aggregate's own events.
#[derive(Debug, Clone, Default, PartialEq, Eq)]
pub(crate) struct Answer {
    pub notes: Vec<String>,
    /// JSON.
    pub value: Option<Box<str>>,
    /// How many events of other aggregates follow the aggregate's own in the log.
    pub other_events: u64,
}

impl Answer {
    pub fn bytes(&self) -> usize {
        let notes: usize = self.notes.iter().map(|note| size_of_val(note) + note.len()).sum();
        notes + self.value.as_ref().map_or(0, |json| json.len())
    }
}

/// Sends commands to aggregates of type `A`. Get one from a [`Host`](crate::Host).
pub struct Sender<A: Target> {
    port: Arc<dyn CommandPort<A::Command>>,
    caller: Option<Caller>,
}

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
        self.port.send(Request { caller: self.caller(), ..Request::new(id, command) })
    }

    /// Sends a command with an idempotency key, an expected version or metadata.
    pub async fn request(&self, request: Request<A::Command>) -> Result<Reply> {
        self.port.send(Request { caller: self.caller(), ..request }).await
    }

    /// Sends many commands at once, and gives each its own outcome, in order.
    /// Commands for one aggregate run in the order given.
    pub fn batch(
        &self,
        requests: impl IntoIterator<Item = Request<A::Command>>,
    ) -> impl Future<Output = Vec<Result<Reply>>> + Send + '_ {
        let caller = self.caller();
        let requests = requests.into_iter().map(|it| Request { caller: caller.clone(), ..it });
        self.port.send_batch(requests.collect())
    }

    pub(crate) fn new(port: Arc<dyn CommandPort<A::Command>>) -> Self {
        Self { port, caller: None }
    }

    pub(crate) fn bound_to(self, caller: Option<Caller>) -> Self {
        Self { caller, ..self }
    }

    fn caller(&self) -> Option<Caller> {
        self.caller.clone().or_else(Caller::current)
    }
}

impl<A: Target> Clone for Sender<A> {
    fn clone(&self) -> Self {
        Self { port: self.port.clone(), caller: self.caller.clone() }
    }
}
