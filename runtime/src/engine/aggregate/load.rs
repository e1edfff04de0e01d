//! Brings an aggregate into memory: its snapshot, then the events after it.

use std::sync::Arc;

use crate::engine::core::Core;
use crate::model::Text;
use crate::model::aggregate::{Aggregate, State};
use crate::model::error::{Result, guarded};
use crate::model::json;
use crate::model::payload::Payload;
use crate::store::record::Stream;
use crate::store::{DerivedTable, Log, codec};

const EVENTS_A_TURN: usize = 4096;
/// A tail this long is worth a snapshot, however few its events.
const LONG_TAIL_BYTES: usize = 1 << 20;

/// Snapshots belong to the build that wrote them: nothing else can tell that `apply` changed.
pub fn snapshot_table(log: &dyn Log) -> String {
    format!("snapshots.{:016x}", log.build())
}

/// An aggregate in memory.
#[derive(Default)]
pub struct Loaded<S> {
    pub state: S,
    pub version: u64,
    /// The events since its last snapshot, and their size.
    tail_events: u64,
    tail_bytes: usize,
    snapshot_bytes: usize,
}

pub struct Snapshot {
    pub key: Vec<u8>,
    pub value: Vec<u8>,
    /// How many events it saves a load from replaying.
    pub events: u64,
}

impl<S: State> Loaded<S> {
    /// Counts an event that has been applied to the state.
    pub fn count(&mut self, event: &Payload) {
        self.version += 1;
        self.tail_events += 1;
        self.tail_bytes += event.json().len();
    }

    /// Takes a snapshot if one is due. The cost stays in proportion to the events written.
    pub fn snapshot(&mut self, aggregate: &str, id: &str, every: u64) -> Option<Snapshot> {
        let long = self.tail_events >= every || self.tail_bytes >= LONG_TAIL_BYTES;
        if !long || self.tail_bytes < self.snapshot_bytes / 8 {
            return None;
        }
        let (events, bytes) =
            (std::mem::take(&mut self.tail_events), std::mem::take(&mut self.tail_bytes));
        let written = guarded(|| json::write_faithfully(&self.state)).flatten();
        let json = written.inspect_err(|error| {
            tracing::warn!("{aggregate} {id:?} gets no snapshot: {error}");
            // Ever more rarely, since it will fail again.
            self.snapshot_bytes = bytes * 16;
        });
        let value = codec::encode(&(self.version, json.ok()?));
        self.snapshot_bytes = value.len();
        Some(Snapshot { key: snapshot_key(aggregate, id), value, events })
    }

    /// The stored snapshot, if there is one that can be read.
    pub fn from_snapshot(snapshots: &dyn DerivedTable, stream: &Stream) -> Result<Option<Self>> {
        let stored = snapshots.get(&snapshot_key(&stream.aggregate, &stream.id))?;
        Ok(stored.and_then(|bytes| {
            let (version, json): (u64, &str) = codec::decode(&bytes).ok()?;
            let state = guarded(|| json::read(json.as_bytes())).flatten().ok()?;
            Some(Self { state, version, snapshot_bytes: bytes.len(), ..Self::default() })
        }))
    }

    /// Applies up to `limit` more events, and tells whether there may be others.
    pub fn replay(&mut self, log: &dyn Log, stream: &Stream, limit: usize) -> Result<bool> {
        let events = log.stream(stream, self.version, limit)?;
        for event in &events {
            let applied = guarded(|| event.payload.decode().map(|data| self.state.apply(&data)));
            applied.flatten().map_err(|error| event.blame(&error))?;
            self.count(&event.payload);
        }
        Ok(!events.is_empty())
    }
}

#[derive(Clone)]
pub struct Loader {
    pub core: Arc<Core>,
    pub snapshots: Arc<dyn DerivedTable>,
}

impl Loader {
    /// Loads the committed state, in turns, so that a long stream holds up no short one.
    pub async fn load<A: Aggregate>(&self, id: Text) -> Result<Loaded<A::State>> {
        let mut so_far: Option<Loaded<A::State>> = None;
        loop {
            let stream = Stream { aggregate: A::NAME.into(), id: id.clone() };
            let snapshots = self.snapshots.clone();
            let turn = self.core.store_in_turn(move |log| -> Result<_> {
                let mut loaded = match so_far {
                    Some(loaded) => loaded,
                    None => match Loaded::from_snapshot(&*snapshots, &stream)? {
                        Some(loaded) => loaded,
                        None => guarded(Loaded::default)?,
                    },
                };
                let more = loaded.replay(log, &stream, EVENTS_A_TURN)?
                    && loaded.replay(log, &stream, 1)?;
                Ok((loaded, more))
            });
            match turn.await? {
                (loaded, false) => return Ok(loaded),
                (loaded, true) => so_far = Some(loaded),
            }
        }
    }
}

fn snapshot_key(aggregate: &str, id: &str) -> Vec<u8> {
    [aggregate.as_bytes(), b"/", id.as_bytes()].concat()
}
