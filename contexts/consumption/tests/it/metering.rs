use bailiwick::Store;
use consumption::account::Account;
use consumption::usage::{Fields, Usage};

use crate::fixture::{CATALOG, World, counts, refusals, usage};

fn metered_by(aggregate: &str) -> String {
    match aggregate {
        "count" => CATALOG.replace(r#""sum", field = "units""#, r#""count""#),
        other => CATALOG.replace("sum", other),
    }
}

#[tokio::test(start_paused = true)]
async fn each_aggregation_gives_its_quantity_in_any_order() {
    let records = [("10", "7"), ("20", "-3"), ("12", "9.5"), ("20", "2"), ("11", "7")];
    let expected =
        [("sum", "22.5"), ("count", "5"), ("max", "9.5"), ("unique", "4"), ("latest", "2")];
    for (aggregate, quantity) in expected {
        for order in [[0, 1, 2, 3, 4], [4, 3, 2, 1, 0]] {
            let world = World::new(&metered_by(aggregate)).await;
            for number in order {
                let (day, units) = records[number];
                world.record([usage(&number.to_string(), &format!("2024-01-{day}"), units)]).await;
            }
            let bill = format!("2024-01-01..2024-02-01 basic units={quantity}");
            assert_eq!(world.bills_by("2024-02-02").await, [bill], "{aggregate}");
        }
    }
}

#[tokio::test(start_paused = true)]
async fn a_unique_value_counts_once_in_each_period_even_when_late() {
    let world = World::new(&metered_by("unique")).await;
    world.record([usage("1", "2024-01-10", "ann"), usage("2", "2024-02-10", "ann")]).await;
    world.advance("2024-02-02").await;
    world.record([usage("3", "2024-01-11", "ann"), usage("4", "2024-01-11", "bo")]).await;
    let february =
        "2024-02-01..2024-03-01 basic units=1, late 2024-01-01..2024-02-01 basic units=2";
    assert_eq!(world.bills_by("2024-03-02").await[1], february);
}

#[tokio::test(start_paused = true)]
async fn the_state_does_not_grow_with_the_records() {
    let world = World::new(&metered_by("unique")).await;
    let mut sizes = Vec::new();
    for ids in [0..1000, 1000..9000] {
        world.record(ids.map(|id| usage(&id.to_string(), "2024-01-10", &id.to_string()))).await;
        let (_, state) = world.runtime.state::<Account>("c").await.unwrap();
        sizes.push(serde_json::to_string(&state).unwrap().len());
    }
    assert_eq!(sizes[0], sizes[1]);
    assert_eq!(world.bills_by("2024-02-02").await, ["2024-01-01..2024-02-01 basic units=9000"]);
}

#[tokio::test(start_paused = true)]
async fn quantities_keep_fifteen_decimals_and_may_be_negative() {
    let world = World::new(CATALOG).await;
    let units = ["5", "-8", "0.000000000000001", "2e-15"];
    world.record(units.map(|units| usage(units, "2024-01-10", units))).await;
    let bill = "2024-01-01..2024-02-01 basic units=-2.999999999999997";
    assert_eq!(world.bills_by("2024-02-02").await, [bill]);
}

#[tokio::test(start_paused = true)]
async fn names_each_record_that_cannot_be_billed_and_stores_the_rest() {
    let world = World::new(CATALOG).await;
    let receipt = world
        .record([
            Usage { kind: "other".into(), ..usage("1", "2024-01-10", "1") },
            Usage { fields: Fields::default(), ..usage("2", "2024-01-10", "1") },
            usage("3", "2024-01-10", "4"),
            usage("4", "2023-12-31T23:59:59", "1"),
            usage("5", "2024-01-10", "NaN"),
            usage("6", "9999-12-29", "1"),
            usage("7", "2024-01-10", &"9".repeat(300_000)),
            usage("8", "2024-01-10", "1e99"),
        ])
        .await;
    let expected = [
        (1, "unmetered"),
        (2, "missing-field"),
        (4, "before-start"),
        (5, "not-a-number"),
        (6, "after-end"),
        (7, "malformed"),
        (8, "not-a-number"),
    ];
    assert_eq!((refusals(&receipt), receipt.counts), (expected.into(), counts(1, 0)));
    assert_eq!(world.bills_by("2024-02-02").await, ["2024-01-01..2024-02-01 basic units=4"]);
}

#[tokio::test(start_paused = true)]
async fn a_record_refused_before_its_account_existed_counts_when_sent_again() {
    let world = World::start(consumption::context(), Store::memory()).await;
    let record = || [usage("1", "2024-01-10", "4")];
    assert_eq!(refusals(&world.record(record()).await), [(1, "unknown-customer")]);
    world.apply(CATALOG).await.unwrap();
    assert_eq!(world.record(record()).await.counts, counts(1, 0));
}

#[tokio::test(start_paused = true)]
async fn records_stay_known_after_a_crash() {
    let store = Store::memory();
    let world = World::start(consumption::context(), store.clone()).await;
    world.apply(&metered_by("unique")).await.unwrap();
    world.record([usage("1", "2024-01-10", "ann")]).await;
    world.runtime.abort().await;

    let world = World::start(consumption::context(), store).await;
    let again = [usage("1", "2024-01-10", "ann"), usage("2", "2024-01-10", "ann")];
    assert_eq!(world.record(again).await.counts, counts(1, 1));
    assert_eq!(world.bills_by("2024-02-02").await, ["2024-01-01..2024-02-01 basic units=1"]);
}
