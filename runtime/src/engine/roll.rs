//! Compares the workflows and effects that a store knows with those that the code has.

use super::context::Context;
use super::reaction::Progress;
use super::reaction::letters::Shelf;
use crate::model::error::Result;
use crate::store::record::Record;
use crate::store::{Log, codec};

#[derive(Default)]
pub(super) struct Roll {
    pub new: Vec<String>,
    pub gone: Vec<String>,
    /// One for each that is gone with nothing said. Its backlog would be dropped in silence.
    pub objections: Vec<String>,
    /// Makes the store forget the retired ones.
    pub erasures: Vec<Record>,
}

impl Context {
    pub(super) fn roll_call(&self, log: &dyn Log) -> Result<Roll> {
        let (mut roll, prefix) = (Roll::default(), Progress::key(""));
        roll.new.extend(self.reactions.iter().map(|plan| plan.name.to_owned()));
        for (key, progress) in log.notes(&prefix)? {
            let name = &key[prefix.len()..];
            if roll.new.extract_if(.., |ours| ours == name).count() > 0 {
                continue;
            }
            roll.gone.push(name.into());
            let shelf = |shelf: Shelf| log.notes(&shelf.prefix_for(name));
            let (dead, held) = (shelf(Shelf::Dead)?, shelf(Shelf::Held)?);
            if self.retired.contains(&name) {
                let letters = dead.into_iter().chain(held).map(|note| note.0);
                roll.erasures.extend(letters.chain([key]).map(Record::erase));
            } else if !self.settings.paused.split(',').any(|paused| paused.trim() == name) {
                let unread = log
                    .head()
                    .get()
                    .offset
                    .saturating_sub(codec::decode::<Progress>(&progress)?.offset);
                roll.objections.push(format!(
                    "the store has a workflow or an effect `{name}` that this code lacks, with \
                     {unread} events yet to read and {} dead letters. If it was renamed, give it \
                     its name back. To drop it and its backlog, add `.retired({name:?})`. To keep \
                     its place for a program that has it, set `paused = {name:?}`",
                    dead.len()
                ));
            }
        }
        Ok(roll)
    }
}
