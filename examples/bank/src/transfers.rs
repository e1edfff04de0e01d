use bailiwick::{Commands, Envelope};

use crate::account::{Account, AccountCommand, AccountEvent};

/// Credits the other account, and brings the money back if that is rejected.
pub fn credit(event: &Envelope<AccountEvent>) -> Commands<Account> {
    let AccountEvent::TransferSent { ref to, amount } = event.data else { return Commands::none() };
    Commands::to(to, AccountCommand::Receive { from: event.id().into(), amount })
        .if_rejected(event.id(), AccountCommand::Refund { to: to.clone(), amount })
}
