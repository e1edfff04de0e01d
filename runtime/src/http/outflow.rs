//! Bounds the memory that responses hold while their clients read them.

use std::sync::Arc;

use axum::body::{Body, Bytes, HttpBody};
use axum::http::Method;
use axum::response::{IntoResponse, Response};
use http_body_util::BodyExt;
use tokio::sync::{OwnedSemaphorePermit, Semaphore};

use crate::model::error::Error;

/// Bytes in all the responses being sent.
const ALL_RESPONSES_BYTES: usize = 128 << 20;
/// A response this small needs no share of that: a socket takes it at once.
const SMALL_BYTES: u64 = 32 << 10;
/// Live feeds and backups. Each holds up to a page of events.
const MOST_STREAMS: usize = 128;

pub(super) struct Outflow {
    bytes: Arc<Semaphore>,
    streams: Arc<Semaphore>,
}

impl Default for Outflow {
    fn default() -> Self {
        let [bytes, streams] =
            [ALL_RESPONSES_BYTES, MOST_STREAMS].map(Semaphore::new).map(Arc::new);
        Self { bytes, streams }
    }
}

impl Outflow {
    /// Gives `response` a share until it has been sent. Without room, a read hears "busy", and a
    /// write, which has happened and must be answered, waits.
    pub async fn admit(&self, method: &Method, response: Response) -> Response {
        let (room, wanted) = match response.body().size_hint().exact() {
            Some(..SMALL_BYTES) => return response,
            Some(bytes) => (self.bytes.clone(), bytes.min(ALL_RESPONSES_BYTES as u64) as u32),
            None => (self.streams.clone(), 1),
        };
        let share = match method.is_safe() {
            true => room.try_acquire_many_owned(wanted).ok(),
            false => room.acquire_many_owned(wanted).await.ok(),
        };
        let Some(share) = share.map(Arc::new) else { return Error::Busy.into_response() };
        // The server drops a body before its last chunk has left, so each chunk holds the share.
        let hold = move |bytes| Bytes::from_owner(Chunk { bytes, _share: share.clone() });
        response.map(|body| Body::new(body.map_frame(move |frame| frame.map_data(&hold))))
    }
}

struct Chunk {
    bytes: Bytes,
    _share: Arc<OwnedSemaphorePermit>,
}

impl AsRef<[u8]> for Chunk {
    fn as_ref(&self) -> &[u8] {
        &self.bytes
    }
}
