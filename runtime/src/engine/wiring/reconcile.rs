//! Compares the workflows and effects that a store knows with those that the code has.

use itertools::Itertools;

use super::plans::ReactionPlan;
use super::{Context, format_1};
use crate::engine::subscribe::reaction::stored::{Keys, Registration};
use crate::model::error::Result;
use crate::schema::source::Source;
use crate::store::bulk::BulkWriter;
use crate::store::record::Record;
use crate::store::{Storage, key_values};

#[derive(Default)]
pub(crate) struct Reconciled {
    pub new: Vec<String>,
    pub gone: Vec<String>,
    /// Reasons to refuse the start: a message for each reaction whose backlog would be lost.
    pub objections: Vec<String>,
    /// The code's reactions, in their order.
    pub present: Vec<Registration>,
    /// Registers those that are new, or that follow more than they did.
    pub registrations: Vec<Record>,
}

impl Context {
    /// A program that `has_run_before` is being rolled back to, so the reactions that it lacks keep
    /// their places.
    pub(crate) fn reconcile_subscriptions(
        &self,
        log: &dyn Storage,
        has_run_before: bool,
    ) -> Result<Reconciled> {
        let mut stored = match format_1::is_unmigrated(log)? {
            true => format_1::registrations(log)?,
            false => Registration::all(log)?,
        };
        let mut found = Reconciled::default();
        for plan in &self.reactions {
            let (name, follows) = (plan.name.to_owned(), self.follows(plan)?);
            let known = stored.extract_if(.., |it| it.name == name).next();
            let checkpoint = match &known {
                Some(known) => known.checkpoint,
                None if plan.takes_history => 0,
                None => log.head().get().offset,
            };
            let since = known.as_ref().and_then(|known| known.since);
            let now = Registration { name, follows, checkpoint, since };
            // Another node may be moving a known reaction's checkpoint.
            let [registration, checkpoint] = now.records();
            match &known {
                None => found.registrations.extend([registration, checkpoint]),
                Some(known) if known.follows != now.follows && !has_run_before => {
                    found.registrations.push(registration)
                }
                Some(_) => {}
            }
            match known {
                Some(_) if has_run_before => {}
                Some(known) => {
                    found.objections.extend(objection_to_change(log, &known, &now.follows)?)
                }
                None => found.new.push(now.name.clone()),
            }
            found.present.push(now);
        }
        for known in stored {
            let name = &known.name;
            let is_paused = has_run_before
                || self.settings.paused.split(',').any(|paused| paused.trim() == name);
            if !is_paused && !self.retired.contains(&&**name) {
                found.objections.push(format!(
                    "the store has a workflow or an effect `{name}` that this code lacks, with {}. \
                     If it was renamed, give it its name back. To drop it and its backlog, add \
                     `.retired({name:?})`. To keep its place for a program that has it, set \
                     `paused = {name:?}`",
                    backlog(log, &known)?
                ));
            }
            found.gone.push(known.name);
        }
        Ok(found)
    }

    fn follows(&self, plan: &ReactionPlan) -> Result<Vec<String>> {
        let sources = self.sources.of(plan.event, &format!("the {} `{}`", plan.kind, plan.name))?;
        Ok(sources.0.iter().map(Source::name).collect())
    }
}

/// Deletes the keys of retired reactions. Each registration is deleted last, so that the next
/// start finishes the job after a crash.
pub(super) fn retire(log: &dyn Storage, names: &[&str]) -> Result {
    for keys in names.iter().map(|name| Keys(name)) {
        if log.value(&keys.registration())?.is_some() {
            let mut writer = BulkWriter::new(log);
            keys.backlog().iter().try_for_each(|prefix| writer.delete_under(prefix))?;
            writer.finish()?;
            log.append(&mut [[keys.checkpoint(), keys.registration()].map(Record::delete).into()])?;
        }
    }
    Ok(())
}

/// The objection to a reaction that no longer follows an aggregate that it did.
fn objection_to_change(
    log: &dyn Storage,
    known: &Registration,
    follows: &[String],
) -> Result<Option<String>> {
    let (name, left) =
        (&known.name, known.follows.iter().filter(|it| !follows.contains(it)).join("`, `"));
    if left.is_empty() {
        return Ok(None);
    }
    Ok(Some(format!(
        "the workflow or effect `{name}` followed `{left}`, with {}, and in this code it does not. \
         Give the new one another name. Then keep the old one, or add `.retired({name:?})` to drop \
         it and its backlog",
        backlog(log, known)?
    )))
}

fn backlog(log: &dyn Storage, known: &Registration) -> Result<String> {
    let unread = log.head().get().offset.saturating_sub(known.checkpoint);
    let letters =
        key_values::scan(log, &Keys(&known.name).letters().0, "").fold_ok(0, |n, _| n + 1)?;
    Ok(format!("{unread} events yet to read and {letters} dead letters"))
}
