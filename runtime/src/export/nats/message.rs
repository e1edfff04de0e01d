//! An event as a CloudEvent.

use async_nats::jetstream::message::PublishMessage;
use jiff::Timestamp;
use serde::Serialize;
use serde_json::value::RawValue;

use crate::model::error::Result;
use crate::model::json;
use crate::model::recorded::Recorded;

pub(super) struct Message {
    pub subject: String,
    pub id: String,
    pub content: PublishMessage,
}

#[derive(Serialize)]
struct CloudEvent<'a> {
    specversion: &'static str,
    id: String,
    source: String,
    r#type: String,
    subject: &'a str,
    time: Timestamp,
    datacontenttype: &'static str,
    data: &'a RawValue,
    /// The position, as text that sorts. An integer here could have only 32 bits.
    sequence: String,
    streamversion: String,
    typeversion: u32,
    #[serde(skip_serializing_if = "Option::is_none")]
    traceparent: Option<String>,
    #[serde(skip_serializing_if = "Option::is_none")]
    tenant: Option<&'a str>,
    /// JSON as text, because an attribute cannot be a map.
    #[serde(skip_serializing_if = "Option::is_none")]
    meta: Option<String>,
}

impl Message {
    pub fn new(context: &str, event: &Recorded, replays: u32) -> Result<Self> {
        let source = event.origin.as_deref().unwrap_or(context);
        let meta = Some(event.provenance.meta()).filter(|meta| !meta.is_empty());
        let cloud_event = CloudEvent {
            specversion: "1.0",
            id: event.identity(),
            source: format!("/{source}"),
            r#type: format!("{source}.{}.{}", event.aggregate(), event.kind()),
            subject: event.id(),
            time: event.time(),
            datacontenttype: "application/json",
            data: json::read(event.data().as_bytes())?,
            sequence: format!("{:020}", event.position()),
            streamversion: event.version().to_string(),
            typeversion: event.type_version(),
            traceparent: event.trace_onward().map(|trace| trace.to_string()),
            tenant: event.tenant(),
            meta: meta.map(json::write).transpose()?,
        };
        let id = match replays {
            0 => event.identity(),
            _ => format!("{}/{replays}", event.identity()),
        };
        let content = PublishMessage::build()
            .message_id(&id)
            .header("content-type", "application/cloudevents+json")
            .payload(json::write(&cloud_event)?.into());
        let token = event.kind().replace(|it: char| it.is_whitespace() || ".*>".contains(it), "_");
        Ok(Self { subject: format!("{context}.{}.{token}", event.aggregate()), id, content })
    }
}
