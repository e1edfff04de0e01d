//! Which changes to an event's type a store accepts.

use std::collections::BTreeMap;
use std::marker::PhantomData;

use bailiwick::*;
use serde::{Deserialize, Serialize};
use serde_json::{Value, json};

use crate::fixture::*;

/// An aggregate that emits whatever it is sent, and remembers it.
pub struct Echo<E>(PhantomData<E>);

#[derive(Debug, PartialEq, Serialize, Deserialize)]
pub struct Heard<E>(pub Vec<E>);

impl<E> Default for Heard<E> {
    fn default() -> Self {
        Self(Vec::new())
    }
}

impl<E: Event + Clone> State for Heard<E> {
    type Event = E;

    fn apply(&mut self, event: &E) {
        self.0.push(event.clone());
    }
}

impl<E: Event + Clone> Aggregate for Echo<E> {
    const NAME: &str = "echo";
    type State = Heard<E>;
    type Command = E;

    fn decide(&self, event: E, it: &mut Decision<Heard<E>>) -> Result<(), Rejection> {
        it.emit(event);
        Ok(())
    }
}

pub fn echo<E: Event + Clone>() -> Context {
    Context::new("test").aggregate(Echo::<E>(PhantomData))
}

/// Stores `event` as an `Old`, and gives what a start with `New` complains of.
async fn complaint<Old: Event + Clone, New: Event + Clone>(event: Value) -> Option<String> {
    let store = Store::memory();
    let runtime = start(echo::<Old>(), &store).await;
    runtime.send::<Echo<Old>>("a", serde_json::from_value(event).unwrap()).await.unwrap();
    runtime.shutdown().await.unwrap();
    echo::<New>().start(store).await.err().map(|error| error.to_string())
}

macro_rules! change {
    ($event:expr, $(#[$old_meta:meta])? { $($old:tt)* } => $(#[$new_meta:meta])? { $($new:tt)* }) => {{
        #[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
        $(#[$old_meta])?
        enum Old { $($old)* }
        #[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
        $(#[$new_meta])?
        enum New { $($new)* }
        complaint::<Old, New>($event).await
    }};
}

#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
struct Tree<T> {
    leaf: T,
    branches: Vec<Tree<T>>,
}

#[tokio::test]
async fn a_change_that_old_events_survive_just_works() {
    let a = || json!({"A": {"x": 1}});
    let at = json!({"A": {"at": "2024-01-01T00:00:00Z"}});
    let complaints = [
        change!(a(), { A { x: u8 } } => { A { x: u8 }, B }),
        change!(a(), { A { x: u8 } } => { A { x: u8, y: Option<String> } }),
        change!(a(), { A { x: u8 } } => { A { #[serde(default)] y: String, x: u8 } }),
        change!(a(), { A { x: u8 } } => { A { x: i64 } }),
        change!(a(), { A { x: u8 } } => { A { x: Option<u8> } }),
        change!(a(), { A { x: u8 } } => { A { #[serde(alias = "x")] y: u8 } }),
        change!(a(), { A { x: u8 } } => { #[serde(rename = "A")] B { x: u8 } }),
        change!(a(), { A { x: u8 } } => { A {} }),
        change!(a(), { A { x: u8 }, NeverStored } => { A { x: u8 } }),
        change!(at.clone(), { A { at: Timestamp } } => { A { at: String } }),
        change!(at, { A { at: Timestamp } } => { A { at: Timestamp, #[serde(default)] n: u8 } }),
    ];
    assert_eq!(complaints, [const { None }; 11]);
}

#[tokio::test]
async fn a_change_that_would_misread_old_events_is_refused_by_name() {
    let a = || json!({"A": {"x": 1}});
    let text = json!({"A": {"x": "2024-01-01T00:00:00Z"}});
    let trees = json!({"A": {"k": [1, {"leaf": 1, "branches": []}]}});
    for (complaint, change) in [
        (change!(a(), { A { x: u8 } } => { A { y: u8 } }), "`A.x` is gone and `A.y` is new"),
        (change!(a(), { A { x: Option<u8> } } => { A { y: Option<u8> } }), "as if renamed"),
        (change!(a(), { A { x: u8 } } => { A { x: String } }), "`A.x` was u8, and is now text"),
        (change!(a(), { A { x: i32 } } => { A { x: u64 } }), "was i32, and is now u64"),
        (change!(a(), { A { x: Option<u8> } } => { A { x: u8 } }), "`A.x` was optional"),
        (change!(a(), { A { x: u8 } } => { A { x: u8, y: u8 } }), "`A.y` is new, and required"),
        (change!(a(), { A { #[serde(default)] x: u8 } } => { A { x: u8 } }), "had a default"),
        (change!(a(), { A { x: u8 }, B } => { B }), "the type is gone"),
        (change!(a(), { A { x: u8 } } => #[serde(deny_unknown_fields)] { A {} }), "are refused"),
        (change!(text, { A { x: String } } => { A { x: Timestamp } }), "is now instant"),
        (
            change!(trees, { A(BTreeMap<String, (u8, Tree<u8>)>) } => { A(BTreeMap<String, (u8, Tree<bool>)>) }),
            "`A.1.leaf` was u8, and is now bool",
        ),
    ] {
        assert_mentions(complaint.expect(change), &[change, "position 1", ".upcast(\"A\", 1, "]);
    }
}
