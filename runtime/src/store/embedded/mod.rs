//! The embedded store: one append-only file is the truth, and fjall holds all that derives from it.
//!
//! ```text
//! log       the records, in frames           (file.rs, recovery.rs)
//! mark      how much of `log` is durable     (mark.rs)
//! derived/  indexes, snapshots and views     (derived.rs, index.rs, table.rs)
//! lock      held by the process that has the folder open
//! rewriting/  the next `log` and `mark`, during an erasure (rewrite.rs)
//! ```

mod buffered;
mod derived;
mod file;
mod folder;
mod index;
mod indexed;
mod mark;
mod recovery;
mod rewrite;
mod table;

use std::collections::BTreeSet;
use std::path::{Path, PathBuf};
use std::sync::Arc;

use itertools::Itertools;
use parking_lot::{Mutex, RwLock};

use super::frame::Location;
use super::key_values::KeyValue;
use super::record::{Commit, Head, Record, Stream, check_readable};
use super::{
    After, Condition, DedupKeys, DerivedTable, Dump, Edit, EventLog, EventPage, Events, KeyValues,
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
use indexed::Indexed;
pub(crate) use recovery::survey;

const WORTH_A_THREAD: usize = 8192;
const EVENTS_A_HANDOVER: usize = 512;

pub(crate) struct Embedded {
    log: RwLock<Arc<Indexed>>,
    /// Is held for the length of a rewrite.
    rewriting: Mutex<()>,
    path: PathBuf,
    derived: Derived,
    /// `None` once closed, which also lets go of the folder's lock.
    writer: Mutex<Option<(Appender, Folder)>>,
    head: Watched<Head>,
    halted: Watched<Option<Error>>,
    build: u64,
    /// If this opening created the store, the number of folders created for it.
    created: Option<usize>,
}

impl Embedded {
    pub fn open(path: &Path, context: &str) -> Result<Self> {
        let folder = Folder::open_or_create(path, context)?;
        let file = LogFile::open(&folder, context)?;
        let halted = Watched::default();
        let (derived, log) = recovery::open_derived(&folder, &file, &halted)?;
        let appender = recovery::recover(&folder, &file, &log.index)?;
        folder.make_private();
        let (created, head) = (folder.created, Watched::new(log.index.progress().head));
        let (log, rewriting, path) = (RwLock::new(Arc::new(log)), Mutex::default(), path.into());
        let (writer, build) = (Mutex::new(Some((appender, folder))), super::this_build());
        Ok(Self { log, rewriting, path, derived, writer, head, halted, build, created })
    }

    fn log(&self) -> Arc<Indexed> {
        self.log.read().clone()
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
        let head = self.log().append(appender, group).inspect_err(|error| {
            if let Error::OutcomeUnknown(cause) = error {
                self.halted.set(Some(Error::Unavailable(cause.clone())));
            }
        })?;
        self.head.set(head);
        Ok(())
    }

    fn events(&self, after: After) -> Result<Events<'_>> {
        Ok(Box::new(self.log().events(after)?))
    }

    fn events_ahead(&self, after: After, count: usize) -> Result<Events<'_>> {
        let events = whole_commits(self.log().events(after)?, count);
        if count < WORTH_A_THREAD { Ok(Box::new(events)) } else { read_ahead(events) }
    }

    fn stream(&self, stream: &Stream, after_version: u64, limit: usize) -> Result<Vec<Recorded>> {
        self.log().stream(stream, after_version, limit)
    }

    fn dump(&self) -> Dump {
        let log = self.log();
        log.file.dump(log.index.progress().end)
    }

    fn rewrite(&self, edit: &mut Edit) -> Result {
        let _rewriting = self.rewriting.lock();
        rewrite::run(self, edit)
    }
}

impl DedupKeys for Embedded {
    fn receipts(&self, keys: &[Digest]) -> Result<Vec<Option<Commit>>> {
        let (log, mut last) = (self.log(), None);
        let load =
            |found: Option<u64>| found.map(|at| log.commit_at(Location(at), &mut last)).transpose();
        log.index.digests(keys)?.into_iter().map(load).collect()
    }

    fn claims(&self, claims: &[Digest]) -> Result<Vec<Option<u64>>> {
        self.log().index.digests(claims)
    }
}

impl KeyValues for Embedded {
    fn value(&self, key: &str) -> Result<Option<Vec<u8>>> {
        self.log().index.value(key)
    }

    fn values(&self, prefix: &str, after: &str, limit: usize) -> Result<Vec<KeyValue>> {
        self.log().index.values(prefix, after, limit)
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

    fn purge(&self, keep: &dyn Fn(&str) -> bool) -> Result {
        self.derived.keep_tables(keep)?;
        folder::remove_remains(&self.path)
            .map_err(folder::cannot("delete files in", &self.path))?;
        self.derived.wait_for_deletions()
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
        // A rewrite sees that the writer has gone, and gives up.
        let _rewriting = self.rewriting.lock();
        let tidy = tidy && self.halted.read(Option::is_none);
        let trimmed = if tidy { appender.trim() } else { Ok(()) };
        [trimmed, self.log().index.close(tidy), self.derived.close(tidy)].into_iter().collect()
    }

    fn abandon(&self) -> Result {
        self.close(false)?;
        let created = self.created.filter(|_| self.head.get().offset == 0);
        created.map_or(Ok(()), |folders| folder::remove(&self.path, folders))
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
