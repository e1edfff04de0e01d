//! Commands that decide on several aggregates.

use std::assert_matches;
use std::collections::BTreeMap;

use bailiwick::testing::{Fault, Simulation, given};
use bailiwick::*;
use futures_util::TryStreamExt;
use proptest::prelude::*;
use serde::{Deserialize, Serialize};

use crate::fixture::*;

#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub enum Shift {
    Fund(i64),
    /// To another purse. It emits before it checks, so a rejection has something to undo.
    Give(String, i64),
    /// Has the mirror see this purse's sum, and changes nothing here.
    Show(String),
    Unlisted,
    GiveThenPanic(String),
}

pub struct Purse;

impl Aggregate for Purse {
    const NAME: &str = "purse";
    type State = Tally;
    type Command = Shift;
    const INVOLVES: &[&str] = &[Self::NAME, Mirror::NAME];

    fn involves(&self, command: &Shift, _: &Tally) -> Vec<Involved> {
        match command {
            Shift::Give(to, _) | Shift::GiveThenPanic(to) => vec![Involved::other::<Self>(to)],
            Shift::Show(to) => vec![Involved::other::<Mirror>(to)],
            Shift::Fund(_) | Shift::Unlisted => Vec::new(),
        }
    }

    fn decide(&self, command: Shift, it: &mut Decision<Tally>) -> Result<(), Rejection> {
        match command {
            Shift::Fund(amount) => it.emit(Did::Added(amount)),
            Shift::Give(to, _) if to == it.id() => {}
            Shift::Give(to, amount) => {
                it.other::<Self>(to).emit(Did::Added(amount));
                it.emit(Did::Added(-amount));
            }
            Shift::Show(to) => it.other::<Mirror>(to).emit(Mirrored::Saw(it.sum)),
            Shift::Unlisted => it.other::<Mirror>("m").emit(Mirrored::Saw(0)),
            Shift::GiveThenPanic(to) => {
                it.other::<Self>(to).emit(Did::Added(1000));
                panic!("on purpose");
            }
        }
        it.reply(it.sum);
        if it.sum < 0 { Err(Rejection::new("short", "the purse is short")) } else { Ok(()) }
    }
}

pub fn purses() -> Context {
    Context::new("test").aggregate(Purse).aggregate(Mirror).projection(tallies)
}

fn give(to: impl ToString, amount: i64) -> Shift {
    Shift::Give(to.to_string(), amount)
}

async fn sum(runtime: &Runtime, id: &str) -> i64 {
    runtime.state::<Purse>(id).await.unwrap().1.sum
}

async fn total(runtime: &Runtime) -> i64 {
    let page = runtime.reader::<Tally>().unwrap().scan(Scan::all()).await.unwrap();
    page.items.iter().map(|item| item.value.sum).sum()
}

#[tokio::test]
async fn a_reply_covers_the_whole_commit_and_is_repeated_with_its_value() {
    let folder = folder();
    let store = Store::folder(folder.path());
    let mut runtime = start(purses(), &store).await;
    runtime.send::<Purse>("a", Shift::Fund(10)).await.unwrap();
    let commands = [give("b", 3), Shift::Show("m".into()), give("b", 8)];
    let requests =
        || (0..).zip(commands.clone()).map(|(key, it)| Request::new("a", it).key(format!("{key}")));
    let first = runtime.sender::<Purse>().unwrap().batch(requests()).await;
    let [Ok(gave), Ok(showed), Err(Error::Rejected(short))] = &first[..] else {
        panic!("{first:?}")
    };
    assert_eq!(
        (gave.position, gave.version, gave.events(), gave.value()),
        (3, 2, Ok(vec![Did::Added(-3)]), Ok(7))
    );
    assert_eq!((showed.position, showed.changed(), showed.events::<Did>()), (4, true, Ok(vec![])));
    assert_eq!(short.value(), Some(-1));

    runtime.abort().await;
    runtime = start(purses(), &store).await;
    assert_eq!(runtime.sender::<Purse>().unwrap().batch(requests()).await, first);
    assert_eq!(
        (sum(&runtime, "a").await, sum(&runtime, "b").await, seen(&runtime, "m").await),
        (7, 3, vec![7])
    );
}

