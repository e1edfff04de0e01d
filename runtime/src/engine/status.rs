//! How far each subscriber has come, and what troubles it.

use std::sync::Arc;

use jiff::Timestamp;
use serde::{Deserialize, Serialize};
use tokio::time::Instant;

use super::actor::Child;
use super::core::Core;
use crate::store::record::Head;
use crate::store::watched::Watched;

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

/// Where a subscriber reports.
pub(super) struct Gauge {
    pub name: &'static str,
    pub kind: SubscriberKind,
    pub reading: Watched<Reading>,
}

#[derive(Debug, Clone, Default, Serialize, Deserialize)]
pub(super) struct Reading {
    /// How much of the log it has finished with, if it follows the log.
    pub done: Option<Head>,
    /// The offset that a view's next generation has reached, while there is one.
    pub rebuilt: Option<u64>,
    /// Work that it has besides.
    pub backlog: u64,
    pub dead_letters: u64,
    /// Whether it has had all of the log that it copies, at some time in this run.
    pub has_caught_up: bool,
    /// `Retrying` or `Stopped`, and why; or `Live`, and a remark.
    pub trouble: Option<(SubscriberState, String)>,
    /// Since when it has had work and made no progress.
    #[serde(skip)]
    pub waiting_since: Option<Instant>,
    pub last_tick: Option<Timestamp>,
    pub next_tick: Option<Timestamp>,
}

impl Reading {
    pub fn lag(&self, head: Head) -> u64 {
        self.done.map_or(0, |done| head.offset.saturating_sub(done.offset)) + self.backlog
    }

    pub fn stopped(&self) -> Option<&str> {
        match &self.trouble {
            Some((SubscriberState::Stopped, cause)) => Some(cause),
            _ => None,
        }
    }
}

impl Gauge {
    pub fn new(name: &'static str, kind: SubscriberKind, done: Option<Head>) -> Arc<Self> {
        Arc::new(Self { name, kind, reading: Watched::new(Reading { done, ..Reading::default() }) })
    }

    /// Shows the death of `child` as this subscriber's stop.
    pub fn watch_over(self: &Arc<Self>, child: Child) -> Child {
        let gauge = self.clone();
        child.on_death(move |cause| gauge.trouble(SubscriberState::Stopped, cause))
    }

    /// The name of its lease.
    pub fn role(&self) -> String {
        format!("{}/{}", self.kind, self.name)
    }

    pub fn title(&self) -> String {
        format!("the {} `{}`", self.kind, self.name)
    }

    /// Starts the stall clock, unless it is running.
    pub fn has_work(&self) {
        if self.reading.read(|reading| reading.waiting_since.is_none()) {
            self.reading.update(|reading| reading.waiting_since = Some(Instant::now()));
        }
    }

    pub fn trouble(&self, state: SubscriberState, cause: impl ToString) {
        self.reading.update(|reading| reading.trouble = Some((state, cause.to_string())));
    }

    /// Reports where it is, and that nothing troubles it unless `change` says so.
    pub fn report(&self, head: Head, change: impl FnOnce(&mut Reading)) {
        self.reading.update(|reading| {
            let before = (reading.done, reading.backlog);
            reading.trouble = None;
            change(reading);
            if reading.lag(head) == 0 {
                reading.waiting_since = None;
            } else if (reading.done, reading.backlog) != before {
                reading.waiting_since = Some(Instant::now());
            }
        });
    }

    pub fn describe(&self, core: &Core, head: Head) -> Subscriber {
        let reading = self.reading.get();
        let lag = reading.lag(head);
        let stalled = reading
            .waiting_since
            .is_some_and(|since| since.elapsed() >= core.settings.stalled_after);
        let (trouble, error) = reading.trouble.unzip();
        let state = match trouble {
            Some(SubscriberState::Stopped) => SubscriberState::Stopped,
            _ if lag > 0 && stalled => SubscriberState::Stalled,
            Some(SubscriberState::Retrying) => SubscriberState::Retrying,
            _ if lag > 0 => SubscriberState::Working,
            _ => SubscriberState::Live,
        };
        let rebuild_lag = reading.rebuilt.map(|offset| head.offset.saturating_sub(offset));
        let (name, last_tick, next_tick) = (self.name.into(), reading.last_tick, reading.next_tick);
        Subscriber { name, kind: self.kind, lag, state, error, rebuild_lag, last_tick, next_tick }
    }
}
