//! An actor-based runtime for bounded contexts: CQRS with event sourcing.
//!
//! Write an [`Aggregate`], add it to a [`Context`] with its projections, workflows, effects and
//! processes, and [`start`](Context::start) that on a [`Store`]. Specify each block with
//! [`testing`]. The repository's `docs` folder has a tutorial and the manual.
#![warn(missing_docs)]

#[cfg(feature = "cli")]
pub mod cli;
mod engine;
#[cfg(feature = "sinks")]
mod export;
#[cfg(feature = "http")]
pub mod http;
mod model;
mod ops;
mod schema;
mod store;
pub mod testing;

pub use jiff::Timestamp;

pub use model::aggregate::{Aggregate, State, Target};
pub use model::caller::Caller;
pub use model::claim::{Claim, Claimed};
pub use model::commands::{Commands, Targets};
pub use model::decision::Decision;
pub use model::effect::Call;
pub use model::envelope::Envelope;
pub use model::erasure::{Erased, Erasure, ErasureEvent};
pub use model::error::{Error, Failure, Rejection, Result};
pub use model::event::{Contract, Event, EventId};
pub use model::imported::Imported;
pub use model::index::Index;
pub use model::limits;
pub use model::moment::Moment;
pub use model::needs::{Host, Needs};
pub use model::other::{Involved, Other};
pub use model::process::{Interval, Tick, every};
pub use model::publisher::Publisher;
pub use model::reader::{Pages, Reader};
pub use model::recorded::Recorded;
pub use model::rows::Rows;
pub use model::scan::{Item, Page, Scan};
pub use model::sender::{Reply, Request, Sender};
pub use model::sortable::Sortable;
pub use model::trace::Trace;
pub use model::unique::UNIQUE;
pub use model::view::View;

pub use engine::command::Declined;
pub use engine::settings::Settings;
pub use engine::status::{Node, Status, Subscriber, SubscriberKind, SubscriberState};
pub use engine::subscribe::original::Original;
pub use engine::subscribe::reaction::letters::DeadLetter;
pub use engine::subscribe::upstream::Link;
pub use engine::wiring::{Context, Description, Runtime, Session};
#[cfg(feature = "nats")]
pub use export::Relay;
#[cfg(feature = "postgres")]
pub use export::{Sql, SqlView};
pub use ops::metrics::Metrics;
pub use ops::rehearse::{Comparison, Rehearsal};
pub use ops::verify::Verified;
pub use ops::why::Why;
pub use store::Store;
#[cfg(fuzzing)]
pub use store::fuzz::fuzz_decoders;

#[cfg(feature = "mimalloc")]
#[global_allocator]
static ALLOCATOR: mimalloc::MiMalloc = mimalloc::MiMalloc;
