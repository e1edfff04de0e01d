//! Money from one account to another, with keys, until the view has it.

use std::io::Write;
use std::ops::Range;
use std::path::Path;
use std::time::Instant;

use anyhow::{Result, ensure};
use bailiwick::{Host, Request, Runtime, Scan, Sender, Store};
use bank::account::{Account, AccountCommand};
use bank::balances::Balance;

use super::{open, served};
use crate::figures::Figures;
use crate::peers::postgres::server;
use crate::wire::Connection;
use crate::workload::{Caller, Load, account};

const FUNDS: u64 = 1 << 40;

struct Payment {
    from: u64,
    to: u64,
    amount: u64,
    key: String,
}

impl Payment {
    fn new(load: &Load, number: u64) -> Self {
        let (from, amount, mut dice) = load.target(number);
        let to = (from + dice.u64(1..load.accounts)) % load.accounts;
        Self { from, to, amount, key: format!("{:016x}{number:x}", dice.u64(..)) }
    }

    fn as_move(&self) -> AccountCommand {
        AccountCommand::Move { to: account(self.to), amount: self.amount }
    }
}

#[derive(Clone)]
struct Mover(Sender<Account>);

impl Caller for Mover {
    async fn call(&mut self, load: &Load, numbers: Range<u64>) -> Result<()> {
        let it = Payment::new(load, numbers.start);
        self.0.request(Request::new(account(it.from), it.as_move()).key(it.key)).await?;
        Ok(())
    }
}

/// Sends a transfer, and waits for the workflow that credits it.
#[derive(Clone)]
struct Waiter(Sender<Account>);

impl Caller for Waiter {
    async fn call(&mut self, load: &Load, numbers: Range<u64>) -> Result<()> {
        let Payment { from, to, amount, key } = Payment::new(load, numbers.start);
        let transfer = AccountCommand::Transfer { to: account(to), amount };
        self.0.request(Request::new(account(from), transfer).key(key).wait_for_workflows()).await?;
        Ok(())
    }
}

struct BatchMover(Connection);

impl Caller for BatchMover {
    async fn call(&mut self, load: &Load, numbers: Range<u64>) -> Result<()> {
        let mut body = Vec::new();
        for it in numbers.map(|number| Payment::new(load, number)) {
            let (id, key) = (account(it.from), &it.key);
            write!(body, r#"{{"aggregate":"account","id":"{id}","key":"{key}","command":"#)?;
            serde_json::to_writer(&mut body, &it.as_move())?;
            body.extend(b"}\n");
        }
        self.0.post("/commands", "application/x-ndjson", body).await.map(drop)
    }
}

async fn funded(store: Store, accounts: u64) -> Result<Runtime> {
    let runtime = open(bank::context(), &store, accounts).await?;
    let deposit = AccountCommand::Deposit { amount: FUNDS, memo: None };
    super::send_all(&runtime.sender::<Account>()?, accounts, |it| (account(it), deposit.clone()))
        .await?;
    runtime.settle().await?;
    Ok(runtime)
}

async fn timed(runtime: &Runtime, load: Load, callers: Vec<impl Caller>) -> Result<Figures> {
    let began = Instant::now();
    let figures = load.drive(callers).await?;
    runtime.settle().await?;
    let figures = figures.lasting_since(began);

    let mut expected = vec![FUNDS; load.accounts as usize];
    for it in (0..figures.count).map(|number| Payment::new(&load, number)) {
        expected[it.from as usize] -= it.amount;
        expected[it.to as usize] += it.amount;
    }
    let (mut pages, mut rows) = (runtime.reader::<Balance>()?.pages(Scan::all().limit(10_000)), 0);
    while let Some(page) = pages.next().await? {
        for row in page {
            let number: usize = row.key.trim_start_matches("account-").parse()?;
            ensure!(row.value.balance == expected[number], "{} has a wrong balance", row.key);
            rows += 1;
        }
    }
    ensure!(rows == load.accounts, "accounts are missing");
    Ok(figures)
}

async fn on(store: Store, load: Load) -> Result<Figures> {
    let runtime = funded(store, load.accounts).await?;
    timed(&runtime, load, vec![Mover(runtime.sender()?); load.callers as usize]).await
}

pub async fn in_process(folder: &Path, load: Load) -> Result<Figures> {
    on(Store::folder(folder), load).await
}

pub async fn on_postgres(folder: &Path, load: Load) -> Result<Figures> {
    let server = server(folder)?;
    on(Store::postgres(&server.url())?, load).await
}

pub async fn over_http(folder: &Path, load: Load) -> Result<Figures> {
    let store = Store::folder(folder);
    let (runtime, address) = served(async move || funded(store, load.accounts).await).await?;
    timed(&runtime, load, Connection::many(address, load.callers, BatchMover).await?).await
}

pub async fn by_workflow(folder: &Path, load: Load) -> Result<Figures> {
    let runtime = funded(Store::folder(folder), load.accounts).await?;
    timed(&runtime, load, vec![Waiter(runtime.sender()?); load.callers as usize]).await
}
