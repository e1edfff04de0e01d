//! The views of customers.

use bailiwick::{Envelope, Index, Result, Rows, View};

use super::{Account, CustomerEvent, Held};

impl View for Account {
    const NAME: &str = "customers";
    const INDEXES: &[Index<Self>] =
        &[Index::new("suspects", |account| account.is_suspect().then(String::new))];
}

impl Account {
    fn is_suspect(&self) -> bool {
        let overdrawn = self.terms.overdraft.is_some_and(|overdraft| -self.balance >= *overdraft);
        overdrawn && self.lock.is_none() && !self.manual_billing
    }
}

pub fn project_accounts(event: &Envelope<CustomerEvent>, rows: &mut Rows<Account>) -> Result {
    match &event.data {
        CustomerEvent::Created { name, terms } => rows.add(event.id(), Account::new(name, terms)),
        CustomerEvent::UsageHeld(_) => Ok(()),
        other => rows.update(event.id(), |account| account.apply(other)),
    }
}

/// By `CUSTOMER/START`.
impl View for Held {
    const NAME: &str = "held-usage";
}

pub fn project_held(event: &Envelope<CustomerEvent>, rows: &mut Rows<Held>) -> Result {
    let key = |start| format!("{}/{start}", event.id());
    match &event.data {
        CustomerEvent::UsageHeld(held) => rows.put(&key(held.usage.period.start), held.clone()),
        CustomerEvent::Charged { periods, .. } => {
            periods.iter().try_for_each(|period| rows.delete(&key(period.start)))
        }
        _ => Ok(()),
    }
}
