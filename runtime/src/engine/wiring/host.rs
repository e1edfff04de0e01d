//! Builds one aggregate type's command path: bus, router, handler, shards.

use std::any::Any;
use std::marker::PhantomData;
use std::sync::Arc;

use super::directory::Directory;
use super::services::Services;
use crate::engine::actor::{Child, Mailbox};
use crate::engine::command::{
    AggregateMetrics, AnyAggregate, CommandBus, CommandRule, Handle, HandlerSetup, HostedAggregate,
    Inbox, Loader, Memories, MemorySetup, ShardSetup, Sharding, Shards, SharedMemory, admins_only,
    middleware,
};
use crate::model::aggregate::{Aggregate, Target};
use crate::model::error::Result;

/// Finishes a block that needs other blocks, once the directory has them all.
pub type Wire<T> = Box<dyn FnOnce(&Directory) -> Result<T> + Send>;

/// What takes commands `C` before the shards, given their inbox for commands `D`.
pub type Front<C, D> = Box<
    dyn FnOnce(Arc<dyn Inbox<D>>, &Services) -> (Arc<dyn Inbox<C>>, Option<Wire<Child>>) + Send,
>;

pub struct Hosting<'a> {
    pub loader: Loader,
    pub sharding: Sharding,
    /// The type's [`CommandRule`], if it has one.
    pub rule: Option<&'a (dyn Any + Send)>,
    pub services: &'a Services,
}

type MakeChildren = Box<dyn FnOnce(&Memories) -> Vec<Child>>;

pub struct Hosted {
    pub aggregate: Arc<dyn AnyAggregate>,
    pub memories: Vec<SharedMemory>,
    /// Makes the shards and the router, once every type has its memories.
    pub children: MakeChildren,
    pub handler: Option<Wire<Child>>,
}

pub fn no_handler<C: 'static>() -> Front<C, C> {
    Box::new(|shards, _| (shards, None))
}

pub fn handler<C: Send + 'static, D: Send + 'static>(
    aggregate: &'static str,
    wire: Wire<Handle<C, D>>,
) -> Front<C, D> {
    Box::new(move |shards, services| {
        let (calls, timeout) = (services.calls.clone(), services.settings.call_timeout);
        let mailbox = Mailbox::default();
        let inbox = Arc::new(mailbox.clone());
        let child: Wire<Child> = Box::new(move |directory| {
            let setup = HandlerSetup { handle: wire(directory)?, calls, timeout, shards };
            Ok(setup.child(aggregate, &mailbox))
        });
        (inbox, Some(child))
    })
}

/// Each step posts to the next, so the path is built from its end.
pub fn host<A: Aggregate, T: Target>(
    aggregate: A,
    front: Front<T::Command, A::Command>,
    Hosting { loader, sharding, rule, services }: Hosting,
) -> Hosted {
    let (settings, metrics) = (&services.settings, Arc::new(AggregateMetrics::new(sharding.count)));
    let shards = Arc::new(Shards::new(sharding));
    // One tenant may have all the aggregates, so a shard by tenant needs room for them all.
    let shares = if sharding.is_by_tenant { 1 } else { sharding.count };
    let memories = shards.memories::<A>(MemorySetup {
        loader: loader.clone(),
        cache_capacity: settings.cached_aggregates.div_ceil(shares),
        snapshot_every: settings.snapshot_every,
    });
    let setup = ShardSetup {
        aggregate,
        loader: loader.clone(),
        committer: services.committer.clone(),
        clock: services.clock.clone(),
        metrics: metrics.clone(),
        held_back: services.held_back.clone(),
        sharding,
        run: services.run,
    };
    let (next, handler) = front(shards.clone(), services);

    #[cfg(not(feature = "cluster"))]
    let router = None;
    #[cfg(feature = "cluster")]
    let (next, router) = {
        use crate::engine::placement::Destination;
        let destination = Destination::new::<T>(next.clone(), sharding, shards.resets());
        match services.placement.router(destination) {
            Some(router) => (router.inbox(), Some(router.child)),
            None => (next, None),
        }
    };

    let rule = rule.and_then(|rule| rule.downcast_ref::<CommandRule<T::Command>>()).cloned();
    let rule = rule.or_else(|| services.raw_rule.is_some().then(admins_only::<T>));
    let bus = Arc::new(CommandBus {
        aggregate: A::NAME,
        middleware: middleware::<T>(services.following.is_some(), services.is_single_tenant, rule),
        admission: services.admission.clone(),
        metrics,
        next,
        workflows: services.workflows.clone(),
    });
    Hosted {
        aggregate: Arc::new(HostedAggregate::<A, T> { bus, behaviour: PhantomData, loader }),
        memories,
        children: Box::new(move |all| {
            shards.children(setup, all).into_iter().chain(router).collect()
        }),
        handler,
    }
}
