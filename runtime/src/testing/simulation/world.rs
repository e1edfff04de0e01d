//! Plays a simulation's script under faults, and checks its invariants.

use std::rc::Rc;
use std::sync::Arc;
use std::time::Duration;

use futures_util::future::LocalBoxFuture;
use jiff::tz::TimeZone;
use jiff::{Span, Timestamp};
use parking_lot::Mutex;

use super::faults::{Faults, FaultyFeed, give_way};
use super::nodes::{Aftermath, Build, Nodes};
use super::{History, Simulated};
use crate::engine::status::{SubscriberKind, SubscriberState};
use crate::engine::wiring::{Context, Runtime};
use crate::model::error::{Error, Failure, Result, guarded, guarded_async};
use crate::store::record::{Commit, Record};

/// Each piece of work gets up to so many tries under faults, and then tries without.
const TRIES_UNDER_FAULTS: u8 = 3;
/// The waits between tries without new faults. The last is longer than any back-off.
const RECOVERY_SECONDS: [u64; 5] = [1, 1, 2, 4, 61];
const MOST_ROUNDS: usize = 1000;

type QuietCheck = dyn for<'a> Fn(&'a World) -> LocalBoxFuture<'a, Result<(), Failure>>;
type CommitCheck = dyn Fn(&History) -> Result<(), Failure>;

