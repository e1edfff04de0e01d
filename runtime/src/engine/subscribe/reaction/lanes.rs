//! The events that a reaction has yet to finish, in a lane for each stream.
//!
//! A lane's *held* events come first. Each is stored as a key in the log, so the checkpoint may
//! pass it. Its *queued* events follow. They are only in memory, so the checkpoint stays before
//! them. When a lane keeps failing, its queued events become held. The lane then takes constant
//! memory however long it grows, and reading goes on.

use std::collections::{BTreeMap, BTreeSet, VecDeque};

use foldhash::HashMap;

use super::stored::{Held, Keys, LaneId};
use crate::model::recorded::Recorded;
use crate::store::record::Record;

/// Past so many bytes of queued events, only their offsets are kept. To read one again costs as much
/// as the whole commit that it is in.
const MEMORY_BYTES: usize = 32 << 20;
/// After this many failures in a row, a lane's queued events become held. A shorter run of failures
/// is not worth a write to the log.
const FAILURES_TO_HOLD: u32 = 3;

/// The first event of a lane.
pub enum Next {
    Queued(Entry),
    /// The first held event that has at least this offset.
    Held(u64),
}

pub struct Entry {
    pub offset: u64,
    pub bytes: usize,
    pub event: Option<Box<Recorded>>,
}

impl Entry {
    fn memory(&self) -> usize {
        if self.event.is_some() { self.bytes } else { 0 }
    }
}

/// How the tries at a lane's first event have gone.
#[derive(Clone, Copy, Default)]
pub struct Tries {
    pub failures: u32,
    /// The failures that were not transient. Only these count towards the limit on attempts.
    pub faults: u32,
    /// Whether a person asked for these tries.
    pub is_redrive: bool,
}

#[derive(Default)]
struct Lane {
    held: Held,
    queue: VecDeque<Entry>,
    tries: Tries,
}

impl Lane {
    /// The held events that count as lag.
    fn backlog(&self) -> u64 {
        if self.held.is_parked { 0 } else { self.held.count }
    }
}

pub struct Lanes {
    keys: Keys<'static>,
    lanes: HashMap<LaneId, Lane>,
    /// The offsets of all queued events.
    queued: BTreeSet<u64>,
    /// The bytes of the queued events that are in memory.
    memory: usize,
    /// The lanes of the dead letters, by offset.
    parked: BTreeMap<u64, LaneId>,
    backlog: u64,
    /// What has changed since [`take_records`](Self::take_records).
    records: Vec<Record>,
    changed: BTreeSet<LaneId>,
}

impl Lanes {
    pub fn new(keys: Keys<'static>) -> Self {
        let (lanes, queued, memory, parked, backlog, records, changed) = Default::default();
        Self { keys, lanes, queued, memory, parked, backlog, records, changed }
    }

    /// Adds a lane as the log has it.
    pub fn resume(&mut self, id: LaneId, held: Held) {
        let lane = Lane { held, ..Lane::default() };
        self.backlog += lane.backlog();
        self.parked.extend(held.is_parked.then_some((held.first, id)));
        self.lanes.insert(id, lane);
    }

    /// What the lane has held. Its events up to the last of those are not to be added again.
    pub fn held(&self, id: LaneId) -> Option<Held> {
        self.lanes.get(&id).map(|lane| lane.held).filter(|held| held.count > 0)
    }

    /// Adds an event at the end of its lane, and tells whether the lane is new.
    pub fn push(&mut self, id: LaneId, event: Recorded) -> bool {
        let (offset, bytes) =
            (event.offset, size_of::<Recorded>() + event.id.len() + event.payload.json().len());
        let keep = self.memory + bytes <= MEMORY_BYTES;
        self.memory += if keep { bytes } else { 0 };
        let lane = self.lanes.entry(id).or_default();
        let is_new = lane.held.count == 0 && lane.queue.is_empty();
        lane.queue.push_back(Entry { offset, bytes, event: keep.then(|| Box::new(event)) });
        self.queued.insert(offset);
        if lane.held.is_parked || lane.tries.failures >= FAILURES_TO_HOLD {
            self.hold(id, |_| {});
        }
        is_new
    }

