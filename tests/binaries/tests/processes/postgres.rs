//! The binary on PostgreSQL: libpq's variables and files, deploys, and starts that fail.

use std::fs::Permissions;
use std::io::Write;
use std::os::unix::fs::PermissionsExt;
use std::process::{Command, Stdio};

use servers::{Certificates, Postgres};

use crate::customers::Customers;
use crate::server::{NEXT_BANK, Server, bank, complaint_of, eventually, folder, output_of};

const SCHEMAS: &str = "select nspname from pg_namespace where nspname ~ '^(bailiwick|restoring)_'";

#[test]
#[ignore = "needs PostgreSQL"]
fn the_variables_and_files_that_psql_reads_are_read() {
    let (postgres, certificates, home) = (Postgres::start(), Certificates::default(), folder());
    drop(Server::start_with(bank(["serve", "--store", &postgres.url()]), home.path()));
    postgres.sql("delete from bailiwick_bank.nodes; alter role postgres password 'a:b'");
    let port = postgres.port.to_string();
    let verify = |url: &str, variables: &[(&str, &str)]| {
        let mut verify = bank(["verify", "--store", url]);
        // Whatever it fails to read, it goes to no other server than this one.
        let place = [("PGHOST", "localhost"), ("PGPORT", &port)];
        verify.env("HOME", home.path()).envs(place).envs(variables.iter().copied());
        verify
    };
    let url = format!("postgres://postgres@localhost:{port}/postgres");
    for insisting in [("PGSSLMODE", "require"), ("PGREQUIRESSL", "1")] {
        assert!(complaint_of(&mut verify(&url, &[insisting])).contains("does not support TLS"));
    }
    output_of(&mut verify(&format!("{url}?sslmode=disable"), &[("PGSSLMODE", "require")]));
    let unsupported = complaint_of(&mut verify(&url, &[("PGREQUIREAUTH", "scram-sha-256")]));
    assert!(unsupported.contains("PGREQUIREAUTH"), "{unsupported}");
    output_of(&mut verify("postgres://", &[("PGUSER", "postgres"), ("PGDATABASE", "postgres")]));

    certificates.issue("server", "localhost", 1, "subjectAltName=DNS:localhost");
    postgres.offer_tls(&certificates, "server", "hostssl all all 127.0.0.1/32 scram-sha-256");
    let (root, strict) = (certificates.file("root.crt"), ("PGSSLMODE", "verify-full"));
    let password = ("PGPASSWORD", "a:b");
    assert!(complaint_of(&mut verify(&url, &[strict, password])).contains("certificate"));
    output_of(&mut verify(&url, &[strict, password, ("PGSSLROOTCERT", root.to_str().unwrap())]));
    std::fs::create_dir(home.path().join(".postgresql")).unwrap();
    std::fs::copy(&root, home.path().join(".postgresql/root.crt")).unwrap();
    output_of(&mut verify(&url, &[strict, password]));

    let passwords = home.path().join(".pgpass");
    let lines =
        format!("# mine\nother:*:*:*:wrong\nlocalhost:{port}:*:postgres:a\\:b\n*:*:*:*:wrong");
    std::fs::write(&passwords, lines).unwrap();
    std::fs::set_permissions(&passwords, Permissions::from_mode(0o644)).unwrap();
    assert!(complaint_of(&mut verify(&url, &[])).contains("password missing"));
    std::fs::set_permissions(&passwords, Permissions::from_mode(0o600)).unwrap();
    output_of(&mut verify(&url, &[]));

    let services = "[other]\nuser=nobody\n\n# mine\n[books]\nuser=postgres\ndbname=postgres\n";
    std::fs::write(home.path().join(".pg_service.conf"), services).unwrap();
    output_of(&mut verify("postgres://?service=books", &[("PGUSER", "nobody")]));
    assert!(complaint_of(&mut verify(&url, &[("PGSERVICE", "absent")])).contains("`absent`"));
}

