//! One node of a store in memory. It behaves as `postgres/node.rs` does, on virtual time.

use std::collections::BTreeSet;
use std::sync::Arc;

use futures_util::future::BoxFuture;
use parking_lot::{Mutex, MutexGuard};
use tokio::sync::Notify;
use tokio::time::sleep;

use super::data::Memory;
use super::members::Members;
use super::user::User;
use crate::model::error::{Error, Result};
use crate::store::Condition;
use crate::store::membership::{
    HEARTBEAT_INTERVAL, LeaseEpoch, Membership, NodeId, NodeInfo, Roster, Welcome,
};
#[cfg(test)]
use crate::store::planted::Bug;
use crate::store::record::Head;
use crate::store::watched::Watched;

/// The simulated network between a node and its store.
pub(crate) trait Connection: Send + Sync {
    /// Is awaited before each call, and before its answer.
    fn delay(&self) -> BoxFuture<'static, ()>;

    fn is_cut(&self) -> bool;
}

pub(super) struct Node {
    memory: Arc<Memory>,
    connection: Arc<dyn Connection>,
    roster: Watched<Roster>,
    head: Watched<Head>,
    info: Mutex<NodeInfo>,
    beat_now: Notify,
    /// The id that the store may still list, even once this node has fenced itself.
    last_id: Mutex<Option<NodeId>>,
    shards: Mutex<Option<usize>>,
    halted: Watched<Option<Error>>,
    is_closed: Watched<bool>,
}

impl Node {
    pub fn join(memory: Arc<Memory>, connection: Arc<dyn Connection>) -> Result<Arc<Self>> {
        let (roster, head, info, beat_now, last_id, shards, halted, is_closed) = Default::default();
        let node = Arc::new(Self {
            memory,
            connection,
            roster,
            head,
            info,
            beat_now,
            last_id,
            shards,
            halted,
            is_closed,
        });
        node.rejoin()?;
        node.id().map_err(|_| Error::Unavailable("another node is still starting".into()))?;
        let this = node.clone();
        tokio::spawn(async move {
            tokio::select! {
                biased;
                () = this.is_closed.until(|is_closed| *is_closed) => {}
                () = this.keep_beating() => {}
                () = this.follow_head() => {}
            }
        });
        Ok(node)
    }

    async fn keep_beating(&self) {
        let changes = self.memory.members.lock().changes.clone();
        loop {
            let (me, info) = (self.id().ok(), self.info.lock().clone());
            self.connection.delay().await;
            let listed = self.members().map(|mut members| members.beat(me, &info));
            let seen = changes.get();
            self.connection.delay().await;
            self.roster.update(|roster| {
                roster.me.take_if(|now| {
                    Some(*now) == me && !listed.as_ref().is_ok_and(|it| it.me == me)
                });
                if let Ok(listed) = listed {
                    *roster = Roster { me: roster.me, ..listed };
                }
            });
            tokio::select! {
                biased;
                () = self.beat_now.notified() => {}
                () = changes.until(|now| *now != seen) => {}
                () = sleep(HEARTBEAT_INTERVAL) => {}
            }
        }
    }

    async fn follow_head(&self) {
        loop {
            self.memory.head.until(|head| *head != self.head.get()).await;
            self.connection.delay().await;
            match self.check_read() {
                Ok(()) => self.refresh(),
                Err(_) => sleep(HEARTBEAT_INTERVAL).await,
            }
        }
    }

    fn id(&self) -> Result<NodeId> {
        self.roster.read(|roster| roster.me).ok_or_else(lost_touch)
    }

    /// A node that cannot reach its store cannot tell what it still holds, so it fences itself.
    fn members(&self) -> Result<MutexGuard<'_, Members>> {
        self.check_read().inspect_err(|_| self.fence_self())?;
        Ok(self.memory.members.lock())
    }

    /// The members, if `node` is one of them.
    fn members_with(&self, node: NodeId) -> Result<MutexGuard<'_, Members>> {
        let members = self.members()?;
        if !members.has(node) {
            self.roster.update(|roster| _ = roster.me.take_if(|me| *me == node));
            return Err(lost_touch());
        }
        Ok(members)
    }
}

fn lost_touch() -> Error {
    Error::Unavailable("this node has lost touch with its store; try again".into())
}

impl User for Node {
    fn head(&self) -> Watched<Head> {
        self.head.clone()
    }

    fn refresh(&self) {
        self.head.set(self.memory.head.get());
    }

    fn check_read(&self) -> Result {
        if self.connection.is_cut() { Err(lost_touch()) } else { Ok(()) }
    }

    fn check_write(&self, conditions: &BTreeSet<Condition>) -> Result {
        #[cfg(test)]
        if Bug::StoreIgnoresMembership.is_planted() && !self.is_closed.get() {
            return Ok(());
        }
        let members = self.members_with(self.id()?)?;
        conditions.iter().try_for_each(|condition| match condition {
            Condition::IsMember => Ok(()),
            Condition::LeaseHolds(lease) => members.check(lease),
        })
    }

    fn fence_self(&self) {
        self.roster.update(|roster| roster.me = None);
    }

    fn halted(&self) -> Watched<Option<Error>> {
        self.halted.clone()
    }

    fn membership(self: Arc<Self>) -> Option<Arc<dyn Membership>> {
        Some(self)
    }

    fn close(&self, tidy: bool) {
        if tidy && let (Ok(me), Ok(mut members)) = (self.id(), self.members()) {
            members.leave(me);
        }
        self.is_closed.set(true);
        self.fence_self();
    }
}

impl Membership for Node {
    fn roster(&self) -> Watched<Roster> {
        self.roster.clone()
    }

    #[cfg(feature = "http")]
    fn secret(&self) -> &str {
        unreachable!("no server is given a simulated node")
    }

    fn introduce(&self, shards: Option<usize>, _: bool) -> Result<Welcome> {
        let me = self.id()?;
        let members = self.members_with(me)?;
        let welcome = Welcome::new(shards, members.shards.unwrap_or(1), members.is_alone(me))?;
        *self.shards.lock() = Some(welcome.shards);
        Ok(welcome)
    }

    fn install(&self) -> Result {
        self.members_with(self.id()?)?.shards = *self.shards.lock();
        Ok(())
    }

    fn halt(&self, cause: &str) -> Error {
        self.halted.set(Some(Error::Unavailable(cause.into())));
        self.close(false);
        Error::Unavailable(cause.into())
    }

    fn announce(&self, change: &dyn Fn(&mut NodeInfo)) {
        if self.info.lock().change(change) {
            self.beat_now.notify_one();
        }
    }

    fn rejoin(&self) -> Result {
        if self.is_closed.get() {
            return Err(Error::shutting_down());
        }
        let (mut members, mut last_id) = (self.members()?, self.last_id.lock());
        last_id.iter().for_each(|id| members.leave(*id));
        *last_id = members.join(self.shards.lock().is_some());
        self.refresh();
        self.roster.update(|roster| roster.me = *last_id);
        self.beat_now.notify_one();
        Ok(())
    }

    fn take(&self, node: NodeId, role: &str) -> Result<Option<LeaseEpoch>> {
        Ok(self.members_with(node)?.take(node, role))
    }

    fn release(&self, node: NodeId, role: &str) -> Result {
        self.members().map(|mut members| members.release(node, role))
    }
}
