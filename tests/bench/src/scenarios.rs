//! Every measurement, named `SCENARIO/SYSTEM`.

use std::path::Path;

use anyhow::Result;
use futures_util::FutureExt;
use futures_util::future::LocalBoxFuture;

use crate::figures::Figures;
use crate::peers::{self, append, cqrs, sqlite, umadb};
use crate::product::{bare, courses, http, import, latency, library, moves, postgres, scale};
use crate::workload::{Load, USUAL};

const KEYED: Load = Load { keyed: true, ..USUAL };
const HOT: Load = Load { callers: 64, accounts: 1, seconds: 10, ..USUAL };
const ALONE: Load = Load { callers: 1, seconds: 3, ..USUAL };
const BATCHES: Load = Load { callers: 4, batch: 1024, ..USUAL };
const LARGE: Load = Load { memo_bytes: 10_000, commands: 100_000, ..USUAL };
const WIDE: Load = Load { accounts: 1_000_000, ..USUAL };
const BRIEF: Load = Load { seconds: 5, ..USUAL };

const RUSH: Load = Load { accounts: 100, commands: 100_000, ..USUAL };
const LIST: Load = Load { callers: 16, accounts: 100_000, seconds: 3, ..USUAL };

pub type Measure = fn(&Path) -> LocalBoxFuture<'_, Result<Figures>>;

macro_rules! measurements {
    ($folder:ident; $($name:literal => $work:expr,)*) => {
        pub const ALL: &[(&str, Measure)] = &[$(($name, |$folder| { let _ = $folder; $work.boxed_local() })),*];
    };
}

measurements! { at;
    "256-callers/bailiwick" => library::commands(at, bare(), USUAL),
    "256-callers/sqlite" => sqlite::commands(at, USUAL),
    "256-callers/umadb" => umadb::commands(at, USUAL),
    "256-callers/cqrs-es" => cqrs::commands(at, BRIEF),
    "postgres/bailiwick" => postgres::commands(at, bare, 1, USUAL),
    "postgres/by-hand" => peers::postgres::commands(at, USUAL),
    "postgres-3-nodes/bailiwick" => postgres::commands(at, bare, 3, Load { seconds: 10, ..USUAL }),
    "postgres-keys-and-view/bailiwick" => postgres::commands(at, bank::context, 1, Load { seconds: 10, ..KEYED }),
    "postgres-one-caller/bailiwick" => postgres::commands(at, bare, 1, ALONE),
    "postgres-one-caller/by-hand" => peers::postgres::commands(at, ALONE),
    "postgres-rebuild/bailiwick" => postgres::rebuild(at, Load { commands: 500_000, ..USUAL }),
    "keys-and-view/bailiwick" => library::commands(at, bank::context(), KEYED),
    "moves/bailiwick" => moves::in_process(at, BRIEF),
    "moves-100-accounts/bailiwick" => moves::in_process(at, Load { accounts: 100, ..BRIEF }),
    "moves-million-accounts/bailiwick" => moves::in_process(at, Load { seconds: 5, ..WIDE }),
    "moves-http-batches/bailiwick" => moves::over_http(at, Load { batch: 1000, ..BATCHES }),
    "moves-postgres/bailiwick" => moves::on_postgres(at, BRIEF),
    "waited-transfers/bailiwick" => moves::by_workflow(at, BRIEF),
    "enrolments/bailiwick" => courses::enrolments(at, RUSH, 0),
    "enrolments-watched/bailiwick" => courses::enrolments(at, RUSH, 10_000),
    "counts/bailiwick" => courses::counts(at, LIST),
    "counts-million-rows/bailiwick" => courses::counts(at, Load { accounts: 1_000_000, ..LIST }),
    "searches/bailiwick" => courses::searches(at, LIST),
    "searches-million-rows/bailiwick" => courses::searches(at, Load { accounts: 1_000_000, ..LIST }),
    "signed-in-reads/bailiwick" => courses::signed_in_reads(at, BRIEF),
    "one-aggregate/bailiwick" => library::commands(at, bare(), HOT),
    "one-aggregate/sqlite" => sqlite::commands(at, HOT),
    "one-aggregate/umadb" => umadb::commands(at, Load { seconds: 3, ..HOT }),
    "one-caller/bailiwick" => library::commands(at, bare(), ALONE),
    "one-caller/append" => append::commands(at, ALONE),
    "one-caller/sqlite" => sqlite::commands(at, ALONE),
    "batches/bailiwick" => library::commands(at, bare(), BATCHES),
    "batches/sqlite" => sqlite::commands(at, BATCHES),
    "http/bailiwick" => http::commands(at, Load { seconds: 10, ..USUAL }),
    "http/umadb-grpc" => umadb::over_grpc(at, Load { seconds: 10, ..USUAL }),
    "http-batches/bailiwick" => http::commands(at, Load { batch: 1000, ..BATCHES }),
    "rebuild/bailiwick" => library::rebuild(at, USUAL),
    "rebuild/umadb-read" => umadb::read(at, Load { callers: 2000, seconds: 10, ..USUAL }),
    "view-reads/bailiwick" => http::reads(at, BRIEF, http::row),
    "view-reads/axum-constant" => http::constant(BRIEF),
    "view-pages/bailiwick" => http::reads(at, Load { callers: 16, ..BRIEF }, http::page_of_100),
    "event-feed/bailiwick" => http::feed(at, USUAL),
    "until-view/bailiwick" => latency::to_view(at, ALONE),
    "until-workflow/bailiwick" => latency::to_workflow(at, ALONE),
    "until-other-context/bailiwick" => latency::to_other_context(at, ALONE),
    "import/bailiwick" => import::rows(),
    "cold-loads/bailiwick" => library::cold_loads(at, Load { accounts: 100_000, ..USUAL }),
    "backup/bailiwick" => library::backup(at, USUAL, false),
    "restore/bailiwick" => library::backup(at, USUAL, true),
    "10kb-events/bailiwick" => library::commands(at, bare(), LARGE),
    "10kb-events/sqlite" => sqlite::commands(at, LARGE),
    "million-aggregates/bailiwick" => library::commands(at, bare(), WIDE),
    "million-aggregates/sqlite" => sqlite::commands(at, WIDE),
    "large-state/bailiwick" => library::large_state(at, HOT),
    "20-subscribers/bailiwick" => library::commands(at, library::with_twenty_subscribers(), USUAL),
    "one-minute/bailiwick" =>
        library::commands(at, bank::context(), Load { commands: u64::MAX, seconds: 60, ..KEYED }),
    "ten-times/bailiwick" => scale::ten_times(at, KEYED),
    "idle/bailiwick" => library::idle(at, Load { commands: 100_000, ..USUAL }),
}
