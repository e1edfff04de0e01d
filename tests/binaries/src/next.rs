//! The bank's next release, with a new aggregate, a new workflow and a new view.

use bailiwick::{Aggregate, Commands, Decision, Envelope, Rejection, Result, Rows, State, View};
use bank::account::AccountEvent;
use serde::{Deserialize, Serialize};

#[derive(Debug, PartialEq, Serialize, Deserialize)]
enum Counted {
    Counted,
}

#[derive(Debug, Default, PartialEq, Serialize, Deserialize)]
struct Count(u64);

impl State for Count {
    type Event = Counted;

    fn apply(&mut self, _: &Counted) {
        self.0 += 1;
    }
}

impl View for Count {
    const NAME: &str = "activity";
}

struct Deposits;

impl Aggregate for Deposits {
    const NAME: &str = "deposits";
    type State = Count;
    type Command = ();

    fn decide(&self, (): (), it: &mut Decision<Count>) -> Result<(), Rejection> {
        it.emit(Counted::Counted);
        Ok(())
    }
}

fn count_deposits(event: &Envelope<AccountEvent>) -> Commands<Deposits> {
    match event.data {
        AccountEvent::Deposited { .. } => Commands::to(event.id(), ()),
        _ => Commands::none(),
    }
}

fn project(event: &Envelope<AccountEvent>, rows: &mut Rows<Count>) -> Result {
    rows.upsert(event.id(), |count| count.0 += 1)
}

fn main() -> std::process::ExitCode {
    bank::context()
        .aggregate(Deposits)
        .workflow("count-deposits", count_deposits)
        .projection(project)
        .run()
}
