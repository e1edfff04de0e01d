//! Decides commands for its share of one aggregate type. A shard never waits for the disk: it runs
//! ahead on state that is not durable yet, and only the replies wait.

use std::sync::Arc;
use std::sync::atomic::Ordering;

use itertools::Itertools;

use super::decider::{Decider, ShardSetup, Work};
use super::declined::Transcriber;
use super::dedup::DedupIndex;
use super::job::Job;
use super::locks::{Locked, ShardId};
use super::memory::{AnyMemory, SharedMemory};
use super::waiting::{Waiting, fail};
use crate::engine::actor::{Notifier, Worker};
use crate::model::aggregate::Aggregate;
use crate::model::error::Result;

pub struct Shard<A: Aggregate> {
    setup: Arc<ShardSetup<A>>,
    id: ShardId,
    /// The shards whose aggregates this one's commands may involve, itself included, in order.
    partners: Vec<(ShardId, SharedMemory)>,
    dedup: DedupIndex,
    waiting: Waiting<A>,
    transcriber: Transcriber,
}

impl<A: Aggregate> Worker for Shard<A> {
    type Message = Job<A::Command>;
    const GATHERS: bool = true;

    async fn start(&mut self) -> Result {
        // The shard that this one replaces may have died halfway through a decision.
        self.reset().await;
        Ok(())
    }

    async fn handle(&mut self, arrived: Vec<Self::Message>) -> Result {
        let resumed = self.resume().await;
        let jobs =
            if resumed.is_empty() { arrived } else { [resumed, arrived].into_iter().concat() };

        let ShardSetup { aggregate, loader, metrics, .. } = &*self.setup;
        let mut work = match DedupIndex::prefetch(aggregate, &jobs, &loader.log).await {
            Ok(found) => jobs.into_iter().zip(found),
            Err(error) => {
                fail(jobs, &error, metrics);
                Vec::new().into_iter().zip(Vec::new())
            }
        };
        // Other shards are locked only from the first command that involves another's aggregate.
        let mut locked = self.lock_own().await;
        if let Some(first) = self.decide(&mut locked, &mut work) {
            drop(locked);
            locked = Locked::take(self.id, &self.partners).await;
            let left = self.decide(&mut locked, &mut [first].into_iter().chain(work));
            assert!(left.is_none(), "a shard's partners have all that its commands involve");
        }

        let memory = locked.own::<A>();
        self.waiting.start(memory.has_unloadable_commits());
        self.setup.metrics.cached[self.id.1].store(memory.cache.len() as u64, Ordering::Relaxed);
        Ok(())
    }

    async fn stop(&mut self) -> Result {
        let snapshots = self.lock_own().await.own::<A>().last_snapshots();
        if let Some(snapshots) = snapshots {
            snapshots.save(&self.setup.loader.log).await;
        }
        Ok(())
    }
}

impl<A: Aggregate> Shard<A> {
    pub fn new(
        setup: Arc<ShardSetup<A>>,
        number: usize,
        partners: Vec<(ShardId, SharedMemory)>,
        notifier: &Notifier,
    ) -> Self {
        let ShardSetup { loader, committer, metrics, .. } = &*setup;
        let waiting = Waiting::new(loader.clone(), committer.clone(), metrics.clone(), notifier);
        let (dedup, transcriber) = Default::default();
        Self { setup, id: (A::NAME, number), partners, dedup, waiting, transcriber }
    }

    fn lock_own(&self) -> impl Future<Output = Locked> {
        let own = self.partners.iter().find(|partner| partner.0 == self.id);
        Locked::take(self.id, own.map_or(&[], std::slice::from_ref))
    }

    /// Gives the commands that have stopped waiting.
    async fn resume(&mut self) -> Vec<Job<A::Command>> {
        let mut locked = self.lock_own().await;
        let mut cancelled = Vec::new();
        if locked.own::<A>().epoch().has_ended() {
            drop(locked);
            cancelled = self.reset().await;
            locked = self.lock_own().await;
        }
        let memory = locked.own::<A>();
        let (resumed, durable) = (self.waiting.resume(memory), memory.unsaved.durable());
        memory.cache.mark_durable(durable);
        self.dedup.forget_up_to(durable);
        if cancelled.is_empty() { resumed } else { cancelled }
    }

    /// Goes on with nothing in memory, and gives the commands that were waiting.
    async fn reset(&mut self) -> Vec<Job<A::Command>> {
        self.lock_own().await.own::<A>().clear();
        self.dedup = DedupIndex::default();
        // Earlier batches may still commit, and no load may miss them.
        self.setup.committer.barrier().await;
        self.waiting.cancel()
    }

    fn decide(
        &mut self,
        locked: &mut Locked,
        work: &mut impl Iterator<Item = Work<A>>,
    ) -> Option<Work<A>> {
        let Self { setup, dedup, waiting, transcriber, .. } = self;
        Decider::run_all(setup, locked, dedup, waiting, transcriber, work)
    }
}
