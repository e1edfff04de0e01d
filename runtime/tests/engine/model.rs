//! Random commands, retries, evictions, restarts and storage faults, against a plain model.

use std::collections::BTreeMap;

use bailiwick::testing::Fault;
use bailiwick::*;
use proptest::prelude::*;
use proptest::test_runner::RngSeed;

use crate::fixture::*;

pub fn seeded(cases: u32) -> ProptestConfig {
    let rng_seed = RngSeed::Fixed(2027);
    ProptestConfig { cases, rng_seed, failure_persistence: None, ..ProptestConfig::default() }
}

#[derive(Debug, Clone)]
enum Step {
    /// Commands that are under way together, each for another counter.
    Send(BTreeMap<u8, Do>),
    /// Sends an earlier command again, with its key.
    Repeat(prop::sample::Index),
    Fail(Fault),
    Crash,
    Restart {
        shards: usize,
        snapshot_every: u64,
    },
    Wait,
}

fn steps() -> impl Strategy<Value = Vec<Step>> {
    let record = (0..6u8, 1..3i64).prop_map(|(name, amount)| (name.to_string(), amount));
    let command = prop_oneof![
        (1..9i64).prop_map(Do::Add),
        (1..20i64).prop_map(Do::Take),
        prop::collection::vec(1..9i64, 0..4).prop_map(Do::AddEach),
        prop::collection::vec(record, 1..4).prop_map(Do::Record),
        Just(Do::AddThenReject),
    ];
    let fault = prop::sample::select(&[Fault::Refused, Fault::Lost, Fault::Unconfirmed][..]);
    let step = prop_oneof![
        8 => prop::collection::btree_map(0..4u8, command, 1..4).prop_map(Step::Send),
        2 => any::<prop::sample::Index>().prop_map(Step::Repeat),
        3 => fault.prop_map(Step::Fail),
        1 => Just(Step::Crash),
        1 => (1..4usize, 1..5u64)
            .prop_map(|(shards, snapshot_every)| Step::Restart { shards, snapshot_every }),
        1 => Just(Step::Wait),
    ];
    prop::collection::vec(step, 1..60)
}

/// What one counter should hold.
#[derive(Clone, Default)]
struct Expected {
    amounts: Vec<i64>,
    recorded: BTreeMap<String, i64>,
}

impl Expected {
    /// The counter after `command`, unless that is rejected.
    fn after(&self, command: &Do) -> Option<Self> {
        let mut next = self.clone();
        match command {
            Do::Add(amount) => next.amounts.push(*amount),
            Do::AddEach(amounts) => next.amounts.extend(amounts),
            Do::Take(amount) if *amount <= self.amounts.iter().sum() => next.amounts.push(-amount),
            Do::Record(records) => {
                for (name, amount) in records {
                    match next.recorded.insert(name.clone(), *amount) {
                        None => next.amounts.push(*amount),
                        Some(first) if first == *amount => {}
                        Some(_) => return None,
                    }
                }
            }
            _ => return None,
        }
        Some(next)
    }
}

async fn open(store: &Store, settings: &Settings) -> Runtime {
    loop {
        let context = context().projection(tallies).workflow("reflect", reflect);
        match context.settings(settings.clone()).start(store.clone()).await {
            Err(error) if error.is_transient() => {}
            started => return started.unwrap(),
        }
    }
}

/// Sends `request` until it has an outcome, as a careful client does.
async fn insist(runtime: &Runtime, request: &Request<Do>) -> Result<Reply> {
    loop {
        match runtime.sender::<Counter>().unwrap().request(request.clone()).await {
            Err(error) if error.is_transient() => {}
            outcome => return outcome,
        }
    }
}

async fn run(steps: Vec<Step>, store: Store, can_fail: bool) {
    let mut settings = Settings { cached_aggregates: 1, ..Settings::default() };
    let mut runtime = open(&store, &settings).await;
    let (mut model, mut sent) = (BTreeMap::<u8, Expected>::new(), Vec::new());
    for (number, step) in steps.into_iter().enumerate() {
        match step {
            Step::Send(commands) => {
                let requests = commands.iter().map(|(id, command)| {
                    Request::new(id.to_string(), command.clone()).key(number.to_string())
                });
                let requests = Vec::from_iter(requests);
                let outcomes = requests.iter().map(|request| insist(&runtime, request));
                let outcomes = futures_util::future::join_all(outcomes).await;
                for ((id, command), outcome) in commands.iter().zip(&outcomes) {
                    let counter = model.entry(*id).or_default();
                    let next = counter.after(command);
                    let version = next.as_ref().map(|next| next.amounts.len() as u64);
                    assert_eq!(outcome.as_ref().ok().map(|r| r.version), version, "{outcome:?}");
                    *counter = next.unwrap_or(counter.clone());
                }
                sent.extend(requests.into_iter().zip(outcomes));
            }
            Step::Repeat(index) if !sent.is_empty() => {
                let (request, first) = index.get(&sent);
                assert_eq!(insist(&runtime, request).await, *first);
            }
            Step::Fail(fault) if can_fail => store.fail_next(fault),
            Step::Wait if can_fail => sleep(2).await,
            Step::Crash => {
                runtime.abort().await;
                runtime = open(&store, &settings).await;
            }
            Step::Restart { shards, snapshot_every } => {
                runtime.shutdown().await.unwrap();
                settings = Settings { shards: Some(shards), snapshot_every, ..settings };
                runtime = open(&store, &settings).await;
            }
            _ => {}
        }
    }
    if can_fail {
        sleep(3600).await;
    }
    runtime.settle().await.unwrap();
    for (id, Expected { amounts, .. }) in model {
        let (id, expected) = (id.to_string(), Tally::of(amounts.clone()));
        assert_eq!(tally(&runtime, &id).await, expected);
        let row = runtime.reader::<Tally>().unwrap().get(&id).await.unwrap();
        assert_eq!(row.unwrap_or_default(), expected);
        let reflected = amounts.into_iter().filter(|amount| *amount >= 0);
        assert_eq!(seen(&runtime, &id).await, Vec::from_iter(reflected));
    }
    runtime.shutdown().await.unwrap();
}

proptest! {
    #![proptest_config(seeded(300))]

    #[test]
    fn the_engine_agrees_with_the_model_under_storage_faults(steps in steps()) {
        let mut tokio = tokio::runtime::Builder::new_current_thread();
        let tokio = tokio.enable_time().start_paused(true).build().unwrap();
        tokio.block_on(run(steps, Store::memory_with_seed(1), true));
    }
}

proptest! {
    #![proptest_config(seeded(12))]

    #[test]
    fn the_engine_agrees_with_the_model_on_a_real_disk(steps in steps()) {
        let (folder, tokio) = (folder(), tokio::runtime::Runtime::new().unwrap());
        tokio.block_on(run(steps, Store::folder(folder.path()), false));
        let verified = context().projection(tallies).verify(Store::folder(folder.path()), |_| {}).unwrap();
        prop_assert_eq!(verified.rebuild_because, None);
    }
}

#[cfg(feature = "postgres")]
proptest! {
    #![proptest_config(seeded(3))]

    #[test]
    #[ignore = "needs PostgreSQL"]
    fn the_engine_agrees_with_the_model_on_postgres(steps in steps()) {
        let (postgres, tokio) = (servers::Postgres::start(), tokio::runtime::Runtime::new().unwrap());
        let store = Store::postgres(&postgres.url()).unwrap();
        tokio.block_on(run(steps, store.clone(), false));
        prop_assert_eq!(context().projection(tallies).verify(store, |_| {}).unwrap().rebuild_because, None);
    }
}
