//! What an erasure leaves. An issued invoice keeps the buyer's name, address and tax number, which
//! the law has a seller keep, and a payment keeps its reference unless it is erased itself.

use bailiwick::{Aggregate, Envelope, Erased};

use crate::customer::{Customer, CustomerEvent, Lock, Terms};
use crate::invoice::InvoiceEvent;
use crate::payment::{MatchedPayment, PaymentEvent};

const ERASED: &str = "(erased)";

pub fn of_customers(event: &mut Envelope<CustomerEvent>, erased: &Erased) {
    if !erased.has(Customer::NAME, event.id()) {
        return;
    }
    match &mut event.data {
        CustomerEvent::Created { name, terms } => {
            *name = ERASED.into();
            blank(terms);
        }
        CustomerEvent::Renamed { name } => *name = ERASED.into(),
        CustomerEvent::TermsChanged { terms, .. } => blank(terms),
        CustomerEvent::Charged { invoice, .. } => invoice.buyer.email = None,
        CustomerEvent::Locked { reason: Lock::ByHand(reason) } => *reason = ERASED.into(),
        _ => {}
    }
}

pub fn of_invoices(event: &mut Envelope<InvoiceEvent>, erased: &Erased) {
    if let InvoiceEvent::Written { document, .. } = &mut event.data
        && erased.has(Customer::NAME, &document.customer)
    {
        document.buyer.email = None;
    }
}

pub fn of_payments(event: &mut Envelope<PaymentEvent>, erased: &Erased) {
    if erased.has(MatchedPayment::NAME, event.id())
        && let PaymentEvent::Received { reference: words, .. }
        | PaymentEvent::LeftUnmatched { reason: words } = &mut event.data
    {
        *words = ERASED.into();
    }
}

fn blank(terms: &mut Terms) {
    (terms.email, terms.address, terms.tax_id, terms.payer) = (None, None, None, None);
}
