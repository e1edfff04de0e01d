//! A usage record, whichever way it came in.

mod fields;

use bailiwick::{Claim, Rejection, Timestamp};
use jiff::civil::DateTime;
use jiff::fmt::temporal::Pieces;
use jiff::tz::{Offset, TimeZoneDatabase};
use rust_decimal::Decimal;
use serde::{Deserialize, Serialize};
use xxhash_rust::xxh3::xxh3_128;

pub(crate) use contracts::text::quoted;
pub use fields::{Fields, field_name};

/// Short text, which is kept without an allocation.
pub type Text = compact_str::CompactString;

/// Bytes in one record.
pub const RECORD_BYTES: usize = 256 << 10;

/// One thing that a customer consumed. The customer, `source` and `id` identify it.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub struct Usage {
    pub source: Text,
    pub id: Text,
    pub time: Timestamp,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub doubt: Option<Doubt>,
    #[serde(rename = "type")]
    pub kind: Text,
    #[serde(default)]
    pub fields: Fields,
}

/// Why a record's time is not certain.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub enum Doubt {
    /// It came with no time, and got that of its arrival.
    Arrival,
    /// It came with no zone, and was read as UTC.
    NoZone,
    /// The clocks changed, so its local time could as well mean this instant.
    Or(Timestamp),
}

impl Usage {
    pub(crate) fn identity(&self) -> Claim {
        Claim::new((&self.source, &self.id))
    }

    /// A digest of what the record says, whatever the order of its fields or the spelling of its
    /// numbers, times and truth values. Stored identities depend on it, so it must never change.
    pub(crate) fn content(&self) -> u128 {
        let mut bytes = Vec::with_capacity(128);
        let mut add = |tag: u8, part: &[u8]| {
            bytes.push(tag);
            bytes.extend((part.len() as u32).to_le_bytes());
            bytes.extend(part);
        };
        // A record sent again arrives at another time.
        if self.doubt != Some(Doubt::Arrival) {
            add(b't', &self.time.as_nanosecond().to_le_bytes());
        }
        add(b'k', self.kind.as_bytes());
        for (name, value) in self.fields.iter() {
            add(b'f', name.as_bytes());
            if let Some(number) = number(value) {
                add(b'n', &number.normalize().serialize());
            } else if let Some(time) = as_if_utc(value) {
                add(b'd', &time.as_nanosecond().to_le_bytes());
            } else if ["true", "false"].iter().any(|word| word.eq_ignore_ascii_case(value)) {
                add(b's', value.to_ascii_lowercase().as_bytes());
            } else {
                add(b's', value.as_bytes());
            }
        }
        xxh3_128(&bytes)
    }

    /// About how many bytes it takes as JSON.
    pub(crate) fn weight(&self) -> usize {
        let fields = self.fields.iter().map(|(name, value)| name.len() + value.len() + 6);
        90 + self.source.len() + self.id.len() + self.kind.len() + fields.sum::<usize>()
    }

    pub(crate) fn check(&self) -> Result<(), Rejection> {
        if self.source.is_empty() || self.id.is_empty() {
            return Err(malformed("a record needs a source and an id"));
        } else if self.weight() > RECORD_BYTES {
            return Err(too_large());
        }
        Ok(())
    }
}

/// Reads `12`, `-0.5` or `1.2e3` without going through binary floating point.
pub(crate) fn number(text: &str) -> Option<Decimal> {
    let allowed = |byte: u8| byte.is_ascii_digit() || b"+-.eE".contains(&byte);
    if !text.bytes().all(allowed) {
        None
    } else if text.contains(['e', 'E']) {
        Decimal::from_scientific_lossy(text).ok()
    } else {
        text.parse().ok()
    }
}

/// A local time, and its offset if that was given.
pub(crate) type Written = (DateTime, Option<Offset>);

/// Reads a date or a time in ISO 8601.
pub(crate) fn iso_time(text: &str) -> Option<Written> {
    let pieces = Pieces::parse(text).ok()?;
    let local = pieces.date().to_datetime(pieces.time().unwrap_or_default());
    match (pieces.to_numeric_offset(), pieces.to_time_zone_with(&TimeZoneDatabase::bundled()).ok()?)
    {
        (None, Some(zone)) => Some((local, Some(zone.to_offset(zone.to_timestamp(local).ok()?)))),
        (offset, _) => Some((local, offset)),
    }
}

fn as_if_utc(text: &str) -> Option<Timestamp> {
    let (local, offset) = iso_time(Some(text).filter(|it| it.as_bytes().get(4) == Some(&b'-'))?)?;
    offset.unwrap_or(Offset::UTC).to_timestamp(local).ok()
}

/// The refusal of a record that cannot be read.
pub(crate) fn malformed(cause: impl Into<String>) -> Rejection {
    // A parser's message can quote all of its input.
    let mut cause = cause.into();
    cause.truncate(cause.floor_char_boundary(1000));
    Rejection::new("malformed", cause)
}

fn too_large() -> Rejection {
    malformed(format!("a record may have at most {RECORD_BYTES} bytes"))
}
