//! Serves a context's whole log to its replicas, from the running context or from its store.

use std::collections::BTreeMap;
use std::sync::Arc;
use std::time::Duration;

use futures_util::FutureExt;
use futures_util::future::BoxFuture;
use tokio::sync::OnceCell;

use super::LocalFeed;
use crate::engine::subscribe::backfill::Subscription;
use crate::engine::subscribe::original::{Followed, Original, Tail, Tailed};
use crate::engine::subscribe::replacements::{Erasing, RedactedSince, Replacements};
use crate::engine::subscribe::upstream::LONG_POLL;
use crate::model::error::{Error, Result};
use crate::schema::source::Sources;
use crate::store::record::Commit;
use crate::store::{After, Storage, Store};

/// A store is polled, because a hot standby cannot be listened to.
const POLL_INTERVAL: Duration = Duration::from_millis(20);

impl Tail {
    fn read(&self, log: &dyn Storage) -> Result<Tailed> {
        let (context, offset) = (&self.context, self.offset);
        let events = log.read_commits(After::Offset(offset), self.limit.min(Self::MOST_EVENTS))?;
        log.refresh()?;
        let last = if offset > 0 { log.read(After::Offset(offset - 1), 1)?.pop() } else { None };
        if last.map(|event| event.event_id) != self.last {
            return Err(Error::Diverged(format!(
                "`{context}` lacks this replica's last event: it is behind, it was restored from \
                 a backup, or its address serves another log. If so, start on a new store"
            )));
        }
        Ok(Tailed {
            continues: events.iter().map(|event| event.continues).collect(),
            commits: events.into_iter().map(Commit::from).collect(),
            head: log.head().get(),
            subscriptions: if self.limit > 0 { Subscription::all(log)? } else { BTreeMap::new() },
        })
    }
}

impl Followed for LocalFeed {
    fn tail(&self, tail: Tail) -> BoxFuture<'_, Result<Tailed>> {
        async move {
            if tail.context != self.name {
                let found = format!("the address serves `{}`, not `{}`", self.name, tail.context);
                return Err(Error::Diverged(format!("{found}; correct `--follow`")));
            }
            self.followers.note(tail.follower.as_deref(), tail.erased).await?;
            if tail.wait {
                let more = self.log.wait_until(|head| head.offset != tail.offset);
                tokio::time::timeout(LONG_POLL, more).await.unwrap_or(Ok(()))?;
            } else if self.log.is_stopping() {
                return Err(Error::shutting_down());
            }
            self.log.in_turn(move |log| tail.read(log)).await
        }
        .boxed()
    }
}

/// A store that is read beside the context that writes to it.
struct Observed {
    store: Store,
    log: OnceCell<Arc<dyn Storage>>,
}

impl Observed {
    async fn read<T: Send + 'static>(
        &self,
        context: String,
        read: impl FnOnce(&dyn Storage) -> Result<T> + Send + 'static,
    ) -> Result<T> {
        let (store, threads) = (self.store.clone(), self.store.threads());
        let log = self.log.get_or_try_init(|| threads.run(move || store.observe(&context)));
        let log = log.await?.clone();
        threads.run(move || read(&*log)).await
    }
}

impl Followed for Observed {
    fn tail(&self, tail: Tail) -> BoxFuture<'_, Result<Tailed>> {
        async move {
            if tail.wait {
                tokio::time::sleep(POLL_INTERVAL).await;
            }
            self.read(tail.context.clone(), move |log| tail.read(log)).await
        }
        .boxed()
    }
}

impl Erasing for Observed {
    fn replacements(&self, wanted: RedactedSince) -> BoxFuture<'_, Result<Replacements>> {
        self.read(wanted.context.clone(), |log| wanted.read(log, &Sources::default())).boxed()
    }
}

impl From<Store> for Original {
    fn from(store: Store) -> Self {
        Self(Arc::new(Observed { store, log: OnceCell::new() }))
    }
}
