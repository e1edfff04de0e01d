use std::ops::Deref;

use jiff::Timestamp;
use serde::Serialize;

use super::aggregate::{Aggregate, State};
use super::claim::{Claim, ClaimStatus, Claimed};
use super::error::{Error, Rejection, Result, guarded};
use super::json;
use super::limits::{DECISION_BYTES, check_size};
use super::meta::Meta;
use super::other::{Lent, Other};
use super::payload::Payload;
use super::sender::Answer;

/// One aggregate while it decides on one command. It dereferences to the current state.
pub struct Decision<'a, S> {
    state: &'a mut S,
    aggregate: &'static str,
    given: Circumstances<'a>,
    made: Decided,
    fault: Option<Error>,
}

/// All that a decision may depend on, besides the state and the command.
pub(crate) struct Circumstances<'a> {
    pub id: &'a str,
    pub now: Timestamp,
    pub meta: &'a Meta,
    pub claim_status: ClaimStatus,
    /// The events of these stay with them.
    pub others: &'a [Lent],
}

/// What an accepted command amounts to.
#[derive(Default)]
pub(crate) struct Decided {
    pub events: Vec<Payload>,
    pub answer: Answer,
    pub claims: Vec<Claim>,
}

/// A command that was rejected, or whose decision failed.
pub(crate) struct Refused {
    pub error: Error,
    /// The state holds events that will never be committed, and must be loaded again.
    pub state_spoiled: bool,
}

impl<'a, S: State> Decision<'a, S> {
    /// Records that `event` happened, and applies it to the state at once.
    pub fn emit(&mut self, event: S::Event) {
        match Payload::encode(&event) {
            Ok(payload) => {
                self.made.events.push(payload);
                self.state.apply(&event);
            }
            Err(fault) => self.fault = Some(fault),
        }
    }

    /// Says in words why the decision went this way. The note goes into the reply.
    pub fn explain(&mut self, note: impl Into<String>) {
        self.made.answer.notes.push(note.into());
    }

    /// Gives the caller a value, which [`Reply::value`](crate::Reply::value) or
    /// [`Rejection::value`] reads. A repeat with the same key gets it too.
    pub fn reply(&mut self, value: impl Serialize) {
        match json::write(&value) {
            Ok(json) => self.made.answer.value = Some(json.into()),
            Err(fault) => self.fault = Some(fault),
        }
    }

    /// Another aggregate, to look at and to emit events on.
    ///
    /// # Panics
    /// If [`Aggregate::involves`] did not list it, or the decision has it in hand already. That
    /// fails the command and nothing else.
    pub fn other<A: Aggregate>(&self, id: impl AsRef<str>) -> Other<'a, A::State> {
        Other::find(self.given.others, A::NAME, id.as_ref())
    }

    /// Takes `claim` if it is free. [`Aggregate::claims`] must have listed its identity.
    pub fn claim(&mut self, claim: Claim) -> Claimed {
        match self.given.claim_status.get_mut(&claim.identity) {
            Some(Some(value)) if *value == claim.value => Claimed::Repeat,
            Some(Some(_)) => Claimed::Conflict,
            Some(free) => {
                *free = Some(claim.value);
                self.made.claims.push(claim);
                Claimed::New
            }
            None => {
                let advice = "the decision took a claim that `Aggregate::claims` did not list";
                self.fault = Some(Error::failed(advice));
                Claimed::Conflict
            }
        }
    }

    /// The aggregate's id.
    pub fn id(&self) -> &'a str {
        self.given.id
    }

    /// The time on the context's clock. The emitted events carry it, unless the clock has stepped
    /// back: then they carry the time of the aggregate's last event.
    pub fn now(&self) -> Timestamp {
        self.given.now
    }

    /// An entry of the command's metadata, such as `user`. The emitted events carry all of it.
    pub fn meta(&self, name: &str) -> Option<&'a str> {
        self.given.meta.get(name)
    }

    /// The aggregate, as `type/id`.
    pub(crate) fn name(&self) -> String {
        format!("{}/{}", self.aggregate, self.id())
    }

    pub(crate) fn run<A: Aggregate<State = S>>(
        aggregate: &A,
        command: A::Command,
        state: &'a mut S,
        given: Circumstances<'a>,
    ) -> Result<Decided, Refused> {
        let mut it =
            Self { state, aggregate: A::NAME, given, made: Decided::default(), fault: None };
        let verdict = guarded(|| aggregate.decide(command, &mut it));
        let Self { mut made, mut fault, given, .. } = it;
        let (state_spoiled, mut bytes) = (!made.events.is_empty(), made.bytes());
        for other in given.others {
            let mut changes = other.changes.borrow_mut();
            made.answer.other_events += changes.events.len() as u64;
            // Each aggregate's part of the commit has the metadata again.
            bytes += bytes_of(&changes.events) + given.meta.bytes();
            fault = fault.or(changes.fault.take());
        }
        if !made.has_events() {
            made.claims.clear();
        }
        let size = check_size("what the command would commit", bytes, DECISION_BYTES);
        let error = match (fault, size.and(verdict)) {
            (None, Ok(Ok(()))) => return Ok(made),
            (Some(fault), _) | (None, Err(fault)) => fault,
            (None, Ok(Err(rejection))) => {
                let Answer { notes, value, .. } = made.answer;
                Rejection { notes, value, ..rejection }.into()
            }
        };
        Err(Refused { error, state_spoiled })
    }
}

impl Decided {
    pub fn has_events(&self) -> bool {
        !self.events.is_empty() || self.answer.other_events > 0
    }

    fn bytes(&self) -> usize {
        bytes_of(&self.events) + self.answer.bytes() + size_of_val(self.claims.as_slice())
    }
}

fn bytes_of(events: &[Payload]) -> usize {
    events.iter().map(|event| event.json().len()).sum()
}

impl<S> Deref for Decision<'_, S> {
    type Target = S;

    fn deref(&self) -> &S {
        self.state
    }
}
