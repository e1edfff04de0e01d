//! Checks one line against the context's types.

use jiff::Timestamp;
use serde::Deserialize;
use serde::de::IgnoredAny;
use serde_json::value::RawValue;

use crate::engine::wiring::Context;
use crate::model::Text;
use crate::model::error::{Error, Result, guarded};
use crate::model::event::EventId;
use crate::model::imported::Imported;
use crate::model::json;
use crate::model::limits::{EVENT_BYTES, ID_BYTES, check_size, check_text};
use crate::model::meta::Meta;
use crate::model::payload::Payload;
use crate::model::provenance::Provenance;
use crate::model::recorded::Recorded;
use crate::model::tenant::{Tenant, no_tenants};
use crate::schema::source::Source;

pub struct Checked {
    /// Its version is 0 unless the line gives one.
    pub event: Recorded,
    pub derived: Imported,
}

#[derive(Deserialize)]
#[serde(deny_unknown_fields, expecting = "one event as a JSON object")]
struct Line<'a> {
    aggregate: Text,
    id: Text,
    #[serde(rename = "type")]
    kind: Text,
    time: Timestamp,
    #[serde(borrow)]
    data: &'a RawValue,
    meta: Option<Meta>,
    tenant: Option<Tenant>,
    type_version: Option<u32>,
    version: Option<std::num::NonZeroU64>,
    traceparent: Option<Text>,
    // An export has these too, and they mean nothing in another log.
    #[serde(rename = "position")]
    _position: Option<IgnoredAny>,
    #[serde(rename = "event_id")]
    _event_id: Option<IgnoredAny>,
    #[serde(rename = "correlation")]
    _correlation: Option<IgnoredAny>,
    #[serde(rename = "cause")]
    _cause: Option<IgnoredAny>,
    #[serde(rename = "depth")]
    _depth: Option<IgnoredAny>,
}

impl Context {
    pub(super) fn check_line(&self, text: &str) -> Result<Checked> {
        if !text.trim_ascii_start().starts_with('{') || !text.trim_ascii_end().ends_with('}') {
            let advice =
                "each line must be one whole JSON object; `jq -c` makes that of other JSON";
            return Err(Error::failed(advice));
        }
        // Only a bad line pays for an error that names its field.
        let line: Line = serde_json::from_str(text).or_else(|_| json::parse(text.as_bytes()))?;
        let source = self.sources.own(&line.aggregate).ok_or_else(|| {
            let known = Vec::from_iter(self.aggregates.iter().map(|it| it.name));
            Error::invalid(
                "aggregate",
                format!("there is no {:?}; this context has {known:?}", line.aggregate),
            )
        })?;
        let payload = line.payload(source)?;
        let (tenant, meta) = (line.tenant.unwrap_or_default(), line.meta.unwrap_or_default());
        check_text("id", &line.id, ID_BYTES).and(tenant.check()).and(meta.check())?;
        if self.is_single_tenant() && !tenant.is_default() {
            return Err(no_tenants());
        }
        let event = Recorded {
            offset: 0,
            origin: None,
            tenant,
            aggregate: line.aggregate,
            id: line.id,
            version: line.version.map_or(0, Into::into),
            event_id: EventId { run: 0, position: 0 },
            time: line.time,
            provenance: Provenance::new(
                None,
                line.traceparent.and_then(|it| it.parse().ok()),
                meta,
            ),
            payload,
            continues: false,
        };
        let mut derived = Imported::default();
        for (_, derive) in self.on_import.iter().filter(|it| it.0 == source.event) {
            source.each(&event, |event| guarded(|| derive(event, &mut derived)).flatten())?;
        }
        Ok(Checked { event, derived })
    }
}

impl Line<'_> {
    fn payload(&self, source: &Source) -> Result<Payload> {
        let (kind, latest) = (self.kind.as_str(), source.version_of(&self.kind));
        if latest == 1 && !source.types.contains(&kind) {
            let (aggregate, known) = (source.aggregate, source.types);
            return Err(Error::invalid(
                "type",
                format!("`{aggregate}` has no {kind:?}; it has {known:?}"),
            ));
        }
        // Two versions may have the same fields, and mean different things by them.
        let version = self.type_version.or((latest == 1).then_some(1)).ok_or_else(|| {
            Error::invalid(
                "type_version",
                format!("`{kind}` has had {latest} versions; say which this is"),
            )
        })?;
        let payload = Payload::from_parts(kind, version, self.data.get());
        check_size("the event", payload.json().len(), EVENT_BYTES)?;
        guarded(|| source.check(&payload)).flatten().map(|()| payload)
    }
}
