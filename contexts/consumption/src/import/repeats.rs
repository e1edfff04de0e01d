//! Finds the rows of a file that repeat one another. It sorts on disk, so a file of any size
//! takes the same memory.

use std::borrow::Cow;
use std::convert::Infallible;
use std::fs::File;

use bailiwick::{Failure, Rejection};
use compact_str::format_compact;
use grenad::{MergeFunction, MergerIter, SortAlgorithm, Sorter};
use xxhash_rust::xxh3::xxh3_128;

use crate::account::Refusal;
use crate::intake::Entry;
use crate::usage::Usage;

const MEMORY_BYTES: usize = 16 << 20;

/// Every row's identity, gathered in the first reading.
pub struct Census(Sorter<Distinct>);

/// Which repeat of its values each row with no id is, for the second reading.
pub struct Repeats {
    by_line: MergerIter<File, Distinct>,
    next: Option<(u64, u64)>,
}

/// A row with no id is identified by its values, and by how many equal rows come before it.
pub fn give_id(usage: &mut Usage, repeat: u64) {
    if usage.id.is_empty() {
        usage.id = format_compact!("{:032x}-{repeat}", usage.content());
    }
}

impl Census {
    pub fn new() -> Self {
        Self(sorter())
    }

    pub fn add(&mut self, line: u64, Entry { customer, usage }: &Entry) -> Result<(), Failure> {
        let content = usage.content().to_be_bytes();
        // Rows with no id have nothing to disagree on, and so need no value.
        let (id, value): (&[u8], &[u8]) = match usage.id.as_bytes() {
            [] => (&content, &[]),
            id => (id, &content[..8]),
        };
        // No text holds the byte 0xFF.
        let identity = xxh3_128(&[customer.as_bytes(), usage.source.as_bytes(), id].join(&0xFF));
        let key = [(identity >> 64) as u64, identity as u64, line].map(u64::to_be_bytes);
        Ok(self.0.insert(key.as_flattened(), value)?)
    }

    /// Passes each row that reuses an earlier row's id for other values to `refuse`.
    pub fn finish(self, mut refuse: impl FnMut(Refusal)) -> Result<Repeats, Failure> {
        let (mut rows, mut by_line) = (self.0.into_stream_merger_iter()?, sorter());
        let (mut identity, mut first_value, mut first_line, mut repeat) = (vec![], vec![], 0, 0u64);
        while let Some((key, value)) = rows.next()? {
            let (own, line) = key.split_at(size_of::<u128>());
            if own != identity {
                own.clone_into(&mut identity);
                value.clone_into(&mut first_value);
                (first_line, repeat) = (integer(line)?, 0);
            } else if value.is_empty() {
                repeat += 1;
                by_line.insert(line, repeat.to_be_bytes())?;
            } else if value != first_value {
                let cause = format!("row {first_line} has the same id, with other values");
                let cause = Rejection::new("id-repeated", cause);
                refuse(Refusal { number: integer(line)?, cause });
            }
        }
        let mut repeats = Repeats { by_line: by_line.into_stream_merger_iter()?, next: None };
        repeats.advance()?;
        Ok(repeats)
    }
}

impl Repeats {
    /// Ask for the lines in order.
    pub fn of(&mut self, line: u64) -> Result<u64, Failure> {
        match self.next {
            Some((next, repeat)) if next == line => self.advance().map(|()| repeat),
            _ => Ok(0),
        }
    }

    fn advance(&mut self) -> Result<(), Failure> {
        self.next = match self.by_line.next()? {
            Some((line, repeat)) => Some((integer(line)?, integer(repeat)?)),
            None => None,
        };
        Ok(())
    }
}

fn integer(bytes: &[u8]) -> Result<u64, Failure> {
    Ok(u64::from_be_bytes(bytes.try_into()?))
}

fn sorter() -> Sorter<Distinct> {
    let mut builder = Sorter::builder(Distinct);
    builder.dump_threshold(MEMORY_BYTES).max_nb_chunks(200).sort_algorithm(SortAlgorithm::Unstable);
    builder.build()
}

/// Every key holds a line number, so there is never anything to merge.
struct Distinct;

impl MergeFunction for Distinct {
    type Error = Infallible;

    fn merge<'a>(&self, _: &[u8], values: &[Cow<'a, [u8]>]) -> Result<Cow<'a, [u8]>, Infallible> {
        Ok(values[0].clone())
    }
}
