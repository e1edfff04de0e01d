//! cqrs-es on PostgreSQL, with snapshots.

use std::ops::Range;
use std::path::Path;
use std::sync::Arc;

use anyhow::Result;
use bank::account::AccountEvent;
use cqrs_es::event_sink::EventSink;
use cqrs_es::{Aggregate, AggregateError, DomainEvent};
use postgres_es::{PostgresCqrs, postgres_snapshot_cqrs};
use serde::{Deserialize, Serialize};

use crate::figures::Figures;
use crate::workload::{Balances, Caller, Load};

const CONNECTIONS: u32 = 32;
const SNAPSHOT_EVERY: usize = 100;
const TABLES: &str = "
    CREATE TABLE events (
        aggregate_type text, aggregate_id text, sequence bigint, event_type text,
        event_version text, payload json, metadata json,
        PRIMARY KEY (aggregate_type, aggregate_id, sequence));
    CREATE TABLE snapshots (
        aggregate_type text, aggregate_id text, last_sequence bigint, current_snapshot bigint,
        payload json, PRIMARY KEY (aggregate_type, aggregate_id, last_sequence));";

#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
struct Event(AccountEvent);

impl DomainEvent for Event {
    fn event_type(&self) -> String {
        "Deposited".into()
    }

    fn event_version(&self) -> String {
        "1".into()
    }
}

#[derive(Default, Serialize, Deserialize)]
struct Account(u64);

impl Aggregate for Account {
    const TYPE: &str = "account";
    type Command = AccountEvent;
    type Event = Event;
    type Error = std::convert::Infallible;
    type Services = ();

    async fn handle(
        &mut self,
        event: AccountEvent,
        (): &(),
        sink: &EventSink<Self>,
    ) -> Result<(), Self::Error> {
        sink.write(Event(event), self).await;
        Ok(())
    }

    fn apply(&mut self, event: Event) {
        self.0 = event.0.applied_to(self.0);
    }
}

#[derive(Clone)]
struct Framework(Arc<PostgresCqrs<Account>>);

impl Caller for Framework {
    async fn call(&mut self, load: &Load, numbers: Range<u64>) -> Result<()> {
        loop {
            let deposit = load.deposit(numbers.start);
            match self.0.execute(&deposit.account.clone(), deposit.event()).await {
                Err(AggregateError::AggregateConflict) => {}
                outcome => return Ok(outcome?),
            }
        }
    }
}

pub async fn commands(folder: &Path, load: Load) -> Result<Figures> {
    let server = super::postgres::server(folder)?;
    let pool = sqlx::postgres::PgPoolOptions::new().max_connections(CONNECTIONS);
    let pool = pool.test_before_acquire(false).connect(&server.url()).await?;
    sqlx::raw_sql(TABLES).execute(&pool).await?;
    let framework = postgres_snapshot_cqrs(pool.clone(), vec![], SNAPSHOT_EVERY, ());
    let figures = load.drive_clones(Framework(Arc::new(framework))).await?;

    let mut balances = Balances::default();
    let select =
        sqlx::query_as::<_, (String, String)>("SELECT aggregate_id, payload::text FROM events");
    for (account, event) in select.fetch_all(&pool).await? {
        balances.add(&account, &serde_json::from_str(&event)?);
    }
    load.check(figures.count, &balances).map(|()| figures)
}
