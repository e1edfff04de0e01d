//! The order in which a view takes the log: the log's own, except that each event which a backfill
//! copied late moves up to just before the first copy that its upstream had later.
//!
//! That only permutes the offsets up to the last backfill's end. Each event is given its number in
//! the new order as its offset, so a checkpoint stays one number.

use std::collections::VecDeque;

use super::backfill::Backfill;
use crate::model::error::Result;
use crate::model::recorded::Recorded;
use crate::schema::source::Sources;
use crate::store::{After, Events, Storage, whole_commits};

const EVENTS_A_READ: usize = 1024;

/// The backfills that bring late events of `sources`.
pub fn backfills_for(sources: &Sources, log: &dyn Storage) -> Result<Vec<Backfill>> {
    let upstreams = sources.upstreams();
    let mut backfills = if upstreams.is_empty() { Vec::new() } else { Backfill::all(log)? };
    backfills.retain(|backfill| {
        let mut taken = upstreams.get(&*backfill.origin).into_iter().flat_map(|it| it.keys());
        taken.any(|name| backfill.late.contains(name))
    });
    Ok(backfills)
}

/// Gives the log's events in a view's order. The calls block.
#[derive(Default)]
pub struct Order {
    log_order: Reader,
    late: Vec<Late>,
    /// How many events have been given.
    given: u64,
}

struct Late {
    backfill: Backfill,
    reader: Reader,
    /// The offset of the last event that has moved up.
    moved: u64,
}

impl Order {
    /// A backfill that has not ended moves nothing.
    pub fn new(backfills: &[Backfill]) -> Self {
        let late = backfills.iter().map(|backfill| Late {
            reader: Reader::new(backfill.start, backfill.end.unwrap_or(0)),
            backfill: backfill.clone(),
            moved: 0,
        });
        let end = backfills.iter().filter_map(|backfill| backfill.end).max().unwrap_or(0);
        Self { log_order: Reader::new(0, end), late: late.collect(), given: 0 }
    }

    /// Up to `count` events after `offset`, and the rest of the last one's commit; none only at the
    /// head.
    pub fn events<'a>(
        &'a mut self,
        log: &'a dyn Storage,
        offset: u64,
        count: usize,
    ) -> Result<Events<'a>> {
        if self.is_log_order_after(offset) {
            return log.events_ahead(After::Offset(offset), count);
        }
        let end = self.log_order.end;
        let events = (offset..end).map_while(move |offset| self.after(offset, log).transpose());
        Ok(Box::new(whole_commits(events, count)))
    }

    pub fn is_log_order_after(&self, offset: u64) -> bool {
        offset >= self.log_order.end
    }

    /// The event after `offset` in the view's order. Going back to an earlier offset reads the log
    /// again from its start.
    fn after(&mut self, offset: u64, log: &dyn Storage) -> Result<Option<Recorded>> {
        if self.given > offset {
            *self = Self::new(&Vec::from_iter(self.late.drain(..).map(|late| late.backfill)));
        }
        while let Some(event) = self.next(log)? {
            self.given += 1;
            if self.given > offset {
                return Ok(Some(Recorded { offset: self.given, ..event }));
            }
        }
        Ok(None)
    }

    fn next(&mut self, log: &dyn Storage) -> Result<Option<Recorded>> {
        let has_moved = |event: &Recorded| {
            self.late.iter().any(|late| event.offset <= late.moved && late.backfill.is_late(event))
        };
        let Some(due) = self.log_order.peek(log, |event| !has_moved(event))? else {
            return Ok(None);
        };
        let (mut earliest, mut found) = (upstream_order(due), None);
        for (number, Late { backfill, reader, .. }) in self.late.iter_mut().enumerate() {
            if due.offset <= backfill.start
                && due.origin.as_deref() == Some(&backfill.origin)
                && let Some(late) = reader.peek(log, |event| backfill.is_late(event))?
                && upstream_order(late) < earliest
            {
                (earliest, found) = (upstream_order(late), Some(number));
            }
        }
        let Some(late) = found.map(|number| &mut self.late[number]) else {
            return Ok(self.log_order.page.pop_front());
        };
        Ok(late.reader.page.pop_front().inspect(|event| late.moved = event.offset))
    }
}

fn upstream_order(event: &Recorded) -> (u64, u32) {
    (event.position(), event.payload.part)
}

/// Reads a range of offsets, a page at a time.
#[derive(Default)]
struct Reader {
    page: VecDeque<Recorded>,
    read: u64,
    end: u64,
}

impl Reader {
    fn new(after: u64, end: u64) -> Self {
        Self { page: VecDeque::new(), read: after, end }
    }

    /// Drops events until one is `wanted`, and leaves that one first in the page.
    fn peek(
        &mut self,
        log: &dyn Storage,
        wanted: impl Fn(&Recorded) -> bool,
    ) -> Result<Option<&Recorded>> {
        loop {
            while self.page.pop_front_if(|event| !wanted(event)).is_some() {}
            if !self.page.is_empty() || self.read >= self.end {
                return Ok(self.page.front());
            }
            let limit = (self.end - self.read).min(EVENTS_A_READ as u64) as usize;
            self.page = log.read(After::Offset(self.read), limit)?.into();
            self.read = self.page.back().map_or(self.end, |last| last.offset);
        }
    }
}
