//! The other aggregates in a specification.

use std::any::Any;
use std::collections::HashMap;

use super::compare::succeed;
use super::prose::{phrase, tell};
use crate::model::aggregate::{Aggregate, EventOf, State};
use crate::model::other::{Involved, Lent};
use crate::model::payload::Payload;
use crate::model::unique::{UNIQUE, Unique};

type Fold = fn(&[Payload]) -> Box<dyn Any>;

#[derive(Default)]
pub(super) struct Others(HashMap<Involved, (Fold, Vec<Payload>)>);

impl Others {
    #[track_caller]
    pub fn add<A: Aggregate>(&mut self, id: &str, history: impl IntoIterator<Item = EventOf<A>>) {
        let events = history.into_iter().map(|event| Payload::encode(&event)).collect();
        let events: Vec<_> = succeed("storing the given events", events);
        self.0.entry(Involved::other::<A>(id)).or_insert((fold::<A>, Vec::new())).1.extend(events);
    }

    pub fn extend(&mut self, other: Involved, events: Vec<Payload>) {
        self.0.entry(other).and_modify(|known| known.1.extend(events));
    }

    #[track_caller]
    pub fn lend(&mut self, involved: Vec<Involved>) -> Vec<Lent> {
        let mut lent = Vec::new();
        for other in involved {
            let Involved { aggregate, id } = &other;
            if *aggregate == UNIQUE {
                self.add::<Unique>(id, []);
            }
            let Some((fold, history)) = self.0.get(&other) else {
                panic!("the command involves {aggregate} {id:?}; give it a past with `.other(…)`")
            };
            if *aggregate != UNIQUE {
                let events = history.iter().flat_map(|it| it.json().parse::<serde_json::Value>());
                let told = events.map(|event| format!("{id:?} has {}", phrase(&event)));
                tell("Where", told, &format!("{id:?} is a new {aggregate}"));
            }
            lent.push(Lent::new(other, fold(history)));
        }
        lent
    }
}

fn fold<A: Aggregate>(history: &[Payload]) -> Box<dyn Any> {
    let mut state = A::State::default();
    history.iter().for_each(|event| state.apply(&succeed("reading events", event.decode())));
    Box::new(state)
}
