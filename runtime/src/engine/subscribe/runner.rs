//! The one loop of every subscriber: obey controls, take a step, back off after a failure, report.
//! Each commit wakes it, through `notify_on_commit` in `wiring/assembly.rs`.

use std::time::Duration;

use tokio::sync::oneshot;

use super::{Control, ControlRequest, Progress, SubscriberHandle};
use crate::engine::actor::{Backoff, Child, Retry, Worker};
use crate::engine::log::Committer;
use crate::engine::status::SubscriberState;
use crate::model::error::{Error, Result};

/// During an outage, a subscriber tries at least this often.
pub const OUTAGE_RETRY: Duration = Duration::from_secs(1);
/// An outage that ends before so many failures is not worth a warning.
const FAILURES_TO_WARN: u32 = 4;

/// The work of one kind of subscriber, which the runner drives. A transient error shows as
/// `retrying`, and any other as `stopped`. After either, the runner backs off and calls
/// [`step`](Self::step) again.
pub trait Consumer: Send + 'static {
    /// The longest wait between tries after a stop.
    const STOP_RETRY: Duration = Backoff::LONGEST;

    /// Reads the subscriber's checkpoint. No write of an earlier actor is under way by then.
    fn resume(&mut self) -> impl Future<Output = Result> + Send {
        async { Ok(()) }
    }

    fn control(&mut self, control: Control) -> impl Future<Output = Result> + Send;

    /// Makes the latest controls durable, before they are answered.
    fn save(&mut self) -> impl Future<Output = Result> + Send {
        async { Ok(()) }
    }

    /// Does a bounded amount of work.
    fn step(&mut self) -> impl Future<Output = Result<Stepped>> + Send;

    fn report(&self, progress: &mut Progress);

    /// Runs at a clean shutdown.
    fn stop(&mut self) -> impl Future<Output = Result> + Send {
        async { Ok(()) }
    }
}

/// Where a step has left a consumer.
#[derive(Clone, Copy, PartialEq)]
pub enum Stepped {
    /// The consumer has nothing to do until it is notified.
    Idle,
    /// It has more to do.
    Busy,
    /// It has more to do, and is not yet past the event that it last failed at.
    #[cfg(feature = "sinks")]
    Retracing,
    /// The consumer waits for a side task. Any earlier failure stays reported meanwhile.
    Waiting,
}

/// What a runner needs besides its consumer.
#[derive(Clone)]
pub struct RunnerSetup {
    pub handle: SubscriberHandle,
    pub committer: Committer,
    pub backoff: Backoff,
}

impl RunnerSetup {
    pub fn child<C: Consumer>(&self, make: impl Fn() -> C + Send + Sync + 'static) -> Child {
        let setup = self.clone();
        self.handle.child(move || Runner {
            consumer: make(),
            retry: setup.retry(),
            failure: None,
            settling: Vec::new(),
            setup: setup.clone(),
        })
    }

    pub(super) fn retry(&self) -> Retry {
        Retry::new(&self.backoff, &self.handle.mailbox.notifier)
    }
}

struct Runner<C> {
    setup: RunnerSetup,
    consumer: C,
    retry: Retry,
    /// The last step's error, until the consumer recovers.
    failure: Option<Error>,
    /// The callers that wait for the consumer to be idle.
    settling: Vec<oneshot::Sender<Result>>,
}

impl<C: Consumer> Worker for Runner<C> {
    type Message = ControlRequest;

    async fn start(&mut self) -> Result {
        self.setup.committer.barrier().await;
        self.consumer.resume().await
    }

    async fn handle(&mut self, requests: Vec<ControlRequest>) -> Result {
        if !requests.is_empty() {
            self.obey(requests).await;
        }
        if self.retry.is_waiting() {
            return Ok(());
        }
        self.setup.handle.status.begin_work();
        let stepped = self.consumer.step().await;
        match &stepped {
            Ok(Stepped::Idle | Stepped::Busy) => self.recover(),
            Ok(Stepped::Waiting) => return Ok(()),
            #[cfg(feature = "sinks")]
            Ok(Stepped::Retracing) => {}
            Err(error) => self.back_off(error),
        }
        self.report();
        match stepped {
            Ok(Stepped::Idle) => self.settle(Ok(())),
            Ok(_) => self.setup.handle.mailbox.notifier.notify(),
            // A transient error counts as settled, because an unreachable source has no events to
            // give.
            Err(error) => self.settle(if error.is_transient() { Ok(()) } else { Err(error) }),
        }
        Ok(())
    }

    async fn stop(&mut self) -> Result {
        self.consumer.stop().await
    }
}

impl<C: Consumer> Runner<C> {
    async fn obey(&mut self, requests: Vec<ControlRequest>) {
        let mut answers = Vec::new();
        for (control, answer) in requests {
            let outcome = self.consumer.control(control).await;
            if control == Control::Settle {
                self.settling.push(answer);
            } else {
                // A person has dealt with the failure, but a new feed is not known to work yet.
                self.failure.take_if(|_| outcome.is_ok() && control != Control::Reconnect);
                answers.push((outcome, answer));
            }
        }
        // The consumer tries a failed save again, so the controls may still take effect.
        let saved = self.consumer.save().await.map_err(|it| Error::OutcomeUnknown(it.to_string()));
        self.retry.reset();
        self.report();
        for (outcome, answer) in answers {
            _ = answer.send(outcome.and(saved.clone()));
        }
    }

    fn recover(&mut self) {
        if self.failure.take().is_some() && self.retry.failures() >= FAILURES_TO_WARN {
            tracing::info!("{} is back", self.setup.handle.status.title());
        }
        self.retry.reset();
    }

    fn back_off(&mut self, error: &Error) {
        self.retry.fail(if error.is_transient() { OUTAGE_RETRY } else { C::STOP_RETRY });
        let (failures, state) = (self.retry.failures(), state_after(error));
        let before = self.failure.replace(error.clone());
        let is_news = before.as_ref().map_or(SubscriberState::Retrying, state_after) != state;
        let title = self.setup.handle.status.title();
        if is_news && state == SubscriberState::Stopped {
            tracing::error!("{title} is {state}: {error}");
        } else if is_news || (failures >= FAILURES_TO_WARN && failures.is_power_of_two()) {
            tracing::warn!("{title} is {state}: {error}");
        }
    }

    fn report(&self) {
        let SubscriberHandle { status, log, .. } = &self.setup.handle;
        status.report(log.head(), |progress| {
            self.consumer.report(progress);
            if let Some(error) = &self.failure {
                progress.problem = Some((state_after(error), error.to_string()));
            }
        });
    }

    fn settle(&mut self, outcome: Result) {
        self.settling.drain(..).for_each(|answer| _ = answer.send(outcome.clone()));
    }
}

fn state_after(error: &Error) -> SubscriberState {
    if error.is_transient() { SubscriberState::Retrying } else { SubscriberState::Stopped }
}
