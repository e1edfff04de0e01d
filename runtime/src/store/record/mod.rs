//! What a log holds. The order of fields here is the stored format, and `layout.rs` has the rest.

mod layout;

use jiff::Timestamp;
use serde::{Deserialize, Serialize};

use super::codec;
use crate::model::Text;
use crate::model::error::{Rejection, Result};
use crate::model::event::EventId;
use crate::model::hash::Digest;
use crate::model::limits::{RECORD_BYTES, check_size};
use crate::model::payload::Payload;
use crate::model::provenance::Provenance;
use crate::model::recorded::Recorded;
use crate::model::sender::Answer;
use crate::model::tenant::{Address, Tenant};

/// Room for the length and the numbers that go with a text.
const FIELD_BYTES: usize = 16;

#[derive(Debug, Clone, PartialEq, Eq)]
pub(crate) enum Record {
    Commit(Commit),
    /// Sets or deletes one of the engine's durable values, such as a checkpoint.
    KeyValue {
        key: String,
        value: Option<Vec<u8>>,
    },
}

/// All that one command left behind in one stream, or one event copied from another context.
#[derive(Debug, Clone, Default, PartialEq, Eq, Serialize, Deserialize)]
pub(crate) struct Commit {
    /// For a copy, the context that it came from. Its `run` and `position` are that context's.
    pub origin: Option<Text>,
    pub run: u64,
    /// Microseconds since the Unix epoch.
    pub time: i64,
    pub stream: Stream,
    /// The stream's version after the commit.
    pub version: u64,
    /// The log's position after the commit. The store sets it.
    pub position: u64,
    pub provenance: Provenance,
    pub events: Vec<Payload>,
    pub claims: Vec<(Digest, u64)>,
    pub receipt: Option<Box<Receipt>>,
    /// Whether the next record holds more events of the same command.
    #[serde(skip)]
    pub continues: bool,
}

#[derive(Debug, Clone, Default, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub(crate) struct Stream {
    pub tenant: Tenant,
    pub aggregate: Text,
    pub id: Text,
}

impl Stream {
    pub fn new(aggregate: &str, Address { tenant, id }: Address) -> Self {
        Self { tenant, aggregate: aggregate.into(), id }
    }

    pub fn of(event: &Recorded) -> Self {
        let Recorded { tenant, aggregate, id, .. } = event;
        Self { tenant: tenant.clone(), aggregate: aggregate.clone(), id: id.clone() }
    }

    pub fn address(&self) -> Address {
        Address { tenant: self.tenant.clone(), id: self.id.clone() }
    }

    /// The aggregate type with its tenant, as keys have it.
    pub fn kind(&self) -> Text {
        self.tenant.qualify(&self.aggregate)
    }
}

impl std::fmt::Display for Stream {
    fn fmt(&self, out: &mut std::fmt::Formatter) -> std::fmt::Result {
        write!(out, "{} {:?}", self.kind(), self.id)
    }
}

/// The rest of the reply to a command with an idempotency key.
#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize)]
pub(crate) struct Receipt {
    pub key: Digest,
    pub fingerprint: u64,
    #[serde(with = "layout::outcome")]
    pub outcome: Result<Answer, Rejection>,
}

/// A point in the log.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq, Serialize, Deserialize)]
pub(crate) struct Head {
    /// How many of this context's own events come before it.
    pub position: u64,
    /// How many events come before it, copies from other contexts included.
    pub offset: u64,
}

impl Head {
    /// Places `record` here, and moves past it.
    pub fn place(&mut self, record: &mut Record) {
        if let Record::Commit(commit) = record {
            self.offset += commit.events.len() as u64;
            if commit.origin.is_none() {
                self.position += commit.events.len() as u64;
                commit.position = self.position;
            }
        }
    }
}

impl Record {
    pub fn put(key: String, value: &impl Serialize) -> Self {
        Self::KeyValue { key, value: Some(codec::encode(value)) }
    }

    pub fn delete(key: String) -> Self {
        Self::KeyValue { key, value: None }
    }

    /// At least the bytes that it is encoded in.
    pub fn size(&self) -> usize {
        match self {
            Self::Commit(commit) => commit.size(),
            Self::KeyValue { key, value } => {
                FIELD_BYTES + key.len() + value.as_ref().map_or(0, Vec::len)
            }
        }
    }

