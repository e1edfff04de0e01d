//! Finds the watchers that a changed key concerns. It looks only at ranges that share its prefix.

use std::collections::BTreeMap;
use std::ops::Range;
use std::sync::Arc;

use parking_lot::Mutex;

use crate::store::watched::Watched;

type Key = Vec<u8>;
type Signals = BTreeMap<(Key, Key), Signal>;

#[derive(Default)]
pub struct Watchers {
    /// The watched ranges, by the length and then the bytes of the prefix that all their keys share.
    ranges: BTreeMap<usize, BTreeMap<Key, Signals>>,
    /// Whether a task is passing the journal on.
    pub is_fed: bool,
}

#[derive(Default)]
struct Signal {
    changes: Watched<u64>,
    watchers: usize,
}

/// Watches one range until it is dropped.
pub struct Interest {
    watchers: Arc<Mutex<Watchers>>,
    range: (Key, Key),
    changes: Watched<u64>,
    seen: u64,
}

impl Watchers {
    pub fn is_empty(&self) -> bool {
        self.ranges.is_empty()
    }

    pub fn notify(&self, key: &[u8]) {
        for (length, by_prefix) in self.ranges.range(..=key.len()) {
            let ranges = by_prefix.get(&key[..*length]).into_iter().flatten();
            let concerned =
                ranges.filter(|((start, end), _)| (&start[..]..&end[..]).contains(&key));
            concerned.for_each(|(_, signal)| signal.changes.update(|changes| *changes += 1));
        }
    }

    pub fn notify_all(&self) {
        let all = self.ranges.values().flat_map(BTreeMap::values).flat_map(BTreeMap::values);
        all.for_each(|signal| signal.changes.update(|changes| *changes += 1));
    }
}

impl Interest {
    pub fn new(watchers: &Arc<Mutex<Watchers>>, Range { start, end }: Range<Key>) -> Self {
        let (range, mut all) = ((start, end), watchers.lock());
        let prefix = shared_prefix(&range);
        let ranges = all.ranges.entry(prefix.len()).or_default().entry(prefix.into()).or_default();
        let signal = ranges.entry(range.clone()).or_default();
        signal.watchers += 1;
        let (changes, seen) = (signal.changes.clone(), signal.changes.get());
        Self { watchers: watchers.clone(), range, changes, seen }
    }

    pub fn has_changed(&self) -> bool {
        self.changes.get() != self.seen
    }

    pub async fn changed(&self) {
        self.changes.until(|changes| *changes != self.seen).await;
    }
}

impl Drop for Interest {
    fn drop(&mut self) {
        let (prefix, mut all) = (shared_prefix(&self.range), self.watchers.lock());
        let by_prefix = all.ranges.entry(prefix.len()).or_default();
        let ranges = by_prefix.entry(prefix.into()).or_default();
        let signal = ranges.entry(self.range.clone()).or_default();
        signal.watchers -= 1;
        if signal.watchers == 0 {
            ranges.remove(&self.range);
        }
        if ranges.is_empty() {
            by_prefix.remove(prefix);
        }
        if by_prefix.is_empty() {
            all.ranges.remove(&prefix.len());
        }
    }
}

fn shared_prefix((start, end): &(Key, Key)) -> &[u8] {
    &start[..start.iter().zip(end).take_while(|(one, other)| one == other).count()]
}
