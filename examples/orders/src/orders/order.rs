use bailiwick::{Aggregate, Decision, Rejection, State, limits};
use serde::{Deserialize, Serialize};

#[derive(Debug, PartialEq, Serialize, Deserialize)]
pub enum OrderCommand {
    Place { customer: String, cents: u64 },
    Credit { cents: u32 },
    Cancel,
}

#[derive(Debug, PartialEq, Serialize, Deserialize)]
pub enum OrderEvent {
    Placed { customer: String, cents: u64 },
    Credited { cents: u32 },
    Paid,
    Cancelled,
}

#[derive(Debug, Default, PartialEq, Serialize, Deserialize)]
pub enum Stage {
    #[default]
    Unknown,
    Owing(u64),
    Paid,
    Cancelled,
}

impl State for Stage {
    type Event = OrderEvent;

    fn apply(&mut self, event: &OrderEvent) {
        match (event, &mut *self) {
            (OrderEvent::Placed { cents, .. }, _) => *self = Self::Owing(*cents),
            (OrderEvent::Credited { cents }, Self::Owing(owed)) => {
                *owed = owed.saturating_sub((*cents).into())
            }
            (OrderEvent::Credited { .. }, _) => {}
            (OrderEvent::Paid, _) => *self = Self::Paid,
            (OrderEvent::Cancelled, _) => *self = Self::Cancelled,
        }
    }
}

pub struct Order;

impl Aggregate for Order {
    const NAME: &str = "order";
    type State = Stage;
    type Command = OrderCommand;

    fn decide(&self, command: OrderCommand, it: &mut Decision<Stage>) -> Result<(), Rejection> {
        use {OrderCommand::*, OrderEvent::*};
        match (command, &**it) {
            (Place { customer, .. }, _) if customer.len() > limits::ID_BYTES => {
                Err(Rejection::new("bad-customer", "the customer's name is too long"))?
            }
            (Place { customer, cents }, Stage::Unknown) => it.emit(Placed { customer, cents }),
            (Place { .. }, _) => Err(Rejection::new("already-placed", "the order exists"))?,
            (_, Stage::Unknown) => Err(Rejection::new("not-placed", "there is no such order"))?,
            (Credit { cents }, Stage::Owing(_)) => it.emit(Credited { cents }),
            (Credit { .. }, _) => Err(Rejection::new("nothing-owed", "the order is closed"))?,
            (Cancel, Stage::Cancelled) => it.explain("it is cancelled already"),
            (Cancel, _) => it.emit(Cancelled),
        }
        if **it == Stage::Owing(0) {
            it.emit(Paid);
        }
        Ok(())
    }

    fn is_internal(command: &OrderCommand) -> bool {
        matches!(command, OrderCommand::Credit { .. })
    }
}
