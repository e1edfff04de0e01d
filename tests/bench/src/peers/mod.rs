//! The systems that Bailiwick is compared with. Each answers a command after its fsync.

pub mod append;
pub mod cqrs;
pub mod postgres;
mod queue;
pub mod sqlite;
pub mod umadb;
