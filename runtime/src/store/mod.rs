//! Where a context keeps its log and what is derived from it.

pub(crate) mod backup;
pub(crate) mod codec;
pub(crate) mod embedded;
pub(crate) mod frame;
pub(crate) mod memory;
pub(crate) mod record;
pub(crate) mod threads;
pub(crate) mod watched;

#[cfg(test)]
mod conformance;
#[cfg(test)]
mod format;
#[cfg(any(test, fuzzing))]
pub(crate) mod fuzz;

use std::path::PathBuf;
use std::sync::Arc;

use crate::model::error::{Error, Result};
use crate::model::hash::Digest;
use crate::model::limits::PAGE_BYTES;
use crate::model::recorded::Recorded;
use crate::model::scan::{Changes, Table};
use record::{Commit, Head, Record, Stream};
use threads::Threads;
use watched::Watched;

/// Where a context keeps its data.
#[derive(Clone)]
pub struct Store(pub(crate) Place);

#[derive(Clone)]
pub(crate) enum Place {
    Folder(PathBuf),
    Memory(Arc<memory::Memory>),
}

impl Store {
    /// The embedded store, in the folder `path`, which is created if need be.
    /// One process at a time may use it.
    pub fn folder(path: impl Into<PathBuf>) -> Self {
        Self(Place::Folder(path.into()))
    }

    /// A store in memory, for tests. It uses no threads. Its clones share its data, so a
    /// context can be stopped and started on it again.
    pub fn memory() -> Self {
        Self::memory_with_seed(fastrand::u64(..))
    }

    /// A store in memory whose event ids follow from `seed`, so that a run can be repeated exactly.
    pub fn memory_with_seed(seed: u64) -> Self {
        Self(Place::Memory(Arc::new(memory::Memory::new(seed))))
    }

    /// Makes the next write go wrong. Several calls queue up.
    ///
    /// # Panics
    /// If this is not a store in memory.
    pub fn fail_next(&self, fault: memory::Fault) {
        match &self.0 {
            Place::Memory(memory) => memory.fail_next(fault),
            Place::Folder(_) => panic!("only `Store::memory()` can be made to fail"),
        }
    }

    /// Forgets the faults that no write has met yet.
    #[cfg(feature = "simulator")]
    pub(crate) fn mend(&self) {
        if let Place::Memory(memory) = &self.0 {
            memory.mend();
        }
    }

    pub(crate) fn threads(&self) -> Threads {
        match self.0 {
            Place::Folder(_) => Threads::Pool,
            Place::Memory(_) => Threads::Inline,
        }
    }

    /// A number that no other run on this store, or on a copy of it, has drawn.
    pub(crate) fn draw(&self) -> Result<u64> {
        match &self.0 {
            Place::Folder(_) => getrandom::u64().map_err(|error| {
                Error::Unavailable(format!("the system has no randomness: {error}"))
            }),
            Place::Memory(memory) => Ok(memory.draw()),
        }
    }

    pub(crate) fn open(&self, context: &str) -> Result<Arc<dyn Log>> {
        match &self.0 {
            Place::Folder(path) => Ok(Arc::new(embedded::Embedded::open(path, context)?)),
            Place::Memory(memory) => memory.open(context),
        }
    }
}

/// A context's log, its indexes and its tables. Calls block, so the engine makes them through
/// [`Threads`]. Nothing is visible to a read until it is durable.
pub(crate) trait Log: Send + Sync {
    /// The durable end of the log, as it moves.
    fn head(&self) -> Watched<Head>;

    /// Set when the store can no longer work, and the context must be started again.
    fn halted(&self) -> Watched<Option<Error>>;

    /// Gives the commits their positions and makes the whole group durable, or none of it.
    /// After [`Error::OutcomeUnknown`], either may have happened.
    fn append(&self, group: &mut [Vec<Record>]) -> Result;

    /// The events from `after` to the present head, read as they are asked for.
    fn events(&self, after: After) -> Result<Events<'_>>;

