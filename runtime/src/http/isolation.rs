//! Walks the table of routes as a confined caller, beside another tenant.
//!
//! It does so twice, with other data in that tenant. If every answer is the same both times, then
//! nothing of that tenant reaches the caller, not even as a count, a cursor or an error.

use std::time::Duration;

use itertools::{Itertools, iproduct};
use serde::{Deserialize, Serialize};

use super::{Server, routes};
use crate::*;

#[derive(Debug, PartialEq, Serialize, Deserialize)]
enum Noted {
    Wrote(String),
}

#[derive(Debug, Default, PartialEq, Serialize, Deserialize)]
struct Note(String);

impl State for Note {
    type Event = Noted;

    fn apply(&mut self, Noted::Wrote(text): &Noted) {
        self.0.clone_from(text);
    }
}

impl Aggregate for Note {
    const NAME: &str = "note";
    type State = Self;
    type Command = String;
    const INVOLVES: &[&str] = &[UNIQUE];

    fn involves(&self, text: &String, _: &Self) -> Vec<Involved> {
        vec![Involved::unique("text", text)]
    }

    fn claims(&self, text: &String) -> Vec<Claim> {
        vec![Claim::new(text)]
    }

    fn decide(&self, text: String, it: &mut Decision<Self>) -> Result<(), Rejection> {
        it.reserve("text", &text)?;
        let claimed = it.claim(Claim::new(&text));
        it.reply(format!("{claimed:?} after {}", it.0));
        it.emit(Noted::Wrote(text));
        Ok(())
    }
}

impl View for Note {
    const NAME: &str = "notes";
    const INDEXES: &[Index<Self>] = &[Index::words("text", |note| note.0.clone())];
}

#[derive(Serialize, Deserialize)]
struct Everyones(String);

impl View for Everyones {
    const NAME: &str = "all";
    const ACROSS_TENANTS: bool = true;
}

async fn start(theirs: [(&str, &str); 3], tenant: Option<&'static str>) -> String {
    let fail = async |(), _: Call<Noted>| Err::<Commands, _>(Error::Permanent("no".into()).into());
    let test_clock = Some(Timestamp::UNIX_EPOCH);
    let context = Context::new("test")
        .settings(Settings { test_clock, ..Settings::default() })
        .aggregate(Note::default())
        .effect("fail", (), fail)
        .projection(|event: &Envelope<Noted>, rows: &mut Rows<Note>| {
            rows.upsert(event.id(), |note| note.apply(&event.data))
        })
        .projection(|event: &Envelope<Noted>, rows: &mut Rows<Everyones>| {
            rows.put(event.id(), Everyones(format!("{:?}", event.data)))
        });
    let runtime = context.start(Store::memory()).await.unwrap();
    // One of these names starts the caller's, and the caller's starts the other.
    for other in [Some("ac"), Some("acme2"), tenant.is_none().then_some("default")] {
        let caller = other.into_iter().fold(Caller::new(theirs[0].1), Caller::tenant);
        let notes = runtime.as_caller(caller).sender::<Note>().unwrap();
        for (id, text) in theirs {
            notes.request(Request::new(id, text.into()).key(id)).await.unwrap();
        }
        notes.send("refused", theirs[0].1.into()).await.unwrap_err();
    }
    // In the default tenant, an admin is an operator.
    let scopes = ["read", "command", if tenant.is_some() { "admin" } else { "" }];
    let caller = tenant.into_iter().fold(Caller::new("me").scopes(scopes), Caller::tenant);
    for id in ["mine", "ours"] {
        runtime.as_caller(caller.clone()).send::<Note>(id, format!("own {id}")).await.unwrap();
    }
    runtime.settle().await.unwrap();
    let server = Server::bind(([127, 0, 0, 1], 0).into(), None).unwrap();
    let url = server.url();
    let server = server.authenticate(move |_| std::future::ready(Ok(caller.clone())));
    tokio::spawn(async move { server.serve(&runtime, std::future::pending()).await });
    url
}

