//! The HTTP API and its client.

use std::assert_matches;

use bailiwick::http::{Client, Server};
use bailiwick::*;
use reqwest::{Method, RequestBuilder};
use serde_json::{Value, json};

use crate::fixture::*;

/// A context on a loopback port. It is served until the test ends.
pub struct Served {
    pub runtime: Runtime,
    pub url: String,
}

impl Served {
    pub async fn new() -> Self {
        Self::with(context().projection(tallies), None, |server| server).await
    }

    pub async fn with(context: Context, token: Option<&str>, tune: fn(Server) -> Server) -> Self {
        Self::running(start(context, &Store::memory()).await, token, tune)
    }

    pub fn running(runtime: Runtime, token: Option<&str>, tune: fn(Server) -> Server) -> Self {
        let server = tune(Server::bind(([127, 0, 0, 1], 0).into(), token).unwrap());
        let (url, served) = (server.url(), runtime.clone());
        tokio::spawn(async move { server.serve(&served, std::future::pending()).await });
        Self { runtime, url }
    }

    pub fn request(&self, method: Method, path: &str) -> RequestBuilder {
        let client = reqwest::Client::builder().no_proxy().build().unwrap();
        client.request(method, format!("{}{path}", self.url))
    }

    pub fn get(&self, path: &str) -> RequestBuilder {
        self.request(Method::GET, path)
    }

    pub fn post(&self, path: &str, body: impl Into<reqwest::Body>) -> RequestBuilder {
        let kind = if path == "/commands" { "application/x-ndjson" } else { "application/json" };
        self.request(Method::POST, path).header("content-type", kind).body(body)
    }
}

/// The status, and each JSON value in the body.
pub async fn lines(request: RequestBuilder) -> (u16, Vec<Value>) {
    let response = request.send().await.unwrap();
    let (status, kind) = (response.status().as_u16(), response.headers()["content-type"].clone());
    assert_eq!(status >= 400, kind == "application/problem+json");
    let body = response.bytes().await.unwrap();
    (status, serde_json::Deserializer::from_slice(&body).into_iter().map(Result::unwrap).collect())
}

pub async fn answer(request: RequestBuilder) -> (u16, Value) {
    let (status, mut values) = lines(request).await;
    (status, values.remove(0))
}

