//! What a store in memory holds. It outlives the contexts that open it.

use std::collections::{BTreeMap, VecDeque};
use std::sync::Arc;

use foldhash::HashMap;
use parking_lot::Mutex;

use super::MemoryTable;
use crate::model::hash::Digest;
use crate::model::recorded::Recorded;
use crate::store::record::{Commit, Head, Record, Stream};
use crate::store::watched::Watched;

/// How a write to a store in memory goes wrong. See [`Store::fail_next`](crate::Store::fail_next).
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Fault {
    /// Nothing is written, and the store says so, as when a disk is full.
    Refused,
    /// Nothing is written, and the store cannot tell.
    Lost,
    /// Everything is written, and the store cannot tell.
    Unconfirmed,
}

/// Is told of each record as it is committed.
pub(crate) type Observer = Box<dyn Fn(&Record) + Send>;

pub(crate) struct Memory {
    dice: Mutex<fastrand::Rng>,
    pub(super) data: Mutex<Data>,
    pub(super) head: Watched<Head>,
    #[cfg(feature = "simulator")]
    pub(super) members: Mutex<super::members::Members>,
}

#[derive(Default)]
pub(super) struct Data {
    pub context: Option<String>,
    pub is_open: bool,
    pub faults: VecDeque<Fault>,
    observer: Option<Observer>,
    pub records: Vec<Record>,
    pub events: Vec<Recorded>,
    /// For each position, the index in `events`.
    pub positions: Vec<usize>,
    pub streams: HashMap<Stream, Vec<usize>>,
    pub receipts: HashMap<Digest, Commit>,
    pub claims: HashMap<Digest, u64>,
    pub values: BTreeMap<String, Vec<u8>>,
    pub tables: BTreeMap<String, Arc<MemoryTable>>,
}

impl Memory {
    pub fn new(seed: u64) -> Self {
        Self {
            dice: Mutex::new(fastrand::Rng::with_seed(seed)),
            data: Mutex::default(),
            head: Watched::default(),
            #[cfg(feature = "simulator")]
            members: Mutex::default(),
        }
    }

    pub fn draw(&self) -> u64 {
        self.dice.lock().u64(..)
    }

    pub fn fail_next(&self, fault: Fault) {
        self.data.lock().faults.push_back(fault);
    }

    /// Forgets the faults that no write has met yet.
    #[cfg(feature = "simulator")]
    pub fn mend(&self) {
        self.data.lock().faults.clear();
    }

    #[cfg(feature = "simulator")]
    pub fn observe(&self, observer: Observer) {
        self.data.lock().observer = Some(observer);
    }
}

impl Data {
    /// Puts `records` in the place of as many at the start of the log.
    pub fn replace_first(&mut self, mut records: Vec<Record>) {
        records.extend(self.records.split_off(records.len()));
        (self.records, self.events, self.positions, self.streams, self.values) = Default::default();
        records.iter().for_each(|record| self.index(record));
    }

    pub fn add(&mut self, record: &Record) {
        self.observer.iter().for_each(|observe| observe(record));
        self.index(record);
    }

    fn index(&mut self, record: &Record) {
        self.records.push(record.clone());
        match record.clone() {
            Record::KeyValue { key, value: Some(value) } => _ = self.values.insert(key, value),
            Record::KeyValue { key, value: None } => _ = self.values.remove(&key),
            Record::Commit(commit) => {
                self.claims.extend(commit.claims.iter().copied());
                if let Some(receipt) = &commit.receipt {
                    self.receipts.insert(receipt.key, commit.clone());
                }
                let added = self.events.len()..self.events.len() + commit.events.len();
                if commit.extends_stream() {
                    self.positions.extend(added.clone());
                    self.streams.entry(commit.stream.clone()).or_default().extend(added.clone());
                }
                self.events.extend(commit.into_events(added.start as u64));
            }
        }
    }
}
