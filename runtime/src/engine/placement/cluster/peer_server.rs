//! Does what other nodes ask of this one.

use std::collections::BTreeMap;
use std::future::poll_fn;
use std::sync::Arc;

use futures_util::FutureExt;
use futures_util::future::BoxFuture;
use serde::Serialize;

use super::leases::{LeasedWorker, Leases};
use super::messages::{Forwarded, PeerRequest};
use super::reachability::SenderGeneration;
use super::role::{LeaseCondition, Role};
use crate::engine::command::{Job, Pending, Responder};
use crate::engine::log::{Preconditions, Refusal};
use crate::engine::placement::{Destination, Endpoint, Transport};
use crate::engine::subscribe::view::{ServedView, ViewSource};
use crate::model::error::{Error, Result};
use crate::model::json;

use crate::model::sender::Reply;
use crate::store::membership::{NodeId, Roster};

pub struct PeerServer {
    pub leases: Arc<Leases>,
    pub destinations: BTreeMap<&'static str, Arc<Destination>>,
}

impl Endpoint for PeerServer {
    #[cfg(feature = "http")]
    fn secret(&self) -> &str {
        self.leases.members.store.secret()
    }

    fn attach(&self, address: &str, transport: Arc<dyn Transport>) {
        let members = &self.leases.members;
        members.transport.get_or_init(|| transport);
        members.store.announce(&|info| info.address = Some(address.into()));
    }

    fn serve<'a>(&'a self, request: &'a [u8]) -> BoxFuture<'a, Vec<u8>> {
        async {
            let answer = async { self.dispatch(json::read(request)?).await }.await;
            answer.or_else(|refusal| json::write(&Err::<(), _>(refusal))).unwrap_or_default().into()
        }
        .boxed()
    }
}

impl PeerServer {
    async fn dispatch(&self, request: PeerRequest) -> Result<String, Refusal> {
        let Leases { members, log, clock, caches, .. } = &*self.leases;
        match request {
            PeerRequest::Commands { aggregate, to, from, commands } => {
                self.check_current(to, from)?;
                let destination = self
                    .destinations
                    .get(&*aggregate)
                    .ok_or_else(|| of_another_build(&aggregate))?;
                answer(self.run(destination, commands).await)
            }
            PeerRequest::Ping { to, from } => answer(self.check_current(to, from)?),
            PeerRequest::Read { view, query } => {
                let (role, view) = self.view(&view)?;
                answer(members.if_held(role, view.read(query)).await?)
            }
            PeerRequest::Changes { view, after } => {
                let (role, view) = self.view(&view)?;
                answer(members.if_held(role, view.changes(after)).await?)
            }
            PeerRequest::Control { role: name, control } => {
                let (role, subscriber) =
                    self.find(&name, |it| it.subscriber.as_ref().filter(|_| it.role.name == name))?;
                answer(members.if_held(role, subscriber.handle.control(control)).await?)
            }
            PeerRequest::ReadClock => answer(clock.refresh(log).await?),
            PeerRequest::Forget => answer(caches.forget().await?),
        }
    }

    /// Refuses a request for an earlier id of this node, or one that its sender has given up on.
    /// Later commands may have run since.
    fn check_current(&self, to: NodeId, from: SenderGeneration) -> Result<(), Refusal> {
        let members = &self.leases.members;
        let is_current = members.reachability.is_latest(from) && members.me() == Some(to);
        if is_current { Ok(()) } else { Err(Refusal::Moved) }
    }

    /// Runs the commands whose shards are here. The rest go back to their router.
    async fn run(
        &self,
        destination: &Destination,
        commands: Vec<Forwarded>,
    ) -> Vec<Result<Reply, Refusal>> {
        let Leases { members, log, .. } = &*self.leases;
        let is_rolling_out = members.roster.read(Roster::is_rolling_out);
        let decode = |text: &str| match (destination.decode)(text) {
            decoded if !is_rolling_out => decoded,
            Ok(command) if (destination.reads_whole)(text) => Ok(command),
            _ => Err(of_another_build(destination.aggregate)),
        };
        // Take the shards' guards once for the whole batch, so that no command runs ahead of an
        // earlier one that is returned to its router.
        let is_open = !log.is_stopping();
        let guards =
            Vec::from_iter(members.shards.iter().map(|role| role.guard().filter(|_| is_open)));
        let post = |forwarded: Forwarded| -> Result<Pending, Refusal> {
            let Forwarded { address, command, key, expected_version, provenance, leases } =
                forwarded;
            let guard =
                guards[destination.sharding.shard_of(&address)].clone().ok_or(Refusal::Moved)?;
            let mut preconditions: Preconditions = vec![guard];
            for lease in leases {
                preconditions
                    .push(Arc::new(LeaseCondition { lease, roster: members.roster.clone() }));
            }
            let (command, (responder, pending)) =
                (Ok(decode(command.get())?), Responder::new(None));
            destination.inbox.post(Job {
                address,
                command,
                key,
                expected_version,
                provenance,
                preconditions,
                responder,
            });
            Ok(pending)
        };
        let posted = Vec::from_iter(commands.into_iter().map(post));
        // Drop these guards now, so that a hand-over waits only for the commands under way.
        drop(guards);
        let mut outcomes = Vec::with_capacity(posted.len());
        for pending in posted {
            outcomes.push(match pending {
                Ok(mut pending) => poll_fn(|context| pending.poll_outcome(context)).await,
                Err(refusal) => Err(refusal),
            });
        }
        outcomes
    }

    fn view(&self, name: &str) -> Result<(&Role, &ServedView)> {
        self.find(name, |worker| worker.view.as_deref().filter(|view| view.plan.name == name))
    }

    fn find<'a, T>(
        &'a self,
        name: &str,
        pick: impl Fn(&'a LeasedWorker) -> Option<T>,
    ) -> Result<(&'a Role, T)> {
        let found =
            self.leases.workers.iter().find_map(|worker| Some((&*worker.role, pick(worker)?)));
        found.ok_or_else(|| Error::NotFound(format!("this node has no `{name}`")))
    }
}

fn of_another_build(aggregate: &str) -> Error {
    Error::Unavailable(format!(
        "the build that decides on `{aggregate}` for now cannot read this command; try again once the rollout has gone on"
    ))
}

fn answer(value: impl Serialize) -> Result<String, Refusal> {
    Ok(json::write(&Ok::<_, Refusal>(value))?)
}
