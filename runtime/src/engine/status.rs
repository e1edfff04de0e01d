//! What operators see of a running context.

use jiff::Timestamp;
use serde::{Deserialize, Serialize};

/// A context at a glance.
#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize)]
#[non_exhaustive]
pub struct Status {
    /// The context's name.
    pub context: String,
    /// The position of its last event.
    pub head: u64,
    /// The time on its test clock, if it has one.
    pub test_clock: Option<Timestamp>,
    /// Its projections, workflows, effects, processes and upstreams.
    pub subscribers: Vec<Subscriber>,
    /// How many events are parked as dead letters.
    pub dead_letters: u64,
    /// The nodes that share its store, oldest first. The embedded store has none.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub nodes: Vec<Node>,
}

/// One of the processes that run a context on PostgreSQL.
#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize)]
#[non_exhaustive]
pub struct Node {
    /// Where the other nodes reach it, once it serves.
    pub url: Option<String>,
    /// What it holds leases on, such as `shard/3` and `projection/balances`.
    pub roles: Vec<String>,
}

/// One of the actors that follow the log or the clock.
#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize)]
#[non_exhaustive]
pub struct Subscriber {
    /// Its name.
    pub name: String,
    /// What it is.
    pub kind: SubscriberKind,
    /// The events that it knows of and has not finished with. For a process, 1 during a tick.
    pub lag: u64,
    /// How it is doing.
    pub state: SubscriberState,
    /// Its last error, while that lasts.
    pub error: Option<String>,
    /// While a view is being built again, the events that its new rows have yet to take in.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub rebuild_lag: Option<u64>,
    /// When a process last began a tick, in this run.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub last_tick: Option<Timestamp>,
    /// When its next tick is due.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub next_tick: Option<Timestamp>,
}

/// What a [`Subscriber`] is.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
#[non_exhaustive]
pub enum SubscriberKind {
    /// Keeps a view.
    Projection,
    /// Turns events into commands.
    Workflow,
    /// Acts on the world.
    Effect,
    /// Runs on a timer.
    Process,
    /// Copies another context's events.
    Upstream,
    /// Publishes events to another system.
    Relay,
    /// Copies the log of the context that this one is a replica of.
    Replica,
    /// Carries out erasures. It is listed only while it has any.
    Eraser,
}

/// How a [`Subscriber`] is doing.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
#[non_exhaustive]
pub enum SubscriberState {
    /// It has nothing left to do.
    Live,
    /// It has work, and is getting through it.
    Working,
    /// Something failed, and it will try again.
    Retrying,
    /// It has work, and has made no progress for `stalled_after`.
    Stalled,
    /// It cannot go on until a person acts.
    Stopped,
}

macro_rules! display_as_serialized {
    ($($name:ty),*) => {$(
        impl std::fmt::Display for $name {
            fn fmt(&self, out: &mut std::fmt::Formatter) -> std::fmt::Result {
                self.serialize(out)
            }
        }
    )*};
}

display_as_serialized!(SubscriberKind, SubscriberState);
