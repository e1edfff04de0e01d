//! The store in PostgreSQL, which several nodes share. `tables.sql` has its layout, and
//! `procedures.sql` its writes.

mod address;
mod columns;
mod database;
mod heartbeat;
mod migration;
mod node;
mod page;
mod replication;
mod rewrite;
mod schema;
mod sessions;
mod streams;
mod table;

use std::collections::BTreeSet;
use std::ops::ControlFlow;
use std::sync::Arc;

use foldhash::HashMap;
use itertools::Itertools;
use tokio::task::AbortHandle;
use tokio_postgres::Row;

use super::event_log::Streams;
use super::key_values::KeyValue;
use super::membership::Membership;
use super::record::{Commit, Head, Record, Stream, events_in};
use super::watched::Watched;
use super::{
    After, Condition, DedupKeys, DerivedTable, Dump, Edit, EventLog, Events, KeyValues, Storage,
    Tables,
};
use crate::model::error::{Error, Result};
use crate::model::hash::Digest;
use crate::model::limits::PAGE_BYTES;
use crate::model::recorded::Recorded;
pub(crate) use address::{Address, Connected};
use columns::Columns;
pub(crate) use database::explain;
use database::{DRIVER, Database, Raised};
use node::Node;
use page::End;
pub(crate) use schema::create_from;
use table::Relation;

/// Reads of the log start with few bytes, because most want few, and grow to many.
const FEW_BYTES: i64 = 32 << 10;
const MANY_BYTES: i64 = 1 << 20;

pub(crate) struct Postgres {
    database: Arc<Database>,
    node: Arc<Node>,
    heartbeat: Option<AbortHandle>,
    /// Whether this opening created the schema.
    is_new: bool,
}

impl Postgres {
    /// Creates the schema if need be, and joins its nodes as one that is starting.
    pub fn open(address: &Address, context: &str) -> Result<Self> {
        loop {
            let store = Self::prepare(
                Database::new(address.primary(), schema::name_for(context)),
                context,
            )?;
            match store.node.join() {
                // The node that this one waited for has failed, and has removed the schema it made.
                Err(_) if schema::format_of(&store.database, context) == Ok(None) => {}
                joined => return joined.map(|()| store),
            }
        }
    }

    /// Opens it only to read, as a hot standby allows. Its head moves only as it is read.
    pub fn observe(address: &Address, context: &str) -> Result<Self> {
        let database = Database::new(address.clone(), schema::name_for(context));
        match schema::format_of(&database, context)? {
            Some(_) => Ok(Self::new(database, String::new())),
            None => Err(schema::missing(&database)),
        }
    }

    /// Creates or migrates the schema, and opens the store. The node does not join yet.
    fn prepare(database: Database, context: &str) -> Result<Self> {
        let (is_new, secret) = (schema::prepare(&database, context)?, schema::secret(&database)?);
        let mut store = Self::new(database, secret);
        store.is_new = is_new;
        store.heartbeat = Some(DRIVER.spawn(heartbeat::keep(store.node.clone())).abort_handle());
        Ok(store)
    }

    fn new(database: Database, secret: String) -> Self {
        let database = Arc::new(database);
        let node = Arc::new(Node::new(database.clone(), secret));
        Self { node, database, heartbeat: None, is_new: false }
    }
}

impl Drop for Postgres {
    fn drop(&mut self) {
        self.heartbeat.iter().for_each(AbortHandle::abort);
    }
}

/// The pages whose `column` is past `after`, up to the head as the first query finds it. That is the
/// end of a commit, as the end of a page need not be.
fn pages(node: Arc<Node>, column: &'static str, after: u64) -> impl Iterator<Item = Result<Row>> {
    let sql = format!(
        "select some_pages.page, some_pages.position, some_pages.log_offset, records, {},
             some_pages.{column} as reached, head.{column} as last
         from head left join (
             select *, sum(length(records)) over (order by {column}, page) - length(records) as before
             from log where {column} > $1 and {column} <= $3
             order by {column}, page limit $2::bigint / 128
         ) as some_pages on before < $2 order by some_pages.page",
        replication::head_columns()
    );
    let (mut after, mut last) = (i64::try_from(after).unwrap_or(i64::MAX), None);
    let mut bytes = FEW_BYTES;
    let query = move || {
        if last.is_some_and(|last| after >= last) {
            return None;
        }
        let rows = node.replicated(|| {
            let rows = node.database.rows(&sql, &[&after, &bytes, &last.unwrap_or(i64::MAX)])?;
            let end = rows.last().inspect(|row| _ = node.hear(row, 4));
            let seen =
                end.filter(|row| is_page(row)).map_or_else(End::default, |row| End::of(row, 0));
            Ok((rows, seen))
        });
        let end = rows.iter().flatten().last();
        after = end.and_then(|row| row.get("reached")).unwrap_or(i64::MAX);
        last.get_or_insert(end.map_or(0, |row| row.get("last")));
        bytes = MANY_BYTES.min(bytes * 4);
        Some(rows)
    };
    std::iter::from_fn(query).flatten_ok().filter_ok(is_page)
}

