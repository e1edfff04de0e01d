//! Waiting for a context to fall quiet, and moving its test clock.

use jiff::Timestamp;

use super::{Runtime, Scheduled};
use crate::engine::cluster::Errand;
use crate::engine::status::{Gauge, SubscriberKind};
use crate::engine::upstream::{Inlet, Message};
use crate::model::error::{Error, Result};

/// Processes that still cause events after so many ticks at one instant never will stop.
const MOST_ROUNDS: usize = 10_000;

impl Runtime {
    /// Waits until every subscriber has finished with every event, those that they cause and
    /// those of the upstreams that can be reached included. It fails if one stops or stalls.
    pub async fn settle(&self) -> Result {
        loop {
            let head = self.0.core.latest_head().await?;
            let (inlets, others): (Vec<_>, Vec<_>) =
                self.0.gauges.iter().partition(|gauge| self.inlet_of(gauge).is_some());
            for gauge in inlets.into_iter().chain(others) {
                self.settle_one(gauge).await?;
            }
            if self.0.core.latest_head().await? == head {
                return Ok(());
            }
        }
    }

    /// Moves the test clock forward to `instant`. It lets the context settle, and then runs the
    /// processes that are due until none of them causes an event.
    pub async fn advance_clock(&self, instant: Timestamp) -> Result {
        let (core, mut last_ticks) = (&self.0.core, self.0.last_ticks.lock().await);
        core.move_clock(instant).await?;
        self.settle().await?;
        let now = core.clock.now();
        let mut due: Vec<_> = self.0.processes.iter().collect();
        due.retain(|process| {
            let waited = |last: Timestamp| now.duration_since(last).unsigned_abs();
            let last = last_ticks.get(process.gauge.name);
            last.is_none_or(|last| *last == now || waited(*last) >= process.interval)
        });
        for _ in 0..MOST_ROUNDS {
            let head = core.head();
            for process in &due {
                self.tick(process).await?;
                last_ticks.insert(process.gauge.name, now);
                self.settle().await?;
            }
            if core.head() == head {
                return Ok(());
            }
        }
        Err(Error::failed(format!(
            "processes still cause events after {MOST_ROUNDS} ticks at {now}"
        )))
    }

    /// Moves the test clock, and runs nothing.
    #[cfg(feature = "simulator")]
    pub(crate) async fn move_clock(&self, instant: Timestamp) -> Result {
        self.0.core.move_clock(instant).await
    }

    pub(super) async fn tick(&self, process: &Scheduled) -> Result {
        let errand = || Errand::Tick(process.gauge.name.into());
        self.0.core.at_owner(&process.gauge, errand, || process.mailbox.ask(|answer| answer)).await
    }

    pub(super) async fn settle_one(&self, gauge: &Gauge) -> Result {
        if gauge.kind == SubscriberKind::Process {
            return Ok(());
        }
        let here = || async {
            match self.inlet_of(gauge) {
                Some(inlet) => inlet.mailbox.ask(Message::CatchUp).await,
                None => self.wait_for(gauge).await,
            }
        };
        self.0.core.at_owner(gauge, || Errand::Settle(gauge.role()), here).await
    }

    fn inlet_of(&self, gauge: &Gauge) -> Option<&Inlet> {
        self.0.inlets.values().find(|inlet| std::ptr::eq(&*inlet.gauge, gauge))
    }

    async fn wait_for(&self, gauge: &Gauge) -> Result {
        let (core, head) = (&self.0.core, self.0.core.latest_head().await?);
        loop {
            let reading = gauge.reading.get();
            if reading.lag(head) == 0 && reading.rebuilt.is_none() {
                return Ok(());
            } else if let Some(cause) = reading.stopped() {
                return Err(Error::failed(format!("{} has stopped: {cause}", gauge.title())));
            }
            let moved = gauge.reading.until(|next| {
                (next.lag(head), next.rebuilt) != (reading.lag(head), reading.rebuilt)
                    || next.stopped().is_some()
            });
            if tokio::time::timeout(core.settings.stalled_after, moved).await.is_err() {
                let cause =
                    gauge.describe(core, head).error.unwrap_or("it makes no progress".into());
                return Err(Error::Unavailable(format!("{} has stalled: {cause}", gauge.title())));
            }
        }
    }
}
