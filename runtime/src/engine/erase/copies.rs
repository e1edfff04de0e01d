//! What other contexts have left of the events that this one has copied.

use foldhash::HashMap;

use crate::engine::subscribe::replacements::{Erasing, RedactedSince, Replacement};
use crate::model::Text;
use crate::model::error::Result;
use crate::model::event::EventId;
use crate::model::payload::Payload;
use crate::model::recorded::Recorded;

/// By origin, id and part.
#[derive(Default)]
pub struct RedactedCopies(HashMap<(Option<Text>, EventId, u32), Replacement>);

impl RedactedCopies {
    /// Adds what `other` has redacted. A replica has all of its events as they are, and a
    /// subscriber has copies of those that are its own.
    pub async fn fetch(
        &mut self,
        other: &dyn Erasing,
        mut wanted: RedactedSince,
        is_replica: bool,
    ) -> Result {
        loop {
            let page = other.replacements(wanted.clone()).await?;
            for event in page.events.into_iter().filter(|it| is_replica || it.origin.is_none()) {
                let origin = if is_replica {
                    event.origin.clone()
                } else {
                    Some(wanted.context.as_str().into())
                };
                self.0.insert((origin, event.event_id, event.stored.part), event);
            }
            let Some(next) = page.next else { return Ok(()) };
            wanted.offset = next;
        }
    }

    pub fn is_empty(&self) -> bool {
        self.0.is_empty()
    }

    /// What to store in the place of `copy`, if it has been redacted.
    pub fn replacement(&self, copy: &Recorded) -> Option<Payload> {
        let find = |part| self.0.get(&(copy.origin.clone(), copy.event_id, part));
        let part = copy.payload.part;
        if let Some(whole) = find(part) {
            return Some(whole.stored.clone());
        }
        let Replacement { stored, parts, .. } = find(0)?;
        let parts = parts.as_deref().unwrap_or(std::slice::from_ref(stored));
        // The upstream may split the event in another way by now.
        let mut payload =
            parts.get(part as usize - 1).cloned().unwrap_or(copy.payload.holding(&[]));
        payload.part = part;
        Some(payload)
    }
}
