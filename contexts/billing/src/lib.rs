//! The billing context: it prices the bills that consumption closes, issues invoices, takes
//! payments, and locks customers who owe too much.

pub mod catalog;
pub mod collection;
pub mod customer;
pub mod invoice;
mod lockout;
mod loopback;
pub mod mail;
mod money;
pub mod payment;
pub mod pricing;
pub mod redaction;
pub mod render;
mod reports;
mod routes;
mod scans;
mod services;
pub mod stripe;
mod terms;
pub mod workflows;

use bailiwick::{Context, every};
use contracts::consumption::AccountEvent;

pub use catalog::apply;
pub use invoice::views::Statement;
pub use reports::{
    Estimate, InvoicePages, check_all_billed, estimate, invoice, invoice_pages, invoices,
    invoices_of,
};
pub use routes::routes;
pub use services::Services;

pub const NAME: &str = "billing";
pub const PORT: u16 = 7702;

pub fn context(Services { pricing, mailer, gateway, .. }: Services) -> Context {
    // Stripe's webhooks name no tenant.
    Context::new(NAME)
        .single_tenant()
        .aggregate(customer::Customer { pricing })
        .aggregate(invoice::Invoice)
        .aggregate_behind(payment::Payment, payment::MatchedPayment, payment::matching::find_owner)
        .subscribe::<AccountEvent>()
        .workflow("charge-closed-bills", workflows::charge_closed_bills)
        .workflow("write-and-settle-invoices", workflows::write_and_settle_invoices)
        .workflow("request-payments", workflows::request_payments)
        .workflow("add-payments", workflows::add_payments)
        .subscribe::<mail::Mailable>()
        .effect("mail-invoice", mailer, mail::mail_invoice)
        .with_timeout(mail::TIMEOUT)
        .subscribe::<collection::Step>()
        .effect("collect-payment", gateway, collection::collect_payment)
        .with_timeout(collection::TIMEOUT)
        .redact(redaction::of_customers)
        .redact(redaction::of_invoices)
        .redact(redaction::of_payments)
        .projection(customer::view::project_accounts)
        .projection(customer::view::project_held)
        .projection(customer::view::project_tariffs)
        .projection(invoice::views::project_statements)
        .projection(invoice::views::project_outstanding)
        .projection(invoice::views::project_collections)
        .projection(payment::view::project)
        .process("catch-up-customers", every("1s"), customer::due::catch_up)
        .process("lock-overdrafts", every("10s"), customer::overdraft::lock_overdrafts)
        .process("retry-collections", every("1m"), collection::retry_collections)
}
