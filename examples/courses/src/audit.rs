//! Who did what, and when. No command or event says who: that is their metadata.

use bailiwick::{Envelope, Index, Result, Rows, Sortable, Timestamp, View};
use serde::{Deserialize, Serialize};

use crate::course::CourseEvent;
use crate::student::StudentEvent;

/// Its key is the event's position.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub struct Entry {
    pub time: Timestamp,
    /// Nobody, if the service did it by itself.
    pub user: Option<String>,
    pub what: String,
}

impl View for Entry {
    const NAME: &str = "audit";
    const INDEXES: &[Index<Self>] = &[Index::words("what", |it| it.what.clone())];
}

pub fn of_students(event: &Envelope<StudentEvent>, rows: &mut Rows<Entry>) -> Result {
    let what = match event.data {
        StudentEvent::Registered { .. } => "registered",
        StudentEvent::EmailChanged { .. } => "has a new email address",
        // The course has an event for each of these.
        StudentEvent::Joined { .. } | StudentEvent::Left { .. } => return Ok(()),
    };
    note(event, format!("{} {what}", event.id()), rows)
}

pub fn of_courses(event: &Envelope<CourseEvent>, rows: &mut Rows<Entry>) -> Result {
    use CourseEvent::*;
    let course = event.id();
    let what = match &event.data {
        Offered(offer) => format!("{course} is on offer, with {} seats", offer.capacity),
        Held { student, .. } => format!("{student} holds a seat in {course}"),
        Enrolled { student } | Confirmed { student } => {
            format!("{student} is enrolled in {course}")
        }
        Withdrawn { student } => format!("{student} is withdrawn from {course}"),
        Expired { student } => format!("the hold of {student} in {course} has expired"),
    };
    note(event, what, rows)
}

fn note<E>(event: &Envelope<E>, what: String, rows: &mut Rows<Entry>) -> Result {
    let entry = Entry { time: event.time(), user: event.meta("user").map(Into::into), what };
    rows.add(&event.position().sort_key(), entry)
}
