use std::marker::PhantomData;

use futures_util::FutureExt;
use futures_util::future::BoxFuture;

use super::react::StepKeys;
use super::{Dispatcher, React};
use crate::model::aggregate::Target;
use crate::model::commands::Step;
use crate::model::envelope::Envelope;
use crate::model::error::{Result, guarded};
use crate::model::event::Event;
use crate::model::recorded::Recorded;
use crate::schema::source::Sources;

pub struct Workflow<E, A: Target, F> {
    answer: F,
    sources: Sources,
    dispatcher: Dispatcher<A>,
    event: PhantomData<E>,
}

impl<E: Event, A: Target, F: Fn(&Envelope<E>) -> Vec<Step<A::Command>>> Workflow<E, A, F> {
    pub fn new(answer: F, sources: Sources, dispatcher: Dispatcher<A>) -> Self {
        Self { answer, sources, dispatcher, event: PhantomData }
    }

    /// The answers to the parts of a split event run on as one, so each keeps its key.
    fn commands(&self, stored: &Recorded) -> Result<Vec<Step<A::Command>>> {
        let mut all = Vec::new();
        self.sources.read(stored, |event| {
            all.extend(guarded(|| event.open().map(|event| (self.answer)(&event))).flatten()?);
            Ok(())
        })?;
        Ok(all)
    }
}

impl<E: Event, A: Target, F> React for Workflow<E, A, F>
where
    F: Fn(&Envelope<E>) -> Vec<Step<A::Command>> + Send + Sync,
{
    fn has_work(&self, event: &Recorded) -> bool {
        !self.commands(event).is_ok_and(|commands| commands.is_empty())
    }

    fn react<'a>(&'a self, event: &'a Recorded, _: bool) -> BoxFuture<'a, Result> {
        async { self.dispatcher.deliver(event, &event.identity(), self.commands(event)?).await }
            .boxed()
    }

    fn keys(&self, event: &Recorded) -> Result<Vec<StepKeys>> {
        Ok(self.dispatcher.keys(event, &event.identity(), &self.commands(event)?))
    }
}
