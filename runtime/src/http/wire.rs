//! The JSON shapes that the server and the client share.

use itertools::Itertools;
use jiff::Timestamp;
use serde::{Deserialize, Deserializer, Serialize};
use serde_json::value::RawValue;

use super::problem::Problem;
use crate::engine::subscribe::upstream::Pull;
use crate::model::Text;
use crate::model::error::{Error, Result};
use crate::model::event::EventId;
use crate::model::meta::Meta;
use crate::model::payload::Payload;
use crate::model::query::Freshness;
use crate::model::sender::Reply;

/// A line of `POST /commands`.
#[derive(Serialize, Deserialize)]
pub(super) struct BatchLine<Command> {
    pub aggregate: Text,
    pub id: Text,
    pub command: Command,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub key: Option<Text>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub expected_version: Option<u64>,
    #[serde(default, skip_serializing_if = "Meta::is_empty")]
    pub meta: Meta,
}

/// The query of `POST /commands…`.
#[derive(Serialize, Deserialize)]
pub(super) struct Sending {
    pub wait: Option<WaitFor>,
}

#[derive(Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub(super) enum WaitFor {
    Workflows,
}

/// Appends a command's outcome as a batch has it: a reply or a problem, with its status.
pub(super) fn write_outcome(outcome: Result<Reply>, out: &mut Vec<u8>) {
    match outcome {
        Ok(reply) if reply.is_pending => write_reply(&reply, b"{\"status\":202,", out),
        Ok(reply) => write_reply(&reply, b"{\"status\":200,", out),
        Err(error) => write(&Problem::from(error), out),
    }
    out.push(b'\n');
}

/// Written by hand so that the events' JSON is copied, not parsed.
pub(crate) fn write_reply(reply: &Reply, opening: &[u8], out: &mut Vec<u8>) {
    let field = |name: &[u8], number: u64, out: &mut Vec<u8>| {
        out.extend_from_slice(name);
        write(&number, out);
    };
    out.extend_from_slice(opening);
    field(b"\"position\":", reply.position, out);
    field(b",\"version\":", reply.version, out);
    out.extend_from_slice(b",\"events\":[");
    for (number, event) in reply.events.iter().enumerate() {
        let separator = if number == 0 { "" } else { "," };
        for part in [separator, "{\"type\":\"", event.kind(), "\",\"data\":", event.data(), "}"] {
            out.extend_from_slice(part.as_bytes());
        }
    }
    out.extend_from_slice(b"],\"notes\":");
    write(&reply.notes, out);
    if let Some(json) = &reply.value {
        out.extend_from_slice(b",\"reply\":");
        out.extend_from_slice(json.as_bytes());
    }
    if let others @ 1.. = reply.other_events {
        field(b",\"other_events\":", others, out);
    }
    if reply.is_pending {
        out.extend_from_slice(b",\"pending\":true");
    }
    out.push(b'}');
}

pub(super) fn read_outcome(line: &[u8]) -> serde_json::Result<Result<Reply>> {
    #[derive(Deserialize)]
    struct Accepted<'a> {
        position: u64,
        version: u64,
        #[serde(borrow)]
        events: Vec<Emitted<'a>>,
        notes: Vec<String>,
        #[serde(borrow, default, deserialize_with = "even_null")]
        reply: Option<&'a RawValue>,
        #[serde(default)]
        other_events: u64,
        #[serde(default)]
        pending: bool,
    }
    fn even_null<'a, D: Deserializer<'a>>(input: D) -> Result<Option<&'a RawValue>, D::Error> {
        Deserialize::deserialize(input).map(Some)
    }
    #[derive(Deserialize)]
    struct Emitted<'a> {
        r#type: &'a str,
        #[serde(borrow)]
        data: &'a RawValue,
    }
    match serde_json::from_slice(line) {
        Ok(Accepted { position, version, events, notes, reply, other_events, pending }) => {
            let (value, committed) =
                (reply.map(|it| it.get().into()), events.len() as u64 + other_events);
            let events =
                events.iter().map(|event| Payload::from_parts(event.r#type, 1, event.data.get()));
            Ok(Ok(Reply {
                position,
                version,
                notes,
                events: events.collect(),
                value,
                committed,
                other_events,
                is_pending: pending,
            }))
        }
        Err(_) => serde_json::from_slice::<Problem>(line).map(|problem| Err(Error::from(problem))),
    }
}

pub(super) fn write(value: &impl Serialize, out: &mut Vec<u8>) {
    serde_json::to_writer(out, value).expect("the runtime's own types are valid JSON");
}

/// The query parameters that make a read wait for its view.
#[derive(Default, Serialize, Deserialize)]
#[serde(default)]
pub(super) struct Wait {
    min_position: Option<u64>,
    latest: bool,
}

impl From<Wait> for Freshness {
    fn from(wait: Wait) -> Self {
        match wait.min_position {
            Some(position) => Self::Position(position),
            None if wait.latest => Self::Latest,
            None => Self::Any,
        }
    }
}

impl From<Freshness> for Wait {
    fn from(freshness: Freshness) -> Self {
        match freshness {
            Freshness::Position(position) => Self { min_position: Some(position), latest: false },
            other => Self { min_position: None, latest: other == Freshness::Latest },
        }
    }
}

/// The query of `GET /views/{view}`, but for `within` and `with`, which can be repeated.
#[derive(Default, Serialize, Deserialize)]
#[serde(default)]
pub(super) struct Bounds {
    pub index: Option<String>,
    pub prefix: Option<String>,
    pub from: Option<String>,
    pub to: Option<String>,
    pub value: Option<String>,
    pub after: Option<String>,
    pub limit: Option<usize>,
    pub reverse: bool,
    pub count: bool,
}

/// The query of `GET /feed`.
#[derive(Serialize, Deserialize)]
pub(super) struct FeedQuery {
    context: String,
    after: Option<EventId>,
    /// Each as `aggregate/Type:version`, separated by commas.
    types: String,
    #[serde(default)]
    wait: bool,
    follower: Option<String>,
    #[serde(default)]
    erased: i64,
}

impl From<Pull> for FeedQuery {
    fn from(Pull { context, after, types, wait, follower, erased }: Pull) -> Self {
        let types = types.iter().map(|(name, version)| format!("{name}:{version}")).join(",");
        Self { context, after, types, wait, follower, erased }
    }
}

impl TryFrom<FeedQuery> for Pull {
    type Error = Error;

    fn try_from(
        FeedQuery { context, after, types, wait, follower, erased }: FeedQuery,
    ) -> Result<Self> {
        let parse = |one: &str| {
            one.rsplit_once(':').and_then(|(name, n)| Some((name.into(), n.parse().ok()?)))
        };
        let types = types.split(',').map(parse).collect::<Option<_>>();
        let types =
            types.ok_or_else(|| Error::invalid("types", "must look like account/Opened:1"))?;
        Ok(Self { context, after, types, wait, follower, erased })
    }
}

/// The body of `POST /clock`.
#[derive(Serialize, Deserialize)]
pub(super) struct MoveClock {
    pub now: Timestamp,
}

/// The body of `POST /replays/{relay}`.
#[derive(Serialize, Deserialize)]
pub(super) struct Replay {
    pub after: u64,
}

/// A page of a list.
#[derive(Serialize, Deserialize)]
pub(super) struct Listing<T, Cursor> {
    pub items: Vec<T>,
    pub next: Option<Cursor>,
}

/// The query for a page of a list.
#[derive(Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub(super) struct Paging<Cursor> {
    pub after: Option<Cursor>,
    pub limit: Option<usize>,
}
