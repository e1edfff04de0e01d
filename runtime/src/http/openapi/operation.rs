//! The parts of an OpenAPI document.

use axum::http::Method;
use serde::de::DeserializeOwned;
use serde_json::{Map, Value, json};

use crate::engine::wiring::Description;
use crate::http::{JSON, Scope};
use crate::model::limits::{PAGE_ITEMS, TENANT_BYTES};
use crate::schema::shape::Shape;
use crate::schema::shape::schema::Direction;

/// Completes the OpenAPI entry of a route. It gives one operation for each path that the route
/// stands for, such as one for each aggregate type.
pub(in crate::http) type Entry = fn(Operation, &Description) -> Vec<Operation>;

#[derive(Clone)]
#[must_use]
pub(in crate::http) struct Operation {
    pub method: String,
    pub path: String,
    pub scope: Option<Scope>,
    pub parameters: Vec<Value>,
    pub fields: Value,
}

impl Operation {
    pub fn new(method: &Method, path: &str, scope: Option<Scope>) -> Self {
        let problem = json!({"$ref": "#/components/responses/Problem"});
        let fields = json!({"responses": {"4XX": problem, "5XX": problem}});
        let (method, path) = (method.as_str().to_lowercase(), path.replace('*', ""));
        Self { method, path, scope, parameters: Vec::new(), fields }
    }

    pub fn summary(mut self, summary: &str) -> Self {
        self.fields["summary"] = summary.into();
        self
    }

    /// The operation for one `value` of a segment of its path.
    pub fn at(&self, segment: &str, value: &str) -> Self {
        Self { path: self.path.replace(&format!("{{{segment}}}"), value), ..self.clone() }
    }

    pub fn segment(self, name: &str, schema: Value) -> Self {
        self.parameter("path", name, schema)
    }

    /// With no value, a parameter of the query counts as absent.
    pub fn query(self, name: &str, schema: Value) -> Self {
        self.parameter("query", name, schema)
    }

    pub fn parameter(mut self, place: &str, name: &str, schema: Value) -> Self {
        let mut parameter =
            json!({"name": name, "in": place, "required": place == "path", "schema": schema});
        if place == "query" {
            parameter["allowEmptyValue"] = true.into();
        }
        self.parameters.push(parameter);
        self
    }

    pub fn in_a_tenant(self) -> Self {
        let pattern = format!("^[!-~]{{1,{TENANT_BYTES}}}$");
        let about = "The tenant that a static token acts in. Any other caller has its own";
        self.parameter(
            "header",
            "Tenant",
            json!({"type": "string", "pattern": pattern, "description": about}),
        )
    }

    /// For a route that sends commands.
    pub fn sends(mut self) -> Self {
        self.fields["description"] =
            "Each header `Meta-NAME: VALUE` adds metadata to the events".into();
        self.query("wait", json!({"type": "string", "enum": ["workflows"]}))
    }

    /// The same answer as with 200, under another `status`.
    pub fn also_gives(mut self, status: &str, when: &str) -> Self {
        let content = self.fields["responses"]["200"]["content"].clone();
        self.fields["responses"][status] = json!({"description": when, "content": content});
        self
    }

    pub fn limited(self) -> Self {
        self.query("limit", json!({"type": "integer", "minimum": 1, "maximum": PAGE_ITEMS}))
    }

    pub fn takes(mut self, media_type: &str, schema: Value) -> Self {
        self.fields["requestBody"] =
            json!({"required": true, "content": {media_type: {"schema": schema}}});
        self
    }

    pub fn gives(self, schema: Value) -> Self {
        self.gives_as(JSON, schema)
    }

    /// For work that goes on after the answer.
    pub fn accepts(mut self, schema: Value) -> Self {
        self.fields["responses"]["202"] =
            json!({"description": "Begun", "content": {JSON: {"schema": schema}}});
        self
    }

    pub fn gives_as(mut self, media_type: &str, schema: Value) -> Self {
        self.fields["responses"]["200"]["description"] = "Success".into();
        self.fields["responses"]["200"]["content"][media_type] = json!({"schema": schema});
        self
    }

    pub fn refuses(mut self, status: &str, when: &str) -> Self {
        self.fields["responses"][status] =
            json!({"$ref": "#/components/responses/Problem", "description": when});
        self
    }
}

pub(super) fn schema_of<T: DeserializeOwned + 'static>() -> Value {
    Shape::of::<T>().schema(Direction::Out)
}

pub(super) fn named(name: &str) -> Value {
    json!({"$ref": format!("#/components/schemas/{name}")})
}

pub(super) fn text() -> Value {
    json!({"type": "string"})
}

pub(super) fn count() -> Value {
    schema_of::<u64>()
}

pub(super) fn list(item: Value) -> Value {
    json!({"type": "array", "items": item})
}

pub(super) fn object<const N: usize>(fields: [(&str, Value); N]) -> Value {
    let required = Vec::from_iter(fields.iter().map(|field| field.0));
    let properties = Map::from_iter(fields.map(|(name, schema)| (name.into(), schema)));
    json!({"type": "object", "properties": properties, "required": required})
}

pub(super) fn page(item: Value, cursor: &str) -> Value {
    object([("items", list(item)), ("next", json!({"type": [cursor, "null"]}))])
}

/// A text that is one of `names`, if there are any.
pub(super) fn one_of<'a>(names: impl Iterator<Item = &'a str>) -> Value {
    let names = Vec::from_iter(names);
    if names.is_empty() { text() } else { json!({"type": "string", "enum": names}) }
}
