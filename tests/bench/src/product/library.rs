//! In process.

use std::io::Write;
use std::ops::Range;
use std::path::Path;
use std::time::{Duration, Instant};

use anyhow::{Result, ensure};
use bailiwick::{Aggregate, Commands, Context, Decision, Envelope, Host, Rejection, Scan, Sender};
use bailiwick::{State, Store};
use bank::account::{Account, AccountEvent};
use bank::balances::Balance;
use futures_util::TryStreamExt;
use serde::{Deserialize, Serialize};

use super::{bare, check, filled, open};
use crate::figures::{Figures, cpu_seconds, reset_peak_memory};
use crate::workload::{Caller, Load};

/// Timed until every subscriber has caught up.
pub async fn commands(folder: &Path, context: Context, load: Load) -> Result<Figures> {
    let runtime = open(context, &Store::folder(folder), load.accounts).await?;
    let began = Instant::now();
    let figures = load.drive_clones(runtime.sender::<Account>()?).await?;
    runtime.settle().await?;
    let (figures, events) = (figures.lasting_since(began), runtime.head());
    check(runtime, &Store::folder(folder), 0, &load, figures.count).await?;
    figures.with_disk(folder, events)
}

/// The bank's view, and nineteen workflows that each decode every event.
pub fn with_twenty_subscribers() -> Context {
    let watch = |context: Context, number| {
        let name = String::leak(format!("watcher-{number}"));
        context.workflow(name, |_: &Envelope<AccountEvent>| Commands::<()>::none())
    };
    (0..18).fold(bank::context(), watch)
}

pub async fn rebuild(folder: &Path, load: Load) -> Result<Figures> {
    filled(bare(), &Store::folder(folder), load).await?.shutdown().await?;
    time_a_rebuild(Store::folder(folder), load).await
}

pub async fn time_a_rebuild(store: Store, load: Load) -> Result<Figures> {
    reset_peak_memory()?;
    let began = Instant::now();
    let runtime = bare().projection(bank::balances::project).start(store).await?;
    runtime.settle().await?;
    let figures = Figures::of(runtime.head(), began);
    let rows = runtime.reader::<Balance>()?.scan(Scan::all().limit(10_000)).await?.items;
    let deposited: u64 = (0..load.commands).map(|number| load.deposit(number).amount).sum();
    ensure!(rows.iter().map(|row| row.value.balance).sum::<u64>() == deposited, "a wrong view");
    Ok(figures)
}

/// One command for each of many aggregates, none of which is in memory.
pub async fn cold_loads(folder: &Path, load: Load) -> Result<Figures> {
    #[derive(Clone)]
    struct EachOnce(Sender<Account>);
    impl Caller for EachOnce {
        async fn call(&mut self, load: &Load, numbers: Range<u64>) -> Result<()> {
            let command = load.deposit(numbers.start).command();
            let reply = self.0.send(crate::workload::account(numbers.start), command).await?;
            ensure!(reply.version > 1, "the account's history was not loaded");
            Ok(())
        }
    }
    filled(bare(), &Store::folder(folder), load).await?.shutdown().await?;
    reset_peak_memory()?;
    let runtime = bare().start(Store::folder(folder)).await?;
    Load { commands: load.accounts, ..load }.drive_clones(EachOnce(runtime.sender()?)).await
}

/// The time for a backup, or for restoring it.
pub async fn backup(folder: &Path, load: Load, time_the_restore: bool) -> Result<Figures> {
    let runtime = filled(bare(), &Store::folder(folder.join("original")), load).await?;
    let (path, copy) = (folder.join("backup"), folder.join("copy"));
    let (began, mut file) = (Instant::now(), std::fs::File::create(&path)?);
    let mut chunks = runtime.backup();
    while let Some(chunk) = chunks.try_next().await? {
        file.write_all(&chunk)?;
    }
    file.sync_all()?;
    let (saved, began) = (Figures::of(runtime.head(), began), Instant::now());
    let head = bare()
        .restore(std::io::BufReader::new(std::fs::File::open(path)?), Store::folder(&copy))?;
    let restored = Figures::of(head, began);
    check(
        bare().start(Store::folder(&copy)).await?,
        &Store::folder(&copy),
        0,
        &load,
        load.commands,
    )
    .await?;
    Ok(if time_the_restore { restored } else { saved })
}

pub async fn idle(folder: &Path, load: Load) -> Result<Figures> {
    let _running = filled(bank::context(), &Store::folder(folder), load).await?;
    // Long enough for progress to be saved and spare threads to end.
    tokio::time::sleep(Duration::from_secs(12)).await;
    let (began, before) = (Instant::now(), cpu_seconds()?);
    tokio::time::sleep(Duration::from_secs(3)).await;
    let cpu_percent = 100.0 * (cpu_seconds()? - before) / began.elapsed().as_secs_f64();
    Ok(Figures { cpu_percent: Some(cpu_percent), ..Figures::of(0, began) })
}

/// An aggregate that remembers every memo, so its state grows to tens of megabytes.
#[derive(Debug, Default, PartialEq, Serialize, Deserialize)]
struct Hoard(Vec<String>);

impl State for Hoard {
    type Event = AccountEvent;

    fn apply(&mut self, event: &AccountEvent) {
        if let AccountEvent::Deposited { memo, .. } = event {
            self.0.extend(memo.clone());
        }
    }
}

impl Aggregate for Hoard {
    const NAME: &str = "account";
    type State = Self;
    type Command = AccountEvent;

    fn decide(&self, event: AccountEvent, it: &mut Decision<Self>) -> Result<(), Rejection> {
        it.emit(event);
        Ok(())
    }
}

impl Caller for Sender<Hoard> {
    async fn call(&mut self, load: &Load, numbers: Range<u64>) -> Result<()> {
        let deposit = load.deposit(numbers.start);
        Ok(self.send(deposit.account.clone(), deposit.event()).await.map(drop)?)
    }
}

pub async fn large_state(folder: &Path, load: Load) -> Result<Figures> {
    let runtime =
        Context::new("bank").aggregate(Hoard::default()).start(Store::folder(folder)).await?;
    let figures = load.drive_clones(runtime.sender::<Hoard>()?).await?;
    check(runtime, &Store::folder(folder), 0, &load, figures.count).await.map(|()| figures)
}
