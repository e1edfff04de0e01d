//! Decides a run of commands, with the memories that they need locked.

use std::sync::Arc;

use jiff::Timestamp;

use super::batch::PendingBatch;
use super::declined::{Declined, Transcriber};
use super::dedup::{DedupIndex, Prefetched};
use super::held_back::HeldBack;
use super::job::{Job, Key};
use super::load::Loader;
use super::locks::{Locked, ShardId};
use super::memory::{Extended, Memory};
use super::metrics::AggregateMetrics;
use super::sharding::Sharding;
use super::waiting::Waiting;
use crate::engine::log::{Clock, Committer, Refusal, Submission};
use crate::model::aggregate::Aggregate;
use crate::model::decision::{Circumstances, Decided, Decision, Refused};
use crate::model::error::{Error, Rejection, Result};
use crate::model::limits::cut;
use crate::model::meta::USER;
use crate::model::other::{Involved, Lent};
use crate::model::provenance::Provenance;
use crate::model::tenant::Address;
use crate::store::record::{Commit, Receipt, Stream};
use crate::store::watched::Watched;

/// What the shards of one aggregate type share.
pub struct ShardSetup<A> {
    pub aggregate: A,
    pub loader: Loader,
    pub committer: Committer,
    pub clock: Clock,
    pub metrics: Arc<AggregateMetrics>,
    pub held_back: Watched<HeldBack>,
    /// The types that a command joins are all sharded alike.
    pub sharding: Sharding,
    /// Part of the id of every event that this run commits.
    pub run: u64,
}

pub type Work<A> = (Job<<A as Aggregate>::Command>, Prefetched);

/// An aggregate that a command involves, and where it is.
struct Located {
    involved: Involved,
    address: Address,
    shard: ShardId,
}

pub struct Decider<'a, A: Aggregate> {
    setup: &'a Arc<ShardSetup<A>>,
    locked: &'a mut Locked,
    dedup: &'a mut DedupIndex,
    waiting: &'a mut Waiting<A>,
    transcriber: &'a mut Transcriber,
    batch: PendingBatch,
    now: Timestamp,
    held_back: HeldBack,
}

impl<'a, A: Aggregate> Decider<'a, A> {
    /// Decides and submits `work`. It stops at a command that involves a shard which is not
    /// `locked`, and gives that command back.
    pub fn run_all(
        setup: &'a Arc<ShardSetup<A>>,
        locked: &'a mut Locked,
        dedup: &'a mut DedupIndex,
        waiting: &'a mut Waiting<A>,
        transcriber: &'a mut Transcriber,
        work: &mut impl Iterator<Item = Work<A>>,
    ) -> Option<Work<A>> {
        let (batch, now) = (PendingBatch::with_capacity(work.size_hint().0), setup.clock.now());
        transcriber.begin_batch();
        let held_back = setup.held_back.get();
        let mut decider =
            Self { setup, locked, dedup, waiting, transcriber, batch, now, held_back };
        let left = work.find_map(|(job, found)| decider.run(job, found));
        decider.submit();
        left
    }

    /// Answers a repeat from its first reply, and decides any other command that need not wait.
    fn run(&mut self, mut job: Job<A::Command>, found: Prefetched) -> Option<Work<A>> {
        if self.batch.is_full() {
            self.submit();
        }
        // Check each command's preconditions here: the committer can only refuse a whole batch.
        if let Err(refusal) = job.preconditions.iter().try_for_each(|it| it.check()) {
            job.responder.refuse(refusal, &mut self.batch.answered);
        } else if let Some(key) = job.key
            && let Some(first) = found.first
        {
            let first = key.replay(*first, &self.setup.loader.source);
            job.responder.answer_again(first, &mut self.batch.answered);
        } else if let Some(key) = job.key.filter(|key| self.dedup.holds(key.digest)) {
            self.batch.preconditions.append(&mut job.preconditions);
            self.batch.repeat(job.responder, key);
        } else if A::INVOLVES.is_empty() && self.waiting.blocked(&job.address).is_none() {
            self.decide(job, found, Vec::new());
        } else {
            return self.gather(job, found);
        }
        None
    }

