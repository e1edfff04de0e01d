//! One context following another.

use bailiwick::*;
use futures_util::TryStreamExt;
use serde::{Deserialize, Serialize};

use crate::fixture::*;

/// Part of what the context `test` publishes.
#[derive(Debug, PartialEq, Serialize, Deserialize)]
enum Published {
    Added(i64),
}

impl Contract for Published {
    const CONTEXT: &str = "test";
    const AGGREGATE: &str = "counter";
}

pub fn downstream() -> Context {
    let copy = |event: &Envelope<Published>| {
        let Published::Added(amount) = event.data;
        Commands::<Mirror>::to(event.id(), amount)
    };
    Context::new("downstream").aggregate(Mirror).subscribe::<Published>().workflow("copy", copy)
}

#[tokio::test(start_paused = true)]
async fn either_side_may_be_away_and_nothing_is_lost_or_doubled() {
    let (here, there) = (Store::memory(), Store::memory());
    let (follower, source) = (start(downstream(), &here).await, start(context(), &there).await);
    add(&source, "a", [1, 2]).await;
    source.send::<Counter>("a", Do::Say { text: "not in the contract".into() }).await.unwrap();
    follower.connect(&source).unwrap();
    follower.settle().await.unwrap();
    assert_eq!((seen(&follower, "a").await, follower.head()), (vec![1, 2], 2));

    source.abort().await;
    sleep(3600).await;
    assert_eq!(subscriber(&follower, "test").state, SubscriberState::Retrying);
    follower.readiness().unwrap();
    follower.abort().await;
    let source = start(context(), &there).await;
    add(&source, "a", [3]).await;

    let follower = start(downstream(), &here).await;
    follower.connect(&source).unwrap();
    sleep(100).await;
    add(&source, "a", [4]).await;
    sleep(1).await;
    assert_eq!((seen(&follower, "a").await, follower.status().dead_letters), (vec![1, 2, 3, 4], 0));
}

#[tokio::test(start_paused = true)]
async fn a_view_of_another_context_is_rebuilt_without_it() {
    let project = |event: &Envelope<Published>, rows: &mut Rows<Tally>| {
        let Published::Added(amount) = event.data;
        rows.upsert(event.id(), |tally| tally.apply(&Did::Added(amount)))
    };
    let (store, source) = (Store::memory(), start(context(), &Store::memory()).await);
    let follower = start(downstream(), &store).await;
    follower.connect(&source).unwrap();
    add(&source, "a", 1..=5).await;
    follower.settle().await.unwrap();
    follower.shutdown().await.unwrap();

    let follower = start(downstream().projection(project), &store).await;
    let row = follower.reader::<Tally>().unwrap().latest().get("a").await.unwrap();
    assert_eq!(row, Some(Tally::of(1..=5)));
}

#[tokio::test(flavor = "multi_thread")]
async fn an_upstream_that_went_back_in_time_stops_its_subscriber_until_it_rejoins() {
    let (source, follower) =
        (start(context(), &Store::memory()).await, start(downstream(), &Store::memory()).await);
    follower.connect(&source).unwrap();
    add(&source, "a", 1..=800).await;
    let backup = source.backup().try_concat().await.unwrap();
    add(&source, "a", 801..=1000).await;
    follower.settle().await.unwrap();

    let folder = folder();
    assert_eq!(context().restore(&backup[..], Store::folder(folder.path())), Ok(800));
    let restored = start(context(), &Store::folder(folder.path())).await;
    add(&restored, "a", 2001..=2300).await;
    follower.connect(&restored).unwrap();
    assert_mentions(follower.settle().await.unwrap_err(), &["position 1000", "rejoin test"]);
    assert_eq!(subscriber(&follower, "test").state, SubscriberState::Stopped);
    assert!(follower.readiness().is_err());
    assert_eq!(follower.head(), 1000);

    follower.rejoin("test").await.unwrap();
    follower.settle().await.unwrap();
    assert_eq!(seen(&follower, "a").await, Vec::from_iter((1..=1000).chain(2001..=2300)));
}

#[tokio::test(start_paused = true)]
async fn another_log_under_the_same_name_is_noticed() {
    let follower = start(downstream(), &Store::memory()).await;
    for is_the_first in [true, false] {
        let source = start(context(), &Store::memory()).await;
        add(&source, "a", [1, 2]).await;
        follower.connect(&source).unwrap();
        assert_eq!(follower.settle().await.is_ok(), is_the_first);
    }
    assert_eq!(seen(&follower, "a").await, [1, 2]);
}

#[tokio::test(start_paused = true)]
async fn a_type_that_the_upstream_lacks_is_pointed_out() {
    #[derive(Debug, PartialEq, serde::Serialize, serde::Deserialize)]
    enum Misspelt {
        Added(i64),
        Sayed,
    }
    impl Contract for Misspelt {
        const CONTEXT: &str = "test";
        const AGGREGATE: &str = "counter";
    }
    let upstream = start(context(), &Store::memory()).await;
    let runtime = start(Context::new("other").subscribe::<Misspelt>(), &Store::memory()).await;
    runtime.connect(&upstream).unwrap();
    runtime.settle().await.unwrap();
    let Subscriber { state, error, .. } = subscriber(&runtime, "test");
    assert_eq!(state, SubscriberState::Live);
    assert_mentions(error.unwrap(), &["has no `counter/Sayed`;"]);
}
