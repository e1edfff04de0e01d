//! Arithmetic on amounts that rejects what it cannot do exactly.

use bailiwick::Rejection;
use contracts::catalog::{Currency, Figure};
use rust_decimal::{Decimal, RoundingStrategy};

/// One amount stays below 10^18, and a sum below 10^24. Past that a `Decimal` would begin to drop
/// decimals without a word.
const AMOUNT_LIMIT: i128 = 10i128.pow(18);
const SUM_LIMIT: i128 = 10i128.pow(24);

pub fn overflow() -> Rejection {
    Rejection::new("overflow", "an amount is too large: it must have at most 18 whole digits")
}

/// Rounds half away from zero, to exactly the currency's digits.
pub fn round(amount: Decimal, currency: Currency) -> Result<Decimal, Rejection> {
    let mut rounded =
        amount.round_dp_with_strategy(currency.digits(), RoundingStrategy::MidpointAwayFromZero);
    rounded.rescale(currency.digits());
    below(AMOUNT_LIMIT, rounded)
}

pub fn zero(currency: Currency) -> Decimal {
    Decimal::new(0, currency.digits())
}

/// An amount that someone named, which is never rounded.
pub fn exact(amount: Figure, currency: Currency) -> Result<Decimal, Rejection> {
    match round(*amount, currency)? {
        rounded if rounded != *amount => {
            let message = format!("{currency} amounts have {} decimals", currency.digits());
            Err(Rejection::new("too-precise", message))
        }
        rounded if rounded.is_zero() => {
            Err(Rejection::new("not-positive", "the amount must be more than zero"))
        }
        rounded => Ok(rounded),
    }
}

pub fn add(one: Decimal, other: Decimal) -> Result<Decimal, Rejection> {
    below(SUM_LIMIT, one.checked_add(other).ok_or_else(overflow)?)
}

pub fn percent_of(amount: Decimal, percent: Figure) -> Option<Decimal> {
    amount.checked_mul(*percent)?.checked_div(Decimal::ONE_HUNDRED)
}

pub fn same_currency(expected: Currency, given: Currency) -> Result<(), Rejection> {
    if expected != given {
        let message = format!("the customer is billed in {expected}, not {given}");
        return Err(Rejection::new("wrong-currency", message));
    }
    Ok(())
}

fn below(limit: i128, amount: Decimal) -> Result<Decimal, Rejection> {
    match amount.abs() {
        size if size >= Decimal::from(limit) => Err(overflow()),
        // A zero keeps no sign: nobody is billed -0.00.
        size if size.is_zero() => Ok(size),
        _ => Ok(amount),
    }
}
