//! Waits for the workflows that follow from a command.
//!
//! A workflow is pure, so the keys of its commands can be worked out from the event. The wait looks
//! for their stored replies, and goes on from the events in those. So it works from any node, and
//! no other stream's failures hold it up.

use std::sync::Arc;
use std::time::Duration;

use futures_util::FutureExt;
use futures_util::future::BoxFuture;
use tokio::time::{Instant, timeout, timeout_at};

use super::React;
use super::react::StepKeys;
use crate::engine::command::FollowUps;
use crate::engine::log::LogReader;
use crate::engine::subscribe::SubscriberStatus;
use crate::model::error::{Error, Result};
use crate::model::sender::Reply;
use crate::store::After;
use crate::store::record::{Commit, Head};

/// A stored rejection does not move the head, so the wait also looks this often.
const POLL_INTERVAL: Duration = Duration::from_millis(10);

pub struct Workflows {
    pub log: Arc<LogReader>,
    pub all: Vec<(Arc<dyn React>, Arc<SubscriberStatus>)>,
    pub timeout: Duration,
}

/// The events of one commit: the position of the last, and their number.
type Span = (u64, u64);

struct Expected<'a> {
    keys: StepKeys,
    workflow: &'a SubscriberStatus,
    /// The offset of the event that the step answers.
    offset: u64,
}

impl FollowUps for Workflows {
    fn wait<'a>(&'a self, replies: Vec<&'a mut Reply>) -> BoxFuture<'a, ()> {
        let deadline = Instant::now() + self.timeout;
        async move {
            for reply in replies {
                let followed = timeout_at(deadline, self.follow(reply)).await;
                reply.is_pending = !matches!(followed, Ok(Ok(())));
            }
        }
        .boxed()
    }
}

impl Workflows {
    async fn follow(&self, reply: &mut Reply) -> Result {
        let (mut commits, mut expected) = (vec![(reply.position, reply.committed)], Vec::new());
        loop {
            for commit in commits.drain(..) {
                reply.position = reply.position.max(commit.0);
                self.expect(commit, &mut expected).await?;
            }
            if expected.is_empty() {
                return Ok(());
            }
            let seen = self.log.head();
            self.collect(&mut expected, &mut commits).await?;
            if commits.is_empty() && !expected.is_empty() {
                let moved = self.log.wait_until(|head| *head != seen);
                timeout(POLL_INTERVAL, moved).await.unwrap_or(Ok(()))?;
            }
        }
    }

    /// Adds the steps with which the workflows answer the events of a commit.
    async fn expect<'a>(&'a self, (last, count): Span, expected: &mut Vec<Expected<'a>>) -> Result {
        let mut position = last - count;
        while position < last && !self.all.is_empty() {
            let events =
                self.log.read(After::Position(position), (last - position) as usize).await?;
            position = events.last().ok_or(Error::failed("the log has become shorter"))?.position();
            for (event, (react, workflow)) in itertools::iproduct!(&events, &self.all) {
                let step = |keys| Expected { keys, workflow, offset: event.offset };
                expected.extend(react.keys(event)?.into_iter().map(step));
            }
        }
        Ok(())
    }

    /// Takes out the steps that are finished, and adds their `commits`.
    async fn collect(&self, expected: &mut Vec<Expected<'_>>, commits: &mut Vec<Span>) -> Result {
        // An event may be from before its workflow, or have been discarded. This is read first, so
        // that the look-up finds whatever the workflow did.
        let has_passed = |step: &Expected| {
            let event = Head { offset: step.offset, position: 0 };
            step.workflow.progress.read(|progress| progress.lag(event) == 0)
        };
        let mut passed = Vec::from_iter(expected.iter().map(has_passed)).into_iter();
        let keys = expected.iter().flat_map(|it| [Some(it.keys.command), it.keys.compensation]);
        let keys = Vec::from_iter(keys.flatten());
        let mut found = self.log.look_up(move |log| log.receipts(&keys)).await?.into_iter();
        expected.retain(|Expected { keys, .. }| {
            let command = found.next().flatten();
            let compensation = keys.compensation.and_then(|_| found.next().flatten());
            let is_final = |it: &Commit| keys.compensation.is_none() || span_of(it).is_some();
            let outcome = command.filter(is_final).or(compensation);
            commits.extend(outcome.as_ref().and_then(span_of));
            passed.next() == Some(false) && outcome.is_none()
        });
        Ok(())
    }
}

/// `None` if the command was rejected.
fn span_of(commit: &Commit) -> Option<Span> {
    let others = commit.receipt.as_ref()?.outcome.as_ref().ok()?.other_events;
    Some((commit.position + others, commit.events.len() as u64 + others))
}
