//! Disks that fail. These need Linux and root; run them under `unshare -m`, so that their mounts
//! end with them.

use std::assert_matches;
use std::path::{Path, PathBuf};
use std::process::Command;
use std::time::Duration;

use bailiwick::{Error, Host, Request};
use bank::account::{Account, AccountCommand};
use tokio::time::timeout;

use crate::customers::Customers;
use crate::server::{BANK, Server, eventually, folder, output_of, rounds};

struct Mount(PathBuf);

impl Mount {
    fn new(options: &[&str], source: &Path, at: PathBuf) -> Self {
        std::fs::create_dir_all(&at).unwrap();
        output_of(Command::new("mount").args(options).arg(source).arg(&at));
        Self(at)
    }

    fn data(&self) -> PathBuf {
        self.0.join("data")
    }
}

impl Drop for Mount {
    fn drop(&mut self) {
        // If this fails, the mount ends with its namespace.
        _ = Command::new("umount").arg(&self.0).status();
    }
}

/// The copy of a mounted image has only what reached the disk, and none of the page cache.
#[tokio::test]
#[ignore = "needs root and a loop device"]
async fn a_power_cut_loses_nothing_that_was_acknowledged() {
    let (folder, mut dice) = (folder(), fastrand::Rng::with_seed(24));
    let image = |round: u64| folder.path().join(format!("{round}.img"));
    // With a long commit interval, ext4 writes nothing of its own accord during a round.
    let mount =
        |round| Mount::new(&["-o", "loop,commit=600"], &image(round), folder.path().join("disk"));
    output_of(Command::new("mkfs.ext4").arg("-q").arg(image(0)).arg("512M"));
    let (mut customers, rounds) = (None, rounds(4));
    for round in 0..rounds {
        let disk = mount(round);
        let server = Server::start(&disk.data());
        let customers = match &mut customers {
            Some(customers) => customers,
            None => customers.insert(Customers::open_accounts(&server).await),
        };
        // A clean stop must be as safe against a cut that follows it.
        let signal = if round % 4 == 2 { "TERM" } else { "KILL" };
        customers.work_until(&server, dice.u64(1..3000), || server.signal(signal)).await;
        server.wait();
        output_of(Command::new("cp").arg("--sparse=always").args([image(round), image(round + 1)]));
        drop(disk);
        std::fs::remove_file(image(round)).unwrap();
    }
    customers.unwrap().audit(&mount(rounds).data()).await;
}

#[tokio::test]
#[ignore = "needs root"]
async fn a_full_disk_gives_no_false_success_and_service_resumes_with_room() {
    let folder = folder();
    let disk = Mount::new(
        &["-t", "tmpfs", "-o", "size=1200k"],
        Path::new("tmpfs"),
        folder.path().join("disk"),
    );
    let server = Server::start(&disk.data());
    let mut customers = Customers::open_accounts(&server).await;
    for heard in customers.work(&server.client()).await {
        assert_matches!(heard, Error::Unavailable(_));
    }
    output_of(Command::new("mount").args(["-o", "remount,size=200m"]).arg(&disk.0));
    let before = customers.acknowledged();
    customers.work_until(&server, 500, || server.signal("KILL")).await;
    assert!(customers.acknowledged() > before);
    drop(server);
    customers.audit(&disk.data()).await;
}

#[tokio::test]
#[ignore = "needs strace, and leave to trace"]
async fn a_failed_sync_is_an_unknown_outcome_and_ends_the_process() {
    let data = folder();
    let mut customers = Customers::open_accounts(&Server::start(data.path())).await;
    let mut traced = Command::new("strace");
    traced.args(["-f", "-o", "/dev/null", "--seccomp-bpf", "-e", "trace=fdatasync"]);
    traced.args(["-e", "inject=fdatasync:error=EIO:when=40", BANK, "serve"]);
    let server = Server::start_with(traced, data.path());
    let heard = timeout(Duration::from_secs(120), customers.work(&server.client())).await;
    heard.expect("the failure went unnoticed");
    assert!(!server.wait().success());
    customers.audit(data.path()).await;
}

#[tokio::test]
#[ignore = "needs root"]
async fn a_merge_of_index_files_that_finds_the_disk_full_ends_the_process() {
    let folder = folder();
    let at = folder.path().join("disk");
    let disk = Mount::new(&["-t", "tmpfs", "-o", "size=200m"], Path::new("tmpfs"), at);
    let resize = |bytes: u64| {
        output_of(Command::new("mount").arg("-o").arg(format!("remount,size={bytes}")).arg(&disk.0))
    };
    let deposit = |key: u64| {
        Request::new("ann", AccountCommand::Deposit { amount: 1, memo: None }).key(key.to_string())
    };
    // Each stop writes an index file, and the tenth makes a merge due, which has no room.
    for round in 0..10 {
        let server = Server::start(&disk.data());
        let accounts = server.client().sender::<Account>().unwrap();
        // The account may be open already.
        _ = accounts.send("ann", AccountCommand::Open { owner: "Ann".into() }).await;
        for first in (0..5000).step_by(500) {
            let requests = (first..first + 500).map(|key| deposit(round * 5000 + key));
            assert!(accounts.batch(requests).await.iter().all(Result::is_ok));
        }
        if round == 9 {
            let used = output_of(Command::new("df").args(["-B1", "--output=used"]).arg(&disk.0));
            resize(used.lines().last().unwrap().trim().parse::<u64>().unwrap() + (300 << 10));
        }
        server.signal("TERM");
        assert!(server.wait().success());
    }
    let server = Server::start(&disk.data());
    let accounts = server.client().sender::<Account>().unwrap();
    let is_gone = async || {
        // The deposit may find no room.
        _ = accounts.request(deposit(u64::MAX - fastrand::u64(..9999))).await;
        server.client().status().await.is_err()
    };
    eventually(is_gone).await;
    assert!(!server.wait().success());

    resize(200 << 20);
    let accounts = Server::start(&disk.data());
    let repeat = accounts.client().sender::<Account>().unwrap().request(deposit(0)).await;
    assert_eq!(repeat.unwrap().version, 2);
}
