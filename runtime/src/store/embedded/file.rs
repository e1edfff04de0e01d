//! Reading and appending the log file.

use std::fs::File;
use std::io::{self, BufReader, Read};
use std::ops::Range;
use std::path::Path;
use std::sync::Arc;

use super::folder::{Folder, cannot};
use super::index::Progress;
use super::mark::Mark;
use crate::model::error::{Error, Result};
use crate::store::codec::FORMAT;
use crate::store::files::{read_at, write_all_at};
use crate::store::frame::{self, Frame, FrameWriter, Kind, Location, PREAMBLE_BYTES};
use crate::store::record::Record;
use crate::store::{Dump, check_context};

pub(super) const KIND: &Kind = b"bailiwick log   ";
/// Zeros are written this far ahead of the log. A sync into blocks that exist already needs no
/// entry in the file system's journal, and takes half the time.
const RUNWAY_BYTES: usize = 512 << 10;

#[derive(Clone)]
pub(super) struct LogFile {
    pub file: Arc<File>,
    pub path: Arc<Path>,
    pub context: Arc<str>,
    pub format: u32,
}

impl LogFile {
    pub fn open(folder: &Folder, context: &str) -> Result<Self> {
        let path = folder.log();
        let broken = |cause| {
            let path = path.display();
            Error::Damaged(format!("the log {path} is damaged: {cause}; restore a backup"))
        };
        let file = match File::options().read(true).write(true).open(&path) {
            Err(error) if error.kind() == io::ErrorKind::NotFound => {
                Err(broken("it is missing".into()))
            }
            opened => opened.map_err(cannot("open", &path)),
        }?;
        let preamble = match frame::read_preamble(KIND, &mut &file) {
            Err(Error::Damaged(cause)) => Err(broken(cause)),
            read => read,
        }?;
        check_context(&preamble.context, context, folder.path.display())?;
        Ok(Self {
            file: Arc::new(file),
            path: path.into(),
            context: context.into(),
            format: preamble.format,
        })
    }

    /// Marks the log as being in today's format, so that an earlier release refuses it. The
    /// preamble lies within one sector, so a power cut leaves the old one or the new.
    fn raise_format(&mut self) -> io::Result<()> {
        if self.format < FORMAT {
            write_all_at(&self.file, 0, &frame::preamble(KIND, &self.context))?;
            self.file.sync_data()?;
            self.format = FORMAT;
        }
        Ok(())
    }

    pub fn length(&self) -> Result<u64> {
        Ok(self.file.metadata().map_err(cannot("read", &self.path))?.len())
    }

    pub fn reader(&self, at: u64) -> impl Read + Send + use<> {
        ReadAt { file: self.file.clone(), at }
    }

    pub fn frame(&self, at: u64) -> Result<Frame> {
        // One read nearly always gets both the header and the body.
        let mut input = BufReader::with_capacity(4 << 10, self.reader(at));
        Frame::read(&mut input, at).map_err(|error| self.name_damage(error))
    }

    /// The frames in `bytes`, up to the first that cannot be read.
    pub fn frames(
        &self,
        mut bytes: Range<u64>,
    ) -> impl Iterator<Item = Result<Frame>> + Send + use<> {
        let buffer = bytes.end.saturating_sub(bytes.start).min(64 << 10) as usize;
        let mut input = BufReader::with_capacity(buffer, self.reader(bytes.start));
        let log = self.clone();
        std::iter::from_fn(move || {
            let frame = (!bytes.is_empty()).then(|| Frame::read(&mut input, bytes.start))?;
            bytes.start = frame.as_ref().map_or(bytes.end, Frame::end);
            Some(frame.map_err(|error| log.name_damage(error)))
        })
    }

    pub fn dump(&self, end: u64) -> Dump {
        Box::new(self.frames(PREAMBLE_BYTES as u64..end).map(|frame| frame?.records()))
    }

    fn name_damage(&self, error: Error) -> Error {
        let Error::Damaged(cause) = error else { return error };
        Error::Damaged(format!(
            "the log {} is damaged: {cause}; stop the context and run `verify` to see what is intact",
            self.path.display()
        ))
    }
}

struct ReadAt {
    file: Arc<File>,
    at: u64,
}

impl Read for ReadAt {
    fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        read_at(&self.file, self.at, buffer).inspect(|length| self.at += *length as u64)
    }
}

pub(super) struct Appender {
    log: LogFile,
    mark: Mark,
    frames: FrameWriter,
    /// Where the records end.
    end: u64,
    /// Where the zeros after them end.
    runway_end: u64,
}

impl Appender {
    /// Takes over a file that ends, durably, at `end`.
    pub fn new(log: LogFile, mark: Mark, end: u64) -> Self {
        Self { log, mark, frames: FrameWriter::new(end, Default::default()), end, runway_end: end }
    }

    /// Writes and syncs one group after `progress`. Gives each record's place and the new end.
    pub fn append<'a>(
        &mut self,
        records: impl Iterator<Item = &'a mut Record>,
        progress: Progress,
    ) -> Result<(Vec<Location>, Progress)> {
        self.frames.restart(self.end);
        self.frames.head = progress.head;
        let locations: Vec<_> = records.map(|record| self.frames.push(record)).collect();
        let Some(last) = locations.last() else { return Ok((locations, progress)) };
        self.frames.close_group();
        let progress =
            Progress { end: self.frames.end(), last_frame: last.frame(), head: self.frames.head };
        self.log.raise_format().map_err(cannot("write to", &self.log.path.clone()))?;
        self.write_durably(progress.end)?;
        Ok((locations, progress))
    }

    /// Lets the log be replaced by one of any length.
    pub fn clear_mark(&self) -> io::Result<()> {
        self.mark.set(PREAMBLE_BYTES as u64).and_then(|()| self.mark.sync())
    }

    /// Cuts the zeros off, and makes the mark durable.
    pub fn trim(&self) -> Result {
        self.cut().and_then(|()| self.mark.sync()).map_err(cannot("close", &self.log.path))
    }

    fn write_durably(&mut self, end: u64) -> Result {
        let bytes = &mut self.frames.bytes;
        if end > self.runway_end && bytes.len() < RUNWAY_BYTES / 4 {
            bytes.resize(bytes.len() + RUNWAY_BYTES, 0);
        }
        self.runway_end = self.runway_end.max(self.end + bytes.len() as u64);
        let path = self.log.path.display();
        if let Err(error) = write_all_at(&self.log.file, self.end, bytes) {
            self.runway_end = self.end;
            let cause = format!("cannot write to {path}: {error}");
            // If the partial write can be truncated and synced, the append certainly did not
            // happen.
            return Err(match self.cut() {
                Ok(()) => Error::Unavailable(cause),
                Err(_) => Error::OutcomeUnknown(cause),
            });
        }
        // A failed sync cannot be retried: the kernel may have dropped the pages as if written.
        let synced = self.log.file.sync_data().and_then(|()| self.mark.set(end));
        synced.map_err(|error| Error::OutcomeUnknown(format!("cannot sync {path}: {error}")))?;
        self.end = end;
        Ok(())
    }

    fn cut(&self) -> io::Result<()> {
        self.log.file.set_len(self.end)?;
        self.log.file.sync_all()
    }
}
