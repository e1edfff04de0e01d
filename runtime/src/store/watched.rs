//! A shared value that can be waited on.

use std::sync::Arc;

use parking_lot::RwLock;
use tokio::sync::Notify;

/// Like tokio's `watch`, which wakes its waiters in random order. This wakes them in the order
/// that they came, so that a simulated run repeats exactly.
#[derive(Default)]
pub(crate) struct Watched<T>(Arc<(RwLock<T>, Notify)>);

impl<T> Watched<T> {
    pub fn new(value: T) -> Self {
        Self(Arc::new((RwLock::new(value), Notify::new())))
    }

    pub fn read<R>(&self, look: impl FnOnce(&T) -> R) -> R {
        look(&self.0.0.read())
    }

    pub fn get(&self) -> T
    where
        T: Clone,
    {
        self.read(T::clone)
    }

    pub fn update(&self, change: impl FnOnce(&mut T)) {
        change(&mut self.0.0.write());
        self.0.1.notify_waiters();
    }

    pub fn set(&self, value: T) {
        self.update(|old| *old = value);
    }

    pub async fn until(&self, holds: impl Fn(&T) -> bool) {
        loop {
            // Made before the look, so that no change falls between the two.
            let changed = self.0.1.notified();
            if self.read(&holds) {
                return;
            }
            changed.await;
        }
    }
}

impl<T> Clone for Watched<T> {
    fn clone(&self) -> Self {
        Self(self.0.clone())
    }
}
