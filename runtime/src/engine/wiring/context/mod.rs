//! The description of a context: its name and its blocks.

mod aggregates;

use std::any::TypeId;
use std::collections::BTreeSet;
use std::sync::Arc;
use std::time::Duration;

use futures_util::TryFutureExt;
use serde::de::DeserializeOwned;

use super::directory::Supplier;
use super::plans::{AggregatePlan, ProcessPlan, ReactionPlan, WireProcess, WireReaction};
use super::rules::Rules;
use super::uses::Uses;
use crate::engine::domain_calls::FaultInjector;
use crate::engine::erase::Redactors;
use crate::engine::settings::Settings;
use crate::engine::status::SubscriberKind;
use crate::engine::subscribe::original::Original;
use crate::engine::subscribe::reaction::{Effect, Workflow};
#[cfg(feature = "sinks")]
use crate::engine::subscribe::sink::SinkPlan;
use crate::engine::subscribe::view::ViewPlan;
use crate::model::aggregate::{Aggregate, Target};
use crate::model::commands::{Commands, Targets};
use crate::model::effect::Call;
use crate::model::envelope::Envelope;
use crate::model::erasure::{ERASURE, Erased, ErasureEvent};
use crate::model::error::{Error, Failure, Result};
use crate::model::event::{Contract, Event};
use crate::model::imported::{Derive, Imported};
use crate::model::name::is_a_name;
use crate::model::needs::Needs;
use crate::model::process::{Interval, Tick};
use crate::model::publisher::Published;
use crate::model::rows::Rows;
use crate::model::view::View;
use crate::schema::event_type::EventType;
use crate::schema::source::{Source, Sources};
use crate::schema::upcast::Upcaster;

/// A bounded context, block by block. Nothing runs until [`start`](Self::start), which also
/// reports any mistake in the wiring.
///
/// Names are 1 to 64 letters, digits, `-` and `_`. The store knows each block by its name.
#[must_use]
pub struct Context {
    pub(crate) name: &'static str,
    pub(crate) settings: Settings,
    pub(crate) sources: Sources,
    pub(crate) aggregates: Vec<AggregatePlan>,
    pub(crate) views: Vec<ViewPlan>,
    pub(super) reactions: Vec<ReactionPlan>,
    pub(super) processes: Vec<ProcessPlan>,
    #[cfg(feature = "sinks")]
    pub(super) sinks: Vec<SinkPlan>,
    /// Is set on a replica.
    pub(super) original: Option<Original>,
    upcasters: Vec<Upcaster>,
    pub(crate) redactors: Redactors,
    pub(crate) on_import: Vec<(EventType, Derive)>,
    pub(super) rules: Rules,
    pub(super) retired: Vec<&'static str>,
    pub(crate) faults: Option<Arc<dyn FaultInjector>>,
    names: BTreeSet<(&'static str, &'static str)>,
    projections: BTreeSet<(&'static str, TypeId)>,
    mistakes: Vec<Error>,
}

impl Context {
    /// A context with no blocks yet.
    pub fn new(name: &'static str) -> Self {
        let mut context = Self {
            name,
            settings: Settings::default(),
            sources: Sources::default(),
            aggregates: Vec::new(),
            views: Vec::new(),
            reactions: Vec::new(),
            processes: Vec::new(),
            #[cfg(feature = "sinks")]
            sinks: Vec::new(),
            original: None,
            upcasters: Vec::new(),
            redactors: Redactors::default(),
            on_import: Vec::new(),
            rules: Rules::default(),
            retired: Vec::new(),
            faults: None,
            names: BTreeSet::new(),
            projections: BTreeSet::new(),
            mistakes: Vec::new(),
        };
        context.take_name("context", name);
        context
    }

    /// Replaces the default settings.
    pub fn settings(self, settings: Settings) -> Self {
        Self { settings, ..self }
    }

    /// Lets workflows, effects and projections read the contract `E`. If it is another context's,
    /// its events are copied from there once that context is connected.
    pub fn subscribe<E: Contract>(mut self) -> Self {
        self.add_source(Source::contract::<E>(self.name));
        self
    }

    /// Lets processes publish `E` through a [`Publisher`](crate::Publisher).
    pub fn publishes<E: Contract>(mut self) -> Self {
        if E::CONTEXT != self.name {
            let event = EventType::of::<E>().name;
            self.mistake(format!(
                "`{event}` belongs to `{}`, so `{}` cannot publish it",
                E::CONTEXT,
                self.name
            ));
        }
        self.aggregate(Published::<E>::default())
    }

    /// Adds a function that keeps the view `V` from events `E`. A view may have several, for
    /// different aggregates and contexts; they see their events in the order of the log.
    pub fn projection<E: Event, V: View>(
        mut self,
        project: impl Fn(&Envelope<E>, &mut Rows<V>) -> Result + Send + Sync + 'static,
    ) -> Self {
        self.take_projection(V::NAME, function_id(&project));
        let known = self.views.iter().position(|view| view.row == TypeId::of::<V>());
        let number = known.unwrap_or_else(|| {
            self.take_name("view", V::NAME);
            let mut indexes = BTreeSet::new();
            if let Some(bad) =
                V::INDEXES.iter().find(|i| !is_a_name(i.name) || !indexes.insert(i.name))
            {
                self.mistake(format!("the view `{}` cannot have an index {:?}", V::NAME, bad.name));
            }
            self.views.push(ViewPlan::new::<V>());
            self.views.len() - 1
        });
        self.views[number].add(project);
        self
    }

