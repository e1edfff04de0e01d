use std::time::Duration;

use bailiwick::*;
use serde::{Deserialize, Serialize};

#[derive(Debug, PartialEq, Serialize, Deserialize)]
enum SeatCommand {
    Hold { guest: String },
    Pay { guest: String },
    Expire,
}

#[derive(Debug, PartialEq, Serialize, Deserialize)]
enum SeatEvent {
    Held { guest: String, until: Timestamp },
    Sold { guest: String },
    Freed,
}

#[derive(Debug, Default, PartialEq, Serialize, Deserialize)]
enum Standing {
    #[default]
    Free,
    Held(String, Timestamp),
    Sold(String),
}

impl State for Standing {
    type Event = SeatEvent;

    fn apply(&mut self, event: &SeatEvent) {
        *self = match event {
            SeatEvent::Held { guest, until } => Self::Held(guest.clone(), *until),
            SeatEvent::Sold { guest } => Self::Sold(guest.clone()),
            SeatEvent::Freed => Self::Free,
        }
    }
}

struct Seat;

impl Aggregate for Seat {
    const NAME: &str = "seat";
    type State = Standing;
    type Command = SeatCommand;

    fn decide(&self, command: SeatCommand, it: &mut Decision<Standing>) -> Result<(), Rejection> {
        use {SeatCommand::*, SeatEvent::*};
        match (command, &**it) {
            (Hold { guest }, Standing::Free) => {
                it.emit(Held { guest, until: it.now() + Duration::from_secs(600) })
            }
            (Hold { .. }, _) => Err(Rejection::new("taken", "the seat is taken"))?,
            (Pay { guest }, Standing::Held(holder, _)) if guest == *holder => {
                it.emit(Sold { guest })
            }
            (Pay { .. }, _) => Err(Rejection::new("not-held", "hold the seat first"))?,
            (Expire, Standing::Held(_, until)) if *until <= it.now() => it.emit(Freed),
            (Expire, _) => it.explain("no hold has run out"),
        }
        Ok(())
    }

    fn is_internal(command: &SeatCommand) -> bool {
        *command == SeatCommand::Expire
    }
}

#[test]
fn a_held_seat_is_sold_only_to_its_holder() {
    let (ann, bob) = (|| "ann".to_owned(), || "bob".to_owned());
    testing::given(Seat, [SeatEvent::Held { guest: ann(), until: Timestamp::MAX }])
        .when(SeatCommand::Pay { guest: bob() })
        .rejects("not-held")
        .and()
        .when(SeatCommand::Pay { guest: ann() })
        .then([SeatEvent::Sold { guest: ann() }]);
}

impl View for Standing {
    const NAME: &str = "seats";
    const INDEXES: &[Index<Self>] = &[Index::time("until", |seat| match seat {
        Self::Held(_, until) => Some(*until),
        _ => None,
    })];
}

fn list_seats(event: &Envelope<SeatEvent>, rows: &mut Rows<Standing>) -> Result {
    rows.upsert(event.id(), |seat| seat.apply(&event.data))
}

async fn expire_holds(
    tick: Tick,
    (view, seats): (Reader<Standing>, Sender<Seat>),
) -> Result<(), Failure> {
    let mut due = view.pages(Scan::by("until").to(tick.now()));
    while let Some(rows) = due.next().await? {
        for row in rows {
            seats.send(row.key, SeatCommand::Expire).await?;
        }
    }
    Ok(())
}

async fn print_ticket(folder: &str, call: Call<SeatEvent>) -> Result<Commands, Failure> {
    if let SeatEvent::Sold { guest } = &call.event.data {
        std::fs::create_dir_all(folder)?;
        let ticket = format!("{} for {guest}\n", call.event.id());
        std::fs::write(format!("{folder}/{}", call.key), ticket)?;
    }
    Ok(Commands::none())
}

fn main() -> std::process::ExitCode {
    Context::new("seats")
        .aggregate(Seat)
        .projection(list_seats)
        .process("expire-holds", every("5s"), expire_holds)
        .effect("print-ticket", "tickets", print_ticket)
        .run()
}
