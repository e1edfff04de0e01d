//! Reads the log into a reaction's lanes, starts their attempts, and keeps the checkpoint.

use std::collections::BTreeSet;
use std::sync::Arc;
use std::time::Duration;

use tokio::time::Instant;

use super::React;
use super::attempt::Attempt;
use super::lanes::{Lanes, Next};
use super::letters;
use super::schedule::{Kind, Schedule, Turn};
use super::stored::{Held, Keys, LaneId, Letter};
use crate::engine::actor::{Child, Tasks, Timer};
use crate::engine::log::{Clock, LogReader};
use crate::engine::status::{SubscriberKind, SubscriberState};
use crate::engine::subscribe::backfill::Backfill;
use crate::engine::subscribe::runner::{Consumer, Stepped};
use crate::engine::subscribe::{
    Control, DeadLetterAction, Progress, RunnerSetup, SubscriberStatus,
};
use crate::model::error::{Error, Result};
use crate::model::limits::cut;
use crate::model::recorded::Recorded;
use crate::store::record::{Head, Record};
use crate::store::{After, key_values};

const EVENTS_A_READ: usize = 1024;
/// Reading pauses at so many queued events.
const MOST_QUEUED: usize = 100_000;
/// Progress is saved this long after it is made. Until then a crash means harmless redelivery.
const SAVE_AFTER: Duration = Duration::from_secs(1);

/// One workflow or effect.
pub struct ReactionSetup {
    pub react: Arc<dyn React>,
    pub runner: RunnerSetup,
    pub clock: Clock,
    /// The tries that an event gets before it becomes a dead letter.
    pub attempts: u32,
    pub concurrency: usize,
    /// Whether the reaction also answers the old events that a backfill copies.
    pub takes_history: bool,
    /// As [`Registration::since`](super::stored::Registration::since).
    pub since: Option<i64>,
}

impl ReactionSetup {
    pub fn child(self) -> Child {
        let setup = Arc::new(self);
        setup.runner.clone().child(move || ReactionConsumer::new(setup.clone()))
    }

    fn log(&self) -> &LogReader {
        &self.runner.handle.log
    }

    fn status(&self) -> &SubscriberStatus {
        &self.runner.handle.status
    }

    fn keys(&self) -> Keys<'static> {
        Keys(self.status().name)
    }
}

struct ReactionConsumer {
    reaction: Arc<ReactionSetup>,
    /// The checkpoint in the log.
    saved: u64,
    /// The offset up to which the log has been sorted into lanes.
    read: u64,
    lanes: Lanes,
    schedule: Schedule,
    attempts: Tasks<(Turn, Attempt)>,
    /// The discarded events that have yet to be read again.
    discarded: BTreeSet<u64>,
    /// The finished events whose answers are kept until the checkpoint has passed them.
    answered: BTreeSet<u64>,
    backfills: Vec<Backfill>,
    /// The records to write. They stay after a failed write, since writing them twice does no harm.
    unsaved: Vec<Record>,
    last_error: Option<String>,
    save_at: Option<Instant>,
    timer: Timer,
}

impl Consumer for ReactionConsumer {
    async fn resume(&mut self) -> Result {
        let keys = self.reaction.keys();
        let load = self.reaction.log().in_turn(move |log| -> Result<_> {
            let saved = key_values::get(log, &keys.checkpoint())?.unwrap_or(0);
            let discards = keys.discards();
            let discarded = key_values::scan(log, &discards.0, &discards.key(saved));
            let discarded = discarded.map(|pair| discards.offset_in(&pair?.0));
            let lanes =
                key_values::all::<(LaneId, Held)>(log, &keys.lanes()).map(|pair| Ok(pair?.1));
            let lanes = lanes.collect::<Result<Vec<_>>>()?;
            Ok((saved, discarded.collect::<Result<_>>()?, Backfill::all(log)?, lanes))
        });
        let lanes;
        (self.saved, self.discarded, self.backfills, lanes) = load.await?;
        self.read = self.saved;
        for (id, held) in lanes {
            self.lanes.resume(id, held);
            if !held.is_parked {
                self.schedule.add(id, Kind::Held);
            }
        }
        Ok(())
    }

