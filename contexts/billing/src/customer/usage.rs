//! Decides which invoice reported usage goes on. What cannot go on one is held, never dropped.

use std::collections::BTreeMap;

use bailiwick::{Rejection, Timestamp};
use contracts::consumption::{Period, PeriodUsage};

use super::rating::{Rated, newest};
use super::{Customer, CustomerEvent, It, ledger};

/// What becomes of late usage when there is no period to bill it with.
#[derive(PartialEq)]
pub(super) enum LateAlone {
    Adjust,
    Wait,
}

impl Customer {
    /// Bills what is `reported` together with what is held: an invoice for each new period, with
    /// the late usage on the first.
    pub(super) fn bill(
        &self,
        it: &mut It,
        reported: Vec<PeriodUsage>,
        alone: LateAlone,
    ) -> Result<(), Rejection> {
        let (mut due, mut late) = (Vec::new(), Vec::new());
        for usage in with_held(it, reported)? {
            let before = it.billed.get(&usage.period.start);
            match it.account()?.rate(&*self.pricing, &usage, before) {
                Ok(rated) if before.is_none() => due.push((usage, rated)),
                Ok(rated) if rated.lines.is_empty() => {
                    it.explain(format!("the period from {} is billed already", usage.period.start));
                }
                Ok(rated) => late.push((usage, rated)),
                Err(cause) => hold(it, usage, &cause.message)?,
            }
        }
        for (usage, rated) in due {
            let parts = [&rated].into_iter().chain(late.iter().map(|(_, rated)| rated));
            match charge(it, usage.period, parts) {
                Ok(()) => late.clear(),
                Err(cause) => hold(it, usage, &cause.message)?,
            }
        }
        let (Some((first, _)), Some((last, _))) = (late.first(), late.last()) else {
            return Ok(());
        };
        let span = Period { start: first.period.start, end: last.period.end };
        let reason = match alone {
            LateAlone::Wait => "it waits for the next invoice, or for `BillHeldUsage`".into(),
            LateAlone::Adjust => match charge(it, span, late.iter().map(|(_, rated)| rated)) {
                Ok(()) => return Ok(()),
                Err(cause) => cause.message,
            },
        };
        late.into_iter().try_for_each(|(usage, _)| hold(it, usage, &reason))
    }
}

/// The newest totals of each period, in order.
fn with_held(it: &It, reported: Vec<PeriodUsage>) -> Result<Vec<PeriodUsage>, Rejection> {
    let held = it.account()?.held.values().map(|held| held.usage.clone());
    let mut periods = BTreeMap::<Timestamp, PeriodUsage>::new();
    for usage in held.chain(reported) {
        periods
            .entry(usage.period.start)
            .and_modify(|known| known.meters = newest(&known.meters, &usage.meters))
            .or_insert(usage);
    }
    Ok(periods.into_values().collect())
}

fn charge<'a>(
    it: &mut It,
    period: Period,
    parts: impl Iterator<Item = &'a Rated>,
) -> Result<(), Rejection> {
    let (lines, periods): (Vec<_>, _) = parts.cloned().map(|it| (it.lines, it.billed)).unzip();
    ledger::charge(it, period, lines.concat(), periods)
}

fn hold(it: &mut It, usage: PeriodUsage, reason: &str) -> Result<(), Rejection> {
    it.explain(format!("the usage from {} is held: {reason}", usage.period.start));
    let held = it.account()?.held.get(&usage.period.start);
    if !held.is_some_and(|held| held.usage == usage && held.reason == reason) {
        it.emit(CustomerEvent::UsageHeld { usage, reason: reason.into() });
    }
    Ok(())
}
