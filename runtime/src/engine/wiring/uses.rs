//! Finds out what a block uses, by meeting its needs with stand-ins.

use std::sync::Arc;

use futures_util::future::BoxFuture;
use futures_util::stream::BoxStream;
use parking_lot::Mutex;
use serde::Serialize;

use crate::model::aggregate::Target;
use crate::model::commands::Targets;
use crate::model::error::Result;
use crate::model::needs::{Host, Needs};
use crate::model::query::{Query, ViewPort};
use crate::model::reader::Reader;
use crate::model::sender::{CommandPort, Reply, Request, Sender};
use crate::model::view::View;

/// The views that a block reads, and the aggregates that it sends commands to.
#[derive(Debug, Clone, Default, Serialize)]
pub(crate) struct Uses {
    pub reads: Vec<&'static str>,
    pub sends: Vec<&'static str>,
}

impl Uses {
    /// What a block uses that has the needs `N`.
    pub fn of<N: Needs>() -> Self {
        let spy = Spy::default();
        // Only what the needs ask for matters.
        _ = N::resolve(&spy);
        spy.0.into_inner()
    }

    /// The same, for a block that also answers with `Commands<A, Also>`.
    pub fn and<A: Target, Also: Targets>(mut self) -> Self {
        self.sends.extend([A::AGGREGATE].iter().chain(Also::NAMES).filter(|name| !name.is_empty()));
        self
    }
}

/// Records what it is asked for. What it gives is never used.
#[derive(Default)]
struct Spy(Mutex<Uses>);

impl Host for Spy {
    fn sender<A: Target>(&self) -> Result<Sender<A>> {
        self.0.lock().sends.push(A::AGGREGATE);
        Ok(Sender::new(Arc::new(Self::default())))
    }

    fn reader<V: View>(&self) -> Result<Reader<V>> {
        self.0.lock().reads.push(V::NAME);
        Ok(Reader::new(Arc::new(Self::default())))
    }
}

impl<C> CommandPort<C> for Spy {
    fn send(&self, _: Request<C>) -> BoxFuture<'_, Result<Reply>> {
        Box::pin(std::future::pending())
    }

    fn send_batch(&self, _: Vec<Request<C>>) -> BoxFuture<'_, Vec<Result<Reply>>> {
        Box::pin(std::future::pending())
    }
}

impl ViewPort for Spy {
    fn read(&self, _: Query) -> BoxFuture<'_, Result<Option<String>>> {
        Box::pin(std::future::pending())
    }

    fn watch(self: Arc<Self>, _: Query) -> BoxStream<'static, Result<Option<String>>> {
        Box::pin(futures_util::stream::pending())
    }
}
