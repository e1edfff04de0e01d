//! What the log keeps about erasures. `engine/erase/` carries them out.

use std::collections::BTreeMap;

use serde::de::DeserializeOwned;
use serde::{Deserialize, Serialize};

use crate::model::erasure::{ERASURE, Erasure, ErasureEvent};
use crate::model::error::Result;
use crate::model::json;
use crate::schema::source::Sources;
use crate::store::record::Record;
use crate::store::{Storage, codec, key_values};

/// One rewrite of the log, named by its time in microseconds. Each is later than the last, and 0
/// comes before the first.
pub type Round = i64;

#[derive(Clone, Default, Serialize, Deserialize)]
pub struct Rounds {
    /// The last round that was begun.
    pub last: Round,
    /// Up to this round, nothing is left of what was redacted.
    pub finished: Round,
    /// For each source of events, the last round that changed one.
    pub sources: BTreeMap<String, Round>,
    /// For each context that events are copied from, the last of its rounds that has been followed.
    pub followed: BTreeMap<String, Round>,
}

impl Rounds {
    const KEY: &str = "rounds";

    pub fn read(log: &dyn Storage) -> Result<Self> {
        Ok(key_values::get(log, Self::KEY)?.unwrap_or_default())
    }

    pub fn record(&self) -> Record {
        Record::put(Self::KEY.into(), self)
    }

    /// What was derived from `sources` before this round may hold what has been erased.
    pub fn of(&self, sources: &Sources) -> Round {
        let rounds = sources.0.iter().filter_map(|source| self.sources.get(&source.name()));
        rounds.copied().max().unwrap_or(0)
    }

    /// As [`of`](Self::of), for all of the context's own aggregates.
    pub fn of_aggregates(&self) -> Round {
        let own = self.sources.iter().filter(|(name, _)| !name.contains('.'));
        own.map(|(_, round)| *round).max().unwrap_or(0)
    }

    pub fn followed(&self, context: &str) -> Round {
        self.followed.get(context).copied().unwrap_or(0)
    }
}

/// An erasure that this context has yet to carry out.
#[derive(Clone, Serialize, Deserialize)]
pub struct Requested {
    pub erasure: Erasure,
    /// The context that has announced it, unless it was asked of this one.
    pub from: Option<String>,
}

impl Requested {
    const PREFIX: &str = "erasing/";

    /// The oldest first.
    pub fn all(log: &dyn Storage) -> impl Iterator<Item = Result<Self>> {
        read_all(log, Self::PREFIX, "")
    }

    /// The records for the erasures that `context` announces in `records`, which are being copied.
    pub fn announced(records: &[Record], context: &str) -> Result<Vec<Record>> {
        let request = |erasure| Self { erasure, from: Some(context.into()) }.record();
        announced(records, context).map(|erasure| request(erasure?)).collect()
    }

    pub fn key(&self) -> String {
        let (prefix, id) = (Self::PREFIX, &self.erasure.erasure);
        match &self.from {
            Some(context) => format!("{prefix}{id}.{context}.{}", self.erasure.round()),
            None => format!("{prefix}{id}"),
        }
    }

    pub fn record(&self) -> Result<Record> {
        Ok(Record::put(self.key(), &json::write(self)?))
    }

    pub fn get(log: &dyn Storage, id: &str) -> Result<Option<Self>> {
        let mut found = read_all::<Self>(log, &format!("{}{id}", Self::PREFIX), "");
        Ok(found.next().transpose()?.filter(|it| it.erasure.erasure == id))
    }
}

/// An erasure that this context has carried out.
#[derive(Serialize, Deserialize)]
pub struct Finished {
    pub erasure: Erasure,
    /// How often it has been announced.
    pub version: u64,
    /// The offset that a SQL view or a relay must reach to have followed it.
    pub offset: u64,
}

impl Finished {
    const PREFIX: &str = "erasure/";

    /// The oldest first, after the one with the id `after`.
    pub fn all(log: &dyn Storage, after: &str) -> impl Iterator<Item = Result<Self>> {
        read_all(log, Self::PREFIX, &format!("{}{after}", Self::PREFIX))
    }

    pub fn get(log: &dyn Storage, id: &str) -> Result<Option<Self>> {
        let text: Option<String> = key_values::get(log, &format!("{}{id}", Self::PREFIX))?;
        text.map(|text| json::read(text.as_bytes())).transpose()
    }

    pub fn record(&self) -> Result<Record> {
        Ok(Record::put(format!("{}{}", Self::PREFIX, self.erasure.erasure), &json::write(self)?))
    }
}

/// The erasures that `context` announces in `records`, which may be its own or copies.
pub fn announced(records: &[Record], context: &str) -> impl Iterator<Item = Result<Erasure>> {
    let events = records.iter().flat_map(move |record| match record {
        Record::Commit(it)
            if it.stream.aggregate == ERASURE
                && it.origin.as_ref().is_none_or(|origin| origin == context) =>
        {
            &it.events[..]
        }
        _ => &[],
    });
    events.map(|event| event.decode().map(|ErasureEvent::Erased(erasure)| erasure))
}

fn read_all<'a, T: DeserializeOwned>(
    log: &'a dyn Storage,
    prefix: &str,
    after: &str,
) -> impl Iterator<Item = Result<T>> + use<'a, T> {
    let pairs = key_values::scan(log, prefix, after);
    pairs.map(|pair| json::read(codec::decode::<String>(&pair?.1)?.as_bytes()))
}
