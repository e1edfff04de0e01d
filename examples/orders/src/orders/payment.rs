use bailiwick::{Aggregate, Commands, Decision, Envelope, Rejection, State, limits};
use serde::{Deserialize, Serialize};

use super::order::{Order, OrderCommand};

#[derive(Debug, PartialEq, Serialize, Deserialize)]
pub enum PaymentCommand {
    Receive { order: String, cents: u32 },
}

#[derive(Debug, PartialEq, Serialize, Deserialize)]
pub enum PaymentEvent {
    Received { order: String, cents: u32 },
}

#[derive(Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct PaymentState {
    received: bool,
}

impl State for PaymentState {
    type Event = PaymentEvent;

    fn apply(&mut self, _: &PaymentEvent) {
        self.received = true;
    }
}

/// Named by its provider's id, so that news of it counts once.
pub struct Payment;

impl Aggregate for Payment {
    const NAME: &str = "payment";
    type State = PaymentState;
    type Command = PaymentCommand;

    fn decide(
        &self,
        command: PaymentCommand,
        it: &mut Decision<PaymentState>,
    ) -> Result<(), Rejection> {
        let PaymentCommand::Receive { order, cents } = command;
        // It becomes a view's key, and a bad one would stop that view.
        if !(1..=limits::ID_BYTES).contains(&order.len()) {
            return Err(Rejection::new("bad-order", "that cannot be an order's id"));
        }
        match it.received {
            true => it.explain("it was received before"),
            false => it.emit(PaymentEvent::Received { order, cents }),
        }
        Ok(())
    }
}

pub fn credit_order(event: &Envelope<PaymentEvent>) -> Commands<Order> {
    let PaymentEvent::Received { ref order, cents } = event.data;
    Commands::to(order, OrderCommand::Credit { cents })
}
