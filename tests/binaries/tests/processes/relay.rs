use std::ops::RangeInclusive;
use std::path::Path;
use std::time::Duration;

use async_nats::ConnectOptions;
use async_nats::jetstream::{self, consumer::pull::OrderedConfig, stream};
use bailiwick::{Host, Request};
use bank::account::{Account, AccountCommand};
use futures_util::{StreamExt, TryStreamExt};
use serde_json::{Value, json};
use servers::Nats;

use crate::customers::Customers;
use crate::server::{Server, bank, complaint_of, eventually, folder, output_of};

async fn connect(nats: &Nats) -> jetstream::Context {
    let options = ConnectOptions::with_user_and_password(Nats::USER.into(), Nats::PASSWORD.into());
    jetstream::new(options.connect(format!("127.0.0.1:{}", nats.port)).await.unwrap())
}

fn relaying(nats: &Nats, data: &Path) -> Server {
    let mut serve = bank(["serve"]);
    serve.env("BAILIWICK_NATS_URL", nats.url());
    Server::start_with(serve, data)
}

/// The subject and the body of every message in the stream.
async fn messages(nats: &Nats) -> Vec<(String, Value)> {
    let Ok(stream) = connect(nats).await.get_stream("bank").await else { return Vec::new() };
    let count = stream.cached_info().state.messages as usize;
    let all = stream.create_consumer(OrderedConfig::default()).await.unwrap().messages().await;
    let read = |it: jetstream::Message| {
        (it.subject.to_string(), serde_json::from_slice(&it.payload).unwrap())
    };
    all.unwrap().take(count).map_ok(read).try_collect().await.unwrap()
}

#[tokio::test]
#[ignore = "needs NATS"]
async fn a_relay_publishes_each_event_in_order_through_outages_and_replays_from_a_position() {
    let (mut nats, data) = (Nats::start(), folder());
    let server = relaying(&nats, data.path());
    let mut customers = Customers::open_accounts(&server).await;
    customers.work_until(&server, 1000, || server.signal("KILL")).await;
    let server = relaying(&nats, data.path());
    let (clients, client) = ([server.client()], server.client());
    let crash = async {
        tokio::time::sleep(Duration::from_millis(50)).await;
        nats.crash();
    };
    tokio::join!(customers.insist(&clients, 20), crash);
    customers.insist(&clients, 1).await;
    eventually(async || output_of(&mut server.ask(["status"])).contains("retrying")).await;
    assert!(!output_of(&mut server.ask(["status"])).contains("sesame"));
    nats.resume();
    customers.audit_through(&server).await;

    let (published, events) = (messages(&nats).await, client.events(0, 10_000).await.unwrap());
    let ids =
        |messages: &[(String, Value)]| Vec::from_iter(messages.iter().map(|it| it.1["id"].clone()));
    assert_eq!(ids(&published), Vec::from_iter(events.iter().map(|it| json!(it.event_id()))));
    let first = json!({
        "specversion": "1.0", "id": events[0].event_id(), "source": "/bank",
        "type": "bank.account.Opened", "subject": events[0].id(), "time": events[0].time(),
        "datacontenttype": "application/json", "data": {"owner": "Acme"},
        "sequence": "00000000000000000001", "streamversion": "1", "typeversion": 1,
    });
    assert_eq!(published[0], ("bank.account.Opened".into(), first));

    assert!(
        complaint_of(&mut server.ask(["replay", "news", "--after", "99999"]))
            .contains("past the head")
    );
    let after = events.len() - 5;
    output_of(&mut server.ask(["replay", "news", "--after", &after.to_string()]));
    eventually(async || messages(&nats).await.len() == events.len() + 5).await;
    assert_eq!(messages(&nats).await[events.len()..], published[after..]);
}

