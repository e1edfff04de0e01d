//! The aggregates that a shard has in memory.

use std::sync::Arc;
use std::sync::atomic::{AtomicU64, Ordering};

use quick_cache::{Lifecycle, UnitWeighter};

use super::load::Loaded;
use crate::model::Text;

pub type Cache<S> =
    quick_cache::unsync::Cache<Text, Cached<S>, UnitWeighter, foldhash::fast::RandomState, Settled>;

pub struct Cached<S> {
    pub loaded: Loaded<S>,
    /// The last of the shard's batches to touch it.
    pub batch: u64,
}

/// The number of a shard's last batch to become durable. An aggregate that is ahead of it cannot
/// be loaded from the store yet, so it is never evicted.
#[derive(Clone, Default)]
pub struct Settled(Arc<AtomicU64>);

impl Settled {
    pub fn get(&self) -> u64 {
        self.0.load(Ordering::Acquire)
    }

    pub fn set(&self, batch: u64) {
        self.0.store(batch, Ordering::Release);
    }

    pub fn cache<S>(&self, capacity: usize) -> Cache<S> {
        Cache::with(capacity as u64, UnitWeighter, Default::default(), self.clone())
    }
}

impl<S> Lifecycle<Text, Cached<S>> for Settled {
    type RequestState = ();

    fn is_pinned(&self, _: &Text, cached: &Cached<S>) -> bool {
        cached.batch > self.get()
    }
}
