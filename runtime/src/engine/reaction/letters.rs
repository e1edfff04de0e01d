//! Dead letters, as the log keeps them and as people see them.

use std::collections::BTreeMap;

use jiff::Timestamp;
use serde::{Deserialize, Serialize};

use super::lanes::LaneKey;
use crate::engine::core::Core;
use crate::model::error::{Error, Result};
use crate::model::limits::PAGE_BYTES;
use crate::model::recorded::Recorded;

/// An event that a workflow or an effect kept failing on. Later events of its stream wait
/// behind it until it is redriven or discarded.
#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize)]
#[non_exhaustive]
pub struct DeadLetter {
    /// Names it, as `SUBSCRIBER.NUMBER`.
    pub id: String,
    /// The workflow or effect.
    pub subscriber: String,
    /// The context that the event is from, if not this one.
    pub origin: Option<String>,
    /// The event.
    pub event: Recorded,
    /// The last failure.
    pub error: String,
    /// How often it was tried.
    pub attempts: u32,
    /// When it was parked.
    pub time: Timestamp,
    /// How many later events of its stream wait behind it.
    pub waiting: u64,
}

/// The notes that a reaction keeps about single events.
#[derive(Clone, Copy)]
pub(in crate::engine) enum Shelf {
    /// A [`Letter`].
    Dead,
    /// The [`LaneKey`] of a dead letter, or of an event behind one.
    Held,
    /// The time at which a person gave up on it. It stays for good.
    Discarded,
}

#[derive(Serialize, Deserialize)]
pub(super) struct Letter {
    pub error: String,
    pub attempts: u32,
    pub time: i64,
}

impl Shelf {
    pub fn key(self, reaction: &str, offset: u64) -> String {
        format!("{}{offset:020}", self.prefix_for(reaction))
    }

    pub fn prefix_for(self, reaction: &str) -> String {
        format!("{}{reaction}.", self.prefix())
    }

    /// What one reaction has on this shelf, in order of offset.
    pub async fn list<T: serde::de::DeserializeOwned>(
        self,
        core: &Core,
        reaction: &str,
    ) -> Result<Vec<(u64, T)>> {
        let notes = core.notes(self.prefix_for(reaction)).await?;
        Ok(notes
            .into_iter()
            .filter_map(|(offset, value)| Some((offset.parse().ok()?, value)))
            .collect())
    }

    fn prefix(self) -> &'static str {
        match self {
            Self::Dead => "dead/",
            Self::Held => "held/",
            Self::Discarded => "discarded/",
        }
    }
}

/// The subscriber and offset in a dead letter's id.
pub(in crate::engine) fn parse_id(id: &str) -> Result<(&str, u64)> {
    let parsed = id.split_once('.').and_then(|(name, offset)| Some((name, offset.parse().ok()?)));
    parsed.ok_or_else(|| unknown(id))
}

pub(in crate::engine) fn unknown(id: &str) -> Error {
    Error::NotFound(format!("there is no dead letter {id:?}"))
}

/// The dead letters whose ids `wanted` takes, in order, up to `limit` of them.
pub(in crate::engine) async fn list(
    core: &Core,
    wanted: impl Fn((&str, u64)) -> bool,
    limit: usize,
) -> Result<Vec<DeadLetter>> {
    let mut held = BTreeMap::<(String, LaneKey), u64>::new();
    for (id, lane) in core.notes(Shelf::Held.prefix().into()).await? {
        *held.entry((parse_id(&id)?.0.into(), lane)).or_default() += 1;
    }
    let mut dead = Vec::new();
    for (id, letter) in core.notes::<Letter>(Shelf::Dead.prefix().into()).await? {
        let (subscriber, offset) = parse_id(&id)?;
        if wanted((subscriber, offset)) {
            dead.push((subscriber.to_owned(), offset, letter));
        }
    }
    dead.sort_by(|a, b| (&a.0, a.1).cmp(&(&b.0, b.1)));
    let (mut letters, mut bytes) = (Vec::new(), 0);
    for (subscriber, offset, Letter { error, attempts, time }) in dead.into_iter().take(limit) {
        let event = core.event_at(offset).await?;
        bytes += event.data().len();
        let held = held.get(&(subscriber.clone(), LaneKey::of(&event)));
        letters.push(DeadLetter {
            id: format!("{subscriber}.{offset}"),
            subscriber,
            origin: event.origin.as_deref().map(Into::into),
            event,
            error,
            attempts,
            time: Timestamp::from_microsecond(time).unwrap_or_default(),
            waiting: held.map_or(0, |held| held - 1),
        });
        if bytes > PAGE_BYTES {
            break;
        }
    }
    Ok(letters)
}