/// With no page to give, the query of [`pages`] gives a row that has only the head.
fn is_page(row: &Row) -> bool {
    row.get::<_, Option<i64>>(0).is_some()
}

impl EventLog for Postgres {
    fn head(&self) -> Watched<Head> {
        self.node.head.clone()
    }

    fn refresh(&self) -> Result {
        self.node.refresh()
    }

    fn append_if(&self, conditions: &BTreeSet<Condition>, group: &mut [Vec<Record>]) -> Result {
        super::record::check_readable(group)?;
        let (me, known) = (self.node.id()?, self.node.known_page());
        let epochs = conditions.iter().filter_map(|condition| match condition {
            Condition::IsMember => None,
            Condition::LeaseHolds(lease) => Some(lease.epoch),
        });
        let is_empty = group.iter().all(Vec::is_empty);
        let appended = match is_empty {
            true => self
                .database
                .row("select * from confirm($1)", &[&me])
                .map(|row| (End::of(&row, 0), 0)),
            false => Columns::of(group.iter_mut().flatten()).append(
                &self.database,
                me,
                &epochs.collect(),
                known,
            ),
        };
        let (End { page, mut head }, pages) = appended.map_err(|error| {
            let (raised, is_refusal) = (error.raised(), error.is_refusal());
            let error = Error::from(error);
            if raised == Some(Raised::NotAMember) || !is_refusal {
                self.node.fence_self(me, &error);
            }
            match raised {
                Some(Raised::LostCommits) => self.node.halt_on_lost_commits(),
                _ if is_refusal || is_empty => error,
                _ => Error::OutcomeUnknown(error.to_string()),
            }
        })?;
        if is_empty {
            // Nothing was committed, so nothing shows that this head is replicated.
            return self.node.check_not_behind(known, End { page, head });
        }
        group.iter_mut().flatten().for_each(|record| head.place(record));
        self.node.advance_head_since(known, End { page: page + pages, head })
    }

    fn events(&self, after: After) -> Result<Events<'_>> {
        let pages = match after {
            After::Position(position) => pages(self.node.clone(), "position", position),
            After::Offset(offset) => pages(self.node.clone(), "log_offset", offset),
        };
        let events = pages.map(|row| {
            row.and_then(|row| Ok(events_in(page::unpack(&row)?, End::of(&row, 0).head.offset)))
        });
        Ok(Box::new(events.flatten_ok().filter_ok(move |event| after.precedes(event))))
    }

    fn stream(&self, stream: &Stream, after_version: u64, limit: usize) -> Result<Vec<Recorded>> {
        self.streams(vec![(stream.clone(), after_version)], limit)?.next().unwrap_or(Ok(vec![]))
    }

    fn streams(&self, wanted: Vec<(Stream, u64)>, limit: usize) -> Result<Streams<'_>> {
        Ok(Box::new(streams::read(&self.node, wanted, limit)))
    }

    fn dump(&self) -> Dump {
        Box::new(pages(self.node.clone(), "page", 0).map(|row| page::unpack(&row?)))
    }

    fn rewrite(&self, edit: &mut Edit) -> Result {
        rewrite::run(&self.node, pages(self.node.clone(), "page", 0), edit)
    }
}

