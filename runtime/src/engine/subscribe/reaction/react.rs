use futures_util::future::BoxFuture;

use crate::model::error::Result;
use crate::model::hash::Digest;
use crate::model::recorded::Recorded;

/// Handles one event. Workflows and effects each implement this, and share the rest of this folder.
pub trait React: Send + Sync {
    /// `false` only if it is certain that reacting to `event` would do nothing.
    fn has_work(&self, event: &Recorded) -> bool;

    /// Reacts, and delivers the commands. Doing so again has no further effect on the context.
    fn react<'a>(&'a self, event: &'a Recorded, is_redrive: bool) -> BoxFuture<'a, Result>;

    /// The keys of the commands that `event` is answered with, if they can be told beforehand.
    fn keys(&self, _event: &Recorded) -> Result<Vec<StepKeys>> {
        Ok(Vec::new())
    }
}

/// The idempotency keys of one step.
pub struct StepKeys {
    pub command: Digest,
    pub compensation: Option<Digest>,
}
