use std::sync::Arc;

use bailiwick::Timestamp;
use billing::Services;
use billing::invoice::views::Collection;
use billing::invoice::{Invoice, InvoiceCommand};
use billing::stripe::{Stripe, WEBHOOK_PATH, Webhook};
use ring::hmac;
use serde_json::{Value, json};

use crate::fake_stripe::{FakeStripe, SECRET_KEY};
use crate::world::{EACH, World, assert_fails, catalog, day, used};

const WEBHOOK_SECRET: &str = "whsec_for_the_tests_only";

fn paying_with(method: &str) -> String {
    catalog(EACH, &format!("stripe = {{ customer = 'cus_1', payment_method = '{method}' }}"))
}

async fn connected(key: &str, catalog: &str) -> (World, FakeStripe) {
    let stripe = FakeStripe::default();
    let services = Services {
        gateway: Some(Arc::new(Stripe::new(key, Some(&stripe.serve().await)).unwrap())),
        webhook: Some(Webhook::new(WEBHOOK_SECRET).unwrap()),
        ..Services::in_memory()
    };
    (World::with(services, catalog).await, stripe)
}

async fn billed(catalog: &str, amount: &str) -> (World, FakeStripe) {
    let (world, stripe) = connected(SECRET_KEY, catalog).await;
    world.close(used(1, amount, 1), []).await;
    (world, stripe)
}

async fn collection(world: &World) -> Option<Collection> {
    world.row("acme-0001").await
}

#[tokio::test]
async fn what_is_due_is_collected_and_no_secret_is_stored() {
    let (world, stripe) = billed(&(paying_with("pm_good") + "welcome_bonus = 2"), "12.34").await;
    assert_eq!(stripe.books().charges, [1034]);
    assert_eq!(world.dues().await, ["0.00"]);
    let log = serde_json::to_string(&world.billing.events(0, 100).await.unwrap()).unwrap();
    assert!(log.contains("stripe:pi_0") && !log.contains("secret") && !log.contains(SECRET_KEY));
}

#[tokio::test]
async fn amounts_are_in_the_units_that_stripe_expects() {
    for (currency, amount, sent, balance) in [
        ("JPY", "500", 500, "0"),
        ("ISK", "500", 50000, "0"),
        ("MGA", "500.25", 501, "0.75"),
        ("KWD", "5.124", 5130, "0.006"),
    ] {
        let (world, stripe) =
            billed(&paying_with("pm_good").replace("USD", currency), amount).await;
        assert_eq!(stripe.books().charges, [sent], "{currency}");
        assert_eq!(world.balance().await, balance, "{currency}");
    }
}

#[tokio::test]
async fn nothing_is_collected_without_a_card_or_under_manual_billing() {
    for catalog in [catalog(EACH, ""), paying_with("pm_good") + "manual_billing = true"] {
        let (world, stripe) = billed(&catalog, "10").await;
        assert!(stripe.books().intents.is_empty());
        assert_eq!(world.dues().await, ["10.00"]);
    }
}

#[tokio::test]
async fn a_declined_card_is_retried_on_schedule_and_then_left_to_a_person() {
    let (world, stripe) = billed(&paying_with("pm_declined"), "10").await;
    for (date, confirmations) in [(2, 2), (4, 2), (5, 3), (11, 3), (12, 4), (31, 4)] {
        world.at(day(1, date)).await;
        assert_eq!(stripe.books().confirmations, confirmations, "on day {date}");
    }
    let failure = Some("Your card was declined.".into());
    assert_eq!(collection(&world).await, Some(Collection { failure, next_attempt: None }));

    world.pay("bank:1", "4", "acme-0001").await;
    world.apply(&paying_with("pm_good")).await.unwrap();
    world.billing.send::<Invoice>("acme-0001", InvoiceCommand::RequestPayment {}).await.unwrap();
    world.billing.settle().await.unwrap();
    assert_eq!((world.balance().await, collection(&world).await), ("0.00".into(), None));
    let books = stripe.books();
    assert_eq!((books.intents.len(), &books.charges[..]), (1, &[600][..]));
}

#[tokio::test]
async fn a_customer_whose_card_is_charged_is_not_also_asked_to_pay() {
    let (world, _stripe) = billed(&paying_with("pm_slow"), "10").await;
    let text = billing::render::text(&world.invoices().await);
    assert!(text.contains("10.00 USD will be charged to your saved payment method"), "{text}");
}

#[tokio::test]
async fn a_bank_payment_ends_the_retries() {
    let (world, stripe) = billed(&paying_with("pm_declined"), "10").await;
    world.pay("bank:1", "10", "acme-0001").await;
    world.at(day(1, 20)).await;
    assert_eq!(collection(&world).await, None);
    assert_eq!(stripe.books().confirmations, 1);
}

