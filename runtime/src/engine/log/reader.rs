//! Reads of the store from async code.

use std::sync::Arc;

use serde::de::DeserializeOwned;
use tokio::sync::Semaphore;

use crate::model::error::{Error, Result};
use crate::model::event::EventId;
use crate::model::recorded::Recorded;
use crate::store::record::Head;
use crate::store::threads::Threads;
use crate::store::watched::Watched;
use crate::store::{After, Storage, key_values};

/// A read this close to the head finds its bytes in the page cache.
const NEAR_HEAD: u64 = 4096;
const READS_AT_ONCE: usize = 8;

pub struct LogReader {
    /// Calls to the store block, so async code makes them through the methods below.
    pub storage: Arc<dyn Storage>,
    pub threads: Threads,
    pub head: Watched<Head>,
    /// Is set when the context begins to shut down, which ends every wait for the log.
    pub stopping: Watched<bool>,
    /// A turn for a read that may take long. They get only some of the turns of
    /// [`in_turn`](Self::in_turn), so that aggregates can always be loaded.
    pub long_reads: Arc<Semaphore>,
    readers: Semaphore,
}

impl LogReader {
    pub fn new(storage: Arc<dyn Storage>, threads: Threads) -> Arc<Self> {
        let (head, readers) = (storage.head(), Semaphore::new(READS_AT_ONCE));
        let long_reads = Arc::new(Semaphore::new(READS_AT_ONCE / 2));
        Arc::new(Self { storage, threads, head, stopping: Watched::default(), long_reads, readers })
    }

    pub fn head(&self) -> Head {
        self.head.get()
    }

    /// The head, with all that other nodes have committed by now.
    pub async fn latest_head(&self) -> Result<Head> {
        self.look_up(|log| log.refresh()).await.map(|()| self.head())
    }

    pub fn is_stopping(&self) -> bool {
        self.stopping.get()
    }

    /// Calls the store on a thread that may block.
    pub async fn blocking<T: Send + 'static>(
        &self,
        call: impl FnOnce(&dyn Storage) -> T + Send + 'static,
    ) -> T {
        let storage = self.storage.clone();
        self.threads.run(move || call(&*storage)).await
    }

    /// As [`blocking`](Self::blocking), but at most `READS_AT_ONCE` of these calls run at once.
    pub async fn in_turn<T: Send + 'static>(
        &self,
        call: impl FnOnce(&dyn Storage) -> T + Send + 'static,
    ) -> T {
        let _permit = self.readers.acquire().await;
        self.blocking(call).await
    }

    /// As [`in_turn`](Self::in_turn), for a read that a local store answers from memory.
    pub async fn look_up<T: Send + 'static>(
        &self,
        call: impl FnOnce(&dyn Storage) -> T + Send + 'static,
    ) -> T {
        if self.threads.is_remote() { self.in_turn(call).await } else { call(&*self.storage) }
    }

    pub fn is_near_head(&self, after: After) -> bool {
        match after {
            After::Position(position) => self.head().position.saturating_sub(position) <= NEAR_HEAD,
            After::Offset(offset) => self.head().offset.saturating_sub(offset) <= NEAR_HEAD,
        }
    }

    pub async fn read(&self, after: After, limit: usize) -> Result<Vec<Recorded>> {
        self.read_from(after, move |log| log.read(after, limit)).await
    }

    /// As [`read`](Self::read), but the page goes on to the end of a commit.
    pub async fn read_commits(&self, after: After, limit: usize) -> Result<Vec<Recorded>> {
        self.read_from(after, move |log| log.read_commits(after, limit)).await
    }

    async fn read_from<T: Send + 'static>(
        &self,
        after: After,
        read: impl FnOnce(&dyn Storage) -> T + Send + 'static,
    ) -> T {
        if self.is_near_head(after) { self.look_up(read).await } else { self.in_turn(read).await }
    }

    pub async fn event_at_offset(&self, offset: u64) -> Result<Recorded> {
        let found = self.read(After::Offset(offset.saturating_sub(1)), 1).await?.pop();
        found.ok_or_else(|| Error::NotFound(format!("the log has no event number {offset}")))
    }

    pub async fn event_at_position(&self, position: u64) -> Result<Option<Recorded>> {
        let Some(before) = position.checked_sub(1) else { return Ok(None) };
        Ok(self.read(After::Position(before), 1).await?.pop())
    }

    /// The event with this id. After a restore, its position may hold another.
    pub async fn event_with_id(&self, id: EventId) -> Result<Option<Recorded>> {
        Ok(self.event_at_position(id.position).await?.filter(|event| event.event_id == id))
    }

    pub async fn value<T>(&self, key: String) -> Result<Option<T>>
    where
        T: DeserializeOwned + Send + 'static,
    {
        self.in_turn(move |log| key_values::get(log, &key)).await
    }

    /// Waits until the log has an event after `position`, or the context shuts down.
    pub async fn wait_past(&self, position: u64) -> Result {
        self.wait_until(|head| head.position > position).await
    }

    pub async fn wait_until(&self, holds: impl Fn(&Head) -> bool) -> Result {
        tokio::select! {
            biased;
            () = self.stopping.until(|stopping| *stopping) => Err(Error::shutting_down()),
            () = self.head.until(holds) => Ok(()),
        }
    }
}
