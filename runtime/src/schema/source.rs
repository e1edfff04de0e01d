//! Which events in the log a Rust type stands for.

use std::collections::BTreeMap;
use std::sync::Arc;

use itertools::Itertools;

use super::event_type::EventType;
use super::upcast::Upcaster;
use crate::model::envelope::Envelope;
use crate::model::error::{Error, Result};
use crate::model::event::{Contract, Event, types_of};
use crate::model::payload::{HOLDING, Payload};
use crate::model::recorded::Recorded;
use crate::schema::shape::Shape;

/// The events of one aggregate type, as one enum reads them.
#[derive(Clone)]
pub(crate) struct Source {
    pub event: EventType,
    pub shape: fn() -> Shape,
    decode: fn(&Payload) -> Result,
    /// Another context, or `None` for this one.
    pub context: Option<&'static str>,
    pub aggregate: &'static str,
    pub types: &'static [&'static str],
    /// A contract takes only its `types`. An aggregate's own enum takes every event, so that one
    /// it cannot read is an error and is never skipped.
    pub is_contract: bool,
    /// The versions that a contract declares.
    pub versions: &'static [(&'static str, u32)],
    pub upcasters: Vec<Arc<Upcaster>>,
}

impl Source {
    /// All the events of one of this context's aggregate types.
    pub fn own<E: Event>(aggregate: &'static str) -> Result<Self> {
        Ok(Self {
            event: EventType::of::<E>(),
            shape: Shape::of::<E>,
            decode: |payload| payload.decode::<E>().map(drop),
            context: None,
            aggregate,
            types: types_of::<E>()?,
            is_contract: false,
            versions: &[],
            upcasters: Vec::new(),
        })
    }

    /// The contract `E`, as the context `reader` sees it.
    pub fn contract<E: Contract>(reader: &str) -> Result<Self> {
        let context = Some(E::CONTEXT).filter(|context| *context != reader);
        Ok(Self {
            context,
            is_contract: true,
            versions: E::VERSIONS,
            ..Self::own::<E>(E::AGGREGATE)?
        })
    }

    pub fn holds(&self, event: &Recorded) -> bool {
        event.aggregate == self.aggregate && event.origin.as_deref() == self.context
    }

    /// Such as `billing.customer`, or just `customer` in its own context.
    pub fn name(&self) -> String {
        self.context
            .map_or(self.aggregate.into(), |context| format!("{context}.{}", self.aggregate))
    }

    pub fn takes(&self, kind: &str) -> bool {
        !self.is_contract || self.types.contains(&kind)
    }

    /// Whether a stored event may read as one that it takes.
    pub fn may_take(&self, stored: &Payload) -> bool {
        !self.is_contract
            || stored.type_version == HOLDING
            || self.takes(stored.kind())
            || self.upcasters.iter().any(|one| one.kind == stored.kind())
    }

    /// Visits whatever `stored` reads as, if it is of this source.
    pub fn read(&self, stored: &Recorded, mut visit: impl FnMut(&Recorded) -> Result) -> Result {
        if !self.holds(stored) || !self.may_take(&stored.payload) {
            return Ok(());
        }
        self.each(stored, |event| {
            if !self.is_contract || self.takes(event.kind()) { visit(event) } else { Ok(()) }
        })
    }

    pub fn try_reading(&self, stored: &Recorded) -> Result {
        self.read(stored, |event| (self.decode)(&event.payload))
    }

    /// Fails unless an event of an aggregate's own type can be read.
    pub fn check(&self, stored: &Payload) -> Result {
        match self.upcast(stored)? {
            Some(events) => events.iter().try_for_each(self.decode),
            None => (self.decode)(stored),
        }
    }
}

/// Upcasting.
impl Source {
    /// The version of `kind` that the code has: the one after its last upcaster's.
    pub fn version_of(&self, kind: &str) -> u32 {
        let upcast =
            self.upcasters.iter().filter(|one| one.kind == kind).map(|one| one.version + 1);
        let declared = self.versions.iter().filter(|one| one.0 == kind).map(|one| one.1);
        upcast.chain(declared).max().unwrap_or(1)
    }

    pub fn upcaster(&self, kind: &str, version: u32) -> Option<&Upcaster> {
        self.upcasters
            .iter()
            .find(|one| (one.kind, one.version) == (kind, version))
            .map(|one| &**one)
    }

    /// Marks events that the code has just made with their versions.
    pub fn stamp(&self, events: &mut [Payload]) {
        if self.is_versioned() {
            events.iter_mut().for_each(|event| event.type_version = self.version_of(event.kind()));
        }
    }

    /// What a stored event reads as, or `None` if that is the event itself.
    pub fn upcast(&self, stored: &Payload) -> Result<Option<Vec<Payload>>> {
        let version = stored.type_version;
        if (version == 1 && !self.is_versioned()) || version == self.version_of(stored.kind()) {
            return Ok(None);
        }
        if let Some(held) = stored.held()? {
            let held = held.into_iter().filter(|event| self.may_take(event));
            let upcast = held.map(|event| Ok(self.upcast(&event)?.unwrap_or_else(|| vec![event])));
            return upcast.flatten_ok().collect::<Result<_>>().map(Some);
        }
        let upcaster = self.upcaster(stored.kind(), version).ok_or_else(|| {
            Error::failed(format!("no upcaster reads version {version} of `{}`", stored.kind()))
        })?;
        let mut events = upcaster.run(stored.data())?;
        self.stamp(&mut events);
        Ok(Some(events))
    }

