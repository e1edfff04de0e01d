//! Projections, and reading what they keep.

use std::assert_matches;
use std::collections::BTreeMap;

use bailiwick::*;
use futures_util::{StreamExt, TryStreamExt};
use proptest::prelude::*;
use serde::{Deserialize, Serialize};

use crate::fixture::*;

#[tokio::test(flavor = "multi_thread")]
async fn a_late_subscriber_gets_every_position_once_during_live_writes() {
    let folder = folder();
    let runtime = start(context(), &Store::folder(folder.path())).await;
    add(&runtime, "a", 0..6000).await;
    let writes = at_once(8, |caller| {
        let runtime = runtime.clone();
        async move {
            for _ in 0..50 {
                add(&runtime, &caller.to_string(), 0..10).await;
            }
        }
    });
    let slowly = runtime.subscribe::<Did>(0).unwrap().take(10_000).and_then(async |event| {
        tokio::task::yield_now().await;
        Ok(event.position())
    });
    let (_, positions) = tokio::join!(writes, slowly.try_collect::<Vec<_>>());
    assert!(positions.unwrap().into_iter().eq(1..=10_000));
}

#[tokio::test(flavor = "multi_thread")]
async fn an_event_after_half_a_million_irrelevant_ones_arrives() {
    #[derive(Serialize, Deserialize)]
    struct Last(i64);
    impl View for Last {
        const NAME: &str = "last";
    }
    let last = |event: &Envelope<Mirrored>, rows: &mut Rows<Last>| {
        let Mirrored::Saw(amount) = event.data;
        rows.put("last", Last(amount))
    };
    let answer = |_: &Envelope<Mirrored>| Commands::<Counter>::to("answer", Do::Add(1));
    let folder = folder();
    let context = context().projection(last).workflow("answer", answer);
    let runtime = start(context, &Store::folder(folder.path())).await;
    for _ in 0..500 {
        runtime.send::<Counter>("noise", Do::AddEach(vec![0; 1000])).await.unwrap();
    }
    runtime.send::<Mirror>("a", 7).await.unwrap();
    runtime.settle().await.unwrap();
    assert_eq!(runtime.reader::<Last>().unwrap().get("last").await.unwrap().unwrap().0, 7);
    assert_eq!(tally(&runtime, "answer").await.sum, 1);
    assert!(runtime.status().subscribers.iter().all(|subscriber| subscriber.lag == 0));
}

#[tokio::test(start_paused = true)]
async fn a_projection_that_panics_stops_at_that_event_and_the_rest_goes_on() {
    let broken = Shared::default();
    broken.set(true);
    let is_broken = broken.clone();
    let project = move |event: &Envelope<Did>, rows: &mut Rows<Tally>| {
        tallies(event, rows)?;
        assert!(!(is_broken.get() && event.data == Did::Added(40)), "on purpose");
        Ok(())
    };
    let context = context().projection(project).workflow("reflect", reflect);
    let runtime = start(context, &Store::memory()).await;
    add(&runtime, "a", 1..=100).await;
    sleep(10).await;

    let view = runtime.reader::<Tally>().unwrap();
    assert_eq!(view.get("a").await.unwrap(), Some(Tally::of(1..40)));
    assert_eq!(seen(&runtime, "a").await.len(), 100);
    let stopped = subscriber(&runtime, "tallies");
    assert_eq!(stopped.state, SubscriberState::Stopped);
    assert_mentions(stopped.error.unwrap(), &["position 40", "on purpose"]);
    assert_mentions(runtime.readiness().unwrap_err(), &["tallies", "has stopped"]);

    let reply = runtime.send::<Counter>("a", Do::Add(101)).await.unwrap();
    let behind = view.at_least(reply.position).get("a").await.unwrap_err();
    assert_matches!(behind, Error::ViewBehind(_));
    assert_mentions(behind, &["committed", "behind"]);

    broken.set(false);
    sleep(120).await;
    assert_eq!(view.get("a").await.unwrap(), Some(Tally::of(1..=101)));
    runtime.readiness().unwrap();
}

#[tokio::test(start_paused = true)]
async fn a_missing_or_repeated_row_stops_the_view() {
    let add_row =
        |event: &Envelope<Did>, rows: &mut Rows<Tally>| rows.add(event.id(), Tally::of([]));
    let update = |event: &Envelope<Did>, rows: &mut Rows<Tally>| rows.update(event.id(), |_| {});
    for (context, cause) in [
        (context().projection(add_row), "in the view already"),
        (context().projection(update), "not in the view"),
    ] {
        let runtime = start(context, &Store::memory()).await;
        add(&runtime, "a", [1, 2]).await;
        assert_mentions(runtime.settle().await.unwrap_err(), &["tallies", cause]);
    }
}

