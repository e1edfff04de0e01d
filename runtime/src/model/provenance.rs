//! What led to an event. The order of fields and variants here is the stored format.

use serde::{Deserialize, Serialize};

use super::event::EventId;
use super::meta::Meta;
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
        }
    }

    pub fn trace(&self) -> Option<Trace> {
        match self {
            Self::Outside | Self::Reaction(_) => None,
            Self::Traced(traced) => Some(traced.1),
            Self::Described(described) => described.1,
        }
    }

    pub fn meta(&self) -> &Meta {
        if let Self::Described(described) = self { &described.2 } else { Meta::none() }
    }
}
