//! Readers, over HTTP.

use std::sync::Arc;
use std::time::Duration;

use axum::http::Method;
use futures_util::future::BoxFuture;
use futures_util::stream::{self, BoxStream};
use futures_util::{FutureExt, StreamExt, TryFutureExt};
use http_body_util::BodyExt;
use hyper::body::Incoming;
use serde_json::value::RawValue;

use super::Client;
use super::transport::Call;
use crate::http::EVENT_STREAM;
use crate::http::wire::{Bounds, Wait};
use crate::model::error::{Error, Result};
use crate::model::limits::{VIEW_KEY_BYTES, check_text};
use crate::model::query::{Query, ViewPort, Wanted};
use crate::model::scan::{Page, Scan};
use crate::model::{Text, json};

/// A live feed has a comment more often than this.
const TIMEOUT: Duration = Duration::from_secs(120);

pub(super) struct RemoteView {
    pub client: Client,
    pub view: Text,
}

impl ViewPort for RemoteView {
    fn read(&self, query: Query) -> BoxFuture<'_, Result<Option<String>>> {
        async move { self.answer(&query, &self.client.bytes(self.call(&query)?).await?) }.boxed()
    }

    fn watch(self: Arc<Self>, query: Query) -> BoxStream<'static, Result<Option<String>>> {
        let open = async move {
            let call = self.call(&query)?.header("accept", EVENT_STREAM);
            let feed = Feed { body: self.client.stream(call).await?, unread: Vec::new() };
            Ok(stream::try_unfold((self, query, feed), async |(view, query, mut feed)| {
                let answer = view.answer(&query, &feed.next_data(&view.client).await?)?;
                Ok(Some((answer, (view, query, feed))))
            }))
        };
        open.try_flatten_stream().boxed()
    }
}

impl RemoteView {
    /// A row is asked for as a scan, where its key is a parameter and no URL parser can alter it.
    fn call(&self, query: &Query) -> Result<Call> {
        let scan = match &query.wanted {
            Wanted::Row(key) => {
                check_text("key", key, VIEW_KEY_BYTES).map(|()| Scan::all().equal(&**key))?
            }
            Wanted::Page(scan) | Wanted::Count(scan) => (**scan).clone(),
            Wanted::Tenants => unreachable!("only a context's own processes ask for its tenants"),
        };
        let Scan { index, within, with, prefix, from, to, after, limit, reverse } = scan;
        let count = matches!(query.wanted, Wanted::Count(_));
        let bounds = Bounds { index, prefix, from, to, value: None, after, limit, reverse, count };
        let with = with.into_iter().map(|(field, value)| ("with", format!("{field}:{value}")));
        let lists = Vec::from_iter(within.into_iter().map(|value| ("within", value)).chain(with));
        let call =
            self.client.request_as(query.caller.as_ref(), Method::GET, &["views", &self.view]);
        Ok(call.query(&bounds).query(&lists).query(&Wait::from(query.wait)).timeout(TIMEOUT))
    }

    fn answer(&self, query: &Query, json: &[u8]) -> Result<Option<String>> {
        let unfit = |error| self.client.not_a_context(error);
        if let Wanted::Row(_) = query.wanted {
            let mut page: Page<&RawValue> = json::read(json).map_err(unfit)?;
            return Ok(page.items.pop().map(|item| item.value.get().into()));
        }
        Ok(Some(json::read::<&RawValue>(json).map_err(unfit)?.get().into()))
    }
}

/// Server-sent events, as this runtime writes them.
struct Feed {
    body: Incoming,
    unread: Vec<u8>,
}

impl Feed {
    async fn next_data(&mut self, client: &Client) -> Result<Vec<u8>> {
        let (mut data, mut searched) = (Vec::new(), 0);
        loop {
            let Some(end) = self.unread[searched..].iter().position(|byte| *byte == b'\n') else {
                searched = self.unread.len();
                let frame = tokio::time::timeout(TIMEOUT, self.body.frame()).await;
                let frame = frame.map_err(|late| client.transport.lost(&late))?;
                let frame =
                    frame.ok_or_else(|| Error::Unavailable("the live feed has ended".into()))?;
                let frame = frame.map_err(|error| client.transport.lost(&error))?;
                self.unread.extend(frame.into_data().unwrap_or_default());
                continue;
            };
            let line = Vec::from_iter(self.unread.drain(..=std::mem::take(&mut searched) + end));
            match line.strip_prefix(b"data:") {
                Some(more) => data.extend(more),
                None if line == b"\n" && !data.is_empty() => return Ok(data),
                None => {}
            }
        }
    }
}
