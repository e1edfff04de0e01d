use std::io;
use std::path::Path;

use super::{Measure, Metrics};

/// The room that the store in `folder` takes, and the room that it has left. It blocks.
pub(super) fn report(folder: &Path, metrics: &mut Metrics) -> io::Result<()> {
    let disk = fs4::statvfs(folder)?;
    let mut add = |name, help, bytes| metrics.add(name, help, vec![], Measure::Gauge(bytes));
    add("disk_free_bytes", "Room left on the store's disk.", disk.available_space());
    add("disk_size_bytes", "The size of the store's disk.", disk.total_space());
    add("store_bytes", "The files in the store's folder.", size_of_folder(folder));
    Ok(())
}

/// Files come and go meanwhile, so one that cannot be read counts as nothing.
fn size_of_folder(folder: &Path) -> u64 {
    let size = |entry: std::fs::DirEntry| match entry.metadata() {
        Ok(found) if found.is_dir() => size_of_folder(&entry.path()),
        found => found.map_or(0, |file| file.len()),
    };
    std::fs::read_dir(folder).into_iter().flatten().flatten().map(size).sum()
}