    /// Visits the events that a stored one reads as. They share its position, version and id.
    pub fn each(&self, stored: &Recorded, mut visit: impl FnMut(&Recorded) -> Result) -> Result {
        let Some(parts) = self.upcast(&stored.payload)? else { return visit(stored) };
        let mut event = stored.clone();
        (1..).zip(parts).try_for_each(|(part, payload)| {
            event.payload = payload;
            event.payload.part = part;
            visit(&event)
        })
    }

    fn is_versioned(&self) -> bool {
        !self.upcasters.is_empty() || !self.versions.is_empty()
    }
}

#[derive(Clone, Default)]
pub(crate) struct Sources(pub(crate) Vec<Source>);

impl Sources {
    pub fn joined<'a>(parts: impl IntoIterator<Item = &'a Self>) -> Self {
        Self(parts.into_iter().flat_map(|part| part.0.clone()).collect())
    }

    /// Visits whatever `stored` reads as in each source that it is of.
    pub fn read(&self, stored: &Recorded, mut visit: impl FnMut(&Recorded) -> Result) -> Result {
        self.0.iter().try_for_each(|source| source.read(stored, &mut visit))
    }

    /// Whatever `stored` reads as, decoded.
    pub fn open<E: Event>(&self, stored: &Recorded) -> Result<Vec<Envelope<E>>> {
        let mut events = Vec::new();
        self.read(stored, |event| event.open().map(|event| events.push(event))).map(|()| events)
    }

    /// The sources of `event`, which `user` reads.
    pub(crate) fn of(&self, event: EventType, user: &str) -> Result<Self> {
        let mut found: Vec<_> = self.0.iter().filter(|one| one.event == event).cloned().collect();
        // An aggregate's own enum may be subscribed to as a contract as well.
        found.sort_by_key(|one| (one.name(), one.is_contract));
        found.dedup_by_key(|one| one.name());
        if found.is_empty() {
            return Err(Error::Setup(format!(
                "{user} reads `{0}`, which nothing here provides; register its aggregate or, \
                 if it is a contract, add `.subscribe::<{0}>()`",
                event.name
            )));
        }
        Ok(Self(found))
    }

    /// The source of one of this context's aggregate types.
    pub(crate) fn own(&self, aggregate: &str) -> Option<&Source> {
        self.0.iter().find(|one| !one.is_contract && one.aggregate == aggregate)
    }

    /// Gives an upcaster to the sources of the events that it makes.
    pub(crate) fn add_upcaster(&mut self, upcaster: Upcaster) -> Result {
        let (kind, version, upcaster) = (upcaster.kind, upcaster.version, Arc::new(upcaster));
        let title = format!("the upcaster of `{kind}` version {version}");
        for name in self.of(upcaster.event, &title)?.0.iter().map(Source::name) {
            for source in self.0.iter_mut().filter(|one| one.name() == name) {
                if version == 0 || source.upcaster(kind, version).is_some() {
                    let rule = "versions start at 1, and each may have one upcaster";
                    return Err(Error::Setup(format!("{title}: {rule}")));
                }
                source.upcasters.push(upcaster.clone());
            }
        }
        Ok(())
    }

    /// Checks the contracts on this context's own events against what its aggregates emit.
    pub fn check_local_contracts(&self) -> Result {
        for contract in self.0.iter().filter(|one| one.is_contract && one.context.is_none()) {
            let own = self.own(contract.aggregate);
            let is_emitted = |kind: &&&str| {
                own.is_some_and(|own| {
                    own.types.contains(kind) && own.version_of(kind) == contract.version_of(kind)
                })
            };
            if let Some(kind) = contract.types.iter().find(|kind| !is_emitted(kind)) {
                return Err(Error::Setup(format!(
                    "the contract `{}` lists `{kind}` version {}, which no aggregate named `{}` emits",
                    contract.event.name,
                    contract.version_of(kind),
                    contract.aggregate
                )));
            }
        }
        Ok(())
    }

    /// For each other context, the types wanted of it, as `aggregate/Type`, each with the latest
    /// version that can be read here.
    pub fn upstreams(&self) -> BTreeMap<&'static str, BTreeMap<String, u32>> {
        let mut upstreams = BTreeMap::<_, BTreeMap<_, _>>::new();
        for source in &self.0 {
            let Some(context) = source.context else { continue };
            for kind in
                source.types.iter().copied().chain(source.upcasters.iter().map(|one| one.kind))
            {
                let (types, version) =
                    (upstreams.entry(context).or_default(), source.version_of(kind));
                let known = types.entry(format!("{}/{kind}", source.aggregate)).or_insert(version);
                *known = version.min(*known);
            }
        }
        upstreams
    }
}
