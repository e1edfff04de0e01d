//! A log file with its index. A rewrite replaces the two together.

use itertools::Itertools;

use super::derived::{Derived, Health};
use super::file::{Appender, LogFile};
use super::index::{Index, Progress};
use crate::model::error::Result;
use crate::model::recorded::Recorded;
use crate::store::frame::{Frame, Location};
use crate::store::record::{Commit, Head, Record, Stream, events_in};
use crate::store::{After, EventPage};

pub(super) struct Indexed {
    pub file: LogFile,
    pub index: Index,
    /// The index's number, which rises with each rewrite.
    pub number: u64,
    pub health: Health,
}

impl Indexed {
    pub fn open(file: LogFile, derived: &Derived, number: u64) -> Result<Self> {
        Ok(Self {
            file,
            index: Index::open(derived.index(number)?)?,
            number,
            health: derived.health().clone(),
        })
    }

    /// Writes, syncs and indexes one group, and gives the new head.
    pub fn append(&self, appender: &mut Appender, group: &mut [Vec<Record>]) -> Result<Head> {
        self.index.flush_if_due()?;
        let (locations, progress) =
            appender.append(group.iter_mut().flatten(), self.index.progress())?;
        self.index.add(locations.into_iter().zip(group.iter().flatten()), progress);
        Ok(progress.head)
    }

    pub fn stream(
        &self,
        stream: &Stream,
        after_version: u64,
        limit: usize,
    ) -> Result<Vec<Recorded>> {
        let (mut page, mut last) = (EventPage::up_to(limit), None);
        for location in self.index.commits(stream, after_version, limit)? {
            let commit = self.commit_at(location, &mut last)?;
            let next = after_version + page.events.len() as u64;
            if commit.stream != *stream || commit.version > next + commit.events.len() as u64 {
                return Err(self.health.damaged("a stream's index has a gap"));
            }
            page.take_from(commit.into_events(0).filter(|event| event.version > next));
            if page.is_full() {
                break;
            }
        }
        Ok(page.events)
    }

    pub fn events(
        &self,
        after: After,
    ) -> Result<impl Iterator<Item = Result<Recorded>> + Send + use<>> {
        let Progress { head, end, .. } = self.index.progress();
        let start = if after.is_behind(head) { self.index.frame_after(after)? } else { end };
        let frames = self.file.frames(start..end);
        let frames = frames.filter_ok(move |frame| after.is_behind(frame.header.head));
        let events = frames
            .map(|frame| frame.and_then(|it| Ok(events_in(it.records()?, it.header.head.offset))));
        Ok(events.flatten_ok().filter_ok(move |event| after.precedes(event)))
    }

    /// Reads the commit at `location`, from the frame read last if it is there.
    pub fn commit_at(&self, location: Location, last: &mut Option<Frame>) -> Result<Commit> {
        let frame = match last.take().filter(|frame| frame.at == location.frame()) {
            Some(frame) => frame,
            None => self.file.frame(location.frame())?,
        };
        let commit = last.insert(frame).record_at(location)?.into_commit();
        commit.ok_or_else(|| self.health.damaged("an index entry points at no commit"))
    }
}
