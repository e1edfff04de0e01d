use jiff::Timestamp;
use serde::{Deserialize, Deserializer, Serialize, Serializer, de, ser};
use serde_json::value::RawValue;

use super::Text;
use super::caller::Caller;
use super::envelope::Envelope;
use super::erasure::ERASURE;
use super::error::{Error, Result};
use super::event::{Event, EventId};
use super::meta::Meta;
use super::payload::Payload;
use super::provenance::{Lineage, Provenance};
use super::tenant::Tenant;
use super::trace::Trace;

/// A committed event of any type, as it is stored. It serializes as a line of `GET /events`.
#[derive(Debug, Clone, PartialEq, Eq)]
pub struct Recorded {
    /// Its number among the events in the local log, copies from other contexts included.
    pub(crate) offset: u64,
    /// The context that it was copied from, if it is a copy.
    pub(crate) origin: Option<Text>,
    pub(crate) tenant: Tenant,
    pub(crate) aggregate: Text,
    pub(crate) id: Text,
    pub(crate) version: u64,
    pub(crate) event_id: EventId,
    pub(crate) time: Timestamp,
    pub(crate) provenance: Provenance,
    pub(crate) payload: Payload,
    /// Whether the next event in the log belongs to the same commit. Only a read of the whole log
    /// sets it.
    pub(crate) continues: bool,
}

impl Recorded {
    /// Its position in the log, from 1.
    pub fn position(&self) -> u64 {
        self.event_id.position
    }

    /// The type of aggregate that it happened to.
    pub fn aggregate(&self) -> &str {
        &self.aggregate
    }

    /// The id of that aggregate.
    pub fn id(&self) -> &str {
        &self.id
    }

    /// Its number in that aggregate's stream, from 1.
    pub fn version(&self) -> u64 {
        self.version
    }

    /// Its type: the name of the enum's variant.
    pub fn kind(&self) -> &str {
        self.payload.kind()
    }

    /// The version that its type had when it was written, from 1.
    pub fn type_version(&self) -> u32 {
        self.payload.type_version
    }

    /// Its fields, as JSON.
    pub fn data(&self) -> &str {
        self.payload.data()
    }

    /// When it happened.
    pub fn time(&self) -> Timestamp {
        self.time
    }

    /// Its identity.
    pub fn event_id(&self) -> EventId {
        self.event_id
    }

    /// The event that a workflow or an effect answered with this one, if any.
    pub fn cause(&self) -> Option<EventId> {
        self.provenance.lineage().map(|lineage| lineage.cause)
    }

    /// The first event in its chain of causes: itself, if it has no cause.
    pub fn correlation(&self) -> EventId {
        self.provenance.lineage().map_or(self.event_id, |lineage| lineage.correlation)
    }

    /// The trace that its command was sent in, if any.
    pub fn trace(&self) -> Option<Trace> {
        self.provenance.trace()
    }

    /// An entry of its metadata, such as `user`.
    pub fn meta(&self, name: &str) -> Option<&str> {
        self.provenance.meta().get(name)
    }

    /// All of its metadata, in order of name.
    pub fn metadata(&self) -> impl Iterator<Item = (&str, &str)> {
        self.provenance.meta().iter()
    }

    /// Its tenant, unless that is the default one.
    pub fn tenant(&self) -> Option<&str> {
        self.tenant.name()
    }

    /// Whether it says that this context has finished an erasure.
    pub(crate) fn announces_erasure(&self) -> bool {
        self.aggregate == ERASURE && self.origin.is_none()
    }

    /// Whom a reaction to this event acts for.
    pub(crate) fn caller_onward(&self) -> Option<Caller> {
        Caller::context(&self.tenant, self.provenance.meta())
    }

    /// The trace to pass to whatever this event causes, with this event's span as the parent.
    pub(crate) fn trace_onward(&self) -> Option<Trace> {
        Some(self.trace()?.at(self.event_id))
    }

