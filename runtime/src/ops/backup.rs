//! Backs up a running context.

use std::collections::BTreeSet;
use std::ops::ControlFlow;

use futures_util::{FutureExt, StreamExt, stream};
use serde::{Deserialize, Serialize};

use crate::engine::subscribe::view::{CHECKPOINT, Generation};
use crate::engine::wiring::Runtime;
use crate::model::error::{Error, Result};
use crate::model::table::{TENANTS, row_at};
use crate::store::backup::{Chunks, SAMPLE_KEY};
use crate::store::record::{Head, Record, Stream};
use crate::store::{After, DerivedTable, Storage, codec};

/// States are taken of the aggregates that the latest events belong to.
const RECENT_EVENTS: u64 = 100_000;
const MOST_STATES: usize = 10_000;
/// For all the states, and for each view.
const MOST_BYTES: usize = 16 << 20;

/// What the program that made a backup had computed, so that a later one can be compared with it.
/// It travels in the backup, and is never restored.
#[derive(Serialize, Deserialize)]
pub(super) enum BackupSample {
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

impl Runtime {
    /// The bytes of a backup of all that is committed now. The context goes on serving.
    pub fn backup(
        &self,
    ) -> impl futures_util::Stream<Item = Result<Vec<u8>>> + Send + Unpin + use<> {
        let runtime = self.clone();
        let chunks = async move {
            if runtime.is_replica() {
                let advice =
                    "a replica has no keys or checkpoints; back up the context that it follows";
                return stream::iter([Err(Error::Forbidden(advice.into()))]).left_stream();
            }
            // The samples are taken first, so that the log has all that they rest on.
            let (samples, log) = (runtime.samples().await, runtime.log());
            let chunks = Chunks::new(runtime.name(), Box::new(log.storage.dump().chain([samples])));
            stream::unfold((chunks, log.threads.clone()), async |(mut chunks, threads)| {
                let (chunk, chunks) = threads.run(move || (chunks.next(), chunks)).await;
                Some((chunk?, (chunks, threads)))
            })
            .right_stream()
        };
        Box::pin(chunks.flatten_stream())
    }

    async fn samples(&self) -> Result<Vec<Record>> {
        let first = self.head().saturating_sub(RECENT_EVENTS);
        let recent = self.log().in_turn(move |log| -> Result<BTreeSet<_>> {
            let events = log.events(After::Position(first))?.take(RECENT_EVENTS as usize);
            events.map(|event| event.map(|it| Stream::of(&it))).collect()
        });
        let (recent, mut found, mut bytes) = (recent.await?, Vec::new(), 0);
        let stride = recent.len().div_ceil(MOST_STATES).max(1);
        for (name, aggregate) in &self.0.directory.aggregates {
            let streams = recent.iter().filter(|stream| stream.aggregate == *name).step_by(stride);
            for stream in streams {
                // A backup is needed most when the code is at fault.
                let state = aggregate.state_json(&stream.address(), None).await;
                if let Some((version, json)) =
                    state.ok().filter(|it| bytes + it.1.len() <= MOST_BYTES)
                {
                    bytes += json.len();
                    found.push(BackupSample::State { stream: stream.clone(), version, json });
                }
            }
        }
        for served in self.0.directory.views.values().map(|view| view.served.clone()) {
            // As the store has it, because another node may be the one that keeps it.
            let rows = move |log: &dyn Storage| {
                let mut stored = Generation::stored(log, &served.plan)?.into_iter();
                let latest = stored.rfind(|generation| generation.layout.is_some());
                latest.map_or(Ok(None), |it| sample_rows(served.plan.name, &*it.table))
            };
            found.extend(self.log().in_turn(rows).await.unwrap_or_default());
        }
        Ok(found.iter().map(|one| Record::put(SAMPLE_KEY.into(), one)).collect())
    }
}

/// The last rows of a view, with the checkpoint that they belong to.
fn sample_rows(view: &str, table: &dyn DerivedTable) -> Result<Option<BackupSample>> {
    let (mut entries, mut bytes) = (Vec::new(), 0);
    let rows_and_checkpoint = vec![TENANTS]..[CHECKPOINT, &[0]].concat();
    table.scan(rows_and_checkpoint, true, usize::MAX, &mut |key, value| {
        if key == CHECKPOINT || row_at(key).is_some() {
            bytes += key.len() + value.len();
            entries.push((key.to_vec(), value.to_vec()));
        }
        if bytes > MOST_BYTES { ControlFlow::Break(()) } else { ControlFlow::Continue(()) }
    })?;
    let mut entries = entries.into_iter();
    let done = entries.next().map(|entry| codec::decode::<Head>(&entry.1)).transpose()?;
    let (view, rows, is_all) = (view.into(), entries.collect(), bytes <= MOST_BYTES);
    Ok(done.map(|done| BackupSample::Rows { view, offset: done.offset, rows, is_all }))
}