    async fn control(&mut self, control: Control) -> Result {
        match control {
            Control::DeadLetter(offset, action) => {
                self.collect_attempts();
                self.unpark(offset, action)
            }
            Control::Erase => {
                self.attempts.join().await;
                self.collect_attempts();
                self.lanes.forget_events();
                self.last_error = None;
                self.write(true).await
            }
            other => other.unsupported(),
        }
    }

    async fn save(&mut self) -> Result {
        self.write(false).await
    }

    async fn step(&mut self) -> Result<Stepped> {
        self.collect_attempts();
        if self.can_read() {
            self.read_on().await?;
        }
        self.write(self.save_at.is_some_and(|due| due <= Instant::now())).await?;
        self.start_attempts();
        self.timer.set(self.schedule.next_retry().into_iter().chain(self.save_at).min());
        Ok(if self.can_read() { Stepped::Busy } else { Stepped::Idle })
    }

    fn report(&self, progress: &mut Progress) {
        progress.done = Some(Head { offset: self.lanes.checkpoint(self.read), position: 0 });
        // A record that waits to be written may be a dead letter, which nobody can see yet.
        progress.backlog = self.lanes.backlog() + u64::from(!self.unsaved.is_empty());
        progress.dead_letters = self.lanes.dead_letters();
        progress.failing_since = self.schedule.failing_since();
        let error = progress.failing_since.and_then(|_| self.last_error.clone());
        progress.problem = error.map(|error| (SubscriberState::Retrying, error));
    }

    async fn stop(&mut self) -> Result {
        self.write(true).await?;
        self.attempts.join().await;
        self.collect_attempts();
        self.write(true).await
    }
}

impl ReactionConsumer {
    fn new(reaction: Arc<ReactionSetup>) -> Self {
        let notifier = &reaction.runner.handle.mailbox.notifier;
        Self {
            saved: 0,
            read: 0,
            lanes: Lanes::new(reaction.keys()),
            schedule: Schedule::new(reaction.concurrency),
            attempts: Tasks::new(notifier),
            discarded: BTreeSet::new(),
            answered: BTreeSet::new(),
            backfills: Vec::new(),
            unsaved: Vec::new(),
            last_error: None,
            save_at: None,
            timer: Timer::new(notifier),
            reaction,
        }
    }

    fn collect_attempts(&mut self) {
        for (turn, Attempt { offset, trace, outcome }) in self.attempts.finished() {
            let lane = self.schedule.end(turn);
            let Err(error) = outcome else {
                self.finish(lane, offset.expect("an event that has run was found"));
                continue;
            };
            let tries = self.lanes.fail(lane, error.is_transient());
            let gives_up =
                tries.faults >= self.reaction.attempts || matches!(error, Error::Permanent(_));
            if let Some(offset) = offset.filter(|_| gives_up) {
                self.park(lane, offset, &error, tries.faults);
                continue;
            }
            let wait = self.reaction.runner.backoff.after(tries.failures);
            if !self.reaction.log().is_stopping() {
                let title = self.reaction.status().title();
                let trace_id = trace.map(|trace| hex::encode(trace.id));
                tracing::warn!(trace_id, "{title} failed, and tries again in {wait:?}: {error}");
            }
            self.schedule.back_off(lane, Instant::now() + wait);
            self.last_error = Some(cut(error.to_string()));
        }
    }

    fn finish(&mut self, lane: LaneId, offset: u64) {
        self.schedule.stop_failing(lane);
        self.forget_answer(offset);
        if self.lanes.finish(lane, offset) {
            let is_held = self.lanes.held(lane).is_some();
            self.schedule.add(lane, if is_held { Kind::Held } else { Kind::Queued });
        }
    }

    fn forget_answer(&mut self, offset: u64) {
        if self.reaction.status().kind == SubscriberKind::Effect {
            self.answered.insert(offset);
        }
    }

    fn park(&mut self, lane: LaneId, offset: u64, error: &Error, attempts: u32) {
        let status = self.reaction.status();
        let (error, time) = (cut(error.to_string()), self.reaction.clock.now().as_microsecond());
        let id = letters::id(status.name, offset);
        tracing::error!("{} gave up; see the dead letter {id}: {error}", status.title());
        let key = self.reaction.keys().letters().key(offset);
        self.unsaved.push(Record::put(key, &Letter { error, attempts, time }));
        self.schedule.stop_failing(lane);
        self.lanes.park(lane, offset);
    }

