//! The deposits that every system is given, and the closed loop that sends them.

use std::collections::HashMap;
use std::ops::Range;
use std::sync::Arc;
use std::sync::atomic::{AtomicU64, Ordering};
use std::time::{Duration, Instant};

use anyhow::{Result, ensure};
use bank::account::{AccountCommand, AccountEvent};

use crate::figures::Figures;

const WORDS: [&str; 16] = [
    "invoice", "rent", "salary", "refund", "order", "standing", "deposit", "for", "March", "unit",
    "ref", "payment", "thanks", "contract", "fee", "quarter",
];

#[derive(Clone, Copy)]
pub struct Load {
    pub callers: u64,
    /// Commands that a caller sends at once.
    pub batch: u64,
    pub accounts: u64,
    pub memo_bytes: usize,
    pub keyed: bool,
    /// It ends after so many commands, or after `seconds`.
    pub commands: u64,
    pub seconds: u64,
}

pub const USUAL: Load = Load {
    callers: 256,
    batch: 1,
    accounts: 10_000,
    memo_bytes: 60,
    keyed: false,
    commands: 1_000_000,
    seconds: 20,
};

pub struct Deposit {
    pub account: String,
    pub amount: u64,
    pub memo: String,
    pub key: Option<String>,
}

impl Deposit {
    pub fn command(self) -> AccountCommand {
        AccountCommand::Deposit { amount: self.amount, memo: Some(self.memo) }
    }

    pub fn event(self) -> AccountEvent {
        AccountEvent::Deposited { amount: self.amount, memo: Some(self.memo) }
    }
}

pub fn account(number: u64) -> String {
    format!("account-{number}")
}

impl Load {
    /// Deposit `number`. Its memo is words and random references, so it compresses as text does.
    pub fn deposit(&self, number: u64) -> Deposit {
        let (account, amount, mut dice) = self.target(number);
        let mut memo = String::with_capacity(self.memo_bytes + 16);
        while memo.len() < self.memo_bytes {
            let bits = dice.u64(..);
            memo.push_str(WORDS[bits as usize % WORDS.len()]);
            memo.push(' ');
            memo.extend((1..7).map(|digit| char::from(b'0' + ((bits >> (digit * 8)) as u8) % 10)));
            memo.push(' ');
        }
        memo.truncate(self.memo_bytes);
        let key = self.keyed.then(|| format!("{:016x}{number:x}", dice.u64(..)));
        Deposit { account: self::account(account), amount, memo, key }
    }

    pub fn target(&self, number: u64) -> (u64, u64, fastrand::Rng) {
        let mut dice = fastrand::Rng::with_seed(number.wrapping_mul(0x9E37_79B9_7F4A_7C15));
        (dice.u64(..self.accounts), dice.u64(1..100_000), dice)
    }

    /// Checks what was read back from a store against the first `commands` deposits.
    pub fn check(&self, commands: u64, found: &Balances) -> Result<()> {
        ensure!(found.deposits == commands, "{} of {commands} deposits are stored", found.deposits);
        let mut expected = vec![0; self.accounts as usize];
        for (account, amount, _) in (0..commands).map(|number| self.target(number)) {
            expected[account as usize] += amount;
        }
        let stored = |number| found.by_account.get(&account(number)).copied().unwrap_or(0);
        ensure!((0..self.accounts).map(stored).eq(expected), "the balances are wrong");
        Ok(())
    }

    /// Runs one task for each of `callers`, which is given ranges of numbers to work on.
    pub async fn drive<C: Caller>(self, callers: Vec<C>) -> Result<Figures> {
        let (next, began) = (Arc::new(AtomicU64::new(0)), Instant::now());
        let deadline = began + Duration::from_secs(self.seconds);
        let work = |mut caller: C| {
            let next = next.clone();
            tokio::spawn(async move {
                let (mut latencies, mut sent) = (Vec::new(), Instant::now());
                while sent < deadline
                    && let first = next.fetch_add(self.batch, Ordering::Relaxed)
                    && first < self.commands
                {
                    caller.call(&self, first..self.commands.min(first + self.batch)).await?;
                    let answered = Instant::now();
                    latencies.push((answered - sent).as_micros() as u32);
                    sent = answered;
                }
                anyhow::Ok(latencies)
            })
        };
        let mut latencies = Vec::new();
        for task in Vec::from_iter(callers.into_iter().map(work)) {
            latencies.extend(task.await??);
        }
        let done = next.load(Ordering::Relaxed).min(self.commands);
        Ok(Figures::of(done, began).with_latencies(latencies))
    }

    pub async fn drive_clones(self, caller: impl Caller + Clone) -> Result<Figures> {
        self.drive(vec![caller; self.callers as usize]).await
    }
}

/// One client of a system.
pub trait Caller: Send + 'static {
    /// Does the work with these numbers, and waits for its answers.
    fn call(&mut self, load: &Load, numbers: Range<u64>)
    -> impl Future<Output = Result<()>> + Send;
}

/// What a store holds, folded from its events.
#[derive(Default)]
pub struct Balances {
    deposits: u64,
    by_account: HashMap<String, u64>,
}

impl Balances {
    pub fn add(&mut self, account: &str, event: &AccountEvent) {
        if let AccountEvent::Deposited { amount, .. } = event {
            self.deposits += 1;
            *self.by_account.entry(account.into()).or_default() += amount;
        }
    }
}
