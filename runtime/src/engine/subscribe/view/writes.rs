//! What follows the writes to a view's served table: its counts and its journal.

use std::ops::Range;
use std::sync::Arc;

use parking_lot::Mutex;
use tokio::sync::RwLock;

use super::counts::Counts;
use super::journal::Journal;
use crate::model::error::Result;
use crate::model::rows::Written;
use crate::model::table::{Changes, Table};

pub struct Writes {
    /// Whatever changes the served rows holds it alone. A read that takes several steps shares it,
    /// so that it sees one moment. Take it before the lock on the view's tables.
    pub gate: Arc<RwLock<()>>,
    counts: Mutex<Counts>,
    pub journal: Journal,
}

impl Writes {
    pub fn new(run: u64) -> Self {
        Self { gate: Arc::default(), counts: Mutex::default(), journal: Journal::new(run) }
    }

    /// Has `write` store the changes in `written`, and follows them. Hold the gate alone.
    pub fn make(&self, written: Written, write: impl FnOnce(Changes) -> Result) -> Result {
        let keys = || written.changes.iter().map(|change| change.0.clone()).collect();
        let keys = self.journal.is_followed().then(keys);
        // The counts are put back only after a success, because a failed write may have gone through.
        let mut counts = std::mem::take(&mut *self.counts.lock());
        counts.follow(&written);
        write(written.changes).inspect_err(|_| self.journal.add(None))?;
        *self.counts.lock() = counts;
        self.journal.add(keys);
        Ok(())
    }

    /// Notes that any row may have changed. Hold the gate alone.
    pub fn forget(&self) {
        *self.counts.lock() = Counts::default();
        self.journal.add(None);
    }

    /// As [`Counts::count`]. Hold the gate.
    pub fn count(&self, table: &dyn Table, range: &Range<Vec<u8>>) -> Result<Option<u64>> {
        self.counts.lock().count(table, range)
    }
}
