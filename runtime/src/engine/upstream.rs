//! Copies another context's events into the local log, where subscribers find them.
//!
//! Each copy claims its event's id, so reading any part of the upstream again adds nothing twice.

use std::collections::{BTreeMap, BTreeSet};
use std::sync::Arc;
use std::time::Duration;

use parking_lot::Mutex;
use serde::{Deserialize, Serialize};
use tokio::sync::oneshot;

use super::actor::{Child, Mailbox, Tasks, Worker};
use super::core::Core;
use super::feed::{Feed, Pull, Pulled, position};
use super::status::{Gauge, SubscriberKind, SubscriberState};
use crate::model::error::{Error, Result};
use crate::model::event::EventId;
use crate::model::hash::digest;
use crate::model::recorded::Recorded;
use crate::store::record::{Commit, Record, Stream};

/// An upstream that is away is tried at least this often.
const LONGEST_WAIT: Duration = Duration::from_secs(1);
/// An upstream that is away for less than these tries is not worth a warning.
const FAILURES_TO_WARN: u32 = 3;
/// Progress past events that are not wanted is saved after so many.
const MOST_UNSAVED: u64 = 10_000;

pub(super) enum Message {
    /// The feed has been set.
    Connected,
    /// Answer once all that the upstream has now is copied, or it cannot be reached.
    CatchUp(oneshot::Sender<Result>),
    /// Accept the upstream's history as it now is.
    Rejoin(oneshot::Sender<Result>),
}

pub(super) struct Upstream {
    pub gauge: Arc<Gauge>,
    pub mailbox: Mailbox<Message>,
    feed: Mutex<Option<Arc<dyn Feed>>>,
    types: BTreeMap<String, u32>,
}

impl Upstream {
    pub fn new(context: &'static str, types: BTreeMap<String, u32>) -> Arc<Self> {
        let gauge = Gauge::new(context, SubscriberKind::Upstream, None);
        Arc::new(Self { gauge, mailbox: Mailbox::default(), feed: Mutex::default(), types })
    }

    pub fn connect(&self, feed: Arc<dyn Feed>) {
        *self.feed.lock() = Some(feed);
        self.mailbox.post(Message::Connected);
    }

    pub fn feed(&self) -> Result<Arc<dyn Feed>> {
        let context = self.gauge.name;
        self.feed.lock().clone().ok_or_else(|| {
            let advice = format!("give it one with `--upstream {context}=URL`");
            Error::Unavailable(format!("`{context}` has no address; {advice}"))
        })
    }

    pub fn child(self: &Arc<Self>, core: &Arc<Core>) -> Child {
        let (upstream, core) = (self.clone(), core.clone());
        self.gauge.watch_over(Child::new(self.gauge.title(), &self.mailbox, move || Copier {
            core: core.clone(),
            pulls: Tasks::new(&upstream.mailbox.bell),
            upstream: upstream.clone(),
            cursor: Cursor::default(),
            saved: 0,
            failures: 0,
            catching_up: Vec::new(),
        }))
    }
}

#[derive(Default, Serialize, Deserialize)]
struct Cursor {
    after: Option<EventId>,
    /// The types that have been copied up to there.
    types: BTreeSet<String>,
}

struct Copier {
    core: Arc<Core>,
    upstream: Arc<Upstream>,
    cursor: Cursor,
    /// The position in the cursor that was last saved.
    saved: u64,
    failures: u32,
    pulls: Tasks<Result<Pulled>>,
    catching_up: Vec<oneshot::Sender<Result>>,
}

impl Worker for Copier {
    type Message = Message;

    async fn start(&mut self) -> Result {
        // An earlier incarnation may have copies under way.
        self.core.committer.barrier().await;
        self.cursor = self.core.note(self.key()).await?.unwrap_or_default();
        self.saved = position(self.cursor.after);
        self.pull(false);
        Ok(())
    }

