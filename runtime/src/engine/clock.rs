//! Domain time: what events and processes see. Back-off and time-outs use tokio's clock instead.

use jiff::Timestamp;
use parking_lot::Mutex;

use crate::model::error::{Error, Result};
use crate::store::record::Record;

pub(super) const NOTE: &str = "clock";

pub(super) enum Clock {
    Real,
    /// Stands still until it is moved.
    Test(Mutex<Timestamp>),
}

impl Clock {
    /// The clock of a store, from its note. A new store has none, and gets the one `asked` for.
    pub fn resume(stored: Option<Option<i64>>, asked: Option<Timestamp>) -> Result<Self> {
        match (stored, asked) {
            (None | Some(None), None) => Ok(Self::Real),
            (None, Some(start)) => Ok(Self::Test(Mutex::new(from_micros(start.as_microsecond())))),
            (Some(Some(micros)), _) => Ok(Self::Test(Mutex::new(from_micros(micros)))),
            (Some(None), Some(_)) => Err(Error::Setup(
                "this store runs on real time, and a test clock needs a new one; \
                 drop the test clock or choose another store"
                    .into(),
            )),
        }
    }

    pub fn now(&self) -> Timestamp {
        self.test_time().unwrap_or_else(|| from_micros(Timestamp::now().as_microsecond()))
    }

    pub fn test_time(&self) -> Option<Timestamp> {
        match self {
            Self::Real => None,
            Self::Test(now) => Some(*now.lock()),
        }
    }

    /// Moves a test clock forward to what its note says.
    pub fn catch_up(&self, micros: Option<i64>) {
        if let (Self::Test(now), Some(micros)) = (self, micros) {
            let mut now = now.lock();
            *now = from_micros(micros).max(*now);
        }
    }

    pub fn note(test_time: Option<Timestamp>) -> Record {
        Record::note(NOTE.into(), &test_time.map(Timestamp::as_microsecond))
    }

    /// Moves a test clock forward to `instant`, once `save` has made that durable.
    pub async fn advance<Saved: Future<Output = Result>>(
        &self,
        instant: Timestamp,
        save: impl FnOnce(Vec<Record>) -> Saved,
    ) -> Result {
        let Self::Test(now) = self else {
            let advice = "this context runs on real time; only a test clock can be moved";
            return Err(Error::Forbidden(advice.into()));
        };
        let current = *now.lock();
        if instant < current {
            return Err(Error::invalid(
                "now",
                format!("the clock is at {current} and never goes back"),
            ));
        }
        if instant > current {
            save(vec![Self::note(Some(instant))]).await?;
        }
        *now.lock() = from_micros(instant.as_microsecond());
        Ok(())
    }
}

/// The log keeps microseconds, so that is all that a decision may see.
fn from_micros(micros: i64) -> Timestamp {
    Timestamp::from_microsecond(micros).unwrap_or_default()
}
