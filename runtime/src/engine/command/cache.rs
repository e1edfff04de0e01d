//! The aggregates that a shard has in memory.

use std::ops::DerefMut;
use std::sync::{Arc, Weak};

use foldhash::HashMap;
use foldhash::fast::RandomState;
use itertools::Either;
use quick_cache::{Lifecycle, UnitWeighter, unsync};

use super::load::Loaded;
use crate::model::tenant::Address;

pub struct Cached<S> {
    pub loaded: Loaded<S>,
    /// The number of the last batch that used this aggregate.
    pub batch: u64,
}

/// Keeps an aggregate in memory for as long as it is held, once that has been loaded.
pub type Pin = Arc<()>;

pub struct Cache<S> {
    bounded: unsync::Cache<Address, Cached<S>, UnitWeighter, RandomState, CollectEvicted>,
    /// Aggregates that were evicted before their events were durable, and so cannot be loaded yet,
    /// or while they were pinned. Keeping them in `bounded` would make each insertion walk past them all.
    ahead: HashMap<Address, Cached<S>>,
    pins: HashMap<Address, Weak<()>>,
    durable: u64,
}

impl<S> Cache<S> {
    pub fn new(capacity: usize) -> Self {
        let bounded = unsync::Cache::with(
            capacity as u64,
            UnitWeighter,
            RandomState::default(),
            CollectEvicted,
        );
        Self { bounded, ahead: HashMap::default(), pins: HashMap::default(), durable: 0 }
    }

    pub fn get_mut(
        &mut self,
        id: &Address,
    ) -> Option<impl DerefMut<Target = Cached<S>> + use<'_, S>> {
        match self.bounded.get_mut(id) {
            Some(cached) => Some(Either::Left(cached)),
            None => self.ahead.get_mut(id).map(Either::Right),
        }
    }

    pub fn insert(&mut self, id: Address, cached: Cached<S>) {
        let mut evicted = Vec::new();
        self.bounded.insert_with_lifecycle(id, cached, &mut evicted);
        evicted.retain(|(id, cached)| cached.batch > self.durable || self.pins.contains_key(id));
        self.ahead.extend(evicted);
    }

    pub fn pin(&mut self, id: &Address) -> Pin {
        self.pins.get(id).and_then(Weak::upgrade).unwrap_or_else(|| {
            let pin = Pin::default();
            self.pins.insert(id.clone(), Arc::downgrade(&pin));
            pin
        })
    }

    pub fn remove(&mut self, id: &Address) {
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

    /// Frees the evicted aggregates of the batches up to `durable`.
    pub fn mark_durable(&mut self, durable: u64) {
        if std::mem::replace(&mut self.durable, durable) != durable {
            self.pins.retain(|_, pin| pin.strong_count() > 0);
            self.ahead.retain(|id, cached| cached.batch > durable || self.pins.contains_key(id));
        }
    }
}

#[derive(Clone)]
struct CollectEvicted;

impl<V> Lifecycle<Address, V> for CollectEvicted {
    type RequestState = Vec<(Address, V)>;

    fn on_evict(&self, evicted: &mut Self::RequestState, id: Address, cached: V) {
        evicted.push((id, cached));
    }
}
