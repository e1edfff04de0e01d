//! A context's actors, as they are gathered and then started.

use std::collections::BTreeMap;
use std::path::PathBuf;
use std::sync::Arc;

use tokio::sync::Semaphore;
use tokio::task::JoinSet;

use super::Description;
use super::directory::{Directory, HostedView};
use super::host::{Hosted, Hosting};
use super::plans::{AggregatePlan, ProcessPlan, ReactionPlan, ReactionWiring};
use super::rules::Rules;
use super::runtime::{Running, Runtime, Scheduled};
use super::services::Services;
use crate::engine::actor::{Child, Notifier, Supervisor};
use crate::engine::command::{
    Caches, FollowUps, Loader, Memories, Sharding, TypeCache, snapshot_table,
};
use crate::engine::erase::{self, Eraser, Redactors};
use crate::engine::log::erasures::Rounds;
use crate::engine::placement::SubscriberActor;
use crate::engine::process::ProcessSetup;
use crate::engine::publish::{Followers, LocalFeed, Tracer};
use crate::engine::status::SubscriberKind;
use crate::engine::subscribe::backfill::Subscription;
use crate::engine::subscribe::reaction::stored::Registration;
use crate::engine::subscribe::reaction::{EffectSetup, ReactionSetup, Workflows};
#[cfg(feature = "sinks")]
use crate::engine::subscribe::sink::{self, SinkPlan};
use crate::engine::subscribe::upstream::{CopyWriter, Upstream, replica_child, upstream_child};
use crate::engine::subscribe::view::{self, LiveView, ServedView, ViewPlan};
use crate::engine::subscribe::{Progress, RunnerSetup, SubscriberHandle};
use crate::model::error::{Error, Result};
use crate::model::needs::Host;
use crate::schema::source::Sources;
use crate::store::record::{Head, Record};
use crate::store::watched::Watched;

pub struct Assembly {
    services: Services,
    description: Description,
    pub directory: Directory,
    /// The committer, shards, handlers and routers. They stop last.
    writers: Vec<Child>,
    subscribers: Vec<SubscriberActor>,
    upstreams: BTreeMap<&'static str, Arc<Upstream>>,
    processes: Vec<Scheduled>,
    workflows: Workflows,
    redactors: Arc<Redactors>,
    /// It is started only if the context has redactions or copies.
    eraser: RunnerSetup,
}

impl Assembly {
    pub fn new(
        services: Services,
        description: Description,
        sources: Sources,
        redactors: Redactors,
    ) -> Self {
        let directory = Directory { sources, aggregates: BTreeMap::new(), views: BTreeMap::new() };
        let writers = vec![services.committer.child(&services.log)];
        let (subscribers, upstreams, processes) = Default::default();
        let (log, timeout) = (services.log.clone(), services.settings.view_wait);
        let workflows = Workflows { log, all: Vec::new(), timeout };
        let eraser = services.runner("erasures", SubscriberKind::Eraser, Progress::default());
        Self {
            services,
            description,
            directory,
            writers,
            subscribers,
            upstreams,
            processes,
            workflows,
            redactors: redactors.into(),
            eraser,
        }
    }

    pub fn add_view(&mut self, plan: ViewPlan) -> Result {
        let Services { settings, following, placement, log, run, .. } = &self.services;
        let runner =
            self.services.runner(plan.name, SubscriberKind::Projection, Progress::default());
        let served = Arc::new(ServedView::open(
            plan,
            runner.handle.clone(),
            following.clone(),
            settings.view_wait,
            *run,
        )?);
        let (child, source) =
            (view::child(served.clone(), &runner), placement.view(served.clone()));
        let port =
            Arc::new(LiveView::new(source, served.plan.indexes.clone(), log.stopping.clone()));
        self.directory.views.insert(served.plan.name, HostedView { served, port });
        self.subscribers.push(SubscriberActor { handle: runner.handle, child });
        Ok(())
    }

