use bailiwick::{Envelope, Result, Rows, View};
use serde::{Deserialize, Serialize};

use crate::account::AccountEvent;

#[derive(Debug, PartialEq, Serialize, Deserialize)]
pub struct Balance {
    pub owner: String,
    pub balance: u64,
}

impl View for Balance {
    const NAME: &str = "balances";
}

pub fn project(event: &Envelope<AccountEvent>, rows: &mut Rows<Balance>) -> Result {
    match &event.data {
        AccountEvent::Opened { owner } => {
            rows.add(event.id(), Balance { owner: owner.clone(), balance: 0 })
        }
        other => rows.update(event.id(), |row| row.balance = other.applied_to(row.balance)),
    }
}
