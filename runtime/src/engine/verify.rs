//! Checks a store's log, and compares what derives from it with a fresh replay.

use std::collections::BTreeMap;
use std::ops::ControlFlow;
use std::path::Path;
use std::sync::Arc;

use foldhash::HashMap;
use serde::Serialize;
use xxhash_rust::xxh3::xxh3_64_with_seed;

use super::aggregate::{Loaded, snapshot_table};
use super::context::Context;
use super::projection::{Projector, ViewPlan, checkpoint};
use crate::model::aggregate::State;
use crate::model::error::{Error, Result};
use crate::model::limits::PAGE_ITEMS;
use crate::model::payload::Payload;
use crate::store::record::{Commit, Head, Record, Stream};
use crate::store::{After, DerivedTable, Log, Store, embedded};

const SCRATCH: &str = "scratch.";

/// What [`Context::verify`] checked.
#[derive(Debug, Clone, Default, PartialEq, Eq, Serialize)]
#[non_exhaustive]
pub struct Verified {
    /// Events in the log, all of them intact.
    pub events: u64,
    /// Aggregates whose streams were read through the index.
    pub streams: u64,
    /// Snapshots that were compared with a replay.
    pub snapshots: u64,
    /// View rows and index entries that were compared with a replay.
    pub rows: u64,
    /// What was wrong with the derived data, if anything. It has then been deleted, and the next
    /// start builds it again from the log.
    pub rebuild_because: Option<String>,
}

impl Context {
    /// Reads all of the store in `folder`, which must not be in use. A damaged log is an error
    /// that says what is intact. It blocks, and calls `progress` with each step's name.
    pub fn verify(
        mut self,
        folder: impl AsRef<Path>,
        mut progress: impl FnMut(&str),
    ) -> Result<Verified> {
        self.check()?;
        progress("checking the log");
        let survey = embedded::survey(folder.as_ref(), self.name)?;
        survey.damage.map_or(Ok(()), Err)?;
        let log = Store::folder(folder.as_ref()).open(self.name)?;
        let mut verified = Verified { events: survey.intact.position, ..Verified::default() };
        let compared = self.compare(&*log, &mut verified, &mut progress);
        let damage = log.halted().borrow().clone();
        let tidied = log.keep_tables(&|name| !name.starts_with(SCRATCH)).and(log.close(true));
        match (damage, compared) {
            (Some(cause), _) | (None, Err(cause @ Error::Damaged(_))) => {
                embedded::discard_derived(folder.as_ref())?;
                verified.rebuild_because = Some(cause.to_string());
            }
            (None, compared) => compared.and(tidied)?,
        }
        Ok(verified)
    }

    fn compare(
        &self,
        log: &dyn Log,
        verified: &mut Verified,
        progress: &mut dyn FnMut(&str),
    ) -> Result {
        progress("comparing the indexes");
        let streams = compare_indexes(log)?;
        progress("comparing streams and snapshots");
        let snapshots = log.table(&snapshot_table(log))?;
        for (stream, expected) in streams {
            same(read_stream(log, &stream)? == expected, || {
                format!("the index of {}", name(&stream))
            })?;
            verified.streams += 1;
            if let Some(plan) = self.aggregates.iter().find(|plan| plan.name == stream.aggregate) {
                verified.snapshots += u64::from((plan.check_snapshot)(log, &*snapshots, &stream)?);
            }
        }
        log.keep_tables(&|name| !name.starts_with(SCRATCH))?;
        for view in &self.views {
            progress(&format!("comparing the view `{}`", view.name));
            verified.rows += compare_view(log, view)?;
        }
        Ok(())
    }
}

/// A stream's length and a hash of its events.
#[derive(Default, PartialEq)]
struct Summary(u64, u64);

impl Summary {
    fn add(&mut self, event: &Payload) {
        *self = Self(self.0 + 1, xxh3_64_with_seed(event.json().as_bytes(), self.1));
    }
}

