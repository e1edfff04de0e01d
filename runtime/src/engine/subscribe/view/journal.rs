//! The keys of a view's table that have changed lately, for the watchers on every node.

use std::collections::VecDeque;
use std::time::Duration;

use serde::{Deserialize, Serialize};

use crate::store::watched::Watched;

/// A follower that falls further behind hears that anything may have changed.
const MOST_BYTES: usize = 4 << 20;
/// How long a follower waits for a change. It is short, because a hand-over waits for it in turn.
const WAIT: Duration = Duration::from_millis(250);

/// A place in one process's journal of one view.
#[derive(Debug, Clone, Copy, PartialEq, Serialize, Deserialize)]
pub struct JournalCursor {
    run: u64,
    number: u64,
}

#[derive(Serialize, Deserialize)]
pub struct Changed {
    /// `None` if any key may have changed.
    pub keys: Option<Vec<Vec<u8>>>,
    pub next: JournalCursor,
}

pub struct Journal(Watched<Entries>);

struct Entries {
    keys: VecDeque<Vec<u8>>,
    next: JournalCursor,
    bytes: usize,
    /// The bytes that may still be added with nobody asking. At zero, no key is kept.
    allowance: usize,
}

impl Journal {
    /// `run` tells this process from all others.
    pub fn new(run: u64) -> Self {
        let next = JournalCursor { run, number: 0 };
        Self(Watched::new(Entries { keys: VecDeque::new(), next, bytes: 0, allowance: 0 }))
    }

    pub fn is_followed(&self) -> bool {
        self.0.read(|entries| entries.allowance > 0)
    }

    /// Adds the `keys` of a write that has been made, or `None` if they are not known.
    pub fn add(&self, keys: Option<Vec<Vec<u8>>>) {
        let weigh = |key: &Vec<u8>| size_of_val(key) + key.len();
        self.0.update(|entries| {
            let Some(keys) = keys else {
                (entries.keys, entries.bytes) = Default::default();
                return entries.next.number += 1;
            };
            let bytes = keys.iter().map(weigh).sum();
            entries.allowance = entries.allowance.saturating_sub(bytes);
            entries.next.number += keys.len() as u64;
            entries.bytes += bytes;
            entries.keys.extend(keys);
            while entries.bytes > MOST_BYTES {
                entries.bytes -= entries.keys.pop_front().as_ref().map_or(0, weigh);
            }
        });
    }

    /// What has changed `after` a place, once there is something or a moment has passed.
    pub async fn changes(&self, after: Option<JournalCursor>) -> Changed {
        self.0.update(|entries| entries.allowance = MOST_BYTES);
        _ = tokio::time::timeout(WAIT, self.0.until(|entries| Some(entries.next) != after)).await;
        self.0.read(|Entries { keys, next, .. }| {
            let after = after.filter(|after| after.run == next.run);
            let behind = after.and_then(|after| next.number.checked_sub(after.number));
            let first = behind.and_then(|behind| keys.len().checked_sub(behind as usize));
            Changed { keys: first.map(|first| keys.range(first..).cloned().collect()), next: *next }
        })
    }
}
