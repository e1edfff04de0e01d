//! The payment: money that came in. Its id is `PROVIDER:ID`, so however often the provider
//! reports it, it is counted and assigned once.

pub mod matching;
pub mod view;

use bailiwick::{Aggregate, Decision, Rejection, State, Target};
use contracts::catalog::{Currency, Figure};
use rust_decimal::Decimal;
use serde::{Deserialize, Serialize};

use crate::money;

#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub enum PaymentCommand {
    Receive(Transfer),
    /// A person says whose an unmatched payment is.
    Assign {
        customer: String,
        invoice: Option<String>,
    },
}

/// A command once the handler has looked up its owner.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub enum Matched {
    /// `owner` is whose it is, or why that is not known.
    Receive {
        transfer: Transfer,
        owner: Result<Owner, String>,
    },
    Assign(Owner),
}

/// A payment as its provider reports it.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Transfer {
    pub amount: Figure,
    pub currency: Currency,
    /// The payer's own words.
    #[serde(default)]
    pub reference: String,
    /// Who paid, if the provider knows.
    pub customer: Option<String>,
}

/// A customer who exists, and perhaps an invoice of theirs.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub struct Owner {
    pub customer: String,
    pub currency: Currency,
    pub invoice: Option<String>,
}

#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub enum PaymentEvent {
    Received { amount: Decimal, currency: Currency, reference: String },
    LeftUnmatched { reason: String },
    Assigned { owner: Owner, amount: Decimal },
}

#[derive(Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct PaymentState {
    pub received: Option<(Decimal, Currency)>,
    pub customer: Option<String>,
}

impl State for PaymentState {
    type Event = PaymentEvent;

    fn apply(&mut self, event: &PaymentEvent) {
        match event {
            PaymentEvent::Received { amount, currency, .. } => {
                self.received = Some((*amount, *currency));
            }
            PaymentEvent::LeftUnmatched { .. } => {}
            PaymentEvent::Assigned { owner, .. } => self.customer = Some(owner.customer.clone()),
        }
    }
}

/// A payment as senders know it, in front of its handler.
pub struct Payment;

impl Target for Payment {
    const AGGREGATE: &str = MatchedPayment::NAME;
    type Command = PaymentCommand;
}

pub struct MatchedPayment;

type It<'a> = Decision<'a, PaymentState>;

impl Aggregate for MatchedPayment {
    const NAME: &str = "payment";
    type State = PaymentState;
    type Command = Matched;

    fn decide(&self, command: Matched, it: &mut It) -> Result<(), Rejection> {
        match command {
            Matched::Receive { transfer, owner } => receive(it, transfer, owner),
            Matched::Assign(owner) => assign(it, owner),
        }
    }
}

fn receive(it: &mut It, transfer: Transfer, owner: Result<Owner, String>) -> Result<(), Rejection> {
    if it.id().split_once(':').is_none_or(|(provider, id)| provider.is_empty() || id.is_empty()) {
        return Err(Rejection::new("bad-id", "name a payment PROVIDER:ID, such as bank:TX-1042"));
    }
    let Transfer { amount, currency, reference, .. } = transfer;
    let amount = money::exact(amount, currency)?;
    match it.received {
        Some(known) if known == (amount, currency) => it.explain("it was received before"),
        Some((amount, currency)) => {
            let message = format!("this id belongs to a payment of {amount} {currency}");
            return Err(Rejection::new("other-payment", message));
        }
        None => {
            it.emit(PaymentEvent::Received { amount, currency, reference });
            if let Err(reason) = owner.and_then(|owner| assign(it, owner).map_err(|no| no.message))
            {
                it.explain(format!("it is kept for a person to assign: {reason}"));
                it.emit(PaymentEvent::LeftUnmatched { reason });
            }
        }
    }
    Ok(())
}

fn assign(it: &mut It, owner: Owner) -> Result<(), Rejection> {
    match (it.received, &it.customer) {
        (None, _) => Err(Rejection::new("unknown-payment", "there is no such payment")),
        (_, Some(customer)) => {
            Err(Rejection::new("already-assigned", format!("it went to {customer:?}")))
        }
        (Some((amount, currency)), None) => {
            money::same_currency(owner.currency, currency)?;
            it.emit(PaymentEvent::Assigned { owner, amount });
            Ok(())
        }
    }
}
