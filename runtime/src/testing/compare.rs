use std::fmt::Debug;

use serde::Serialize;
use serde_json::Value;
use similar::TextDiff;

use crate::model::error::Result;

#[track_caller]
pub fn assert_same<T: PartialEq + Debug>(what: &str, expected: &T, actual: &T) {
    if expected != actual {
        differ(what, &format!("{expected:#?}\n"), &format!("{actual:#?}\n"));
    }
}

/// Compares as JSON, so that commands and rows need no more derives than the runtime asks for.
#[track_caller]
pub fn assert_same_json(what: &str, expected: &impl Serialize, actual: &impl Serialize) {
    let (expected, actual) = (to_json(expected), to_json(actual));
    if expected != actual {
        differ(what, &format!("{expected:#}\n"), &format!("{actual:#}\n"));
    }
}

#[track_caller]
pub fn to_json(value: &impl Serialize) -> Value {
    serde_json::to_value(value).expect("commands and rows must be valid JSON")
}

#[track_caller]
pub fn succeed<T>(what: &str, result: Result<T>) -> T {
    match result {
        Ok(value) => value,
        Err(error) => panic!("{what} failed: {error}"),
    }
}

#[track_caller]
fn differ(what: &str, expected: &str, actual: &str) -> ! {
    let diff = TextDiff::from_lines(expected, actual);
    panic!(
        "other {what} than expected\n{}",
        diff.unified_diff().context_radius(8).header("expected", "actual")
    )
}
