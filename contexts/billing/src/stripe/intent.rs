//! A PaymentIntent, and Stripe's way of writing amounts.

use bailiwick::{Error, Rejection, Result};
use contracts::catalog::Currency;
use rust_decimal::Decimal;
use serde::Deserialize;

use crate::collection::Progress;
use crate::payment::Transfer;

/// Its `client_secret` is never read, so it cannot reach an event or a log.
#[derive(Deserialize)]
pub struct Intent {
    pub id: String,
    status: String,
    currency: Currency,
    #[serde(default)]
    amount_received: i64,
    #[serde(default)]
    metadata: Metadata,
    last_payment_error: Option<PaymentError>,
}

#[derive(Default, Deserialize)]
struct Metadata {
    billing_reference: Option<String>,
    billing_customer: Option<String>,
}

#[derive(Deserialize)]
struct PaymentError {
    message: Option<String>,
}

impl Intent {
    pub fn progress(self) -> Result<Progress> {
        let Self { currency, metadata, status, .. } = self;
        Ok(match status.as_str() {
            "succeeded" => {
                let amount = Decimal::new(self.amount_received, digits(currency)?);
                Progress::Paid(Transfer {
                    amount: amount.to_string().parse().map_err(Error::failed)?,
                    currency,
                    reference: metadata.billing_reference.unwrap_or_default(),
                    customer: metadata.billing_customer,
                })
            }
            "processing" | "requires_capture" => Progress::Pending,
            _ => {
                let reason = self.last_payment_error.and_then(|error| error.message);
                Progress::Unpaid(
                    reason.unwrap_or(format!("the PaymentIntent's status is {status}")),
                )
            }
        })
    }
}

/// `amount` in Stripe's units. Stripe takes at most two decimals, and none of MGA, so more are
/// rounded up and the customer keeps the difference as credit.
pub fn to_stripe(amount: Decimal, currency: Currency) -> Result<Decimal> {
    let digits = digits(currency)?;
    let step = Decimal::new(1, digits.min(2));
    Ok(((amount / step).ceil() * step / Decimal::new(1, digits)).normalize())
}

/// Where Stripe's digits are not those of ISO 4217, a guess would be wrong a hundredfold.
fn digits(currency: Currency) -> Result<u32, Rejection> {
    match (currency.code(), currency.digits()) {
        ("ISK", _) => Ok(2),
        ("MGA", _) => Ok(0),
        ("BHD" | "JOD" | "KWD" | "OMR" | "TND", _) => Ok(3),
        // Stripe's documentation gives UGX both none and two.
        ("UGX", _) | (_, 3..) => {
            Err(Rejection::new("currency", format!("{currency} is not collected through Stripe")))
        }
        (_, digits) => Ok(digits),
    }
}
