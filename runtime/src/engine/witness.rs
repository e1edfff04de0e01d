//! What the program that made a backup had computed, so that a later one can be compared with it.
//! It travels in the backup and is never restored.

use std::collections::BTreeSet;

use serde::{Deserialize, Serialize};

use super::runtime::Running;
use super::view::{self, Generation};
use crate::model::error::{Error, Result};
use crate::store::backup::WITNESS;
use crate::store::record::{Record, Stream};
use crate::store::{After, Log};

/// States are taken of the aggregates that the latest events belong to.
const RECENT_EVENTS: u64 = 100_000;
const MOST_STATES: usize = 10_000;
/// For all the states, and for each view.
pub(super) const MOST_BYTES: usize = 16 << 20;

#[derive(Serialize, Deserialize)]
pub(super) enum Witness {
    State {
        stream: Stream,
        version: u64,
        json: String,
    },
    /// The last rows of a view in order of key, or all of them, when it had reached `offset`.
    Rows {
        view: String,
        offset: u64,
        rows: Vec<(Vec<u8>, Vec<u8>)>,
        is_all: bool,
    },
}

impl Running {
    /// Take it before the log, which must have all that it rests on.
    pub(super) async fn witness(&self) -> Result<Vec<Record>> {
        let first = self.core.head().position.saturating_sub(RECENT_EVENTS);
        let recent = self.core.store_in_turn(move |log| -> Result<BTreeSet<_>> {
            let events = log.events(After::Position(first))?.take(RECENT_EVENTS as usize);
            events
                .map(|event| event.map(|it| Stream { aggregate: it.aggregate, id: it.id }))
                .collect()
        });
        let (recent, mut found, mut bytes) = (recent.await?, Vec::new(), 0);
        let stride = recent.len().div_ceil(MOST_STATES).max(1);
        for (name, aggregate) in &self.directory.aggregates {
            let streams = recent.iter().filter(|stream| stream.aggregate == *name).step_by(stride);
            for stream in streams {
                // A backup is needed most when the code is at fault.
                let state = aggregate.state_json(&stream.id, None).await;
                if let Some((version, json)) =
                    state.ok().filter(|it| bytes + it.1.len() <= MOST_BYTES)
                {
                    bytes += json.len();
                    found.push(Witness::State { stream: stream.clone(), version, json });
                }
            }
        }
        for served in self.directory.views.values().cloned() {
            // As the store has it, because another node may be the one that keeps it.
            let rows = move |log: &dyn Log| {
                let mut stored = Generation::stored(log, &served.plan)?.into_iter();
                let latest = stored.rfind(|generation| generation.layout.is_some());
                latest.map_or(Ok(None), |it| view::witness(served.plan.name, &*it.table))
            };
            found.extend(self.core.store_in_turn(rows).await.unwrap_or_default());
        }
        Ok::<_, Error>(found.iter().map(|one| Record::note(WITNESS.into(), one)).collect())
    }
}
