//! The high-water mark: how long the log was when a group was last acknowledged.
//!
//! It tells a log that lost its end from one whose last write never finished. It is written after
//! each sync of the log but not synced itself, so it can lag and is never ahead.

use std::fs::{self, File};
use std::io;

use xxhash_rust::xxh3::xxh3_64;

use super::folder::Folder;
use crate::store::files::{sync_folder, write_all_at};

pub(super) struct Mark(File);

impl Mark {
    /// The marked length, unless the mark is missing or damaged.
    pub fn read(folder: &Folder) -> Option<u64> {
        let bytes = fs::read(folder.mark()).ok()?;
        let length = u64::from_le_bytes(*bytes.first_chunk()?);
        bytes.starts_with(&encode(length)).then_some(length)
    }

    pub fn create(folder: &Folder, length: u64) -> io::Result<Self> {
        let mark =
            Self(File::options().write(true).create(true).truncate(false).open(folder.mark())?);
        mark.set(length)?;
        mark.sync()?;
        sync_folder(&folder.path)?;
        Ok(mark)
    }

    pub fn set(&self, length: u64) -> io::Result<()> {
        write_all_at(&self.0, 0, &encode(length))
    }

    pub fn sync(&self) -> io::Result<()> {
        self.0.sync_all()
    }
}

fn encode(length: u64) -> [u8; 16] {
    let check = xxh3_64(&length.to_le_bytes());
    (u128::from(check) << 64 | u128::from(length)).to_le_bytes()
}
