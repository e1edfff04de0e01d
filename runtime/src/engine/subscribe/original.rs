//! What a replica asks of the context that it follows. `engine/publish/` answers.

use std::collections::BTreeMap;
use std::sync::Arc;
use std::time::Duration;

use futures_util::future::BoxFuture;
use serde::{Deserialize, Serialize};

use super::backfill::{Backfill, Subscription};
use super::replacements::Erasing;
use crate::engine::log::LogReader;
use crate::engine::log::erasures::Round;
use crate::model::error::{Error, Result};
use crate::model::event::EventId;
use crate::store::record::{Commit, Head};

/// What a replica follows: an [`http::Client`](crate::http::Client) of the context, the context's
/// [`Runtime`](crate::Runtime), or its [`Store`](crate::Store) in PostgreSQL, which may be a hot
/// standby.
#[derive(Clone)]
pub struct Original(pub(crate) Arc<dyn Followed>);

/// The seam between a replica and its original.
pub(crate) trait Followed: Erasing {
    fn tail(&self, tail: Tail) -> BoxFuture<'_, Result<Tailed>>;
}

/// Asks for the events after those that a replica has.
#[derive(Clone, Default, Serialize, Deserialize)]
pub(crate) struct Tail {
    pub context: String,
    pub offset: u64,
    pub last: Option<EventId>,
    pub limit: usize,
    pub wait: bool,
    /// The replica's name, and the last of the original's rounds of erasure that it has followed.
    pub follower: Option<String>,
    #[serde(default)]
    pub erased: Round,
}

#[derive(Serialize, Deserialize)]
pub(crate) struct Tailed {
    /// One for each event.
    pub commits: Vec<Commit>,
    /// For each, whether the next holds more events of the same command.
    #[serde(default)]
    pub continues: Vec<bool>,
    pub head: Head,
    /// The original's subscriptions. The replica's views need their backfills to order copied
    /// events.
    #[serde(default)]
    pub subscriptions: BTreeMap<String, Subscription>,
}

impl Tail {
    pub const MOST_EVENTS: usize = 8192;
}

/// A replica's way to its original.
#[derive(Clone)]
pub(crate) struct Following {
    pub original: Original,
    pub context: &'static str,
    /// How long a question to the original may take.
    pub timeout: Duration,
}

impl Following {
    /// The original's head now, which a read of the latest rows must wait for.
    pub async fn head(&self) -> Result<Head> {
        self.ask(0).await.map(|tailed| tailed.head).map_err(|error| {
            Error::ViewBehind(format!("this replica cannot tell what is latest: {error}"))
        })
    }

    /// Whether the original has a backfill that the replica's `log` lacks. If the original is away,
    /// the replica goes by what it has.
    pub async fn has_new_backfills(&self, log: &LogReader) -> Result<bool> {
        let Ok(tailed) = self.ask(1).await else { return Ok(false) };
        let theirs: usize = tailed.subscriptions.values().map(|it| it.backfills.len()).sum();
        Ok(theirs > log.look_up(Backfill::all).await?.len())
    }

    async fn ask(&self, limit: usize) -> Result<Tailed> {
        let tail = Tail { context: self.context.into(), limit, ..Tail::default() };
        let asked = tokio::time::timeout(self.timeout, self.original.0.tail(tail)).await;
        asked.map_err(Error::failed).flatten()
    }
}
