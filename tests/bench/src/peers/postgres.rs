//! A throwaway PostgreSQL server on loopback.

use std::os::unix::fs::MetadataExt;
use std::path::{Path, PathBuf};
use std::process::Command;

use anyhow::{Context, Result, ensure};

use crate::wire::free_address;

pub struct Postgres {
    data: PathBuf,
    pub url: String,
}

impl Postgres {
    pub fn start(folder: &Path) -> Result<Self> {
        let port = free_address()?.port();
        let url = format!("postgres://postgres@127.0.0.1:{port}/postgres");
        let server = Self { data: folder.join("postgres"), url };
        if is_root()? {
            succeed(Command::new("chown").arg("postgres").arg(folder))?;
        }
        server.run("initdb", &["--auth=trust", "--username=postgres", "--no-sync"])?;
        let settings =
            format!("-p {port} -k '' -c shared_buffers=512MB -c max_wal_size=4GB -c jit=off");
        server.run("pg_ctl", &["start", "--wait", "--log=/dev/null", "-o", &settings])?;
        Ok(server)
    }

    fn run(&self, program: &str, arguments: &[&str]) -> Result<()> {
        let programs = succeed(Command::new("pg_config").arg("--bindir"))?;
        // PostgreSQL refuses to run as root.
        let user: &[_] = if is_root()? { &["runuser", "-u", "postgres", "--"] } else { &["env"] };
        let mut command = Command::new(user[0]);
        command.args(&user[1..]).arg(Path::new(programs.trim()).join(program));
        succeed(command.args(arguments).arg("-D").arg(&self.data).current_dir("/")).map(drop)
    }
}

impl Drop for Postgres {
    fn drop(&mut self) {
        let _may_not_have_started = self.run("pg_ctl", &["stop", "--mode=immediate"]);
    }
}

fn is_root() -> Result<bool> {
    Ok(std::fs::metadata("/proc/self")?.uid() == 0)
}

fn succeed(command: &mut Command) -> Result<String> {
    let output = command.output().with_context(|| format!("cannot run {command:?}"))?;
    ensure!(output.status.success(), "{command:?}: {}", String::from_utf8_lossy(&output.stderr));
    Ok(String::from_utf8(output.stdout)?)
}
