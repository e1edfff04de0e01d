//! What a context serves to the contexts that subscribe to it.

use std::collections::{BTreeMap, BTreeSet};
use std::sync::Arc;
use std::time::Duration;

use futures_util::FutureExt;
use futures_util::future::BoxFuture;
use serde::{Deserialize, Serialize};

use super::core::Core;
use super::directory::named;
use super::view::ServedView;
use crate::model::error::{Error, Result};
use crate::model::event::EventId;
use crate::model::reader::ViewPort;
use crate::model::recorded::Recorded;
use crate::store::After;

/// How long a pull waits at the head before it returns with nothing.
pub(crate) const LONG_POLL: Duration = Duration::from_secs(20);
const EVENTS_A_READ: usize = 4096;
/// A pull that finds nothing it wants reports its progress after so many events.
const MOST_SKIPPED: u64 = 100_000;

/// The seam between contexts.
pub(crate) trait Feed: Send + Sync {
    fn pull(&self, pull: Pull) -> BoxFuture<'_, Result<Pulled>>;
    fn view(&self, name: &str) -> Result<Arc<dyn ViewPort>>;
}

/// A context in this process. It holds no actor, so two contexts that follow each other can end.
pub(super) struct LocalFeed {
    pub core: Arc<Core>,
    pub views: BTreeMap<&'static str, Arc<ServedView>>,
}

impl Feed for LocalFeed {
    fn pull(&self, pull: Pull) -> BoxFuture<'_, Result<Pulled>> {
        self.core.pull(pull).boxed()
    }

    fn view(&self, name: &str) -> Result<Arc<dyn ViewPort>> {
        Ok(named(&self.views, "view", name)?.clone())
    }
}

#[derive(Debug, Clone, Serialize, Deserialize)]
pub(crate) struct Pull {
    /// The context that the subscriber expects to be talking to.
    pub context: String,
    /// The last event that it has gone past.
    pub after: Option<EventId>,
    /// As `aggregate/Type`.
    pub types: BTreeSet<String>,
    pub wait: bool,
}

#[derive(Debug, Serialize, Deserialize)]
pub(crate) struct Pulled {
    pub events: Vec<Recorded>,
    /// The next pull's `after`.
    pub reached: Option<EventId>,
    pub head: u64,
}

impl Core {
    async fn pull(&self, pull: Pull) -> Result<Pulled> {
        self.check_history(&pull).await?;
        let wanted: Vec<_> = pull.types.iter().filter_map(|name| name.split_once('/')).collect();
        let deadline = tokio::time::Instant::now() + LONG_POLL;
        let (mut reached, start) = (pull.after, position(pull.after));
        loop {
            let mut events = self.read(After::Position(position(reached)), EVENTS_A_READ).await?;
            let at_head = events.is_empty();
            reached = events.last().map(Recorded::event_id).or(reached);
            events.retain(|event| wanted.contains(&(event.aggregate(), event.kind())));
            let mut done = !events.is_empty() || position(reached) - start >= MOST_SKIPPED;
            if at_head {
                let more = tokio::time::timeout_at(deadline, self.wait_past(position(reached)));
                done = !pull.wait || more.await.ok().transpose()?.is_none();
            }
            if done {
                // A subscriber lags only by what it may want, so the head stops where this did.
                let head = if at_head { position(reached) } else { self.head().position };
                return Ok(Pulled { events, reached, head });
            }
        }
    }

    async fn check_history(&self, pull: &Pull) -> Result {
        if *self.stopping.borrow() {
            return Err(Error::shutting_down());
        }
        if pull.context != self.name {
            let found = format!("the address of `{}` serves `{}`", pull.context, self.name);
            return Err(Error::Diverged(format!("{found}; correct `--upstream`")));
        }
        let Some(seen) = pull.after else { return Ok(()) };
        let found = self.read(After::Position(seen.position.saturating_sub(1)), 1).await?;
        if found.first().map(Recorded::event_id) == Some(seen) {
            return Ok(());
        }
        Err(Error::Diverged(format!(
            "`{0}` no longer has the event that was read at position {1}: it was restored from a \
             backup, or its address serves another log. If that is intended, run `rejoin {0}` here",
            self.name, seen.position
        )))
    }
}

pub(super) fn position(event: Option<EventId>) -> u64 {
    event.map_or(0, |event| event.position)
}
