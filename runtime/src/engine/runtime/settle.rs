//! Waiting for a context to fall quiet, and moving its test clock.

use jiff::Timestamp;

use super::Runtime;
use crate::engine::status::{Gauge, SubscriberKind};
use crate::engine::upstream::Message;
use crate::model::error::{Error, Result};

/// Processes that still cause events after so many ticks at one instant never will stop.
const MOST_ROUNDS: usize = 10_000;

impl Runtime {
    /// Waits until every subscriber has finished with every event, those that they cause and
    /// those of the upstreams that can be reached included. It fails if one stops or stalls.
    pub async fn settle(&self) -> Result {
        loop {
            let head = self.0.core.head();
            for upstream in self.0.upstreams.values() {
                upstream.mailbox.ask(Message::CatchUp).await?;
            }
            let follows_the_log = |gauge: &&std::sync::Arc<Gauge>| {
                !matches!(gauge.kind, SubscriberKind::Process | SubscriberKind::Upstream)
            };
            for gauge in self.0.gauges.iter().filter(follows_the_log) {
                self.wait_for(gauge).await?;
            }
            if self.0.core.head() == head {
                return Ok(());
            }
        }
    }

    /// Moves the test clock forward to `instant`. It lets the context settle, and then runs the
    /// processes that are due until none of them causes an event.
    pub async fn advance_clock(&self, instant: Timestamp) -> Result {
        let (core, mut processes) = (&self.0.core, self.0.processes.lock().await);
        core.move_clock(instant).await?;
        self.settle().await?;
        let now = core.clock.now();
        let mut due: Vec<_> = processes.iter_mut().collect();
        due.retain(|process| {
            let waited = |last: Timestamp| now.duration_since(last).unsigned_abs();
            process.last_tick.is_none_or(|last| last == now || waited(last) >= process.interval)
        });
        for _ in 0..MOST_ROUNDS {
            let head = core.head();
            for process in &mut due {
                process.mailbox.ask(|answer| answer).await?;
                process.last_tick = Some(now);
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

    async fn wait_for(&self, gauge: &Gauge) -> Result {
        let (core, head) = (&self.0.core, self.0.core.head());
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
