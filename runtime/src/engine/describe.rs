//! What a context is made of, for people and for programs.

use std::fmt::{self, Display};
use std::sync::Arc;
use std::time::Duration;

use futures_util::future::BoxFuture;
use itertools::Itertools;
use parking_lot::Mutex;
use serde::Serialize;
use serde_json::value::RawValue;

use super::context::Context;
use super::source::{Source, Sources};
use super::status::SubscriberKind;
use crate::model::aggregate::Target;
use crate::model::error::{Result, guarded};
use crate::model::needs::{Host, Needs};
use crate::model::reader::{Freshness, Reader, ViewPort};
use crate::model::scan::{Page, Scan};
use crate::model::sender::{CommandPort, Reply, Request, Sender};
use crate::model::shape::Shape;
use crate::model::view::View;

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

/// The views that a block reads, and the aggregates that it sends commands to.
#[derive(Debug, Clone, Default, Serialize)]
pub(crate) struct Uses {
    pub reads: Vec<&'static str>,
    pub sends: Vec<&'static str>,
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
            }
        });
        let views = self.views.iter().map(|plan| ViewOutline {
            name: plan.name,
            row: plan.shape.clone(),
            indexes: plan.indexes.iter().map(|index| index.name).collect(),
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
        let outlets = self.outlets.iter().map(|plan| {
            let follows = names(&Sources(
                plan.sources(&self.sources)?.into_iter().flat_map(|it| it.0).collect(),
            ));
            let (name, kind, uses) = (plan.name, plan.kind, Uses::default());
            Ok(ReactionOutline { name, kind, follows, every: None, uses })
        });
        Ok(Description {
            context: self.name,
            aggregates: aggregates.collect(),
            views: views.collect(),
            reactions: reactions.chain(processes).chain(outlets).collect::<Result<_>>()?,
        })
    }
}

impl Display for Description {
    fn fmt(&self, out: &mut fmt::Formatter) -> fmt::Result {
        writeln!(out, "# {}\n\n```mermaid\nflowchart LR", self.context)?;
        self.arrows().iter().try_for_each(|arrow| writeln!(out, "    {arrow}"))?;
        writeln!(out, "```")?;
        for AggregateOutline { name, commands, events, handler, .. } in &self.aggregates {
            writeln!(out, "\n## Aggregate `{name}`")?;
            if let Some(Uses { reads, sends }) = handler {
                writeln!(
                    out,
                    "\nIt has a command handler.{}",
                    sentences([("reads", reads), ("sends to", sends)])
                )?;
            }
            for (title, shape) in [("Commands", commands), ("Events", events)] {
                writeln!(out, "\n{title}:\n")?;
                match shape {
                    Shape::Enum(_) => shape.variants().try_for_each(|(name, data)| match data {
                        Shape::Null => writeln!(out, "- `{name}`"),
                        data => writeln!(out, "- `{name} {data}`"),
                    })?,
                    other => writeln!(out, "- `{other}`")?,
                }
            }
        }
        for ViewOutline { name, row, indexes, follows } in &self.views {
            let (follows, indexes) =
                (sentences([("follows", follows)]), sentences([("is indexed by", indexes)]));
            writeln!(out, "\n## View `{name}`\n\nA row is `{row}`.{follows}{indexes}")?;
        }
        for ReactionOutline { name, kind, follows, every, uses } in &self.reactions {
            let every =
                every.map(|every| format!("It runs every {}.", humantime::format_duration(every)));
            let uses = sentences([("reads", &uses.reads), ("sends to", &uses.sends)]);
            let text =
                format!("{}{}{uses}", every.unwrap_or_default(), sentences([("follows", follows)]));
            writeln!(out, "\n## The {kind} `{name}`\n\n{}", text.trim_start())?;
        }
        Ok(())
    }
}

/// Such as " It reads `a`, `b`."
fn sentences<T: Display, const N: usize>(parts: [(&str, &Vec<T>); N]) -> String {
    let said = parts.into_iter().filter(|(_, names)| !names.is_empty());
    said.map(|(verb, names)| format!(" It {verb} `{}`.", names.iter().format("`, `"))).collect()
}

impl Description {
    fn arrows(&self) -> Vec<String> {
        // Nodes are numbered, because a name may be one of Mermaid's keywords.
        let mut nodes = Vec::new();
        let mut node = |label: String| match nodes.iter().position(|known| *known == label) {
            Some(number) => format!("n{number}"),
            None => {
                nodes.push(label.clone());
                format!("n{}{label}", nodes.len() - 1)
            }
        };
        let aggregate = |name: &str| format!("[\"{name}\"]");
        let view = |name: &str| format!("[(\"{name}\")]");
        let mut lines: Vec<_> =
            self.aggregates.iter().map(|one| node(aggregate(one.name))).collect();
        let mut arrow = |from, kind, to| lines.push(format!("{} {kind} {}", node(from), node(to)));
        for ViewOutline { name, follows, .. } in &self.views {
            follows.iter().for_each(|source| arrow(aggregate(source), "-->", view(name)));
        }
        for ReactionOutline { name, kind, follows, uses, .. } in &self.reactions {
            let it = || format!("([\"{kind} {name}\"])");
            follows.iter().for_each(|source| arrow(aggregate(source), "-->", it()));
            uses.reads.iter().for_each(|name| arrow(view(name), "-.->", it()));
            uses.sends.iter().for_each(|name| arrow(it(), "==>", aggregate(name)));
        }
        for AggregateOutline { name, handler, .. } in &self.aggregates {
            let reads = handler.iter().flat_map(|uses| &uses.reads);
            reads.for_each(|read| arrow(view(read), "-.->", aggregate(name)));
        }
        lines
    }
}

impl Uses {
    /// What a block uses that has the needs `N` and answers with commands for `A`.
    pub fn of<N: Needs, A: Target>() -> Self {
        let spy = Spy::default();
        let _it_only_has_to_ask = N::resolve(&spy);
        let mut uses = spy.0.into_inner();
        uses.sends.extend(Some(A::AGGREGATE).filter(|name| !name.is_empty()));
        uses
    }
}

/// Notes what it is asked for. What it gives is never used.
#[derive(Default)]
struct Spy(Mutex<Uses>);

impl Host for Spy {
    fn sender<A: Target>(&self) -> Result<Sender<A>> {
        self.0.lock().sends.push(A::AGGREGATE);
        Ok(Sender(Arc::new(Self::default())))
    }

    fn reader<V: View>(&self) -> Result<Reader<V>> {
        self.0.lock().reads.push(V::NAME);
        Ok(Reader::new(Arc::new(Self::default())))
    }
}

impl<C> CommandPort<C> for Spy {
    fn send(&self, _: Request<C>) -> BoxFuture<'_, Result<Reply>> {
        Box::pin(std::future::pending())
    }

    fn send_batch(&self, _: Vec<Request<C>>) -> BoxFuture<'_, Vec<Result<Reply>>> {
        Box::pin(std::future::pending())
    }
}

impl ViewPort for Spy {
    fn get(&self, _: &str, _: Freshness) -> BoxFuture<'_, Result<Option<Vec<u8>>>> {
        Box::pin(std::future::pending())
    }

    fn scan(&self, _: Scan, _: Freshness) -> BoxFuture<'_, Result<Page<Box<RawValue>>>> {
        Box::pin(std::future::pending())
    }
}
