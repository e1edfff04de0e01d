//! Replays a backup with this code, and reports what would change. Nothing is fired.

use std::collections::{BTreeMap, BTreeSet};
use std::io::Read;
use std::path::Path;
use std::sync::Arc;

use serde::Serialize;
use serde_json::Value;

use super::backup::BackupSample;
use crate::engine::subscribe::view::{self, Projector, ViewPlan};
use crate::engine::wiring::Context;
use crate::model::error::{Error, Result};
use crate::model::table::{TENANTS, row_at};
use crate::store::{After, Storage, Store, backup, codec};

const EXAMPLES: usize = 5;

/// What [`Context::rehearse`] found.
#[derive(Debug, Clone, Default, PartialEq, Serialize)]
#[non_exhaustive]
pub struct Rehearsal {
    /// The events in the backup.
    pub events: u64,
    /// What would keep the context from starting, or stop a part of it.
    pub obstacles: Vec<String>,
    /// How states compare, by aggregate type.
    pub states: BTreeMap<String, Comparison>,
    /// How rows compare, by view.
    pub views: BTreeMap<String, Comparison>,
    /// The workflows and effects that the backup does not know.
    pub new: Vec<String>,
    /// Those that it knows, and this code lacks.
    pub gone: Vec<String>,
}

/// States or rows as the backup's program had them, against this one's.
#[derive(Debug, Clone, Default, PartialEq, Serialize)]
#[non_exhaustive]
pub struct Comparison {
    /// How many were compared.
    pub compared: u64,
    /// How many of them differ.
    pub different: u64,
    /// The first few of those: the id or key, the old value and the new. Null means no row.
    pub examples: Vec<(String, Value, Value)>,
}

impl Comparison {
    fn add(&mut self, key: &str, old: Option<&[u8]>, new: Option<&[u8]>) {
        let value = |json: Option<&[u8]>| json.and_then(|json| serde_json::from_slice(json).ok());
        let (old, new) = (value(old).unwrap_or_default(), value(new).unwrap_or_default());
        self.compared += 1;
        self.different += u64::from(old != new);
        if old != new && self.examples.len() < EXAMPLES {
            self.examples.push((key.into(), old, new));
        }
    }
}

impl Context {
    /// Replays `backup` in the empty folder `scratch`, which the caller deletes afterwards. It
    /// runs upcasters, `apply` and projections, and nothing else. It blocks.
    ///
    /// Every event is read. States and rows are compared with the sample that the backup carries:
    /// up to 10,000 recently active aggregates, and 16 MiB of each view.
    pub fn rehearse(mut self, backup: impl Read, scratch: impl AsRef<Path>) -> Result<Rehearsal> {
        self.check()?;
        let log = Store::folder(scratch.as_ref()).open(self.name)?;
        let rehearsal = self.replay(backup, &*log);
        log.close(false).and(rehearsal)
    }

    fn replay(&self, backup: impl Read, log: &dyn Storage) -> Result<Rehearsal> {
        if log.dump().next().is_some() {
            return Err(Error::Setup("a rehearsal needs an empty folder".into()));
        }
        let (head, samples) = backup::load(self.name, backup, log, &mut |_| Ok(false))?;
        let mut report = Rehearsal { events: head.position, ..Rehearsal::default() };
        report.obstacles = self.sources.check_drift(log, true)?.0;
        self.read_every_event(log, &mut report.obstacles)?;
        let reactions = self.reconcile_subscriptions(log, false)?;
        report.obstacles.extend(reactions.objections);
        (report.new, report.gone) = (reactions.new, reactions.gone);

        let mut old_rows = BTreeMap::new();
        for sample in samples {
            match codec::decode(&sample)? {
                BackupSample::Rows { view, offset, rows, is_all } => {
                    _ = old_rows.insert(view, (offset, rows, is_all))
                }
                BackupSample::State { stream, version, json } => {
                    let Some(replayed) = self.replay_state(log, &stream, version, json.as_bytes())
                    else {
                        continue;
                    };
                    let states = report.states.entry(stream.aggregate.to_string()).or_default();
                    match replayed {
                        Ok(new) => states.add(
                            &stream.tenant.qualify(&stream.id),
                            Some(json.as_bytes()),
                            Some(new.as_ref().unwrap_or(&json).as_bytes()),
                        ),
                        Err(error) if report.obstacles.len() < 4 * EXAMPLES => {
                            report.obstacles.push(error.to_string())
                        }
                        Err(_) => {}
                    }
                }
            }
        }
        for plan in &self.views {
            match replay_view(log, plan, old_rows.remove(plan.name)) {
                Ok(rows) => _ = report.views.insert(plan.name.into(), rows),
                Err(error) => {
                    report.obstacles.push(format!("the view `{}` would stop {error}", plan.name))
                }
            }
        }
        Ok(report)
    }

    fn read_every_event(&self, log: &dyn Storage, obstacles: &mut Vec<String>) -> Result {
        let mut unread = BTreeMap::<_, (u64, Error)>::new();
        for event in log.events(After::Offset(0))? {
            let event = event?;
            let mut sources =
                self.sources.0.iter().filter(|source| source.holds(&event)).peekable();
            let read = match sources.peek() {
                None if event.origin.is_none() => Err(Error::failed("there is no such aggregate")),
                _ => sources.try_for_each(|source| source.try_reading(&event)),
            };
            if let Err(error) = read {
                let kind = (event.aggregate.clone(), event.kind().to_owned());
                unread.entry(kind).or_insert_with(|| (0, event.blame(&error))).0 += 1;
            }
        }
        obstacles.extend(unread.into_iter().map(|((_, kind), (count, first))| {
            format!("{count} of the `{kind}` events cannot be read, the first {first}")
        }));
        Ok(())
    }
}

type OldRows = (u64, Vec<(Vec<u8>, Vec<u8>)>, bool);

fn replay_view(log: &dyn Storage, plan: &ViewPlan, old: Option<OldRows>) -> Result<Comparison> {
    let (table, mut comparison) = (log.table(plan.name)?, Comparison::default());
    let mut projector = Projector::open(Arc::new(plan.clone()), table.clone())?;
    if let Some((offset, old, is_all)) = old {
        projector.advance_to(log, offset)?;
        let lowest = old.last().filter(|_| !is_all).map_or(vec![TENANTS], |row| row.0.clone());
        let (old, mut keys) = (BTreeMap::from_iter(old), BTreeSet::new());
        table.scan(lowest..view::PAST_ROWS.into(), false, usize::MAX, &mut |key, _| {
            keys.extend(row_at(key).map(|_| key.to_vec()));
            std::ops::ControlFlow::Continue(())
        })?;
        keys.extend(old.keys().cloned());
        for key in keys {
            let (before, after) = (old.get(&key).map(Vec::as_slice), table.get(&key)?);
            let (tenant, name) = row_at(&key).unwrap_or_default();
            comparison.add(&tenant.qualify(name), before, after.as_deref());
        }
    }
    projector.advance_to(log, log.head().get().offset).map(|()| comparison)
}
