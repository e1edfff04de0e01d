//! From a [`Context`] to a [`Runtime`]: `start.rs` opens and checks the store, and `assembly.rs`
//! gives each actor what it needs.

mod assembly;
mod authorize;
mod context;
pub(crate) mod description;
mod directory;
mod format_1;
mod host;
#[cfg(feature = "cluster")]
mod joining;
mod plans;
mod reconcile;
mod rules;
mod runtime;
mod services;
mod start;
mod uses;

pub use context::Context;
#[cfg(feature = "postgres")]
pub(crate) use context::function_id;
pub use description::Description;
pub(crate) use runtime::EventFilter;
pub use runtime::{Runtime, Session};
pub(crate) use uses::Uses;
