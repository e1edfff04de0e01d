//! Serves reads of one view.

use std::ops::Range;
use std::sync::Arc;
use std::time::Duration;

use futures_util::FutureExt;
use futures_util::future::BoxFuture;
use parking_lot::RwLock;

use super::generation::Layout;
use super::journal::{Changed, JournalCursor};
use super::live::ViewSource;
use super::writes::Writes;
use super::{Generation, ViewPlan, checkpoint};
use crate::engine::subscribe::original::Following;
use crate::engine::subscribe::{Progress, SubscriberHandle, SubscriberStatus};
use crate::model::error::{Error, Result};
use crate::model::json;
use crate::model::query::{Counted, Freshness, Query, Wanted};
use crate::model::selection::{RowRule, Selection};
use crate::model::table::Table;
use crate::store::Storage;
use crate::store::record::Head;

pub struct ServedView {
    pub plan: Arc<ViewPlan>,
    pub handle: SubscriberHandle,
    /// Is set on a replica.
    pub(super) following: Option<Following>,
    /// How long a read waits for the view to catch up.
    timeout: Duration,
    pub(super) tables: Arc<RwLock<Tables>>,
    pub(super) writes: Arc<Writes>,
    /// The log's head at start-up. A crash can set a view back, and no reader should see that.
    floor: u64,
}

pub struct Tables {
    pub served: Generation,
    pub next: Option<Generation>,
}

impl Tables {
    /// Finds the tables, and reports where they stand to `status`.
    fn find(log: &dyn Storage, plan: &ViewPlan, status: &SubscriberStatus) -> Result<Self> {
        let (served, next) = Generation::find(log, plan)?;
        let rebuilt = next.as_ref().map(|next| checkpoint(&*next.table)).transpose()?;
        let done = if served.is_ours { Some(checkpoint(&*served.table)?) } else { rebuilt };
        status
            .progress
            .update(|it| (it.done, it.rebuilt) = (done, rebuilt.map(|head| head.offset)));
        Ok(Self { served, next })
    }
}

impl ServedView {
    /// Finds or creates the view's tables. It blocks.
    pub fn open(
        plan: ViewPlan,
        handle: SubscriberHandle,
        following: Option<Following>,
        timeout: Duration,
        run: u64,
    ) -> Result<Self> {
        let tables = Tables::find(&*handle.log.storage, &plan, &handle.status)?;
        let (tables, floor) = (Arc::new(RwLock::new(tables)), handle.log.head().offset);
        let (plan, writes) = (Arc::new(plan), Arc::new(Writes::new(run)));
        Ok(Self { plan, handle, following, timeout, tables, writes, floor })
    }

    /// Finds the tables as another node left them.
    #[cfg(feature = "cluster")]
    pub async fn reopen(&self) -> Result {
        let (plan, status) = (self.plan.clone(), self.handle.status.clone());
        let found = self.handle.log.blocking(move |log| Tables::find(log, &plan, &status)).await?;
        let _gate = self.writes.gate.write().await;
        self.replace(found);
        Ok(())
    }

    pub fn tables<T>(&self, look: impl FnOnce(&Tables) -> T) -> T {
        look(&self.tables.read())
    }

    pub fn table_names(&self) -> Vec<String> {
        self.tables(|it| it.next.iter().chain([&it.served]).map(|one| one.name.clone()).collect())
    }

    /// Whether the rows that are served have a shape that this program would misread.
    pub fn has_unreadable_rows(&self) -> bool {
        self.old_rows(|old| self.can_read(old)) == Some(false)
    }

    /// Whether a read that names no position is answered without waiting for a build.
    pub fn is_readable(&self) -> bool {
        let done = self.handle.status.progress.read(|progress| progress.done.unwrap_or_default());
        done.offset >= self.floor || self.old_rows(|old| self.can_read(old)) == Some(true)
    }

    /// Whether the rows are this program's, and have all that the log had at its start.
    #[cfg(feature = "cluster")]
    pub fn is_built(&self) -> bool {
        let progress = &self.handle.status.progress;
        progress.read(|it| {
            it.rebuilt.is_none() && it.done.is_some_and(|done| done.offset >= self.floor)
        })
    }

    fn can_read(&self, old: &Layout) -> bool {
        self.plan.shape.misreads(&old.row, "").is_none()
    }

    /// `None` if this program updates the served table. Otherwise, whether that table is complete
    /// and its layout passes `fit`.
    fn old_rows(&self, fit: impl FnOnce(&Layout) -> bool) -> Option<bool> {
        self.tables(|Tables { served, .. }| {
            (!served.is_ours).then(|| served.layout.as_ref().is_some_and(fit))
        })
    }

