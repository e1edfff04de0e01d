use bailiwick::{Aggregate, Decision, Envelope, Erased, Involved, Rejection, State, limits};
use serde::{Deserialize, Serialize};

#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub enum AccountCommand {
    Open {
        owner: String,
    },
    Deposit {
        amount: u64,
        memo: Option<String>,
    },
    Withdraw {
        amount: u64,
    },
    Transfer {
        to: String,
        amount: u64,
    },
    /// Debits and credits in one commit, or is rejected.
    Move {
        to: String,
        amount: u64,
    },
    /// The second half of a transfer.
    Receive {
        from: String,
        amount: u64,
    },
    /// Takes back a transfer that could not be received.
    Refund {
        to: String,
        amount: u64,
    },
}

#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub enum AccountEvent {
    Opened { owner: String },
    Deposited { amount: u64, memo: Option<String> },
    Withdrawn { amount: u64 },
    TransferSent { to: String, amount: u64 },
    TransferReceived { from: String, amount: u64 },
    TransferRefunded { to: String, amount: u64 },
    MovedOut { to: String, amount: u64 },
    MovedIn { from: String, amount: u64 },
}

impl AccountEvent {
    /// The balance after this event.
    pub fn applied_to(&self, balance: u64) -> u64 {
        use AccountEvent::*;
        match self {
            Opened { .. } => balance,
            Withdrawn { amount } | TransferSent { amount, .. } | MovedOut { amount, .. } => {
                balance.strict_sub(*amount)
            }
            Deposited { amount, .. }
            | TransferReceived { amount, .. }
            | MovedIn { amount, .. }
            | TransferRefunded { amount, .. } => balance.strict_add(*amount),
        }
    }
}

#[derive(Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct AccountState {
    pub open: bool,
    pub balance: u64,
}

impl State for AccountState {
    type Event = AccountEvent;
    const SNAPSHOT_VERSION: Option<u32> = Some(1);

    fn apply(&mut self, event: &AccountEvent) {
        self.open = true;
        self.balance = event.applied_to(self.balance);
    }
}

/// The largest integer that every JSON reader keeps exact. It also leaves a `u64` room for refunds,
/// which are never refused.
pub const MOST_MONEY: u64 = (1 << 53) - 1;

pub struct Account;

impl Aggregate for Account {
    const NAME: &str = "account";
    type State = AccountState;
    type Command = AccountCommand;
    const INVOLVES: &[&str] = &[Self::NAME];

    fn involves(&self, command: &AccountCommand, _: &AccountState) -> Vec<Involved> {
        match command {
            AccountCommand::Move { to, .. } if is_an_id(to) => vec![Involved::other::<Self>(to)],
            _ => Vec::new(),
        }
    }

    fn decide(
        &self,
        command: AccountCommand,
        it: &mut Decision<AccountState>,
    ) -> Result<(), Rejection> {
        use {AccountCommand::*, AccountEvent::*};
        let event = match command {
            Open { .. } if it.open => {
                Err(Rejection::new("already-open", "the account is open already"))?
            }
            Open { owner } => Opened { owner },
            _ if !it.open => Err(Rejection::new("not-open", "the account is not open"))?,
            Deposit { amount, memo } => Deposited { amount: it.can_take(amount)?, memo },
            Withdraw { amount } => Withdrawn { amount: it.can_give(amount)? },
            Transfer { to, .. } | Move { to, .. } if to == it.id() => {
                Err(Rejection::new("same-account", "transfer to another account"))?
            }
            Transfer { to, .. } | Move { to, .. } if !is_an_id(&to) => {
                let message = format!("an account's id has 1 to {} bytes", limits::ID_BYTES);
                Err(Rejection::new("bad-account", message))?
            }
            Transfer { to, amount } => TransferSent { to, amount: it.can_give(amount)? },
            Move { to, amount } => {
                let (mut payee, amount) = (it.other::<Self>(&to), it.can_give(amount)?);
                if !payee.open {
                    Err(Rejection::new("no-payee", "the other account is not open"))?
                }
                let amount = payee.can_take(amount)?;
                payee.emit(MovedIn { from: it.id().into(), amount });
                MovedOut { to, amount }
            }
            Receive { from, amount } => TransferReceived { from, amount: it.can_take(amount)? },
            Refund { to, amount } => TransferRefunded { to, amount },
        };
        it.emit(event);
        Ok(())
    }

    fn is_internal(command: &AccountCommand) -> bool {
        matches!(command, AccountCommand::Receive { .. } | AccountCommand::Refund { .. })
    }
}

impl AccountState {
    fn can_take(&self, amount: u64) -> Result<u64, Rejection> {
        if self.balance.saturating_add(amount) > MOST_MONEY {
            return Err(Rejection::new(
                "balance-limit",
                format!("a balance cannot pass {MOST_MONEY}"),
            ));
        }
        positive(amount)
    }

    fn can_give(&self, amount: u64) -> Result<u64, Rejection> {
        if amount > self.balance {
            let message = format!("the balance is {}, which is less than {amount}", self.balance);
            return Err(Rejection::new("insufficient-funds", message));
        }
        positive(amount)
    }
}

/// Erasing an account leaves its money, and takes out the owner and the memos.
pub fn redact(event: &mut Envelope<AccountEvent>, erased: &Erased) {
    if erased.has(Account::NAME, event.id()) {
        match &mut event.data {
            AccountEvent::Opened { owner } => owner.clear(),
            AccountEvent::Deposited { memo, .. } => *memo = None,
            _ => {}
        }
    }
}

fn is_an_id(text: &str) -> bool {
    (1..=limits::ID_BYTES).contains(&text.len())
}

fn positive(amount: u64) -> Result<u64, Rejection> {
    match amount {
        0 => Err(Rejection::new("not-positive", "the amount must be more than zero")),
        _ => Ok(amount),
    }
}
