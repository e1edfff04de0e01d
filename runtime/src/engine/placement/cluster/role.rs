//! What a lease guarantees, and this node's hold on one role.
//!
//! **Nothing that was decided under one lease on a role is committed after the next is granted.** So a
//! new holder that reads the log after taking its lease has all that its forerunners did. No clock is
//! part of this: time only decides when the store drops a silent node, which is safe at any moment.
//!
//! A lease ends in one of two ways, and each has its fence.
//!
//! 1. *The store drops the node.* Every append checks, in its own transaction, that the node is
//!    still a member. The node comes back under a new id, and only after it has ended every role
//!    and its committer has nothing left from before (`Leases::rejoin`).
//! 2. *The node gives the role up.* It ends the role's [`InFlightGuard`], which each command
//!    carries to the committer as a precondition. It stops the role's subscriber, waits for the
//!    committer, and only then releases the lease (`Leases::give_up`).
//!
//! Three more things rest on a lease:
//!
//! - A shard forgets all that it has in memory before its first command under a new lease.
//! - A process's command may be committed by another node, so it carries a [`LeaseCondition`].
//! - A view's table is not in the log, so each write checks the table's checkpoint (`write_if`).
//!
//! A lease does not cover external calls. Two nodes may call an effect for the same event, with the
//! same idempotency key.

use std::sync::atomic::{AtomicI64, Ordering};
use std::sync::{Arc, Weak};

use parking_lot::Mutex;

use crate::engine::command::ShardReset;
use crate::engine::log::{Precondition, Refusal};
use crate::model::error::Error;
use crate::store::Condition;
use crate::store::membership::{Lease, LeaseEpoch, Roster};
use crate::store::watched::Watched;

/// A shard number or a subscriber, and whether this node may work on it.
pub struct Role {
    pub name: String,
    /// The epoch of the lease that this node took last.
    epoch: AtomicI64,
    guards: Mutex<Guards>,
    resets: Mutex<Vec<ShardReset>>,
}

#[derive(Default)]
struct Guards {
    /// `None` while the role takes no new work.
    open: Option<Arc<InFlightGuard>>,
    /// The guard of the present lease, for as long as any work holds it.
    current: Weak<InFlightGuard>,
}

/// Each piece of work under one lease holds its guard, so that a hand-over can wait for them.
#[derive(Default)]
pub struct InFlightGuard {
    has_ended: Watched<bool>,
}

impl Role {
    pub fn new(name: &str) -> Arc<Self> {
        let (epoch, guards, resets) = Default::default();
        Arc::new(Self { name: name.into(), epoch, guards, resets })
    }

    /// Adds a shard that must forget what it has in memory whenever a lease begins or ends.
    pub fn add_shard(&self, reset: ShardReset) {
        self.resets.lock().push(reset);
    }

    /// A guard for new work, if this node holds the lease and is not giving it up.
    pub fn guard(&self) -> Option<Arc<InFlightGuard>> {
        self.guards.lock().open.clone()
    }

    /// The lease that this node took last. It may have ended.
    pub fn lease(&self) -> Lease {
        Lease { role: self.name.as_str().into(), epoch: self.epoch.load(Ordering::Acquire) }
    }

    pub fn set_epoch(&self, epoch: LeaseEpoch) {
        self.epoch.store(epoch, Ordering::Release);
    }

    /// Begins to take work under a new lease.
    pub fn open(&self) {
        self.reset_shards();
        let guard = Arc::default();
        *self.guards.lock() = Guards { current: Arc::downgrade(&guard), open: Some(guard) };
    }

    /// Takes no new work, and lets the work under way go on.
    pub fn close(&self) {
        self.guards.lock().open = None;
    }

    pub fn is_in_use(&self) -> bool {
        self.guards.lock().current.strong_count() > 0
    }

    /// Makes the work under way fail.
    pub fn end(&self) {
        let guards = std::mem::take(&mut *self.guards.lock());
        guards.current.upgrade().iter().for_each(|guard| guard.has_ended.set(true));
        self.reset_shards();
    }

    fn reset_shards(&self) {
        #[cfg(test)]
        if crate::store::planted::Bug::ShardsKeepTheirCaches.is_planted() {
            return;
        }
        self.resets.lock().iter().for_each(|reset| reset());
    }
}

impl InFlightGuard {
    pub async fn ended(&self) {
        self.has_ended.until(|has_ended| *has_ended).await;
    }
}

impl Precondition for InFlightGuard {
    fn check(&self) -> Result<(), Refusal> {
        if self.has_ended.get() { Err(Refusal::Moved) } else { Ok(()) }
    }

    fn condition(&self) -> Option<Condition> {
        Some(Condition::IsMember)
    }
}

/// The precondition that a lease still holds, on whichever node.
pub struct LeaseCondition {
    pub lease: Lease,
    pub roster: Watched<Roster>,
}

impl Precondition for LeaseCondition {
    /// The roster may be out of date, so only a later lease shows here that this one has ended.
    fn check(&self) -> Result<(), Refusal> {
        let Lease { role, epoch } = &self.lease;
        if self
            .roster
            .read(|roster| roster.leases.get(role.as_str()).is_some_and(|it| it.1 > *epoch))
        {
            let cause = "the process that sent this command has moved to another node";
            return Err(Error::Unavailable(cause.into()).into());
        }
        Ok(())
    }

    fn condition(&self) -> Option<Condition> {
        Some(Condition::LeaseHolds(self.lease.clone()))
    }
}

/// The name of a role, as people know it.
pub fn without_fingerprint(role: &str) -> String {
    role.split_once('@').map_or(role, |it| it.0).into()
}
