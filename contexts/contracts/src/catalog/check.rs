//! What must hold between the parts of a catalog.

use std::collections::BTreeMap;

use bailiwick::{Error, Result};
use email_address::{EmailAddress, Options};
use jiff::tz::TimeZone;

use super::{Aggregation, Catalog, Customer, Meter, Plan};

const NAME_BYTES: usize = 200;

type Checked = Result<(), String>;

impl Catalog {
    pub(super) fn check(&self) -> Result {
        check_each("meters", &self.meters, check_meter)?;
        check_each("plans", &self.plans, |plan| self.check_plan(plan))?;
        check_each("customers", &self.customers, |customer| self.check_customer(customer))
    }

    fn check_plan(&self, plan: &Plan) -> Checked {
        for (number, charge) in (1..).zip(&plan.charges) {
            let checked = find("meters", &self.meters, &charge.meter);
            let checked = checked.and_then(|_| Ok(charge.check()?));
            checked.map_err(|cause| format!("charge {number}: {cause}"))?;
        }
        Ok(())
    }

    fn check_customer(&self, customer: &Customer) -> Checked {
        let currency = find("plans", &self.plans, &customer.plan)?.currency;
        if customer.name.trim().is_empty() {
            return Err("`name` must not be empty".into());
        } else if customer.ends.is_some_and(|ends| ends <= customer.starts) {
            return Err("`ends` must be after `starts`".into());
        } else if customer.welcome_bonus.normalize().scale() > currency.digits() {
            return Err(format!("`welcome_bonus` has more decimals than {currency} does"));
        }
        check_time_zone(&customer.time_zone)?;
        customer.email.as_deref().map_or(Ok(()), check_email)
    }
}

/// Succeeds if `name` can name a meter, a plan or a customer.
pub fn check_name(name: &str) -> Checked {
    let plain = name.trim() == name && !name.contains(char::is_control);
    if plain && (1..=NAME_BYTES).contains(&name.len()) {
        return Ok(());
    }
    Err(format!(
        "a name must have 1 to {NAME_BYTES} bytes, no control character and no space at either end"
    ))
}

/// Succeeds if `name` is an IANA time zone.
pub fn check_time_zone(name: &str) -> Checked {
    match TimeZone::get(name) {
        Ok(zone) if !zone.is_unknown() => Ok(()),
        _ => Err(format!("`time_zone` {name:?} must be an IANA name, such as America/New_York")),
    }
}

/// Succeeds if `address` is one bare e-mail address.
pub fn check_email(address: &str) -> Checked {
    EmailAddress::parse_with_options(address, Options::default().without_display_text())
        .map(drop)
        .map_err(|_| format!("`email` {address:?} must be one address, such as ap@example.com"))
}

fn check_meter(meter: &Meter) -> Checked {
    match (meter.aggregate, meter.field.as_deref().map(str::trim)) {
        _ if meter.event.trim().is_empty() => Err("`event` must name a usage type".into()),
        (Aggregation::Count, Some(_)) => Err("`count` reads no `field`; remove it".into()),
        (Aggregation::Count, None) => Ok(()),
        (_, None | Some("")) => Err("`field` must name what it reads".into()),
        _ => Ok(()),
    }
}

fn check_each<T>(table: &str, all: &BTreeMap<String, T>, check: impl Fn(&T) -> Checked) -> Result {
    all.iter().try_for_each(|(name, entry)| {
        let checked = check_name(name).and_then(|()| check(entry));
        checked.map_err(|cause| Error::invalid(format!("{table}.{}", name.escape_debug()), cause))
    })
}

fn find<'a, T>(table: &str, all: &'a BTreeMap<String, T>, name: &str) -> Result<&'a T, String> {
    all.get(name).ok_or_else(|| format!("there is no {name:?} under [{table}]"))
}