    /// Decides a command if all that it involves is in memory, and has that loaded if not.
    fn gather(&mut self, mut job: Job<A::Command>, found: Prefetched) -> Option<Work<A>> {
        // Commands that join a wait in its first batch add their loads to it, which saves rounds.
        // Later ones do not, so that the wait ends.
        let blocked = self.waiting.blocked(&job.address);
        let is_blocked = blocked.is_some();
        if let Some(blocked) = blocked.filter(|blocked| blocked.requests.is_empty()) {
            blocked.jobs.push(job);
            return None;
        }
        let mut others = Vec::new();
        match self.locate(&job) {
            Ok(located) => others = located,
            Err(_) if is_blocked => {}
            Err(error) => job.command = Err(Box::new(error)),
        }
        let mut missing = Vec::new();
        for other in &others {
            let Some(memory) = self.locked.get(other.shard) else { return Some((job, found)) };
            if !memory.has(&other.address) {
                missing.push((other.shard, Stream::new(other.shard.0, other.address.clone())));
            }
        }
        let failure = missing.iter().find_map(|(_, stream)| self.waiting.failure(stream));
        if let Some(error) = failure.filter(|_| !is_blocked) {
            job.command = Err(Box::new(error.clone()));
            self.decide(job, found, Vec::new());
        } else if missing.is_empty() && !is_blocked {
            self.decide(job, found, others);
        } else {
            let blocked = self.waiting.block(&job.address);
            blocked.pins.push(self.locked.own::<A>().cache.pin(&job.address));
            for Located { address, shard, .. } in &others {
                blocked.pins.extend(self.locked.get(*shard).map(|memory| memory.pin(address)));
            }
            for (shard, stream) in missing {
                let request = self.locked.get(shard).map(|it| it.request(stream.address()));
                blocked.requests.extend(request.map(|request| (stream, request)));
            }
            blocked.jobs.push(job);
        }
        None
    }

    /// What a command involves. That is nothing until its own aggregate has been loaded.
    fn locate(&mut self, job: &Job<A::Command>) -> Result<Vec<Located>> {
        let ShardSetup { aggregate, sharding, .. } = &**self.setup;
        let cached = self.locked.own::<A>().cache.get_mut(&job.address);
        let (Some(cached), Ok(command)) = (cached, &job.command) else { return Ok(Vec::new()) };
        let listed = Involved::list(aggregate, &job.address.id, command, &cached.loaded.state)?;
        let locate = |involved: Involved| {
            let address = Address { tenant: job.address.tenant.clone(), id: involved.id.clone() };
            Located { shard: (involved.aggregate, sharding.shard_of(&address)), address, involved }
        };
        Ok(listed.into_iter().map(locate).collect())
    }

    fn decide(&mut self, job: Job<A::Command>, found: Prefetched, others: Vec<Located>) {
        if let Some(expected) = &job.expected_version
            && let Some(version) = self.locked.own::<A>().touch(&job.address)
            && let Err(error) = expected.check(version)
        {
            self.batch.preconditions.extend(job.preconditions);
            return self.batch.refuse(job.responder, error);
        }
        // There are others only if the command's own aggregate is in memory.

        let lend = |it: &Located| {
            Lent::new(it.involved.clone(), self.locked.rest_on(it.shard).lend(&it.address))
        };
        let lent = Vec::from_iter(others.iter().map(lend));
        let Memory { cache, unsaved, .. } = self.locked.own::<A>();
        let Some(mut cached) = cache.get_mut(&job.address) else {
            return self.waiting.wait_for_load(job);
        };
        let Job { address, command, key, provenance, preconditions, responder, .. } = job;
        self.batch.preconditions.extend(preconditions);
        let version = cached.loaded.version;
        cached.batch = unsaved.batch;
        self.transcriber.write(command.as_ref().ok());
        let mut decided = match (command.map_err(|error| *error), found.claims) {
            (Ok(command), Ok(claims)) => {
                let (claim_status, meta) = (self.dedup.claim_status(claims), provenance.meta());
                let given = Circumstances {
                    id: &address.id,
                    now: self.now,
                    meta,
                    claim_status,
                    others: &lent,
                };
                Decision::run(&self.setup.aggregate, command, &mut cached.loaded.state, given)
            }
            (Err(error), _) | (_, Err(error)) => Err(Refused { error, state_spoiled: false }),
        };
        if let Ok(Decided { events, .. }) = &decided
            && let Err(error) = self.held_back.check(A::NAME, events, &lent)
        {
            decided = Err(Refused { error, state_spoiled: !events.is_empty() });
        }
        let extended = match &mut decided {
            Ok(it) => unsaved.extend::<A>(&address, &mut cached.loaded, &mut it.events, self.now),
            Err(_) => Extended { version, time: cached.loaded.time_of_next(self.now) },
        };
        let number = unsaved.batch;
        drop(cached);
        if decided.as_ref().is_err_and(|refused| refused.state_spoiled) {
            self.locked.own::<A>().spoil(&address);
        }
        let parts = self.give_back(others, lent, decided.is_ok(), &provenance);
        if !decided.as_ref().is_ok_and(Decided::has_events) {
            self.decline(&address, version, &provenance, &decided);
        }

        let (Decided { events, mut answer, claims }, rejection) = match decided {
            Ok(decided) => (decided, None),
            Err(refused) => match rejection_to_store(refused.error, key) {
                Ok(rejection) => (Decided::default(), Some(rejection)),
                Err(error) => return self.batch.refuse(responder, error),
            },
        };
        let claims = self.dedup.take_claims(A::NAME, &address, claims, number);
        let receipt = key.map(|key| {
            self.dedup.take(key.digest, 0, number);
            let outcome = rejection.map_or_else(|| Ok(std::mem::take(&mut answer)), Err);
            Box::new(Receipt { key: key.digest, fingerprint: key.fingerprint, outcome })
        });
        let (stream, continues) = (Stream::new(A::NAME, address), !parts.is_empty());
        let own = self.commit(stream, extended, provenance);
        self.batch.commit(responder, Commit { events, claims, receipt, continues, ..own }, answer);
        parts.into_iter().for_each(|part| self.batch.continue_with(part));
    }

