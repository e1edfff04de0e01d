//! What a customer remembers.

use std::collections::{BTreeMap, VecDeque};

use bailiwick::{Rejection, State, Timestamp};
use contracts::consumption::{PeriodUsage, Reading};
use rust_decimal::Decimal;
use serde::{Deserialize, Serialize};

use super::{CustomerEvent, Lock, Prices, Terms};
use crate::money;

#[derive(Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct CustomerState {
    pub account: Option<Account>,
    /// By start. Late usage can come for any of them.
    pub billed: BTreeMap<Timestamp, BilledPeriod>,
    /// Usage that cannot be billed yet, by the start of its period.
    pub held: BTreeMap<Timestamp, Held>,
    /// What is due on each open invoice, oldest first.
    pub open: VecDeque<(String, Decimal)>,
}

/// The part of the state that people ask about. It is also the row of the view `customers`.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub struct Account {
    pub name: String,
    /// Payments and bonuses, less charges. It is below zero while the customer owes.
    pub balance: Decimal,
    pub lock: Option<Lock>,
    pub manual_billing: bool,
    pub transactions: u64,
    pub invoices: u64,
    pub terms: Terms,
    /// Every price that the customer has had, oldest first.
    pub tariffs: Vec<Tariff>,
}

#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub struct Tariff {
    /// The first has none.
    pub since: Option<Timestamp>,
    pub prices: Prices,
}

/// All that has been billed for one period.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub struct BilledPeriod {
    pub start: Timestamp,
    /// Its place in [`Account::tariffs`].
    pub tariff: usize,
    pub meters: BTreeMap<String, Reading>,
    /// One for each charge under the tariff.
    pub amounts: Vec<Decimal>,
}

/// Usage that cannot be billed yet. It is also the row of the view `held-usage`.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub struct Held {
    pub usage: PeriodUsage,
    pub reason: String,
}

impl State for CustomerState {
    type Event = CustomerEvent;

    fn apply(&mut self, event: &CustomerEvent) {
        match event {
            CustomerEvent::Created { name, terms } => {
                self.account = Some(Account::new(name, terms))
            }
            CustomerEvent::Charged { invoice, prepaid, periods, .. } => {
                for period in periods {
                    self.held.remove(&period.start);
                    self.billed.insert(period.start, period.clone());
                }
                if invoice.total > *prepaid {
                    self.open.push_back((invoice.number.clone(), invoice.total - prepaid));
                }
            }
            CustomerEvent::UsageHeld(held) => {
                self.held.insert(held.usage.period.start, held.clone());
            }
            CustomerEvent::Allocated { invoice, amount, .. } => {
                if let Some(place) = self.open.iter().position(|(number, _)| number == invoice) {
                    self.open[place].1 -= amount;
                    if self.open[place].1.is_zero() {
                        self.open.remove(place);
                    }
                }
            }
            _ => {}
        }
        if let Some(account) = &mut self.account {
            account.apply(event);
        }
    }
}

impl CustomerState {
    pub fn account(&self) -> Result<&Account, Rejection> {
        self.account.as_ref().ok_or_else(unknown_customer)
    }
}

pub(crate) fn unknown_customer() -> Rejection {
    Rejection::new("unknown-customer", "there is no such customer; add it to the catalog and apply")
}

impl Account {
    pub(super) fn new(name: &str, terms: &Terms) -> Self {
        Self {
            name: name.into(),
            balance: money::zero(terms.currency),
            lock: None,
            manual_billing: false,
            transactions: 0,
            invoices: 0,
            terms: terms.clone(),
            tariffs: vec![Tariff { since: None, prices: terms.prices.clone() }],
        }
    }

    pub(super) fn apply(&mut self, event: &CustomerEvent) {
        use CustomerEvent::*;
        match event {
            Created { .. } | Allocated { .. } | UsageHeld { .. } => {}
            Renamed { name } => self.name = name.clone(),
            TermsChanged { terms, since } => {
                if terms.prices != self.terms.prices {
                    self.tariffs.push(Tariff { since: Some(*since), prices: terms.prices.clone() });
                }
                self.terms = Terms::clone(terms);
            }
            ManualBillingSet { manual } => self.manual_billing = *manual,
            BonusGranted { transaction, amount } | PaymentAdded { transaction, amount, .. } => {
                self.transactions = *transaction;
                self.balance += amount;
            }
            Charged { transaction, invoice, .. } => {
                (self.transactions, self.invoices) = (*transaction, invoice.sequence);
                self.balance -= invoice.total;
            }
            Locked { reason } => self.lock = Some(reason.clone()),
            Unlocked {} => self.lock = None,
        }
    }
}
