//! How records make a quantity. No result depends on the order in which they come.

use std::collections::BTreeMap;

use bailiwick::{Claim, Claimed, Rejection, Timestamp};
use contracts::catalog::{Aggregation, Meter};
use contracts::consumption::Period;
use rust_decimal::Decimal;

use super::calendar::Calendar;
use super::{Count, Deciding, Tally};
use crate::usage::{Doubt, Text, Usage, field_name, number, quoted};

/// The periods that a batch has touched, each with its meters ready to read.
pub(super) struct Periods<'a> {
    calendar: &'a Calendar,
    by_start: BTreeMap<Timestamp, Metered<'a>>,
}

pub(super) struct Metered<'a> {
    pub number: u32,
    period: Period,
    plan: &'a str,
    dials: Vec<Dial<'a>>,
}

/// One meter in one period.
struct Dial<'a> {
    name: &'a str,
    meter: &'a Meter,
    field: Option<Text>,
    /// Set once the batch has moved it.
    tally: Option<Tally>,
}

impl<'a> Periods<'a> {
    pub fn new(calendar: &'a Calendar) -> Self {
        Self { calendar, by_start: BTreeMap::new() }
    }

    /// The period that `usage` is billed in.
    pub fn of(&mut self, usage: &Usage) -> Result<&mut Metered<'a>, Rejection> {
        let (calendar, time) = (self.calendar, usage.time);
        let seen = self.by_start.range(..=time).next_back();
        let (number, period) = seen
            .map(|(_, metered)| (metered.number, metered.period))
            .filter(|(_, period)| time < period.end)
            .or_else(|| calendar.period_at(time))
            .ok_or_else(|| self.outside(usage))?;
        if self.other_reading(usage).is_some_and(|at| !(period.start..period.end).contains(&at)) {
            return Err(self.ambiguous(usage));
        }
        Ok(self.by_start.entry(period.start).or_insert_with(|| {
            let plan = calendar.plan(number);
            let dial = |(name, meter): (&'a String, &'a Meter)| Dial {
                name,
                meter,
                field: meter.field.as_deref().map(field_name),
                tally: None,
            };
            let dials = plan.meters.iter().map(dial).collect();
            Metered { number, period, plan: &plan.name, dials }
        }))
    }

    pub fn touched(&self) -> impl Iterator<Item = &Metered<'a>> {
        self.by_start.values()
    }

    /// The other instant that the record's time could mean.
    fn other_reading(&self, usage: &Usage) -> Option<Timestamp> {
        match usage.doubt? {
            Doubt::Arrival => None,
            Doubt::Or(other) => Some(other),
            Doubt::NoZone => {
                self.calendar.zone.to_timestamp(jiff::tz::Offset::UTC.to_datetime(usage.time)).ok()
            }
        }
    }

    fn outside(&self, usage: &Usage) -> Rejection {
        let (Calendar { begins, ends, .. }, time) = (self.calendar, usage.time);
        match ends {
            _ if self.other_reading(usage).and_then(|at| self.calendar.period_at(at)).is_some() => {
                self.ambiguous(usage)
            }
            _ if time < *begins => Rejection::new(
                "before-start",
                format!("the time {time} is before the account began, at {begins}"),
            ),
            Some(ends) => Rejection::new(
                "after-end",
                format!("the time {time} is after the customer left, at {ends}"),
            ),
            None => Rejection::new("after-end", format!("the time {time} is too far ahead")),
        }
    }

    fn ambiguous(&self, usage: &Usage) -> Rejection {
        let (time, zone) = (usage.time, &self.calendar.schedule.terms.time_zone);
        match usage.doubt {
            Some(Doubt::Or(other)) => Rejection::new(
                "ambiguous-time",
                format!(
                    "the clocks changed, so the time is {time} or {other}, which are in different \
                     periods; write it with its offset"
                ),
            ),
            _ => Rejection::new(
                "no-zone",
                format!(
                    "the time has no zone; as UTC it is {time}, and in the customer's zone, \
                     {zone}, it is in another period"
                ),
            ),
        }
    }
}

