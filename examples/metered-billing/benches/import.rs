//! Times a usage file from the catalog to its invoices, on disk and with default settings.
//!
//! `cargo bench -p metered-billing -- --rows 10000000 --customers 1 --unique`

use std::fmt::Write as _;
use std::fs::{self, File};
use std::io::{BufWriter, Write};
use std::path::Path;
use std::time::Instant;

use bailiwick::{Failure, Store, Timestamp};
use billing::Services;
use clap::Parser;
use consumption::account::{Account, AccountCommand};
use consumption::import::{Options, import};
use contracts::catalog::Catalog;
use metered_billing::System;

const JANUARY_2024: i64 = 1_704_067_200;

#[derive(Parser)]
struct Arguments {
    #[arg(long, default_value_t = 1_000_000)]
    rows: u64,
    #[arg(long, default_value_t = 1000)]
    customers: u64,
    /// Leave out the id column
    #[arg(long)]
    no_ids: bool,
    /// Add a `unique` meter, with a new value in every row
    #[arg(long)]
    unique: bool,
    /// Cargo passes it.
    #[arg(long, hide = true)]
    bench: bool,
}

#[tokio::main]
async fn main() -> Result<(), Failure> {
    let (arguments, folder) =
        (Arguments::parse(), tempfile::tempdir_in(env!("CARGO_TARGET_TMPDIR"))?);
    let (file, catalog) = (folder.path().join("usage.csv"), catalog(&arguments)?);
    let units = write_usage(&file, &arguments)?;

    let began = Instant::now();
    let system = start(folder.path()).await?;
    system.apply(&catalog).await?;
    import(&system.consumption, &file, &Options::default()).await?;
    system.advance(system.all_billed_by().await?).await?;
    let invoices = billing::invoices(&system.billing).await?;
    let seconds = began.elapsed().as_secs_f64();

    let lines = invoices.iter().flat_map(|invoice| &invoice.document.lines);
    let billed =
        lines.filter(|line| line.meter.as_deref() == Some("units")).map(|line| line.quantity);
    assert_eq!(billed.sum::<rust_decimal::Decimal>(), units.into());
    let (rows, rate) = (arguments.rows, arguments.rows as f64 / seconds);
    println!(
        "{rows} rows to {} invoices in {seconds:.2} s: {rate:.0} rows a second",
        invoices.len()
    );
    let status = fs::read_to_string("/proc/self/status").unwrap_or_default();
    let peak = status.lines().find_map(|line| line.strip_prefix("VmHWM:"));
    println!("peak resident memory: {}", peak.map_or("not known on this system", str::trim));

    system.shutdown().await?;
    let system = start(folder.path()).await?;
    let began = Instant::now();
    system.consumption.send::<Account>("customer-0", AccountCommand::CatchUp {}).await?;
    println!("first command to an account after a restart: {:.1?}", began.elapsed());
    Ok(system.shutdown().await?)
}

async fn start(data: &Path) -> Result<System, Failure> {
    let consumption = (consumption::context(), Store::folder(data.join("consumption")));
    let billing = (billing::context(Services::local(data)), Store::folder(data.join("billing")));
    Ok(System::start(consumption, billing, Timestamp::from_second(JANUARY_2024)?).await?)
}

fn catalog(arguments: &Arguments) -> Result<Catalog, Failure> {
    let mut text = String::from(
        "meters.units = { event = 'use', aggregate = 'sum', field = 'units' }
         meters.users = { event = 'use', aggregate = 'unique', field = 'user' }
         [plans.p]
         currency = 'USD'
         every = 'month'
         ",
    );
    for meter in if arguments.unique { &["units", "users"][..] } else { &["units"] } {
        let charge = format!("meter = '{meter}'\nmodel = 'per_unit'\nunit_price = '0.001'");
        writeln!(text, "[[plans.p.charges]]\n{charge}")?;
    }
    for number in 0..arguments.customers {
        writeln!(
            text,
            "[customers.customer-{number}]\nname = 'C'\nplan = 'p'\nstarts = 2024-01-01"
        )?;
    }
    Ok(Catalog::parse(&text)?)
}

/// A month of rows in order of time, for customers in no order. Gives the sum of their units.
fn write_usage(path: &Path, arguments: &Arguments) -> Result<u64, Failure> {
    let (mut file, mut dice) = (BufWriter::new(File::create(path)?), fastrand::Rng::with_seed(1));
    writeln!(file, "{}time,customer,type,units,user", if arguments.no_ids { "" } else { "id," })?;
    let mut total = 0;
    for row in 0..arguments.rows {
        if !arguments.no_ids {
            write!(file, "{:016x},", dice.u64(..))?;
        }
        let elapsed = (u128::from(row) * 30 * 86_400_000 / u128::from(arguments.rows)) as i64;
        let time = Timestamp::from_millisecond(JANUARY_2024 * 1000 + elapsed)?;
        let (customer, units) = (dice.u64(..arguments.customers), dice.u64(1..10_000));
        writeln!(file, "{time},customer-{customer},use,{units},user-{row}")?;
        total += units;
    }
    file.into_inner()?.sync_all()?;
    Ok(total)
}
