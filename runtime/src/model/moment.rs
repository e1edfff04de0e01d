use std::str::FromStr;

use jiff::Timestamp;

use super::error::{Error, Result};
use super::recorded::Recorded;

/// A point in a context's history. It parses from a position or an RFC 3339 instant.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Moment {
    /// Just after the event at this position.
    Position(u64),
    /// Just after the events that happened up to this instant.
    Instant(Timestamp),
}

impl Moment {
    /// After every event that is committed.
    pub const NOW: Self = Self::Position(u64::MAX);

    pub(crate) fn includes(self, event: &Recorded) -> bool {
        match self {
            Self::Position(position) => event.position() <= position,
            Self::Instant(instant) => event.time() <= instant,
        }
    }
}

impl From<u64> for Moment {
    fn from(position: u64) -> Self {
        Self::Position(position)
    }
}

impl From<Timestamp> for Moment {
    fn from(instant: Timestamp) -> Self {
        Self::Instant(instant)
    }
}

impl FromStr for Moment {
    type Err = Error;

    fn from_str(text: &str) -> Result<Self> {
        let parsed = text.parse().map(Self::Position).or_else(|_| text.parse().map(Self::Instant));
        parsed.map_err(|_| Error::invalid("at", "must be a position, or like 2024-01-31T12:00:00Z"))
    }
}
