//! The actor that begins a round whenever erasures wait.

use std::sync::Arc;
use std::time::Duration;

use itertools::Itertools;

use super::Eraser;
use crate::engine::actor::{Child, Tasks, Timer};
use crate::engine::log::erasures::Requested;
use crate::engine::subscribe::{
    Consumer, Control, Progress, RunnerSetup, Stepped, SubscriberStatus,
};
use crate::model::error::Result;
use crate::store::Storage;

/// A round takes so many of the requests that were made of this context.
const MOST_REQUESTS: usize = 10_000;
/// How often to look for requests that other nodes have written.
const POLL_INTERVAL: Duration = Duration::from_secs(1);
/// A round begins once no request has come for this long, so that those of one batch share it.
const QUIET: Duration = Duration::from_millis(100);
const MOST_WAITS: usize = 50;

pub fn child(eraser: Eraser, runner: &RunnerSetup) -> Child {
    let (eraser, handle) = (Arc::new(eraser), runner.handle.clone());
    runner.child(move || EraserConsumer {
        eraser: eraser.clone(),
        status: handle.status.clone(),
        round: Tasks::new(&handle.mailbox.notifier),
        is_running: false,
        waiting: 0,
        poll: Timer::new(&handle.mailbox.notifier),
    })
}

struct EraserConsumer {
    eraser: Arc<Eraser>,
    status: Arc<SubscriberStatus>,
    round: Tasks<Result>,
    is_running: bool,
    waiting: u64,
    poll: Timer,
}

impl Consumer for EraserConsumer {
    async fn control(&mut self, control: Control) -> Result {
        if control == Control::Settle { Ok(()) } else { control.unsupported() }
    }

    async fn step(&mut self) -> Result<Stepped> {
        if let Some(outcome) = self.round.finished().pop() {
            self.is_running = false;
            outcome?;
        }
        if !self.is_running {
            let requests = self.eraser.log.look_up(next_requests).await?;
            self.waiting = requests.len() as u64;
            if requests.is_empty() {
                if self.eraser.placement()?.is_shared() {
                    self.poll.set_after(POLL_INTERVAL);
                }
                return Ok(Stepped::Idle);
            }
            self.round.spawn(gather_and_run(self.eraser.clone(), requests));
            self.is_running = true;
        }
        // A long round is no stall.
        self.status.progress.update(|it| (it.backlog, it.waiting_since) = (self.waiting, None));
        Ok(Stepped::Waiting)
    }

    fn report(&self, progress: &mut Progress) {
        progress.backlog = self.waiting;
    }
}

async fn gather_and_run(eraser: Arc<Eraser>, mut requests: Vec<Requested>) -> Result {
    for _ in 0..MOST_WAITS {
        tokio::time::sleep(QUIET).await;
        let before = std::mem::replace(&mut requests, eraser.log.in_turn(next_requests).await?);
        if before.len() == requests.len() {
            break;
        }
    }
    eraser.run_round(requests).await
}

/// It has all that other contexts have announced, so that each of their rounds is followed whole.
fn next_requests(log: &dyn Storage) -> Result<Vec<Requested>> {
    let mut own = 0;
    let fits = |request: &Requested| {
        own += usize::from(request.from.is_none());
        request.from.is_some() || own <= MOST_REQUESTS
    };
    Requested::all(log).filter_ok(fits).collect()
}
