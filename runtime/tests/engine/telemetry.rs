//! Metrics, traces and the API's own description.

use bailiwick::http::{Client, Server};
use bailiwick::*;
use serde_json::{Value, json};

use crate::fixture::*;
use crate::http::{Served, lines};
use crate::upstreams::downstream;
use crate::why::{echoing, settle_both, told};

const TRACE: &str = "00-4bf92f3577b34da6a3ce929d0e0e4736-00f067aa0ba902b7-01";

#[tokio::test]
async fn commands_are_counted_by_outcome() {
    let served = Served::new().await;
    let sender = served.runtime.sender::<Counter>().unwrap();
    let to_a = |command| Request::new("a", command);
    let keyed = to_a(Do::AddEach(vec![1, 2])).key("k");
    let stale = to_a(Do::Add(1)).expect_version(0);
    let others = [Do::Nothing, Do::Nothing, Do::Reject, Do::AddThenPanic].map(to_a);
    sender.batch([keyed.clone(), keyed, stale].into_iter().chain(others)).await;
    served.runtime.settle().await.unwrap();
    served.get("/nowhere").send().await.unwrap();

    let metrics = served.get("/metrics").send().await.unwrap().text().await.unwrap();
    let outcomes = [
        ("changed", 1),
        ("repeated", 1),
        ("conflict", 1),
        ("unchanged", 2),
        ("rejected", 1),
        ("failed", 1),
    ];
    for (outcome, count) in outcomes {
        let line =
            format!("_commands_total{{aggregate=\"counter\",outcome=\"{outcome}\"}} {count}\n");
        assert_mentions(&metrics, &[&line]);
    }
    let others = [
        "_command_duration_seconds_bucket{aggregate=\"counter\",le=\"+Inf\"} 7\n",
        "_events_total{aggregate=\"counter\"} 2\n",
        "_commit_records_sum 1\n",
        "_subscriber_lag{subscriber=\"tallies\",kind=\"projection\"} 0\n",
        "_http_responses_total{status=\"404\"} 1\n",
    ];
    assert_mentions(metrics, &others);
}

#[tokio::test]
async fn a_trace_goes_through_workflows_effects_and_other_contexts() {
    let called_in = Shared::<Vec<Option<Trace>>>::default();
    let note = async |traces: Shared<Vec<_>>, _: Call<Mirrored>| {
        traces.with(|traces| traces.push(Trace::current()));
        Ok(Commands::<()>::none())
    };
    let here = Served::with(echoing(), None, |server| server).await;
    let there = downstream().effect("note", called_in.clone(), note);
    let there = Served::with(there, None, |server| server).await;
    here.runtime.connect_to("downstream", Client::new(&there.url, None).unwrap()).unwrap();
    there.runtime.connect_to("test", Client::new(&here.url, None).unwrap()).unwrap();

    lines(here.post("/commands/counter/a", r#"{"Add":2}"#).header("traceparent", TRACE)).await;
    settle_both(&here.runtime, &there.runtime).await;
    let why = Client::new(&there.url, None).unwrap().why(2, 10).await.unwrap();
    assert_eq!(told(&why.causes), ["test 2", "downstream 2", "test 1"]);
    assert_eq!(here.runtime.why(1, 10).await.unwrap().followed.len(), 3);

    let traces = why.causes.iter().chain([&why.subject]).map(|link| link.event.trace());
    let headers = Vec::from_iter(traces.chain(called_in.get()).map(|it| it.unwrap().to_string()));
    assert_eq!((&*headers[0], headers.len()), (TRACE, 6));
    assert!(headers[1..].iter().all(|it| it[..36] == TRACE[..36] && it != TRACE));

    let malformed = here.post("/commands/mirror/b", "1").header("traceparent", "00-0-0-01");
    assert_eq!(lines(malformed).await.0, 200);
    assert_eq!(lines(here.get("/events?after=2")).await.1[0].get("traceparent"), None);
}

#[test]
fn a_traceparent_is_read_as_the_standard_has_it() {
    let later_version = format!("01{}-more", &TRACE[2..]);
    assert_eq!(later_version.parse::<Trace>().unwrap().to_string(), TRACE);
    let no_parent = TRACE.replace("00f067aa0ba902b7", "0000000000000000");
    for bad in
        [TRACE.to_uppercase(), format!("{TRACE}-more"), format!("ff{}", &TRACE[2..]), no_parent]
    {
        assert!(bad.parse::<Trace>().is_err(), "{bad}");
    }
}

#[tokio::test]
async fn openapi_has_the_commands_that_a_caller_may_send() {
    let tune = |server: Server| server.document("/own", json!({"summary": "Ours"}));
    let served = Served::with(context().projection(tallies), None, tune).await;
    let api = lines(served.get("/openapi.json")).await.1.remove(0);
    assert_eq!(api["paths"]["/own"]["summary"], "Ours");
    let commands = api["components"]["schemas"]["counter.command"]["oneOf"].as_array().unwrap();
    let titled = |name: &str| commands.iter().find(|it| it["title"] == name);
    let say = &titled("Say").unwrap()["properties"]["Say"];
    assert_eq!(
        (&say["properties"], &say["required"]),
        (&json!({"text": {"type": "string"}}), &json!(["text"]))
    );
    assert_eq!(titled("Add").unwrap()["properties"]["Add"]["minimum"], i64::MIN);
    assert_eq!(titled("Internal"), None);
    assert_ne!(api["paths"]["/views/tallies/{key}"]["get"], Value::Null);
}

#[tokio::test(start_paused = true)]
async fn a_process_shows_its_last_and_next_tick() {
    let now: Timestamp = "2024-01-01T00:00:00Z".parse().unwrap();
    let context = context().settings(Settings { test_clock: Some(now), ..Settings::default() });
    let runtime =
        start(context.process("sweep", every("1h"), async |_, ()| Ok(())), &Store::memory()).await;
    runtime.advance_clock(now).await.unwrap();
    sleep(1).await;
    let Subscriber { last_tick, next_tick, .. } = subscriber(&runtime, "sweep");
    assert_eq!((last_tick, next_tick), (Some(now), "2024-01-01T01:00:00Z".parse().ok()));
}
