//! The invoice: what is still due on it, and the attempts to collect that. Its id is its number.

mod document;
pub mod views;

use bailiwick::{Aggregate, Decision, Rejection, State, Timestamp};
use jiff::SignedDuration;
use rust_decimal::Decimal;
use serde::{Deserialize, Serialize};

pub use document::{Buyer, Document, Line, Totals};

const DAY: SignedDuration = SignedDuration::from_hours(24);
/// The wait after each failed collection. After the last, a person takes over.
const RETRY_AFTER_DAYS: [i32; 3] = [1, 3, 7];

#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub enum InvoiceCommand {
    Write {
        document: Box<Document>,
        prepaid: Decimal,
    },
    /// Asks for payment now. A person can send it again, as after a change of card.
    RequestPayment {},
    Settle {
        amount: Decimal,
        source: Source,
    },
    StartCollection {
        intent: String,
    },
    AwaitCollection {},
    FailCollection {
        reason: String,
    },
    RetryCollection {},
}

#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub enum InvoiceEvent {
    Written {
        document: Box<Document>,
        due: Decimal,
    },
    PaymentRequested {
        amount: Decimal,
    },
    Settled {
        amount: Decimal,
        source: Source,
    },
    Closed {},
    /// Every attempt uses the one `intent`, which the gateway charges at most once.
    CollectionStarted {
        intent: String,
        /// The last attempt is still under way, and this one only asks how it went.
        only_check: bool,
    },
    CollectionPending {
        check_at: Timestamp,
    },
    CollectionFailed {
        reason: String,
        retry_at: Option<Timestamp>,
    },
}

/// Where money for an invoice came from.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Source {
    /// What the customer had in credit when the invoice was issued.
    Credit,
    Payment(String),
    CreditNote(String),
}

#[derive(Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct InvoiceState {
    pub written: bool,
    pub due: Decimal,
    pub intent: Option<String>,
    pub pending: bool,
    pub failures: usize,
    pub next_attempt: Option<Timestamp>,
}

impl State for InvoiceState {
    type Event = InvoiceEvent;

    fn apply(&mut self, event: &InvoiceEvent) {
        use InvoiceEvent::*;
        match event {
            Written { due, .. } => (self.written, self.due) = (true, *due),
            Settled { amount, .. } => self.due -= amount,
            PaymentRequested { .. } => self.next_attempt = None,
            Closed {} => {}
            CollectionStarted { intent, .. } => {
                (self.intent, self.next_attempt) = (Some(intent.clone()), None);
            }
            CollectionPending { check_at } => {
                (self.pending, self.next_attempt) = (true, Some(*check_at));
            }
            CollectionFailed { retry_at, .. } => {
                (self.pending, self.next_attempt) = (false, *retry_at);
                self.failures += 1;
            }
        }
    }
}

pub struct Invoice;

type It<'a> = Decision<'a, InvoiceState>;

impl Aggregate for Invoice {
    const NAME: &str = "invoice";
    type State = InvoiceState;
    type Command = InvoiceCommand;

    fn decide(&self, command: InvoiceCommand, it: &mut It) -> Result<(), Rejection> {
        use {InvoiceCommand::*, InvoiceEvent::*};
        match command {
            Write { .. } if it.written => {
                Err(Rejection::new("already-written", "an issued invoice never changes"))?;
            }
            Write { document, prepaid } => {
                let due = document.total.max(prepaid) - prepaid;
                it.emit(Written { document, due });
                close_if_paid(it);
            }
            _ if !it.written => Err(Rejection::new("unknown-invoice", "there is no such invoice"))?,
            // Money that is on its way is followed even when the invoice was paid meanwhile.
            AwaitCollection {} => it.emit(CollectionPending { check_at: it.now() + DAY }),
            RetryCollection {} if it.next_attempt.is_none_or(|due| due > it.now()) => {
                it.explain("no attempt is due");
            }
            RetryCollection {} if it.pending => collect(it),
            _ if it.due.is_zero() => it.explain("nothing is due"),
            RequestPayment {} | RetryCollection {} => collect(it),
            Settle { amount, source } => {
                it.emit(Settled { amount, source });
                close_if_paid(it);
            }
            StartCollection { .. } if it.intent.is_some() => it.explain("it has started already"),
            StartCollection { intent } => it.emit(CollectionStarted { intent, only_check: false }),
            FailCollection { reason } => {
                let retry_at = RETRY_AFTER_DAYS.get(it.failures).map(|days| it.now() + DAY * *days);
                it.emit(CollectionFailed { reason, retry_at });
            }
        }
        Ok(())
    }

    fn is_internal(command: &InvoiceCommand) -> bool {
        !matches!(command, InvoiceCommand::RequestPayment {})
    }
}

fn collect(it: &mut It) {
    it.emit(match it.intent.clone() {
        Some(intent) => InvoiceEvent::CollectionStarted { intent, only_check: it.pending },
        None => InvoiceEvent::PaymentRequested { amount: it.due },
    });
}

fn close_if_paid(it: &mut It) {
    if it.due.is_zero() {
        it.emit(InvoiceEvent::Closed {});
    }
}