#[tokio::test]
async fn a_command_is_answered_with_its_events_or_a_problem_that_names_the_cause() {
    let served = Served::new().await;
    let send = |body: &'static str| served.post("/commands/counter/a%2Fb", body);
    let first = answer(send(r#"{"Add":5}"#).header("idempotency-key", "k")).await;
    let events = json!([{"type": "Added", "data": 5}]);
    assert_eq!(first, (200, json!({"position": 1, "version": 1, "events": events, "notes": []})));
    assert_eq!(answer(send(r#"{ "Add": 5 }"#).header("idempotency-key", "k")).await, first);

    let deep = format!(r#"{{"Say":{{"text":"","more":{}}}}}"#, "[".repeat(100_000));
    let plain = served.request(Method::POST, "/commands/counter/a").body(r#"{"Add":1}"#);
    for (request, status, code, word) in [
        (send(r#""Reject""#), 409, "refused", "refused at 5"),
        (send(r#"{"Add":1}"#).header("if-match", "\"0\""), 412, "wrong-version", "is at 1"),
        (send(r#"{"Add":1}"#).header("if-match", "any"), 400, "invalid", "If-Match"),
        (send(r#"{"Add":6}"#).header("idempotency-key", "k"), 422, "key-reused", "new key"),
        (send(r#"{"Say":{"text":5}}"#), 400, "invalid", "Say.text"),
        (send(r#"{"Say":{"text":"","txet":""}}"#), 400, "invalid", "txet"),
        (send(r#"{"Ad":1}"#), 400, "invalid", "unknown variant `Ad`"),
        (send(r#"{"Add":1} x"#), 400, "invalid", "trailing"),
        (served.post("/commands/counter/a", deep), 400, "invalid", "more"),
        (send(r#""Internal""#), 403, "forbidden", "only the context itself"),
        (send(r#""AddThenPanic""#), 500, "failed", "on purpose"),
        (served.post("/commands/nobody/a", "1"), 404, "not-found", "\"counter\""),
        (plain, 415, "unsupported-media-type", "application/json"),
        (served.get("/commands/counter/a"), 405, "method-not-allowed", "method"),
        (served.get("/events?limit=many"), 400, "invalid", "limit"),
    ] {
        let (got, problem) = answer(request).await;
        assert_eq!((got, &problem["code"]), (status, &json!(code)), "{problem}");
        assert_mentions(problem["detail"].as_str().unwrap(), &[word]);
    }
    assert_eq!(served.runtime.state::<Counter>("a/b").await.unwrap(), (1, Tally::of([5])));
}

#[tokio::test]
async fn a_batch_runs_in_order_and_each_line_has_its_own_status() {
    let served = Served::new().await;
    let line = |command| json!({"aggregate": "counter", "id": "a", "command": command}).to_string();
    let body =
        [line(json!({"Add": 2})), "{".into(), line(json!({"Take": 3})), line(json!({"Take": 2}))];
    let (status, outcomes) = lines(served.post("/commands", body.join("\r\n") + "\n\n")).await;
    let statuses = outcomes.iter().map(|outcome| outcome["status"].as_u64().unwrap());
    assert_eq!((status, Vec::from_iter(statuses)), (200, vec![200, 400, 409, 200]));
    assert_eq!(tally(&served.runtime, "a").await, Tally::of([2, -2]));
}

#[tokio::test]
async fn views_streams_states_and_events_are_served_in_pages() {
    let served = Served::new().await;
    for (id, amounts) in [("a/1", [9, 1]), ("a/2", [1, 1]), ("b", [1, 2])] {
        add(&served.runtime, id, amounts).await;
    }
    let get = async |path: &str| answer(served.get(path)).await.1;
    assert_eq!(get("/views/tallies/a/1?min_position=6").await["sum"], 10);
    assert_eq!(get("/views/tallies/c").await["status"], 404);
    let page = get("/views/tallies?prefix=a/&after=&limit=1").await;
    let next = format!("/views/tallies?prefix=a/&after={}", page["next"].as_str().unwrap());
    let row = json!({"key": "a/2", "value": Tally::of([1, 1])});
    assert_eq!(get(&next).await, json!({"items": [row], "next": null}));
    assert_eq!(get("/views/tallies?index=sum&reverse=true").await["items"][1]["key"], "b");
    assert_eq!(get("/views/tallies?index=none").await["field"], "index");

    assert_eq!(get("/streams/counter/b?limit=1").await["next"], 1);
    let rest = get("/streams/counter/b?after=1").await;
    assert_eq!((&rest["items"][0]["data"], &rest["next"]), (&json!(2), &json!(null)));
    assert_eq!(
        get("/aggregates/counter/b").await,
        json!({"version": 2, "state": Tally::of([1, 2])})
    );
    let event = get("/events?after=4&limit=1").await;
    let fields =
        ["position", "aggregate", "id", "version", "type", "data"].map(|name| &event[name]);
    assert_eq!(json!(fields), json!([5, "counter", "b", 1, "Added", 1]));
    assert_eq!(lines(served.get("/events?after=6")).await, (200, vec![]));
}

#[tokio::test]
async fn a_client_gives_the_same_outcomes_as_the_runtime() {
    async fn outcomes(host: &impl Host) -> impl PartialEq + std::fmt::Debug {
        let requests = [
            Request::new("../a", Do::AddEach(vec![1, 2])).key("k"),
            Request::new("../a", Do::Add(1)).key("k"),
            Request::new("../a", Do::Add(1)).expect_version(9),
            Request::new("../a", Do::Reject),
            Request::new("../a", Do::Nothing),
            Request::new("", Do::Nothing),
        ];
        let replies = host.sender::<Counter>().unwrap().batch(requests).await;
        let view = host.reader::<Tally>().unwrap().latest();
        (replies, view.get("../a").await, view.get("b").await, view.scan(Scan::by("sum")).await)
    }
    let (local, remote) = (Served::new().await, Served::new().await);
    let client = Client::new(&remote.url, None).unwrap();
    let (direct, over_http) = (outcomes(&local.runtime).await, outcomes(&client).await);
    assert_eq!(format!("{direct:#?}"), format!("{over_http:#?}"));
    assert_eq!(client.events(0, 10).await.unwrap()[1].data(), "2");
}

#[tokio::test]
async fn a_context_follows_another_over_http() {
    let token = Some("sixteen-letters!");
    let source = Served::with(context().projection(tallies), token, |server| server).await;
    let follower = start(crate::upstreams::downstream(), &Store::memory()).await;
    follower.connect_to("test", Client::new(&source.url, None).unwrap()).unwrap();
    assert_mentions(follower.settle().await.unwrap_err(), &["Bearer"]);

    follower.connect_to("test", Client::new(&source.url, token).unwrap()).unwrap();
    add(&source.runtime, "a", 1..=5000).await;
    follower.settle().await.unwrap();
    assert_eq!(seen(&follower, "a").await, Vec::from_iter(1..=5000));
    let view = follower.upstream_reader::<Tally>("test").unwrap().latest();
    assert_eq!(view.get("a").await.unwrap(), Some(Tally::of(1..=5000)));
}

#[tokio::test]
async fn on_loopback_a_web_page_can_neither_command_nor_read() {
    let served = Served::new().await;
    for (header, value, status) in [
        ("origin", "https://evil.example", 403),
        ("origin", "null", 403),
        ("host", "evil.example", 403),
        ("sec-fetch-site", "cross-site", 403),
        ("origin", &served.url, 200),
    ] {
        let command = served.post("/commands/counter/a", "\"Nothing\"");
        for request in [command, served.get("/status")] {
            assert_eq!(answer(request.header(header, value)).await.0, status, "{header}: {value}");
        }
    }
}

#[tokio::test]
async fn beyond_loopback_a_token_is_required() {
    let anywhere = ([0, 0, 0, 0], 0).into();
    let runtime = start(context(), &Store::memory()).await;
    let refused =
        Server::bind(anywhere, None).unwrap().serve(&runtime, std::future::ready(())).await;
    assert_mentions(refused.unwrap_err(), &["needs a bearer token"]);
    assert_mentions(Server::bind(anywhere, Some("short")).err().unwrap(), &["at least 16"]);

    let served = Served::with(context(), Some("sixteen-letters!"), |server| server).await;
    assert_eq!(answer(served.get("/status")).await.0, 401);
    assert_eq!(answer(served.get("/status").bearer_auth("sixteen-letters?")).await.0, 401);
    assert_eq!(answer(served.get("/status").bearer_auth("sixteen-letters!")).await.0, 200);
    assert_eq!(answer(served.get("/readyz")).await.0, 200);
}

#[tokio::test]
async fn only_an_open_path_needs_no_token() {
    use bailiwick::http::Json;
    use bailiwick::http::axum::{Router, routing::post};
    let hooks = |server: Server| {
        let echo = post(async |Json(text): Json<String>| Json(text));
        server.routes(Router::new().route("/hooks/{name}", echo)).open_path("/hooks/open")
    };
    let served = Served::with(context(), Some("sixteen-letters!"), hooks).await;
    assert_eq!(answer(served.post("/hooks/open", "\"hi\"")).await, (200, json!("hi")));
    assert_eq!(answer(served.post("/hooks/open", " ".repeat(300_000))).await.0, 413);
    assert_eq!(answer(served.post("/hooks/other", "\"hi\"")).await.0, 401);
}

#[tokio::test]
async fn waiting_for_a_position_that_nobody_wrote_is_not_a_server_error() {
    let settings =
        Settings { view_wait: std::time::Duration::from_millis(1), ..Settings::default() };
    let served =
        Served::with(context().projection(tallies).settings(settings), None, |server| server).await;
    let (status, problem) = lines(served.get("/views/tallies?min_position=9")).await;
    assert_eq!((status, &problem[0]["code"]), (409, &json!("position-ahead-of-log")));
    let reader = Client::new(&served.url, None).unwrap().reader::<Tally>().unwrap();
    assert_matches!(reader.at_least(9).get("a").await, Err(Error::ViewBehind(_)));
}
