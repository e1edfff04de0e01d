//! A command's path: `bus.rs`, `middleware.rs`, `handler.rs` if there is a handler, `shard.rs`,
//! `decider.rs`, and on to the committer. The reply comes back through `batch.rs`.

mod admission;
mod aggregate;
mod batch;
mod bus;
mod cache;
mod caches;
mod decider;
mod declined;
mod dedup;
mod epoch;
mod handler;
mod held_back;
mod job;
mod load;
mod locks;
mod memory;
mod metrics;
mod middleware;
mod shard;
mod sharding;
mod shards;
mod snapshots;
mod waiting;

pub(crate) use admission::Admission;
pub(crate) use aggregate::{AnyAggregate, HostedAggregate};
pub(crate) use bus::{CommandBus, ConditionalSender, FollowUps, PreconditionSource, WorkflowSlot};
pub(crate) use caches::{Caches, TypeCache};
pub(crate) use decider::ShardSetup;
pub use declined::Declined;
pub(crate) use dedup::claim_digest;
pub(crate) use handler::{Handle, HandlerSetup};
#[cfg(feature = "cluster")]
pub(crate) use held_back::EventKind;
pub(crate) use held_back::HeldBack;
#[cfg(any(feature = "cluster", feature = "http"))]
pub(crate) use job::Expected;
pub(crate) use job::{Inbox, Pending, key_digest};
#[cfg(feature = "cluster")]
pub(crate) use job::{Job, Key, Responder};
pub(crate) use load::{Loader, ReplayState, replay_state};
pub(crate) use memory::{MemorySetup, SharedMemory};
pub(crate) use metrics::{AggregateMetrics, OUTCOMES};
pub(crate) use middleware::{CommandRule, Origin, Reacting, admins_only, middleware};
pub(crate) use sharding::Sharding;
#[cfg(feature = "cluster")]
pub(crate) use shards::ShardReset;
pub(crate) use shards::{Memories, Shards};

#[cfg(feature = "cluster")]
pub(crate) use snapshots::is_snapshot_table;
pub(crate) use snapshots::{snapshot_table, stored_snapshot};
