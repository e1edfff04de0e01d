//! The entries of each aggregate's and each view's routes, with the context's own types.

use serde_json::{Map, Value, json};

use super::operation::{Operation, count, list, named, object, one_of, page, text};
use crate::engine::wiring::Description;
use crate::engine::wiring::description::{AggregateOutline, ViewOutline};
use crate::http::EVENT_STREAM;
use crate::http::JSON;
use crate::model::limits::{ID_BYTES, VIEW_KEY_BYTES};
use crate::schema::shape::Shape;
use crate::schema::shape::schema::Direction::{In, Out};

/// The context's types, named as `OWNER.PART`.
pub(super) fn schemas(context: &Description) -> Map<String, Value> {
    let mut schemas = Map::new();
    let mut define = |owner, part, schema| schemas.insert(format!("{owner}.{part}"), schema);
    let event = |(kind, data): (&str, &Shape)| {
        object([("type", json!({"const": kind})), ("data", data.schema(Out))])
    };
    for aggregate @ AggregateOutline { name, events, state, .. } in &context.aggregates {
        define(name, "event", json!({"anyOf": Vec::from_iter(events.variants().map(event))}));
        define(name, "state", state.schema(Out));
        if let Some(commands) = public_commands(aggregate) {
            define(name, "command", commands.schema(In));
        }
    }
    for ViewOutline { name, row, .. } in &context.views {
        define(name, "row", row.schema(Out));
    }
    schemas
}

pub fn command(route: Operation, context: &Description) -> Vec<Operation> {
    let route = route
        .summary("Send a command, and wait until it is durable")
        .sends()
        .refuses("403", "The caller may not send it")
        .parameter("header", "Idempotency-Key", key(ID_BYTES))
        .parameter(
            "header",
            "If-Match",
            json!({"type": "string", "pattern": "^\"?[0-9]{1,19}\"?$"}),
        )
        .segment("id", key(ID_BYTES))
        .refuses("409", "The aggregate rejected it")
        .refuses("412", "The aggregate is at another version")
        .refuses("422", "The key was used for another command");
    let entry = |AggregateOutline { name, reply: value, .. }: &AggregateOutline| {
        let (events, notes) = (list(part(name, "event")), list(text()));
        let reply =
            [("position", count()), ("version", count()), ("events", events), ("notes", notes)];
        let mut reply = object(reply);
        reply["properties"]["reply"] = value.as_ref().map_or(json!({}), |shape| shape.schema(Out));
        reply["properties"]["other_events"] = count();
        reply["properties"]["pending"] = json!({"const": true});
        let route = route.at("aggregate", name).takes(JSON, part(name, "command")).gives(reply);
        route.also_gives("202", "It is committed, but its workflows have not finished in time")
    };
    context.aggregates.iter().filter(|it| public_commands(it).is_some()).map(entry).collect()
}

pub fn stream(route: Operation, context: &Description) -> Vec<Operation> {
    let route = route
        .summary("Its events as stored, after a version")
        .query("after", count())
        .limited()
        .segment("id", key(ID_BYTES))
        .gives(page(named("Event"), "integer"));
    context.aggregates.iter().map(|it| route.at("aggregate", it.name)).collect()
}

pub fn state(route: Operation, context: &Description) -> Vec<Operation> {
    let route = at_a_moment(route.summary("Its state, now or at a position or instant"));
    let entry = |AggregateOutline { name, .. }: &AggregateOutline| {
        route
            .at("aggregate", name)
            .gives(object([("version", count()), ("state", part(name, "state"))]))
    };
    context.aggregates.iter().map(entry).collect()
}

pub fn fold(route: Operation, context: &Description) -> Vec<Operation> {
    let route = at_a_moment(route.summary("The rows that one aggregate's events make"))
        .segment("aggregate", one_of(context.aggregates.iter().map(|it| it.name)));
    context.views.iter().map(|it| route.at("view", it.name).gives(page_of_rows(it.name))).collect()
}

pub fn row(route: Operation, context: &Description) -> Vec<Operation> {
    let route = fresh(route.summary("One row").segment("key", key(VIEW_KEY_BYTES)))
        .gives_as(EVENT_STREAM, live());
    context.views.iter().map(|it| route.at("view", it.name).gives(part(it.name, "row"))).collect()
}

pub fn rows(route: Operation, context: &Description) -> Vec<Operation> {
    let route = route
        .summary("A page of rows, by key or by index, or their count")
        .query("count", json!({"type": "boolean"}))
        .query("within", json!({"type": "array", "items": text(), "description": "Values of the index's leading fields"}))
        .query("with", json!({"type": "array", "items": text(), "description": "Further conditions, as FIELD:VALUE"}))
        .gives_as(EVENT_STREAM, live())
        .query("after", json!({"type": "string", "description": "The `next` of the page before"}))
        .query("reverse", json!({"type": "boolean"}))
        .limited();
    let route = ["prefix", "value", "from", "to"]
        .iter()
        .fold(route, |route, bound| route.query(bound, text()));
    let entry = |ViewOutline { name, indexes, .. }: &ViewOutline| {
        let route = route
            .at("view", name)
            .gives(json!({"anyOf": [page_of_rows(name), object([("count", count())])]}));
        fresh(if indexes.is_empty() {
            route
        } else {
            route.query("index", one_of(indexes.iter().copied()))
        })
    };
    context.views.iter().map(entry).collect()
}

/// The commands that are not internal, if there are any.
fn public_commands(
    AggregateOutline { commands, internal, .. }: &AggregateOutline,
) -> Option<Shape> {
    let mut commands = commands.clone();
    if let Shape::Enum(variants) = &mut commands {
        variants.retain(|variant| !internal.contains(&variant.0));
    }
    (commands != Shape::Enum(Vec::new())).then_some(commands)
}

fn part(owner: &str, part: &str) -> Value {
    named(&format!("{owner}.{part}"))
}

fn key(most_bytes: usize) -> Value {
    json!({"type": "string", "minLength": 1, "maxLength": most_bytes, "description": "The limit is in bytes"})
}

fn live() -> Value {
    json!({"type": "string", "description": "The answer now, and again when it changes, each as `data:`"})
}

fn page_of_rows(view: &str) -> Value {
    page(object([("key", text()), ("value", part(view, "row"))]), "string")
}

fn at_a_moment(read: Operation) -> Operation {
    let at = json!({"anyOf": [
        {"type": "string", "pattern": "^[0-9]{1,19}$"},
        {"type": "string", "format": "date-time"},
    ]});
    read.query("at", at).segment("id", key(ID_BYTES))
}

fn fresh(read: Operation) -> Operation {
    read.query("min_position", count())
        .query("latest", json!({"type": "boolean"}))
        .refuses("409", "The log has not reached `min_position`")
}
