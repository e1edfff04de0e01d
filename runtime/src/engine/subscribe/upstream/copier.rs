//! Stores what is pulled from an upstream, and carries its backfills out.
//!
//! Each copy claims its event's id, so reading any part of the upstream again adds nothing twice.

use std::sync::Arc;

use futures_util::FutureExt;
use futures_util::future::BoxFuture;

use super::ingestor::{self, Copier, CopyWriter};
use super::{Pull, Pulled, Upstream, position};
use crate::engine::actor::Child;
use crate::engine::log::LogReader;
use crate::engine::log::erasures::Rounds;
use crate::engine::subscribe::RunnerSetup;
use crate::engine::subscribe::backfill::{Backfill, Subscription};
use crate::model::error::Result;
use crate::model::event::EventId;
use crate::model::hash::{Digest, digest};
use crate::model::recorded::Recorded;
use crate::store::Storage;
use crate::store::record::{Commit, Record};

/// Progress past events that are not wanted is saved after so many.
const MOST_UNSAVED: u64 = 10_000;

/// The claim that a copy takes. Its value is the position that this context's next event would
/// have had, or 0 if that is not known.
pub fn copy_claim(origin: &str, identity: &str) -> Digest {
    digest(&[b"u", origin.as_bytes(), identity.as_bytes()])
}

/// `context` is the one that subscribes.
pub fn upstream_child(
    context: &'static str,
    upstream: Arc<Upstream>,
    writer: CopyWriter,
    runner: &RunnerSetup,
) -> Child {
    ingestor::child(runner, move || EventCopier {
        log: upstream.handle.log.clone(),
        writer: writer.clone(),
        upstream: upstream.clone(),
        subscription: Subscription::default(),
        cursor: None,
        saved: 0,
        unknown: Vec::new(),
        context,
    })
}

struct EventCopier {
    log: Arc<LogReader>,
    writer: CopyWriter,
    upstream: Arc<Upstream>,
    subscription: Subscription,
    /// The last of the upstream's events that copying has gone past.
    cursor: Option<EventId>,
    /// The position in the cursor that was last saved.
    saved: u64,
    unknown: Vec<String>,
    context: &'static str,
}

impl Copier for EventCopier {
    type Pulled = Pulled;

    async fn resume(&mut self) -> Result {
        // A node of another build may have copied other types meanwhile.
        let upstream = self.upstream.clone();
        let register = move |log: &dyn Storage| {
            Subscription::register(log, upstream.name(), &upstream.types, false)
        };
        if let Some(record) = self.log.look_up(register).await? {
            self.writer.committer.write(vec![record]).await?;
        }
        let mut subscriptions = self.log.in_turn(Subscription::all).await?;
        self.subscription = subscriptions.remove(self.origin()).unwrap_or_default();
        self.cursor = self.log.value(Subscription::cursor_key(self.origin())).await?.flatten();
        self.saved = position(self.cursor);

        Ok(())
    }

    fn pull(&self, wait: bool) -> Result<BoxFuture<'static, Result<Pulled>>> {
        let (feed, types) = (self.upstream.feed()?, self.upstream.types.clone());
        let (log, origin, after, follower) =
            (self.log.clone(), self.origin(), self.cursor, Some(self.context.into()));
        let pull = async move {
            let erased = log.look_up(Rounds::read).await?.followed(origin);
            feed.pull(Pull { context: origin.into(), after, types, wait, follower, erased }).await
        };
        Ok(pull.boxed())
    }

    async fn copy(&mut self, pulled: Pulled) -> Result<u64> {
        let Pulled { mut events, continues, reached, head, unknown } = pulled;
        events.iter_mut().zip(continues).for_each(|(event, more)| event.continues = more);
        self.unknown = unknown;
        if self.subscription.backfills.iter().any(|backfill| !backfill.has_begun) {
            // The pull has confirmed that the upstream still has the cursor's event, so the new
            // backfills can begin.
            let had_begun = self.cursor.is_some();
            self.begin_backfills(head).await?;
            if had_begun {
                return Ok(head);
            }
        }
        // An upstream that was restored may never reach the head that it had.
        let is_done = |goal: &u64| position(reached) >= head.min(*goal);
        while let Some(goal) = self.open_backfills().filter_map(|it| it.head).min().filter(is_done)
        {
            let later = events.split_off(events.partition_point(|event| event.position() <= goal));
            let history = self.copies(std::mem::replace(&mut events, later)).await?;
            self.writer.write(history, self.origin()).await?;
            self.end_backfills(goal).await?;
        }
        let copies = self.copies(events).await?;
        if copies.is_empty() && position(reached) < self.saved + MOST_UNSAVED {
            self.cursor = reached;
        } else {
            self.save(copies, reached).await?;
        }
        Ok(head.saturating_sub(position(reached)))
    }

    /// An unknown type is no reason to stop, because a subscriber is upgraded before its upstream.
    fn remark(&self) -> Option<String> {
        (!self.unknown.is_empty()).then(|| {
            let (origin, types) = (self.origin(), self.unknown.join("`, `"));
            format!("`{origin}` has no `{types}`; check the contract, unless they are yet to come")
        })
    }

    async fn rejoin(&mut self) -> Result {
        self.save(Vec::new(), None).await
    }
}

