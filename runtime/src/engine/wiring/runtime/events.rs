//! Reading the log.

use futures_util::{Stream, StreamExt, TryFutureExt, TryStreamExt, stream};

use super::Runtime;
use crate::engine::log::LogReader;
use crate::model::Text;
use crate::model::caller::Caller;
use crate::model::envelope::Envelope;
use crate::model::error::{Error, Result};
use crate::model::event::{Event, EventId};
use crate::model::limits::{PAGE_BYTES, PAGE_ITEMS, check_page};
use crate::model::recorded::Recorded;
use crate::model::tenant::Tenant;
use crate::schema::event_type::EventType;
use crate::store::After;

const EVENTS_A_READ: usize = 1024;

/// Which events to give. Whatever is `None` does not matter.
#[derive(Clone, Default, PartialEq)]
pub(crate) struct EventFilter {
    pub tenant: Option<Tenant>,
    pub aggregate: Option<Text>,
    pub id: Option<Text>,
    pub kind: Option<Text>,
}

impl EventFilter {
    /// The events that the current caller may see.
    pub fn visible() -> Self {
        let tenant = Caller::current().and_then(|caller| caller.feed_tenant().cloned());
        Self { tenant, ..Self::default() }
    }

    pub fn takes(&self, event: &Recorded) -> bool {
        let is =
            |wanted: &Option<Text>, actual: &str| wanted.as_ref().is_none_or(|it| it == actual);
        self.tenant.as_ref().is_none_or(|tenant| *tenant == event.tenant)
            && is(&self.aggregate, &event.aggregate)
            && is(&self.id, &event.id)
            && is(&self.kind, event.kind())
    }
}

impl Runtime {
    /// The position of the last committed event.
    pub fn head(&self) -> u64 {
        self.log().head().position
    }

    /// Up to `limit` events of any type after `position`; fewer if they are large, and none only
    /// at the head. A position past the head is [`Error::Diverged`].
    pub async fn events(&self, position: u64, limit: usize) -> Result<Vec<Recorded>> {
        self.events_where(EventFilter::visible(), position, limit).await
    }

    pub(crate) async fn events_where(
        &self,
        filter: EventFilter,
        mut position: u64,
        limit: usize,
    ) -> Result<Vec<Recorded>> {
        check_page(limit)?;
        self.check_position(position).await?;
        if filter == EventFilter::default() {
            return self.log().read(After::Position(position), limit).await;
        }
        let (mut found, mut bytes, head) =
            (Vec::new(), 0, self.log().latest_head().await?.position);
        while position < head && found.len() < limit && bytes < PAGE_BYTES {
            let page = self.log().read(After::Position(position), PAGE_ITEMS).await?;
            position = page.last().map_or(head, Recorded::position);
            let wanted =
                page.into_iter().filter(|event| filter.takes(event)).take(limit - found.len());
            found.extend(wanted.inspect(|event| bytes += event.data().len()));
        }
        Ok(found)
    }

    /// The position of `event`, to read on from; [`Error::Diverged`] if the log does not have it.
    ///
    /// After a restore, new events take the positions of those that were lost. So a reader that
    /// stores how far it has come should store an event's id.
    pub async fn position_of(&self, event: EventId) -> Result<u64> {
        self.check_position(event.position).await?;
        match self.log().event_with_id(event).await?.is_some() {
            true => Ok(event.position),
            false => Err(diverged(format!("the log has no event {event}"))),
        }
    }

    /// Every event after `position`, as it is committed. It gives an error and ends at shutdown,
    /// and at once if `position` is past the head.
    pub fn follow(
        &self,
        position: u64,
    ) -> impl Stream<Item = Result<Recorded>> + Send + Unpin + use<> {
        self.follow_where(EventFilter::visible(), position)
    }

    pub(crate) fn follow_where(
        &self,
        filter: EventFilter,
        position: u64,
    ) -> impl Stream<Item = Result<Recorded>> + Send + Unpin + use<> {
        let (log, checked) = (self.0.services.log.clone(), self.check_position(position));
        let pages = stream::try_unfold((log, position), async |(log, position)| {
            log.wait_past(position).await?;
            let events = log.read(After::Position(position), EVENTS_A_READ).await?;
            let position = events.last().map_or(position, Recorded::position);
            Result::<_>::Ok(Some((stream::iter(events).map(Ok), (log, position))))
        });
        let events =
            pages.try_flatten().try_filter(move |event| std::future::ready(filter.takes(event)));
        Box::pin(checked.map_ok(|()| events).try_flatten_stream())
    }

    /// Refuses a position that the log has not reached. Its reader would miss the events up to it.
    pub(crate) fn check_position(&self, position: u64) -> impl Future<Output = Result> + use<> {
        let (log, is_replica) = (self.0.services.log.clone(), self.is_replica());
        let timeout = self.0.services.settings.view_wait;
        async move {
            if position <= log.head().position || position <= log.latest_head().await?.position {
                return Ok(());
            }
            if !is_replica {
                let head = log.head().position;
                return Err(diverged(format!(
                    "the log ends at {head}, before position {position}"
                )));
            }
            // A replica cannot tell a position that was lost from one that it has yet to copy.
            tokio::time::timeout(timeout, log.wait_past(position - 1)).await.map_err(|_| {
                let head = log.head().position;
                Error::Unavailable(format!("this replica is at {head}, before position {position}"))
            })?
        }
    }

    pub(crate) async fn event(&self, position: u64) -> Result<Recorded> {
        let found = self.log().event_at_position(position).await?;
        found.filter(|event| EventFilter::visible().takes(event)).ok_or_else(|| {
            let head = self.head();
            Error::NotFound(format!(
                "there is no event at position {position}; the last is at {head}"
            ))
        })
    }

    pub(crate) fn log(&self) -> &LogReader {
        &self.0.services.log
    }

    /// Like [`follow`](Self::follow), for this context's events of type `E`, upcast.
    pub fn subscribe<E: Event>(
        &self,
        position: u64,
    ) -> Result<impl Stream<Item = Result<Envelope<E>>> + Send + Unpin + use<E>> {
        let sources = self.0.directory.sources.of(EventType::of::<E>(), "a subscription")?;
        let open = move |event: Result<Recorded>| {
            let events = event.and_then(|it| sources.open(&it).map_err(|error| it.blame(&error)));
            events.map(|events| stream::iter(events).map(Ok))
        };
        Ok(self.follow(position).map(open).try_flatten())
    }
}

fn diverged(finding: String) -> Error {
    Error::Diverged(format!(
        "{finding}: it was restored from a backup, or is another log. Reconcile what was read \
         from it, and go on from an event that it has"
    ))
}
