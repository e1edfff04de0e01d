//! Consumption on a store in memory, with the test in billing's place.

use std::io::Cursor;

use bailiwick::http::Server;
use bailiwick::{Context, Failure, Host, Needs, Runtime, Settings, Store, Timestamp, View};
use clap::Parser;
use consumption::Applied;
use consumption::account::{Account, AccountCommand, AccountEvent, Counts};
use consumption::import::{Options, import_from};
use consumption::intake::{Entry, Intake, Receipt};
use consumption::usage::{Fields, Usage};
use contracts::catalog::Catalog;
use contracts::consumption::PeriodUsage;

/// A time in UTC, or the start of a day.
pub fn at(time: &str) -> Timestamp {
    let time = if time.len() == 10 { format!("{time}T00:00") } else { time.into() };
    format!("{time}Z").parse().unwrap()
}

/// The customer `c` on a monthly plan that sums `units` of the type `use`.
pub const CATALOG: &str = r#"
[meters]
units = { event = "use", aggregate = "sum", field = "units" }

[plans.basic]
currency = "USD"
every = "month"
charges = [{ meter = "units", model = "per_unit", unit_price = "1" }]

[customers.c]
name = "C"
plan = "basic"
starts = "2024-01-01"
"#;

pub fn usage(id: &str, time: &str, units: &str) -> Usage {
    let fields = Fields::new([("units", units)]).unwrap();
    Usage {
        source: "test".into(),
        id: id.into(),
        time: at(time),
        doubt: None,
        kind: "use".into(),
        fields,
    }
}

pub struct World {
    pub runtime: Runtime,
}

#[derive(Parser)]
struct Flags {
    #[command(flatten)]
    options: Options,
}

impl World {
    pub async fn new(catalog: &str) -> Self {
        let world = Self::start(consumption::context(), Store::memory()).await;
        world.apply(catalog).await.unwrap();
        world
    }

    pub async fn start(context: Context, store: Store) -> Self {
        let settings = Settings { test_clock: Some(at("2023-01-01")), ..Settings::default() };
        Self { runtime: context.settings(settings).start(store).await.unwrap() }
    }

    pub async fn apply(&self, catalog: &str) -> Result<Applied, Failure> {
        let catalog = Catalog::parse(catalog).unwrap();
        for id in catalog.customers.keys() {
            self.runtime.send::<Account>(id, AccountCommand::Track {}).await?;
        }
        consumption::apply(&self.runtime, &catalog).await
    }

    /// Serves it on loopback, and gives its URL.
    pub fn serve(&self) -> String {
        let routes = consumption::routes(&self.runtime).unwrap();
        let server = Server::bind(([127, 0, 0, 1], 0).into(), None).unwrap().routes(routes);
        let (url, runtime) = (server.url(), self.runtime.clone());
        tokio::spawn(async move { server.serve(&runtime, std::future::pending()).await });
        url
    }

    /// Delivers records for `c`.
    pub async fn record(&self, records: impl IntoIterator<Item = Usage>) -> Receipt {
        let entries = records.into_iter().map(|usage| Ok(Entry { customer: "c".into(), usage }));
        Intake::resolve(&self.runtime).unwrap().record(entries.collect()).await.unwrap()
    }

    pub async fn import(&self, file: impl AsRef<[u8]>, flags: &str) -> Result<Counts, String> {
        let options =
            Flags::parse_from(["import"].into_iter().chain(flags.split_whitespace())).options;
        let imported = import_from(&self.runtime, Cursor::new(file.as_ref()), &options).await;
        imported.map_err(|failure| failure.to_string())
    }

    pub async fn advance(&self, time: &str) {
        self.runtime.advance_clock(at(time)).await.unwrap();
    }

    pub async fn row<V: View>(&self, key: &str) -> Option<V> {
        self.runtime.reader().unwrap().latest().get(key).await.unwrap()
    }

    /// The bills of `c` by `time`, each like `2024-01-01..2024-02-01 basic units=3`.
    pub async fn bills_by(&self, time: &str) -> Vec<String> {
        self.advance(time).await;
        let events = self.runtime.stream::<Account>("c", 0, 10_000).await.unwrap();
        let bills = events.into_iter().filter_map(|event| match event.data {
            AccountEvent::BillClosed { usage, late } => Some((describe(&usage), late)),
            AccountEvent::BillAdjusted { late } => Some(("adjustment".into(), late)),
            _ => None,
        });
        let with_late =
            |bill: String, late: &PeriodUsage| format!("{bill}, late {}", describe(late));
        bills.map(|(bill, late)| late.iter().fold(bill, with_late)).collect()
    }
}

pub fn describe(PeriodUsage { period, plan, meters, .. }: &PeriodUsage) -> String {
    let meters = meters.iter().map(|(name, reading)| format!(" {name}={}", reading.quantity));
    let text = format!("{}..{} {plan}{}", period.start, period.end, String::from_iter(meters));
    text.replace("T00:00:00Z", "").replace(":00:00Z", "h")
}

pub fn counts(new: u64, known: u64) -> Counts {
    Counts { new, known }
}

/// The number and code of each refusal.
pub fn refusals(receipt: &Receipt) -> Vec<(u64, &str)> {
    receipt.refused.iter().map(|refusal| (refusal.number, refusal.cause.code.as_str())).collect()
}
