//! A context's aggregates and views, by name.

use std::any::TypeId;
use std::collections::BTreeMap;
use std::sync::Arc;

use super::aggregate::{AnyAggregate, Gate};
use super::core::Core;
use super::source::Sources;
use super::view::ServedView;
use crate::model::aggregate::Target;
use crate::model::error::{Error, Result};
use crate::model::json::short_name;
use crate::model::needs::Host;
use crate::model::reader::Reader;
use crate::model::sender::Sender;
use crate::model::view::View;

pub(super) struct Directory {
    pub core: Arc<Core>,
    pub sources: Sources,
    pub aggregates: BTreeMap<&'static str, Box<dyn AnyAggregate>>,
    pub views: BTreeMap<&'static str, Arc<ServedView>>,
}

impl Directory {
    pub fn aggregate(&self, name: &str) -> Result<&dyn AnyAggregate> {
        named(&self.aggregates, "aggregate", name).map(Box::as_ref)
    }

    pub fn view(&self, name: &str) -> Result<&Arc<ServedView>> {
        named(&self.views, "view", name)
    }

    pub fn gate<A: Target>(&self) -> Result<Arc<Gate<A::Command>>> {
        let gate = self.aggregates.get(A::AGGREGATE).and_then(|found| found.gate().downcast().ok());
        gate.ok_or_else(|| {
            Error::Setup(format!(
                "`{}` is not registered as `{}`; add it with `.aggregate(…)`, or with \
                 `.publishes::<…>()` if it is a process's stream",
                short_name::<A>(),
                A::AGGREGATE
            ))
        })
    }
}

impl Host for Directory {
    fn sender<A: Target>(&self) -> Result<Sender<A>> {
        Ok(Sender(self.gate::<A>()?))
    }

    fn reader<V: View>(&self) -> Result<Reader<V>> {
        match self.views.get(V::NAME).filter(|view| view.plan.row == TypeId::of::<V>()) {
            Some(view) => Ok(view.reader()),
            None => Err(Error::Setup(format!(
                "no projection keeps the view `{}` of `{}`; add one with `.projection(…)`",
                V::NAME,
                short_name::<V>()
            ))),
        }
    }
}

pub(super) fn named<'a, T>(
    all: &'a BTreeMap<&'static str, T>,
    what: &str,
    name: &str,
) -> Result<&'a T> {
    all.get(name).ok_or_else(|| {
        let known: Vec<_> = all.keys().collect();
        Error::NotFound(format!("there is no {what} {name:?}; this context has {known:?}"))
    })
}
