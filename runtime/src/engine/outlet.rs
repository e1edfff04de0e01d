//! The actor that feeds events to another system, in order, and waits out its absence.

use std::sync::Arc;
use std::time::Duration;

use futures_util::future::BoxFuture;
use serde::{Deserialize, Serialize};
use tokio::sync::oneshot;

use super::actor::{Child, Mailbox, Tasks, Worker};
use super::context::Context;
use super::core::Core;
use super::directory::Directory;
use super::process::Cursor;
use super::source::{EventType, Sources};
use super::status::{Gauge, SubscriberKind, SubscriberState};
use crate::model::error::{Error, Result};
use crate::model::event::EventId;
use crate::model::process::CursorPort;
use crate::model::recorded::Recorded;
use crate::store::After;
use crate::store::record::Head;

const EVENTS_A_SEND: usize = 1024;
/// A system that is away is tried at least this often.
const LONGEST_WAIT: Duration = Duration::from_secs(2);

/// How far into the log a sink has come.
#[derive(Debug, Clone, Copy, Default, PartialEq, Serialize, Deserialize)]
pub(crate) struct Mark {
    pub offset: u64,
    /// The event there, which tells whether the log is still the same one.
    pub last: Option<EventId>,
}

impl Mark {
    pub fn at(event: &Recorded) -> Self {
        Self { offset: event.offset, last: Some(event.event_id) }
    }
}

/// The seam to another system. A transient error is an outage; any other is an event's fault.
pub(crate) trait Sink: Send {
    /// Connects anew, at the start and after any error, and tells how far it has come.
    fn connect(&mut self) -> BoxFuture<'_, Result<Mark>>;

    /// Takes the events after its mark, of which it may want none.
    fn send<'a>(&'a mut self, events: &'a [Recorded]) -> BoxFuture<'a, Result>;

    fn rewind(&mut self, to: Mark) -> BoxFuture<'_, Result>;
}

/// What a sink has of its context.
#[derive(Clone)]
pub(crate) struct Wiring {
    pub context: &'static str,
    /// For each of the plan's `events`.
    pub sources: Vec<Sources>,
    pub cursor: Arc<dyn CursorPort>,
}

type MakeSink = Box<dyn Fn(Wiring) -> Box<dyn Sink> + Send + Sync>;

pub(crate) struct OutletPlan {
    pub name: &'static str,
    pub kind: SubscriberKind,
    pub events: Vec<EventType>,
    /// What the nodes of a context must agree on.
    pub recipe: String,
    pub sink: MakeSink,
}

impl OutletPlan {
    pub(super) fn sources(&self, all: &Sources) -> Result<Vec<Sources>> {
        let title = format!("the {} `{}`", self.kind, self.name);
        self.events.iter().map(|event| all.of(*event, &title)).collect()
    }
}

impl Context {
    pub(crate) fn outlet(mut self, plan: OutletPlan) -> Self {
        self.take_name(
            if plan.kind == SubscriberKind::Relay { "relay" } else { "view" },
            plan.name,
        );
        self.outlets.push(plan);
        self
    }
}

/// A position to go back to.
type Rewind = (u64, oneshot::Sender<Result>);

pub(super) struct Outlet {
    core: Arc<Core>,
    pub gauge: Arc<Gauge>,
    pub mailbox: Mailbox<Rewind>,
    wiring: Wiring,
    sink: MakeSink,
}

impl Outlet {
    pub fn new(Directory { core, sources, .. }: &Directory, plan: OutletPlan) -> Result<Arc<Self>> {
        let gauge = Gauge::new(plan.name, plan.kind, Some(Head::default()));
        let cursor = Cursor::new(core, gauge.role());
        let wiring = Wiring { context: core.name, sources: plan.sources(sources)?, cursor };
        let (core, mailbox) = (core.clone(), Mailbox::default());
        Ok(Arc::new(Self { core, gauge, mailbox, wiring, sink: plan.sink }))
    }

    pub async fn rewind(&self, position: u64) -> Result {
        self.mailbox.ask(|answer| (position, answer)).await
    }

    pub fn child(self: &Arc<Self>) -> Child {
        let outlet = self.clone();
        self.gauge.watch_over(Child::new(self.gauge.title(), &self.mailbox, move || Feeder {
            sink: (outlet.sink)(outlet.wiring.clone()),
            outlet: outlet.clone(),
            mark: None,
            stride: EVENTS_A_SEND,
            failures: 0,
            pause: None,
        }))
    }
}