    async fn handle(&mut self, messages: Vec<Message>) -> Result {
        if let Some(pulled) = self.pulls.finished()?.pop() {
            let copied = async { self.copy(pulled?).await }.await;
            self.report(&copied);
            self.pull(copied == Ok(0));
        }
        for message in messages {
            match message {
                Message::Connected => {}
                Message::CatchUp(answer) => self.catching_up.push(answer),
                Message::Rejoin(answer) => {
                    let _the_caller_may_have_left = answer.send(self.save(Vec::new(), None).await);
                }
            }
            self.failures = 0;
            self.pull(false);
        }
        Ok(())
    }
}

impl Copier {
    fn key(&self) -> String {
        format!("upstream/{}", self.upstream.gauge.name)
    }

    fn cursor_at(&self, after: Option<EventId>) -> Cursor {
        Cursor { after, types: self.upstream.types.keys().cloned().collect() }
    }

    /// Starts the next pull, in place of any that is under way.
    fn pull(&mut self, wait: bool) {
        let (context, types) = (self.upstream.gauge.name, self.upstream.types.clone());
        let pull = Pull { context: context.into(), after: self.cursor.after, types, wait };
        let pause = (self.failures > 0).then(|| self.core.settings.backoff(self.failures));
        self.pulls.cancel();
        let feed = match self.upstream.feed() {
            Ok(feed) => feed,
            Err(cause) => {
                self.upstream.gauge.trouble(SubscriberState::Retrying, cause);
                return self.catching_up.drain(..).for_each(|answer| _ = answer.send(Ok(())));
            }
        };
        self.pulls.spawn(async move {
            if let Some(pause) = pause {
                tokio::time::sleep(pause.min(LONGEST_WAIT)).await;
            }
            feed.pull(pull).await
        });
    }

    /// Stores what was pulled, and gives the lag that is left.
    async fn copy(&mut self, Pulled { events, reached, head }: Pulled) -> Result<u64> {
        if self.cursor.after.is_some() && !self.cursor_at(None).types.is_subset(&self.cursor.types)
        {
            // The history still holds, but more of it is wanted now.
            self.save(Vec::new(), None).await?;
            return Ok(head);
        }
        let origin = self.upstream.gauge.name;
        let claim = |identity: String| digest(&[b"u", origin.as_bytes(), identity.as_bytes()]);
        let mut copies = Vec::new();
        for event in events {
            // An event may have been copied whole before its context came to upcast it.
            let claims = [event.identity(), event.event_id.to_string()].map(claim);
            if self.core.log.claims(&claims)?.iter().all(Option::is_none) {
                copies.push(copy_of(event, origin, claims[0]));
            }
        }
        if copies.is_empty() && position(reached) < self.saved + MOST_UNSAVED {
            self.cursor = self.cursor_at(reached);
        } else {
            self.save(copies, reached).await?;
        }
        Ok(head.saturating_sub(position(reached)))
    }

    async fn save(&mut self, mut copies: Vec<Record>, after: Option<EventId>) -> Result {
        let cursor = self.cursor_at(after);
        copies.push(Record::note(self.key(), &cursor));
        self.core.committer.write(copies).await?;
        (self.cursor, self.saved) = (cursor, position(after));
        Ok(())
    }

    fn report(&mut self, copied: &Result<u64>) {
        let gauge = &self.upstream.gauge;
        match copied {
            Ok(lag) => {
                if std::mem::take(&mut self.failures) >= FAILURES_TO_WARN {
                    tracing::info!("{} is back", gauge.title());
                }
                gauge.report(self.core.head(), |reading| reading.backlog = *lag);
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

fn copy_of(event: Recorded, origin: &str, claim: u128) -> Record {
    let Recorded { aggregate, id, version, event_id, time, provenance, payload, .. } = event;
    Record::Commit(Commit {
        origin: Some(origin.into()),
        run: event_id.run,
        time: time.as_microsecond(),
        stream: Stream { aggregate, id },
        version,
        position: event_id.position,
        provenance,
        events: vec![payload],
        claims: vec![(claim, 0)],
        receipt: None,
    })
}
