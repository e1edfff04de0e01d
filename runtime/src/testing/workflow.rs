use jiff::Timestamp;

use super::compare::assert_same_json;
use super::compare::succeed;
use super::envelope_with;
use super::prose::{phrase, tell};
use crate::model::aggregate::Target;
use crate::model::commands::{Addressed, Commands, Step, Targets};
use crate::model::envelope::Envelope;
use crate::model::event::Event;
use crate::model::json;
use crate::model::meta::Meta;
use serde_json::Value;

/// Starts the specification of a workflow.
pub fn workflow<F>(workflow: F) -> WorkflowSpec<F> {
    WorkflowSpec { workflow, now: Timestamp::UNIX_EPOCH, meta: Meta::default() }
}

/// A workflow under test.
#[must_use = "nothing is checked until `when` and `then`"]
pub struct WorkflowSpec<F> {
    workflow: F,
    now: Timestamp,
    meta: Meta,
}

impl<F> WorkflowSpec<F> {
    /// Sets the time of the event.
    pub fn at(self, now: Timestamp) -> Self {
        Self { now, ..self }
    }

    /// Adds metadata to the event.
    pub fn meta(mut self, name: &str, value: &str) -> Self {
        self.meta.set(name, value);
        self
    }

    /// Delivers `event`, which happened to the aggregate `id`.
    pub fn when<E: Event, A: Target, Also: Targets>(self, id: &str, event: E) -> Answered<A, Also>
    where
        F: Fn(&Envelope<E>) -> Commands<A, Also>,
    {
        tell("When", [format!("{id:?} has {}", phrase(&event))], "");
        Answered((self.workflow)(&envelope_with(id, self.now, &self.meta, event)))
    }
}

/// A workflow's answer that has yet to be checked.
#[must_use = "nothing is checked until `then`"]
pub struct Answered<A: Target, Also: Targets = ()>(Commands<A, Also>);

impl<A: Target, Also: Targets> Answered<A, Also> {
    /// Expects exactly these commands and compensations.
    #[track_caller]
    pub fn then(self, commands: Commands<A, Also>) {
        let as_json =
            |steps| Step::write_all(steps).and_then(|json| json::read::<Value>(json.as_bytes()));
        let expected = succeed("writing the expected commands", as_json(&commands.steps));
        assert_same_json(
            "commands",
            &expected,
            &succeed("writing the commands", as_json(&self.0.steps)),
        );
        let ask = |to: &Addressed<A::Command>| {
            let command =
                to.write().and_then(|(_, (_, json))| json::read::<Value>(json.get().as_bytes()));
            format!("{:?} is asked to {}", to.id, phrase(&command.unwrap_or_default()))
        };
        let steps = commands.steps.iter().flat_map(|step| {
            let otherwise = step.if_rejected.as_ref().map(ask);
            [Some(ask(&step.command)), otherwise.map(|it| format!("if that is rejected, {it}"))]
        });
        tell("Then", steps.flatten(), "nothing is sent");
    }
}
