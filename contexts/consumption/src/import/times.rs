//! Times as people and their tools write them.

use bailiwick::{Rejection, Timestamp};
use compact_str::ToCompactString;
use jiff::civil::Date;
use jiff::fmt::strtime::{self, BrokenDownTime};
use jiff::tz::Offset;

use super::options::{DateOrder, Options};
use crate::usage::{Doubt, Text, Written, iso_time, malformed, number, quoted};

const CLEAR_DATES: [&str; 10] = [
    "%Y-%m-%d",
    "%Y/%m/%d",
    "%Y.%m.%d",
    "%d %B %Y",
    "%d %b %Y",
    "%d-%b-%Y",
    "%B %d, %Y",
    "%b %d, %Y",
    "%b %d %Y",
    "%a, %d %b %Y",
];
const DAY_FIRST: [&str; 3] = ["%d/%m/%Y", "%d.%m.%Y", "%d-%m-%Y"];
const MONTH_FIRST: [&str; 3] = ["%m/%d/%Y", "%m.%d.%Y", "%m-%d-%Y"];
const CLOCKS: [&str; 4] = ["%I:%M:%S%.f %p", "%I:%M %p", "%H:%M:%S%.f", "%H:%M"];
/// No time that these formats read has more bytes.
const LONGEST: usize = 50;

/// The instant that `text` stands for, and what is not certain about it.
pub fn read(text: &str, options: &Options) -> Result<(Timestamp, Option<Doubt>), Rejection> {
    if let Some(instant) = unix(text) {
        return Ok((instant, None));
    }
    let (local, offset) = match iso_time(text) {
        Some(read) => read,
        None => written(text, options.date_order)?.ok_or_else(|| unreadable(text))?,
    };
    let resolved = match (offset, &options.time_zone) {
        (Some(offset), _) => offset.to_timestamp(local).map(|time| (time, None)),
        (None, None) => Offset::UTC.to_timestamp(local).map(|time| (time, Some(Doubt::NoZone))),
        (None, Some(zone)) => {
            let readings = zone.to_ambiguous_timestamp(local);
            readings.earlier().and_then(|earlier| {
                let later = readings.later()?;
                Ok((earlier, (later != earlier).then_some(Doubt::Or(later))))
            })
        }
    };
    resolved.map_err(|_| unreadable(text))
}

/// Whether `text` is a time, even an ambiguous one.
pub fn is_time(text: &str) -> bool {
    unix(text).is_some() || iso_time(text).is_some() || written(text, None) != Ok(None)
}

/// Seconds, or thousandths of them and finer, since 1970. Only those that start with 1 (the years
/// 2001 to 2033) are taken, because 2024013112 could be a date.
fn unix(text: &str) -> Option<Timestamp> {
    let nanoseconds_each: i64 = match text.split('.').next()?.len() {
        _ if !text.starts_with('1') => return None,
        10 => 1_000_000_000,
        13 => 1_000_000,
        16 => 1_000,
        19 => 1,
        _ => return None,
    };
    let count = number(text).filter(|_| !text.contains(['e', 'E']))?;
    let nanoseconds = count.checked_mul(nanoseconds_each.into())?.trunc();
    Timestamp::from_nanosecond(nanoseconds.try_into().ok()?).ok()
}

/// `text` in ISO 8601, if it is a date or time that is written another way.
pub fn respell(text: &str, order: Option<DateOrder>) -> Result<Option<Text>, Rejection> {
    // Most text is no date, and trying every format on it would be slow.
    let numbers = text.split(|it: char| !it.is_ascii_digit()).filter(|it| !it.is_empty());
    let has_date = numbers.clone().nth(1).is_some() && numbers.take(3).any(|it| it.len() == 4);
    if !has_date || text.len() > LONGEST || iso_time(text).is_some() {
        return Ok(None);
    }
    Ok(written(text, order)?.map(|(local, offset)| {
        match offset.and_then(|offset| offset.to_timestamp(local).ok()) {
            Some(instant) => instant.to_compact_string(),
            None if local == local.date().into() => local.date().to_compact_string(),
            None => local.to_compact_string(),
        }
    }))
}

/// It is an error if the date is ambiguous.
fn written(text: &str, order: Option<DateOrder>) -> Result<Option<Written>, Rejection> {
    Ok(date(text, order)?.and_then(|(date, rest)| clock(date, rest)))
}

/// The date that `text` starts with, and the rest.
fn date(text: &str, order: Option<DateOrder>) -> Result<Option<(Date, &str)>, Rejection> {
    let any_of = |formats: &[&str]| {
        formats.iter().find_map(|format| {
            let (parsed, length) = BrokenDownTime::parse_prefix(format, text).ok()?;
            let date = parsed.to_date().ok().filter(|date| date.year() >= 1000)?;
            Some((date, text.get(length..)?))
        })
    };
    Ok(match (any_of(&CLEAR_DATES), order) {
        (Some(clear), _) => Some(clear),
        (None, Some(DateOrder::Dmy)) => any_of(&DAY_FIRST),
        (None, Some(DateOrder::Mdy)) => any_of(&MONTH_FIRST),
        (None, None) => match (any_of(&DAY_FIRST), any_of(&MONTH_FIRST)) {
            (Some((one, _)), Some((other, _))) if one != other => Err(malformed(format!(
                "the date in {} could be {one} or {other}; give --date-order dmy or mdy",
                quoted(text)
            )))?,
            (one, other) => one.or(other),
        },
    })
}

/// What follows a date: a time of day and an offset, or less.
fn clock(date: Date, text: &str) -> Option<Written> {
    let text = text.trim_start_matches([',', 'T', 't']).trim();
    if text.is_empty() {
        return Some((date.into(), None));
    }
    let (time, zone) = CLOCKS.iter().find_map(|format| {
        let (parsed, length) = BrokenDownTime::parse_prefix(format, text).ok()?;
        Some((parsed.to_time().ok()?, text.get(length..)?.trim()))
    })?;
    let offset = match zone {
        "" => None,
        "Z" | "z" | "UTC" | "GMT" => Some(Offset::UTC),
        _ => Some(
            ["%z", "%:z", "%:::z"].iter().find_map(|it| strtime::parse(it, zone).ok()?.offset())?,
        ),
    };
    Some((date.to_datetime(time), offset))
}

fn unreadable(text: &str) -> Rejection {
    malformed(format!("cannot read the time {}; write it like 2024-01-31T12:00:00Z", quoted(text)))
}
