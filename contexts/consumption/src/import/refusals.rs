//! Tells the user which rows cannot be billed, and what to do.

use std::fmt::{self, Display};

use crate::account::Refusal;

const SHOWN: usize = 20;

/// The first refused rows of a file, and how many there are.
#[derive(Debug, Default)]
pub struct Refusals {
    first: Vec<Refusal>,
    count: u64,
}

impl Refusals {
    pub fn add(&mut self, refusal: Refusal) {
        self.count += 1;
        self.first.insert(self.first.partition_point(|it| it.number <= refusal.number), refusal);
        self.first.truncate(SHOWN);
    }

    pub fn await_billing(&self) -> bool {
        self.first.iter().all(|refusal| refusal.cause.code == "awaiting-billing")
    }

    pub fn is_empty(&self) -> bool {
        self.count == 0
    }
}

impl Display for Refusals {
    fn fmt(&self, out: &mut fmt::Formatter) -> fmt::Result {
        write!(
            out,
            "{} {} cannot be billed:",
            self.count,
            if self.count == 1 { "row" } else { "rows" }
        )?;
        for Refusal { number, cause } in &self.first {
            let advice = match cause.code.as_str() {
                "id-reused" => "; if this file's ids are its own, give it a name with --source",
                "id-repeated" => {
                    "; import each part with a --source of its own, or ignore ids with --column id="
                }
                "no-zone" => "; say which is meant with --time-zone",
                "not-a-number" => "; if it has separators, give --decimal-mark point or comma",
                _ => "",
            };
            write!(out, "\n  row {number}: {}{advice}", cause.message)?;
        }
        match self.count - self.first.len() as u64 {
            0 => Ok(()),
            more => write!(out, "\n  and {more} more"),
        }
    }
}
