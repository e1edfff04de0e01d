use std::collections::BTreeMap;

use jiff::Timestamp;
use serde::Serialize;

use super::compare::{assert_same, assert_same_json, succeed};
use super::others::Others;
use super::prose::{phrase, tell};
use crate::model::aggregate::{Aggregate, EventOf, State};
use crate::model::claim::Claim;
use crate::model::decision::{Circumstances, Decided, Decision};
use crate::model::error::{Error, Result};
use crate::model::hash::Digest;
use crate::model::meta::Meta;
use crate::model::other::Involved;
use crate::model::payload::Payload;
use crate::model::unique::{Unique, UniqueEvent};

/// Starts the specification of an aggregate whose past is `history`.
///
/// Its id is `"id"` and the time is the Unix epoch, unless set otherwise.
#[track_caller]
pub fn given<A: Aggregate>(
    aggregate: A,
    history: impl IntoIterator<Item = EventOf<A>>,
) -> Given<A> {
    let history = history.into_iter().map(|event| Payload::encode(&event)).collect();
    Given {
        aggregate,
        id: "id".into(),
        now: Timestamp::UNIX_EPOCH,
        history: succeed("storing the given events", history),
        taken: BTreeMap::new(),
        meta: Meta::default(),
        others: Others::default(),
    }
}

/// An aggregate with a past.
#[must_use = "nothing is checked until `when` and `then`"]
pub struct Given<A: Aggregate> {
    aggregate: A,
    id: String,
    now: Timestamp,
    history: Vec<Payload>,
    taken: BTreeMap<Digest, u64>,
    meta: Meta,
    others: Others,
}

impl<A: Aggregate> Given<A> {
    /// Sets the aggregate's id.
    pub fn id(self, id: &str) -> Self {
        Self { id: id.into(), ..self }
    }

    /// Sets the clock.
    pub fn at(self, now: Timestamp) -> Self {
        Self { now, ..self }
    }

    /// Adds metadata to the commands that follow.
    pub fn meta(mut self, name: &str, value: &str) -> Self {
        self.meta.set(name, value);
        self
    }

    /// Gives another aggregate a past. Each one that a command involves needs this, even if its
    /// `history` is empty.
    #[track_caller]
    pub fn other<B: Aggregate>(
        mut self,
        id: &str,
        history: impl IntoIterator<Item = EventOf<B>>,
    ) -> Self {
        self.others.add::<B>(id, history);
        self
    }

    /// Says that another aggregate has reserved a unique value.
    pub fn taken(self, kind: &str, value: &str) -> Self {
        self.reserved_by(kind, value, "another".into())
    }

    /// Says that this aggregate has reserved a unique value. Set its [`id`](Self::id) first.
    pub fn holding(self, kind: &str, value: &str) -> Self {
        let by = format!("{}/{}", A::NAME, self.id);
        self.reserved_by(kind, value, by)
    }

    fn reserved_by(self, kind: &str, value: &str, by: String) -> Self {
        self.other::<Unique>(&Involved::unique(kind, value).id, [UniqueEvent::Reserved { by }])
    }

    /// Marks claims as taken by earlier commands.
    pub fn claimed(mut self, claims: impl IntoIterator<Item = Claim>) -> Self {
        self.taken.extend(claims.into_iter().map(|claim| (claim.identity, claim.value)));
        self
    }

    /// Lets the aggregate decide on `command`.
    #[track_caller]
    pub fn when(mut self, command: A::Command) -> Outcome<A> {
        tell("Given", decode::<A>(&self.history).iter().map(phrase), &format!("a new {}", A::NAME));
        tell("When", [format!("asked to {}", phrase(&command))], "");
        let listed = self.aggregate.claims(&command).into_iter();
        let claim_status =
            listed.map(|claim| (claim.identity, self.taken.get(&claim.identity).copied()));
        let mut state = self.state();
        let involved = Involved::list(&self.aggregate, &self.id, &command, &state);
        let (lent, claim_status) =
            (self.others.lend(involved.clone().unwrap_or_default()), claim_status.collect());
        let given = Circumstances {
            id: &self.id,
            now: self.now,
            meta: &self.meta,
            claim_status,
            others: &lent,
        };
        let verdict = involved.and_then(|_| {
            Decision::run(&self.aggregate, command, &mut state, given).map_err(|it| it.error)
        });
        let emitted = lent.into_iter().map(|it| (it.involved, it.changes.into_inner().events));
        Outcome { given: self, verdict, unchecked: emitted.filter(|it| !it.1.is_empty()).collect() }
    }

    #[track_caller]
    fn state(&self) -> A::State {
        let mut state = A::State::default();
        decode::<A>(&self.history).iter().for_each(|event| state.apply(event));
        state
    }
}

/// A decision that has yet to be checked.
#[must_use = "nothing is checked until `then` or `rejects`"]
pub struct Outcome<A: Aggregate> {
    given: Given<A>,
    verdict: Result<Decided>,
    /// The events of other aggregates that no expectation has covered yet.
    unchecked: Vec<(Involved, Vec<Payload>)>,
}

