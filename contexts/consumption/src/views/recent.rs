//! The last 500 records that came in. The rows are a ring, so a record costs one write.

use bailiwick::{Envelope, Index, Result, Rows, Scan, View};
use serde::{Deserialize, Serialize};

use crate::usage::Usage;

const KEPT: u64 = 500;

#[derive(Debug, PartialEq, Serialize, Deserialize)]
pub struct Recent {
    /// How many records came before it.
    pub number: u64,
    pub customer: String,
    pub usage: Usage,
}

impl View for Recent {
    const NAME: &str = "recent-usage";
    const INDEXES: &[Index<Self>] = &[Index::number("number", |row| Some(row.number.into()))];
}

impl Recent {
    pub fn newest_first() -> Scan {
        Scan::by("number").reverse().limit(KEPT as usize)
    }
}

#[derive(Debug, PartialEq, Serialize, Deserialize)]
pub enum Change {
    UsageRecorded { records: Vec<Usage> },
}
super::account_events!(Change);

pub fn project(event: &Envelope<Change>, rows: &mut Rows<Recent>) -> Result {
    let Change::UsageRecorded { records } = &event.data;
    let overwritten = records.len().saturating_sub(KEPT as usize);
    (next_number(rows)?..).zip(records).skip(overwritten).try_for_each(|(number, usage)| {
        rows.put(
            &slot(number),
            Recent { number, customer: event.id().into(), usage: usage.clone() },
        )
    })
}

/// From the first slot, numbers rise up to the newest row and then fall back.
fn next_number(rows: &mut Rows<Recent>) -> Result<u64> {
    let Some(mut newest) = rows.get(&slot(0))?.map(|row| row.number) else { return Ok(0) };
    let mut past = newest + KEPT;
    while newest + 1 < past {
        match newest.midpoint(past) {
            middle if rows.get(&slot(middle))?.is_some_and(|row| row.number == middle) => {
                newest = middle
            }
            middle => past = middle,
        }
    }
    Ok(past)
}

fn slot(number: u64) -> String {
    format!("{:03}", number % KEPT)
}
