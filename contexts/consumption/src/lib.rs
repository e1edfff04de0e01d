//! Counts what customers use, and closes a bill for each period. Billing prices it.

pub mod account;
mod apply;
mod cloud_event;
pub mod customers;
pub mod due;
pub mod fabric;
mod handler;
pub mod import;
pub mod intake;
pub mod redaction;
mod routes;
pub mod usage;
pub mod views;

use bailiwick::{Context, Interval, every};

pub use apply::{Applied, apply};
use fabric::{Fabric, access, parked, polling};
pub use routes::routes;
use views::{accounts, breakdown, recent, top};

pub const NAME: &str = "consumption";
/// The loopback port that it listens on by default.
pub const PORT: u16 = 7701;

/// The context with no fabric: usage comes by `POST /usage` and by import.
pub fn context() -> Context {
    with_accounts(Context::new(NAME))
}

/// The context, which also keeps the access keys in `fabric` and polls it for usage.
pub fn context_with(fabric: impl Fabric, poll_every: impl Into<Interval>) -> Context {
    // A test clock runs processes in this order, so usage is in before its bill closes.
    let context = Context::new(NAME)
        .subscribe::<access::Change>()
        .effect("set-access", fabric.clone(), access::tell_fabric)
        .with_history()
        .process("poll-fabric", poll_every, move |tick, needs| {
            polling::poll(fabric.clone(), tick, needs)
        });
    with_accounts(context)
}

fn with_accounts(context: Context) -> Context {
    // The fabric knows customers by their ids alone.
    context
        .single_tenant()
        .aggregate_with_handler(account::Account, handler::attach_schedule)
        .replying::<account::Counts>()
        .on_import(account::claim_imported())
        .subscribe::<contracts::billing::CustomerEvent>()
        .workflow("follow-customers", customers::follow)
        .subscribe::<accounts::Change>()
        .projection(accounts::project)
        .subscribe::<breakdown::Change>()
        .projection(breakdown::project)
        .subscribe::<recent::Change>()
        .projection(recent::project)
        .subscribe::<top::Change>()
        .projection(top::project)
        .aggregate(parked::Parked)
        .projection(parked::project)
        .redact(redaction::of_accounts)
        .redact(redaction::of_parked)
        .process("retry-parked", every("1m"), parked::retry)
        .process("close-bills", every("1s"), due::close_bills)
}
