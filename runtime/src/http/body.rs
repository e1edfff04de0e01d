//! Reads request bodies within limits of size, time and total memory.

use std::time::Duration;

use axum::body::Bytes;
use axum::http::{HeaderMap, header};
use http_body_util::BodyExt;
use hyper::body::{Body, Incoming};
use tokio::sync::{Semaphore, SemaphorePermit};

use super::problem::Problem;
use crate::model::error::{Error, Result};

/// Bytes in the bodies of all the requests being served.
const ALL_BODIES_BYTES: usize = 64 << 20;
/// A body this small needs no share of that, so large ones cannot crowd it out.
const SMALL_BYTES: usize = 4 << 10;
/// A refused body is read and dropped up to so many times its limit, because a client that is still sending
/// would see a broken connection and not the reason.
const MOST_DROPPED: usize = 4;

pub(super) struct Bodies {
    room: Semaphore,
    patience: Duration,
}

impl Bodies {
    pub fn new(patience: Duration) -> Self {
        Self { room: Semaphore::new(ALL_BODIES_BYTES), patience }
    }

    /// The whole body, and its share of the memory.
    pub async fn read(
        &self,
        headers: &HeaderMap,
        body: Incoming,
        limit: usize,
    ) -> Result<(Bytes, Option<SemaphorePermit<'_>>), Box<Problem>> {
        if body.is_end_stream() {
            return Ok((Bytes::new(), None));
        }
        let declared = body.size_hint().lower() as usize;
        if declared > MOST_DROPPED * limit
            || (declared > limit && headers.contains_key(header::EXPECT))
        {
            return Err(Box::new(too_large(limit).into()));
        }
        match tokio::time::timeout(self.patience, self.collect(body, limit)).await {
            Ok(collected) => collected.map_err(|error| Box::new(error.into())),
            Err(_) => {
                let detail = format!("the body did not arrive within {:?}", self.patience);
                Err(Box::new(Problem::new(408, "too-slow", detail)))
            }
        }
    }

    async fn collect(
        &self,
        mut body: Incoming,
        limit: usize,
    ) -> Result<(Bytes, Option<SemaphorePermit<'_>>)> {
        let (mut kept, mut length) = (Ok((Vec::new(), None::<SemaphorePermit>)), 0);
        while length <= MOST_DROPPED * limit
            && let Some(frame) = body.frame().await
        {
            let chunk = frame
                .map_err(|error| Error::invalid("body", error))?
                .into_data()
                .unwrap_or_default();
            length += chunk.len();
            if length > limit {
                kept = Err(too_large(limit));
            }
            kept = kept.and_then(|(mut bytes, mut share)| {
                if length > SMALL_BYTES {
                    let more =
                        self.room.try_acquire_many(chunk.len() as u32).map_err(|_| Error::Busy)?;
                    match &mut share {
                        Some(share) => share.merge(more),
                        None => share = Some(more),
                    }
                }
                bytes.extend_from_slice(&chunk);
                Ok((bytes, share))
            });
        }
        kept.map(|(bytes, share)| (bytes.into(), share))
    }
}

fn too_large(limit: usize) -> Error {
    Error::TooLarge(format!("the body is over the limit of {limit} bytes; send it in parts"))
}
