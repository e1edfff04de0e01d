//! A running context, for those who embed it. `ops/` adds the tools for operators.

mod erasures;
mod events;
mod operate;
mod read;
mod running;
mod session;
mod settle;

pub(crate) use events::EventFilter;
pub use running::Runtime;
pub(super) use running::{Running, Scheduled};
pub use session::Session;