#[tokio::test]
async fn a_failed_decision_or_write_leaves_nothing_in_any_aggregate() {
    let store = Store::memory();
    let runtime = start(purses(), &store).await;
    let send = async |id, command| runtime.send::<Purse>(id, command).await;
    send("a", Shift::Fund(10)).await.unwrap();
    assert_mentions(
        send("a", Shift::GiveThenPanic("b".into())).await.unwrap_err(),
        &["on purpose"],
    );
    assert_mentions(send("a", Shift::Unlisted).await.unwrap_err(), &["mirror", "`involves`"]);
    assert_matches!(send("a", give("", 1)).await, Err(Error::Invalid { .. }));
    store.fail_next(Fault::Refused);
    send("a", Shift::Show("m".into())).await.unwrap_err();
    store.fail_next(Fault::Refused);
    send("a", give("b", 4)).await.unwrap_err();
    assert_matches!(send("b", give("a", 1)).await, Err(Error::Rejected(_)));
    assert_eq!(runtime.send::<Mirror>("m", 1).await.unwrap().version, 1);
    assert_eq!(send("a", give("b", 10)).await.unwrap().position, 4);

    let unregistered = Context::new("test").aggregate(Purse).start(Store::memory()).await;
    assert_mentions(unregistered.err().unwrap(), &["`purse` involves `mirror`"]);
}

#[tokio::test(flavor = "multi_thread")]
async fn endless_rejections_in_one_aggregate_starve_no_command_that_involves_it() {
    let folder = folder();
    let runtime = start(purses(), &Store::folder(folder.path())).await;
    runtime.send::<Purse>("a", Shift::Fund(10)).await.unwrap();
    let overdraw = async || loop {
        assert_matches!(
            runtime.send::<Purse>("b", Shift::Fund(-99)).await,
            Err(Error::Rejected(_))
        );
    };
    let give = async {
        for _ in 0..10 {
            runtime.send::<Purse>("a", give("b", 1)).await.unwrap();
        }
    };
    tokio::select! {
        biased;
        _ = futures_util::future::join_all((0..50).map(|_| overdraw())) => unreachable!(),
        given = tokio::time::timeout(std::time::Duration::from_secs(60), give) => given.unwrap(),
    }
    assert_eq!(sum(&runtime, "b").await, 10);
}

#[tokio::test(flavor = "multi_thread")]
async fn opposite_moves_all_finish_and_no_view_replica_or_copy_shows_half_of_one() {
    #[derive(Debug, PartialEq, Serialize, Deserialize)]
    enum Copied {
        Added(i64),
    }
    impl Contract for Copied {
        const CONTEXT: &str = "test";
        const AGGREGATE: &str = "purse";
    }
    let copy = |event: &Envelope<Copied>, rows: &mut Rows<Tally>| {
        let Copied::Added(amount) = event.data;
        rows.upsert(event.id(), |tally| tally.sum += amount)
    };
    let settings = Settings { shards: Some(4), cached_aggregates: 4, ..Settings::default() };
    let (folder, second, is_done) = (folder(), folder(), Shared::<bool>::default());
    let runtime = start(purses().settings(settings), &Store::folder(folder.path())).await;
    let replica = start(purses().follow(&runtime), &Store::memory()).await;
    let other =
        start(Context::new("other").subscribe::<Copied>().projection(copy), &Store::memory()).await;
    other.connect(&runtime).unwrap();
    // An odd number of events comes first, so that pages of an even size end within a commit.
    runtime.send::<Purse>("0", Shift::Fund(1000)).await.unwrap();
    let moves = at_once(20, |task| {
        let sender = runtime.sender::<Purse>().unwrap();
        async move {
            let from = move |step: i64| (task + step) % 9;
            let request = |step| {
                Request::new(from(step).to_string(), give((from(step) + 1 + task % 8) % 9, 1))
            };
            let outcomes = sender.batch((0..500).map(request)).await;
            assert!(outcomes.iter().all(|it| matches!(it, Ok(_) | Err(Error::Rejected(_)))));
        }
    });
    let watch = async {
        while !is_done.get() {
            for runtime in [&runtime, &replica, &other] {
                assert!([0, 1000].contains(&total(runtime).await));
            }
        }
    };
    tokio::join!(async { (moves.await, is_done.set(true)) }, watch);

    // Each commit reaches a view whole in a rebuild too, even from a backup.
    let backup: Vec<u8> = runtime.backup().try_concat().await.unwrap();
    let restored = Store::folder(second.path().join("restored"));
    purses().restore(&backup[..], restored.clone()).unwrap();
    let restored = start(purses(), &restored).await;
    for runtime in [&runtime, &replica, &other, &restored] {
        runtime.settle().await.unwrap();
        assert_eq!(total(runtime).await, 1000);
    }
}

