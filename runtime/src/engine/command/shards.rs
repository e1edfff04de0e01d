//! The shards of one aggregate type, as senders and other shards see them.

use std::collections::BTreeMap;
use std::sync::Arc;

use super::decider::ShardSetup;
use super::epoch::EpochCounter;
use super::job::{Inbox, Job};
use super::memory::{Memory, MemorySetup, SharedMemory};
use super::shard::Shard;
use super::sharding::Sharding;
use crate::engine::actor::{Child, Mailbox};
use crate::model::aggregate::Aggregate;

pub struct Shards<C> {
    sharding: Sharding,
    shards: Vec<(Mailbox<Job<C>>, EpochCounter)>,
}

/// The memory of each shard of each aggregate type.
pub type Memories = BTreeMap<&'static str, Vec<SharedMemory>>;

/// Makes a shard forget all that it has in memory, because another node may write its streams.
#[cfg(feature = "cluster")]
pub type ShardReset = Box<dyn Fn() + Send + Sync>;

impl<C: Send + 'static> Shards<C> {
    pub fn new(sharding: Sharding) -> Self {
        Self { sharding, shards: (0..sharding.count).map(|_| Default::default()).collect() }
    }

    pub fn memories<A: Aggregate>(&self, setup: MemorySetup) -> Vec<SharedMemory> {
        let setup = Arc::new(setup);
        let memory = |(mailbox, epochs): &(Mailbox<_>, EpochCounter)| -> SharedMemory {
            let memory = Memory::<A>::new(setup.clone(), epochs.clone(), mailbox.notifier.clone());
            Arc::new(tokio::sync::Mutex::new(memory))
        };
        self.shards.iter().map(memory).collect()
    }

    pub fn children<A>(&self, setup: ShardSetup<A>, all: &Memories) -> Vec<Child>
    where
        A: Aggregate<Command = C>,
    {
        let setup = Arc::new(setup);
        let types = all.iter().filter(|it| *it.0 == A::NAME || A::INVOLVES.contains(it.0));
        let shards = types.flat_map(|(name, all)| (0..).map(|at| (*name, at)).zip(all.clone()));
        let child = |(number, (mailbox, _)): (usize, &(Mailbox<_>, _))| {
            let is_reachable = |((_, at), _): &(_, _)| !self.sharding.is_by_tenant || *at == number;
            let partners = Vec::from_iter(shards.clone().filter(is_reachable));
            let (setup, notifier) = (setup.clone(), mailbox.notifier.clone());
            let make = move || Shard::new(setup.clone(), number, partners.clone(), &notifier);
            Child::new(format!("shard {number} of `{}`", A::NAME), mailbox, make)
        };
        self.shards.iter().enumerate().map(child).collect()
    }

    #[cfg(feature = "cluster")]
    pub fn resets(&self) -> Vec<ShardReset> {
        let reset = |(mailbox, epochs): &(Mailbox<_>, EpochCounter)| -> ShardReset {
            let (epochs, notifier) = (epochs.clone(), mailbox.notifier.clone());
            Box::new(move || {
                epochs.current().end();
                notifier.notify();
            })
        };
        self.shards.iter().map(reset).collect()
    }
}

impl<C: Send> Inbox<C> for Shards<C> {
    fn post(&self, job: Job<C>) {
        self.shards[self.sharding.shard_of(&job.address)].0.post(job);
    }
}
