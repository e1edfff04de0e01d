//! Checks a store's log, and compares what derives from it with a fresh replay.

use std::collections::BTreeMap;
use std::ops::ControlFlow;
use std::sync::Arc;

use foldhash::HashMap;
use serde::Serialize;
use xxhash_rust::xxh3::xxh3_64_with_seed;

use crate::engine::command::{snapshot_table, stored_snapshot};
use crate::engine::log::erasures::Rounds;
use crate::engine::subscribe::view::{Generation, PAST_ROWS, Projector, ViewPlan, checkpoint};
use crate::engine::wiring::Context;
use crate::model::error::{Error, Result};
use crate::model::limits::PAGE_ITEMS;
use crate::model::payload::Payload;
use crate::store::record::{Commit, Head, Record, Stream};
use crate::store::{self, After, DerivedTable, Storage, Store, embedded};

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
    /// Reads all of `store`, which must not be in use. A damaged log is an error that says what is
    /// intact. It blocks, and calls `progress` with each step's name.
    pub fn verify(mut self, store: Store, mut progress: impl FnMut(&str)) -> Result<Verified> {
        self.check()?;
        progress("checking the log");
        match store.path() {
            Some(folder) => embedded::survey(folder, self.name)?.damage.map_or(Ok(()), Err)?,
            None => store.observe(self.name)?.dump().try_for_each(|page| page.map(drop))?,
        }
        let log = store.open(self.name)?;
        #[cfg(feature = "cluster")]
        if let Some(Err(error)) = log.membership().map(|it| it.introduce(None, true)) {
            return log.close(true).and(Err(error));
        }
        let mut verified = Verified { events: log.head().get().position, ..Verified::default() };
        let compared = self.compare(&*log, &store, &mut verified, &mut progress);
        let damage = log.halted().get();
        let keep = |name: &str| verified.rebuild_because.is_none() && !name.starts_with(SCRATCH);
        let tidied = log.keep_tables(&keep).and(log.close(true));
        verified.rebuild_because = damage.map(|it| it.to_string()).or(verified.rebuild_because);
        match (&verified.rebuild_because, store.path()) {
            (Some(_), Some(folder)) => embedded::discard_derived(folder)?,
            _ => compared.and(tidied)?,
        }
        Ok(verified)
    }

    /// Damage to what can be built again is recorded in `verified`. Any other is an error.
    fn compare(
        &self,
        log: &dyn Storage,
        store: &Store,
        verified: &mut Verified,
        progress: &mut dyn FnMut(&str),
    ) -> Result {
        progress("comparing the indexes");
        let compared = match compare_indexes(log) {
            // A database's indexes are written with its log, and only a restore writes them again.
            Err(Error::Damaged(cause)) if store.path().is_none() => {
                let advice =
                    "the log is intact; take a backup, and restore it into another database";
                return Err(Error::Damaged(format!("{cause}; {advice}")));
            }
            streams => streams.and_then(|it| self.compare_tables(log, it, verified, progress)),
        };
        match compared {
            Err(Error::Damaged(cause)) => verified.rebuild_because = Some(cause),
            other => other?,
        }
        Ok(())
    }

    fn compare_tables(
        &self,
        log: &dyn Storage,
        streams: Vec<Stream>,
        verified: &mut Verified,
        progress: &mut dyn FnMut(&str),
    ) -> Result {
        progress("comparing snapshots");
        let rounds = Rounds::read(log)?;
        // The tables are about to be replaced.
        if rounds.last > rounds.finished {
            verified.streams = streams.len() as u64;
            return Ok(());
        }
        let mut tables = BTreeMap::new();
        for plan in &self.aggregates {
            let name =
                snapshot_table(log, rounds.of_aggregates(), plan.snapshot_label()?.as_deref());
            tables.insert(plan.name, log.table(&name)?);
        }
        for stream in streams {
            verified.streams += 1;
            if let Some(snapshots) = tables.get(&*stream.aggregate)
                && let Some((version, state)) = stored_snapshot(&**snapshots, &stream)?
                && let Some(replayed) = self.replay_state(log, &stream, version, &state)
            {
                same(replayed?.is_none(), || format!("the snapshot of {stream}"))?;
                verified.snapshots += 1;
            }
        }
        log.keep_tables(&|name| !name.starts_with(SCRATCH))?;
        for view in &self.views {
            progress(&format!("comparing the view `{}`", view.name));
            for stored in Generation::stored(log, view)?.iter().filter(|one| one.is_ours) {
                verified.rows += compare_view(log, view, stored)?;
            }
        }
        Ok(())
    }

    /// Replays a stream up to `version`, and gives its state if that differs from `state`. It gives
    /// `None` if there is no such aggregate type.
    pub(super) fn replay_state(
        &self,
        log: &dyn Storage,
        stream: &Stream,
        version: u64,
        state: &[u8],
    ) -> Option<Result<Option<String>>> {
        let plan = self.aggregates.iter().find(|plan| plan.name == stream.aggregate)?;
        Some((plan.replay_state)(
            log,
            self.sources.own(plan.name)?,
            &stream.address(),
            version,
            state,
        ))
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

/// Looks up every key, claim, stored value and stream, and the start of every frame. It gives the
/// streams.
fn compare_indexes(log: &dyn Storage) -> Result<Vec<Stream>> {
    let (mut streams, mut values, mut head) =
        (HashMap::<_, Summary>::default(), BTreeMap::new(), Head::default());
    for records in log.dump() {
        let start = head;
        for mut record in records? {
            head.place(&mut record);
            match record {
                Record::KeyValue { key, value: Some(value) } => _ = values.insert(key, value),
                Record::KeyValue { key, value: None } => _ = values.remove(&key),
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
    let indexed: BTreeMap<_, _> = store::key_values::scan(log, "", "").collect::<Result<_>>()?;
    same(indexed == values, || "the index of checkpoints and dead letters".into())?;
    let compare = |(stream, expected)| {
        let is_whole = read_stream(log, &stream)? == expected;
        same(is_whole, || format!("the index of {stream}")).map(|()| stream)
    };
    streams.into_iter().map(compare).collect()
}

fn compare_keys(log: &dyn Storage, commit: &Commit) -> Result {
    if commit.claims.is_empty() && commit.receipt.is_none() {
        return Ok(());
    }
    let (claims, values): (Vec<_>, Vec<_>) = commit.claims.iter().map(|c| (c.0, Some(c.1))).unzip();
    let keys: Vec<_> = commit.receipt.iter().map(|receipt| receipt.key).collect();
    let found = log.claims(&claims)? == values
        && log.receipts(&keys)?.iter().all(|r| r.as_ref() == Some(commit));
    same(found, || format!("the index of keys and claims of {}", commit.stream))
}

fn read_stream(log: &dyn Storage, stream: &Stream) -> Result<Summary> {
    let mut summary = Summary::default();
    loop {
        let events = log.stream(stream, summary.0, PAGE_ITEMS)?;
        events.iter().for_each(|event| summary.add(&event.payload));
        if events.is_empty() {
            return Ok(summary);
        }
    }
}

fn compare_view(log: &dyn Storage, plan: &ViewPlan, stored: &Generation) -> Result<u64> {
    let (fresh, stored) = (log.table(&format!("{SCRATCH}{}", stored.name))?, stored.table.clone());
    let until = checkpoint(&*stored)?.offset;
    same(until <= log.head().get().offset, || format!("the checkpoint of `{}`", plan.name))?;
    Projector::open(Arc::new(plan.clone()), fresh.clone())?.advance_to(log, until)?;
    compare_rows(plan, &*stored, &*fresh).and(compare_rows(plan, &*fresh, &*stored))
}

/// Checks that `other` has every row of `one`, and counts them.
fn compare_rows(plan: &ViewPlan, one: &dyn DerivedTable, other: &dyn DerivedTable) -> Result<u64> {
    let as_json = |row: &[u8]| serde_json::from_slice::<serde_json::Value>(row).ok();
    let mut counted = Ok(0);
    one.scan(b"i".to_vec()..PAST_ROWS.into(), false, usize::MAX, &mut |key, row| {
        let equal = |twin: Vec<u8>| {
            twin == row || as_json(row).is_some_and(|it| as_json(&twin) == Some(it))
        };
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
