//! An admitted command, and the way back to its caller.

use std::pin::Pin;
use std::task::{Context, Poll, ready};

use indexmap::IndexMap;
use serde::{Deserialize, Serialize};
use tokio::sync::{OwnedSemaphorePermit, oneshot};
use tokio::time::Instant;

use super::metrics::{Outcome, Tally};
use crate::engine::actor::Mailbox;
use crate::engine::log::{Preconditions, Refusal};
use crate::model::error::{Error, Result};
use crate::model::hash::{Digest, digest};
use crate::model::provenance::Provenance;
use crate::model::sender::{Answer, Reply};
use crate::model::tenant::Address;
use crate::schema::source::Source;
use crate::store::record::Commit;

/// An admitted command.
pub struct Job<C> {
    pub address: Address,
    /// The command, or its handler's error. An error still goes to the shard, because a stored
    /// reply to the same idempotency key takes precedence.
    pub command: Parsed<C>,
    pub key: Option<Key>,
    pub expected_version: Option<Expected>,
    pub provenance: Provenance,
    pub preconditions: Preconditions,
    pub responder: Responder,
}

/// A command, or why its sender gets an error instead.
type Parsed<C> = Result<C, Box<Error>>;

impl<C> Job<C> {
    /// The job without its command, and a way to put another in.
    pub fn split<D>(self) -> (Parsed<C>, impl FnOnce(Parsed<D>) -> Job<D>) {
        let Self { address, command, key, expected_version, provenance, preconditions, responder } =
            self;
        let join = move |command| Job {
            address,
            command,
            key,
            expected_version,
            provenance,
            preconditions,
            responder,
        };
        (command, join)
    }

    #[cfg(feature = "cluster")]
    pub fn map<D>(self, convert: impl FnOnce(C) -> D) -> Job<D> {
        let (command, join) = self.split();
        join(command.map(convert))
    }
}

/// What waits for each aggregate. A hash map would drop commands in random order, which wakes
/// their callers in that order, and then a simulation would not repeat.
pub type ByAddress<T> = IndexMap<Address, T, foldhash::fast::RandomState>;

/// One step of a command's path after the bus. It keeps the order of each aggregate's commands.
pub trait Inbox<C>: Send + Sync {
    fn post(&self, job: Job<C>);
}

impl<C: Send> Inbox<C> for Mailbox<Job<C>> {
    fn post(&self, job: Job<C>) {
        Mailbox::post(self, job);
    }
}

/// An idempotency key, and the command that came with it.
#[derive(Clone, Copy, Serialize, Deserialize)]
pub struct Key {
    pub digest: Digest,
    pub fingerprint: u64,
    /// The digest of the key with its quotes, under which 0.1.0 may have stored a reply.
    pub alias: Option<Digest>,
    /// Whether the sender compensates if the command is refused. Then a handler's `Invalid` is stored
    /// as a rejection, so that a redelivery cannot run both the command and its compensation.
    pub has_compensation: bool,
}

/// The versions at which a command may run.
#[derive(Debug, Clone, Serialize, Deserialize)]
pub enum Expected {
    Version(u64),
    /// Never empty.
    OneOf(Box<[u64]>),
    /// The aggregate has events.
    Exists,
}

impl Expected {
    pub fn check(&self, actual: u64) -> Result {
        let (holds, expected) = match self {
            Self::Version(version) => (*version == actual, *version),
            Self::OneOf(versions) => (versions.contains(&actual), versions[0]),
            Self::Exists => (actual > 0, 1),
        };
        if holds { Ok(()) } else { Err(Error::WrongVersion { expected, actual }) }
    }
}

impl Key {
    /// The reply to a repeat, given the commit that holds the first one's receipt.
    pub fn replay(self, first: Commit, source: &Source) -> Result<Reply> {
        // An erasure blanks a fingerprint, which could confirm a guess at the command.
        if first.receipt.as_ref().is_none_or(|it| ![0, self.fingerprint].contains(&it.fingerprint))
        {
            return Err(Error::KeyReused);
        }
        let mut reply = reply_to(first, Answer::default())?;
        for stored in std::mem::take(&mut reply.events) {
            reply.events.extend(source.upcast(&stored)?.unwrap_or_else(|| vec![stored]));
        }
        Ok(reply)
    }
}

