//! Accounts, transfers between them, and a view of their balances.

pub mod account;
pub mod balances;
pub mod transfers;

use bailiwick::Context;

pub fn context() -> Context {
    Context::new("bank")
        .aggregate(account::Account)
        .workflow("credit-transfers", transfers::credit)
        .projection(balances::project)
        .redact(account::redact)
}
