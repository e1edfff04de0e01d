//! Finding where the log ends, and telling an unfinished write from damage.

use std::io::Read;
use std::path::Path;

use super::derived::Derived;
use super::file::{Appender, LogFile};
use super::folder::{Folder, TORN, cannot};
use super::index::{Index, Progress};
use super::indexed::Indexed;
use super::mark::Mark;
use crate::model::error::{Error, Result, guarded};
use crate::store::Dump;
use crate::store::files::write_all_at;
use crate::store::frame::{CLOSES, HEADER_BYTES, Header, Location, OPENS};
use crate::store::record::{Head, Record};
use crate::store::watched::Watched;

/// How far past the last whole group to look for another.
const TAIL_BYTES: u64 = 256 << 20;

/// Opens the derived data, or starts it afresh if it is damaged or does not fit the log.
pub(super) fn open_derived(
    folder: &Folder,
    log: &LogFile,
    halted: &Watched<Option<Error>>,
) -> Result<(Derived, Indexed)> {
    let open = || {
        let derived = Derived::open(&folder.derived(), halted.clone())?;
        let mut numbers = derived.index_numbers()?;
        // Until a rewrite has moved its log into place, its index belongs to nothing.
        if numbers.len() > 1 && folder.has_unfinished_rewrite() {
            numbers.pop();
        }
        let indexed = Indexed::open(log.clone(), &derived, numbers.pop().unwrap_or(0))?;
        derived.keep_index(indexed.number)?;
        folder.discard_rewrite()?;
        let Progress { end, last_frame, head } = indexed.index.progress();
        let fits = last_frame == 0
            || log
                .frame(last_frame)
                .is_ok_and(|last| (last.end(), last.header.head) == (end, head));
        if fits {
            Ok((derived, indexed))
        } else {
            Err(Error::Damaged("it does not fit the log".into()))
        }
    };
    // fjall panics on some kinds of damage.
    guarded(open).flatten().or_else(|cause| {
        tracing::warn!("building indexes, snapshots and views again from the log: {cause}");
        folder.discard_derived()?;
        halted.set(None);
        open()
    })
}

/// Indexes what the index lacks, and leaves the file ending durably after its last whole group.
pub(super) fn recover(folder: &Folder, log: &LogFile, index: &Index) -> Result<Appender> {
    let mut last_group = index.progress().end;
    let end = walk(log, index.progress(), |records, progress| {
        index.flush_if_due()?;
        last_group = index.progress().end;
        index.add(records.iter().map(|(location, record)| (*location, record)), progress);
        Ok(())
    })?;
    let mark = Mark::read(folder);
    let torn = torn_tail(folder, log, end, mark)?;
    let settle = || {
        if !torn.is_empty() {
            let kept = folder.path.join(format!("{TORN}{}", end.end));
            tracing::warn!(
                "a write that was never acknowledged is set aside in {}",
                kept.display()
            );
            std::fs::write(kept, &torn)?;
        }
        if mark.is_none_or(|mark| mark < end.end) {
            // After a failed sync the group may be in the page cache alone, and marked clean.
            let mut group = vec![0; (end.end - last_group) as usize];
            log.reader(last_group).read_exact(&mut group)?;
            write_all_at(&log.file, last_group, &group)?;
        }
        log.file.set_len(end.end)?;
        log.file.sync_all()?;
        Mark::create(folder, end.end)
    };
    let mark = settle().map_err(cannot("recover", &log.path))?;
    Ok(Appender::new(log.clone(), mark, end.end))
}

/// What a reading of a whole log found.
pub(crate) struct Survey {
    /// Where the intact part ends.
    pub intact: Head,
    pub damage: Option<Error>,
    /// The records of the intact part.
    pub records: Dump,
}

/// Checks every frame of the log in `path`, and changes nothing.
pub(crate) fn survey(path: &Path, context: &str) -> Result<Survey> {
    let folder = Folder::open(path)?;
    let log = LogFile::open(&folder, context)?;
    let end = walk(&log, Progress::default(), |_, _| Ok(()))?;
    let damage = match torn_tail(&folder, &log, end, Mark::read(&folder)) {
        Err(damage @ Error::Damaged(_)) => Some(damage),
        other => other.map(|_| None)?,
    };
    Ok(Survey { intact: end.head, damage, records: log.dump(end.end) })
}

/// Visits each whole group after `done`, and gives the end of the last.
fn walk(
    log: &LogFile,
    mut done: Progress,
    mut visit: impl FnMut(&[(Location, Record)], Progress) -> Result,
) -> Result<Progress> {
    let mut group = Vec::new();
    for frame in log.frames(done.end..log.length()?) {
        let frame = match frame {
            Err(Error::Damaged(_)) => break,
            other => other?,
        };
        for record in frame.located() {
            group.push(record?);
        }
        if frame.header.flags & CLOSES != 0 {
            done = Progress { end: frame.end(), last_frame: frame.at, head: frame.header.head };
            visit(&group, done)?;
            group.clear();
        }
    }
    Ok(done)
}

/// The remains of an unfinished write after `end`; an error if anything acknowledged is there.
fn torn_tail(folder: &Folder, log: &LogFile, end: Progress, mark: Option<u64>) -> Result<Vec<u8>> {
    let damaged = |evidence: &str| {
        Error::Damaged(format!(
            "the log {} is damaged after byte {}: {evidence}. It is intact up to position {}, and \
             has not been changed. Restore a backup, or run `salvage FILE --data {}` to save the \
             intact part as one",
            log.path.display(),
            end.end,
            end.head.position,
            folder.path.display()
        ))
    };
    if let Some(mark) = mark.filter(|mark| *mark > end.end) {
        return Err(damaged(&format!("commands were acknowledged up to byte {mark}")));
    }
    let mut tail = Vec::new();
    log.reader(end.end)
        .take(TAIL_BYTES)
        .read_to_end(&mut tail)
        .map_err(cannot("read", &log.path))?;
    tail.truncate(tail.iter().rposition(|byte| *byte != 0).map_or(0, |last| last + 1));
    // A group is written only once the one before it is durable.
    let mut headers = tail.array_windows::<HEADER_BYTES>().zip(end.end..).skip(1);
    if headers.any(|(bytes, at)| Header::parse(bytes, at).is_some_and(|h| h.flags & OPENS != 0)) {
        return Err(damaged("later commands follow"));
    }
    if mark.is_none() && !tail.is_empty() {
        return Err(damaged("the rest cannot be read, and the file `mark` cannot say what it was"));
    }
    Ok(tail)
}
