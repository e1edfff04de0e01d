//! The commands of a shard that wait for aggregates to be loaded, in order for each aggregate.

use std::sync::Arc;
use std::sync::atomic::Ordering;

use tokio::sync::oneshot;

use super::cache::{Cached, Pin};
use super::job::{ByAddress, Job};
use super::load::{Loader, Loading};
use super::memory::{Memory, Turn};
use super::metrics::{AggregateMetrics, Tally};
use crate::engine::actor::{Notifier, Tasks};
use crate::engine::log::Committer;
use crate::model::aggregate::Aggregate;
use crate::model::error::{Error, Result};
use crate::model::moment::Moment;
use crate::model::tenant::Address;
use crate::store::record::Stream;

const LOADS_A_READ: usize = 64;

type Loaded<S> = Vec<(Address, Result<Loading<S>>)>;

pub struct Waiting<A: Aggregate> {
    loader: Loader,
    committer: Committer,
    metrics: Arc<AggregateMetrics>,
    /// The shard's own aggregates that are being loaded, and those whose load has yet to start.
    cold: ByAddress<Cold<A::Command>>,
    unstarted: Vec<Address>,
    loads: Tasks<Loaded<A::State>>,
    /// The aggregates whose next command involves others that are being loaded, and those whose
    /// wait has yet to start.
    blocked: ByAddress<Blocked<A::Command>>,
    newly_blocked: Vec<Address>,
    waits: Tasks<(Address, Vec<Turn>, Failures)>,
    /// The pins, turns and failures of the commands that have just stopped waiting.
    pins: Vec<Pin>,
    turns: Vec<Turn>,
    failures: Failures,
}

type Failures = Vec<(Stream, Error)>;

struct Cold<C> {
    jobs: Vec<Job<C>>,
    /// Other shards' requests for the aggregate.
    requests: Vec<oneshot::Sender<Result<Turn>>>,
}

pub struct Blocked<C> {
    pub jobs: Vec<Job<C>>,
    pub pins: Vec<Pin>,
    /// The loads and others' turns to wait for. It is empty once the wait has started.
    pub requests: Vec<(Stream, oneshot::Receiver<Result<Turn>>)>,
}

impl<A: Aggregate> Waiting<A> {
    pub fn new(
        loader: Loader,
        committer: Committer,
        metrics: Arc<AggregateMetrics>,
        notifier: &Notifier,
    ) -> Self {
        let (cold, unstarted, blocked, newly_blocked, pins, turns, failures) = Default::default();
        let (loads, waits) = (Tasks::new(notifier), Tasks::new(notifier));
        Self {
            loader,
            committer,
            metrics,
            cold,
            unstarted,
            loads,
            blocked,
            newly_blocked,
            waits,
            pins,
            turns,
            failures,
        }
    }

    pub fn wait_for_load(&mut self, job: Job<A::Command>) {
        self.load(job.address.clone()).jobs.push(job);
    }

    pub fn blocked(&mut self, address: &Address) -> Option<&mut Blocked<A::Command>> {
        if self.blocked.is_empty() { None } else { self.blocked.get_mut(address) }
    }

    /// Holds back the commands for `address` until what they involve has been loaded.
    pub fn block(&mut self, address: &Address) -> &mut Blocked<A::Command> {
        self.blocked.entry(address.clone()).or_insert_with(|| {
            self.newly_blocked.push(address.clone());
            Blocked { jobs: Vec::new(), pins: Vec::new(), requests: Vec::new() }
        })
    }

    /// Why `stream` could not be loaded for a command that has just stopped waiting.
    pub fn failure(&self, stream: &Stream) -> Option<&Error> {
        self.failures.iter().find(|it| it.0 == *stream).map(|it| &it.1)
    }

    /// Ends every wait, and gives the commands.
    pub fn cancel(&mut self) -> Vec<Job<A::Command>> {
        self.loads.cancel();
        self.waits.cancel();
        let blocked = self.blocked.drain(..).flat_map(|(_, blocked)| blocked.jobs);
        blocked.chain(self.cold.drain(..).flat_map(|(_, cold)| cold.jobs)).collect()
    }

