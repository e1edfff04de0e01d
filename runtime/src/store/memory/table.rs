use std::collections::BTreeMap;
use std::ops::Range;

use parking_lot::RwLock;

use crate::model::error::{Error, Result};
use crate::model::table::{Changes, Table, Visit};
use crate::store::tables::{DerivedTable, Guard};

#[derive(Default)]
pub(crate) struct MemoryTable(RwLock<BTreeMap<Vec<u8>, Vec<u8>>>);

impl MemoryTable {
    pub fn apply(&self, changes: Changes) {
        let mut entries = self.0.write();
        for (key, value) in changes {
            match value {
                Some(value) => entries.insert(key, value),
                None => entries.remove(&key),
            };
        }
    }
}

impl Table for MemoryTable {
    fn get(&self, key: &[u8]) -> Result<Option<Vec<u8>>> {
        Ok(self.0.read().get(key).cloned())
    }

    fn scan(&self, range: Range<Vec<u8>>, reverse: bool, _: usize, visit: &mut Visit) -> Result {
        let entries = self.0.read();
        let mut entries = entries.range(range);
        let next = || if reverse { entries.next_back() } else { entries.next() };
        let _ = std::iter::from_fn(next).try_for_each(|(key, value)| visit(key, value));
        Ok(())
    }
}

impl DerivedTable for MemoryTable {
    fn write(&self, changes: Changes, _: u64) -> Result {
        self.apply(changes);
        Ok(())
    }

    fn write_if(&self, (key, expected): Guard, changes: Changes, events: u64) -> Result {
        let is_unchanged = self.get(key)? == expected;
        #[cfg(test)]
        let is_unchanged =
            is_unchanged || crate::store::planted::Bug::ViewIgnoresItsCheckpoint.is_planted();
        match is_unchanged {
            true => self.write(changes, events),
            false => Err(Error::Unavailable("another node has written to the view".into())),
        }
    }

    fn save(&self) -> Result {
        Ok(())
    }
}
