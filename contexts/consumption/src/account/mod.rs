//! A customer's account: it counts usage into periods, and closes their bills.

mod calendar;
mod closing;
mod metering;
mod recording;
mod revising;
mod state;
mod terms;

use bailiwick::{Aggregate, Claim, Decision, Rejection};
use serde::{Deserialize, Serialize};

pub use calendar::Schedule;
pub use recording::{Batch, Counts, Refusal, claim_imported};
pub use state::{AccountEvent, AccountState, Count, Outlook, Tally};
pub use terms::{Plan, Terms};

#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub enum AccountCommand {
    SetTerms(Terms),
    /// Stores the new records in a batch: all of them or, if any cannot be billed, none.
    Record(Batch),
    /// Answers as `Record` would, and stores nothing.
    Check(Batch),
    Track {},
    Lock {},
    Unlock {},
    /// Does whatever has come due.
    CatchUp {},
}

/// The id is the customer's id in the catalog. An account opens once it has its terms and billing
/// knows the customer, in either order.
pub struct Account;

type Deciding<'a> = Decision<'a, AccountState>;

impl Aggregate for Account {
    const NAME: &str = "account";
    type State = AccountState;
    type Command = AccountCommand;

    fn decide(&self, command: AccountCommand, it: &mut Deciding) -> Result<(), Rejection> {
        use {AccountCommand::*, AccountEvent::*};
        if !matches!(command, Check(_)) {
            closing::reopen_early_bills(it)?;
        }
        match command {
            SetTerms(terms) => revising::set_terms(terms, it)?,
            Record(batch) => recording::measure(&batch, it)?.record(it),
            Check(batch) => return recording::measure(&batch, it).map(drop),
            Track {} if it.tracked => it.explain("tracked already"),
            Track {} => it.emit(Tracked {}),
            Lock {} if it.locked => it.explain("locked already"),
            Lock {} => it.emit(Locked {}),
            Unlock {} if !it.locked => it.explain("not locked"),
            Unlock {} => it.emit(Unlocked {}),
            CatchUp {} => closing::close_due_bills(it)?,
        }
        closing::look_ahead(it)
    }

    fn claims(&self, command: &AccountCommand) -> Vec<Claim> {
        match command {
            AccountCommand::Record(batch) | AccountCommand::Check(batch) => batch.claims(),
            _ => Vec::new(),
        }
    }

    fn is_internal(command: &AccountCommand) -> bool {
        use AccountCommand::*;
        matches!(command, Track {} | Lock {} | Unlock {} | CatchUp {})
    }
}

impl AccountState {
    /// The calendar, if the account is open.
    fn calendar(&self) -> Result<Option<calendar::Calendar>, Rejection> {
        self.schedule.as_ref().filter(|_| self.tracked).map(Schedule::calendar).transpose()
    }
}

fn json_bytes(value: &impl Serialize) -> usize {
    serde_json::to_vec(value).expect("usage and terms have only text keys").len()
}
