//! The workflow that keeps accounts in step with billing's customers.

use bailiwick::{Commands, Envelope};
use contracts::billing::CustomerEvent;

use crate::account::{Account, AccountCommand};

pub fn follow(event: &Envelope<CustomerEvent>) -> Commands<Account> {
    let command = match event.data {
        CustomerEvent::Created {} => AccountCommand::Track {},
        CustomerEvent::Locked {} => AccountCommand::Lock {},
        CustomerEvent::Unlocked {} => AccountCommand::Unlock {},
    };
    Commands::to(event.id(), command)
}
