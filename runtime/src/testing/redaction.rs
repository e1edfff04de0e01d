use jiff::Timestamp;

use super::compare::{assert_same_json, succeed};
use super::envelope;
use super::prose::{phrase, tell};
use crate::model::envelope::Envelope;
use crate::model::erasure::{Erased, Subjects};
use crate::model::event::Event;
use crate::model::payload::Payload;
use crate::model::tenant::Tenant;

/// Starts the specification of a redaction, while the aggregate `id` of this type is being erased.
pub fn redaction<F>(redact: F, aggregate: &str, id: &str) -> RedactionSpec<F> {
    tell("Given", [format!("the {aggregate} {id:?} is being erased")], "");
    let mut subjects = Subjects::default();
    subjects.add(Tenant::default(), aggregate, id);
    RedactionSpec { redact, subjects }
}

/// A redaction under test.
#[must_use = "nothing is checked until `when` and `then`"]
pub struct RedactionSpec<F> {
    redact: F,
    subjects: Subjects,
}

impl<F> RedactionSpec<F> {
    /// Redacts `event`, which happened to the aggregate `id`.
    #[track_caller]
    pub fn when<E: Event>(self, id: &str, event: E) -> Redacted<E>
    where
        F: Fn(&mut Envelope<E>, &Erased),
    {
        tell("When", [format!("{id:?} has {}", phrase(&event))], "");
        let stored = succeed("writing the event", Payload::encode(&event));
        let (mut event, tenant) = (envelope(id, Timestamp::UNIX_EPOCH, event), Tenant::default());
        let erased = Erased::new(&self.subjects, &tenant);
        (self.redact)(&mut event, &erased);
        let left = if erased.has_matched() { stored.replaced_by(&event.data) } else { Ok(stored) };
        Redacted(succeed("redacting the event", left.and_then(|it| it.decode())))
    }
}

/// What a redaction has left of an event, which has yet to be checked.
#[must_use = "nothing is checked until `then`"]
pub struct Redacted<E>(E);

impl<E: Event> Redacted<E> {
    /// Expects exactly this event.
    #[track_caller]
    pub fn then(self, event: E) {
        assert_same_json("event", &event, &self.0);
        tell("Then", [format!("what is left is {}", phrase(&event))], "");
    }
}
