use jiff::Timestamp;

use super::compare::assert_same_json;
use super::envelope;
use crate::model::aggregate::Target;
use crate::model::commands::Commands;
use crate::model::event::Envelope;

/// Starts the specification of a workflow.
pub fn workflow<F>(workflow: F) -> WorkflowSpec<F> {
    WorkflowSpec { workflow, now: Timestamp::UNIX_EPOCH }
}

/// A workflow under test.
#[must_use = "nothing is checked until `when` and `then`"]
pub struct WorkflowSpec<F> {
    workflow: F,
    now: Timestamp,
}

impl<F> WorkflowSpec<F> {
    /// Sets the time of the event.
    pub fn at(self, now: Timestamp) -> Self {
        Self { now, ..self }
    }

    /// Delivers `event`, which happened to the aggregate `id`.
    pub fn when<E, A: Target>(self, id: &str, event: E) -> Answered<A>
    where
        F: Fn(&Envelope<E>) -> Commands<A>,
    {
        Answered((self.workflow)(&envelope(id, self.now, event)))
    }
}

/// A workflow's answer that has yet to be checked.
#[must_use = "nothing is checked until `then`"]
pub struct Answered<A: Target>(Commands<A>);

impl<A: Target> Answered<A> {
    /// Expects exactly these commands and compensations.
    #[track_caller]
    pub fn then(self, commands: Commands<A>) {
        assert_same_json("commands", &commands.0, &self.0.0);
    }
}
