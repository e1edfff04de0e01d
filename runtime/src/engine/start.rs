//! From a context's description to running actors.

use std::collections::BTreeMap;
use std::path::PathBuf;
use std::sync::Arc;

use tokio::task::JoinSet;

use super::actor::{Bell, Child, Mailbox, Supervisor};
use super::aggregate::{Loader, snapshot_table};
use super::clock::{self, Clock};
use super::committer::Committer;
use super::context::{AggregatePlan, Context, ProcessPlan, ReactionPlan};
use super::core::Core;
use super::describe::Description;
use super::directory::Directory;
use super::drift;
use super::feed::LocalFeed;
use super::reaction::{Progress, Reaction};
use super::runtime::{Running, Runtime, Scheduled};
use super::source::Sources;
use super::status::{Gauge, SubscriberKind};
use super::upstream::Upstream;
use super::view::{ServedView, ViewPlan};
use crate::model::error::{Error, Result};
use crate::store::record::{Head, Record};
use crate::store::threads::Threads;
use crate::store::{Log, Place, Store, codec};

impl Context {
    /// Opens `store`, checks the wiring, and starts every block. Call it inside a tokio runtime.
    pub async fn start(mut self, store: Store) -> Result<Runtime> {
        self.check()?;
        let (name, threads, run) = (self.name, store.threads(), store.draw()?);
        let folder = if let Place::Folder(path) = &store.0 { Some(path.clone()) } else { None };
        let log = threads.run(move || store.open(name)).await?;
        let opened = log.clone();
        match threads.run(move || self.assemble(opened, threads, run)).await {
            Ok(assembly) => assembly.launch(folder).await,
            Err(error) => {
                threads.run(move || log.close(false)).await?;
                Err(error)
            }
        }
    }

    /// The mistakes that show without a store.
    pub(crate) fn check(&mut self) -> Result {
        if !self.mistakes.is_empty() {
            return Err(self.mistakes.swap_remove(0));
        }
        self.settings.check()?;
        self.upcasters.drain(..).try_for_each(|upcaster| self.sources.add_upcaster(upcaster))?;
        self.sources.check_local_contracts()?;
        self.views.iter_mut().try_for_each(|view| view.wire(&self.sources))
    }

    fn assemble(self, log: Arc<dyn Log>, threads: Threads, run: u64) -> Result<Assembly> {
        let stored_clock = log.note(clock::NOTE)?.as_deref().map(codec::decode).transpose()?;
        let clock = Clock::resume(stored_clock, self.settings.test_clock)?;
        let (objections, shapes) = self.sources.check_drift(&*log)?;
        if !objections.is_empty() {
            return Err(drift::refusal(&objections));
        }
        let (roll, description) = (self.roll_call(&*log)?, self.outline()?);
        if !roll.objections.is_empty() {
            return Err(Error::Setup(roll.objections.join("\n")));
        }
        let Self { name, settings, interference, .. } = self;
        let core =
            Arc::new(Core::new(name, settings, log.clone(), threads, run, clock, interference));

        let mut assembly = Assembly::new(core.clone(), description, self.sources, self.aggregates)?;
        assembly.registrations.extend(roll.erasures.into_iter().chain(shapes));
        self.views.into_iter().try_for_each(|plan| assembly.add_view(plan))?;
        assembly.add_writers()?;
        let is_new = stored_clock.is_none();
        self.reactions.into_iter().try_for_each(|plan| assembly.add_reaction(plan, is_new))?;
        self.processes.into_iter().try_for_each(|plan| assembly.add_process(plan))?;
        assembly.add_upstreams();

        if is_new {
            assembly.registrations.push(Clock::note(core.clock.test_time()));
        }
        log.append(&mut [std::mem::take(&mut assembly.registrations)])?;
        let mut tables = vec![snapshot_table(&*log)];
        tables.extend(assembly.directory.views.values().flat_map(|view| view.table_names()));
        log.keep_tables(&|name| tables.iter().any(|table| table == name))?;
        Ok(assembly)
    }
}

struct Assembly {
    description: Description,
    directory: Directory,
    /// The committer, shards and handlers. They stop last.
    writers: Vec<Child>,
    subscribers: Vec<Child>,
    gauges: Vec<Arc<Gauge>>,
    /// Rung after each commit.
    bells: Vec<Bell>,
    reactions: BTreeMap<&'static str, Arc<Reaction>>,
    upstreams: BTreeMap<&'static str, Arc<Upstream>>,
    processes: Vec<Scheduled>,
    /// Durable before anything is served, so that no event can slip in ahead of them.
    registrations: Vec<Record>,
}

