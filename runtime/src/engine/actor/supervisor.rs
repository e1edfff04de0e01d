//! Runs workers as ractor actors, and starts them again when they die.

use std::sync::Arc;
use std::task::Poll;
use std::time::Duration;

use futures_util::FutureExt;
use futures_util::future::{BoxFuture, join_all};
use ractor::{Actor, ActorCell, ActorProcessingErr, ActorRef, SpawnErr, SupervisionEvent};
use tokio::time::Instant;

use super::mailbox::Wake;
use super::{Backoff, Mailbox, Worker};
use crate::model::error::{Error, Result};

/// How long a worker gets to finish at shutdown.
const STOP_TIMEOUT: Duration = Duration::from_secs(5);
/// A worker that has lived this long starts its back-off from the beginning.
const RECOVERED_AFTER: Duration = Duration::from_secs(60);

type Outcome<T = ()> = Result<T, ActorProcessingErr>;

/// A worker as its supervisor knows it. Its mailbox closes when the last clone is dropped.
#[derive(Clone)]
pub struct Child {
    name: String,
    slot: Arc<Slot>,
    on_death: Arc<dyn Fn(&str) + Send + Sync>,
    actor: Option<ActorCell>,
    started: Instant,
    deaths: u32,
}

impl Child {
    pub fn new<W: Worker>(
        name: impl Into<String>,
        mailbox: &Mailbox<W::Message>,
        make: impl Fn() -> W + Send + Sync + 'static,
    ) -> Self {
        let actor = WorkerActor { mailbox: mailbox.clone(), make: Arc::new(make) };
        let slot = Arc::new(Slot(Box::new(actor)));
        let on_death = Arc::new(|_: &str| {});
        Self { name: name.into(), slot, on_death, actor: None, started: Instant::now(), deaths: 0 }
    }

    pub fn on_death(mut self, report: impl Fn(&str) + Send + Sync + 'static) -> Self {
        self.on_death = Arc::new(report);
        self
    }

    async fn spawn(&mut self, supervisor: ActorCell) -> Outcome {
        self.started = Instant::now();
        self.actor = Some(self.slot.0.spawn(supervisor).await?);
        Ok(())
    }
}

struct Slot(Box<dyn Spawn>);

impl Drop for Slot {
    fn drop(&mut self) {
        self.0.close();
    }
}

/// Supervises some workers. Dropping it kills them.
pub struct Supervisor(ActorRef<Restart>);

impl Supervisor {
    pub async fn start(children: Vec<Child>, backoff: &Backoff) -> Result<Self> {
        // Unnamed, because ractor's registry is shared by every context in the process.
        let spawned = Actor::spawn(None, Restarter(backoff.clone()), children).await;
        let (actor, _) =
            spawned.map_err(|error| Error::Unavailable(format!("cannot start: {error}")))?;
        Ok(Self(actor))
    }

    /// Lets each worker finish what it is doing. Stopping or killing a second time does nothing.
    pub async fn stop(&self) {
        _ = self.0.stop_and_wait(None, None).await;
    }

    pub async fn kill(&self) {
        let children = self.workers();
        // Ractor would kill them in random order, and then a simulation would not repeat.
        children.iter().for_each(ActorCell::kill);
        _ = self.0.kill_and_wait(None).await;
        join_all(children.iter().map(|child| child.kill_and_wait(None))).await;
    }

    /// The running actors, oldest first.
    pub fn workers(&self) -> Vec<ActorCell> {
        let mut workers = self.0.get_children();
        workers.sort_by_key(|worker| worker.get_id().pid());
        workers
    }
}

impl Drop for Supervisor {
    fn drop(&mut self) {
        self.workers().iter().for_each(ActorCell::kill);
        self.0.kill();
    }
}

struct Restarter(Backoff);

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
                if child.started.elapsed() > RECOVERED_AFTER { 1 } else { child.deaths + 1 };
            let wait = self.0.after(child.deaths);
            tracing::error!("{} stopped, and starts again in {wait:?}: {cause}", child.name);
            (child.on_death)(&cause);
            myself.send_after(wait, move || Restart(number));
        }
        Ok(())
    }

    async fn post_stop(&self, _: ActorRef<Restart>, children: &mut Vec<Child>) -> Outcome {
        let stop = async |actor: ActorCell| {
            if actor.stop_and_wait(None, Some(STOP_TIMEOUT)).await.is_err() {
                _ = actor.kill_and_wait(None).await;
            }
        };
        let actors: Vec<_> = children.iter().filter_map(|child| child.actor.clone()).collect();
        join_all(actors.into_iter().map(stop)).await;
        children.clear();
        Ok(())
    }
}

trait Spawn: Send + Sync {
    fn spawn(&self, supervisor: ActorCell) -> BoxFuture<'static, Result<ActorCell, SpawnErr>>;
    fn close(&self);
}

/// A worker, as ractor sees it.
struct WorkerActor<W: Worker> {
    mailbox: Mailbox<W::Message>,
    make: Arc<dyn Fn() -> W + Send + Sync>,
}

impl<W: Worker> Spawn for WorkerActor<W> {
    fn spawn(&self, supervisor: ActorCell) -> BoxFuture<'static, Result<ActorCell, SpawnErr>> {
        let actor = Self { mailbox: self.mailbox.clone(), make: self.make.clone() };
        async { Ok(Actor::spawn_linked(None, actor, (), supervisor).await?.0.get_cell()) }.boxed()
    }

    fn close(&self) {
        self.mailbox.close();
    }
}

impl<W: Worker> Actor for WorkerActor<W> {
    type Msg = Wake;
    type State = W;
    type Arguments = ();

    async fn pre_start(&self, myself: ActorRef<Wake>, (): ()) -> Outcome<W> {
        self.mailbox.notifier.attach(myself);
        Ok((self.make)())
    }

    async fn post_start(&self, _: ActorRef<Wake>, worker: &mut W) -> Outcome {
        Ok(worker.start().await?)
    }

    async fn handle(&self, _: ActorRef<Wake>, _: Wake, worker: &mut W) -> Outcome {
        if W::GATHERS {
            go_last().await;
        }
        self.mailbox.notifier.acknowledge();
        Ok(worker.handle(self.mailbox.take()).await?)
    }

    async fn post_stop(&self, _: ActorRef<Wake>, worker: &mut W) -> Outcome {
        Ok(worker.stop().await?)
    }
}

/// Lets the tasks that are ready run first. Tokio's own yield would also wait for its driver.
async fn go_last() {
    let mut has_yielded = false;
    std::future::poll_fn(|task| match std::mem::replace(&mut has_yielded, true) {
        true => Poll::Ready(()),
        false => {
            task.waker().wake_by_ref();
            Poll::Pending
        }
    })
    .await
}
