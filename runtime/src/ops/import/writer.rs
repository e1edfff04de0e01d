//! Numbers the events of an import, and appends them with their claims and unique values.

use jiff::Timestamp;
use serde::{Deserialize, Serialize};
use xxhash_rust::xxh3::{xxh3_64_with_seed, xxh3_128_with_seed};

use super::Batch;
use super::line::Checked;
use super::spill::SpillingMap;
use crate::engine::command::claim_digest;
use crate::engine::log::erasures::{Finished, announced};
use crate::model::error::{Error, Result};
use crate::model::hash::Digest;
use crate::model::imported::Holding;
use crate::model::payload::Payload;
use crate::model::recorded::Recorded;
use crate::model::unique::{UNIQUE, UniqueEvent};
use crate::store::Storage;
use crate::store::bulk::BulkWriter;
use crate::store::record::{Commit, Record, Stream};

const MOST_BAD_LINES: usize = 20;
/// The clocks of two machines may differ by so many microseconds. More is a file out of order.
const CLOCK_SKEW: i64 = 5_000_000;

/// How far a stream has come. A claim that is taken has version 1.
#[derive(Default, Serialize, Deserialize)]
struct Seen {
    version: u64,
    time: i64,
    /// For a unique value, the aggregate that has it. Under a [`replacement_key`], the value's id.
    holder: Option<Box<str>>,
}

pub struct Writer<'a> {
    log: &'a dyn Storage,
    context: &'a str,
    run: u64,
    now: i64,
    seen: SpillingMap<Seen>,
    /// The records of the line in hand.
    records: Vec<Record>,
}

impl<'a> Writer<'a> {
    pub fn new(log: &'a dyn Storage, context: &'a str, run: u64) -> Result<Self> {
        let seen = SpillingMap::new(log.table("scratch.import")?);
        let now = Timestamp::now().as_microsecond();
        Ok(Self { log, context, run, now, seen, records: Vec::new() })
    }

    /// Gives the number of events.
    pub fn write_all(mut self, batches: impl IntoIterator<Item = Batch>) -> Result<u64> {
        let (mut writer, mut bad) = (BulkWriter::new(self.log), Vec::new());
        for batch in batches {
            let run = self.run;
            self.seen.load(batch.iter().flat_map(|it| &it.1).flat_map(|line| keys(line, run)))?;
            for (number, line) in batch {
                match line.and_then(|line| self.add(line)) {
                    Ok(()) if bad.is_empty() => {
                        self.records.drain(..).try_for_each(|it| writer.push(it))?
                    }
                    Ok(()) => self.records.clear(),
                    Err(error) => bad
                        .push(format!("line {number}: {:.300}", without_place(&error.to_string()))),
                }
                if bad.len() == MOST_BAD_LINES {
                    bad.push("and perhaps more".into());
                    return Err(refusal(&bad));
                }
            }
        }
        if !bad.is_empty() {
            return Err(refusal(&bad));
        }
        writer.finish()?;
        drop(self.seen);
        self.log.purge(&|_| false)?;
        match self.log.head().get().position {
            0 => Err(Error::Setup("there are no events to import".into())),
            events => Ok(events),
        }
    }

    fn add(&mut self, Checked { event, derived }: Checked) -> Result {
        let stream = Stream::of(&event);
        if event.aggregate == UNIQUE {
            return self.change_holder(stream, event.payload.decode()?, &event);
        }
        let seen = self.seen.entry(key(&stream, self.run))?;
        let (given, time) = (event.version, event.time.as_microsecond());
        let next = seen.version + 1;
        seen.time = if next == 1 { time } else { time.max(seen.time) };
        seen.version = if given == 0 { next } else { given };
        if seen.version != next {
            let cause = format!(
                "is {given}, and the next of {stream} is {next}; give whole streams, oldest event first"
            );
            return Err(Error::invalid("version", cause));
        } else if given == 0 && time < seen.time - CLOCK_SKEW {
            let cause = format!(
                "is before the last of {stream}; put the oldest event first, or give each its `version`"
            );
            return Err(Error::invalid("time", cause));
        }
        if given == 0 && time > self.now + CLOCK_SKEW {
            return Err(Error::invalid("time", "is in the future; check its time zone"));
        }
        let mut claims = Vec::new();
        for claim in derived.claims {
            let digest = claim_digest(&stream.aggregate, &stream.address(), claim.identity);
            if std::mem::replace(&mut self.seen.entry(digest)?.version, 1) == 0 {
                claims.push((digest, claim.value));
            }
        }
        let cause = (!derived.values.is_empty()).then(|| event.clone());
        self.records.push(Record::Commit(Commit {
            run: self.run,
            version: next,
            claims,
            ..event.into()
        }));
        let erasure = announced(&self.records, self.context).last().transpose()?;
        self.records.extend(
            erasure
                .map(|erasure| Finished { erasure, version: next, offset: 0 }.record())
                .transpose()?,
        );
        let Some(cause) = cause else { return Ok(()) };
        derived
            .values
            .into_iter()
            .try_for_each(|(id, holding)| self.hold(&stream, &id, holding, &cause))
    }

