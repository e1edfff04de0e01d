//! What people ask of a running billing context.

use std::future::ready;

use bailiwick::{Contract, Error, Host, Item, Result, Runtime, Scan, by};
use contracts::catalog::{Currency, Figure};
use contracts::consumption::{AccountEvent, Breakdown, Period};
use futures_util::stream::{self, BoxStream, StreamExt, TryStreamExt};
use serde::{Deserialize, Serialize};

use crate::customer::{Account, Held, Rater, Tariff};
use crate::invoice::views::Statement;
use crate::invoice::{Line, Totals};
use crate::pricing::Pricing;
use crate::scans::{ROWS_A_PAGE, pages};

const MOST_NAMED: usize = 10;

/// Invoices in order of issue, a page at a time. No page is empty.
pub type InvoicePages = BoxStream<'static, Result<Vec<Statement>>>;

/// Every invoice, or one customer's.
pub async fn invoice_pages(host: &impl Host, customer: Option<&str>) -> Result<InvoicePages> {
    let view = host.reader::<Statement>()?;
    let Some(customer) = customer else {
        let values = |rows: Vec<Item<_>>| Vec::from_iter(rows.into_iter().map(|row| row.value));
        return Ok(pages(&view, by!(Statement, "issued")).map_ok(values).boxed());
    };
    account(host, customer).await?;
    // The index has a customer's numbers in the order of their text, where 10000 is before 9999.
    // So there is a pass for each count of digits, until one meets no longer number.
    let digits = |it: &Statement| format!("{:04}", it.document.sequence).len();
    let scan = by!(Statement, "customer").equal(customer).limit(ROWS_A_PAGE);
    let first = (view.latest().pages(scan.clone()), 4, false);
    let pages = stream::try_unfold(first, move |(mut pass, wanted, met_longer)| {
        let next_pass = view.latest().pages(scan.clone());
        async move {
            let Some(rows) = pass.next().await? else {
                return Ok(met_longer.then_some((vec![], (next_pass, wanted + 1, false))));
            };
            let met_longer = met_longer || rows.iter().any(|row| digits(&row.value) > wanted);
            let page = rows.into_iter().map(|row| row.value).filter(|it| digits(it) == wanted);
            Ok(Some((Vec::from_iter(page), (pass, wanted, met_longer))))
        }
    });
    Ok(pages.try_filter(|page| ready(!page.is_empty())).boxed())
}

/// Every invoice at once, in order of issue.
pub async fn invoices(host: &impl Host) -> Result<Vec<Statement>> {
    invoice_pages(host, None).await?.try_concat().await
}

/// One customer's invoices at once, in order of issue.
pub async fn invoices_of(host: &impl Host, customer: &str) -> Result<Vec<Statement>> {
    invoice_pages(host, Some(customer)).await?.try_concat().await
}

pub async fn invoice(host: &impl Host, number: &str) -> Result<Statement> {
    let found = host.reader()?.latest().get(number).await?;
    found.ok_or_else(|| Error::NotFound(format!("there is no invoice {number:?}")))
}

/// Fails, naming the customers and the causes, if any usage is held.
pub async fn check_all_billed(host: &impl Host) -> Result {
    let mut held = pages(&host.reader::<Held>()?, Scan::all());
    let (mut count, mut causes) = (0, String::new());
    while let Some(rows) = held.try_next().await? {
        for row in rows.iter().take(MOST_NAMED.saturating_sub(count)) {
            causes += &format!("\n  {}: {}", row.key.escape_debug(), row.value.reason);
        }
        count += rows.len();
    }
    match count {
        0 => Ok(()),
        _ => {
            Err(Error::failed(format!("the usage of {count} period(s) is not billed yet:{causes}")))
        }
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
    let tariffs = &tariffs(billing, customer).await?;
    let rater = Rater { pricing, tariffs, currency: account.terms.currency };
    let lines = rater.rate(&usage, usage.period.end, None)?.lines;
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

async fn tariffs(host: &impl Host, customer: &str) -> Result<Vec<Tariff>> {
    let prefix = format!("{customer}/");
    let rows = pages(&host.reader()?, Scan::all().prefix(&prefix)).try_concat().await?;
    // The prefix also fits the customer `ID/other`.
    let own = rows.into_iter().filter(|row| !row.key[prefix.len()..].contains('/'));
    Ok(own.map(|row| row.value).collect())
}