    pub fn next(&mut self, id: LaneId) -> (Next, Tries) {
        let lane = self.lane(id);
        let next = match lane.queue.front_mut().filter(|_| lane.held.count == 0) {
            Some(first) => Next::Queued(Entry { event: first.event.take(), ..*first }),
            None => Next::Held(lane.held.first),
        };
        let tries = lane.tries;
        if let Next::Queued(entry) = &next {
            self.memory -= entry.memory();
        }
        (next, tries)
    }

    /// Drops the lane's first event, which is at `offset`. Tells whether the lane has more.
    pub fn finish(&mut self, id: LaneId, offset: u64) -> bool {
        if self.held(id).is_some() {
            self.records.push(Record::delete(self.keys.queue(id).key(offset)));
            self.change(id, |held| (held.count, held.first) = (held.count - 1, offset + 1));
        } else {
            self.lane(id).queue.pop_front();
            self.queued.remove(&offset);
        }
        let lane = self.lane(id);
        lane.tries = Tries::default();
        let has_more = lane.held.count > 0 || !lane.queue.is_empty();
        if !has_more {
            self.lanes.remove(&id);
        }
        has_more
    }

    /// Counts a failure at the lane's first event.
    pub fn fail(&mut self, id: LaneId, is_outage: bool) -> Tries {
        let tries = &mut self.lane(id).tries;
        tries.failures = tries.failures.saturating_add(1);
        tries.faults += u32::from(!is_outage);
        let tries = *tries;
        if tries.failures == FAILURES_TO_HOLD {
            self.hold(id, |_| {});
        }
        tries
    }

    /// Makes the lane's first event, which is at `offset`, a dead letter.
    pub fn park(&mut self, id: LaneId, offset: u64) {
        self.hold(id, |held| (held.first, held.is_parked) = (offset, true));
        self.parked.insert(offset, id);
    }

    /// Lets the lane of the dead letter at `offset` run again, if there is such a letter.
    pub fn unpark(&mut self, offset: u64) -> Option<LaneId> {
        let id = self.parked.remove(&offset)?;
        self.change(id, |held| held.is_parked = false);
        self.lane(id).tries = Tries { is_redrive: true, ..Tries::default() };
        Some(id)
    }

    /// Has the queued events read again when their turn comes.
    pub fn forget_events(&mut self) {
        self.lanes.values_mut().flat_map(|lane| &mut lane.queue).for_each(|it| it.event = None);
        self.memory = 0;
    }

    /// The records that make the log agree with the lanes. They must be durable before a checkpoint
    /// from after this call is, and before a held event is looked for.
    pub fn take_records(&mut self) -> Vec<Record> {
        for id in std::mem::take(&mut self.changed) {
            self.records.push(match self.held(id) {
                Some(held) => Record::put(self.keys.lane(id), &(id, held)),
                None => Record::delete(self.keys.lane(id)),
            });
        }
        std::mem::take(&mut self.records)
    }

    /// How far the checkpoint may go, given that the log has been read up to `read`.
    pub fn checkpoint(&self, read: u64) -> u64 {
        self.queued.first().map_or(read, |first| first - 1)
    }

    pub fn queued(&self) -> usize {
        self.queued.len()
    }

    /// The held events that are not behind a dead letter.
    pub fn backlog(&self) -> u64 {
        self.backlog
    }

    pub fn dead_letters(&self) -> u64 {
        self.parked.len() as u64
    }

    /// Holds the lane's queued events, and then makes any further `change`.
    fn hold(&mut self, id: LaneId, change: impl FnOnce(&mut Held)) {
        let (queue, keys) = (std::mem::take(&mut self.lane(id).queue), self.keys.queue(id));
        for entry in &queue {
            self.queued.remove(&entry.offset);
            self.memory -= entry.memory();
            self.records.push(Record::put(keys.key(entry.offset), &()));
        }
        self.change(id, |held| {
            queue.iter().for_each(|entry| held.push(entry.offset));
            change(held);
        });
    }

    fn change(&mut self, id: LaneId, change: impl FnOnce(&mut Held)) {
        let lane = self.lane(id);
        let before = lane.backlog();
        change(&mut lane.held);
        let after = lane.backlog();
        self.backlog = self.backlog + after - before;
        self.changed.insert(id);
    }

    fn lane(&mut self, id: LaneId) -> &mut Lane {
        self.lanes.get_mut(&id).expect("a lane lasts for as long as it has an event")
    }
}
