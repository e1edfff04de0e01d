use std::sync::Arc;

use futures_util::future::BoxFuture;
use serde::de::DeserializeOwned;
use tokio::sync::Semaphore;

use super::aggregate::Admission;
use super::clock::Clock;
use super::committer::Committer;
use super::settings::Settings;
use crate::model::error::{Error, Failure, Result, guarded_async};
use crate::model::recorded::Recorded;
use crate::store::record::Head;
use crate::store::threads::Threads;
use crate::store::watched::Watched;
use crate::store::{After, Log, codec};

/// A read this close to the head finds its bytes in the page cache.
const NEAR_HEAD: u64 = 4096;
const READS_AT_ONCE: usize = 8;

/// Awaited before and after each call of domain code that may reach the world. A simulator makes
/// it slow, or fail.
pub(crate) type Interference = Arc<dyn Fn() -> BoxFuture<'static, Result> + Send + Sync>;

/// What all the actors of a context share. Storage, threads and time are reached only from here.
pub(crate) struct Core {
    pub(super) name: &'static str,
    pub(super) settings: Settings,
    /// Part of the id of every event that this run commits.
    pub(super) run: u64,
    pub(super) log: Arc<dyn Log>,
    pub(super) threads: Threads,
    pub(super) head: Watched<Head>,
    pub(super) clock: Clock,
    pub(super) committer: Committer,
    pub(super) admission: Admission,
    pub(super) stopping: Watched<bool>,
    interference: Option<Interference>,
    readers: Semaphore,
}

impl Core {
    pub(super) fn new(
        name: &'static str,
        settings: Settings,
        log: Arc<dyn Log>,
        threads: Threads,
        run: u64,
        clock: Clock,
        interference: Option<Interference>,
    ) -> Self {
        let (head, admission) = (log.head(), Admission::new(settings.commands_in_flight));
        let (committer, stopping) = Default::default();
        let readers = Semaphore::new(READS_AT_ONCE);
        Self {
            name,
            settings,
            run,
            log,
            threads,
            head,
            clock,
            committer,
            admission,
            stopping,
            interference,
            readers,
        }
    }

    pub(super) fn head(&self) -> Head {
        self.head.get()
    }

    /// Calls the store where that may block.
    pub(super) async fn store<T: Send + 'static>(
        &self,
        call: impl FnOnce(&dyn Log) -> T + Send + 'static,
    ) -> T {
        let log = self.log.clone();
        self.threads.run(move || call(&*log)).await
    }

    /// Like [`store`](Self::store), for reads of which there may be very many. They take turns.
    pub(super) async fn store_in_turn<T: Send + 'static>(
        &self,
        call: impl FnOnce(&dyn Log) -> T + Send + 'static,
    ) -> T {
        let _turn = self.readers.acquire().await;
        self.store(call).await
    }

    pub(super) fn is_near_head(&self, after: After) -> bool {
        match after {
            After::Position(position) => self.head().position.saturating_sub(position) <= NEAR_HEAD,
            After::Offset(offset) => self.head().offset.saturating_sub(offset) <= NEAR_HEAD,
        }
    }

    pub(super) async fn read(&self, after: After, limit: usize) -> Result<Vec<Recorded>> {
        match self.is_near_head(after) {
            true => self.log.read(after, limit),
            false => self.store_in_turn(move |log| log.read(after, limit)).await,
        }
    }

    pub(super) async fn event_at(&self, offset: u64) -> Result<Recorded> {
        let found = self.read(After::Offset(offset.saturating_sub(1)), 1).await?.pop();
        found.ok_or_else(|| Error::NotFound(format!("the log has no event number {offset}")))
    }

    pub(super) async fn note<T: DeserializeOwned>(&self, key: String) -> Result<Option<T>> {
        let value = self.store_in_turn(move |log| log.note(&key)).await?;
        value.as_deref().map(codec::decode).transpose()
    }

    /// The notes under `prefix`, each with the rest of its key.
    pub(super) async fn notes<T: DeserializeOwned>(
        &self,
        prefix: String,
    ) -> Result<Vec<(String, T)>> {
        let skip = prefix.len();
        let notes = self.store_in_turn(move |log| log.notes(&prefix)).await?;
        notes
            .into_iter()
            .map(|(key, value)| Ok((key[skip..].into(), codec::decode(&value)?)))
            .collect()
    }

    /// Runs a handler or an effect, which may fail, panic or hang.
    pub(super) async fn call<T>(
        &self,
        work: impl Future<Output = Result<T, Failure>>,
    ) -> Result<T> {
        let limit = self.settings.call_timeout;
        let outcome = tokio::time::timeout(limit, self.call_patiently(work)).await;
        outcome.map_err(|_| Error::failed(format!("timed out after {limit:?}")))?
    }

    /// Like [`call`](Self::call), with no limit on its time.
    pub(super) async fn call_patiently<T>(
        &self,
        work: impl Future<Output = Result<T, Failure>>,
    ) -> Result<T> {
        let Some(interfere) = &self.interference else { return guarded_async(work).await };
        interfere().await?;
        let answer = guarded_async(work).await?;
        interfere().await.map(|()| answer)
    }

    pub(super) async fn move_clock(&self, instant: jiff::Timestamp) -> Result {
        self.clock.advance(instant, |note| self.committer.write(note)).await
    }

    /// Waits until the log has an event after `position`, or the context shuts down.
    pub(super) async fn wait_past(&self, position: u64) -> Result {
        tokio::select! {
            biased;
            _ = self.stopping.until(|stopping| *stopping) => Err(Error::shutting_down()),
            _ = self.head.until(|head| head.position > position) => Ok(()),
        }
    }
}