    /// Reads it as an `E`.
    pub fn decode<E: Event>(&self) -> Result<Envelope<E>> {
        self.open().map_err(|error| self.blame(&error))
    }

    pub(crate) fn open<E: Event>(&self) -> Result<Envelope<E>> {
        let Self { version, time, event_id, .. } = *self;
        let (id, tenant, provenance) =
            (self.id.clone(), self.tenant.clone(), self.provenance.clone());
        Ok(Envelope {
            data: self.payload.decode()?,
            id,
            version,
            time,
            event_id,
            tenant,
            provenance,
        })
    }

    /// Names this event as the place where domain code failed.
    pub(crate) fn blame(&self, error: &Error) -> Error {
        let Self { aggregate, id, .. } = self;
        let aggregate = self.tenant.qualify(aggregate);
        Error::failed(format!("at position {} ({aggregate} {id:?}): {error}", self.position()))
    }

    /// Tells it apart from all others, the parts of an event that was split included.
    pub(crate) fn identity(&self) -> String {
        match self.payload.part {
            0 => self.event_id.to_string(),
            part => format!("{}+{part}", self.event_id),
        }
    }

    pub(crate) fn depth(&self) -> u32 {
        self.provenance.lineage().map_or(0, |lineage| lineage.depth)
    }

    /// The lineage of whatever this event causes.
    pub(crate) fn descent(&self) -> Lineage {
        let depth = self.depth().saturating_add(1);
        Lineage { cause: self.event_id, correlation: self.correlation(), depth }
    }
}

/// The JSON form. `Data` is borrowed for writing and owned for reading.
#[derive(Serialize, Deserialize)]
struct Line<Data> {
    position: u64,
    #[serde(default, skip_serializing_if = "Tenant::is_default")]
    tenant: Tenant,
    aggregate: Text,
    id: Text,
    version: u64,
    #[serde(rename = "type")]
    kind: Text,
    type_version: u32,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    part: Option<u32>,
    time: Timestamp,
    data: Data,
    #[serde(default, skip_serializing_if = "Meta::is_empty")]
    meta: Meta,
    event_id: EventId,
    correlation: EventId,
    cause: Option<EventId>,
    depth: u32,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    traceparent: Option<String>,
}

impl Serialize for Recorded {
    fn serialize<S: Serializer>(&self, out: S) -> Result<S::Ok, S::Error> {
        let line = Line::<&RawValue> {
            position: self.position(),
            tenant: self.tenant.clone(),
            meta: self.provenance.meta().clone(),
            aggregate: self.aggregate.clone(),
            id: self.id.clone(),
            version: self.version,
            kind: self.kind().into(),
            type_version: self.payload.type_version,
            part: Some(self.payload.part).filter(|part| *part > 0),
            time: self.time,
            data: serde_json::from_str(self.data()).map_err(ser::Error::custom)?,
            event_id: self.event_id,
            correlation: self.correlation(),
            cause: self.cause(),
            depth: self.depth(),
            traceparent: self.trace().map(|trace| trace.to_string()),
        };
        line.serialize(out)
    }
}

impl<'de> Deserialize<'de> for Recorded {
    fn deserialize<D: Deserializer<'de>>(input: D) -> Result<Self, D::Error> {
        let line = Line::<Box<RawValue>>::deserialize(input)?;
        let Line { aggregate, id, version, time, event_id, correlation, depth, .. } = line;
        let lineage = line.cause.map(|cause| Lineage { cause, correlation, depth });
        let trace = line.traceparent.and_then(|header| header.parse().ok());
        let provenance = Provenance::new(lineage, trace, line.meta);
        let mut payload = Payload::from_parts(&line.kind, line.type_version, line.data.get());
        payload.part = line.part.unwrap_or(0);
        line.tenant.check().map_err(de::Error::custom)?;
        let (offset, origin, tenant, continues) = (0, None, line.tenant, false);
        Ok(Self {
            offset,
            origin,
            tenant,
            aggregate,
            id,
            version,
            event_id,
            time,
            provenance,
            payload,
            continues,
        })
    }
}
