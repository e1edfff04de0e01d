//! Reading events and states.

use futures_util::{Stream, StreamExt, TryStreamExt, stream};

use super::Runtime;
use crate::engine::source::EventType;
use crate::model::aggregate::{Aggregate, EventOf};
use crate::model::error::Result;
use crate::model::event::{Envelope, Event};
use crate::model::json;
use crate::model::limits::{ID_BYTES, check_page, check_text};
use crate::model::reader::ViewPort;
use crate::model::recorded::Recorded;
use crate::store::{After, record};

const EVENTS_A_READ: usize = 1024;

impl Runtime {
    /// The position of the last committed event.
    pub fn head(&self) -> u64 {
        self.0.core.head().position
    }

    /// Up to `limit` events of any type after `position`; fewer if they are large, and none only
    /// at the head.
    pub async fn events(&self, position: u64, limit: usize) -> Result<Vec<Recorded>> {
        check_page(limit)?;
        self.0.core.read(After::Position(position), limit).await
    }

    /// Every event after `position`, as it is committed. At shutdown it gives an error and ends.
    pub fn follow(
        &self,
        position: u64,
    ) -> impl Stream<Item = Result<Recorded>> + Send + Unpin + use<> {
        let pages =
            stream::try_unfold((self.0.core.clone(), position), async |(core, position)| {
                core.wait_past(position).await?;
                let events = core.read(After::Position(position), EVENTS_A_READ).await?;
                let position = events.last().map_or(position, Recorded::position);
                Result::<_>::Ok(Some((stream::iter(events).map(Ok), (core, position))))
            });
        Box::pin(pages.try_flatten())
    }

    /// Like [`follow`](Self::follow), for this context's events of type `E`.
    pub fn subscribe<E: Event>(
        &self,
        position: u64,
    ) -> Result<impl Stream<Item = Result<Envelope<E>>> + Send + Unpin + use<E>> {
        let sources = self.0.directory.sources.of(EventType::of::<E>(), "a subscription")?;
        let wanted =
            move |event: Recorded| sources.matches(&event).then(|| event.decode()).transpose();
        Ok(self.follow(position).try_filter_map(move |event| std::future::ready(wanted(event))))
    }

    /// Up to `limit` events of one aggregate after `version`; none only at its end.
    pub async fn stream<A: Aggregate>(
        &self,
        id: &str,
        version: u64,
        limit: usize,
    ) -> Result<Vec<Envelope<EventOf<A>>>> {
        self.stream_of(A::NAME, id, version, limit).await?.iter().map(Recorded::decode).collect()
    }

    /// One aggregate's committed version and state. One with no events has the default state.
    pub async fn state<A: Aggregate>(&self, id: &str) -> Result<(u64, A::State)> {
        let (version, state) = self.state_json(A::NAME, id).await?;
        Ok((version, json::read(state.as_bytes())?))
    }

    pub(crate) async fn stream_of(
        &self,
        aggregate: &str,
        id: &str,
        version: u64,
        limit: usize,
    ) -> Result<Vec<Recorded>> {
        self.0.directory.aggregate(aggregate)?;
        check_text("id", id, ID_BYTES).and(check_page(limit))?;
        let stream = record::Stream { aggregate: aggregate.into(), id: id.into() };
        self.0.core.store_in_turn(move |log| log.stream(&stream, version, limit)).await
    }

    pub(crate) async fn state_json(&self, aggregate: &str, id: &str) -> Result<(u64, String)> {
        check_text("id", id, ID_BYTES)?;
        self.0.directory.aggregate(aggregate)?.state_json(id).await
    }

    pub(crate) fn view(&self, name: &str) -> Result<&dyn ViewPort> {
        Ok(&**self.0.directory.view(name)?)
    }
}