#[tokio::test]
async fn a_view_that_is_new_or_has_a_new_version_is_built_from_the_log() {
    #[derive(Debug, Default, PartialEq, Serialize, Deserialize)]
    struct Count(u64);
    impl View for Count {
        const NAME: &str = "tallies";
        const VERSION: u32 = 2;
    }
    let count =
        |event: &Envelope<Did>, rows: &mut Rows<Count>| rows.upsert(event.id(), |n| n.0 += 1);
    let folder = folder();
    let store = Store::folder(folder.path());
    let runtime = start(context(), &store).await;
    add(&runtime, "a", [5, 6]).await;
    runtime.shutdown().await.unwrap();

    let runtime = start(context().projection(tallies), &store).await;
    let row = runtime.reader::<Tally>().unwrap().latest().get("a").await;
    assert_eq!(row.unwrap(), Some(Tally::of([5, 6])));
    runtime.shutdown().await.unwrap();

    let runtime = start(context().projection(count), &store).await;
    assert_eq!(runtime.reader::<Count>().unwrap().latest().get("a").await.unwrap(), Some(Count(2)));
}

async fn keys(view: &Reader<Tally>, scan: Scan) -> Vec<String> {
    let (mut pages, mut keys) = (view.pages(scan), Vec::new());
    while let Some(items) = pages.next().await.unwrap() {
        keys.extend(items.into_iter().map(|item| item.key));
    }
    keys
}

/// Adds amounts, with a restart half-way so that rows are both on disk and in memory, and
/// compares scans with the same question asked of a plain map.
async fn scans_equal_a_sorted_map(amounts: Vec<(String, i64)>, prefix: String, limit: usize) {
    let folder = folder();
    let store = Store::folder(folder.path());
    let mut runtime = start(context().projection(tallies), &store).await;
    let mut sums = BTreeMap::<String, i64>::new();
    for (number, (id, amount)) in amounts.iter().enumerate() {
        if number == amounts.len() / 2 {
            runtime.settle().await.unwrap();
            runtime.shutdown().await.unwrap();
            runtime = start(context().projection(tallies), &store).await;
        }
        add(&runtime, id, [*amount]).await;
        *sums.entry(id.clone()).or_default() += amount;
    }
    let view = runtime.reader::<Tally>().unwrap().latest();
    let prefixed: Vec<_> = sums.keys().filter(|key| key.starts_with(&prefix)).cloned().collect();
    let mut by_sum: Vec<_> = sums.iter().filter(|(_, sum)| (1..=4).contains(*sum)).collect();
    by_sum.sort_by_key(|(_, sum)| **sum);
    let by_sum: Vec<_> = by_sum.into_iter().map(|(key, _)| key.clone()).collect();
    for (scan, mut expected) in
        [(Scan::all().prefix(prefix), prefixed), (Scan::by("sum").from(1u64).to(4u64), by_sum)]
    {
        assert_eq!(keys(&view, scan.clone().limit(limit)).await, expected);
        expected.reverse();
        assert_eq!(keys(&view, scan.limit(limit).reverse()).await, expected);
    }
}

proptest! {
    #![proptest_config(crate::model::seeded(16))]

    #[test]
    fn pages_by_key_and_by_index_have_each_row_once_in_order(
        amounts in prop::collection::vec(("[ab\0é]{1,3}", -3..4i64), 0..60),
        prefix in "[ab\0é]{0,1}",
        limit in 1..6usize,
    ) {
        let tokio = tokio::runtime::Runtime::new().unwrap();
        tokio.block_on(scans_equal_a_sorted_map(amounts, prefix, limit));
    }
}

#[test]
fn the_bounds_of_a_scan_are_read_as_its_index_has_its_values() {
    #[derive(Debug, PartialEq, serde::Serialize, serde::Deserialize)]
    struct Amount(i64);
    impl View for Amount {
        const NAME: &str = "amounts";
        const INDEXES: &[Index<Self>] = &[
            Index::number("number", |it| Some(it.0.into())),
            Index::time("time", |it| Timestamp::from_second(it.0).ok()),
        ];
    }
    let put = |event: &Envelope<Did>, rows: &mut Rows<Amount>| match event.data {
        Did::Added(amount) => rows.put(&amount.to_string(), Amount(amount)),
        _ => Ok(()),
    };
    let view = || testing::projection().when(put, "a", [10, -20, 9, -3, 0].map(Did::Added));
    let rows = [("-3", -3), ("0", 0), ("9", 9)];
    for scan in [
        Scan::by("number").from("-3").to(9),
        Scan::by("time").from("1969-12-31T23:59:57Z").to("1970-01-01T01:00:09+01:00"),
    ] {
        view().then_scan(scan, rows.map(|(key, amount)| (key, Amount(amount))));
    }
}

#[tokio::test(start_paused = true)]
async fn a_bound_that_its_index_cannot_read_is_refused() {
    let runtime = start(context().projection(tallies), &Store::memory()).await;
    for scan in [Scan::by("sum").equal("one"), Scan::by("sum").prefix("1")] {
        let page = runtime.reader::<Tally>().unwrap().scan(scan).await;
        assert_matches!(page, Err(Error::Invalid { .. }));
    }
}
