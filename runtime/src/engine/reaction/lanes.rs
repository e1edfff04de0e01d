//! The events that a reaction has yet to finish, in a queue for each stream.

use std::collections::{BTreeMap, BTreeSet, VecDeque};

use serde::{Deserialize, Serialize};

use crate::model::Text;
use crate::model::recorded::Recorded;
use crate::store::record::Stream;

/// Past so many queued events, or for one so large, only its offset is kept.
const EVENTS_IN_MEMORY: usize = 4096;
const LARGE_EVENT_BYTES: usize = 16 << 10;

/// A stream, and the context that it is from.
#[derive(Debug, Clone, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
pub struct LaneKey(Option<Text>, Stream);

impl LaneKey {
    pub fn of(event: &Recorded) -> Self {
        Self(
            event.origin.clone(),
            Stream { aggregate: event.aggregate.clone(), id: event.id.clone() },
        )
    }
}

pub struct Entry {
    pub offset: u64,
    pub event: Option<Box<Recorded>>,
}

/// The first entry of a lane is being worked on, unless it is a dead letter.
#[derive(Default)]
pub struct Lanes {
    queues: BTreeMap<LaneKey, VecDeque<Entry>>,
    /// The entries that only the checkpoint remembers, so it must not pass them. The others are
    /// *held*: each has a note in the log.
    unheld: BTreeSet<u64>,
    /// The dead letters, by offset.
    parked: BTreeMap<u64, LaneKey>,
    /// How many held entries are in lanes that are not parked.
    redriving: usize,
}

impl Lanes {
    /// Lanes as the log has them: the held entries in order, and the offsets of the dead letters.
    pub fn resume(held: Vec<(u64, LaneKey)>, dead: &BTreeSet<u64>) -> Self {
        let mut lanes = Self::default();
        for (offset, key) in held {
            if dead.contains(&offset) {
                lanes.parked.insert(offset, key.clone());
            }
            lanes.queues.entry(key.clone()).or_default().push_back(Entry { offset, event: None });
            lanes.redriving += usize::from(!lanes.is_parked(&key));
        }
        lanes
    }

    pub fn keys(&self) -> Vec<LaneKey> {
        self.queues.keys().cloned().collect()
    }

    pub fn is_parked(&self, key: &LaneKey) -> bool {
        let first = self.queues.get(key).and_then(VecDeque::front);
        first.is_some_and(|first| self.parked.contains_key(&first.offset))
    }

    /// Whether the event at `offset` is in its lane already, or finished.
    pub fn has_seen(&self, key: &LaneKey, offset: u64) -> bool {
        self.queues.get(key).and_then(VecDeque::back).is_some_and(|last| last.offset >= offset)
    }

    /// Queues an event, which is held if the lane is parked. Tells whether it is the only one.
    pub fn push(&mut self, key: &LaneKey, event: Recorded) -> bool {
        let (offset, parked) = (event.offset, self.is_parked(key));
        let small = event.payload.json().len() < LARGE_EVENT_BYTES;
        let keep = !parked && small && self.unheld.len() < EVENTS_IN_MEMORY;
        if !parked {
            self.unheld.insert(offset);
        }
        let queue = self.queues.entry(key.clone()).or_default();
        queue.push_back(Entry { offset, event: keep.then(|| Box::new(event)) });
        queue.len() == 1
    }

    /// The entry to work on next, unless the lane is empty or parked.
    pub fn next(&mut self, key: &LaneKey) -> Option<Entry> {
        let first = self.queues.get_mut(key)?.front_mut()?;
        let entry = Entry { offset: first.offset, event: first.event.take() };
        Some(entry).filter(|entry| !self.parked.contains_key(&entry.offset))
    }

    /// Drops the first entry, and gives its offset if it was held.
    pub fn pop(&mut self, key: &LaneKey) -> Option<u64> {
        let queue = self.queues.get_mut(key)?;
        let offset = queue.pop_front()?.offset;
        if queue.is_empty() {
            self.queues.remove(key);
        }
        let held = !self.unheld.remove(&offset);
        self.redriving -= usize::from(held);
        held.then_some(offset)
    }

    /// Makes the entry at `first` a dead letter, and gives the offsets that become held.
    pub fn park(&mut self, key: &LaneKey, first: u64) -> Vec<u64> {
        self.parked.insert(first, key.clone());
        let mut newly_held = Vec::new();
        for entry in self.queues.get_mut(key).into_iter().flatten() {
            entry.event = None;
            match self.unheld.remove(&entry.offset) {
                true => newly_held.push(entry.offset),
                false => self.redriving -= 1,
            }
        }
        newly_held
    }

    /// Lets the lane of the dead letter at `offset` run again.
    pub fn unpark(&mut self, offset: u64) -> Option<LaneKey> {
        let key = self.parked.remove(&offset)?;
        self.redriving += self.queues.get(&key).map_or(0, VecDeque::len);
        Some(key)
    }

    /// How far the checkpoint may go, given that the log has been read up to `read`.
    pub fn checkpoint(&self, read: u64) -> u64 {
        self.unheld.first().map_or(read, |first| first - 1)
    }

    pub fn unheld(&self) -> usize {
        self.unheld.len()
    }

    pub fn running(&self) -> usize {
        self.queues.len() - self.parked.len()
    }

    pub fn redriving(&self) -> u64 {
        self.redriving as u64
    }

    pub fn dead_letters(&self) -> u64 {
        self.parked.len() as u64
    }
}
