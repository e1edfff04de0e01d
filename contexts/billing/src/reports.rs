//! What people ask of a running billing context.

use bailiwick::{Contract, Error, Host, Result, Runtime, Scan};
use contracts::catalog::{Currency, Figure};
use contracts::consumption::{AccountEvent, Breakdown, Period};
use serde::{Deserialize, Serialize};

use crate::customer::{Account, Held};
use crate::invoice::views::Statement;
use crate::invoice::{Line, Totals};
use crate::pricing::Pricing;
use crate::scans::{by_index, read_all};

const MOST_NAMED: usize = 10;

/// Every invoice, in order of issue.
pub async fn invoices(host: &impl Host) -> Result<Vec<Statement>> {
    Ok(read_all(host, by_index("issued")).await?.into_iter().map(|row| row.value).collect())
}

/// One customer's invoices, in order of issue.
pub async fn invoices_of(host: &impl Host, customer: &str) -> Result<Vec<Statement>> {
    account(host, customer).await?;
    let rows = read_all::<Statement>(host, by_index("customer").equal(customer)).await?;
    let mut statements = Vec::from_iter(rows.into_iter().map(|row| row.value));
    statements.sort_by_key(|statement| statement.document.sequence);
    Ok(statements)
}

pub async fn invoice(host: &impl Host, number: &str) -> Result<Statement> {
    let found = host.reader()?.latest().get(number).await?;
    found.ok_or_else(|| Error::NotFound(format!("there is no invoice {number:?}")))
}

/// Fails, naming the customers and the causes, if any usage is held.
pub async fn check_all_billed(host: &impl Host) -> Result {
    let held = read_all::<Held>(host, Scan::all().limit(1000)).await?;
    let causes =
        held.iter().map(|row| format!("\n  {}: {}", row.key.escape_debug(), row.value.reason));
    match held.len() {
        0 => Ok(()),
        count => Err(Error::failed(format!(
            "the usage of {count} period(s) is not billed yet:{}",
            String::from_iter(causes.take(MOST_NAMED))
        ))),
    }
}

/// What the open period would cost if it closed now. Late usage is not in it.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub struct Estimate {
    pub customer: String,
    pub currency: Currency,
    pub period: Period,
    pub lines: Vec<Line>,
    #[serde(flatten)]
    pub totals: Totals,
    pub tax_percent: Figure,
    pub time_zone: String,
}

/// Rates consumption's view of the open period with billing's prices.
pub async fn estimate(
    billing: &Runtime,
    pricing: &dyn Pricing,
    customer: &str,
) -> Result<Estimate> {
    let account = account(billing, customer).await?;
    let breakdown = billing.upstream_reader::<Breakdown>(AccountEvent::CONTEXT)?;
    let breakdown = breakdown.latest().get(customer).await?;
    let usage = breakdown.and_then(|breakdown| breakdown.current);
    let usage = usage.ok_or_else(|| Error::NotFound(format!("{customer:?} has no open period")))?;
    let lines = account.rate(pricing, &usage, usage.period.end, None)?.lines;
    Ok(Estimate {
        customer: customer.into(),
        currency: account.terms.currency,
        period: usage.period,
        totals: Totals::of(&lines, &account.terms)?,
        lines,
        tax_percent: account.terms.tax_percent,
        time_zone: account.terms.time_zone,
    })
}

async fn account(host: &impl Host, customer: &str) -> Result<Account> {
    let found = host.reader()?.latest().get(customer).await?;
    found.ok_or_else(|| Error::NotFound(format!("there is no customer {customer:?}")))
}
