//! Whatever a store takes can be read, projected, backed up, restored and copied.

use std::assert_matches;

use bailiwick::limits::*;
use bailiwick::*;
use futures_util::TryStreamExt;
use proptest::prelude::*;
use serde::{Deserialize, Serialize};

use crate::fixture::*;
use crate::model::seeded;

/// Asks for a decision of some size.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
enum Make {
    /// So many events, each with so many bytes of JSON.
    Events(usize, usize),
    /// So many notes, each of so many bytes.
    Notes(usize, usize),
    /// With so many bytes in its code and in its message.
    Rejection(usize, usize),
    /// An event with so many levels of lists.
    Nesting(usize),
}

#[derive(Debug, PartialEq, Serialize, Deserialize)]
enum Made {
    Text(String),
    Nested(serde_json::Value),
}

impl Contract for Made {
    const CONTEXT: &str = "maker";
    const AGGREGATE: &str = "maker";
}

#[derive(Debug, Default, PartialEq, Serialize, Deserialize)]
struct Count(u64);

impl State for Count {
    type Event = Made;

    fn apply(&mut self, _: &Made) {
        self.0 += 1;
    }
}

struct Maker;

impl Aggregate for Maker {
    const NAME: &str = "maker";
    type State = Count;
    type Command = Make;

