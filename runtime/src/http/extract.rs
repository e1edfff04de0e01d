//! Extractors whose refusals are problem documents that name the field.

use axum::body::Bytes;
use axum::extract::{FromRequest, FromRequestParts, Path, Request};
use axum::http::request::Parts;
use axum::http::{HeaderMap, header};
use axum::response::{IntoResponse, Response};
use serde::Serialize;
use serde::de::DeserializeOwned;

use super::JSON;
use super::problem::Problem;
use crate::engine::wiring::Session;
use crate::model::error::{Error, Result};
use crate::model::json;

/// The parameters in a route's path.
pub struct Segments<T>(pub T);

impl<T: DeserializeOwned + Send, S: Sync + Send> FromRequestParts<S> for Segments<T> {
    type Rejection = Error;

    async fn from_request_parts(parts: &mut Parts, state: &S) -> Result<Self> {
        let path = Path::from_request_parts(parts, state).await;
        path.map(|Path(segments)| Self(segments))
            .map_err(|refusal| Error::invalid("path", refusal.body_text()))
    }
}

/// The query string. A parameter with no value counts as absent.
pub struct Params<T>(pub T);

impl<T: DeserializeOwned, S: Sync> FromRequestParts<S> for Params<T> {
    type Rejection = Error;

    async fn from_request_parts(parts: &mut Parts, _: &S) -> Result<Self> {
        let pairs = parts.uri.query().unwrap_or_default().split('&');
        let given: Vec<_> =
            pairs.filter(|pair| !matches!(pair.split_once('='), Some((_, "")))).collect();
        let query = given.join("&");
        let input = serde_urlencoded::Deserializer::new(form_urlencoded::parse(query.as_bytes()));
        let parsed = serde_path_to_error::deserialize(input);
        parsed.map(Self).map_err(|error| Error::invalid(error.path().to_string(), error.inner()))
    }
}

/// A JSON body, of a request or a response.
pub struct Json<T>(pub T);

impl<T: DeserializeOwned, S: Sync + Send> FromRequest<S> for Json<T> {
    type Rejection = Response;

    async fn from_request(request: Request, _: &S) -> Result<Self, Response> {
        let (parts, body) = request.into_parts();
        let body =
            body_of(JSON, &parts.headers, body).await.map_err(|problem| problem.into_response())?;
        json::parse(&body).map(Self).map_err(Error::into_response)
    }
}

impl<T: Serialize> IntoResponse for Json<T> {
    fn into_response(self) -> Response {
        axum::Json(self.0).into_response()
    }
}

/// The body, which must be of `media_type`. A web page cannot send these types unasked.
pub(super) async fn body_of(
    media_type: &str,
    headers: &HeaderMap,
    body: axum::body::Body,
) -> Result<Bytes, Box<Problem>> {
    let declared = headers.get(header::CONTENT_TYPE).and_then(|value| value.to_str().ok());
    let declared = declared.and_then(|value| value.split(';').next()).unwrap_or_default();
    if !declared.trim().eq_ignore_ascii_case(media_type) {
        let detail = format!("send the body with `Content-Type: {media_type}`");
        return Err(Box::new(Problem::new(415, "unsupported-media-type", detail)));
    }
    let bytes = axum::body::to_bytes(body, usize::MAX).await;
    let bytes = bytes.map_err(|error| Box::new(Error::invalid("body", error).into()))?;
    let byte_order_mark = "\u{feff}".as_bytes();
    Ok(if bytes.starts_with(byte_order_mark) {
        bytes.slice(byte_order_mark.len()..)
    } else {
        bytes
    })
}

impl IntoResponse for Box<Problem> {
    fn into_response(self) -> Response {
        (*self).into_response()
    }
}

/// The caller's session. A public route has none.
impl<S: Sync> FromRequestParts<S> for Session {
    type Rejection = Error;

    async fn from_request_parts(parts: &mut Parts, _: &S) -> Result<Self> {
        let advice = "a public route has no `Session`; add it with `user_routes`";
        parts.extensions.get().cloned().ok_or_else(|| Error::Setup(advice.into()))
    }
}
