//! Copies another context's events into the local log, where subscribers find them.
//!
//! Each copy claims its event's id, so reading any part of the upstream again adds nothing twice.

mod puller;
mod replica;

use std::collections::{BTreeMap, BTreeSet};
use std::sync::Arc;

use futures_util::FutureExt;
use futures_util::future::BoxFuture;
use parking_lot::Mutex;
use serde::{Deserialize, Serialize};

use super::actor::Child;
use super::core::Core;
use super::feed::{Feed, Pull, Pulled, position};
use super::status::SubscriberKind;
use crate::model::error::{Error, Result};
use crate::model::event::EventId;
use crate::model::hash::digest;
use crate::store::record::{Commit, Record};
use puller::Copier;
pub(super) use puller::{Inlet, Message};
pub use replica::Original;
pub(crate) use replica::{Followed, Tail, Tailed};
pub(super) use replica::{check_following, replica_child};

/// Progress past events that are not wanted is saved after so many.
const MOST_UNSAVED: u64 = 10_000;

pub(super) struct Upstream {
    pub inlet: Inlet,
    feed: Mutex<Option<Arc<dyn Feed>>>,
    types: BTreeMap<String, u32>,
}

impl Upstream {
    pub fn new(context: &'static str, types: BTreeMap<String, u32>) -> Arc<Self> {
        let inlet = Inlet::new(context, SubscriberKind::Upstream);
        Arc::new(Self { inlet, feed: Mutex::default(), types })
    }

    pub fn connect(&self, feed: Arc<dyn Feed>) {
        *self.feed.lock() = Some(feed);
        self.inlet.mailbox.post(Message::Connected);
    }

    pub fn feed(&self) -> Result<Arc<dyn Feed>> {
        let context = self.inlet.gauge.name;
        self.feed.lock().clone().ok_or_else(|| {
            let advice = format!("give it one with `--upstream {context}=URL`");
            Error::Unavailable(format!("`{context}` has no address; {advice}"))
        })
    }

    pub fn child(self: &Arc<Self>, core: &Arc<Core>) -> Child {
        let (upstream, shared) = (self.clone(), core.clone());
        self.inlet.child(core, move || Subscription {
            core: shared.clone(),
            upstream: upstream.clone(),
            cursor: Cursor::default(),
            saved: 0,
            unknown: Vec::new(),
        })
    }
}

#[derive(Default, Serialize, Deserialize)]
struct Cursor {
    after: Option<EventId>,
    /// The types that have been copied up to there.
    types: BTreeSet<String>,
}

struct Subscription {
    core: Arc<Core>,
    upstream: Arc<Upstream>,
    cursor: Cursor,
    /// The position in the cursor that was last saved.
    saved: u64,
    unknown: Vec<String>,
}

impl Copier for Subscription {
    type Pulled = Pulled;

    async fn resume(&mut self) -> Result {
        self.cursor = self.core.note(self.key()).await?.unwrap_or_default();
        self.saved = position(self.cursor.after);
        Ok(())
    }

    fn pull(&self, wait: bool) -> Result<BoxFuture<'static, Result<Pulled>>> {
        let (feed, types) = (self.upstream.feed()?, self.upstream.types.clone());
        let pull = Pull { context: self.origin().into(), after: self.cursor.after, types, wait };
        Ok(async move { feed.pull(pull).await }.boxed())
    }

    async fn copy(&mut self, Pulled { events, reached, head, unknown }: Pulled) -> Result<u64> {
        self.unknown = unknown;
        if self.cursor.after.is_some() && !self.cursor_at(None).types.is_subset(&self.cursor.types)
        {
            // The history still holds, but more of it is wanted now.
            self.save(Vec::new(), None).await?;
            return Ok(head);
        }
        let origin = self.origin();
        let claim = |identity: String| digest(&[b"u", origin.as_bytes(), identity.as_bytes()]);
        // An event may have been copied whole before its context came to upcast it.
        let claims = Vec::from_iter(
            events.iter().map(|it| [it.identity(), it.event_id.to_string()].map(claim)),
        );
        let wanted = claims.concat();
        let taken = self.core.look_up(move |log| log.claims(&wanted)).await?;
        let mut copies = Vec::new();
        for ((event, [claim, _]), taken) in events.into_iter().zip(claims).zip(taken.chunks(2)) {
            if taken.iter().all(Option::is_none) {
                let (origin, claims) = (Some(origin.into()), vec![(claim, 0)]);
                copies.push(Record::Commit(Commit { origin, claims, ..event.into() }));
            }
        }
        if copies.is_empty() && position(reached) < self.saved + MOST_UNSAVED {
            self.cursor = self.cursor_at(reached);
        } else {
            self.save(copies, reached).await?;
        }
        Ok(head.saturating_sub(position(reached)))
    }

    /// It is no reason to stop: a subscriber is upgraded before its upstream.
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

impl Subscription {
    fn origin(&self) -> &'static str {
        self.upstream.inlet.gauge.name
    }

    fn key(&self) -> String {
        format!("upstream/{}", self.origin())
    }

    fn cursor_at(&self, after: Option<EventId>) -> Cursor {
        Cursor { after, types: self.upstream.types.keys().cloned().collect() }
    }

    async fn save(&mut self, mut copies: Vec<Record>, after: Option<EventId>) -> Result {
        let cursor = self.cursor_at(after);
        copies.push(Record::note(self.key(), &cursor));
        self.core.committer.write(copies).await?;
        (self.cursor, self.saved) = (cursor, position(after));
        Ok(())
    }
}
