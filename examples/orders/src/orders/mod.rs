//! Version 2 of the context. In version 1 an order's total was in whole dollars, and there was
//! no view of a customer's orders.

pub mod order;
pub mod payment;
pub mod reporting;
pub mod views;

use bailiwick::Context;
use serde::Deserialize;

use crate::contracts::OrderNews;

pub fn context() -> Context {
    Context::new("orders")
        .aggregate(order::Order)
        .aggregate(payment::Payment)
        .upcast("Placed", 1, |PlacedV1 { customer, dollars }| {
            [order::OrderEvent::Placed { customer, cents: u64::from(dollars) * 100 }]
        })
        // So that start-up checks the contract against what the aggregate emits.
        .subscribe::<OrderNews>()
        .workflow("credit-orders", payment::credit_order)
        .projection(views::overview_of_orders)
        .projection(views::overview_of_payments)
        .projection(views::customer_orders)
}

#[derive(Deserialize)]
struct PlacedV1 {
    customer: String,
    dollars: u32,
}
