//! The `consumption` binary: the context's server, and its own subcommands.

use std::path::PathBuf;
use std::process::ExitCode;

use bailiwick::cli::{App, Config, Remote, print, table};
use bailiwick::{Context, Failure, Host, Item, Scan, View, every};
use consumption::fabric::HttpFabric;
use consumption::fabric::parked::ParkedRow;
use consumption::import::{Options, import};
use consumption::views::recent::Recent;
use consumption::views::top::Consumer;
use contracts::catalog::Catalog;
use serde::{Deserialize, Serialize};

#[derive(clap::Subcommand)]
enum Command {
    /// Take the meters, periods and customers from a catalog
    Apply { catalog: PathBuf },
    /// Import usage from a CSV or JSON Lines file
    Import {
        file: PathBuf,
        #[command(flatten)]
        options: Options,
    },
    /// Show the last 500 records that came in
    Recent,
    /// Show the customers who have used the most of a meter
    Top {
        meter: String,
        #[arg(long, default_value_t = 20)]
        limit: usize,
    },
    /// Show the polled events that cannot be billed
    Parked {
        #[arg(long, default_value_t = 100)]
        limit: usize,
    },
}

/// The table `[fabric]` in the configuration.
#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
struct FabricSettings {
    url: String,
    token: Option<String>,
    poll_every: Option<String>,
}

fn main() -> ExitCode {
    App::new(consumption::NAME, context)
        .port(consumption::PORT)
        .routes(|runtime, _| Ok(consumption::routes(runtime)?))
        .subcommands(run)
        .run()
}

fn context(config: &Config) -> Result<Context, Failure> {
    let Some(FabricSettings { url, token, poll_every }) = config.get("fabric")? else {
        return Ok(consumption::context());
    };
    let poll_every = every(poll_every.as_deref().unwrap_or("10s"));
    Ok(consumption::context_with(HttpFabric::new(&url, token)?, poll_every))
}

async fn run(command: Command, remote: Remote) -> Result<(), Failure> {
    match command {
        Command::Apply { catalog } => {
            let applied = consumption::apply(&remote.client, &Catalog::read(&catalog)?).await?;
            show(&remote, &applied, || applied.to_string())
        }
        Command::Import { file, options } => {
            let counts = import(&remote.client, &file, &options).await?;
            show(&remote, &counts, || format!("rows: {counts}"))
        }
        Command::Recent => {
            let header = ["TIME", "CUSTOMER", "TYPE", "FIELDS"];
            list(&remote, Recent::newest_first(), header, |_, Recent { customer, usage, .. }| {
                let fields = usage.fields.iter().map(|(name, value)| format!("{name}={value}"));
                let fields = Vec::from_iter(fields).join(" ");
                [usage.time.to_string(), customer.clone(), usage.kind.to_string(), fields]
            })
            .await
        }
        Command::Top { meter, limit } => {
            let cells = |_: &str, row: &Consumer| [row.customer.clone(), row.quantity.to_string()];
            list(&remote, Consumer::top(&meter).limit(limit), ["CUSTOMER", "QUANTITY"], cells).await
        }
        Command::Parked { limit } => {
            let cells =
                |id: &str, row: &ParkedRow| [id.into(), row.since.to_string(), row.cause.clone()];
            list(&remote, Scan::all().limit(limit), ["ID", "SINCE", "CAUSE"], cells).await
        }
    }
}

async fn list<V: View, const N: usize>(
    remote: &Remote,
    scan: Scan,
    header: [&str; N],
    cells: impl Fn(&str, &V) -> [String; N],
) -> Result<(), Failure> {
    let rows = remote.client.reader::<V>()?.latest().scan(scan).await?.items;
    show(remote, &rows, || table(header, rows.iter().map(|Item { key, value }| cells(key, value))))
}

fn show(
    remote: &Remote,
    for_programs: &impl Serialize,
    for_people: impl FnOnce() -> String,
) -> Result<(), Failure> {
    Ok(print(if remote.json { serde_json::to_string(for_programs)? } else { for_people() })?)
}