    /// Caches the aggregates that have loaded, and gives the commands that can go on.
    pub fn resume(&mut self, memory: &mut Memory<A>) -> Vec<Job<A::Command>> {
        if std::mem::take(&mut memory.has_forgotten) {
            self.loads.cancel();
            self.unstarted = self.cold.keys().cloned().collect();
        }
        for (address, answer) in std::mem::take(&mut memory.wanted) {
            match memory.cache.get_mut(&address) {
                Some(_) => _ = answer.send(Ok(Turn::default())),
                None => self.load(address).requests.push(answer),
            }
        }
        let mut ready = Vec::new();
        for (address, loading) in self.loads.finished().into_iter().flatten() {
            match loading {
                Ok(Loading::Done(loaded)) => {
                    ready.extend(self.end_load(&address));
                    memory.cache.insert(address, Cached { loaded, batch: memory.unsaved.batch });
                }
                Ok(begun) => {
                    let loader = self.loader.clone();
                    self.loads.spawn(async move {
                        let loaded = loader.finish::<A>(&address, begun, Moment::NOW).await;
                        vec![(address, loaded.map(Loading::Done))]
                    });
                }
                Err(error) => {
                    let Some(Cold { jobs, requests }) = self.cold.swap_remove(&address) else {
                        continue;
                    };
                    requests.into_iter().for_each(|answer| _ = answer.send(Err(error.clone())));
                    fail(jobs, &error, &self.metrics)
                }
            }
        }
        for (address, turns, failures) in self.waits.finished() {
            let Some(Blocked { jobs, pins, .. }) = self.blocked.swap_remove(&address) else {
                continue;
            };
            ready.extend(jobs);
            self.pins.extend(pins);
            self.turns.extend(turns);
            self.failures.extend(failures);
        }

        ready
    }

    /// Starts the loads and the waits that the last batch has asked for. The loads
    /// `must_wait` for the committer if their aggregates may have commits under way.
    pub fn start(&mut self, must_wait: bool) {
        (self.pins, self.turns, self.failures) = Default::default();
        for addresses in std::mem::take(&mut self.unstarted).chunks(LOADS_A_READ).map(Vec::from) {
            self.metrics.loads.fetch_add(addresses.len() as u64, Ordering::Relaxed);
            let (loader, committer) = (self.loader.clone(), self.committer.clone());
            self.loads.spawn(async move {
                if must_wait {
                    committer.barrier().await;
                }
                loader.begin::<A>(addresses).await
            });
        }
        for address in std::mem::take(&mut self.newly_blocked) {
            let requests = std::mem::take(&mut self.blocked[&address].requests);
            self.waits.spawn(async move {
                let (mut turns, mut failures) = (Vec::new(), Vec::new());
                for (stream, answered) in requests {
                    match answered.await {
                        Ok(Ok(turn)) => turns.push(turn),
                        Ok(Err(error)) => failures.push((stream, error)),
                        Err(_) => {}
                    }
                }
                (address, turns, failures)
            });
        }
    }

    fn load(&mut self, address: Address) -> &mut Cold<A::Command> {
        self.cold.entry(address).or_insert_with_key(|address| {
            self.unstarted.push(address.clone());
            Cold { jobs: Vec::new(), requests: Vec::new() }
        })
    }

    /// Gives the aggregate's commands, unless they must let others have their turn first. They wait
    /// only for waits that began earlier, so no two wait for each other.
    fn end_load(&mut self, address: &Address) -> Vec<Job<A::Command>> {
        let Some(Cold { jobs, requests }) = self.cold.swap_remove(address) else { return vec![] };
        if jobs.is_empty() || requests.is_empty() {
            requests.into_iter().for_each(|answer| _ = answer.send(Ok(Turn::default())));
            return jobs;
        }
        let blocked = self.block(address);
        blocked.jobs.extend(jobs);
        for answer in requests {
            let (held, ended) = oneshot::channel();
            blocked.requests.push((Stream::new(A::NAME, address.clone()), ended));
            _ = answer.send(Ok(Turn { _held: Some(held) }));
        }
        Vec::new()
    }
}

pub fn fail<C>(jobs: Vec<Job<C>>, error: &Error, metrics: &AggregateMetrics) {
    let mut tally = Tally::default();
    jobs.into_iter().for_each(|job| job.responder.answer(Err(error.clone()), &mut tally));
    metrics.add(&tally);
}
