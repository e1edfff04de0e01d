//! Erasing a customer, and importing a history.

use bailiwick::{Runtime, Settings, Store};
use serde_json::json;

use crate::fixture::{World, day};

const CATALOG: &str = "
    meters.units = { event = 'use', aggregate = 'unique', field = 'user' }
    plans.p = { currency = 'USD', every = 'month', charges = [{ meter = 'units', model = 'per_unit', unit_price = 1 }] }
    [customers.c]
    name = 'Customer Name'
    email = 'private@example.com'
    address = '12 Quay Street'
    plan = 'p'
    starts = 2024-01-01";

const USAGE: &str = "time,customer,type,user,unread\n2024-01-10,c,use,private-1,x";

async fn export(context: &Runtime) -> String {
    let events = context.events(0, 10_000).await.unwrap();
    events.iter().map(|event| format!("{}\n", json!(event))).collect()
}

#[tokio::test(start_paused = true)]
async fn an_erased_customer_stays_only_on_issued_invoices_and_no_total_changes() {
    let world = World::new(CATALOG).await;
    let (billing, consumption) = (&world.system.billing, &world.system.consumption);
    world.import(USAGE).await;
    for (id, user) in [("1", json!("private-2")), ("2", json!({"nested": "private-3"}))] {
        let event = json!({"specversion": "0.1", "id": id, "subject": "c", "data": {"user": user}});
        world.fabric.report(&event);
    }
    assert_eq!(world.totals_by("2024-02-02").await, ["1.00"]);
    let before = export(consumption).await;
    assert!(before.contains("private-1") && before.contains("private-2"));

    let erasure = billing.erase("customer", "c").await.unwrap();
    world.system.settle().await.unwrap();
    assert!(consumption.erasure(&erasure.erasure).await.unwrap().finished.is_some());
    assert!(!export(consumption).await.contains("private"));
    for line in export(billing).await.lines() {
        let is_an_invoice =
            line.contains(r#""type":"Charged""#) || line.contains(r#""type":"Written""#);
        assert_eq!(
            ["Customer Name", "Quay", "private@"].map(|it| line.contains(it)),
            [is_an_invoice, is_an_invoice, false],
            "{line}"
        );
    }
    assert_eq!(
        billing::invoice(billing, "c-0001").await.unwrap().document.buyer.name,
        "Customer Name"
    );
    world.import(USAGE).await;
    assert_eq!(world.totals_by("2024-02-03").await, ["1.00"]);
}

#[tokio::test]
async fn usage_in_an_imported_history_is_not_counted_again() {
    let mut world = World::new(CATALOG).await;
    world.import(USAGE).await;
    let (history, folder) = (export(&world.system.consumption).await, tempfile::tempdir().unwrap());
    consumption::context().import(history.as_bytes(), Store::folder(folder.path())).unwrap();
    let settings = Settings { test_clock: Some(day("2024-01-01")), ..Settings::default() };
    let imported = consumption::context().settings(settings).start(Store::folder(folder.path()));
    world.system.consumption = imported.await.unwrap();
    world.import(&format!("{USAGE}\n2024-01-11,c,use,private-1,y")).await;
    let (_, account) =
        world.system.consumption.state::<consumption::account::Account>("c").await.unwrap();
    let counted = account.counts[&0].meters["units"];
    assert_eq!((counted.quantity, counted.records), (1.into(), 2));
}