fn paths(template: &str) -> Vec<String> {
    let values = |segment: &str| match segment {
        "{aggregate}" => vec!["note", "note@ac", "note@acme2"],
        "{id}" | "{*key}" => vec!["mine", "ours", "secret", "fail.1"],
        "{view}" => vec!["notes", "all"],
        "{position}" | "{number}" => vec!["1", "3", "9", "15", "19"],
        "{event}" => vec!["0000000000000000-1"],
        "{relay}" | "{context}" => vec!["test"],
        unknown if unknown.starts_with('{') => panic!("give this test values for {unknown}"),
        _ => vec![],
    };
    let choices = template
        .split('/')
        .map(|it| Some(values(it)).filter(|it| !it.is_empty()).unwrap_or(vec![it]));
    choices.multi_cartesian_product().map(|segments| segments.join("/")).collect()
}

/// Each request, and its answer without the parts that are drawn at random.
async fn walk(url: &str) -> Vec<(String, u16, String)> {
    let (client, mut answers) =
        (reqwest::Client::builder().no_proxy().build().unwrap(), Vec::new());
    let cursor = |place: &[u8]| format!("after={}", hex::encode(place));
    let queries = [
        "".into(),
        "count=true".into(),
        "limit=1".into(),
        "limit=1&reverse=true".into(),
        "index=text&prefix=s&count=true".into(),
        "index=text&limit=1".into(),
        "with=text:secret".into(),
        "id=secret".into(),
        "at=9".into(),
        cursor(b"qac\0r"),
        cursor(b"qacme2\0rz") + "&reverse=true",
        cursor(b"r"),
    ];
    for route in routes::all() {
        let is_batch = route.path == "/commands";
        let is_live = ["/events", "/views/{view}", "/views/{view}/{*key}"].contains(&route.path);
        let headers =
            [None, Some(("tenant", "ac")), is_live.then_some(("accept", "text/event-stream"))];
        let queries = &queries[..if route.method.is_safe() { queries.len() } else { 1 }];
        for (path, query, header) in iproduct!(paths(route.path), queries, headers.iter().unique())
        {
            let mut request = client.request(route.method.clone(), format!("{url}{path}?{query}"));
            request =
                header.iter().fold(request, |request, (name, value)| request.header(*name, *value));
            if is_batch {
                let line = r#"{"aggregate":"note","id":"ours","key":"ours","command":"secret b"}"#;
                request = request.header("content-type", "application/x-ndjson").body(line);
            } else if !route.method.is_safe() {
                request = request.header("idempotency-key", "secret").json("secret a");
            }
            let mut response = request.send().await.unwrap();
            let (status, name) =
                (response.status().as_u16(), format!("{} {path}?{query} {header:?}", route.method));
            let body = match response.headers()["content-type"] == "text/event-stream" {
                // A feed has all that is there at once, unless its filter takes nothing.
                true if route.path == "/events" && query.starts_with("id=") => {
                    let first =
                        tokio::time::timeout(Duration::from_millis(100), response.chunk()).await;
                    format!("{:?}", first.is_ok())
                }
                true => {
                    let first = response.chunk().await.unwrap().unwrap();
                    String::from_utf8_lossy(&first).split("\n\n").next().unwrap().into()
                }
                false => response.text().await.unwrap(),
            };
            let parts = body.split(|it: char| !it.is_ascii_hexdigit());
            let runs = Vec::from_iter(parts.filter(|part| part.len() == 16).unique());
            answers.push((
                name,
                status,
                runs.iter().fold(body.clone(), |all, run| all.replace(run, "RUN")),
            ));
        }
        client.get(format!("{url}/views/notes?latest=true")).send().await.unwrap();
    }
    answers
}

#[tokio::test]
async fn a_confined_caller_gets_the_same_answers_whatever_other_tenants_have() {
    for tenant in [Some("acme"), None] {
        let one = start([("secret", "secret a"), ("ours", "secret b"), ("x", "s")], tenant).await;
        let other = start([("mine", "hidden"), ("y", "kept"), ("z", "quiet")], tenant).await;
        let (one, other) = (walk(&one).await, walk(&other).await);
        one.iter().zip_eq(&other).for_each(|(one, other)| assert_eq!(one, other));

        let answered =
            |part: &str| one.iter().any(|it| it.0.contains(&format!(" {part}")) && it.1 == 200);
        for open in
            ["/commands/note/", "/views/notes?", "/streams/", "/aggregates/", "/events", "/why/19"]
        {
            assert!(answered(open), "{open} never answers, so it is not tested");
        }
        for closed in
            ["/views/all?", "/backup", "/feed", "/dead-letters", "/declined", "/status", "/metrics"]
        {
            assert!(!answered(closed), "{closed} answers a confined caller");
        }
    }
}
