//! Runs one process on its timer. Ticks never overlap, and missed ones collapse into one.

use std::collections::{BTreeMap, BTreeSet};
use std::sync::Arc;
use std::time::Duration;

use futures_util::future::BoxFuture;
use futures_util::{FutureExt, StreamExt, stream};
use jiff::Timestamp;
use tokio::time::Instant;

use super::actor::{Child, Timer, Worker};
use super::domain_calls::DomainCalls;
use super::log::{Clock, Cursor};
use super::status::SubscriberState;
use super::subscribe::{Control, ControlRequest, RunnerSetup, SubscriberHandle};
use crate::model::caller::Caller;
use crate::model::error::{Error, Failure, Result};
use crate::model::json;
use crate::model::meta::Meta;
use crate::model::process::Tick;
use crate::model::query::{Freshness, Query, ViewPort, Wanted};
use crate::model::tenant::Tenant;

const TENANTS_AT_ONCE: usize = 16;
/// A century, which any clock can add.
const LONGEST_WAIT: Duration = Duration::from_hours(100 * 365 * 24);

/// The user's process, with its needs met.
pub type Run = Box<dyn Fn(Tick) -> BoxFuture<'static, Result<(), Failure>> + Send + Sync>;

pub struct ProcessSetup {
    pub run: Run,
    /// The views that it reads. It runs in each tenant that has rows in one of them.
    pub views: Vec<Arc<dyn ViewPort>>,
    pub interval: Duration,
    pub runner: RunnerSetup,
    pub clock: Clock,
    pub calls: DomainCalls,
}

impl ProcessSetup {
    pub fn child(self) -> Child {
        let (handle, setup) = (self.runner.handle.clone(), Arc::new(self));
        handle.child(move || Process {
            timer: Timer::new(&setup.runner.handle.mailbox.notifier),
            setup: setup.clone(),
            next_tick: Instant::now(),
            has_tenants: false,
            failing: BTreeMap::new(),
        })
    }

    async fn tenants(&self) -> Result<BTreeSet<Tenant>> {
        let mut tenants = BTreeSet::new();
        for view in &self.views {
            let query = Query { wanted: Wanted::Tenants, wait: Freshness::Any, caller: None };
            let answer = view.read(query).await?.unwrap_or_default();
            tenants.extend(json::read::<Vec<Tenant>>(answer.as_bytes())?);
        }
        Ok(tenants)
    }

    async fn run_in(&self, tenant: Tenant, now: Timestamp) -> Result {
        let RunnerSetup { handle, committer, .. } = &self.runner;
        let key = format!("cursor/{}", tenant.qualify(handle.status.name));
        let cursor =
            Arc::new(Cursor { log: handle.log.clone(), committer: committer.clone(), key });
        let tick = Tick { now, tenant: tenant.clone(), cursor };
        let run = self.calls.run(async { (self.run)(tick).await });
        let outcome = Caller::within(Caller::context(&tenant, Meta::none()), run).await;
        outcome.map_err(|error| match tenant.name() {
            Some(name) => Error::failed(format!("in the tenant {name:?}: {error}")),
            None => error,
        })
    }
}

struct Process {
    setup: Arc<ProcessSetup>,
    next_tick: Instant,
    /// Whether the last tick found a tenant other than the default one.
    has_tenants: bool,
    /// The tenants whose last run failed. Each backs off by itself, so the others keep their times.
    failing: BTreeMap<Tenant, Failing>,
    timer: Timer,
}

struct Failing {
    failures: u32,
    error: Error,
    retry_at: Instant,
}

impl Worker for Process {
    type Message = ControlRequest;

    async fn start(&mut self) -> Result {
        let SubscriberHandle { status, log, .. } = &self.setup.runner.handle;
        status.report(log.head(), |progress| progress.backlog = 0);
        if self.setup.clock.test_time().is_none() {
            // One tick at once stands for all that were missed while the context was down.
            self.timer.set_after(Duration::ZERO);
        }
        Ok(())
    }