    fn unpark(&mut self, offset: u64, action: DeadLetterAction) -> Result {
        let (keys, id) = (self.reaction.keys(), letters::id(self.reaction.status().name, offset));
        let lane = self.lanes.unpark(offset).ok_or_else(|| letters::unknown(&id))?;
        self.unsaved.push(Record::delete(keys.letters().key(offset)));
        if action == DeadLetterAction::Redrive {
            self.schedule.add(lane, Kind::Held);
        } else {
            tracing::warn!("the dead letter {id} is discarded");
            let time = self.reaction.clock.now().as_microsecond();
            self.unsaved.push(Record::put(keys.discards().key(offset), &time));
            self.discarded.extend(Some(offset).filter(|offset| *offset > self.read));
            self.finish(lane, offset);
        }
        Ok(())
    }

    fn can_read(&self) -> bool {
        let has_room = self.schedule.has_room() && self.lanes.queued() < MOST_QUEUED;
        has_room && self.read < self.reaction.log().head().offset
    }

    async fn read_on(&mut self) -> Result {
        let log = self.reaction.log();
        let events = log.read(After::Offset(self.read), EVENTS_A_READ).await?;
        // Reload open backfills after the read. A backfill's end is stored before any later event
        // is copied, so no new event is mistaken for history.
        if self.backfills.iter().any(Backfill::is_open) {
            self.backfills = log.look_up(Backfill::all).await?;
        }
        events.into_iter().for_each(|event| self.take(event));
        Ok(())
    }

    fn take(&mut self, event: Recorded) {
        let offset = event.offset;
        self.read = offset;
        if self.discarded.remove(&offset) {
            return self.forget_answer(offset);
        }
        if self.skips(&event) || !self.reaction.react.has_work(&event) {
            return;
        }
        let lane = LaneId::of(&event);
        match self.lanes.held(lane) {
            // This reaction finished or held these events before its last restart.
            Some(held) if offset < held.first => self.forget_answer(offset),
            Some(held) if offset <= held.last => {}
            _ => {
                // A held event may have finished before the reading reached it, and now runs again.
                self.answered.remove(&offset);
                if self.lanes.push(lane, event) {
                    self.schedule.add(lane, Kind::Queued);
                }
            }
        }
    }

    /// Whether `event` is history that this reaction did not ask for.
    fn skips(&self, event: &Recorded) -> bool {
        let ReactionSetup { takes_history, since, .. } = *self.reaction;
        let is_too_old = |since| event.origin.is_some() && event.time.as_microsecond() < since;
        since.is_some_and(is_too_old)
            || (!takes_history && self.backfills.iter().any(|it| it.is_history(event)))
    }

    /// Writes the records that have gathered. The checkpoint goes with them, or alone if `is_due`.
    async fn write(&mut self, is_due: bool) -> Result {
        let (keys, checkpoint) = (self.reaction.keys(), self.lanes.checkpoint(self.read));
        self.unsaved.extend(self.lanes.take_records());
        let has_moved = checkpoint > self.saved;
        if self.unsaved.is_empty() && !(is_due && has_moved) {
            self.save_at = has_moved.then(|| self.save_at.unwrap_or(Instant::now() + SAVE_AFTER));
            return Ok(());
        }
        let (mut records, answers) = (self.unsaved.clone(), keys.answers());
        records
            .extend(self.answered.range(..=checkpoint).map(|it| Record::delete(answers.key(*it))));
        records.push(Record::put(keys.checkpoint(), &checkpoint));
        self.reaction.runner.committer.write(records).await?;
        self.answered = self.answered.split_off(&(checkpoint + 1));
        (self.saved, self.save_at, self.unsaved) = (checkpoint, None, Vec::new());
        Ok(())
    }

    fn start_attempts(&mut self) {
        let now = Instant::now();
        while let Some(mut turn) = self.schedule.next(now) {
            let ((next, tries), reaction) = (self.lanes.next(turn.lane), self.reaction.clone());
            self.schedule
                .charge(&mut turn, if let Next::Queued(it) = &next { it.bytes } else { 0 });
            self.attempts.spawn(async move {
                let queue = || reaction.keys().queue(turn.lane);
                let attempt =
                    Attempt::make(&*reaction.react, reaction.log(), queue, next, tries.is_redrive)
                        .await;
                (turn, attempt)
            });
        }
    }
}
