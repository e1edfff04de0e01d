//! A context's aggregates and views, by name.

use std::any::TypeId;
use std::collections::BTreeMap;
use std::sync::Arc;

use futures_util::FutureExt;
use futures_util::future::BoxFuture;

use crate::engine::command::{AnyAggregate, CommandBus, ConditionalSender, PreconditionSource};
use crate::engine::subscribe::view::ServedView;
use crate::model::aggregate::Target;
use crate::model::caller::Caller;
use crate::model::error::{Error, Failure, Result};
use crate::model::json::short_name;
use crate::model::name::named;
use crate::model::needs::{Host, Needs};
use crate::model::query::ViewPort;
use crate::model::reader::Reader;
use crate::model::sender::Sender;
use crate::model::view::View;
use crate::schema::source::Sources;

#[derive(Clone)]
pub struct Directory {
    pub sources: Sources,
    pub aggregates: BTreeMap<&'static str, Arc<dyn AnyAggregate>>,
    pub views: BTreeMap<&'static str, HostedView>,
}

#[derive(Clone)]
pub struct HostedView {
    /// This node's side of the view.
    pub served: Arc<ServedView>,
    /// Reads the view, wherever it is kept.
    pub port: Arc<dyn ViewPort>,
}

impl Directory {
    pub fn aggregate(&self, name: &str) -> Result<&dyn AnyAggregate> {
        named(&self.aggregates, "aggregate", name).map(Arc::as_ref)
    }

    #[cfg(feature = "http")]
    pub fn view(&self, name: &str) -> Result<&HostedView> {
        named(&self.views, "view", name)
    }

    pub fn bus<A: Target>(&self) -> Result<Arc<CommandBus<A::Command>>> {
        let bus = self.aggregates.get(A::AGGREGATE).and_then(|found| found.bus().downcast().ok());
        bus.ok_or_else(|| {
            Error::Setup(format!(
                "`{}` is not registered as `{}`; add it with `.aggregate(…)`, or with \
                 `.publishes::<…>()` if it is a process's stream. One that was added with \
                 `.aggregate_behind(…)` takes its handler's commands",
                short_name::<A>(),
                A::AGGREGATE
            ))
        })
    }
}

impl Host for Directory {
    fn sender<A: Target>(&self) -> Result<Sender<A>> {
        Ok(Sender::new(self.bus::<A>()?))
    }

    fn reader<V: View>(&self) -> Result<Reader<V>> {
        let view = self.views.get(V::NAME).filter(|view| view.served.plan.row == TypeId::of::<V>());
        let HostedView { served, port } = view.ok_or_else(|| {
            Error::Setup(format!(
                "no projection keeps the view `{}` of `{}`; add one with `.projection(…)`",
                V::NAME,
                short_name::<V>()
            ))
        })?;
        // A reader of the latest rows waits for the rebuild that gives them the shape of `V`.
        let reader = Reader::new(port.clone());
        Ok(if served.has_unreadable_rows() { reader.latest() } else { reader })
    }
}

/// A block's needs, which are met again for each tenant and metadata that the block acts for.
pub struct Supplier<N> {
    directory: Directory,
    /// What the block's senders add to each command, if it is a process.
    preconditions: Option<PreconditionSource>,
    plain: N,
}

impl<N: Needs> Supplier<N> {
    pub fn new(directory: &Directory, preconditions: Option<PreconditionSource>) -> Result<Self> {
        let plain =
            N::resolve(&BlockHost { directory, preconditions: &preconditions, caller: None })?;
        Ok(Self { directory: directory.clone(), preconditions, plain })
    }

    /// Calls `block` with needs that are bound to the current caller, so that they stay in its
    /// tenant even on another task.
    pub fn call<T: Send + 'static, Fut: Future<Output = Result<T, Failure>> + Send + 'static>(
        &self,
        block: impl FnOnce(N) -> Fut,
    ) -> BoxFuture<'static, Result<T, Failure>> {
        let Self { directory, preconditions, plain } = self;
        let needs = match Caller::current() {
            None => Ok(plain.clone()),
            caller => N::resolve(&BlockHost { directory, preconditions, caller }),
        };
        match needs {
            Ok(needs) => block(needs).boxed(),
            Err(error) => std::future::ready(Err(error.into())).boxed(),
        }
    }
}

struct BlockHost<'a> {
    directory: &'a Directory,
    preconditions: &'a Option<PreconditionSource>,
    caller: Option<Caller>,
}

impl Host for BlockHost<'_> {
    fn sender<A: Target>(&self) -> Result<Sender<A>> {
        let bus = self.directory.bus::<A>()?;
        let sender = match self.preconditions.clone() {
            Some(preconditions) => Sender::new(Arc::new(ConditionalSender { bus, preconditions })),
            None => Sender::new(bus),
        };
        Ok(sender.bound_to(self.caller.clone()))
    }

    fn reader<V: View>(&self) -> Result<Reader<V>> {
        Ok(self.directory.reader()?.bound_to(self.caller.clone()))
    }
}
