//! The service fabric: whatever serves the customers. It is told who may use it, and asked what
//! they used.

pub mod access;
mod http;
mod memory;
pub mod parked;
pub mod polling;

use bailiwick::Result;
use serde::{Deserialize, Serialize};
use serde_json::value::RawValue;

pub use http::HttpFabric;
pub use memory::MemoryFabric;

/// A fabric's management API. An outage is [`Error::Unavailable`](bailiwick::Error::Unavailable).
pub trait Fabric: Clone + Send + Sync + 'static {
    /// Grants or revokes the customer's access key. `key` is the same on every attempt.
    fn set_access(
        &self,
        customer: &str,
        granted: bool,
        key: &str,
    ) -> impl Future<Output = Result> + Send;

    /// The usage after `cursor`, or from the beginning.
    fn usage(&self, cursor: Option<&str>) -> impl Future<Output = Result<UsagePage>> + Send;
}

#[derive(Debug, Serialize, Deserialize)]
pub struct UsagePage {
    /// CloudEvents, unread, so that a bad one spoils no other.
    pub events: Vec<Box<RawValue>>,
    /// Where to go on from. Without one, the cursor stays.
    pub next: Option<String>,
    /// Whether to ask again at once.
    #[serde(default)]
    pub more: bool,
}
