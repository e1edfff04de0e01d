//! One build of a view, in a table named `view.NAME.NUMBER.FINGERPRINT`. After an erasure
//! its round follows.

use std::sync::Arc;

use itertools::Itertools;
use serde::{Deserialize, Serialize};

use super::ViewPlan;
use crate::engine::log::erasures::{Round, Rounds};
use crate::model::error::Result;
use crate::model::json;
use crate::schema::shape::Shape;
use crate::store::{DerivedTable, Storage};

/// The key of the [`Layout`], which is written once the table has caught up with the log for the
/// first time.
const COMPLETE: &[u8] = b"a";

/// What a later program needs to know in order to serve a table that it did not write.
#[derive(Clone, Serialize, Deserialize)]
pub struct Layout {
    pub row: Shape,
    pub indexes: Vec<String>,
}

#[derive(Clone)]
pub struct Generation {
    pub name: String,
    number: u64,
    /// Whether this program updates the table, which needs a matching fingerprint. If not, the rows
    /// stay as they were left.
    pub is_ours: bool,
    /// The last round of erasure that had changed its events when it was begun.
    pub round: Round,
    pub layout: Option<Layout>,
    pub table: Arc<dyn DerivedTable>,
}

impl Generation {
    /// The generation to serve, and the one to build beside it, if any.
    pub fn find(log: &dyn Storage, plan: &ViewPlan) -> Result<(Self, Option<Self>)> {
        let all = Self::stored(log, plan)?;
        // During a rollout, each program has a table of its own.
        let complete =
            all.iter().filter(|it| it.layout.is_some()).max_by_key(|it| (it.is_ours, it.number));
        let is_later =
            |it: &&Self| complete.is_none_or(|served| !served.is_ours || it.number > served.number);
        let begun = all.iter().rfind(|it| it.is_ours).filter(is_later).cloned();
        Ok(match (complete.cloned(), begun) {
            (Some(served), None) if !served.is_ours => (served, Some(Self::next(log, plan)?)),
            (Some(served), begun) => (served, begun),
            (None, Some(begun)) => (begun, None),
            (None, None) => (Self::next(log, plan)?, None),
        })
    }

    /// The generations that the store has, oldest first.
    pub fn stored(log: &dyn Storage, plan: &ViewPlan) -> Result<Vec<Self>> {
        let named = log.tables()?.into_iter().filter_map(|name| Some((parse(&name, plan)?, name)));
        named.sorted().map(|(parts, name)| Self::open(log, name, parts)).collect()
    }

    /// Creates an empty generation.
    pub fn next(log: &dyn Storage, plan: &ViewPlan) -> Result<Self> {
        let number = Self::stored(log, plan)?.last().map_or(1, |last| last.number + 1);
        let round = Rounds::read(log)?.of(&plan.sources());
        let suffix = if round == 0 { String::new() } else { format!(".{round}") };
        let name = format!("view.{}.{number}.{}{suffix}", plan.name, plan.fingerprint);
        Self::open(log, name, (number, true, round))
    }

    /// Whether `table` has the rows of this `plan`. It is `None` if it is not of that view at all.
    pub fn is_ours(table: &str, plan: &ViewPlan) -> Option<bool> {
        parse(table, plan).map(|(_, is_ours, _)| is_ours)
    }

    /// Whether `table` is of this `plan`, and holds nothing that the `rounds` have erased.
    pub fn is_current(table: &str, plan: &ViewPlan, rounds: &Rounds) -> bool {
        parse(table, plan)
            .is_some_and(|(_, is_ours, round)| is_ours && round >= rounds.of(&plan.sources()))
    }

    /// Records that the generation has caught up with the log.
    pub fn complete(&mut self, plan: &ViewPlan) -> Result {
        let indexes = plan.index_labels();
        let layout = Layout { row: plan.shape.clone(), indexes };
        self.table.write(vec![(COMPLETE.into(), Some(json::write(&layout)?.into()))], 0)?;
        self.layout = Some(layout);
        Ok(())
    }

    fn open(log: &dyn Storage, name: String, (number, is_ours, round): Parts) -> Result<Self> {
        let table = log.table(&name)?;
        let layout = table.get(COMPLETE)?.and_then(|stored| json::read(&stored).ok());
        Ok(Self { name, number, is_ours, round, layout, table })
    }
}

/// A table's number, whether it has the plan's fingerprint, and its round.
type Parts = (u64, bool, Round);

fn parse(table: &str, plan: &ViewPlan) -> Option<Parts> {
    let mut parts =
        table.strip_prefix("view.")?.strip_prefix(plan.name)?.strip_prefix('.')?.split('.');
    let (number, is_ours) = (parts.next()?.parse().ok()?, parts.next()? == plan.fingerprint);
    Some((number, is_ours, parts.next().map_or(Ok(0), str::parse).ok()?))
}
