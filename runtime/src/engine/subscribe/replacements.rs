//! How a context learns what an erasure has left of the events that it has copied. `engine/publish/`
//! answers.

use futures_util::future::BoxFuture;
use serde::{Deserialize, Serialize};

use crate::engine::log::erasures::Round;
use crate::model::Text;
use crate::model::error::Result;
use crate::model::event::EventId;
use crate::model::payload::Payload;

/// A context that events are copied from.
pub(crate) trait Erasing: Send + Sync {
    fn replacements(&self, wanted: RedactedSince) -> BoxFuture<'_, Result<Replacements>>;
}

/// Asks for the events after an offset that were redacted in a later round than `since`.
#[derive(Clone, Serialize, Deserialize)]
pub(crate) struct RedactedSince {
    pub context: String,
    pub since: Round,
    pub offset: u64,
}

#[derive(Serialize, Deserialize)]
pub(crate) struct Replacements {
    pub events: Vec<Replacement>,
    /// The offset to go on from, unless the head has been reached.
    pub next: Option<u64>,
}

#[derive(Serialize, Deserialize)]
pub(crate) struct Replacement {
    pub origin: Option<Text>,
    pub event_id: EventId,
    pub stored: Payload,
    /// The events that it is upcast to, which a subscriber has copied in its place.
    pub parts: Option<Vec<Payload>>,
}
