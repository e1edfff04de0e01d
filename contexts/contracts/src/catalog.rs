//! The catalog: meters, plans and customers. Each context takes its part.

use std::collections::BTreeMap;
use std::time::Duration;

use jiff::civil::Date;
use rust_decimal::Decimal;
use serde::{Deserialize, Serialize};

/// A checked catalog: every name in it refers to something that it defines.
#[derive(Debug, Clone, PartialEq)]
pub struct Catalog {
    /// The meters, by name.
    pub meters: BTreeMap<String, Meter>,
    /// The plans, by name.
    pub plans: BTreeMap<String, Plan>,
    /// The customers, by id.
    pub customers: BTreeMap<String, Customer>,
    /// How much a customer may owe, by currency.
    pub overdraft: BTreeMap<String, Decimal>,
}

/// What to count.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub struct Meter {
    /// The usage type that it counts.
    pub event: String,
    /// How records make a quantity.
    pub aggregate: Aggregation,
    /// The field that it reads. Only `count` has none.
    pub field: Option<String>,
}

/// How a period's records make one quantity.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum Aggregation {
    /// The sum of the field.
    Sum,
    /// The number of records.
    Count,
    /// The field's greatest value.
    Max,
    /// The number of different values in the field.
    Unique,
    /// The field's value in the record with the latest time.
    Latest,
}

/// What a customer pays, and how often.
#[derive(Debug, Clone, PartialEq)]
pub struct Plan {
    /// The length of a period.
    pub every: Every,
    /// How long after its end a period is billed.
    pub grace: Duration,
    /// The prices.
    pub charges: Vec<Charge>,
}

/// The length of a period.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
#[allow(missing_docs)]
pub enum Every {
    Hour,
    Day,
    Week,
    Month,
    Quarter,
    Year,
}

/// The price of one meter.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub struct Charge {
    /// The meter's name.
    pub meter: String,
}

/// Who is billed.
#[derive(Debug, Clone, PartialEq)]
pub struct Customer {
    /// The name on invoices.
    pub name: String,
    /// The plan's name.
    pub plan: String,
    /// The first period starts at local midnight on this day.
    pub starts: Date,
    /// For a customer who leaves: the last period ends at local midnight on this day.
    pub ends: Option<Date>,
    /// An IANA time zone name.
    pub time_zone: String,
}
