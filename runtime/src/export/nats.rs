//! Publishes events to NATS JetStream, as CloudEvents.

use std::sync::Arc;

use async_nats::jetstream::context::{GetStreamByNameErrorKind, PublishErrorKind};
use async_nats::jetstream::message::PublishMessage;
use async_nats::jetstream::{self, stream};
use async_nats::{ConnectOptions, ServerAddr};
use futures_util::FutureExt;
use futures_util::future::BoxFuture;
use itertools::Itertools;
use jiff::Timestamp;
use percent_encoding::percent_decode_str;
use serde::{Deserialize, Serialize};
use serde_json::value::RawValue;

use super::MOST_UNSAVED;
use crate::engine::context::Context;
use crate::engine::outlet::{Mark, OutletPlan, Sink, Wiring};
use crate::engine::source::EventType;
use crate::engine::status::SubscriberKind;
use crate::model::error::{Error, Failure, Result};
use crate::model::event::Event;
use crate::model::json;
use crate::model::recorded::Recorded;

/// Publishes chosen events to NATS JetStream: from the first, in order, and at least once. Each is
/// a CloudEvent on the subject `CONTEXT.AGGREGATE.TYPE`, with its id as `Nats-Msg-Id`.
#[must_use]
pub struct Relay {
    name: &'static str,
    servers: Option<Arc<[ServerAddr]>>,
    events: Vec<EventType>,
}

impl Relay {
    /// A relay to `url`, such as `nats://user:password@host:4222`, `nats://token@host` or
    /// `tls://host`. Separate the servers of a cluster with commas.
    pub fn nats(name: &'static str, url: &str) -> Self {
        let servers = url.split(',').map(|server| server.trim().parse().ok()).collect();
        Self { name, servers, events: Vec::new() }
    }

    /// Chooses the events of `E`: an aggregate's own enum, or a contract that names some of them.
    pub fn events<E: Event>(mut self) -> Self {
        self.events.push(EventType::of::<E>());
        self
    }
}

impl Context {
    /// Adds a relay.
    pub fn relay(mut self, Relay { name, servers, events }: Relay) -> Self {
        let Some(servers) = servers else {
            self.mistake(format!("the relay `{name}` needs a URL such as nats://127.0.0.1:4222"));
            return self;
        };
        self.outlet(OutletPlan {
            name,
            kind: SubscriberKind::Relay,
            events,
            recipe: String::new(),
            sink: Box::new(move |wiring| {
                let servers = servers.clone();
                Box::new(Publisher { servers, wiring, jetstream: None, progress: None, saved: 0 })
            }),
        })
    }
}

#[derive(Clone, Copy, Default, Serialize, Deserialize)]
struct Progress {
    mark: Mark,
    /// Part of each message id, or JetStream would take a replay for duplicates.
    replays: u32,
}

struct Publisher {
    servers: Arc<[ServerAddr]>,
    wiring: Wiring,
    jetstream: Option<jetstream::Context>,
    /// Ahead of the cursor, so that an outage repeats one message at most.
    progress: Option<Progress>,
    saved: u64,
}

#[derive(Serialize)]
struct CloudEvent<'a> {
    specversion: &'static str,
    id: String,
    source: String,
    r#type: String,
    subject: &'a str,
    time: Timestamp,
    datacontenttype: &'static str,
    data: &'a RawValue,
    /// The position, as text that sorts. An integer here could have only 32 bits.
    sequence: String,
    streamversion: String,
    typeversion: u32,
    #[serde(skip_serializing_if = "Option::is_none")]
    traceparent: Option<String>,
}

impl Publisher {
    async fn progress(&mut self) -> Result<Progress> {
        if self.progress.is_none() {
            let stored = self.wiring.cursor.load().await?;
            self.progress = stored.map(|text| json::read(text.as_bytes())).transpose()?;
        }
        Ok(*self.progress.get_or_insert_default())
    }

    async fn save(&mut self, progress: Progress) -> Result {
        self.wiring.cursor.save(json::write(&progress)?).await?;
        (self.progress, self.saved) = (Some(progress), progress.mark.offset);
        Ok(())
    }

