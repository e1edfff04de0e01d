//! The entries of the routes that every context has alike.

use serde_json::{Value, json};

use super::operation::{Operation, count, named, object, one_of, page, text};
use crate::engine::wiring::Description;
use crate::http::wire::{MoveClock, Replay};
use crate::http::{EVENT_STREAM, JSON, NDJSON};
use crate::schema::shape::Shape;
use crate::schema::shape::schema::Direction;

/// For a route that serves Bailiwick's own programs, and is left out of the document.
pub fn internal(_: Operation, _: &Description) -> Vec<Operation> {
    Vec::new()
}

pub fn batch(route: Operation, _: &Description) -> Vec<Operation> {
    let route = route.summary("Send a batch of commands").sends();
    vec![route.takes(NDJSON, lines("command: `aggregate`, `id`, `command`, and optionally `key`, `expected_version` and `meta`")).gives_as(NDJSON, lines("command: its reply or problem, with `status`"))]
}

pub fn events(route: Operation, _: &Description) -> Vec<Operation> {
    let route = route.summary("The events after a position, or after the event with an id");
    vec![
        route
            .query("after", json!({"type": "string", "pattern": "^([0-9a-f]{16}-)?[0-9]{1,19}$"}))
            .query("aggregate", text())
            .query("id", text())
            .query("type", text())
            .refuses("410", "The log does not have that position or event")
            .limited()
            .gives_as(NDJSON, lines("`Event`"))
            .gives_as(EVENT_STREAM, text()),
    ]
}

pub fn why(route: Operation, _: &Description) -> Vec<Operation> {
    let route = route.summary("An event's causes, and what followed");
    vec![route.segment("position", count()).query("within", count()).gives(named("Why"))]
}

pub fn event_as_test(route: Operation, _: &Description) -> Vec<Operation> {
    let route = route.summary("An event as a given-when-then test");
    vec![route.segment("position", count()).gives_as("text/plain", text())]
}

pub fn declined(route: Operation, context: &Description) -> Vec<Operation> {
    let route = route.summary("Recent commands that came to nothing");
    vec![
        route
            .segment("aggregate", aggregate(context))
            .query("id", text())
            .limited()
            .gives(page(named("Declined"), "integer")),
    ]
}

pub fn declined_as_test(route: Operation, context: &Description) -> Vec<Operation> {
    let route = route.summary("One of those as a test");
    vec![
        route
            .segment("aggregate", aggregate(context))
            .segment("number", count())
            .gives_as("text/plain", text()),
    ]
}

pub fn health(route: Operation, _: &Description) -> Vec<Operation> {
    let route = route.summary("Whether the process answers");
    vec![route.gives(yes("alive"))]
}

pub fn readiness(route: Operation, _: &Description) -> Vec<Operation> {
    let route = route.summary("Whether the context can do all its work");
    vec![route.gives(yes("ready"))]
}

pub fn status(route: Operation, _: &Description) -> Vec<Operation> {
    let route = route.summary("The log's head, and each subscriber");
    vec![route.gives(named("Status"))]
}

pub fn metrics(route: Operation, _: &Description) -> Vec<Operation> {
    let route = route.summary("Metrics for Prometheus");
    vec![route.gives_as("text/plain", text())]
}

pub fn description(route: Operation, _: &Description) -> Vec<Operation> {
    let route = route.summary("The context's map");
    vec![route.gives(says("context"))]
}

pub fn backup(route: Operation, _: &Description) -> Vec<Operation> {
    let route = route.summary("A backup");
    vec![route.gives_as("application/octet-stream", json!({}))]
}

pub fn dead_letters(route: Operation, _: &Description) -> Vec<Operation> {
    let route = route.summary("A page of dead letters");
    vec![route.query("after", letter()).limited().gives(page(named("DeadLetter"), "string"))]
}

pub fn dead_letter(route: Operation, _: &Description) -> Vec<Operation> {
    let route = route.summary("One dead letter");
    vec![route.segment("id", letter()).gives(named("DeadLetter"))]
}

pub fn redrive(route: Operation, _: &Description) -> Vec<Operation> {
    let route = route.summary("Try a dead letter again");
    vec![route.segment("id", letter()).gives(says("redriven"))]
}

pub fn discard(route: Operation, _: &Description) -> Vec<Operation> {
    let route = route.summary("Give up on a dead letter");
    vec![route.segment("id", letter()).gives(says("discarded"))]
}

pub fn erase(route: Operation, context: &Description) -> Vec<Operation> {
    let route = route.summary("Begin to erase a subject's personal data");
    vec![
        route
            .segment("aggregate", aggregate(context))
            .segment("id", text())
            .accepts(named("Erasure")),
    ]
}

pub fn erasures(route: Operation, _: &Description) -> Vec<Operation> {
    let route = route.summary("A page of erasures");
    vec![route.query("after", text()).limited().gives(page(named("Erasure"), "string"))]
}

pub fn erasure(route: Operation, _: &Description) -> Vec<Operation> {
    let route = route.summary("One erasure, and how far it has come");
    vec![route.segment("id", text()).gives(named("Erasure"))]
}

pub fn forget_follower(route: Operation, _: &Description) -> Vec<Operation> {
    let route = route.summary("Stop waiting for a context or a replica that is gone");
    vec![route.segment("context", text()).gives(says("forgotten"))]
}

pub fn rebuild(route: Operation, context: &Description) -> Vec<Operation> {
    let route = route.summary("Begin to build a view again");
    vec![
        route
            .segment("view", one_of(context.views.iter().map(|it| it.name)))
            .gives(says("rebuilding")),
    ]
}

pub fn replay(route: Operation, _: &Description) -> Vec<Operation> {
    let route = route.summary("Publish a relay's events again");
    vec![
        route
            .segment("relay", text())
            .takes(JSON, Shape::of::<Replay>().schema(Direction::In))
            .gives(says("replaying")),
    ]
}

pub fn rejoin(route: Operation, _: &Description) -> Vec<Operation> {
    let route = route.summary("Go on with an upstream that was restored");
    vec![route.segment("context", text()).gives(says("rejoined"))]
}

pub fn clock(route: Operation, _: &Description) -> Vec<Operation> {
    let route = route.summary("Move the test clock");
    vec![route.takes(JSON, Shape::of::<MoveClock>().schema(Direction::In)).gives(named("Status"))]
}

fn aggregate(context: &Description) -> Value {
    one_of(context.aggregates.iter().map(|it| it.name))
}

fn letter() -> Value {
    json!({"type": "string", "pattern": r"^[A-Za-z0-9_-]+\.[0-9]{1,19}$"})
}

/// OpenAPI 3.1 has no schema for a line, and a bad line fails only itself.
fn lines(what: &str) -> Value {
    json!({"description": format!("A line of JSON for each {what}")})
}

fn says(field: &str) -> Value {
    object([(field, text())])
}

fn yes(field: &str) -> Value {
    object([(field, json!({"const": true}))])
}
