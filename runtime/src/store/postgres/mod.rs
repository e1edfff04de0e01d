//! The store in PostgreSQL, which several nodes share. `schema.sql` has its layout and its writes.

mod address;
mod columns;
mod database;
mod heartbeat;
mod node;
mod page;
mod schema;
mod table;

use std::ops::ControlFlow;
use std::sync::Arc;

use foldhash::HashMap;
use itertools::Itertools;
use tokio::task::AbortHandle;
use tokio_postgres::Row;

use super::nodes::Nodes;
use super::record::{Commit, Head, Record, Stream, events_in};
use super::watched::Watched;
use super::{After, DerivedTable, Dump, Events, Gathered, Log, Streams};
use crate::model::error::{Error, Result};
use crate::model::hash::Digest;
use crate::model::limits::PAGE_BYTES;
use crate::model::recorded::Recorded;
pub(crate) use address::Address;
use columns::Columns;
pub(crate) use database::explain;
use database::{DRIVER, Database};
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
}

impl Postgres {
    /// Creates the schema if need be, and joins its nodes as one that is starting.
    pub fn open(address: &Address, context: &str) -> Result<Self> {
        Self::join(Database::new(address.primary(), schema::name_for(context)), context)
    }

    /// Opens it only to read, as a hot standby allows. Its head moves only as it is read.
    pub fn observe(address: &Address, context: &str) -> Result<Self> {
        let database = Database::new(address.clone(), schema::name_for(context));
        match schema::exists(&database, context)? {
            true => Ok(Self::new(database, String::new())),
            false => Err(schema::missing(&database)),
        }
    }

    fn join(database: Database, context: &str) -> Result<Self> {
        let secret = schema::find_or_create(&database, context)?;
        let mut store = Self::new(database, secret);
        store.heartbeat = Some(DRIVER.spawn(heartbeat::keep(store.node.clone())).abort_handle());
        store.node.join().map(|()| store)
    }

    fn new(database: Database, secret: String) -> Self {
        let database = Arc::new(database);
        Self { node: Arc::new(Node::new(database.clone(), secret)), database, heartbeat: None }
    }
}

impl Drop for Postgres {
    fn drop(&mut self) {
        self.heartbeat.iter().for_each(AbortHandle::abort);
    }
}

/// The pages whose `column` is past `after`, up to the head as the first query finds it.
fn pages(node: Arc<Node>, column: &'static str, after: u64) -> impl Iterator<Item = Result<Row>> {
    let sql = format!(
        "select some_pages.page, some_pages.position, some_pages.log_offset, records, head.*,
             some_pages.{column} as reached, head.{column} as last
         from head left join (
             select *, sum(length(records)) over (order by {column}, page) - length(records) as before
             from log where {column} > $1 order by {column}, page limit $2::bigint / 128
         ) as some_pages on before < $2 order by some_pages.page"
    );
    let (mut after, mut last) = (i64::try_from(after).unwrap_or(i64::MAX), None);
    let mut bytes = FEW_BYTES;
    let query = move || {
        if last.is_some_and(|last| after >= last) {
            return None;
        }
        let rows = node.database.rows(&sql, &[&after, &bytes]).map_err(Error::from);
        let end = rows.iter().flatten().last();
        end.inspect(|row| node.note(End::of(row, 4)));
        after = end.and_then(|row| row.get("reached")).unwrap_or(i64::MAX);
        last.get_or_insert(end.map_or(0, |row| row.get("last")));
        bytes = MANY_BYTES.min(bytes * 4);
        Some(rows)
    };
    std::iter::from_fn(query).flatten_ok().filter_ok(|row| row.get::<_, Option<i64>>(0).is_some())
}

impl Log for Postgres {
    fn head(&self) -> Watched<Head> {
        self.node.head.clone()
    }

    fn refresh(&self) -> Result {
        self.node.refresh()
    }

    fn halted(&self) -> Watched<Option<Error>> {
        self.node.halted.clone()
    }

    fn nodes(&self) -> Option<Arc<dyn Nodes>> {
        Some(self.node.clone())
    }

