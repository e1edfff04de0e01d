//! Which node runs each shard and subscriber. [`Placement`] is all that the rest of the engine knows
//! of that. `local.rs` runs everything here, and `cluster/` shares the work out by leases.

#[cfg(feature = "cluster")]
mod cluster;
#[cfg(feature = "cluster")]
mod destination;
#[cfg(feature = "cluster")]
mod endpoint;
mod interface;
mod local;

#[cfg(feature = "cluster")]
pub(crate) use cluster::{Clustered, Members, PROTOCOL, Program, Rollout};
#[cfg(feature = "cluster")]
pub(crate) use destination::Destination;
#[cfg(feature = "cluster")]
pub(crate) use endpoint::{Endpoint, Transport};
pub(crate) use interface::{Placement, SubscriberActor};
pub(crate) use local::Local;
