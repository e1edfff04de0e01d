//! What an expert would write by hand: state in memory, group commit, and a unique index on
//! (stream, version).

use std::collections::HashMap;
use std::path::Path;
use std::time::SystemTime;

use anyhow::Result;
use rusqlite::Connection;
use tokio::sync::mpsc;

use super::queue::{GROUP, Job, Queue};
use crate::figures::Figures;
use crate::workload::{Balances, Load};

const SCHEMA: &str = "
    PRAGMA locking_mode = EXCLUSIVE;
    PRAGMA journal_mode = WAL;
    PRAGMA synchronous = FULL;
    PRAGMA cache_size = -262144;
    PRAGMA wal_autocheckpoint = 10000;
    CREATE TABLE events (
        position INTEGER PRIMARY KEY, stream TEXT NOT NULL, version INTEGER NOT NULL,
        time INTEGER NOT NULL, data TEXT NOT NULL, UNIQUE (stream, version));";

fn write(database: &mut Connection, mut queue: mpsc::UnboundedReceiver<Job>) -> Result<()> {
    let (mut accounts, mut group) = (HashMap::<String, (i64, u64)>::new(), Vec::new());
    while queue.blocking_recv_many(&mut group, GROUP) > 0 {
        let time = SystemTime::UNIX_EPOCH.elapsed()?.as_micros() as i64;
        let transaction = database.transaction()?;
        let mut insert =
            transaction.prepare_cached("INSERT INTO events VALUES (NULL, ?, ?, ?, ?)")?;
        for mut deposit in group.iter_mut().flat_map(|job| job.0.drain(..)) {
            let stream = std::mem::take(&mut deposit.account);
            let (version, balance) = accounts.entry(stream.clone()).or_default();
            (*version, *balance) = (*version + 1, *balance + deposit.amount);
            insert.execute((stream, *version, time, serde_json::to_string(&deposit.event())?))?;
        }
        drop(insert);
        transaction.commit()?;
        group.drain(..).for_each(|job| _ = job.1.send(()));
    }
    Ok(())
}

pub async fn commands(folder: &Path, load: Load) -> Result<Figures> {
    let mut database = Connection::open(folder.join("events.db"))?;
    database.execute_batch(SCHEMA)?;
    let (sender, queue) = mpsc::unbounded_channel();
    let writer =
        tokio::task::spawn_blocking(move || write(&mut database, queue).map(|()| database));
    let figures = load.drive_clones(Queue(sender)).await;
    let (database, figures) = (writer.await??, figures?);

    let mut balances = Balances::default();
    let mut select = database.prepare("SELECT stream, data FROM events")?;
    let mut rows = select.query(())?;
    while let Some(row) = rows.next()? {
        balances.add(row.get_ref(0)?.as_str()?, &serde_json::from_str(row.get_ref(1)?.as_str()?)?);
    }
    load.check(figures.count, &balances)?;
    drop(rows);
    database.execute_batch("VACUUM; PRAGMA wal_checkpoint(TRUNCATE);")?;
    figures.with_disk(folder, figures.count)
}
