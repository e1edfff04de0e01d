//! A unique value is a built-in aggregate, which a command involves like any other.

use serde::{Deserialize, Serialize};

use super::Text;
use super::aggregate::{Aggregate, State};
use super::decision::Decision;
use super::error::Rejection;
use super::hash::digest;
use super::other::Involved;

/// Stands for unique values in [`Aggregate::INVOLVES`]. It is also the aggregate name that their
/// events have in the log.
pub const UNIQUE: &str = "unique-value";

pub(crate) struct Unique;

#[derive(PartialEq, Serialize, Deserialize)]
pub(crate) enum UniqueCommand {
    /// Frees the value of a subject that is being erased.
    Release { by: String },
}

#[derive(Debug, Default, PartialEq, Serialize, Deserialize)]
pub(crate) struct Reservation {
    /// The aggregate that has the value, as `type/id`.
    pub holder: Option<String>,
}

#[derive(Debug, PartialEq, Serialize, Deserialize)]
pub(crate) enum UniqueEvent {
    Reserved { by: String },
    Released { by: String },
}

impl State for Reservation {
    type Event = UniqueEvent;

    fn apply(&mut self, event: &UniqueEvent) {
        self.holder = match event {
            UniqueEvent::Reserved { by } => Some(by.clone()),
            UniqueEvent::Released { .. } => None,
        };
    }
}

impl Aggregate for Unique {
    const NAME: &str = UNIQUE;
    type State = Reservation;
    type Command = UniqueCommand;

    fn decide(
        &self,
        UniqueCommand::Release { by }: UniqueCommand,
        it: &mut Decision<Reservation>,
    ) -> Result<(), Rejection> {
        if it.holder.as_ref() == Some(&by) {
            it.emit(UniqueEvent::Released { by });
        }
        Ok(())
    }

    fn is_internal(_: &UniqueCommand) -> bool {
        true
    }
}

impl Involved {
    /// A `value` that one aggregate in the tenant at a time can [reserve](Decision::reserve) as its
    /// `kind`, such as `"email"`. Values are compared exactly, so fold their case first.
    pub fn unique(kind: &str, value: &str) -> Self {
        Self { aggregate: UNIQUE, id: id_of(kind, value) }
    }
}

impl<S: State> Decision<'_, S> {
    /// Takes a unique value for this aggregate, unless it has it already. If another has it, the
    /// rejection's code is the `kind` and `-taken`. [`Aggregate::involves`] must have listed it.
    pub fn reserve(&mut self, kind: &str, value: &str) -> Result<(), Rejection> {
        let (mut unique, by) = (self.other::<Unique>(id_of(kind, value)), self.name());
        match &unique.holder {
            None => unique.emit(UniqueEvent::Reserved { by }),
            Some(holder) if *holder == by => {}
            Some(_) => {
                Err(Rejection::new(format!("{kind}-taken"), format!("this {kind} is taken")))?
            }
        }
        Ok(())
    }

    /// Frees a unique value, if this aggregate has it. [`Aggregate::involves`] must have listed it.
    pub fn release(&mut self, kind: &str, value: &str) {
        let (mut unique, by) = (self.other::<Unique>(id_of(kind, value)), self.name());
        if unique.holder.as_ref() == Some(&by) {
            unique.emit(UniqueEvent::Released { by });
        }
    }
}

/// The id has a hash and not the value, which is often personal and can have any length.
fn id_of(kind: &str, value: &str) -> Text {
    compact_str::format_compact!("{kind}:{:032x}", digest(&[b"v", value.as_bytes()]))
}
