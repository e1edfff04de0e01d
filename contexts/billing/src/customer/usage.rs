//! Decides which invoice reported usage goes on. What cannot go on one is held, never dropped.

use std::collections::BTreeMap;

use bailiwick::{Rejection, Timestamp};
use contracts::consumption::{Period, PeriodUsage};

use super::rating::{Rated, newest};
use super::{Customer, CustomerEvent, Held, It, ledger};

/// What becomes of late usage when there is no period to bill it with.
#[derive(PartialEq)]
pub(super) enum LateAlone {
    Adjust,
    Wait,
}

impl Customer {
    /// Bills what is `reported` together with what is held: an invoice for each new period, with
    /// the late usage on the first.
    pub(super) fn bill(&self, it: &mut It, reported: Vec<PeriodUsage>, alone: LateAlone) {
        let (mut due, mut late) = (Vec::new(), Vec::new());
        for usage in with_held(it, reported) {
            let before = it.billed.get(&usage.period.start);
            // Held usage takes the newest prices, because mending a price is how it is released.
            let was_held = it.held.contains_key(&usage.period.start);
            let priced_at = if was_held { Timestamp::MAX } else { usage.period.end };
            match it.account().and_then(|it| it.rate(&*self.pricing, &usage, priced_at, before)) {
                Ok(rated) if before.is_none() => due.push((usage, rated)),
                Ok(rated) if rated.lines.is_empty() => {
                    it.explain(format!("the period from {} is billed already", usage.period.start));
                }
                Ok(rated) => late.push((usage, rated)),
                Err(cause) => hold(it, usage, &cause.message),
            }
        }
        for (usage, rated) in due {
            let parts = [&rated].into_iter().chain(late.iter().map(|(_, rated)| rated));
            match charge(it, usage.period, parts) {
                Ok(()) => late.clear(),
                Err(cause) => hold(it, usage, &cause.message),
            }
        }
        let (Some((first, _)), Some((last, _))) = (late.first(), late.last()) else {
            return;
        };
        let span = Period { start: first.period.start, end: last.period.end };
        let reason = match alone {
            LateAlone::Wait => "it waits for the next invoice, or for `BillHeldUsage`".into(),
            LateAlone::Adjust => match charge(it, span, late.iter().map(|(_, rated)| rated)) {
                Ok(()) => return,
                Err(cause) => cause.message,
            },
        };
        late.into_iter().for_each(|(usage, _)| hold(it, usage, &reason));
    }
}

/// The newest totals of each period, in order.
fn with_held(it: &It, reported: Vec<PeriodUsage>) -> Vec<PeriodUsage> {
    let held = it.held.values().map(|held| held.usage.clone());
    let mut periods = BTreeMap::<Timestamp, PeriodUsage>::new();
    for usage in held.chain(reported) {
        periods
            .entry(usage.period.start)
            .and_modify(|known| known.meters = newest(&known.meters, &usage.meters))
            .or_insert(usage);
    }
    periods.into_values().collect()
}

fn charge<'a>(
    it: &mut It,
    period: Period,
    parts: impl Iterator<Item = &'a Rated>,
) -> Result<(), Rejection> {
    let (lines, periods): (Vec<_>, _) = parts.cloned().map(|it| (it.lines, it.billed)).unzip();
    ledger::charge(it, period, lines.concat(), periods)
}

fn hold(it: &mut It, usage: PeriodUsage, reason: &str) {
    let start = usage.period.start;
    it.explain(format!("the usage from {start} is held: {reason}"));
    let held = Held { usage, reason: reason.into() };
    if it.held.get(&start) != Some(&held) {
        it.emit(CustomerEvent::UsageHeld(held));
    }
}
