//! One node, which runs everything.

use std::sync::{Arc, OnceLock};

use futures_util::FutureExt;
use futures_util::future::BoxFuture;

use super::{Placement, SubscriberActor};
use crate::engine::actor::{Backoff, Supervisor};
use crate::engine::command::Caches;
use crate::model::error::Result;

pub struct Local {
    backoff: Backoff,
    subscribers: OnceLock<Supervisor>,
}

impl Local {
    pub fn new(backoff: Backoff) -> Self {
        Self { backoff, subscribers: OnceLock::new() }
    }
}

impl Placement for Local {
    fn start(&self, subscribers: Vec<SubscriberActor>, _: Arc<Caches>) -> BoxFuture<'_, Result> {
        async {
            let children = subscribers.into_iter().map(|it| it.child).collect();
            let supervisor = Supervisor::start(children, &self.backoff).await?;
            self.subscribers.get_or_init(|| supervisor);
            Ok(())
        }
        .boxed()
    }

    fn stop(&self) -> BoxFuture<'_, ()> {
        async {
            if let Some(subscribers) = self.subscribers.get() {
                subscribers.stop().await;
            }
        }
        .boxed()
    }

    fn kill(&self) -> BoxFuture<'_, ()> {
        async {
            if let Some(subscribers) = self.subscribers.get() {
                subscribers.kill().await;
            }
        }
        .boxed()
    }

    #[cfg(any(test, feature = "simulator"))]
    fn workers(&self) -> Vec<ractor::ActorCell> {
        self.subscribers.get().map(Supervisor::workers).unwrap_or_default()
    }
}
