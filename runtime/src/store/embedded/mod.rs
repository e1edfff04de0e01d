//! The embedded store: one append-only file is the truth, and fjall holds all that derives from it.
//!
//! ```text
//! log       the records, in frames           (file.rs, recovery.rs)
//! mark      how much of `log` is durable     (mark.rs)
//! derived/  indexes, snapshots and views     (derived.rs, index.rs, table.rs)
//! lock      held by the process that has the folder open
//! ```

mod buffered;
mod derived;
mod file;
mod folder;
mod index;
mod mark;
mod recovery;
mod table;

use std::collections::BTreeSet;
use std::path::{Path, PathBuf};
use std::sync::Arc;

use itertools::Itertools;
use parking_lot::Mutex;

use super::frame::{Frame, Location};
use super::key_values::KeyValue;
use super::record::{Commit, Head, Record, Stream, check_readable, events_in};
use super::{
    After, Condition, DedupKeys, DerivedTable, Dump, EventLog, EventPage, Events, KeyValues,
    Storage, Tables, whole_commits,
};
use crate::model::error::{Error, Result};
use crate::model::hash::Digest;
use crate::model::recorded::Recorded;
use crate::store::watched::Watched;
use derived::Derived;
use file::{Appender, LogFile};
use folder::Folder;
#[cfg(feature = "cli")]
pub(crate) use folder::cannot;
pub(crate) use folder::{create_from, discard_derived};
use index::{Index, Progress};
pub(crate) use recovery::survey;

const WORTH_A_THREAD: usize = 8192;
const EVENTS_A_HANDOVER: usize = 512;

pub(crate) struct Embedded {
    file: LogFile,
    index: Index,
    derived: Derived,
    /// `None` once closed, which also lets go of the folder's lock.
    writer: Mutex<Option<(Appender, Folder)>>,
    head: Watched<Head>,
    halted: Watched<Option<Error>>,
    build: u64,
    /// If this opening created the store, its path and the number of folders created for it.
    created: Option<(PathBuf, usize)>,
}

impl Embedded {
    pub fn open(path: &Path, context: &str) -> Result<Self> {
        let folder = Folder::open_or_create(path, context)?;
        let file = LogFile::open(&folder, context)?;
        let halted = Watched::default();
        let (derived, index) = recovery::open_derived(&folder, &file, &halted)?;
        let appender = recovery::recover(&folder, &file, &index)?;
        folder.make_private();
        let created = folder.created.map(|folders| (path.into(), folders));
        let head = Watched::new(index.progress().head);
        let (writer, build) = (Mutex::new(Some((appender, folder))), super::this_build());
        Ok(Self { file, index, derived, writer, head, halted, build, created })
    }

    fn decode(
        &self,
        after: After,
    ) -> Result<impl Iterator<Item = Result<Recorded>> + Send + use<>> {
        let Progress { head, end, .. } = self.index.progress();
        let start = if after.is_behind(head) { self.index.frame_after(after)? } else { end };
        let frames = self.file.frames(start..end);
        let frames = frames.filter_ok(move |frame| after.is_behind(frame.header.head));
        let events = frames
            .map(|frame| frame.and_then(|it| Ok(events_in(it.records()?, it.header.head.offset))));
        Ok(events.flatten_ok().filter_ok(move |event| after.precedes(event)))
    }

    /// Reads the commit at `location`, from the frame read last if it is there.
    fn commit_at(&self, location: Location, last: &mut Option<Frame>) -> Result<Commit> {
        let frame = match last.take().filter(|frame| frame.at == location.frame()) {
            Some(frame) => frame,
            None => self.file.frame(location.frame())?,
        };
        let commit = last.insert(frame).record_at(location)?.into_commit();
        commit.ok_or_else(|| self.derived.health().damaged("an index entry points at no commit"))
    }
}

impl EventLog for Embedded {
    fn head(&self) -> Watched<Head> {
        self.head.clone()
    }

    fn append_if(&self, _: &BTreeSet<Condition>, group: &mut [Vec<Record>]) -> Result {
        check_readable(group)?;
        let mut writer = self.writer.lock();
        let (appender, _) = writer.as_mut().ok_or_else(Error::shutting_down)?;
        self.derived.halt_if_unable_to_merge();
        if let Some(cause) = self.halted.get() {
            return Err(Error::Unavailable(format!("the store has halted: {cause}")));
        }
        self.index.flush_if_due()?;
        let written = appender.append(group.iter_mut().flatten(), self.index.progress());
        let (locations, progress) = written.inspect_err(|error| {
            if let Error::OutcomeUnknown(cause) = error {
                self.halted.set(Some(Error::Unavailable(cause.clone())));
            }
        })?;
        self.index.add(locations.into_iter().zip(group.iter().flatten()), progress);
        self.head.set(progress.head);
        Ok(())
    }

