//! Charges and payments. Money always goes to open invoices first, so a customer has either
//! credit or open invoices, never both.

use bailiwick::Rejection;
use contracts::consumption::Period;
use rust_decimal::Decimal;

use super::{BilledPeriod, CustomerEvent, It};
use crate::invoice::{Buyer, Document, Line, Source, Totals};
use crate::money;

/// Issues the customer's next invoice. If it rejects, it has emitted nothing.
pub(super) fn charge(
    it: &mut It,
    period: Period,
    lines: Vec<Line>,
    periods: Vec<BilledPeriod>,
) -> Result<(), Rejection> {
    let account = it.account()?;
    let (terms, sequence) = (account.terms.clone(), account.invoices + 1);
    let Totals { subtotal, tax, total } = Totals::of(&lines, &terms)?;
    money::add(account.balance, -total)?;
    let number = format!("{}-{sequence:04}", it.id());
    let invoice = Box::new(Document {
        number: number.clone(),
        customer: it.id().into(),
        currency: terms.currency,
        period,
        lines,
        subtotal,
        tax,
        total,
        tax_percent: terms.tax_percent,
        sequence,
        issued: it.now(),
        time_zone: terms.time_zone,
        buyer: Buyer {
            name: account.name.clone(),
            email: terms.email,
            address: terms.address,
            tax_id: terms.tax_id,
        },
        seller: terms.seller,
        collected: terms.payer.is_some() && !account.manual_billing,
    });
    let prepaid = account.balance.min(total).max(money::zero(terms.currency));
    let transaction = account.transactions + 1;
    it.emit(CustomerEvent::Charged { transaction, invoice, prepaid, periods });
    allocate(it, -total, Source::CreditNote(number), None);
    Ok(())
}

pub(super) fn add_payment(
    it: &mut It,
    payment: String,
    amount: Decimal,
    invoice: Option<&str>,
) -> Result<(), Rejection> {
    let account = it.account()?;
    money::add(account.balance, amount)?;
    let transaction = account.transactions + 1;
    it.emit(CustomerEvent::PaymentAdded { transaction, payment: payment.clone(), amount });
    allocate(it, amount, Source::Payment(payment), invoice);
    Ok(())
}

/// Sets money against the invoice that it is `meant` for, and then against the oldest.
fn allocate(it: &mut It, mut left: Decimal, source: Source, meant: Option<&str>) {
    while left > Decimal::ZERO
        && let Some(oldest) = it.open.front()
    {
        let named = meant.and_then(|meant| it.open.iter().find(|(number, _)| number == meant));
        let (invoice, due) = named.unwrap_or(oldest).clone();
        let amount = left.min(due);
        it.emit(CustomerEvent::Allocated { invoice, amount, source: source.clone() });
        left -= amount;
    }
}
