//! The view `customers`, by id.

use bailiwick::{Envelope, Index, Result, Rows, View};

use super::{Account, CustomerEvent};

impl View for Account {
    const NAME: &str = "customers";
    const INDEXES: &[Index<Self>] = &[
        Index::new("suspects", |account| account.is_suspect().then(String::new)),
        Index::new("held", |account| (!account.held.is_empty()).then(String::new)),
    ];
}

impl Account {
    fn is_suspect(&self) -> bool {
        let overdrawn = self.terms.overdraft.is_some_and(|overdraft| -self.balance >= *overdraft);
        overdrawn && self.lock.is_none() && !self.manual_billing
    }
}

pub fn project(event: &Envelope<CustomerEvent>, rows: &mut Rows<Account>) -> Result {
    match &event.data {
        CustomerEvent::Created { name, terms } => rows.add(event.id(), Account::new(name, terms)),
        other => rows.update(event.id(), |account| account.apply(other)),
    }
}
