//! A fabric in memory, for tests, examples and simulations.

use std::collections::BTreeMap;
use std::sync::{Arc, Mutex, MutexGuard, PoisonError};

use bailiwick::{Error, Result};
use serde_json::value::RawValue;

use super::{Fabric, UsagePage};

const PAGE_EVENTS: usize = 100;

/// Its clones share it. A cursor is the number of events before it.
#[derive(Clone, Default)]
pub struct MemoryFabric(Arc<Mutex<Served>>);

#[derive(Default)]
struct Served {
    access: BTreeMap<String, bool>,
    usage: Vec<Box<RawValue>>,
}

impl MemoryFabric {
    /// Whether the customer's key works.
    pub fn has_access(&self, customer: &str) -> bool {
        self.served().access.get(customer) == Some(&true)
    }

    /// Adds a CloudEvent to the usage that it reports.
    pub fn report(&self, event: &serde_json::Value) {
        let event = serde_json::value::to_raw_value(event).expect("a JSON value can be written");
        self.served().usage.push(event);
    }

    fn served(&self) -> MutexGuard<'_, Served> {
        self.0.lock().unwrap_or_else(PoisonError::into_inner)
    }
}

impl Fabric for MemoryFabric {
    async fn set_access(&self, customer: &str, granted: bool, _key: &str) -> Result {
        self.served().access.insert(customer.into(), granted);
        Ok(())
    }

    async fn usage(&self, cursor: Option<&str>) -> Result<UsagePage> {
        let served = self.served();
        let start = cursor.map_or(Some(0), |cursor| cursor.parse().ok());
        let rest = start.and_then(|start: usize| served.usage.get(start..));
        let rest = rest.ok_or_else(|| Error::invalid("after", "must be a page's `next`"))?;
        let events: Vec<_> = rest.iter().take(PAGE_EVENTS).cloned().collect();
        let left = rest.len() - events.len();
        Ok(UsagePage {
            events,
            next: Some((served.usage.len() - left).to_string()),
            more: left > 0,
        })
    }
}
