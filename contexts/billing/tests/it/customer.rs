use std::sync::Arc;

use bailiwick::testing::{Given, given};
use bailiwick::{Aggregate, Timestamp};
use billing::customer::CustomerCommand::{self, *};
use billing::customer::CustomerEvent::{self, *};
use billing::customer::{Customer, Lock as Reason, Terms};
use billing::invoice::{Buyer, Document, Line, Source};
use billing::pricing::CatalogPricing;
use contracts::catalog::Catalog;
use contracts::consumption::Period;
use rust_decimal::Decimal;

use crate::world::{EACH, catalog};

fn terms(more: &str) -> Box<Terms> {
    let catalog = Catalog::parse(&catalog(EACH, more)).unwrap();
    billing::catalog::terms(&catalog, &catalog.customers["acme"]).unwrap()
}

fn nobody() -> Given<Customer> {
    acme([])
}

fn acme(history: impl IntoIterator<Item = CustomerEvent>) -> Given<Customer> {
    given(Customer { pricing: Arc::new(CatalogPricing) }, history).id("acme")
}

fn created() -> CustomerEvent {
    Created { name: "Acme".into(), terms: terms("[overdraft]\nUSD = 500") }
}

pub fn document(sequence: u64, total: i64) -> Box<Document> {
    let (total, now) = (Decimal::from(total), Timestamp::UNIX_EPOCH);
    Box::new(Document {
        number: format!("acme-000{sequence}"),
        customer: "acme".into(),
        currency: "USD".parse().unwrap(),
        period: Period { start: now, end: now },
        lines: vec![Line::once("Training".into(), total)],
        subtotal: total,
        tax: Decimal::ZERO,
        total,
        tax_percent: Default::default(),
        sequence,
        issued: now,
        time_zone: "UTC".into(),
        buyer: Buyer { name: "Acme".into(), email: None, address: None, tax_id: None },
        seller: Default::default(),
        collected: false,
    })
}

fn charge(amount: &str, currency: &str) -> CustomerCommand {
    let (amount, currency) = (amount.parse().unwrap(), currency.parse().unwrap());
    Charge { description: "Training".into(), amount, currency }
}

fn charged(transaction: u64, sequence: u64, total: i64) -> CustomerEvent {
    let invoice = document(sequence, total);
    Charged { transaction, invoice, prepaid: Decimal::ZERO, periods: vec![] }
}

fn pay(amount: i64, currency: &str) -> CustomerCommand {
    let (amount, currency) = (amount.into(), currency.parse().unwrap());
    AddPayment { payment: "bank:1".into(), amount, currency, invoice: None }
}

fn paid(transaction: u64, amount: i64) -> [CustomerEvent; 2] {
    let (amount, source) = (amount.into(), Source::Payment("bank:1".into()));
    [
        PaymentAdded { transaction, payment: "bank:1".into(), amount },
        Allocated { invoice: "acme-0001".into(), amount, source },
    ]
}

fn overdrawn() -> [CustomerEvent; 3] {
    [created(), charged(1, 1, 500), Locked { reason: Reason::Overdraft }]
}

#[test]
fn a_customer_is_created_once_with_a_welcome_bonus() {
    let (name, welcome_bonus) = ("Acme".to_string(), "15".parse().unwrap());
    let create =
        Create { name: name.clone(), terms: terms(""), welcome_bonus, manual_billing: false };
    nobody()
        .when(create.clone())
        .then([
            Created { name, terms: terms("") },
            BonusGranted { transaction: 1, amount: 15.into() },
        ])
        .and()
        .when(create)
        .rejects("already-created");
}

#[test]
fn an_unknown_customer_is_not_charged() {
    nobody().when(charge("5", "USD")).rejects("unknown-customer");
}

#[test]
fn currencies_do_not_mix() {
    acme([created()]).when(charge("5", "EUR")).rejects("wrong-currency");
    acme([created()]).when(pay(5, "EUR")).rejects("wrong-currency");
    let terms = Box::new(Terms { currency: "EUR".parse().unwrap(), ..*terms("") });
    acme([created()]).when(ChangeTerms { terms }).rejects("wrong-currency");
}

