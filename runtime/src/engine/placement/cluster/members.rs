//! The nodes and the roles as this node knows them, and the way to each role's holder.

use std::collections::BTreeMap;
use std::sync::{Arc, OnceLock};
use std::time::Duration;

use futures_util::future::try_join_all;
use parking_lot::Mutex;
use serde::de::DeserializeOwned;
use tokio::time::sleep;

use super::balance::willing;
use super::messages::PeerRequest;
use super::reachability::Reachability;
use super::role::{InFlightGuard, Role};
use crate::engine::log::Refusal;
use crate::engine::placement::Transport;
use crate::model::error::{Error, Result};
use crate::model::json;
use crate::store::membership::{Membership, NodeId, Roster};
use crate::store::watched::Watched;

/// How long work waits for its role to have a holder.
pub const HOLDER_TIMEOUT: Duration = Duration::from_secs(8);
/// How often waiting work looks for a holder.
pub const POLL_INTERVAL: Duration = Duration::from_millis(10);
/// How long to wait for an answer that a node sent just before it left.
const LAST_ANSWER_TIMEOUT: Duration = Duration::from_millis(300);

pub struct Members {
    pub store: Arc<dyn Membership>,
    pub roster: Watched<Roster>,
    pub(super) reachability: Reachability,
    pub transport: OnceLock<Arc<dyn Transport>>,
    /// The role of each shard number, which covers that shard of every aggregate type.
    pub shards: Vec<Arc<Role>>,
    subscribers: Mutex<BTreeMap<String, Arc<Role>>>,
}

/// Which node holds a role.
pub enum Holder {
    Me(Arc<InFlightGuard>),
    Peer(Peer),
    /// No node that this one can reach.
    Nobody,
}

#[derive(Clone, PartialEq, Eq, PartialOrd, Ord)]
pub struct Peer {
    pub id: NodeId,
    pub address: String,
}

impl Members {
    /// `run` tells this process from all others.
    pub fn new(store: Arc<dyn Membership>, shards: usize, run: u64) -> Self {
        Self {
            roster: store.roster(),
            store,
            reachability: Reachability::new(run),
            transport: OnceLock::new(),
            shards: (0..shards).map(|number| Role::new(&format!("shard/{number}"))).collect(),
            subscribers: Mutex::default(),
        }
    }

    pub fn me(&self) -> Option<NodeId> {
        self.roster.read(|roster| roster.me)
    }

    /// The role of the subscriber with this key.
    pub fn role(&self, key: &str) -> Arc<Role> {
        self.subscribers.lock().entry(key.into()).or_insert_with(|| Role::new(key)).clone()
    }

    /// Makes the role of a view. Each form of a view has its own, so that each program can keep its table.
    pub fn view_role(&self, key: &str, fingerprint: &str) -> Arc<Role> {
        let role = Role::new(&format!("{key}@{fingerprint}"));
        self.subscribers.lock().insert(key.into(), role.clone());
        role
    }

    pub fn peers(&self) -> Vec<Peer> {
        self.roster.read(|roster| roster.nodes.iter().filter_map(|it| peer(roster, it.0)).collect())
    }

    pub fn holder(&self, role: &Role) -> Holder {
        let listed = |roster: &Roster| peer(roster, roster.leases.get(&role.name)?.0);
        let answers = |peer: &Peer| !self.reachability.unreachable.read(|it| it.contains(&peer.id));
        let elsewhere =
            || self.roster.read(listed).filter(answers).map_or(Holder::Nobody, Holder::Peer);
        role.guard().map_or_else(elsewhere, Holder::Me)
    }

