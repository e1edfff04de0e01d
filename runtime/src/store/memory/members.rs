//! The nodes and leases of a store in memory. It keeps the rules of `postgres/procedures.sql`.

use std::collections::BTreeMap;

use tokio::time::Instant;

use crate::model::error::{Error, Result};
use crate::store::membership::{HEARTBEAT_TIMEOUT, Lease, LeaseEpoch, NodeId, NodeInfo, Roster};
use crate::store::watched::Watched;

#[derive(Default)]
pub(super) struct Members {
    /// Each node with its last heartbeat. Ids rise, so the oldest is first.
    nodes: BTreeMap<NodeId, (NodeInfo, Instant)>,
    leases: BTreeMap<String, (NodeId, LeaseEpoch)>,
    /// The last id or epoch that was given out.
    counter: i64,
    /// The number of shards that was installed.
    pub shards: Option<usize>,
    /// Counts the changes that nodes should hear of before their next heartbeat.
    pub changes: Watched<u64>,
}

impl Members {
    /// Adds a node, unless another is still starting.
    pub fn join(&mut self, has_started: bool) -> Option<NodeId> {
        self.drop_silent_nodes();
        if self.nodes.values().any(|(info, _)| !info.has_started) {
            return None;
        }
        self.counter += 1;
        self.nodes.insert(
            self.counter,
            (NodeInfo { has_started, ..NodeInfo::default() }, Instant::now()),
        );
        Some(self.counter)
    }

    pub fn leave(&mut self, node: NodeId) {
        self.nodes.remove(&node);
        self.leases.retain(|_, (holder, _)| *holder != node);
        self.notify();
    }

    /// Records a heartbeat, if the node is still listed, and gives the nodes and leases.
    pub fn beat(&mut self, node: Option<NodeId>, info: &NodeInfo) -> Roster {
        if let Some((listed, seen)) = node.and_then(|node| self.nodes.get_mut(&node)) {
            *seen = Instant::now();
            if listed.change(&|listed| listed.clone_from(info)) {
                self.notify();
            }
        }
        self.drop_silent_nodes();
        let nodes = self.nodes.iter().map(|(id, (info, _))| (*id, info.clone())).collect();
        Roster { me: node.filter(|node| self.has(*node)), nodes, leases: self.leases.clone() }
    }

    pub fn has(&self, node: NodeId) -> bool {
        self.nodes.contains_key(&node)
    }

    pub fn is_alone(&self, node: NodeId) -> bool {
        self.nodes.keys().all(|id| *id == node)
    }

    pub fn check(&self, Lease { role, epoch }: &Lease) -> Result {
        match self.leases.get(role.as_str()) {
            Some((_, held)) if held == epoch => Ok(()),
            _ => Err(Error::Unavailable(
                "a command in this commit came from a process that has moved".into(),
            )),
        }
    }

    pub fn take(&mut self, node: NodeId, role: &str) -> Option<LeaseEpoch> {
        if self.leases.contains_key(role) {
            return None;
        }
        self.counter += 1;
        self.leases.insert(role.into(), (node, self.counter));
        self.notify();
        Some(self.counter)
    }

    pub fn release(&mut self, node: NodeId, role: &str) {
        self.leases.retain(|held, (holder, _)| (&**held, *holder) != (role, node));
        self.notify();
    }

    fn drop_silent_nodes(&mut self) {
        let silent = self.nodes.iter().filter(|(_, (_, seen))| seen.elapsed() > HEARTBEAT_TIMEOUT);
        Vec::from_iter(silent.map(|(id, _)| *id)).into_iter().for_each(|id| self.leave(id));
    }

    fn notify(&self) {
        self.changes.update(|changes| *changes += 1);
    }
}
