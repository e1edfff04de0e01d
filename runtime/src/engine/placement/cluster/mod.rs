//! Several nodes on one store. Each shard number and each subscriber is a *role*, which one node at
//! a time holds a lease on. Whatever concerns a role is taken to that node.
//!
//! Start with `role.rs`, which says what a lease guarantees.

mod admission;
mod balance;
mod clustered;
mod lease_manager;
mod leases;
mod members;
mod messages;
mod peer_server;
mod ping;
mod program;
mod reachability;
mod reports;
mod role;
mod rollout;
mod router;

pub(crate) use clustered::Clustered;
pub(crate) use members::Members;
pub(crate) use messages::PROTOCOL;
pub(crate) use program::Program;
pub(crate) use rollout::Rollout;