    /// Adds a workflow: a pure function from an event to commands.
    pub fn workflow<E: Event, A: Target, Also: Targets>(
        self,
        name: &'static str,
        answer: impl Fn(&Envelope<E>) -> Commands<A, Also> + Send + Sync + 'static,
    ) -> Self {
        let wire: WireReaction = Box::new(move |wiring| {
            let dispatcher = wiring.dispatcher::<A, Also>(name)?;
            let answer = move |event: &Envelope<E>| answer(event).steps;
            Ok(Arc::new(Workflow::new(answer, wiring.sources, dispatcher)))
        });
        self.react::<E>(name, SubscriberKind::Workflow, Uses::of::<()>().and::<A, Also>(), wire)
    }

    /// Adds an effect: a function that acts on the world through `service` when an event is
    /// committed, and answers with commands.
    ///
    /// A failure is retried with back-off, and then becomes a dead letter. To have an outage
    /// waited out for as long as it lasts, fail with [`Error::Unavailable`]. To have no retry, fail
    /// with [`Error::Permanent`].
    pub fn effect<S, E: Event, N: Needs, A: Target, Also: Targets, Fut>(
        self,
        name: &'static str,
        service: S,
        act: impl Fn(S, Call<E, N>) -> Fut + Send + Sync + 'static,
    ) -> Self
    where
        S: Clone + Send + Sync + 'static,
        Fut: Future<Output = Result<Commands<A, Also>, Failure>> + Send + 'static,
    {
        let wire: WireReaction = Box::new(move |wiring| {
            let supplier = Supplier::new(wiring.directory, None)?;
            let dispatcher = wiring.dispatcher::<A, Also>(name)?;
            let act = move |event, key| {
                let call = |needs| act(service.clone(), Call { event, key, needs });
                supplier.call(|needs| call(needs).map_ok(|commands| commands.steps))
            };
            let (act, sources, setup) = (Box::new(act), wiring.sources, wiring.setup);
            Ok(Arc::new(Effect { act, sources, dispatcher, setup }))
        });
        self.react::<E>(name, SubscriberKind::Effect, Uses::of::<N>().and::<A, Also>(), wire)
    }

    /// Makes the workflow or effect that was added last start from the first event, even in a
    /// store that has some. Without this, one that is new to a store starts at its head.
    pub fn with_history(mut self) -> Self {
        match self.reactions.last_mut() {
            Some(reaction) => reaction.takes_history = true,
            None => self.mistake("`with_history` must follow a workflow or an effect".into()),
        }
        self
    }

    /// Lets each call of the effect that was added last take up to `timeout`, in place of
    /// [`Settings::call_timeout`].
    pub fn with_timeout(mut self, timeout: Duration) -> Self {
        match self.reactions.last_mut().filter(|last| last.kind == SubscriberKind::Effect) {
            Some(effect) => effect.timeout = Some(timeout),
            None => self.mistake("`with_timeout` must follow an effect".into()),
        }
        self
    }

    /// Says that the workflow or effect `name` is gone for good. The store forgets it, with any
    /// backlog and dead letters, and after that this line can go too.
    pub fn retired(mut self, name: &'static str) -> Self {
        self.take_name("workflow or effect", name);
        self.retired.push(name);
        self
    }

    /// Reads stored events of type `kind` and `version` through `upcast`, which takes their fields
    /// and gives today's events: one to rename or reshape, several to split, none to drop.
    ///
    /// Every type starts at version 1. Adding an upcaster moves it on to the next.
    pub fn upcast<Old: DeserializeOwned + 'static, Now: IntoIterator<Item: Event>>(
        mut self,
        kind: &'static str,
        version: u32,
        upcast: impl Fn(Old) -> Now + Send + Sync + 'static,
    ) -> Self {
        self.upcasters.push(Upcaster::new(kind, version, upcast));
        self
    }

    /// Says what [`erase`](crate::Runtime::erase) leaves of events `E`: an aggregate's own enum, or
    /// another context's contract. `redact` is given every event, and blanks what is personal to a
    /// subject that [`Erased::has`]. It must keep the event's type, and all that decisions rest on.
    pub fn redact<E: Event>(
        mut self,
        redact: impl Fn(&mut Envelope<E>, &Erased) + Send + Sync + 'static,
    ) -> Self {
        self.redactors.add(redact);
        self
    }

    /// Says that the ids of `A` are those of users. Erasing one then also blanks the metadata and the
    /// stored replies of every command that this user has sent.
    pub fn users_are<A: Aggregate>(mut self) -> Self {
        self.redactors.user_types.push(A::NAME);
        self
    }