#[tokio::test]
#[ignore = "needs NATS"]
async fn a_relay_publishes_the_tenant_and_the_metadata() {
    let (nats, data) = (Nats::start(), folder());
    let server = relaying(&nats, data.path());
    let open = [
        "send",
        "account",
        "a",
        r#"{"Open":{"owner":"A"}}"#,
        "--tenant",
        "acme",
        "--meta",
        "ticket=7",
    ];
    output_of(&mut server.ask(open));
    eventually(async || messages(&nats).await.len() == 1).await;
    let (_, event) = messages(&nats).await.remove(0);
    assert_eq!((&event["tenant"], &event["meta"]), (&json!("acme"), &json!(r#"{"ticket":"7"}"#)));
}

/// Opens an account for each number, and waits until the relay has passed them.
async fn open(server: &Server, numbers: RangeInclusive<u64>) {
    let client = server.client();
    let open = |number| {
        let owner = format!("owner {number}.");
        Request::new(format!("{number}"), AccountCommand::Open { owner })
    };
    for number in numbers {
        client.sender::<Account>().unwrap().request(open(number)).await.unwrap();
    }
    eventually(async || client.status().await.unwrap().subscribers.iter().all(|it| it.lag == 0))
        .await;
}

/// The position of each event in the stream.
async fn positions(nats: &Nats) -> Vec<u64> {
    let position = |(_, event): (String, Value)| event["sequence"].as_str()?.parse().ok();
    messages(nats).await.into_iter().filter_map(position).collect()
}

#[tokio::test]
#[ignore = "needs NATS"]
async fn what_the_server_has_lost_is_published_again() {
    let (mut nats, data) = (Nats::start(), folder());
    let server = relaying(&nats, data.path());
    open(&server, 1..=20).await;
    nats.cut_power("bank", "owner 15.");
    nats.resume();
    eventually(async || positions(&nats).await == Vec::from_iter(1..=20)).await;

    // While the context is down, another publisher takes the sequence numbers that were lost.
    open(&server, 21..=30).await;
    drop(server);
    nats.cut_power("bank", "owner 25.");
    nats.resume();
    assert_eq!(positions(&nats).await, Vec::from_iter(1..=24));
    let other = connect(&nats).await;
    for _ in 0..10 {
        other.publish("bank.other", "{}".into()).await.unwrap().await.unwrap();
    }
    let server = relaying(&nats, data.path());
    open(&server, 31..=32).await;
    assert_eq!(positions(&nats).await, Vec::from_iter(1..=32));

    // Newer servers can lose a message and keep its sequence number.
    let mut stream = other.get_stream("bank").await.unwrap();
    let config = stream::Config {
        duplicate_window: Duration::from_millis(100),
        ..stream.cached_info().config.clone()
    };
    other.update_stream(config).await.unwrap();
    let last = stream.info().await.unwrap().state.last_sequence;
    stream.delete_message(last).await.unwrap();
    eventually(async || positions(&nats).await.last() == Some(&32)).await;

    other.delete_stream("bank").await.unwrap();
    eventually(async || positions(&nats).await == Vec::from_iter(1..=32)).await;
}

#[tokio::test]
#[ignore = "needs NATS"]
async fn a_small_loss_repeats_little_and_a_purge_nothing() {
    let (mut nats, data) = (Nats::start(), folder());
    // The server will drop no repeat, as after an outage that is longer than its window.
    let duplicate_window = Duration::from_millis(100);
    let (name, subjects) = ("bank".into(), vec!["bank.>".into()]);
    let config = stream::Config { name, subjects, duplicate_window, ..Default::default() };
    connect(&nats).await.create_stream(config).await.unwrap();
    let server = relaying(&nats, data.path());
    for first in (1..400).step_by(50) {
        open(&server, first..=first + 49).await;
    }
    nats.cut_power("bank", "owner 395.");
    tokio::time::sleep(duplicate_window).await;
    nats.resume();
    eventually(async || positions(&nats).await.last() == Some(&400)).await;
    let again = positions(&nats).await.split_off(394);
    assert!((201..=395).contains(&again[0]), "{again:?}");
    assert_eq!(again, Vec::from_iter(again[0]..=400));

    open(&server, 401..=401).await;
    drop(server);
    connect(&nats).await.get_stream("bank").await.unwrap().purge().await.unwrap();
    open(&relaying(&nats, data.path()), 402..=402).await;
    assert_eq!(positions(&nats).await, [402]);
}

#[tokio::test]
#[ignore = "needs NATS"]
async fn an_event_that_the_stream_cannot_take_stops_the_relay_and_is_named() {
    let (nats, data) = (Nats::start(), folder());
    let (name, subjects) = ("bank".into(), vec!["bank.>".into()]);
    let config = stream::Config { name, subjects, max_message_size: 1000, ..Default::default() };
    connect(&nats).await.create_stream(config).await.unwrap();
    let server = relaying(&nats, data.path());
    let open = AccountCommand::Open { owner: "x".repeat(1000) };
    server.client().sender::<Account>().unwrap().send("a", open).await.unwrap();
    let status = || output_of(&mut server.ask(["status"]));
    eventually(async || status().contains("stopped")).await;
    assert!(status().contains("at position 1") && status().contains("max_msg_size"));
}

#[tokio::test]
#[ignore = "needs NATS"]
async fn a_relay_announces_an_erasure() {
    let (nats, data) = (Nats::start(), folder());
    let server = relaying(&nats, data.path());
    output_of(&mut server.ask(["send", "account", "ann", r#"{"Open":{"owner":"Ann"}}"#]));
    output_of(&mut server.ask(["erase", "account", "ann"]));
    eventually(async || server.client().erasures(None, 1).await.unwrap()[0].waiting_for.is_empty())
        .await;
    let (subject, message) = messages(&nats).await.pop().unwrap();
    assert_eq!((&*subject, &message["data"]["id"]), ("bank.$erasure.Erased", &json!("ann")));
}