/// The digest that a key is stored under. A key belongs to one aggregate, and no caller can take a
/// reaction's.
pub fn key_digest(is_reaction: bool, aggregate: &str, address: &Address, key: &str) -> Digest {
    let (kind, aggregate) =
        (if is_reaction { b"r" } else { b"k" }, address.tenant.qualify(aggregate));
    digest(&[kind, aggregate.as_bytes(), address.id.as_bytes(), key.as_bytes()])
}

/// The reply that a durable commit stands for. `answer` serves if it has no receipt.
pub fn reply_to(commit: Commit, answer: Answer) -> Result<Reply> {
    let Commit { position, version, events, receipt, .. } = commit;
    let Answer { notes, value, other_events } = receipt.map_or(Ok(answer), |it| it.outcome)?;
    let (position, committed) = (position + other_events, events.len() as u64 + other_events);
    Ok(Reply {
        position,
        version,
        notes,
        events,
        value,
        committed,
        other_events,
        is_pending: false,
    })
}

/// The way back to a caller. It holds the command's admission permit until it is used or dropped.
pub struct Responder {
    caller: oneshot::Sender<Result<Reply, Refusal>>,
    pub admitted: Instant,
    /// `None` if another node admitted the command.
    _permit: Option<OwnedSemaphorePermit>,
}

impl Responder {
    pub fn new(permit: Option<OwnedSemaphorePermit>) -> (Self, Pending) {
        let (caller, pending) = oneshot::channel();
        (Self { caller, admitted: Instant::now(), _permit: permit }, Pending(pending))
    }

    pub fn answer(self, outcome: Result<Reply>, tally: &mut Tally) {
        tally.events += outcome.as_ref().map_or(0, |reply| reply.committed);
        tally.count(Outcome::of(&outcome), self.admitted);
        self.send(outcome.map_err(Refusal::Error));
    }

    /// Answers a command whose key has been used before.
    pub fn answer_again(self, outcome: Result<Reply>, tally: &mut Tally) {
        let kind = match Outcome::of(&outcome) {
            Outcome::Changed | Outcome::Unchanged | Outcome::Rejected => Outcome::Repeated,
            other => other,
        };
        tally.count(kind, self.admitted);
        self.send(outcome.map_err(Refusal::Error));
    }

    /// Answers with a refusal. `Moved` is not counted in the metrics, because a router may resend
    /// the command.
    pub fn refuse(self, refusal: Refusal, tally: &mut Tally) {
        match refusal {
            Refusal::Moved => self.send(Err(refusal)),
            Refusal::Error(error) => self.answer(Err(error), tally),
        }
    }

    /// Answers without counting the outcome. The caller may have left.
    pub fn send(self, outcome: Result<Reply, Refusal>) {
        _ = self.caller.send(outcome);
    }
}

/// The outcome of an admitted command. Dropping it does not cancel the command.
pub struct Pending(oneshot::Receiver<Result<Reply, Refusal>>);

impl Future for Pending {
    type Output = Result<Reply>;

    fn poll(mut self: Pin<&mut Self>, context: &mut Context) -> Poll<Self::Output> {
        Poll::Ready(ready!(self.poll_outcome(context)).map_err(Error::from))
    }
}

impl Pending {
    /// Polls for the outcome, and keeps [`Refusal::Moved`] apart from errors, so that a router can
    /// resend the command.
    pub fn poll_outcome(&mut self, context: &mut Context) -> Poll<Result<Reply, Refusal>> {
        let lost = || Error::OutcomeUnknown("an actor stopped while it had the command".into());
        Pin::new(&mut self.0).poll(context).map(|it| it.unwrap_or_else(|_| Err(lost().into())))
    }

    /// The outcomes of commands that were submitted together.
    pub async fn all(submitted: Vec<Result<Self>>) -> Vec<Result<Reply>> {
        let mut outcomes = Vec::with_capacity(submitted.len());
        for pending in submitted {
            outcomes.push(async { pending?.await }.await);
        }
        outcomes
    }
}
