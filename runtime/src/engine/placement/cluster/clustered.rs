//! The placement of a node that shares its store.

use std::collections::BTreeMap;
use std::sync::atomic::Ordering;
use std::sync::{Arc, OnceLock};
use std::time::Duration;

use futures_util::FutureExt;
use futures_util::future::{BoxFuture, join_all};
use parking_lot::Mutex;
use tokio::time::{Instant, sleep};

use super::balance::willing;
use super::leases::{LeasedWorker, Leases};
use super::members::{Members, POLL_INTERVAL};
use super::messages::PeerRequest;
use super::peer_server::PeerServer;
use super::role::{LeaseCondition, Role, without_fingerprint};
use super::rollout::Rollout;
use super::{lease_manager, router};
use crate::engine::actor::{Backoff, Supervisor};
use crate::engine::command::{Caches, PreconditionSource};
use crate::engine::log::{Clock, Committer, LogReader};
use crate::engine::placement::destination::Routed;
use crate::engine::placement::{Destination, Endpoint, Placement, SubscriberActor};
use crate::engine::status::Node;
use crate::engine::subscribe::view::{Changed, JournalCursor, ServedView, ViewSource};
use crate::engine::subscribe::{Control, SubscriberHandle, SubscriberStatus};
use crate::model::error::{Error, Result};
use crate::model::query::Query;
use crate::store::membership::Roster;

const HAND_OVER_TIMEOUT: Duration = Duration::from_secs(8);

pub struct Clustered {
    members: Arc<Members>,
    rollout: Arc<Rollout>,
    log: Arc<LogReader>,
    committer: Committer,
    clock: Clock,
    backoff: Backoff,
    /// `destinations` and `views` are filled during wiring, and `start` takes them. Views are keyed
    /// by their role's name.
    destinations: Mutex<BTreeMap<&'static str, Arc<Destination>>>,
    views: Mutex<BTreeMap<String, Arc<ServedView>>>,
    started: OnceLock<Started>,
}

struct Started {
    leases: Arc<Leases>,
    manager: Supervisor,
    server: Arc<PeerServer>,
}

impl Clustered {
    pub fn new(
        members: Members,
        rollout: Rollout,
        log: Arc<LogReader>,
        committer: Committer,
        clock: Clock,
        backoff: Backoff,
    ) -> Self {
        let (members, rollout) = (Arc::new(members), Arc::new(rollout));
        let (destinations, views, started) = Default::default();
        Self { members, rollout, log, committer, clock, backoff, destinations, views, started }
    }

    fn leases(&self, subscribers: Vec<SubscriberActor>, caches: Arc<Caches>) -> Leases {
        let shard =
            |role: &Arc<Role>| LeasedWorker { role: role.clone(), subscriber: None, view: None };
        let subscriber = |subscriber: SubscriberActor| {
            let role = self.members.role(&subscriber.handle.status.key());
            LeasedWorker {
                view: self.views.lock().remove(&role.name),
                role,
                subscriber: Some(subscriber),
            }
        };
        let shards = self.members.shards.iter().map(shard);
        Leases {
            members: self.members.clone(),
            log: self.log.clone(),
            committer: self.committer.clone(),
            clock: self.clock.clone(),
            backoff: self.backoff.clone(),
            workers: shards.chain(subscribers.into_iter().map(subscriber)).collect(),
            caches,
            rollout: self.rollout.clone(),
            is_ready: false.into(),
            held: Mutex::default(),
            rejoining: Arc::default(),
        }
    }
}

impl Placement for Clustered {
    fn is_shared(&self) -> bool {
        true
    }

    fn is_rolling_out(&self) -> bool {
        self.members.roster.read(Roster::is_rolling_out)
    }

    fn router(&self, mut destination: Destination) -> Option<Routed> {
        for (role, reset) in self.members.shards.iter().zip(destination.resets.drain(..)) {
            role.add_shard(reset);
        }
        let destination = Arc::new(destination);
        self.destinations.lock().insert(destination.aggregate, destination.clone());
        Some(router::routed(destination, self.members.clone(), self.log.clone()))
    }

    fn view(&self, view: Arc<ServedView>) -> Arc<dyn ViewSource> {
        let role = self.members.view_role(&view.handle.status.key(), &view.plan.fingerprint);
        self.views.lock().insert(role.name.clone(), view.clone());
        Arc::new(LeasedView { members: self.members.clone(), role, view })
    }

    fn preconditions(&self, process: &SubscriberStatus) -> PreconditionSource {
        #[cfg(test)]
        if crate::store::planted::Bug::ProcessesCarryNoLease.is_planted() {
            return Arc::new(Vec::new);
        }
        let (role, roster) = (self.members.role(&process.key()), self.members.roster.clone());
        Arc::new(move || {
            vec![Arc::new(LeaseCondition { lease: role.lease(), roster: roster.clone() })]
        })
    }

