//! Finds things in the log file.
//!
//! | Key | Value |
//! |---|---|
//! | `d` digest | a receipt's location, or a claim's value |
//! | `e` | the [`Progress`] that the index has reached |
//! | `n` key | a key's latest value |
//! | `o` offset | where to start reading for offsets up to this one |
//! | `p` position | likewise for positions |
//! | `s` stream, version | the versions and locations of a run of the stream's commits, which follows this version |

use foldhash::HashMap;
use parking_lot::Mutex;
use serde::{Deserialize, Serialize};

use super::buffered::{Buffer, Buffered, Put};
use super::table::{self, Overlay};
use crate::model::error::Result;
use crate::model::hash::Digest;
use crate::store::frame::{Location, PREAMBLE_BYTES};
use crate::store::key_values::{KeyValue, KeyValuePage};
use crate::store::record::{Head, Record, Stream};
use crate::store::{After, codec};

/// The index is flushed at the first of these, which bound its memory and the work after a crash.
const FLUSH_BYTES: usize = 36 << 20;
const FLUSH_LOG_BYTES: u64 = 128 << 20;
/// About how much memory each kind of entry takes, with its share of its table's spare capacity.
const DIGEST_BYTES: usize = 56;
const RECORD_BYTES: usize = 24;
const STREAM_BYTES: usize = 200;
const COMMITS_A_VALUE: usize = 128;
/// On disk, one signpost stands for about this much of the log.
const SIGNPOST_BYTES: u64 = 32 << 10;

/// The end of a whole group in the log file.
#[derive(Debug, Clone, Copy, Serialize, Deserialize)]
pub(super) struct Progress {
    pub end: u64,
    /// Where the group's last frame starts; 0 in an empty log.
    pub last_frame: u64,
    pub head: Head,
}

impl Default for Progress {
    fn default() -> Self {
        Self { end: PREAMBLE_BYTES as u64, last_frame: 0, head: Head::default() }
    }
}

/// The frame at `frame` holds the offsets or positions after `after`, up to `last`.
struct Signpost {
    after: u64,
    last: u64,
    frame: u64,
}

/// Commits that follow each other in a stream.
struct Run {
    /// The stream's version before the first.
    after: u64,
    /// Each one's version and location.
    commits: Vec<(u64, u64)>,
}

#[derive(Default)]
pub(super) struct Recent {
    digests: HashMap<Digest, u64>,
    key_values: Overlay,
    offsets: Vec<Signpost>,
    positions: Vec<Signpost>,
    streams: HashMap<Stream, Run>,
    progress: Option<Progress>,
    bytes: usize,
    log_bytes: u64,
}

pub(super) struct Index {
    buffered: Buffered<Recent>,
    progress: Mutex<Progress>,
}

impl Index {
    pub fn open(buffered: Buffered<Recent>) -> Result<Self> {
        let progress = buffered.get(b"e", |_| None)?.as_deref().map(codec::decode).transpose()?;
        Ok(Self { buffered, progress: Mutex::new(progress.unwrap_or_default()) })
    }

    pub fn progress(&self) -> Progress {
        *self.progress.lock()
    }

