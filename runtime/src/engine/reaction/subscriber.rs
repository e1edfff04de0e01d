//! The actor of a workflow or an effect: reads the log into lanes, and keeps its checkpoint.

use std::collections::BTreeSet;
use std::sync::Arc;
use std::time::Duration;

use serde::{Deserialize, Serialize};
use tokio::sync::oneshot;

use super::attempt::{Ending, Retrying, attempt};
use super::lanes::{Entry, LaneKey, Lanes};
use super::letters::{self, Letter, Shelf};
use super::{Progress, Reaction};
use crate::engine::actor::{Tasks, Worker};
use crate::engine::status::SubscriberState;
use crate::model::error::Result;
use crate::model::recorded::Recorded;
use crate::store::After;
use crate::store::record::{Head, Record};

const EVENTS_A_READ: usize = 1024;
/// Reading pauses at so many busy streams, or so many queued events.
const MOST_RUNNING: usize = 4096;
const MOST_QUEUED: usize = 100_000;
/// Progress is saved this long after it is made. Until then a crash means harmless redelivery.
const SAVE_AFTER: Duration = Duration::from_secs(1);
const LONGEST_ERROR: usize = 4096;

/// A person's word on the dead letter at `offset`.
pub struct Order {
    pub offset: u64,
    pub verdict: Verdict,
    pub answer: oneshot::Sender<Result>,
}

#[derive(Clone, Copy, PartialEq, Eq, Serialize, Deserialize)]
pub enum Verdict {
    Redrive,
    Discard,
}

pub struct Subscriber {
    reaction: Arc<Reaction>,
    saved: Progress,
    /// The offset up to which the log has been sorted into lanes.
    read: u64,
    lanes: Lanes,
    discarded: BTreeSet<u64>,
    /// Notes to write, and then the lanes to work on.
    notes: Vec<Record>,
    ready: Vec<LaneKey>,
    attempts: Tasks<(LaneKey, u64, Ending)>,
    retrying: Retrying,
    save_timer: Option<Tasks<()>>,
}

impl Worker for Subscriber {
    type Message = Order;

    async fn start(&mut self) -> Result {
        let (core, name) = (&self.reaction.core, self.reaction.gauge.name);
        // An earlier incarnation may have notes under way.
        core.committer.barrier().await;
        self.saved = core.note(Progress::key(name)).await?.unwrap_or_default();
        self.read = self.saved.offset;
        let discarded = Shelf::Discarded.list::<i64>(core, name).await?.into_iter();
        self.discarded =
            discarded.map(|note| note.0).filter(|offset| *offset > self.read).collect();
        let dead = Shelf::Dead.list::<Letter>(core, name).await?.into_iter().map(|note| note.0);
        self.lanes = Lanes::resume(Shelf::Held.list(core, name).await?, &dead.collect());
        self.ready = self.lanes.keys();
        Ok(())
    }

    async fn handle(&mut self, orders: Vec<Order>) -> Result {
        self.reaction.gauge.has_work();
        self.collect_endings()?;
        let answers: Vec<_> =
            orders.into_iter().map(|order| (self.obey(&order), order.answer)).collect();
        self.read_on().await?;
        let timer_rang = self.save_timer.as_mut().map(Tasks::finished).transpose()?;
        self.write_notes(timer_rang.is_some_and(|rings| !rings.is_empty())).await?;
        self.start_attempts();
        self.report();
        answers.into_iter().for_each(|(outcome, answer)| _ = answer.send(outcome));
        Ok(())
    }

    async fn stop(&mut self) -> Result {
        self.write_notes(true).await?;
        self.attempts.join().await;
        self.collect_endings()?;
        self.write_notes(true).await
    }
}

impl Subscriber {
    pub fn new(reaction: Arc<Reaction>) -> Self {
        let attempts = Tasks::new(&reaction.mailbox.bell);
        let (saved, read, lanes, discarded, notes, ready, retrying, save_timer) =
            Default::default();
        Self {
            reaction,
            saved,
            read,
            lanes,
            discarded,
            notes,
            ready,
            attempts,
            retrying,
            save_timer,
        }
    }

    fn key(&self, shelf: Shelf, offset: u64) -> String {
        shelf.key(self.reaction.gauge.name, offset)
    }

