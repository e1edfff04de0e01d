//! Events and reactions that change while their history stays.

use bailiwick::*;
use futures_util::{StreamExt, TryStreamExt};
use serde::{Deserialize, Serialize};

use crate::fixture::*;
use crate::shapes::{Echo, echo};

#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub enum V1 {
    Paid { dollars: i64 },
    Bundled(Vec<i64>),
    Pinged,
}

#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub enum V2 {
    Paid { cents: i64 },
}

impl Contract for V1 {
    const CONTEXT: &str = "test";
    const AGGREGATE: &str = "echo";
}

impl Contract for V2 {
    const CONTEXT: &str = "test";
    const AGGREGATE: &str = "echo";
    const VERSIONS: &[(&str, u32)] = &[("Paid", 2)];
}

#[derive(Deserialize)]
struct PaidInDollars {
    dollars: i64,
}

fn upcasting(context: Context) -> Context {
    let paid = |cents| V2::Paid { cents };
    context
        .upcast("Paid", 1, move |old: PaidInDollars| [paid(old.dollars * 100)])
        .upcast("Bundled", 1, move |amounts: Vec<i64>| amounts.into_iter().map(paid))
        .upcast("Pinged", 1, |(): ()| None::<V2>)
}

pub fn version_2() -> Context {
    upcasting(echo::<V2>())
}

fn mirror_v2(event: &Envelope<V2>) -> Commands<Mirror> {
    let V2::Paid { cents } = event.data;
    Commands::to(event.id(), cents)
}

pub fn tally_v2(event: &Envelope<V2>, rows: &mut Rows<Tally>) -> Result {
    let V2::Paid { cents } = event.data;
    rows.upsert(event.id(), |tally| tally.apply(&Did::Added(cents)))
}

const IN_CENTS: [i64; 4] = [500, 1, 2, 3];

pub async fn with_v1_events(context: Context, store: &Store) -> Runtime {
    let runtime = start(context, store).await;
    let events = [V1::Paid { dollars: 5 }, V1::Pinged, V1::Bundled(vec![1, 2, 3])];
    let requests =
        (0..).zip(events).map(|(key, it): (u8, _)| Request::new("a", it).key(key.to_string()));
    assert!(runtime.sender::<Echo<V1>>().unwrap().batch(requests).await.iter().all(Result::is_ok));
    runtime
}

#[tokio::test]
async fn upcasters_reshape_split_and_drop_for_every_reader_and_rewrite_nothing() {
    let store = Store::memory();
    with_v1_events(echo::<V1>(), &store).await.shutdown().await.unwrap();
    let runtime = start(version_2().projection(tally_v2), &store).await;
    assert_eq!(runtime.send::<Echo<V2>>("a", V2::Paid { cents: 7 }).await.unwrap().version, 4);

    let expected = [500, 1, 2, 3, 7].map(|cents| V2::Paid { cents });
    assert_eq!(runtime.state::<Echo<V2>>("a").await.unwrap().1.0, expected);
    let live = runtime.subscribe::<V2>(0).unwrap().take(5).map_ok(|event| event.data);
    assert_eq!(live.try_collect::<Vec<_>>().await.unwrap(), expected);
    let past_the_dropped = runtime.stream::<Echo<V2>>("a", 1, 1).await.unwrap();
    assert_eq!(Vec::from_iter(past_the_dropped.iter().map(Envelope::version)), [3, 3, 3]);
    let row = runtime.reader::<Tally>().unwrap().latest().get("a").await.unwrap();
    assert_eq!(row, Some(Tally::of([500, 1, 2, 3, 7])));

    let stored = runtime.events(0, 10).await.unwrap();
    let stored = stored.iter().map(|event| (event.kind(), event.type_version()));
    assert_eq!(Vec::from_iter(stored), [("Paid", 1), ("Pinged", 1), ("Bundled", 1), ("Paid", 2)]);
}

#[tokio::test(start_paused = true)]
async fn each_part_of_a_split_event_takes_effect_once_despite_a_crash_between_them() {
    let (store, calls) = (Store::memory(), Shared::<Vec<(i64, String)>>::default());
    with_v1_events(echo::<V1>(), &store).await.shutdown().await.unwrap();
    for hangs in [true, false] {
        let notify = move |calls: Shared<Vec<_>>, call: Call<V2>| async move {
            let V2::Paid { cents } = call.event.data;
            calls.with(|calls| calls.push((cents, call.key)));
            if hangs && cents == 2 {
                std::future::pending::<()>().await;
            }
            Ok(Commands::<Mirror>::to("by-effect", cents))
        };
        let context = version_2().aggregate(Mirror).workflow("mirror", mirror_v2).with_history();
        let runtime =
            start(context.effect("notify", calls.clone(), notify).with_history(), &store).await;
        tokio::time::sleep(std::time::Duration::from_millis(500)).await;
        assert_eq!(seen(&runtime, "a").await, IN_CENTS);
        assert_eq!(seen(&runtime, "by-effect").await, IN_CENTS[..if hangs { 2 } else { 4 }]);
        runtime.abort().await;
    }
    let (amounts, mut keys): (Vec<_>, Vec<_>) = calls.get().into_iter().unzip();
    keys.dedup();
    assert_eq!((amounts, keys.len()), (vec![500, 1, 2, 2, 3], 4));
}

