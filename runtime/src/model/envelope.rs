use jiff::Timestamp;

use super::Text;
use super::event::EventId;
use super::provenance::Provenance;
use super::tenant::Tenant;

/// A committed event, with where and when it happened.
#[derive(Debug, Clone, PartialEq)]
pub struct Envelope<E> {
    /// The event itself.
    pub data: E,
    pub(crate) id: Text,
    pub(crate) version: u64,
    pub(crate) time: Timestamp,
    pub(crate) event_id: EventId,
    pub(crate) tenant: Tenant,
    pub(crate) provenance: Provenance,
}

impl<E> Envelope<E> {
    /// The id of the aggregate that it happened to.
    pub fn id(&self) -> &str {
        &self.id
    }

    /// Its number in that aggregate's stream, from 1.
    pub fn version(&self) -> u64 {
        self.version
    }

    /// Its position in the log of the context where it happened, from 1.
    pub fn position(&self) -> u64 {
        self.event_id.position
    }

    /// When it happened, by that context's clock.
    pub fn time(&self) -> Timestamp {
        self.time
    }

    /// Its identity.
    pub fn event_id(&self) -> EventId {
        self.event_id
    }

    /// An entry of its metadata, such as `user`.
    pub fn meta(&self, name: &str) -> Option<&str> {
        self.provenance.meta().get(name)
    }

    /// Its tenant, unless that is the default one.
    pub fn tenant(&self) -> Option<&str> {
        self.tenant.name()
    }

    /// The event that a workflow or an effect answered with this one, if any.
    pub fn cause(&self) -> Option<EventId> {
        self.provenance.lineage().map(|lineage| lineage.cause)
    }

    /// The first event in its chain of causes: itself, if it has no cause.
    pub fn correlation(&self) -> EventId {
        self.provenance.lineage().map_or(self.event_id, |lineage| lineage.correlation)
    }
}
