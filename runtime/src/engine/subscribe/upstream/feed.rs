//! What a context asks of the contexts that it subscribes to. `engine/publish/` answers.

use std::collections::BTreeMap;
use std::sync::Arc;
use std::time::Duration;

use futures_util::future::BoxFuture;
use serde::{Deserialize, Serialize};

use super::{Found, Search};
use crate::engine::log::erasures::Round;
use crate::engine::subscribe::replacements::Erasing;
use crate::model::error::Result;
use crate::model::event::EventId;
use crate::model::query::ViewPort;
use crate::model::recorded::Recorded;

/// How long a pull waits at the head before it returns with nothing.
pub(crate) const LONG_POLL: Duration = Duration::from_secs(20);

/// The seam between contexts.
pub(crate) trait Feed: Erasing {
    fn pull(&self, pull: Pull) -> BoxFuture<'_, Result<Pulled>>;
    /// The position of the feed's last event, if that can be told without waiting.
    fn head(&self) -> Option<u64> {
        None
    }

    fn view(&self, name: &str) -> Result<Arc<dyn ViewPort>>;
    /// The event and its causes, latest first; nothing if the event is not this context's.
    fn causes(&self, event: EventId) -> BoxFuture<'_, Result<Found>>;
    fn search(&self, search: Search) -> BoxFuture<'_, Result<Found>>;
}

#[derive(Debug, Clone, Serialize, Deserialize)]
pub(crate) struct Pull {
    /// The context that the subscriber expects to be talking to.
    pub context: String,
    /// The last event that the subscriber has gone past.
    pub after: Option<EventId>,
    /// As `aggregate/Type`, each with the latest version that the subscriber can read.
    pub types: BTreeMap<String, u32>,
    pub wait: bool,
    /// The subscriber's name. One on 0.1.0 gives none, and knows of no tenants or erasures.
    pub follower: Option<String>,
    /// The last of the upstream's rounds of erasure that it has followed.
    pub erased: Round,
}

#[derive(Debug, Serialize, Deserialize)]
pub(crate) struct Pulled {
    /// Whole commits, in the types that were asked for.
    pub events: Vec<Recorded>,
    /// For each event, whether the next belongs to the same commit.
    #[serde(default)]
    pub continues: Vec<bool>,
    /// The next pull's `after`.
    pub reached: Option<EventId>,
    pub head: u64,
    /// The requested event types that the upstream does not know.
    pub unknown: Vec<String>,
}

pub fn position(event: Option<EventId>) -> u64 {
    event.map_or(0, |event| event.position)
}
