//! Makes a new store from events in JSON Lines. One thread reads and checks the lines (`line.rs`),
//! and another numbers and appends the events (`writer.rs`).

mod line;
mod spill;
mod writer;

use std::io::Read;
use std::sync::mpsc;

use super::lines::lines;
use crate::engine::wiring::Context;
use crate::model::error::Result;
use crate::model::limits::PAGE_BYTES;
use crate::store::Store;
use line::Checked;
use writer::Writer;

const LINES_A_BATCH: usize = 4096;

/// Lines by their numbers.
type Batch = Vec<(u64, Result<Checked>)>;

impl Context {
    /// Makes a new `store` from `events` in JSON Lines, oldest first, and gives their number. No
    /// workflow or effect answers them. It blocks, never overwrites a store, and leaves none behind
    /// if a line is bad.
    ///
    /// A line has `aggregate`, `id`, `type`, `time` and `data`, and may have `meta`, `tenant`,
    /// `type_version` and `version`. What [`Recorded`](crate::Recorded) serializes as will do.
    pub fn import(mut self, events: impl Read, store: Store) -> Result<u64> {
        self.check()?;
        let run = store.draw()?;
        store.create_from(self.name, |log| {
            log.append(&mut [Vec::from_iter(self.sources.check_drift(log, true)?.1)])?;
            let (writer, (batches, received)) =
                (Writer::new(log, self.name, run)?, mpsc::sync_channel(2));
            std::thread::scope(|scope| {
                let writing = scope.spawn(|| writer.write_all(received));
                self.check_lines(events, batches);
                writing.join().unwrap_or_else(|panic| std::panic::resume_unwind(panic))
            })
        })
    }

    /// It stops early if the writer has.
    fn check_lines(&self, events: impl Read, batches: mpsc::SyncSender<Batch>) {
        let mut lines = lines(events).peekable();
        while lines.peek().is_some() {
            let (mut batch, mut bytes) = (Batch::with_capacity(LINES_A_BATCH), 0);
            while batch.len() < LINES_A_BATCH
                && bytes < PAGE_BYTES
                && let Some((number, line)) = lines.next()
            {
                bytes += line.as_ref().map_or(0, String::len);
                batch.push((number, line.and_then(|line| self.check_line(&line))));
            }
            if batches.send(batch).is_err() {
                return;
            }
        }
    }
}
