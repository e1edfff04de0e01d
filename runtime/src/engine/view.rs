//! Serves reads of one view.

use std::any::TypeId;
use std::sync::Arc;

use futures_util::FutureExt;
use futures_util::future::BoxFuture;
use serde_json::value::RawValue;

use super::core::Core;
use super::status::{Gauge, Reading};
use crate::model::error::{Error, Result};
use crate::model::limits::{VIEW_KEY_BYTES, check_text};
use crate::model::reader::{Freshness, ViewPort};
use crate::model::scan::{Page, Scan, row_place};
use crate::store::DerivedTable;
use crate::store::record::Head;

pub(super) struct ServedView {
    pub core: Arc<Core>,
    pub row: TypeId,
    pub table: Arc<dyn DerivedTable>,
    pub indexes: Vec<&'static str>,
    pub gauge: Arc<Gauge>,
    /// The log's head at start-up. A crash can set a view back, and no reader should see that.
    pub floor: u64,
}

impl ServedView {
    async fn catch_up(&self, freshness: Freshness) -> Result {
        let wanted = match freshness {
            Freshness::Any => Head { offset: self.floor, position: 0 },
            Freshness::Position(position) => Head { offset: self.floor, position },
            Freshness::Latest => self.core.head(),
        };
        let is_ready = |reading: &Reading| {
            let done = reading.done.unwrap_or_default();
            // A stopped view is as fresh as it will get, and is served as it stands.
            let as_it_stands = reading.stopped().is_some() && freshness != Freshness::Latest;
            done.position >= wanted.position && (done.offset >= wanted.offset || as_it_stands)
        };
        if is_ready(&self.gauge.reading.borrow()) {
            return Ok(());
        }
        let mut readings = self.gauge.reading.subscribe();
        let ready = async { readings.wait_for(is_ready).await.is_ok() };
        if tokio::time::timeout(self.core.settings.view_wait, ready).await == Ok(true) {
            return Ok(());
        }
        let (reading, head) = (self.gauge.reading.borrow(), self.core.head().position);
        let why =
            reading.stopped().map_or("try again".into(), |cause| format!("it stopped {cause}"));
        Err(Error::ViewBehind(format!(
            "the log is committed up to position {head}, but the view `{}` is behind, at {}; {why}",
            self.gauge.name,
            reading.done.unwrap_or_default().position,
        )))
    }
}

impl ViewPort for ServedView {
    fn get<'a>(&'a self, key: &'a str, wait: Freshness) -> BoxFuture<'a, Result<Option<Vec<u8>>>> {
        async move {
            check_text("key", key, VIEW_KEY_BYTES)?;
            self.catch_up(wait).await?;
            self.table.get(&row_place(key))
        }
        .boxed()
    }

    fn scan(&self, scan: Scan, wait: Freshness) -> BoxFuture<'_, Result<Page<Box<RawValue>>>> {
        async move {
            self.catch_up(wait).await?;
            let (table, indexes) = (self.table.clone(), self.indexes.clone());
            self.core.store_in_turn(move |_| scan.run(&*table, &indexes)).await
        }
        .boxed()
    }
}
