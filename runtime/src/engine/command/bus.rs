//! Where the commands of one aggregate type enter.

use std::future::ready;
use std::sync::atomic::Ordering;
use std::sync::{Arc, OnceLock, Weak};

use futures_util::FutureExt;
use futures_util::future::BoxFuture;
use serde::Serialize;
use tokio::sync::OwnedSemaphorePermit;

use super::admission::Admission;
use super::job::{Expected, Inbox, Job, Key, Pending, Responder, key_digest};
use super::metrics::AggregateMetrics;
use super::middleware::{Inbound, Middleware, Origin};
use super::sharding::hash_of;
use crate::engine::log::Preconditions;
use crate::model::Text;
use crate::model::caller::Caller;
use crate::model::error::{Error, Result};
use crate::model::hash::fingerprint;
use crate::model::provenance::Provenance;
use crate::model::sender::{CommandPort, Reply, Request};
use crate::model::tenant::Address;

pub struct CommandBus<C> {
    pub aggregate: &'static str,
    pub middleware: Vec<Middleware<C>>,
    pub admission: Arc<Admission>,
    pub metrics: Arc<AggregateMetrics>,
    /// The next step of the path: a router, the handler or the shards. `wiring/host.rs` chooses.
    pub next: Arc<dyn Inbox<C>>,
    pub workflows: WorkflowSlot,
}

/// Waits for the workflows that follow from commands.
pub trait FollowUps: Send + Sync {
    /// Moves each reply's position past what followed from it, or marks the reply as pending.
    fn wait<'a>(&'a self, replies: Vec<&'a mut Reply>) -> BoxFuture<'a, ()>;
}

/// Is set once the workflows are wired. It is weak, because they hold the buses.
pub type WorkflowSlot = Arc<OnceLock<Weak<dyn FollowUps>>>;

impl<C: Serialize> CommandBus<C> {
    /// Runs the middleware, waits for admission, and queues the command behind those that were
    /// submitted before it for the same aggregate. Await it at once: most of that is done by the call.
    pub fn submit(
        &self,
        request: Request<C>,
        origin: Origin,
    ) -> impl Future<Output = Result<Pending>> {
        let mut inbound = Inbound { request, origin, provenance: Provenance::default() };
        if let Err(error) = self.middleware.iter().try_for_each(|step| step(&mut inbound)) {
            return ready(Err(error)).left_future();
        }
        let tenant = Caller::tenant_of(inbound.request.caller.as_ref());
        let address = Address { tenant, id: std::mem::take(&mut inbound.request.id) };
        let hash = hash_of(&address);
        if let Some(permit) = self.admission.try_admit(hash) {
            return ready(self.post(address, inbound, permit)).left_future();
        }
        // Few commands wait. The box keeps the future of every other command small.
        Box::pin(async move {
            let permit = self.admission.admit(hash, inbound.origin.admission_timeout).await;
            if let Err(Error::Busy) = permit {
                self.metrics.busy.fetch_add(1, Ordering::Relaxed);
            }
            self.post(address, inbound, permit?)
        })
        .right_future()
    }

    fn post(
        &self,
        address: Address,
        inbound: Inbound<C>,
        permit: OwnedSemaphorePermit,
    ) -> Result<Pending> {
        let key = self.key(&address, &inbound)?;
        let Inbound { request, origin, provenance } = inbound;
        let (responder, pending) = Responder::new(Some(permit));
        self.next.post(Job {
            address,
            command: Ok(request.command),
            key,
            expected_version: origin.expected.or(request.expected_version.map(Expected::Version)),
            provenance,
            preconditions: origin.preconditions,
            responder,
        });
        Ok(pending)
    }

    /// The request's idempotency key, scoped to its aggregate.
    fn key(
        &self,
        address: &Address,
        Inbound { request, origin, .. }: &Inbound<C>,
    ) -> Result<Option<Key>> {
        let Some(key) = &request.key else { return Ok(None) };
        let (fingerprint, has_compensation) = match origin.reaction {
            // A reaction's key has no fingerprint, so that a redelivery is a repeat even if the code
            // has changed.
            Some(reaction) => (0, reaction.has_compensation),
            None => (fingerprint(&request.command)?, false),
        };
        let scoped =
            |key: &Text| key_digest(origin.reaction.is_some(), self.aggregate, address, key);
        let alias = origin.key_alias.as_ref().map(scoped);
        Ok(Some(Key { digest: scoped(key), fingerprint, alias, has_compensation }))
    }

    async fn send_one(&self, request: Request<C>, origin: Origin) -> Result<Reply> {
        let waits = request.waits;
        let mut reply = self.submit(request, origin).await?.await?;
        if waits {
            self.wait_for_workflows(vec![&mut reply]).await;
        }
        Ok(reply)
    }

    async fn submit_all(
        &self,
        requests: Vec<Request<C>>,
        origin: impl Fn() -> Origin,
    ) -> Vec<Result<Reply>> {
        let waits = Vec::from_iter(requests.iter().map(|request| request.waits));
        let mut submitted = Vec::with_capacity(requests.len());
        for request in requests {
            submitted.push(self.submit(request, origin()).await);
        }
        let mut outcomes = Pending::all(submitted).await;
        if waits.contains(&true) {
            let waiting = outcomes.iter_mut().zip(waits).filter(|it| it.1).flat_map(|it| it.0);
            self.wait_for_workflows(waiting.collect()).await;
        }
        outcomes
    }

    async fn wait_for_workflows(&self, replies: Vec<&mut Reply>) {
        match self.workflows.get().and_then(Weak::upgrade) {
            Some(workflows) => workflows.wait(replies).await,
            None => replies.into_iter().for_each(|reply| reply.is_pending = true),
        }
    }
}

impl<C: Serialize + Send> CommandPort<C> for CommandBus<C> {
    fn send(&self, request: Request<C>) -> BoxFuture<'_, Result<Reply>> {
        self.send_one(request, Origin::default()).boxed()
    }

    fn send_batch(&self, requests: Vec<Request<C>>) -> BoxFuture<'_, Vec<Result<Reply>>> {
        self.submit_all(requests, Origin::default).boxed()
    }
}

/// Gives the preconditions of a command that is being sent now.
pub type PreconditionSource = Arc<dyn Fn() -> Preconditions + Send + Sync>;

/// A sender whose commands all carry preconditions, as those of a process do.
pub struct ConditionalSender<C> {
    pub bus: Arc<CommandBus<C>>,
    pub preconditions: PreconditionSource,
}

impl<C> ConditionalSender<C> {
    fn origin(&self) -> Origin {
        Origin { preconditions: (self.preconditions)(), ..Origin::default() }
    }
}

impl<C: Serialize + Send> CommandPort<C> for ConditionalSender<C> {
    fn send(&self, request: Request<C>) -> BoxFuture<'_, Result<Reply>> {
        async { self.bus.send_one(request, self.origin()).await }.boxed()
    }

    fn send_batch(&self, requests: Vec<Request<C>>) -> BoxFuture<'_, Vec<Result<Reply>>> {
        let preconditions = (self.preconditions)();
        let origin = move || Origin { preconditions: preconditions.clone(), ..Origin::default() };
        self.bus.submit_all(requests, origin).boxed()
    }
}
