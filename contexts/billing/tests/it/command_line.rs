use contracts::consumption::PeriodUsage;

use crate::world::{EACH, World, catalog, used};

/// Whether it succeeded, and what it printed on standard output and then on standard error.
async fn billing(url: &str, arguments: &[&str]) -> (bool, String) {
    let mut command = std::process::Command::new(env!("CARGO_BIN_EXE_billing"));
    command.args(arguments).args(["--url", url]);
    let done = tokio::task::spawn_blocking(move || command.output()).await.unwrap().unwrap();
    (done.status.success(), String::from_utf8([done.stdout, done.stderr].concat()).unwrap())
}

#[tokio::test]
async fn a_catalog_becomes_a_paid_invoice() {
    let (world, file) = (World::new("").await, tempfile::NamedTempFile::new().unwrap());
    let url = world.serve(None);
    let expect = async |arguments: &[&str], succeeds: bool, words: &str| {
        let (succeeded, output) = billing(&url, arguments).await;
        assert!(succeeded == succeeds && output.contains(words), "{arguments:?}: {output}");
        world.billing.settle().await.unwrap();
    };
    std::fs::write(&file, catalog(EACH, "")).unwrap();
    let apply = ["apply", file.path().to_str().unwrap()];
    expect(&apply, true, "1 of 1 customers changed").await;
    expect(&apply, true, "0 of 1 customers changed").await;
    expect(&["invoices", "--json"], true, "[]").await;

    world.close(used(1, 10, 1), []).await;
    expect(&["invoices", "--customer", "acme"], true, "Please pay 10.00 USD").await;
    expect(&["invoices", "--csv"], true, "acme-0001,acme,Acme").await;
    expect(&["usage", "acme"], true, "7.00").await;
    let payment = r#"{"Receive":{"amount":"10","currency":"USD","reference":"acme-0001"}}"#;
    expect(&["send", "payment", "bank:1", payment], true, "Assigned").await;
    expect(&["invoice", "acme-0001", "--html"], true, "Paid in full.").await;

    world.close(PeriodUsage { plan: "gold".into(), ..used(2, 1, 1) }, []).await;
    expect(&["invoices"], false, "is not billed yet").await;
}
