//! The view `payments`, by id. Its index `unmatched` is a person's list of work.

use bailiwick::{Envelope, Index, Result, Rows, Timestamp, View};
use contracts::catalog::Currency;
use rust_decimal::Decimal;
use serde::{Deserialize, Serialize};

use super::PaymentEvent;

#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub struct Receipt {
    pub amount: Decimal,
    pub currency: Currency,
    pub reference: String,
    pub received: Timestamp,
    pub customer: Option<String>,
    /// Why it has no customer.
    pub unmatched: Option<String>,
}

impl View for Receipt {
    const NAME: &str = "payments";
    const INDEXES: &[Index<Self>] = &[
        Index::new("customer", |it| it.customer.clone()),
        Index::time("unmatched", |it| it.unmatched.as_ref().map(|_| it.received)),
    ];
}

pub fn project(event: &Envelope<PaymentEvent>, rows: &mut Rows<Receipt>) -> Result {
    match event.data.clone() {
        PaymentEvent::Received { amount, currency, reference } => {
            let (received, customer, unmatched) = (event.time(), None, None);
            let receipt = Receipt { amount, currency, reference, received, customer, unmatched };
            rows.add(event.id(), receipt)
        }
        PaymentEvent::LeftUnmatched { reason } => {
            rows.update(event.id(), |it| it.unmatched = Some(reason))
        }
        PaymentEvent::Assigned { owner, .. } => {
            rows.update(event.id(), |it| (it.customer, it.unmatched) = (Some(owner.customer), None))
        }
    }
}
