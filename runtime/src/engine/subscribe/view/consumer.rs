//! Keeps a view's served table up to date, and builds its replacement during a rebuild.

use std::sync::Arc;

use super::served::Tables;
use super::{Generation, Projector, ServedView};
use crate::engine::actor::{Backoff, Child, Retry};
use crate::engine::log::erasures::Rounds;
use crate::engine::status::SubscriberState;
use crate::engine::subscribe::backfill::Backfill;
use crate::engine::subscribe::order::backfills_for;
use crate::engine::subscribe::runner::{Consumer, Stepped};
use crate::engine::subscribe::{Control, Progress, RunnerSetup};
use crate::model::error::{Error, Result};
use crate::store::{After, DerivedTable};

pub fn child(view: Arc<ServedView>, runner: &RunnerSetup) -> Child {
    let setup = runner.clone();
    runner.child(move || ViewConsumer {
        view: view.clone(),
        live: None,
        next: None,
        build_failure: None,
        build_retry: setup.retry(),
    })
}

struct ViewConsumer {
    view: Arc<ServedView>,
    /// A projector is dropped after an error, because its last write may have gone through.
    live: Option<Projector>,
    next: Option<Projector>,
    /// A build backs off apart from the runner, so that it never holds up the served rows.
    build_failure: Option<Error>,
    build_retry: Retry,
}

impl Consumer for ViewConsumer {
    async fn control(&mut self, control: Control) -> Result {
        let (log, plan) = (&self.view.handle.log, self.view.plan.clone());
        let must_build = match control {
            Control::Rebuild => !self.is_building(),
            Control::Erase => {
                let newest = self.view.tables(|it| it.next.as_ref().unwrap_or(&it.served).round);
                newest < log.in_turn(Rounds::read).await?.of(&plan.sources())
            }
            other => return other.unsupported(),
        };
        if must_build {
            let next = log.blocking(move |log| Generation::next(log, &plan)).await?;
            (self.view.tables.write().next, self.next) = (Some(next), None);
        }
        Ok(())
    }

    async fn step(&mut self) -> Result<Stepped> {
        let until = self.view.handle.log.head().offset;
        if self.is_live() {
            match self.keep_served(until).await {
                // The error may come from rows that earlier code wrote. Stop updating the served
                // table, and let the rebuild replace it.
                Err(error) if self.is_building() && !error.is_transient() => {
                    self.view.tables.write().served.is_ours = false
                }
                kept => kept?,
            }
        }
        if !self.build_retry.is_waiting() {
            self.build_failure = self.build(until).await.err();
            if let Some(error) = &self.build_failure {
                let (name, wait) = (self.view.plan.name, self.build_retry.fail(Backoff::LONGEST));
                tracing::warn!("building the view `{name}` goes on in {wait:?}: {error}");
            }
        }
        let is_behind =
            self.is_live() && self.live.as_ref().is_none_or(|it| it.done.offset < until);
        let can_build = self.is_building() && self.build_failure.is_none();
        Ok(if is_behind || can_build { Stepped::Busy } else { Stepped::Idle })
    }

    fn report(&self, progress: &mut Progress) {
        let [live, next] = [&self.live, &self.next].map(|it| it.as_ref().map(|it| it.done));
        let (done, state) = match self.is_live() {
            true => (live, SubscriberState::Retrying),
            false => (next, SubscriberState::Stopped),
        };
        let rebuilt = next.map(|next| next.offset).or(progress.rebuilt).unwrap_or(0);
        progress.done = done.or(progress.done);
        progress.rebuilt = self.is_building().then_some(rebuilt);
        progress.problem = self.build_failure.as_ref().map(|error| (state, error.to_string()));
    }
}

impl ViewConsumer {
    fn is_live(&self) -> bool {
        self.view.tables(|tables| tables.served.is_ours)
    }

    fn is_building(&self) -> bool {
        self.view.tables(|tables| tables.next.is_some())
    }

