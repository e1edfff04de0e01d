//! A replica copies every event of its original, in order, so it has the same positions.

use std::collections::BTreeMap;
use std::sync::Arc;

use futures_util::FutureExt;
use futures_util::future::BoxFuture;

use super::ingestor::{self, Copier, CopyWriter};
use crate::engine::actor::Child;
use crate::engine::log::LogReader;
use crate::engine::log::erasures::Rounds;
use crate::engine::subscribe::RunnerSetup;
use crate::engine::subscribe::backfill::{Backfill, Subscription};
use crate::engine::subscribe::original::{Following, Tail, Tailed};
use crate::model::error::{Error, Result};
use crate::store::Storage;
use crate::store::record::Record;

/// Marks a replica's store.
const KEY: &str = "follows";
/// Holds the name that the original knows the replica by.
const NAME: &str = "follows/as";

pub fn is_a_replica(log: &dyn Storage) -> Result<bool> {
    Ok(log.value(KEY)?.is_some())
}

/// Refuses to start a replica on an ordinary store, or an ordinary context on a replica's store,
/// which has no idempotency keys or checkpoints. For a new replica, returns the record that marks
/// its store.
pub fn check_following(log: &dyn Storage, follows: bool, is_new: bool) -> Result<Option<Record>> {
    match (is_a_replica(log)?, follows) {
        (false, true) if is_new => Ok(Some(Record::put(KEY.into(), &()))),
        (false, true) => Err(Error::Setup("a replica needs a new store of its own".into())),
        (true, false) => Err(Error::Setup(
            "this store is a replica's, and has no idempotency keys or checkpoints; start it with \
             `--follow`, or restore a backup to take commands"
                .into(),
        )),
        _ => Ok(None),
    }
}

pub fn replica_child(
    following: Following,
    run: u64,
    writer: CopyWriter,
    runner: &RunnerSetup,
) -> Child {
    let log = runner.handle.log.clone();
    ingestor::child(runner, move || Replica {
        log: log.clone(),
        writer: writer.clone(),
        name: format!("replica-{run:016x}"),

        following: following.clone(),
        subscriptions: BTreeMap::new(),
    })
}

struct Replica {
    log: Arc<LogReader>,
    writer: CopyWriter,
    name: String,

    following: Following,
    /// The original's subscriptions, as the replica's log has them.
    subscriptions: BTreeMap<String, Subscription>,
}

impl Copier for Replica {
    /// The events, and the offset that they come after.
    type Pulled = (u64, Tailed);

    async fn resume(&mut self) -> Result {
        self.subscriptions = self.log.in_turn(Subscription::all).await?;

        match self.log.value(NAME.into()).await? {
            Some(name) => self.name = name,
            None => self.writer.committer.write(vec![Record::put(NAME.into(), &self.name)]).await?,
        }
        Ok(())
    }

    fn pull(&self, wait: bool) -> Result<BoxFuture<'static, Result<Self::Pulled>>> {
        let (log, Following { original, context, .. }) = (self.log.clone(), self.following.clone());
        let mut backfills = self.subscriptions.values().flat_map(|it| &it.backfills);
        let must_poll = wait && backfills.any(Backfill::is_open);
        let follower = Some(self.name.clone());
        let pull = async move {
            if must_poll {
                tokio::time::sleep(Backfill::POLL).await;
            }
            let wait = wait && !must_poll;
            let erased = log.look_up(Rounds::read).await?.followed(context);
            let (context, offset) = (context.into(), log.head().offset);
            let last =
                if offset > 0 { Some(log.event_at_offset(offset).await?.event_id) } else { None };
            let tail =
                Tail { context, offset, last, limit: Tail::MOST_EVENTS, wait, follower, erased };
            Ok((offset, original.0.tail(tail).await?))
        };
        Ok(pull.boxed())
    }

    async fn copy(&mut self, (offset, tailed): Self::Pulled) -> Result<u64> {
        let Tailed { mut commits, continues, head, subscriptions } = tailed;
        commits.iter_mut().zip(continues).for_each(|(commit, more)| commit.continues = more);
        if offset != self.log.head().offset {
            return Err(Error::Unavailable("the replica's log moved during a pull".into()));
        }
        let mut records = Vec::from_iter(commits.into_iter().map(Record::Commit));
        if subscriptions != self.subscriptions {
            for (origin, subscription) in &subscriptions {
                records.push(subscription.record(origin)?);
            }
        }
        self.writer.write(records, self.following.context).await?;
        self.subscriptions = subscriptions;
        Ok(head.offset.saturating_sub(self.log.head().offset))
    }

    async fn rejoin(&mut self) -> Result {
        Err(Error::Forbidden("a replica takes nothing back; start it on a new store".into()))
    }
}
