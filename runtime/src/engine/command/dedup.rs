//! Which idempotency keys and claims are taken: in the store, or by commits still under way.

use std::collections::VecDeque;

use foldhash::HashMap;

use super::job::Job;
use crate::engine::log::LogReader;
use crate::model::aggregate::Aggregate;
use crate::model::claim::{Claim, ClaimStatus};
use crate::model::error::{Result, guarded};
use crate::model::hash::{Digest, digest};
use crate::model::tenant::Address;
use crate::store::record::Commit;

/// A batch with this many look-ups runs them on a blocking thread, so as not to delay other tasks.
const MOST_BRIEF_LOOKUPS: usize = 4096;

/// What the store has on one command.
pub struct Prefetched {
    /// The commit that first used its key.
    pub first: Option<Box<Commit>>,
    pub claims: Result<Vec<Listed>>,
}

/// A claim that a command lists, with the value that the store has for it.
pub struct Listed {
    identity: Digest,
    scoped: Digest,
    stored: Option<u64>,
}

/// The keys and claims of a shard's commits that the store may not have yet.
#[derive(Default)]
pub struct DedupIndex {
    values: HashMap<Digest, u64>,
    by_batch: VecDeque<(u64, Digest)>,
}

impl DedupIndex {
    /// Forgets the keys and claims of durable batches. Call it before [`prefetch`](Self::prefetch),
    /// and not between that and the decisions, so that each is found here or in the store.
    pub fn forget_up_to(&mut self, durable: u64) {
        while let Some((_, digest)) = self.by_batch.pop_front_if(|(batch, _)| *batch <= durable) {
            self.values.remove(&digest);
        }
    }

    /// Looks up the keys and claims of a whole batch at once.
    pub fn prefetch<A: Aggregate>(
        aggregate: &A,
        jobs: &[Job<A::Command>],
        log: &LogReader,
    ) -> impl Future<Output = Result<Vec<Prefetched>>> + Send + use<A> {
        let list = |job: &Job<A::Command>| {
            let claims = guarded(|| job.command.as_ref().map_or(vec![], |c| aggregate.claims(c)))?;
            let listed = claims.into_iter().map(|Claim { identity, .. }| Listed {
                identity,
                scoped: claim_digest(A::NAME, &job.address, identity),
                stored: None,
            });
            Ok(listed.collect())
        };
        let mut found: Vec<_> =
            jobs.iter().map(|job| Prefetched { first: None, claims: list(job) }).collect();
        let keyed = jobs.iter().enumerate().flat_map(|(number, job)| {
            let digests = job.key.into_iter().flat_map(|key| [Some(key.digest), key.alias]);
            digests.flatten().map(move |digest| (number, digest))
        });
        let (numbers, keys): (Vec<_>, Vec<_>) = keyed.unzip();
        let claims: Vec<_> =
            found.iter().flat_map(|job| &job.claims).flatten().map(|c| c.scoped).collect();
        let (threads, count) = (log.threads.clone(), keys.len() + claims.len());
        let log = log.storage.clone();
        let look_up = move || {
            if !keys.is_empty() {
                for (number, first) in numbers.into_iter().zip(log.receipts(&keys)?) {
                    // If both the key and its alias have a receipt, use the alias's, which is
                    // looked up last. So each spelling of a key keeps its own first reply.
                    found[number].first = first.map(Box::new).or(found[number].first.take());
                }
            }
            if !claims.is_empty() {
                let listed = found.iter_mut().flat_map(|job| &mut job.claims).flatten();
                listed.zip(log.claims(&claims)?).for_each(|(claim, stored)| claim.stored = stored);
            }
            Ok(found)
        };
        async move {
            match count {
                0 => look_up(),
                _ => threads.run_unless(count < MOST_BRIEF_LOOKUPS, look_up).await,
            }
        }
    }

    pub fn holds(&self, digest: Digest) -> bool {
        self.values.contains_key(&digest)
    }

    pub fn claim_status(&self, claims: Vec<Listed>) -> ClaimStatus {
        let status =
            |claim: &Listed| claim.stored.or_else(|| self.values.get(&claim.scoped).copied());
        claims.iter().map(|claim| (claim.identity, status(claim))).collect()
    }

    pub fn take(&mut self, digest: Digest, value: u64, batch: u64) {
        self.values.insert(digest, value);
        self.by_batch.push_back((batch, digest));
    }

    /// Marks `claims` as taken by `batch`, and returns the scoped digest and value to store for
    /// each.
    pub fn take_claims(
        &mut self,
        aggregate: &str,
        address: &Address,
        claims: Vec<Claim>,
        batch: u64,
    ) -> Vec<(Digest, u64)> {
        let take = |claim: Claim| {
            let scoped = claim_digest(aggregate, address, claim.identity);
            self.take(scoped, claim.value, batch);
            (scoped, claim.value)
        };
        claims.into_iter().map(take).collect()
    }
}

/// The digest that a claim is stored under. A claim belongs to one aggregate.
pub fn claim_digest(aggregate: &str, Address { tenant, id }: &Address, identity: Digest) -> Digest {
    digest(&[b"c", tenant.qualify(aggregate).as_bytes(), id.as_bytes(), &identity.to_le_bytes()])
}
