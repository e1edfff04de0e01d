//! Rewrites the log, by copying it into a new file with a new index while appends go on.
//!
//! The copy takes the log's place by one rename. A crash before that leaves the old log with its
//! index, and one after it the new log with its own. `recovery.rs` tells which.

use std::fs;
use std::ops::Range;
use std::sync::Arc;

use super::Embedded;
use super::file::{Appender, LogFile};
use super::folder::{self, Folder, REWRITE, cannot};
use super::indexed::Indexed;
use super::recovery::recover;
use crate::model::error::{Error, Result};
use crate::model::limits::GROUP_BYTES;
use crate::store::Edit;
use crate::store::files::sync_folder;
use crate::store::frame::PREAMBLE_BYTES;
use crate::store::record::Record;

/// Appends wait while the last of the log is copied. That is at most so long, or whatever is left
/// after so many tries to get it that short.
const LAST_BYTES: u64 = 256 << 10;
const TRIES: usize = 16;

pub(super) fn run(store: &Embedded, edit: &mut Edit) -> Result {
    let old = store.log();
    let (start, end) = (PREAMBLE_BYTES as u64, old.index.progress().end);
    let mut batches = batches(&old.file, start..end);
    // Nothing is copied unless something changes.
    let (first, edited) = loop {
        let Some(batch) = batches.next() else { return Ok(()) };
        let (at, mut records) = batch?;
        if edit(&mut records)? {
            break (at, records);
        }
    };
    let replaced = Draft::create(store, &old).and_then(|mut draft| {
        draft.copy(&old.file, start..first)?;
        draft.add(edited)?;
        for batch in batches {
            let (_, mut records) = batch?;
            edit(&mut records)?;
            draft.add(records)?;
        }
        draft.replace(&old, end)
    });
    // A halted store may have either log, so the next start tidies up.
    if store.halted.read(Option::is_none) {
        store.derived.keep_index(store.log().number)?;
        folder::discard_rewrite(&store.path)?;
    }
    replaced
}

/// The records in `bytes`, in batches that end with a whole commit, and where each starts.
fn batches(
    file: &LogFile,
    bytes: Range<u64>,
) -> impl Iterator<Item = Result<(u64, Vec<Record>)>> + use<> {
    let mut frames = file.frames(bytes);
    std::iter::from_fn(move || {
        Some(frames.next()?.and_then(|first| {
            let mut records = first.records()?;
            while records.last().is_some_and(Record::continues)
                && let Some(frame) = frames.next()
            {
                records.extend(frame?.records()?);
            }
            Ok((first.at, records))
        }))
    })
}

struct Draft<'a> {
    store: &'a Embedded,
    folder: Folder,
    log: Indexed,
    appender: Appender,
    group: Vec<Vec<Record>>,
    bytes: usize,
}

impl<'a> Draft<'a> {
    fn create(store: &'a Embedded, old: &Indexed) -> Result<Self> {
        store.derived.keep_index(old.number)?;
        folder::discard_rewrite(&store.path)?;
        let folder = Folder::open_or_create(&store.path.join(REWRITE), &old.file.context)?;
        folder.make_private();
        let file =
            LogFile { path: old.file.path.clone(), ..LogFile::open(&folder, &old.file.context)? };
        let log = Indexed::open(file, &store.derived, old.number + 1)?;
        let appender = recover(&folder, &log.file, &log.index)?;
        Ok(Self { store, folder, log, appender, group: Vec::new(), bytes: 0 })
    }

    fn copy(&mut self, file: &LogFile, bytes: Range<u64>) -> Result {
        batches(file, bytes).try_for_each(|batch| self.add(batch?.1))
    }

    fn add(&mut self, records: Vec<Record>) -> Result {
        self.bytes += records.iter().map(Record::size).sum::<usize>();
        self.group.push(records);
        if self.bytes < GROUP_BYTES {
            return Ok(());
        }
        // While the last of the log is copied, this thread has the lock.
        let is_closed = self.store.writer.try_lock().is_some_and(|writer| writer.is_none());
        if is_closed { Err(Error::shutting_down()) } else { self.flush() }
    }

    fn flush(&mut self) -> Result {
        self.bytes = 0;
        let appended = self.log.append(&mut self.appender, &mut std::mem::take(&mut self.group));
        appended
            .map(drop)
            .map_err(|error| Error::Unavailable(format!("cannot copy the log: {error}")))
    }

    /// Copies what has been appended after `end`, and takes the old log's place.
    fn replace(mut self, old: &Indexed, mut end: u64) -> Result {
        let mut catch_up = |draft: &mut Self| {
            let start = std::mem::replace(&mut end, old.index.progress().end);
            draft.copy(&old.file, start..end).and_then(|()| draft.flush()).map(|()| end - start)
        };
        for _ in 0..TRIES {
            if catch_up(&mut self)? <= LAST_BYTES {
                break;
            }
        }
        let store = self.store;
        let mut writer = store.writer.lock();
        let (appender, folder) = writer.as_mut().ok_or_else(Error::shutting_down)?;
        store.halted.get().map_or(Ok(()), Err)?;
        catch_up(&mut self)?;
        let moved = appender.clear_mark().and_then(|()| {
            fs::rename(self.folder.log(), folder.log())?;
            sync_folder(&folder.path)?;
            fs::rename(self.folder.mark(), folder.mark())?;
            sync_folder(&folder.path)
        });
        let moved = moved.map_err(cannot("replace the log in", &folder.path));
        moved.inspect_err(|error| store.halted.set(Some(error.clone())))?;
        *appender = self.appender;
        *store.log.write() = Arc::new(self.log);
        Ok(())
    }
}
