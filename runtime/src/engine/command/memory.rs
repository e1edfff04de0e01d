//! What a shard has in memory. It is behind a lock, because a command that involves several
//! aggregates changes the memory of several shards.

use std::any::Any;
use std::sync::Arc;
use std::sync::atomic::{AtomicU64, Ordering};

use jiff::Timestamp;
use tokio::sync::oneshot;

use super::cache::{Cache, Pin};
use super::epoch::{Epoch, EpochCounter};
use super::load::{Loaded, Loader};
use super::snapshots::Snapshots;
use crate::engine::actor::Notifier;
use crate::model::aggregate::Aggregate;
use crate::model::error::Result;
use crate::model::other::Changes;
use crate::model::payload::Payload;
use crate::model::tenant::Address;

pub type SharedMemory = Arc<tokio::sync::Mutex<dyn AnyMemory>>;

/// What the memories of one aggregate type share.
pub struct MemorySetup {
    pub loader: Loader,
    /// The idle aggregates that each shard keeps.
    pub cache_capacity: usize,
    pub snapshot_every: u64,
}

pub struct Memory<A: Aggregate> {
    pub cache: Cache<A::State>,
    pub unsaved: Unsaved,
    epochs: EpochCounter,
    /// The epoch that the cache belongs to.
    epoch: Arc<Epoch>,
    /// The last batch in which a refused decision had already changed an aggregate's state.
    spoiled_at: u64,
    /// Whether the loads under way may give what has been erased.
    pub has_forgotten: bool,
    /// The aggregates that commands wait to involve, which the shard has yet to load.
    pub wanted: Vec<(Address, oneshot::Sender<Result<Turn>>)>,
    shard: Notifier,
}

/// Holds back the commands of an aggregate that has just been loaded for another's, until it is
/// dropped. A refused one may unload the aggregate again, so without this they could starve the other.
#[derive(Default)]
pub struct Turn {
    pub _held: Option<oneshot::Sender<Result<Turn>>>,
}

/// How far a memory is ahead of the store.
pub struct Unsaved {
    setup: Arc<MemorySetup>,
    snapshots: Snapshots,
    /// The number of the batch that is being decided.
    pub batch: u64,
    /// The number of the last batch to become durable.
    durable: Arc<AtomicU64>,
}

/// Where new events have left an aggregate.
pub struct Extended {
    pub version: u64,
    pub time: i64,
}

/// A memory's part in a batch that has gone to the committer.
pub struct Sealed {
    number: u64,
    durable: Arc<AtomicU64>,
    snapshots: Option<(Snapshots, Arc<MemorySetup>)>,
}

/// A [`Memory`] as the shards of other aggregate types see it.
pub trait AnyMemory: Any + Send {
    fn epoch(&self) -> &Arc<Epoch>;

    /// Whether the aggregate can be lent now.
    fn has(&mut self, address: &Address) -> bool;

    fn pin(&mut self, address: &Address) -> Pin;

    /// Asks the shard to load the aggregate. The answer is dropped if the shard forgets meanwhile.
    fn request(&mut self, address: Address) -> oneshot::Receiver<Result<Turn>>;

    /// Takes out the state of an aggregate that it [`has`](Self::has).
    fn lend(&mut self, address: &Address) -> Box<dyn Any>;

    /// Puts the state back after a decision. It gives the events to commit, if there are any.
    fn take_back(
        &mut self,
        address: &Address,
        changes: Changes,
        accepted_at: Option<Timestamp>,
    ) -> Option<(Vec<Payload>, Extended)>;

    /// Ends the batch that is being decided.
    fn seal(&mut self) -> Sealed;

    /// Forgets every aggregate, because their events may have been redacted. No command fails by it.
    fn forget(&mut self);
}

impl<A: Aggregate> Memory<A> {
    pub fn new(setup: Arc<MemorySetup>, epochs: EpochCounter, shard: Notifier) -> Self {
        let (cache, epoch) = (Cache::new(setup.cache_capacity), epochs.current());
        let snapshots = Snapshots::new(setup.loader.snapshots.get());
        let unsaved = Unsaved { setup, snapshots, batch: 1, durable: Arc::default() };
        Self {
            cache,
            unsaved,
            epochs,
            epoch,
            spoiled_at: 0,
            has_forgotten: false,
            wanted: Vec::new(),
            shard,
        }
    }