    /// Call it after the views have been added, because a handler may read them.
    pub fn add_aggregates(
        &mut self,
        plans: Vec<AggregatePlan>,
        rules: &Rules,
    ) -> Result<Arc<Caches>> {
        let log = &self.services.log;
        let round = Rounds::read(&*log.storage)?.of_aggregates();
        let (mut handlers, mut types) = (Vec::new(), Vec::new());
        let joining = plans.iter().filter(|plan| !plan.involves.is_empty());
        let joined =
            Vec::from_iter(joining.flat_map(|it| it.involves.iter().copied().chain([it.name])));
        let (services, mut memories, mut actors) = (&self.services, Memories::new(), Vec::new());
        for plan in plans {
            let source =
                self.directory.sources.own(plan.name).expect("each aggregate adds its source");
            let label = plan.snapshot_label()?;
            let table = snapshot_table(&*log.storage, round, label.as_deref());
            let snapshots = Watched::new(log.storage.table(&table)?);
            let loader = Loader {
                log: log.clone(),
                snapshots: snapshots.clone(),
                source: Arc::new(source.clone()),
            };
            let is_by_tenant = services.placement.is_shared() && joined.contains(&plan.name);
            let sharding = Sharding { count: services.shards, is_by_tenant };
            let hosting =
                Hosting { loader, sharding, rule: rules.for_commands(plan.name), services };
            let Hosted { aggregate, memories: own, children, handler } = (plan.host)(hosting);
            let metrics = aggregate.metrics().clone();
            types.push(TypeCache { label, snapshots, memories: own.clone(), metrics });
            self.directory.aggregates.insert(plan.name, aggregate);
            memories.insert(plan.name, own);
            actors.push(children);
            handlers.extend(handler.map(|wire| (plan.name, wire)));
        }
        self.writers.extend(actors.into_iter().flat_map(|children| children(&memories)));
        for (name, wire) in handlers {
            self.writers
                .push(wire(&self.directory).map_err(blame(&format!("the handler of `{name}`")))?);
        }
        let (log, committer) = (log.clone(), services.committer.clone());
        Ok(Arc::new(Caches {
            log,
            committer,
            types,
            round: round.into(),
            #[cfg(feature = "cluster")]
            held_back: services.held_back.clone(),
        }))
    }

    pub fn add_reaction(&mut self, plan: ReactionPlan, registration: Registration) -> Result {
        let Services { name, settings, log, committer, backoff, calls, clock, .. } = &self.services;
        // The backlog stands for any held events, which are not known until the reaction has started.
        let done = Some(Head { offset: registration.checkpoint, position: 0 });
        let runner = self.services.runner(
            plan.name,
            plan.kind,
            Progress { done, backlog: 1, ..Progress::default() },
        );
        let (handle, sources) =
            (runner.handle.clone(), self.directory.sources.of(plan.event, plan.name)?);
        let setup = EffectSetup {
            context: name,
            log: log.clone(),
            committer: committer.clone(),
            backoff: backoff.clone(),
            calls: calls.clone(),
            permits: Semaphore::new(settings.effect_concurrency),
            timeout: plan.timeout.unwrap_or(settings.call_timeout),
        };
        let react = (plan.wire)(ReactionWiring { directory: &self.directory, sources, setup });
        let react = react.map_err(blame(&handle.status.title()))?;
        if plan.kind == SubscriberKind::Workflow {
            self.workflows.all.push((react.clone(), handle.status.clone()));
        }
        let reaction = ReactionSetup {
            react,
            runner,
            clock: clock.clone(),
            attempts: settings.attempts,
            concurrency: settings.effect_concurrency,
            takes_history: plan.takes_history,
            since: registration.since,
        };
        self.subscribers.push(SubscriberActor { handle, child: reaction.child() });
        Ok(())
    }

    pub fn add_process(
        &mut self,
        ProcessPlan { name, interval, wire, uses }: ProcessPlan,
    ) -> Result {
        let Services { placement, clock, calls, .. } = &self.services;
        let runner = self.services.runner(name, SubscriberKind::Process, Progress::default());
        let handle = runner.handle.clone();
        let run = wire(&self.directory, placement.preconditions(&handle.status));
        let run = run.map_err(blame(&handle.status.title()))?;
        let views = uses.reads.iter().map(|name| self.directory.views[name].port.clone()).collect();
        let child = ProcessSetup {
            run,
            views,
            interval,
            runner,
            clock: clock.clone(),
            calls: calls.clone(),
        }
        .child();
        self.processes.push(Scheduled { handle: handle.clone(), interval });
        self.subscribers.push(SubscriberActor { handle, child });
        Ok(())
    }

    #[cfg(feature = "sinks")]
    pub fn add_sink(&mut self, plan: SinkPlan) -> Result {
        let progress = Progress { done: Some(Head::default()), ..Progress::default() };
        let runner = self.services.runner(plan.name, plan.kind, progress);
        let child = sink::child(self.services.name, plan, &self.directory.sources, &runner)?;
        self.subscribers.push(SubscriberActor { handle: runner.handle, child });
        Ok(())
    }

