//! The ordered log of records, which is the truth.

use std::collections::BTreeSet;

use serde::{Deserialize, Serialize};

use super::record::{Head, Record, Stream};
use super::watched::Watched;
use crate::model::error::Result;
use crate::model::limits::PAGE_BYTES;
use crate::model::recorded::Recorded;

pub(crate) trait EventLog: Send + Sync {
    /// The durable end of the log, as it moves.
    fn head(&self) -> Watched<Head>;

    /// Brings the head up to date with what other nodes have committed.
    fn refresh(&self) -> Result {
        Ok(())
    }

    /// Gives the commits their positions and makes the whole group durable, or none of it. It
    /// refuses the group unless the `conditions` hold. After
    /// [`OutcomeUnknown`](crate::Error::OutcomeUnknown), either may have happened.
    fn append_if(&self, conditions: &BTreeSet<Condition>, group: &mut [Vec<Record>]) -> Result;

    fn append(&self, group: &mut [Vec<Record>]) -> Result {
        self.append_if(&BTreeSet::new(), group)
    }

    /// The events from `after` to the present head, read as they are asked for.
    fn events(&self, after: After) -> Result<Events<'_>>;

    /// The first `count` of [`events`](Self::events) and the rest of the last one's commit. They may
    /// be read before they are asked for.
    fn events_ahead(&self, after: After, count: usize) -> Result<Events<'_>> {
        Ok(Box::new(whole_commits(self.events(after)?, count)))
    }

    /// The next events, up to `limit` of them or about [`PAGE_BYTES`]. Empty only at the head.
    fn read(&self, after: After, limit: usize) -> Result<Vec<Recorded>> {
        page_of(self.events(after)?, limit)
    }

    /// As [`read`](Self::read), but the page goes on to the end of a commit.
    fn read_commits(&self, after: After, limit: usize) -> Result<Vec<Recorded>> {
        commits_of(self.events(after)?, limit)
    }

    /// The next events of one stream, bounded as in [`read`](Self::read). Their offsets are not set.
    fn stream(&self, stream: &Stream, after_version: u64, limit: usize) -> Result<Vec<Recorded>>;

    /// As [`stream`](Self::stream), for each stream and version in turn.
    fn streams(&self, wanted: Vec<(Stream, u64)>, limit: usize) -> Result<Streams<'_>> {
        Ok(Box::new(wanted.into_iter().map(move |(it, after)| self.stream(&it, after, limit))))
    }

    /// Every record up to the present head, in order and in batches.
    fn dump(&self) -> Dump;

    /// Passes every record up to the present head through `edit`, in order, and keeps what it
    /// changes. Reads and appends go on meanwhile. After an error, any part of that may have been kept.
    fn rewrite(&self, edit: &mut Edit) -> Result;
}

/// What the store checks in the same transaction as an append.
#[derive(Debug, Clone, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
pub(crate) enum Condition {
    /// This node is still a member. A shared store checks that at every append, even of nothing.
    #[cfg(feature = "cluster")]
    IsMember,
    /// The lease still holds, on whichever node.
    #[cfg(feature = "cluster")]
    LeaseHolds(super::membership::Lease),
}

pub(crate) type Events<'a> = Box<dyn Iterator<Item = Result<Recorded>> + 'a>;

pub(crate) type Streams<'a> = Box<dyn Iterator<Item = Result<Vec<Recorded>>> + 'a>;

pub(crate) type Dump = Box<dyn Iterator<Item = Result<Vec<Record>>> + Send>;

/// Changes some records, and tells whether it has. They end with a whole commit. It must leave the
/// streams, the keys and the number of events as they are.
pub(crate) type Edit<'a> = dyn FnMut(&mut [Record]) -> Result<bool> + 'a;

/// Where a read starts.
#[derive(Debug, Clone, Copy)]
pub(crate) enum After {
    /// Reads this context's own events.
    Position(u64),
    /// Reads copies of other contexts' events too.
    Offset(u64),
}

impl After {
    pub(super) fn precedes(self, event: &Recorded) -> bool {
        match self {
            Self::Position(position) => event.origin.is_none() && event.position() > position,
            Self::Offset(offset) => event.offset > offset,
        }
    }

    /// Whether a log that ends at `head` has anything to read.
    pub(super) fn is_behind(self, head: Head) -> bool {
        match self {
            Self::Position(position) => position < head.position,
            Self::Offset(offset) => offset < head.offset,
        }
    }
}

/// The first of `events`, up to `limit` of them or about [`PAGE_BYTES`].
fn page_of(events: Events, limit: usize) -> Result<Vec<Recorded>> {
    let mut page = EventPage::up_to(limit);
    itertools::process_results(events, |events| page.take_from(events))?;
    Ok(page.events)
}

/// As [`page_of`], but the page goes on to the end of a commit.
pub(crate) fn commits_of(mut events: Events, limit: usize) -> Result<Vec<Recorded>> {
    let mut page = page_of(Box::new(&mut events), limit)?;
    while page.last().is_some_and(|last| last.continues)
        && let Some(event) = events.next()
    {
        page.push(event?);
    }
    Ok(page)
}

/// The first `count` of `events`, and the rest of the last one's commit.
pub(crate) fn whole_commits(
    mut events: impl Iterator<Item = Result<Recorded>>,
    mut count: usize,
) -> impl Iterator<Item = Result<Recorded>> {
    let mut continues = false;
    std::iter::from_fn(move || {
        let event = (count > 0 || continues).then(|| events.next())??;
        (count, continues) = (count.saturating_sub(1), event.as_ref().is_ok_and(|it| it.continues));
        Some(event)
    })
}

/// Gathers one page of events.
pub(super) struct EventPage {
    pub events: Vec<Recorded>,
    limit: usize,
    bytes: usize,
}

impl EventPage {
    pub(super) fn up_to(limit: usize) -> Self {
        Self { events: Vec::new(), limit, bytes: 0 }
    }

    pub(super) fn is_full(&self) -> bool {
        self.events.len() >= self.limit || self.bytes >= PAGE_BYTES
    }

    pub(super) fn take_from(&mut self, mut events: impl Iterator<Item = Recorded>) {
        while !self.is_full()
            && let Some(event) = events.next()
        {
            self.bytes += event.payload.json().len() + event.provenance.meta().bytes();
            self.events.push(event);
        }
    }
}
