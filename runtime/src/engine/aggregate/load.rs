//! Brings an aggregate into memory: its snapshot, then the events after it.

use std::sync::Arc;

use crate::engine::core::Core;
use crate::model::Text;
use crate::model::aggregate::{Aggregate, State};
use crate::model::error::{Result, guarded};
use crate::model::json;
use crate::model::limits::PAGE_BYTES;
use crate::model::payload::Payload;
use crate::store::record::Stream;
use crate::store::{DerivedTable, Log};

/// Aggregates that are loaded together get a short first turn each.
const EVENTS_A_FIRST_TURN: usize = 256;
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
        let mut value = json.ok()?.into_bytes();
        value.extend(self.version.to_le_bytes());
        value.shrink_to_fit();
        self.snapshot_bytes = value.len();
        Some(Snapshot { key: snapshot_key(aggregate, id), value, events })
    }

    /// The stored snapshot, if there is one that can be read.
    pub fn from_snapshot(snapshots: &dyn DerivedTable, stream: &Stream) -> Result<Option<Self>> {
        let stored = snapshots.get(&snapshot_key(&stream.aggregate, &stream.id))?;
        Ok(stored.and_then(|bytes| {
            let (json, version) = bytes.split_last_chunk()?;
            let state = guarded(|| json::read(json)).flatten().ok()?;
            let version = u64::from_le_bytes(*version);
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
        let bytes: usize = events.iter().map(|event| event.payload.json().len()).sum();
        Ok(events.len() == limit || bytes >= PAGE_BYTES)
    }
}

/// An aggregate after a turn at loading.
pub enum Turn<S> {
    Done(Loaded<S>),
    /// It may have more events.
    Begun(Loaded<S>),
}

#[derive(Clone)]
pub struct Loader {
    pub core: Arc<Core>,
    pub snapshots: Arc<dyn DerivedTable>,
}

impl Loader {
    /// Gives each aggregate its first turn, which is all that most need, in one trip to the store.
    pub async fn begin<A: Aggregate>(&self, ids: Vec<Text>) -> Vec<(Text, Result<Turn<A::State>>)> {
        let snapshots = self.snapshots.clone();
        let begin = move |log: &dyn Log, id: &Text| {
            let stream = Stream { aggregate: A::NAME.into(), id: id.clone() };
            let snapshot = Loaded::from_snapshot(&*snapshots, &stream)?;
            let mut loaded = snapshot.map_or_else(|| guarded(Loaded::default), Ok)?;
            let more = loaded.replay(log, &stream, EVENTS_A_FIRST_TURN)?;
            Ok(if more { Turn::Begun(loaded) } else { Turn::Done(loaded) })
        };
        let all =
            move |log: &dyn Log| ids.into_iter().map(|id| (id.clone(), begin(log, &id))).collect();
        self.core.store_in_turn(all).await
    }

    /// Loads the rest in turns, so that a long stream holds up no short one.
    pub async fn finish<A: Aggregate>(
        &self,
        id: &str,
        mut turn: Turn<A::State>,
    ) -> Result<Loaded<A::State>> {
        loop {
            let mut loaded = match turn {
                Turn::Done(loaded) => return Ok(loaded),
                Turn::Begun(loaded) => loaded,
            };
            let stream = Stream { aggregate: A::NAME.into(), id: id.into() };
            let next = self.core.store_in_turn(move |log| -> Result<_> {
                let more = loaded.replay(log, &stream, EVENTS_A_TURN)?;
                Ok(if more { Turn::Begun(loaded) } else { Turn::Done(loaded) })
            });
            turn = next.await?;
        }
    }

    pub async fn load<A: Aggregate>(&self, id: &str) -> Result<Loaded<A::State>> {
        let (_, turn) = self.begin::<A>(vec![id.into()]).await.swap_remove(0);
        self.finish::<A>(id, turn?).await
    }
}

fn snapshot_key(aggregate: &str, id: &str) -> Vec<u8> {
    [aggregate.as_bytes(), b"/", id.as_bytes()].concat()
}
