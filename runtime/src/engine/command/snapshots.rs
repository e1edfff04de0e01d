//! Snapshots as they are stored: the state as JSON, then its time, then its version.

use std::sync::Arc;

use crate::engine::log::LogReader;
use crate::engine::log::erasures::Round;
use crate::model::error::Result;
use crate::model::tenant::Address;
use crate::store::record::Stream;
use crate::store::{DerivedTable, Tables};

/// How the name of each table of snapshots starts.
const SNAPSHOT_TABLES: &str = "snapshots.";

/// The name of the table for an aggregate type's snapshots since a `round` of erasure. Without a
/// `label` they belong to the build that wrote them, because nothing else tells that `apply` changed.
pub fn snapshot_table(tables: &dyn Tables, round: Round, label: Option<&str>) -> String {
    let owner = label.map_or_else(|| format!("{:016x}", tables.build()), Into::into);
    match round {
        0 => format!("{SNAPSHOT_TABLES}{owner}"),
        _ => format!("{SNAPSHOT_TABLES}{round}.{owner}"),
    }
}

/// Whether `table` has the snapshots with this `label`, of whichever round.
#[cfg(feature = "cluster")]
pub fn is_snapshot_table(table: &str, tables: &dyn Tables, label: Option<&str>) -> bool {
    let first = snapshot_table(tables, 0, label);
    table.starts_with(SNAPSHOT_TABLES) && table.ends_with(&first[SNAPSHOT_TABLES.len() - 1..])
}

pub fn snapshot_key(aggregate: &str, Address { tenant, id }: &Address) -> Vec<u8> {
    [tenant.qualify(aggregate).as_bytes(), b" ", id.as_bytes()].concat()
}

pub fn encode(state: String, time: i64, version: u64) -> Vec<u8> {
    let mut bytes = state.into_bytes();
    bytes.extend([time.to_le_bytes(), version.to_le_bytes()].concat());
    bytes.shrink_to_fit();
    bytes
}

/// A snapshot's version, time and state.
pub fn decode(mut bytes: Vec<u8>) -> Option<(u64, i64, Vec<u8>)> {
    let (rest, version) = bytes.split_last_chunk()?;
    let (json, time) = rest.split_last_chunk()?;
    let (version, time, length) =
        (u64::from_le_bytes(*version), i64::from_le_bytes(*time), json.len());
    bytes.truncate(length);
    Some((version, time, bytes))
}

/// The version of a stream's snapshot, and its state as JSON.
pub fn stored_snapshot(
    table: &dyn DerivedTable,
    stream: &Stream,
) -> Result<Option<(u64, Vec<u8>)>> {
    let stored = table.get(&snapshot_key(&stream.aggregate, &stream.address()))?;
    Ok(stored.and_then(decode).map(|(version, _, json)| (version, json)))
}

pub struct Snapshot {
    pub key: Vec<u8>,
    pub value: Vec<u8>,
    /// How many events it saves a load from replaying.
    pub events: u64,
}

/// Snapshots gather here, so that few commits pay for a write to their table.
pub struct Snapshots {
    /// The table of the round that the states were loaded in.
    table: Arc<dyn DerivedTable>,
    taken: Vec<Snapshot>,
    events: u64,
    bytes: usize,
}

impl Snapshots {
    pub fn new(table: Arc<dyn DerivedTable>) -> Self {
        Self { table, taken: Vec::new(), events: 0, bytes: 0 }
    }

    pub fn take(&mut self) -> Self {
        std::mem::replace(self, Self::new(self.table.clone()))
    }

    pub fn extend(&mut self, snapshot: Option<Snapshot>) {
        if let Some(snapshot) = snapshot {
            self.events += snapshot.events;
            self.bytes += snapshot.value.len();
            self.taken.push(snapshot);
        }
    }

    pub fn take_if_due(&mut self, snapshot_every: u64) -> Option<Self> {
        let due =
            self.events >= snapshot_every * 16 || self.taken.len() >= 16 || self.bytes >= 256 << 10;
        due.then(|| self.take())
    }

    /// Call it only once the events that they cover are durable.
    pub async fn save(self, log: &LogReader) {
        let changes = self.taken.into_iter().map(|taken| (taken.key, Some(taken.value))).collect();
        if let Err(error) = log.threads.run(move || self.table.write(changes, self.events)).await {
            tracing::warn!("snapshots were not saved: {error}");
        }
    }
}
