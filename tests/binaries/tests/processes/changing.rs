//! The subcommands for changing a context.

use std::process::Command;

use bailiwick::{Host, Request};
use bank::account::{Account, AccountCommand};
use serde_json::json;

use crate::server::{
    NEXT_BANK, Server, bank, complaint_of, eventually, folder, json_of, output_of,
};

async fn deposit_300_times(server: &Server) {
    let open = AccountCommand::Open { owner: "Acme".into() };
    let deposits = vec![AccountCommand::Deposit { amount: 1, memo: None }; 300];
    let requests = [open].into_iter().chain(deposits).map(|command| Request::new("a", command));
    server.client().sender::<Account>().unwrap().batch(requests).await;
}

#[tokio::test]
async fn a_snapshot_is_trusted_only_by_the_build_that_wrote_it_unless_its_state_has_a_version() {
    let folder = folder();
    let (data, other) = (folder.path().join("data"), folder.path().join("other-build"));
    let mut serve = Command::new(NEXT_BANK);
    serve.arg("serve");
    let server = Server::start_with(serve, &data);
    deposit_300_times(&server).await;
    eventually(async || json_of(&mut server.ask(["state", "deposits", "a"]))["version"] == 300)
        .await;
    server.signal("TERM");
    server.wait();
    output_of(
        Command::new("sh").args(["-c", r#"cp "$0" "$1" && echo >> "$1""#, NEXT_BANK]).arg(&other),
    );
    // The account's state has a version, and the count's has none.
    for (program, snapshots) in [(NEXT_BANK.as_ref(), 2), (other.as_path(), 1)] {
        let verified = json_of(Command::new(program).args(["verify", "--data"]).arg(&data));
        assert_eq!(verified["snapshots"], snapshots);
    }
}

#[tokio::test]
async fn a_context_is_rebuilt_rehearsed_described_and_looked_back_on() {
    let folder = folder();
    let backup = folder.path().join("backup");
    let mut serve = bank(["serve"]);
    serve.env("BAILIWICK_RECEIPTS", folder.path());
    let server = Server::start_with(serve, &folder.path().join("data"));
    deposit_300_times(&server).await;

    assert_eq!(output_of(&mut server.ask(["rebuild", "balances"])), "rebuilt balances\n");
    assert_eq!(json_of(&mut server.ask(["view", "balances", "a"]))["balance"], 300);
    let then = json_of(&mut server.ask(["state", "account", "a", "--at", "11"]));
    assert_eq!(then, json!({"version": 11, "state": {"open": true, "balance": 10}}));

    output_of(server.ask(["backup"]).arg(&backup));
    let report = output_of(bank(["rehearse"]).arg(&backup).env("BAILIWICK_RECEIPTS", "anywhere"));
    assert!(report.contains("rows of `balances`: 0 of 1 compared would differ"), "{report}");
    assert!(complaint_of(bank(["rehearse"]).arg(&backup)).contains("cannot take over"));
    assert!(output_of(&mut bank(["describe"])).contains("`Deposit {amount: u64, memo: text?}`"));
}
