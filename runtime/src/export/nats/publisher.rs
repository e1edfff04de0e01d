//! The sink of a relay.

use std::error::Error as _;
use std::sync::Arc;

use async_nats::ServerAddr;
use async_nats::jetstream::context::{PublishError, PublishErrorKind};
use async_nats::jetstream::{self, ErrorCode};
use futures_util::FutureExt;
use futures_util::future::BoxFuture;
use itertools::Itertools;
use serde::de::DeserializeOwned;
use serde::{Deserialize, Serialize};

use super::checkpoint::{Checkpoint, History, Receipt};
use super::connection;
use super::message::Message;
use crate::engine::subscribe::sink::{Mark, Sink, SinkWiring};
use crate::export::MOST_UNSAVED;
use crate::model::error::{Error, Result};
use crate::model::json;
use crate::model::process::CursorPort;
use crate::model::recorded::Recorded;

const LOST: &str = "it has lost messages that it had acknowledged";

#[derive(Clone, Default, Serialize, Deserialize)]
struct Progress {
    #[serde(flatten)]
    checkpoint: Checkpoint,
    /// Part of each message id, or JetStream would take a replay for duplicates.
    replays: u32,
}

pub(super) struct Publisher {
    servers: Arc<[ServerAddr]>,
    wiring: SinkWiring,
    jetstream: Option<jetstream::Context>,
    is_loaded: bool,
    /// The progress in memory. It runs ahead of the saved cursor, so that an outage repeats at most
    /// one message.
    progress: Progress,
    history: History,
    saved: u64,
}

impl Publisher {
    pub fn new(servers: Arc<[ServerAddr]>, wiring: SinkWiring) -> Self {
        let (progress, history) = Default::default();
        Self { servers, wiring, jetstream: None, is_loaded: false, progress, history, saved: 0 }
    }

    async fn load(&mut self) -> Result {
        if !self.is_loaded {
            self.progress = read(&*self.wiring.cursor).await?;
            self.history = read(&*self.wiring.history).await?;
            self.is_loaded = true;
        }
        Ok(())
    }

    async fn save(&mut self, progress: Progress) -> Result {
        self.wiring.cursor.save(json::write(&progress)?).await?;
        (self.saved, self.progress) = (progress.checkpoint.mark.offset, progress);
        Ok(())
    }

    async fn change_history(&mut self, change: impl FnOnce(&mut History)) -> Result {
        let mut history = self.history.clone();
        change(&mut history);
        self.wiring.history.save(json::write(&history)?).await?;
        self.history = history;
        Ok(())
    }

    async fn go_back(&mut self, checkpoint: Checkpoint, replays: u32) -> Result {
        self.change_history(|history| history.truncate(checkpoint.mark)).await?;
        self.save(Progress { checkpoint, replays }).await
    }

    async fn has_lost_any(&self) -> Result<bool> {
        let holds = self.progress.checkpoint.holds(self.jetstream()?).await;
        Ok(!holds.map_err(|error| self.outage(error))?)
    }

    /// The events that `stored` reads as, of those that the relay publishes.
    fn choose(&self, stored: &Recorded) -> Result<Vec<Recorded>> {
        let mut chosen = Vec::from_iter(stored.announces_erasure().then(|| stored.clone()));
        for sources in &self.wiring.sources {
            let read = sources.read(stored, |event| {
                chosen.push(event.clone());
                Ok(())
            });
            read.map_err(|error| stored.blame(&error))?;
        }
        Ok(chosen.into_iter().unique_by(|event| event.payload.part).collect())
    }

    async fn publish(&mut self, event: &Recorded) -> Result {
        let Message { subject, id, content } =
            Message::new(self.wiring.context, event, self.progress.replays)?;
        let jetstream = self.jetstream()?;
        let stored = async { jetstream.send_publish(subject, content).await?.await };
        let ack = stored.await.map_err(|error| match exceeded_limit(&error) {
            Some(limit) => {
                event.blame(&Error::failed(format!("NATS cannot take it; raise {limit}")))
            }
            None => self.outage(error),
        })?;
        let receipts = &mut self.progress.checkpoint.receipts;
        if receipts.get(&ack.stream).is_none_or(|last| last.sequence < ack.sequence) {
            receipts.insert(ack.stream, Receipt { sequence: ack.sequence, message_id: id });
        } else if !ack.duplicate {
            // The stream has used a sequence number twice.
            return Err(self.outage(LOST));
        }
        Ok(())
    }

