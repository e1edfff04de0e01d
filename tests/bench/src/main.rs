//! Runs Bailiwick and its peers in turn, each in a process of its own, and compares them.

mod figures;
mod peers;
mod product;
mod scenarios;
mod targets;
mod wire;
mod workload;

use std::collections::BTreeMap;
use std::path::PathBuf;
use std::process::{Command, Stdio};

use anyhow::{Context, Result, ensure};
use bailiwick::cli::table;
use clap::Parser;

use figures::Figures;
use targets::Verdict;

#[derive(Parser)]
struct Arguments {
    /// Only the measurements whose names contain one of these, such as `256-callers` or `/sqlite`
    only: Vec<String>,
    /// How often each is run
    #[arg(long, default_value_t = 3)]
    rounds: usize,
    /// Print JSON
    #[arg(long)]
    json: bool,
    /// Where the stores go. It must be on a real disk
    #[arg(long, default_value = "/var/tmp")]
    folder: PathBuf,
    /// Run this one measurement here, as a profiler would want
    #[arg(long, value_name = "NAME")]
    measure: Option<String>,
}

fn main() -> Result<()> {
    let arguments = Arguments::parse();
    if let Some(name) = &arguments.measure {
        let (_, measure) =
            scenarios::ALL.iter().find(|one| one.0 == name).context("no such name")?;
        let (folder, tokio) =
            (tempfile::tempdir_in(&arguments.folder)?, tokio::runtime::Runtime::new()?);
        println!("\n{}", serde_json::to_string(&tokio.block_on(measure(folder.path()))?)?);
        return Ok(());
    }
    let wanted = |name: &&str| {
        arguments.only.is_empty() || arguments.only.iter().any(|part| name.contains(part))
    };
    let names: Vec<_> = scenarios::ALL.iter().map(|one| one.0).filter(wanted).collect();
    ensure!(!names.is_empty(), "no measurement has such a name");
    let mut runs = BTreeMap::<_, Vec<_>>::new();
    for round in 1..=arguments.rounds {
        for name in &names {
            let figures = measure_apart(name, &arguments)?;
            eprintln!("round {round}: {name}: {:.0} a second", figures.per_second);
            runs.entry(*name).or_default().push(figures);
        }
    }
    let medians = runs.iter().map(|(name, runs)| (*name, Figures::median(runs))).collect();
    let verdicts = targets::judge(&medians);
    if arguments.json {
        println!("{}", serde_json::json!({"runs": runs, "medians": medians, "targets": verdicts}));
    } else {
        println!("{}\n\n{}", figures_table(&names, &medians), targets_table(verdicts));
    }
    Ok(())
}

fn measure_apart(name: &str, arguments: &Arguments) -> Result<Figures> {
    let mut command = Command::new(std::env::current_exe()?);
    command.args(["--measure", name, "--folder"]).arg(&arguments.folder).stderr(Stdio::inherit());
    let output = command.output()?;
    ensure!(output.status.success(), "{name} failed");
    let output = String::from_utf8(output.stdout)?;
    // A peer may print things of its own.
    let line = output.lines().find(|line| line.starts_with("{\"count\"")).context("no figures")?;
    Ok(serde_json::from_str(line)?)
}

fn figures_table(names: &[&str], medians: &BTreeMap<&str, Figures>) -> String {
    let show =
        |figure: Option<f64>, decimals| figure.map_or(String::new(), |n| format!("{n:.decimals$}"));
    let row = |name: &&str| {
        let figures = medians[name];
        [
            name.to_string(),
            figures.count.to_string(),
            show(Some(figures.per_second), 0),
            show(figures.p50_us, 0),
            show(figures.p99_us, 0),
            show(Some(figures.memory_mib), 0),
            show(figures.disk_bytes_per_event, 0),
            show(figures.cpu_percent, 2),
        ]
    };
    let header =
        ["MEASUREMENT", "COUNT", "A SECOND", "P50 µs", "P99 µs", "MiB", "BYTES/EVENT", "CPU %"];
    table(header, names.iter().map(row))
}

fn targets_table(verdicts: Vec<Verdict>) -> String {
    let row = |Verdict { scenario, figure, against, value, target, met }| {
        let met = if met { "met" } else { "MISSED" };
        [scenario, figure, against.unwrap_or_default(), &format!("{value:.2}"), &target, met]
            .map(String::from)
    };
    table(
        ["SCENARIO", "FIGURE", "DIVIDED BY", "RESULT", "TARGET", ""],
        verdicts.into_iter().map(row),
    )
}