    async fn handle(&mut self, requests: Vec<ControlRequest>) -> Result {
        for (control, answer) in requests {
            let outcome = match control {
                Control::Tick => self.run(true, BTreeSet::new()).await,
                // A tick that may have read the old rows has ended by now.
                Control::Erase => Ok(()),
                _ => control.unsupported(),
            };
            self.show_next_tick(self.setup.interval);
            _ = answer.send(outcome);
        }
        if self.timer.has_expired() {
            let now = Instant::now();
            let is_a_tick = self.next_tick <= now;
            if is_a_tick {
                self.next_tick = now + self.setup.interval.min(LONGEST_WAIT);
            }
            let waiting = self.failing.iter().filter(|it| it.1.retry_at > now);
            _ = self.run(is_a_tick, waiting.map(|it| it.0.clone()).collect()).await;
            let retry = self.failing.values().map(|it| it.retry_at).min();
            // With no other tenant to keep time for, a retry takes the place of the next tick.
            self.next_tick = retry.filter(|_| !self.has_tenants).unwrap_or(self.next_tick);
            let next = retry.map_or(self.next_tick, |retry| retry.min(self.next_tick));
            let wait = next.saturating_duration_since(Instant::now());
            self.show_next_tick(wait);
            self.timer.set_after(wait);
        }
        Ok(())
    }
}

impl Process {
    fn show_next_tick(&self, wait: Duration) {
        let next = self.setup.clock.now().checked_add(wait).ok();
        self.setup.runner.handle.status.progress.update(|progress| progress.next_tick = next);
    }

    /// Runs in the tenants that are failing, and at a tick in all others, but not in those that are
    /// `waiting` for their retry. It fails if any tenant is left failing.
    async fn run(&mut self, is_a_tick: bool, waiting: BTreeSet<Tenant>) -> Result {
        let setup = self.setup.clone();
        let (SubscriberHandle { status, log, .. }, now) = (&setup.runner.handle, setup.clock.now());
        status
            .progress
            .update(|it| (it.backlog, it.last_tick, it.next_tick) = (1, Some(now), None));
        status.begin_work();
        let mut due = BTreeSet::from_iter(self.failing.keys().cloned());
        let own = Tenant::default();
        if (due.remove(&own) || is_a_tick) && !waiting.contains(&own) {
            self.note(own.clone(), setup.run_in(own.clone(), now).await);
        }
        if is_a_tick {
            let tenants = setup.tenants().await;
            self.has_tenants = tenants.as_ref().is_ok_and(|it| !it.is_empty());
            match tenants {
                Ok(tenants) => due.extend(tenants),
                Err(_) if self.failing.contains_key(&own) => {}
                Err(error) => self.note(own, Err(error)),
            }
        }
        let runs = stream::iter(&due - &waiting)
            .map(|tenant| setup.run_in(tenant.clone(), now).map(|it| (tenant, it)));
        let mut runs = runs.buffer_unordered(TENANTS_AT_ONCE);
        while let Some((tenant, outcome)) = runs.next().await {
            self.note(tenant, outcome);
        }
        let error = self.failing.values().next().map(|it| &it.error);
        status.report(log.head(), |progress| {
            progress.backlog = 0;
            progress.problem = error.map(|it| (SubscriberState::Retrying, it.to_string()));
        });
        error.map_or(Ok(()), |error| {
            Err(Error::failed(format!("{} failed: {error}", status.title())))
        })
    }

    fn note(&mut self, tenant: Tenant, outcome: Result) {
        let failures = self.failing.remove(&tenant).map_or(0, |it| it.failures).saturating_add(1);
        if let Err(error) = outcome {
            let RunnerSetup { handle, backoff, .. } = &self.setup.runner;
            tracing::warn!("{} failed: {error}", handle.status.title());
            let retry_at = Instant::now() + backoff.after(failures);
            self.failing.insert(tenant, Failing { failures, error, retry_at });
        }
    }
}
