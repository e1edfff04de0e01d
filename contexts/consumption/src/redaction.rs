//! What an erasure leaves. Usage records lose their fields. They keep their ids, so that none is
//! counted again, and the totals stay as they were.

use bailiwick::{Aggregate, Envelope, Erased};
use serde_json::{Value, json};

use crate::account::{Account, AccountEvent};
use crate::fabric::parked::{Parked, ParkedEvent};
use crate::usage::Fields;

const ERASED: &str = "(erased)";

pub fn of_accounts(event: &mut Envelope<AccountEvent>, erased: &Erased) {
    if has_customer(erased, event.id())
        && let AccountEvent::UsageRecorded { records } = &mut event.data
    {
        records.iter_mut().for_each(|record| record.fields = Fields::default());
    }
}

pub fn of_parked(parked: &mut Envelope<ParkedEvent>, erased: &Erased) {
    let is_erased = erased.has(Parked::NAME, parked.id());
    match &mut parked.data {
        ParkedEvent::Parked { event, cause } => {
            let customer =
                serde_json::from_str::<Value>(event).unwrap_or_default()["subject"].clone();
            if is_erased || customer.as_str().is_some_and(|id| has_customer(erased, id)) {
                (*event, *cause) = (json!({"subject": customer}).to_string(), ERASED.into());
            }
        }
        ParkedEvent::RefusedAgain { cause: words } | ParkedEvent::Discarded { reason: words }
            if is_erased =>
        {
            *words = ERASED.into()
        }
        _ => {}
    }
}

/// A customer who is erased in billing is erased here too.
fn has_customer(erased: &Erased, id: &str) -> bool {
    erased.has("billing.customer", id) || erased.has(Account::NAME, id)
}
