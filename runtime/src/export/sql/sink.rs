//! Runs a SQL view's statements, with its checkpoint, in one transaction.

use std::collections::BTreeMap;
use std::collections::btree_map::Entry;
use std::time::Duration;

use bytes::BytesMut;
use futures_util::FutureExt;
use futures_util::future::BoxFuture;
use futures_util::stream::{FuturesOrdered, TryStreamExt};
use tokio::task::JoinSet;
use tokio_postgres::types::{Format, IsNull, ToSql, Type, to_sql_checked};
use tokio_postgres::{Client, Statement};

use super::statements::{Project, Sql};
use crate::engine::subscribe::sink::{Mark, Sink, SinkWiring};
use crate::export::MOST_UNSAVED;
use crate::model::error::{Error, Failure, Result, guarded};
use crate::model::recorded::Recorded;
use crate::store::postgres::{Address, Connected, explain};

const ANSWER_TIMEOUT: Duration = Duration::from_secs(60);
/// A node that freezes in a transaction must not keep the checkpoint locked.
const SESSION: &str =
    "set idle_in_transaction_session_timeout = '3s'; set tcp_user_timeout = '10s';
    set client_min_messages = warning;
    create table if not exists bailiwick_checkpoints (
        context text, view text, script text not null, log_offset bigint not null, last_event text,
        primary key (context, view)
    )";

pub(super) struct SqlSink {
    name: &'static str,
    address: Address,
    script: &'static str,
    projections: Vec<Project>,
    wiring: SinkWiring,
    session: Option<Session>,
    saved: Mark,
}

struct Session {
    client: Client,
    prepared: BTreeMap<&'static str, Statement>,
    _connection: JoinSet<()>,
}

type Outcome<T = ()> = Result<T, tokio_postgres::Error>;

impl SqlSink {
    pub fn new(
        name: &'static str,
        address: Address,
        script: &'static str,
        projections: Vec<Project>,
        wiring: SinkWiring,
    ) -> Self {
        Self { name, address, script, projections, wiring, session: None, saved: Mark::default() }
    }

    async fn reconnect(&mut self, afresh: bool) -> Result<Mark> {
        self.session = None;
        let (address, connected) = (self.address.to_string(), self.address.connect().await);
        let connected = connected.map_err(|it| Error::Unavailable(format!("{address}: {it}")))?;
        in_time(address, self.resume(connected, afresh)).await
    }

    async fn open(Connected { client, connection, .. }: Connected) -> Outcome<Session> {
        let mut _connection = JoinSet::new();
        _connection.spawn(connection.map(drop));
        client.batch_execute(SESSION).await?;
        Ok(Session { client, prepared: BTreeMap::new(), _connection })
    }

    /// Opens a session and reads the view's checkpoint. If the view is new, its script has changed
    /// or `afresh` is set, first resets the checkpoint and runs the script.
    async fn resume(&mut self, connected: Connected, afresh: bool) -> Outcome<Mark> {
        let mut session = Self::open(connected).await?;
        let transaction = session.client.transaction().await?;
        let view: [&(dyn ToSql + Sync); 4] =
            [&self.wiring.context, &self.name, &self.script, &afresh];
        let reset = "insert into bailiwick_checkpoints as old values ($1, $2, $3, 0)
            on conflict (context, view) do update set script = $3, log_offset = 0, last_event = null
            where $4 or old.script <> $3";
        if transaction.execute(reset, &view).await? > 0 {
            transaction.batch_execute(self.script).await?;
        }
        let read = "select log_offset, last_event from bailiwick_checkpoints where (context, view) = ($1, $2)";
        let row = transaction.query_one(read, &view[..2]).await?;
        transaction.commit().await?;
        let last = row.get::<_, Option<&str>>(1).and_then(|id| id.parse().ok());
        (self.saved, self.session) =
            (Mark { offset: row.get::<_, i64>(0) as u64, last }, Some(session));
        Ok(self.saved)
    }

    /// Whether the checkpoint is where this sink left it. A failover can set it back.
    async fn has_checkpoint(&mut self) -> Outcome<bool> {
        let Some(Session { client, .. }) = &self.session else { return Ok(false) };
        let find = "select from bailiwick_checkpoints
            where (context, view, script, log_offset) = ($1, $2, $3, $4)";
        let offset = self.saved.offset as i64;
        let values: [&(dyn ToSql + Sync); 4] =
            [&self.wiring.context, &self.name, &self.script, &offset];
        Ok(client.query_opt(find, &values).await?.is_some())
    }

