//! All that one of these contexts knows of another. An order and its parcel share their id.

use bailiwick::{Contract, Target};
use serde::{Deserialize, Serialize};

#[derive(Debug, PartialEq, Serialize, Deserialize)]
pub enum OrderNews {
    Placed { customer: String, cents: u64 },
    Paid,
    Cancelled,
}

impl Contract for OrderNews {
    const CONTEXT: &str = "orders";
    const AGGREGATE: &str = "order";
    const VERSIONS: &[(&str, u32)] = &[("Placed", 2)];
}

#[derive(Debug, PartialEq, Serialize, Deserialize)]
pub enum OrderRequest {
    Cancel,
}

impl Target for OrderRequest {
    const AGGREGATE: &str = "order";
    type Command = Self;
}

#[derive(Debug, Clone, Copy, PartialEq, Serialize, Deserialize)]
pub enum ParcelNews {
    Shipped,
    Delivered,
    Lost,
}

impl Contract for ParcelNews {
    const CONTEXT: &str = "shipping";
    const AGGREGATE: &str = "parcel";
}

#[derive(Debug, PartialEq, Serialize, Deserialize)]
pub enum ParcelRequest {
    Ship,
    Deliver,
    Lose,
}

impl Target for ParcelRequest {
    const AGGREGATE: &str = "parcel";
    type Command = Self;
}
