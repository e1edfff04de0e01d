//! A backup is a log's records, framed as in a log file, as one group: it is whole only if its
//! last frame closes the group.

use std::io::Read;

use super::bulk::BulkWriter;
use super::frame::{self, CLOSES, Frame, FrameWriter, Kind, PREAMBLE_BYTES};
use super::record::{Head, Record};
use super::{Dump, Edit, Storage, check_context};
use crate::model::error::{Error, Result};

pub(super) const KIND: &Kind = b"bailiwick backup";
/// The key of the records that describe the backup itself. They are not part of the log.
pub(crate) const SAMPLE_KEY: &str = "witness";
const CHUNK_BYTES: usize = 256 << 10;

/// The bytes of a backup, in chunks.
pub(crate) struct Chunks {
    preamble: Vec<u8>,
    records: Option<Dump>,
    frames: FrameWriter,
}

impl Chunks {
    pub fn new(context: &str, records: Dump) -> Self {
        let frames = FrameWriter::new(PREAMBLE_BYTES as u64, Head::default());
        Self { preamble: frame::preamble(KIND, context), records: Some(records), frames }
    }
}

impl Iterator for Chunks {
    type Item = Result<Vec<u8>>;

    fn next(&mut self) -> Option<Self::Item> {
        let mut records = self.records.take()?;
        loop {
            match records.next() {
                Some(Ok(batch)) => batch.into_iter().for_each(|mut r| _ = self.frames.push(&mut r)),
                Some(Err(error)) => return Some(Err(error)),
                None => break self.frames.close_group(),
            }
            if self.frames.bytes.len() >= CHUNK_BYTES {
                self.records = Some(records);
                break;
            }
        }
        let mut chunk = std::mem::take(&mut self.preamble);
        chunk.extend_from_slice(&self.frames.bytes);
        self.frames.restart(self.frames.end());
        Some(Ok(chunk))
    }
}

/// Reads a backup of `context` to its end, and gives its records to `each` in batches.
/// Only an `Ok` means that the backup was whole.
pub(crate) fn read(
    context: &str,
    mut input: impl Read,
    mut each: impl FnMut(Vec<Record>) -> Result,
) -> Result<Head> {
    let refuse = |error| match error {
        Error::Damaged(cause) => Error::Damaged(format!("the backup is cut or damaged: {cause}")),
        other => other,
    };
    let owner = frame::read_preamble(KIND, &mut input).map_err(refuse)?.context;
    check_context(&owner, context, "the backup")?;
    let (mut at, mut head) = (PREAMBLE_BYTES as u64, Head::default());
    loop {
        let frame = Frame::read(&mut input, at).map_err(refuse)?;
        let mut records = frame.records().map_err(refuse)?;
        records.iter_mut().for_each(|record| head.place(record));
        if head != frame.header.head {
            return Err(refuse(Error::Damaged(format!("positions are off at byte {at}"))));
        }
        each(records)?;
        at = frame.end();
        if frame.header.flags & CLOSES != 0 {
            return match input.read(&mut [0]) {
                Ok(0) => Ok(head),
                _ => Err(refuse(Error::Damaged(format!("it goes on past its end, byte {at}")))),
            };
        }
    }
}

/// Appends all of a backup to an empty log, as `edit` leaves it, and returns the values under
/// [`SAMPLE_KEY`].
pub(crate) fn load(
    context: &str,
    input: impl Read,
    log: &dyn Storage,
    edit: &mut Edit,
) -> Result<(Head, Vec<Vec<u8>>)> {
    let (mut writer, mut witnesses, mut gathered) = (BulkWriter::new(log), Vec::new(), Vec::new());
    let head = read(context, input, |records| {
        for record in records {
            match record {
                Record::KeyValue { key, value } if key == SAMPLE_KEY => witnesses.extend(value),
                record => gathered.push(record),
            }
        }
        if gathered.last().is_some_and(Record::continues) {
            return Ok(());
        }
        edit(&mut gathered)?;
        gathered.drain(..).try_for_each(|record| writer.push(record))
    })?;
    gathered.into_iter().try_for_each(|record| writer.push(record))?;
    writer.finish()?;
    Ok((head, witnesses))
}

/// Whether `file` starts as a backup does.
#[cfg(feature = "cli")]
pub(crate) fn is_one(file: &std::path::Path) -> bool {
    std::fs::File::open(file).is_ok_and(|mut file| frame::read_preamble(KIND, &mut file).is_ok())
}
