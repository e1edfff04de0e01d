//! Eviction, snapshots and cold loads.

use std::sync::atomic::{AtomicU64, Ordering};

use bailiwick::*;
use serde::{Deserialize, Serialize};

use crate::fixture::*;

#[tokio::test(flavor = "multi_thread")]
async fn commands_that_race_eviction_keep_their_order() {
    let folder = folder();
    let tiny = Settings { cached_aggregates: 1, shards: Some(1), ..Settings::default() };
    let runtime = start(context().settings(tiny), &Store::folder(folder.path())).await;
    // Several callers share each counter, so it is wanted again while its last commit is under way.
    at_once(32, |caller| {
        let runtime = runtime.clone();
        async move {
            for first in (0..60).step_by(3).map(|step| caller * 60 + step) {
                add(&runtime, &(caller % 4).to_string(), first..first + 3).await;
            }
        }
    })
    .await;
    for counter in 0..4 {
        let events = runtime.stream::<Counter>(&counter.to_string(), 0, 1000).await.unwrap();
        assert!(events.iter().map(Envelope::version).eq(1..=480));
        for amounts in (counter..32).step_by(4).map(|caller| caller * 60..caller * 60 + 60) {
            let is_its_own = |did: &&Did| matches!(did, Did::Added(n) if amounts.contains(n));
            let added = events.iter().map(|event| &event.data).filter(is_its_own).cloned();
            assert!(added.eq(amounts.clone().map(Did::Added)));
        }
    }
}

#[tokio::test]
async fn snapshots_at_any_interval_equal_a_replay() {
    for snapshot_every in 1..=8 {
        let folder = folder();
        let store = Store::folder(folder.path());
        let settings = Settings { snapshot_every, cached_aggregates: 1, ..Settings::default() };
        for round in 0..3 {
            let runtime = start(context().settings(settings.clone()), &store).await;
            add(&runtime, "a", round * 25..round * 25 + 20).await;
            let several = Do::AddEach((round * 25 + 20..round * 25 + 25).collect());
            runtime.send::<Counter>("a", several).await.unwrap();
            assert_eq!(tally(&runtime, "a").await, Tally::of(0..round * 25 + 25));
            runtime.shutdown().await.unwrap();
        }
        let verified = context().verify(Store::folder(folder.path()), |_| {}).unwrap();
        assert_eq!((verified.snapshots, verified.rebuild_because), (1, None));
    }
}

#[tokio::test(flavor = "multi_thread")]
async fn a_hundred_thousand_cold_aggregates_at_once_all_get_their_turn() {
    let folder = folder();
    let small = Settings { cached_aggregates: 1000, ..Settings::default() };
    let runtime = start(context().settings(small), &Store::folder(folder.path())).await;
    let counters = runtime.sender::<Counter>().unwrap();
    for version in 1..=2 {
        let requests = (0..100_000).map(|id| Request::new(id.to_string(), Do::Add(id)));
        let outcomes = counters.batch(requests).await;
        assert!(outcomes.iter().all(|outcome| outcome.as_ref().unwrap().version == version));
    }
}

/// Counts how often an event is applied. `READABLE` is whether its snapshots can be read back.
#[derive(Debug, Default, PartialEq, Serialize, Deserialize)]
struct Watched<const READABLE: bool>(u64);

static APPLIED: [AtomicU64; 2] = [const { AtomicU64::new(0) }; 2];

impl<const READABLE: bool> State for Watched<READABLE> {
    type Event = Mirrored;

    fn apply(&mut self, _: &Mirrored) {
        self.0 += 1;
        APPLIED[usize::from(READABLE)].fetch_add(1, Ordering::Relaxed);
    }
}

impl<const READABLE: bool> Aggregate for Watched<READABLE> {
    const NAME: &str = "mirror";
    type State = Self;
    type Command = i64;

    fn decide(&self, events: i64, it: &mut Decision<Self>) -> Result<(), Rejection> {
        (0..events).for_each(|number| it.emit(Mirrored::Saw(number)));
        Ok(())
    }
}

#[tokio::test(flavor = "multi_thread")]
async fn an_aggregate_with_a_million_events_loads_without_replaying_them() {
    let folder = folder();
    let store = Store::folder(folder.path());
    let context = || Context::new("test").aggregate(Watched::<true>(0));
    let runtime = start(context(), &store).await;
    for _ in 0..1000 {
        runtime.send::<Watched<true>>("a", 1000).await.unwrap();
    }
    runtime.send::<Watched<true>>("a", 7).await.unwrap();
    runtime.shutdown().await.unwrap();

    let runtime = start(context(), &store).await;
    APPLIED[1].store(0, Ordering::Relaxed);
    assert_eq!(runtime.state::<Watched<true>>("a").await.unwrap(), (1_000_007, Watched(1_000_007)));
    assert!(APPLIED[1].load(Ordering::Relaxed) < 2000);
}

#[tokio::test]
async fn an_unreadable_snapshot_gives_way_to_a_replay() {
    let store = Store::memory();
    let runtime = start(context(), &store).await;
    let requests = (0..300).map(|amount| Request::new("a", amount));
    runtime.sender::<Mirror>().unwrap().batch(requests).await;
    runtime.shutdown().await.unwrap();

    let runtime = start(Context::new("test").aggregate(Watched::<false>(0)), &store).await;
    assert_eq!(runtime.state::<Watched<false>>("a").await.unwrap(), (300, Watched(300)));
    assert_eq!(APPLIED[0].load(Ordering::Relaxed), 300);
}
