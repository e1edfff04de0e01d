//! A course, and its seats.

use std::collections::BTreeMap;
use std::time::Duration;

use bailiwick::{Aggregate, Decision, Involved, Rejection, State, Timestamp};
use serde::{Deserialize, Serialize};

use crate::limits::{free_seat, take_seat};
use crate::student::Student;

pub const HOLD: Duration = Duration::from_secs(15 * 60);

#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub enum CourseCommand {
    Offer(Offer),
    /// Keeps a seat for a quarter of an hour.
    Hold {
        student: String,
    },
    /// Takes a seat, or confirms one that is held.
    Enrol {
        student: String,
    },
    Withdraw {
        student: String,
    },
    Expire {
        student: String,
    },
}

#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub struct Offer {
    pub title: String,
    pub subject: String,
    pub starts: Timestamp,
    pub capacity: u32,
}

#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub enum CourseEvent {
    Offered(Offer),
    Held {
        student: String,
        until: Timestamp,
    },
    Enrolled {
        student: String,
    },
    /// A seat that was held is the student's for good.
    Confirmed {
        student: String,
    },
    Withdrawn {
        student: String,
    },
    Expired {
        student: String,
    },
}

/// The reply to every command that is accepted.
#[derive(Debug, PartialEq, Serialize, Deserialize)]
pub struct Seats {
    pub free: u32,
}

#[derive(Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct CourseState {
    pub capacity: Option<u32>,
    /// Who has a seat and, if it is only held, until when.
    pub seats: BTreeMap<String, Option<Timestamp>>,
}

impl State for CourseState {
    type Event = CourseEvent;

    fn apply(&mut self, event: &CourseEvent) {
        use CourseEvent::*;
        match event {
            Offered(offer) => self.capacity = Some(offer.capacity),
            Held { student, until } => _ = self.seats.insert(student.clone(), Some(*until)),
            Enrolled { student } | Confirmed { student } => {
                _ = self.seats.insert(student.clone(), None)
            }
            Withdrawn { student } | Expired { student } => _ = self.seats.remove(student),
        }
    }
}

impl CourseState {
    pub fn free(&self) -> u32 {
        self.capacity.unwrap_or(0) - self.seats.len() as u32
    }
}

pub struct Course;

impl Aggregate for Course {
    const NAME: &str = "course";
    type State = CourseState;
    type Command = CourseCommand;
    const INVOLVES: &[&str] = &[Student::NAME];

    fn involves(&self, command: &CourseCommand, _: &CourseState) -> Vec<Involved> {
        command.student().into_iter().map(Involved::other::<Student>).collect()
    }

    fn decide(
        &self,
        command: CourseCommand,
        it: &mut Decision<CourseState>,
    ) -> Result<(), Rejection> {
        use {CourseCommand::*, CourseEvent::*};
        let seat = command.student().and_then(|student| it.seats.get(student)).copied();
        match (command, seat) {
            (Offer(_), _) if it.capacity.is_some() => {
                return Err(Rejection::new("offered", "the course is on offer already"));
            }
            (Offer(offer), _) => it.emit(Offered(offer.checked(it.id())?)),
            _ if it.capacity.is_none() => {
                return Err(Rejection::new("no-course", "there is no such course"));
            }
            (Hold { student }, None) => {
                take_seat(it, &student)?;
                it.emit(Held { student, until: it.now() + HOLD });
            }
            (Enrol { student }, None) => {
                take_seat(it, &student)?;
                it.emit(Enrolled { student });
            }
            (Enrol { student }, Some(Some(_))) => it.emit(Confirmed { student }),
            (Withdraw { student }, Some(_)) => {
                free_seat(it, &student);
                it.emit(Withdrawn { student });
            }
            (Expire { student }, Some(Some(until))) if until <= it.now() => {
                free_seat(it, &student);
                it.emit(Expired { student });
            }
            _ => it.explain("there is nothing to do"),
        }
        it.reply(Seats { free: it.free() });
        Ok(())
    }

    fn is_internal(command: &CourseCommand) -> bool {
        matches!(command, CourseCommand::Expire { .. })
    }
}

impl CourseCommand {
    pub fn student(&self) -> Option<&str> {
        use CourseCommand::*;
        match self {
            Offer(_) => None,
            Hold { student } | Enrol { student } | Withdraw { student } | Expire { student } => {
                Some(student)
            }
        }
    }
}

impl Offer {
    /// Rejects what the views could not take.
    fn checked(self, id: &str) -> Result<Self, Rejection> {
        if id.contains('/') || self.title.len() > 500 || self.subject.len() > 100 {
            let rule = "an id has no `/`, a title up to 500 bytes, and a subject up to 100";
            return Err(Rejection::new("bad-offer", rule));
        }
        Ok(self)
    }
}
