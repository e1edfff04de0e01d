//! Three nodes in the simulator, with every kind of block at work. It must find nothing in the
//! engine, and must find each fence that is broken on purpose.

use std::collections::BTreeSet;
use std::sync::Arc;
use std::sync::atomic::{AtomicU64, Ordering::Relaxed};
use std::time::Duration;

use futures_util::future::join_all;
use serde::{Deserialize, Serialize};
use tokio::time::sleep;

use crate::store::planted::{Bug, PLANTED};
use crate::testing::{Counterexample, History, Simulated, Simulation, World};
use crate::*;

const IDS: [&str; 4] = ["a", "b", "c", "d"];
const ROUNDS: u64 = 5;
const A_BATCH: u64 = 3;

#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
enum Entry {
    Added(u64),
    /// A workflow's answer to `Added`.
    Echoed(u64),
    /// An effect's answer to `Added`.
    Sent(u64),
    /// A process's command. Ticks are numbered as they begin, on whichever node.
    Ticked {
        tick: u64,
        node: u64,
    },
}

#[derive(Debug, Default, PartialEq, Serialize, Deserialize)]
struct Entries(Vec<Entry>);

impl Entries {
    fn numbers(&self, kind: fn(u64) -> Entry) -> Vec<u64> {
        let number = |entry: &Entry| match *entry {
            Entry::Added(it) | Entry::Echoed(it) | Entry::Sent(it) => {
                (*entry == kind(it)).then_some(it)
            }
            Entry::Ticked { .. } => None,
        };
        self.0.iter().filter_map(number).collect()
    }
}

impl State for Entries {
    type Event = Entry;

    fn apply(&mut self, entry: &Entry) {
        self.0.push(entry.clone());
    }
}

impl View for Entries {
    const NAME: &str = "entries";
}

struct Ledger;

impl Aggregate for Ledger {
    const NAME: &str = "ledger";
    type State = Entries;
    type Command = Entry;

    fn decide(&self, entry: Entry, it: &mut Decision<Entries>) -> Result<(), Rejection> {
        it.emit(entry);
        Ok(())
    }
}

fn answer(event: &Envelope<Entry>, kind: fn(u64) -> Entry) -> Commands<Ledger> {
    match event.data {
        Entry::Added(number) => Commands::to(format!("{}'", event.id()), kind(number)),
        _ => Commands::none(),
    }
}

/// Calls take a while, so that commands keep coming during a fault.
async fn send((): (), call: Call<Entry>) -> Result<Commands<Ledger>, Failure> {
    if let Entry::Added(number) = call.event.data {
        sleep(Duration::from_millis(300 + number % A_BATCH * 300)).await;
    }
    Ok(answer(&call.event, Entry::Sent))
}

/// `counter` numbers the nodes and the ticks.
fn context(counter: Arc<AtomicU64>) -> Context {
    let (node, last_tick) = (counter.fetch_add(1, Relaxed), Arc::new(AtomicU64::new(0)));
    let tick = move |now: Tick, ledger: Sender<Ledger>| {
        // One tick an hour sends commands, so that the context falls quiet.
        let hour = (now.now().as_second() + 60) as u64 / 3600;
        let (is_due, tick) = (last_tick.swap(hour, Relaxed) != hour, counter.fetch_add(1, Relaxed));
        async move {
            if is_due {
                ledger.send("ticks", Entry::Ticked { tick, node }).await?;
                sleep(Duration::from_secs(2)).await;
                ledger.send("ticks", Entry::Ticked { tick, node }).await?;
            }
            Ok(())
        }
    };
    let project = |event: &Envelope<Entry>, rows: &mut Rows<Entries>| {
        rows.upsert(event.id(), |row| row.apply(&event.data))
    };
    Context::new("books")
        .settings(Settings { snapshot_every: 2, ..Settings::default() })
        .aggregate_with_handler(Ledger, async |_, entry, ()| Ok(entry))
        .workflow("echo", |event: &Envelope<Entry>| answer(event, Entry::Echoed))
        .effect("send", (), send)
        .process("tick", every("1h"), tick)
        .projection(project)
}

/// Sends a batch to each ledger at once. Each reply must say where its event is, and the view must
/// then have it there.
async fn add(world: &World, round: u64) -> Result<(), Failure> {
    let books = world.runtime("books");
    let (ledger, view) = (books.sender::<Ledger>()?, books.reader::<Entries>()?);
    let add_to = async |id: &str| -> Result {
        let numbers = round * A_BATCH..(round + 1) * A_BATCH;
        let requests =
            numbers.clone().map(|it| Request::new(id, Entry::Added(it)).key(it.to_string()));
        for (number, reply) in numbers.zip(ledger.batch(requests).await) {
            let reply = reply?;
            let row = view.clone().at_least(reply.position).get(id).await?.unwrap_or_default();
            assert_eq!(
                row.0.get(reply.version as usize - 1),
                Some(&Entry::Added(number)),
                "a read of {id}"
            );
        }
        Ok(())
    };
    Ok(join_all(IDS.map(add_to)).await.into_iter().collect::<Result>()?)
}