    fn collect_endings(&mut self) -> Result {
        for (lane, offset, ending) in self.attempts.finished()? {
            match ending {
                Ending::Done => self.move_on(lane),
                Ending::Interrupted => {}
                Ending::GaveUp { error, attempts } => {
                    let gauge = &self.reaction.gauge;
                    tracing::error!(
                        "{} gave up; see the dead letter {}.{offset}: {error}",
                        gauge.title(),
                        gauge.name
                    );
                    let error = error.to_string().chars().take(LONGEST_ERROR).collect();
                    let time = self.reaction.core.clock.now().as_microsecond();
                    self.notes.push(Record::note(
                        self.key(Shelf::Dead, offset),
                        &Letter { error, attempts, time },
                    ));
                    for held in self.lanes.park(&lane, offset) {
                        self.notes.push(Record::note(self.key(Shelf::Held, held), &lane));
                    }
                }
            }
        }
        Ok(())
    }

    fn move_on(&mut self, lane: LaneKey) {
        if let Some(held) = self.lanes.pop(&lane) {
            self.notes.push(Record::erase(self.key(Shelf::Held, held)));
        }
        if self.lanes.has_seen(&lane, 0) {
            self.ready.push(lane);
        }
    }

    fn obey(&mut self, &Order { offset, verdict, .. }: &Order) -> Result {
        let id = format!("{}.{offset}", self.reaction.gauge.name);
        let lane = self.lanes.unpark(offset).ok_or_else(|| letters::unknown(&id))?;
        self.notes.push(Record::erase(self.key(Shelf::Dead, offset)));
        if verdict == Verdict::Redrive {
            self.ready.push(lane);
        } else {
            tracing::warn!("the dead letter {id} is discarded");
            let time = self.reaction.core.clock.now().as_microsecond();
            self.notes.push(Record::note(self.key(Shelf::Discarded, offset), &time));
            self.discarded.insert(offset);
            self.move_on(lane);
        }
        Ok(())
    }

    async fn read_on(&mut self) -> Result {
        let reaction = self.reaction.clone();
        let has_room = self.lanes.running() < MOST_RUNNING && self.lanes.unheld() < MOST_QUEUED;
        if has_room && self.read < reaction.core.head().offset {
            for event in reaction.core.read(After::Offset(self.read), EVENTS_A_READ).await? {
                self.read = event.offset;
                if self.wants(&event) {
                    self.enqueue(event);
                }
            }
            if self.read < reaction.core.head().offset {
                reaction.mailbox.bell.ring();
            }
        }
        Ok(())
    }

    fn wants(&self, event: &Recorded) -> bool {
        let is_history = |since| event.origin.is_some() && event.time.as_microsecond() < since;
        !self.saved.since.is_some_and(is_history)
            && !self.discarded.contains(&event.offset)
            && self.reaction.react.has_work(event)
    }

    fn enqueue(&mut self, event: Recorded) {
        let (lane, offset) = (LaneKey::of(&event), event.offset);
        if self.lanes.has_seen(&lane, offset) {
            return;
        }
        if self.lanes.is_parked(&lane) {
            self.notes.push(Record::note(self.key(Shelf::Held, offset), &lane));
        }
        if self.lanes.push(&lane, event) {
            self.ready.push(lane);
        }
    }

    /// Writes the notes that have gathered. Progress goes with them, or alone if `save`.
    async fn write_notes(&mut self, save: bool) -> Result {
        let progress = Progress { offset: self.lanes.checkpoint(self.read), ..self.saved };
        let moved = progress.offset > self.saved.offset;
        if save {
            self.save_timer = None;
        }
        if !self.notes.is_empty() || (save && moved) {
            self.notes.push(Record::note(Progress::key(self.reaction.gauge.name), &progress));
            self.reaction.core.committer.write(std::mem::take(&mut self.notes)).await?;
            self.saved = progress;
        } else if moved && self.save_timer.is_none() {
            let timer = self.save_timer.insert(Tasks::new(&self.reaction.mailbox.bell));
            timer.spawn(tokio::time::sleep(SAVE_AFTER));
        }
        Ok(())
    }

    fn start_attempts(&mut self) {
        for lane in std::mem::take(&mut self.ready) {
            let Some(Entry { offset, event }) = self.lanes.next(&lane) else { continue };
            let (reaction, retrying) = (self.reaction.clone(), self.retrying.clone());
            self.attempts.spawn(async move {
                (lane, offset, attempt(&reaction, offset, event, &retrying).await)
            });
        }
    }

    fn report(&self) {
        self.reaction.gauge.report(self.reaction.core.head(), |reading| {
            reading.done = Some(Head { offset: self.lanes.checkpoint(self.read), position: 0 });
            (reading.backlog, reading.dead_letters) =
                (self.lanes.redriving(), self.lanes.dead_letters());
            let oldest = self.retrying.lock().values().next().cloned();
            reading.trouble = oldest.map(|error| (SubscriberState::Retrying, error));
        });
    }
}
