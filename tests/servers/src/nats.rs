use std::net::TcpStream;
use std::process::{Child, Command, Stdio};

use tempfile::TempDir;

use crate::{free_port, wait_until};

/// A server with JetStream, which wants a user and a password.
pub struct Nats {
    folder: TempDir,
    pub port: u16,
    process: Option<Child>,
}

impl Nats {
    pub const USER: &str = "relay";
    pub const PASSWORD: &str = "open@sesame";

    pub fn start() -> Self {
        let mut nats =
            Self { folder: tempfile::tempdir().unwrap(), port: free_port(), process: None };
        nats.resume();
        nats
    }

    pub fn url(&self) -> String {
        format!(
            "nats://{}:{}@127.0.0.1:{}",
            Self::USER,
            Self::PASSWORD.replace('@', "%40"),
            self.port
        )
    }

    pub fn crash(&mut self) {
        if let Some(mut process) = self.process.take() {
            process.kill().and_then(|()| process.wait()).unwrap();
        }
    }

    pub fn resume(&mut self) {
        let mut server = Command::new("/usr/sbin/nats-server");
        server.args(["--jetstream", "--addr", "127.0.0.1", "--port", &self.port.to_string()]);
        server.args(["--user", Self::USER, "--pass", Self::PASSWORD, "--store_dir"]);
        self.process = Some(server.arg(self.folder.path()).stderr(Stdio::null()).spawn().unwrap());
        wait_until("NATS listens", || TcpStream::connect(("127.0.0.1", self.port)).is_ok());
    }
}

impl Drop for Nats {
    fn drop(&mut self) {
        self.crash();
    }
}
