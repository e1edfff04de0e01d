use std::assert_matches;

use bailiwick::*;
use futures_util::TryStreamExt;

use crate::fixture::*;

fn whole() -> Context {
    context().workflow("reflect", reflect).projection(tallies)
}

#[tokio::test(start_paused = true)]
async fn a_replica_has_the_same_events_and_views_of_its_own_and_does_nothing() {
    let original = start(context(), &Store::memory()).await;
    let store = Store::memory();
    for round in 1..=3 {
        add(&original, "a", (round - 1) * 3000..round * 3000).await;
        let replica = start(whole().follow(&original), &store).await;
        replica.settle().await.unwrap();
        assert_eq!(replica.events(0, 10_000).await, original.events(0, 10_000).await);
        let row = replica.reader::<Tally>().unwrap().get("a").await;
        assert_eq!(row, Ok(Some(Tally::of(0..round * 3000))));
        assert!(seen(&replica, "a").await.is_empty());
        assert_matches!(replica.send::<Counter>("a", Do::Add(1)).await, Err(Error::Forbidden(_)));
        assert_matches!(replica.backup().try_concat().await, Err(Error::Forbidden(_)));
        replica.abort().await;
    }
}

#[tokio::test(start_paused = true)]
async fn a_replicas_store_and_an_originals_are_never_taken_for_each_other() {
    let (used, copied) = (Store::memory(), Store::memory());
    let original = start(context(), &Store::memory()).await;
    start(context(), &used).await.shutdown().await.unwrap();
    start(context().follow(&original), &copied).await.shutdown().await.unwrap();
    assert_mentions(context().follow(&original).start(used).await.err().unwrap(), &["new store"]);
    assert_mentions(context().start(copied).await.err().unwrap(), &["a replica's"]);
}

#[tokio::test(start_paused = true)]
async fn a_replica_stops_at_a_log_that_is_not_the_one_it_copied() {
    let store = Store::memory();
    for length in [2, 1, 3] {
        let original = start(context(), &Store::memory()).await;
        add(&original, "a", 0..length).await;
        let replica = start(context().follow(&original), &store).await;
        assert_eq!(matches!(replica.settle().await, Err(Error::Diverged(_))), length != 2);
        assert_eq!(replica.head(), 2);
        replica.shutdown().await.unwrap();
    }
}

#[tokio::test(start_paused = true)]
async fn the_latest_rows_of_a_replica_are_the_originals_or_none() {
    let original = start(context(), &Store::memory()).await;
    let replica = start(whole().follow(&original), &Store::memory()).await;
    let rows = replica.reader::<Tally>().unwrap();
    add(&original, "a", 0..20_000).await;
    assert_eq!(rows.latest().get("a").await, Ok(Some(Tally::of(0..20_000))));
    original.shutdown().await.unwrap();
    assert_matches!(rows.latest().get("a").await, Err(Error::ViewBehind(_)));
    assert_eq!(rows.get("a").await, Ok(Some(Tally::of(0..20_000))));
    assert_eq!(replica.readiness(), Ok(()));

    let too_late = start(whole().follow(&original), &Store::memory()).await;
    sleep(10).await;
    assert_mentions(too_late.readiness().unwrap_err(), &["catch up"]);
}
