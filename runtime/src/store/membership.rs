//! The nodes that share a store, and their leases. `engine/placement/cluster/role.rs` says what a
//! lease guarantees.

use std::collections::{BTreeMap, BTreeSet};
use std::time::Duration;

use serde::{Deserialize, Serialize};

use super::watched::Watched;
use crate::model::Text;
use crate::model::error::{Error, Result};

pub(crate) const HEARTBEAT_INTERVAL: Duration = Duration::from_millis(250);
/// A node that sends no heartbeat for this long is dropped. `procedures.sql` has the same figure.
pub(crate) const HEARTBEAT_TIMEOUT: Duration = Duration::from_millis(2500);

/// A node draws a new id each time it joins. The store takes writes only from an id that it still
/// lists, and a node's leases end with its id.
pub(crate) type NodeId = i64;

/// Rises each time a lease is taken, whichever its role.
pub(crate) type LeaseEpoch = i64;

/// One holding of a role.
#[derive(Debug, Clone, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
pub(crate) struct Lease {
    pub role: Text,
    pub epoch: LeaseEpoch,
}

/// Calls block, but for [`roster`](Self::roster) and [`announce`](Self::announce).
pub(crate) trait Membership: Send + Sync {
    fn roster(&self) -> Watched<Roster>;

    /// What the nodes authenticate to each other with.
    #[cfg(feature = "http")]
    fn secret(&self) -> &str;

    /// Refuses another number of `shards` than the other nodes have, and any other node if it
    /// `must_be_alone`.
    fn introduce(&self, shards: Option<usize>, must_be_alone: bool) -> Result<Welcome>;

    /// Makes the introduced number of shards the store's. A node with another halts when it comes back.
    fn install(&self) -> Result;

    /// Leaves for good, and gives the error that the context halts with.
    fn halt(&self, cause: &str) -> Error;

    /// Changes what the others see of this node.
    fn announce(&self, change: &dyn Fn(&mut NodeInfo));

    /// Joins under a new id, once no write under the last one can still be committed. Call it only
    /// when nothing is left that was decided under the last one.
    fn rejoin(&self) -> Result;

    /// Takes the lease on `role` for `node`, if it is free.
    fn take(&self, node: NodeId, role: &str) -> Result<Option<LeaseEpoch>>;

    fn release(&self, node: NodeId, role: &str) -> Result;
}

pub(crate) struct Welcome {
    pub shards: usize,
    pub is_alone: bool,
}

/// The nodes, as the store last listed them.
#[derive(Debug, Clone, Default, PartialEq)]
pub(crate) struct Roster {
    /// `None` once this node has been dropped, or cannot tell whether it has.
    pub me: Option<NodeId>,
    /// Oldest first.
    pub nodes: Vec<(NodeId, NodeInfo)>,
    pub leases: BTreeMap<String, (NodeId, LeaseEpoch)>,
}

#[derive(Debug, Clone, Default, PartialEq)]
pub(crate) struct NodeInfo {
    /// While one node is starting, no other joins.
    pub has_started: bool,
    pub is_leaving: bool,
    pub address: Option<String>,
    /// The progress of the node's subscribers, as JSON.
    pub report: String,
    /// The nodes that it gets no answer from.
    pub unreachable: Vec<NodeId>,
    pub deployment: Deployment,
}

/// A hash of what a program is made of.
pub(crate) type ProgramId = u64;

/// What a node runs. `engine/placement/cluster/rollout.rs` says how nodes of several programs get on.
#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize)]
pub(crate) struct Deployment {
    /// `None` until the node has said.
    pub program: Option<ProgramId>,
    /// The subscribers that it can run.
    pub roles: Vec<String>,
    /// Whether its views have been built.
    pub is_ready: bool,
    /// The nodes of other programs for which it holds back the events that they cannot read.
    pub admits: Vec<NodeId>,
}

impl Welcome {
    /// Fails unless a node that asks for `shards` may run beside those that have `theirs`.
    pub fn new(shards: Option<usize>, theirs: usize, is_alone: bool) -> Result<Self> {
        match shards.unwrap_or(theirs) {
            shards if is_alone || shards == theirs => Ok(Self { shards, is_alone }),
            shards => Err(Error::Setup(format!(
                "the running nodes have {theirs} `shards`, and this one has {shards}; to change that number, stop them all first"
            ))),
        }
    }
}

impl Roster {
    pub fn is_rolling_out(&self) -> bool {
        self.programs().len() > 1
    }

    /// The programs that the nodes have said that they run.
    pub fn programs(&self) -> BTreeSet<ProgramId> {
        self.nodes.iter().filter_map(|(_, info)| info.deployment.program).collect()
    }

    pub fn info(&self, node: NodeId) -> Option<&NodeInfo> {
        self.nodes.iter().find(|(id, _)| *id == node).map(|(_, info)| info)
    }
}

impl NodeInfo {
    /// Makes a change, and tells whether the others should hear of it before the next heartbeat.
    pub fn change(&mut self, change: &dyn Fn(&mut Self)) -> bool {
        let before = self.clone();
        change(self);
        Self { report: self.report.clone(), ..before } != *self
    }
}
