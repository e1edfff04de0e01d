//! Folds the log into a view. Its rows and its checkpoint are written together.

use std::sync::Arc;

use super::plan::{AnyRows, ViewPlan};
use super::writes::Writes;
use crate::engine::subscribe::order::{Order, backfills_for};
use crate::engine::subscribe::stride::Stride;
use crate::model::error::{Result, guarded};
use crate::model::json;
use crate::store::record::Head;
use crate::store::{DerivedTable, Storage, codec};

/// The checkpoint sorts just after the rows, so that one scan reads both as of one moment.
pub const CHECKPOINT: &[u8] = PAST_ROWS;
/// The key of the backfills that a table's [`Order`] is made from. They are fixed at its first write.
const BACKFILLS: &[u8] = b"b";
pub const PAST_ROWS: &[u8] = b"s";
/// A view that is catching up writes its rows after so many events, or bytes of them.
const EVENTS_A_WRITE: u64 = 1 << 17;
const BYTES_A_WRITE: usize = 32 << 20;

pub fn checkpoint(table: &dyn DerivedTable) -> Result<Head> {
    Ok(table.get(CHECKPOINT)?.as_deref().map(codec::decode).transpose()?.unwrap_or_default())
}

/// Folds the log into a table. The calls block.
pub struct Projector {
    plan: Arc<ViewPlan>,
    table: Arc<dyn DerivedTable>,
    rows: Box<dyn AnyRows>,
    pub done: Head,
    order: Order,
    stride: Stride,
    /// Is set while the table is served.
    pub(super) writes: Option<Arc<Writes>>,
}

impl Projector {
    pub fn open(plan: Arc<ViewPlan>, table: Arc<dyn DerivedTable>) -> Result<Self> {
        let (rows, done) = ((plan.new_rows)(table.clone()), checkpoint(&*table)?);
        let backfills: Option<Vec<_>> =
            table.get(BACKFILLS)?.as_deref().map(json::read).transpose()?;
        let order = Order::new(&backfills.unwrap_or_default());
        Ok(Self {
            plan,
            table,
            rows,
            done,
            order,
            stride: Stride::new(EVENTS_A_WRITE),
            writes: None,
        })
    }

    /// Writes some more of the view, up to the offset `until`. If that fails, the view has every
    /// commit before the one at fault, and nothing of that one.
    pub fn advance(&mut self, log: &dyn Storage, until: u64) -> Result {
        loop {
            let from = self.done.offset;
            let events = self.stride.after(from).min(until.saturating_sub(from));
            let Err(error) = guarded(|| self.write(log, events as usize, until)).flatten() else {
                self.stride.reach(self.done.offset);
                return Ok(());
            };
            self.rows = (self.plan.new_rows)(self.table.clone());
            self.stride.narrow(from..from + events, error)?;
        }
    }

    pub fn advance_to(&mut self, log: &dyn Storage, until: u64) -> Result {
        while self.done.offset < until {
            self.advance(log, until)?;
        }
        Ok(())
    }

    fn write(&mut self, log: &dyn Storage, events: usize, until: u64) -> Result {
        let (mut done, mut bytes, mut last) = (self.done, 0, None);
        let mut backfills = Vec::new();
        if done.offset == 0 {
            backfills = backfills_for(&self.plan.sources(), log)?;
            backfills.retain(|backfill| backfill.is_whole_in(log));
            self.order = Order::new(&backfills);
        }
        for event in self.order.events(log, done.offset, events)? {
            let event = event?;
            self.rows.enter(&event.tenant);
            self.plan.apply(&event, &mut *self.rows)?;
            bytes += event.payload.json().len();
            done.offset = event.offset;
            if event.origin.is_none() {
                done.position = event.position();
            }
            let is_full = bytes >= BYTES_A_WRITE || self.rows.is_full();
            if (!last.insert(event).continues && is_full) || done.offset >= until {
                break;
            }
        }
        // A row that cannot be stored is the last event's fault, once the stride is down to one.
        let blame = |error| last.as_ref().map(|event| event.blame(&error)).unwrap_or(error);
        let mut written = self.rows.take_changes().map_err(blame)?;
        let changes = &mut written.changes;
        if !backfills.is_empty() {
            changes.push((BACKFILLS.into(), Some(json::write(&backfills)?.into())));
        }
        changes.push((CHECKPOINT.into(), Some(codec::encode(&done))));
        let before = (self.done.offset > 0).then(|| codec::encode(&self.done));
        let events = done.offset - self.done.offset;
        let write = |changes| self.table.write_if((CHECKPOINT, before), changes, events);
        match &self.writes {
            Some(writes) => writes.make(written, write),
            None => write(written.changes),
        }?;
        self.done = done;
        Ok(())
    }
}
