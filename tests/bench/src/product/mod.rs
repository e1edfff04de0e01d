//! Bailiwick, with default settings, through each of its interfaces.

pub mod courses;
pub mod http;
pub mod import;
pub mod latency;
pub mod library;
pub mod moves;
pub mod postgres;
pub mod scale;

use std::net::SocketAddr;
use std::ops::Range;

use anyhow::Result;
use bailiwick::http::Server;
use bailiwick::{Context, Host, Request, Runtime, Sender, Settings, Store, Target};
use bank::account::{Account, AccountCommand, AccountEvent};
use futures_util::{StreamExt, TryStreamExt};

use crate::wire::on_its_own_runtime;
use crate::workload::{Balances, Caller, Deposit, Load, account};

/// The bank's aggregate, with no subscriber.
pub fn bare() -> Context {
    Context::new("bank").aggregate(Account)
}

fn request(mut deposit: Deposit) -> Request<AccountCommand> {
    let (account, key) = (std::mem::take(&mut deposit.account), deposit.key.take());
    key.into_iter().fold(Request::new(account, deposit.command()), Request::key)
}

impl Caller for Sender<Account> {
    async fn call(&mut self, load: &Load, numbers: Range<u64>) -> Result<()> {
        if load.batch == 1 {
            self.request(request(load.deposit(numbers.start))).await?;
            return Ok(());
        }
        let outcomes = self.batch(numbers.map(|number| request(load.deposit(number)))).await;
        Ok(outcomes.into_iter().try_for_each(|outcome| outcome.map(drop))?)
    }
}

/// Sends the id and the command for each number below `count`, in batches.
async fn send_all<A: Target>(
    sender: &Sender<A>,
    count: u64,
    each: impl Fn(u64) -> (String, A::Command),
) -> Result<()> {
    for first in (0..count).step_by(10_000) {
        let commands = (first..count.min(first + 10_000)).map(&each);
        for outcome in sender.batch(commands.map(|(id, it)| Request::new(id, it))).await {
            outcome?;
        }
    }
    Ok(())
}

/// Starts `context` and opens its accounts.
async fn open(context: Context, store: &Store, accounts: u64) -> Result<Runtime> {
    let runtime = context.start(store.clone()).await?;
    let command = AccountCommand::Open { owner: "Acme".into() };
    send_all(&runtime.sender::<Account>()?, accounts, |it| (account(it), command.clone())).await?;
    runtime.settle().await?;
    Ok(runtime)
}

/// Like [`open`], and then deposits as `load` says, as quickly as may be.
async fn filled(context: Context, store: &Store, load: Load) -> Result<Runtime> {
    let runtime = open(context, store, load.accounts).await?;
    Load { callers: 4, batch: 1024, ..load }.drive_clones(runtime.sender::<Account>()?).await?;
    runtime.settle().await?;
    Ok(runtime)
}

/// Serves the context that `start` gives, on a tokio runtime of its own.
async fn served(
    start: impl AsyncFnOnce() -> Result<Runtime> + Send + 'static,
) -> Result<(Runtime, SocketAddr)> {
    served_by(|server| server, start).await
}

async fn served_by(
    set_up: impl FnOnce(Server) -> Server + Send + 'static,
    start: impl AsyncFnOnce() -> Result<Runtime> + Send + 'static,
) -> Result<(Runtime, SocketAddr)> {
    let (ready, started) = tokio::sync::oneshot::channel();
    on_its_own_runtime(async || {
        let (runtime, server) = (start().await?, Server::bind(([127, 0, 0, 1], 0).into(), None)?);
        let _ = ready.send((runtime.clone(), server.url().trim_start_matches("http://").parse()?));
        Ok(set_up(server).serve(&runtime, std::future::pending()).await?)
    });
    Ok(started.await?)
}

/// Shuts down, reopens the store, and checks the deposits after position `after`.
async fn check(runtime: Runtime, store: &Store, after: u64, load: &Load, count: u64) -> Result<()> {
    runtime.shutdown().await?;
    let paused =
        Vec::from_iter(runtime.status().subscribers.into_iter().map(|one| one.name)).join(",");
    let reader = bare().settings(Settings { paused, ..Settings::default() });
    let runtime = reader.start(store.clone()).await?;
    let mut events =
        runtime.subscribe::<AccountEvent>(after)?.take((runtime.head() - after) as usize);
    let mut balances = Balances::default();
    while let Some(event) = events.try_next().await? {
        balances.add(event.id(), &event.data);
    }
    runtime.shutdown().await?;
    load.check(count, &balances)
}
