//! The seam for blocking work.

/// Where calls into a store run.
#[derive(Debug, Clone, Copy, PartialEq)]
pub(crate) enum Threads {
    /// On the calling task, which keeps a run on one thread deterministic.
    Inline,
    /// On tokio's blocking pool.
    Pool,
    /// Likewise, for a store across a network, of which no call is brief.
    Remote,
}

impl Threads {
    /// Runs work that may wait for a disk, or take long.
    pub async fn run<T: Send + 'static>(self, work: impl FnOnce() -> T + Send + 'static) -> T {
        match self {
            Self::Inline => {
                tokio::task::yield_now().await;
                work()
            }
            Self::Pool | Self::Remote => {
                match tokio::task::spawn_blocking(work).await.map_err(|e| e.try_into_panic()) {
                    Ok(result) => result,
                    Err(Ok(panic)) => std::panic::resume_unwind(panic),
                    // Tokio is shutting down, and is about to drop this task too.
                    Err(Err(_cancelled)) => std::future::pending().await,
                }
            }
        }
    }

    /// Like [`run`](Self::run), but stays on the calling task if the work is `brief`: served
    /// from memory as a rule, and so cheaper than waking a thread.
    pub async fn run_unless<T: Send + 'static>(
        self,
        brief: bool,
        work: impl FnOnce() -> T + Send + 'static,
    ) -> T {
        if brief && self != Self::Remote { work() } else { self.run(work).await }
    }
}