#[tokio::test]
async fn an_amount_that_stripe_refuses_is_a_failed_collection() {
    let (world, _stripe) = billed(&paying_with("pm_good"), "0.10").await;
    world.at(day(1, 2)).await;
    let Collection { failure, next_attempt } = collection(&world).await.unwrap();
    assert_eq!((failure.unwrap().contains("50 cents"), next_attempt), (true, Some(day(1, 5))));
}

#[tokio::test]
async fn an_outage_after_the_charge_is_waited_out() {
    let (world, stripe) = connected(SECRET_KEY, &paying_with("pm_good")).await;
    stripe.books().trouble_after_charging = Some((503, 5));
    world.close(used(1, 10, 1), []).await;
    assert_eq!(stripe.books().charges, [1000]);
    assert_eq!(world.dues().await, ["0.00"]);
}

#[tokio::test]
async fn a_redrive_after_the_key_has_expired_does_not_charge_again() {
    let (world, stripe) = connected(SECRET_KEY, &paying_with("pm_good")).await;
    stripe.books().trouble_after_charging = Some((403, usize::MAX));
    world.close(used(1, 10, 1), []).await;
    let letter = world.billing.dead_letters(None, 10).await.unwrap().remove(0);
    assert_eq!(world.dues().await, ["10.00"]);

    world.at(day(1, 4)).await;
    stripe.books().keys.clear();
    stripe.books().trouble_after_charging = None;
    world.billing.redrive(&letter.id).await.unwrap();
    world.billing.settle().await.unwrap();
    assert_eq!(world.dues().await, ["0.00"]);
    let books = stripe.books();
    assert_eq!((books.intents.len(), books.confirmations, &books.charges[..]), (1, 1, &[1000][..]));
}

#[tokio::test]
async fn a_wrong_key_makes_a_dead_letter_that_does_not_quote_it() {
    let (world, _stripe) = connected("sk_test_wrong", &paying_with("pm_good")).await;
    world.close(used(1, 10, 1), []).await;
    let letters = format!("{:?}", world.billing.dead_letters(None, 10).await.unwrap());
    assert!(letters.contains("stripe.secret_key") && !letters.contains("sk_test"), "{letters}");
}

#[tokio::test]
async fn a_slow_debit_is_checked_daily_and_counted_even_if_the_invoice_was_paid_meanwhile() {
    let (world, stripe) = billed(&paying_with("pm_slow"), "10").await;
    world.at(day(1, 2)).await;
    world.pay("bank:1", "10", "acme-0001").await;
    stripe.books().succeed(0);
    world.at(day(1, 3)).await;
    assert_eq!((world.balance().await, collection(&world).await), ("10.00".into(), None));
    assert_eq!(stripe.books().confirmations, 1);
}

#[tokio::test]
async fn a_slow_debit_that_bounces_counts_as_a_failure() {
    let (world, stripe) = billed(&paying_with("pm_slow"), "10").await;
    stripe.books().intents[0]["status"] = json!("requires_payment_method");
    world.at(day(1, 2)).await;
    assert!(collection(&world).await.unwrap().failure.is_some());
    assert_eq!(stripe.books().confirmations, 1);
}

async fn deliver(url: &str, event: &Value, secret: &str, age: i64) -> u16 {
    let time = Timestamp::now().as_second() - age;
    let key = hmac::Key::new(hmac::HMAC_SHA256, secret.as_bytes());
    let signature = hex::encode(hmac::sign(&key, format!("{time}.{event}").as_bytes()));
    let request = crate::world::http().post(format!("{url}{WEBHOOK_PATH}")).body(event.to_string());
    let request = request.header("Stripe-Signature", format!("t={time},v1=00,v1={signature}"));
    request.send().await.unwrap().status().as_u16()
}

#[tokio::test]
async fn only_a_fresh_signed_webhook_counts_and_only_once() {
    let (world, stripe) = billed(&paying_with("pm_slow"), "10").await;
    let url = world.serve(Some("a-token-that-stripe-does-not-have"));
    stripe.books().succeed(0);
    let intent = stripe.books().intents[0].clone();
    let event = json!({ "type": "payment_intent.succeeded", "data": { "object": intent } });
    let other = json!({ "type": "customer.created", "data": { "object": {} } });

    assert_eq!(deliver(&url, &event, "whsec_another_secret", 0).await, 400);
    assert_eq!(deliver(&url, &event, WEBHOOK_SECRET, 600).await, 400);
    assert_eq!(deliver(&url, &other, WEBHOOK_SECRET, 0).await, 200);
    world.billing.settle().await.unwrap();
    assert_eq!(world.balance().await, "-10.00");

    for _ in 0..2 {
        assert_eq!(deliver(&url, &event, WEBHOOK_SECRET, 0).await, 200);
        world.billing.settle().await.unwrap();
        assert_eq!(world.balance().await, "0.00");
    }
    world.at(day(1, 2)).await;
    assert_eq!(world.balance().await, "0.00");
}

#[test]
fn the_key_is_never_sent_in_the_clear() {
    assert_fails(Stripe::new(SECRET_KEY, Some("http://stripe.example")).map(drop), "https://");
}
