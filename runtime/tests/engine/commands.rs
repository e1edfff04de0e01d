//! Commands: order, keys, claims, handlers, and what a failure leaves behind.

use std::assert_matches;
use std::collections::BTreeSet;

use bailiwick::testing::Fault;
use bailiwick::*;
use futures_util::FutureExt;

use crate::fixture::*;

#[tokio::test(flavor = "multi_thread")]
async fn racing_callers_all_succeed_and_versions_have_no_gap() {
    let folder = folder();
    let store = Store::folder(folder.path());
    let runtime = start(context(), &store).await;
    let versions = at_once(64, |_| {
        let runtime = runtime.clone();
        async move {
            let mut versions = Vec::new();
            for _ in 0..20 {
                versions.push(runtime.send::<Counter>("a", Do::Add(1)).await.unwrap().version);
            }
            versions
        }
    });
    assert_eq!(BTreeSet::from_iter(versions.await.concat()), (1..=1280).collect());
    runtime.abort().await;

    let runtime = start(context(), &store).await;
    let stream = runtime.stream::<Counter>("a", 0, 10_000).await.unwrap();
    assert!(stream.iter().map(|event| (event.version(), event.position())).eq((1..=1280).zip(1..)));
    assert_eq!(tally(&runtime, "a").await.sum, 1280);
}

#[tokio::test(flavor = "multi_thread")]
async fn a_key_gets_its_first_reply_for_ever() {
    for (command, events) in [(Do::Add(5), 1), (Do::Reject, 0), (Do::Nothing, 0)] {
        let folder = folder();
        let store = Store::folder(folder.path());
        let send = |runtime: &Runtime| {
            let (sender, command) = (runtime.sender::<Counter>().unwrap(), command.clone());
            async move { sender.request(Request::new("a", command).key("k")).await }
        };
        let mut runtime = start(context(), &store).await;
        let replies = at_once(32, |_| send(&runtime)).await;
        assert!(replies.iter().all(|reply| *reply == replies[0]), "{replies:?}");
        add(&runtime, "a", [1, 2]).await;
        assert_eq!(send(&runtime).await, replies[0]);

        runtime.abort().await;
        runtime = start(context(), &store).await;
        assert_eq!(send(&runtime).await, replies[0]);
        runtime.shutdown().await.unwrap();
        runtime = start(context(), &store).await;
        assert_eq!(send(&runtime).await, replies[0]);
        assert_eq!(runtime.head(), events + 2);
    }
}

#[tokio::test]
async fn a_key_belongs_to_one_command_of_one_aggregate() {
    let runtime = start(context(), &Store::memory()).await;
    let counters = runtime.sender::<Counter>().unwrap();
    let keyed = |id, amount| Request::new(id, Do::Add(amount)).key("k");
    let outcomes = counters.batch([keyed("a", 1), keyed("a", 2), keyed("b", 2)]).await;
    assert_eq!(outcomes[1], Err(Error::KeyReused));
    assert_eq!(counters.request(keyed("a", 3)).await, Err(Error::KeyReused));
    assert_eq!((tally(&runtime, "a").await.sum, tally(&runtime, "b").await.sum), (1, 2));
}

#[tokio::test]
async fn an_expected_version_lets_one_of_two_writers_through() {
    let runtime = start(context(), &Store::memory()).await;
    let at_zero = |amount| Request::new("a", Do::Add(amount)).expect_version(0);
    let outcomes = runtime.sender::<Counter>().unwrap().batch([at_zero(1), at_zero(2)]).await;
    assert_eq!(outcomes[0].as_ref().unwrap().events::<Did>().unwrap(), [Did::Added(1)]);
    assert_eq!(outcomes[1], Err(Error::WrongVersion { expected: 0, actual: 1 }));
}

#[tokio::test]
async fn a_decision_that_emits_and_then_fails_leaves_nothing() {
    let one_shard = Settings { shards: Some(1), ..Settings::default() };
    let runtime = start(context().settings(one_shard), &Store::memory()).await;
    let commands = [
        ("a", Do::Add(1)),
        ("a", Do::AddThenReject),
        ("b", Do::Add(7)),
        ("a", Do::Add(2)),
        ("a", Do::AddThenPanic),
        ("a", Do::Measure(f64::NAN)),
        ("a", Do::Nothing),
        ("b", Do::Nothing),
    ];
    let requests = commands.map(|(id, command)| Request::new(id, command));
    let outcomes = runtime.sender::<Counter>().unwrap().batch(requests).await;
    assert_matches!(outcomes[1], Err(Error::Rejected(_)));
    assert_mentions(outcomes[4].as_ref().unwrap_err(), &["panicked: on purpose"]);
    assert_mentions(outcomes[5].as_ref().unwrap_err(), &["would not read back", "NaN"]);
    assert_eq!(outcomes[6].as_ref().unwrap().notes, ["the sum is 3"]);
    assert_eq!(outcomes[7].as_ref().unwrap().notes, ["the sum is 7"]);
    assert_eq!(runtime.head(), 3);
}