    /// It creates a stream for the context's subjects, unless some stream has any of them.
    async fn open(servers: &[ServerAddr], context: &str) -> Result<jetstream::Context, Failure> {
        let plain = |text: &str| percent_decode_str(text).decode_utf8_lossy().into_owned();
        let options = match servers.iter().find_map(|it| Some((it.username()?, it.password()))) {
            Some((user, Some(password))) => {
                ConnectOptions::with_user_and_password(plain(user), plain(password))
            }
            Some((token, None)) => ConnectOptions::with_token(plain(token)),
            None => ConnectOptions::new(),
        };
        // The client logs the addresses that it is given.
        let bare = servers.iter().map(|server| {
            let mut url = server.clone().into_inner();
            let _it_has_a_host = (url.set_username(""), url.set_password(None));
            ServerAddr::from_url(url)
        });
        let servers = bare.collect::<Result<Vec<_>, _>>()?;
        // The outlet does the reconnecting, and only to the servers that the user named.
        let options = options.name(context).max_reconnects(1).ignore_discovered_servers();
        let (jetstream, subject) =
            (jetstream::new(options.connect(servers).await?), format!("{context}.>"));
        match jetstream.stream_by_subject(&subject).await {
            Err(error) if error.kind() == GetStreamByNameErrorKind::NotFound => {
                let (name, subjects) = (context.into(), vec![subject]);
                jetstream
                    .create_stream(stream::Config { name, subjects, ..Default::default() })
                    .await?;
            }
            found => _ = found?,
        }
        Ok(jetstream)
    }

    fn message(&self, event: &Recorded, replays: u32) -> Result<(String, PublishMessage)> {
        let source = event.origin.as_deref().unwrap_or(self.wiring.context);
        let cloud_event = CloudEvent {
            specversion: "1.0",
            id: event.identity(),
            source: format!("/{source}"),
            r#type: format!("{source}.{}.{}", event.aggregate(), event.kind()),
            subject: event.id(),
            time: event.time(),
            datacontenttype: "application/json",
            data: json::read(event.data().as_bytes())?,
            sequence: format!("{:020}", event.position()),
            streamversion: event.version().to_string(),
            typeversion: event.type_version(),
            traceparent: event.trace_onward().map(|trace| trace.to_string()),
        };
        let id = match replays {
            0 => event.identity(),
            _ => format!("{}/{replays}", event.identity()),
        };
        let message = PublishMessage::build()
            .message_id(id)
            .header("content-type", "application/cloudevents+json")
            .payload(json::write(&cloud_event)?.into());
        let token = event.kind().replace(|it: char| it.is_whitespace() || ".*>".contains(it), "_");
        Ok((format!("{}.{}.{token}", self.wiring.context, event.aggregate()), message))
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
            let opened = Self::open(&self.servers, self.wiring.context).await;
            self.jetstream = Some(opened.map_err(|error| self.outage(error))?);
            Ok(self.progress().await?.mark)
        }
        .boxed()
    }

    fn send<'a>(&'a mut self, events: &'a [Recorded]) -> BoxFuture<'a, Result> {
        async move {
            let jetstream = self.jetstream.clone().ok_or_else(|| self.outage("not connected"))?;
            let (mut progress, mut has_published) = (self.progress().await?, false);
            for stored in events {
                let mut chosen = Vec::new();
                for sources in &self.wiring.sources {
                    let read = sources.read(stored, |event| {
                        chosen.push(event.clone());
                        Ok(())
                    });
                    read.map_err(|error| stored.blame(&error))?;
                }
                // One at a time, because a later message must not be stored if an earlier is lost.
                for event in chosen.iter().unique_by(|event| event.payload.part) {
                    let (subject, message) = self.message(event, progress.replays)?;
                    let stored = async { jetstream.send_publish(subject, message).await?.await };
                    stored.await.map_err(|error| match error.kind() {
                        PublishErrorKind::MaxPayloadExceeded => event
                            .blame(&Error::failed("NATS cannot take it; raise its `max_payload`")),
                        _ => self.outage(error),
                    })?;
                    has_published = true;
                }
                progress.mark = Mark::at(stored);
                self.progress = Some(progress);
            }
            match has_published || progress.mark.offset >= self.saved + MOST_UNSAVED {
                true => self.save(progress).await,
                false => Ok(()),
            }
        }
        .boxed()
    }

    fn rewind(&mut self, mark: Mark) -> BoxFuture<'_, Result> {
        async move {
            let progress = self.progress().await?;
            if mark.offset > progress.mark.offset {
                let message = "is ahead of the relay, and a replay never skips events";
                return Err(Error::invalid("position", message));
            }
            self.save(Progress { mark, replays: progress.replays + 1 }).await
        }
        .boxed()
    }
}
