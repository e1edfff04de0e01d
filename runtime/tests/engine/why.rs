//! Why something happened, or did not.

use std::assert_matches;

use bailiwick::*;
use serde::{Deserialize, Serialize};

use crate::fixture::*;
use crate::processes::frozen_at;
use crate::upstreams::downstream;

#[derive(Debug, PartialEq, Serialize, Deserialize)]
enum Reflected {
    Saw(i64),
}

impl Contract for Reflected {
    const CONTEXT: &str = "downstream";
    const AGGREGATE: &str = "mirror";
}

/// Follows [`downstream`], which follows it: an even amount comes back halved.
pub fn echoing() -> Context {
    let echo = |event: &Envelope<Reflected>| match event.data {
        Reflected::Saw(amount) if amount % 2 == 0 => {
            Commands::<Counter>::to(event.id(), Do::Add(amount / 2))
        }
        _ => Commands::to(event.id(), Do::Reject),
    };
    context().subscribe::<Reflected>().workflow("echo", echo)
}

pub async fn settle_both(one: &Runtime, other: &Runtime) {
    for runtime in [other, one].repeat(4) {
        runtime.settle().await.unwrap();
    }
}

pub fn told(links: &[Link]) -> Vec<String> {
    links.iter().map(|link| format!("{} {}", link.context, link.event.data())).collect()
}

#[tokio::test(start_paused = true)]
async fn a_chain_is_followed_both_ways_across_contexts() {
    let (here, there) =
        (start(echoing(), &Store::memory()).await, start(downstream(), &Store::memory()).await);
    here.connect(&there).and(there.connect(&here)).unwrap();
    add(&here, "a", [4]).await;
    add(&here, "unrelated", [7]).await;
    settle_both(&here, &there).await;

    let why = here.why(3, Why::WITHIN).await.unwrap();
    assert_eq!(told(&why.causes), ["test 4", "downstream 4"]);
    assert_eq!(told(&[why.subject]), ["test 2"]);
    assert_eq!(told(&why.followed), ["downstream 2", "test 1", "downstream 1"]);
    let [last] = &why.declined[..] else { panic!("{:?}", why.declined) };
    assert_eq!((last.name.as_deref(), last.code.as_deref()), (Some("Reject"), Some("refused")));
    assert_eq!((&last.command, why.gaps.len()), (&None, 0));

    assert_mentions(here.why(1, 1).await.unwrap().gaps.join(""), &["up to position 2, of 4"]);
    for position in [0, 5, u64::MAX] {
        assert_matches!(here.why(position, 1).await, Err(Error::NotFound(_)));
    }
}

#[tokio::test]
async fn rejections_and_no_ops_are_kept_with_their_notes() {
    let runtime = start(context(), &Store::memory()).await;
    let commands = [Do::Add(5), Do::Nothing, Do::Take(9), Do::Add(1), Do::AddThenPanic];
    runtime.sender::<Counter>().unwrap().batch(commands.map(|it| Request::new("a", it))).await;

    let declined = runtime.declined("counter", Some("a"), 10).unwrap();
    let [failed, rejected, ignored] = &declined[..] else { panic!("{declined:?}") };
    assert_eq!((&ignored.notes[..], &ignored.message), (&["the sum is 5".to_owned()][..], &None));
    assert_eq!((rejected.command.as_deref(), rejected.version), (Some(r#"{"Take":9}"#), 1));
    assert_eq!((failed.message.as_deref(), failed.version), (Some("panicked: on purpose"), 2));
    assert_eq!(runtime.declined("counter", Some("b"), 10).unwrap(), []);
}

#[tokio::test]
async fn they_are_kept_within_bounds() {
    let runtime = start(context(), &Store::memory()).await;
    let sender = runtime.sender::<Counter>().unwrap();
    let kept = |id| runtime.declined("counter", id, 10_000).unwrap();
    sender.send("quiet", Do::AddEach(vec![])).await.unwrap();
    sender.batch((0..200).map(|_| Request::new("loud", Do::Nothing))).await;
    assert_eq!((kept(Some("quiet")).len(), kept(Some("loud")).len()), (1, 20));
    assert!(kept(None).iter().all(|it| it.command.is_some()));

    let large = |bytes| Do::Record(vec![("x".repeat(bytes), 1), ("x".repeat(bytes), 2)]);
    sender.send("large", large(9000)).await.unwrap_err();
    let Declined { name, command, .. } = &kept(Some("large"))[0];
    assert_eq!((name.as_deref(), command), (Some("Record"), &None));

    sender.batch((0..1500).map(|id| Request::new(id.to_string(), large(2000)))).await;
    assert!((800..1100).contains(&kept(None).len()) && kept(Some("quiet")).is_empty());
}

// What the next test expects is itself a test, which must compile and pass.
include!("incident.rs");

#[tokio::test]
async fn an_incident_is_copied_out_as_a_test() {
    let settings =
        Settings { test_clock: "2024-01-01T00:00:00Z".parse().ok(), ..Settings::default() };
    let runtime = start(context().settings(settings), &Store::memory()).await;
    let commands = [Do::Add(5), Do::Say { text: "\"# \u{202e}".into() }, Do::Take(9), Do::Add(7)];
    runtime.sender::<Counter>().unwrap().batch(commands.map(|it| Request::new("a\"b", it))).await;

    assert_eq!(runtime.declined_as_test("counter", 1).await.unwrap(), include_str!("incident.rs"));
    let test = runtime.event_as_test(3).await.unwrap();
    assert_mentions(test, &["at_version_2", r##".then([read(r#"{"Added":7}"#)])"##]);
}

#[tokio::test(start_paused = true)]
async fn what_followed_in_a_context_is_found_whatever_its_clock_says() {
    let here = start(echoing().settings(frozen_at("2030-01-01T12:00Z")), &Store::memory()).await;
    let there =
        start(downstream().settings(frozen_at("2030-01-01T11:00Z")), &Store::memory()).await;
    here.connect(&there).and(there.connect(&here)).unwrap();
    let unrelated = async || {
        there.sender::<Mirror>().unwrap().batch((0..50).map(|_| Request::new("b", 1))).await;
    };
    unrelated().await;
    add(&here, "a", [3]).await;
    settle_both(&here, &there).await;
    unrelated().await;
    assert_eq!(told(&here.why(1, 10).await.unwrap().followed), ["downstream 3"]);
}