#[tokio::test]
#[ignore = "needs PostgreSQL"]
async fn a_rolling_deploy_leaves_only_the_snapshots_of_builds_that_run() {
    let (postgres, scratch) = (Postgres::start(), folder());
    let next = scratch.path().join("next-build");
    // Another process writes it, so that no child of this one inherits it while it is open.
    let copy = r#"cp "$0" "$1" && echo >> "$1""#;
    output_of(Command::new("sh").args(["-c", copy, NEXT_BANK]).arg(&next));
    let serve = |mut program: Command| {
        program.args(["serve", "--store", &postgres.url()]);
        Server::start_with(program, scratch.path())
    };
    let tables = || {
        postgres.sql("select name from bailiwick_bank.derived where name ~ '^snapshots.[0-9a-f]+$'")
    };

    let old = serve(Command::new(NEXT_BANK));
    let (mut customers, of_old) = (Customers::open_accounts(&old).await, tables());
    let new = serve(Command::new(&next));
    customers.insist(&[old.client(), new.client()], 4).await;
    assert_eq!(tables().lines().count(), 2);
    old.signal("TERM");
    assert!(old.wait().success());
    eventually(async || tables().lines().count() == 1).await;
    assert_ne!(tables(), of_old);
    let unlisted = "select tablename from pg_tables where tablename ~ '^derived_'
        except select relation from bailiwick_bank.derived";
    assert_eq!(postgres.sql(unlisted), "");
    customers.audit_through(&new).await;
}

#[tokio::test]
#[ignore = "needs PostgreSQL"]
async fn an_unfinished_restore_is_named_by_serve_and_can_be_run_again() {
    let (postgres, data) = (Postgres::start(), folder());
    let (server, file) = (Server::start(data.path()), data.path().join("backup"));
    let mut customers = Customers::open_accounts(&server).await;
    output_of(server.ask(["backup"]).arg(&file));
    drop(server);

    let (url, backup) = (postgres.url(), std::fs::read(&file).unwrap());
    let mut restore = bank(["restore", "--store", &url, "/dev/stdin"]);
    let mut restore = restore.stdin(Stdio::piped()).spawn().unwrap();
    restore.stdin.as_ref().unwrap().write_all(&backup[..backup.len() - 1]).unwrap();
    eventually(async || !postgres.sql(SCHEMAS).is_empty()).await;
    restore.kill().and_then(|()| restore.wait()).unwrap();

    // Were it to start, it would end at this address.
    let mut serve = bank(["serve", "--store", &url, "--advertise", "http://0.0.0.0:1"]);
    let scratch = folder();
    serve.args(["--listen", "127.0.0.1:0", "--data"]).arg(scratch.path());
    // Another restore that fails leaves the mark of the first.
    complaint_of(&mut bank(["restore", "--store", &url, "/dev/null"]));
    let complaint = complaint_of(&mut serve);
    assert!(complaint.contains("restore") && complaint.contains("not finished"), "{complaint}");
    output_of(bank(["restore", "--store", &url]).arg(&file));
    assert_eq!(postgres.sql(SCHEMAS), "bailiwick_bank");
    let server = Server::start_with(bank(["serve", "--store", &url]), scratch.path());
    customers.audit_through(&server).await;
}

#[test]
#[ignore = "needs PostgreSQL"]
fn a_first_serve_that_fails_leaves_no_schema() {
    let (postgres, data) = (Postgres::start(), folder());
    let taken = std::net::TcpListener::bind("127.0.0.1:0").unwrap();
    let taken = taken.local_addr().unwrap().to_string();
    let mistakes: [&[&str]; 3] = [
        &["--listen", &taken],
        &["--listen", "127.0.0.1:0", "--upstream", "nobody=http://127.0.0.1:1"],
        &["--listen", "127.0.0.1:0", "--advertise", "http://0.0.0.0:1"],
    ];
    let fail = |mistake: &[&str]| {
        let mut serve = bank(["serve", "--store", &postgres.url(), "--data"]);
        complaint_of(serve.arg(data.path()).args(mistake))
    };
    for mistake in mistakes {
        let complaint = fail(mistake);
        assert_eq!(postgres.sql(SCHEMAS), "", "after {complaint}");
    }
    drop(Server::start_with(bank(["serve", "--store", &postgres.url()]), data.path()));
    fail(mistakes[0]);
    assert_eq!(postgres.sql(SCHEMAS), "bailiwick_bank");
}
