//! The store's folder: its lock, its files' names, and bringing one into being.

use std::fs::{self, File, TryLockError};
use std::io::{self, Write};

use std::path::{Path, PathBuf};
use std::time::Duration;

use super::Embedded;
use super::file::KIND;
use super::mark::Mark;
use crate::model::error::{Error, Result};
use crate::store::Storage;
use crate::store::files::{make_private, sync_folder};
use crate::store::frame::{self, PREAMBLE_BYTES};

/// Where a restore builds its store, inside the folder that the store is for.
const DRAFT: &str = "restoring";
/// Where a rewrite builds the next log.
pub(super) const REWRITE: &str = "rewriting";
/// How the name of a file starts that holds an unfinished write.
pub(super) const TORN: &str = "torn-";

/// A folder that this process alone has open.
pub(super) struct Folder {
    pub path: PathBuf,
    /// If the store is new, how many folders were created for it.
    pub created: Option<usize>,
    _lock: File,
}

impl Folder {
    pub fn open_or_create(path: &Path, context: &str) -> Result<Self> {
        let folders = create_durably(path).map_err(cannot("create", path))?;
        let mut folder = Self::lock(path)?;
        if folder.holds_a_store() {
            // A restore that was cut off after it had moved the log leaves its draft.
            let _ = fs::remove_dir_all(path.join(DRAFT));
        } else if path.join(DRAFT).exists() {
            return Err(Error::Setup(format!(
                "a restore into {0} did not finish. Run it again, or delete {0}/{DRAFT} to begin \
                 with an empty store",
                path.display()
            )));
        } else {
            folder.create_log(context).map_err(cannot("create a store in", path))?;
            folder.created = Some(folders);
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

    pub fn has_unfinished_rewrite(&self) -> bool {
        self.path.join(REWRITE).join("log").exists()
    }

    pub fn discard_rewrite(&self) -> Result {
        discard_rewrite(&self.path)
    }

    pub fn discard_derived(&self) -> Result {
        // Renamed first: what a crash leaves of a half-deleted database must not be opened.
        let (derived, discarded) = (self.derived(), self.path.join("derived.old"));
        // The folder is there only after a crash.
        _ = fs::remove_dir_all(&discarded);
        if derived.exists() {
            let moved = fs::rename(&derived, &discarded).and_then(|()| sync_folder(&self.path));
            moved
                .and_then(|()| fs::remove_dir_all(&discarded))
                .map_err(cannot("delete", &derived))?;
        }
        Ok(())
    }

    /// Leaves the folder to its owner alone. The files that hold data are closed to others too,
    /// because a folder may be shared, or belong to someone else, as a mounted volume often does.
    pub fn make_private(&self) {
        let is_private = make_private(&self.path).is_ok();
        for entry in fs::read_dir(&self.path).into_iter().flatten().flatten() {
            let name = entry.file_name();
            if (name == "log"
                || name == "derived"
                || name.as_encoded_bytes().starts_with(TORN.as_bytes()))
                && let Err(error) = make_private(&entry.path())
                && !is_private
            {
                tracing::warn!("other users can read {}: {error}", entry.path().display());
            }
        }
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
                Ok(()) => return Ok(Self { path: path.into(), created: None, _lock: lock }),
                Err(TryLockError::WouldBlock) => std::thread::sleep(Duration::from_millis(20)),
                Err(TryLockError::Error(error)) => return Err(cannot("lock", path)(error)),
            }
        }
        Err(Error::Setup(format!(
            "{} is in use by another process; stop that one, or choose another folder",
            path.display()
        )))
    }

    /// The log goes last, so that a crash leaves a store that opens, or none.
    fn remove_store(&self) -> Result {
        self.discard_derived()?;
        let files = [self.mark(), self.log(), self.path.join("lock")];
        let mut files = files.iter().filter(|file| file.exists());
        files.try_for_each(|file| fs::remove_file(file).map_err(cannot("delete", file)))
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
    fill: impl FnOnce(&dyn Storage) -> Result<T>,
) -> Result<T> {
    let folders = create_durably(path).map_err(cannot("create", path))?;
    let folder = Folder::lock(path)?;
    if folder.holds_a_store() {
        return Err(Error::Setup(format!(
            "{} holds a store already, and is never overwritten; choose a new folder",
            path.display()
        )));
    }
    folder.make_private();
    // The draft of an earlier restore is emptied and not removed, since it marks the folder.
    let draft = path.join(DRAFT);
    let was_unfinished = draft.exists();
    if was_unfinished {
        Folder::lock(&draft)?.remove_store()?;
    }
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
    match made.is_err() && was_unfinished {
        true => _ = Folder::lock(&draft).and_then(|draft| draft.remove_store()),
        false => _ = fs::remove_dir_all(&draft),
    }
    if made.is_err() && !was_unfinished && !folder.holds_a_store() {
        drop(folder);
        _ = remove(path, folders);
    }
    made
}

/// Deletes a store, and the `folders` that were created for it unless something else is in them.
pub(super) fn remove(path: &Path, folders: usize) -> Result {
    Folder::lock(path)?.remove_store()?;
    let _ = path.ancestors().take(folders).try_for_each(fs::remove_dir);
    Ok(())
}

/// Deletes a store's indexes, snapshots and views, so that its next start builds them again.
pub(crate) fn discard_derived(path: &Path) -> Result {
    Folder::open(path)?.discard_derived()
}

pub(super) fn discard_rewrite(path: &Path) -> Result {
    let draft = path.join(REWRITE);
    if draft.exists() {
        fs::remove_dir_all(&draft).map_err(cannot("delete", &draft))
    } else {
        Ok(())
    }
}

/// Deletes what crashes have left in a store's folder that may hold data.
pub(super) fn remove_remains(path: &Path) -> io::Result<()> {
    for entry in fs::read_dir(path)? {
        let entry = entry?;
        match entry.file_name().to_str() {
            Some(name) if name.starts_with(TORN) => fs::remove_file(entry.path())?,
            Some("derived.old") => fs::remove_dir_all(entry.path())?,
            _ => {}
        }
    }
    sync_folder(path)
}

pub(crate) fn cannot(action: &str, path: &Path) -> impl FnOnce(io::Error) -> Error {
    move |error| Error::Unavailable(format!("cannot {action} {}: {error}", path.display()))
}

fn holds_a_store(path: &Path) -> bool {
    ["log", "mark", "derived"].iter().any(|name| path.join(name).exists())
}

/// A folder survives a power cut only once its parent has been synced. Gives the number created.
fn create_durably(path: &Path) -> io::Result<usize> {
    let path = std::path::absolute(path)?;
    let missing = path.ancestors().take_while(|folder| !folder.exists()).count();
    fs::create_dir_all(&path)?;
    path.ancestors().skip(1).take(missing).try_for_each(sync_folder).map(|()| missing)
}
