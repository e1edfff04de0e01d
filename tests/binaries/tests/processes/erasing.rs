//! `erase`, `erasures`, `restore --erasures` and `import-events`.

use std::io::{BufRead, BufReader};
use std::path::Path;
use std::process::{Command, Stdio};

use serde_json::{Value, json};

use crate::server::{Server, bank, complaint_of, eventually, folder, json_of, output_of};

/// These do not compress, so a search of packed bytes finds them.
const ANN: &str = "qz7xk2vw9jr4hp6tn8yb";
const BOB: &str = "m3fd5gc1ls0ue7ao2iw9";

fn has(folder: &Path, text: &str) -> bool {
    Command::new("grep")
        .args(["--recursive", "--quiet", text])
        .arg(folder)
        .status()
        .unwrap()
        .success()
}

fn open_accounts(server: &Server) {
    for (id, name) in [("ann", ANN), ("bob", BOB)] {
        for command in
            [json!({"Open": {"owner": name}}), json!({"Deposit": {"amount": 5, "memo": name}})]
        {
            output_of(&mut server.ask(["send", "account", id, &command.to_string()]));
        }
    }
}

#[tokio::test]
async fn an_erasure_reaches_a_replica_a_restore_and_an_export() {
    let (files, [data, copy, restored, imported]) = (folder(), [(); 4].map(|()| folder()));
    let [backup, list, events] = ["backup", "list", "events"].map(|it| files.path().join(it));
    let server = Server::start(data.path());
    let follow = || Server::start_with(bank(["serve", "--follow", &server.url]), copy.path());
    open_accounts(&server);
    output_of(server.ask(["backup"]).arg(&backup));
    let replica = follow();
    eventually(async || has(copy.path(), BOB)).await;
    drop(replica);

    assert!(complaint_of(&mut server.ask(["erase", "account", "an"])).contains("no account"));
    let erased = output_of(&mut server.ask(["erase", "account", "ann"]));
    assert!(erased.starts_with("erased account ann; yet to follow: replica-"), "{erased}");
    assert_eq!(
        json_of(&mut server.ask(["view", "balances", "ann"])),
        json!({"owner": "", "balance": 5})
    );
    let _replica = follow();
    eventually(async || json_of(&mut server.ask(["erasures"]))["waiting_for"].is_null()).await;

    std::fs::write(&list, output_of(&mut server.ask(["erasures"]))).unwrap();
    output_of(
        bank(["restore", "--data"]).args([restored.path(), &backup]).arg("--erasures").arg(&list),
    );
    let unlisted =
        bank(["restore", "--data"]).arg(files.path().join("unlisted")).arg(&backup).output();
    assert!(String::from_utf8(unlisted.unwrap().stderr).unwrap().contains("--erasures"));
    std::fs::write(&events, output_of(&mut server.ask(["export"]))).unwrap();
    let report = output_of(bank(["import-events", "--data"]).args([imported.path(), &events]));
    assert!(report.starts_with("imported 5 events"), "{report}");
    for folder in [data, copy, restored, imported] {
        assert!(!has(folder.path(), ANN) && has(folder.path(), BOB));
    }
}

#[tokio::test]
#[ignore = "needs strace, and leave to trace"]
async fn an_erasure_that_is_killed_at_any_step_is_finished_by_the_next_start() {
    let mut kills = 0;
    for calls in ["rename,renameat,renameat2", "unlink,unlinkat", "fdatasync"] {
        for count in 1.. {
            let data = folder();
            let server = Server::start(data.path());
            open_accounts(&server);
            let inject = format!("inject={calls}:signal=KILL:when={count}");
            let mut strace = Command::new("strace");
            strace.args(["-f", "-o", "/dev/null", "-e", &inject, "-p", &server.id().to_string()]);
            let mut strace = strace.stderr(Stdio::piped()).spawn().unwrap();
            let mut notes = BufReader::new(strace.stderr.take().unwrap()).lines();
            assert!(notes.next().unwrap().unwrap().contains("attached"));
            let has_survived =
                server.ask(["erase", "account", "ann"]).output().unwrap().status.success();
            drop(server);
            strace.wait().unwrap();

            let server = Server::start(data.path());
            let listed = || output_of(&mut server.ask(["erasures"]));
            eventually(async || {
                listed()
                    .lines()
                    .all(|it| serde_json::from_str::<Value>(it).unwrap()["finished"].is_string())
            })
            .await;
            assert_eq!(has(data.path(), ANN), listed().is_empty(), "{inject}");
            assert_eq!(
                json_of(&mut server.ask(["view", "balances", "bob"])),
                json!({"owner": BOB, "balance": 5})
            );
            drop(server);
            assert!(output_of(bank(["verify", "--data"]).arg(data.path())).starts_with("intact"));
            if has_survived {
                break;
            }
            kills += 1;
        }
    }
    println!("it was killed at {kills} steps");
    assert!(kills >= 6);
}
