//! The courses on offer: by subject and date, by the words of their titles, and with free seats.

use bailiwick::{Envelope, Index, Result, Rows, Timestamp, View};
use serde::{Deserialize, Serialize};

use crate::course::{CourseEvent, Offer};

#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub struct Listing {
    pub title: String,
    pub subject: String,
    pub starts: Timestamp,
    pub free: u32,
}

impl View for Listing {
    const NAME: &str = "catalogue";
    const INDEXES: &[Index<Self>] = &[
        Index::new("subject", |it: &Self| Some(it.subject.clone()))
            .then(Index::time("starts", |it| Some(it.starts))),
        Index::words("title", |it| it.title.clone()),
        Index::time("open", |it| (it.free > 0).then_some(it.starts)),
    ];
}

pub fn project(event: &Envelope<CourseEvent>, rows: &mut Rows<Listing>) -> Result {
    use CourseEvent::*;
    match event.data.clone() {
        Offered(Offer { title, subject, starts, capacity }) => {
            rows.add(event.id(), Listing { title, subject, starts, free: capacity })
        }
        Held { .. } | Enrolled { .. } => rows.update(event.id(), |it| it.free -= 1),
        Withdrawn { .. } | Expired { .. } => rows.update(event.id(), |it| it.free += 1),
        Confirmed { .. } => Ok(()),
    }
}
