//! What a shard has decided in one batch, and the replies that wait for it to be durable.

use std::sync::Arc;

use super::declined::Declined;
use super::job::{Key, Responder, reply_to};
use super::load::Loader;
use super::metrics::{AggregateMetrics, Tally};
use crate::engine::log::{Preconditions, Refusal};
use crate::model::error::{Error, Result};
use crate::model::limits::GROUP_BYTES;
use crate::model::sender::{Answer, Reply};
use crate::store::record::{Commit, Record};

#[derive(Default)]
pub struct PendingBatch {
    pub records: Vec<Record>,
    pub bytes: usize,
    pub preconditions: Preconditions,
    pub replies: Replies,
    pub declined: Vec<Declined>,
    /// The replies that had nothing to wait for.
    pub answered: Tally,
}

#[derive(Default)]
pub struct Replies {
    /// For each record, the caller that waits for it, with the decision's answer unless the receipt
    /// has that. None waits for another aggregate's part of a commit.
    logged: Vec<Option<(Responder, Answer)>>,
    /// Outcomes that leave nothing in the log, but rest on state that may not be durable yet.
    unlogged: Vec<(Responder, Result<Reply>)>,
    /// Commands that repeat the key of an earlier command which may not be durable yet.
    repeats: Vec<(Responder, Key)>,
}

impl PendingBatch {
    /// A batch with room for so many `commands`, because growing would copy them.
    pub fn with_capacity(commands: usize) -> Self {
        let replies = Replies { logged: Vec::with_capacity(commands), ..Replies::default() };
        Self { records: Vec::with_capacity(commands), replies, ..Self::default() }
    }

    pub fn commit(&mut self, responder: Responder, commit: Commit, answer: Answer) {
        if commit.events.is_empty() && commit.receipt.is_none() && !commit.continues {
            self.replies.unlogged.push((responder, reply_to(commit, answer)));
        } else {
            self.log(commit, Some((responder, answer)));
        }
    }

    /// Adds another aggregate's part of the last commit.
    pub fn continue_with(&mut self, part: Commit) {
        self.log(part, None);
    }

    fn log(&mut self, commit: Commit, caller: Option<(Responder, Answer)>) {
        let record = Record::Commit(commit);
        self.bytes += record.size();
        self.records.push(record);
        self.replies.logged.push(caller);
    }

    pub fn refuse(&mut self, responder: Responder, error: Error) {
        self.replies.unlogged.push((responder, Err(error)));
    }

    pub fn repeat(&mut self, responder: Responder, key: Key) {
        self.replies.repeats.push((responder, key));
    }

    pub fn is_full(&self) -> bool {
        self.bytes >= GROUP_BYTES
    }

    pub fn is_empty(&self) -> bool {
        let Replies { logged, unlogged, repeats } = &self.replies;
        logged.is_empty() && unlogged.is_empty() && repeats.is_empty()
    }
}

impl Replies {
    pub fn send(self, records: Vec<Record>, loader: &Loader, metrics: &Arc<AggregateMetrics>) {
        let tally = &mut Tally::default();
        let commits = records.into_iter().filter_map(Record::into_commit);
        for (caller, commit) in self.logged.into_iter().zip(commits) {
            if let Some((responder, answer)) = caller {
                responder.answer(reply_to(commit, answer), tally);
            }
        }
        for (responder, outcome) in self.unlogged {
            responder.answer(
                outcome.map(|reply| Reply { position: loader.log.head().position, ..reply }),
                tally,
            );
        }
        metrics.add(tally);
        if !self.repeats.is_empty() {
            tokio::spawn(answer_repeats(self.repeats, loader.clone(), metrics.clone()));
        }
    }

    pub fn fail(self, refusal: &Refusal, metrics: &AggregateMetrics) {
        let tally = &mut Tally::default();
        let logged = self.logged.into_iter().flatten().map(|waiting| waiting.0);
        let unlogged = self.unlogged.into_iter().map(|waiting| waiting.0);
        let repeats = self.repeats.into_iter().map(|waiting| waiting.0);
        logged
            .chain(unlogged)
            .chain(repeats)
            .for_each(|responder| responder.refuse(refusal.clone(), tally));
        metrics.add(tally);
    }
}

async fn answer_repeats(
    repeats: Vec<(Responder, Key)>,
    loader: Loader,
    metrics: Arc<AggregateMetrics>,
) {
    let keys = Vec::from_iter(repeats.iter().map(|(_, key)| key.digest));
    let mut firsts = loader.log.look_up(move |log| log.receipts(&keys)).await.map(Vec::into_iter);
    let mut tally = Tally::default();
    for (responder, key) in repeats {
        let missing = || Error::OutcomeUnknown("the first reply to this key is not stored".into());
        let first = firsts.as_mut().map_err(|error| error.clone());
        let first = first.and_then(|firsts| firsts.next().flatten().ok_or_else(missing));
        responder.answer_again(first.and_then(|it| key.replay(it, &loader.source)), &mut tally);
    }
    metrics.add(&tally);
}
