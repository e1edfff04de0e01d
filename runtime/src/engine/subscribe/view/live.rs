//! A view as its readers on this node have it, with live answers.
//!
//! A watcher has no queue. It hears that a key in its range has changed, and reads again when its
//! consumer is ready. So a slow one holds up nobody, and each answer is of one moment.

use std::ops::Range;
use std::sync::Arc;
use std::time::Duration;

use futures_util::StreamExt;
use futures_util::future::BoxFuture;
use futures_util::stream::{self, BoxStream};
use parking_lot::Mutex;
use serde::de::IgnoredAny;
use tokio::time::sleep;
use xxhash_rust::xxh3::xxh3_128;

use super::journal::{Changed, JournalCursor};
use super::watchers::{Interest, Watchers};
use crate::model::caller::Caller;
use crate::model::error::{Error, Result};
use crate::model::json;
use crate::model::query::{Freshness, Query, ViewPort, Wanted};
use crate::model::scan::Page;
use crate::model::selection::Indexes;
use crate::model::table::successor;
use crate::store::watched::Watched;

/// Changes gather for this long, so that a busy row does not keep its watchers busy.
const GATHER: Duration = Duration::from_millis(20);
const RETRY_AFTER: Duration = Duration::from_millis(250);

/// A view, at the node that keeps it.
pub trait ViewSource: Send + Sync {
    fn read(&self, query: Query) -> BoxFuture<'_, Result<Option<String>>>;
    fn changes(&self, after: Option<JournalCursor>) -> BoxFuture<'_, Result<Changed>>;
}

pub struct LiveView {
    source: Arc<dyn ViewSource>,
    indexes: Indexes,
    stopping: Watched<bool>,
    watchers: Arc<Mutex<Watchers>>,
}

struct Watcher {
    view: Arc<LiveView>,
    query: Query,
    /// What the last answer depends on, unless that has changed already.
    interest: Option<Interest>,
    /// A hash of the last answer.
    last: Option<Option<u128>>,
}

impl ViewPort for LiveView {
    fn read(&self, query: Query) -> BoxFuture<'_, Result<Option<String>>> {
        self.source.read(query)
    }

    fn watch(self: Arc<Self>, query: Query) -> BoxStream<'static, Result<Option<String>>> {
        let expiry = Caller::expiry(query.caller.as_ref());
        let watcher = Watcher { view: self, query, interest: None, last: None };
        let next = async |mut watcher: Watcher| {
            let stopping = watcher.view.stopping.clone();
            let answer = tokio::select! {
                biased;
                () = stopping.until(|stopping| *stopping) => Err(Error::shutting_down()),
                answer = watcher.next() => answer,
            };
            answer.map(|answer| Some((answer, watcher)))
        };
        stream::try_unfold(watcher, next).take_until(expiry).boxed()
    }
}

impl LiveView {
    pub fn new(source: Arc<dyn ViewSource>, indexes: Indexes, stopping: Watched<bool>) -> Self {
        Self { source, indexes, stopping, watchers: Arc::default() }
    }

    fn watch_range(self: &Arc<Self>, range: Range<Vec<u8>>) -> Interest {
        let interest = Interest::new(&self.watchers, range);
        if !std::mem::replace(&mut self.watchers.lock().is_fed, true) {
            tokio::spawn(self.clone().feed());
        }
        interest
    }

    /// Passes the journal on for as long as there are watchers. Its first answer wakes them all,
    /// which covers what changed before that.
    async fn feed(self: Arc<Self>) {
        let mut after = None;
        while !self.stopping.get() {
            let changed = self.source.changes(after).await;
            {
                let mut watchers = self.watchers.lock();
                if watchers.is_empty() {
                    return watchers.is_fed = false;
                }
                match &changed {
                    Ok(Changed { keys: Some(keys), .. }) => {
                        keys.iter().for_each(|it| watchers.notify(it))
                    }
                    Ok(Changed { keys: None, .. }) => watchers.notify_all(),
                    Err(_) => {}
                }
            }
            sleep(if changed.is_ok() { GATHER } else { RETRY_AFTER }).await;
            after = changed.ok().map(|changed| changed.next);
        }
    }
}

impl Watcher {
    /// The next answer that differs from the last.
    async fn next(&mut self) -> Result<Option<String>> {
        loop {
            if let Some(interest) = &self.interest {
                interest.changed().await;
            }
            let range = self.query.range(&self.view.indexes)?;
            let whole = self.view.watch_range(range.clone());
            self.interest = None;
            let answer = match self.view.source.read(self.query.clone()).await {
                // A watch that has begun outlasts a failover.
                Err(error) if error.is_transient() && self.last.is_some() => {
                    sleep(RETRY_AFTER).await;
                    continue;
                }
                answer => answer?,
            };
            self.query.wait = Freshness::Any;
            self.interest = match self.narrow(range, answer.as_deref()) {
                Some(range) => {
                    // The part is watched before the whole is checked, so no change falls between.
                    let part = self.view.watch_range(range);
                    (!whole.has_changed()).then_some(part)
                }
                None => Some(whole),
            };
            let hash = Some(answer.as_ref().map(|json| xxh3_128(json.as_bytes())));
            if std::mem::replace(&mut self.last, hash) != hash {
                return Ok(answer);
            }
        }
    }

    /// The part of `range` that a full page covers. What changes past it leaves the page as it is.
    fn narrow(&self, range: Range<Vec<u8>>, answer: Option<&str>) -> Option<Range<Vec<u8>>> {
        let Wanted::Page(scan) = &self.query.wanted else { return None };
        let page: Page<IgnoredAny> = json::read(answer?.as_bytes()).ok()?;
        let last = hex::decode(page.next?).ok()?;
        Some(if scan.reverse { last..range.end } else { range.start..successor(&last) })
    }
}
