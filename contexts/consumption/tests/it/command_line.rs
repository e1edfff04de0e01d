//! The binary's own subcommands, against a context over HTTP.

use std::fs;
use std::process::Command;

use consumption::account::{Account, AccountCommand};

use crate::fixture::{CATALOG, World};

#[tokio::test(flavor = "multi_thread")]
async fn applies_imports_and_shows_over_http() {
    let world = World::start(consumption::context(), bailiwick::Store::memory()).await;
    world.runtime.send::<Account>("c", AccountCommand::Track {}).await.unwrap();
    let (url, folder) = (world.serve(), tempfile::tempdir().unwrap());
    let write = |name, text| fs::write(folder.path().join(name), text).unwrap();
    let run = |arguments: &str| {
        let mut command = Command::new(env!("CARGO_BIN_EXE_consumption"));
        command.current_dir(&folder).args(arguments.split(' ')).args(["--url", &url]);
        let output = command.output().unwrap();
        let text = |bytes| String::from_utf8(bytes).unwrap().trim().to_owned();
        if output.status.success() { Ok(text(output.stdout)) } else { Err(text(output.stderr)) }
    };
    write("catalog.toml", CATALOG);
    write("good.csv", "id,time,customer,type,units\n1,2024-01-10,c,use,4\n2,2024-01-11,c,use,5");
    write("bad.csv", "id,time,customer,type,units\n3,2024-01-10,c,use,1\n2,2024-01-11,c,use,6");

    assert_eq!(run("apply catalog.toml").unwrap(), "accounts: 1 changed, 0 unchanged");
    assert_eq!(run("apply catalog.toml").unwrap(), "accounts: 0 changed, 1 unchanged");
    assert_eq!(run("import good.csv").unwrap(), "rows: 2 new, 0 already known");
    assert_eq!(run("import good.csv --json").unwrap(), r#"{"new":0,"known":2}"#);
    let refusal = run("import bad.csv").unwrap_err();
    assert!(refusal.contains("row 3") && refusal.contains("--source"), "{refusal}");
    assert!(run("import .").unwrap_err().contains("no folder or pipe"));

    let words = |arguments| Vec::from_iter(run(arguments).unwrap().split_whitespace()).join(" ");
    assert_eq!(words("top units"), "CUSTOMER QUANTITY c 9");
    assert!(words("recent").ends_with("c use units=5 2024-01-10T00:00:00Z c use units=4"));
    assert_eq!(words("parked"), "ID SINCE CAUSE");
    assert!(run(r#"send account c {"CatchUp":{}}"#).is_err());
}
