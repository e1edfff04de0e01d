//! Appends any number of records to a log that no context is running on.

use super::record::Record;
use super::{Storage, key_values};
use crate::model::error::Result;
use crate::model::limits::GROUP_BYTES;

/// Gathers records into groups of a bounded size. Only [`finish`](Self::finish) writes the last.
pub(crate) struct BulkWriter<'a> {
    log: &'a dyn Storage,
    group: Vec<Record>,
    bytes: usize,
}

impl<'a> BulkWriter<'a> {
    pub fn new(log: &'a dyn Storage) -> Self {
        Self { log, group: Vec::new(), bytes: 0 }
    }

    pub fn push(&mut self, record: Record) -> Result {
        self.bytes += record.size();
        let continues = record.continues();
        self.group.push(record);
        if self.bytes >= GROUP_BYTES && !continues {
            std::mem::replace(self, Self::new(self.log)).finish()?;
        }
        Ok(())
    }

    /// Deletes every value whose key starts with `prefix`.
    pub fn delete_under(&mut self, prefix: &str) -> Result {
        key_values::scan(self.log, prefix, "")
            .try_for_each(|pair| self.push(Record::delete(pair?.0)))
    }

    pub fn finish(self) -> Result {
        self.log.append(&mut [self.group])
    }
}
