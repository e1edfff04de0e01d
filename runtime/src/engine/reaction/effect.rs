use std::sync::Arc;

use futures_util::FutureExt;
use futures_util::future::BoxFuture;
use tokio::sync::Semaphore;

use super::React;
use super::deliver::Courier;
use crate::engine::core::Core;
use crate::engine::directory::Directory;
use crate::model::aggregate::Target;
use crate::model::commands::Commands;
use crate::model::error::{Error, Failure, Result};
use crate::model::event::{Envelope, Event};
use crate::model::json;
use crate::model::limits::{DECISION_BYTES, check_size};
use crate::model::recorded::Recorded;
use crate::store::record::Record;

type Act<E, A> = Box<
    dyn Fn(Envelope<E>, String) -> BoxFuture<'static, Result<Commands<A>, Failure>> + Send + Sync,
>;

pub struct Effect<E, A: Target> {
    core: Arc<Core>,
    act: Act<E, A>,
    courier: Courier<A>,
    calls: Semaphore,
}

impl<E: Event, A: Target> Effect<E, A> {
    pub fn new(name: &'static str, act: Act<E, A>, directory: &Directory) -> Result<Self> {
        let core = directory.core.clone();
        let calls = Semaphore::new(core.settings.effect_concurrency);
        Ok(Self { core, act, courier: Courier::new(name, directory)?, calls })
    }

    /// The effect's answer as JSON: from the log or, the first time, from the world.
    async fn answer(&self, event: &Recorded) -> Result<String> {
        let Self { core, courier: Courier { reaction, .. }, .. } = self;
        let note = format!("answer/{reaction}/{}", event.offset);
        if let Some(answer) = core.note(note.clone()).await? {
            return Ok(answer);
        }
        let _turn = self.calls.acquire().await;
        if *core.stopping.borrow() {
            return Err(Error::shutting_down());
        }
        let key = format!("{}.{reaction}.{}", core.name, event.event_id);
        let answer =
            core.call(async { Ok(json::write(&(self.act)(event.open()?, key).await?.0)?) }).await?;
        check_size("the effect's answer", answer.len(), DECISION_BYTES)?;
        // The call is made, so a store that is away must not cause it to be made again.
        for failures in 1.. {
            match core.committer.write(vec![Record::note(note.clone(), &answer)]).await {
                Ok(()) => break,
                Err(_) => tokio::time::sleep(core.settings.backoff(failures)).await,
            }
        }
        Ok(answer)
    }
}

impl<E: Event, A: Target> React for Effect<E, A> {
    fn has_work(&self, _: &Recorded) -> bool {
        true
    }

    fn react<'a>(&'a self, event: &'a Recorded) -> BoxFuture<'a, Result> {
        async {
            let steps = json::read(self.answer(event).await?.as_bytes())?;
            self.courier.deliver(event, steps).await
        }
        .boxed()
    }
}
