use std::process::Command;

use serde_json::{Value, json};

use crate::fixture::{CATALOG, World, counts};

const STRUCTURED: (&str, &str) = ("content-type", "application/cloudevents+json; charset=UTF-8");
const BATCH: (&str, &str) = ("content-type", "application/cloudevents-batch+json");

pub fn event(id: &str, subject: &str, units: i64) -> Value {
    json!({
        "specversion": "1.0", "id": id, "source": "/app", "type": "use", "subject": subject,
        "time": "2024-01-10T00:00:00Z", "traceparent": "ignored", "data": { "units": units },
    })
}

async fn serve(catalog: &str) -> (World, String) {
    let world = World::new(catalog).await;
    let url = world.serve() + "/usage";
    (world, url)
}

async fn post(url: &str, headers: &[(&str, &str)], body: impl ToString) -> (u16, Value) {
    let request = reqwest::Client::builder().no_proxy().build().unwrap().post(url);
    let request =
        headers.iter().fold(request, |request, (name, value)| request.header(*name, *value));
    let response = request.body(body.to_string()).send().await.unwrap();
    (response.status().as_u16(), response.json().await.unwrap())
}

fn counted(new: u64, known: u64) -> (u16, Value) {
    (200, json!({ "new": new, "known": known }))
}

#[tokio::test]
async fn an_event_counts_once_whichever_way_it_comes() {
    let (world, url) = serve(CATALOG).await;
    let first = event("€ \"1\"", "c", 5);
    assert_eq!(post(&url, &[STRUCTURED], &first).await, counted(1, 0));
    assert_eq!(post(&url, &[BATCH], json!([first, event("2", "c", 7)])).await, counted(1, 1));
    let binary = [
        ("ce-specversion", "1.0"),
        ("ce-id", r#""%e2%82%AC \"1\"""#),
        ("ce-source", "/app"),
        ("ce-type", "use"),
        ("ce-subject", "c"),
        ("ce-time", "2024-01-10T01:00:00+01:00"),
    ];
    assert_eq!(post(&url, &binary, r#"{"units": 5}"#).await, counted(0, 1));
    assert_eq!(post(&url, &[BATCH], "[]").await, counted(0, 0));
    assert_eq!(world.import(first.to_string(), "").await, Ok(counts(0, 1)));
    assert_eq!(world.bills_by("2024-02-02").await, ["2024-01-01..2024-02-01 basic units=12"]);
}

#[tokio::test]
async fn data_may_be_nested_or_base64_and_keeps_every_digit() {
    let (world, url) = serve(&CATALOG.replace(r#"field = "units""#, r#"field = "a.b""#)).await;
    let exact = event("1", "c", 5).to_string();
    let exact = exact.replace(r#"{"units":5}"#, r#"{"a":{"b":1234567.000000000000001}}"#);
    assert_eq!(post(&url, &[STRUCTURED], exact).await, counted(1, 0));
    let mut encoded = event("2", "c", 0);
    (encoded["data"], encoded["data_base64"]) = (Value::Null, json!("eyJhIjp7ImIiOjF9fQ=="));
    assert_eq!(post(&url, &[STRUCTURED], encoded).await, counted(1, 0));
    assert!(world.bills_by("2024-02-02").await[0].ends_with("=1234568.000000000000001"));
}

#[tokio::test]
async fn an_event_with_no_time_is_dated_on_arrival_and_known_when_sent_later() {
    let (world, url) = serve(CATALOG).await;
    let mut timeless = event("1", "c", 5);
    timeless["time"] = Value::Null;
    for (now, reply) in [("2024-01-20", counted(1, 0)), ("2024-02-20", counted(0, 1))] {
        world.advance(now).await;
        assert_eq!(post(&url, &[STRUCTURED], &timeless).await, reply);
    }
    assert!(world.bills_by("2024-02-20").await[0].ends_with("units=5"));
}

#[tokio::test]
async fn a_batch_names_the_events_that_were_refused_and_counts_the_rest() {
    let (_world, url) = serve(CATALOG).await;
    let batch = json!([event("1", "nobody", 1), event("2", "c", 1), event("3", "", 1), [1]]);
    let (status, problem) = post(&url, &[BATCH], batch).await;
    assert_eq!(
        (status, &problem["code"], &problem["new"]),
        (409, &json!("unknown-customer"), &json!(1))
    );
    let refused = problem["refused"].as_array().unwrap().iter().map(|one| &one["event"]);
    assert_eq!(Vec::from_iter(refused), [1, 3, 4]);
}

#[tokio::test]
async fn a_bad_request_gets_a_problem_that_names_the_cause() {
    let (_world, url) = serve(CATALOG).await;
    let with = |attribute: &str, value: Value| {
        let mut event = event("1", "c", 1);
        event[attribute] = value;
        event.to_string()
    };
    for (header, body, status, cause) in [
        (STRUCTURED, with("specversion", json!("0.3")), 400, "specversion"),
        (STRUCTURED, with("id", Value::Null), 400, "`id`"),
        (STRUCTURED, with("time", json!("2024-01-10 12:00")), 400, "`time`"),
        (STRUCTURED, with("data", json!(5)), 400, "`data`"),
        (STRUCTURED, with("data", json!({ "a": "x".repeat(300_000) })), 400, "at most"),
        (STRUCTURED, "{".into(), 400, "not a CloudEvent"),
        (BATCH, "{}".into(), 400, "array"),
        (BATCH, json!(vec![0; 10_001]).to_string(), 413, "in parts"),
        (("ce-id", "%C0%A0"), "{}".into(), 400, "ce-id"),
        (("content-type", "text/plain"), with("id", json!("1")), 415, "cloudevents+json"),
    ] {
        let (got, problem) = post(&url, &[header], body).await;
        assert!(got == status && problem["detail"].as_str().unwrap().contains(cause), "{problem}");
    }
}

#[tokio::test]
#[ignore = "needs python3 with the package `cloudevents`"]
async fn takes_events_from_the_python_sdk() {
    let (world, url) = serve(CATALOG).await;
    let script = concat!(env!("CARGO_MANIFEST_DIR"), "/tests/send_events.py");
    let send = move || Command::new("python3").args([script, &url]).status().unwrap();
    assert!(tokio::task::spawn_blocking(send).await.unwrap().success());
    assert_eq!(world.bills_by("2024-02-02").await, ["2024-01-01..2024-02-01 basic units=3.75"]);
}
