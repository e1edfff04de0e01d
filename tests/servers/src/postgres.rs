use std::os::unix::fs::MetadataExt;
use std::path::{Path, PathBuf};
use std::process::Command;

use tempfile::TempDir;

use crate::{free_port, output_of, wait_until};

pub struct Postgres {
    folder: TempDir,
    pub port: u16,
    settings: String,
}

impl Postgres {
    pub fn start() -> Self {
        Self::start_in(&std::env::temp_dir(), "")
    }

    /// `settings` are options of `postgres`, such as `-c jit=off`.
    pub fn start_in(parent: &Path, settings: &str) -> Self {
        let server = Self::place(parent, settings);
        let options = ["--auth=trust", "--username=postgres", "--encoding=UTF8", "--locale=C"];
        output_of(server.program("initdb").args(options).arg("--no-sync"));
        server.resume();
        server
    }

    pub fn url(&self) -> String {
        Self::url_through(&[self.port])
    }

    /// The URL of whichever of the servers or links on these ports takes writes.
    pub fn url_through(ports: &[u16]) -> String {
        let hosts = Vec::from_iter(ports.iter().map(|port| format!("127.0.0.1:{port}")));
        format!("postgres://postgres@{}/postgres", hosts.join(","))
    }

    /// The rows of a query, one a line, with `|` between their columns.
    #[track_caller]
    pub fn sql(&self, query: &str) -> String {
        let mut psql = Command::new("psql");
        psql.args(["--no-psqlrc", "--quiet", "--tuples-only", "--no-align", "--command", query]);
        output_of(psql.arg(self.url()).env("PGCLIENTENCODING", "UTF8")).trim_end().into()
    }

    /// Ends it with no checkpoint, so that it recovers when it is resumed.
    pub fn crash(&self) {
        output_of(self.program("pg_ctl").args(["stop", "--mode=immediate"]));
    }

    pub fn resume(&self) {
        let options = format!("-p {} -h 127.0.0.1 -k '' {}", self.port, self.settings);
        let mut start = self.program("pg_ctl");
        output_of(start.args(["start", "--wait", "-o", &options, "--log"]).arg(self.file("log")));
    }

    /// A hot standby of this server.
    pub fn standby(&self) -> Self {
        // A commit that waits for it would wait out the usual five seconds after each restart.
        let settings = format!("{} -c wal_retrieve_retry_interval=100ms", self.settings);
        let standby = Self::place(&std::env::temp_dir(), &settings);
        let options = ["--write-recovery-conf", "--checkpoint=fast", "--no-sync", "--dbname"];
        output_of(standby.program("pg_basebackup").args(options).arg(self.url()));
        standby.resume();
        standby
    }

    /// From now on, a commit waits for a standby.
    pub fn wait_for_standbys(&self) {
        self.sql("alter system set synchronous_standby_names = '*'");
        self.sql("select pg_reload_conf()");
        let state = || self.sql("select sync_state from pg_stat_replication");
        wait_until("the standby is synchronous", || state() == "sync");
    }

    pub fn promote(&self) {
        output_of(self.program("pg_ctl").args(["promote", "--wait"]));
    }

    /// Makes it take only TLS, as `localhost`, and gives the file of its certificate.
    pub fn require_tls(&mut self) -> PathBuf {
        let (key, certificate) = (self.file("data/server.key"), self.file("server.crt"));
        let request = "req -x509 -nodes -newkey rsa:2048 -subj /CN=localhost \
            -addext subjectAltName=DNS:localhost -addext basicConstraints=CA:FALSE";
        let mut openssl = as_its_user("openssl");
        openssl.args(request.split_whitespace()).arg("-keyout").arg(key);
        output_of(openssl.arg("-out").arg(&certificate));
        std::fs::write(self.file("data/pg_hba.conf"), "hostssl all all 127.0.0.1/32 trust")
            .unwrap();
        self.settings += &format!(" -c ssl=on -c ssl_cert_file={}", certificate.display());
        self.crash();
        self.resume();
        certificate
    }

    fn place(parent: &Path, settings: &str) -> Self {
        let folder = tempfile::tempdir_in(parent).unwrap();
        if is_root() {
            output_of(Command::new("chown").arg("postgres").arg(folder.path()));
        }
        Self { folder, port: free_port(), settings: settings.into() }
    }

    fn file(&self, name: &str) -> PathBuf {
        self.folder.path().join(name)
    }

    fn program(&self, name: &str) -> Command {
        let programs = output_of(Command::new("pg_config").arg("--bindir"));
        let mut command = as_its_user(&format!("{}/{name}", programs.trim()));
        command.arg("-D").arg(self.file("data"));
        command
    }
}

impl Drop for Postgres {
    fn drop(&mut self) {
        let _may_have_ended = self.program("pg_ctl").args(["stop", "--mode=immediate"]).output();
    }
}

/// PostgreSQL refuses to run as root.
fn as_its_user(program: &str) -> Command {
    let user: &[_] = if is_root() { &["runuser", "-u", "postgres", "--"] } else { &["env"] };
    let mut command = Command::new(user[0]);
    command.args(&user[1..]).arg(program).current_dir("/");
    command
}

fn is_root() -> bool {
    std::fs::metadata("/proc/self").unwrap().uid() == 0
}
