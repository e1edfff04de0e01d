//! Notices code that would misread the events which earlier code wrote.

use serde::{Deserialize, Serialize};

use super::source::{Source, Sources};
use crate::model::erasure::ERASURE;
use crate::model::error::{Error, Result};
use crate::model::json;
use crate::schema::shape::Shape;
use crate::store::record::Record;
use crate::store::{After, Storage, key_values};

const KEY: &str = "shapes";

/// One shape that one type of event has had.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub(crate) struct Known {
    /// A [`Source::name`].
    pub source: String,
    #[serde(rename = "type")]
    pub kind: String,
    pub version: u32,
    pub shape: Shape,
}

/// A shape, and the offsets between which events may have been written in it.
#[derive(Clone, PartialEq, Serialize, Deserialize)]
struct Era {
    known: Known,
    after: u64,
    until: Option<u64>,
}

impl Sources {
    /// Every type of event, as the code has it.
    pub fn shapes(&self) -> Vec<Known> {
        let mut shapes = Vec::new();
        for source in self.written() {
            shapes.extend((source.shape)().variants().map(|(kind, shape)| Known {
                source: source.name(),
                kind: kind.into(),
                version: source.version_of(kind),
                shape: shape.clone(),
            }));
        }
        shapes
    }

    /// Why the code cannot read events of a `known` shape, and what to do about it.
    pub fn objection(&self, known: &Known) -> Option<String> {
        self.written().find_map(|source| source.objection(known))
    }

    /// An error for each shape that the code would misread and that `log` has an event of; and
    /// the record that adds the code's own shapes to those that the log remembers. If this
    /// `is_the_only_program`, the record also says that no other shape is written from now on.
    pub fn check_drift(
        &self,
        log: &dyn Storage,
        is_the_only_program: bool,
    ) -> Result<(Vec<String>, Option<Record>)> {
        let stored: Option<String> = key_values::get(log, KEY)?;
        let before: Vec<Era> = stored.map_or(Ok(vec![]), |text| json::read(text.as_bytes()))?;
        let (head, mut shapes) = (log.head().get().offset, self.shapes());
        let (mut eras, mut objections) = (Vec::new(), Vec::new());
        for mut era in before.iter().cloned() {
            if let Some(objection) = self.objection(&era.known) {
                objections.extend(self.first_misread(log, &era)?.map(|position| {
                    format!("{objection} (the first such event is at position {position})")
                }));
                eras.extend((!is_the_only_program).then_some(era));
                continue;
            }
            match shapes.iter().position(|now| era.until.is_none() && *now == era.known) {
                Some(still_in_force) => _ = shapes.remove(still_in_force),
                None if is_the_only_program => _ = era.until.get_or_insert(head),
                None => {}
            }
            eras.push(era);
        }
        eras.extend(shapes.into_iter().map(|known| Era { known, after: head, until: None }));
        let changed = (eras != before).then(|| json::write(&eras)).transpose()?;
        Ok((objections, changed.map(|text| Record::put(KEY.into(), &text))))
    }

    /// A contract on the context's own events adds nothing to what their aggregate says.
    fn written(&self) -> impl Iterator<Item = &Source> {
        let sources = self.0.iter().filter(|source| source.aggregate != ERASURE);
        sources.filter(|source| !source.is_contract || source.context.is_some())
    }

    fn first_misread(
        &self,
        log: &dyn Storage,
        Era { known, after, until }: &Era,
    ) -> Result<Option<u64>> {
        let sources: Vec<_> = self.written().filter(|one| one.objection(known).is_some()).collect();
        for event in log.events(After::Offset(*after))? {
            let event = event?;
            if until.is_some_and(|until| event.offset > until) {
                break;
            }
            // A copy has fields that its contract never named, so only reading it can tell.
            let misreads = |source: &&Source| {
                source.holds(&event) && (!source.is_contract || source.try_reading(&event).is_err())
            };
            let is_of_the_era =
                (event.kind(), event.payload.type_version) == (&known.kind, known.version);
            if is_of_the_era && sources.iter().any(misreads) {
                return Ok(Some(event.position()));
            }
        }
        Ok(None)
    }
}

impl Source {
    fn objection(&self, Known { source, kind, version, shape }: &Known) -> Option<String> {
        let (current, upcaster) = (self.version_of(kind), self.upcaster(kind, *version));
        if *source != self.name() || (upcaster.is_none() && !self.takes(kind)) {
            return None;
        }
        let write_one =
            format!("add `.upcast({kind:?}, {version}, |old: …| [{}::…])`", self.event.name);
        let (change, advice) = match upcaster {
            Some(upcaster) => (
                (upcaster.reads)().misreads(shape, kind)?,
                "correct what its upcaster takes".into(),
            ),
            None if *version > current => (
                "a later program wrote it".into(),
                "run that program, or keep its upcasters".into(),
            ),
            None if *version < current => (format!("the code is at version {current}"), write_one),
            None => match (self.shape)().variants().find(|variant| variant.0 == kind) {
                Some((_, now)) => (now.misreads(shape, kind)?, write_one),
                None => (
                    "the type is gone".into(),
                    format!("if a later program wrote it, run that one; or else {write_one}"),
                ),
            },
        };
        Some(format!(
            "`{kind}` version {version} of `{source}` was {shape}, but {change}; {advice}"
        ))
    }
}

pub(crate) fn refusal(objections: &[String]) -> Error {
    Error::Setup(format!("this code would misread stored events:\n  {}", objections.join("\n  ")))
}
