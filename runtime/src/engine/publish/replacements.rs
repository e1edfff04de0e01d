//! Serves redacted events to those who have copied them.

use futures_util::FutureExt;
use futures_util::future::BoxFuture;

use super::LocalFeed;
use crate::engine::log::erasures::Requested;
use crate::engine::subscribe::replacements::{Erasing, RedactedSince, Replacement, Replacements};
use crate::engine::subscribe::upstream::is_a_replica;
use crate::model::error::{Error, Result};
use crate::model::limits::PAGE_BYTES;
use crate::schema::source::Sources;
use crate::store::{After, Storage};

const EVENTS_AN_ANSWER: usize = 1 << 18;

impl RedactedSince {
    pub(super) fn read(mut self, log: &dyn Storage, sources: &Sources) -> Result<Replacements> {
        log.refresh()?;
        // A replica announces an erasure before it has carried it out, and has rounds of its own.
        if is_a_replica(log)? {
            if Requested::all(log).next().transpose()?.is_some() {
                return Err(Error::Unavailable("the replica has yet to finish an erasure".into()));
            }
            self.since = 0;
        }
        let (mut found, mut bytes) = (Replacements { events: Vec::new(), next: None }, 0);
        for event in log.events(After::Offset(self.offset))?.take(EVENTS_AN_ANSWER) {
            let event = event?;
            found.next = Some(event.offset);
            if event.provenance.redacted().is_some_and(|round| round > self.since) {
                let source = sources.own(&event.aggregate).filter(|it| it.holds(&event));
                let parts = source.map_or(Ok(None), |it| it.upcast(&event.payload))?;
                bytes += event.payload.json().len() + size_of::<Replacement>();
                let (origin, event_id, stored) = (event.origin, event.event_id, event.payload);
                found.events.push(Replacement { origin, event_id, stored, parts });
            }
            if bytes >= PAGE_BYTES {
                break;
            }
        }
        Ok(found)
    }
}

impl Erasing for LocalFeed {
    fn replacements(&self, wanted: RedactedSince) -> BoxFuture<'_, Result<Replacements>> {
        async {
            if wanted.context != self.name {
                return Err(Error::Diverged(format!("its address serves `{}`", self.name)));
            }
            let (sources, _turn) = (self.sources.clone(), self.log.long_reads.acquire().await);
            self.log.in_turn(move |log| wanted.read(log, &sources)).await
        }
        .boxed()
    }
}
