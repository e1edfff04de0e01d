//! Workflows that send to several types, the wait for them, and a handler's own type of command.

use std::assert_matches;
use std::time::Duration;

use bailiwick::testing::workflow;
use bailiwick::*;

use crate::fixture::*;

/// Shows each amount in a mirror, which rejects a negative one. That is then noted in a counter.
fn show(event: &Envelope<Did>) -> Commands<Counter, Mirror> {
    let Did::Added(amount) = event.data else { return Commands::none() };
    let note = Do::Say { text: format!("{amount}") };
    Commands::none().and_to::<Mirror>(event.id(), amount).if_rejected("refused", note)
}

/// Counts down through the mirror, two workflows a step.
fn count_down(event: &Envelope<Mirrored>) -> Commands<Counter> {
    let Mirrored::Saw(amount) = event.data;
    Commands::to(event.id(), Do::Add(amount - 1))
}

#[tokio::test(flavor = "multi_thread")]
async fn a_caller_can_wait_for_the_whole_chain_and_its_compensations() {
    let context = context().workflow("show", show).workflow("down", count_down).projection(tallies);
    let runtime = start(context, &Store::memory()).await;
    let (sender, rows) = (runtime.sender::<Counter>().unwrap(), runtime.reader::<Tally>().unwrap());
    for round in 1..=30 {
        let request = Request::new(round.to_string(), Do::Add(3)).key("k").wait_for_workflows();
        let reply = sender.request(request.clone()).await.unwrap();
        assert_eq!((reply.is_pending(), reply.position, reply.version), (false, round * 10, 1));
        assert_eq!(runtime.state::<Counter>("refused").await.unwrap().0, round);
        let row = rows.at_least(reply.position).get(&round.to_string()).await.unwrap();
        assert_eq!(row, Some(Tally::of([3, 2, 1, 0, -1])));
        assert_eq!(sender.request(request).await, Ok(reply));
    }
    let expected = Commands::none()
        .and_to::<Mirror>("a", 1)
        .if_rejected("refused", Do::Say { text: "1".into() });
    workflow(show).when("a", Did::Added(1)).then(expected);
}

#[tokio::test(start_paused = true)]
async fn a_failing_stream_leaves_its_own_reply_pending_and_holds_up_no_other() {
    let picky = |event: &Envelope<Did>| {
        assert!(event.id() != "bad");
        reflect(event)
    };
    let runtime = start(context().workflow("reflect", picky), &Store::memory()).await;
    let sender = runtime.sender::<Counter>().unwrap();
    let send = |id| sender.request(Request::new(id, Do::Add(1)).wait_for_workflows());
    assert!(send("bad").await.unwrap().is_pending());
    let began = tokio::time::Instant::now();
    assert!(!send("good").await.unwrap().is_pending());
    assert!(began.elapsed() < Duration::from_secs(1));
    assert_eq!((seen(&runtime, "good").await, tally(&runtime, "bad").await.sum), (vec![1], 1));
}

#[tokio::test]
async fn an_effect_compensates_on_another_type_and_every_type_is_checked_at_start_up() {
    let answer = async |(), call: Call<Mirrored>| {
        let commands = Commands::<Counter, Mirror>::to(call.event.id(), Do::Reject);
        Ok(if call.event.id() == "a" {
            commands.if_rejected_to::<Mirror>("b", 7)
        } else {
            commands
        })
    };
    let runtime = start(context().effect("answer", (), answer), &Store::memory()).await;
    runtime.send::<Mirror>("a", 1).await.unwrap();
    runtime.settle().await.unwrap();
    assert_eq!(seen(&runtime, "b").await, [7]);

    let alone = Context::new("test").aggregate(Counter).workflow("show", show);
    assert_mentions(
        alone.start(Store::memory()).await.err().unwrap(),
        &["`show`", "`Mirror` is not registered"],
    );
}

struct Typed;

impl Target for Typed {
    const AGGREGATE: &str = Mirror::NAME;
    type Command = String;
}

#[tokio::test]
async fn a_handler_turns_the_callers_command_into_another_type() {
    let parse =
        async |_, text: String, ()| Ok(text.parse().map_err(|it| Error::invalid("text", it))?);
    let runtime =
        start(Context::new("test").aggregate_behind(Typed, Mirror, parse), &Store::memory()).await;
    runtime.send::<Typed>("a", "12".into()).await.unwrap();
    assert_matches!(runtime.send::<Typed>("a", "x".into()).await, Err(Error::Invalid { .. }));
    assert_mentions(runtime.send::<Mirror>("a", 1).await.unwrap_err(), &["aggregate_behind"]);
    assert_eq!(seen(&runtime, "a").await, [12]);
}
