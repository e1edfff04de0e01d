//! What a context is made of, for people and for programs.

use std::time::Duration;

use itertools::Itertools;
use serde::Serialize;

use super::{Context, Uses};
use crate::engine::status::SubscriberKind;
use crate::model::error::{Result, guarded};
use crate::schema::shape::Shape;
use crate::schema::source::{Source, Sources};

/// A context's commands, events, views and reactions. It displays as Markdown with a Mermaid
/// diagram, and serializes as JSON.
#[derive(Debug, Clone, Serialize)]
pub struct Description {
    pub(crate) context: &'static str,
    pub(crate) aggregates: Vec<AggregateOutline>,
    pub(crate) views: Vec<ViewOutline>,
    /// Workflows, effects, processes, relays and SQL views.
    pub(crate) reactions: Vec<ReactionOutline>,
}

#[derive(Debug, Clone, Serialize)]
pub(crate) struct AggregateOutline {
    pub name: &'static str,
    pub commands: Shape,
    pub events: Shape,
    pub state: Shape,
    /// The commands of which an example is internal.
    pub internal: Vec<String>,
    pub handler: Option<Uses>,
    /// The types of the other aggregates that its commands may decide on.
    #[serde(skip_serializing_if = "<[_]>::is_empty")]
    pub involves: &'static [&'static str],
    #[serde(skip_serializing_if = "Option::is_none")]
    pub reply: Option<Shape>,
}

#[derive(Debug, Clone, Serialize)]
pub(crate) struct ViewOutline {
    pub name: &'static str,
    pub row: Shape,
    pub indexes: Vec<&'static str>,
    /// Aggregates, as `name` or `context.name`.
    pub follows: Vec<String>,
}

#[derive(Debug, Clone, Serialize)]
pub(crate) struct ReactionOutline {
    pub name: &'static str,
    pub kind: SubscriberKind,
    pub follows: Vec<String>,
    #[serde(with = "humantime_serde")]
    pub every: Option<Duration>,
    #[serde(flatten)]
    pub uses: Uses,
}

impl Context {
    /// What this context is made of, or the first mistake in its wiring that shows without a store.
    pub fn describe(mut self) -> Result<Description> {
        self.check()?;
        self.outline()
    }

    pub(super) fn outline(&self) -> Result<Description> {
        let names = |sources: &Sources| sources.0.iter().map(Source::name).unique().collect();
        let aggregates = self.aggregates.iter().map(|plan| {
            let commands = (plan.commands)();
            let is_internal = |(name, data): &(&str, &Shape)| {
                guarded(|| (plan.is_internal)(serde_json::json!({*name: data.example()})))
                    == Ok(true)
            };
            let internal = commands.variants().filter(is_internal).map(|it| it.0.into()).collect();
            AggregateOutline {
                name: plan.name,
                commands,
                internal,
                state: (plan.state)(),
                events: self.sources.own(plan.name).map_or(Shape::Any, |own| (own.shape)()),
                handler: plan.handler.clone(),
                involves: plan.involves,
                reply: plan.reply.map(|shape| shape()),
            }
        });
        let views = self.views.iter().map(|plan| ViewOutline {
            name: plan.name,
            row: plan.shape.clone(),
            indexes: plan.indexes.all.iter().map(|index| index.name).collect(),
            follows: names(&plan.sources()),
        });
        let reactions = self.reactions.iter().map(|plan| {
            let (name, kind, uses) = (plan.name, plan.kind, plan.uses.clone());
            let follows = names(&self.sources.of(plan.event, &format!("the {kind} `{name}`"))?);
            Ok(ReactionOutline { name, kind, follows, every: None, uses })
        });
        let processes = self.processes.iter().map(|plan| {
            let (kind, every, uses) =
                (SubscriberKind::Process, Some(plan.interval), plan.uses.clone());
            Ok(ReactionOutline { name: plan.name, kind, follows: vec![], every, uses })
        });
        let reactions = reactions.chain(processes);
        #[cfg(feature = "sinks")]
        let reactions = reactions.chain(self.sinks.iter().map(|plan| {
            let follows = names(&Sources::joined(&plan.sources(&self.sources)?));
            let (name, kind, uses) = (plan.name, plan.kind, Uses::default());
            Ok(ReactionOutline { name, kind, follows, every: None, uses })
        }));
        Ok(Description {
            context: self.name,
            aggregates: aggregates.collect(),
            views: views.collect(),
            reactions: reactions.collect::<Result<_>>()?,
        })
    }
}
