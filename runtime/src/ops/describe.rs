//! A context's description as Markdown, with a Mermaid diagram.

use std::fmt::{self, Display};

use itertools::Itertools;

use crate::engine::wiring::description::{AggregateOutline, ReactionOutline, ViewOutline};
use crate::engine::wiring::{Description, Uses};
use crate::schema::shape::Shape;

impl Display for Description {
    fn fmt(&self, out: &mut fmt::Formatter) -> fmt::Result {
        writeln!(out, "# {}\n\n```mermaid\nflowchart LR", self.context)?;
        self.arrows().iter().try_for_each(|arrow| writeln!(out, "    {arrow}"))?;
        writeln!(out, "```")?;
        for AggregateOutline { name, commands, events, handler, involves, reply, .. } in
            &self.aggregates
        {
            writeln!(out, "\n## Aggregate `{name}`")?;
            if !involves.is_empty() {
                writeln!(out, "\nIts commands also decide on `{}`.", involves.join("`, `"))?;
            }
            reply.iter().try_for_each(|reply| writeln!(out, "\nIt replies with `{reply}`."))?;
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
        for AggregateOutline { name, handler, involves, .. } in &self.aggregates {
            let others = involves.iter().filter(|other| *other != name);
            others.for_each(|other| arrow(aggregate(name), "---", aggregate(other)));
            let reads = handler.iter().flat_map(|uses| &uses.reads);
            reads.for_each(|read| arrow(view(read), "-.->", aggregate(name)));
        }
        lines
    }
}