fn answers_follow_in_order(history: &History) -> Result<(), Failure> {
    let id = history.last_commit().1[0].id().trim_end_matches('\'');
    let added = history.state::<Ledger>("books", id)?.numbers(Entry::Added);
    let answers = history.state::<Ledger>("books", &format!("{id}'"))?;
    assert!(
        added.starts_with(&answers.numbers(Entry::Echoed))
            && added.starts_with(&answers.numbers(Entry::Sent))
    );
    Ok(())
}

fn no_tick_follows_a_later_holders(history: &History) -> Result<(), Failure> {
    if let [.., Entry::Ticked { tick: before, node: other }, Entry::Ticked { tick, node }] =
        history.state::<Ledger>("books", "ticks")?.0[..]
    {
        assert!(node == other || before < tick);
    }
    Ok(())
}

async fn all_is_answered_and_projected(world: &World) -> Result<(), Failure> {
    let books = world.runtime("books");
    for id in IDS {
        let (entries, answers) =
            (books.state::<Ledger>(id).await?.1, books.state::<Ledger>(&format!("{id}'")).await?.1);
        assert_eq!(answers.numbers(Entry::Echoed), entries.numbers(Entry::Added));
        assert_eq!(answers.numbers(Entry::Sent), entries.numbers(Entry::Added));
        assert_eq!(books.reader::<Entries>()?.get(id).await?.unwrap_or_default(), entries);
    }
    Ok(())
}

fn simulate(seed: u64) -> Result<Simulated, Counterexample> {
    let counter = Arc::new(AtomicU64::new(0));
    Simulation::new(seed, Timestamp::UNIX_EPOCH)
        .nodes(3)
        .context(move || context(counter.clone()))
        .always("answers follow in order", answers_follow_in_order)
        .always("no tick follows a later holder's", no_tick_follows_a_later_holders)
        .invariant("all is answered and projected", all_is_answered_and_projected)
        .run(async |world| {
            for round in 0..ROUNDS {
                world.act(async |world| add(world, round).await).await?;
                match world.random(6) {
                    0 => {
                        world
                            .act(async |world| {
                                Ok(world.runtime("books").rebuild("entries").await?)
                            })
                            .await?
                    }
                    1..4 => world.advance("1 hour").await?,
                    _ => {}
                }
            }
            world.settle().await?;
            for id in IDS {
                let mut added =
                    world.runtime("books").state::<Ledger>(id).await?.1.numbers(Entry::Added);
                added.sort();
                assert_eq!(added, Vec::from_iter(0..ROUNDS * A_BATCH));
            }
            Ok(())
        })
}

/// `SEEDS` sets how many, and `FIRST_SEED` where they begin. CI runs 200.
#[test]
fn no_fault_loses_or_doubles_anything() {
    let number = |name, default| std::env::var(name).map_or(default, |it| it.parse().unwrap());
    let first = number("FIRST_SEED", 0);
    let (next, end) = (AtomicU64::new(first), first + number("SEEDS", 6));
    std::thread::scope(|scope| {
        for _ in 0..std::thread::available_parallelism().unwrap().get() {
            scope.spawn(|| {
                while let Some(seed) = Some(next.fetch_add(1, Relaxed)).filter(|seed| *seed < end) {
                    simulate(seed).unwrap();
                }
            });
        }
    });
}

#[test]
fn each_seed_repeats_exactly() {
    let runs = Vec::from_iter((0..3).map(|seed| simulate(seed).unwrap()));
    assert_eq!(Vec::from_iter((0..3).map(|seed| simulate(seed).unwrap())), runs);
    assert_eq!(BTreeSet::from_iter(runs.iter().map(|run| &run.digest)).len(), runs.len());
}

/// Each search begins at the seed that last found its bug. After a change to the engine it may take
/// some hundreds more, and prints the new seed to put here.
#[test]
fn each_broken_fence_is_found() {
    for (bug, first) in [
        (Bug::StoreIgnoresMembership, 5),
        (Bug::ProcessesCarryNoLease, 742),
        (Bug::ViewIgnoresItsCheckpoint, 10),
        (Bug::ShardsKeepTheirCaches, 0),
        (Bug::ReleaseSkipsTheCommitter, 234),
    ] {
        PLANTED.set(Some(bug));
        let found = (first..first + 2000).find_map(|seed| simulate(seed).err());
        PLANTED.set(None);
        let found = found.unwrap_or_else(|| panic!("no seed finds {bug:?}"));
        println!("{bug:?}: {found}");
        assert!(simulate(found.seed).is_ok(), "{found}, even without {bug:?}");
    }
}
