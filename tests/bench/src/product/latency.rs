//! From a command to what follows from it, in a context with nothing else to do.

use std::ops::Range;
use std::path::Path;

use anyhow::{Result, ensure};
use bailiwick::http::Client;
use bailiwick::{Commands, Context, Contract, Envelope, Host, Recorded, Runtime, Store};
use bank::account::{Account, AccountCommand};
use bank::balances::Balance;
use futures_util::TryStreamExt;
use serde::{Deserialize, Serialize};

use super::{bare, open, served};
use crate::figures::Figures;
use crate::workload::{Caller, Load};

struct UntilVisible(Runtime);

impl Caller for UntilVisible {
    async fn call(&mut self, load: &Load, numbers: Range<u64>) -> Result<()> {
        let deposit = load.deposit(numbers.start);
        let id = deposit.account.clone();
        let position = self.0.send::<Account>(&id, deposit.command()).await?.position;
        let row = self.0.reader::<Balance>()?.at_least(position).get(&id).await?;
        ensure!(row.is_some_and(|row| row.balance > 0), "the deposit is not in the view");
        Ok(())
    }
}

pub async fn to_view(folder: &Path, load: Load) -> Result<Figures> {
    load.drive(vec![UntilVisible(
        open(bank::context(), &Store::folder(folder), load.accounts).await?,
    )])
    .await
}

#[derive(Debug, PartialEq, Serialize, Deserialize)]
enum Deposits {
    Deposited { amount: u64 },
}

impl Contract for Deposits {
    const CONTEXT: &str = "bank";
    const AGGREGATE: &str = "account";
}

/// Answers each of the bank's deposits with a command of its own.
fn echoing(context: Context) -> Context {
    context.subscribe::<Deposits>().workflow("echo", |event: &Envelope<Deposits>| {
        let Deposits::Deposited { amount } = event.data;
        Commands::<Account>::to(event.id(), AccountCommand::Receive { from: "echo".into(), amount })
    })
}

struct UntilEchoed {
    sent_to: Runtime,
    echoed_in: Runtime,
}

impl Caller for UntilEchoed {
    async fn call(&mut self, load: &Load, numbers: Range<u64>) -> Result<()> {
        let deposit = load.deposit(numbers.start);
        let events = self.echoed_in.follow(self.echoed_in.head());
        self.sent_to.send::<Account>(deposit.account.clone(), deposit.command()).await?;
        let is_echo = |event: &Recorded| std::future::ready(event.cause().is_some());
        ensure!(events.try_filter(is_echo).try_next().await?.is_some(), "no echo");
        Ok(())
    }
}

pub async fn to_workflow(folder: &Path, load: Load) -> Result<Figures> {
    let runtime = open(echoing(bare()), &Store::folder(folder), load.accounts).await?;
    load.drive(vec![UntilEchoed { sent_to: runtime.clone(), echoed_in: runtime }]).await
}

/// The other context follows over HTTP.
pub async fn to_other_context(folder: &Path, load: Load) -> Result<Figures> {
    let other = echoing(Context::new("other").aggregate(Account));
    let echoed_in = open(other, &Store::folder(folder.join("other")), load.accounts).await?;
    let folder = folder.join("bank");
    let (sent_to, address) =
        served(async move || open(bare(), &Store::folder(&folder), load.accounts).await).await?;
    echoed_in.connect_to("bank", Client::new(&format!("http://{address}"), None)?)?;
    echoed_in.settle().await?;
    load.drive(vec![UntilEchoed { sent_to, echoed_in }]).await
}
