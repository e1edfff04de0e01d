//! Counts ranges of a view's table without reading them.
//!
//! It remembers how many entries each stretch of keys has, and follows every write. So a count adds
//! up stretches, and reads only those at its two ends. Stretches are found by the first count that
//! crosses them and are never stored, so a view that nobody counts pays nothing.

use std::collections::BTreeMap;
use std::ops::{Bound, ControlFlow, Range};

use crate::model::error::Result;
use crate::model::rows::Written;
use crate::model::table::{Table, successor};

/// The entries in a new stretch. One that grows to twice this is forgotten, and found again in parts.
const STRETCH_ENTRIES: usize = 128;
/// A count lets writes go on after so many reads.
const READS_A_TURN: usize = 256;

#[derive(Default)]
pub struct Counts {
    /// From its first key, each stretch's end and its number of entries. They do not overlap.
    stretches: BTreeMap<Vec<u8>, (Vec<u8>, usize)>,
}

impl Counts {
    pub fn follow(&mut self, Written { changes, growth }: &Written) {
        if self.stretches.is_empty() {
            return;
        }
        for ((key, _), growth) in changes.iter().zip(growth).filter(|it| *it.1 != 0) {
            let before = (Bound::Unbounded, Bound::Included(&key[..]));
            let found = self.stretches.range_mut::<[u8], _>(before).next_back();
            let Some((start, (_, entries))) = found.filter(|it| *key < it.1.0) else { continue };
            *entries = entries.saturating_add_signed(isize::from(*growth));
            if !(1..2 * STRETCH_ENTRIES).contains(entries) {
                let start = start.clone();
                self.stretches.remove(&start);
            }
        }
    }

    /// The entries in `range`, or `None` if there are more stretches to find: then call it again.
    /// The table must not change during a call.
    pub fn count(&mut self, table: &dyn Table, range: &Range<Vec<u8>>) -> Result<Option<u64>> {
        let (mut from, mut total) = (range.start.clone(), 0);
        for _ in 0..READS_A_TURN {
            let mut reached = &from;
            for (start, (end, entries)) in self.stretches.range(from.clone()..) {
                if start != reached || *end > range.end {
                    break;
                }
                (reached, total) = (end, total + entries);
            }
            from = reached.clone();
            if from >= range.end {
                return Ok(Some(total as u64));
            }
            let entries;
            (from, entries) = self.read_on(table, from, &range.end)?;
            total += entries;
        }
        Ok(None)
    }

    /// Counts the entries from `from` to the next edge of a stretch, to `end`, or as many as make a
    /// new stretch. It gives where it stopped too.
    fn read_on(
        &mut self,
        table: &dyn Table,
        from: Vec<u8>,
        end: &Vec<u8>,
    ) -> Result<(Vec<u8>, usize)> {
        let around = self.stretches.range(..=from.clone()).next_back().map(|it| &it.1.0);
        let around = around.filter(|its_end| **its_end > from);
        let edge = around.or_else(|| self.stretches.range(from.clone()..).next().map(|it| it.0));
        let (mut to, mut entries) = (edge.map_or(end, |edge| edge.min(end)).clone(), 0);
        // A gap before a stretch becomes one however short it is, so that no count reads it again.
        let (is_free, mut is_whole) = (around.is_none(), edge == Some(&to));
        table.scan(from.clone()..to.clone(), false, STRETCH_ENTRIES, &mut |key, _| {
            entries += 1;
            if entries < STRETCH_ENTRIES {
                return ControlFlow::Continue(());
            }
            (to, is_whole) = (successor(key), true);
            ControlFlow::Break(())
        })?;
        if is_free && is_whole {
            // An empty gap joins the next stretch, so there are never more stretches than entries.
            let next = (entries == 0).then(|| self.stretches.remove(&to)).flatten();
            self.stretches.insert(from, next.unwrap_or_else(|| (to.clone(), entries)));
        }
        Ok((to, entries))
    }
}
