use heck::ToSnakeCase;
use serde_json::{Map, Value, json};

use super::domain;
use super::operation::{Entry, Operation, named, schema_of};
use crate::engine::wiring::Description;
use crate::http::problem::Problem;
use crate::{DeadLetter, Declined, Erasure, Recorded, Status, Why};

/// `own` has the path items of the context's own routes.
pub(in crate::http) fn document(
    context: &Description,
    routes: impl Iterator<Item = (Operation, Entry)>,
    own: Map<String, Value>,
    needs_token: bool,
) -> Value {
    let shared = [
        ("Event", schema_of::<Recorded>()),
        ("Status", schema_of::<Status>()),
        ("DeadLetter", schema_of::<DeadLetter>()),
        ("Declined", schema_of::<Declined>()),
        ("Erasure", schema_of::<Erasure>()),
        ("Why", schema_of::<Why>()),
        ("Problem", schema_of::<Problem>()),
    ];
    let mut schemas = domain::schemas(context);
    schemas.extend(shared.map(|(name, schema)| (name.into(), schema)));

    let mut paths = Value::Object(own);
    for operation in routes.flat_map(|(route, entry)| entry(route, context)) {
        let Operation { method, path, scope, parameters, mut fields } = operation;
        fields["operationId"] = format!("{method}_{}", path.to_snake_case()).into();
        fields["tags"] = json!([path.split('/').nth(1)]);
        fields["parameters"] = parameters.into();
        if let Some(scope) = scope.filter(|_| needs_token) {
            fields["security"] = json!([{"token": [scope.name()]}]);
        }
        paths[path][method] = fields;
    }
    let problem = json!({
        "description": "An RFC 9457 problem document, with a stable `code`",
        "content": {"application/problem+json": {"schema": named("Problem")}},
    });
    json!({
        "openapi": "3.1.0",
        "info": {"title": context.context, "version": env!("CARGO_PKG_VERSION")},
        "paths": paths,
        "components": {
            "schemas": schemas,
            "responses": {"Problem": problem},
            "securitySchemes": {"token": {"type": "http", "scheme": "bearer"}},
        },
    })
}
