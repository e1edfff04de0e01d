//! A table of derived data, such as a view.

use std::collections::BTreeMap;
use std::ops::Range;
use std::time::{Duration, Instant};

use fjall::Slice;
use itertools::{EitherOrBoth, Itertools};
use parking_lot::Mutex;

use super::buffered::{Buffer, Buffered, Put};
use crate::model::error::Result;
use crate::model::table::{Changes, Table, Visit};
use crate::store::DerivedTable;

/// A table is flushed when it passes any of these three limits. They bound its memory, and the
/// replay after a crash.
const FLUSH_BYTES: usize = 16 << 20;
const FLUSH_EVENTS: u64 = 500_000;
const FLUSH_AGE: Duration = Duration::from_secs(30);
const ENTRY_BYTES: usize = 96;

/// Writes that the disk does not have yet. `None` is a deletion.
#[derive(Default)]
pub(super) struct Overlay {
    entries: BTreeMap<Vec<u8>, Option<Vec<u8>>>,
    bytes: usize,
}

impl Overlay {
    pub fn put(&mut self, key: Vec<u8>, value: Option<Vec<u8>>) {
        let key_bytes = key.len();
        let weigh = |value: &Option<Vec<u8>>| {
            ENTRY_BYTES + key_bytes + value.as_ref().map_or(0, Vec::capacity)
        };
        self.bytes += weigh(&value);
        self.bytes -= self.entries.insert(key, value).as_ref().map_or(0, weigh);
    }

    pub fn get(&self, key: &[u8]) -> Option<Option<Vec<u8>>> {
        self.entries.get(key).cloned()
    }
}

impl Buffer for Overlay {
    fn write_sorted(&self, put: &mut Put) -> fjall::Result<()> {
        self.entries.iter().try_for_each(|(key, value)| put(key, value.as_deref()))
    }
}

pub(super) struct DiskTable {
    buffered: Buffered<Overlay>,
    /// The events covered since the last flush, and its time.
    unflushed: Mutex<(u64, Instant)>,
}

impl DiskTable {
    pub fn new(buffered: Buffered<Overlay>) -> Self {
        Self { buffered, unflushed: Mutex::new((0, Instant::now())) }
    }

    pub fn close(&self, tidy: bool) -> Result {
        self.buffered.close(tidy && self.buffered.layers().read().active.bytes > 0)
    }
}

impl Table for DiskTable {
    fn get(&self, key: &[u8]) -> Result<Option<Vec<u8>>> {
        self.buffered.get(key, |overlay| overlay.get(key))
    }

    fn scan(&self, range: Range<Vec<u8>>, reverse: bool, _: usize, visit: &mut Visit) -> Result {
        scan(&self.buffered, |overlay| overlay, range, reverse, visit)
    }
}

impl DerivedTable for DiskTable {
    fn write(&self, changes: Changes, events: u64) -> Result {
        let mut unflushed = self.unflushed.lock();
        let bytes = self.buffered.layers().read().active.bytes;
        let due = bytes > FLUSH_BYTES || unflushed.0 > FLUSH_EVENTS;
        if due || (bytes > 0 && unflushed.1.elapsed() > FLUSH_AGE) {
            self.buffered.flush()?;
            *unflushed = (0, Instant::now());
        }
        unflushed.0 += events;
        let mut layers = self.buffered.layers().write();
        changes.into_iter().for_each(|(key, value)| layers.active.put(key, value));
        Ok(())
    }

    fn save(&self) -> Result {
        self.buffered.save()
    }
}

type Entries<'a> = Box<dyn Iterator<Item = fjall::Result<(Slice, Option<Slice>)>> + 'a>;

/// Visits `range` of the disk as the overlays amend it. Writers wait, so it sees one moment.
pub(super) fn scan<B: Buffer>(
    buffered: &Buffered<B>,
    overlay_of: impl Fn(&B) -> &Overlay,
    range: Range<Vec<u8>>,
    reverse: bool,
    visit: &mut Visit,
) -> Result {
    let layers = buffered.layers().read();
    let disk = layers.disk()?.range(range.clone());
    let disk = disk.map(|entry| entry.into_inner().map(|(key, value)| (key, Some(value))));
    let merged = layers.newest_first().rev().fold(directed(disk, reverse), |older, buffer| {
        let newer = overlay_of(buffer).entries.range(range.clone());
        let newer = newer.map(|(key, value)| Ok((key.into(), value.as_ref().map(Slice::from))));
        amend(older, directed(newer, reverse), reverse)
    });
    for entry in merged {
        let (key, value) = entry.map_err(|error| buffered.health.judge(error))?;
        if value.is_some_and(|value| visit(&key, &value).is_break()) {
            break;
        }
    }
    Ok(())
}

fn directed<'a>(
    entries: impl DoubleEndedIterator<Item = fjall::Result<(Slice, Option<Slice>)>> + 'a,
    reverse: bool,
) -> Entries<'a> {
    if reverse { Box::new(entries.rev()) } else { Box::new(entries) }
}

fn amend<'a>(older: Entries<'a>, newer: Entries<'a>, reverse: bool) -> Entries<'a> {
    let merged = older.merge_join_by(newer, move |older, newer| match (older, newer) {
        (Ok((older, _)), Ok((newer, _))) if reverse => newer.cmp(older),
        (Ok((older, _)), Ok((newer, _))) => older.cmp(newer),
        _ => std::cmp::Ordering::Less,
    });
    Box::new(merged.map(|pair| match pair {
        EitherOrBoth::Left(entry) | EitherOrBoth::Right(entry) | EitherOrBoth::Both(_, entry) => {
            entry
        }
    }))
}
