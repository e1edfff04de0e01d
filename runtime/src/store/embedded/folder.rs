//! The store's folder: its lock, its files' names, and bringing one into being.

use std::fs::{self, File, TryLockError};
use std::io::{self, Write};
use std::path::{Path, PathBuf};
use std::time::Duration;

use super::Embedded;
use super::file::KIND;
use super::mark::Mark;
use crate::model::error::{Error, Result};
use crate::store::Log;
use crate::store::frame::{self, PREAMBLE_BYTES};

/// A folder that this process alone has open.
pub(super) struct Folder {
    pub path: PathBuf,
    _lock: File,
}

impl Folder {
    pub fn open_or_create(path: &Path, context: &str) -> Result<Self> {
        create_durably(path).map_err(cannot("create", path))?;
        let folder = Self::lock(path)?;
        if !folder.holds_a_store() {
            folder.create_log(context).map_err(cannot("create a store in", path))?;
        }
        Ok(folder)
    }

    pub fn open(path: &Path) -> Result<Self> {
        if !holds_a_store(path) {
            return Err(Error::NotFound(format!("there is no store in {}", path.display())));
        }
        Self::lock(path)
    }

    pub fn log(&self) -> PathBuf {
        self.path.join("log")
    }

    pub fn mark(&self) -> PathBuf {
        self.path.join("mark")
    }

    pub fn derived(&self) -> PathBuf {
        self.path.join("derived")
    }

    pub fn discard_derived(&self) -> Result {
        // Renamed first: what a crash leaves of a half-deleted database must not be opened.
        let (derived, discarded) = (self.derived(), self.path.join("derived.old"));
        let _may_not_exist = fs::remove_dir_all(&discarded);
        if derived.exists() {
            let moved = fs::rename(&derived, &discarded).and_then(|()| sync_folder(&self.path));
            moved
                .and_then(|()| fs::remove_dir_all(&discarded))
                .map_err(cannot("delete", &derived))?;
        }
        Ok(())
    }

    fn holds_a_store(&self) -> bool {
        holds_a_store(&self.path)
    }

    fn lock(path: &Path) -> Result<Self> {
        let lock = File::options().append(true).create(true).open(path.join("lock"));
        let lock = lock.map_err(cannot("lock", path))?;
        // A process that was just killed keeps its lock for a moment.
        for _ in 0..50 {
            match lock.try_lock() {
                Ok(()) => return Ok(Self { path: path.into(), _lock: lock }),
                Err(TryLockError::WouldBlock) => std::thread::sleep(Duration::from_millis(20)),
                Err(TryLockError::Error(error)) => return Err(cannot("lock", path)(error)),
            }
        }
        Err(Error::Setup(format!(
            "{} is in use by another process; stop that one, or choose another folder",
            path.display()
        )))
    }

    fn create_log(&self, context: &str) -> io::Result<()> {
        let draft = self.path.join("log.new");
        let mut file = File::create(&draft)?;
        file.write_all(&frame::preamble(KIND, context))?;
        file.sync_all()?;
        fs::rename(draft, self.log())?;
        sync_folder(&self.path)?;
        Mark::create(self, PREAMBLE_BYTES as u64).map(drop)
    }
}

/// Makes a new store at `path` from what `fill` appends. It appears whole or not at all.
pub(crate) fn create_from<T>(
    path: &Path,
    context: &str,
    fill: impl FnOnce(&dyn Log) -> Result<T>,
) -> Result<T> {
    create_durably(path).map_err(cannot("create", path))?;
    let folder = Folder::lock(path)?;
    if folder.holds_a_store() {
        return Err(Error::Setup(format!(
            "{} holds a store already, and a restore never overwrites one; choose a new folder",
            path.display()
        )));
    }
    let draft = path.join("restoring");
    let _left_by_a_crash = fs::remove_dir_all(&draft);
    let made = Embedded::open(&draft, context).and_then(|store| {
        let filled = fill(&store);
        store.close(filled.is_ok())?;
        let value = filled?;
        // The log goes first: from then on the folder is a whole store, whatever else arrives.
        for name in ["log", "mark", "derived"] {
            let moved = fs::rename(draft.join(name), path.join(name));
            moved.and_then(|()| sync_folder(path)).map_err(cannot("move files into", path))?;
        }
        Ok(value)
    });
    let _nothing_of_value = fs::remove_dir_all(&draft);
    made
}

/// Deletes a store's indexes, snapshots and views, so that its next start builds them again.
pub(crate) fn discard_derived(path: &Path) -> Result {
    Folder::open(path)?.discard_derived()
}

pub(crate) fn cannot(action: &str, path: &Path) -> impl FnOnce(io::Error) -> Error {
    move |error| Error::Unavailable(format!("cannot {action} {}: {error}", path.display()))
}

pub(super) fn sync_folder(path: &Path) -> io::Result<()> {
    File::open(path)?.sync_all()
}

fn holds_a_store(path: &Path) -> bool {
    ["log", "mark", "derived"].iter().any(|name| path.join(name).exists())
}

/// A folder survives a power cut only once its parent has been synced.
fn create_durably(path: &Path) -> io::Result<()> {
    let path = std::path::absolute(path)?;
    let missing = path.ancestors().take_while(|folder| !folder.exists()).count();
    fs::create_dir_all(&path)?;
    path.ancestors().skip(1).take(missing).try_for_each(sync_folder)
}
