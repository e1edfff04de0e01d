//! Brings an aggregate into memory: its snapshot, then the events after it.

use std::sync::Arc;

use jiff::Timestamp;

use super::snapshots::{self, Snapshot, snapshot_key};
use crate::engine::log::LogReader;
use crate::model::aggregate::{Aggregate, State};
use crate::model::error::{Result, guarded};
use crate::model::json;
use crate::model::limits::{PAGE_BYTES, PAGE_ITEMS};
use crate::model::moment::Moment;
use crate::model::payload::Payload;
use crate::model::recorded::Recorded;
use crate::model::tenant::Address;
use crate::schema::source::Source;
use crate::store::record::Stream;
use crate::store::watched::Watched;
use crate::store::{DerivedTable, EventLog, Storage};

/// Aggregates that are loaded together get a short first read each.
const EVENTS_A_FIRST_READ: usize = 256;
const EVENTS_A_READ: usize = 4096;
/// A snapshot is due once the events since the last snapshot have this many bytes, however few they
/// are. A very large state waits longer.
const LONG_TAIL_BYTES: usize = 1 << 20;

/// An aggregate in memory.
#[derive(Default)]
pub struct Loaded<S> {
    pub state: S,
    pub version: u64,
    /// The latest time among its events, in microseconds.
    pub time: Option<i64>,
    /// The events since its last snapshot, and their size.
    tail_events: u64,
    tail_bytes: usize,
    snapshot_bytes: usize,
}

impl<S: State> Loaded<S> {
    /// Counts an event that has been applied to the state.
    pub fn count(&mut self, event: &Payload, time: i64) {
        self.version += 1;
        self.time = self.time.max(Some(time));
        self.tail_events += 1;
        self.tail_bytes += event.json().len();
    }

    /// The time for its next events. A clock can step back, or be behind the last node's, and
    /// `state_at` needs times in order.
    pub fn time_of_next(&self, now: Timestamp) -> i64 {
        now.as_microsecond().max(self.time.unwrap_or(i64::MIN))
    }

    /// Takes a snapshot if one is due. The cost stays in proportion to the events written.
    pub fn snapshot(&mut self, aggregate: &str, id: &Address, every: u64) -> Option<Snapshot> {
        let long = self.tail_events >= every || self.tail_bytes >= LONG_TAIL_BYTES;
        if !long || self.tail_bytes < self.snapshot_bytes / 8 {
            return None;
        }
        let (events, bytes) =
            (std::mem::take(&mut self.tail_events), std::mem::take(&mut self.tail_bytes));
        let written = guarded(|| json::write_faithfully(&self.state)).flatten();
        let json = written.inspect_err(|error| {
            tracing::warn!("{} gets no snapshot: {error}", Stream::new(aggregate, id.clone()));
            // Back off: a state that failed to serialise will probably fail again.
            self.snapshot_bytes = bytes * 16;
        });
        let value = snapshots::encode(json.ok()?, self.time.unwrap_or(0), self.version);
        self.snapshot_bytes = value.len();
        Some(Snapshot { key: snapshot_key(aggregate, id), value, events })
    }

    /// Starts from the stored snapshot if it can be read, and from the default state if not.
    fn from_snapshot(stored: Option<Vec<u8>>) -> Result<Self> {
        let read = stored.and_then(snapshots::decode).and_then(|(version, time, json)| {
            let state = guarded(|| json::read(&json)).flatten().ok()?;
            let (time, snapshot_bytes) = (Some(time), json.len());
            Some(Self { state, version, time, snapshot_bytes, ..Self::default() })
        });
        read.map_or_else(|| guarded(Self::default), Ok)
    }

    /// Applies up to `limit` more events, to `until` at most, and tells whether there may be others.
    pub fn replay(
        &mut self,
        log: &dyn EventLog,
        source: &Source,
        id: &Address,
        limit: usize,
        until: Moment,
    ) -> Result<bool> {
        let stream = Stream::new(source.aggregate, id.clone());
        self.apply_page(log.stream(&stream, self.version, limit)?, source, limit, until)
    }

    fn apply_page(
        &mut self,
        events: Vec<Recorded>,
        source: &Source,
        limit: usize,
        until: Moment,
    ) -> Result<bool> {
        let mut bytes = 0;
        for stored in &events {
            if !until.includes(stored) {
                return Ok(false);
            }
            let applied = source.each(stored, |event| {
                guarded(|| event.payload.decode().map(|data| self.state.apply(&data))).flatten()
            });
            applied.map_err(|error| stored.blame(&error))?;
            self.count(&stored.payload, stored.time.as_microsecond());
            bytes += stored.payload.json().len();
        }
        Ok(events.len() == limit || bytes >= PAGE_BYTES)
    }
}