    /// The first `count` of [`events`](Self::events), which may be read before they are asked for.
    fn events_ahead(&self, after: After, count: usize) -> Result<Events<'_>> {
        Ok(Box::new(self.events(after)?.take(count)))
    }

    /// The next events, up to `limit` of them or about [`PAGE_BYTES`]. Empty only at the head.
    fn read(&self, after: After, limit: usize) -> Result<Vec<Recorded>> {
        let mut page = Gathered::up_to(limit);
        itertools::process_results(self.events(after)?, |events| page.take_from(events))?;
        Ok(page.events)
    }

    /// The next events of one stream, likewise. Their offsets are not set.
    fn stream(&self, stream: &Stream, after_version: u64, limit: usize) -> Result<Vec<Recorded>>;

    /// For each key, the commit that holds its receipt.
    fn receipts(&self, keys: &[Digest]) -> Result<Vec<Option<Commit>>>;

    /// For each claim, the value that it was taken with.
    fn claims(&self, claims: &[Digest]) -> Result<Vec<Option<u64>>>;

    /// The latest value of a note.
    fn note(&self, key: &str) -> Result<Option<Vec<u8>>>;

    /// The latest values of the notes whose keys start with `prefix`, in order of key.
    fn notes(&self, prefix: &str) -> Result<Vec<(String, Vec<u8>)>>;

    /// Every record up to the present head, in order and in batches.
    fn dump(&self) -> Dump;

    /// A table of derived data. After a crash it may be as it was some writes earlier.
    fn table(&self, name: &str) -> Result<Arc<dyn DerivedTable>>;

    /// The names of the tables that there are.
    fn tables(&self) -> Result<Vec<String>>;

    /// Deletes the tables whose names `keep` does not take.
    fn keep_tables(&self, keep: &dyn Fn(&str) -> bool) -> Result;

    /// Tells programs apart that may have written to this store.
    fn build(&self) -> u64;

    /// Lets go of the store. With `tidy`, first saves what makes the next start quick.
    fn close(&self, tidy: bool) -> Result;
}

pub(crate) type Events<'a> = Box<dyn Iterator<Item = Result<Recorded>> + 'a>;

pub(crate) type Dump = Box<dyn Iterator<Item = Result<Vec<Record>>> + Send>;

pub(crate) trait DerivedTable: Table {
    /// Applies all of `changes` at once. They stand for `events` events, which a crash would
    /// have to replay.
    fn write(&self, changes: Changes, events: u64) -> Result;

    /// Waits until a crash would no longer undo what has been written.
    fn save(&self) -> Result;
}

/// Where a read starts.
#[derive(Debug, Clone, Copy)]
pub(crate) enum After {
    /// Reads this context's own events.
    Position(u64),
    /// Reads copies of other contexts' events too.
    Offset(u64),
}

impl After {
    fn precedes(self, event: &Recorded) -> bool {
        match self {
            Self::Position(position) => event.origin.is_none() && event.position() > position,
            Self::Offset(offset) => event.offset > offset,
        }
    }

    /// Whether a log that ends at `head` has anything to read.
    fn is_behind(self, head: Head) -> bool {
        match self {
            Self::Position(position) => position < head.position,
            Self::Offset(offset) => offset < head.offset,
        }
    }
}

/// Gathers one page of events.
struct Gathered {
    events: Vec<Recorded>,
    limit: usize,
    bytes: usize,
}

impl Gathered {
    fn up_to(limit: usize) -> Self {
        Self { events: Vec::new(), limit, bytes: 0 }
    }

    fn is_full(&self) -> bool {
        self.events.len() >= self.limit || self.bytes >= PAGE_BYTES
    }

    fn take_from(&mut self, mut events: impl Iterator<Item = Recorded>) {
        while !self.is_full()
            && let Some(event) = events.next()
        {
            self.bytes += event.payload.json().len();
            self.events.push(event);
        }
    }
}

fn check_context(found: &str, wanted: &str, place: impl std::fmt::Display) -> Result {
    if found != wanted {
        return Err(Error::Setup(format!(
            "{place} belongs to the context `{found}`, not `{wanted}`; give each context its own"
        )));
    }
    Ok(())
}
