use std::fs;
use std::io::Read;
use std::process::Stdio;

use bailiwick::Host;
use bank::account::{Account, AccountCommand};
use serde_json::{Value, json};

use crate::server::{Server, bank, complaint_of, folder, json_of, output_of};

#[track_caller]
fn assert_mentions(text: String, part: &str) {
    assert!(text.contains(part), "{text:?} lacks {part:?}");
}

fn open_and_fund(server: &Server) {
    output_of(&mut server.ask(["send", "account", "a", r#"{"Open":{"owner":"Acme\u001b[2J"}}"#]));
    output_of(&mut server.ask(["send", "account", "a", r#"{"Deposit":{"amount":50}}"#]));
}

#[test]
fn commands_views_events_and_status_print_for_people_and_for_programs() {
    let data = folder();
    let server = Server::start(data.path());
    open_and_fund(&server);
    let withdraw = |amount: &str| {
        server.ask(["send", "account", "a", &format!(r#"{{"Withdraw":{{"amount":{amount}}}}}"#)])
    };
    for _ in 0..2 {
        assert_eq!(json_of(withdraw("8").args(["--key", "k"]))["version"], 3);
    }
    assert_mentions(complaint_of(&mut withdraw("99")), "insufficient-funds");
    assert_mentions(complaint_of(&mut withdraw("-1")), "Withdraw.amount");

    assert_eq!(json_of(&mut server.ask(["view", "balances", "a"]))["balance"], 42);
    assert_mentions(complaint_of(&mut server.ask(["view", "nothing"])), "\"balances\"");
    assert_eq!(json_of(&mut server.ask(["events", "--after", "2"]))["data"], json!({"amount": 8}));
    assert_eq!(json_of(&mut server.ask(["status"]))["head"], 3);
    assert_mentions(output_of(&mut server.ask(["status"])), "credit-transfers");
    for table in
        [server.ask(["events"]), server.ask(["view", "balances"])].iter_mut().map(output_of)
    {
        assert!(table.contains("Acme") && !table.contains('\u{1b}'), "{table}");
    }
    let mut status = server.ask(["status"]);
    drop(server);
    assert_mentions(complaint_of(&mut status), "is the context running there?");
}

#[test]
fn a_position_past_the_head_is_an_error() {
    let data = folder();
    let server = Server::start(data.path());
    open_and_fund(&server);
    for subcommand in ["events", "export"] {
        output_of(&mut server.ask([subcommand, "--after", "2"]));
        assert_mentions(complaint_of(&mut server.ask([subcommand, "--after", "3"])), "ends at 2");
    }
}

#[tokio::test]
async fn a_view_is_printed_a_page_at_a_time() {
    let data = folder();
    let server = Server::start(data.path());
    let accounts = server.client().sender::<Account>().unwrap();
    let open = async |id: &str, owner: String| {
        accounts.send(id, AccountCommand::Open { owner }).await.unwrap();
        output_of(&mut server.ask(["view", "balances", id]));
    };
    for id in ["a", "b", "c", "d"] {
        open(id, "x".repeat(1_500_000)).await;
    }
    // The pipe is full until it is read, so only a later page can have the later row.
    let print_around = async |flags: &[&str], later: &str| {
        let mut view = server.ask(["view", "balances"]);
        let mut view = view.args(flags).stdout(Stdio::piped()).spawn().unwrap();
        let (mut out, mut text) = (view.stdout.take().unwrap(), String::new());
        out.by_ref().take(1).read_to_string(&mut text).unwrap();
        open(later, "Later".into()).await;
        out.read_to_string(&mut text).unwrap();
        assert!(view.wait().unwrap().success());
        text
    };
    let table = print_around(&[], "e").await;
    let keys = table.lines().map(|line| line.split(' ').next().unwrap());
    assert_eq!(Vec::from_iter(keys), ["KEY", "a", "b", "c", "d", "e"]);
    let rows: Vec<Value> = serde_json::from_str(&print_around(&["--json"], "f").await).unwrap();
    assert_eq!(Vec::from_iter(rows.iter().map(|it| &it["key"])), ["a", "b", "c", "d", "e", "f"]);
    assert_eq!(json_of(&mut server.ask(["view", "balances", "--prefix", "z"])), json!([]));
}

#[test]
fn a_backup_restores_elsewhere_and_overwrites_nothing() {
    let folder = folder();
    let [data, copy, backup, notes] =
        ["data", "copy", "backup", "notes"].map(|n| folder.path().join(n));
    let server = Server::start(&data);
    open_and_fund(&server);
    assert_eq!(json_of(server.ask(["backup"]).arg(&backup))["head"], 2);
    fs::write(&notes, "mine").unwrap();
    assert_mentions(complaint_of(server.ask(["backup"]).arg(&notes)), "is not a backup");
    assert_mentions(complaint_of(bank(["serve", "--data"]).arg(&data)), "in use");

    let restore = |file| {
        let mut command = bank(["restore"]);
        command.arg(file).arg("--data").arg(&copy);
        command
    };
    assert_mentions(complaint_of(&mut restore(&notes)), "cut or damaged");
    output_of(&mut restore(&backup));
    assert_mentions(complaint_of(&mut restore(&backup)), "never overwritten");
    let export = |server: &Server| output_of(&mut server.ask(["export"]));
    assert_eq!(export(&Server::start(&copy)), export(&server));
}

#[test]
fn dead_letters_are_listed_redriven_and_discarded() {
    let folder = folder();
    let receipts = folder.path().join("receipts");
    let mut serve = bank(["serve"]);
    serve.env("BAILIWICK_RECEIPTS", &receipts).env("BAILIWICK_ATTEMPTS", "1");
    let server = Server::start_with(serve, &folder.path().join("data"));
    open_and_fund(&server);
    let withdraw = |amount: u8| {
        let command = json!({"Withdraw": {"amount": amount}}).to_string();
        output_of(&mut server.ask(["send", "account", "a", &command]))
    };
    let wait_for = |letter: &str| {
        while !output_of(&mut server.ask(["dead-letters"])).contains(letter) {}
    };
    withdraw(1);
    withdraw(2);
    wait_for("file-receipt.3");
    let letter = json_of(&mut server.ask(["dead-letters", "show", "file-receipt.3"]));
    assert_mentions(letter["error"].to_string(), "No such file");
    output_of(&mut server.ask(["dead-letters", "discard", "file-receipt.3"]));
    wait_for("file-receipt.4");

    fs::create_dir(&receipts).unwrap();
    output_of(&mut server.ask(["dead-letters", "redrive", "--all"]));
    server.signal("TERM");
    assert!(server.wait().success());
    let filed =
        fs::read_dir(&receipts).unwrap().map(|file| fs::read(file.unwrap().path()).unwrap());
    assert_eq!(Vec::from_iter(filed), [b"2"]);
}

#[test]
fn a_setting_that_is_wrong_is_named() {
    let folder = folder();
    let file = folder.path().join("bank.toml");
    for (text, words) in [
        ("shardz = 2", "`shardz`"),
        ("shards = 0", "`shards`"),
        ("call_timeout = \"soon\"", "call_timeout"),
        ("listen = \"0.0.0.0:0\"", "BAILIWICK_TOKEN"),
        ("[upstream]\nbilling = \"http://127.0.0.1:1\"", "does not subscribe to `billing`"),
    ] {
        fs::write(&file, text).unwrap();
        let mut serve = bank(["serve", "--config"]);
        assert_mentions(complaint_of(serve.arg(&file).current_dir(folder.path())), words);
    }
}

#[test]
fn a_folder_and_a_database_are_never_taken_for_each_other() {
    let (data, url) = (folder(), "postgres://bank:hunter2@127.0.0.1:1/books");
    let complaint = complaint_of(bank(["serve", "--data", url]).current_dir(data.path()));
    assert!(complaint.contains("--store") && !complaint.contains("hunter2"), "{complaint}");
    for (subcommand, cause) in [("serve", "the setting `store`"), ("verify", "there is no store")] {
        let mut both = bank([subcommand, "--data"]);
        assert!(complaint_of(both.arg(data.path()).env("BAILIWICK_STORE", url)).contains(cause));
    }
    assert_eq!(std::fs::read_dir(data.path()).unwrap().count(), 0);
}