    /// Adds a group, which ends at `progress`.
    pub fn add<'a>(&self, group: impl Iterator<Item = (Location, &'a Record)>, progress: Progress) {
        let Progress { mut head, end, .. } = self.progress();
        let mut layers = self.buffered.layers().write();
        let recent = &mut layers.active;
        group.for_each(|(location, record)| recent.add(location, record, &mut head));
        recent.log_bytes += progress.end - end;
        recent.progress = Some(progress);
        *self.progress.lock() = progress;
    }

    pub fn flush_if_due(&self) -> Result {
        let Recent { bytes, log_bytes, .. } = self.buffered.layers().read().active;
        if bytes > FLUSH_BYTES || log_bytes > FLUSH_LOG_BYTES {
            self.buffered.flush()?;
        }
        Ok(())
    }

    pub fn close(&self, tidy: bool) -> Result {
        self.buffered.close(tidy && self.buffered.layers().read().active.progress.is_some())
    }

    pub fn digests(&self, digests: &[Digest]) -> Result<Vec<Option<u64>>> {
        let layers = self.buffered.layers().read();
        let recent = |digest| layers.newest_first().find_map(|recent| recent.digests.get(digest));
        let found: Vec<_> = digests.iter().map(|digest| recent(digest).copied()).collect();
        let disk = layers.disk()?;
        drop(layers);
        let older = |digest| {
            let value = disk.get(digest_key(digest)).map_err(|e| self.buffered.health.judge(e))?;
            value.as_deref().map(codec::decode).transpose()
        };
        let pairs = digests.iter().zip(found);
        pairs
            .map(|(digest, found)| if found.is_some() { Ok(found) } else { older(*digest) })
            .collect()
    }

    pub fn value(&self, key: &str) -> Result<Option<Vec<u8>>> {
        let key = value_key(key);
        self.buffered.get(&key, |recent| recent.key_values.get(&key))
    }

    pub fn values(&self, prefix: &str, after: &str, limit: usize) -> Result<Vec<KeyValue>> {
        let start = value_key(prefix).max([value_key(after), vec![0]].concat());
        let (range, mut page) =
            (start..[value_key(prefix), vec![0xFF]].concat(), KeyValuePage::up_to(limit));
        if !range.is_empty() {
            let mut take =
                |key: &[u8], value: &[u8]| page.push(&String::from_utf8_lossy(&key[1..]), value);
            table::scan(&self.buffered, |recent| &recent.key_values, range, false, &mut take)?;
        }
        Ok(page.pairs)
    }

    /// A frame at or shortly before the first event after `after`, which must exist.
    pub fn frame_after(&self, after: After) -> Result<u64> {
        let (tag, number, signposts): (_, _, fn(&Recent) -> &[Signpost]) = match after {
            After::Offset(offset) => (b'o', offset, |recent| &recent.offsets),
            After::Position(position) => (b'p', position, |recent| &recent.positions),
        };
        let layers = self.buffered.layers().read();
        for signposts in layers.newest_first().map(signposts) {
            let next = signposts.get(signposts.partition_point(|post| post.last <= number));
            if let Some(post) = next.filter(|post| post.after <= number) {
                return Ok(post.frame);
            }
        }
        let disk = layers.disk()?;
        drop(layers);
        let health = &self.buffered.health;
        let first = disk.range(numbered(&[tag], number + 1)..=numbered(&[tag], u64::MAX)).next();
        let first = first.ok_or_else(|| health.damaged("a position is not in the index"))?;
        codec::decode(&first.value().map_err(|error| health.judge(error))?)
    }

    /// Where the stream's commits after `version` are, in order: at least `limit`, or all.
    pub fn commits(&self, stream: &Stream, version: u64, limit: usize) -> Result<Vec<Location>> {
        let layers = self.buffered.layers().read();
        let (mut newer, mut in_memory_after) = (Vec::new(), u64::MAX);
        for run in layers.newest_first().rev().filter_map(|recent| recent.streams.get(stream)) {
            let first = run.commits.partition_point(|commit| commit.0 <= version);
            newer.extend(run.commits[first..].iter().take(limit.saturating_sub(newer.len())));
            in_memory_after = in_memory_after.min(run.after);
        }
        let disk = layers.disk()?;
        drop(layers);
        // Each run's key follows from the one before, so filters answer for the files that lack it.
        let (prefix, health) = (stream_prefix(stream), &self.buffered.health);
        let (mut commits, mut reached) = (Vec::<(u64, u64)>::new(), version);
        while reached < in_memory_after && commits.len() < limit {
            let key = numbered(&prefix, reached);
            let run = match reached == version && version > 0 {
                true => disk
                    .range(numbered(&prefix, 0)..=key)
                    .next_back()
                    .map(|run| run.value())
                    .transpose(),
                false => disk.get(key),
            };
            let run = unpack(&run.map_err(|error| health.judge(error))?.unwrap_or_default())?;
            let Some(last) = run.last().map(|last| last.0).filter(|last| *last > reached) else {
                break;
            };
            commits.extend(run.into_iter().filter(|commit| commit.0 > version));
            reached = last;
        }
        if commits.len() < limit {
            commits.append(&mut newer);
        }
        Ok(commits.into_iter().map(|commit| Location(commit.1)).collect())
    }
}

