use crate::fixture::{CATALOG, World, usage};

/// In the middle of January, with 10 units used.
async fn in_use() -> World {
    let world = World::new(CATALOG).await;
    world.advance("2024-01-15").await;
    world.record([usage("a", "2024-01-10", "10")]).await;
    world
}

#[tokio::test(start_paused = true)]
async fn anything_may_change_until_the_account_is_used() {
    let world = World::new(CATALOG).await;
    world.apply(&CATALOG.replace("basic", "pro").replace("01-01", "01-05")).await.unwrap();
    assert_eq!(world.bills_by("2024-02-06").await, ["2024-01-05..2024-02-05 pro"]);
}

#[tokio::test(start_paused = true)]
async fn a_new_meter_counts_what_arrives_from_then_on() {
    let world = in_use().await;
    let catalog = CATALOG
        .replace("[meters]", "[meters]\ncalls = { event = 'use', aggregate = 'count' }")
        .replace(
            "charges = [",
            "charges = [{ meter = 'calls', model = 'per_unit', unit_price = 1 }, ",
        );
    world.apply(&catalog).await.unwrap();
    world.record([usage("b", "2024-01-11", "2")]).await;
    assert_eq!(
        world.bills_by("2024-02-02").await,
        ["2024-01-01..2024-02-01 basic calls=1 units=12"]
    );
}

#[tokio::test(start_paused = true)]
async fn a_new_plan_holds_from_the_next_period_and_late_usage_keeps_the_old() {
    let world = in_use().await;
    let catalog = CATALOG.replace("basic", "pro").replace("sum", "max").replace("month", "week");
    let notes = world.apply(&catalog).await.unwrap().notes;
    assert_eq!(notes, [r#"customer "c": the changed plan holds from 2024-02-01T00:00:00Z"#]);
    world.advance("2024-02-02").await;
    assert_eq!(world.apply(&catalog).await.unwrap().changed, 0);
    let times = ["2024-01-20", "2024-02-02", "2024-02-03"];
    world.record(times.map(|time| usage(time, time, "3"))).await;
    let bills = [
        "2024-01-01..2024-02-01 basic units=10",
        "2024-02-01..2024-02-08 pro units=3, late 2024-01-01..2024-02-01 basic units=13",
        "2024-02-08..2024-02-15 pro",
    ];
    assert_eq!(world.bills_by("2024-02-16").await, bills);
}

#[tokio::test(start_paused = true)]
async fn a_change_that_has_not_begun_can_be_taken_back() {
    let world = in_use().await;
    world.apply(&CATALOG.replace("basic", "pro").replace("month", "day")).await.unwrap();
    world.apply(CATALOG).await.unwrap();
    assert_eq!(world.bills_by("2024-03-02").await[1..], ["2024-02-01..2024-03-01 basic"]);
}

#[tokio::test(start_paused = true)]
async fn usage_ahead_of_the_clock_delays_only_a_change_that_would_count_it_differently() {
    for (catalog, february) in [
        (CATALOG.replace("basic", "pro"), "2024-02-01..2024-03-01 pro units=7"),
        (CATALOG.replace("sum", "max"), "2024-02-01..2024-03-01 basic units=7"),
    ] {
        let world = in_use().await;
        world.record([usage("b", "2024-02-10", "3")]).await;
        world.apply(&catalog).await.unwrap();
        world.record([usage("c", "2024-02-11", "4")]).await;
        assert_eq!(world.bills_by("2024-03-02").await[1], february);
    }
}

#[tokio::test(start_paused = true)]
async fn dates_that_would_move_counted_usage_are_refused() {
    let world = in_use().await;
    let refusal = async |catalog: String| world.apply(&catalog).await.unwrap_err().to_string();
    assert!(refusal(CATALOG.replace("01-01", "01-02")).await.contains("keeps `starts`"));
    assert!(refusal(format!("{CATALOG}time_zone = 'Asia/Tokyo'")).await.contains("keeps `starts`"));
    assert!(refusal(format!("{CATALOG}ends = 2024-01-10")).await.contains("has usage at"));
    world.advance("2024-02-02").await;
    assert!(refusal(format!("{CATALOG}ends = 2024-01-20")).await.contains("is billed up to"));
    world.apply(&format!("{CATALOG}ends = 2024-02-10")).await.unwrap();
    assert_eq!(world.bills_by("2024-04-01").await[1..], ["2024-02-01..2024-02-10 basic"]);
    assert!(refusal(CATALOG.into()).await.contains("returning customer"));
}

#[tokio::test(start_paused = true)]
async fn a_customer_missing_from_the_catalog_is_named_and_still_billed() {
    let world = in_use().await;
    let notes = world.apply(&CATALOG.replace("customers.c", "customers.d")).await.unwrap().notes;
    assert_eq!(notes, [r#"customer "c": not in this catalog, and still billed"#]);
    assert_eq!(world.bills_by("2024-02-02").await.len(), 1);
}
