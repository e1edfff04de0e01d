//! `POST /usage`: the HTTP binding of CloudEvents 1.0, in its three modes.

use bailiwick::http::Json;
use bailiwick::http::axum::Router;
use bailiwick::http::axum::body::Bytes;
use bailiwick::http::axum::extract::State;
use bailiwick::http::axum::http::{HeaderMap, StatusCode, header};
use bailiwick::http::axum::response::{IntoResponse, Response};
use bailiwick::http::axum::routing::post;
use bailiwick::{Error, Needs, Rejection, Result, Runtime, Timestamp, limits};
use percent_encoding::percent_decode_str;
use serde_json::json;
use serde_json::value::RawValue;

use crate::account::Refusal;
use crate::cloud_event::{self, CloudEvent};
use crate::intake::{Delivery, Entry, Intake, Receipt};
use crate::usage::{Text, malformed};

/// The routes that consumption adds to those of every context.
pub fn routes(runtime: &Runtime) -> Result<Router> {
    let state = (runtime.clone(), Intake::resolve(runtime)?);
    Ok(Router::new().route("/usage", post(receive)).with_state(state))
}

async fn receive(
    State((runtime, intake)): State<(Runtime, Intake)>,
    headers: HeaderMap,
    body: Bytes,
) -> Result<Response> {
    let body = str::from_utf8(&body).map_err(|_| Error::invalid("body", "must be UTF-8"));
    let media_type = headers.get(header::CONTENT_TYPE).and_then(|value| value.to_str().ok());
    let media_type = media_type.and_then(|value| value.split(';').next()).unwrap_or_default();
    let (body, now) = (body.map(|text| text.trim_start_matches('\u{feff}')), runtime.now());
    let delivery = match media_type.trim().to_ascii_lowercase().as_str() {
        "application/cloudevents+json" => {
            Delivery::from_iter([cloud_event::read(body?, Some(now))])
        }
        "application/cloudevents-batch+json" => batch(body?, now)?,
        other if !other.starts_with("application/cloudevents") && has_attributes(&headers) => {
            Delivery::from_iter([binary(&headers, body?, now)])
        }
        _ => {
            let detail = "send application/cloudevents+json, application/cloudevents-batch+json, \
                          or JSON data with its attributes in `ce-` headers";
            let members = json!({ "code": "unsupported-media-type", "detail": detail });
            return Ok(problem(StatusCode::UNSUPPORTED_MEDIA_TYPE, members));
        }
    };
    Ok(reply(intake.record(delivery).await?))
}

fn batch(body: &str, now: Timestamp) -> Result<Delivery> {
    let events: Vec<&RawValue> = serde_json::from_str(body)
        .map_err(|error| Error::invalid("body", format!("must be an array of events: {error}")))?;
    if events.len() > limits::BATCH_COMMANDS {
        let most = limits::BATCH_COMMANDS;
        return Err(Error::TooLarge(format!("a batch may have {most} events; send it in parts")));
    }
    Ok(events.iter().map(|event| cloud_event::read(event.get(), Some(now))).collect())
}

fn has_attributes(headers: &HeaderMap) -> bool {
    headers.keys().any(|name| name.as_str().starts_with("ce-"))
}

fn binary(headers: &HeaderMap, body: &str, now: Timestamp) -> Result<Entry, Rejection> {
    let attribute = |name: &str| -> Result<Option<Text>, Rejection> {
        let Some(value) = headers.get(format!("ce-{name}")) else { return Ok(None) };
        let decoded = str::from_utf8(value.as_bytes()).ok().and_then(header_text);
        decoded.map(Some).ok_or_else(|| malformed(format!("the header `ce-{name}` is not UTF-8")))
    };
    let data = Some(body).filter(|body| !body.trim().is_empty()).map(serde_json::from_str);
    let event = CloudEvent {
        specversion: attribute("specversion")?,
        id: attribute("id")?,
        source: attribute("source")?,
        kind: attribute("type")?,
        subject: attribute("subject")?,
        time: attribute("time")?,
        data: data
            .transpose()
            .map_err(|error| malformed(format!("the body is not JSON: {error}")))?,
        data_base64: None,
    };
    event.entry(Some(now))
}

/// The binding has a value unquoted first, and then percent-decoded.
fn header_text(value: &str) -> Option<Text> {
    let (mut plain, mut rest, mut in_quotes) = (String::new(), value.chars(), false);
    while let Some(next) = rest.next() {
        match next {
            '"' => in_quotes = !in_quotes,
            '\\' if in_quotes => plain.extend(rest.next()),
            other => plain.push(other),
        }
    }
    percent_decode_str(&plain).decode_utf8().ok().map(Text::from)
}

fn reply(Receipt { counts, refused }: Receipt) -> Response {
    let Some(first) = refused.first() else { return Json(counts).into_response() };
    let status = match first.cause.code.as_str() {
        "malformed" => StatusCode::BAD_REQUEST,
        _ => StatusCode::CONFLICT,
    };
    let describe = |Refusal { number, cause }: &Refusal| json!({ "event": number, "code": cause.code, "detail": cause.message });
    let members = json!({
        "code": first.cause.code,
        "detail": format!("event {}: {}", first.number, first.cause.message),
        "new": counts.new,
        "known": counts.known,
        "refused": Vec::from_iter(refused.iter().map(describe)),
    });
    problem(status, members)
}

fn problem(status: StatusCode, mut members: serde_json::Value) -> Response {
    members["status"] = status.as_u16().into();
    members["title"] = status.canonical_reason().into();
    (status, [(header::CONTENT_TYPE, "application/problem+json")], Json(members)).into_response()
}