#[derive(Default)]
pub(super) struct Plan {
    pub seed: u64,
    pub start: Timestamp,
    pub nodes: usize,
    pub contexts: Vec<Build>,
    pub when_quiet: Vec<(&'static str, Box<QuietCheck>)>,
    pub always: Vec<(&'static str, Box<CommitCheck>)>,
}

/// The contexts of a [`Simulation`](super::Simulation), as its script and its invariants see them.
pub struct World {
    plan: Plan,
    now: Timestamp,
    contexts: Vec<Nodes>,
    faults: Faults,
    crashes: u64,
    history: History,
    /// The commits that the history has yet to take, each with the number of its context.
    unchecked: Arc<Mutex<Vec<(usize, Commit)>>>,
    /// The first fault in the history. It stands even if the script ignores it.
    violation: Option<Error>,
}

impl World {
    /// The time on the contexts' clocks.
    pub fn now(&self) -> Timestamp {
        self.now
    }

    /// A number below `bound` that follows from the seed.
    pub fn random(&self, bound: u64) -> u64 {
        self.faults.random(bound)
    }

    /// The context `name`, or one of its nodes. It is good until the next crash, so do not keep it.
    ///
    /// # Panics
    /// If there is no such context.
    pub fn runtime(&self, name: &str) -> &Runtime {
        let found = self.fronts().find(|runtime| runtime.name() == name);
        found.unwrap_or_else(|| panic!("the simulation has no context `{name}`"))
    }

    /// Acts on the contexts as a careful client would: after a failure, a crash or a lost reply,
    /// it runs `action` again. So give its commands idempotency keys, or claims.
    pub async fn act<T>(
        &mut self,
        action: impl AsyncFn(&Self) -> Result<T, Failure>,
    ) -> Result<T, Failure> {
        for _ in 0..TRIES_UNDER_FAULTS {
            let outcome = self.try_under_faults(&action).await?;
            self.check_history()?;
            if let Some(outcome) = outcome {
                return Ok(outcome);
            }
        }
        self.try_without_faults(action).await
    }

    /// Runs subscribers and due processes until none has anything to do, and checks the invariants.
    pub async fn settle(&mut self) -> Result<(), Failure> {
        self.act(Self::run_until_quiet).await?;
        // A broken link looks quiet, so only a round without faults can tell.
        for context in &self.contexts {
            context.wait_out_outages().await;
        }
        self.try_without_faults(Self::run_until_quiet).await?;
        self.check_history()?;
        for (name, check) in &self.plan.when_quiet {
            let checked = guarded_async(check(self)).await;
            checked.map_err(|cause| format!("the invariant {name:?} is broken: {cause}"))?;
        }
        Ok(())
    }

    /// Moves the clocks on by a span such as `"90m"`, `"35 days"` or `"1 year"`, counted in UTC.
    /// It goes a day at a time at most, and [settles](Self::settle) after each step.
    pub async fn advance(&mut self, span: &str) -> Result<(), Failure> {
        self.advance_in_steps(span, "1 day").await
    }

    /// As [`advance`](Self::advance), by `step` at a time at most. Processes run only between steps,
    /// so choose one that is shorter than any deadline which matters.
    pub async fn advance_in_steps(&mut self, span: &str, step: &str) -> Result<(), Failure> {
        let after = |now: Timestamp, span| {
            now.to_zoned_datetime(TimeZone::UTC).checked_add(span).map(|it| it.timestamp())
        };
        let (end, step) = (after(self.now, span.parse::<Span>()?)?, step.parse::<Span>()?);
        if !step.is_positive() {
            return Err(Error::invalid("step", "must be longer than zero").into());
        }
        while self.now < end {
            self.now = end.min(after(self.now, step)?);
            self.settle().await?;
        }
        Ok(())
    }

    /// Replaces one node of a context with one that `build` makes: the first node, at the next call
    /// the second, and so on round. So a rollout, or a rollback, is a call for each node.
    pub async fn replace_node(
        &mut self,
        build: impl Fn() -> Context + 'static,
    ) -> Result<(), Failure> {
        let name = build().name;
        let number = self.fronts().position(|runtime| runtime.name() == name);
        let number = number.ok_or_else(|| format!("the simulation has no context `{name}`"))?;
        self.contexts[number].replace_next(Rc::new(build)).await?;
        self.connect(number);
        Ok(())
    }

    pub(super) fn new(mut plan: Plan) -> Self {
        let faults = Faults::new(plan.seed);
        let contexts = plan
            .contexts
            .drain(..)
            .map(|build| Nodes::new(build, plan.start, plan.nodes, &faults))
            .collect();
        let (crashes, history, unchecked, violation) = Default::default();
        Self { now: plan.start, plan, contexts, faults, crashes, history, unchecked, violation }
    }

    pub(super) async fn begin(&mut self) -> Result {
        for (number, context) in self.contexts.iter_mut().enumerate() {
            let unchecked = self.unchecked.clone();
            context.memory.observe(Box::new(move |record| match record {
                Record::Commit(commit) if commit.origin.is_none() => {
                    unchecked.lock().push((number, commit.clone()))
                }
                _ => {}
            }));
            context.start_all().await?;
            self.history.add_context(context.front().name());
        }
        (0..self.contexts.len()).for_each(|number| self.connect(number));
        Ok(())
    }

    /// Adds the new commits to the history, and checks it after each.
    pub(super) fn check_history(&mut self) -> Result {
        self.violation.clone().map_or(Ok(()), Err)?;
        let commits = std::mem::take(&mut *self.unchecked.lock());
        let checked = commits.into_iter().try_for_each(|(number, commit)| {
            self.history.add(number, commit)?;
            let (context, [.., last]) = self.history.last_commit() else { return Ok(()) };
            if self.history.is_partial() {
                return Ok(());
            }
            self.plan.always.iter().try_for_each(|(name, check)| {
                let checked = guarded(|| check(&self.history).map_err(Error::failed)).flatten();
                checked.map_err(|cause| {
                    let at = format!("position {} of `{context}`", last.position());
                    Error::failed(format!("the invariant {name:?} is broken at {at}: {cause}"))
                })
            })
        });
        checked.inspect_err(|violation| self.violation = Some(violation.clone()))
    }

    pub(super) fn summary(&self) -> Result<Simulated> {
        let (events, mut digest) =
            (Vec::from_iter(self.history.all_events()), blake3::Hasher::new());
        serde_json::to_writer(&mut digest, &events).map_err(Error::failed)?;
        let (digest, events) = (digest.finalize().to_string(), events.len() as u64);
        Ok(Simulated { digest, events, crashes: self.crashes, faults: self.faults.count() })
    }

    /// `None` if the action failed or was cut off, or its reply is to count as lost.
    async fn try_under_faults<T>(
        &mut self,
        action: &impl AsyncFn(&Self) -> Result<T, Failure>,
    ) -> Result<Option<T>> {
        self.contexts.iter_mut().for_each(Nodes::choose_front);
        let (victim, mut aftermath) = (self.faults.pick(self.contexts.len()), Aftermath::Nothing);
        let strike = async {
            loop {
                // Most work is over within a few turns, and some takes hundreds.
                give_way(self.random(2 << self.random(8))).await;
                aftermath = self.contexts[victim].strike();
                if self.plan.nodes == 1 || !matches!(aftermath, Aftermath::Nothing) {
                    break;
                }
                // Failover takes time, and more can go wrong meanwhile.
                tokio::time::sleep(Duration::from_millis(self.random(4000))).await;
            }
            if !matches!(aftermath, Aftermath::Crash(_)) {
                std::future::pending().await
            }
        };
        self.faults.set_active(true);
        let outcome = tokio::select! {
            biased;
            outcome = action(self) => outcome.ok(),
            () = strike => None,
        };
        self.clear_up(victim, aftermath).await?;
        Ok(outcome.filter(|_| self.random(8) > 0))
    }

    async fn try_without_faults<T>(
        &mut self,
        action: impl AsyncFn(&Self) -> Result<T, Failure>,
    ) -> Result<T, Failure> {
        for seconds in RECOVERY_SECONDS {
            self.restart_halted_nodes().await?;
            match action(self).await {
                Ok(outcome) => return Ok(outcome),
                Err(_) => tokio::time::sleep(Duration::from_secs(seconds)).await,
            }
        }
        action(self).await
    }

    /// Ends the brief faults, and starts the node that was struck again if need be.
    async fn clear_up(&mut self, victim: usize, aftermath: Aftermath) -> Result {
        let stopped = match aftermath {
            Aftermath::Nothing => None,
            Aftermath::Crash(node) => {
                self.crashes += 1;
                self.contexts[victim].runtimes[node].abort().await;
                Some(node)
            }
            Aftermath::HandOver(node, shutdown) => {
                shutdown.await.map_err(Error::failed)?.map(|()| Some(node))?
            }
        };
        self.faults.set_active(false);
        self.contexts.iter().for_each(|context| context.memory.mend());
        if let Some(node) = stopped {
            self.contexts[victim].restart(node).await?;
            self.connect(victim);
        }
        Ok(())
    }

    async fn restart_halted_nodes(&mut self) -> Result {
        for number in 0..self.contexts.len() {
            for node in self.contexts[number].halted() {
                self.contexts[number].runtimes[node].abort().await;
                self.contexts[number].restart(node).await?;
                self.connect(number);
            }
        }
        Ok(())
    }

    async fn run_until_quiet(&self) -> Result<(), Failure> {
        // Every clock first, so that no context sees another's events come from the future.
        for runtime in self.fronts() {
            runtime.move_clock(self.now).await?;
        }
        let commits =
            || self.unchecked.lock().iter().filter(|(_, it)| !it.events.is_empty()).count();
        for _ in 0..MOST_ROUNDS {
            let before = commits();
            for runtime in self.fronts() {
                runtime.advance_clock(self.now).await?;
            }
            for context in &self.contexts {
                context.wait_for_reports().await;
            }
            if commits() == before {
                return self.check_links();
            }
        }
        Err(format!("the contexts still cause events after {MOST_ROUNDS} rounds").into())
    }

    fn check_links(&self) -> Result<(), Failure> {
        let subscribers =
            self.contexts.iter().flat_map(|it| &it.runtimes).flat_map(|it| it.status().subscribers);
        let mut links = subscribers.filter(|it| it.kind == SubscriberKind::Upstream);
        let is_simulated = |name: &str| self.fronts().any(|runtime| runtime.name() == name);
        match links.find(|link| link.state == SubscriberState::Retrying && is_simulated(&link.name))
        {
            Some(link) => {
                Err(format!("`{}` cannot be reached: {:?}", link.name, link.error).into())
            }
            None => Ok(()),
        }
    }

    fn fronts(&self) -> impl Iterator<Item = &Runtime> {
        self.contexts.iter().map(Nodes::front)
    }

    /// Links the nodes of one context with those of the others, in both directions.
    fn connect(&self, number: usize) {
        let started = &self.contexts[number];
        for (followers, sources) in
            self.contexts.iter().flat_map(|it| [(it, started), (started, it)])
        {
            for follower in &followers.runtimes {
                let source = &sources.runtimes[self.faults.pick(sources.runtimes.len())];
                // This fails if the one context does not subscribe to the other.
                _ = follower.connect_feed(
                    source.name(),
                    Arc::new(FaultyFeed(source.feed(), self.faults.clone())),
                );
            }
        }
    }
}