#[tokio::test]
async fn the_old_program_refuses_what_the_new_one_wrote_and_nothing_is_skipped() {
    let store = Store::memory();
    with_v1_events(echo::<V1>(), &store).await.shutdown().await.unwrap();
    start(version_2(), &store).await.shutdown().await.unwrap();
    start(echo::<V1>(), &store).await.shutdown().await.unwrap();

    let runtime = start(version_2(), &store).await;
    runtime.send::<Echo<V2>>("a", V2::Paid { cents: 7 }).await.unwrap();
    runtime.shutdown().await.unwrap();
    let refusal = echo::<V1>().start(store.clone()).await.err().unwrap();
    assert_mentions(refusal, &["`Paid` version 2", "a later program wrote it"]);
    assert_eq!(start(version_2(), &store).await.state::<Echo<V2>>("a").await.unwrap().1.0.len(), 5);
}

#[tokio::test(start_paused = true)]
async fn a_subscriber_waits_for_its_upgrade_and_then_gets_each_event_once() {
    let follower = || Context::new("follower").aggregate(Mirror);
    let old_workflow = |event: &Envelope<V1>| -> Commands<Mirror> {
        match &event.data {
            V1::Paid { dollars } => Commands::to("a", dollars * 100),
            V1::Bundled(amounts) => amounts.iter().map(|amount| ("a", *amount)).collect(),
            V1::Pinged => Commands::none(),
        }
    };
    let (here, there) = (Store::memory(), Store::memory());
    let old = start(follower().subscribe::<V1>().workflow("mirror", old_workflow), &here).await;
    let source = with_v1_events(echo::<V1>(), &there).await;
    old.connect(&source).unwrap();
    old.settle().await.unwrap();
    source.shutdown().await.unwrap();

    let source = start(version_2(), &there).await;
    source.send::<Echo<V2>>("a", V2::Paid { cents: 7 }).await.unwrap();
    old.connect(&source).unwrap();
    assert_mentions(
        old.settle().await.unwrap_err(),
        &["version 2", "bring its contract up to date"],
    );
    // Before it has saved its progress, so that the old events are delivered again.
    old.abort().await;

    let upgraded = || follower().subscribe::<V2>().workflow("mirror", mirror_v2);
    assert_mentions(
        upgraded().start(here.clone()).await.err().unwrap(),
        &["`test.echo`", ".upcast("],
    );
    for (context, store) in [(upcasting(upgraded()), here), (upgraded(), Store::memory())] {
        let runtime = start(context, &store).await;
        runtime.connect(&source).unwrap();
        runtime.settle().await.unwrap();
        runtime.rejoin("test").await.unwrap();
        runtime.settle().await.unwrap();
        assert_eq!(seen(&runtime, "a").await, [500, 1, 2, 3, 7]);
    }
}

#[tokio::test(start_paused = true)]
async fn a_workflow_that_is_renamed_or_gone_never_loses_its_backlog_in_silence() {
    let store = Store::memory();
    let runtime = start(context().workflow("old", reflect), &store).await;
    add(&runtime, "a", 1..=10_000).await;
    runtime.settle().await.unwrap();
    runtime.shutdown().await.unwrap();
    let refusal = context().workflow("new", reflect).start(store.clone()).await.err().unwrap();
    assert_mentions(refusal, &["`old`", "give it its name back", ".retired(\"old\")"]);

    let paused = Settings { paused: "other, old".into(), ..Settings::default() };
    for (context, amount, mirrored) in [
        (context().settings(paused), 1, 10_000),
        (context().workflow("old", reflect), 2, 10_002),
        (context().workflow("new", reflect).retired("old"), 3, 10_003),
        (context().workflow("new", reflect), 4, 10_004),
    ] {
        let runtime = start(context, &store).await;
        add(&runtime, "a", [amount]).await;
        runtime.settle().await.unwrap();
        assert_eq!(seen(&runtime, "a").await.len(), mirrored);
        runtime.shutdown().await.unwrap();
    }
}

#[test]
fn a_pinned_shape_makes_the_same_mistake_fail_in_a_test() {
    let file = concat!(env!("CARGO_MANIFEST_DIR"), "/tests/engine/pinned.json");
    testing::pin(echo::<V1>(), file);
    crate::specifications::fails(|| testing::pin(echo::<V2>(), file), &["`Paid.dollars` is gone"]);
    crate::specifications::fails(
        || testing::pin(version_2(), file),
        &["lacks 1", "BAILIWICK_PIN=1"],
    );
}
