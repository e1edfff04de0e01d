//! A printable page that loads nothing else. maud escapes every value.

use contracts::catalog::Currency;
use maud::{DOCTYPE, Html, html};
use rust_decimal::Decimal;

use super::words::{self, Calendar};
use crate::invoice::Line;
use crate::invoice::views::Statement;
use crate::reports::Estimate;

pub fn html(statement: &Statement) -> String {
    let it = &statement.document;
    let (calendar, seller, buyer) = (Calendar::of(&it.time_zone), &it.seller, &it.buyer);
    let body = html! {
        dl {
            dt { "Issued" } dd { (calendar.day(it.issued)) }
            @if it.period.start < it.period.end {
                dt { "Period" } dd { (calendar.period(it.period)) }
            }
        }
        .parties {
            @if let Some(name) = &seller.name {
                (party("From", name, &seller.address, &seller.tax_id))
            }
            (party("To", &buyer.name, &buyer.address, &buyer.tax_id))
        }
        (lines(&calendar, it.currency, &it.lines, &words::summary(statement)))
        footer {
            p { (words::standing(statement)) }
            @if let Some(bank) = words::bank_details(statement) { p.lines { (bank) } }
        }
    };
    page(it.title(), &it.number, body)
}

pub fn estimate_html(estimate: &Estimate) -> String {
    let calendar = Calendar::of(&estimate.time_zone);
    let totals = words::totals(estimate.totals, estimate.tax_percent);
    let body = html! {
        dl { dt { "Period" } dd { (calendar.period(estimate.period)) } }
        (lines(&calendar, estimate.currency, &estimate.lines, &totals))
        footer { p { "This is not an invoice: the period is still open." } }
    };
    page("Usage so far", &estimate.customer, body)
}

fn page(title: &str, subject: &str, body: Html) -> String {
    let page = html! {
        (DOCTYPE)
        html lang="en" {
            head {
                meta charset="utf-8";
                meta name="viewport" content="width=device-width, initial-scale=1";
                meta http-equiv="Content-Security-Policy"
                    content="default-src 'none'; style-src 'unsafe-inline'";
                title { (title) " " (subject) }
                style { (Html::from_already_escaped_const(include_str!("page.css"))) }
            }
            body { h1 { (title) " " span { (subject) } } (body) }
        }
    };
    page.into_string()
}

fn party(role: &str, name: &str, address: &Option<String>, tax_id: &Option<String>) -> Html {
    html! {
        section {
            h2 { (role) }
            strong { (name) }
            @if let Some(address) = address { .lines { (address) } }
            @if let Some(tax_id) = tax_id { div { "Tax ID " (tax_id) } }
        }
    }
}

fn lines(
    calendar: &Calendar,
    currency: Currency,
    lines: &[Line],
    summary: &[(String, Decimal)],
) -> Html {
    html! {
        table {
            thead { tr {
                th { "Item" }
                th.number { "Quantity" }
                th { "Price" }
                th.number { "Amount, " (currency) }
            } }
            tbody.items {
                @for line in lines {
                    tr {
                        td {
                            (line.description)
                            @if let Some(remarks) = calendar.remarks(line) {
                                small { (remarks) }
                            }
                        }
                        td.number { (line.quantity) }
                        td { (line.price.as_deref().unwrap_or_default()) }
                        td.number { (line.amount) }
                    }
                }
            }
            tbody.summary {
                @for (label, amount) in summary {
                    tr { th colspan="3" scope="row" { (label) } td.number { (amount) } }
                }
            }
        }
    }
}
