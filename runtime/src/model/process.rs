use std::sync::Arc;
use std::time::Duration;

use futures_util::future::BoxFuture;
use jiff::Timestamp;
use serde::Serialize;
use serde::de::DeserializeOwned;

use super::error::Result;
use super::json;
use super::limits::{ROW_BYTES, check_size};
use super::tenant::Tenant;

/// One run of a process, in one tenant.
pub struct Tick {
    pub(crate) now: Timestamp,
    pub(crate) tenant: Tenant,
    pub(crate) cursor: Arc<dyn CursorPort>,
}

pub(crate) trait CursorPort: Send + Sync {
    fn load(&self) -> BoxFuture<'_, Result<Option<String>>>;
    fn save(&self, json: String) -> BoxFuture<'_, Result>;
}

impl Tick {
    /// The time on the context's clock when the tick began.
    pub fn now(&self) -> Timestamp {
        self.now
    }

    /// The tenant that this run is for, unless that is the default one.
    pub fn tenant(&self) -> Option<&str> {
        self.tenant.name()
    }

    /// The cursor that this process last saved in this tenant, if any.
    pub async fn cursor<T: DeserializeOwned>(&self) -> Result<Option<T>> {
        self.cursor.load().await?.map(|json| json::read(json.as_bytes())).transpose()
    }

    /// Saves a cursor durably. Do so after the commands that it covers have been answered.
    pub async fn save_cursor(&self, cursor: &impl Serialize) -> Result {
        let json = json::write(cursor)?;
        check_size("a cursor", json.len(), ROW_BYTES)?;
        self.cursor.save(json).await
    }
}

/// How often a process runs. See [`every`].
#[derive(Debug, Clone)]
pub struct Interval(pub(crate) Result<Duration, String>);

/// An interval such as `"30s"`, `"5m"` or `"1h 30m"`. A bad one fails at start-up.
pub fn every(interval: &str) -> Interval {
    match humantime::parse_duration(interval) {
        Ok(duration) => duration.into(),
        Err(error) => Interval(Err(format!("{interval:?} is not an interval: {error}"))),
    }
}

impl From<Duration> for Interval {
    fn from(duration: Duration) -> Self {
        Self(if duration.is_zero() { Err("its interval is zero".into()) } else { Ok(duration) })
    }
}
