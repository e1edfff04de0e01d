//! The orders context as it first shipped. Its payments have not changed since.

use bailiwick::*;
use orders::orders::payment::{Payment, PaymentEvent};
use serde::{Deserialize, Serialize};

pub fn context() -> Context {
    let credit = |event: &Envelope<PaymentEvent>| {
        let PaymentEvent::Received { ref order, cents } = event.data;
        Commands::<Order>::to(order, OrderCommand::Credit { cents })
    };
    let orders = |event: &Envelope<OrderEvent>, rows: &mut Rows<Overview>| match &event.data {
        OrderEvent::Placed { dollars, .. } => rows.upsert(event.id(), |row| row.dollars = *dollars),
        _ => Ok(()),
    };
    let payments = |event: &Envelope<PaymentEvent>, rows: &mut Rows<Overview>| {
        let PaymentEvent::Received { order, cents } = &event.data;
        rows.upsert(order, |row| row.payments.push((event.id().into(), *cents)))
    };
    Context::new("orders")
        .aggregate(Order)
        .aggregate(Payment)
        .workflow("credit-orders", credit)
        .projection(orders)
        .projection(payments)
}

#[derive(PartialEq, Serialize, Deserialize)]
pub enum OrderCommand {
    Place { customer: String, dollars: u32 },
    Credit { cents: u32 },
}

#[derive(Debug, PartialEq, Serialize, Deserialize)]
pub enum OrderEvent {
    Placed { customer: String, dollars: u32 },
    Credited { cents: u32 },
    Paid,
}

#[derive(Debug, Default, PartialEq, Serialize, Deserialize)]
pub enum Stage {
    #[default]
    Unknown,
    Owing(u64),
    Paid,
}

impl State for Stage {
    type Event = OrderEvent;

    fn apply(&mut self, event: &OrderEvent) {
        *self = match (event, &*self) {
            (OrderEvent::Placed { dollars, .. }, _) => Self::Owing(u64::from(*dollars) * 100),
            (OrderEvent::Credited { cents }, Self::Owing(owed)) => {
                Self::Owing(owed.saturating_sub((*cents).into()))
            }
            _ => Self::Paid,
        }
    }
}

pub struct Order;

impl Aggregate for Order {
    const NAME: &str = "order";
    type State = Stage;
    type Command = OrderCommand;

    fn decide(&self, command: OrderCommand, it: &mut Decision<Stage>) -> Result<(), Rejection> {
        it.emit(match command {
            OrderCommand::Place { customer, dollars } => OrderEvent::Placed { customer, dollars },
            OrderCommand::Credit { cents } => OrderEvent::Credited { cents },
        });
        if **it == Stage::Owing(0) {
            it.emit(OrderEvent::Paid);
        }
        Ok(())
    }
}

#[derive(Default, Serialize, Deserialize)]
struct Overview {
    dollars: u32,
    payments: Vec<(String, u32)>,
}

impl View for Overview {
    const NAME: &str = "overview";
}