impl EventCopier {
    fn origin(&self) -> &'static str {
        self.upstream.name()
    }

    fn open_backfills(&self) -> impl Iterator<Item = &Backfill> {
        self.subscription.backfills.iter().filter(|backfill| backfill.is_open())
    }

    /// Fixes where the history of each new backfill ends, and goes back to the upstream's start.
    async fn begin_backfills(&mut self, head: u64) -> Result {
        let head = self.upstream.connected_at.lock().unwrap_or(head);
        let mut subscription = self.subscription.clone();
        for backfill in &mut subscription.backfills {
            (backfill.head, backfill.has_begun) = (backfill.head.or(Some(head)), true);
        }
        self.save(vec![subscription.record(self.origin())?], None).await?;
        self.subscription = subscription;
        tracing::info!("copying the history of `{}`", self.origin());
        Ok(())
    }

    /// Ends the backfills up to the position `goal`. Call it before any later event is copied.
    async fn end_backfills(&mut self, goal: u64) -> Result {
        let (mut subscription, end) = (self.subscription.clone(), self.log.head().offset);
        for backfill in subscription.backfills.iter_mut().filter(|it| it.head == Some(goal)) {
            backfill.end.get_or_insert(end);
        }
        self.writer.committer.write(vec![subscription.record(self.origin())?]).await?;
        self.subscription = subscription;
        Ok(())
    }

    /// Records for those of `events` that the log lacks.
    async fn copies(&self, events: Vec<Recorded>) -> Result<Vec<Record>> {
        if events.is_empty() {
            return Ok(Vec::new());
        }
        let (origin, next) = (self.origin(), self.log.head().position + 1);
        // Look up both the part's identity and the plain event id. The event may have been copied
        // under its plain id, before the upstream added an upcaster for it.
        let spellings = |event: &Recorded| [event.identity(), event.event_id.to_string()];
        let claims =
            Vec::from_iter(events.iter().map(|it| spellings(it).map(|it| copy_claim(origin, &it))));
        let wanted = claims.concat();
        let taken = self.log.look_up(move |log| log.claims(&wanted)).await?;
        let mut copies = Vec::<Commit>::new();
        for ((event, [claim, _]), taken) in events.into_iter().zip(claims).zip(taken.chunks(2)) {
            let continues = event.continues;
            if taken.iter().all(Option::is_none) {
                let (origin, claims) = (Some(origin.into()), vec![(claim, next)]);
                copies.push(Commit { origin, claims, ..event.into() });
            }
            // The commit's last event may have been copied before.
            copies.last_mut().into_iter().for_each(|last| last.continues &= continues);
        }
        Ok(copies.into_iter().map(Record::Commit).collect())
    }

    async fn save(&mut self, mut records: Vec<Record>, cursor: Option<EventId>) -> Result {
        records.push(Record::put(Subscription::cursor_key(self.origin()), &cursor));
        self.writer.write(records, self.origin()).await?;
        (self.cursor, self.saved) = (cursor, position(cursor));
        Ok(())
    }
}
