//! Takes each command to the node that holds its shard, in order for each aggregate.

use std::collections::BTreeMap;
use std::sync::Arc;

use foldhash::HashSet;
use serde_json::value::RawValue;

use super::members::{HOLDER_TIMEOUT, Holder, Members, POLL_INTERVAL, Peer};
use super::messages::{Forwarded, PeerRequest};
use crate::engine::actor::{Child, Mailbox, Tasks, Timer, Worker};
use crate::engine::command::Job;
use crate::engine::log::{LogReader, Refusal};
use crate::engine::placement::destination::{AnyCommand, Destination, Routed};
use crate::model::error::{Error, Result};
use crate::model::limits::{BODY_BYTES, check_size};
use crate::model::sender::Reply;
use crate::model::tenant::Address;
use crate::store::Condition;

const BATCHES_A_PEER: usize = 16;
/// A batch takes no more commands once it is this long.
const BATCH_BYTES: usize = 256 << 10;

type AnyJob = Job<AnyCommand>;

pub fn routed(destination: Arc<Destination>, members: Arc<Members>, log: Arc<LogReader>) -> Routed {
    let mailbox = Mailbox::default();
    let (name, notifier) =
        (format!("the router of `{}`", destination.aggregate), mailbox.notifier.clone());
    let child = Child::new(name, &mailbox, move || Router {
        destination: destination.clone(),
        members: members.clone(),
        log: log.clone(),
        waiting: Vec::new(),
        away: HashSet::default(),
        batches_at: BTreeMap::new(),
        in_flight: Tasks::new(&notifier),
        timer: Timer::new(&notifier),
    });
    Routed { mailbox, child }
}

struct Router {
    destination: Arc<Destination>,
    members: Arc<Members>,
    log: Arc<LogReader>,
    waiting: Vec<AnyJob>,
    /// The aggregates that have commands at another node. Their later commands wait.
    away: HashSet<Address>,
    batches_at: BTreeMap<Peer, usize>,
    in_flight: Tasks<InFlightBatch>,
    timer: Timer,
}

/// The commands that are being gathered for one peer.
#[derive(Default)]
struct ForwardBatch {
    jobs: Vec<AnyJob>,
    commands: Vec<Forwarded>,
    bytes: usize,
}

/// A batch that was sent, as it comes back.
struct InFlightBatch {
    peer: Peer,
    ids: Vec<Address>,
    /// The commands that certainly did not run at the peer.
    returned: Vec<AnyJob>,
}

impl Worker for Router {
    type Message = AnyJob;

    async fn handle(&mut self, arrived: Vec<AnyJob>) -> Result {
        // The returned commands are the oldest, so they go first.
        let mut jobs = Vec::new();
        for InFlightBatch { peer, ids, returned } in self.in_flight.finished() {
            ids.iter().for_each(|id| _ = self.away.remove(id));
            self.batches_at.entry(peer).and_modify(|batches| *batches -= 1);
            jobs.extend(returned);
        }
        self.batches_at.retain(|_, batches| *batches > 0);
        jobs.append(&mut self.waiting);
        jobs.extend(arrived);
        self.route(jobs);
        match self.waiting.is_empty() {
            true => self.timer.set(None),
            false => self.timer.set_after(POLL_INTERVAL),
        }
        Ok(())
    }
}

impl Router {
    fn route(&mut self, jobs: Vec<AnyJob>) {
        // Look up the holders once for all jobs, so that no job overtakes an earlier job that
        // waits.
        let holders =
            Vec::from_iter(self.members.shards.iter().map(|role| self.members.holder(role)));
        let mut batches = BTreeMap::<&Peer, ForwardBatch>::new();
        for mut job in jobs {
            match &holders[self.destination.sharding.shard_of(&job.address)] {
                _ if self.away.contains(&job.address) => self.waiting.push(job),
                Holder::Me(guard) => {
                    job.preconditions.push(guard.clone());
                    self.destination.inbox.post(job);
                }
                Holder::Peer(peer) => {
                    let batch = batches.entry(peer).or_default();
                    let is_busy = self.batches_at.get(peer).is_some_and(|it| *it >= BATCHES_A_PEER);
                    match is_busy || batch.bytes >= BATCH_BYTES {
                        true => self.waiting.push(job),
                        false => batch.add(job, &self.destination),
                    }
                }
                Holder::Nobody if self.log.is_stopping() => {
                    job.responder.send(Err(Error::shutting_down().into()))
                }
                Holder::Nobody => self.waiting.extend(unless_overdue(job)),
            }
        }
        for (peer, batch) in batches.into_iter().filter(|(_, batch)| !batch.jobs.is_empty()) {
            self.send(peer.clone(), batch);
        }
    }

    fn send(&mut self, peer: Peer, ForwardBatch { jobs, commands, .. }: ForwardBatch) {
        let ids = Vec::from_iter(jobs.iter().map(|job| job.address.clone()));
        self.away.extend(ids.iter().cloned());
        *self.batches_at.entry(peer.clone()).or_default() += 1;
        let (aggregate, from) =
            (self.destination.aggregate.into(), self.members.reachability.generation());
        let request = PeerRequest::Commands { aggregate, to: peer.id, from, commands };
        let answer = self.members.ask::<Vec<Result<Reply, Refusal>>>(&peer, &request);
        self.in_flight.spawn(async move {
            let outcomes = answer.await.unwrap_or_else(|refusal| vec![Err(refusal); jobs.len()]);
            let mut returned = Vec::new();
            for (job, outcome) in jobs.into_iter().zip(outcomes) {
                match outcome {
                    Err(Refusal::Moved) => returned.extend(unless_overdue(job)),
                    outcome => job.responder.send(outcome),
                }
            }
            if !returned.is_empty() {
                tokio::time::sleep(POLL_INTERVAL).await;
            }
            InFlightBatch { peer, ids, returned }
        });
    }
}

impl ForwardBatch {
    fn add(&mut self, job: AnyJob, destination: &Destination) {
        match forwarded(&job, destination) {
            Ok(forwarded) => {
                self.bytes += size_of::<Forwarded>()
                    + job.address.id.len()
                    + job.provenance.meta().bytes()
                    + forwarded.command.get().len();
                self.commands.push(forwarded);
                self.jobs.push(job);
            }
            Err(error) => job.responder.send(Err(error.into())),
        }
    }
}

fn forwarded(job: &AnyJob, destination: &Destination) -> Result<Forwarded> {
    let text = (destination.encode)(job.command.as_ref().map_err(|error| (**error).clone())?)?;
    check_size("a command", text.len(), BODY_BYTES)?;
    let leases = job.preconditions.iter().filter_map(|it| match it.condition()? {
        Condition::LeaseHolds(lease) => Some(lease),
        Condition::IsMember => None,
    });
    Ok(Forwarded {
        address: job.address.clone(),
        command: RawValue::from_string(text).map_err(Error::failed)?,
        key: job.key,
        expected_version: job.expected_version.clone(),
        provenance: job.provenance.clone(),
        leases: leases.collect(),
    })
}

/// Gives the job back, or refuses it if it has waited too long for a holder.
fn unless_overdue(job: AnyJob) -> Option<AnyJob> {
    if job.responder.admitted.elapsed() < HOLDER_TIMEOUT {
        return Some(job);
    }
    job.responder.send(Err(Refusal::Moved));
    None
}
