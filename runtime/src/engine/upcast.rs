//! Reads old versions of events as the code has them now. What is stored is never rewritten.

use serde::de::DeserializeOwned;

use super::source::{EventType, Source};
use crate::model::error::{Error, Result, guarded};
use crate::model::event::Event;
use crate::model::json;
use crate::model::payload::Payload;
use crate::model::recorded::Recorded;
use crate::model::shape::Shape;

/// Turns one version of one type of event into today's events.
pub(super) struct Upcaster {
    pub event: EventType,
    pub kind: &'static str,
    pub version: u32,
    pub reads: fn() -> Shape,
    run: Box<Run>,
}

type Run = dyn Fn(&str) -> Result<Vec<Payload>> + Send + Sync;

impl Upcaster {
    pub fn new<Old: DeserializeOwned + 'static, Now: IntoIterator<Item: Event>>(
        kind: &'static str,
        version: u32,
        upcast: impl Fn(Old) -> Now + Send + Sync + 'static,
    ) -> Self {
        let run = Box::new(move |data: &str| {
            let events = upcast(json::read(data.as_bytes())?).into_iter();
            events.map(|event| Payload::encode(&event)).collect()
        });
        Self { event: EventType::of::<Now::Item>(), kind, version, reads: Shape::of::<Old>, run }
    }
}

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
        let upcaster = self.upcaster(stored.kind(), version).ok_or_else(|| {
            Error::failed(format!("no upcaster reads version {version} of `{}`", stored.kind()))
        })?;
        let mut events = guarded(|| (upcaster.run)(stored.data())).flatten()?;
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
