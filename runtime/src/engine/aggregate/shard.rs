//! Decides commands for its share of one aggregate type. It never waits for the disk: it runs
//! ahead on state that is not durable yet, and only the replies wait.

use std::sync::Arc;

use foldhash::HashMap;
use jiff::Timestamp;

use super::cache::{Cache, Cached, Settled};
use super::job::Job;
use super::load::{Loaded, Loader};
use super::outbox::{Outbox, Snapshots};
use super::taken::{Prefetched, Taken};
use crate::engine::actor::{Bell, Tasks, Worker};
use crate::engine::committer::Submission;
use crate::model::Text;
use crate::model::aggregate::Aggregate;
use crate::model::decision::{Decided, Decision, Refused};
use crate::model::error::{Error, Result};
use crate::store::record::{Commit, Receipt, Stream};

pub struct Shard<A: Aggregate> {
    aggregate: Arc<A>,
    loader: Loader,
    cache: Cache<A::State>,
    /// Aggregates being loaded, and their commands in order.
    waiting: HashMap<Text, Vec<Job<A::Command>>>,
    /// Those whose state was spoiled in this batch.
    spoiled: Vec<Text>,
    loads: Tasks<(Text, Result<Loaded<A::State>>)>,
    taken: Taken,
    snapshots: Snapshots,
    /// The number of the batch being decided.
    batch: u64,
    settled: Settled,
    epoch: u64,
}

impl<A: Aggregate> Worker for Shard<A> {
    type Message = Job<A::Command>;

    async fn start(&mut self) -> Result {
        // An earlier incarnation may have commits under way.
        self.loader.core.committer.barrier().await;
        Ok(())
    }

    async fn handle(&mut self, arrived: Vec<Self::Message>) -> Result {
        self.forget_what_failed();
        let mut jobs = self.finish_loads()?;
        if jobs.is_empty() {
            jobs = arrived;
        } else {
            jobs.extend(arrived);
        }
        self.taken.forget_up_to(self.settled.get());
        let prefetched = self.taken.prefetch(&*self.aggregate, &jobs, &self.loader.core).await;
        let (mut outbox, now) = (Outbox::default(), self.loader.core.clock.now());
        match prefetched {
            Ok(found) => jobs
                .into_iter()
                .zip(found)
                .for_each(|(job, found)| self.run(job, found, now, &mut outbox)),
            Err(error) => jobs.into_iter().for_each(|job| job.responder.answer(Err(error.clone()))),
        }
        self.submit(outbox);
        for id in std::mem::take(&mut self.spoiled) {
            self.load(id, true);
        }
        Ok(())
    }

    async fn stop(&mut self) -> Result {
        if self.settled.get() + 1 == self.batch && self.epoch == self.loader.core.committer.epoch()
        {
            std::mem::take(&mut self.snapshots).save(self.loader.clone()).await;
        }
        Ok(())
    }
}

impl<A: Aggregate> Shard<A> {
    pub fn new(aggregate: Arc<A>, loader: Loader, bell: &Bell) -> Self {
        let (settings, settled) = (&loader.core.settings, Settled::default());
        Self {
            aggregate,
            cache: settled.cache(settings.cached_aggregates.div_ceil(settings.shards)),
            waiting: HashMap::default(),
            spoiled: Vec::new(),
            loads: Tasks::new(bell),
            taken: Taken::default(),
            snapshots: Snapshots::default(),
            batch: 1,
            settled,
            epoch: loader.core.committer.epoch(),
            loader,
        }
    }

    /// After a failed commit, all that ran ahead of it is void.
    fn forget_what_failed(&mut self) {
        let epoch = self.loader.core.committer.epoch();
        if std::mem::replace(&mut self.epoch, epoch) != epoch {
            self.cache.clear();
            (self.taken, self.snapshots) = Default::default();
        }
    }

    /// Caches the aggregates that have loaded, and gives the commands that waited for them.
    fn finish_loads(&mut self) -> Result<Vec<Job<A::Command>>> {
        let mut ready = Vec::new();
        for (id, loaded) in self.loads.finished()? {
            let jobs = self.waiting.remove(&id).unwrap_or_default();
            match loaded {
                Ok(loaded) => {
                    self.cache.insert(id, Cached { loaded, batch: self.batch });
                    ready.extend(jobs);
                }
                Err(error) => {
                    jobs.into_iter().for_each(|job| job.responder.answer(Err(error.clone())))
                }
            }
        }
        Ok(ready)
    }

