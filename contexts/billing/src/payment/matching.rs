//! The command handler that finds out whose a payment is.

use std::collections::{BTreeMap, BTreeSet};

use bailiwick::{Error, Failure, Reader, Rejection, Result, by};
use contracts::text::quoted;

use super::{Matched, Owner, PaymentCommand, Transfer};
use crate::customer::{Account, unknown_customer};
use crate::invoice::comparable;
use crate::invoice::views::{Outstanding, Statement};

const REFERENCE_BYTES: usize = 500;

type Views = (Reader<Outstanding>, Reader<Account>, Reader<Statement>);

pub async fn find_owner(
    _payment: String,
    command: PaymentCommand,
    views: Views,
) -> Result<Matched, Failure> {
    Ok(match command {
        PaymentCommand::Receive(transfer) => {
            Matched::Receive { owner: owner_of(&transfer, &views).await?, transfer }
        }
        PaymentCommand::Assign { customer, invoice } => {
            Matched::Assign(named_owner(customer, invoice, &views).await?)
        }
    })
}

async fn owner_of(transfer: &Transfer, views: &Views) -> Result<Result<Owner, String>> {
    let quoted = quoted_invoices(transfer, &views.0).await?;
    let mut customers = BTreeSet::from_iter(quoted.values().map(|it| it.customer.clone()));
    // Customers whose ids differ only in case share references, even once one has paid.
    for invoice in quoted.values().filter(|_| transfer.customer.is_none()) {
        let twins = views.2.scan(by!(Statement, "reference").equal(comparable(&invoice.reference)));
        customers.extend(twins.await?.items.into_iter().map(|it| it.value.document.customer));
    }
    Ok(match (quoted.first_key_value(), &transfer.customer) {
        _ if customers.len() > 1 => Err("it quotes invoices of more than one customer".into()),
        (Some((number, Outstanding { customer, currency, .. })), _) => Ok(Owner {
            customer: customer.clone(),
            currency: *currency,
            invoice: Some(number.clone()),
        }),
        (None, Some(customer)) => match named_owner(customer.clone(), None, views).await {
            Err(Error::Rejected(rejection)) => Err(rejection.message),
            found => Ok(found?),
        },
        (None, None) => Err("it quotes no outstanding invoice".into()),
    })
}

async fn quoted_invoices(
    Transfer { reference, customer, .. }: &Transfer,
    outstanding: &Reader<Outstanding>,
) -> Result<BTreeMap<String, Outstanding>> {
    if reference.len() > REFERENCE_BYTES {
        return Err(Error::invalid("reference", format!("is over {REFERENCE_BYTES} bytes")));
    }
    let mut quoted = BTreeMap::new();
    for word in BTreeSet::from_iter(reference.split_whitespace().map(comparable)) {
        let found = outstanding.scan(by!(Outstanding, "reference").equal(word)).await?.items;
        quoted.extend(found.into_iter().map(|invoice| (invoice.key, invoice.value)));
    }
    quoted.retain(|_, invoice| customer.as_ref().is_none_or(|payer| *payer == invoice.customer));
    Ok(quoted)
}

async fn named_owner(
    customer: String,
    invoice: Option<String>,
    (outstanding, accounts, _): &Views,
) -> Result<Owner> {
    let account = accounts.get(&customer).await?.ok_or_else(unknown_customer)?;
    if let Some(number) = &invoice
        && outstanding.get(number).await?.is_none_or(|invoice| invoice.customer != customer)
    {
        let message = format!("{customer:?} has no outstanding invoice {}", quoted(number));
        return Err(Rejection::new("not-outstanding", message).into());
    }
    Ok(Owner { customer, currency: account.terms.currency, invoice })
}
