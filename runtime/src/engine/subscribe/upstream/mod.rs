//! Copies another context's events into the local log, where subscribers find them.

mod chain;
mod connection;
mod copier;
mod feed;
mod ingestor;
mod replica;

pub use chain::Link;
pub(crate) use chain::{Found, Search};
pub(crate) use connection::Upstream;
pub(crate) use copier::{copy_claim, upstream_child};
pub(crate) use feed::{Feed, LONG_POLL, Pull, Pulled, position};
pub(crate) use ingestor::CopyWriter;
pub(crate) use replica::{check_following, is_a_replica, replica_child};
