//! The aggregates that a command involves besides its own.

use std::any::Any;
use std::cell::{RefCell, RefMut};
use std::ops::Deref;

use itertools::Itertools;

use super::Text;
use super::aggregate::{Aggregate, State};
use super::error::{Error, Result, guarded};
use super::json::short_name;
use super::limits::{ID_BYTES, INVOLVED_AGGREGATES, check_text};
use super::payload::Payload;

/// An aggregate or a unique value that a command lists in [`Aggregate::involves`].
#[derive(Debug, Clone, PartialEq, Eq, Hash)]
pub struct Involved {
    pub(crate) aggregate: &'static str,
    pub(crate) id: Text,
}

impl Involved {
    /// The aggregate of type `A` with this `id`, in the command's tenant.
    pub fn other<A: Aggregate>(id: impl AsRef<str>) -> Self {
        Self { aggregate: A::NAME, id: id.as_ref().into() }
    }

    /// What `command` involves, each once, without the aggregate `id` that it is addressed to.
    pub(crate) fn list<A: Aggregate>(
        aggregate: &A,
        id: &str,
        command: &A::Command,
        state: &A::State,
    ) -> Result<Vec<Self>> {
        let mut listed = guarded(|| aggregate.involves(command, state))?;
        listed.retain(|other| other.aggregate != A::NAME || other.id != id);
        if listed.len() > 1 {
            listed = listed.into_iter().unique().collect();
        }
        if let count @ TOO_MANY.. = listed.len() {
            return Err(Error::TooLarge(format!(
                "the command involves {count} other aggregates; the limit is {INVOLVED_AGGREGATES}"
            )));
        }
        for Self { aggregate, id } in &listed {
            if !A::INVOLVES.contains(aggregate) {
                let name = short_name::<A>();
                return Err(Error::failed(format!(
                    "`{name}` involves `{aggregate}`, which `{name}::INVOLVES` does not name"
                )));
            }
            check_text(aggregate, id, ID_BYTES)?;
        }
        Ok(listed)
    }
}

const TOO_MANY: usize = INVOLVED_AGGREGATES + 1;

/// An involved aggregate's state, for the length of one decision.
pub(crate) struct Lent {
    pub involved: Involved,
    pub changes: RefCell<Changes>,
}

pub(crate) struct Changes {
    pub state: Box<dyn Any>,
    pub events: Vec<Payload>,
    pub fault: Option<Error>,
}

impl Lent {
    pub fn new(involved: Involved, state: Box<dyn Any>) -> Self {
        Self { involved, changes: RefCell::new(Changes { state, events: Vec::new(), fault: None }) }
    }
}

/// Another aggregate, while a command decides on it. It dereferences to the current state.
pub struct Other<'a, S> {
    id: &'a str,
    changes: RefMut<'a, Changes>,
    state: std::marker::PhantomData<S>,
}

impl<'a, S: State> Other<'a, S> {
    /// Records that `event` happened to it, and applies that to its state at once.
    pub fn emit(&mut self, event: S::Event) {
        let Changes { state, events, fault } = &mut *self.changes;
        match Payload::encode(&event) {
            Ok(payload) => {
                events.push(payload);
                state.downcast_mut::<S>().expect(CHECKED).apply(&event);
            }
            Err(error) => *fault = Some(error),
        }
    }

    /// Its id.
    pub fn id(&self) -> &'a str {
        self.id
    }

    pub(crate) fn find(all: &'a [Lent], aggregate: &str, id: &str) -> Self {
        let is_it = |lent: &&Lent| lent.involved.aggregate == aggregate && lent.involved.id == id;
        let Some(Lent { involved, changes }) = all.iter().find(is_it) else {
            panic!(
                "{aggregate} {id:?} is not at hand: list it in `involves`, and name its type in \
                 `INVOLVES`. The aggregate that a command is addressed to is never another"
            )
        };
        let Ok(changes) = changes.try_borrow_mut() else {
            panic!("the decision has {aggregate} {id:?} in hand already")
        };
        assert!(changes.state.is::<S>(), "another type is registered as `{aggregate}`");
        Self { id: &involved.id, changes, state: std::marker::PhantomData }
    }
}

const CHECKED: &str = "`find` has checked the type";

impl<S: State> Deref for Other<'_, S> {
    type Target = S;

    fn deref(&self) -> &S {
        self.changes.state.downcast_ref().expect(CHECKED)
    }
}
