//! Throwaway servers on loopback, from Debian's `postgresql`, `pgbouncer` and `nats-server`, and
//! an issuer of tokens.
//! Dropping one ends it. Whatever goes wrong here is a panic.
//!
//! `POSTGRES_BIN` names the folder of another PostgreSQL's programs.

mod certificates;
mod issuer;
mod link;
mod nats;
mod pgbouncer;
mod postgres;
mod process;

use std::net::TcpListener;
use std::process::{Command, Output};
use std::time::{Duration, Instant};

pub use certificates::Certificates;
pub use issuer::Issuer;
pub use link::{Fault, Link};
pub use nats::Nats;
pub use pgbouncer::PgBouncer;
pub use postgres::Postgres;
pub use process::{Process, shift_clock};

/// A free port below those that the system hands out, so that it stays free through a restart.
pub fn free_port() -> u16 {
    let mut ports = std::iter::repeat_with(|| fastrand::u16(10_000..30_000));
    ports.find(|port| TcpListener::bind(("127.0.0.1", *port)).is_ok()).unwrap()
}

/// Runs `command`, which must succeed, and gives what it printed.
#[track_caller]
pub fn output_of(command: &mut Command) -> String {
    let Output { status, stdout, stderr } =
        command.output().unwrap_or_else(|error| panic!("{command:?}: {error}"));
    assert!(status.success(), "{command:?}: {}", String::from_utf8_lossy(&stderr));
    String::from_utf8(stdout).unwrap()
}

#[track_caller]
fn wait_until(what: &str, mut holds: impl FnMut() -> bool) {
    let began = Instant::now();
    while !holds() {
        assert!(began.elapsed() < Duration::from_secs(60), "waited in vain until {what}");
        std::thread::sleep(Duration::from_millis(20));
    }
}
