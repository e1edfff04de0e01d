use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering};

use parking_lot::Mutex;
use ractor::ActorRef;

use crate::model::error::{Error, Result};

/// The one message that goes through ractor. It boxes each message and drops a dead actor's
/// queue, so the real ones wait in a [`Mailbox`], which outlives the actor.
pub struct Wake;

/// Wakes an actor, whichever incarnation is running. Rings collapse until it answers.
#[derive(Clone, Default)]
pub struct Bell(Arc<BellState>);

#[derive(Default)]
struct BellState {
    rung: AtomicBool,
    actor: Mutex<Option<ActorRef<Wake>>>,
}

impl Bell {
    pub fn ring(&self) {
        if !self.0.rung.swap(true, Ordering::AcqRel)
            && let Some(actor) = &*self.0.actor.lock()
        {
            let _the_next_one_starts_awake = actor.cast(Wake);
        }
    }

    pub(super) fn attach(&self, actor: ActorRef<Wake>) {
        *self.0.actor.lock() = Some(actor);
        self.answer();
        self.ring();
    }

    pub(super) fn answer(&self) {
        self.0.rung.swap(false, Ordering::AcqRel);
    }
}

/// An actor's queue. Its senders bound it: each message holds a permit or a waiting caller.
pub struct Mailbox<M> {
    /// `None` once closed.
    queue: Arc<Mutex<Option<Vec<M>>>>,
    pub bell: Bell,
}

impl<M> Mailbox<M> {
    /// Queues `message`, or drops it if the actor is gone for good.
    pub fn post(&self, message: M) {
        let first = match &mut *self.queue.lock() {
            Some(queue) => {
                queue.push(message);
                queue.len() == 1
            }
            None => return,
        };
        if first {
            self.bell.ring();
        }
    }

    /// Posts a message that carries a way to answer, and waits for the answer.
    pub async fn ask<T>(
        &self,
        message: impl FnOnce(tokio::sync::oneshot::Sender<Result<T>>) -> M,
    ) -> Result<T> {
        let (answer, answered) = tokio::sync::oneshot::channel();
        self.post(message(answer));
        answered
            .await
            .map_err(|_| Error::OutcomeUnknown("an actor stopped before it answered".into()))?
    }

    pub(super) fn take(&self) -> Vec<M> {
        let mut queue = self.queue.lock();
        let Some(queue) = queue.as_mut().filter(|queue| !queue.is_empty()) else { return vec![] };
        std::mem::replace(queue, Vec::with_capacity(queue.len().min(1024)))
    }

    pub(super) fn clear(&self) {
        drop(self.take());
    }

    /// Drops what is queued, which tells whoever waits for an answer.
    pub(super) fn close(&self) {
        let _dropped_outside_the_lock = self.queue.lock().take();
    }
}

impl<M> Default for Mailbox<M> {
    fn default() -> Self {
        Self { queue: Arc::new(Mutex::new(Some(Vec::new()))), bell: Bell::default() }
    }
}

impl<M> Clone for Mailbox<M> {
    fn clone(&self) -> Self {
        Self { queue: self.queue.clone(), bell: self.bell.clone() }
    }
}
