//! A subscriber as the rest of the context sees it.

use std::sync::Arc;

use serde::{Deserialize, Serialize};
use tokio::sync::oneshot;

use super::SubscriberStatus;
use crate::engine::actor::{Child, Mailbox, Worker};
use crate::engine::log::LogReader;
use crate::engine::status::{SubscriberKind, SubscriberState};
use crate::model::error::{Error, Result};

/// What a subscriber can be told to do.
#[derive(Debug, Clone, Copy, PartialEq, Serialize, Deserialize)]
pub enum Control {
    /// Builds a view again. The answer comes once that has begun.
    Rebuild,
    /// Makes a relay publish again from after this position.
    Replay(u64),
    /// Acts on the dead letter at this offset.
    DeadLetter(u64, DeadLetterAction),
    /// Accepts an upstream's history as it now is.
    Rejoin,
    /// Makes an upstream pull anew, as from a new feed.
    Reconnect,
    /// Makes a subscriber catch up with the last round of erasure. A view answers once it has begun.
    Erase,
    /// Runs a process now. Under a test clock there is no other kind of tick.
    Tick,
    /// Is answered once the subscriber has finished with all that its source has now.
    Settle,
}

#[derive(Debug, Clone, Copy, PartialEq, Serialize, Deserialize)]
pub enum DeadLetterAction {
    Redrive,
    Discard,
}

pub type ControlRequest = (Control, oneshot::Sender<Result>);

impl Control {
    /// The answer of a subscriber that this control is not meant for.
    pub fn unsupported(self) -> Result {
        Err(Error::NotFound(format!("this subscriber does not take {self:?}")))
    }
}

#[derive(Clone)]
pub struct SubscriberHandle {
    pub status: Arc<SubscriberStatus>,
    pub mailbox: Mailbox<ControlRequest>,
    pub log: Arc<LogReader>,
}

impl SubscriberHandle {
    /// Whether the subscriber follows another context's log, and not this one's.
    pub fn is_ingestor(&self) -> bool {
        matches!(self.status.kind, SubscriberKind::Upstream | SubscriberKind::Replica)
    }

    pub fn is_eraser(&self) -> bool {
        self.status.kind == SubscriberKind::Eraser
    }

    /// Controls the subscriber, which must run on this node.
    pub async fn control(&self, control: Control) -> Result {
        if control == Control::Settle && !self.is_ingestor() && !self.is_eraser() {
            return self.status.reach(self.log.latest_head().await?).await;
        }
        self.mailbox.ask(|answer| (control, answer)).await
    }

    /// The subscriber's actor. Its death shows in the status as a stop.
    pub fn child<W: Worker<Message = ControlRequest>>(
        &self,
        make: impl Fn() -> W + Send + Sync + 'static,
    ) -> Child {
        let progress = self.status.progress.clone();
        Child::new(self.status.title(), &self.mailbox, make).on_death(move |cause| {
            progress.update(|it| it.problem = Some((SubscriberState::Stopped, cause.into())));
        })
    }
}
