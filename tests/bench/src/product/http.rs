//! Over HTTP on loopback. The clients share the server's cores.

use std::io::Write;
use std::ops::Range;
use std::path::Path;
use std::time::Instant;

use anyhow::{Result, ensure};
use axum::routing::get;
use bailiwick::Store;

use super::{bare, check, filled, open, served};
use crate::figures::Figures;
use crate::wire::{Connection, on_its_own_runtime};
use crate::workload::{Caller, Load, account};

struct Depositor(Connection);

impl Caller for Depositor {
    async fn call(&mut self, load: &Load, numbers: Range<u64>) -> Result<()> {
        if load.batch == 1 {
            let deposit = load.deposit(numbers.start);
            let path = format!("/commands/account/{}", deposit.account);
            let body = serde_json::to_vec(&deposit.command())?;
            return self.0.post(&path, "application/json", body).await.map(drop);
        }
        let mut body = Vec::new();
        for deposit in numbers.map(|number| load.deposit(number)) {
            write!(body, r#"{{"aggregate":"account","id":"{}","command":"#, deposit.account)?;
            serde_json::to_writer(&mut body, &deposit.command())?;
            body.extend(b"}\n");
        }
        self.0.post("/commands", "application/x-ndjson", body).await.map(drop)
    }
}

pub async fn commands(folder: &Path, load: Load) -> Result<Figures> {
    let path = folder.to_owned();
    let (runtime, address) =
        served(async move || open(bare(), &Store::folder(path), load.accounts).await).await?;
    let figures = load.drive(Connection::many(address, load.callers, Depositor).await?).await?;
    runtime.shutdown().await?;
    let reopened = bare().start(Store::folder(folder)).await?;
    check(reopened, &Store::folder(folder), 0, &load, figures.count).await.map(|()| figures)
}

/// Gets the path for each number.
struct Getter(Connection, fn(u64) -> String);

impl Caller for Getter {
    async fn call(&mut self, load: &Load, numbers: Range<u64>) -> Result<()> {
        let body = self.0.get(&self.1(numbers.start * 7919 % load.accounts)).await?;
        ensure!(body.windows(9).any(|word| word == b"\"balance\""), "no row came back");
        Ok(())
    }
}

pub fn row(number: u64) -> String {
    format!("/views/balances/{}", account(number))
}

pub fn page_of_100(number: u64) -> String {
    format!("/views/balances?from={}&limit=100", account(number))
}

pub async fn reads(folder: &Path, load: Load, path_of: fn(u64) -> String) -> Result<Figures> {
    let folder = folder.to_owned();
    // After a restart, so that the rows are read from the store's files.
    filled(bank::context(), &Store::folder(&folder), Load { commands: 100_000, ..load })
        .await?
        .shutdown()
        .await?;
    let (_, address) =
        served(async || Ok(bank::context().start(Store::folder(folder)).await?)).await?;
    load.drive(Connection::many(address, load.callers, |to| Getter(to, path_of)).await?).await
}

/// What axum can do when it has nothing to look up.
pub async fn constant(load: Load) -> Result<Figures> {
    let listener = std::net::TcpListener::bind("127.0.0.1:0")?;
    let address = listener.local_addr()?;
    listener.set_nonblocking(true)?;
    on_its_own_runtime(async || {
        let row = get(async || r#"{"owner":"Acme","balance":500000}"#);
        let router = axum::Router::new().route("/views/{view}/{key}", row);
        Ok(axum::serve(tokio::net::TcpListener::from_std(listener)?, router).await?)
    });
    let mut callers = Vec::new();
    for _ in 0..load.callers {
        callers.push(Getter(Connection::to(address).await?, row));
    }
    load.drive(callers).await
}

/// One reader pages through `GET /events`.
pub async fn feed(folder: &Path, load: Load) -> Result<Figures> {
    let folder = folder.to_owned();
    let (runtime, address) =
        served(async move || filled(bare(), &Store::folder(&folder), load).await).await?;
    let (began, mut connection, mut count) = (Instant::now(), Connection::to(address).await?, 0);
    loop {
        let lines = connection.get(&format!("/events?after={count}&limit=10000")).await?;
        if lines.is_empty() {
            ensure!(count == runtime.head(), "{count} of {} events came", runtime.head());
            return Ok(Figures::of(count, began));
        }
        count += lines.iter().filter(|byte| **byte == b'\n').count() as u64;
    }
}