impl Assembly {
    fn new(
        core: Arc<Core>,
        description: Description,
        sources: Sources,
        aggregates: Vec<AggregatePlan>,
    ) -> Result<Self> {
        let snapshots = core.log.table(&snapshot_table(&*core.log))?;
        let host = |plan: AggregatePlan| {
            let source = Arc::new(sources.own(plan.name)?.clone());
            let loader = Loader { core: core.clone(), snapshots: snapshots.clone(), source };
            Some((plan.name, (plan.host)(loader)))
        };
        let aggregates = aggregates.into_iter().filter_map(host).collect();
        let directory = Directory { core, sources, aggregates, views: BTreeMap::new() };
        let (writers, subscribers, gauges, bells, reactions, upstreams, processes, registrations) =
            Default::default();
        Ok(Self {
            description,
            directory,
            writers,
            subscribers,
            gauges,
            bells,
            reactions,
            upstreams,
            processes,
            registrations,
        })
    }

    fn add_view(&mut self, plan: ViewPlan) -> Result {
        let view = Arc::new(ServedView::open(self.directory.core.clone(), plan)?);
        self.add_subscriber(view.child(), &view.gauge, Some(view.mailbox.bell.clone()));
        self.directory.views.insert(view.plan.name, view);
        Ok(())
    }

    fn add_writers(&mut self) -> Result {
        self.writers.push(Committer::child(&self.directory.core));
        for (name, aggregate) in &self.directory.aggregates {
            let children = aggregate.children(&self.directory);
            self.writers.extend(children.map_err(blame(&format!("the handler of `{name}`")))?);
        }
        Ok(())
    }

    fn add_reaction(&mut self, plan: ReactionPlan, store_is_new: bool) -> Result {
        let (core, key) = (self.directory.core.clone(), Progress::key(plan.name));
        let progress = match core.log.note(&key)? {
            Some(stored) => codec::decode(&stored)?,
            None => {
                let now = Progress {
                    offset: core.head().offset,
                    since: Some(core.clock.now().as_microsecond()),
                };
                let progress =
                    if store_is_new || plan.takes_history { Progress::default() } else { now };
                self.registrations.push(Record::note(key, &progress));
                progress
            }
        };
        let gauge =
            Gauge::new(plan.name, plan.kind, Some(Head { offset: progress.offset, position: 0 }));
        // Until it has started, nobody knows whether it has dead letters to redrive.
        gauge.reading.update(|reading| reading.backlog = 1);
        let react = (plan.wire)(&self.directory).map_err(blame(&gauge.title()))?;
        let reaction = Arc::new(Reaction { core, react, gauge, mailbox: Mailbox::default() });
        self.add_subscriber(reaction.child(), &reaction.gauge, Some(reaction.mailbox.bell.clone()));
        self.reactions.insert(plan.name, reaction);
        Ok(())
    }

    fn add_process(&mut self, ProcessPlan { name, interval, wire, .. }: ProcessPlan) -> Result {
        let (gauge, mailbox) =
            (Gauge::new(name, SubscriberKind::Process, None), Mailbox::default());
        let run = wire(&self.directory).map_err(blame(&gauge.title()))?;
        let child = super::process::child(&self.directory.core, run, interval, &gauge, &mailbox);
        self.add_subscriber(child, &gauge, None);
        self.processes.push(Scheduled { mailbox, interval, last_tick: None });
        Ok(())
    }

    fn add_upstreams(&mut self) {
        for (context, types) in self.directory.sources.upstreams() {
            let upstream = Upstream::new(context, types);
            self.add_subscriber(upstream.child(&self.directory.core), &upstream.gauge, None);
            self.upstreams.insert(context, upstream);
        }
    }

    fn add_subscriber(&mut self, child: Child, gauge: &Arc<Gauge>, bell: Option<Bell>) {
        self.subscribers.push(child);
        self.gauges.push(gauge.clone());
        self.bells.extend(bell);
    }

    async fn launch(self, folder: Option<PathBuf>) -> Result<Runtime> {
        let Self { description, directory, gauges, bells, reactions, upstreams, .. } = self;
        let core = directory.core.clone();
        let (mut herald, head) = (JoinSet::new(), core.head.clone());
        if !bells.is_empty() {
            herald.spawn(async move {
                loop {
                    let told = head.get();
                    bells.iter().for_each(Bell::ring);
                    head.until(|head| *head != told).await;
                }
            });
        }
        Ok(Runtime(Arc::new(Running {
            writers: Supervisor::start(self.writers, &core.settings).await?,
            subscribers: Supervisor::start(self.subscribers, &core.settings).await?,
            processes: tokio::sync::Mutex::new(self.processes),
            _herald: herald,
            feed: Arc::new(LocalFeed {
                core: core.clone(),
                sources: directory.sources.clone(),
                views: directory.views.clone(),
                upstreams: upstreams.values().map(Arc::downgrade).collect(),
            }),
            folder,
            core,
            description,
            directory,
            gauges,
            reactions,
            upstreams,
        })))
    }
}

fn blame(block: &str) -> impl FnOnce(Error) -> Error {
    move |error| Error::Setup(format!("{block}: {error}"))
}