    /// Does the `work` if this node holds the role, or else sends the `request` to the one that does.
    pub async fn at_holder<T: DeserializeOwned, Work: Future<Output = Result<T>>>(
        &self,
        role: &Role,
        request: PeerRequest,
        work: impl Fn() -> Work,
    ) -> Result<T> {
        // Tries are counted and not timed, so that a stall of this node does not use them up.
        for _ in 0..HOLDER_TIMEOUT.as_millis() / POLL_INTERVAL.as_millis() {
            let outcome = match self.holder(role) {
                Holder::Me(guard) => match under(guard, work()).await {
                    Some(done) => return done,
                    None => Err(lease_lost()),
                },
                Holder::Peer(peer) => self.ask(&peer, &request).await,
                Holder::Nobody => Err(Refusal::Moved),
            };
            match outcome {
                Err(Refusal::Moved) => {}
                Err(Refusal::Error(Error::OutcomeUnknown(_))) if request.only_reads() => {}
                answer => return Ok(answer?),
            }
            sleep(POLL_INTERVAL).await;
        }
        Err(Refusal::Moved.into())
    }

    /// Does `work` for another node. It is refused unless this node holds the role, so that no
    /// request is passed round in a circle.
    pub async fn if_held<T>(
        &self,
        role: &Role,
        work: impl Future<Output = Result<T>>,
    ) -> Result<T, Refusal> {
        let guard = role.guard().ok_or(Refusal::Moved)?;
        Ok(under(guard, work).await.ok_or_else(lease_lost)??)
    }

    /// As [`send`](Self::send), but gives up once the peer has left or answers no ping.
    pub fn ask<T: DeserializeOwned>(
        &self,
        peer: &Peer,
        request: &PeerRequest,
    ) -> impl Future<Output = Result<T, Refusal>> + use<T> {
        let (answer, Peer { id, address }) = (self.send(peer, request), peer.clone());
        let (roster, unreachable) = (self.roster.clone(), self.reachability.unreachable.clone());
        async move {
            let left = async {
                roster.until(|roster| roster.info(id).is_none()).await;
                sleep(LAST_ANSWER_TIMEOUT).await;
            };
            tokio::select! {
                biased;
                answer = answer => return answer,
                () = left => {}
                () = unreachable.until(|nodes| nodes.contains(&id)) => {}
            }
            Err(Error::OutcomeUnknown(format!("the node at {address} fell silent")).into())
        }
    }

    pub fn tell_all(&self, request: &PeerRequest) -> impl Future<Output = Result> + use<> {
        let told = try_join_all(self.peers().iter().map(|peer| self.ask::<()>(peer, request)));
        async { Ok(told.await.map(drop)?) }
    }

    pub fn send<T: DeserializeOwned>(
        &self,
        peer: &Peer,
        request: &PeerRequest,
    ) -> impl Future<Output = Result<T, Refusal>> + use<T> {
        let transport = self.transport.get().ok_or(Refusal::Moved);
        let answer =
            transport.and_then(|it| Ok(it.send(&peer.address, json::write(request)?.into())));
        async {
            json::read(&answer?.await?).map_err(|error| Error::OutcomeUnknown(error.to_string()))?
        }
    }

    /// A node can serve if it reaches the store, and every node that should hold roles.
    pub fn readiness(&self) -> Result {
        let lost = || Error::Unavailable("this node has lost touch with its database".into());
        self.roster.read(|roster| {
            let mine = roster.info(roster.me.ok_or_else(lost)?);
            let is_unreachable =
                |node: &NodeId| mine.is_some_and(|it| it.unreachable.contains(node));
            match willing(roster)
                .into_iter()
                .find(is_unreachable)
                .and_then(|node| peer(roster, node))
            {
                Some(Peer { address, .. }) => {
                    Err(Error::Unavailable(format!("this node cannot reach the one at {address}")))
                }
                None => Ok(()),
            }
        })
    }
}

/// The outcome of `work`, unless the lease ends first.
async fn under<T>(guard: Arc<InFlightGuard>, work: impl Future<Output = T>) -> Option<T> {
    tokio::select! {
        biased;
        () = guard.ended() => None,
        done = work => Some(done),
    }
}

fn lease_lost() -> Refusal {
    Error::OutcomeUnknown("the node lost its lease meanwhile".into()).into()
}

fn peer(roster: &Roster, id: NodeId) -> Option<Peer> {
    let address = roster.info(id).filter(|_| roster.me != Some(id))?.address.clone()?;
    Some(Peer { id, address })
}