impl Recent {
    fn add(&mut self, location: Location, record: &Record, head: &mut Head) {
        self.bytes += RECORD_BYTES;
        let commit = match record {
            Record::KeyValue { key, value } => {
                self.bytes += STREAM_BYTES + value.as_ref().map_or(0, Vec::len);
                return self.key_values.put(value_key(key), value.clone());
            }
            Record::Commit(commit) => commit,
        };
        let receipt = commit.receipt.as_ref().map(|receipt| (receipt.key, location.0));
        for (digest, value) in commit.claims.iter().copied().chain(receipt) {
            self.digests.insert(digest, value);
            self.bytes += DIGEST_BYTES;
        }
        let count = commit.events.len() as u64;
        advance(&mut self.offsets, &mut head.offset, count, location);
        if commit.extends_stream() {
            advance(&mut self.positions, &mut head.position, count, location);
            let entry = (commit.version, location.0);
            match self.streams.get_mut(&commit.stream) {
                Some(run) => run.commits.push(entry),
                None => {
                    let run =
                        Run { after: commit.version.saturating_sub(count), commits: vec![entry] };
                    self.streams.insert(commit.stream.clone(), run);
                    self.bytes += STREAM_BYTES;
                }
            }
        }
    }
}

impl Buffer for Recent {
    fn write_sorted(&self, put: &mut Put) -> fjall::Result<()> {
        let mut digests: Vec<_> =
            self.digests.iter().map(|(digest, value)| (*digest, *value)).collect();
        digests.sort_unstable_by_key(|entry| entry.0);
        for (digest, value) in digests {
            put(&digest_key(digest), Some(&codec::encode(&value)))?;
        }
        if let Some(progress) = &self.progress {
            put(b"e", Some(&codec::encode(progress)))?;
        }
        self.key_values.write_sorted(put)?;
        for (tag, signposts) in [(b"o", &self.offsets), (b"p", &self.positions)] {
            for run in
                signposts.chunk_by(|a, b| a.frame / SIGNPOST_BYTES == b.frame / SIGNPOST_BYTES)
            {
                put(&numbered(tag, run[run.len() - 1].last), Some(&codec::encode(&run[0].frame)))?;
            }
        }
        let mut streams: Vec<_> =
            self.streams.iter().map(|(s, run)| (stream_prefix(s), run)).collect();
        streams.sort_unstable_by(|a, b| a.0.cmp(&b.0));
        for (prefix, run) in streams {
            let mut after = run.after;
            for commits in run.commits.chunks(COMMITS_A_VALUE) {
                put(&numbered(&prefix, after), Some(&pack(commits)))?;
                after = commits[commits.len() - 1].0;
            }
        }
        Ok(())
    }
}

fn advance(signposts: &mut Vec<Signpost>, number: &mut u64, count: u64, location: Location) {
    let after = std::mem::replace(number, *number + count);
    match signposts.last_mut() {
        Some(post) if post.frame == location.frame() => post.last = *number,
        _ if count == 0 => {}
        _ => signposts.push(Signpost { after, last: *number, frame: location.frame() }),
    }
}

/// Commits as differences from the one before, which are short.
fn pack(commits: &[(u64, u64)]) -> Vec<u8> {
    let (mut bytes, mut last) = (Vec::with_capacity(16), (0, 0));
    for commit in commits {
        codec::encode_into(&(commit.0 - last.0, commit.1 - last.1), &mut bytes);
        last = *commit;
    }
    bytes
}

fn unpack(mut bytes: &[u8]) -> Result<Vec<(u64, u64)>> {
    let (mut commits, mut last) = (Vec::new(), (0, 0));
    while !bytes.is_empty() {
        let step: (u64, u64) = codec::decode_next(&mut bytes)?;
        last = (last.0 + step.0, last.1 + step.1);
        commits.push(last);
    }
    Ok(commits)
}

fn digest_key(digest: Digest) -> [u8; 17] {
    let mut key = [b'd'; 17];
    key[1..].copy_from_slice(&digest.to_be_bytes());
    key
}

fn value_key(key: &str) -> Vec<u8> {
    [b"n", key.as_bytes()].concat()
}

/// No stream's prefix starts another's, because 0xFF is not in UTF-8.
fn stream_prefix(stream: &Stream) -> Vec<u8> {
    [b"s", stream.kind().as_bytes(), &[0xFF], stream.id.as_bytes(), &[0xFF]].concat()
}

fn numbered(prefix: &[u8], number: u64) -> Vec<u8> {
    [prefix, &number.to_be_bytes()].concat()
}
