//! What an expert would write by hand on PostgreSQL: state in memory, group commit in one
//! statement, and a unique index on (stream, version).

use std::collections::HashMap;
use std::path::Path;

use anyhow::Result;
use servers::Postgres;
use tokio::sync::mpsc;
use tokio_postgres::{Client, NoTls};

use super::queue::{GROUP, Job, Queue};
use crate::figures::Figures;
use crate::workload::{Balances, Load};

const TABLE: &str = "
    CREATE TABLE events (
        position bigint PRIMARY KEY, stream text COLLATE \"C\" NOT NULL, version bigint NOT NULL,
        time timestamptz NOT NULL, data json NOT NULL, UNIQUE (stream, version))";
const INSERT: &str = "
    INSERT INTO events SELECT $1::bigint + generate_series(1, cardinality($2::text[])),
        unnest($2), unnest($3::bigint[]), now(), unnest($4::text[])::json";

/// The server that every system on PostgreSQL gets.
pub fn server(folder: &Path) -> Result<Postgres> {
    // The server may run as another user.
    std::fs::set_permissions(folder, std::os::unix::fs::PermissionsExt::from_mode(0o755))?;
    Ok(Postgres::start_in(folder, "-c shared_buffers=512MB -c max_wal_size=4GB -c jit=off"))
}

async fn write(client: Client, mut queue: mpsc::UnboundedReceiver<Job>) -> Result<Client> {
    let (mut accounts, mut group) = (HashMap::<String, (i64, u64)>::new(), Vec::new());
    let (insert, mut position) = (client.prepare(INSERT).await?, 0i64);
    while queue.recv_many(&mut group, GROUP).await > 0 {
        let (mut streams, mut versions, mut data) = (Vec::new(), Vec::new(), Vec::new());
        for mut deposit in group.iter_mut().flat_map(|job| job.0.drain(..)) {
            let stream = std::mem::take(&mut deposit.account);
            let (version, balance) = accounts.entry(stream.clone()).or_default();
            (*version, *balance) = (*version + 1, *balance + deposit.amount);
            streams.push(stream);
            versions.push(*version);
            data.push(serde_json::to_string(&deposit.event())?);
        }
        position += client.execute(&insert, &[&position, &streams, &versions, &data]).await? as i64;
        group.drain(..).for_each(|job| _ = job.1.send(()));
    }
    Ok(client)
}

pub async fn commands(folder: &Path, load: Load) -> Result<Figures> {
    let server = server(folder)?;
    let (client, connection) = tokio_postgres::connect(&server.url(), NoTls).await?;
    tokio::spawn(connection);
    client.batch_execute(TABLE).await?;
    let (sender, queue) = mpsc::unbounded_channel();
    let writer = tokio::spawn(write(client, queue));
    let figures = load.drive_clones(Queue(sender)).await;
    let (client, figures) = (writer.await??, figures?);

    let mut balances = Balances::default();
    for row in client.query("SELECT stream, data::text FROM events", &[]).await? {
        balances.add(row.get(0), &serde_json::from_str(row.get(1))?);
    }
    load.check(figures.count, &balances)?;
    with_disk(figures, &server, "public", figures.count)
}

pub fn with_disk(
    figures: Figures,
    server: &Postgres,
    schema: &str,
    events: u64,
) -> Result<Figures> {
    let bytes: f64 = server
        .sql(&format!(
            "SELECT sum(pg_total_relation_size(oid)) FROM pg_class
             WHERE relkind = 'r' AND relnamespace = '{schema}'::regnamespace"
        ))
        .parse()?;
    Ok(Figures { disk_bytes_per_event: Some(bytes / events as f64), ..figures })
}
