//! Bounds the memory that responses hold while their clients read them.

use std::sync::Arc;

use axum::body::{Body, Bytes, HttpBody};
use axum::http::{Method, header};
use axum::response::{IntoResponse, Response};
use futures_util::StreamExt;
use http_body_util::BodyExt;
use tokio::sync::{OwnedSemaphorePermit, Semaphore};

use super::EVENT_STREAM;
use crate::model::error::Error;

/// Bytes in all the responses being sent.
const ALL_RESPONSES_BYTES: usize = 128 << 20;
/// A response this small needs no share of that: a socket takes it at once.
const SMALL_BYTES: usize = 32 << 10;
/// A streamed response holds up to a page. Live feeds never end, so each kind has its own limit.
const MOST_FEEDS: usize = 128;
const MOST_DOWNLOADS: usize = 128;
const MOST_BACKUPS: usize = 8;
/// The bytes in responses to operators, which readers of data cannot use up.
const OPERATORS_BYTES: usize = 32 << 20;

pub(super) struct Outflow {
    bytes: Arc<Semaphore>,
    operators_bytes: Arc<Semaphore>,
    feeds: Arc<Semaphore>,
    watches: Arc<Semaphore>,
    downloads: Arc<Semaphore>,
    backups: Arc<Semaphore>,
}

/// Marks a feed that holds nothing between its chunks, so that there can be many.
#[derive(Clone)]
pub(super) struct Watch;

impl Outflow {
    /// Watches may take three quarters of the server's `connections`.
    pub fn new(connections: usize) -> Self {
        let room = |size| Arc::new(Semaphore::new(size));
        Self {
            bytes: room(ALL_RESPONSES_BYTES),
            operators_bytes: room(OPERATORS_BYTES),
            feeds: room(MOST_FEEDS),
            watches: room(connections - connections / 4),
            downloads: room(MOST_DOWNLOADS),
            backups: room(MOST_BACKUPS),
        }
    }

    /// Gives `response` a share until it has been sent. Without room, a read hears "busy", and a
    /// write, which has happened and must be answered, waits.
    pub async fn admit(
        &self,
        method: &Method,
        is_for_operator: bool,
        response: Response,
    ) -> Response {
        let is_a_feed =
            response.headers().get(header::CONTENT_TYPE).is_some_and(|it| it == EVENT_STREAM);
        let is_a_watch = response.extensions().get::<Watch>().is_some();
        let response = if is_a_watch { self.meter_chunks(response) } else { response };
        let (room, wanted) = match response.body().size_hint().exact().map(|bytes| bytes as usize) {
            Some(..SMALL_BYTES) => return response,
            Some(bytes) if is_for_operator => (&self.operators_bytes, bytes.min(OPERATORS_BYTES)),
            Some(bytes) => (&self.bytes, bytes.min(ALL_RESPONSES_BYTES)),
            None if is_for_operator => (&self.backups, 1),
            None if is_a_watch => (&self.watches, 1),
            None if is_a_feed => (&self.feeds, 1),
            None => (&self.downloads, 1),
        };
        let (room, wanted) = (room.clone(), wanted as u32);
        let share = match method.is_safe() {
            true => room.try_acquire_many_owned(wanted).ok(),
            false => room.acquire_many_owned(wanted).await.ok(),
        };
        let Some(share) = share.map(Arc::new) else { return Error::Busy.into_response() };
        // The server drops a body before its last chunk has left, so each chunk holds the share.
        let hold = move |bytes| Bytes::from_owner(Chunk { bytes, _share: share.clone() });
        response.map(|body| Body::new(body.map_frame(move |frame| frame.map_data(&hold))))
    }

    /// Gives each large chunk a share. Without room the response ends, and its client comes back.
    fn meter_chunks(&self, response: Response) -> Response {
        let room = self.bytes.clone();
        let hold = move |bytes: Result<Bytes, axum::Error>| match bytes? {
            bytes if bytes.len() < SMALL_BYTES => Ok(bytes),
            bytes => match room.clone().try_acquire_many_owned(bytes.len() as u32) {
                Ok(share) => Ok(Bytes::from_owner(Chunk { bytes, _share: share.into() })),
                Err(full) => Err(axum::Error::new(full)),
            },
        };
        response.map(|body| Body::from_stream(body.into_data_stream().map(hold)))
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