    fn start(
        &self,
        subscribers: Vec<SubscriberActor>,
        caches: Arc<Caches>,
    ) -> BoxFuture<'_, Result> {
        async {
            let leases = Arc::new(self.leases(subscribers, caches));
            let destinations = std::mem::take(&mut *self.destinations.lock());
            let server = Arc::new(PeerServer { leases: leases.clone(), destinations });
            let subscribers = leases.workers.iter().filter(|it| it.subscriber.is_some());
            let roles = Vec::from_iter(subscribers.map(|it| it.role.name.clone()));
            leases.check_ready();
            self.members.store.announce(&|info| {
                (info.has_started, info.deployment.roles) = (true, roles.clone())
            });
            let manager =
                Supervisor::start(vec![lease_manager::child(leases.clone())], &self.backoff)
                    .await?;
            self.started.get_or_init(|| Started { leases, manager, server });
            Ok(())
        }
        .boxed()
    }

    fn control<'a>(
        &'a self,
        subscriber: &'a SubscriberHandle,
        control: Control,
    ) -> BoxFuture<'a, Result> {
        async move {
            let role = self.members.role(&subscriber.status.key());
            let request = PeerRequest::Control { role: role.name.clone(), control };
            self.members.at_holder(&role, request, || subscriber.control(control)).await
        }
        .boxed()
    }

    fn share_clock(&self) -> BoxFuture<'_, Result> {
        self.members.tell_all(&PeerRequest::ReadClock).boxed()
    }

    fn share_erasure(&self) -> BoxFuture<'_, Result> {
        self.members.tell_all(&PeerRequest::Forget).boxed()
    }

    fn readiness(&self) -> Result {
        let is_ready =
            self.started.get().is_some_and(|it| it.leases.is_ready.load(Ordering::Acquire));
        if !is_ready && self.is_rolling_out() {
            return Err(Error::Unavailable("this build's views are being built".into()));
        }
        self.members.readiness()
    }

    fn nodes(&self) -> Vec<Node> {
        let Roster { nodes, leases, .. } = self.members.roster.get();
        let roles = |id| {
            leases.iter().filter(|it| it.1.0 == id).map(|it| without_fingerprint(it.0)).collect()
        };
        nodes.into_iter().map(|(id, info)| Node { url: info.address, roles: roles(id) }).collect()
    }

    fn endpoint(&self) -> Option<Arc<dyn Endpoint>> {
        Some(self.started.get()?.server.clone())
    }

    fn hand_over(&self) -> BoxFuture<'_, ()> {
        async {
            let began = Instant::now();
            self.members.store.announce(&|info| info.is_leaving = true);
            let Some(Started { leases, .. }) = self.started.get() else { return };
            let has_takers = |roster: &Roster| {
                let Some(me) = roster.me else { return false };
                let is_announced = roster.info(me).is_some_and(|it| it.is_leaving);
                let has_taker = |number: &usize| match roster.is_rolling_out() {
                    true => !is_announced || leases.holder_in_rollout(*number, roster).is_some(),
                    false => willing(roster).iter().any(|node| *node != me),
                };
                leases.held.lock().keys().any(has_taker)
            };
            while began.elapsed() < HAND_OVER_TIMEOUT && has_takers(&self.members.roster.get()) {
                sleep(POLL_INTERVAL).await;
            }
        }
        .boxed()
    }

    /// The leases end later, when the store is closed.
    fn stop(&self) -> BoxFuture<'_, ()> {
        async {
            let Some(Started { leases, manager, .. }) = self.started.get() else { return };
            manager.kill().await;
            join_all(leases.supervisors().iter().map(|supervisor| supervisor.stop())).await;
            let subscribers = leases.workers.iter().flat_map(|worker| &worker.subscriber);
            subscribers.for_each(|subscriber| subscriber.handle.mailbox.close());
        }
        .boxed()
    }

    fn drain(&self) -> BoxFuture<'_, ()> {
        async {
            self.members.shards.iter().for_each(|role| role.close());
            while self.members.shards.iter().any(|role| role.is_in_use()) {
                sleep(POLL_INTERVAL).await;
            }
        }
        .boxed()
    }

    fn kill(&self) -> BoxFuture<'_, ()> {
        async {
            let Some(Started { leases, manager, .. }) = self.started.get() else { return };
            manager.kill().await;
            leases.end_all().await;
        }
        .boxed()
    }

    #[cfg(any(test, feature = "simulator"))]
    fn workers(&self) -> Vec<ractor::ActorCell> {
        let Some(Started { leases, manager, .. }) = self.started.get() else { return Vec::new() };
        leases.supervisors().iter().flat_map(|it| it.workers()).chain(manager.workers()).collect()
    }
}

/// A view that is read at the node which keeps it.
struct LeasedView {
    members: Arc<Members>,
    role: Arc<Role>,
    view: Arc<ServedView>,
}

impl ViewSource for LeasedView {
    fn read(&self, query: Query) -> BoxFuture<'_, Result<Option<String>>> {
        let request = PeerRequest::Read { view: self.view.plan.name.into(), query: query.clone() };
        self.members.at_holder(&self.role, request, move || self.view.read(query.clone())).boxed()
    }

    fn changes(&self, after: Option<JournalCursor>) -> BoxFuture<'_, Result<Changed>> {
        let request = PeerRequest::Changes { view: self.view.plan.name.into(), after };
        self.members.at_holder(&self.role, request, move || self.view.changes(after)).boxed()
    }
}
