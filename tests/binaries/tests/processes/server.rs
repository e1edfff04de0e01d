//! Starts and stops the binary.

use std::io::{BufRead, BufReader};
use std::path::Path;
use std::process::{Child, Command, ExitStatus, Output, Stdio};
use std::time::{Duration, Instant};

use bailiwick::http::Client;
pub use servers::output_of;
use tempfile::TempDir;

pub const BANK: &str = env!("CARGO_BIN_EXE_bank-with-receipts");

pub const NEXT_BANK: &str = env!("CARGO_BIN_EXE_bank-next");

/// A folder under `target`, because the system's temporary one may be in memory.
pub fn folder() -> TempDir {
    tempfile::tempdir_in(env!("CARGO_TARGET_TMPDIR")).unwrap()
}

pub fn rounds(by_default: u64) -> u64 {
    std::env::var("ROUNDS").map_or(by_default, |rounds| rounds.parse().unwrap())
}

#[track_caller]
pub fn json_of(command: &mut Command) -> serde_json::Value {
    serde_json::from_str(&output_of(command.arg("--json"))).unwrap()
}

/// Runs `command`, which must fail, and gives its complaint.
#[track_caller]
pub fn complaint_of(command: &mut Command) -> String {
    let Output { status, stderr, .. } = command.output().unwrap();
    assert!(!status.success(), "{command:?} succeeded");
    String::from_utf8(stderr).unwrap()
}

pub async fn eventually(mut holds: impl AsyncFnMut() -> bool) {
    let began = Instant::now();
    while !holds().await {
        assert!(began.elapsed() < Duration::from_secs(60), "it never came to hold");
        tokio::time::sleep(Duration::from_millis(20)).await;
    }
}

pub fn bank<const N: usize>(arguments: [&str; N]) -> Command {
    let mut command = Command::new(BANK);
    command.args(arguments);
    command
}

/// A running `serve`. Dropping it is `kill -9`.
pub struct Server {
    process: Child,
    pub url: String,
}

impl Server {
    pub fn start(data: &Path) -> Self {
        Self::start_with(bank(["serve"]), data)
    }

    pub fn start_with(mut serve: Command, data: &Path) -> Self {
        serve.args(["--listen", "127.0.0.1:0", "--data"]).arg(data).stderr(Stdio::piped());
        let mut process = serve.spawn().unwrap();
        let mut log = BufReader::new(process.stderr.take().unwrap()).lines().map_while(Result::ok);
        let mut lines = log.by_ref().inspect(|line| println!("{line}"));
        let url = lines.find_map(|line| Some(line.split_once("listens on ")?.1.to_owned()));
        std::thread::spawn(move || log.for_each(|line| println!("{line}")));
        Self { process, url: url.expect("the server did not start") }
    }

    pub fn client(&self) -> Client {
        Client::new(&self.url, None).unwrap()
    }

    /// A subcommand that talks to this server.
    pub fn ask<const N: usize>(&self, arguments: [&str; N]) -> Command {
        let mut command = bank(arguments);
        command.args(["--url", &self.url]);
        command
    }

    pub fn id(&self) -> u32 {
        self.process.id()
    }

    pub fn signal(&self, name: &str) {
        let kill = format!("kill -s {name} {}", self.id());
        output_of(Command::new("sh").args(["-c", &kill]));
    }

    pub fn wait(mut self) -> ExitStatus {
        self.process.wait().unwrap()
    }
}

impl Drop for Server {
    fn drop(&mut self) {
        // The process may have ended.
        _ = self.process.kill().and_then(|()| self.process.wait());
    }
}