/// An aggregate after one read of its events.
pub enum Loading<S> {
    Done(Loaded<S>),
    /// It may have more events.
    Begun(Loaded<S>),
}

#[derive(Clone)]
pub struct Loader {
    pub log: Arc<LogReader>,
    /// An erasure replaces the table.
    pub snapshots: Watched<Arc<dyn DerivedTable>>,
    pub source: Arc<Source>,
}

impl Loader {
    /// Reads the snapshot and the first events of each aggregate in one call. Most need no more.
    pub async fn begin<A: Aggregate>(
        &self,
        ids: Vec<Address>,
    ) -> Vec<(Address, Result<Loading<A::State>>)> {
        let (snapshots, source) = (self.snapshots.get(), self.source.clone());
        let begin = move |log: &dyn Storage, ids: &[Address]| -> Result<Vec<_>> {
            let keys = Vec::from_iter(ids.iter().map(|id| snapshot_key(A::NAME, id)));
            let mut starts = Vec::with_capacity(keys.len());
            snapshots.get_each(&keys, &mut |stored| starts.push(Loaded::from_snapshot(stored)))?;
            let wanted = ids.iter().zip(&starts).map(|(id, start)| {
                let stream = Stream::new(A::NAME, id.clone());
                (stream, start.as_ref().map_or(0, |loaded| loaded.version))
            });
            let pages = log.streams(wanted.collect(), EVENTS_A_FIRST_READ)?;
            let turns = starts.into_iter().zip(pages).map(|(start, page)| {
                let mut loaded = start?;
                let more = loaded.apply_page(page?, &source, EVENTS_A_FIRST_READ, Moment::NOW)?;
                Ok(if more { Loading::Begun(loaded) } else { Loading::Done(loaded) })
            });
            Ok(turns.collect())
        };
        let all = move |log: &dyn Storage| match begin(log, &ids) {
            Ok(turns) => ids.into_iter().zip(turns).collect(),
            Err(error) => ids.into_iter().map(|id| (id, Err(error.clone()))).collect(),
        };
        self.log.in_turn(all).await
    }

    /// Reads the remaining events a page at a time, so that a long stream holds up no short one.
    pub async fn finish<A: Aggregate>(
        &self,
        id: &Address,
        mut loading: Loading<A::State>,
        until: Moment,
    ) -> Result<Loaded<A::State>> {
        loop {
            let mut loaded = match loading {
                Loading::Done(loaded) => return Ok(loaded),
                Loading::Begun(loaded) => loaded,
            };
            let (source, id) = (self.source.clone(), id.clone());
            let next = self.log.in_turn(move |log| -> Result<_> {
                let more = loaded.replay(log, &source, &id, EVENTS_A_READ, until)?;
                Ok(if more { Loading::Begun(loaded) } else { Loading::Done(loaded) })
            });
            loading = next.await?;
        }
    }

    /// The committed state, now or as it was `at` some moment.
    pub async fn load<A: Aggregate>(
        &self,
        id: &Address,
        at: Option<Moment>,
    ) -> Result<Loaded<A::State>> {
        let loading = match at {
            Some(_) => Loading::Begun(guarded(Loaded::default)?),
            None => self.begin::<A>(vec![id.clone()]).await.swap_remove(0).1?,
        };
        self.finish::<A>(id, loading, at.unwrap_or(Moment::NOW)).await
    }
}

pub type ReplayState = fn(&dyn EventLog, &Source, &Address, u64, &[u8]) -> Result<Option<String>>;

/// Replays an aggregate up to `version`. Returns the replayed state as JSON if it differs from
/// `state`, or if the replay stops short of `version`.
pub fn replay_state<S: State>(
    log: &dyn EventLog,
    source: &Source,
    id: &Address,
    version: u64,
    state: &[u8],
) -> Result<Option<String>> {
    let mut fresh = Loaded::<S>::default();
    while let left @ 1.. = version - fresh.version
        && fresh.replay(log, source, id, PAGE_ITEMS.min(left as usize), Moment::NOW)?
    {}
    let equal =
        fresh.version == version && json::read(state).is_ok_and(|state: S| state == fresh.state);
    (!equal).then(|| json::write(&fresh.state)).transpose()
}
