//! What an erasure leaves. Usage records lose their fields. They keep their ids, so that none is
//! counted again, and the totals stay as they were.

use bailiwick::{Aggregate, Envelope, Erased};
use serde_json::json;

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
    let id = parked.id().to_owned();
    match &mut parked.data {
        ParkedEvent::Parked { event, cause } => {
            let customer = subjects(event).find(|customer| has_customer(erased, customer));
            if customer.is_some() || erased.has(Parked::NAME, &id) {
                erased.add(Parked::NAME, &id);
                (*event, *cause) = (json!({"subject": customer}).to_string(), ERASED.into());
            }
        }
        ParkedEvent::RefusedAgain { cause: words } | ParkedEvent::Discarded { reason: words }
            if erased.has(Parked::NAME, &id) =>
        {
            *words = ERASED.into()
        }
        _ => {}
    }
}

/// The customers that a parked event names. It may be cut or malformed, so it is not parsed whole.
fn subjects(event: &str) -> impl Iterator<Item = String> {
    event.split(r#""subject""#).skip(1).filter_map(|rest| {
        let value = rest.trim_start().strip_prefix(':')?;
        serde_json::Deserializer::from_str(value).into_iter().next()?.ok()
    })
}

/// A customer who is erased in billing is erased here too.
fn has_customer(erased: &Erased, id: &str) -> bool {
    erased.has("billing.customer", id) || erased.has(Account::NAME, id)
}
