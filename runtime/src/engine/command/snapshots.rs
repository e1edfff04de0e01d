//! Snapshots as they are stored: the state as JSON, then its time, then its version.

use crate::model::error::Result;
use crate::model::tenant::Address;
use crate::store::record::Stream;
use crate::store::{DerivedTable, Tables};

/// How the name of each table of snapshots starts.
pub const SNAPSHOT_TABLES: &str = "snapshots.";

/// Snapshots belong to the build that wrote them, because nothing else tells that `apply` changed.
pub fn snapshot_table(tables: &dyn Tables) -> String {
    format!("{SNAPSHOT_TABLES}{:016x}", tables.build())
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
#[derive(Default)]
pub struct Snapshots {
    taken: Vec<Snapshot>,
    events: u64,
    bytes: usize,
}

impl Snapshots {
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
        due.then(|| std::mem::take(self))
    }

    pub fn write_to(self, table: &dyn DerivedTable) -> Result {
        let changes = self.taken.into_iter().map(|taken| (taken.key, Some(taken.value)));
        table.write(changes.collect(), self.events)
    }
}