struct Feeder {
    outlet: Arc<Outlet>,
    sink: Box<dyn Sink>,
    /// `None` until it is connected.
    mark: Option<Mark>,
    /// How many events to send at once. It narrows round a failure.
    stride: usize,
    failures: u32,
    pause: Option<Tasks<()>>,
}

impl Worker for Feeder {
    type Message = Rewind;

    async fn handle(&mut self, rewinds: Vec<Rewind>) -> Result {
        for (position, answer) in rewinds {
            let _the_caller_may_have_left = answer.send(self.rewind(position).await);
        }
        if self.pause.as_mut().map(Tasks::finished).transpose()?.is_some_and(|it| it.is_empty()) {
            return Ok(());
        }
        self.pause = None;
        self.outlet.gauge.has_work();
        match self.feed().await {
            Ok(mark) => self.go_on(mark),
            Err(error) => self.fall_back(error),
        }
        Ok(())
    }
}

impl Feeder {
    async fn feed(&mut self) -> Result<Mark> {
        let mark = match self.mark.take() {
            Some(mark) => mark,
            None => self.connect().await?,
        };
        let core = &self.outlet.core;
        if mark.offset >= core.head().offset {
            return Ok(mark);
        }
        let events = core.read(After::Offset(mark.offset), self.stride).await?;
        self.stride = events.len().max(1);
        self.sink.send(&events).await?;
        self.stride = EVENTS_A_SEND.min(self.stride * 8);
        Ok(events.last().map_or(mark, Mark::at))
    }

    async fn connect(&mut self) -> Result<Mark> {
        let (mark, Outlet { core, gauge, .. }) = (self.sink.connect().await?, &*self.outlet);
        let there = core.read(After::Offset(mark.offset.saturating_sub(1)), 1).await?;
        if mark.offset > 0 && there.first().map(Mark::at) != Some(mark) {
            return Err(Error::Diverged(format!(
                "it was kept from another log, or from events that a restore has taken back; \
                 run `rebuild {}`",
                gauge.name
            )));
        }
        gauge.reading.update(|it| it.done = Some(Head { offset: mark.offset, position: 0 }));
        Ok(mark)
    }

    async fn rewind(&mut self, position: u64) -> Result {
        let (core, mut to) = (&self.outlet.core, Mark::default());
        if position > 0 {
            let found = core.read(After::Position(position - 1), 1).await?;
            let past = || Error::invalid("position", "is past the head of the log");
            to = found.first().map(Mark::at).ok_or_else(past)?;
        }
        (self.mark, self.pause) = (None, None);
        self.sink.rewind(to).await?;
        self.go_on(to);
        self.mark = None;
        let is_a_view = self.outlet.gauge.kind == SubscriberKind::Projection;
        self.outlet.gauge.reading.update(|reading| reading.rebuilt = is_a_view.then_some(0));
        Ok(())
    }

    fn go_on(&mut self, mark: Mark) {
        (self.mark, self.failures) = (Some(mark), 0);
        let Outlet { core, gauge, mailbox, .. } = &*self.outlet;
        let is_behind = mark.offset < core.head().offset;
        gauge.report(core.head(), |reading| {
            reading.done = Some(Head { offset: mark.offset, position: 0 });
            reading.rebuilt = reading.rebuilt.and(is_behind.then_some(mark.offset));
        });
        if is_behind {
            mailbox.bell.ring();
        }
    }

    fn fall_back(&mut self, error: Error) {
        let Outlet { core, gauge, mailbox, .. } = &*self.outlet;
        if !error.is_transient() && self.stride > 1 {
            self.stride = self.stride.div_ceil(16);
            return mailbox.bell.ring();
        }
        self.failures = self.failures.saturating_add(1);
        let wait = core.settings.backoff(self.failures);
        let (state, wait) = match error.is_transient() {
            true => (SubscriberState::Retrying, wait.min(LONGEST_WAIT)),
            false => (SubscriberState::Stopped, wait),
        };
        if self.failures.is_power_of_two() {
            tracing::warn!("{} is {state}: {error}", gauge.title());
        }
        gauge.trouble(state, error);
        self.pause.insert(Tasks::new(&mailbox.bell)).spawn(tokio::time::sleep(wait));
    }
}
