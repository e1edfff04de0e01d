//! The keys and values that a workflow or an effect keeps in the log. `docs/format.md` lists them.

use serde::{Deserialize, Serialize};

use crate::model::error::{Error, Result};
use crate::model::hash::{Digest, digest};
use crate::model::recorded::Recorded;
use crate::store::record::{Record, Stream};
use crate::store::{Storage, key_values};

pub const REGISTRATIONS: &str = "reaction/";
pub const LETTERS: &str = "dead/";
/// These stay in the log after their migration, until an erasure blanks them.
pub const FORMAT_1_ANSWERS: &str = "answer/";
pub const ANSWERS: &str = "answers/";

/// The events of one stream, which a reaction takes in order.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Hash, PartialOrd, Ord, Serialize, Deserialize)]
pub struct LaneId(Digest);

impl LaneId {
    pub fn of(event: &Recorded) -> Self {
        Self::from_names(
            event.origin.as_deref(),
            &event.tenant.qualify(&event.aggregate),
            &event.id,
        )
    }

    pub fn of_stream(origin: Option<&str>, stream: &Stream) -> Self {
        Self::from_names(origin, &stream.kind(), &stream.id)
    }

    fn from_names(origin: Option<&str>, aggregate: &str, id: &str) -> Self {
        Self(digest(&[origin.unwrap_or_default(), aggregate, id].map(str::as_bytes)))
    }
}

/// The events of a lane that are *held*: each has a key, so the checkpoint may pass them.
#[derive(Debug, Clone, Copy, Default, PartialEq, Serialize, Deserialize)]
pub struct Held {
    pub count: u64,
    /// A lower bound on the offsets of the held events.
    pub first: u64,
    pub last: u64,
    /// Whether the event at `first` is a dead letter.
    pub is_parked: bool,
}

impl Held {
    pub fn push(&mut self, offset: u64) {
        if self.count == 0 {
            self.first = offset;
        }
        (self.count, self.last) = (self.count + 1, offset);
    }
}

/// Why an event is a dead letter.
#[derive(Serialize, Deserialize)]
pub struct Letter {
    pub error: String,
    pub attempts: u32,
    /// Microseconds since the Unix epoch.
    pub time: i64,
}

/// A reaction, as its store knows it.
pub struct Registration {
    pub name: String,
    /// The aggregates that it takes events from, as `name` or `context.name`.
    pub follows: Vec<String>,
    /// Every event up to this offset is finished or held.
    pub checkpoint: u64,
    /// Set only for a reaction that 0.1.0 registered. The reaction skips copies of upstream events
    /// from before this time, in microseconds, even if they are copied later.
    pub since: Option<i64>,
}

impl Registration {
    pub fn all(log: &dyn Storage) -> Result<Vec<Self>> {
        let with_checkpoint = |(name, (follows, since)): (String, _)| {
            let checkpoint = key_values::get(log, &Keys(&name).checkpoint())?.unwrap_or(0);
            Ok(Self { name, follows, checkpoint, since })
        };
        key_values::all(log, REGISTRATIONS).map(|pair| pair.and_then(with_checkpoint)).collect()
    }

    pub fn records(&self) -> [Record; 2] {
        let keys = Keys(&self.name);
        [
            Record::put(keys.registration(), &(&self.follows, self.since)),
            Record::put(keys.checkpoint(), &self.checkpoint),
        ]
    }
}

/// The keys of the reaction with this name.
#[derive(Clone, Copy)]
pub struct Keys<'a>(pub &'a str);

impl Keys<'_> {
    /// What the reaction [`follows`](Registration::follows).
    pub fn registration(self) -> String {
        format!("{REGISTRATIONS}{}", self.0)
    }

    pub fn checkpoint(self) -> String {
        format!("checkpoint/{}", self.0)
    }

    /// The prefix of [`lane`](Self::lane).
    pub fn lanes(self) -> String {
        format!("lane/{}.", self.0)
    }

    /// The lane's id, and what it has [`Held`].
    pub fn lane(self, lane: LaneId) -> String {
        format!("{}{:032x}", self.lanes(), lane.0)
    }

    /// An empty value for each of the lane's held events.
    pub fn queue(self, lane: LaneId) -> ByOffset {
        ByOffset(format!("queue/{}.{:032x}.", self.0, lane.0))
    }

    /// A [`Letter`] for each dead letter.
    pub fn letters(self) -> ByOffset {
        ByOffset(format!("{LETTERS}{}.", self.0))
    }

    /// The time at which a person gave up on each event. These stay for good.
    pub fn discards(self) -> ByOffset {
        ByOffset(format!("discarded/{}.", self.0))
    }

    /// An effect's commands as JSON, for each part of an event that may be delivered again.
    pub fn answers(self) -> ByOffset {
        ByOffset(format!("{ANSWERS}{}.", self.0))
    }

    /// The prefixes of all that goes when the reaction is retired, besides its registration.
    pub fn backlog(self) -> [String; 4] {
        [self.lanes(), format!("queue/{}.", self.0), self.letters().0, self.answers().0]
    }
}

/// The prefix of keys that are each about one event, and sort by its offset.
pub struct ByOffset(pub String);

impl ByOffset {
    pub fn key(&self, offset: u64) -> String {
        format!("{}{offset:020}", self.0)
    }

    pub fn offset_in(&self, key: &str) -> Result<u64> {
        let offset = key.strip_prefix(&self.0).and_then(|digits| digits.parse().ok());
        offset.ok_or_else(|| Error::Damaged(format!("the key {key:?} names no event")))
    }
}
