//! The types of event that no command may commit for now, because a node of another build would
//! misread them.

use std::sync::Arc;

use crate::model::error::{Error, Result};
use crate::model::other::Lent;
use crate::model::payload::Payload;

pub struct EventKind {
    pub aggregate: String,
    pub kind: String,
}

#[derive(Clone, Default)]
pub struct HeldBack(pub(super) Arc<[EventKind]>);

impl HeldBack {
    /// Refuses a decision that has any, among the `events` of its own aggregate or of the `others`.
    pub fn check(&self, aggregate: &str, events: &[Payload], others: &[Lent]) -> Result {
        let has = |it: &EventKind, aggregate: &str, events: &[Payload]| {
            it.aggregate == aggregate && events.iter().any(|event| event.kind() == it.kind)
        };
        let is_emitted = |it: &&EventKind| {
            has(it, aggregate, events)
                || others
                    .iter()
                    .any(|other| has(it, other.involved.aggregate, &other.changes.borrow().events))
        };
        self.0.iter().find(is_emitted).map_or(Ok(()), |EventKind { aggregate, kind }| {
            Err(Error::Unavailable(format!(
                "a node of another build cannot read `{kind}` of `{aggregate}`; try again once the rollout has ended"
            )))
        })
    }
}