    fn decide(&self, command: Make, it: &mut Decision<Count>) -> Result<(), Rejection> {
        let text = |bytes: usize| "x".repeat(bytes.saturating_sub(r#"{"Text":""}"#.len()));
        let nest = |inner, _| serde_json::Value::Array(vec![inner]);
        match command {
            Make::Events(count, bytes) => (0..count).for_each(|_| it.emit(Made::Text(text(bytes)))),
            Make::Notes(count, bytes) => (0..count).for_each(|_| it.explain("x".repeat(bytes))),
            Make::Nesting(levels) => it.emit(Made::Nested((0..levels).fold(1.into(), nest))),
            Make::Rejection(code, message) => {
                return Err(Rejection::new("c".repeat(code), "é".repeat(message / 2)));
            }
        }
        Ok(())
    }
}

/// The last event's text, and more besides.
#[derive(Debug, PartialEq, Serialize, Deserialize)]
struct Last {
    id: String,
    text: String,
}

impl View for Last {
    const NAME: &str = "last";
}

fn keep_last(event: &Envelope<Made>, rows: &mut Rows<Last>) -> Result {
    let Made::Text(text) = &event.data else { return Ok(()) };
    rows.put(event.id(), Last { id: event.id().into(), text: text.clone() })
}

fn maker() -> Context {
    Context::new("maker").aggregate(Maker).projection(keep_last)
}

fn near(limit: usize) -> impl Strategy<Value = usize> {
    limit - 1..=limit + 1
}

fn requests() -> impl Strategy<Value = Vec<Request<Make>>> {
    let each = (
        near(EVENT_BYTES).prop_map(|bytes| Make::Events(1, bytes)),
        (4..=5usize).prop_map(|count| Make::Events(count, EVENT_BYTES)),
        near(DECISION_BYTES / 2).prop_map(|bytes| Make::Notes(2, bytes)),
        (0..99_999usize, 65..70usize).prop_map(|(code, mib)| Make::Rejection(code, mib << 20)),
        near(126).prop_map(Make::Nesting),
    );
    let commands = each.prop_map(|(a, b, c, d, e)| vec![a, b, c, d, e]).prop_shuffle();
    (commands, ID_BYTES - 1..=ID_BYTES).prop_map(|(commands, bytes)| {
        let request = |(number, command): (u8, _)| {
            Request::new("i".repeat(bytes), command).key(number.to_string().repeat(ID_BYTES))
        };
        (0..).zip(commands).map(request).collect()
    })
}

/// Each reply, each event and each row. A repeat of a request that was stored changes nothing.
async fn contents(runtime: &Runtime, requests: &[Request<Make>]) -> impl PartialEq + use<> {
    let replies = runtime.sender::<Maker>().unwrap().batch(requests.to_vec()).await;
    let events = futures_util::StreamExt::take(runtime.follow(0), runtime.head() as usize);
    (replies, events.try_collect::<Vec<_>>().await.unwrap(), rows(runtime).await)
}

async fn rows(runtime: &Runtime) -> Page<Last> {
    runtime.settle().await.unwrap();
    runtime.reader::<Last>().unwrap().latest().scan(Scan::all()).await.unwrap()
}

async fn survives(requests: Vec<Request<Make>>, store: Store, restored: Store) {
    let runtime = start(maker(), &store).await;
    let first = contents(&runtime, &requests).await;
    runtime.abort().await;

    let runtime = start(maker(), &store).await;
    assert!(contents(&runtime, &requests).await == first, "it differs after a crash");
    let follower = Context::new("follower").subscribe::<Made>().projection(keep_last);
    let follower = start(follower, &Store::memory()).await;
    follower.connect(&runtime).unwrap();
    assert!(rows(&follower).await == rows(&runtime).await, "another context's copy differs");
    let backup = runtime.backup().try_concat().await.unwrap();
    runtime.shutdown().await.unwrap();

    maker().restore(&backup[..], restored.clone()).unwrap();
    let runtime = start(maker(), &restored).await;
    assert!(contents(&runtime, &requests).await == first, "it differs after a restore");
    runtime.shutdown().await.unwrap();
}

proptest! {
    #![proptest_config(ProptestConfig { max_shrink_iters: 0, ..seeded(2) })]

    #[test]
    fn what_a_folder_takes_at_the_limits_survives_every_way_out(requests in requests()) {
        let (folders, tokio) = ([folder(), folder()], tokio::runtime::Runtime::new().unwrap());
        let [store, restored] = folders.each_ref().map(|folder| Store::folder(folder.path()));
        tokio.block_on(survives(requests, store, restored));
    }

    #[cfg(feature = "postgres")]
    #[test]
    #[ignore = "needs PostgreSQL"]
    fn what_postgres_takes_at_the_limits_survives_every_way_out(requests in requests()) {
        let servers = [(); 2].map(|()| servers::Postgres::start());
        let [store, restored] = servers.each_ref().map(|it| Store::postgres(&it.url()).unwrap());
        tokio::runtime::Runtime::new().unwrap().block_on(survives(requests, store, restored));
    }
}

#[tokio::test]
async fn a_long_message_is_cut_and_a_decision_of_endless_empty_notes_is_refused() {
    let runtime = start(maker(), &Store::memory()).await;
    let Err(Error::Rejected(cut)) = runtime.send::<Maker>("a", Make::Rejection(9, 1 << 20)).await
    else {
        panic!("it was not rejected");
    };
    assert_eq!((&*cut.code, cut.message.chars().last()), ("ccccccccc", Some('…')));
    assert!(cut.message.len() <= 16 << 10);
    let endless = runtime.send::<Maker>("a", Make::Notes(DECISION_BYTES / 4, 0)).await;
    assert_matches!(endless, Err(Error::TooLarge(_)));
}

async fn with_large_events(store: &Store) -> Runtime {
    let one_shard = Settings { shards: Some(1), ..Settings::default() };
    let runtime = start(Context::new("maker").aggregate(Maker).settings(one_shard), store).await;
    let requests = (0..20).map(|_| Request::new("a", Make::Events(1, 3 << 20)));
    assert!(runtime.sender::<Maker>().unwrap().batch(requests).await.iter().all(Result::is_ok));
    runtime
}

#[tokio::test]
async fn large_commands_that_arrive_together_are_committed_in_several_groups() {
    let metrics = with_large_events(&Store::memory()).await.metrics().await.to_string();
    let groups = metrics.lines().find_map(|it| it.strip_prefix("bailiwick_commit_records_count "));
    assert!(groups.unwrap().parse::<u32>().unwrap() >= 4, "{groups:?}");
}

#[cfg(feature = "postgres")]
#[tokio::test]
#[ignore = "needs PostgreSQL"]
async fn a_backup_of_large_events_is_restored_in_several_transactions() {
    let backup = with_large_events(&Store::memory()).await.backup().try_concat().await.unwrap();
    let postgres = servers::Postgres::start();
    assert_eq!(maker().restore(&backup[..], Store::postgres(&postgres.url()).unwrap()), Ok(20));
    let count = postgres.sql("select count(distinct xmin::text) from bailiwick_maker.log");
    assert!(count.parse::<u32>().unwrap() >= 4, "{count}");
}

#[tokio::test(start_paused = true)]
async fn a_row_that_could_not_be_read_back_is_not_stored() {
    #[derive(Serialize, Deserialize)]
    struct Mean(f64);
    impl View for Mean {
        const NAME: &str = "means";
    }
    let divide = |event: &Envelope<Did>, rows: &mut Rows<Mean>| match event.data {
        Did::Measured(value) => rows.put(event.id(), Mean(1.0 / value)),
        _ => Ok(()),
    };
    let runtime = start(context().projection(divide), &Store::memory()).await;
    for value in [2.0, 0.0] {
        runtime.send::<Counter>("a", Do::Measure(value)).await.unwrap();
    }
    assert_mentions(runtime.settle().await.unwrap_err(), &["position 2", "infinity"]);
    assert_eq!(runtime.reader::<Mean>().unwrap().get("a").await.unwrap().unwrap().0, 0.5);
}
