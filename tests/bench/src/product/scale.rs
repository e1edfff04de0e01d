//! Ten million events, a million aggregates and a million view rows.

use std::ops::Range;
use std::path::Path;
use std::time::Instant;

use anyhow::{Result, ensure};
use bailiwick::{Host, Sender, Store};
use bank::account::Account;
use bank::balances::Balance;

use super::{check, open, request};
use crate::figures::Figures;
use crate::workload::{Caller, Deposit, Load, account};

const ACCOUNTS: u64 = 1_000_000;
const HISTORY: u64 = 8_000_000;

/// Deposits into every account in turn, with keys that the timed run does not use.
#[derive(Clone)]
struct Historian(Sender<Account>);

impl Caller for Historian {
    async fn call(&mut self, load: &Load, numbers: Range<u64>) -> Result<()> {
        let deposit = |number| {
            let account = account(number / 80_000 * 10_000 + number % 10_000);
            request(Deposit { account, ..load.deposit(HISTORY + number) })
        };
        let outcomes = self.0.batch(numbers.map(deposit)).await;
        Ok(outcomes.into_iter().try_for_each(|outcome| outcome.map(drop))?)
    }
}

/// Times `load` as the last million of ten million events, then crashes and starts again.
pub async fn ten_times(folder: &Path, load: Load) -> Result<Figures> {
    let runtime = open(bank::context(), &Store::folder(folder), ACCOUNTS).await?;
    let history = Load { callers: 4, batch: 1024, commands: HISTORY, seconds: 600, ..load };
    history.drive_clones(Historian(runtime.sender()?)).await?;
    runtime.settle().await?;

    let (before, began) = (runtime.head(), Instant::now());
    let figures = load.drive_clones(runtime.sender::<Account>()?).await?;
    runtime.settle().await?;
    let figures = figures.lasting_since(began);
    let last_row = runtime.reader::<Balance>()?.get(&account(0)).await?;
    runtime.abort().await;
    drop(runtime);

    let began = Instant::now();
    let runtime = bank::context().start(Store::folder(folder)).await?;
    ensure!(runtime.reader::<Balance>()?.get(&account(0)).await? == last_row, "a stale view");
    let (restart_seconds, events) = (Some(began.elapsed().as_secs_f64()), runtime.head());
    check(runtime, &Store::folder(folder), before, &load, figures.count).await?;
    Figures { restart_seconds, ..figures }.with_disk(folder, events)
}
