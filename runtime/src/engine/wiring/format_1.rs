//! Migrates the keys and values of format 1. Nothing else knows them.
//!
//! First the new keys are written beside the old ones, then the store is marked as migrated, and
//! then the old ones are erased. After a crash, the next start does the unfinished step again.

use std::collections::{BTreeMap, BTreeSet};

use crate::engine::subscribe::backfill::Subscription;
use crate::engine::subscribe::reaction::stored::{
    FORMAT_1_ANSWERS, Held, Keys, LaneId, Registration,
};
use crate::model::Text;
use crate::model::error::{Error, Result};
use crate::model::event::EventId;
use crate::model::json;
use crate::model::recorded::Recorded;
use crate::store::bulk::BulkWriter;
use crate::store::codec::FORMAT;
use crate::store::record::{Record, Stream};
use crate::store::{After, Storage, key_values};

/// Holds the format of the keys and values. Format 1 had no such key.
const MARK: &str = "format";
/// Set while old keys remain.
const ERASING: &str = "format/erasing";
const OLD_PREFIXES: [&str; 4] = [FORMAT_1_ANSWERS, "held/", "progress/", "upstream/"];

/// An offset, and the time at which the reaction was added.
type Progress = (u64, Option<i64>);
/// The context that a held event is from, and its stream.
type Lane = (Option<Text>, Stream);
/// The last event that was gone past, and the types that were copied.
type Cursor = (Option<EventId>, BTreeSet<String>);

pub(super) fn is_unmigrated(log: &dyn Storage) -> Result<bool> {
    Ok(log.value(MARK)?.is_none())
}

/// Format 1 did not say what a reaction follows, so only its held events tell.
pub(super) fn registrations(log: &dyn Storage) -> Result<Vec<Registration>> {
    let register = |(name, (checkpoint, since)): (String, Progress)| {
        let source = |(_, (origin, stream)): (u64, Lane)| match origin {
            Some(origin) => format!("{origin}.{}", stream.aggregate),
            None => stream.aggregate.into(),
        };
        let follows: Result<BTreeSet<_>> = held(log, &name).map(|it| it.map(source)).collect();
        Ok(Registration { follows: Vec::from_iter(follows?), name, checkpoint, since })
    };
    key_values::all(log, "progress/").map(|pair| pair.and_then(register)).collect()
}

/// Brings the keys of any store, a new one included, to today's format.
pub(super) fn migrate(log: &dyn Storage) -> Result {
    if is_unmigrated(log)? {
        let mut writer = BulkWriter::new(log);
        for reaction in registrations(log)? {
            migrate_reaction(log, &reaction, &mut writer)?;
        }
        migrate_subscriptions(log, &mut writer)?;
        writer.push(Record::put(ERASING.into(), &()))?;
        writer.push(Record::put(MARK.into(), &FORMAT))?;
        writer.finish()?;
    }
    if log.value(ERASING)?.is_some() {
        let mut writer = BulkWriter::new(log);
        OLD_PREFIXES.iter().try_for_each(|prefix| writer.delete_under(prefix))?;
        writer.push(Record::delete(ERASING.into()))?;
        writer.finish()?;
    }
    Ok(())
}

fn held<'a>(
    log: &'a dyn Storage,
    name: &str,
) -> impl Iterator<Item = Result<(u64, Lane)>> + use<'a> {
    let parse = |(offset, lane): (String, Lane)| Ok((offset.parse().map_err(Error::failed)?, lane));
    key_values::all(log, &format!("held/{name}.")).map(move |pair| pair.and_then(parse))
}

fn migrate_reaction(log: &dyn Storage, reaction: &Registration, writer: &mut BulkWriter) -> Result {
    let (keys, prefix) = (Keys(&reaction.name), format!("{FORMAT_1_ANSWERS}{}/", reaction.name));
    let has_answers = !log.values(&prefix, "", 1)?.is_empty();
    // The parts of a split event had a `+` more each.
    let keep_answer = |event: &Recorded, writer: &mut BulkWriter| {
        let (mut key, mut answers) =
            (format!("{prefix}{}", event.identity()), Vec::<String>::new());
        while let Some(answer) = key_values::get(log, &key)? {
            answers.push(answer);
            key.push('+');
        }
        match answers.is_empty() {
            true => Ok(()),
            false => writer.push(Record::put(keys.answers().key(event.offset), &answers)),
        }
    };
    let mut lanes = BTreeMap::<LaneId, Held>::new();
    for pair in held(log, &reaction.name) {
        let (offset, (origin, stream)) = pair?;
        let id = LaneId::of_stream(origin.as_deref(), &stream);
        let lane = lanes.entry(id).or_default();
        lane.push(offset);
        writer.push(Record::put(keys.queue(id).key(offset), &()))?;
        if lane.count == 1 {
            lane.is_parked = log.value(&keys.letters().key(offset))?.is_some();
        }
        if has_answers {
            for event in log.read(After::Offset(offset - 1), 1)? {
                keep_answer(&event, writer)?;
            }
        }
    }
    if has_answers {
        for event in log.events(After::Offset(reaction.checkpoint))? {
            keep_answer(&event?, writer)?;
        }
    }
    let lanes = lanes.into_iter().map(|(id, held)| Record::put(keys.lane(id), &(id, held)));
    lanes.chain(reaction.records()).try_for_each(|record| writer.push(record))
}

/// A subscription that had copied nothing had no cursor, and shows only among the shapes.
fn migrate_subscriptions(log: &dyn Storage, writer: &mut BulkWriter) -> Result {
    let shapes: Option<String> = key_values::get(log, "shapes")?;
    let eras: Vec<serde_json::Value> = shapes.map_or(Ok(vec![]), |it| json::read(it.as_bytes()))?;
    let mut subscriptions = BTreeMap::<String, Subscription>::new();
    for era in &eras {
        let text = |field| era["known"][field].as_str().unwrap_or_default();
        if let Some((origin, aggregate)) = text("source").split_once('.') {
            let subscription = subscriptions.entry(origin.into()).or_default();
            let name = format!("{aggregate}/{}", text("type"));
            let version = era["known"]["version"].as_u64().unwrap_or(1) as u32;
            subscription.types.insert(name.clone(), version);
            subscription.known.insert(name);
        }
    }
    for pair in key_values::all::<Cursor>(log, "upstream/") {
        let (origin, (after, types)) = pair?;
        writer.push(Record::put(Subscription::cursor_key(&origin), &after))?;
        let subscription = subscriptions.entry(origin).or_default();
        subscription.known.extend(types.iter().cloned());
        let version = |name: &String| subscription.types.get(name).copied().unwrap_or(1);
        subscription.types = types.iter().map(|name| (name.clone(), version(name))).collect();
    }
    subscriptions
        .iter()
        .try_for_each(|(origin, subscription)| writer.push(subscription.record(origin)?))
}
