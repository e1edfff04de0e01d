//! Tools for operators. Each adds methods to `Runtime`, or to `Context` if no context may be running.

mod backup;
mod describe;
mod import;
mod incident;
pub(crate) mod lines;
pub(crate) mod metrics;
pub(crate) mod rehearse;
mod restore;
pub(crate) mod verify;
pub(crate) mod why;
