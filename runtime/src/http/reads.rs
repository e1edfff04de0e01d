//! Streams, states and the event feed.

use axum::extract::State;
use axum::http::{HeaderMap, header};
use axum::response::sse::Event;
use axum::response::{IntoResponse, Response};
use futures_util::StreamExt;
use serde::Deserialize;

use super::extract::{Json, Params, Segments};
use super::wire::{self, FeedQuery, Listing, Paging};
use super::{JSON, NDJSON, live};
use crate::engine::subscribe::original::{Original, Tail};
use crate::engine::subscribe::replacements::RedactedSince;
use crate::engine::wiring::{EventFilter, Runtime, Session};
use crate::model::Text;
use crate::model::caller::Caller;
use crate::model::error::{Error, Result};
use crate::model::limits::PAGE_ITEMS;
use crate::model::moment::Moment;
use crate::model::query::{Freshness, Query, ViewPort, Wanted};
use crate::model::scan::Scan;

const EVENTS_A_PAGE: usize = 1000;

pub(super) async fn stream(
    State(runtime): State<Runtime>,
    Segments((aggregate, id)): Segments<(Text, Text)>,
    Params(Paging { after, limit }): Params<Paging<u64>>,
) -> Result<impl IntoResponse> {
    let items = runtime
        .stream_of(&aggregate, &id, after.unwrap_or(0), limit.unwrap_or(EVENTS_A_PAGE))
        .await?;
    let mut next = items.last().map(|last| last.version());
    if let Some(version) = next
        && runtime.stream_of(&aggregate, &id, version, 1).await?.is_empty()
    {
        next = None;
    }
    Ok(Json(Listing { items, next }))
}

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
pub(super) struct At {
    at: Option<String>,
}

impl At {
    fn moment(&self) -> Result<Option<Moment>> {
        self.at.as_deref().map(str::parse).transpose()
    }
}

pub(super) async fn fold(
    State(runtime): State<Runtime>,
    Segments((aggregate, id, view)): Segments<(Text, Text, Text)>,
    Params(at): Params<At>,
) -> Result<impl IntoResponse> {
    let rows =
        runtime.fold_into(&view, &aggregate, &id, at.moment()?.unwrap_or(Moment::NOW)).await?;
    let wanted = Wanted::Page(Scan::all().limit(PAGE_ITEMS).into());
    let page = rows.read(Query { wanted, wait: Freshness::Any, caller: None }).await?;
    Ok(([(header::CONTENT_TYPE, JSON)], page.unwrap_or_default()))
}

pub(super) async fn state(
    State(runtime): State<Runtime>,
    Segments((aggregate, id)): Segments<(Text, Text)>,
    Params(at): Params<At>,
) -> Result<impl IntoResponse> {
    match runtime.state_json(&aggregate, &id, at.moment()?).await? {
        (0, _) => Err(Error::NotFound(format!("{aggregate} {id:?} has no events"))),
        (version, state) => {
            let headers =
                [(header::CONTENT_TYPE, JSON.into()), (header::ETAG, format!("\"{version}\""))];
            Ok((headers, format!("{{\"version\":{version},\"state\":{state}}}")))
        }
    }
}

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
pub(super) struct EventQuery {
    after: Option<String>,
    limit: Option<usize>,
    aggregate: Option<Text>,
    id: Option<Text>,
    r#type: Option<Text>,
}

pub(super) async fn events(
    session: Session,
    Params(EventQuery { after, limit, aggregate, id, r#type }): Params<EventQuery>,
    headers: HeaderMap,
) -> Result<Response> {
    let (runtime, after) = (&session.runtime, after.as_deref().unwrap_or("0"));
    let filter = EventFilter { aggregate, id, kind: r#type, ..EventFilter::visible() };
    if live::is_asked_for(&headers) {
        let position = match headers.get("last-event-id") {
            Some(id) => resolve(runtime, "Last-Event-ID", id.to_str().unwrap_or_default()).await?,
            None => resolve(runtime, "after", after).await?,
        };
        let events = runtime.follow_where(filter, position).map(|event| {
            let event = event?;
            Event::default()
                .id(event.event_id().to_string())
                .json_data(&event)
                .map_err(Error::failed)
        });
        return Ok(live::respond(events.take_until(Caller::expiry(Some(session.caller())))));
    }
    let (position, mut lines) = (resolve(runtime, "after", after).await?, Vec::new());
    for event in runtime.events_where(filter, position, limit.unwrap_or(EVENTS_A_PAGE)).await? {
        wire::write(&event, &mut lines);
        lines.push(b'\n');
    }
    Ok(([(header::CONTENT_TYPE, NDJSON)], lines).into_response())
}

/// The position that `cursor` names, as a number or as an event's id, if the log has it.
async fn resolve(runtime: &Runtime, field: &str, cursor: &str) -> Result<u64> {
    match (cursor.parse(), cursor.parse()) {
        (Ok(position), _) => runtime.check_position(position).await.map(|()| position),
        (_, Ok(event)) => runtime.position_of(event).await,
        _ => Err(Error::invalid(field, "must be an event's id or a position")),
    }
}

pub(super) async fn feed(
    State(runtime): State<Runtime>,
    Params(query): Params<FeedQuery>,
) -> Result<impl IntoResponse> {
    Ok(Json(runtime.feed().pull(query.try_into()?).await?))
}

pub(super) async fn replacements(
    State(runtime): State<Runtime>,
    Params(wanted): Params<RedactedSince>,
) -> Result<impl IntoResponse> {
    Ok(Json(runtime.feed().replacements(wanted).await?))
}

pub(super) async fn tail(
    State(runtime): State<Runtime>,
    Params(tail): Params<Tail>,
) -> Result<impl IntoResponse> {
    Ok(Json(Original::from(&runtime).0.tail(tail).await?))
}
