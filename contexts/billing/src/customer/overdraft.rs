//! Locks customers who owe too much, and lets them back in.

use bailiwick::{Failure, Reader, Sender, Tick, by};

use super::{Account, Customer, CustomerCommand, CustomerEvent, It, Lock};
use crate::scans::send_to_each;

/// A process. The view only suspects; each customer decides on its own, current state.
pub async fn lock_overdrafts(
    _: Tick,
    (accounts, customers): (Reader<Account>, Sender<Customer>),
) -> Result<(), Failure> {
    let lock = CustomerCommand::LockForOverdraft {};
    Ok(send_to_each(&accounts, by!(Account, "suspects"), &customers, lock).await?)
}

impl Customer {
    /// Why the customer must not be locked for an overdraft, if there is a reason.
    pub(super) fn reprieve(&self, account: &Account) -> Option<String> {
        let (balance, currency) = (account.balance, account.terms.currency);
        match self.pricing.overdraft_threshold(&account.terms) {
            _ if account.manual_billing => Some("the customer is billed manually".into()),
            None => Some(format!("the catalog sets no overdraft threshold for {currency}")),
            Some(threshold) if balance > threshold => Some(format!(
                "the balance, {balance} {currency}, is above the threshold of {threshold}"
            )),
            Some(_) => None,
        }
    }

    pub(super) fn lift_overdraft_lock(&self, it: &mut It) {
        if let Some(account) = &it.account
            && account.lock == Some(Lock::Overdraft)
            && let Some(reason) = self.reprieve(account)
        {
            it.explain(reason);
            it.emit(CustomerEvent::Unlocked {});
        }
    }
}
