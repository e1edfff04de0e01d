//! What billing publishes.

use bailiwick::Contract;
use serde::{Deserialize, Serialize};

/// What happens to a customer. The stream's id is the customer's id in the catalog.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub enum CustomerEvent {
    /// Billing knows the customer.
    Created {},
    /// The customer may not use the service.
    Locked {},
    /// The customer may use the service again.
    Unlocked {},
}

impl Contract for CustomerEvent {
    const CONTEXT: &str = "billing";
    const AGGREGATE: &str = "customer";
}
