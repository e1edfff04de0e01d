//! Pulls from another log in a side task, and has a copier store what arrives.

use std::time::Duration;

use futures_util::future::BoxFuture;

use crate::engine::actor::{Child, Notifier, Tasks};
use crate::engine::log::Committer;
use crate::engine::log::erasures::Requested;
use crate::engine::status::SubscriberState;
use crate::engine::subscribe::runner::{Consumer, OUTAGE_RETRY, Stepped};
use crate::engine::subscribe::{Control, Progress, RunnerSetup};
use crate::model::error::Result;
use crate::store::record::Record;

/// Pulls events from another log and stores them. `copier.rs` implements this for an upstream, and
/// `replica.rs` for a replica.
pub trait Copier: Send + 'static {
    type Pulled: Send + 'static;

    /// Finds out from the local log how far copying has come.
    fn resume(&mut self) -> impl Future<Output = Result> + Send;

    /// Begins a pull, which may `wait` for new events. It fails if there is nowhere to pull from.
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
pub struct CopyWriter {
    pub committer: Committer,
    pub eraser: Notifier,
}

impl CopyWriter {
    /// Writes what was pulled from `context`, with a request for each erasure that it announces.
    pub(super) async fn write(&self, mut records: Vec<Record>, context: &str) -> Result {
        let requests = Requested::announced(&records, context)?;
        let has_requests = !requests.is_empty();
        records.extend(requests);
        let written = self.committer.write(records).await;
        if has_requests {
            self.eraser.notify();
        }
        written
    }
}

pub fn child<C: Copier>(
    runner: &RunnerSetup,
    make: impl Fn() -> C + Send + Sync + 'static,
) -> Child {
    let notifier = runner.handle.mailbox.notifier.clone();
    runner.child(move || Ingestor {
        copier: make(),
        pull: Tasks::new(&notifier),
        is_pulling: false,
        lag: None,
        remark: None,
    })
}

struct Ingestor<C: Copier> {
    copier: C,
    pull: Tasks<Result<C::Pulled>>,
    is_pulling: bool,
    /// `None` until the first copy.
    lag: Option<u64>,
    remark: Option<String>,
}

impl<C: Copier> Consumer for Ingestor<C> {
    /// Retry often even when stopped: the cause may be fixed upstream, which sends no notification.
    const STOP_RETRY: Duration = OUTAGE_RETRY;

    async fn resume(&mut self) -> Result {
        self.copier.resume().await
    }

    async fn control(&mut self, control: Control) -> Result {
        // The pull under way may be waiting at an old feed, or have an old head.
        self.pull.cancel();
        self.is_pulling = false;
        match control {
            Control::Reconnect | Control::Settle => Ok(()),
            Control::Rejoin => self.copier.rejoin().await.map(|()| self.lag = Some(1)),

            other => other.unsupported(),
        }
    }

    async fn step(&mut self) -> Result<Stepped> {
        let Some(pulled) = self.pull.finished().pop() else {
            return self.keep_pulling(false).map(|()| Stepped::Waiting);
        };
        self.is_pulling = false;
        let lag = *self.lag.insert(self.copier.copy(pulled?).await?);
        let before = std::mem::replace(&mut self.remark, self.copier.remark());
        if let Some(news) = self.remark.as_ref().filter(|_| self.remark != before) {
            tracing::warn!("{news}");
        }
        self.keep_pulling(lag == 0)?;
        Ok(if lag == 0 { Stepped::Idle } else { Stepped::Busy })
    }

    fn report(&self, progress: &mut Progress) {
        progress.backlog = self.lag.unwrap_or(progress.backlog);
        progress.has_caught_up |= self.lag == Some(0);
        progress.problem = self.remark.clone().map(|remark| (SubscriberState::Live, remark));
    }
}

impl<C: Copier> Ingestor<C> {
    fn keep_pulling(&mut self, wait: bool) -> Result {
        if !self.is_pulling {
            self.pull.spawn(self.copier.pull(wait)?);
            self.is_pulling = true;
        }
        Ok(())
    }
}
