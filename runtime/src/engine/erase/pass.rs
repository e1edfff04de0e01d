//! Takes the subjects' personal data out of the log's records, in order.
//!
//! A commit *concerns* a subject if it is in the subject's stream, the subject is its user, a redaction
//! says so, or it follows from one that does. The runtime cannot tell what is personal in metadata,
//! a reply, an effect's answer or an error, so it blanks those of every such commit.

use std::collections::BTreeMap;
use std::sync::Arc;

use foldhash::{HashMap, HashSet};

use super::Redactors;
use super::copies::RedactedCopies;
use crate::engine::log::erasures::{Round, Rounds};
use crate::engine::subscribe::reaction::stored::{ANSWERS, FORMAT_1_ANSWERS, LETTERS, Letter};
use crate::model::erasure::{Erased, Subjects};
use crate::model::error::{Rejection, Result};
use crate::model::event::EventId;
use crate::model::meta::USER;
use crate::model::sender::Answer;
use crate::model::unique::{UNIQUE, UniqueEvent};
use crate::store::record::{Commit, Record, Stream};
use crate::store::{Storage, codec, key_values};

const ERASED: &str = "erased";
/// The keys whose values may quote anything.
const QUOTING: [&str; 3] = [LETTERS, ANSWERS, FORMAT_1_ANSWERS];

#[derive(Default)]
pub struct Pass {
    redactors: Arc<Redactors>,
    pub subjects: Subjects,
    /// These and all earlier subjects. They apply to a copy that has been replaced, which may have
    /// got their data back, and to whatever followed from an event that concerns a subject.
    pub subjects_ever: Subjects,
    pub copies: RedactedCopies,
    /// `last` is the round of this pass. The pass brings `sources` up to date.
    pub rounds: Rounds,
    /// The streams with events that were redacted after the last finished round.
    pub changed: HashSet<Stream>,
    /// The unique values that subjects hold, each with its holder.
    pub reserved: BTreeMap<Stream, String>,
    /// The values under [`QUOTING`] that are in force, if any other is to be blanked.
    live: Option<HashMap<String, Vec<u8>>>,
    /// How many records and events have been gone through.
    records: usize,
    offset: u64,
    /// The events that concern a subject.
    events: HashSet<EventId>,
    offsets: HashSet<u64>,
}

impl Pass {
    pub fn new(redactors: Arc<Redactors>, rounds: Rounds) -> Self {
        Self { redactors, rounds, ..Self::default() }
    }

    /// Rewrites the records that it has not seen yet, for as long as `goes_on` succeeds. It blocks.
    pub fn run(&mut self, log: &dyn Storage, goes_on: impl Fn() -> Result) -> Result {
        let (mut seen, is_first) = (self.records, self.records == 0);
        (self.changed, self.live) = Default::default();
        log.rewrite(&mut |records| {
            goes_on()?;
            // They are read once the rewrite has begun, so that none that it meets is newer.
            if is_first && self.live.is_none() {
                let pairs = QUOTING.iter().flat_map(|prefix| key_values::scan(log, prefix, ""));
                self.live = Some(pairs.collect::<Result<_>>()?);
            }
            let skipped = seen.min(records.len());
            seen -= skipped;
            self.edit(&mut records[skipped..])
        })
    }

    /// Redacts the next records, which end with a whole commit, and tells whether any has changed.
    pub fn edit(&mut self, records: &mut [Record]) -> Result<bool> {
        let mut is_changed = false;
        self.records += records.len();
        for parts in records.chunk_by_mut(|part, _| part.continues()) {
            is_changed |= match parts {
                [Record::KeyValue { key, value }] => self.blank(key, value)?,
                _ => self.redact(parts)?,
            };
        }
        Ok(is_changed)
    }

    /// Redacts the parts of one commit.
    fn redact(&mut self, parts: &mut [Record]) -> Result<bool> {
        let (mut concerns, mut is_changed) = (false, false);
        for part in parts.iter_mut().filter_map(Record::as_commit_mut) {
            let (matched, has_new_events) = self.redact_events(part)?;
            concerns |= matched || self.concerns(part);
            if has_new_events {
                part.provenance = part.provenance.redact(self.rounds.last);
            }
            is_changed |= has_new_events;
        }
        for part in parts.iter_mut().filter_map(Record::as_commit_mut) {
            let count = part.events.len() as u64;
            self.offset += count;
            if concerns {
                is_changed |= self.blank_commit(part);
                self.offsets.extend(self.offset + 1 - count..=self.offset);
                let positions = (part.position + 1).saturating_sub(count)..=part.position;
                self.events.extend(positions.map(|position| EventId { run: part.run, position }));
            }
            self.take_note(part)?;
        }
        Ok(is_changed)
    }

