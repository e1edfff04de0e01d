//! `POST /commands…`

use std::time::Duration;

use axum::body::Body;
use axum::http::{HeaderMap, StatusCode, header};
use axum::response::{IntoResponse, Result as Answer};
use bstr::ByteSlice;
use serde_json::value::RawValue;

use super::extract::{Params, Segments, body_of};
use super::problem::Problem;
use super::wire::{BatchLine, Sending, write_outcome, write_reply};
use super::{JSON, NDJSON};
use crate::engine::command::{Expected, Origin, Pending};
use crate::engine::wiring::Session;
use crate::model::error::{Error, Result};
use crate::model::limits::BATCH_COMMANDS;
use crate::model::sender::Request;
use crate::model::{Text, json};

/// A command waits this long for room, and then its caller hears "busy".
const ADMISSION_TIMEOUT: Duration = Duration::from_secs(1);

pub(super) async fn single(
    session: Session,
    Segments((aggregate, id)): Segments<(Text, Text)>,
    Params(Sending { wait }): Params<Sending>,
    request: axum::extract::Request,
) -> Answer<impl IntoResponse> {
    let (parts, body) = request.into_parts();
    let body = body_of(JSON, &parts.headers, body).await?;
    let (key, key_alias) = idempotency_key(&parts.headers)?;
    let origin = Origin { expected: if_match(&parts.headers)?, key_alias, ..external() };
    let request = Request { key, ..Request::new(id, &body[..]) };
    let mut reply = submit(&session, &aggregate, request, origin).await?.await?;
    if wait.is_some() {
        session.runtime.0.workflows.wait(vec![&mut reply]).await;
    }
    let mut json = Vec::with_capacity(256);
    write_reply(&reply, b"{", &mut json);
    // Not an error, which a client would answer by sending the command again.
    let status = if reply.is_pending() { StatusCode::ACCEPTED } else { StatusCode::OK };
    Ok((status, [(header::CONTENT_TYPE, JSON)], json))
}

pub(super) async fn batch(
    session: Session,
    Params(Sending { wait }): Params<Sending>,
    headers: HeaderMap,
    body: Body,
) -> Answer<impl IntoResponse> {
    let body = body_of(NDJSON, &headers, body).await?;
    let lines = body.split_str("\n").filter(|line| !line.trim_ascii().is_empty());
    let lines: Vec<_> = lines.take(BATCH_COMMANDS + 1).collect();
    if lines.len() > BATCH_COMMANDS {
        let limit =
            format!("the batch is over the limit of {BATCH_COMMANDS} commands; send it in parts");
        return Err(Error::TooLarge(limit).into());
    }
    let mut submitted = Vec::with_capacity(lines.len());
    for line in lines {
        // After one command is refused as busy, refuse the rest, so that none overtakes it.
        let busy = matches!(submitted.last(), Some(Err(Error::Busy)));
        submitted.push(if busy { Err(Error::Busy) } else { submit_line(&session, line).await });
    }
    let mut out = Vec::with_capacity(body.len());
    let mut outcomes = Pending::all(submitted).await;
    if wait.is_some() {
        session.runtime.0.workflows.wait(outcomes.iter_mut().flatten().collect()).await;
    }
    outcomes.into_iter().for_each(|outcome| write_outcome(outcome, &mut out));
    Ok(([(header::CONTENT_TYPE, NDJSON)], out))
}

async fn submit_line(session: &Session, line: &[u8]) -> Result<Pending> {
    let BatchLine::<&RawValue> { aggregate, id, command, key, expected_version, meta } =
        json::parse(line)?;
    let request =
        Request { key, expected_version, meta, ..Request::new(id, command.get().as_bytes()) };
    submit(session, &aggregate, request, external()).await
}

async fn submit(
    session: &Session,
    aggregate: &str,
    request: Request<&[u8]>,
    origin: Origin,
) -> Result<Pending> {
    let request = Request { caller: Some(session.caller().clone()), ..request };
    session.runtime.0.directory.aggregate(aggregate)?.submit_json(request, origin).await
}

fn external() -> Origin {
    Origin { admission_timeout: Some(ADMISSION_TIMEOUT), ..Origin::default() }
}

/// The `Idempotency-Key` header, and its alias. The IETF draft puts the key in quotes, and most
/// clients do not. A quoted key's alias is its text with the quotes, which is what 0.1.0 stored.
pub(super) fn idempotency_key(headers: &HeaderMap) -> Result<(Option<Text>, Option<Text>)> {
    let Some(value) = headers.get("idempotency-key") else { return Ok((None, None)) };
    let text = Text::from_utf8(value.as_bytes());
    let text = text.map_err(|_| Error::invalid("Idempotency-Key", "must be UTF-8"))?;
    let item = text.starts_with('"').then(|| sfv::Parser::new(&*text).parse::<sfv::Item>().ok());
    Ok(match item.flatten().as_ref().and_then(|item| item.bare_item.as_string()) {
        Some(key) => (Some(key.as_str().into()), Some(text)),
        None => (Some(text), None),
    })
}

/// Parses `If-Match`, as in RFC 9110, 13.1.1. A weak tag matches nothing, and neither does a tag
/// that is not a version number.
fn if_match(headers: &HeaderMap) -> Result<Option<Expected>, Box<Problem>> {
    let lines = headers.get_all(header::IF_MATCH).iter().map(|it| it.to_str().unwrap_or_default());
    let tags = Vec::from_iter(lines.flat_map(|line| line.split(',')).map(str::trim));
    let versions = Box::<[u64]>::from_iter(tags.iter().flat_map(|it| it.trim_matches('"').parse()));
    let advice = "must be `*`, or versions in quotes, such as \"3\"";
    match tags[..] {
        [] => Ok(None),
        ["*"] => Ok(Some(Expected::Exists)),
        _ if !versions.is_empty() => Ok(Some(Expected::OneOf(versions))),
        _ if tags.iter().all(|tag| tag.ends_with('"')) => {
            Err(Box::new(Problem::new(412, "wrong-version", format!("If-Match {advice}"))))
        }
        _ => Err(Box::new(Error::invalid("If-Match", advice).into())),
    }
}