    /// Returns the states that were lent, and gives their parts of the commit.
    fn give_back(
        &mut self,
        others: Vec<Located>,
        lent: Vec<Lent>,
        is_accepted: bool,
        provenance: &Provenance,
    ) -> Vec<Commit> {
        let (mut parts, accepted_at) = (Vec::new(), is_accepted.then_some(self.now));
        for (Located { address, shard, .. }, lent) in others.into_iter().zip(lent) {
            let (memory, changes) = (self.locked.rest_on(shard), lent.changes.into_inner());
            if let Some((events, extended)) = memory.take_back(&address, changes, accepted_at) {
                let part = self.commit(Stream::new(shard.0, address), extended, provenance.clone());
                parts.push(Commit { events, continues: true, ..part });
            }
        }
        parts.last_mut().into_iter().for_each(|last| last.continues = false);
        parts
    }

    fn commit(&self, stream: Stream, extended: Extended, provenance: Provenance) -> Commit {
        let (Extended { version, time }, run) = (extended, self.setup.run);
        Commit { run, time, stream, version, provenance, ..Commit::default() }
    }

    fn decline(
        &mut self,
        address: &Address,
        version: u64,
        provenance: &Provenance,
        decided: &Result<Decided, Refused>,
    ) {
        let (name, command) = self.transcriber.take();
        self.batch.declined.push(Declined {
            time: self.now,
            tenant: address.tenant.name().map(Into::into),
            user: provenance.meta().get(USER).map(Into::into),
            aggregate: A::NAME.into(),
            id: address.id.to_string(),
            version,
            name,
            command,
            cause: provenance.lineage().map(|it| it.cause),
            ..Declined::because(decided)
        });
    }

    /// Hands the batch to the committer, which sends the replies once the batch is durable.
    fn submit(&mut self) {
        let (batch, setup) = (std::mem::take(&mut self.batch), self.setup.clone());
        setup.metrics.add(&batch.answered);
        if batch.is_empty() {
            return;
        }
        let PendingBatch { records, bytes, mut preconditions, replies, declined, .. } = batch;
        let memories = self.locked.seal(&mut preconditions);
        let done = Box::new(move |written: Result<_, Refusal>| {
            for (epoch, sealed) in memories {
                epoch.resolve(written.is_ok());
                if written.is_ok() {
                    sealed.commit();
                }
            }
            match written {
                Ok(records) => {
                    setup.metrics.remember(declined);
                    replies.send(records, &setup.loader, &setup.metrics);
                }
                Err(refusal) => replies.fail(&refusal, &setup.metrics),
            }
        });
        self.setup.committer.submit(Submission { records, bytes, preconditions, done });
    }
}

/// A keyed command's rejection is stored, so that a repeat gets it too. Any other error is given back.
fn rejection_to_store(error: Error, key: Option<Key>) -> Result<Rejection> {
    match (error, key) {
        (Error::Rejected(rejection), Some(_)) => Ok(rejection),
        (error @ Error::Invalid { .. }, Some(Key { has_compensation: true, .. })) => {
            Ok(Rejection::new("invalid", cut(error.to_string())))
        }
        (error, _) => Err(error),
    }
}
