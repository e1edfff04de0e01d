//! Waiting for a context to fall quiet, and moving its test clock.

use jiff::Timestamp;

use super::Runtime;
use crate::engine::status::SubscriberKind;
use crate::engine::subscribe::Control;
use crate::model::error::{Error, Result};

/// Processes that still cause events after so many ticks at one instant never will stop.
const MOST_ROUNDS: usize = 10_000;

impl Runtime {
    /// Waits until every subscriber has finished with every event, those that they cause and
    /// those of the upstreams that can be reached included. It fails if one stops or stalls.
    pub async fn settle(&self) -> Result {
        // The ingestors and then the eraser go first, because they bring work for the others.
        let mut subscribers = Vec::from_iter(&self.0.subscribers);
        subscribers.retain(|it| it.status.kind != SubscriberKind::Process);
        subscribers.sort_by_key(|it| (!it.is_ingestor(), !it.is_eraser()));
        loop {
            let head = self.log().latest_head().await?;
            for subscriber in &subscribers {
                self.0.services.placement.control(subscriber, Control::Settle).await?;
            }
            if self.log().latest_head().await? == head {
                return Ok(());
            }
        }
    }

    /// Moves the test clock forward to `instant`. It lets the context settle, and then runs the
    /// processes that are due until none of them causes an event.
    pub async fn advance_clock(&self, instant: Timestamp) -> Result {
        let mut last_ticks = self.0.last_ticks.lock().await;
        self.move_clock(instant).await?;
        self.settle().await?;
        // A simulated node may be skewed, and the schedule is not.
        let now = self.0.services.clock.test_time().unwrap_or(instant);
        let mut due: Vec<_> = self.0.processes.iter().collect();
        due.retain(|process| {
            let waited = |last: Timestamp| now.duration_since(last).unsigned_abs();
            let last = last_ticks.get(process.handle.status.name);
            last.is_none_or(|last| *last == now || waited(*last) >= process.interval)
        });
        for _ in 0..MOST_ROUNDS {
            let head = self.log().head();
            for process in &due {
                self.0.services.placement.control(&process.handle, Control::Tick).await?;
                last_ticks.insert(process.handle.status.name, now);
                self.settle().await?;
            }
            if self.log().head() == head {
                return Ok(());
            }
        }
        Err(Error::failed(format!(
            "processes still cause events after {MOST_ROUNDS} ticks at {now}"
        )))
    }

    /// Moves the test clock, and runs nothing.
    pub(crate) async fn move_clock(&self, instant: Timestamp) -> Result {
        let services = &self.0.services;
        services.clock.refresh(&services.log).await?;
        services.clock.advance(instant, &services.committer).await?;
        services.placement.share_clock().await
    }
}