    fn events(&self, after: After) -> Result<Events<'_>> {
        Ok(Box::new(self.decode(after)?))
    }

    fn events_ahead(&self, after: After, count: usize) -> Result<Events<'_>> {
        let events = whole_commits(self.decode(after)?, count);
        if count < WORTH_A_THREAD { Ok(Box::new(events)) } else { read_ahead(events) }
    }

    fn stream(&self, stream: &Stream, after_version: u64, limit: usize) -> Result<Vec<Recorded>> {
        let (mut page, mut last) = (EventPage::up_to(limit), None);
        for location in self.index.commits(stream, after_version, limit)? {
            let commit = self.commit_at(location, &mut last)?;
            let next = after_version + page.events.len() as u64;
            if commit.stream != *stream || commit.version > next + commit.events.len() as u64 {
                return Err(self.derived.health().damaged("a stream's index has a gap"));
            }
            page.take_from(commit.into_events(0).filter(|event| event.version > next));
            if page.is_full() {
                break;
            }
        }
        Ok(page.events)
    }

    fn dump(&self) -> Dump {
        self.file.dump(self.index.progress().end)
    }
}

impl DedupKeys for Embedded {
    fn receipts(&self, keys: &[Digest]) -> Result<Vec<Option<Commit>>> {
        let mut last = None;
        let load = |found: Option<u64>| {
            found.map(|at| self.commit_at(Location(at), &mut last)).transpose()
        };
        self.index.digests(keys)?.into_iter().map(load).collect()
    }

    fn claims(&self, claims: &[Digest]) -> Result<Vec<Option<u64>>> {
        self.index.digests(claims)
    }
}

impl KeyValues for Embedded {
    fn value(&self, key: &str) -> Result<Option<Vec<u8>>> {
        self.index.value(key)
    }

    fn values(&self, prefix: &str, after: &str, limit: usize) -> Result<Vec<KeyValue>> {
        self.index.values(prefix, after, limit)
    }
}

impl Tables for Embedded {
    fn table(&self, name: &str) -> Result<Arc<dyn DerivedTable>> {
        Ok(self.derived.table(name)?)
    }

    fn tables(&self) -> Result<Vec<String>> {
        self.derived.table_names()
    }

    fn keep_tables(&self, keep: &dyn Fn(&str) -> bool) -> Result {
        self.derived.keep_tables(keep)
    }

    fn build(&self) -> u64 {
        self.build
    }
}

impl Storage for Embedded {
    fn halted(&self) -> Watched<Option<Error>> {
        self.halted.clone()
    }

    fn close(&self, tidy: bool) -> Result {
        let Some((appender, _locked)) = self.writer.lock().take() else { return Ok(()) };
        let tidy = tidy && self.halted.read(Option::is_none);
        let trimmed = if tidy { appender.trim() } else { Ok(()) };
        [trimmed, self.index.close(tidy), self.derived.close(tidy)].into_iter().collect()
    }

    fn abandon(&self) -> Result {
        self.close(false)?;
        let created = self.created.as_ref().filter(|_| self.head.get().offset == 0);
        created.map_or(Ok(()), |(path, folders)| folder::remove(path, *folders))
    }
}

/// Decodes on a thread of its own, which ends when the events do or their reader has left.
fn read_ahead(
    mut events: impl Iterator<Item = Result<Recorded>> + Send + 'static,
) -> Result<Events<'static>> {
    let (sender, pages) = std::sync::mpsc::sync_channel(4);
    let read = move || loop {
        let mut page = EventPage::up_to(EVENTS_A_HANDOVER);
        let outcome = itertools::process_results(&mut events, |events| page.take_from(events));
        let is_full = page.is_full();
        if sender.send(Ok(page.events)).is_err() || !is_full {
            return outcome.unwrap_or_else(|error| _ = sender.send(Err(error)));
        }
    };
    let thread = std::thread::Builder::new().name("bailiwick-read".into()).spawn(read);
    thread.map_err(|error| Error::Unavailable(format!("cannot start a thread: {error}")))?;
    Ok(Box::new(pages.into_iter().flatten_ok()))
}