    /// Adds a replica's copier, or else one for each upstream. It gives the records of the
    /// subscriptions that have changed.
    pub fn add_ingestors(&mut self, store_is_new: bool) -> Result<Vec<Record>> {
        let (services, mut records) = (&self.services, Vec::new());
        let writer = CopyWriter {
            committer: services.committer.clone(),
            eraser: self.eraser.handle.mailbox.notifier.clone(),
        };
        if let Some(following) = services.following.clone() {
            let runner =
                services.runner(services.name, SubscriberKind::Replica, Progress::default());
            self.subscribers.push(SubscriberActor {
                child: replica_child(following, services.run, writer, &runner),
                handle: runner.handle,
            });
            return Ok(records);
        }
        for (context, types) in self.directory.sources.upstreams() {
            records.extend(Subscription::register(
                &*services.log.storage,
                context,
                &types,
                store_is_new,
            )?);
            let runner = services.runner(context, SubscriberKind::Upstream, Progress::default());
            let upstream = Upstream::new(runner.handle.clone(), types);
            let child = upstream_child(services.name, upstream.clone(), writer.clone(), &runner);
            self.subscribers.push(SubscriberActor { handle: runner.handle, child });
            self.upstreams.insert(context, upstream);
        }
        Ok(records)
    }

    /// Call it after all other subscribers have been added.
    pub fn add_eraser(&mut self, caches: &Arc<Caches>) {
        let Services { name, run, log, committer, clock, placement, following, .. } =
            &self.services;
        let handles = self.subscribers.iter().map(|it| it.handle.clone());
        let ingestors = Vec::from_iter(handles.clone().filter(SubscriberHandle::is_ingestor));
        if self.redactors.is_empty() && ingestors.is_empty() {
            return;
        }
        let of_kinds =
            |kinds: &[_]| handles.clone().filter(|it| kinds.contains(&it.status.kind)).collect();
        let eraser = Eraser {
            context: name,
            run: *run,
            log: log.clone(),
            committer: committer.clone(),
            clock: clock.clone(),
            placement: Arc::downgrade(placement),
            redactors: self.redactors.clone(),
            caches: caches.clone(),
            views: self.directory.views.values().map(|view| view.served.clone()).collect(),
            reactions: of_kinds(&[SubscriberKind::Workflow, SubscriberKind::Effect]),
            processes: of_kinds(&[SubscriberKind::Process]),
            ingestors,
            upstreams: self.upstreams.clone(),
            original: following.as_ref().map(|it| it.original.clone()),
            unique_values: self.directory.sender().ok(),
        };
        let (handle, child) = (self.eraser.handle.clone(), erase::child(eraser, &self.eraser));
        self.subscribers.push(SubscriberActor { handle, child });
    }

    pub async fn launch(self, folder: Option<PathBuf>, caches: Arc<Caches>) -> Result<Runtime> {
        let Self {
            services,
            description,
            directory,
            writers,
            subscribers,
            upstreams,
            processes,
            workflows,
            redactors,
            ..
        } = self;
        let workflows: Arc<dyn FollowUps> = Arc::new(workflows);
        services.workflows.get_or_init(|| Arc::downgrade(&workflows));
        let handles = Vec::from_iter(subscribers.iter().map(|it| it.handle.clone()));
        let followers = handles.iter().filter(|it| {
            !it.is_ingestor() && !it.is_eraser() && it.status.kind != SubscriberKind::Process
        });
        let notifiers = Vec::from_iter(followers.map(|it| it.mailbox.notifier.clone()));
        let mut tasks = JoinSet::new();
        if !notifiers.is_empty() {
            tasks.spawn(notify_on_commit(services.log.head.clone(), notifiers));
        }
        let writers = Supervisor::start(writers, &services.backoff).await?;
        services.placement.start(subscribers, caches).await?;

        let (name, log) = (services.name, services.log.clone());
        let feed = Arc::new(LocalFeed {
            name,
            log: log.clone(),
            sources: directory.sources.clone(),
            views: directory.views.iter().map(|(name, view)| (*name, view.port.clone())).collect(),
            followers: Followers::new(services.committer.clone()),
            tracer: Tracer {
                name,
                log,
                upstreams: upstreams.values().map(Arc::downgrade).collect(),
            },
        });
        Ok(Runtime(Arc::new(Running {
            services,
            description,
            folder,
            directory,
            feed,
            subscribers: handles,
            upstreams,
            processes,
            workflows,
            last_ticks: Default::default(),
            can_erase: !redactors.is_empty(),
            erasures_requested: Default::default(),
            writers,
            _tasks: tasks,
        })))
    }
}

async fn notify_on_commit(head: Watched<Head>, notifiers: Vec<Notifier>) {
    loop {
        let seen = head.get();
        notifiers.iter().for_each(Notifier::notify);
        head.until(|head| *head != seen).await;
    }
}

fn blame(block: &str) -> impl FnOnce(Error) -> Error {
    move |error| Error::Setup(format!("{block}: {error}"))
}
