//! The aggregates that a shard has in memory.

use std::ops::DerefMut;

use foldhash::HashMap;
use foldhash::fast::RandomState;
use itertools::Either;
use quick_cache::{Lifecycle, UnitWeighter, unsync};

use super::load::Loaded;
use crate::model::Text;

pub struct Cached<S> {
    pub loaded: Loaded<S>,
    /// The last of the shard's batches to touch it.
    pub batch: u64,
}

pub struct Cache<S> {
    bounded: unsync::Cache<Text, Cached<S>, UnitWeighter, RandomState, HandBack>,
    /// Evicted, but ahead of the store, which therefore cannot load them yet. Pinning them in
    /// place instead would make each insertion walk past them all.
    ahead: HashMap<Text, Cached<S>>,
    settled: u64,
}

impl<S> Cache<S> {
    pub fn new(capacity: usize) -> Self {
        let bounded =
            unsync::Cache::with(capacity as u64, UnitWeighter, RandomState::default(), HandBack);
        Self { bounded, ahead: HashMap::default(), settled: 0 }
    }

    pub fn get_mut(&mut self, id: &str) -> Option<impl DerefMut<Target = Cached<S>> + use<'_, S>> {
        match self.bounded.get_mut(id) {
            Some(cached) => Some(Either::Left(cached)),
            None => self.ahead.get_mut(id).map(Either::Right),
        }
    }

    pub fn insert(&mut self, id: Text, cached: Cached<S>) {
        let mut evicted = Vec::new();
        self.bounded.insert_with_lifecycle(id, cached, &mut evicted);
        self.ahead.extend(evicted.into_iter().filter(|(_, cached)| cached.batch > self.settled));
    }

    pub fn remove(&mut self, id: &str) {
        self.bounded.remove(id);
        self.ahead.remove(id);
    }

    pub fn len(&self) -> usize {
        self.bounded.len() + self.ahead.len()
    }

    pub fn clear(&mut self) {
        self.bounded.clear();
        self.ahead.clear();
    }

    /// Notes that the batches up to `settled` are durable.
    pub fn settle(&mut self, settled: u64) {
        if std::mem::replace(&mut self.settled, settled) != settled {
            self.ahead.retain(|_, cached| cached.batch > settled);
        }
    }
}

#[derive(Clone)]
struct HandBack;

impl<V> Lifecycle<Text, V> for HandBack {
    type RequestState = Vec<(Text, V)>;

    fn on_evict(&self, evicted: &mut Self::RequestState, id: Text, cached: V) {
        evicted.push((id, cached));
    }
}
