//! Commands that were rejected, failed or emitted no event. The log does not store commands, so the
//! latest of these are kept in memory.

use std::collections::{BTreeMap, BTreeSet, VecDeque};

use foldhash::HashMap;
use jiff::Timestamp;
use serde::{Deserialize, Serialize};

use crate::model::decision::{Decided, Refused};
use crate::model::error::{Error, guarded};
use crate::model::event::EventId;

const EACH_AGGREGATE: usize = 20;
const EACH_TYPE_BYTES: usize = 4 << 20;
/// The most that is kept of a command, of a message, and of all the notes of one decision.
const TEXT_BYTES: usize = 4 << 10;
/// How many commands that go on to emit events a [`Transcriber`] may serialise in one batch.
const WASTED_A_BATCH: u32 = 16;

/// A command that was rejected, failed or did nothing.
#[derive(Debug, Clone, Default, PartialEq, Eq, Serialize, Deserialize)]
#[non_exhaustive]
pub struct Declined {
    /// Its number among those for this type of aggregate, since the context started.
    pub number: u64,
    /// When it was decided.
    pub time: Timestamp,
    /// The aggregate's tenant, unless that is the default one.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub tenant: Option<String>,
    /// The user who sent it, if that is known.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub user: Option<String>,
    /// The type of aggregate.
    pub aggregate: String,
    /// The aggregate's id.
    pub id: String,
    /// How many events the aggregate had.
    pub version: u64,
    /// The command's name, unless a handler refused it or it was deep in a busy batch.
    pub name: Option<String>,
    /// The command as JSON, if it has a name here and is no longer than 4 KiB.
    pub command: Option<String>,
    /// The rejection's code, if it was rejected.
    pub code: Option<String>,
    /// Why it was rejected or failed. There is none if it was accepted and did nothing.
    pub message: Option<String>,
    /// What the decision explained.
    pub notes: Vec<String>,
    /// The event that a workflow or an effect answered with it, if any.
    pub cause: Option<EventId>,
}

impl Declined {
    pub(super) fn because(decided: &Result<Decided, Refused>) -> Self {
        let outcome = decided.as_ref().map(|it| &it.answer.notes[..]).map_err(|it| &it.error);
        let cut = |text: &str, bytes| text[..text.floor_char_boundary(bytes)].to_owned();
        let (code, message, notes) = match outcome {
            Ok(notes) => (None, None, notes),
            Err(Error::Rejected(it)) => {
                (Some(cut(&it.code, TEXT_BYTES)), Some(cut(&it.message, TEXT_BYTES)), &it.notes[..])
            }
            Err(error) => (None, Some(cut(&error.to_string(), TEXT_BYTES)), &[][..]),
        };
        let notes = notes.iter().scan(TEXT_BYTES, |room, note| {
            let kept = (*room > 0).then(|| cut(note, *room));
            *room = room.saturating_sub(note.len() + size_of::<String>());
            kept
        });
        Self { code, message, notes: notes.collect(), ..Self::default() }
    }

    fn address(&self) -> (Option<String>, String) {
        (self.tenant.clone(), self.id.clone())
    }

    fn bytes(&self) -> usize {
        let texts =
            [&self.tenant, &self.user, &self.name, &self.command, &self.code, &self.message];
        let texts = texts.into_iter().flatten().chain(&self.notes);
        let texts = texts.chain([&self.aggregate, &self.id, &self.id]);
        size_of::<Self>() + texts.map(|text| text.len() + size_of::<String>()).sum::<usize>()
    }
}

/// Serialises each command before a decision consumes it, in case the command is declined. That
/// work is wasted if the command emits events, so it stops after a few such commands in one batch.
pub struct Transcriber {
    buffer: Vec<u8>,
    /// The bytes written, and whether they are the whole command.
    written: Option<(usize, bool)>,
    allowance: u32,
}

impl Default for Transcriber {
    fn default() -> Self {
        Self { buffer: vec![0; TEXT_BYTES], written: None, allowance: 0 }
    }
}

impl Transcriber {
    pub fn begin_batch(&mut self) {
        self.allowance = WASTED_A_BATCH;
    }

    pub fn write(&mut self, command: Option<&impl Serialize>) {
        self.written = command.filter(|_| self.allowance > 0).map(|command| {
            self.allowance -= 1;
            let mut room = &mut self.buffer[..];
            let is_whole = guarded(|| serde_json::to_writer(&mut room, command).is_ok());
            (TEXT_BYTES - room.len(), is_whole == Ok(true))
        });
    }

    /// The name and the JSON of the command that was written last.
    pub fn take(&mut self) -> (Option<String>, Option<String>) {
        self.allowance += 1;
        let Some((length, is_whole)) = self.written.take() else { return (None, None) };
        let json = String::from_utf8_lossy(&self.buffer[..length]);
        let name =
            json.trim_start_matches('{').strip_prefix('"').and_then(|it| it.split('"').next());
        (name.map(Into::into), is_whole.then(|| json.to_string()))
    }
}

/// The latest declined commands of one aggregate type. A flood for one aggregate displaces only its own.
#[derive(Default)]
pub struct RecentlyDeclined {
    by_number: BTreeMap<u64, Declined>,
    by_id: HashMap<(Option<String>, String), VecDeque<u64>>,
    count: u64,
    bytes: usize,
}

impl RecentlyDeclined {
    pub fn push(&mut self, declined: Declined) {
        self.count += 1;
        self.bytes += declined.bytes();
        let numbers = self.by_id.entry(declined.address()).or_default();
        numbers.push_back(self.count);
        let displaced = (numbers.len() > EACH_AGGREGATE).then(|| numbers[0]);
        self.by_number.insert(self.count, Declined { number: self.count, ..declined });
        displaced.into_iter().for_each(|number| self.forget(number));
        while self.bytes > EACH_TYPE_BYTES
            && let Some((&oldest, _)) = self.by_number.first_key_value()
        {
            self.forget(oldest);
        }
    }

    /// Drops the command with this `number`, which must be the oldest of its aggregate.
    fn forget(&mut self, number: u64) {
        let Some(gone) = self.by_number.remove(&number) else { return };
        self.bytes -= gone.bytes();
        if let Some(numbers) = self.by_id.get_mut(&gone.address()) {
            numbers.pop_front();
            if numbers.is_empty() {
                self.by_id.remove(&gone.address());
            }
        }
    }

    pub fn clear(&mut self) {
        *self = Self { count: self.count, ..Self::default() };
    }

    pub fn get(&self, number: u64) -> Option<Declined> {
        self.by_number.get(&number).cloned()
    }

    pub fn latest(&self, is_wanted: impl Fn(&Declined) -> bool, limit: usize) -> Vec<Declined> {
        self.by_number.values().rev().filter(|it| is_wanted(it)).take(limit).cloned().collect()
    }

    pub fn caused_by(&self, events: &BTreeSet<EventId>) -> Vec<Declined> {
        let all = self.by_number.values();
        let caused = all.filter(|it| it.cause.is_some_and(|cause| events.contains(&cause)));
        caused.map(|it| Declined { command: None, ..it.clone() }).collect()
    }
}
