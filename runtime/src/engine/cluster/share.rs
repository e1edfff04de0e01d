//! How many roles each node should hold. Every node computes the same from the roster.

use crate::store::nodes::{Card, NodeId, Roster};

/// The nodes that should hold roles, oldest first. One that the others cannot reach does so only
/// if none can be reached.
pub(super) fn willing(roster: &Roster) -> Vec<NodeId> {
    let staying = roster.nodes.iter().filter(|(_, card)| card.has_started && !card.is_leaving);
    let is_reachable = |(_, card): &&(NodeId, Card)| card.address.is_some();
    match staying.clone().any(|node| is_reachable(&node)) {
        true => staying.filter(is_reachable).map(|node| node.0).collect(),
        false => staying.take(1).map(|node| node.0).collect(),
    }
}

/// The number of `roles` that fall to `me`. Any that are left over go to the oldest nodes.
pub(super) fn quota(willing: &[NodeId], me: NodeId, roles: usize) -> usize {
    let rank = willing.iter().position(|node| *node == me);
    rank.map_or(0, |rank| roles / willing.len() + usize::from(rank < roles % willing.len()))
}
