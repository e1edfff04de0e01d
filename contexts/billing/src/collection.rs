//! Collects invoices through a payment gateway.
//!
//! A gateway may forget an idempotency key (Stripe does after 24 hours), so a key alone cannot
//! make a late retry safe. An invoice therefore gets one intent, whose id is committed before
//! anything is charged, and every attempt begins by asking what became of it.

use std::sync::Arc;

use bailiwick::{Call, Commands, Contract, Error, Failure, Reader, Result, Sender, Tick};
use contracts::catalog::{Currency, Payer};
use futures_util::future::BoxFuture;
use rust_decimal::Decimal;
use serde::{Deserialize, Serialize};

use crate::customer::Account;
use crate::invoice::views::{Collection, Outstanding};
use crate::invoice::{Invoice, InvoiceCommand};
use crate::payment::{Payment, PaymentCommand, Transfer};
use crate::scans::{by_index, send_to_each};

/// A provider that can take money from a customer. An outage is `Error::Unavailable`.
pub trait Gateway: Send + Sync {
    /// The first part of its payments' ids.
    fn provider(&self) -> &'static str;

    /// Makes an intent to collect, and gives its id. No money moves. A refusal is
    /// `Error::Rejected`.
    fn prepare<'a>(&'a self, debit: &'a Debit, key: &'a str) -> BoxFuture<'a, Result<String>>;

    fn look_up<'a>(&'a self, intent: &'a str) -> BoxFuture<'a, Result<Progress>>;

    /// Tries to take the money. An intent succeeds at most once.
    fn confirm<'a>(
        &'a self,
        intent: &'a str,
        debit: &'a Debit,
        key: &'a str,
    ) -> BoxFuture<'a, Result<Progress>>;
}

/// What to collect, and from whom.
#[derive(Debug, Clone, PartialEq)]
pub struct Debit {
    pub reference: String,
    pub customer: String,
    pub payer: Payer,
    pub amount: Decimal,
    pub currency: Currency,
}

/// Where an intent stands.
#[derive(Debug, Clone, PartialEq)]
pub enum Progress {
    /// With the reason.
    Unpaid(String),
    Pending,
    Paid(Transfer),
}

/// The events that the effect acts on.
#[derive(Debug, PartialEq, Serialize, Deserialize)]
pub enum Step {
    PaymentRequested {},
    CollectionStarted { intent: String, only_check: bool },
}

impl Contract for Step {
    const CONTEXT: &str = crate::NAME;
    const AGGREGATE: &str = "invoice";
}

type Needs = (Reader<Outstanding>, Reader<Account>, Sender<Payment>);

/// An effect. With no gateway there is nothing to do but wait for a bank transfer.
pub async fn collect_payment(
    gateway: Option<Arc<dyn Gateway>>,
    Call { event, key, needs, .. }: Call<Step, Needs>,
) -> Result<Commands<Invoice>, Failure> {
    let Some(gateway) = gateway else { return Ok(Commands::none()) };
    let debit = debit(event.id(), &needs).await?;
    let command = match (&event.data, debit) {
        (Step::PaymentRequested {}, None) => None,
        (Step::PaymentRequested {}, Some(debit)) => {
            Some(match gateway.prepare(&debit, &key).await {
                Err(Error::Rejected(refusal)) => {
                    InvoiceCommand::FailCollection { reason: refusal.message }
                }
                prepared => InvoiceCommand::StartCollection { intent: prepared? },
            })
        }
        (Step::CollectionStarted { intent, only_check }, debit) => {
            let progress = match (gateway.look_up(intent).await?, debit) {
                (Progress::Unpaid(_), Some(debit)) if !only_check => {
                    gateway.confirm(intent, &debit, &key).await?
                }
                (Progress::Unpaid(_), None) if !only_check => return Ok(Commands::none()),
                (progress, _) => progress,
            };
            match progress {
                Progress::Unpaid(reason) => Some(InvoiceCommand::FailCollection { reason }),
                Progress::Pending => Some(InvoiceCommand::AwaitCollection {}),
                Progress::Paid(transfer) => {
                    receive(&needs.2, gateway.provider(), intent, transfer).await?;
                    None
                }
            }
        }
    };
    Ok(command.map(|command| (event.id(), command)).into_iter().collect())
}

/// The effect and the gateway's webhook both report a payment here, under the same id.
pub async fn receive(
    payments: &Sender<Payment>,
    provider: &str,
    intent: &str,
    transfer: Transfer,
) -> Result {
    payments.send(format!("{provider}:{intent}"), PaymentCommand::Receive(transfer)).await.map(drop)
}

/// Read at each attempt, because the amount due and the card may have changed since the event.
async fn debit(number: &str, (outstanding, accounts, _): &Needs) -> Result<Option<Debit>> {
    let Some(invoice) = outstanding.get(number).await? else { return Ok(None) };
    let Outstanding { reference, customer, due: amount, currency } = invoice;
    let account = accounts.get(&customer).await?.filter(|account| !account.manual_billing);
    let payer = account.and_then(|account| account.terms.payer);
    Ok(payer.map(|payer| Debit { reference, customer, payer, amount, currency }))
}

/// A process.
pub async fn retry_collections(
    tick: Tick,
    (collections, invoices): (Reader<Collection>, Sender<Invoice>),
) -> Result<(), Failure> {
    let due = by_index("due").to(tick.now());
    Ok(send_to_each(&collections, due, &invoices, InvoiceCommand::RetryCollection {}).await?)
}
