//! Counts one aggregate type's commands, with one lock for each batch.

use std::sync::atomic::{AtomicU64, Ordering::Relaxed};
use std::time::Instant;

use parking_lot::Mutex;

use super::{Histogram, Measure, Metrics};
use crate::model::error::{Error, Result};
use crate::model::sender::Reply;

#[derive(Clone, Copy)]
pub enum Outcome {
    Changed,
    Unchanged,
    Rejected,
    Repeated,
    Conflict,
    Failed,
}

const OUTCOMES: [&str; 6] = ["changed", "unchanged", "rejected", "repeated", "conflict", "failed"];

impl Outcome {
    pub fn of(outcome: &Result<Reply>) -> Self {
        match outcome {
            Ok(reply) if reply.changed() => Self::Changed,
            Ok(_) => Self::Unchanged,
            Err(Error::Rejected(_)) => Self::Rejected,
            Err(Error::WrongVersion { .. } | Error::KeyReused) => Self::Conflict,
            Err(_) => Self::Failed,
        }
    }
}

/// Commands that are answered at one moment.
#[derive(Clone)]
pub struct Tally {
    now: Instant,
    outcomes: [u64; OUTCOMES.len()],
    durations: Histogram,
    pub events: u64,
}

impl Default for Tally {
    fn default() -> Self {
        Self {
            now: Instant::now(),
            outcomes: [0; _],
            durations: Histogram::of_durations(),
            events: 0,
        }
    }
}

impl Tally {
    pub fn count(&mut self, outcome: Outcome, admitted: Instant) {
        self.outcomes[outcome as usize] += 1;
        self.durations.time(self.now.saturating_duration_since(admitted));
    }
}

pub struct CommandMeter {
    total: Mutex<Tally>,
    pub busy: AtomicU64,
    pub loads: AtomicU64,
    /// The aggregates that each shard has in memory.
    pub cached: Vec<AtomicU64>,
}

impl CommandMeter {
    pub fn new(shards: usize) -> Self {
        let (total, busy, loads) = Default::default();
        Self { total, busy, loads, cached: (0..shards).map(|_| AtomicU64::new(0)).collect() }
    }

    pub fn add(&self, tally: &Tally) {
        if tally.outcomes != [0; OUTCOMES.len()] {
            let mut total = self.total.lock();
            total.outcomes.iter_mut().zip(tally.outcomes).for_each(|(count, more)| *count += more);
            total.durations.merge(&tally.durations);
            total.events += tally.events;
        }
    }

    pub(super) fn report(&self, aggregate: &str, metrics: &mut Metrics) {
        use Measure::{Counter, Gauge};
        let Tally { outcomes, durations, events, .. } = self.total.lock().clone();
        let label = ("aggregate", aggregate.to_owned());
        let busy = ("busy", self.busy.load(Relaxed));
        for (outcome, count) in OUTCOMES.into_iter().zip(outcomes).chain([busy]) {
            let labels = vec![label.clone(), ("outcome", outcome.into())];
            metrics.add("commands_total", "Commands, by outcome.", labels, Counter(count));
        }
        let mut add = |name, help, measure| metrics.add(name, help, vec![label.clone()], measure);
        let cached = self.cached.iter().map(|shard| shard.load(Relaxed)).sum();
        add("command_duration_seconds", "From admission to reply.", Measure::Histogram(durations));
        add("events_total", "Events committed.", Counter(events));
        add("cache_misses_total", "Aggregates loaded.", Counter(self.loads.load(Relaxed)));
        add("cached_aggregates", "Aggregates in memory.", Gauge(cached));
    }
}
