use std::time::Duration;

use async_nats::ConnectOptions;
use async_nats::jetstream::{self, consumer::pull::OrderedConfig};
use futures_util::{StreamExt, TryStreamExt};
use serde_json::{Value, json};
use servers::Nats;

use crate::customers::Customers;
use crate::server::{Server, bank, complaint_of, eventually, folder, output_of};

/// The subject and the body of every message in the stream.
async fn messages(nats: &Nats) -> Vec<(String, Value)> {
    let options = ConnectOptions::with_user_and_password(Nats::USER.into(), Nats::PASSWORD.into());
    let client = options.connect(format!("127.0.0.1:{}", nats.port)).await.unwrap();
    let stream = jetstream::new(client).get_stream("bank").await.unwrap();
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
    let serve = |nats: &Nats| {
        let mut serve = bank(["serve"]);
        serve.env("BAILIWICK_NATS_URL", nats.url());
        Server::start_with(serve, data.path())
    };
    let server = serve(&nats);
    let mut customers = Customers::open_accounts(&server).await;
    customers.work_until(&server, 1000, || server.signal("KILL")).await;
    let server = serve(&nats);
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
