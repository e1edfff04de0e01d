//! Polled events that could not be billed. Each waits until it can be, or a person discards it.

use bailiwick::{
    Aggregate, Decision, Envelope, Failure, Reader, Rejection, Request, Result, Rows, Scan, Sender,
    State, Tick, Timestamp, View,
};
use serde::{Deserialize, Serialize};
use xxhash_rust::xxh3::xxh3_128;

use crate::cloud_event;
use crate::intake::Intake;
use crate::usage::RECORD_BYTES;

/// An event is cut here, far past the size at which it could ever be billed.
const KEPT_BYTES: usize = 4 * RECORD_BYTES;

#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub enum ParkedCommand {
    Park {
        event: String,
        cause: String,
    },
    /// Its account has taken it.
    Release {},
    Discard {
        reason: String,
    },
}

#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub enum ParkedEvent {
    Parked { event: String, cause: String },
    RefusedAgain { cause: String },
    Released {},
    Discarded { reason: String },
}

#[derive(Debug, Default, PartialEq, Serialize, Deserialize)]
pub enum ParkedState {
    #[default]
    Unknown,
    Waiting {
        cause: String,
    },
    Settled,
}

impl State for ParkedState {
    type Event = ParkedEvent;

    fn apply(&mut self, event: &ParkedEvent) {
        use ParkedEvent::*;
        *self = match event {
            Parked { cause, .. } | RefusedAgain { cause } => Self::Waiting { cause: cause.clone() },
            Released {} | Discarded { .. } => Self::Settled,
        };
    }
}

/// The id is a digest of the event's text, so a repeated page parks nothing twice.
pub struct Parked;

impl Aggregate for Parked {
    const NAME: &str = "parked";
    type State = ParkedState;
    type Command = ParkedCommand;

    fn decide(
        &self,
        command: ParkedCommand,
        it: &mut Decision<ParkedState>,
    ) -> Result<(), Rejection> {
        use {ParkedCommand::*, ParkedState::*};
        it.emit(match (command, &**it) {
            (Park { event, cause }, Unknown) => ParkedEvent::Parked { event, cause },
            (Park { cause, .. }, Waiting { cause: last }) if cause != *last => {
                ParkedEvent::RefusedAgain { cause }
            }
            (Release {}, Waiting { .. }) => ParkedEvent::Released {},
            (Discard { reason }, Waiting { .. }) => ParkedEvent::Discarded { reason },
            (Discard { .. }, _) => Err(Rejection::new("not-parked", "no such event is parked"))?,
            (Park { .. } | Release {}, _) => return Ok(()),
        });
        Ok(())
    }

    fn is_internal(command: &ParkedCommand) -> bool {
        !matches!(command, ParkedCommand::Discard { .. })
    }
}

impl ParkedCommand {
    pub(super) fn park(event: &str, cause: Rejection) -> Request<Self> {
        let id = format!("{:032x}", xxh3_128(event.as_bytes()));
        let event = event[..event.floor_char_boundary(KEPT_BYTES)].into();
        Request::new(id, Self::Park { event, cause: cause.message })
    }
}

/// An event that waits.
#[derive(Debug, PartialEq, Serialize, Deserialize)]
pub struct ParkedRow {
    pub since: Timestamp,
    pub cause: String,
    /// As the fabric sent it.
    pub event: String,
}

impl View for ParkedRow {
    const NAME: &str = "parked";
}

pub fn project(parked: &Envelope<ParkedEvent>, rows: &mut Rows<ParkedRow>) -> Result {
    let (id, since) = (parked.id(), parked.time());
    match parked.data.clone() {
        ParkedEvent::Parked { event, cause } => rows.add(id, ParkedRow { since, cause, event }),
        ParkedEvent::RefusedAgain { cause } => rows.update(id, |row| row.cause = cause),
        ParkedEvent::Released {} | ParkedEvent::Discarded { .. } => rows.delete(id),
    }
}

/// The process that offers every parked event again.
pub async fn retry(
    _: Tick,
    (rows, intake, parked): (Reader<ParkedRow>, Intake, Sender<Parked>),
) -> Result<(), Failure> {
    let mut pages = rows.pages(Scan::all().limit(1000));
    while let Some(page) = pages.next().await? {
        let entries = page.iter().map(|row| cloud_event::read(&row.value.event, None));
        let mut refused = intake.record(entries.collect()).await?.refused.into_iter().peekable();
        let mut requests = Vec::new();
        for (number, row) in (1..).zip(page) {
            let command = match refused.next_if(|refusal| refusal.number == number) {
                None => ParkedCommand::Release {},
                Some(again) if again.cause.message == row.value.cause => continue,
                Some(again) => {
                    ParkedCommand::Park { event: row.value.event, cause: again.cause.message }
                }
            };
            requests.push(Request::new(row.key, command));
        }
        parked.batch(requests).await.into_iter().try_for_each(|outcome| outcome.map(drop))?;
    }
    Ok(())
}
