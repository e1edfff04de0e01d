//! A group of records as the arguments of the procedure `append`, and a row of `events` read back.

use std::borrow::Cow;
use std::collections::{BTreeMap, BTreeSet};

use jiff::Timestamp;
use tokio_postgres::Row;

use super::database::{Database, DatabaseError};
use super::page::{self, End};
use crate::model::error::Result;
use crate::model::event::EventId;
use crate::model::payload::Payload;
use crate::model::provenance::Provenance;
use crate::model::recorded::Recorded;
use crate::store::codec;
use crate::store::membership::{LeaseEpoch, NodeId};
use crate::store::record::{Commit, Head, Record, Stream};

#[derive(Default)]
pub(super) struct Columns<'a> {
    pages: Vec<Vec<u8>>,
    page_positions: Vec<i64>,
    page_offsets: Vec<i64>,
    pub versions: Vec<i64>,
    times: Vec<Timestamp>,
    runs: Vec<i64>,
    pub type_versions: Vec<i32>,
    pub aggregates: Vec<&'a str>,
    pub ids: Vec<Cow<'a, str>>,
    types: Vec<&'a str>,
    pub data: Vec<Option<&'a str>>,
    pub provenances: Vec<Option<Vec<u8>>>,
    /// These two end at the last event that has a tenant, or metadata.
    pub tenants: Vec<Option<&'a str>>,
    pub metas: Vec<Option<String>>,
    keys: Vec<[u8; 16]>,
    key_pages: Vec<i64>,
    claims: BTreeMap<[u8; 16], i64>,
    key_values: BTreeMap<&'a str, Option<&'a [u8]>>,
}

impl<'a> Columns<'a> {
    pub fn of(records: impl Iterator<Item = &'a mut Record>) -> Self {
        let (mut columns, mut head, mut page) = (Self::default(), Head::default(), Vec::new());
        let mut records = records.peekable();
        while let Some(record) = records.next() {
            head.place(record);
            codec::encode_into(record, &mut page);
            match &*record {
                Record::Commit(commit) => columns.add(commit),
                Record::KeyValue { key, value } => {
                    _ = columns.key_values.insert(key, value.as_deref())
                }
            }
            if page.len() >= page::FULL_BYTES || records.peek().is_none() {
                columns.pages.push(page::pack(&page));
                columns.page_positions.push(head.position as i64);
                columns.page_offsets.push(head.offset as i64);
                page.clear();
            }
        }
        columns
    }

    /// Commits them in one round trip, and gives the end of the log before them and their pages.
    pub fn append(
        self,
        database: &Database,
        node: NodeId,
        epochs: &BTreeSet<LeaseEpoch>,
        known: i64,
    ) -> Result<(End, i64), DatabaseError> {
        let (claims, claim_values): (Vec<_>, Vec<_>) = self.claims.into_iter().unzip();
        let (note_keys, note_values): (Vec<_>, Vec<_>) = self.key_values.into_iter().unzip();
        let base = database.row(
            "call append($1, $2, $3, $4, $5, $6, $7, $8, $9, $10,
                         $11, $12, $13, $14, $15, $16, $17, $18, $19, $20, $21, $22, $23)",
            &[
                &node,
                &Vec::from_iter(epochs),
                &known,
                &self.pages,
                &self.page_positions,
                &self.page_offsets,
                &self.versions,
                &self.times,
                &self.runs,
                &self.type_versions,
                &self.aggregates,
                &self.ids,
                &self.types,
                &self.data,
                &self.provenances,
                &self.tenants,
                &self.metas,
                &slices(&self.keys),
                &self.key_pages,
                &slices(&claims),
                &claim_values,
                &note_keys,
                &note_values,
            ],
        )?;
        Ok((End::of(&base, 0), self.pages.len() as i64))
    }

    pub fn add(&mut self, commit: &'a Commit) {
        if let Some(receipt) = &commit.receipt {
            self.keys.push(receipt.key.to_le_bytes());
            self.key_pages.push(self.pages.len() as i64 + 1);
        }
        self.claims.extend(commit.claims.iter().map(|it| (it.0.to_le_bytes(), it.1 as i64)));
        if !commit.extends_stream() {
            return;
        }
        let first = commit.version + 1 - commit.events.len() as u64;
        for (version, event) in (first..).zip(&commit.events) {
            if let Some(tenant) = commit.stream.tenant.name() {
                self.tenants.resize(self.versions.len(), None);
                self.tenants.push(Some(tenant));
            }
            if let meta = commit.provenance.meta()
                && !meta.is_empty()
            {
                self.metas.resize(self.versions.len(), None);
                self.metas.push(serde_json::to_string(meta).ok());
            }
            self.versions.push(version as i64);
            self.times.push(Timestamp::from_microsecond(commit.time).unwrap_or_default());
            self.runs.push(commit.run as i64);
            self.type_versions.push(event.type_version as i32);
            self.aggregates.push(&commit.stream.aggregate);
            self.ids.push(storable(&commit.stream.id));
            self.types.push(event.kind());
            self.data.push(event.fields());
            let is_caused = commit.provenance != Provenance::Outside;
            self.provenances.push(is_caused.then(|| codec::encode(&commit.provenance)));
        }
    }
}

pub(super) fn slices(digests: &[[u8; 16]]) -> Vec<&[u8]> {
    digests.iter().map(<[u8; 16]>::as_slice).collect()
}

/// PostgreSQL's text cannot hold U+0000. It is written U+0001 `0`, and U+0001 as U+0001 `1`.
pub(super) fn storable(id: &str) -> Cow<'_, str> {
    match id.bytes().any(|byte| byte < 2) {
        true => id.replace('\u{1}', "\u{1}1").replace('\0', "\u{1}0").into(),
        false => id.into(),
    }
}

/// The columns of `events` that [`event_of`] reads.
pub(super) const EVENT: &str =
    "position, version, time, run, type_version, type, coalesce(exact, data::text), provenance";

pub(super) fn event_of(stream: &Stream, row: &Row) -> Result<Recorded> {
    let number = |column| row.get::<_, i64>(column) as u64;
    let (kind, type_version) = (row.get(5), row.get::<_, i32>(4) as u32);
    let provenance = row.get::<_, Option<&[u8]>>(7).map(codec::decode).transpose()?;
    Ok(Recorded {
        offset: 0,
        origin: None,
        continues: false,
        tenant: stream.tenant.clone(),
        aggregate: stream.aggregate.clone(),
        id: stream.id.clone(),
        version: number(1),
        event_id: EventId { run: number(3), position: number(0) },
        time: row.get(2),
        provenance: provenance.unwrap_or_default(),
        payload: match row.get(6) {
            Some(data) => Payload::from_parts(kind, type_version, data),
            None => Payload::without_fields(kind, type_version),
        },
    })
}
