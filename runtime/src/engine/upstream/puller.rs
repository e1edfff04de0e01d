//! The actor that pulls from another log, and waits out its absence.

use std::sync::Arc;
use std::time::Duration;

use futures_util::future::BoxFuture;
use tokio::sync::oneshot;

use crate::engine::actor::{Child, Mailbox, Tasks, Worker};
use crate::engine::core::Core;
use crate::engine::status::{Gauge, SubscriberKind, SubscriberState};
use crate::model::error::{Error, Result};

/// An upstream that is away is tried at least this often.
const LONGEST_WAIT: Duration = Duration::from_secs(1);
/// An upstream that is away for less than these tries is not worth a warning.
const FAILURES_TO_WARN: u32 = 3;

pub enum Message {
    /// The feed has been set.
    Connected,
    /// Answer once all that the upstream has now is copied, or it cannot be reached.
    CatchUp(oneshot::Sender<Result>),
    /// Accept the upstream's history as it now is.
    Rejoin(oneshot::Sender<Result>),
}

/// The part in which a subscription and a replica differ.
pub trait Copier: Send + 'static {
    type Pulled: Send + 'static;

    /// Finds out from the local log how far it has come.
    fn resume(&mut self) -> impl Future<Output = Result> + Send;

    /// It fails if there is nowhere to pull from yet.
    fn pull(&self, wait: bool) -> Result<BoxFuture<'static, Result<Self::Pulled>>>;

    /// Stores what was pulled, and gives the lag that is left.
    fn copy(&mut self, pulled: Self::Pulled) -> impl Future<Output = Result<u64>> + Send;

    /// What a person should know, although copying goes on.
    fn remark(&self) -> Option<String> {
        None
    }

    fn rejoin(&mut self) -> impl Future<Output = Result> + Send;
}

#[derive(Clone)]
pub struct Inlet {
    pub gauge: Arc<Gauge>,
    pub mailbox: Mailbox<Message>,
}

impl Inlet {
    pub fn new(name: &'static str, kind: SubscriberKind) -> Self {
        Self { gauge: Gauge::new(name, kind, None), mailbox: Mailbox::default() }
    }

    pub fn child<C: Copier>(
        &self,
        core: &Arc<Core>,
        copier: impl Fn() -> C + Send + Sync + 'static,
    ) -> Child {
        let (inlet, core) = (self.clone(), core.clone());
        self.gauge.watch_over(Child::new(self.gauge.title(), &self.mailbox, move || Puller {
            core: core.clone(),
            gauge: inlet.gauge.clone(),
            copier: copier(),
            failures: 0,
            pulls: Tasks::new(&inlet.mailbox.bell),
            catching_up: Vec::new(),
        }))
    }
}

struct Puller<C: Copier> {
    core: Arc<Core>,
    gauge: Arc<Gauge>,
    copier: C,
    failures: u32,
    pulls: Tasks<Result<C::Pulled>>,
    catching_up: Vec<oneshot::Sender<Result>>,
}

impl<C: Copier> Worker for Puller<C> {
    type Message = Message;

    async fn start(&mut self) -> Result {
        // An earlier incarnation may have copies under way.
        self.core.committer.barrier().await;
        self.copier.resume().await?;
        self.pull(false);
        Ok(())
    }

    async fn handle(&mut self, messages: Vec<Message>) -> Result {
        if let Some(pulled) = self.pulls.finished()?.pop() {
            let copied = async { self.copier.copy(pulled?).await }.await;
            self.report(&copied);
            self.pull(copied == Ok(0));
        }
        for message in messages {
            match message {
                Message::Connected => {}
                Message::CatchUp(answer) => self.catching_up.push(answer),
                Message::Rejoin(answer) => {
                    let rejoined = self.copier.rejoin().await;
                    if rejoined.is_ok() {
                        self.gauge.report(self.core.head(), |reading| reading.backlog = 1);
                    }
                    let _the_caller_may_have_left = answer.send(rejoined);
                }
            }
            self.failures = 0;
            self.pull(false);
        }
        Ok(())
    }
}

impl<C: Copier> Puller<C> {
    /// Starts the next pull, in place of any that is under way.
    fn pull(&mut self, wait: bool) {
        let pause = (self.failures > 0).then(|| self.core.settings.backoff(self.failures));
        self.pulls.cancel();
        let pull = match self.copier.pull(wait) {
            Ok(pull) => pull,
            Err(cause) => {
                self.gauge.trouble(SubscriberState::Retrying, cause);
                return self.catching_up.drain(..).for_each(|answer| _ = answer.send(Ok(())));
            }
        };
        self.pulls.spawn(async move {
            if let Some(pause) = pause {
                tokio::time::sleep(pause.min(LONGEST_WAIT)).await;
            }
            pull.await
        });
    }

    fn report(&mut self, copied: &Result<u64>) {
        let gauge = &self.gauge;
        match copied {
            Ok(lag) => {
                if std::mem::take(&mut self.failures) >= FAILURES_TO_WARN {
                    tracing::info!("{} is back", gauge.title());
                }
                let remark = self.copier.remark().map(|remark| (SubscriberState::Live, remark));
                if let Some((_, news)) =
                    remark.as_ref().filter(|_| gauge.reading.get().trouble != remark)
                {
                    tracing::warn!("{news}");
                }
                gauge.report(self.core.head(), |reading| {
                    (reading.backlog, reading.trouble) = (*lag, remark);
                    reading.has_caught_up |= *lag == 0;
                });
            }
            Err(error) => {
                let state = if error.is_transient() {
                    SubscriberState::Retrying
                } else {
                    SubscriberState::Stopped
                };
                self.failures = self.failures.saturating_add(1);
                let was_stopped = gauge.reading.read(|reading| reading.stopped().is_some());
                if self.failures == FAILURES_TO_WARN || was_stopped == error.is_transient() {
                    tracing::warn!("{} is {state}: {error}", gauge.title());
                }
                gauge.trouble(state, error);
            }
        }
        let outcome = match copied {
            Ok(1..) => return,
            Err(error) if !error.is_transient() => Err(error),
            _ => Ok(()),
        };
        self.catching_up
            .drain(..)
            .for_each(|answer| _ = answer.send(outcome.map_err(Error::clone)));
    }
}
