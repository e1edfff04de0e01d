//! Looking back: time travel, rehearsal, and a context's description.

use bailiwick::*;
use futures_util::TryStreamExt;
use serde_json::json;

use crate::changes::{V1, V2, tally_v2, version_2, with_v1_events};
use crate::fixture::*;
use crate::shapes::echo;

#[tokio::test]
async fn a_state_or_a_fold_is_had_as_of_any_position_or_instant() {
    let day = |day: i64| Timestamp::from_second(day * 86_400).unwrap();
    let settings = Settings { test_clock: Some(day(0)), snapshot_every: 1, ..Settings::default() };
    let runtime = start(context().settings(settings), &Store::memory()).await;
    for number in 1..=3 {
        runtime.advance_clock(day(number)).await.unwrap();
        add(&runtime, "a", (1..=2000).map(|_| number)).await;
        add(&runtime, "b", [9]).await;
    }
    let sum_at = async |at: Moment| {
        let (version, state) = runtime.state_at::<Counter>("a", at).await.unwrap();
        let rows = runtime.fold::<Counter, _>("a", at, tallies).await.unwrap();
        assert_eq!(rows.first().map(|row| &row.value), (version > 0).then_some(&state));
        (version, state.sum)
    };
    assert_eq!(sum_at(0.into()).await, (0, 0));
    assert_eq!(sum_at(2002.into()).await, (2001, 2002));
    assert_eq!(sum_at(day(2).into()).await, (4000, 6000));
    assert_eq!(sum_at(Moment::NOW).await, (6000, 12_000));
}

#[tokio::test(flavor = "multi_thread")]
async fn a_rehearsal_reports_what_would_change_and_fires_nothing() {
    let in_dollars = |event: &Envelope<V1>, rows: &mut Rows<Tally>| match event.data {
        V1::Paid { dollars } => rows.put(event.id(), Tally::of([dollars])),
        _ => Ok(()),
    };
    let old = || {
        echo::<V1>()
            .projection(in_dollars)
            .workflow("old", |_: &Envelope<V1>| Commands::<()>::none())
    };
    let runtime = with_v1_events(old(), &Store::memory()).await;
    runtime.settle().await.unwrap();
    let backup = runtime.backup().try_concat().await.unwrap();
    let rehearse = |context: Context| context.rehearse(&backup[..], folder()).unwrap();

    let same = rehearse(old());
    let [states, rows] =
        [&same.states["echo"], &same.views["tallies"]].map(|it| (it.compared, it.different));
    assert_eq!((same.events, states, rows), (3, (1, 0), (1, 0)));
    assert!(same.obstacles.is_empty() && same.new.is_empty() && same.gone.is_empty());

    let fires = |_: &Envelope<V2>| -> Commands { panic!("a workflow fired") };
    let changed = rehearse(
        version_2().projection(tally_v2).workflow("new", fires).with_history().retired("old"),
    );
    assert_eq!(
        (changed.obstacles, changed.new, changed.gone),
        (vec![], vec!["new".into()], vec!["old".into()])
    );
    let (before, after) = (json!(Tally::of([5])), json!(Tally::of([500, 1, 2, 3])));
    assert_eq!(changed.views["tallies"].examples, [("a".into(), before, after)]);
    assert_eq!(changed.states["echo"].examples[0].2[0], json!({"Paid": {"cents": 500}}));

    let obstacles = rehearse(echo::<V2>().projection(tally_v2)).obstacles.join("\n");
    let expected =
        [".upcast(\"Paid\", 1", "1 of the `Pinged` events", "`old`", "`tallies` would stop"];
    assert_mentions(obstacles, &expected);
}

#[test]
fn a_description_names_every_block_and_what_it_uses() {
    let drain = async |_: Tick, _: (Reader<Tally>, Sender<Counter>)| Ok(());
    let context = context().projection(tallies).workflow("reflect", reflect);
    let description = context.process("drain", every("5m"), drain).describe().unwrap();
    let expected = [
        "n0 --> n3([\"workflow reflect\"])\n    n3 ==> n1\n    n2 -.-> n4([\"process drain\"])",
        "- `Say {text: text}`\n- `Measure float`\n- `Record [(text, i64)]`",
        "A row is `{sum: i64, trail: i64}`. It follows `counter`. It is indexed by `sum`.",
        "It runs every 5m. It reads `tallies`. It sends to `counter`.",
    ];
    assert_mentions(description, &expected);
}
