use jiff::Timestamp;

use super::compare::assert_same_json;
use super::envelope;
use super::prose::{phrase, tell};
use crate::model::aggregate::Target;
use crate::model::commands::Commands;
use crate::model::event::{Envelope, Event};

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
    pub fn when<E: Event, A: Target>(self, id: &str, event: E) -> Answered<A>
    where
        F: Fn(&Envelope<E>) -> Commands<A>,
    {
        tell("When", [format!("{id:?} has {}", phrase(&event))], "");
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
        let ask =
            |id: &str, command: &A::Command| format!("{id:?} is asked to {}", phrase(command));
        let steps = commands.0.iter().flat_map(|step| {
            let otherwise = step.if_rejected.as_ref().map(|(id, command)| ask(id, command));
            [
                Some(ask(&step.id, &step.command)),
                otherwise.map(|it| format!("if that is rejected, {it}")),
            ]
        });
        tell("Then", steps.flatten(), "nothing is sent");
    }
}