impl<A: Aggregate> Outcome<A> {
    /// Expects exactly these events on another aggregate. [`then`](Self::then) must follow.
    #[track_caller]
    pub fn then_other<B: Aggregate>(
        mut self,
        id: &str,
        events: impl IntoIterator<Item = EventOf<B>>,
    ) -> Self {
        let actual = decode::<B>(&self.check_off(Involved::other::<B>(id)));
        assert_same(&format!("events of {} {id:?}", B::NAME), &Vec::from_iter(events), &actual);
        tell(
            "Then",
            actual.iter().map(|it| format!("{id:?} has {}", phrase(it))),
            "nothing happens",
        );
        self
    }

    /// Expects a unique value to be reserved. [`then`](Self::then) must follow.
    #[track_caller]
    pub fn reserves(self, kind: &str, value: &str) -> Self {
        self.then_unique(kind, value, "reserved", |by| UniqueEvent::Reserved { by })
    }

    /// Expects a unique value to be released. [`then`](Self::then) must follow.
    #[track_caller]
    pub fn releases(self, kind: &str, value: &str) -> Self {
        self.then_unique(kind, value, "released", |by| UniqueEvent::Released { by })
    }

    #[track_caller]
    fn then_unique(
        mut self,
        kind: &str,
        value: &str,
        verb: &str,
        event: fn(String) -> UniqueEvent,
    ) -> Self {
        let actual = decode::<Unique>(&self.check_off(Involved::unique(kind, value)));
        let expected = vec![event(format!("{}/{}", A::NAME, self.given.id))];
        assert_same(&format!("events of the {kind} {value:?}"), &expected, &actual);
        tell("Then", [format!("the {kind} {value:?} is {verb}")], "");
        self
    }

    /// The events that `other` got, which become part of its past.
    #[track_caller]
    fn check_off(&mut self, other: Involved) -> Vec<Payload> {
        succeed("the command", self.verdict.as_ref().map(drop).map_err(Error::clone));
        let found = self.unchecked.extract_if(.., |it| it.0 == other).next();
        let events = found.map(|it| it.1).unwrap_or_default();
        self.given.others.extend(other, events.clone());
        events
    }

    /// Expects exactly these events, and none on another aggregate that was not expected above.
    /// `then([])` expects the command to do nothing.
    #[track_caller]
    pub fn then(self, events: impl IntoIterator<Item = EventOf<A>>) -> Then<A> {
        let decided = succeed("the command", self.verdict);
        if let Some((Involved { aggregate, id }, events)) = self.unchecked.first() {
            let events = Vec::from_iter(events.iter().map(Payload::json));
            panic!(
                "{aggregate} {id:?} also got {}; expect that with `then_other`, `reserves` or `releases`",
                events.join(", ")
            );
        }
        assert_same("events", &Vec::from_iter(events), &decode::<A>(&decided.events));
        let notes = decided.answer.notes.iter().map(|note| format!("it explains: {note}"));
        tell(
            "Then",
            decode::<A>(&decided.events).iter().map(phrase).chain(notes),
            "nothing happens",
        );
        let mut given = self.given.claimed(decided.claims);
        given.history.extend(decided.events);
        Then { given, words: decided.answer.notes, value: decided.answer.value }
    }

    /// Expects a rejection with this code.
    #[track_caller]
    pub fn rejects(self, code: &str) -> Then<A> {
        match self.verdict {
            Err(Error::Rejected(rejection)) if rejection.code == code => {
                tell("Then", [format!("it refuses: {rejection}")], "");
                let words = [rejection.notes, vec![rejection.message]].concat();
                Then { given: self.given, words, value: rejection.value }
            }
            Err(error) => panic!("expected the rejection `{code}`, but got: {error}"),
            Ok(decided) => {
                let events = decode::<A>(&decided.events);
                panic!("expected the rejection `{code}`, but the command gave {events:#?}")
            }
        }
    }
}

/// A decision that went as expected.
pub struct Then<A: Aggregate> {
    given: Given<A>,
    words: Vec<String>,
    value: Option<Box<str>>,
}

impl<A: Aggregate> Then<A> {
    /// Expects `text` in one of the decision's notes, or in its rejection's message.
    #[track_caller]
    pub fn explains(self, text: &str) -> Self {
        let words = &self.words;
        let found = words.iter().any(|note| note.contains(text));
        assert!(found, "expected an explanation with {text:?}, but the decision said {words:#?}");
        self
    }

    /// Expects the decision to have replied with `value`.
    #[track_caller]
    pub fn replies(self, value: impl Serialize) -> Self {
        let actual = self.value.as_deref().and_then(|json| json.parse::<serde_json::Value>().ok());
        assert_same_json("reply", &Some(value), &actual);
        self
    }

    /// Expects exactly this state.
    #[track_caller]
    pub fn leaves(self, state: A::State) -> Self {
        assert_same("state", &state, &self.given.state());
        self
    }

    /// The resulting state, to check a part of it.
    #[track_caller]
    pub fn state(&self) -> A::State {
        self.given.state()
    }

    /// Goes on from here, with the events and claims so far as the past.
    pub fn and(self) -> Given<A> {
        self.given
    }
}

#[track_caller]
fn decode<A: Aggregate>(events: &[Payload]) -> Vec<EventOf<A>> {
    succeed("reading events", events.iter().map(Payload::decode).collect())
}
