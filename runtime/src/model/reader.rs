use std::marker::PhantomData;
use std::sync::Arc;

use futures_util::{Stream, StreamExt};
use serde_json::value::RawValue;

use super::caller::Caller;
use super::error::Result;
use super::json;
use super::query::{Counted, Freshness, Query, ViewPort, Wanted};
use super::scan::{Item, Page, Scan};
use super::view::View;

/// Reads the view `V`. Get one from a [`Host`](crate::Host).
///
/// A view trails the log by a moment. A reader given to a handler, an effect or a process waits
/// that moment out; any other does so when asked with [`at_least`](Self::at_least) or
/// [`latest`](Self::latest). The wait is bounded and ends in
/// [`Error::ViewBehind`](crate::Error::ViewBehind).
pub struct Reader<V> {
    port: Arc<dyn ViewPort>,
    freshness: Freshness,
    caller: Option<Caller>,
    row: PhantomData<fn() -> V>,
}

impl<V: View> Reader<V> {
    /// A reader that first waits until the view has the event at `position`.
    pub fn at_least(&self, position: u64) -> Self {
        Self { freshness: Freshness::Position(position), ..self.clone() }
    }

    /// A reader that first waits until the view has everything committed before the read.
    pub fn latest(&self) -> Self {
        Self { freshness: Freshness::Latest, ..self.clone() }
    }

    /// The row under `key`, if there is one.
    pub async fn get(&self, key: &str) -> Result<Option<V>> {
        row(self.port.read(self.query(Wanted::Row(key.into()))).await?)
    }

    /// One page of rows.
    pub async fn scan(&self, scan: Scan) -> Result<Page<V>> {
        page(self.port.read(self.query(Wanted::Page(scan.into()))).await?)
    }

    /// How many rows all the pages of `scan` have.
    pub async fn count(&self, scan: Scan) -> Result<u64> {
        count(self.port.read(self.query(Wanted::Count(scan.into()))).await?)
    }

    /// The row under `key` now, and again each time that it changes. A slow reader gets the latest
    /// row and skips those between. The stream ends after an error, as at shutdown.
    pub fn watch(
        &self,
        key: &str,
    ) -> impl Stream<Item = Result<Option<V>>> + Send + Unpin + use<V> {
        self.port.clone().watch(self.query(Wanted::Row(key.into()))).map(|answer| row(answer?))
    }

    /// As [`watch`](Self::watch), for one page of rows.
    pub fn watch_scan(
        &self,
        scan: Scan,
    ) -> impl Stream<Item = Result<Page<V>>> + Send + Unpin + use<V> {
        self.port.clone().watch(self.query(Wanted::Page(scan.into()))).map(|answer| page(answer?))
    }

    /// As [`watch`](Self::watch), for a [`count`](Self::count).
    pub fn watch_count(
        &self,
        scan: Scan,
    ) -> impl Stream<Item = Result<u64>> + Send + Unpin + use<V> {
        self.port.clone().watch(self.query(Wanted::Count(scan.into()))).map(|answer| count(answer?))
    }

    /// Every page of `scan`, one for each call of [`Pages::next`].
    pub fn pages(&self, scan: Scan) -> Pages<V> {
        Pages { reader: self.clone(), scan: Some(scan) }
    }

    pub(crate) fn new(port: Arc<dyn ViewPort>) -> Self {
        Self { port, freshness: Freshness::Any, caller: None, row: PhantomData }
    }

    pub(crate) fn bound_to(self, caller: Option<Caller>) -> Self {
        Self { caller, ..self }
    }

    fn query(&self, wanted: Wanted) -> Query {
        Query { wanted, wait: self.freshness, caller: self.caller.clone().or_else(Caller::current) }
    }
}

impl<V> Clone for Reader<V> {
    fn clone(&self) -> Self {
        Self { port: self.port.clone(), caller: self.caller.clone(), ..*self }
    }
}

/// A scan in progress. The view may change between its pages.
pub struct Pages<V> {
    reader: Reader<V>,
    scan: Option<Scan>,
}

impl<V: View> Pages<V> {
    /// The next rows, or `None` when there are no more.
    pub async fn next(&mut self) -> Result<Option<Vec<Item<V>>>> {
        let Some(scan) = self.scan.clone() else { return Ok(None) };
        let page = self.reader.scan(scan.clone()).await?;
        self.scan = page.next.map(|cursor| scan.after(cursor));
        Ok(Some(page.items).filter(|items| !items.is_empty()))
    }
}

fn row<V: View>(answer: Option<String>) -> Result<Option<V>> {
    answer.map(|json| json::read(json.as_bytes())).transpose()
}

/// Each row is read on its own, so that the page's nesting does not count towards a row's limit.
fn page<V: View>(answer: Option<String>) -> Result<Page<V>> {
    let answer = answer.unwrap_or_default();
    let Page::<&RawValue> { items, next } = json::read(answer.as_bytes())?;
    let read = |Item::<&RawValue> { key, value }| {
        Ok(Item { key, value: json::read(value.get().as_bytes())? })
    };
    Ok(Page { items: items.into_iter().map(read).collect::<Result<_>>()?, next })
}

fn count(answer: Option<String>) -> Result<u64> {
    json::read(answer.unwrap_or_default().as_bytes()).map(|Counted { count }| count)
}
