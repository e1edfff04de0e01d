//! Too much, too many and too slow, over HTTP.

use std::time::Duration;

use bailiwick::*;
use tokio::io::{AsyncReadExt, AsyncWriteExt};
use tokio::net::TcpStream;

use crate::fixture::*;
use crate::http::{Served, answer, lines};

/// A connection on which `text` has been sent.
async fn say(served: &Served, text: &str) -> TcpStream {
    let mut stream = TcpStream::connect(served.url.trim_start_matches("http://")).await.unwrap();
    stream.write_all(text.as_bytes()).await.unwrap();
    stream
}

async fn status_on(stream: &mut TcpStream) -> String {
    let mut start = [0; "HTTP/1.1 200".len()];
    stream.read_exact(&mut start).await.unwrap();
    String::from_utf8_lossy(&start[9..]).into()
}

const POST: &str =
    "POST /commands/counter/a HTTP/1.1\r\nhost: localhost\r\ncontent-type: application/json\r\n";

#[tokio::test]
async fn a_body_or_a_batch_past_its_limit_is_refused_whole() {
    let served = Served::new().await;
    let body = " ".repeat(limits::BODY_BYTES) + "\"Nothing\"";
    assert_eq!(answer(served.post("/commands/counter/a", body)).await.0, 413);
    let mut unsent = say(&served, &format!("{POST}content-length: 9999999999\r\n\r\n")).await;
    assert_eq!(status_on(&mut unsent).await, "413");

    let line = "{\"aggregate\":\"counter\",\"id\":\"a\",\"command\":{\"Add\":1}}\n";
    let batch = |commands| served.post("/commands", line.repeat(commands));
    assert_eq!(answer(batch(limits::BATCH_COMMANDS + 1)).await.0, 413);
    assert_eq!(served.runtime.head(), 0);
    assert_eq!(lines(batch(limits::BATCH_COMMANDS)).await.0, 200);
    assert_eq!(served.runtime.head(), limits::BATCH_COMMANDS as u64);
}

#[tokio::test]
async fn a_client_that_stops_half_way_is_cut_off() {
    let impatient = |server: http::Server| server.client_timeout(Duration::from_millis(100));
    let served = Served::with(context(), None, impatient).await;
    let mut in_the_body = say(&served, &format!("{POST}content-length: 9\r\n\r\n{{\"Add\"")).await;
    assert_eq!(status_on(&mut in_the_body).await, "408");
    let mut rest = Vec::new();
    say(&served, POST).await.read_to_end(&mut rest).await.unwrap();
    assert_eq!(served.runtime.head(), 0);
}

#[tokio::test]
async fn a_connection_past_the_limit_hears_busy() {
    let served = Served::with(context(), None, |server| server.max_connections(1)).await;
    let mut first = say(&served, "GET /healthz HTTP/1.1\r\nhost: localhost\r\n\r\n").await;
    assert_eq!(status_on(&mut first).await, "200");
    assert_eq!(status_on(&mut say(&served, "").await).await, "503");
}

#[tokio::test]
async fn readers_who_never_read_can_hold_only_so_much_memory() {
    let served = Served::new().await;
    let text = "x".repeat(3 << 20);
    for _ in 0..2 {
        served.runtime.send::<Counter>("a", Do::Say { text: text.clone() }).await.unwrap();
    }
    let mut stuck = Vec::new();
    loop {
        let mut reader = say(&served, "GET /events HTTP/1.1\r\nhost: localhost\r\n\r\n").await;
        match &*status_on(&mut reader).await {
            "200" if stuck.len() < 100 => stuck.push(reader),
            status => break assert_eq!(status, "503"),
        }
    }
    assert_eq!(answer(served.post("/commands/counter/a", "{\"Add\":1}")).await.0, 200);
    drop(stuck);
    while lines(served.get("/events")).await.0 != 200 {}
}

#[tokio::test]
async fn a_command_that_finds_no_room_hears_busy_and_when_to_retry() {
    let stuck = async |id: String, command, (): ()| {
        if id == "stuck" {
            std::future::pending::<()>().await;
        }
        Ok(command)
    };
    let tight = Settings { commands_in_flight: 1, ..Settings::default() };
    let context = Context::new("test").settings(tight).aggregate_with_handler(Counter, stuck);
    let served = Served::with(context, None, |server| server).await;
    for _ in 0..2 {
        futures_util::FutureExt::now_or_never(served.runtime.send::<Counter>("stuck", Do::Add(1)));
    }

    let refusal = served.post("/commands/counter/stuck", "{\"Add\":1}").send().await.unwrap();
    assert_eq!((refusal.status().as_u16(), &refusal.headers()["retry-after"]), (503, &1.into()));
    assert_eq!(answer(served.post("/commands/counter/other", "{\"Add\":1}")).await.0, 200);
}
