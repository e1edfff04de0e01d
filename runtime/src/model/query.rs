//! What is asked of a view, and by whom.

use std::ops::Range;
use std::sync::Arc;

use futures_util::future::{BoxFuture, ready};
use futures_util::stream::BoxStream;
use futures_util::{FutureExt, StreamExt};
use serde::{Deserialize, Serialize};

use super::caller::Caller;
use super::error::{Error, Result};
use super::limits::{VIEW_KEY_BYTES, check_text};
use super::scan::Scan;
use super::selection::{Indexes, RowRule, Selection};
use super::table::{self, Table, row_key, successor};
use super::tenant::Tenant;
use super::{Text, json};

/// The way to one view. An answer is JSON, or `None` for a row that is not there.
pub(crate) trait ViewPort: Send + Sync {
    fn read(&self, query: Query) -> BoxFuture<'_, Result<Option<String>>>;

    /// The answer now, and again each time that it changes.
    fn watch(self: Arc<Self>, query: Query) -> BoxStream<'static, Result<Option<String>>>;
}

#[derive(Debug, Clone, Serialize, Deserialize)]
pub(crate) struct Query {
    pub wanted: Wanted,
    pub wait: Freshness,
    #[serde(with = "super::caller::between_nodes")]
    pub caller: Option<Caller>,
}

#[derive(Debug, Clone, Serialize, Deserialize)]
pub(crate) enum Wanted {
    Row(Text),
    Page(Box<Scan>),
    Count(Box<Scan>),
    /// The tenants that have rows. Only the engine asks.
    Tenants,
}

/// How much of the log a view must have before it is read.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize)]
pub(crate) enum Freshness {
    Any,
    Position(u64),
    Latest,
}

#[derive(Serialize, Deserialize)]
pub(crate) struct Counted {
    pub count: u64,
}

impl Query {
    pub fn tenant(&self) -> Tenant {
        Caller::tenant_of(self.caller.as_ref())
    }

    pub fn scan(&self) -> Option<&Scan> {
        match &self.wanted {
            Wanted::Page(scan) | Wanted::Count(scan) => Some(scan),
            Wanted::Row(_) | Wanted::Tenants => None,
        }
    }

    /// The keys of the table that the answer depends on.
    pub fn range(&self, indexes: &Indexes) -> Result<Range<Vec<u8>>> {
        Ok(match &self.wanted {
            Wanted::Row(key) => {
                let place = row_key(&self.tenant(), key);
                place.clone()..successor(&place)
            }
            Wanted::Page(scan) | Wanted::Count(scan) => {
                Selection::new(scan, &self.tenant(), indexes, None)?.range
            }
            Wanted::Tenants => vec![table::TENANTS]..vec![table::TENANTS + 1],
        })
    }

    /// A row that the `rule` hides is answered as one that is not there.
    pub fn answer(
        &self,
        table: &dyn Table,
        indexes: &Indexes,
        rule: Option<RowRule>,
    ) -> Result<Option<String>> {
        let select = |scan| Selection::new(scan, &self.tenant(), indexes, rule);
        match &self.wanted {
            Wanted::Row(key) => {
                check_text("key", key, VIEW_KEY_BYTES)?;
                let Some(row) = table.get(&row_key(&self.tenant(), key))? else { return Ok(None) };
                let is_visible = rule.map_or(Ok(true), |rule| rule(key, &row))?;
                let row = String::from_utf8(row).map_err(|it| Error::Damaged(it.to_string()))?;
                Ok(is_visible.then_some(row))
            }
            Wanted::Page(scan) => json::write(&select(scan)?.page(table)?).map(Some),
            Wanted::Count(scan) => {
                json::write(&Counted { count: select(scan)?.count(table)? }).map(Some)
            }
            Wanted::Tenants => json::write(&table::tenants(table)?).map(Some),
        }
    }
}

/// Rows that nothing changes, which every caller may read.
pub(crate) struct FixedView {
    pub table: Arc<dyn Table>,
    pub indexes: Indexes,
}

impl ViewPort for FixedView {
    fn read(&self, query: Query) -> BoxFuture<'_, Result<Option<String>>> {
        ready(Query { caller: None, ..query }.answer(&*self.table, &self.indexes, None)).boxed()
    }

    fn watch(self: Arc<Self>, query: Query) -> BoxStream<'static, Result<Option<String>>> {
        async move { self.read(query).await }.into_stream().boxed()
    }
}