    fn load(&mut self, id: Text, after_commits: bool) {
        let loader = self.loader.clone();
        self.loads.spawn(async move {
            if after_commits {
                loader.core.committer.barrier().await;
            }
            let loaded = loader.load::<A>(id.clone()).await;
            (id, loaded)
        });
    }

    fn run(
        &mut self,
        job: Job<A::Command>,
        found: Prefetched,
        now: Timestamp,
        outbox: &mut Outbox,
    ) {
        if let Some(key) = job.key {
            if let Some(first) = found.first {
                return job.responder.answer(key.replay(*first));
            } else if self.taken.holds(key.digest) {
                return outbox.repeat(job.responder, key);
            }
        }
        let Some(mut cached) = self.cache.get_mut(&job.id) else { return self.wait_for_load(job) };
        cached.batch = self.batch;
        let loaded = &mut cached.loaded;
        let Job { id, command, key, expected_version, lineage, responder } = job;
        if let Some(expected) = expected_version.filter(|expected| *expected != loaded.version) {
            return outbox
                .refuse(responder, Error::WrongVersion { expected, actual: loaded.version });
        }

        let verdict = match (command.map_err(|error| *error), found.claims) {
            (Ok(command), Ok(claims)) => {
                let standings = self.taken.standings(claims);
                Decision::new(&mut loaded.state, &id, now, standings).run(&*self.aggregate, command)
            }
            (Err(error), _) | (_, Err(error)) => Err(Refused { error, state_spoiled: false }),
        };
        if let Ok(decided) = &verdict {
            decided.events.iter().for_each(|event| loaded.count(event));
            let every = self.loader.core.settings.snapshot_every;
            loaded.snapshot(A::NAME, &id, every).into_iter().for_each(|s| self.snapshots.push(s));
        }
        let version = loaded.version;
        drop(cached);
        if verdict.as_ref().is_err_and(|refused| refused.state_spoiled) {
            self.cache.remove(&id);
            self.waiting.insert(id.clone(), Vec::new());
            self.spoiled.push(id.clone());
        }

        let (Decided { events, mut notes, claims }, rejection) = match verdict {
            Ok(decided) => (decided, None),
            Err(Refused { error: Error::Rejected(rejection), .. }) if key.is_some() => {
                (Decided::default(), Some(rejection))
            }
            Err(refused) => return outbox.refuse(responder, refused.error),
        };
        let stream = Stream { aggregate: A::NAME.into(), id };
        let claims = self.taken.take_claims(&stream, claims, self.batch);
        let receipt = key.map(|key| {
            self.taken.take(key.digest, 0, self.batch);
            let outcome = rejection.map_or_else(|| Ok(std::mem::take(&mut notes)), Err);
            Box::new(Receipt { key: key.digest, fingerprint: key.fingerprint, outcome })
        });
        let (run, time) = (self.loader.core.run, now.as_microsecond());
        let commit = Commit {
            origin: None,
            run,
            time,
            stream,
            version,
            position: 0,
            lineage,
            events,
            claims,
            receipt,
        };
        outbox.commit(responder, commit, notes);
    }

    fn wait_for_load(&mut self, job: Job<A::Command>) {
        match self.waiting.get_mut(&job.id) {
            Some(jobs) => jobs.push(job),
            None => {
                self.load(job.id.clone(), false);
                self.waiting.insert(job.id.clone(), vec![job]);
            }
        }
    }

    fn submit(&mut self, outbox: Outbox) {
        if outbox.is_empty() {
            return;
        }
        let Outbox { records, replies } = outbox;
        let (batch, settled, loader) = (self.batch, self.settled.clone(), self.loader.clone());
        let snapshots = self.snapshots.take_if_due(loader.core.settings.snapshot_every);
        let done = Box::new(move |written: Result<_>| match written {
            Ok(records) => {
                settled.set(batch);
                replies.send(records, &loader);
                if let Some(snapshots) = snapshots {
                    tokio::spawn(snapshots.save(loader));
                }
            }
            Err(error) => replies.fail(&error),
        });
        self.loader.core.committer.mailbox.post(Submission {
            records,
            epoch: Some(self.epoch),
            done,
        });
        self.batch += 1;
    }
}