    fn jetstream(&self) -> Result<&jetstream::Context> {
        self.jetstream.as_ref().ok_or_else(|| self.outage("not connected"))
    }

    fn outage(&self, cause: impl std::fmt::Display) -> Error {
        let servers = self.servers.iter().map(|it| format!("{}:{}", it.host(), it.port()));
        Error::Unavailable(format!("NATS at {}: {cause}", servers.format(",")))
    }
}

impl Sink for Publisher {
    fn connect(&mut self) -> BoxFuture<'_, Result<Mark>> {
        async {
            self.jetstream = None;
            self.load().await?;
            let opened = connection::open(&self.servers, self.wiring.context).await;
            self.jetstream = Some(opened.map_err(|error| self.outage(error))?);
            if self.has_lost_any().await? {
                let kept = self.history.last_that_holds(self.jetstream()?).await;
                let kept = kept.map_err(|error| self.outage(error))?;
                let events = self.progress.checkpoint.mark.offset.saturating_sub(kept.mark.offset);
                tracing::warn!("{}; the relay goes back {events} events", self.outage(LOST));
                self.go_back(kept, self.progress.replays).await?;
            }
            Ok(self.progress.checkpoint.mark)
        }
        .boxed()
    }

    fn send<'a>(&'a mut self, events: &'a [Recorded]) -> BoxFuture<'a, Result> {
        async move {
            let mut has_published = false;
            for stored in events {
                if self.history.wants(&self.progress.checkpoint) {
                    let checkpoint = self.progress.checkpoint.clone();
                    self.change_history(|history| history.push(checkpoint)).await?;
                }
                // One at a time, because a later message must not be stored if an earlier is lost.
                for event in self.choose(stored)? {
                    self.publish(&event).await?;
                    has_published = true;
                }
                self.progress.checkpoint.mark = Mark::at(stored);
            }
            match has_published || self.progress.checkpoint.mark.offset >= self.saved + MOST_UNSAVED
            {
                true => self.save(self.progress.clone()).await,
                false => Ok(()),
            }
        }
        .boxed()
    }

    fn check(&mut self) -> BoxFuture<'_, Result> {
        async { if self.has_lost_any().await? { Err(self.outage(LOST)) } else { Ok(()) } }.boxed()
    }

    fn rewind(&mut self, mark: Mark) -> BoxFuture<'_, Result> {
        async move {
            self.load().await?;
            let Progress { checkpoint, replays } = self.progress.clone();
            if mark.offset > checkpoint.mark.offset {
                let message = "is ahead of the relay, and a replay never skips events";
                return Err(Error::invalid("position", message));
            }
            self.go_back(Checkpoint { mark, ..checkpoint }, replays + 1).await
        }
        .boxed()
    }
}

async fn read<T: DeserializeOwned + Default>(cursor: &dyn CursorPort) -> Result<T> {
    cursor.load().await?.map_or(Ok(T::default()), |text| json::read(text.as_bytes()))
}

/// The setting that a message is too large for, if that is why it was refused.
fn exceeded_limit(error: &PublishError) -> Option<&'static str> {
    let cause = error.source().and_then(|cause| cause.downcast_ref::<jetstream::Error>());
    match (error.kind(), cause.map(jetstream::Error::error_code)) {
        (PublishErrorKind::MaxPayloadExceeded, _) => Some("its `max_payload`"),
        (_, Some(ErrorCode::STREAM_MESSAGE_EXCEEDS_MAXIMUM)) => Some("the stream's `max_msg_size`"),
        _ => None,
    }
}

#[test]
fn progress_that_was_saved_without_receipts_is_kept() {
    let saved = br#"{"mark":{"offset":7,"last":"00c0ffee00c0ffee-5"},"replays":2}"#;
    let Progress { checkpoint, replays } = json::read(saved).unwrap();
    let mark = Mark { offset: 7, last: "00c0ffee00c0ffee-5".parse().ok() };
    assert_eq!((checkpoint.mark, checkpoint.receipts.len(), replays), (mark, 0, 2));
}
