//! Runs workers as ractor actors, and starts them again when they die.

use std::sync::Arc;
use std::time::Duration;

use futures_util::FutureExt;
use futures_util::future::{BoxFuture, join_all};
use ractor::{Actor, ActorCell, ActorProcessingErr, ActorRef, SpawnErr, SupervisionEvent};
use tokio::time::Instant;

use super::mailbox::Wake;
use super::{Mailbox, Worker};
use crate::engine::settings::Settings;
use crate::model::error::{Error, Result};

/// How long a worker gets to finish at shutdown.
const GRACE: Duration = Duration::from_secs(5);
/// A worker that has lived this long starts its back-off from the beginning.
const RECOVERED_AFTER: Duration = Duration::from_secs(60);

type Outcome<T = ()> = Result<T, ActorProcessingErr>;

/// A worker's place under a supervisor. Its mailbox closes when the last clone is dropped.
#[derive(Clone)]
pub struct Child {
    name: String,
    recipe: Arc<Place>,
    on_death: Arc<dyn Fn(&str) + Send + Sync>,
    actor: Option<ActorCell>,
    born: Instant,
    deaths: u32,
}

impl Child {
    pub fn new<W: Worker>(
        name: impl Into<String>,
        mailbox: &Mailbox<W::Message>,
        make: impl Fn() -> W + Send + Sync + 'static,
    ) -> Self {
        let shell = Shell { mailbox: mailbox.clone(), make: Arc::new(make) };
        let recipe = Arc::new(Place(Box::new(shell)));
        let on_death = Arc::new(|_: &str| {});
        Self { name: name.into(), recipe, on_death, actor: None, born: Instant::now(), deaths: 0 }
    }

    pub fn on_death(mut self, report: impl Fn(&str) + Send + Sync + 'static) -> Self {
        self.on_death = Arc::new(report);
        self
    }

    /// Drops the messages that wait for it.
    pub fn clear(&self) {
        self.recipe.0.clear();
    }

    async fn spawn(&mut self, supervisor: ActorCell) -> Outcome {
        self.born = Instant::now();
        self.actor = Some(self.recipe.0.spawn(supervisor).await?);
        Ok(())
    }
}

struct Place(Box<dyn Recipe>);

impl Drop for Place {
    fn drop(&mut self) {
        self.0.close();
    }
}

/// Supervises some workers. Dropping it kills them.
pub struct Supervisor(ActorRef<Restart>);

impl Supervisor {
    pub async fn start(children: Vec<Child>, settings: &Settings) -> Result<Self> {
        // Unnamed, because ractor's registry is shared by every context in the process.
        let spawned = Actor::spawn(None, Restarter(settings.clone()), children).await;
        let (actor, _) =
            spawned.map_err(|error| Error::Unavailable(format!("cannot start: {error}")))?;
        Ok(Self(actor))
    }

    /// Lets each worker finish what it is doing.
    pub async fn stop(&self) {
        let _stopped_already = self.0.stop_and_wait(None, None).await;
    }

    pub async fn kill(&self) {
        let children = self.0.get_children();
        let _stopped_already = self.0.kill_and_wait(None).await;
        join_all(children.iter().map(|child| child.kill_and_wait(None))).await;
    }

    #[cfg(test)]
    pub fn workers(&self) -> Vec<ActorCell> {
        let mut workers = self.0.get_children();
        workers.sort_by_key(|worker| worker.get_id().pid());
        workers
    }
}

impl Drop for Supervisor {
    fn drop(&mut self) {
        self.0.kill();
    }
}

struct Restarter(Settings);

/// The number of the child to start again.
struct Restart(usize);

impl Actor for Restarter {
    type Msg = Restart;
    type State = Vec<Child>;
    type Arguments = Vec<Child>;

    async fn pre_start(
        &self,
        myself: ActorRef<Restart>,
        mut children: Vec<Child>,
    ) -> Outcome<Vec<Child>> {
        for child in &mut children {
            child.spawn(myself.get_cell()).await?;
        }
        Ok(children)
    }

    async fn handle(
        &self,
        myself: ActorRef<Restart>,
        restart: Restart,
        children: &mut Vec<Child>,
    ) -> Outcome {
        children[restart.0].spawn(myself.get_cell()).await
    }

    async fn handle_supervisor_evt(
        &self,
        myself: ActorRef<Restart>,
        event: SupervisionEvent,
        children: &mut Vec<Child>,
    ) -> Outcome {
        let (dead, cause) = match event {
            SupervisionEvent::ActorFailed(dead, cause) => (dead, cause.to_string()),
            SupervisionEvent::ActorTerminated(dead, _, cause) => (dead, cause.unwrap_or_default()),
            _ => return Ok(()),
        };
        if let Some(number) = children.iter().position(|child| child.actor.as_ref() == Some(&dead))
        {
            let child = &mut children[number];
            child.deaths =
                if child.born.elapsed() > RECOVERED_AFTER { 1 } else { child.deaths + 1 };
            let wait = self.0.backoff(child.deaths);
            tracing::error!("{} stopped, and starts again in {wait:?}: {cause}", child.name);
            (child.on_death)(&cause);
            myself.send_after(wait, move || Restart(number));
        }
        Ok(())
    }

    async fn post_stop(&self, _: ActorRef<Restart>, children: &mut Vec<Child>) -> Outcome {
        let stop = async |actor: ActorCell| {
            if actor.stop_and_wait(None, Some(GRACE)).await.is_err() {
                let _stopped_already = actor.kill_and_wait(None).await;
            }
        };
        let actors: Vec<_> = children.iter().filter_map(|child| child.actor.clone()).collect();
        join_all(actors.into_iter().map(stop)).await;
        children.clear();
        Ok(())
    }
}

trait Recipe: Send + Sync {
    fn spawn(&self, supervisor: ActorCell) -> BoxFuture<'static, Result<ActorCell, SpawnErr>>;
    fn clear(&self);
    fn close(&self);
}

/// A worker, as ractor sees it.
struct Shell<W: Worker> {
    mailbox: Mailbox<W::Message>,
    make: Arc<dyn Fn() -> W + Send + Sync>,
}

impl<W: Worker> Recipe for Shell<W> {
    fn spawn(&self, supervisor: ActorCell) -> BoxFuture<'static, Result<ActorCell, SpawnErr>> {
        let shell = Self { mailbox: self.mailbox.clone(), make: self.make.clone() };
        async { Ok(Actor::spawn_linked(None, shell, (), supervisor).await?.0.get_cell()) }.boxed()
    }

    fn clear(&self) {
        self.mailbox.clear();
    }

    fn close(&self) {
        self.mailbox.close();
    }
}

impl<W: Worker> Actor for Shell<W> {
    type Msg = Wake;
    type State = W;
    type Arguments = ();

    async fn pre_start(&self, myself: ActorRef<Wake>, (): ()) -> Outcome<W> {
        self.mailbox.bell.attach(myself);
        Ok((self.make)())
    }

    async fn post_start(&self, _: ActorRef<Wake>, worker: &mut W) -> Outcome {
        Ok(worker.start().await?)
    }

    async fn handle(&self, _: ActorRef<Wake>, _: Wake, worker: &mut W) -> Outcome {
        self.mailbox.bell.answer();
        Ok(worker.handle(self.mailbox.take()).await?)
    }

    async fn post_stop(&self, _: ActorRef<Wake>, worker: &mut W) -> Outcome {
        Ok(worker.stop().await?)
    }
}