    fn append(&self, group: &mut [Vec<Record>]) -> Result {
        let (me, known) = (self.node.id()?, self.node.known_page());
        let is_empty = group.iter().all(Vec::is_empty);
        let appended = match is_empty {
            true => self
                .database
                .row("select * from confirm($1)", &[&me])
                .map(|row| (End::of(&row, 0), 0)),
            false => Columns::of(group.iter_mut().flatten()).append(&self.database, me, known),
        };
        let (End { page, mut head }, pages) = appended.map_err(|trouble| {
            let (code, is_refusal) = (trouble.code.clone(), trouble.is_refusal());
            let error = Error::from(trouble);
            if code == "BW001" || !is_refusal {
                self.node.doubt(me, &error);
            }
            match code.as_str() {
                "BW002" => self.node.halt_on_lost_commits(),
                _ if is_refusal || is_empty => error,
                _ => Error::OutcomeUnknown(error.to_string()),
            }
        })?;
        group.iter_mut().flatten().for_each(|record| head.place(record));
        self.node.note_since(known, End { page: page + pages, head })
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
        let sql = format!(
            "select {}, n from unnest($1::text[], $2::text[], $3::bigint[]) with ordinality
                 as wanted (a, i, v, n),
             lateral (
                 select *, sum(pg_column_size(data)) over
                     (order by version rows between unbounded preceding and 1 preceding) as before
                 from events where id = i and aggregate = a and version > v order by version limit $4
             ) as found
             where coalesce(before, 0) < {} order by n, version",
            columns::EVENT,
            2 * PAGE_BYTES,
        );
        let (aggregates, ids, versions): (Vec<_>, Vec<_>, Vec<_>) = wanted
            .iter()
            .map(|(stream, version)| {
                let version = i64::try_from(*version).unwrap_or(i64::MAX);
                (&*stream.aggregate, columns::storable(&stream.id), version)
            })
            .multiunzip();
        let mut found = Vec::from_iter(wanted.iter().map(|_| Ok(Gathered::up_to(limit))));
        self.database.each(&sql, &[&aggregates, &ids, &versions, &(limit as i64)], |row| {
            let number = row.get::<_, i64>("n") as usize - 1;
            let ((stream, after), page) = (&wanted[number], &mut found[number]);
            if let Some(gathered) = page.as_mut().ok().filter(|it| !it.is_full()) {
                match columns::event_of(stream, &row) {
                    Ok(event) if event.version == after + 1 + gathered.events.len() as u64 => {
                        gathered.take_from([event].into_iter())
                    }
                    Ok(event) => *page = Err(gap_before(&event)),
                    Err(error) => *page = Err(error),
                }
            }
            ControlFlow::Continue(())
        })?;
        Ok(Box::new(found.into_iter().map(|page| page.map(|it| it.events))))
    }

    fn receipts(&self, keys: &[Digest]) -> Result<Vec<Option<Commit>>> {
        let digests = Vec::from_iter(keys.iter().map(|key| key.to_le_bytes()));
        let sql = "select * from log where page = any (array(select page from keys where key = any ($1)))";
        let mut found = HashMap::from_iter(keys.iter().map(|key| (*key, None)));
        let mut damage = Ok(());
        self.database.each(sql, &[&columns::slices(&digests)], |row| {
            let records = page::unpack(&row).map_err(|error| damage = Err(error));
            for commit in records.into_iter().flatten().filter_map(Record::into_commit) {
                if let Some(slot) = commit.receipt.as_ref().and_then(|it| found.get_mut(&it.key)) {
                    *slot = Some(commit);
                }
            }
            ControlFlow::Continue(())
        })?;
        damage.map(|()| keys.iter().map(|key| found[key].clone()).collect())
    }

    fn claims(&self, claims: &[Digest]) -> Result<Vec<Option<u64>>> {
        let digests = Vec::from_iter(claims.iter().map(|claim| claim.to_le_bytes()));
        let sql = "select (select value from claims where claim = c)
            from unnest($1::bytea[]) with ordinality as wanted (c, n) order by n";
        let rows = self.database.rows(sql, &[&columns::slices(&digests)])?;
        Ok(rows.iter().map(|row| row.get::<_, Option<i64>>(0).map(|it| it as u64)).collect())
    }

    fn note(&self, key: &str) -> Result<Option<Vec<u8>>> {
        let found = self.database.rows("select value from notes where key = $1", &[&key])?.pop();
        Ok(found.map(|row| row.get(0)))
    }

    fn notes(&self, prefix: &str) -> Result<Vec<(String, Vec<u8>)>> {
        let sql = "select * from notes where key >= $1 and key < $1 || chr(1114111) order by key";
        Ok(self.database.rows(sql, &[&prefix])?.iter().map(|it| (it.get(0), it.get(1))).collect())
    }

    fn dump(&self) -> Dump {
        Box::new(pages(self.node.clone(), "page", 0).map(|row| page::unpack(&row?)))
    }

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
        unwanted.for_each(|name| Relation::named(&self.database, &name).remove(me));
        Ok(())
    }

    fn build(&self) -> u64 {
        super::this_build()
    }

    fn close(&self, tidy: bool) -> Result {
        self.heartbeat.iter().for_each(AbortHandle::abort);
        if let Err(error) = self.node.leave(tidy) {
            tracing::warn!("this node stays listed for a moment: {error}");
        }
        Ok(())
    }
}

fn gap_before(event: &Recorded) -> Error {
    let Recorded { aggregate, id, version, .. } = event;
    Error::Damaged(format!(
        "the table `events` lacks a row of {aggregate} {id:?} before version {version}; \
         take a backup, and restore it into another database"
    ))
}