#[tokio::test]
async fn after_a_failed_commit_the_next_command_sees_only_what_is_stored() {
    for (fault, sum) in [(Fault::Refused, 1), (Fault::Lost, 1), (Fault::Unconfirmed, 11)] {
        let store = Store::memory();
        let runtime = start(context(), &store).await;
        let counters = runtime.sender::<Counter>().unwrap();
        add(&runtime, "a", [1]).await;
        store.fail_next(fault);
        let request = Request::new("a", Do::Add(10)).key("k");
        let outcomes = counters.batch([request.clone(), Request::new("a", Do::Nothing)]).await;
        let unknown = |outcome: &Result<Reply>| matches!(outcome, Err(Error::OutcomeUnknown(_)));
        assert_eq!(unknown(&outcomes[0]), fault != Fault::Refused);
        assert!(outcomes.iter().all(Result::is_err), "nothing may rest on the failed write");

        let notes = counters.send("a", Do::Nothing).await.unwrap().notes;
        assert_eq!(notes, [format!("the sum is {sum}")]);
        assert_eq!(counters.request(request).await.unwrap().version, 2);
        assert_eq!(tally(&runtime, "a").await.sum, 11);
    }
}

#[tokio::test]
async fn streams_stay_apart_whatever_their_ids() {
    let ids = ["a", "a/", "a/b", "a\0", "a\0b", "ab", "\u{ff}", "💶", "💶💶", "..", " "];
    let folder = folder();
    let store = Store::folder(folder.path());
    let mut runtime = start(context().projection(tallies), &store).await;
    for (amount, id) in (1..).zip(ids) {
        add(&runtime, id, [amount]).await;
        runtime.send::<Mirror>(id, amount * 100).await.unwrap();
    }
    for _in_memory_then_on_disk in 0..2 {
        let view = runtime.reader::<Tally>().unwrap().latest();
        for (amount, id) in (1..).zip(ids) {
            assert_eq!(runtime.state::<Counter>(id).await.unwrap(), (1, Tally::of([amount])));
            assert_eq!(seen(&runtime, id).await, [amount * 100]);
            assert_eq!(view.get(id).await.unwrap(), Some(Tally::of([amount])));
        }
        runtime.shutdown().await.unwrap();
        runtime = start(context().projection(tallies), &store).await;
    }
}

#[tokio::test]
async fn input_past_a_limit_is_refused_by_name() {
    let runtime = start(context().projection(tallies), &Store::memory()).await;
    let (counters, view) =
        (runtime.sender::<Counter>().unwrap(), runtime.reader::<Tally>().unwrap());
    let long = "x".repeat(limits::VIEW_KEY_BYTES + 1);
    let refusal = async |request| counters.request(request).await.unwrap_err();
    assert_mentions(refusal(Request::new("", Do::Nothing)).await, &["id: must not be empty"]);
    assert_mentions(refusal(Request::new(&long, Do::Nothing)).await, &["id: ", "limit is 512"]);
    assert_mentions(refusal(Request::new("a", Do::Nothing).key(&long)).await, &["key: ", "512"]);
    let text = "x".repeat(limits::EVENT_BYTES);
    assert_matches!(refusal(Request::new("a", Do::Say { text })).await, Error::TooLarge(_));
    assert_mentions(view.get("").await.unwrap_err(), &["key: must not be empty"]);
    assert_mentions(view.get(&long).await.unwrap_err(), &["key: ", "limit is 2048"]);
    assert_mentions(runtime.events(0, 10_001).await.unwrap_err(), &["limit: ", "10000"]);
    assert_eq!(runtime.head(), 0);
}

#[tokio::test]
async fn a_claim_is_taken_once_and_only_with_its_events() {
    let folder = folder();
    let store = Store::folder(folder.path());
    let record = |records: &[(&str, i64)]| {
        Request::new("a", Do::Record(records.iter().map(|r| (r.0.into(), r.1)).collect()))
    };
    let runtime = start(context(), &store).await;
    let batches = [
        record(&[("A", 1)]),
        record(&[("A", 1), ("B", 2), ("B", 2)]),
        record(&[("C", 4), ("A", 9)]),
    ];
    let outcomes = runtime.sender::<Counter>().unwrap().batch(batches).await;
    assert_matches!(outcomes[2], Err(Error::Rejected(_)));
    runtime.shutdown().await.unwrap();

    let runtime = start(context(), &store).await;
    let again = record(&[("B", 2), ("C", 4)]);
    runtime.sender::<Counter>().unwrap().request(again).await.unwrap();
    runtime.send::<Counter>("b", Do::Record(vec![("A".into(), 8)])).await.unwrap();
    assert_eq!(tally(&runtime, "a").await, Tally::of([1, 2, 4]));
    assert_eq!(tally(&runtime, "b").await, Tally::of([8]));
}

