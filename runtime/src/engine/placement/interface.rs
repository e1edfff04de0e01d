use std::sync::Arc;

use futures_util::FutureExt;
use futures_util::future::BoxFuture;

#[cfg(feature = "cluster")]
use super::{Destination, Endpoint, destination::Routed};
use crate::engine::actor::Child;
use crate::engine::command::{Caches, PreconditionSource};
use crate::engine::status::Node;
use crate::engine::subscribe::view::{ServedView, ViewSource};
use crate::engine::subscribe::{Control, SubscriberHandle, SubscriberStatus};
use crate::model::error::Result;

/// A subscriber, ready to run on whichever node.
pub struct SubscriberActor {
    pub handle: SubscriberHandle,
    pub child: Child,
}

/// Decides where work runs, and takes requests there. The defaults are right for a single node.
pub trait Placement: Send + Sync {
    /// A router to put before an aggregate type's handler and shards, if commands may have to go
    /// to another node.
    #[cfg(feature = "cluster")]
    fn router(&self, _destination: Destination) -> Option<Routed> {
        None
    }

    /// Whether the shards may be spread over several nodes.
    fn is_shared(&self) -> bool {
        false
    }

    /// Whether the nodes run several builds.
    fn is_rolling_out(&self) -> bool {
        false
    }

    /// The way to read a view, wherever it is kept.
    fn view(&self, view: Arc<ServedView>) -> Arc<dyn ViewSource> {
        view
    }

    /// What the commands of a process must carry, so that they fail once it runs elsewhere.
    fn preconditions(&self, _process: &SubscriberStatus) -> PreconditionSource {
        Arc::new(Vec::new)
    }

    /// Starts to run this node's share of the work. Call it once, after the methods above.
    fn start(
        &self,
        subscribers: Vec<SubscriberActor>,
        caches: Arc<Caches>,
    ) -> BoxFuture<'_, Result>;

    /// Controls a subscriber, wherever it runs.
    fn control<'a>(
        &'a self,
        subscriber: &'a SubscriberHandle,
        control: Control,
    ) -> BoxFuture<'a, Result> {
        subscriber.control(control).boxed()
    }

    /// Makes the other nodes read the test clock, which this one has moved.
    fn share_clock(&self) -> BoxFuture<'_, Result> {
        async { Ok(()) }.boxed()
    }

    /// Makes the other nodes [`forget`](Caches::forget) what this one has erased from the log.
    fn share_erasure(&self) -> BoxFuture<'_, Result> {
        async { Ok(()) }.boxed()
    }

    /// Fails while this node cannot reach all of the work.
    fn readiness(&self) -> Result {
        Ok(())
    }

    /// The nodes that share the store, oldest first.
    fn nodes(&self) -> Vec<Node> {
        Vec::new()
    }

    /// Where other nodes' requests come in, if there can be other nodes.
    #[cfg(feature = "cluster")]
    fn endpoint(&self) -> Option<Arc<dyn Endpoint>> {
        None
    }

    /// Gives this node's work to the other nodes, if there are any to take it.
    fn hand_over(&self) -> BoxFuture<'_, ()> {
        async {}.boxed()
    }

    /// Lets each subscriber finish what it is doing.
    fn stop(&self) -> BoxFuture<'_, ()>;

    /// Waits for the commands that other nodes have sent here. Call it once this node's own are done.
    fn drain(&self) -> BoxFuture<'_, ()> {
        async {}.boxed()
    }

    fn kill(&self) -> BoxFuture<'_, ()>;

    /// The running actors, for tests to kill.
    #[cfg(any(test, feature = "simulator"))]
    fn workers(&self) -> Vec<ractor::ActorCell>;
}
