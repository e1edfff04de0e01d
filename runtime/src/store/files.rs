//! What Unix and Windows do differently with files. On Windows a file has the access rules of its
//! folder, and a folder cannot be synced.

use std::fs::File;
use std::io;
use std::path::Path;

pub(super) fn read_at(file: &File, at: u64, buffer: &mut [u8]) -> io::Result<usize> {
    cfg_select! {
        unix => std::os::unix::fs::FileExt::read_at(file, buffer, at),
        windows => std::os::windows::fs::FileExt::seek_read(file, buffer, at),
    }
}

pub(super) fn write_all_at(file: &File, mut at: u64, mut bytes: &[u8]) -> io::Result<()> {
    while !bytes.is_empty() {
        let written = cfg_select! {
            unix => std::os::unix::fs::FileExt::write_at(file, bytes, at),
            windows => std::os::windows::fs::FileExt::seek_write(file, bytes, at),
        };
        match written {
            Ok(0) => return Err(io::ErrorKind::WriteZero.into()),
            Ok(count) => (at, bytes) = (at + count as u64, &bytes[count..]),
            Err(error) if error.kind() == io::ErrorKind::Interrupted => {}
            Err(error) => return Err(error),
        }
    }
    Ok(())
}

/// Makes the names in a folder durable.
pub(crate) fn sync_folder(path: &Path) -> io::Result<()> {
    if cfg!(unix) { File::open(path)?.sync_all() } else { Ok(()) }
}

/// Takes other users' access away, unless it is a folder that is meant for them all.
pub(crate) fn make_private(path: &Path) -> io::Result<()> {
    cfg_select! {
        unix => {
            use std::os::unix::fs::PermissionsExt;
            const STICKY: u32 = 0o1000;
            match path.metadata()?.permissions().mode() {
                mode if mode & STICKY != 0 || mode & 0o077 == 0 => Ok(()),
                mode => std::fs::set_permissions(path, PermissionsExt::from_mode(mode & !0o077)),
            }
        }
        _ => path.metadata().map(drop),
    }
}

/// Whether other users have access to a file. If `allows_roots_group`, its group may read it when
/// root owns it.
#[cfg(feature = "postgres")]
pub(crate) fn is_shared(path: &Path, allows_roots_group: bool) -> io::Result<bool> {
    let file = path.metadata()?;
    cfg_select! {
        unix => {
            use std::os::unix::fs::MetadataExt;
            Ok(file.mode() & if allows_roots_group && file.uid() == 0 { 0o037 } else { 0o077 } != 0)
        }
        _ => {
            _ = (file, allows_roots_group);
            Ok(false)
        }
    }
}
