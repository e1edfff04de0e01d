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
        core.clock.advance(instant, |note| core.committer.write(note)).await?;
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

    async fn wait_for(&self, gauge: &Gauge) -> Result {
        let (core, mut readings) = (&self.0.core, gauge.reading.subscribe());
        let head = core.head();
        loop {
            let reading = readings.borrow_and_update().clone();
            if reading.lag(head) == 0 {
                return Ok(());
            } else if let Some(cause) = reading.stopped() {
                return Err(Error::failed(format!("{} has stopped: {cause}", gauge.title())));
            }
            let moved = readings
                .wait_for(|next| next.lag(head) != reading.lag(head) || next.stopped().is_some());
            if tokio::time::timeout(core.settings.stalled_after, async { moved.await.is_ok() })
                .await
                .is_err()
            {
                let cause =
                    gauge.describe(core, head).error.unwrap_or("it makes no progress".into());
                return Err(Error::Unavailable(format!("{} has stalled: {cause}", gauge.title())));
            }
        }
    }
}