#[test]
fn an_amount_is_exact_positive_and_bounded() {
    acme([created()]).when(charge("0.001", "USD")).rejects("too-precise");
    acme([created()]).when(charge("0", "USD")).rejects("not-positive");
    acme([created()]).when(charge(&Decimal::MAX.to_string(), "USD")).rejects("overflow");
}

#[test]
fn terms_that_no_catalog_would_give_are_rejected() {
    let terms = Box::new(Terms { time_zone: "Nowhere".into(), ..*terms("") });
    acme([created()]).when(ChangeTerms { terms }).rejects("bad-terms");
}

#[test]
fn renaming_to_the_same_name_does_nothing() {
    let rename = |name: &str| Rename { name: name.into() };
    acme([created()]).when(rename("Acme")).then([]);
    acme([created()]).when(rename(" ")).rejects("blank");
    acme([created()]).when(rename("Apex")).then([Renamed { name: "Apex".into() }]);
}

#[test]
fn charges_and_payments_share_a_counter_and_invoices_have_their_own() {
    acme([created()])
        .when(charge("30", "USD"))
        .then([charged(1, 1, 30)])
        .and()
        .when(pay(10, "USD"))
        .then(paid(2, 10))
        .and()
        .when(charge("5", "USD"))
        .then([charged(3, 2, 5)]);
}

#[test]
fn a_credit_note_is_set_against_the_oldest_open_invoice() {
    let (amount, currency) = ("4".parse().unwrap(), "USD".parse().unwrap());
    let source = Source::CreditNote("acme-0002".into());
    acme([created(), charged(1, 1, 30)])
        .when(Credit { description: "Training".into(), amount, currency })
        .then([
            charged(2, 2, -4),
            Allocated { invoice: "acme-0001".into(), amount: 4.into(), source },
        ]);
}

#[test]
fn a_locked_customer_is_not_locked_again_but_is_still_charged() {
    acme(overdrawn()).when(Lock { reason: "abuse".into() }).then([]).explains("locked already");
    acme(overdrawn()).when(LockForOverdraft {}).then([]);
    acme(overdrawn()).when(charge("5", "USD")).then([charged(2, 2, 5)]);
}

#[test]
fn an_overdraft_locks_at_exactly_the_threshold() {
    acme([created(), charged(1, 1, 499)])
        .when(LockForOverdraft {})
        .then([])
        .explains("is above the threshold of -500");
    acme([created(), charged(1, 1, 500)])
        .when(LockForOverdraft {})
        .then([Locked { reason: Reason::Overdraft }]);
}

#[test]
fn no_overdraft_locks_under_manual_billing_or_without_a_threshold() {
    acme([created(), ManualBillingSet { manual: true }, charged(1, 1, 900)])
        .when(LockForOverdraft {})
        .then([])
        .explains("billed manually");
    acme([Created { name: "Acme".into(), terms: terms("") }, charged(1, 1, 900)])
        .when(LockForOverdraft {})
        .then([])
        .explains("no overdraft threshold for USD");
}

#[test]
fn whatever_ends_an_overdraft_lifts_its_lock() {
    acme(overdrawn()).when(pay(1, "USD")).then(paid(2, 1).into_iter().chain([Unlocked {}]));
    acme(overdrawn())
        .when(SetManualBilling { manual: true })
        .then([ManualBillingSet { manual: true }, Unlocked {}]);
    let terms = terms("[overdraft]\nUSD = 501");
    acme(overdrawn())
        .when(ChangeTerms { terms: terms.clone() })
        .then([TermsChanged { terms, since: Timestamp::UNIX_EPOCH }, Unlocked {}]);
}

#[test]
fn only_a_person_lifts_a_lock_set_by_hand() {
    acme([created(), charged(1, 1, 500)])
        .when(Lock { reason: "abuse".into() })
        .then([Locked { reason: Reason::ByHand("abuse".into()) }])
        .and()
        .when(pay(500, "USD"))
        .then(paid(2, 500))
        .and()
        .when(Unlock {})
        .then([Unlocked {}]);
}

#[test]
fn money_and_usage_come_only_from_workflows() {
    assert!(Customer::is_internal(&pay(1, "USD")));
    assert!(Customer::is_internal(&BillUsage { closed: None, late: vec![] }));
}