#[tokio::test]
async fn a_view_that_stops_within_a_commit_has_none_of_it() {
    let picky = |event: &Envelope<Did>, rows: &mut Rows<Tally>| match event.id() {
        "b" => Err(Error::failed("not b")),
        _ => tallies(event, rows),
    };
    let context = || Context::new("test").aggregate(Purse).aggregate(Mirror).projection(picky);
    let runtime = start(context(), &Store::memory()).await;
    let replica = start(context().follow(&runtime), &Store::memory()).await;
    let commands = [Shift::Fund(10), give("c", 1), give("b", 2)];
    runtime.sender::<Purse>().unwrap().batch(commands.map(|it| Request::new("a", it))).await;
    for runtime in [&runtime, &replica] {
        assert_mentions(runtime.settle().await.unwrap_err(), &["position 5", "not b"]);
        assert_eq!(total(runtime).await, 10);
    }
}

#[test]
fn money_is_kept_at_every_commit_under_faults() {
    for seed in 0..24 {
        let tight = || purses().settings(Settings { cached_aggregates: 2, ..Settings::default() });
        let simulation = Simulation::new(seed, Timestamp::UNIX_EPOCH)
            .nodes(if seed % 4 == 0 { 3 } else { 1 })
            .context(tight)
            .always("nothing appears, vanishes or is overdrawn", |history| {
                let sums =
                    Vec::from_iter(history.states::<Purse>("test")?.values().map(|it| it.sum));
                assert!(sums.iter().sum::<i64>() == 20 && sums.iter().all(|sum| *sum >= 0));
                Ok(())
            });
        let run = simulation.run(async |world| {
            for round in 0..8 {
                let request = |number| {
                    let (from, command) = match number {
                        _ if round == 0 => (0, Shift::Fund(20)),
                        0..3 => (world.random(5), Shift::Show("m".into())),
                        _ => (world.random(5), give(world.random(5), world.random(8) as i64)),
                    };
                    Request::new(from.to_string(), command).key(format!("{round}/{number}"))
                };
                let requests = Vec::from_iter((0..if round == 0 { 1 } else { 20 }).map(request));
                let send = async |world: &testing::World| {
                    let outcomes =
                        world.runtime("test").sender::<Purse>()?.batch(requests.clone()).await;
                    let failure =
                        outcomes.into_iter().filter_map(Result::err).find(Error::is_transient);
                    failure.map_or(Ok(()), |error| Err(error.into()))
                };
                world.act(send).await?;
            }
            world.settle().await?;
            assert_eq!(seen(world.runtime("test"), "m").await.len(), 21);
            Ok(())
        });
        run.unwrap();
    }
}

#[test]
#[should_panic(expected = "also got")]
fn a_specification_fails_on_another_aggregates_event_that_it_does_not_expect() {
    given(Purse, [Did::Added(5)]).other::<Purse>("b", []).when(give("b", 1)).then([Did::Added(-1)]);
}

proptest! {
    #![proptest_config(ProptestConfig {
        cases: 40,
        rng_seed: proptest::test_runner::RngSeed::Fixed(14),
        failure_persistence: None,
        ..ProptestConfig::default()
    })]

    /// Whatever order the shards choose, it is one order, and keeps each aggregate's own.
    #[test]
    fn the_log_is_one_serial_order_of_the_accepted_commands(
        steps in prop::collection::vec((0..5i32, 0..5i32, 1..9i64), 1..80),
        shards in 1..5usize,
        cached_aggregates in 1..8usize,
    ) {
        let tokio = tokio::runtime::Builder::new_current_thread().enable_all().build().unwrap();
        tokio.block_on(async {
            let settings = Settings { shards: Some(shards), cached_aggregates, snapshot_every: 2, ..Settings::default() };
            let runtime = start(purses().settings(settings), &Store::memory()).await;
            let command = |&(from, to, amount): &(i32, i32, i64)| if from == to { Shift::Fund(amount) } else { give(to, amount) };
            let requests = steps.iter().map(|step| Request::new(step.0.to_string(), command(step)));
            let outcomes = runtime.sender::<Purse>().unwrap().batch(requests).await;
            assert!(outcomes.iter().all(|it| matches!(it, Ok(_) | Err(Error::Rejected(_)))));
            let accepted = outcomes.iter().zip(&steps).enumerate();
            let accepted = accepted.filter_map(|(number, (it, step))| Some((it.as_ref().ok()?.position, (number, it, step))));
            let (mut sums, mut last) = ([0; 5], [None; 5]);
            for (number, reply, &(from, to, amount)) in BTreeMap::from_iter(accepted).into_values() {
                sums[to as usize] += amount;
                sums[from as usize] -= if from == to { 0 } else { amount };
                assert_eq!(reply.as_ref().unwrap().value(), Ok(sums[from as usize]));
                assert!(last[from as usize].replace(number) < Some(number));
            }
            for (id, expected) in sums.into_iter().enumerate() {
                assert_eq!(sum(&runtime, &id.to_string()).await, expected);
            }
        });
    }
}
