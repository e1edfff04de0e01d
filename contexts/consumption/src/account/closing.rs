//! What the passing of time does to an account.

use bailiwick::{Rejection, Timestamp};
use contracts::consumption::PeriodUsage;

use super::AccountEvent::*;
use super::calendar::Calendar;
use super::{AccountState, Count, Deciding, Outlook};

/// These keep a decision small. What is left over stays due.
const BILLS_AT_ONCE: usize = 200;
const LATE_PERIODS_ON_A_BILL: usize = 1000;

pub(super) fn close_due_bills(it: &mut Deciding) -> Result<(), Rejection> {
    let (Some(calendar), now) = (it.calendar()?, it.now()) else { return Ok(()) };
    for _ in 0..BILLS_AT_ONCE {
        let late = it.late_usage(&calendar);
        let adjusts = !late.is_empty() && it.outlook.due.is_some_and(|due| due <= now);
        it.emit(match it.usage(it.closed, &calendar) {
            Some(usage) if calendar.due(usage.period) <= now => BillClosed { usage, late },
            None if adjusts => BillAdjusted { late },
            _ => break,
        });
        if !it.late.is_empty() {
            break;
        }
    }
    Ok(())
}

/// Follows every change: sets the customer's access, and says when the account is next due.
pub(super) fn look_ahead(it: &mut Deciding) -> Result<(), Rejection> {
    let (Some(calendar), now) = (it.calendar()?, it.now()) else { return Ok(()) };
    let may_use = !it.locked && calendar.begins <= now && calendar.ends.is_none_or(|end| now < end);
    if may_use != it.access {
        it.emit(if may_use { AccessGranted {} } else { AccessRevoked {} });
    }
    let outlook = it.outlook_at(now, &calendar);
    if outlook != it.outlook {
        it.emit(OutlookChanged(outlook));
    }
    Ok(())
}

impl AccountState {
    fn outlook_at(&self, now: Timestamp, calendar: &Calendar) -> Outlook {
        let current = self.usage(self.closed, calendar);
        let has_late_usage = !self.late.is_empty();
        let next_bill = match &current {
            Some(current) => Some(calendar.due(current.period)),
            // The grace lets a departed customer's late usage gather on one adjustment.
            None if has_late_usage => self.outlook.due.or(Some(calendar.after_grace(now))),
            None => None,
        };
        let access = [Some(calendar.begins), calendar.ends].into_iter().flatten();
        let last_used = self.counts.range(self.closed..).next_back();
        let last_used = last_used.and_then(|(number, _)| calendar.period(*number));
        Outlook {
            current,
            due: access.filter(|change| now < *change).chain(next_bill).min(),
            billed_by: last_used
                .map(|period| calendar.due(period))
                .or(next_bill.filter(|_| has_late_usage)),
        }
    }

    fn late_usage(&self, calendar: &Calendar) -> Vec<PeriodUsage> {
        let oldest = self.late.iter().take(LATE_PERIODS_ON_A_BILL);
        oldest.filter_map(|number| self.usage(*number, calendar)).collect()
    }

    fn usage(&self, number: u32, calendar: &Calendar) -> Option<PeriodUsage> {
        Some(PeriodUsage {
            period: calendar.period(number)?,
            plan: calendar.plan(number).name.clone(),
            every: calendar.plan(number).every,
            meters: self.counts.get(&number).map(Count::readings).unwrap_or_default(),
        })
    }
}
