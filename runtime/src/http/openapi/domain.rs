//! The routes of each aggregate and view, with the context's own types.

use serde_json::{Map, Value, json};

use super::operation::{Operation, count, list, named, object, page, text};
use crate::engine::describe::{AggregateOutline, ViewOutline};
use crate::http::JSON;
use crate::model::limits::{ID_BYTES, VIEW_KEY_BYTES};
use crate::model::shape::Shape;
use crate::model::shape::schema::Direction::{In, Out};

type Schemas = Map<String, Value>;

fn define(schemas: &mut Schemas, owner: &str, part: &str, schema: Value) -> Value {
    let name = format!("{owner}.{part}");
    schemas.insert(name.clone(), schema);
    named(&name)
}

fn key(most_bytes: usize) -> Value {
    json!({"type": "string", "minLength": 1, "maxLength": most_bytes, "description": "The limit is in bytes"})
}

pub(super) fn aggregate(outline: &AggregateOutline, schemas: &mut Schemas) -> Vec<Operation> {
    let AggregateOutline { name, commands, events, state, internal, .. } = outline;
    let mut commands = commands.clone();
    if let Shape::Enum(variants) = &mut commands {
        variants.retain(|variant| !internal.contains(&variant.0));
    }
    let is_closed = commands == Shape::Enum(Vec::new());
    let event = |(kind, data): (&str, &Shape)| {
        object([("type", json!({"const": kind})), ("data", data.schema(Out))])
    };
    let event = json!({"anyOf": Vec::from_iter(events.variants().map(event))});
    let event = define(schemas, name, "event", event);
    let state = define(schemas, name, "state", state.schema(Out));
    let at = json!({"anyOf": [
        {"type": "string", "pattern": "^[0-9]{1,19}$"},
        {"type": "string", "format": "date-time"},
    ]});
    let mut operations = vec![
        Operation::get(format!("/streams/{name}/{{id}}"), "Its events as stored, after a version")
            .query("after", count())
            .limited()
            .gives(page(named("Event"), "integer")),
        Operation::get(
            format!("/aggregates/{name}/{{id}}"),
            "Its state, now or at a position or instant",
        )
        .query("at", at)
        .gives(object([("version", count()), ("state", state)])),
    ];
    if !is_closed {
        let reply = [
            ("position", count()),
            ("version", count()),
            ("events", list(event)),
            ("notes", list(text())),
        ];
        operations.push(
            Operation::post(
                format!("/commands/{name}/{{id}}"),
                "Send a command, and wait until it is durable",
            )
            .parameter("header", "Idempotency-Key", key(ID_BYTES))
            .parameter(
                "header",
                "If-Match",
                json!({"type": "string", "pattern": "^\"?[0-9]{1,19}\"?$"}),
            )
            .takes(JSON, define(schemas, name, "command", commands.schema(In)))
            .gives(object(reply))
            .refuses("409", "The aggregate rejected it")
            .refuses("412", "The aggregate is at another version")
            .refuses("422", "The key was used for another command"),
        );
    }
    operations.into_iter().map(|operation| operation.segment("id", key(ID_BYTES))).collect()
}

pub(super) fn view(outline: &ViewOutline, schemas: &mut Schemas) -> Vec<Operation> {
    let ViewOutline { name, row, indexes, .. } = outline;
    let row = define(schemas, name, "row", row.schema(Out));
    let one = Operation::get(format!("/views/{name}/{{key}}"), "One row")
        .segment("key", key(VIEW_KEY_BYTES))
        .gives(row.clone());
    let mut many = Operation::get(format!("/views/{name}"), "A page of rows, by key or by index")
        .query("after", json!({"type": "string", "description": "The `next` of the page before"}))
        .query("reverse", json!({"type": "boolean"}))
        .limited()
        .gives(page(object([("key", text()), ("value", row)]), "string"));
    for bound in ["prefix", "value", "from", "to"] {
        many = many.query(bound, text());
    }
    if !indexes.is_empty() {
        many = many.query("index", json!({"type": "string", "enum": indexes}));
    }
    let fresh = |read: Operation| {
        read.query("min_position", count())
            .query("latest", json!({"type": "boolean"}))
            .refuses("409", "The log has not reached `min_position`")
    };
    vec![fresh(one), fresh(many)]
}