impl Metered<'_> {
    /// The claims that the `unique` meters make for `usage`.
    pub fn claims(&self, usage: &Usage) -> impl Iterator<Item = Claim> {
        let unique = self.dials.iter().filter(|dial| dial.meter.aggregate == Aggregation::Unique);
        let counting = unique.filter(|dial| dial.counts(usage));
        counting.filter_map(|dial| dial.claim(self.number, usage).ok())
    }

    /// Counts `usage`, and gives it as it is stored: without the fields that no meter reads.
    pub fn count(&mut self, usage: &Usage, it: &mut Deciding) -> Result<Usage, Rejection> {
        if !self.dials.iter().any(|dial| dial.counts(usage)) {
            let (plan, kind) = (quoted(self.plan), quoted(&usage.kind));
            let cause = format!("no meter of the plan {plan} counts the type {kind}");
            return Err(Rejection::new("unmetered", cause));
        }
        for dial in self.dials.iter_mut().filter(|dial| dial.counts(usage)) {
            dial.advance(self.number, usage, it)?;
        }
        let reads = |name: &str| {
            self.dials.iter().any(|dial| dial.counts(usage) && dial.field.as_deref() == Some(name))
        };
        let (source, id, kind) = (usage.source.clone(), usage.id.clone(), usage.kind.clone());
        let fields = usage.fields.only(reads);
        Ok(Usage { source, id, time: usage.time, doubt: None, kind, fields })
    }

    /// The period's count, given the one `before` the batch, and how far each meter moved.
    pub fn result(&self, before: Option<&Count>) -> (Count, BTreeMap<String, Decimal>) {
        let mut meters = before.map(|count| count.meters.clone()).unwrap_or_default();
        let mut by = BTreeMap::new();
        for (name, tally) in self.dials.iter().filter_map(|dial| Some((dial.name, dial.tally?))) {
            let was = meters.insert(name.into(), tally).map_or(Decimal::ZERO, |was| was.quantity);
            by.insert(name.into(), tally.quantity.saturating_sub(was));
        }
        (Count { period: self.period, meters }, by)
    }
}

impl Dial<'_> {
    fn counts(&self, usage: &Usage) -> bool {
        usage.kind == self.meter.event
    }

    fn advance(&mut self, period: u32, usage: &Usage, it: &mut Deciding) -> Result<(), Rejection> {
        use Aggregation::*;
        let value = match self.meter.aggregate {
            Sum | Max | Latest => self.number(usage)?,
            Count => Decimal::ONE,
            Unique => u8::from(it.claim(self.claim(period, usage)?) == Claimed::New).into(),
        };
        let stored = || it.counts.get(&period)?.meters.get(self.name).copied();
        let Some(so_far) = self.tally.or_else(stored) else {
            self.tally = Some(Tally { quantity: value, records: 1, latest: usage.time });
            return Ok(());
        };
        let quantity = match self.meter.aggregate {
            Sum | Count | Unique => so_far.quantity.checked_add(value).ok_or_else(|| {
                Rejection::new("overflow", format!("the meter {} overflows", quoted(self.name)))
            })?,
            Max => so_far.quantity.max(value),
            // Of two records at one instant the greater wins, whichever came first.
            Latest => (so_far.latest, so_far.quantity).max((usage.time, value)).1,
        };
        let (records, latest) = (so_far.records + 1, so_far.latest.max(usage.time));
        self.tally = Some(Tally { quantity: quantity.normalize(), records, latest });
        Ok(())
    }

    /// A value counts once in a period. As a claim, it stays out of the account's state.
    fn claim(&self, period: u32, usage: &Usage) -> Result<Claim, Rejection> {
        Ok(Claim::new((self.name, period, self.text(usage)?)))
    }

    fn number(&self, usage: &Usage) -> Result<Decimal, Rejection> {
        let text = self.text(usage)?;
        number(text).map(|number| number.normalize()).ok_or_else(|| {
            let (field, text) = (self.field_in_catalog(), quoted(text));
            let cause =
                format!("the field {field} is {text}, not a plain number of up to 28 digits");
            Rejection::new("not-a-number", cause)
        })
    }

    fn text<'u>(&self, usage: &'u Usage) -> Result<&'u str, Rejection> {
        self.field.as_ref().and_then(|field| usage.fields.get(field)).ok_or_else(|| {
            let (field, meter) = (self.field_in_catalog(), quoted(self.name));
            let cause = format!("the field {field}, which the meter {meter} reads, is missing");
            Rejection::new("missing-field", cause)
        })
    }

    fn field_in_catalog(&self) -> String {
        quoted(self.meter.field.as_deref().unwrap_or_default())
    }
}
