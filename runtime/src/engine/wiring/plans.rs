//! The blocks of a context before it starts.

use std::any::TypeId;
use std::sync::Arc;
use std::time::Duration;

use super::directory::Directory;
use super::host::{Hosted, Hosting};
use super::uses::Uses;
use crate::engine::command::{PreconditionSource, ReplayState};
use crate::engine::process::Run;
use crate::engine::status::SubscriberKind;
use crate::engine::subscribe::reaction::{Dispatcher, EffectSetup, React};
use crate::model::aggregate::Target;
use crate::model::commands::Targets;
use crate::model::error::Result;
use crate::model::hash::fingerprint;
use crate::schema::event_type::EventType;
use crate::schema::shape::Shape;
use crate::schema::source::Sources;

type HostAggregate = Box<dyn FnOnce(Hosting) -> Hosted + Send>;
pub type WireReaction = Box<dyn FnOnce(ReactionWiring) -> Result<Arc<dyn React>> + Send>;
pub type WireProcess = Box<dyn FnOnce(&Directory, PreconditionSource) -> Result<Run> + Send>;

pub struct AggregatePlan {
    pub name: &'static str,
    pub host: HostAggregate,
    /// The type of the commands that senders give it.
    pub command: TypeId,
    pub involves: &'static [&'static str],
    pub reply: Option<fn() -> Shape>,
    pub replay_state: ReplayState,
    pub commands: fn() -> Shape,
    pub state: fn() -> Shape,
    pub snapshot_version: Option<u32>,
    /// Whether this JSON is a command that only the context may send.
    pub is_internal: fn(serde_json::Value) -> bool,
    pub handler: Option<Uses>,
}

impl AggregatePlan {
    /// What names the type's snapshots in every build, if its state declares a version.
    pub fn snapshot_label(&self) -> Result<Option<String>> {
        let label = |version| {
            Ok(format!("{}.{:016x}", self.name, fingerprint(&(version, (self.state)()))?))
        };
        self.snapshot_version.map(label).transpose()
    }
}

pub struct ReactionPlan {
    pub name: &'static str,
    pub kind: SubscriberKind,
    pub event: EventType,
    pub takes_history: bool,
    pub uses: Uses,
    /// Replaces the setting `call_timeout`.
    pub timeout: Option<Duration>,
    pub wire: WireReaction,
}

pub struct ProcessPlan {
    pub name: &'static str,
    pub interval: Duration,
    pub uses: Uses,
    pub wire: WireProcess,
}

/// What a workflow or an effect is made from.
pub struct ReactionWiring<'a> {
    pub directory: &'a Directory,
    pub sources: Sources,
    /// Only an effect uses it.
    pub setup: EffectSetup,
}

impl ReactionWiring<'_> {
    pub fn dispatcher<A: Target, Also: Targets>(
        &self,
        reaction: &'static str,
    ) -> Result<Dispatcher<A>> {
        let bus = (!A::AGGREGATE.is_empty()).then(|| self.directory.bus::<A>());
        Also::check(self.directory)?;
        let mut others = self.directory.aggregates.clone();
        others.retain(|name, _| Also::NAMES.contains(name));
        Ok(Dispatcher::new(reaction, bus.transpose()?, others))
    }
}
