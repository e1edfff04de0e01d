//! Opens a context's store, and checks that the code fits what is in it.

use std::sync::Arc;

use super::assembly::Assembly;
use super::services::Services;
use super::{Context, Runtime, format_1};
use crate::engine::actor::Backoff;
use crate::engine::command::{Admission, Caches};
use crate::engine::domain_calls::DomainCalls;
use crate::engine::log::erasures::Rounds;
use crate::engine::log::{Clock, Committer, LogReader, StoredClock};
#[cfg(feature = "cluster")]
use crate::engine::placement::{Clustered, PROTOCOL};
use crate::engine::placement::{Local, Placement};
use crate::engine::subscribe::original::Following;
use crate::engine::subscribe::upstream::check_following;
use crate::model::error::{Error, Result};
use crate::schema::drift;
use crate::store::{Storage, Store};

impl Context {
    /// Opens `store`, checks the wiring, and starts every block. Call it inside a tokio runtime.
    pub async fn start(mut self, store: Store) -> Result<Runtime> {
        self.check()?;
        let (name, threads, run) = (self.name, store.threads(), store.draw()?);
        let folder = store.path().map(Into::into);
        let log = LogReader::new(threads.run(move || store.open(name)).await?, threads.clone());
        let shared = log.clone();
        match threads.run(move || self.assemble(shared, run)).await {
            Ok((assembly, caches)) => assembly.launch(folder, caches).await,
            Err(error) => log.blocking(|log| log.abandon()).await.and(Err(error)),
        }
    }

    /// Checks the code against the store, migrates the store, and builds the actors. This call
    /// blocks.
    fn assemble(self, reader: Arc<LogReader>, run: u64) -> Result<(Assembly, Arc<Caches>)> {
        let (log, description) = (&*reader.storage, self.outline()?);
        let (shards, is_alone) = self.introduce(log)?;
        let stored_clock = StoredClock::read(log)?;
        // A store that was imported has no clock yet either.
        let is_new = stored_clock == StoredClock::Unset && log.head().get().offset == 0;
        let replica_mark = check_following(log, self.original.is_some(), is_new)?;
        let (clock, clock_record) = Clock::resume(stored_clock, &self.settings, is_alone)?;
        let (objections, shapes) = self.sources.check_drift(log)?;
        if !objections.is_empty() {
            return Err(drift::refusal(&objections));
        }
        let reactions = self.reconcile_subscriptions(log)?;
        if !reactions.objections.is_empty() {
            return Err(Error::Setup(reactions.objections.join("\n")));
        }
        // Migrate only after the checks, so that the previous release can still open the store if
        // they fail.
        format_1::migrate(log)?;
        reactions.retire(log)?;

        let services = self.services(reader.clone(), clock, shards, run);
        let mut assembly = Assembly::new(services, description, self.sources, self.redactors);
        self.views.into_iter().try_for_each(|plan| assembly.add_view(plan))?;
        let caches = assembly.add_aggregates(self.aggregates, &self.rules)?;
        for (plan, registration) in self.reactions.into_iter().zip(reactions.present) {
            assembly.add_reaction(plan, registration)?;
        }
        self.processes.into_iter().try_for_each(|plan| assembly.add_process(plan))?;
        #[cfg(feature = "sinks")]
        self.sinks.into_iter().try_for_each(|plan| assembly.add_sink(plan))?;
        let subscriptions = assembly.add_ingestors(is_new)?;
        assembly.add_eraser(&caches);

        #[cfg(feature = "cluster")]
        log.membership().map_or(Ok(()), |membership| membership.install())?;
        // These are durable before anything is served, so that no event can slip in ahead of them.
        let records = reactions.registrations.into_iter().chain(shapes).chain(subscriptions);
        log.append(&mut [records.chain(clock_record).chain(replica_mark).collect()])?;
        if is_alone {
            let mut tables = caches.table_names(Rounds::read(log)?.of_aggregates());
            tables.extend(
                assembly.directory.views.values().flat_map(|view| view.served.table_names()),
            );
            log.keep_tables(&|name| tables.iter().any(|table| table == name))?;
        }
        Ok((assembly, caches))
    }

    /// Gives the number of shards, and whether no other node runs on the store.
    fn introduce(&self, _log: &dyn Storage) -> Result<(usize, bool)> {
        #[cfg(feature = "cluster")]
        if let Some(membership) = _log.membership() {
            let welcome = membership.introduce(self.fingerprint()?, self.settings.shards)?;
            return Ok((welcome.shards, welcome.is_alone));
        }
        let cores = || std::thread::available_parallelism().map_or(2, usize::from).min(8);
        Ok((self.settings.shards.unwrap_or_else(cores), true))
    }

    /// Nodes take over each other's roles and read each other's events, so they must agree on both.
    #[cfg(feature = "cluster")]
    fn fingerprint(&self) -> Result<u64> {
        let tables = self.views.iter().map(|view| &view.fingerprint);
        #[cfg(feature = "sinks")]
        let tables = tables.chain(self.sinks.iter().map(|sink| &sink.fingerprint));
        let deployment = (PROTOCOL, self.outline()?, self.sources.shapes(), Vec::from_iter(tables));
        Ok(xxhash_rust::xxh3::xxh3_64(crate::model::json::write(&deployment)?.as_bytes()))
    }

    fn services(&self, log: Arc<LogReader>, clock: Clock, shards: usize, run: u64) -> Services {
        let (settings, committer) = (self.settings.clone(), Committer::default());
        let (clock, backoff) =
            (clock.skewed_by(self.faults.clone()), Backoff::new(settings.first_backoff, run));
        let placement: Arc<dyn Placement> = Arc::new(Local::new(backoff.clone()));
        #[cfg(feature = "cluster")]
        let placement = log.storage.membership().map_or(placement, |store| {
            let (log, committer, clock) = (log.clone(), committer.clone(), clock.clone());
            Arc::new(Clustered::new(store, shards, run, log, committer, clock, backoff.clone()))
        });
        let following =
            |original| Following { original, context: self.name, timeout: settings.view_wait };
        Services {
            name: self.name,
            admission: Arc::new(Admission::new(settings.commands_in_flight)),
            calls: DomainCalls(self.faults.clone()),
            following: self.original.clone().map(following),
            raw_rule: self.rules.for_raw_reads(),
            is_single_tenant: self.rules.is_single_tenant,
            workflows: Arc::default(),
            settings,
            shards,
            run,
            log,
            committer,
            clock,
            backoff,
            placement,
        }
    }
}
