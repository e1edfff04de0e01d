//! Consumption against this fabric, over HTTP.

use std::assert_matches;
use std::time::Duration;

use bailiwick::{Error, Host, Settings, Store, Timestamp, every};
use consumption::account::{Account, AccountCommand};
use consumption::fabric::{Fabric, HttpFabric};
use consumption::views::top::Consumer;
use contracts::catalog::Catalog;
use serde_json::json;
use tokio::net::TcpListener;

async fn serve(unreliable: bool) -> String {
    let listener = TcpListener::bind("127.0.0.1:0").await.unwrap();
    let url = format!("http://{}", listener.local_addr().unwrap());
    tokio::spawn(async move { axum::serve(listener, fabric::routes(unreliable)).await });
    url
}

#[tokio::test]
async fn refusals_outages_and_odd_pages_lose_and_double_nothing() {
    let (url, now) = (serve(true).await, "2024-01-02T00:00:00Z".parse::<Timestamp>().unwrap());
    let context = consumption::context_with(HttpFabric::new(&url, None).unwrap(), every("1s"));
    let context = context.settings(Settings { test_clock: Some(now), ..Settings::default() });
    let runtime = context.start(Store::memory()).await.unwrap();
    let tell = async |command| {
        runtime.send::<Account>("acme", command).await.unwrap();
        runtime.settle().await.unwrap();
    };
    let http = reqwest::Client::builder().no_proxy().build().unwrap();
    let count_words = async || {
        let job = json!({ "customer": "acme", "text": "one two three" });
        http.post(format!("{url}/words")).json(&job).send().await.unwrap().status()
    };

    let catalog = Catalog::parse(include_str!("../catalog.toml")).unwrap();
    consumption::apply(&runtime, &catalog).await.unwrap();
    assert_eq!(count_words().await, 403);
    tell(AccountCommand::Track {}).await;
    for _ in 0..150 {
        assert_eq!(count_words().await, 200);
    }
    tell(AccountCommand::Lock {}).await;
    assert_eq!(count_words().await, 403);

    let top = runtime.reader::<Consumer>().unwrap().latest();
    let words = async || top.get("words/acme").await.unwrap().map(|row| row.quantity.to_string());
    let mut failures = Vec::new();
    for _ in 0..1000 {
        failures.extend(runtime.advance_clock(now).await.err().map(|error| error.to_string()));
        if words().await.as_deref() == Some("450") {
            break;
        }
        tokio::time::sleep(Duration::from_millis(50)).await;
    }
    assert_eq!(words().await.as_deref(), Some("450"));
    for cause in ["429", "503"] {
        assert!(failures.iter().any(|failure| failure.contains(cause)), "{failures:?}");
    }
}

#[tokio::test]
async fn a_fabric_that_is_away_is_waited_for_and_a_wrong_address_is_not() {
    let away = TcpListener::bind("127.0.0.1:0").await.unwrap();
    let url = format!("http://{}/?secret", away.local_addr().unwrap());
    tokio::spawn(async move { while away.accept().await.is_ok() {} });
    let error = HttpFabric::new(&url, None).unwrap().usage(None).await.unwrap_err();
    assert!(error.is_transient() && !error.to_string().contains("secret"), "{error}");

    let wrong = HttpFabric::new(&format!("{}/v9", serve(false).await), None).unwrap();
    assert_matches!(wrong.set_access("acme", true, "key").await, Err(Error::Failed(_)));
}
