//! Given-when-then for domain code. It needs no async runtime and no store.
//!
//! | To specify | Start with |
//! |---|---|
//! | An aggregate | [`given`] |
//! | A workflow | [`workflow`] |
//! | A projection | [`projection`] |
//! | A process | [`process`] |
//! | A redaction | [`redaction`] |
//!
//! Every expectation is exact: an extra event, command or row fails the test, with a diff. Each
//! specification also prints itself as prose, which `cargo test -- --show-output` shows.
//!
//! [`pin`] guards the shapes of events. With the feature `simulator`, `Simulation` tests whole
//! systems under faults.

mod aggregate;
mod compare;
#[cfg(test)]
mod engine;
mod others;
mod pin;
mod process;
mod projection;
mod prose;
mod redaction;
#[cfg(feature = "simulator")]
mod simulation;
mod workflow;

pub use aggregate::{Given, Outcome, Then, given};
pub use pin::pin;
pub use process::{ProcessSpec, Ticked, process};
pub use projection::{ProjectionSpec, projection};
pub use redaction::{Redacted, RedactionSpec, redaction};
#[cfg(feature = "simulator")]
pub use simulation::{Counterexample, History, Simulated, Simulation, World};
pub use workflow::{Answered, WorkflowSpec, workflow};

pub use crate::store::memory::Fault;

use crate::model::envelope::Envelope;
use crate::model::event::EventId;
use crate::model::meta::Meta;
use crate::model::provenance::Provenance;
use jiff::Timestamp;

/// `data` as the first event of the aggregate `id`, at `time`.
pub fn envelope<E>(id: &str, time: Timestamp, data: E) -> Envelope<E> {
    let (event_id, (tenant, provenance)) = (EventId { run: 0, position: 1 }, Default::default());
    Envelope { data, id: id.into(), version: 1, time, event_id, tenant, provenance }
}

fn envelope_with<E>(id: &str, time: Timestamp, meta: &Meta, data: E) -> Envelope<E> {
    Envelope { provenance: Provenance::new(None, None, meta.clone()), ..envelope(id, time, data) }
}