    /// Forgets every aggregate, and begins a new epoch if the last has ended. Wait for the
    /// committer before loading any.
    pub fn clear(&mut self) {
        self.cache.clear();
        (self.epoch, self.spoiled_at) = (self.epochs.current(), 0);
        self.unsaved.snapshots.take();
    }

    /// The aggregate's version, if it is in the cache. It then stays until this batch is durable.
    pub fn touch(&mut self, address: &Address) -> Option<u64> {
        let mut cached = self.cache.get_mut(address)?;
        cached.batch = self.unsaved.batch;
        Some(cached.loaded.version)
    }

    /// Forgets an aggregate whose state holds events that will never be committed.
    pub fn spoil(&mut self, address: &Address) {
        self.cache.remove(address);
        self.spoiled_at = self.unsaved.batch;
    }

    /// Whether an aggregate that is not in the cache may still have commits under way.
    pub fn has_unloadable_commits(&self) -> bool {
        self.unsaved.durable() < self.spoiled_at
    }

    /// The snapshots that have gathered, if all that they cover is durable.
    pub fn last_snapshots(&mut self) -> Option<Snapshots> {
        let is_durable =
            self.unsaved.durable() + 1 == self.unsaved.batch && !self.epoch.has_ended();
        is_durable.then(|| self.unsaved.snapshots.take())
    }
}

impl Unsaved {
    pub fn durable(&self) -> u64 {
        self.durable.load(Ordering::Acquire)
    }

    /// Counts `events`, which have been applied to the state, and marks them with their versions.
    pub fn extend<A: Aggregate>(
        &mut self,
        address: &Address,
        loaded: &mut Loaded<A::State>,
        events: &mut [Payload],
        now: Timestamp,
    ) -> Extended {
        let time = loaded.time_of_next(now);
        events.iter().for_each(|event| loaded.count(event, time));
        self.snapshots.extend(loaded.snapshot(A::NAME, address, self.setup.snapshot_every));
        self.setup.loader.source.stamp(events);
        Extended { version: loaded.version, time }
    }
}

const LENT: &str = "an aggregate stays in the cache while its memory is locked";

impl<A: Aggregate> AnyMemory for Memory<A> {
    fn epoch(&self) -> &Arc<Epoch> {
        &self.epoch
    }

    fn has(&mut self, address: &Address) -> bool {
        !self.epoch.has_ended() && self.cache.get_mut(address).is_some()
    }

    fn pin(&mut self, address: &Address) -> Pin {
        self.cache.pin(address)
    }

    fn request(&mut self, address: Address) -> oneshot::Receiver<Result<Turn>> {
        let (answer, answered) = oneshot::channel();
        self.wanted.push((address, answer));
        self.shard.notify();
        answered
    }

    fn lend(&mut self, address: &Address) -> Box<dyn Any> {
        let mut cached = self.cache.get_mut(address).expect(LENT);
        cached.batch = self.unsaved.batch;
        Box::new(std::mem::take(&mut cached.loaded.state))
    }

    fn take_back(
        &mut self,
        address: &Address,
        Changes { state, mut events, .. }: Changes,
        accepted_at: Option<Timestamp>,
    ) -> Option<(Vec<Payload>, Extended)> {
        if accepted_at.is_none() && !events.is_empty() {
            self.spoil(address);
            return None;
        }
        let mut cached = self.cache.get_mut(address).expect(LENT);
        cached.loaded.state = *state.downcast().expect("it is the state that was lent");
        let now = accepted_at.filter(|_| !events.is_empty())?;
        let extended = self.unsaved.extend::<A>(address, &mut cached.loaded, &mut events, now);
        Some((events, extended))
    }

    fn forget(&mut self) {
        self.cache.clear();
        (self.spoiled_at, self.has_forgotten) = (self.unsaved.batch, true);
        self.unsaved.snapshots = Snapshots::new(self.unsaved.setup.loader.snapshots.get());
    }

    fn seal(&mut self) -> Sealed {
        let Unsaved { setup, snapshots, batch, durable } = &mut self.unsaved;
        let snapshots = snapshots.take_if_due(setup.snapshot_every).map(|it| (it, setup.clone()));
        *batch += 1;
        Sealed { number: *batch - 1, durable: durable.clone(), snapshots }
    }
}

impl Sealed {
    /// Call it once the batch is durable, and before its replies are sent.
    pub fn commit(self) {
        self.durable.store(self.number, Ordering::Release);
        if let Some((snapshots, setup)) = self.snapshots {
            tokio::spawn(async move { snapshots.save(&setup.loader.log).await });
        }
    }
}
