use std::sync::Arc;
use std::time::Duration;

use futures_util::FutureExt;
use futures_util::future::BoxFuture;
use tokio::sync::Semaphore;

use super::stored::Keys;
use super::{Dispatcher, React};
use crate::engine::actor::Backoff;
use crate::engine::domain_calls::DomainCalls;
use crate::engine::log::{Committer, LogReader};
use crate::model::aggregate::Target;
use crate::model::caller::Caller;
use crate::model::commands::Step;
use crate::model::envelope::Envelope;
use crate::model::error::{Error, Failure, Result, guarded};
use crate::model::event::Event;
use crate::model::limits::{DECISION_BYTES, check_size};
use crate::model::recorded::Recorded;
use crate::schema::source::Sources;
use crate::store::record::Record;

type Act<E, A> = Box<
    dyn Fn(
            Envelope<E>,
            String,
        ) -> BoxFuture<'static, Result<Vec<Step<<A as Target>::Command>>, Failure>>
        + Send
        + Sync,
>;

/// What an effect needs of its context.
pub struct EffectSetup {
    pub context: &'static str,
    pub log: Arc<LogReader>,
    pub committer: Committer,
    pub backoff: Backoff,
    pub calls: DomainCalls,
    /// Has a permit for each call that may run at once.
    pub permits: Semaphore,
    pub timeout: Duration,
}

pub struct Effect<E, A: Target> {
    pub act: Act<E, A>,
    pub sources: Sources,
    pub dispatcher: Dispatcher<A>,
    pub setup: EffectSetup,
}

impl<E: Event, A: Target> Effect<E, A> {
    /// Calls the user's effect, and returns the commands that it answers with, as JSON.
    async fn call(&self, event: Envelope<E>, identity: &str) -> Result<String> {
        let EffectSetup { context, log, calls, permits, timeout, .. } = &self.setup;
        let _permit = permits.acquire().await;
        if log.is_stopping() {
            return Err(Error::shutting_down());
        }
        let key = format!("{context}.{}.{identity}", self.dispatcher.reaction);
        let caller = Caller::context(&event.tenant, event.provenance.meta());
        let call = calls.run_within(*timeout, async { (self.act)(event, key).await });
        let steps = Caller::within(caller, call).await?;
        let write = || {
            let answer = Step::write_all(&steps)?;
            check_size("it", answer.len(), DECISION_BYTES).map(|()| answer)
        };
        guarded(write).flatten().map_err(|error| {
            Error::Permanent(format!("the effect's answer cannot be logged: {error}"))
        })
    }

    /// Writes the effect's answers to the log, and retries until that succeeds. Giving up would
    /// make the effect run again.
    async fn log(&self, answers: Record) {
        for failures in 1.. {
            match self.setup.committer.write(vec![answers.clone()]).await {
                Ok(()) => break,
                Err(_) => tokio::time::sleep(self.setup.backoff.after(failures)).await,
            }
        }
    }
}

impl<E: Event, A: Target> React for Effect<E, A> {
    fn has_work(&self, stored: &Recorded) -> bool {
        !guarded(|| self.sources.open::<E>(stored)).flatten().is_ok_and(|events| events.is_empty())
    }

    fn react<'a>(&'a self, stored: &'a Recorded, is_redrive: bool) -> BoxFuture<'a, Result> {
        async move {
            let (key, mut identity) =
                (Keys(self.dispatcher.reaction).answers().key(stored.offset), stored.identity());
            let mut answers: Vec<String> =
                self.setup.log.value(key.clone()).await?.unwrap_or_default();
            let read = |answer: &String| guarded(|| self.dispatcher.read(answer)).flatten();
            let events = guarded(|| self.sources.open(stored)).flatten()?;
            for (part, event) in events.into_iter().enumerate() {
                if is_redrive && answers.get(part).is_some_and(|answer| read(answer).is_err()) {
                    answers.truncate(part);
                }
                if answers.len() == part {
                    answers.push(self.call(event, &identity).await?);
                    self.log(Record::put(key.clone(), &answers)).await;
                }
                let steps = read(&answers[part]).map_err(|error| {
                    Error::Permanent(format!(
                        "the effect's logged answer cannot be read, so a redrive will call it \
                         again, with the same key: {error}"
                    ))
                })?;
                self.dispatcher.deliver(stored, &identity, steps).await?;
                // Each part of a split event has its own identity.
                identity.push('+');
            }
            Ok(())
        }
        .boxed()
    }
}
