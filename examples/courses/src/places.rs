//! Who has a seat where, and the process that ends holds.

use bailiwick::{
    Envelope, Failure, Index, Reader, Request, Result, Rows, Sender, Tick, Timestamp, View, by,
};
use serde::{Deserialize, Serialize};

use crate::course::{Course, CourseCommand, CourseEvent};

/// Its key is `COURSE/STUDENT`.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub struct Place {
    pub course: String,
    pub student: String,
    pub held_until: Option<Timestamp>,
}

impl View for Place {
    const NAME: &str = "places";
    const INDEXES: &[Index<Self>] = &[
        Index::new("student", |it| Some(it.student.clone())),
        Index::time("held-until", |it| it.held_until),
    ];
}

pub fn project(event: &Envelope<CourseEvent>, rows: &mut Rows<Place>) -> Result {
    use CourseEvent::*;
    let key = |student: &str| format!("{}/{student}", event.id());
    let (student, held_until) = match event.data.clone() {
        Offered(_) => return Ok(()),
        Withdrawn { student } | Expired { student } => return rows.delete(&key(&student)),
        Held { student, until } => (student, Some(until)),
        Enrolled { student } | Confirmed { student } => (student, None),
    };
    rows.put(&key(&student), Place { course: event.id().into(), student, held_until })
}

pub async fn expire_holds(
    tick: Tick,
    (places, courses): (Reader<Place>, Sender<Course>),
) -> Result<(), Failure> {
    let mut due = places.pages(by!(Place, "held-until").to(tick.now()));
    while let Some(page) = due.next().await? {
        let expire =
            |it: Place| Request::new(it.course, CourseCommand::Expire { student: it.student });
        let outcomes = courses.batch(page.into_iter().map(|item| expire(item.value))).await;
        outcomes.into_iter().try_for_each(|outcome| outcome.map(drop))?;
    }
    Ok(())
}
