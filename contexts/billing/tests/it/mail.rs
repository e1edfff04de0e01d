use std::io::{BufRead, BufReader};
use std::path::Path;
use std::process::{Command, Stdio};
use std::sync::Arc;

use billing::Services;
use billing::mail::{Outbox, Smtp};

use crate::world::{EACH, World, assert_fails, catalog, used};

const EMAIL: &str = "email = 'ap@acme.example'";

async fn bill(services: Services, customer: &str) -> World {
    let world = World::with(services, &catalog(EACH, customer)).await;
    world.close(used(1, 10, 1), []).await;
    world
}

fn only_file(folder: &Path) -> String {
    let files = Vec::from_iter(folder.read_dir().unwrap());
    assert_eq!(files.len(), 1);
    std::fs::read_to_string(files[0].as_ref().unwrap().path()).unwrap()
}

#[tokio::test]
async fn an_invoice_is_mailed_only_to_a_customer_with_an_address() {
    let outbox = Arc::new(Outbox::default());
    for customer in ["", EMAIL] {
        bill(Services { mailer: outbox.clone(), ..Services::in_memory() }, customer).await;
    }
    let [mail] = &outbox.sent()[..] else { panic!("{:?}", outbox.sent()) };
    assert_eq!((&*mail.to, &*mail.subject), ("ap@acme.example", "Invoice acme-0001"));
    let request = "Please pay 10.00 USD, quoting acme-0001.";
    assert!(mail.text.contains(request) && mail.html.contains(request));
}

#[tokio::test]
async fn by_default_mail_is_a_file() {
    let data = tempfile::tempdir().unwrap();
    bill(Services::local(&data), EMAIL).await;
    let mail = only_file(&data.path().join("mail"));
    for part in ["To: ap@acme.example\r\n", "Subject: Invoice acme-0001\r\n", "text/html"] {
        assert!(mail.contains(part), "{mail}");
    }
}

fn smtp(url: &str) -> bailiwick::Result<Smtp> {
    Smtp::new(url, "Seller <billing@seller.example>".parse().unwrap())
}

#[test]
fn a_password_is_never_sent_in_the_clear_or_repeated() {
    assert_fails(smtp("smtp://me:hunter2@mail.example").map(drop), "in the clear");
    let error = smtp("imap://me:hunter2@localhost").map(drop).unwrap_err();
    assert!(!error.to_string().contains("hunter2"));
}

#[tokio::test]
#[ignore = "needs python3 with aiosmtpd"]
async fn smtp_waits_out_a_busy_server_and_parks_a_refusal() {
    let folder = tempfile::tempdir().unwrap();
    let mut server = Command::new("python3")
        .arg(concat!(env!("CARGO_MANIFEST_DIR"), "/tests/smtp_server.py"))
        .arg(folder.path())
        .stdin(Stdio::piped())
        .stdout(Stdio::piped())
        .spawn()
        .unwrap();
    let port = BufReader::new(server.stdout.take().unwrap()).lines().next();
    let url = format!("smtp://127.0.0.1:{}", port.expect("pip install aiosmtpd").unwrap());
    let services = Services { mailer: Arc::new(smtp(&url).unwrap()), ..Services::in_memory() };

    let delivered = bill(services.clone(), EMAIL).await;
    let refused = bill(services, "email = 'nobody@acme.example'").await;
    let letters = [delivered, refused].map(|world| world.billing.status().dead_letters);
    assert_eq!(letters, [0, 1]);
    assert!(only_file(folder.path()).contains("Subject: Invoice acme-0001"));
    assert!(server.wait().unwrap().success());
}
