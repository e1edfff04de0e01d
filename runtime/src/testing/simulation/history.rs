//! All that the contexts have committed, one commit at a time.

use std::any::Any;
use std::cell::RefCell;
use std::collections::{BTreeMap, BTreeSet};
use std::rc::Rc;

use crate::model::aggregate::{Aggregate, EventOf, State};
use crate::model::error::{Error, Result};
use crate::model::hash::Digest;
use crate::model::recorded::Recorded;
use crate::model::tenant::{Address, Tenant};
use crate::store::record::{Commit, Stream};

/// The contexts of a [`Simulation`](super::Simulation) just after one commit.
///
/// Each method panics if it is given the name of no context.
#[derive(Default)]
pub struct History {
    contexts: Vec<(&'static str, Log)>,
    /// The context of the last commit, and how many events it had before.
    last: (usize, usize),
    /// Whether more parts of the last commit are to come.
    is_partial: bool,
}

#[derive(Default)]
struct Log {
    events: Vec<Recorded>,
    streams: BTreeMap<Stream, Folded>,
    keys: BTreeSet<Digest>,
}

#[derive(Default)]
struct Folded {
    /// The indexes of the stream's events.
    events: Vec<usize>,
    /// The state that was last asked for, and its version.
    state: RefCell<Option<(Rc<dyn Any>, usize)>>,
}

impl History {
    /// The context that has just committed, and the events of that commit.
    pub fn last_commit(&self) -> (&str, &[Recorded]) {
        let (name, log) = &self.contexts[self.last.0];
        (name, &log.events[self.last.1..])
    }

    /// The events of `context` so far.
    pub fn events(&self, context: &str) -> &[Recorded] {
        &self.log(context).events
    }

    /// The state of one aggregate of `context`. One with no events has the default state.
    pub fn state<A: Aggregate>(&self, context: &str, id: &str) -> Result<Rc<A::State>> {
        self.state_in::<A>(context, None, id)
    }

    /// As [`state`](Self::state), in a tenant. `None` is the default one.
    pub fn state_in<A: Aggregate>(
        &self,
        context: &str,
        tenant: Option<&str>,
        id: &str,
    ) -> Result<Rc<A::State>> {
        let (log, tenant) = (self.log(context), tenant.map(Tenant::named).unwrap_or_default());
        let folded = log.streams.get(&Stream::new(A::NAME, Address { tenant, id: id.into() }));
        folded.map_or_else(|| Ok(Rc::default()), |folded| folded.state::<A>(&log.events))
    }

    /// The state of each aggregate of type `A` in `context` that has events, by id.
    pub fn states<A: Aggregate>(&self, context: &str) -> Result<BTreeMap<&str, Rc<A::State>>> {
        self.states_in::<A>(context, None)
    }

    /// As [`states`](Self::states), in a tenant. `None` is the default one.
    pub fn states_in<A: Aggregate>(
        &self,
        context: &str,
        tenant: Option<&str>,
    ) -> Result<BTreeMap<&str, Rc<A::State>>> {
        let log = self.log(context);
        let is_wanted = |it: &Stream| it.aggregate == A::NAME && it.tenant.name() == tenant;
        let streams = log.streams.iter().filter(|(stream, _)| is_wanted(stream));
        streams
            .map(|(stream, folded)| Ok((stream.id.as_str(), folded.state::<A>(&log.events)?)))
            .collect()
    }

    pub(super) fn add_context(&mut self, name: &'static str) {
        self.contexts.push((name, Log::default()));
    }

    pub(super) fn all_events(&self) -> impl Iterator<Item = &Recorded> {
        self.contexts.iter().flat_map(|(_, log)| &log.events)
    }

    /// Adds a commit of the context with this `number`. It fails if the commit breaks a promise of
    /// the engine.
    pub(super) fn add(&mut self, number: usize, commit: Commit) -> Result {
        let (context, log) = &mut self.contexts[number];
        let (stream, continues) = (commit.stream.clone(), commit.continues);
        let broken = |what: &str| Err(Error::failed(format!("in `{context}`, {stream} {what}")));
        if commit.receipt.as_ref().is_some_and(|receipt| !log.keys.insert(receipt.key)) {
            return broken("has run one idempotency key twice");
        }
        let earlier = log.streams.get(&commit.stream).map_or(&[][..], |folded| &folded.events);
        if commit.version != (earlier.len() + commit.events.len()) as u64 {
            return broken("has decided a command on a stale state");
        }
        if earlier.last().is_some_and(|at| commit.time < log.events[*at].time.as_microsecond()) {
            return broken("has gone back in time");
        }
        let before = log.events.len();
        if !commit.events.is_empty() {
            let folded = log.streams.entry(commit.stream.clone()).or_default();
            folded.events.extend(before..before + commit.events.len());
            log.events.extend(commit.into_events(before as u64));
        }
        if !std::mem::replace(&mut self.is_partial, continues) {
            self.last = (number, before);
        }
        Ok(())
    }

    pub(super) fn is_partial(&self) -> bool {
        self.is_partial
    }

    fn log(&self, context: &str) -> &Log {
        let found = self.contexts.iter().find(|(name, _)| *name == context);
        &found.unwrap_or_else(|| panic!("the simulation has no context `{context}`")).1
    }
}

impl Folded {
    /// Goes on from the last state, unless a caller still has that one.
    fn state<A: Aggregate>(&self, events: &[Recorded]) -> Result<Rc<A::State>> {
        let cached = self
            .state
            .take()
            .and_then(|(state, version)| Some((state.downcast::<A::State>().ok()?, version)));
        let state = match cached {
            Some((state, version)) if version == self.events.len() => state,
            cached => {
                let own =
                    cached.and_then(|(state, version)| Some((Rc::into_inner(state)?, version)));
                let (mut state, version) = own.unwrap_or_default();
                for at in &self.events[version..] {
                    state.apply(&events[*at].decode::<EventOf<A>>()?.data);
                }
                Rc::new(state)
            }
        };
        self.state.replace(Some((state.clone(), self.events.len())));
        Ok(state)
    }
}
