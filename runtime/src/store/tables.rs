//! Tables of what derives from the log: views and snapshots.

use std::sync::Arc;

use crate::model::error::Result;
use crate::model::table::{Changes, Table};

pub(crate) trait Tables: Send + Sync {
    /// Opens or creates a table. After a crash it may be as it was some writes earlier.
    fn table(&self, name: &str) -> Result<Arc<dyn DerivedTable>>;

    /// The names of the tables that there are.
    fn tables(&self) -> Result<Vec<String>>;

    /// Deletes the tables whose names `keep` does not take, but for the snapshots of other nodes.
    fn keep_tables(&self, keep: &dyn Fn(&str) -> bool) -> Result;

    /// As [`keep_tables`](Self::keep_tables), but it spares no node's snapshots, and succeeds only
    /// once the files of all deleted tables, and any remains of unfinished writes, are gone.
    fn purge(&self, keep: &dyn Fn(&str) -> bool) -> Result {
        self.keep_tables(keep)
    }

    /// Identifies this program among those that may have written tables.
    fn build(&self) -> u64;
}

/// A short key, and the value that it must have.
pub(crate) type Guard<'a> = (&'a [u8], Option<Vec<u8>>);

pub(crate) trait DerivedTable: Table {
    /// Applies all of `changes` at once. They stand for `events` events, which a crash would
    /// have to replay.
    fn write(&self, changes: Changes, events: u64) -> Result;

    /// As [`write`](Self::write), unless another node has written since the `guard` was read.
    fn write_if(&self, _guard: Guard, changes: Changes, events: u64) -> Result {
        self.write(changes, events)
    }

    /// Waits until a crash would no longer undo what has been written.
    fn save(&self) -> Result;
}