/// Looks up every key, claim and note, and the start of every frame.
fn compare_indexes(log: &dyn Log) -> Result<HashMap<Stream, Summary>> {
    let (mut streams, mut notes, mut head) =
        (HashMap::<_, Summary>::default(), BTreeMap::new(), Head::default());
    for records in log.dump() {
        let start = head;
        for mut record in records? {
            head.place(&mut record);
            match record {
                Record::Note { key, value: Some(value) } => _ = notes.insert(key, value),
                Record::Note { key, value: None } => _ = notes.remove(&key),
                Record::Commit(commit) => {
                    compare_keys(log, &commit)?;
                    if commit.extends_stream() {
                        let summary = streams.entry(commit.stream).or_default();
                        commit.events.iter().for_each(|event| summary.add(event));
                    }
                }
            }
        }
        if head.position > start.position {
            let by_position =
                log.read(After::Position(start.position), 1)?.pop().map(|e| e.position());
            let by_offset =
                log.read(After::Offset(start.offset), 1)?.pop().map(|event| event.offset);
            let found =
                (by_position, by_offset) == (Some(start.position + 1), Some(start.offset + 1));
            same(found, || format!("the index of position {}", start.position + 1))?;
        }
    }
    same(log.notes("")? == Vec::from_iter(notes), || {
        "the index of checkpoints and dead letters".into()
    })?;
    Ok(streams)
}

fn compare_keys(log: &dyn Log, commit: &Commit) -> Result {
    let (claims, values): (Vec<_>, Vec<_>) = commit.claims.iter().map(|c| (c.0, Some(c.1))).unzip();
    let keys: Vec<_> = commit.receipt.iter().map(|receipt| receipt.key).collect();
    let found = log.claims(&claims)? == values
        && log.receipts(&keys)?.iter().all(|r| r.as_ref() == Some(commit));
    same(found, || format!("the index of keys and claims of {}", name(&commit.stream)))
}

fn read_stream(log: &dyn Log, stream: &Stream) -> Result<Summary> {
    let mut summary = Summary::default();
    loop {
        let events = log.stream(stream, summary.0, PAGE_ITEMS)?;
        events.iter().for_each(|event| summary.add(&event.payload));
        if events.is_empty() {
            return Ok(summary);
        }
    }
}

/// Tells whether the stream has a snapshot; an error if it differs from a replay.
pub(super) type CheckSnapshot = fn(&dyn Log, &dyn DerivedTable, &Stream) -> Result<bool>;

pub(super) fn check_snapshot<S: State>(
    log: &dyn Log,
    snapshots: &dyn DerivedTable,
    stream: &Stream,
) -> Result<bool> {
    let Some(snapshot) = Loaded::<S>::from_snapshot(snapshots, stream)? else { return Ok(false) };
    let mut fresh = Loaded::<S>::default();
    while fresh.version < snapshot.version
        && fresh.replay(log, stream, PAGE_ITEMS.min((snapshot.version - fresh.version) as usize))?
    {
    }
    let equal = fresh.version == snapshot.version && fresh.state == snapshot.state;
    same(equal, || format!("the snapshot of {}", name(stream))).map(|()| true)
}

fn compare_view(log: &dyn Log, plan: &ViewPlan) -> Result<u64> {
    let (stored, fresh) =
        (log.table(&plan.table)?, log.table(&format!("{SCRATCH}{}", plan.table))?);
    let until = checkpoint(&*stored)?.offset;
    same(until <= log.head().borrow().offset, || format!("the checkpoint of `{}`", plan.name))?;
    let mut projector = Projector::open(Arc::new(plan.clone()), fresh.clone())?;
    while projector.done.offset < until {
        projector.advance(log, until)?;
    }
    compare_rows(plan, &*stored, &*fresh).and(compare_rows(plan, &*fresh, &*stored))
}

/// Checks that `other` has every row of `one`, and counts them.
fn compare_rows(plan: &ViewPlan, one: &dyn DerivedTable, other: &dyn DerivedTable) -> Result<u64> {
    let as_json = |row: &[u8]| serde_json::from_slice::<serde_json::Value>(row).ok();
    let mut counted = Ok(0);
    one.scan(b"i".to_vec()..b"s".to_vec(), false, &mut |key, row| {
        let equal = |twin: Vec<u8>| twin == row || as_json(&twin) == as_json(row);
        let what =
            || format!("the row {:?} of `{}`", String::from_utf8_lossy(&key[1..]), plan.name);
        let checked = other.get(key).and_then(|twin| same(twin.is_some_and(equal), what));
        counted = checked.and(counted.clone()).map(|rows| rows + 1);
        if counted.is_ok() { ControlFlow::Continue(()) } else { ControlFlow::Break(()) }
    })?;
    counted
}

fn same(equal: bool, what: impl FnOnce() -> String) -> Result {
    if equal {
        Ok(())
    } else {
        Err(Error::Damaged(format!("{} differs from a fresh replay", what())))
    }
}

fn name(stream: &Stream) -> String {
    format!("{} {:?}", stream.aggregate, stream.id)
}
