use std::sync::Arc;

use parking_lot::Mutex;
use tokio::task::JoinSet;

use super::Bell;
use crate::model::error::{Result, guarded_async};

/// Work that an actor runs on the side. Each result rings its bell. Dropping it ends the work,
/// so no result reaches a later incarnation.
pub struct Tasks<T> {
    running: JoinSet<()>,
    finished: Arc<Mutex<Vec<Result<T>>>>,
    bell: Bell,
}

impl<T: Send + 'static> Tasks<T> {
    pub fn new(bell: &Bell) -> Self {
        Self { running: JoinSet::new(), finished: Arc::default(), bell: bell.clone() }
    }

    pub fn spawn(&mut self, work: impl Future<Output = T> + Send + 'static) {
        let (finished, bell) = (self.finished.clone(), self.bell.clone());
        self.running.spawn(async move {
            let result = guarded_async(async { Ok(work.await) }).await;
            finished.lock().push(result);
            bell.ring();
        });
    }

    /// The results since the last call; an error if a task panicked.
    pub fn finished(&mut self) -> Result<Vec<T>> {
        while self.running.try_join_next().is_some() {}
        std::mem::take(&mut *self.finished.lock()).into_iter().collect()
    }

    /// Waits until no task is running.
    pub async fn join(&mut self) {
        while self.running.join_next().await.is_some() {}
    }

    /// Ends every task and forgets their results.
    pub fn cancel(&mut self) {
        *self = Self::new(&self.bell);
    }
}
