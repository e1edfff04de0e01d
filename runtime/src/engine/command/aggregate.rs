//! An aggregate type in a running context, for callers that know it only by name.

use std::any::Any;
use std::marker::PhantomData;
use std::sync::Arc;

use futures_util::FutureExt;
use futures_util::future::BoxFuture;

use super::bus::CommandBus;
use super::job::Pending;
use super::load::Loader;
use super::metrics::AggregateMetrics;
use super::middleware::Origin;
use crate::model::aggregate::{Aggregate, Target};
use crate::model::error::Result;
use crate::model::json;
use crate::model::moment::Moment;
use crate::model::sender::Request;
use crate::model::tenant::Address;

pub trait AnyAggregate: Send + Sync {
    /// The type's [`CommandBus`].
    fn bus(&self) -> Arc<dyn Any + Send + Sync>;

    /// Fails unless a command that was written as JSON can still be read.
    fn check_json(&self, command: &str) -> Result;

    /// Submits a command that is given as JSON.
    fn submit_json<'a>(
        &'a self,
        request: Request<&'a [u8]>,
        origin: Origin,
    ) -> BoxFuture<'a, Result<Pending>>;

    /// One aggregate's committed version, and its state as JSON.
    fn state_json<'a>(
        &'a self,
        id: &'a Address,
        at: Option<Moment>,
    ) -> BoxFuture<'a, Result<(u64, String)>>;

    fn metrics(&self) -> &Arc<AggregateMetrics>;

    /// The name of the Rust type that decides.
    fn type_name(&self) -> &'static str;
}

/// The aggregate `A`, which senders know as `T`.
pub struct HostedAggregate<A, T: Target> {
    pub bus: Arc<CommandBus<T::Command>>,
    pub behaviour: PhantomData<A>,
    pub loader: Loader,
}

impl<A: Aggregate, T: Target> AnyAggregate for HostedAggregate<A, T> {
    fn bus(&self) -> Arc<dyn Any + Send + Sync> {
        self.bus.clone()
    }

    fn check_json(&self, command: &str) -> Result {
        json::read::<T::Command>(command.as_bytes()).map(drop)
    }

    fn submit_json<'a>(
        &'a self,
        request: Request<&'a [u8]>,
        origin: Origin,
    ) -> BoxFuture<'a, Result<Pending>> {
        async move {
            // A reaction compensates for an invalid command, but one that it cannot read any more
            // may have run before.
            let read = if origin.reaction.is_some() { json::read } else { json::parse };
            self.bus.submit(request.try_map(read)?, origin).await
        }
        .boxed()
    }

    fn state_json<'a>(
        &'a self,
        id: &'a Address,
        at: Option<Moment>,
    ) -> BoxFuture<'a, Result<(u64, String)>> {
        async move {
            let loaded = self.loader.load::<A>(id, at).await?;
            Ok((loaded.version, json::write(&loaded.state)?))
        }
        .boxed()
    }

    fn metrics(&self) -> &Arc<AggregateMetrics> {
        &self.bus.metrics
    }

    fn type_name(&self) -> &'static str {
        json::short_name::<A>()
    }
}
