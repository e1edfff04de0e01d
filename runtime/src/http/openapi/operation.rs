//! The parts of an OpenAPI document.

use serde::de::DeserializeOwned;
use serde_json::{Map, Value, json};

use crate::http::JSON;
use crate::model::limits::PAGE_ITEMS;
use crate::model::shape::Shape;
use crate::model::shape::schema::Direction;

#[must_use]
pub(super) struct Operation {
    pub method: &'static str,
    pub path: String,
    pub parameters: Vec<Value>,
    pub fields: Value,
}

impl Operation {
    pub fn get(path: impl Into<String>, summary: &str) -> Self {
        let problem = json!({"$ref": "#/components/responses/Problem"});
        let fields = json!({"summary": summary, "responses": {"4XX": problem, "5XX": problem}});
        Self { method: "get", path: path.into(), parameters: Vec::new(), fields }
    }

    pub fn post(path: impl Into<String>, summary: &str) -> Self {
        Self { method: "post", ..Self::get(path, summary) }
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
