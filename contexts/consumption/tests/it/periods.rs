use consumption::views::accounts::AccountRow;

use crate::fixture::{CATALOG, World, refusals, usage};

/// Where the periods that have closed by `until` start and end.
async fn bounds(every: &str, starts: &str, zone: &str, until: &str) -> Vec<String> {
    let catalog = CATALOG.replace("month", every).replace("2024-01-01", starts);
    let world = World::new(&format!("{catalog}time_zone = {zone:?}")).await;
    world.bills_by(until).await.iter().map(|bill| bill.replace(" basic", "")).collect()
}

#[tokio::test(start_paused = true)]
async fn each_period_is_computed_from_the_anchor() {
    let months = ["2023-01-31..2023-02-28", "2023-02-28..2023-03-31", "2023-03-31..2023-04-30"];
    assert_eq!(bounds("month", "2023-01-31", "UTC", "2023-05-03").await, months);
    let quarters = ["2023-11-30..2024-02-29", "2024-02-29..2024-05-30"];
    assert_eq!(bounds("quarter", "2023-11-30", "UTC", "2024-06-03").await, quarters);
    assert_eq!(
        bounds("year", "2024-02-29", "UTC", "2028-03-03").await[3],
        "2027-02-28..2028-02-29"
    );
}

#[tokio::test(start_paused = true)]
async fn periods_follow_the_customers_zone() {
    let new_york = |every, starts, until| bounds(every, starts, "America/New_York", until);
    assert_eq!(
        new_york("month", "2023-03-01", "2023-04-03").await,
        ["2023-03-01T05h..2023-04-01T04h"]
    );
    assert_eq!(
        new_york("week", "2023-03-06", "2023-03-14").await,
        ["2023-03-06T05h..2023-03-13T04h"]
    );
    assert_eq!(
        new_york("day", "2023-11-05", "2023-11-07").await,
        ["2023-11-05T04h..2023-11-06T05h"]
    );
    assert_eq!(new_york("hour", "2023-11-05", "2023-11-06T06:00").await.len(), 25);
}

#[tokio::test(start_paused = true)]
async fn a_start_on_a_day_with_no_midnight_shifts_no_later_period() {
    let days = ["2023-09-03T04h..2023-09-04T03h", "2023-09-04T03h..2023-09-05T03h"];
    assert_eq!(bounds("day", "2023-09-03", "America/Santiago", "2023-09-06").await, days);
}

#[tokio::test(start_paused = true)]
async fn every_period_closes_however_many_were_missed() {
    assert_eq!(bounds("hour", "2023-01-01", "UTC", "2023-02-01T01:00").await.len(), 31 * 24);
}

#[tokio::test(start_paused = true)]
async fn periods_are_half_open_and_usage_ahead_waits_for_its_own() {
    let world = World::new(CATALOG).await;
    let times =
        [("2024-01-01", "1"), ("2024-01-31T23:59:59.999999999", "10"), ("2024-02-01", "100")];
    world.record(times.map(|(time, units)| usage(time, time, units))).await;
    let january = "2024-01-01..2024-02-01 basic units=11";
    assert_eq!(world.bills_by("2024-02-15").await, [january]);
    assert_eq!(
        world.bills_by("2024-03-02").await,
        [january, "2024-02-01..2024-03-01 basic units=100"]
    );
}

#[tokio::test(start_paused = true)]
async fn late_usage_goes_on_the_next_bill_only() {
    let world = World::new(CATALOG).await;
    world.record([usage("a", "2024-01-10", "10")]).await;
    world.advance("2024-02-03").await;
    world.record([usage("b", "2024-01-11", "2")]).await;
    let bills = [
        "2024-01-01..2024-02-01 basic units=10",
        "2024-02-01..2024-03-01 basic, late 2024-01-01..2024-02-01 basic units=12",
        "2024-03-01..2024-04-01 basic",
    ];
    assert_eq!(world.bills_by("2024-04-03").await, bills);
}

#[tokio::test(start_paused = true)]
async fn more_late_periods_than_a_bill_takes_go_on_the_next() {
    let world = World::new(&CATALOG.replace("month", "hour")).await;
    world.advance("2024-02-20").await;
    let hours = (0..1100).map(|hour| {
        let mut record = usage(&hour.to_string(), "2024-01-01", "1");
        record.time += jiff::SignedDuration::from_hours(hour);
        record
    });
    world.record(hours).await;
    let bills = world.bills_by("2024-02-20T03:00").await;
    let late = bills.iter().map(|bill| bill.matches("late").count()).filter(|late| *late > 0);
    assert_eq!(Vec::from_iter(late), [1000, 100]);
}

#[tokio::test(start_paused = true)]
async fn a_customer_has_access_from_starts_to_ends() {
    let world = World::new(&format!("{CATALOG}ends = 2024-01-20")).await;
    let times =
        [("2023-12-31", false), ("2024-01-01", true), ("2024-01-19", true), ("2024-01-20", false)];
    for (time, access) in times {
        world.advance(time).await;
        assert_eq!(world.row::<AccountRow>("c").await.unwrap().access, access, "{time}");
    }
}

#[tokio::test(start_paused = true)]
async fn late_usage_of_a_departed_customer_makes_one_adjustment() {
    let world = World::new(&format!("{CATALOG}ends = 2024-01-20")).await;
    world.record([usage("a", "2024-01-10", "10")]).await;
    world.advance("2024-03-01").await;
    world.record([usage("b", "2024-01-11", "2")]).await;
    world.advance("2024-03-01T00:30").await;
    let receipt =
        world.record([usage("c", "2024-01-12", "3"), usage("d", "2024-01-20", "1")]).await;
    assert_eq!(refusals(&receipt), [(2, "after-end")]);
    let bills = [
        "2024-01-01..2024-01-20 basic units=10",
        "adjustment, late 2024-01-01..2024-01-20 basic units=15",
    ];
    assert_eq!(world.bills_by("2024-03-01T01:00").await, bills);
    assert_eq!(world.row::<AccountRow>("c").await.unwrap().due, None);
}