    /// Says which claims and unique values the [imported](Self::import) events of an aggregate stand
    /// for. No command has run to take them.
    pub fn on_import<E: Event>(
        mut self,
        derive: impl Fn(&Envelope<E>, &mut Imported) + Send + Sync + 'static,
    ) -> Self {
        let derive: Derive =
            Box::new(move |event, imported| event.open().map(|it| derive(&it, imported)));
        self.on_import.push((EventType::of::<E>(), derive));
        self
    }

    /// Adds a process: a function that runs at start-up and then on a timer, with its [`Needs`]. It
    /// runs in the default tenant, and in each other that has rows in a view that it reads.
    pub fn process<N: Needs, Fut>(
        mut self,
        name: &'static str,
        interval: impl Into<Interval>,
        run: impl Fn(Tick, N) -> Fut + Send + Sync + 'static,
    ) -> Self
    where
        Fut: Future<Output = Result<(), Failure>> + Send + 'static,
    {
        self.take_name("process", name);
        let wire: WireProcess = Box::new(move |directory, preconditions| {
            let supplier = Supplier::new(directory, Some(preconditions))?;
            Ok(Box::new(move |tick| supplier.call(|needs| run(tick, needs))))
        });
        match interval.into().0 {
            Ok(interval) => {
                self.processes.push(ProcessPlan { name, interval, uses: Uses::of::<N>(), wire })
            }
            Err(cause) => self.mistake(format!("the process `{name}`: {cause}")),
        }
        self
    }

    /// Makes it a read-only replica of `original`, with views of its own. It refuses commands, and
    /// runs no workflow, effect, process, relay or SQL view. Start it on a new store, or on a
    /// replica's.
    pub fn follow(mut self, original: impl Into<Original>) -> Self {
        self.original = Some(original.into());
        self
    }

    #[cfg(feature = "sinks")]
    pub(crate) fn sink(mut self, plan: SinkPlan) -> Self {
        self.take_name(
            if plan.kind == SubscriberKind::Relay { "relay" } else { "view" },
            plan.name,
        );
        self.sinks.push(plan);
        self
    }

    /// Finds the mistakes that show without a store, and completes the plans.
    pub(crate) fn check(&mut self) -> Result {
        self.add_involved();
        self.add_source(Source::own::<ErasureEvent>(ERASURE));
        if !self.mistakes.is_empty() {
            return Err(self.mistakes.swap_remove(0));
        }
        self.settings.check()?;
        if self.original.is_some() {
            self.reactions.clear();
            self.processes.clear();
            self.redactors = Redactors::default();
            #[cfg(feature = "sinks")]
            self.sinks.clear();
        }
        self.upcasters.drain(..).try_for_each(|upcaster| self.sources.add_upcaster(upcaster))?;
        self.sources.check_local_contracts()?;
        self.redactors.wire(&self.sources)?;
        let is_own =
            |event: EventType| self.sources.0.iter().any(|it| it.event == event && !it.is_contract);
        if let Some((event, _)) = self.on_import.iter().find(|it| !is_own(it.0)) {
            let name = event.name;
            return Err(Error::Setup(format!(
                "`on_import` takes `{name}`, which no aggregate here emits"
            )));
        }
        self.rules.apply(&self.aggregates, &mut self.views)?;
        self.views.iter_mut().try_for_each(|view| view.wire(&self.sources))
    }

    pub(crate) fn is_single_tenant(&self) -> bool {
        self.rules.is_single_tenant
    }

    fn react<E: Event>(
        mut self,
        name: &'static str,
        kind: SubscriberKind,
        uses: Uses,
        wire: WireReaction,
    ) -> Self {
        self.take_name("workflow or effect", name);
        self.reactions.push(ReactionPlan {
            name,
            kind,
            event: EventType::of::<E>(),
            takes_history: false,
            timeout: None,
            uses,
            wire,
        });
        self
    }

    fn add_source(&mut self, source: Result<Source>) {
        match source {
            Ok(source) => self.sources.0.push(source),
            Err(mistake) => self.mistakes.push(mistake),
        }
    }

    fn take_name(&mut self, kind: &'static str, name: &'static str) {
        if !is_a_name(name) {
            self.mistake(format!(
                "the {kind} {name:?} needs a name of 1 to 64 letters, digits, `-` and `_`"
            ));
        } else if !self.names.insert((kind, name)) {
            self.mistake(format!("more than one {kind} is named `{name}`"));
        }
    }

    pub(crate) fn take_projection(&mut self, view: &'static str, function: Option<TypeId>) {
        if function.is_some_and(|function| !self.projections.insert((view, function))) {
            self.mistake(format!(
                "the view `{view}` has the same projection twice, which would count each event twice"
            ));
        }
    }

    pub(crate) fn mistake(&mut self, message: String) {
        self.mistakes.push(Error::Setup(message));
    }
}

/// What tells a function from others, unless it has captured values that may differ.
pub(crate) fn function_id<F: 'static>(_: &F) -> Option<TypeId> {
    (size_of::<F>() == 0).then(TypeId::of::<F>)
}