    /// Whether the next record holds more events of the same command.
    pub fn continues(&self) -> bool {
        matches!(self, Self::Commit(commit) if commit.continues)
    }

    pub fn as_commit_mut(&mut self) -> Option<&mut Commit> {
        if let Self::Commit(commit) = self { Some(commit) } else { None }
    }

    pub fn into_commit(self) -> Option<Commit> {
        match self {
            Self::Commit(commit) => Some(commit),
            Self::KeyValue { .. } => None,
        }
    }
}

impl Commit {
    fn size(&self) -> usize {
        let text = |text: &String| FIELD_BYTES + text.len();
        let reply = self.receipt.as_ref().map_or(0, |receipt| match &receipt.outcome {
            Ok(answer) => answer.bytes(),
            Err(it) => {
                let value = it.value.as_ref().map_or(0, |json| json.len());
                value + it.notes.iter().chain([&it.code, &it.message]).map(text).sum::<usize>()
            }
        });
        let events: usize = self.events.iter().map(|event| FIELD_BYTES + event.json().len()).sum();
        let Stream { tenant, aggregate, id } = &self.stream;
        let meta = self.provenance.meta().iter().map(|it| FIELD_BYTES + it.0.len() + it.1.len());
        let names =
            tenant.name().map_or(0, str::len) + aggregate.len() + id.len() + meta.sum::<usize>();
        size_of::<Self>() + names + events + reply + size_of_val(&self.claims[..])
    }

    /// Its aggregate type, as `name` or `context.name`.
    pub fn source(&self) -> String {
        let aggregate = &self.stream.aggregate;
        self.origin.as_ref().map_or(aggregate.to_string(), |origin| format!("{origin}.{aggregate}"))
    }

    /// Whether it adds events to a stream of this context.
    pub fn extends_stream(&self) -> bool {
        self.origin.is_none() && !self.events.is_empty()
    }

    /// Its events, the first of which follows `offset`.
    pub fn into_events(self, offset: u64) -> impl Iterator<Item = Recorded> {
        let Self {
            origin,
            run,
            time,
            stream,
            version,
            position,
            provenance,
            events,
            continues,
            ..
        } = self;
        let time = Timestamp::from_microsecond(time).unwrap_or_default();
        let count = events.len() as u64;
        (1..).zip(events).map(move |(number, payload)| Recorded {
            offset: offset + number,
            origin: origin.clone(),
            tenant: stream.tenant.clone(),
            aggregate: stream.aggregate.clone(),
            id: stream.id.clone(),
            version: version.saturating_sub(count - number),
            event_id: EventId { run, position: position.saturating_sub(count - number) },
            time,
            provenance: provenance.clone(),
            payload,
            continues: continues || number < count,
        })
    }
}

impl From<Recorded> for Commit {
    fn from(event: Recorded) -> Self {
        let Recorded {
            origin,
            tenant,
            aggregate,
            id,
            version,
            event_id,
            time,
            mut provenance,
            payload,
            continues,
            ..
        } = event;
        provenance.forget_round();
        Self {
            origin,
            run: event_id.run,
            time: time.as_microsecond(),
            stream: Stream { tenant, aggregate, id },
            version,
            position: event_id.position,
            provenance,
            events: vec![payload],
            claims: Vec::new(),
            receipt: None,
            continues,
        }
    }
}

/// Refuses a group that no reader would accept. Every store on a disk calls it before it writes.
pub(crate) fn check_readable(group: &[Vec<Record>]) -> Result {
    let largest = group.iter().flatten().map(Record::size).max();
    check_size("a record", largest.unwrap_or(0), RECORD_BYTES)
}

/// The events in `records`, which end at `offset`.
pub(crate) fn events_in(records: Vec<Record>, offset: u64) -> impl Iterator<Item = Recorded> {
    let count = |record: &Record| match record {
        Record::Commit(commit) => commit.events.len() as u64,
        Record::KeyValue { .. } => 0,
    };
    let mut next = offset.saturating_sub(records.iter().map(count).sum());
    records.into_iter().filter_map(Record::into_commit).flat_map(move |commit| {
        let offset = next;
        next += commit.events.len() as u64;
        commit.into_events(offset)
    })
}
