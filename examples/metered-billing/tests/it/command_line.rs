use std::fs;
use std::io::{BufRead, BufReader};
use std::path::Path;
use std::process::{Command, Stdio};

use bailiwick::http::Client;
use serde_json::Value;

use crate::fixture::{ONE_EACH, catalog};

fn command(folder: &Path, arguments: &str) -> Command {
    let mut command = Command::new(env!("CARGO_BIN_EXE_metered-billing"));
    command.current_dir(folder).args(arguments.split_whitespace());
    command
}

/// The invoices' totals, or what it said when it failed.
fn run(folder: &Path, arguments: &str) -> Result<Vec<String>, String> {
    let output = command(folder, arguments).arg("--json").output().unwrap();
    if !output.status.success() {
        return Err(String::from_utf8(output.stderr).unwrap());
    }
    let invoices: Vec<Value> = serde_json::from_slice(&output.stdout).unwrap();
    Ok(invoices.iter().map(|invoice| invoice["total"].as_str().unwrap().into()).collect())
}

#[test]
fn with_no_files_it_bills_the_sample_and_leaves_nothing_behind() {
    let folder = tempfile::tempdir().unwrap();
    assert_eq!(run(folder.path(), "").unwrap(), ["15.39", "123.71"]);
    assert_eq!(fs::read_dir(folder.path()).unwrap().count(), 0);
}

#[test]
fn run_again_on_the_same_data_it_goes_on_from_there() {
    let folder = tempfile::tempdir().unwrap();
    let write = |name, text: &str| fs::write(folder.path().join(name), text).unwrap();
    let run =
        |more: &str| run(folder.path(), &format!("--data data --customer c --type use {more}"));
    write("catalog.toml", &catalog(ONE_EACH));
    write("january.csv", "time,units\n2024-01-10,10\n");
    write("renamed.csv", "time,units\n2024-01-10,10\n2024-01-11,2\n");
    write("bad.csv", "time,units\n2024-02-10,1\n2023-01-10,1\n");

    assert!(run("--usage january.csv").unwrap_err().contains("--catalog"));
    assert_eq!(run("--catalog catalog.toml --usage january.csv").unwrap(), ["10.00"]);
    assert_eq!(run("").unwrap(), ["10.00"]);
    assert!(run("--usage bad.csv").unwrap_err().contains("row 3"));
    assert!(run("--until 2024-01-20T00:00:00Z").unwrap_err().contains("never goes back"));
    assert_eq!(run("--usage renamed.csv").unwrap(), ["10.00", "2.00"]);
}

#[tokio::test]
async fn it_serves_both_contexts_when_asked() {
    let folder = tempfile::tempdir().unwrap();
    let flags = "--data data --serve --consumption-port 0 --billing-port 0";
    let mut command = command(folder.path(), flags);
    let mut child = command.stdout(Stdio::null()).stderr(Stdio::piped()).spawn().unwrap();
    let mut said = BufReader::new(child.stderr.as_mut().unwrap()).lines().map(Result::unwrap);
    let addresses = said.find(|line| line.contains("http://")).unwrap_or_default();
    let mut served = Vec::new();
    for url in addresses.split([' ', ',']).filter(|word| word.starts_with("http://")) {
        served.push(Client::new(url, None).unwrap().status().await.map(|status| status.context));
    }
    child.kill().and_then(|()| child.wait()).unwrap();
    assert_eq!(served, [Ok("consumption".into()), Ok("billing".into())]);
}
