//! Opens a context's store, and checks that the code fits what is in it.

use std::sync::Arc;

use super::assembly::Assembly;
use super::reconcile::{Reconciled, retire};
use super::services::Services;
use super::{Context, Runtime, format_1};
use crate::engine::actor::Backoff;
use crate::engine::command::{Admission, Caches};
use crate::engine::domain_calls::DomainCalls;
use crate::engine::log::erasures::Rounds;
use crate::engine::log::{Clock, Committer, LogReader, StoredClock};
#[cfg(feature = "cluster")]
use crate::engine::placement::{Clustered, Members, Rollout};
use crate::engine::placement::{Local, Placement};
use crate::engine::subscribe::original::Following;
use crate::engine::subscribe::upstream::check_following;
use crate::model::error::{Error, Result};
use crate::schema::drift;
use crate::store::record::Record;
use crate::store::{Storage, Store};

/// What a start knows of the other nodes, if the store is one that nodes share.
pub(super) struct Joined {
    pub is_alone: bool,
    pub has_run_before: bool,
    /// Whether no other node runs the same program.
    pub is_first: bool,
    /// Says for good that this program has run on the store.
    pub mark: Option<Record>,
    #[cfg(feature = "cluster")]
    pub cluster: (Members, Rollout),
}

impl Context {
    /// Opens `store`, checks the wiring, and starts every block. Call it inside a tokio runtime.
    pub async fn start(mut self, store: Store) -> Result<Runtime> {
        self.check()?;
        let (name, threads, run) = (self.name, store.threads(), store.draw()?);
        let folder = store.path().map(Into::into);
        let log = LogReader::new(threads.run(move || store.open(name)).await?, threads.clone());
        let assembled = async {
            #[cfg(feature = "cluster")]
            let (context, joined) = self.join(&log, run).await?;
            #[cfg(not(feature = "cluster"))]
            let (context, joined) = (self, None);
            let log = log.clone();
            threads.run(move || context.assemble(log, run, joined)).await
        };
        match assembled.await {
            Ok((assembly, caches)) => assembly.launch(folder, caches).await,
            Err(error) => log.blocking(|log| log.abandon()).await.and(Err(error)),
        }
    }

    /// Refuses code that would misread the log, or lose a reaction's backlog. It gives the reactions, and
    /// the record of the code's shapes.
    pub(super) fn check_against(
        &self,
        log: &dyn Storage,
        is_shared: bool,
        has_run_before: bool,
    ) -> Result<(Reconciled, Option<Record>)> {
        let (objections, shapes) = self.sources.check_drift(log, !is_shared)?;
        if !objections.is_empty() {
            return Err(drift::refusal(&objections));
        }
        let reactions = self.reconcile_subscriptions(log, has_run_before)?;
        if !reactions.objections.is_empty() {
            return Err(Error::Setup(reactions.objections.join("\n")));
        }
        Ok((reactions, shapes))
    }

    /// Checks the code against the store, migrates the store, and builds the actors. This call
    /// blocks.
    fn assemble(
        self,
        reader: Arc<LogReader>,
        run: u64,
        joined: Option<Joined>,
    ) -> Result<(Assembly, Arc<Caches>)> {
        let (log, description) = (&*reader.storage, self.outline()?);
        let (is_shared, is_alone) =
            (joined.is_some(), joined.as_ref().is_none_or(|it| it.is_alone));
        log.refresh()?;
        let stored_clock = StoredClock::read(log)?;
        // A store that was imported has no clock yet either.
        let is_new = stored_clock == StoredClock::Unset && log.head().get().offset == 0;
        let replica_mark = check_following(log, self.original.is_some(), is_new)?;
        let (clock, clock_record) = Clock::resume(stored_clock, &self.settings, is_alone)?;
        let is_first = joined.as_ref().is_none_or(|it| it.is_first);
        let has_run_before = joined.as_ref().is_some_and(|it| it.has_run_before);
        let (reactions, shapes) = self.check_against(log, is_shared, has_run_before)?;

        // Migrate only after the checks, so that the previous release can still open the store if
        // they fail.
        format_1::migrate(log)?;
        // Nodes do this once no other build runs.
        if !is_shared {
            retire(log, &self.retired)?;
        }

        let program_mark = joined.as_ref().and_then(|it| it.mark.clone());
        let services = self.services(reader.clone(), clock, run, joined);
        let mut assembly = Assembly::new(services, description, self.sources, self.redactors);
        self.views.into_iter().try_for_each(|plan| assembly.add_view(plan))?;
        let caches = assembly.add_aggregates(self.aggregates, &self.rules)?;
        for (plan, registration) in self.reactions.into_iter().zip(reactions.present) {
            assembly.add_reaction(plan, registration)?;
        }
        self.processes.into_iter().try_for_each(|plan| assembly.add_process(plan))?;
        #[cfg(feature = "sinks")]
        self.sinks.into_iter().try_for_each(|plan| assembly.add_sink(plan))?;
        let mut subscriptions = assembly.add_ingestors(is_new)?;
        // Otherwise they are the business of the node that copies.
        subscriptions.retain(|_| is_first);
        assembly.add_eraser(&caches);

        #[cfg(feature = "cluster")]
        log.membership().map_or(Ok(()), |membership| membership.install())?;
        // These are durable before anything is served, so that no event can slip in ahead of them.
        let records = reactions.registrations.into_iter().chain(shapes).chain(subscriptions);
        log.append(&mut [records
            .chain([clock_record, replica_mark, program_mark].into_iter().flatten())
            .collect()])?;
        if is_alone {
            let mut tables = caches.table_names(Rounds::read(log)?.of_aggregates());
            tables.extend(
                assembly.directory.views.values().flat_map(|view| view.served.table_names()),
            );
            log.keep_tables(&|name| tables.iter().any(|table| table == name))?;
        }
        Ok((assembly, caches))
    }

    fn services(
        &self,
        log: Arc<LogReader>,
        clock: Clock,
        run: u64,
        joined: Option<Joined>,
    ) -> Services {
        let (settings, committer) = (self.settings.clone(), Committer::default());
        let (clock, backoff) =
            (clock.skewed_by(self.faults.clone()), Backoff::new(settings.first_backoff, run));
        let cores = || std::thread::available_parallelism().map_or(2, usize::from).min(8);
        let (shards, placement): (_, Arc<dyn Placement>) = match joined {
            #[cfg(feature = "cluster")]
            Some(Joined { cluster: (members, rollout), .. }) => {
                let (shards, log) = (members.shards.len(), log.clone());
                let clustered = Clustered::new(
                    members,
                    rollout,
                    log,
                    committer.clone(),
                    clock.clone(),
                    backoff.clone(),
                );
                (shards, Arc::new(clustered))
            }
            _ => (settings.shards.unwrap_or_else(cores), Arc::new(Local::new(backoff.clone()))),
        };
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
            held_back: Default::default(),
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
