//! Readers that go on from where they were, on a log that may no longer be the one they read.

use std::assert_matches;

use bailiwick::*;
use futures_util::{StreamExt, TryStreamExt};
use reqwest::RequestBuilder;

use crate::fixture::*;
use crate::http::{Served, answer, lines};

fn serve(runtime: Runtime) -> Served {
    Served::running(runtime, None, |server| server)
}

fn live(served: &Served, last_event_id: &str) -> RequestBuilder {
    let request = served.get("/events").header("accept", "text/event-stream");
    request.header("last-event-id", last_event_id)
}

/// The `id` of each event that a live feed gives, up to the one at `position`.
async fn ids_until(mut feed: reqwest::Response, position: u64) -> Vec<String> {
    let mut text = String::new();
    while !text.contains(&format!("\"position\":{position},")) {
        text += str::from_utf8(&feed.chunk().await.unwrap().unwrap()).unwrap();
    }
    text.lines().filter_map(|line| line.strip_prefix("id: ")).map(Into::into).collect()
}

async fn status_of(request: RequestBuilder) -> u16 {
    request.send().await.unwrap().status().as_u16()
}

#[tokio::test]
async fn the_live_feed_goes_on_from_an_event_id_or_a_position() {
    let served = Served::new().await;
    add(&served.runtime, "a", [1, 2]).await;
    let first = served.runtime.events(0, 1).await.unwrap()[0].event_id().to_string();
    let by_position = live(&served, "1").send().await.unwrap();
    let by_id = live(&served, &first).send().await.unwrap();
    add(&served.runtime, "a", [3]).await;
    let later = served.runtime.events(1, 9).await.unwrap();
    let later = Vec::from_iter(later.iter().map(|event| event.event_id().to_string()));
    assert_eq!(ids_until(by_position, 3).await, later);
    assert_eq!(ids_until(by_id, 3).await, later);
    assert_eq!(lines(served.get(&format!("/events?after={first}"))).await.1.len(), 2);
    assert_eq!(answer(live(&served, "soon")).await.1["field"], "Last-Event-ID");
}

#[tokio::test]
async fn a_reader_of_events_that_a_restore_took_back_hears_diverged() {
    let (original, copy) = (Served::new().await, folder());
    add(&original.runtime, "a", 1..=5).await;
    let backup = original.runtime.backup().try_concat().await.unwrap();
    add(&original.runtime, "a", 6..=10).await;
    let ids = ids_until(live(&original, "0").send().await.unwrap(), 10).await;

    let store = Store::folder(copy.path());
    context().restore(&backup[..], store.clone()).unwrap();
    let restored = serve(start(context(), &store).await);
    assert_eq!(status_of(live(&restored, "10")).await, 410);
    assert_eq!(answer(restored.get("/events?after=10")).await.1["code"], "diverged");
    assert_eq!(status_of(live(&restored, &ids[9])).await, 410);
    assert_matches!(restored.runtime.events(6, 1).await, Err(Error::Diverged(_)));
    assert_matches!(restored.runtime.follow(6).next().await, Some(Err(Error::Diverged(_))));

    add(&restored.runtime, "b", 6..=12).await;
    assert_eq!(status_of(live(&restored, &ids[9])).await, 410);
    assert_eq!(status_of(restored.get(&format!("/events?after={}", ids[9]))).await, 410);
    assert_eq!(ids_until(live(&restored, &ids[4]).send().await.unwrap(), 12).await.len(), 7);
}

#[tokio::test(start_paused = true)]
async fn a_replica_waits_for_a_position_and_never_takes_its_own_lag_for_a_restore() {
    let original = start(context(), &Store::memory()).await;
    let replica = start(context().follow(&original), &Store::memory()).await;
    let behind = replica.events(2, 9).await.unwrap_err();
    assert!(behind.is_transient(), "{behind}");
    let (read, ()) = tokio::join!(replica.events(2, 9), add(&original, "a", [1, 2]));
    assert_eq!((read, replica.head()), (Ok(vec![]), 2));
}

#[cfg(feature = "postgres")]
#[tokio::test]
#[ignore = "needs PostgreSQL"]
async fn a_node_takes_any_position_that_another_has_given() {
    let postgres = servers::Postgres::start();
    let node = async || serve(start(context(), &Store::postgres(&postgres.url()).unwrap()).await);
    let (one, other) = (node().await, node().await);
    for id in 0..200 {
        let reply = one.runtime.send::<Counter>(id.to_string(), Do::Add(1)).await.unwrap();
        assert_eq!(other.runtime.events(reply.position, 1).await, Ok(vec![]));
    }
    assert_matches!(other.runtime.events(201, 1).await, Err(Error::Diverged(_)));
}