    async fn keep_served(&mut self, until: u64) -> Result {
        let view = &self.view;
        let (table, is_complete) =
            view.tables(|it| (it.served.table.clone(), it.served.layout.is_some()));
        let live = advance(view, self.live.take(), table, true, until).await?;
        if self.live.insert(live).done.offset >= until && !is_complete {
            let (mut served, plan) = (view.tables(|it| it.served.clone()), view.plan.clone());
            let completed =
                view.handle.log.look_up(move |_| served.complete(&plan).map(|()| served));
            let served = completed.await?;
            view.tables.write().served = served;
        }
        Ok(())
    }

    /// Builds some more of the next generation, and serves it once it has caught up.
    async fn build(&mut self, until: u64) -> Result {
        let Some(mut next) = self.view.tables(|tables| tables.next.clone()) else { return Ok(()) };
        let projector =
            advance(&self.view, self.next.take(), next.table.clone(), false, until).await?;
        if projector.done.offset < until {
            self.next = Some(projector);
            return Ok(());
        }
        // If the switch fails, the next step opens whichever table is served by then.
        self.live = None;
        let (log, plan) = (&self.view.handle.log, self.view.plan.clone());
        // Durable first, so that a crash finds one of the two generations whole.
        let saved = log.blocking(move |_| {
            next.complete(&plan).and_then(|()| next.table.save()).map(|()| next)
        });
        let (served, gate) = (saved.await?, self.view.writes.gate.write().await);
        let old = self.view.replace(Tables { served, next: None });
        drop(gate);
        tracing::info!("the view `{}` has been built again", self.view.plan.name);
        // In a store that nodes share, another program may still serve its own table.
        if !log.threads.is_remote()
            || Generation::is_ours(&old.served.name, &self.view.plan) == Some(true)
        {
            log.blocking(move |log| log.keep_tables(&|name| name != old.served.name)).await?;
        }
        self.live = Some(projector);
        self.build_retry.reset();
        Ok(())
    }
}

/// Writes some more of `table`, with the projector that was `kept` or else a new one.
async fn advance(
    view: &ServedView,
    kept: Option<Projector>,
    table: Arc<dyn DerivedTable>,
    is_served: bool,
    until: u64,
) -> Result<Projector> {
    let log = &view.handle.log;
    let mut projector = match kept {
        Some(projector) => projector,
        None => {
            let plan = view.plan.clone();
            let opened = log.look_up(move |_| Projector::open(plan, table)).await?;
            if is_served {
                // A write that timed out, or another node's, may have landed unseen.
                let _gate = view.writes.gate.write().await;
                view.writes.forget();
            }
            opened
        }
    };
    projector.writes = is_served.then(|| view.writes.clone());
    if projector.done.offset >= until {
        return Ok(projector);
    }
    if projector.done.offset == 0 && awaits_backfill(view).await? {
        tokio::time::sleep(Backfill::POLL).await;
        return Ok(projector);
    }
    let (is_brief, storage) =
        (log.is_near_head(After::Offset(projector.done.offset)), log.storage.clone());
    let gate = if is_served { Some(view.writes.gate.clone().write_owned().await) } else { None };
    let advance = move || (projector.advance(&*storage, until).map(|()| projector), gate).0;
    log.threads.run_unless(is_brief, advance).await
}

/// Whether events that belong early in the view's order are still to come.
async fn awaits_backfill(view: &ServedView) -> Result<bool> {
    let (log, sources) = (&view.handle.log, view.plan.sources());
    if sources.upstreams().is_empty() {
        return Ok(false);
    }
    if let Some(following) = &view.following
        && following.has_new_backfills(log).await?
    {
        return Ok(true);
    }
    let is_under_way = log.look_up(move |log| {
        Ok(backfills_for(&sources, log)?.iter().any(|backfill| !backfill.is_whole_in(log)))
    });
    is_under_way.await
}