    /// Tells whether the checkpoint was still where this sink had left it. If a statement fails,
    /// `running` is left at its number.
    async fn commit(
        &mut self,
        Sql(statements): Sql,
        to: Mark,
        running: &mut Option<usize>,
    ) -> Outcome<bool> {
        let Some(Session { client, prepared, .. }) = &mut self.session else { return Ok(false) };
        let transaction = client.transaction().await?;
        let advance = "update bailiwick_checkpoints set log_offset = $5, last_event = $6
            where (context, view, script, log_offset) = ($1, $2, $3, $4)";
        let (offsets, last) =
            ([self.saved, to].map(|it| it.offset as i64), to.last.map(|it| it.to_string()));
        let values: [&(dyn ToSql + Sync); 6] =
            [&self.wiring.context, &self.name, &self.script, &offsets[0], &offsets[1], &last];
        if transaction.execute(advance, &values).await? == 0 {
            return Ok(false);
        }
        for (number, (text, _)) in statements.iter().enumerate() {
            if let Entry::Vacant(new) = prepared.entry(text) {
                *running = Some(number);
                new.insert(transaction.prepare(text).await?);
            }
        }
        // Each is sent when it is first polled, which is in order, and none waits for another.
        let mut sent = FuturesOrdered::new();
        for (text, values) in statements {
            sent.push_back(
                transaction
                    .execute_raw(&prepared[text], Vec::from_iter(values.into_iter().map(Text))),
            );
        }
        for number in 0..sent.len() {
            *running = Some(number);
            sent.try_next().await?;
        }
        drop(sent);
        *running = None;
        transaction.commit().await?;
        self.saved = to;
        Ok(true)
    }
}

impl Sink for SqlSink {
    fn connect(&mut self) -> BoxFuture<'_, Result<Mark>> {
        self.reconnect(false).boxed()
    }

    fn send<'a>(&'a mut self, events: &'a [Recorded]) -> BoxFuture<'a, Result> {
        async move {
            let (Some(last), mut sql) = (events.last(), Sql::default()) else { return Ok(()) };
            let mut causes = Vec::new();
            for stored in events {
                for (sources, project) in self.wiring.sources.iter().zip(&self.projections) {
                    let run = |event: &Recorded| guarded(|| project(event, &mut sql)).flatten();
                    sources.read(stored, run).map_err(|error| stored.blame(&error))?;
                }
                causes.resize(sql.0.len(), stored);
            }
            if sql.0.is_empty() && last.offset < self.saved.offset + MOST_UNSAVED {
                return Ok(());
            }
            let (address, mut running) = (self.address.to_string(), None);
            match in_time(address, self.commit(sql, Mark::at(last), &mut running)).await {
                Ok(true) => Ok(()),
                Ok(false) => Err(checkpoint_moved()),
                Err(error) if error.is_transient() => Err(error),
                Err(error) => Err(running.map_or(last, |number| causes[number]).blame(&error)),
            }
        }
        .boxed()
    }

    fn check(&mut self) -> BoxFuture<'_, Result> {
        let found = in_time(self.address.to_string(), self.has_checkpoint());
        async { found.await?.then_some(()).ok_or_else(checkpoint_moved) }.boxed()
    }

    fn rewind(&mut self, _to_the_start: Mark) -> BoxFuture<'_, Result> {
        self.reconnect(true).map(|mark| mark.map(drop)).boxed()
    }
}

fn checkpoint_moved() -> Error {
    Error::Unavailable("something else has moved its checkpoint".into())
}

async fn in_time<T>(address: String, work: impl Future<Output = Outcome<T>>) -> Result<T> {
    let late = |_| Error::Unavailable(format!("{address}: no answer in {ANSWER_TIMEOUT:?}"));
    tokio::time::timeout(ANSWER_TIMEOUT, work).await.map_err(late)?.map_err(|error| {
        let (code, cause) = explain(&error);
        let outages = ["08", "25", "40", "53", "55", "57", "58"];
        let is_outage = match error.as_db_error() {
            Some(_) => code.is_empty() || outages.iter().any(|class| code.starts_with(class)),
            None => error.is_closed() || std::error::Error::source(&error).is_some(),
        };
        let message = format!("{address}: {cause}");
        if is_outage { Error::Unavailable(message) } else { Error::Failed(message) }
    })
}

/// A value in PostgreSQL's text format, which every type can be read from.
#[derive(Debug)]
struct Text(Option<String>);

impl ToSql for Text {
    fn to_sql(&self, _: &Type, out: &mut BytesMut) -> Result<IsNull, Failure> {
        let Some(text) = &self.0 else { return Ok(IsNull::Yes) };
        out.extend_from_slice(text.as_bytes());
        Ok(IsNull::No)
    }

    fn accepts(_: &Type) -> bool {
        true
    }

    fn encode_format(&self, _: &Type) -> Format {
        Format::Text
    }

    to_sql_checked!();
}
