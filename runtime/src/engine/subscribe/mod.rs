//! The actors that follow a log. `runner.rs` drives each of them, and each folder has one kind:
//! views, reactions (workflows and effects), sinks (SQL views and relays) and upstreams.

pub(crate) mod backfill;
mod handle;
mod order;
pub(crate) mod original;
mod progress;
pub(crate) mod reaction;
pub(crate) mod replacements;
mod runner;
#[cfg(feature = "sinks")]
pub(crate) mod sink;
mod stride;
pub(crate) mod upstream;
pub(crate) mod view;

pub(crate) use handle::{Control, ControlRequest, DeadLetterAction, SubscriberHandle};
pub(crate) use progress::{Progress, SubscriberStatus};
pub(crate) use runner::{Consumer, RunnerSetup, Stepped};
