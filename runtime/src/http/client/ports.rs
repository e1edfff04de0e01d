//! Senders and the feed, over HTTP.

use std::sync::Arc;
use std::time::Duration;

use axum::http::Method;
use futures_util::FutureExt;
use futures_util::future::BoxFuture;
use serde::Serialize;

use super::Client;
use super::view::RemoteView;
use crate::engine::subscribe::original::{Followed, Original, Tail, Tailed};
use crate::engine::subscribe::replacements::{Erasing, RedactedSince, Replacements};
use crate::engine::subscribe::upstream::{Feed, LONG_POLL, Pull, Pulled};
use crate::engine::subscribe::upstream::{Found, Search};
use crate::http::NDJSON;
use crate::http::problem::Problem;
use crate::http::wire::{BatchLine, FeedQuery, Sending, WaitFor, read_outcome};
use crate::model::caller::Caller;
use crate::model::error::{Error, Result};
use crate::model::event::EventId;
use crate::model::limits::{BATCH_COMMANDS, BODY_BYTES};
use crate::model::query::ViewPort;
use crate::model::sender::{CommandPort, Reply, Request};
use crate::model::{Text, json};

const TIMEOUT: Duration = Duration::from_secs(120);
const ASKING_WHY: Duration = Duration::from_secs(20);

/// Every command goes as a batch, where an id is JSON and no URL parser can alter it.
pub(crate) struct RemoteAggregate {
    pub client: Client,
    pub aggregate: Text,
}

impl RemoteAggregate {
    async fn post(
        &self,
        lines: &[String],
        caller: Option<&Caller>,
        waits: bool,
    ) -> Result<Vec<Result<Reply>>> {
        let client = &self.client;
        let call =
            client.request_as(caller, Method::POST, &["commands"]).body(NDJSON, lines.join("\n"));
        let call = call.query(&Sending { wait: waits.then_some(WaitFor::Workflows) });
        let unknown = |error: Error| Error::OutcomeUnknown(error.to_string());
        let answer = client.transport.exchange(call.timeout(TIMEOUT)).await;
        let (status, body) = answer.map_err(|lost| match lost.may_have_arrived {
            true => unknown(lost.into()),
            false => lost.into(),
        })?;
        if !status.is_success() {
            let problem = serde_json::from_slice::<Problem>(&body);
            return Err(problem.map_or_else(|_| unknown(client.not_a_context(status)), Error::from));
        }
        let outcomes = body.trim_ascii().split(|byte| *byte == b'\n').map(read_outcome);
        let outcomes = outcomes.collect::<Result<Vec<_>, _>>().ok();
        let outcomes = outcomes.filter(|outcomes| outcomes.len() == lines.len());
        outcomes.ok_or_else(|| unknown(client.not_a_context("its reply does not match the batch")))
    }

    fn line<C: Serialize>(&self, mut request: Request<C>) -> Result<String> {
        let (meta, Request { id, command, key, expected_version, .. }) =
            (request.take_meta(), request);
        json::write(&BatchLine {
            aggregate: self.aggregate.clone(),
            id,
            command,
            key,
            expected_version,
            meta,
        })
    }
}

impl<C: Serialize + Send + 'static> CommandPort<C> for RemoteAggregate {
    fn send(&self, request: Request<C>) -> BoxFuture<'_, Result<Reply>> {
        self.send_batch(vec![request]).map(|mut outcomes| outcomes.swap_remove(0)).boxed()
    }

    fn send_batch(&self, requests: Vec<Request<C>>) -> BoxFuture<'_, Vec<Result<Reply>>> {
        // A sender gives all of a batch one caller.
        let (count, waits) = (requests.len(), requests.iter().any(|request| request.waits));
        let caller = requests.first().and_then(|first| first.caller.clone());
        let lines: Result<Vec<_>> =
            requests.into_iter().map(|request| self.line(request)).collect();
        async move {
            let lines = match lines {
                Ok(lines) => lines,
                Err(error) => return vec![Err(error); count],
            };
            let mut outcomes = Vec::with_capacity(count);
            while outcomes.len() < count {
                let (rest, mut bytes) = (&lines[outcomes.len()..], 0);
                let fitting = rest.iter().take(BATCH_COMMANDS).take_while(|line| {
                    bytes += line.len() + 1;
                    bytes <= BODY_BYTES
                });
                let part = &rest[..fitting.count().max(1)];
                outcomes.extend(
                    self.post(part, caller.as_ref(), waits)
                        .await
                        .unwrap_or_else(|error| vec![Err(error); part.len()]),
                );
                // The rest must not overtake a part that was turned away.
                if let Some(Err(error)) =
                    outcomes.last().filter(|last| last.as_ref().is_err_and(Error::is_transient))
                {
                    let not_sent = Error::Unavailable(format!(
                        "not sent, after an earlier command failed: {error}"
                    ));
                    outcomes.resize(count, Err(not_sent));
                }
            }
            outcomes
        }
        .boxed()
    }
}

impl Feed for Client {
    fn causes(&self, event: EventId) -> BoxFuture<'_, Result<Found>> {
        let call = self.request(Method::GET, &["feed", "causes", &event.to_string()]);
        self.json(call.timeout(ASKING_WHY)).boxed()
    }

    fn search(&self, search: Search) -> BoxFuture<'_, Result<Found>> {
        let call = self.request(Method::GET, &["feed", "chain"]).query(&search);
        self.json(call.timeout(ASKING_WHY)).boxed()
    }

    fn pull(&self, pull: Pull) -> BoxFuture<'_, Result<Pulled>> {
        let timeout = pull_timeout(pull.wait);
        self.json(
            self.request(Method::GET, &["feed"]).query(&FeedQuery::from(pull)).timeout(timeout),
        )
        .boxed()
    }

    fn view(&self, name: &str) -> Result<Arc<dyn ViewPort>> {
        Ok(Arc::new(RemoteView { client: self.clone(), view: name.into() }))
    }
}

impl Followed for Client {
    fn tail(&self, tail: Tail) -> BoxFuture<'_, Result<Tailed>> {
        let call = self.request(Method::GET, &["feed", "tail"]).query(&tail);
        self.json(call.timeout(pull_timeout(tail.wait))).boxed()
    }
}

impl Erasing for Client {
    fn replacements(&self, wanted: RedactedSince) -> BoxFuture<'_, Result<Replacements>> {
        let call = self.request(Method::GET, &["feed", "replacements"]).query(&wanted);
        self.json(call.timeout(TIMEOUT)).boxed()
    }
}

impl From<Client> for Original {
    fn from(client: Client) -> Self {
        Self(Arc::new(client))
    }
}

fn pull_timeout(waits: bool) -> Duration {
    Duration::from_secs(10) + if waits { LONG_POLL } else { Duration::ZERO }
}
