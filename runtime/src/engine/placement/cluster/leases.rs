//! Takes and gives up single leases, in the order of steps that `role.rs` relies on.

use std::collections::BTreeMap;
use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering};
use std::time::Duration;

use futures_util::future::join_all;
use parking_lot::Mutex;
use tokio::time::{Instant, sleep};

use super::members::Members;
use super::role::Role;
use super::rollout::Rollout;
use crate::engine::actor::{Backoff, Supervisor};
use crate::engine::command::Caches;
use crate::engine::log::{Clock, Committer, LogReader};
use crate::engine::placement::SubscriberActor;
use crate::engine::subscribe::view::ServedView;
use crate::model::error::Result;
use crate::store::membership::{Membership, NodeId, Roster};

/// How long the work under way gets before its role moves.
const DRAIN_TIMEOUT: Duration = Duration::from_secs(1);

/// A role, and what to run while this node holds it.
pub struct LeasedWorker {
    pub role: Arc<Role>,
    /// `None` for a shard, whose actors always run and get commands only under its lease.
    pub subscriber: Option<SubscriberActor>,
    pub view: Option<Arc<ServedView>>,
}

#[derive(Clone)]
pub struct HeldLease {
    pub supervisor: Arc<Supervisor>,
    pub is_moving: bool,
    is_open: bool,
}

/// The roles that this node may run, and the leases that it holds. This state survives a restart of
/// the lease manager.
pub struct Leases {
    pub members: Arc<Members>,
    pub log: Arc<LogReader>,
    pub committer: Committer,
    pub clock: Clock,
    pub backoff: Backoff,
    pub caches: Arc<Caches>,
    pub rollout: Arc<Rollout>,
    /// Whether the views have been built, at some time in this run.
    pub is_ready: AtomicBool,
    /// The shards, and then the subscribers.
    pub workers: Vec<LeasedWorker>,
    /// The leases that this node holds, by their index in `workers`.
    pub held: Mutex<BTreeMap<usize, HeldLease>>,
    /// Is held for the length of a rejoin, even if the lease manager dies meanwhile. A rejoin that
    /// came late would give the node a new id while it works under the leases of its last one.
    pub rejoining: Arc<tokio::sync::Mutex<()>>,
}

impl Leases {
    pub fn is_free(&self, number: usize, roster: &Roster) -> bool {
        !roster.leases.contains_key(&self.workers[number].role.name)
            && !self.held.lock().contains_key(&number)
    }

    /// The node that should hold a role while there are several programs.
    pub fn holder_in_rollout(&self, number: usize, roster: &Roster) -> Option<NodeId> {
        match &self.workers[number] {
            LeasedWorker { subscriber: None, .. } => self.rollout.shard_holder(roster),
            LeasedWorker { role, .. } => self.rollout.subscriber_holder(roster, &role.name),
        }
    }

    /// Tells whether the lease is held, and was not being given up yet.
    pub fn begin_move(&self, number: usize) -> bool {
        self.held
            .lock()
            .get_mut(&number)
            .is_some_and(|held| !std::mem::replace(&mut held.is_moving, true))
    }

    /// Tells whether the views have been built, and tells the other nodes too.
    pub fn check_ready(&self) -> bool {
        let mut views = self.workers.iter().flat_map(|worker| &worker.view);
        if !self.is_ready.load(Ordering::Acquire) && views.all(|view| view.is_built()) {
            self.is_ready.store(true, Ordering::Release);
            self.members.store.announce(&|info| info.deployment.is_ready = true);
        }
        self.is_ready.load(Ordering::Acquire)
    }

    /// Opens the shards that were taken and left closed, unless this node `needs_all` and lacks one.
    pub fn open_shards(&self, needs_all: bool) {
        let (mut held, shards) = (self.held.lock(), 0..self.members.shards.len());
        let staying =
            Vec::from_iter(held.range_mut(shards.clone()).filter(|(_, it)| !it.is_moving));
        if !needs_all || staying.len() == shards.len() {
            for (number, held) in staying.into_iter().filter(|(_, it)| !it.is_open) {
                held.is_open = true;
                self.workers[*number].role.open();
            }
        }
    }

    pub fn supervisors(&self) -> Vec<Arc<Supervisor>> {
        self.held.lock().values().map(|held| held.supervisor.clone()).collect()
    }

    /// Takes a lease, and begins its work if it `is_open`. It gives `false` if another node was first.
    pub async fn take(&self, me: NodeId, number: usize, is_open: bool) -> Result<bool> {
        let worker = &self.workers[number];
        let name = worker.role.name.clone();
        let Some(epoch) = self.store(move |store| store.take(me, &name)).await? else {
            return Ok(false);
        };
        worker.role.set_epoch(epoch);
        match self.start(worker).await {
            Ok(supervisor) => {
                self.held.lock().insert(
                    number,
                    HeldLease { supervisor: Arc::new(supervisor), is_moving: false, is_open },
                );
                if is_open {
                    worker.role.open();
                }
                Ok(true)
            }
            Err(error) => self.release(me, &worker.role).await.and(Err(error)),
        }
    }

    pub async fn give_up(self: Arc<Self>, me: NodeId, number: usize) {
        let (role, began) = (&self.workers[number].role, Instant::now());
        role.close();
        while role.is_in_use() && began.elapsed() < DRAIN_TIMEOUT {
            sleep(Duration::from_millis(1)).await;
        }
        role.end();
        let held = self.held.lock().get(&number).cloned();
        if let Some(held) = held {
            held.supervisor.stop().await;
        }
        #[cfg(test)]
        if crate::store::planted::Bug::ReleaseSkipsTheCommitter.is_planted() {
            _ = self.release(me, role).await;
        }
        self.committer.barrier().await;
        // If the release fails, the store fences this node, which ends all of its leases.
        _ = self.release(me, role).await;
        self.held.lock().remove(&number);
    }

    /// Joins under a new id, with no leases.
    pub async fn rejoin(&self) -> Result {
        self.end_all().await;
        self.committer.barrier().await;
        let rejoining = self.rejoining.clone().lock_owned().await;
        self.store(move |store| {
            let _rejoining = rejoining;
            store.rejoin()
        })
        .await
    }

    /// Ends all work at once, and tells the store nothing.
    pub async fn end_all(&self) {
        self.workers.iter().for_each(|worker| worker.role.end());
        join_all(self.supervisors().iter().map(|supervisor| supervisor.kill())).await;
        self.held.lock().clear();
    }

    /// Refreshes the log's head, the caches, the view's tables and the test clock, which the last holder may
    /// have changed. Then starts the role's subscriber, if it has one.
    async fn start(
        &self,
        LeasedWorker { subscriber, view, .. }: &LeasedWorker,
    ) -> Result<Supervisor> {
        self.log.latest_head().await?;
        self.caches.refresh().await?;
        if let Some(view) = view {
            view.reopen().await?;
        }
        self.clock.refresh(&self.log).await?;
        let child = subscriber.as_ref().map(|SubscriberActor { handle, child }| {
            // Drop the controls that were queued under an earlier lease. Their senders have given
            // up.
            handle.mailbox.take();
            child.clone()
        });
        Supervisor::start(Vec::from_iter(child), &self.backoff).await
    }

    async fn release(&self, me: NodeId, role: &Role) -> Result {
        let name = role.name.clone();
        self.store(move |store| store.release(me, &name)).await
    }

    async fn store<T: Send + 'static>(
        &self,
        call: impl FnOnce(&dyn Membership) -> T + Send + 'static,
    ) -> T {
        let store = self.members.store.clone();
        self.log.threads.run(move || call(&*store)).await
    }
}
