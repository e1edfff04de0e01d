//! Errors as RFC 9457 problem documents, and back.

use axum::http::{HeaderValue, StatusCode, header};
use axum::response::{IntoResponse, Response};
use serde::{Deserialize, Serialize};
use serde_json::Value;

use crate::model::error::{Error, Rejection};

pub(super) const POSITION_AHEAD: &str = "position-ahead-of-log";

#[derive(Debug, Default, Serialize, Deserialize)]
pub(super) struct Problem {
    pub status: u16,
    pub title: String,
    pub code: String,
    pub detail: String,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    field: Option<String>,
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    notes: Vec<String>,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    reply: Option<Value>,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    expected_version: Option<u64>,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    version: Option<u64>,
}

impl Problem {
    pub fn new(status: u16, code: &str, detail: impl ToString) -> Self {
        let title = StatusCode::from_u16(status).ok().and_then(|status| status.canonical_reason());
        let title = title.unwrap_or_default().into();
        Self { status, title, code: code.into(), detail: detail.to_string(), ..Self::default() }
    }
}

impl From<Error> for Problem {
    fn from(error: Error) -> Self {
        let (status, code) = match &error {
            Error::Rejected(rejection) => (409, rejection.code.as_str()),
            Error::WrongVersion { .. } => (412, "wrong-version"),
            Error::KeyReused => (422, "key-reused"),
            Error::Invalid { .. } => (400, "invalid"),
            Error::TooLarge(_) => (413, "too-large"),
            Error::NotFound(_) => (404, "not-found"),
            Error::Forbidden(_) => (403, "forbidden"),
            Error::Busy => (503, "busy"),
            Error::Unavailable(_) => (503, "unavailable"),
            Error::ViewBehind(_) => (503, "view-behind"),
            // Not 503, which clients retry blindly: without a key that could apply it twice.
            Error::OutcomeUnknown(_) => (500, "outcome-unknown"),
            Error::Diverged(_) => (410, "diverged"),
            Error::Failed(_) | Error::Permanent(_) | Error::Setup(_) => (500, "failed"),
            Error::Damaged(_) => (500, "damaged"),
        };
        let problem = Self::new(status, code, &error);
        match error {
            Error::Rejected(Rejection { message, notes, value, .. }) => {
                let reply = value.and_then(|json| json.parse().ok());
                Self { detail: message, notes, reply, ..problem }
            }
            Error::Invalid { field, .. } => Self { field: Some(field), ..problem },
            Error::WrongVersion { expected, actual } => {
                Self { expected_version: Some(expected), version: Some(actual), ..problem }
            }
            _ => problem,
        }
    }
}

impl From<Problem> for Error {
    fn from(problem: Problem) -> Self {
        let Problem {
            status, code, detail, field, notes, reply, expected_version, version, ..
        } = problem;
        match (status, code.as_str()) {
            (409, POSITION_AHEAD) => Self::ViewBehind(detail),
            (409, _) => {
                let value = reply.map(|value| value.to_string().into());
                Rejection { code, message: detail, notes, value }.into()
            }
            (412, _) => Self::WrongVersion {
                expected: expected_version.unwrap_or_default(),
                actual: version.unwrap_or_default(),
            },
            (422, _) => Self::KeyReused,
            (400 | 415, _) => {
                let field = field.unwrap_or("body".into());
                let message = detail.strip_prefix(&format!("{field}: ")).unwrap_or(&detail).into();
                Self::Invalid { field, message }
            }
            (413, _) => Self::TooLarge(detail),
            (404, _) => Self::NotFound(detail),
            (401 | 403, _) => Self::Forbidden(detail),
            (410, _) => Self::Diverged(detail),
            (_, "busy") => Self::Busy,
            (_, "view-behind") => Self::ViewBehind(detail),
            (408 | 503, _) => Self::Unavailable(detail),
            (_, "outcome-unknown") => {
                let cause = detail.trim_start_matches("outcome unknown: ");
                Self::OutcomeUnknown(cause.rsplit_once("; ").map_or(cause, |parts| parts.0).into())
            }
            (_, "damaged") => Self::Damaged(detail),
            _ => Self::Failed(detail),
        }
    }
}

impl IntoResponse for Problem {
    fn into_response(self) -> Response {
        if self.status == 500 {
            tracing::error!("a request failed: {}", self.detail);
        }
        let status = StatusCode::from_u16(self.status).unwrap_or(StatusCode::INTERNAL_SERVER_ERROR);
        let mut response = (status, axum::Json(self)).into_response();
        let mut set =
            |name, value| response.headers_mut().insert(name, HeaderValue::from_static(value));
        set(header::CONTENT_TYPE, "application/problem+json");
        match status {
            StatusCode::SERVICE_UNAVAILABLE => set(header::RETRY_AFTER, "1"),
            StatusCode::UNAUTHORIZED => set(header::WWW_AUTHENTICATE, "Bearer"),
            _ => None,
        };
        response
    }
}

impl IntoResponse for Error {
    fn into_response(self) -> Response {
        Problem::from(self).into_response()
    }
}
