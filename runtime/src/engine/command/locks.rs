//! Locks the memories of the shards that a batch decides on.
//!
//! Every shard takes locks in one order, by aggregate type and then number, so none can deadlock.
//! Each lock is first come, first served, so none starves. A lock is held only to decide and to
//! submit, never while waiting for the store, and the committer keeps the order of submissions.

use std::any::Any;

use tokio::sync::OwnedMutexGuard;

use super::epoch::EndUnlessCommitted;
use super::memory::{AnyMemory, Memory, Sealed, SharedMemory};
use crate::engine::log::Preconditions;
use crate::model::aggregate::Aggregate;

/// A shard, by its aggregate type and its number. Its order is that of the locks.
pub type ShardId = (&'static str, usize);

pub struct Locked {
    held: Vec<Held>,
    own: usize,
}

struct Held {
    id: ShardId,
    /// Is set once the batch rests on this memory. It is declared first, so that after a panic the
    /// epoch ends before the lock is free.
    used: Option<EndUnlessCommitted>,
    memory: OwnedMutexGuard<dyn AnyMemory>,
}

impl Locked {
    /// Locks `shards`, which are in order and include `own`.
    pub async fn take(own: ShardId, shards: &[(ShardId, SharedMemory)]) -> Self {
        let mut held = Vec::with_capacity(shards.len());
        for (id, memory) in shards {
            held.push(Held { id: *id, used: None, memory: memory.clone().lock_owned().await });
        }
        let own = held.iter().position(|it| it.id == own).expect("a shard locks its own memory");
        Self { held, own }
    }

    pub fn own<A: Aggregate>(&mut self) -> &mut Memory<A> {
        let memory: &mut dyn Any = &mut *self.held[self.own].memory;
        memory.downcast_mut().expect("a shard's memory has its aggregate type")
    }

    /// The memory of the shard `id`, if it is locked.
    pub fn get(&mut self, id: ShardId) -> Option<&mut dyn AnyMemory> {
        self.find(id).map(|held| &mut *held.memory)
    }

    /// The memory of the shard `id`, on which the batch now rests.
    pub fn rest_on(&mut self, id: ShardId) -> &mut dyn AnyMemory {
        self.find(id).expect("only a locked memory is used").rest_on()
    }

    /// Ends the batch in the shard's own memory and in each other that it rests on. The batch is
    /// refused if the epoch of any has ended, and ends them all unless it is committed.
    pub fn seal(&mut self, preconditions: &mut Preconditions) -> Vec<(EndUnlessCommitted, Sealed)> {
        self.held[self.own].rest_on();
        let seal = |held: &mut Held| {
            let used = held.used.take()?;
            preconditions.push(held.memory.epoch().clone());
            Some((used, held.memory.seal()))
        };
        self.held.iter_mut().filter_map(seal).collect()
    }

    fn find(&mut self, (aggregate, number): ShardId) -> Option<&mut Held> {
        self.held.iter_mut().find(|held| held.id.1 == number && held.id.0 == aggregate)
    }
}

impl Drop for Locked {
    /// After a panic, the shard's own memory may hold events that were never submitted.
    fn drop(&mut self) {
        if std::thread::panicking() {
            self.held[self.own].rest_on();
        }
    }
}

impl Held {
    fn rest_on(&mut self) -> &mut dyn AnyMemory {
        self.used.get_or_insert_with(|| EndUnlessCommitted::new(self.memory.epoch()));
        &mut *self.memory
    }
}
