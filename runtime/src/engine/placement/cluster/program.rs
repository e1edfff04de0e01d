//! What the nodes of one build tell the others of it. It is kept in the log for as long as they run.

use std::collections::BTreeMap;
use std::sync::Arc;

use serde::{Deserialize, Serialize};

use super::messages::PROTOCOL;
use crate::engine::command::EventKind;
use crate::model::error::Result;
use crate::model::json;
use crate::schema::drift::Known;
use crate::schema::shape::Shape;
use crate::schema::source::Sources;
use crate::store::membership::ProgramId;
use crate::store::record::Record;
use crate::store::{Storage, key_values};

const PREFIX: &str = "program/";

pub type Programs = BTreeMap<ProgramId, Arc<Program>>;

#[derive(Clone, Serialize, Deserialize)]
pub struct Program {
    pub id: ProgramId,
    /// Is higher than that of every program that was running when this one began to.
    pub serial: u64,
    pub protocol: u32,
    /// The commands of each aggregate type.
    commands: BTreeMap<String, Shape>,
    /// The events that its aggregates write, and the older ones that they can read.
    writes: Vec<Known>,
    upcasts: Vec<Known>,
}

impl Program {
    pub fn new(id: ProgramId, commands: BTreeMap<String, Shape>, sources: &Sources) -> Self {
        let mut writes = sources.shapes();
        writes.retain(|event| commands.contains_key(&event.source));
        let upcasters = sources.0.iter().filter(|it| !it.is_contract).flat_map(|source| {
            source.upcasters.iter().map(|it| Known {
                source: source.name(),
                kind: it.kind.into(),
                version: it.version,
                shape: (it.reads)(),
            })
        });
        Self { id, serial: 0, protocol: PROTOCOL, commands, writes, upcasts: upcasters.collect() }
    }

    pub fn all(log: &dyn Storage) -> Result<Programs> {
        let read = |(_, text): (String, String)| {
            json::read(text.as_bytes()).map(|it: Self| (it.id, it.into()))
        };
        key_values::all(log, PREFIX).map(|pair| pair.and_then(read)).collect()
    }

    pub fn key(&self) -> String {
        format!("{PREFIX}{:016x}", self.id)
    }

    pub fn record(&self) -> Result<Record> {
        Ok(Record::put(self.key(), &json::write(self)?))
    }

    /// The events of this program that one of the `others` would misread.
    pub fn unreadable(&self, others: &Programs) -> Vec<EventKind> {
        let unreadable =
            self.writes.iter().filter(|event| !others.values().all(|it| it.reads(event)));
        unreadable
            .map(|it| EventKind { aggregate: it.source.clone(), kind: it.kind.clone() })
            .collect()
    }

    /// Whether it takes every command of `older`, and can write every event of it in a form that
    /// `older` reads.
    pub fn can_stand_in_for(&self, older: &Self) -> bool {
        let takes = |(aggregate, old): (&String, &Shape)| {
            self.commands
                .get(aggregate)
                .is_some_and(|new| new.misreads(old, "").is_none() && new.has_fields_of(old))
        };
        let writes =
            |old: &Known| self.writes.iter().any(|new| is_same_type(new, old) && older.reads(new));
        older.commands.iter().all(takes) && older.writes.iter().all(writes)
    }

    /// A program passes over the events of an aggregate type that it lacks.
    fn reads(&self, event: &Known) -> bool {
        let fits = |it: &Known| {
            is_same_type(it, event)
                && it.version == event.version
                && it.shape.misreads(&event.shape, "").is_none()
        };
        !self.commands.contains_key(&event.source)
            || self.writes.iter().chain(&self.upcasts).any(fits)
    }
}

fn is_same_type(one: &Known, other: &Known) -> bool {
    (&one.source, &one.kind) == (&other.source, &other.kind)
}
