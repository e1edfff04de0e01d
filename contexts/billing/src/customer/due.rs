//! The process that finds the customers who have work left over, or held usage that is due.

use bailiwick::{Failure, Reader, Sender, Tick, by};

use super::{Account, Customer, CustomerCommand};
use crate::scans::send_to_each;

/// A decision does a bounded part of the work, so a tick takes several turns. The rest waits for
/// the next tick.
const MOST_TURNS: usize = 100;

pub async fn catch_up(
    tick: Tick,
    (accounts, customers): (Reader<Account>, Sender<Customer>),
) -> Result<(), Failure> {
    let due = by!(Account, "due").to(tick.now());
    for _ in 0..MOST_TURNS {
        if accounts.scan(due.clone().limit(1)).await?.items.is_empty() {
            break;
        }
        send_to_each(&accounts, due.clone(), &customers, CustomerCommand::CatchUp {}).await?;
    }
    Ok(())
}