    fn hold(&mut self, holder: &Stream, id: &str, holding: Holding, cause: &Recorded) -> Result {
        let by = format!("{}/{}", holder.aggregate, holder.id);
        let change = if holding == Holding::Release {
            UniqueEvent::Released { by }
        } else {
            UniqueEvent::Reserved { by }
        };
        self.change_holder(unique_value(holder, id), change, cause)?;
        if holding != Holding::Replace {
            return Ok(());
        }
        let replaced =
            self.seen.entry(replacement_key(holder, id, self.run))?.holder.replace(id.into());
        replaced
            .filter(|old| **old != *id)
            .map_or(Ok(()), |old| self.hold(holder, &old, Holding::Release, cause))
    }

    /// A change that has been made already adds nothing, because an export has its own events for them.
    fn change_holder(&mut self, stream: Stream, change: UniqueEvent, cause: &Recorded) -> Result {
        let seen = self.seen.entry(key(&stream, self.run))?;
        match (&change, seen.holder.as_deref()) {
            (UniqueEvent::Reserved { by }, None) => seen.holder = Some(by.as_str().into()),
            (UniqueEvent::Released { by }, Some(holder)) if by == holder => seen.holder = None,
            (UniqueEvent::Reserved { by }, Some(holder)) if by != holder => {
                let kind = kind_of(&stream.id);
                return Err(Error::failed(format!("{by:?} takes the {kind} that {holder:?} has")));
            }
            _ => return Ok(()),
        }
        seen.version += 1;
        let (run, version, events) = (self.run, seen.version, vec![Payload::encode(&change)?]);
        self.records.push(Record::Commit(Commit {
            run,
            stream,
            version,
            events,
            ..cause.clone().into()
        }));
        Ok(())
    }
}

/// All that a line looks up.
fn keys(Checked { event, derived }: &Checked, run: u64) -> Vec<Digest> {
    let stream = Stream::of(event);
    let claims = derived
        .claims
        .iter()
        .map(|it| claim_digest(&stream.aggregate, &stream.address(), it.identity));
    let values = derived.values.iter().flat_map(|(id, _)| {
        [key(&unique_value(&stream, id), run), replacement_key(&stream, id, run)]
    });
    claims.chain(values).chain([key(&stream, run)]).collect()
}

fn key(stream: &Stream, seed: u64) -> Digest {
    xxh3_128_with_seed(stream.id.as_bytes(), xxh3_64_with_seed(stream.kind().as_bytes(), seed))
}

/// The key of the value that `holder` was last given in place of another of the same kind as `id`.
fn replacement_key(holder: &Stream, id: &str, seed: u64) -> Digest {
    key(holder, xxh3_64_with_seed(kind_of(id).as_bytes(), seed))
}

fn kind_of(unique_value: &str) -> &str {
    unique_value.rsplit_once(':').unwrap_or_default().0
}

fn unique_value(holder: &Stream, id: &str) -> Stream {
    Stream { tenant: holder.tenant.clone(), aggregate: UNIQUE.into(), id: id.into() }
}

/// Drops where the parser was, which it counts within one line or one event.
fn without_place(message: &str) -> &str {
    let message = message.strip_prefix("body: ").unwrap_or(message);
    message.rsplit_once(" at line 1 column ").map_or(message, |it| it.0)
}

fn refusal(bad: &[String]) -> Error {
    Error::Setup(format!("nothing was imported:\n  {}", bad.join("\n  ")))
}
