//! Temporary files and folders that only their owner can read, and that a signal does not leave behind.

use std::fs;
use std::io;

use std::path::Path;

use tempfile::{NamedTempFile, TempDir};

use super::stop_signal;
use crate::store::files::make_private;

/// What shells report for a program that Ctrl-C has ended.
const INTERRUPTED: i32 = 130;
/// A folder may get new files while it is being removed.
const REMOVALS: usize = 100;

pub(super) fn file_in(folder: &Path) -> io::Result<NamedTempFile> {
    until_a_signal(|| NamedTempFile::new_in(folder), |path| fs::remove_file(path))
}

pub(super) fn folder_in(folder: &Path) -> io::Result<TempDir> {
    let create = || TempDir::new_in(folder).and_then(|it| make_private(it.path()).map(|()| it));
    until_a_signal(create, |path| fs::remove_dir_all(path))
}

/// From this call on, SIGTERM or Ctrl-C removes what was created and ends the process. Another
/// thread does that, because this one may be blocked in a read.
fn until_a_signal<T: AsRef<Path>>(
    create: impl FnOnce() -> io::Result<T>,
    remove: fn(&Path) -> io::Result<()>,
) -> io::Result<T> {
    let (stop, created) = (stop_signal()?, create()?);
    let path = created.as_ref().to_owned();
    tokio::spawn(async move {
        stop.await;
        for _ in 0..REMOVALS {
            if remove(&path).is_ok() || !path.exists() {
                break;
            }
        }
        std::process::exit(INTERRUPTED)
    });
    Ok(created)
}
