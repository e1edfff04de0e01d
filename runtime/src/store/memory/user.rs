//! Who has opened a store in memory.

use std::collections::BTreeSet;
use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering};

use super::data::Memory;
use crate::model::error::{Error, Result};
use crate::store::Condition;
use crate::store::record::Head;
use crate::store::watched::Watched;

/// Whoever has opened a store in memory: its sole owner, or one of several nodes. The default
/// methods suit the sole owner.
pub(super) trait User: Send + Sync {
    /// The head as this user knows it.
    fn head(&self) -> Watched<Head>;

    fn refresh(&self) {}

    fn check_read(&self) -> Result {
        Ok(())
    }

    fn check_write(&self, conditions: &BTreeSet<Condition>) -> Result;

    /// Is called when the outcome of a write is unknown.
    fn fence_self(&self) {}

    fn halted(&self) -> Watched<Option<Error>> {
        Watched::default()
    }

    #[cfg(feature = "simulator")]
    fn membership(self: Arc<Self>) -> Option<Arc<dyn crate::store::membership::Membership>> {
        None
    }

    fn close(&self, tidy: bool);
}

/// A store's only user. Once it has closed the store, its stragglers cannot write.
pub(super) struct Owner {
    memory: Arc<Memory>,
    is_closed: AtomicBool,
}

impl Owner {
    pub fn new(memory: Arc<Memory>) -> Self {
        Self { memory, is_closed: AtomicBool::new(false) }
    }
}

impl User for Owner {
    fn head(&self) -> Watched<Head> {
        self.memory.head.clone()
    }

    fn check_write(&self, _: &BTreeSet<Condition>) -> Result {
        if self.is_closed.load(Ordering::Acquire) { Err(Error::shutting_down()) } else { Ok(()) }
    }

    fn close(&self, _: bool) {
        if !self.is_closed.swap(true, Ordering::AcqRel) {
            self.memory.data.lock().is_open = false;
        }
    }
}
