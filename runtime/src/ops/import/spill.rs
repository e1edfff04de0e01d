//! A map that moves to a table whenever it grows large, so that an import's memory stays flat.

use std::sync::Arc;

use foldhash::HashMap;
use serde::Serialize;
use serde::de::DeserializeOwned;

use crate::model::error::Result;
use crate::model::hash::Digest;
use crate::store::{DerivedTable, codec};

const MOST_IN_MEMORY: usize = 400_000;

pub struct SpillingMap<V> {
    table: Arc<dyn DerivedTable>,
    memory: HashMap<Digest, V>,
    has_spilled: bool,
}

impl<V: Default + Serialize + DeserializeOwned> SpillingMap<V> {
    pub fn new(table: Arc<dyn DerivedTable>) -> Self {
        Self { table, memory: HashMap::default(), has_spilled: false }
    }

    /// Makes room, and brings `keys` into memory with one read.
    pub fn load(&mut self, keys: impl Iterator<Item = Digest>) -> Result {
        if self.memory.len() >= MOST_IN_MEMORY {
            let encode =
                |(key, value): (Digest, V)| (key.to_be_bytes().into(), Some(codec::encode(&value)));
            let mut changes = Vec::from_iter(self.memory.drain().map(encode));
            changes.sort_unstable();
            self.table.write(changes, 0)?;
            self.has_spilled = true;
        }
        self.fetch(keys)
    }

    fn fetch(&mut self, keys: impl Iterator<Item = Digest>) -> Result {
        if !self.has_spilled {
            return Ok(());
        }
        let missing = Vec::from_iter(keys.filter(|key| !self.memory.contains_key(key)));
        let (stored, mut found) =
            (Vec::from_iter(missing.iter().map(|key| key.to_be_bytes().into())), Vec::new());
        self.table.get_each(&stored, &mut |value| found.push(value))?;
        for (key, value) in missing.into_iter().zip(found) {
            self.memory.insert(key, value.map_or(Ok(V::default()), |it| codec::decode(&it))?);
        }
        Ok(())
    }

    pub fn entry(&mut self, key: Digest) -> Result<&mut V> {
        if !self.memory.contains_key(&key) {
            self.fetch([key].into_iter())?;
        }
        Ok(self.memory.entry(key).or_default())
    }
}
