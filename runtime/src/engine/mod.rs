//! The actors of a context. Each folder uses only those above it in this list.
//!
//! | Folder | Job |
//! |---|---|
//! | `actor/` | Mailboxes, supervision, timers and back-off |
//! | `log/` | Reading the log, committing to it, and the clock |
//! | `command/` | A command's path: bus, middleware, handler, shard |
//! | `subscribe/` | The runner, and the views, reactions, sinks and upstreams that it runs |
//! | `process.rs` | Processes on their timers |
//! | `publish/` | What other contexts and replicas pull from this one |
//! | `placement/` | Which node runs each shard and subscriber |
//! | `erase/` | Taking personal data out of the log, and out of all that derives from it |
//! | `wiring/` | `Context`, start-up and `Runtime` |

mod actor;
pub(crate) mod command;
pub(crate) mod domain_calls;
pub(crate) mod erase;
pub(crate) mod histogram;
pub(crate) mod log;
pub(crate) mod placement;
mod process;
pub(crate) mod publish;
pub(crate) mod settings;
pub(crate) mod status;
pub(crate) mod subscribe;
pub(crate) mod wiring;
