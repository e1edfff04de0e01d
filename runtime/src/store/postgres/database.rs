//! Blocking calls on a pool of connections to one schema.

use std::ops::ControlFlow;
use std::pin::pin;
use std::sync::LazyLock;
use std::time::Duration;

use deadpool_postgres::{Hook, HookError, Manager, Object, Pool};
use futures_util::TryStreamExt;
use tokio::runtime::{Builder, Runtime};
use tokio_postgres::Row;
use tokio_postgres::error::Severity;
use tokio_postgres::types::ToSql;

use super::Address;
use crate::model::error::{Error, Result, with_causes};
use crate::store::watched::Watched;

const CONNECTIONS: usize = 12;
/// For each step of a call: its connection, its first row, and every further row.
const PATIENCE: Duration = Duration::from_secs(30);

/// Connections have a thread of their own, so that busy domain code delays no heartbeat.
pub(super) static DRIVER: LazyLock<Runtime> = LazyLock::new(|| {
    let mut builder = Builder::new_multi_thread();
    let driver = builder.worker_threads(1).thread_name("bailiwick-postgres").enable_all().build();
    driver.expect("the system can start a thread")
});

pub(super) type Parameters<'a> = &'a [&'a (dyn ToSql + Sync)];

/// Why a call failed.
#[derive(Debug)]
pub(super) struct Trouble {
    message: String,
    /// The SQLSTATE, if the server sent one.
    pub code: String,
    was_sent: bool,
}

pub(super) struct Database {
    pub address: Address,
    pub schema: String,
    pool: Pool,
    /// Counts the times that the connections were given up on.
    severed: Watched<u64>,
}

impl Database {
    pub fn new(address: Address, schema: String) -> Self {
        let session = session(&schema);
        let prepare = Hook::async_fn(move |client, _| {
            let session = session.clone();
            Box::pin(
                async move { client.batch_execute(&session).await.map_err(HookError::Backend) },
            )
        });
        let manager = Manager::new(address.config.clone(), address.tls.clone());
        let pool = Pool::builder(manager).max_size(CONNECTIONS).post_create(prepare).build();
        let pool = pool.expect("a pool without time-outs needs no runtime");
        Self { address, schema, pool, severed: Watched::default() }
    }

    /// Visits the rows of a query as they arrive, until `visit` breaks.
    pub fn each(
        &self,
        sql: &str,
        parameters: Parameters,
        mut visit: impl FnMut(Row) -> ControlFlow<()>,
    ) -> Result<(), Trouble> {
        self.with_connection(|client, era| {
            let statement = self.wait(era, client.prepare_cached(sql)).map_err(Trouble::unsent)?;
            let rows = client.query_raw(&statement, parameters.iter().copied());
            let mut rows = pin!(self.wait(era, rows)?);
            while let Some(row) = self.wait(era, rows.try_next())? {
                if visit(row).is_break() {
                    return Ok(false);
                }
            }
            Ok(true)
        })
    }

    pub fn rows(&self, sql: &str, parameters: Parameters) -> Result<Vec<Row>, Trouble> {
        let mut rows = Vec::new();
        self.each(sql, parameters, |row| {
            rows.push(row);
            ControlFlow::Continue(())
        })?;
        Ok(rows)
    }

    pub fn row(&self, sql: &str, parameters: Parameters) -> Result<Row, Trouble> {
        self.rows(sql, parameters)?.pop().ok_or_else(|| self.trouble("a row is missing".into()))
    }

    /// Runs several statements as one message, and so as one transaction.
    pub fn script(&self, sql: &str) -> Result<(), Trouble> {
        self.with_connection(|client, era| self.wait(era, client.batch_execute(sql)).map(|()| true))
    }

    /// Fails the calls under way, and drops every connection.
    pub fn sever(&self) {
        self.severed.update(|era| *era += 1);
        self.pool.retain(|_, _| false);
    }

    pub fn trouble(&self, cause: String) -> Trouble {
        let message = format!("{}: {cause}", self.address);
        Trouble { message, code: String::new(), was_sent: true }
    }

    /// `work` tells whether it has left the connection fit for the next call.
    fn with_connection(
        &self,
        work: impl FnOnce(&Object, u64) -> Result<bool, Trouble>,
    ) -> Result<(), Trouble> {
        let (_driver, era) = (DRIVER.enter(), self.severed.get());
        let client = self.wait(era, self.pool.get()).map_err(Trouble::unsent)?;
        let outcome = work(&client, era);
        if !matches!(outcome, Ok(true)) || self.severed.get() != era {
            drop(Object::take(client));
        }
        outcome.map(drop)
    }

    /// Not tokio's `block_on`, which panics if a user's async code calls `restore` or `verify`.
    fn wait<T, E: std::error::Error + 'static>(
        &self,
        era: u64,
        work: impl Future<Output = Result<T, E>>,
    ) -> Result<T, Trouble> {
        futures_executor::block_on(tokio::task::coop::unconstrained(async {
            tokio::select! {
                biased;
                done = work => done.map_err(|error| {
                    let (code, cause) = explain(&error);
                    Trouble { code, ..self.trouble(cause) }
                }),
                () = self.severed.until(|now| *now != era) => {
                    Err(self.trouble("the connection was lost".into()))
                }
                () = tokio::time::sleep(PATIENCE) => {
                    Err(self.trouble(format!("no answer in {PATIENCE:?}")))
                }
            }
        }))
    }
}

/// Whatever the server's defaults, a commit is durable, and no wait for it is cut short.
pub(super) fn session(schema: &str) -> String {
    format!(
        "set search_path = \"{schema}\"; set default_transaction_isolation = 'read committed';
         set statement_timeout = 0; set lock_timeout = '10s'; set tcp_user_timeout = '30s';
         set plan_cache_mode = force_generic_plan; set enable_seqscan = off; set jit = off;
         set client_min_messages = warning;
         select set_config('synchronous_commit', 'on', false)
         where current_setting('synchronous_commit') in ('off', 'local', 'remote_write')"
    )
}

/// An error's SQLSTATE, unless the session ended with it, and its words. The server's detail may quote data.
pub(crate) fn explain(error: &(dyn std::error::Error + 'static)) -> (String, String) {
    let mut chain = std::iter::successors(Some(error), |error| error.source());
    match chain.find_map(|error| error.downcast_ref::<tokio_postgres::Error>()) {
        Some(error) => match error.as_db_error() {
            Some(refusal) if refusal.parsed_severity() == Some(Severity::Error) => {
                (refusal.code().code().into(), refusal.message().into())
            }
            Some(farewell) => (String::new(), farewell.message().into()),
            None => (String::new(), with_causes(error)),
        },
        None => (String::new(), error.to_string()),
    }
}

impl Trouble {
    /// Whether it is certain that nothing was committed: the statement was not sent, or it failed
    /// in a way that only comes before a commit.
    pub fn is_refusal(&self) -> bool {
        let classes = ["22", "23", "25006", "40P01", "42", "53100", "54", "55P03", "BW"];
        !self.was_sent || classes.iter().any(|class| self.code.starts_with(class))
    }

    fn unsent(self) -> Self {
        Self { was_sent: false, ..self }
    }
}

impl From<Trouble> for Error {
    fn from(trouble: Trouble) -> Self {
        Self::Unavailable(trouble.message)
    }
}
