//! Collects invoices through a payment gateway.
//!
//! A gateway may forget an idempotency key (Stripe does after 24 hours), so a key alone cannot
//! make a late retry safe. An invoice therefore has one intent at a time, whose id is committed before
//! anything is charged, and every attempt begins by asking what became of it.

use std::sync::Arc;
use std::time::Duration;

use bailiwick::{Call, Commands, Contract, Error, Failure, Reader, Result, Sender, Tick, by};
use contracts::catalog::{Currency, Payer};
use futures_util::future::BoxFuture;
use rust_decimal::Decimal;
use serde::{Deserialize, Serialize};

use crate::customer::Account;
use crate::invoice::views::{Collection, Outstanding};
use crate::invoice::{HardDecline, Invoice, InvoiceCommand};
use crate::payment::{Payment, PaymentCommand, Transfer};
use crate::scans::send_to_each;

/// How long one attempt may take. The time-outs of all its requests to Stripe add up to less.
pub(crate) const TIMEOUT: Duration = Duration::from_mins(15);

/// The code of a rejection by which a gateway says that it broke off, and that repeating the call
/// with its key would change nothing. The attempt is made again later, with a new key.
pub const TRY_LATER: &str = "try-later";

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
    /// Unpaid, and the payment method must not be tried again.
    Declined(HardDecline),
    /// It was not paid, and never can be. A new intent takes its place.
    Cancelled,
    Pending,
    Paid(Transfer),
}

/// The events that the effect acts on.
#[derive(Debug, PartialEq, Serialize, Deserialize)]
pub enum Step {
    PaymentRequested {},
    CollectionStarted(Attempt),
}

/// The fields of `CollectionStarted`.
#[derive(Debug, PartialEq, Serialize, Deserialize)]
pub struct Attempt {
    intent: String,
    only_check: bool,
    #[serde(default)]
    declined: Option<HardDecline>,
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
    let outcome = match (&event.data, &debit) {
        (Step::PaymentRequested {}, None) => Ok(None),
        (Step::PaymentRequested {}, Some(debit)) => prepare(&*gateway, debit, &key).await.map(Some),
        (Step::CollectionStarted(attempt), _) => {
            attempt.run(&*gateway, debit.as_ref(), &key, &needs.2).await
        }
    };
    let command = match outcome {
        Err(Error::Rejected(refusal)) if refusal.code == TRY_LATER => {
            Some(InvoiceCommand::PostponeCollection { reason: refusal.message })
        }
        outcome => outcome?,
    };
    Ok(command.map(|command| (event.id(), command)).into_iter().collect())
}

async fn prepare(gateway: &dyn Gateway, debit: &Debit, key: &str) -> Result<InvoiceCommand> {
    match gateway.prepare(debit, key).await {
        Err(Error::Rejected(refusal)) if refusal.code != TRY_LATER => {
            Ok(InvoiceCommand::FailCollection { reason: refusal.message })
        }
        prepared => Ok(InvoiceCommand::StartCollection { intent: prepared? }),
    }
}

impl Attempt {
    async fn run(
        &self,
        gateway: &dyn Gateway,
        debit: Option<&Debit>,
        key: &str,
        payments: &Sender<Payment>,
    ) -> Result<Option<InvoiceCommand>> {
        let Self { intent, only_check, declined } = self;
        let mut progress = gateway.look_up(intent).await?;
        if !only_check && matches!(progress, Progress::Unpaid(_) | Progress::Declined(_)) {
            let Some(debit) = debit else { return Ok(None) };
            progress = match declined {
                Some(decline) if decline.payment_method == debit.payer.payment_method => {
                    Progress::Declined(decline.clone())
                }
                _ => gateway.confirm(intent, debit, key).await?,
            };
        }
        Ok(match progress {
            Progress::Unpaid(reason) => Some(InvoiceCommand::FailCollection { reason }),
            Progress::Declined(decline) => Some(InvoiceCommand::DeclineCollection(decline)),
            Progress::Cancelled => Some(InvoiceCommand::ReplaceIntent { intent: intent.clone() }),
            Progress::Pending => Some(InvoiceCommand::AwaitCollection {}),
            Progress::Paid(transfer) => {
                receive(payments, gateway.provider(), intent, transfer).await?;
                None
            }
        })
    }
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
    let due = by!(Collection, "due").to(tick.now());
    Ok(send_to_each(&collections, due, &invoices, InvoiceCommand::RetryCollection {}).await?)
}
