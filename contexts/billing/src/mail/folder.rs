//! Mail as files.

use std::fs::{DirBuilder, File};
use std::io::{self, Write};
#[cfg(unix)]
use std::os::unix::fs::{DirBuilderExt, PermissionsExt};
use std::path::{Path, PathBuf};

use bailiwick::{Error, Result};
use futures_util::FutureExt;
use futures_util::future::BoxFuture;
use lettre::message::Mailbox;
use tempfile::NamedTempFile;

use super::{Mail, Mailer};

/// Writes each mail as an `.eml` file that only its owner can read.
pub struct Folder {
    pub path: PathBuf,
    pub from: Mailbox,
}

impl Folder {
    /// Takes other users' access away from the folder and its files, if the folder gives them any.
    #[cfg(unix)]
    pub(crate) fn make_private(&self) -> io::Result<()> {
        use std::fs;
        let is_shared = |it: &fs::Metadata| it.permissions().mode() & 0o077 != 0;
        let restrict = |path: &Path, it: fs::Metadata| {
            fs::set_permissions(path, PermissionsExt::from_mode(it.permissions().mode() & 0o700))
        };
        let folder = self.path.metadata().ok().filter(|it| it.is_dir() && is_shared(it));
        let Some(folder) = folder else { return Ok(()) };
        restrict(&self.path, folder)?;
        for entry in self.path.read_dir()? {
            let entry = entry?;
            let file = entry.metadata()?;
            if file.is_file() && is_shared(&file) {
                restrict(&entry.path(), file)?;
            }
        }
        Ok(())
    }
}

impl Mailer for Folder {
    fn send(&self, mail: Mail) -> BoxFuture<'_, Result> {
        async {
            let (folder, name) = (self.path.clone(), format!("{}.eml", mail.key));
            let bytes = mail.message(&self.from)?.formatted();
            let written = tokio::task::spawn_blocking(move || write(&folder, &name, &bytes)).await;
            // A full disk or a wrong owner is no fault of this mail.
            written.map_err(Error::failed)?.map_err(|error| {
                Error::Unavailable(format!("cannot write mail in {}: {error}", self.path.display()))
            })
        }
        .boxed()
    }
}

fn write(folder: &Path, name: &str, bytes: &[u8]) -> io::Result<()> {
    let mut builder = DirBuilder::new();
    #[cfg(unix)]
    builder.mode(0o700);
    builder.recursive(true).create(folder)?;
    // A temporary file is made for its owner alone.
    let mut file = NamedTempFile::new_in(folder)?;
    file.write_all(bytes)?;
    file.as_file().sync_all()?;
    file.persist(folder.join(name))?;
    // Windows cannot sync a folder.
    if cfg!(unix) { File::open(folder)?.sync_all() } else { Ok(()) }
}
