//! What led to an event. The order of fields and variants here is the stored format.

use serde::{Deserialize, Serialize};

use super::event::EventId;
use super::meta::{Meta, USER};
use super::trace::Trace;

/// What led to an event that a workflow or an effect asked for.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize)]
pub(crate) struct Lineage {
    pub cause: EventId,
    /// The first event of the chain.
    pub correlation: EventId,
    /// The number of steps from that first event.
    pub depth: u32,
}

/// A lineage, a trace and metadata, any of which may be absent and then takes no room.
#[derive(Debug, Clone, Default, PartialEq, Eq, Serialize, Deserialize)]
pub(crate) enum Provenance {
    #[default]
    Outside,
    Reaction(Lineage),
    Traced(Box<(Option<Lineage>, Trace)>),
    Described(Box<(Option<Lineage>, Option<Trace>, Meta)>),
    /// With the time, in microseconds, of the last round of erasure that changed the commit.
    Redacted(Box<(Option<Lineage>, Option<Trace>, Meta, i64)>),
}

impl Provenance {
    pub fn new(lineage: Option<Lineage>, trace: Option<Trace>, meta: Meta) -> Self {
        match trace {
            _ if !meta.is_empty() => Self::Described(Box::new((lineage, trace, meta))),
            Some(trace) => Self::Traced(Box::new((lineage, trace))),
            None => lineage.map_or(Self::Outside, Self::Reaction),
        }
    }

    pub fn lineage(&self) -> Option<Lineage> {
        match self {
            Self::Outside => None,
            Self::Reaction(lineage) => Some(*lineage),
            Self::Traced(traced) => traced.0,
            Self::Described(described) => described.0,
            Self::Redacted(redacted) => redacted.0,
        }
    }

    pub fn trace(&self) -> Option<Trace> {
        match self {
            Self::Outside | Self::Reaction(_) => None,
            Self::Traced(traced) => Some(traced.1),
            Self::Described(described) => described.1,
            Self::Redacted(redacted) => redacted.1,
        }
    }

    pub fn meta(&self) -> &Meta {
        match self {
            Self::Described(described) => &described.2,
            Self::Redacted(redacted) => &redacted.2,
            _ => Meta::none(),
        }
    }

    /// The round of erasure that last changed the commit.
    pub fn redacted(&self) -> Option<i64> {
        let Self::Redacted(redacted) = self else { return None };
        Some(redacted.3)
    }

    /// As the `round` of erasure leaves it: with no metadata but the user's id.
    pub fn redact(&self, round: i64) -> Self {
        let mut meta = Meta::default();
        self.meta().get(USER).inspect(|user| meta.set(USER, user));
        Self::Redacted(Box::new((self.lineage(), self.trace(), meta, round)))
    }

    /// For a copy in another log, whose rounds of erasure are its own.
    pub fn forget_round(&mut self) {
        if self.redacted().is_some() {
            *self = Self::new(self.lineage(), self.trace(), self.meta().clone());
        }
    }
}
