//! Why something happened, or did not.

use std::collections::{BTreeMap, BTreeSet};

use serde::{Deserialize, Serialize};

use crate::engine::command::Declined;
use crate::engine::subscribe::upstream::{Found, Link, Search};
use crate::engine::wiring::EventFilter;
use crate::engine::wiring::Runtime;
use crate::model::error::Result;
use crate::model::event::EventId;
use crate::model::limits::check_page;

/// An event, what led to it and what came of it.
#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize)]
#[non_exhaustive]
pub struct Why {
    /// Its causes, from the event of the first command on.
    pub causes: Vec<Link>,
    /// The event asked about.
    pub subject: Link,
    /// What it caused, each event directly before what that caused in turn.
    pub followed: Vec<Link>,
    /// Recent commands of this context that it or those events caused, and that came to nothing.
    /// They are named, without their fields.
    pub declined: Vec<Declined>,
    /// Where the answer may be incomplete, and why.
    pub gaps: Vec<String>,
}

impl Why {
    /// A number of events to search that takes a moment.
    pub const WITHIN: u64 = 100_000;
}

impl Runtime {
    /// Explains the event at `position`. Its causes are followed back through any context. What
    /// it caused is looked for `within` so many later events, here and in each upstream.
    pub async fn why(&self, position: u64, within: u64) -> Result<Why> {
        let (here, event) = (&self.0.feed.tracer, self.event(position).await?);
        let Found { links: mut causes, mut gaps } = here.trace_back(event.event_id).await?;
        let subject = causes.remove(0);
        causes.reverse();

        let search = Search::after(&event, within);
        let mut later = here.search_from(position, &search).await?;
        for (context, feed) in here.upstreams() {
            let search = search.knowing([&subject].into_iter().chain(&later.links));
            later.add(context, async { feed?.search(search).await }.await);
        }
        gaps.extend(later.gaps);
        let followed = descendants(event.event_id, later.links);

        let ids =
            BTreeSet::from_iter(followed.iter().chain([&subject]).map(|it| it.event.event_id));
        let mut declined = Vec::new();
        for aggregate in self.0.directory.aggregates.values() {
            declined.extend(aggregate.metrics().declined.lock().caused_by(&ids));
        }
        Ok(Why { causes, subject, followed, declined, gaps })
    }

    /// The latest commands that were rejected, failed or did nothing, newest first: those for one
    /// aggregate, or for all of its type.
    ///
    /// They are kept in memory: 20 for each aggregate, and about 4 MiB for each type.
    pub fn declined(
        &self,
        aggregate: &str,
        id: Option<&str>,
        limit: usize,
    ) -> Result<Vec<Declined>> {
        check_page(limit)?;
        let is_wanted = |it: &Declined| is_visible(it) && id.is_none_or(|id| it.id == id);
        Ok(self
            .0
            .directory
            .aggregate(aggregate)?
            .metrics()
            .declined
            .lock()
            .latest(is_wanted, limit))
    }
}

/// Whether the current caller may see `declined`.
fn is_visible(declined: &Declined) -> bool {
    EventFilter::visible().tenant.is_none_or(|tenant| tenant.name() == declined.tenant.as_deref())
}

/// Those of `links` that descend from `ancestor`, depth first.
fn descendants(ancestor: EventId, links: Vec<Link>) -> Vec<Link> {
    let mut by_cause = BTreeMap::<_, Vec<_>>::new();
    for link in links.into_iter().rev() {
        by_cause.entry(link.event.cause()).or_default().push(link);
    }
    let mut caused_by = |event| by_cause.remove(&Some(event)).unwrap_or_default();
    let (mut waiting, mut ordered) = (caused_by(ancestor), Vec::new());
    while let Some(link) = waiting.pop() {
        waiting.extend(caused_by(link.event.event_id));
        ordered.push(link);
    }
    ordered
}
