//! A specification fails when it should, and says why.

use std::panic::{AssertUnwindSafe, catch_unwind};

use bailiwick::testing::{given, projection, workflow};
use bailiwick::*;

use crate::fixture::*;

#[track_caller]
pub fn fails<T>(specification: impl FnOnce() -> T, words: &[&str]) {
    let panic = catch_unwind(AssertUnwindSafe(specification)).err().expect("it should fail");
    assert_mentions(panic.downcast_ref::<String>().unwrap(), words);
}

#[test]
fn an_aggregate_is_held_to_exact_events_rejections_notes_and_state() {
    let five = || given(Counter, [Did::Added(5)]);
    five().when(Do::Take(2)).then([Did::Added(-2)]).leaves(Tally::of([5, -2]));
    five().when(Do::Take(6)).rejects("refused").explains("at 5");

    fails(|| five().when(Do::AddEach(vec![1, 22])).then([Did::Added(1)]), &["+", "22"]);
    fails(|| five().when(Do::Reject).then([]), &["refused at 5"]);
    fails(|| five().when(Do::Add(1)).rejects("refused"), &["Added"]);
    fails(|| five().when(Do::Reject).rejects("other"), &["`other`", "(refused)"]);
    fails(|| five().when(Do::Nothing).then([]).explains("is 6"), &["the sum is 5"]);
    fails(|| five().when(Do::Nothing).then([]).leaves(Tally::of([6])), &["sum: 6", "sum: 5"]);
}

#[test]
fn a_workflow_and_a_projection_are_held_to_exact_commands_and_rows() {
    workflow(reflect).when("a", Did::Added(1)).then(Commands::to("a", 1));
    fails(|| workflow(reflect).when("a", Did::Added(17)).then(Commands::none()), &["17"]);

    let view = || projection().when(tallies, "a", [Did::Added(1), Did::Added(2)]);
    view().then([("a", Tally::of([1, 2]))]);
    fails(|| view().then([("a", Tally::of([2, 1]))]), &["trail"]);
}
