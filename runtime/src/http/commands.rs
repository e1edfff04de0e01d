//! `POST /commands…`

use std::time::Duration;

use axum::body::Body;
use axum::extract::State;
use axum::http::{HeaderMap, header};
use axum::response::{IntoResponse, Result as Answer};
use serde_json::value::RawValue;

use super::extract::{Segments, body_of};
use super::wire::{BatchLine, write_outcome, write_reply};
use super::{JSON, NDJSON};
use crate::engine::Pending;
use crate::engine::runtime::Runtime;
use crate::model::error::{Error, Result};
use crate::model::limits::BATCH_COMMANDS;
use crate::model::sender::Request;
use crate::model::{Text, json};

/// How long a command waits for room before its caller hears "busy".
const PATIENCE: Duration = Duration::from_secs(1);

pub(super) async fn single(
    State(runtime): State<Runtime>,
    Segments((aggregate, id)): Segments<(Text, Text)>,
    request: axum::extract::Request,
) -> Answer<impl IntoResponse> {
    let (parts, body) = request.into_parts();
    let body = body_of(JSON, &parts.headers, body).await?;
    let (key, expected_version) =
        (idempotency_key(&parts.headers)?, expected_version(&parts.headers)?);
    let request = Request { id, command: &body[..], key, expected_version };
    let reply = runtime.submit_json(&aggregate, request, PATIENCE).await?.await?;
    let mut json = Vec::with_capacity(256);
    write_reply(&reply, b"{", &mut json);
    Ok(([(header::CONTENT_TYPE, JSON)], json))
}

pub(super) async fn batch(
    State(runtime): State<Runtime>,
    headers: HeaderMap,
    body: Body,
) -> Answer<impl IntoResponse> {
    let body = body_of(NDJSON, &headers, body).await?;
    let lines = body.split(|byte| *byte == b'\n').filter(|line| !line.trim_ascii().is_empty());
    let lines: Vec<_> = lines.take(BATCH_COMMANDS + 1).collect();
    if lines.len() > BATCH_COMMANDS {
        let limit =
            format!("the batch is over the limit of {BATCH_COMMANDS} commands; send it in parts");
        return Err(Error::TooLarge(limit).into());
    }
    let mut submitted = Vec::with_capacity(lines.len());
    for line in lines {
        // Once one is turned away, so are the rest: none may overtake it.
        let busy = matches!(submitted.last(), Some(Err(Error::Busy)));
        submitted.push(if busy { Err(Error::Busy) } else { submit_line(&runtime, line).await });
    }
    let mut out = Vec::with_capacity(body.len());
    Pending::all(submitted).await.into_iter().for_each(|outcome| write_outcome(outcome, &mut out));
    Ok(([(header::CONTENT_TYPE, NDJSON)], out))
}

async fn submit_line(runtime: &Runtime, line: &[u8]) -> Result<Pending> {
    let BatchLine::<&RawValue> { aggregate, id, command, key, expected_version } =
        json::parse(line)?;
    let request = Request { id, command: command.get().as_bytes(), key, expected_version };
    runtime.submit_json(&aggregate, request, PATIENCE).await
}

fn idempotency_key(headers: &HeaderMap) -> Result<Option<Text>> {
    let key = headers.get("idempotency-key").map(|key| Text::from_utf8(key.as_bytes()));
    key.transpose().map_err(|_| Error::invalid("Idempotency-Key", "must be UTF-8"))
}

fn expected_version(headers: &HeaderMap) -> Result<Option<u64>> {
    let Some(value) = headers.get(header::IF_MATCH) else { return Ok(None) };
    let version = value.to_str().ok().and_then(|text| text.trim().trim_matches('"').parse().ok());
    version
        .map(Some)
        .ok_or_else(|| Error::invalid("If-Match", "must be a version in quotes, such as \"3\""))
}
