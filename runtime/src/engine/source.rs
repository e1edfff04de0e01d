//! Which events in the log a Rust type stands for.

use std::any::TypeId;
use std::collections::{BTreeMap, BTreeSet};

use crate::model::error::{Error, Result};
use crate::model::event::Event;
use crate::model::json::short_name;
use crate::model::recorded::Recorded;

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub(super) struct EventType {
    id: TypeId,
    pub name: &'static str,
}

impl EventType {
    pub fn of<E: Event>() -> Self {
        Self { id: TypeId::of::<E>(), name: short_name::<E>() }
    }
}

#[derive(Debug, Clone, Copy)]
pub(super) struct Source {
    pub event: EventType,
    /// Another context, or `None` for this one.
    pub context: Option<&'static str>,
    pub aggregate: &'static str,
    pub types: &'static [&'static str],
    /// A contract takes only its `types`. An aggregate's own enum takes every event, so that one
    /// it cannot read is an error and is never skipped.
    pub is_contract: bool,
}

#[derive(Debug, Clone, Default)]
pub(super) struct Sources(pub Vec<Source>);

impl Sources {
    pub fn matches(&self, event: &Recorded) -> bool {
        self.0.iter().any(|source| {
            event.aggregate == source.aggregate
                && event.origin.as_deref() == source.context
                && (!source.is_contract || source.types.contains(&event.kind()))
        })
    }

    /// The sources of `event`, which `user` reads.
    pub fn of(&self, event: EventType, user: &str) -> Result<Self> {
        let found: Vec<_> = self.0.iter().copied().filter(|source| source.event == event).collect();
        if found.is_empty() {
            return Err(Error::Setup(format!(
                "{user} reads `{0}`, which nothing here provides; register its aggregate or, \
                 if it is a contract, add `.subscribe::<{0}>()`",
                event.name
            )));
        }
        Ok(Self(found))
    }

    /// Checks the contracts on this context's own events against what its aggregates emit.
    pub fn check_local_contracts(&self) -> Result {
        let local = || self.0.iter().filter(|source| source.context.is_none());
        for contract in local().filter(|source| source.is_contract) {
            let own = local().find(|own| !own.is_contract && own.aggregate == contract.aggregate);
            let emitted = own.map_or(&[][..], |own| own.types);
            if let Some(missing) = contract.types.iter().find(|kind| !emitted.contains(kind)) {
                return Err(Error::Setup(format!(
                    "the contract `{}` lists `{missing}`, which no aggregate named `{}` emits",
                    contract.event.name, contract.aggregate
                )));
            }
        }
        Ok(())
    }

    /// For each other context, the types wanted of it, as `aggregate/Type`.
    pub fn upstreams(&self) -> BTreeMap<&'static str, BTreeSet<String>> {
        let mut upstreams = BTreeMap::<_, BTreeSet<_>>::new();
        for Source { context, aggregate, types, .. } in &self.0 {
            if let Some(context) = context {
                let types = types.iter().map(|kind| format!("{aggregate}/{kind}"));
                upstreams.entry(*context).or_default().extend(types);
            }
        }
        upstreams
    }
}