    async fn catch_up(&self, freshness: Freshness, index: Option<&String>) -> Result {
        let index =
            self.plan.indexes.all.iter().find(|it| index.is_some_and(|name| name == it.name));
        let has_index = |old: &Layout| index.is_none_or(|it| old.indexes.contains(&it.label()));
        let wanted = match freshness {
            Freshness::Any => Head { offset: self.floor, position: 0 },
            Freshness::Position(position) => Head { offset: self.floor, position },
            Freshness::Latest => match &self.following {
                Some(following) => following.head().await?,
                None => self.handle.log.latest_head().await?,
            },
        };
        let is_ready = |progress: &Progress| {
            if let Some(fit) = self.old_rows(has_index) {
                return fit && freshness == Freshness::Any;
            }
            let done = progress.done.unwrap_or_default();
            // A stopped view is as fresh as it will get, and is served as it stands.
            let as_it_stands = progress.stopped().is_some() && freshness != Freshness::Latest;
            done.position >= wanted.position && (done.offset >= wanted.offset || as_it_stands)
        };
        let (progress, timeout) = (&self.handle.status.progress, self.timeout);
        if progress.read(is_ready)
            || tokio::time::timeout(timeout, progress.until(is_ready)).await.is_ok()
        {
            return Ok(());
        }
        let (progress, head) = (progress.get(), self.handle.log.head().position);
        // The cause may quote what this reader must not see.
        let why =
            progress.stopped().map_or("try again", |_| "it has stopped, and `status` says why");
        Err(Error::ViewBehind(format!(
            "the log is committed up to position {head}, but the view `{}` is behind, at {}; {why}",
            self.plan.name,
            progress.done.unwrap_or_default().position,
        )))
    }

    /// Serves other rows. Hold the gate alone.
    pub(super) fn replace(&self, tables: Tables) -> Tables {
        let old = std::mem::replace(&mut *self.tables.write(), tables);
        self.writes.forget();
        old
    }

    async fn answer(&self, query: Query) -> Result<Option<String>> {
        let rule = self.plan.rules.rule_for(self.plan.name, query.caller.as_ref())?;
        self.catch_up(query.wait, query.scan().and_then(|scan| scan.index.as_ref())).await?;
        let (log, tables) = (&self.handle.log, self.tables.clone());
        let served = ServedTable { tables, is_remote: log.threads.is_remote() };
        let (plan, tenant) = (self.plan.clone(), query.tenant());
        // The range of a scan, if no rule narrows it and it can be read the quick way.
        let select = |scan, is_quick: fn(&Selection) -> bool| {
            let selection = Selection::new(scan, &tenant, &self.plan.indexes, None)?;
            Ok::<_, Error>((rule.is_none() && is_quick(&selection)).then_some(selection.range))
        };
        if let Wanted::Count(scan) = &query.wanted
            && let Some(range) = select(scan, |it| it.takes_every_entry())?
        {
            return json::write(&Counted { count: self.count(served, range).await? }).map(Some);
        }
        let is_one_read = match &query.wanted {
            Wanted::Row(_) | Wanted::Tenants => true,
            Wanted::Page(scan) => select(scan, |it| it.is_one_read())?.is_some(),
            Wanted::Count(_) => false,
        };
        let is_brief = matches!(query.wanted, Wanted::Row(_));
        let read = move |_: &dyn Storage| {
            let rule = rule.as_ref().zip(query.caller.as_ref());
            let rule = rule.map(|(rule, caller)| |key: &str, row: &[u8]| rule(caller, key, row));
            let rule = rule.as_ref().map(|rule| rule as RowRule);
            served.read(|table| query.answer(table, &plan.indexes, rule))
        };
        match (is_brief, is_one_read) {
            (true, _) => log.look_up(read).await,
            (_, true) => log.in_turn(read).await,
            _ => self.between_writes(read).await,
        }
    }

    async fn count(&self, served: ServedTable, range: Range<Vec<u8>>) -> Result<u64> {
        loop {
            let (served, writes, range) = (served.clone(), self.writes.clone(), range.clone());
            let count = move |_: &dyn Storage| served.read(|table| writes.count(table, &range));
            if let Some(count) = self.between_writes(count).await? {
                return Ok(count);
            }
        }
    }

    /// Runs a read of several steps on the rows of one moment.
    async fn between_writes<T: Send + 'static>(
        &self,
        read: impl FnOnce(&dyn Storage) -> T + Send + 'static,
    ) -> T {
        // The guards go with the read, which goes on if its caller gives up.
        let turn = self.handle.log.long_reads.clone().acquire_owned().await;
        let guards = (turn, self.writes.gate.clone().read_owned().await);
        self.handle.log.in_turn(move |log| (read(log), guards).0).await
    }
}

impl ViewSource for ServedView {
    fn read(&self, query: Query) -> BoxFuture<'_, Result<Option<String>>> {
        self.answer(query).boxed()
    }

    fn changes(&self, after: Option<JournalCursor>) -> BoxFuture<'_, Result<Changed>> {
        self.writes.journal.changes(after).map(Ok).boxed()
    }
}

/// The table that is served, which a rebuild may drop at any time.
#[derive(Clone)]
struct ServedTable {
    tables: Arc<RwLock<Tables>>,
    is_remote: bool,
}

impl ServedTable {
    fn read<T>(&self, read: impl Fn(&dyn Table) -> Result<T>) -> Result<T> {
        if !self.is_remote {
            return read(&*self.tables.read().served.table);
        }
        // A remote read is too slow to hold the lock for. If the read fails and a rebuild has
        // replaced the table meanwhile, read the new table.
        let served = || self.tables.read().served.table.clone();
        let first = served();
        read(&*first).or_else(|error| match served() {
            next if Arc::ptr_eq(&first, &next) => Err(error),
            next => read(&*next),
        })
    }
}
