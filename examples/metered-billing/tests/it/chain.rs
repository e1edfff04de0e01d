//! From a new customer to a lock and back.

use bailiwick::{Recorded, Runtime};
use billing::payment::Payment;
use metered_billing::{SAMPLE_CATALOG, SAMPLE_USAGE};
use serde_json::json;

use crate::fixture::{ONE_EACH, World, catalog, day};

async fn pay(world: &World, id: &str, amount: &str, reference: &str) {
    let transfer = json!({ "amount": amount, "currency": "USD", "reference": reference });
    let command = serde_json::from_value(json!({ "Receive": transfer })).unwrap();
    world.system.billing.send::<Payment>(id, command).await.unwrap();
    world.system.settle().await.unwrap();
}

fn report(world: &World, customer: &str, kind: &str, data: serde_json::Value) {
    world.fabric.report(&json!({
        "specversion": "1.0", "source": "fabric", "id": "1", "subject": customer, "type": kind,
        "time": "2024-01-20T00:00:00Z", "data": data,
    }));
}

#[tokio::test(start_paused = true)]
async fn an_overdraft_revokes_access_and_a_payment_brings_it_back() {
    let world = World::new(&(catalog(ONE_EACH) + "[overdraft]\nUSD = 100")).await;
    assert!(world.fabric.has_access("c"));

    world.used("2024-01-10", "70").await;
    report(&world, "c", "use", json!({ "units": 30 }));
    assert!(world.totals_by("2024-01-31").await.is_empty());
    assert_eq!(world.totals_by("2024-02-02").await, ["100.00"]);
    assert!(!world.fabric.has_access("c"), "it locks at exactly the threshold");

    pay(&world, "bank:1", "100", "thanks for c-0001").await;
    assert!(world.fabric.has_access("c"));
    assert!(billing::invoice(&world.system.billing, "c-0001").await.unwrap().due.is_zero());
}

#[tokio::test(start_paused = true)]
async fn a_locked_customers_usage_is_still_billed() {
    let world = World::new(&(catalog(ONE_EACH) + "[overdraft]\nUSD = 5")).await;
    world.used("2024-01-10", "10").await;
    world.system.advance(day("2024-02-02")).await.unwrap();
    assert!(!world.fabric.has_access("c"));
    world.used("2024-02-10", "3").await;
    assert_eq!(world.totals_by("2024-03-02").await, ["10.00", "3.00"]);
}

#[test]
fn two_runs_on_one_paused_thread_write_identical_logs() {
    async fn log(context: &Runtime) -> Vec<Recorded> {
        context.events(0, 10_000).await.unwrap()
    }
    let story = async || {
        let world = World::new(&format!("{SAMPLE_CATALOG}\n[overdraft]\nUSD = 10")).await;
        world.import(SAMPLE_USAGE).await;
        world.system.advance(day("2024-02-02")).await.unwrap();
        report(&world, "acme", "api.request", json!({ "tokens": 5000 }));
        pay(&world, "bank:1", "20", "acme-0001").await;
        world.system.advance(day("2024-04-02")).await.unwrap();
        [log(&world.system.consumption).await, log(&world.system.billing).await]
    };
    let run = || {
        let mut tokio = tokio::runtime::Builder::new_current_thread();
        tokio.enable_time().start_paused(true).build().unwrap().block_on(story())
    };
    let first = run();
    for kind in ["UsageRecorded", "BillClosed", "Charged", "AccessRevoked", "Unlocked"] {
        assert!(first.iter().flatten().any(|event| event.kind() == kind), "no {kind}");
    }
    assert_eq!(first, run());
}
