//! Takes consumption's part of a catalog.

use std::fmt::{self, Display};

use bailiwick::{Error, Failure, Host, Request, Scan};
use contracts::catalog::Catalog;
use serde::Serialize;

use crate::account::{Account, AccountCommand, Terms};
use crate::usage::quoted;
use crate::views::accounts::AccountRow;

/// What a catalog changed.
#[derive(Debug, Default, PartialEq, Serialize)]
pub struct Applied {
    pub changed: usize,
    pub unchanged: usize,
    /// What the operator should know, such as when a change takes effect.
    pub notes: Vec<String>,
}

/// Gives every customer's account its terms. Applying a catalog again changes nothing.
pub async fn apply(host: &impl Host, catalog: &Catalog) -> Result<Applied, Failure> {
    let requests = catalog.customers.iter().map(|(id, customer)| {
        Request::new(id, AccountCommand::SetTerms(Terms::of(customer, catalog)))
    });
    let outcomes = host.sender::<Account>()?.batch(requests).await;
    let (mut applied, mut refused) = (Applied::default(), Vec::new());
    for (id, outcome) in catalog.customers.keys().zip(outcomes) {
        let about = |text: &String| format!("customer {}: {text}", quoted(id));
        match outcome {
            Ok(reply) if reply.changed() => {
                applied.changed += 1;
                applied.notes.extend(reply.notes.iter().map(about));
            }
            Ok(_) => applied.unchanged += 1,
            Err(Error::Rejected(rejection)) => refused.push(about(&rejection.message)),
            Err(error) => return Err(error.into()),
        }
    }
    let mut pages = host.reader::<AccountRow>()?.latest().pages(Scan::all().limit(1000));
    while let Some(rows) = pages.next().await? {
        let billed = rows.iter().filter(|row| row.value.period.is_some());
        applied.notes.extend(billed.filter(|row| !catalog.customers.contains_key(&row.key)).map(
            |row| format!("customer {}: not in this catalog, and still billed", quoted(&row.key)),
        ));
    }
    match refused.len() {
        0 => Ok(applied),
        count => Err(format!("{applied}\n{count} refused:\n{}", refused.join("\n")).into()),
    }
}

impl Display for Applied {
    fn fmt(&self, out: &mut fmt::Formatter) -> fmt::Result {
        write!(out, "accounts: {} changed, {} unchanged", self.changed, self.unchanged)?;
        self.notes.iter().try_for_each(|note| write!(out, "\n{note}"))
    }
}
