//! Where a context keeps its log and what is derived from it.
//!
//! [`Storage`] is what a store must do. `embedded/`, `postgres/` and `memory/` do it.

pub(crate) mod backup;
pub(crate) mod bulk;
pub(crate) mod codec;
pub(crate) mod embedded;
mod event_log;
pub(crate) mod files;
pub(crate) mod frame;
mod identity;
pub(crate) mod key_values;
mod location;
#[cfg(feature = "cluster")]
pub(crate) mod membership;
pub(crate) mod memory;
#[cfg(feature = "postgres")]
pub(crate) mod postgres;
pub(crate) mod record;
mod storage;
mod tables;
pub(crate) mod threads;
pub(crate) mod watched;

#[cfg(test)]
mod conformance;
#[cfg(test)]
mod format;
#[cfg(any(test, fuzzing))]
pub(crate) mod fuzz;
#[cfg(test)]
pub(crate) mod planted;

use event_log::EventPage;
#[cfg(feature = "sinks")]
pub(crate) use event_log::commits_of;
pub(crate) use event_log::{After, Condition, Dump, Edit, EventLog, Events, whole_commits};
use identity::{check_context, check_format, this_build};
pub(crate) use key_values::KeyValues;
pub use location::Store;
pub(crate) use storage::{DedupKeys, Storage};
pub(crate) use tables::{DerivedTable, Tables};