#[tokio::test]
async fn a_caller_who_leaves_learns_the_outcome_by_its_key() {
    let runtime = start(context(), &Store::memory()).await;
    let counters = runtime.sender::<Counter>().unwrap();
    let request = Request::new("a", Do::AddEach(vec![1, 2, 3])).key("k");
    assert!(counters.request(request.clone()).now_or_never().is_none());
    add(&runtime, "a", [4]).await;
    assert_eq!(counters.request(request).await.unwrap().version, 3);
    assert_eq!(tally(&runtime, "a").await, Tally::of([1, 2, 3, 4]));
}

#[tokio::test(flavor = "multi_thread")]
async fn at_shutdown_each_command_is_committed_and_answered_or_refused() {
    let folder = folder();
    let store = Store::folder(folder.path());
    let runtime = start(context(), &store).await;
    let callers = at_once(32, |caller| {
        let runtime = runtime.clone();
        async move {
            let mut accepted = 0;
            loop {
                match runtime.send::<Counter>(caller.to_string(), Do::Add(1)).await {
                    Ok(_) => accepted += 1,
                    Err(Error::Unavailable(_)) => return accepted,
                    Err(other) => panic!("{other}"),
                }
            }
        }
    });
    let stop = async {
        futures_util::StreamExt::count(futures_util::StreamExt::take(runtime.follow(0), 501)).await;
        runtime.shutdown().await.unwrap();
    };
    let (accepted, ()) = tokio::join!(callers, stop);
    assert_eq!(start(context(), &store).await.head(), accepted.iter().sum::<u64>());
}

/// Doubles amounts. It sleeps for those of the aggregate `slow`, and fails on some.
async fn double(id: String, command: Do, (): ()) -> Result<Do, Failure> {
    let Do::Add(amount) = command else { return Ok(command) };
    if id == "slow" {
        sleep(amount as u64).await;
    }
    match amount {
        -1 => Err(Rejection::new("unlucky", "not this one").into()),
        -2 => panic!("on purpose"),
        _ => Ok(Do::Add(amount * 2)),
    }
}

#[tokio::test(start_paused = true)]
async fn a_handler_keeps_order_and_holds_up_no_other_aggregate() {
    let context = Context::new("test").aggregate_with_handler(Counter, double);
    let runtime = start(context, &Store::memory()).await;
    let quick = async {
        add(&runtime, "quick", [1]).await;
        assert_eq!(runtime.head(), 1);
    };
    tokio::join!(add(&runtime, "slow", [9, 1, 5]), quick);
    assert_eq!(tally(&runtime, "slow").await, Tally::of([18, 2, 10]));
}

#[tokio::test(start_paused = true)]
async fn a_handler_that_rejects_panics_or_hangs_fails_only_its_command() {
    let context = Context::new("test").aggregate_with_handler(Counter, double);
    let runtime = start(context, &Store::memory()).await;
    let error = async |id, amount| runtime.send::<Counter>(id, Do::Add(amount)).await.unwrap_err();
    assert_eq!(error("a", -1).await, Rejection::new("unlucky", "not this one").into());
    assert_mentions(error("a", -2).await, &["panicked"]);
    assert_mentions(error("slow", 31).await, &["timed out"]);
    add(&runtime, "slow", [1]).await;
    assert_eq!(runtime.head(), 1);
}

#[tokio::test(start_paused = true)]
async fn a_flooded_aggregate_makes_its_callers_wait_and_starves_no_other() {
    let admitted = Shared::<u64>::default();
    let count = admitted.clone();
    let context = Context::new("test").aggregate_with_handler(Counter, double);
    let tight = Settings { commands_in_flight: 1000, ..Settings::default() };
    let runtime = start(context.settings(tight), &Store::memory()).await;
    let counters = runtime.sender::<Counter>().unwrap();
    let flood = at_once(2000, |_| {
        let (counters, count) = (counters.clone(), count.clone());
        async move {
            counters.send("slow", Do::Add(20)).await.unwrap();
            count.with(|count| *count += 1);
        }
    });
    let other = async {
        sleep(1).await;
        for other in 0..1000 {
            add(&runtime, &other.to_string(), [1]).await;
        }
        assert_eq!(admitted.get(), 0, "none may wait for the flood");
    };
    tokio::select! {
        biased;
        _ = flood => panic!("the flood cannot be over"),
        () = other => {}
    }
}