impl DedupKeys for Postgres {
    fn receipts(&self, keys: &[Digest]) -> Result<Vec<Option<Commit>>> {
        let digests = Vec::from_iter(keys.iter().map(|key| key.to_le_bytes()));
        let sql = "select * from log where page = any (array(select page from keys where key = any ($1)))";
        let mut found = HashMap::from_iter(keys.iter().map(|key| (*key, None)));
        self.node.replicated(|| {
            let (mut damage, mut seen) = (Ok(()), End::default());
            self.database.each(sql, &[&columns::slices(&digests)], |row| {
                seen.page = seen.page.max(row.get(0));
                let records = page::unpack(&row).map_err(|error| damage = Err(error));
                for commit in records.into_iter().flatten().filter_map(Record::into_commit) {
                    if let Some(slot) =
                        commit.receipt.as_ref().and_then(|it| found.get_mut(&it.key))
                    {
                        *slot = Some(commit);
                    }
                }
                ControlFlow::Continue(())
            })?;
            damage.map(|()| ((), seen))
        })?;
        Ok(keys.iter().map(|key| found[key].clone()).collect())
    }

    /// Only a shard's holder asks, and its lease was replicated after all that others wrote.
    fn claims(&self, claims: &[Digest]) -> Result<Vec<Option<u64>>> {
        let digests = Vec::from_iter(claims.iter().map(|claim| claim.to_le_bytes()));
        let sql = "select (select value from claims where claim = c)
            from unnest($1::bytea[]) with ordinality as wanted (c, n) order by n";
        let rows = self.database.rows(sql, &[&columns::slices(&digests)])?;
        Ok(rows.iter().map(|row| row.get::<_, Option<i64>>(0).map(|it| it as u64)).collect())
    }
}

impl KeyValues for Postgres {
    fn value(&self, key: &str) -> Result<Option<Vec<u8>>> {
        let sql = format!(
            "select {}, value from head, notes where key = $1",
            replication::head_columns()
        );
        self.node.replicated(|| {
            let found = self.database.rows(&sql, &[&key])?.pop();
            Ok(found
                .map_or_else(Default::default, |row| (row.get("value"), self.node.hear(&row, 0))))
        })
    }

    fn values(&self, prefix: &str, after: &str, limit: usize) -> Result<Vec<KeyValue>> {
        let sql = format!(
            "select key, value from (
                select *, sum(length(value)) over (order by key) - length(value) as before
                from notes where key >= $1 and key > $2 and key < $1 || chr(1114111)
                order by key limit $3
            ) as page where before < {PAGE_BYTES} order by key"
        );
        let read = || Ok(self.database.rows(&sql, &[&prefix, &after, &(limit as i64)])?);
        let rows = self.node.replicated_to_head(read)?;
        Ok(rows.iter().map(|row| (row.get(0), row.get(1))).collect())
    }
}

impl Tables for Postgres {
    fn table(&self, name: &str) -> Result<Arc<dyn DerivedTable>> {
        Ok(Arc::new(Relation::named(&self.database, name).create()?))
    }

    fn tables(&self) -> Result<Vec<String>> {
        let rows = self.database.rows("select name from derived order by name", &[])?;
        Ok(rows.iter().map(|row| row.get(0)).collect())
    }

    fn keep_tables(&self, keep: &dyn Fn(&str) -> bool) -> Result {
        let unwanted = self.tables()?.into_iter().filter(|name| !keep(name));
        let me = self.node.id()?;
        for name in unwanted {
            if let Err(error) = Relation::named(&self.database, &name).remove(me, true) {
                tracing::warn!("`{name}` is not removed yet: {error}");
            }
        }
        Ok(())
    }

    fn purge(&self, keep: &dyn Fn(&str) -> bool) -> Result {
        let (mut unwanted, me) =
            (self.tables()?.into_iter().filter(|name| !keep(name)), self.node.id()?);
        unwanted.try_for_each(|name| Relation::named(&self.database, &name).remove(me, false))
    }

    fn build(&self) -> u64 {
        super::this_build()
    }
}

impl Storage for Postgres {
    fn halted(&self) -> Watched<Option<Error>> {
        self.node.halted.clone()
    }

    fn membership(&self) -> Option<Arc<dyn Membership>> {
        Some(self.node.clone())
    }

    fn close(&self, tidy: bool) -> Result {
        self.heartbeat.iter().for_each(AbortHandle::abort);
        if let Err(error) = self.node.leave(tidy) {
            tracing::warn!("this node stays listed for a moment: {error}");
        }
        Ok(())
    }

    fn abandon(&self) -> Result {
        // A node that just vanished would keep the next one waiting.
        self.close(true)?;
        if self.is_new { schema::drop_if_unused(&self.database) } else { Ok(()) }
    }
}
