//! Sends the log to a sink, from wherever the sink says that it is.

use std::sync::Arc;
use std::time::Duration;

use super::{Mark, Sink, SinkPlan, SinkWiring};
use crate::engine::actor::{Child, Timer};
use crate::engine::log::erasures::Rounds;
use crate::engine::log::{Committer, Cursor};
use crate::engine::status::SubscriberKind;
use crate::engine::subscribe::backfill::Backfill;
use crate::engine::subscribe::order::{Order, backfills_for};
use crate::engine::subscribe::runner::{Consumer, Stepped};
use crate::engine::subscribe::stride::Stride;
use crate::engine::subscribe::{Control, Progress, RunnerSetup, SubscriberHandle};
use crate::model::error::{Error, Result};
use crate::model::recorded::Recorded;
use crate::schema::source::Sources;
use crate::store::record::{Head, Record};
use crate::store::{After, commits_of};

const EVENTS_A_SEND: u64 = 1024;
/// How often to check that the external system still has the events that it was sent.
const CHECK_INTERVAL: Duration = Duration::from_secs(5);

pub fn child(
    context: &'static str,
    plan: SinkPlan,
    all: &Sources,
    runner: &RunnerSetup,
) -> Result<Child> {
    let RunnerSetup { handle, committer, .. } = runner.clone();
    let cursor =
        |key| Arc::new(Cursor { log: handle.log.clone(), committer: committer.clone(), key });
    let wiring = SinkWiring {
        context,
        sources: plan.sources(all)?,
        cursor: cursor(handle.status.key()),
        history: cursor(format!("history/{}", handle.status.key())),
    };
    Ok(runner.child(move || SinkConsumer {
        sink: (plan.sink)(wiring.clone()),
        sources: Sources::joined(&wiring.sources),
        mark: None,
        reached: None,
        order: Order::default(),
        stride: Stride::new(EVENTS_A_SEND),
        next_check: Timer::new(&handle.mailbox.notifier),
        committer: committer.clone(),
        handle: handle.clone(),
    }))
}

struct SinkConsumer {
    handle: SubscriberHandle,
    committer: Committer,
    sink: Box<dyn Sink>,
    sources: Sources,
    /// `None` unless the sink is connected.
    mark: Option<Mark>,
    /// The offset that the sink was last known to be at.
    reached: Option<u64>,
    /// A SQL view takes events as any view does. A relay takes them as the log has them.
    order: Order,
    /// The stride outlasts a reconnection, which may set the mark further back.
    stride: Stride,
    next_check: Timer,
}

impl Consumer for SinkConsumer {
    async fn control(&mut self, control: Control) -> Result {
        match control {
            Control::Rebuild => self.rewind(0).await,
            Control::Replay(position) => self.rewind(position).await,
            other => other.unsupported(),
        }
    }

    async fn step(&mut self) -> Result<Stepped> {
        let must_check = !self.next_check.is_running();
        if must_check {
            self.next_check.set_after(CHECK_INTERVAL);
        }
        let mut mark = match self.mark.take() {
            Some(mark) if must_check => self.sink.check().await.map(|()| mark)?,
            Some(mark) => mark,
            None => self.connect().await?,
        };
        if mark.offset < self.handle.log.head().offset {
            let asked = self.stride.after(mark.offset);
            let events = self.read(mark.offset, asked as usize).await?;
            if self.follow_erasures(&events).await? {
                return Ok(Stepped::Busy);
            }
            let last = events.last().map_or(mark, Mark::at);
            if let Err(error) = self.sink.send(&events).await {
                let tried = mark.offset..last.offset.min(mark.offset + asked);
                return self.stride.narrow(tried, error).map(|()| Stepped::Retracing);
            }
            mark = last;
        }
        (self.mark, self.reached) = (Some(mark), Some(mark.offset));
        Ok(match self.stride.reach(mark.offset) {
            false => Stepped::Retracing,
            true if mark.offset < self.handle.log.head().offset => Stepped::Busy,
            true => Stepped::Idle,
        })
    }

    fn report(&self, progress: &mut Progress) {
        let Some(offset) = self.reached else { return };
        let is_behind = offset < self.handle.log.head().offset;
        progress.done = Some(Head { offset, position: 0 });
        progress.rebuilt = progress.rebuilt.and(is_behind.then_some(offset));
    }
}

impl SinkConsumer {
    fn is_a_view(&self) -> bool {
        self.handle.status.kind == SubscriberKind::Projection
    }

    async fn read(&mut self, offset: u64, limit: usize) -> Result<Vec<Recorded>> {
        if !self.is_a_view() {
            return self.handle.log.read(After::Offset(offset), limit).await;
        } else if self.order.is_log_order_after(offset) {
            return self.handle.log.read_commits(After::Offset(offset), limit).await;
        }
        let mut order = std::mem::take(&mut self.order);
        let read = self.handle.log.in_turn(move |log| {
            (order.events(log, offset, limit).and_then(|events| commits_of(events, limit)), order)
        });
        let page;
        (page, self.order) = read.await;
        page
    }

    /// Starts a SQL view afresh if it is about to pass an erasure that has changed its events. It
    /// tells whether it has.
    async fn follow_erasures(&mut self, next: &[Recorded]) -> Result<bool> {
        if !self.is_a_view() || !next.iter().any(Recorded::announces_erasure) {
            return Ok(false);
        }
        let (log, key) = (&self.handle.log, format!("redacted/{}", self.handle.status.key()));
        let round = log.in_turn(Rounds::read).await?.of(&self.sources);
        let is_stale = log.value(key.clone()).await?.unwrap_or(0) < round;
        if is_stale {
            self.rewind(0).await?;
            self.committer.write(vec![Record::put(key, &round)]).await?;
        }
        Ok(is_stale)
    }

    async fn connect(&mut self) -> Result<Mark> {
        if self.is_a_view() {
            let sources = self.sources.clone();
            let backfills =
                self.handle.log.look_up(move |log| backfills_for(&sources, log)).await?;
            if let Some(Backfill { origin, .. }) = backfills.iter().find(|it| it.is_open()) {
                return Err(Error::Unavailable(format!("it waits for the history of `{origin}`")));
            }
            self.order = Order::new(&backfills);
        }
        let mark = self.sink.connect().await?;
        let there = self.read(mark.offset.saturating_sub(1), 1).await?;
        if mark.offset > 0 && there.first().map(Mark::at) != Some(mark) {
            return Err(Error::Diverged(format!(
                "it was kept from another log, from events that a restore has taken back, or \
                 without earlier events of a type that it now takes; run `rebuild {}`",
                self.handle.status.name
            )));
        }
        self.reached = Some(mark.offset);
        Ok(mark)
    }

    async fn rewind(&mut self, position: u64) -> Result {
        let to = match self.handle.log.event_at_position(position).await? {
            Some(event) => Mark::at(&event),
            None if position == 0 => Mark::default(),
            None => return Err(Error::invalid("position", "is past the head of the log")),
        };
        self.mark = None;
        self.sink.rewind(to).await?;
        (self.reached, self.stride) = (Some(to.offset), Stride::new(EVENTS_A_SEND));
        self.handle.status.progress.update(|it| it.rebuilt = self.is_a_view().then_some(0));
        Ok(())
    }
}
