use bailiwick::Scan;
use billing::customer::Lock;
use billing::invoice::views::Outstanding;
use billing::payment::PaymentCommand::{Assign, Receive};
use billing::payment::Transfer;
use billing::payment::view::Receipt;
use contracts::consumption::AccountEvent;

use crate::world::{EACH, World, assert_fails, catalog, day, transfer, used};

async fn owing(customer: &str, amounts: &[u32]) -> World {
    let world = World::new(&catalog(EACH, customer)).await;
    for (month, amount) in (1..).zip(amounts) {
        world.close(used(month, amount, 1), []).await;
    }
    world
}

async fn unmatched(world: &World) -> Vec<String> {
    world.keys::<Receipt>(Scan::by("unmatched")).await
}

#[tokio::test]
async fn a_payment_delivered_three_times_at_once_counts_once() {
    let world = owing("", &[100]).await;
    let pay = || world.pay("bank:1", "100", "acme-0001");
    tokio::join!(pay(), pay(), pay());
    assert_eq!((world.balance().await, world.dues().await), ("0.00".into(), vec!["0.00".into()]));
    assert!(world.keys::<Outstanding>(Scan::all()).await.is_empty());
    assert!(unmatched(&world).await.is_empty());
    assert_fails(world.payment("bank:1", Receive(transfer("90", ""))).await, "100.00 USD");
}

#[tokio::test]
async fn money_goes_to_the_quoted_invoice_then_the_oldest_then_the_next() {
    let world = owing("", &[10, 20]).await;
    world.pay("bank:1", "7.01", "Invoice #ACME-0002, thanks").await;
    assert_eq!(world.dues().await, ["10.00", "12.99"]);
    world.pay("bank:2", "25", "acme-0002").await;
    assert_eq!(world.balance().await, "2.01");
    world.close(used(3, 5, 1), []).await;
    assert_eq!(world.dues().await, ["0.00", "0.00", "2.99"]);
    assert_eq!(world.invoices().await[1].payments.len(), 2);
}

#[tokio::test]
async fn a_welcome_bonus_pays_the_first_invoices() {
    assert_eq!(owing("welcome_bonus = 15", &[10, 10]).await.dues().await, ["0.00", "5.00"]);
}

#[tokio::test]
async fn a_payment_that_matches_nothing_is_kept_until_a_person_assigns_it_once() {
    let world = owing("", &[10]).await;
    world.pay("bank:1", "10", "for january").await;
    world.pay("bank:1", "10", "acme-0001").await;
    assert_eq!(
        (unmatched(&world).await, world.balance().await),
        (vec!["bank:1".into()], "-10.00".into())
    );

    let assign = |customer: &str, invoice: Option<&str>| {
        world.payment(
            "bank:1",
            Assign { customer: customer.into(), invoice: invoice.map(Into::into) },
        )
    };
    assert_fails(assign("nobody", None).await, "unknown-customer");
    assert_fails(assign("acme", Some("acme-0009")).await, "not-outstanding");
    assign("acme", None).await.unwrap();
    assert_fails(assign("acme", None).await, "already-assigned");
    assert_eq!((unmatched(&world).await, world.dues().await), (vec![], vec!["0.00".into()]));
}

#[tokio::test]
async fn a_doubtful_payment_is_left_to_a_person() {
    let other = "[customers.'big acme']\nname = 'Big'\nplan = 'basic'\nstarts = 2024-01-01";
    let world = owing(other, &[10]).await;
    world
        .publish("big acme", AccountEvent::BillClosed { usage: used(1, 5, 1), late: vec![] })
        .await;
    world.pay("bank:1", "15", "acme-0001 big-acme-0001").await;
    let euros = Transfer { currency: "EUR".parse().unwrap(), ..transfer("10", "acme-0001") };
    world.payment("bank:2", Receive(euros)).await.unwrap();
    world.pay("bank:3", "5", "big-acme-0001").await;
    assert_eq!(unmatched(&world).await, ["bank:1", "bank:2"]);
    assert_eq!(world.dues().await, ["10.00", "0.00"]);
}

#[tokio::test]
async fn a_malformed_payment_is_refused() {
    let world = owing("", &[]).await;
    assert_fails(world.payment("1", Receive(transfer("5", ""))).await, "PROVIDER:ID");
    assert_fails(world.payment("bank:1", Receive(transfer("5.001", ""))).await, "too-precise");
    let long = transfer("5", &"x ".repeat(300));
    assert_fails(world.payment("bank:1", Receive(long)).await, "500 bytes");
}

#[tokio::test]
async fn an_overdraft_is_found_locked_and_lifted_by_a_payment() {
    let world = owing("[overdraft]\nUSD = 500", &[499]).await;
    world.at(day(2, 2)).await;
    assert_eq!(world.account().await.lock, None);
    world.close(used(2, 1, 1), []).await;
    world.at(day(3, 2)).await;
    assert_eq!(world.account().await.lock, Some(Lock::Overdraft));
    world.pay("bank:1", "0.01", "acme-0001").await;
    world.at(day(3, 3)).await;
    assert_eq!(world.account().await.lock, None);
}

#[tokio::test]
async fn a_reference_that_two_customers_share_is_never_guessed_at() {
    let twin = "[customers.ACME]\nname = 'Other'\nplan = 'basic'\nstarts = 2024-01-01";
    let world = owing(twin, &[10]).await;
    world.publish("ACME", AccountEvent::BillClosed { usage: used(1, 0, 0), late: vec![] }).await;
    world.pay("bank:1", "10", "ACME-0001").await;
    assert_eq!(unmatched(&world).await, ["bank:1"]);
    assert_eq!(world.balance().await, "-10.00");
}
