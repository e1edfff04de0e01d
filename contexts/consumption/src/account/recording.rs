//! Takes in a batch of usage. The runtime's claims tell which records are new.

use std::collections::HashMap;
use std::fmt::{self, Display};
use std::ops::AddAssign;
use std::sync::{Arc, Mutex, PoisonError};

use bailiwick::{Claim, Claimed, Envelope, Imported, Rejection};
use contracts::catalog::Aggregation;
use serde::{Deserialize, Serialize};

use super::metering::Periods;
use super::{AccountEvent, Deciding, Schedule};
use crate::usage::{Usage, quoted};

/// Records for one account.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub struct Batch {
    pub records: Arc<Vec<Usage>>,
    /// The handler fills it in.
    #[serde(skip)]
    pub schedule: Option<Schedule>,
}

/// How many records were new, and how many were not. It is the reply to an accepted batch.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq, Serialize, Deserialize)]
pub struct Counts {
    pub new: u64,
    pub known: u64,
}

/// Why one record cannot be billed. A refused batch replies with all of these.
#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize)]
pub struct Refusal {
    /// Which record, from 1.
    pub number: u64,
    pub cause: Rejection,
}

/// The events that a batch would cause.
pub(super) struct Measured(Vec<AccountEvent>);

pub(super) fn measure(batch: &Batch, it: &mut Deciding) -> Result<Measured, Rejection> {
    let calendar = it.calendar()?.ok_or_else(|| not_open(it))?;
    if claims_values(&calendar.schedule) && batch.schedule != it.schedule {
        return Err(Rejection::new("terms-changed", "the terms have just changed; send it again"));
    }
    let (mut periods, mut records, mut refused) = (Periods::new(&calendar), Vec::new(), Vec::new());
    for (number, usage) in (1..).zip(batch.records.iter()) {
        match count(usage, &mut periods, it) {
            Ok(new) => records.extend(new),
            Err(cause) => refused.push(Refusal { number, cause }),
        }
    }
    if let Some(first) = refused.first() {
        refused.iter().for_each(|refusal| it.explain(refusal.to_string()));
        it.reply(&refused);
        return Err(Rejection::new(
            "unbillable",
            format!("nothing was stored, because of {first}"),
        ));
    }
    let (new, known) = (records.len() as u64, (batch.records.len() - records.len()) as u64);
    it.explain(Counts { new, known }.to_string());
    it.reply(Counts { new, known });

    let mut events = Vec::from_iter((new > 0).then_some(AccountEvent::UsageRecorded { records }));
    for metered in periods.touched() {
        let (count, by) = metered.result(it.counts.get(&metered.number));
        events.push(AccountEvent::MetersAdvanced { number: metered.number, count, by });
    }
    Ok(Measured(events))
}

/// Counts `usage` if it is new, and gives it as it is to be stored.
fn count(
    usage: &Usage,
    periods: &mut Periods,
    it: &mut Deciding,
) -> Result<Option<Usage>, Rejection> {
    usage.check()?;
    match it.claim(usage.identity().with_value(usage.content() as u64)) {
        Claimed::New => periods.of(usage)?.count(usage, it).map(Some),
        Claimed::Repeat => Ok(None),
        // An imported record has lost fields, so its claim has no value to compare.
        Claimed::Conflict if it.claim(usage.identity()) == Claimed::Repeat => Ok(None),
        Claimed::Conflict => {
            let (id, source) = (quoted(&usage.id), quoted(&usage.source));
            let cause = format!("the id {id} from the source {source} is known with other values");
            Err(Rejection::new("id-reused", cause))
        }
    }
}

/// Keeps the records and the distinct values of an imported history from being counted again. It
/// remembers each account's terms, which say what is a distinct value.
pub fn claim_imported() -> impl Fn(&Envelope<AccountEvent>, &mut Imported) {
    let schedules = Mutex::new(HashMap::<String, Schedule>::new());
    move |event, imported| {
        let mut schedules = schedules.lock().unwrap_or_else(PoisonError::into_inner);
        match event.data.clone() {
            AccountEvent::TermsSet { schedule } => {
                _ = schedules.insert(event.id().into(), schedule)
            }
            AccountEvent::UsageRecorded { records } => {
                let batch =
                    Batch { records: records.into(), schedule: schedules.get(event.id()).cloned() };
                batch.claims().into_iter().for_each(|claim| imported.claim(claim));
            }
            _ => {}
        }
    }
}

fn not_open(it: &Deciding) -> Rejection {
    let (code, missing) = match (&it.schedule, it.tracked) {
        (None, false) => ("unknown-customer", "is unknown; add it to the catalog, and apply that"),
        (None, true) => ("unknown-customer", "has no terms; apply the catalog to consumption"),
        (Some(_), _) => (
            "awaiting-billing",
            "has not come from billing; apply the catalog there, and check `--upstream billing`",
        ),
    };
    Rejection::new(code, format!("the customer {} {missing}", quoted(it.id())))
}

fn claims_values(schedule: &Schedule) -> bool {
    let mut meters = schedule.plans().flat_map(|plan| plan.meters.values());
    meters.any(|meter| meter.aggregate == Aggregation::Unique)
}

impl Measured {
    pub fn record(self, it: &mut Deciding) {
        self.0.into_iter().for_each(|event| it.emit(event));
    }
}

impl Batch {
    pub fn new(records: Vec<Usage>) -> Self {
        Self { records: records.into(), schedule: None }
    }

    pub(super) fn claims(&self) -> Vec<Claim> {
        let mut claims: Vec<_> = self.records.iter().map(Usage::identity).collect();
        let schedule = self.schedule.as_ref().filter(|schedule| claims_values(schedule));
        if let Some(Ok(calendar)) = schedule.map(Schedule::calendar) {
            let mut periods = Periods::new(&calendar);
            for usage in self.records.iter() {
                claims.extend(periods.of(usage).iter().flat_map(|period| period.claims(usage)));
            }
        }
        claims
    }
}

impl Display for Counts {
    fn fmt(&self, out: &mut fmt::Formatter) -> fmt::Result {
        write!(out, "{} new, {} already known", self.new, self.known)
    }
}

impl AddAssign for Counts {
    fn add_assign(&mut self, more: Self) {
        (self.new, self.known) = (self.new + more.new, self.known + more.known);
    }
}

impl Display for Refusal {
    fn fmt(&self, out: &mut fmt::Formatter) -> fmt::Result {
        write!(out, "record {} ({}): {}", self.number, self.cause.code, self.cause.message)
    }
}
