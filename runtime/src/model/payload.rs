use itertools::Itertools;
use serde::{Deserialize, Serialize};
use serde_json::value::RawValue;

use super::error::{Error, Result};
use super::event::Event;
use super::json;
use super::limits::{EVENT_BYTES, check_size};

/// The version of a payload that is [`holding`](Payload::holding) others.
pub(crate) const HOLDING: u32 = 0;

/// An event as serde writes it: `{"Type":data}`, or `"Type"` for a variant without fields.
/// Its type and data are slices of that text, so neither reading nor serving it transcodes.
#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize)]
pub(crate) struct Payload {
    /// The version of the event's type when it was written.
    pub type_version: u32,
    /// Its number among the events that an upcaster made of a stored one, or 0 if none did.
    pub part: u32,
    json: String,
}

impl Payload {
    pub fn encode<E: Event>(event: &E) -> Result<Self> {
        let json = json::write_faithfully(event)?;
        check_size("an event", json.len(), EVENT_BYTES)?;
        Ok(Self { type_version: 1, part: 0, json })
    }

    /// The same event, with the fields of `event`.
    pub fn replaced_by<E: Event>(&self, event: &E) -> Result<Self> {
        let new = Self { json: Self::encode(event)?.json, ..*self };
        if new.kind() != self.kind() {
            let (old, new) = (self.kind(), new.kind());
            return Err(Error::failed(format!(
                "a redaction turns `{old}` into `{new}`; keep the type"
            )));
        }
        Ok(new)
    }

    pub fn from_parts(kind: &str, type_version: u32, data: &str) -> Self {
        Self { type_version, part: 0, json: format!("{{\"{kind}\":{data}}}") }
    }

    /// What is stored in the place of an event of an old version, once the `events` that it is upcast
    /// to have been redacted. There may be any number, and the log must keep one.
    pub fn holding(&self, events: &[Self]) -> Self {
        let events = events
            .iter()
            .map(|it| format!(r#"{{"type_version":{},"event":{}}}"#, it.type_version, it.json));
        let data = format!("[{}]", events.format(","));
        Self { part: self.part, ..Self::from_parts(self.kind(), HOLDING, &data) }
    }

    /// The events that it is [`holding`](Self::holding), if it is such a payload.
    pub fn held(&self) -> Result<Option<Vec<Self>>> {
        #[derive(Deserialize)]
        struct Held {
            type_version: u32,
            event: Box<RawValue>,
        }
        if self.type_version != HOLDING {
            return Ok(None);
        }
        let payload =
            |it: Held| Self { type_version: it.type_version, part: 0, json: it.event.get().into() };
        Ok(Some(
            json::read::<Vec<Held>>(self.data().as_bytes())?.into_iter().map(payload).collect(),
        ))
    }

    #[cfg(feature = "postgres")]
    pub fn without_fields(kind: &str, type_version: u32) -> Self {
        Self { type_version, part: 0, json: format!("\"{kind}\"") }
    }

    pub fn decode<E: Event>(&self) -> Result<E> {
        serde_json::from_str(&self.json).map_err(|error| {
            let name = json::short_name::<E>();
            Error::failed(format!("cannot read `{}` as {name}: {error}", self.kind()))
        })
    }

    pub fn json(&self) -> &str {
        &self.json
    }

    pub fn kind(&self) -> &str {
        self.json.split('"').nth(1).unwrap_or_default()
    }

    pub fn data(&self) -> &str {
        self.fields().unwrap_or("null")
    }

    /// Its data, unless its type has no fields.
    pub fn fields(&self) -> Option<&str> {
        let start = "{\"\":".len() + self.kind().len();
        self.json.strip_suffix('}').and_then(|tagged| tagged.get(start..))
    }
}
