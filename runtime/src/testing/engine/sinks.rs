//! Sinks against a model, with outages, losses, bad events and deaths of the actor at any step.

use std::collections::BTreeSet;
use std::sync::Arc;
use std::time::Duration;

use futures_util::FutureExt;
use futures_util::future::BoxFuture;
use parking_lot::Mutex;
use serde::{Deserialize, Serialize};
use tokio::time::{Instant, sleep};

use crate::engine::subscribe::sink::{Mark, Sink, SinkPlan};
use crate::*;

/// So many calls with no pause between them are a tight loop.
const MOST_CALLS_AT_ONCE: u32 = 2000;

#[derive(Debug, PartialEq, Serialize, Deserialize)]
enum Ticked {
    Ticked,
}

#[derive(Debug, Default, PartialEq, Serialize, Deserialize)]
struct Stateless;

impl State for Stateless {
    type Event = Ticked;

    fn apply(&mut self, _: &Ticked) {}
}

struct Ticker;

impl Aggregate for Ticker {
    const NAME: &str = "ticker";
    type State = Stateless;
    type Command = u64;

    fn decide(&self, ticks: u64, it: &mut Decision<Stateless>) -> Result<(), Rejection> {
        (0..ticks).for_each(|_| it.emit(Ticked::Ticked));
        Ok(())
    }
}

/// The system that the sink feeds. Events are known by their positions.
struct System {
    dice: fastrand::Rng,
    wanted: BTreeSet<u64>,
    bad: BTreeSet<u64>,
    /// The last one is its checkpoint, so it forgets having passed events that it does not want.
    taken: Vec<Mark>,
    /// Whether it takes all of a send or none, as SQL does, or an event at a time, as a relay does.
    is_atomic: bool,
    has_outages: bool,
    calls: (Instant, u32),
}

impl System {
    fn checkpoint(&self) -> Mark {
        self.taken.last().copied().unwrap_or_default()
    }

    #[track_caller]
    fn assert_has_taken_all_before(&self, end: u64, seed: u64) {
        let taken = Vec::from_iter(self.taken.iter().map(|mark| mark.offset));
        assert_eq!(taken, Vec::from_iter(self.wanted.range(..end).copied()), "seed {seed}");
    }
}

struct ModelSink {
    system: Arc<Mutex<System>>,
    checkpoint: Mark,
}

impl ModelSink {
    /// A point at which time may pass, the actor may die, and the system may be away.
    async fn step(&self) -> Result {
        let (is_spinning, is_slow, is_away) = {
            let System { dice, calls, has_outages, .. } = &mut *self.system.lock();
            *calls = (Instant::now(), if calls.0 == Instant::now() { calls.1 + 1 } else { 0 });
            let mut now_and_then = || *has_outages && dice.u8(..8) == 0;
            (calls.1 > MOST_CALLS_AT_ONCE, now_and_then(), now_and_then())
        };
        if is_spinning {
            // A paused clock moves only once every task waits.
            std::future::pending::<()>().await;
        }
        if is_slow {
            sleep(Duration::from_millis(300)).await;
        }
        if is_away { Err(Error::Unavailable("away".into())) } else { Ok(()) }
    }

    fn check_checkpoint(&self) -> Result {
        match self.system.lock().checkpoint() == self.checkpoint {
            true => Ok(()),
            false => Err(Error::Unavailable("it has lost some".into())),
        }
    }

    fn take(&mut self, events: &[Recorded]) -> Result {
        self.check_checkpoint()?;
        let mut system = self.system.lock();
        let wanted = events.iter().filter(|event| system.wanted.contains(&event.offset));
        let mut wanted = Vec::from_iter(wanted.map(Mark::at));
        let bad = wanted.iter().position(|mark| system.bad.contains(&mark.offset));
        let culprit = bad.map(|at| wanted[at].offset);
        wanted.truncate(bad.map_or(usize::MAX, |at| if system.is_atomic { 0 } else { at }));
        system.taken.extend(wanted);
        self.checkpoint = system.checkpoint();
        match events.iter().find(|it| Some(it.offset) == culprit) {
            Some(event) => Err(event.blame(&Error::failed("bad"))),
            None => Ok(()),
        }
    }
}