    /// Tells whether an event concerns a subject, and whether one has changed.
    fn redact_events(&mut self, commit: &mut Commit) -> Result<(bool, bool)> {
        let (origin, aggregate) = (commit.origin.as_deref(), &commit.stream.aggregate);
        let (mut matched, mut is_changed) = (false, false);
        if self.copies.is_empty()
            && !self.redactors.all.iter().any(|it| it.reads(origin, aggregate))
        {
            return Ok((matched, is_changed));
        }
        let follows = self.follows_from_a_subject(commit);
        for (mut event, stored) in commit.clone().into_events(0).zip(&mut commit.events) {
            let replacement = self.copies.replacement(&event);
            let is_derived = follows || replacement.is_some();
            matched |= replacement.is_some();
            event.payload = replacement.unwrap_or(event.payload);
            for redactor in &self.redactors.all {
                let erased = Erased::new(
                    if is_derived { &self.subjects_ever } else { &self.subjects },
                    &event.tenant,
                );
                let redacted = redactor.redact(&event, &erased).map_err(|it| event.blame(&it))?;
                matched |= erased.has_matched();
                for (aggregate, id) in erased.into_added() {
                    self.subjects.add(event.tenant.clone(), &aggregate, &id);
                    self.subjects_ever.add(event.tenant.clone(), &aggregate, &id);
                }
                event.payload = redacted.unwrap_or(event.payload);
            }
            is_changed |= std::mem::replace(stored, event.payload) != *stored;
        }
        Ok((matched, is_changed))
    }

    fn follows_from_a_subject(&self, commit: &Commit) -> bool {
        commit.provenance.lineage().is_some_and(|it| self.events.contains(&it.cause))
    }

    fn concerns(&self, commit: &Commit) -> bool {
        let Commit { stream: Stream { tenant, id, .. }, provenance, .. } = commit;
        let is_a_subject = |user| {
            self.subjects.types(tenant, user).any(|it| self.redactors.user_types.contains(&it))
        };
        self.subjects.types(tenant, id).any(|it| it == commit.source())
            || provenance.meta().get(USER).is_some_and(is_a_subject)
            || self.follows_from_a_subject(commit)
            || provenance.redacted() > Some(self.rounds.finished)
    }

    /// Blanks a commit's metadata and its stored reply, and tells whether it has changed.
    fn blank_commit(&self, commit: &mut Commit) -> bool {
        let (receipt, redacted) =
            (commit.receipt.clone(), commit.provenance.redact(self.rounds.last));
        if let Some(receipt) = &mut commit.receipt {
            receipt.fingerprint = 0;
            receipt.outcome = match &receipt.outcome {
                Ok(answer) => Ok(Answer { other_events: answer.other_events, ..Answer::default() }),
                Err(rejection) => Err(Rejection::new(&rejection.code, ERASED)),
            };
        }
        let has_meta = redacted.meta() != commit.provenance.meta();
        if has_meta {
            commit.provenance = redacted;
        }
        has_meta || commit.receipt != receipt
    }

    /// Notes what must follow the rewrite. It goes by what is stored, which outlasts a crash.
    fn take_note(&mut self, commit: &Commit) -> Result {
        let unfinished = |round: &Round| *round > self.rounds.finished && !commit.events.is_empty();
        if let Some(round) = commit.provenance.redacted().filter(unfinished) {
            let latest = self.rounds.sources.entry(commit.source()).or_default();
            *latest = round.max(*latest);
            self.changed.insert(commit.stream.clone());
        }
        if commit.stream.aggregate == UNIQUE && commit.origin.is_none() {
            let is_a_subject =
                |(aggregate, id)| self.subjects.has(&commit.stream.tenant, aggregate, id);
            match commit.events.last().map(|last| last.decode()).transpose()? {
                Some(UniqueEvent::Reserved { by })
                    if by.split_once('/').is_some_and(is_a_subject) =>
                {
                    self.reserved.insert(commit.stream.clone(), by)
                }
                Some(_) => self.reserved.remove(&commit.stream),
                None => None,
            };
        }
        Ok(())
    }

    /// Blanks a dead letter's error or an effect's answer, and tells whether it has changed.
    fn blank(&self, key: &str, value: &mut Option<Vec<u8>>) -> Result<bool> {
        let Some(stored) = value.as_ref().filter(|_| QUOTING.iter().any(|it| key.starts_with(it)))
        else {
            return Ok(false);
        };
        let is_superseded = self.live.as_ref().is_some_and(|live| live.get(key) != Some(stored));
        let offset = key.rsplit_once('.').and_then(|(_, digits)| digits.parse().ok());
        if !is_superseded && !offset.is_some_and(|offset| self.offsets.contains(&offset)) {
            return Ok(false);
        }
        let blanked = match key.starts_with(LETTERS) && !is_superseded {
            true => Some(codec::encode(&Letter { error: ERASED.into(), ..codec::decode(stored)? })),
            false => None,
        };
        Ok(std::mem::replace(value, blanked) != *value)
    }
}
