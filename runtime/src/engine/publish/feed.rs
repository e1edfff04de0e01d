//! Serves a context's events to the contexts that subscribe to it.

use std::collections::BTreeMap;
use std::sync::Arc;

use futures_util::FutureExt;
use futures_util::future::BoxFuture;

use super::{Followers, Tracer};
use crate::engine::log::LogReader;

use crate::engine::subscribe::upstream::{Feed, Found, LONG_POLL, Pull, Pulled, Search, position};
use crate::model::error::{Error, Result};
use crate::model::event::EventId;
use crate::model::name::named;
use crate::model::query::ViewPort;
use crate::model::recorded::Recorded;
use crate::schema::source::Sources;
use crate::store::After;

const EVENTS_A_READ: usize = 4096;
/// A pull that finds nothing it wants reports its progress after so many events.
const MOST_SKIPPED: u64 = 100_000;

/// The feed of a context in this process. It keeps no actor alive, so two contexts that subscribe
/// to each other can still be dropped.
pub struct LocalFeed {
    pub name: &'static str,
    pub log: Arc<LogReader>,
    pub sources: Sources,
    pub views: BTreeMap<&'static str, Arc<dyn ViewPort>>,
    pub tracer: Tracer,
    pub followers: Followers,
}

impl Feed for LocalFeed {
    fn causes(&self, event: EventId) -> BoxFuture<'_, Result<Found>> {
        self.tracer.trace_back(event).boxed()
    }

    fn search(&self, search: Search) -> BoxFuture<'_, Result<Found>> {
        self.tracer.search_from_copies(search).boxed()
    }

    fn head(&self) -> Option<u64> {
        Some(self.log.head().position)
    }

    fn pull(&self, pull: Pull) -> BoxFuture<'_, Result<Pulled>> {
        self.serve(pull).boxed()
    }

    fn view(&self, name: &str) -> Result<Arc<dyn ViewPort>> {
        Ok(named(&self.views, "view", name)?.clone())
    }
}

impl LocalFeed {
    async fn serve(&self, pull: Pull) -> Result<Pulled> {
        let log = &self.log;
        self.check_history(&pull).await?;
        let wanted = self.check_versions(&pull)?;
        self.followers.note(pull.follower.as_deref(), pull.erased).await?;
        let deadline = tokio::time::Instant::now() + LONG_POLL;
        let (mut reached, start) = (pull.after, position(pull.after));
        loop {
            let stored =
                log.read_commits(After::Position(position(reached)), EVENTS_A_READ).await?;
            let (at_head, mut events, mut continues) = (stored.is_empty(), Vec::new(), Vec::new());
            reached = stored.last().map(Recorded::event_id).or(reached);
            for stored in &stored {
                let mut take = |event: &Recorded| {
                    let is_wanted = wanted.contains(&(event.aggregate(), event.kind()))
                        || (pull.follower.is_some() && event.announces_erasure());
                    events.extend(is_wanted.then(|| event.clone()));
                    Ok(())
                };
                match self.sources.own(stored.aggregate()) {
                    Some(source) => source.each(stored, take).map_err(|error| stored.blame(&error)),
                    None => take(stored),
                }?;
                continues.resize(events.len(), true);
                continues.last_mut().into_iter().for_each(|last| *last &= stored.continues);
            }
            if pull.follower.is_none() && events.iter().any(|event| event.tenant().is_some()) {
                let advice =
                    "has events of tenants, which this release cannot keep apart; upgrade it";
                return Err(Error::Diverged(format!("`{}` {advice}", self.name)));
            }
            let mut done = !events.is_empty() || position(reached) - start >= MOST_SKIPPED;
            if at_head {
                let more = tokio::time::timeout_at(deadline, log.wait_past(position(reached)));
                done = !pull.wait || more.await.ok().transpose()?.is_none();
            }
            if done {
                // If the last read was empty, report the position reached as the head, so that
                // events committed since then do not count as lag.
                let head = if at_head { position(reached) } else { log.head().position };
                return Ok(Pulled {
                    events,
                    continues,
                    reached,
                    head,
                    unknown: self.unknown(&pull),
                });
            }
        }
    }

    fn unknown(&self, pull: &Pull) -> Vec<String> {
        let is_known = |name: &str| {
            let (aggregate, kind) = name.split_once('/').unwrap_or_default();
            let source = self.sources.own(aggregate);
            source.is_some_and(|it| it.types.contains(&kind) || it.version_of(kind) > 1)
        };
        pull.types.keys().filter(|name| !is_known(name)).cloned().collect()
    }

    /// The aggregates and types wanted, unless the subscriber would misread one.
    fn check_versions<'a>(&self, pull: &'a Pull) -> Result<Vec<(&'a str, &'a str)>> {
        let mut wanted = Vec::new();
        for (name, known) in &pull.types {
            let (aggregate, kind) = name.split_once('/').unwrap_or_default();
            let version = self.sources.own(aggregate).map_or(1, |source| source.version_of(kind));
            if version > *known {
                return Err(Error::Diverged(format!(
                    "`{}` has moved `{kind}` on to version {version}, and this code reads version \
                     {known}; bring its contract up to date",
                    pull.context
                )));
            }
            wanted.push((aggregate, kind));
        }
        Ok(wanted)
    }

    async fn check_history(&self, pull: &Pull) -> Result {
        if self.log.is_stopping() {
            return Err(Error::shutting_down());
        }
        if pull.context != self.name {
            let found = format!("the address of `{}` serves `{}`", pull.context, self.name);
            return Err(Error::Diverged(format!("{found}; correct `--upstream`")));
        }
        let Some(seen) = pull.after else { return Ok(()) };
        if self.log.event_with_id(seen).await?.is_some() {
            return Ok(());
        }
        Err(Error::Diverged(format!(
            "`{0}` no longer has the event that was read at position {1}: it was restored from a \
             backup, or its address serves another log. If that is intended, run `rejoin {0}` here",
            self.name, seen.position
        )))
    }
}