impl Sink for ModelSink {
    fn connect(&mut self) -> BoxFuture<'_, Result<Mark>> {
        async {
            self.step().await?;
            self.checkpoint = self.system.lock().checkpoint();
            Ok(self.checkpoint)
        }
        .boxed()
    }

    fn send<'a>(&'a mut self, events: &'a [Recorded]) -> BoxFuture<'a, Result> {
        async {
            self.step().await?;
            self.take(events)?;
            self.step().await
        }
        .boxed()
    }

    fn check(&mut self) -> BoxFuture<'_, Result> {
        async { self.step().await.and_then(|()| self.check_checkpoint()) }.boxed()
    }

    fn rewind(&mut self, to: Mark) -> BoxFuture<'_, Result> {
        async move {
            self.step().await?;
            self.system.lock().taken.retain(|mark| mark.offset <= to.offset);
            self.step().await
        }
        .boxed()
    }
}

async fn start(system: &Arc<Mutex<System>>, seed: u64) -> Runtime {
    let system = system.clone();
    let plan = SinkPlan {
        name: "model",
        kind: SubscriberKind::Projection,
        events: Vec::new(),
        fingerprint: String::new(),
        sink: Box::new(move |_| {
            Box::new(ModelSink { system: system.clone(), checkpoint: Mark::default() })
        }),
    };
    let context = Context::new("ticks").aggregate(Ticker).sink(plan);
    context.start(Store::memory_with_seed(seed)).await.unwrap()
}

async fn run(seed: u64) {
    let mut dice = fastrand::Rng::with_seed(seed);
    // The longest logs have runs of unwanted events that take several sends.
    let (length, one_in) = dice.choice([(20, 2), (200, 1), (200, 5), (2500, 800)]).unwrap();
    let wanted = BTreeSet::from_iter((1..=length).filter(|_| dice.u64(..one_in) == 0));
    let bad = (0..dice.u8(..4)).filter_map(|_| dice.choice(&wanted).copied()).collect();
    let system = Arc::new(Mutex::new(System {
        dice: dice.fork(),
        wanted,
        bad,
        taken: Vec::new(),
        is_atomic: dice.bool(),
        has_outages: true,
        calls: (Instant::now(), 0),
    }));
    let runtime = start(&system, seed).await;
    let mut commit_starts = BTreeSet::from([1]);

    for _ in 0..40 {
        match dice.u8(..10) {
            0 | 1 => runtime.0.services.placement.workers().iter().for_each(|worker| worker.kill()),
            2 => _ = runtime.rebuild("model").now_or_never(),
            3 => _ = system.lock().taken.pop(),
            _ => {
                let ticks = dice.u64(..length / 4).min(length - runtime.head());
                runtime.send::<Ticker>("a", ticks).await.unwrap();
                commit_starts.insert(runtime.head() + 1);
            }
        }
        sleep(Duration::from_millis(dice.choice([0, 100, 5000]).unwrap())).await;
        let system = system.lock();
        system.assert_has_taken_all_before(system.checkpoint().offset + 1, seed);
    }
    runtime.send::<Ticker>("a", length - runtime.head()).await.unwrap();
    system.lock().has_outages = false;

    loop {
        sleep(Duration::from_secs(300)).await;
        assert!(system.lock().calls.1 <= MOST_CALLS_AT_ONCE, "seed {seed}: a tight loop");
        let Subscriber { state, error, .. } = runtime.status().subscribers.remove(0);
        let Some(bad) = system.lock().bad.pop_first() else {
            break assert_eq!((state, error), (SubscriberState::Live, None), "seed {seed}");
        };
        assert_eq!(state, SubscriberState::Stopped, "seed {seed}");
        assert_eq!(error, Some(format!("at position {bad} (ticker \"a\"): bad")), "seed {seed}");
        let (system, commit_start) = (system.lock(), commit_starts.range(..=bad).last().unwrap());
        system
            .assert_has_taken_all_before(if system.is_atomic { *commit_start } else { bad }, seed);
    }
    system.lock().assert_has_taken_all_before(u64::MAX, seed);
}

#[tokio::test(start_paused = true)]
async fn a_sink_gets_each_event_in_order_and_stops_at_a_bad_one_whatever_fails() {
    for seed in 0..std::env::var("SEEDS").map_or(50, |seeds| seeds.parse().unwrap()) {
        run(seed).await;
    }
}
