//! Reading one aggregate's events and state.

use std::sync::Arc;

use itertools::Itertools;

use super::Runtime;
use crate::engine::subscribe::view::ViewPlan;
use crate::model::aggregate::{Aggregate, EventOf};
use crate::model::caller::Caller;
use crate::model::envelope::Envelope;
use crate::model::error::Result;
use crate::model::json;
use crate::model::limits::{ID_BYTES, check_page, check_text};
use crate::model::moment::Moment;
use crate::model::query::FixedView;
use crate::model::reader::Reader;
use crate::model::recorded::Recorded;
use crate::model::rows::Rows;
use crate::model::scan::{Item, Scan};
use crate::model::tenant::Address;
use crate::model::view::View;
use crate::schema::event_type::EventType;
use crate::store::record;

const EVENTS_A_READ: usize = 1024;

impl Runtime {
    /// What up to `limit` stored events of one aggregate read as, after `version`; none only at
    /// its end.
    pub async fn stream<A: Aggregate>(
        &self,
        id: &str,
        mut version: u64,
        limit: usize,
    ) -> Result<Vec<Envelope<EventOf<A>>>> {
        let sources = self.0.directory.sources.of(EventType::of::<EventOf<A>>(), A::NAME)?;
        let mut events = Vec::new();
        while events.is_empty()
            && let page @ [.., last] = &self.stream_of(A::NAME, id, version, limit).await?[..]
        {
            for stored in page {
                events.extend(sources.open(stored).map_err(|error| stored.blame(&error))?);
            }
            version = last.version;
        }
        Ok(events)
    }

    /// One aggregate's committed version and state. One with no events has the default state.
    pub async fn state<A: Aggregate>(&self, id: &str) -> Result<(u64, A::State)> {
        let (version, state) = self.state_json(A::NAME, id, None).await?;
        Ok((version, json::read(state.as_bytes())?))
    }

    /// One aggregate's version and state as they were `at` a position or an instant.
    pub async fn state_at<A: Aggregate>(
        &self,
        id: &str,
        at: impl Into<Moment>,
    ) -> Result<(u64, A::State)> {
        let (version, state) = self.state_json(A::NAME, id, Some(at.into())).await?;
        Ok((version, json::read(state.as_bytes())?))
    }

    /// The rows that `project` makes of one aggregate's events up to `at`, in order of key.
    /// Nothing is stored, and the projection need not be one of the context's.
    pub async fn fold<A: Aggregate, V: View>(
        &self,
        id: &str,
        at: impl Into<Moment>,
        project: impl Fn(&Envelope<EventOf<A>>, &mut Rows<V>) -> Result + Send + Sync + 'static,
    ) -> Result<Vec<Item<V>>> {
        let mut plan = ViewPlan::new::<V>();
        plan.add(project);
        plan.wire(&self.0.directory.sources)?;
        let table = self.fold_stream(Arc::new(plan), A::NAME, id, at.into()).await?;
        let (mut pages, mut rows) = (Reader::new(Arc::new(table)).pages(Scan::all()), Vec::new());
        while let Some(page) = pages.next().await? {
            rows.extend(page);
        }
        Ok(rows)
    }

    /// Like [`fold`](Self::fold), through the projections of the view named `view`.
    #[cfg(feature = "http")]
    pub(crate) async fn fold_into(
        &self,
        view: &str,
        aggregate: &str,
        id: &str,
        at: Moment,
    ) -> Result<FixedView> {
        self.fold_stream(self.0.directory.view(view)?.served.plan.clone(), aggregate, id, at).await
    }

    async fn fold_stream(
        &self,
        plan: Arc<ViewPlan>,
        aggregate: &str,
        id: &str,
        at: Moment,
    ) -> Result<FixedView> {
        let stream = self.stream_named(aggregate, id)?;
        let fold = self.log().in_turn(move |log| {
            let next = |last: &Result<Vec<Recorded>>| {
                Some(log.stream(&stream, last.as_ref().ok()?.last()?.version, EVENTS_A_READ))
            };
            let events = std::iter::successors(Some(log.stream(&stream, 0, EVENTS_A_READ)), next)
                .flatten_ok();
            let table =
                plan.fold(events.take_while(|event| event.iter().all(|it| at.includes(it))))?;
            Ok(FixedView { table: Arc::new(table), indexes: plan.indexes.clone() })
        });
        fold.await
    }

    fn stream_named(&self, aggregate: &str, id: &str) -> Result<record::Stream> {
        self.0.directory.aggregate(aggregate)?;
        Ok(record::Stream::new(aggregate, address(id)?))
    }

    pub(crate) async fn stream_of(
        &self,
        aggregate: &str,
        id: &str,
        version: u64,
        limit: usize,
    ) -> Result<Vec<Recorded>> {
        let stream = check_page(limit).and(self.stream_named(aggregate, id))?;
        self.log().in_turn(move |log| log.stream(&stream, version, limit)).await
    }

    pub(crate) async fn state_json(
        &self,
        aggregate: &str,
        id: &str,
        at: Option<Moment>,
    ) -> Result<(u64, String)> {
        self.0.directory.aggregate(aggregate)?.state_json(&address(id)?, at).await
    }

    #[cfg(feature = "http")]
    pub(crate) fn view(&self, name: &str) -> Result<&Arc<dyn crate::model::query::ViewPort>> {
        Ok(&self.0.directory.view(name)?.port)
    }
}

/// The aggregate `id` in the current caller's tenant.
fn address(id: &str) -> Result<Address> {
    check_text("id", id, ID_BYTES)?;
    Ok(Address { tenant: Caller::tenant_of(Caller::current().as_ref()), id: id.into() })
}
