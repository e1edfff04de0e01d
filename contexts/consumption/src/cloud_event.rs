//! Usage as a CloudEvent 1.0 in JSON. `subject` is the customer, and `data` holds the fields.

use bailiwick::{Rejection, Timestamp};
use base64::prelude::{BASE64_STANDARD, Engine};
use serde::Deserialize;
use serde_json::value::RawValue;

use crate::intake::Entry;
use crate::usage::{Doubt, Fields, Text, Usage, malformed, quoted};

/// Extension attributes are allowed, and ignored.
#[derive(Default, Deserialize)]
#[serde(default)]
pub struct CloudEvent<'a> {
    pub specversion: Option<Text>,
    pub id: Option<Text>,
    pub source: Option<Text>,
    #[serde(rename = "type")]
    pub kind: Option<Text>,
    pub subject: Option<Text>,
    pub time: Option<Text>,
    #[serde(borrow)]
    pub data: Option<&'a RawValue>,
    pub data_base64: Option<String>,
}

/// Reads one event. One with no time gets that of its `arrival`, or is refused without it.
pub fn read(json: &str, arrival: Option<Timestamp>) -> Result<Entry, Rejection> {
    // A derived struct would also take an array, member by member.
    if !json.trim_start().starts_with('{') {
        return Err(malformed("a CloudEvent is a JSON object"));
    }
    let event: CloudEvent = serde_json::from_str(json)
        .map_err(|error| malformed(format!("this is not a CloudEvent: {error}")))?;
    event.entry(arrival)
}

impl CloudEvent<'_> {
    pub fn entry(self, arrival: Option<Timestamp>) -> Result<Entry, Rejection> {
        if required("specversion", self.specversion)? != "1.0" {
            return Err(malformed("the attribute `specversion` must be \"1.0\""));
        }
        let (time, doubt) = match (self.time, arrival) {
            (None, Some(now)) => (now, Some(Doubt::Arrival)),
            (time, _) => (instant(&required("time", time)?)?, None),
        };
        let fields = match (self.data, self.data_base64) {
            (None, None) => Fields::default(),
            (Some(data), None) => Fields::from_json(data.get()).map_err(in_data)?,
            (None, Some(encoded)) => {
                let json = BASE64_STANDARD.decode(encoded).ok().map(String::from_utf8);
                let json = json.and_then(Result::ok);
                let json = json.ok_or_else(|| malformed("`data_base64` must encode JSON"))?;
                Fields::from_json(&json).map_err(in_data)?
            }
            (Some(_), Some(_)) => return Err(malformed("give `data` or `data_base64`, not both")),
        };
        let (source, id) = (required("source", self.source)?, required("id", self.id)?);
        let usage = Usage { source, id, time, doubt, kind: required("type", self.kind)?, fields };
        Ok(Entry { customer: required("subject", self.subject)?, usage })
    }
}

fn required(attribute: &str, value: Option<Text>) -> Result<Text, Rejection> {
    let value = value.filter(|value| !value.is_empty());
    value.ok_or_else(|| malformed(format!("the attribute `{attribute}` is missing")))
}

fn instant(text: &str) -> Result<Timestamp, Rejection> {
    text.parse().map_err(|_| {
        malformed(format!("`time` is {}; write it like 2024-01-31T12:00:00Z", quoted(text)))
    })
}

fn in_data(refusal: Rejection) -> Rejection {
    malformed(format!("in `data`: {}", refusal.message))
}
