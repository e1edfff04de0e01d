//! One round of erasure, from the requests to their announcement.

use std::cmp::Reverse;
use std::collections::BTreeMap;
use std::sync::{Arc, Weak};

use futures_util::future::try_join_all;
use itertools::Itertools;
use jiff::Timestamp;

use super::copies::RedactedCopies;
use super::{Pass, Redactors};
use crate::engine::command::Caches;
use crate::engine::log::erasures::{Finished, Requested, Rounds};
use crate::engine::log::{Clock, Committer, LogReader};
use crate::engine::placement::Placement;
use crate::engine::subscribe::original::Original;
use crate::engine::subscribe::replacements::{Erasing, RedactedSince};
use crate::engine::subscribe::upstream::Upstream;
use crate::engine::subscribe::view::{Generation, ServedView};
use crate::engine::subscribe::{Control, SubscriberHandle};
use crate::model::caller::Caller;
use crate::model::erasure::{ERASURE, Erasure, ErasureEvent, Subjects};
use crate::model::error::{Error, Result};
use crate::model::meta::Meta;
use crate::model::payload::Payload;
use crate::model::sender::Sender;
use crate::model::unique::{Unique, UniqueCommand};
use crate::store::Storage;
use crate::store::record::{Commit, Record, Stream};

/// While one pass runs, commands and reactions may still use what it takes out. The next pass finds
/// that. The limit ends a round whose subjects keep getting new data.
const MOST_PASSES: usize = 3;

pub struct Eraser {
    pub context: &'static str,
    pub run: u64,
    pub log: Arc<LogReader>,
    pub committer: Committer,
    pub clock: Clock,
    /// It is weak, because the placement holds the eraser.
    pub placement: Weak<dyn Placement>,
    pub redactors: Arc<Redactors>,
    pub caches: Arc<Caches>,
    pub views: Vec<Arc<ServedView>>,
    pub reactions: Vec<SubscriberHandle>,
    pub processes: Vec<SubscriberHandle>,
    pub ingestors: Vec<SubscriberHandle>,
    pub upstreams: BTreeMap<&'static str, Arc<Upstream>>,
    /// Is set on a replica, which only takes over what its original has redacted.
    pub original: Option<Original>,
    pub unique_values: Option<Sender<Unique>>,
}

impl Eraser {
    /// Carries out the `requests`. Those of a context that cannot be reached stay, and give the error.
    pub(super) async fn run_round(self: Arc<Self>, mut requests: Vec<Requested>) -> Result {
        let (rounds, mut copies) =
            (self.log.in_turn(Rounds::read).await?, RedactedCopies::default());
        self.check_one_build()?;
        let mut outage = Ok(());
        let announced =
            requests.iter().filter_map(|it| Some((it.from.clone()?, it.erasure.round())));
        for (context, first) in announced.into_grouping_map().min().into_iter().sorted() {
            // The rounds of a context that was restored may have gone back.
            let since = Some(rounds.followed(&context)).filter(|since| *since < first).unwrap_or(0);
            let wanted = RedactedSince { context: context.clone(), since, offset: 0 };
            if let Err(error) = self.fetch(&mut copies, wanted).await {
                requests.retain(|it| it.from.as_ref() != Some(&context));
                outage = Err(Error::Unavailable(format!("it waits for `{context}`: {error}")));
            }
        }
        if requests.is_empty() {
            return outage;
        }
        let mut pass = Pass::new(self.redactors.clone(), rounds);
        pass.copies = copies;
        if self.original.is_none() {
            let (context, requests) = (self.context, requests.clone());
            let subjects = self.log.in_turn(move |log| subjects(log, &requests, context));
            [pass.subjects, pass.subjects_ever] = subjects.await?;
        }
        for _ in 0..MOST_PASSES {
            pass = self.rewrite(pass).await?;
            self.derive_again(pass.rounds.clone()).await?;
            if pass.changed.is_empty() {
                break;
            }
        }
        self.release(pass.reserved).await?;
        let (eraser, rounds) = (self.clone(), pass.rounds);
        let finish = self.log.in_turn(move |log| eraser.finish(log, requests, rounds));
        let (records, mut finished) = finish.await?;
        self.committer.write(records).await?;
        // Only now is it known where in the log the announcements are.
        finished.iter_mut().for_each(|it| it.offset = self.log.head().offset);
        self.committer.write(finished.iter().map(Finished::record).try_collect()?).await?;
        // Their next pulls tell the other contexts.
        self.control(&self.ingestors, Control::Reconnect).await.and(outage)
    }

    async fn fetch(&self, copies: &mut RedactedCopies, wanted: RedactedSince) -> Result {
        let other: Arc<dyn Erasing> = match (&self.original, self.upstreams.get(&*wanted.context)) {
            (Some(original), _) => original.0.clone(),
            (None, Some(upstream)) => upstream.feed()?,
            (None, None) => Err(Error::failed("subscribe to it again, so that it can be asked"))?,
        };
        copies.fetch(&*other, wanted, self.original.is_some()).await
    }

    async fn rewrite(self: &Arc<Self>, mut pass: Pass) -> Result<Pass> {
        pass.rounds.last = self.clock.now().as_microsecond().max(pass.rounds.last + 1);
        self.committer.write(vec![pass.rounds.record()]).await?;
        let eraser = self.clone();
        let rewrite = self.log.blocking(move |log| {
            let before = pass.rounds.of_aggregates();
            log.refresh()?;
            pass.run(log, || {
                if eraser.log.is_stopping() { Err(Error::shutting_down()) } else { Ok(()) }
            })?;
            eraser.caches.carry_over(log, [before, pass.rounds.of_aggregates()], &pass.changed)?;
            Ok::<_, Error>(pass)
        });
        let pass = rewrite.await?;
        self.committer.write(vec![pass.rounds.record()]).await.map(|()| pass)
    }

    /// Replaces whatever was read from the log before it was rewritten, on every node.
    async fn derive_again(&self, rounds: Rounds) -> Result {
        self.control(&self.reactions, Control::Erase).await?;
        self.caches.forget().await?;
        self.placement()?.share_erasure().await?;
        // A view that the round has not changed may have stopped, and holds nothing up.
        let is_stale = |view: &&Arc<ServedView>| {
            rounds.of(&view.plan.sources()) > rounds.finished
                || view.handle.status.progress.read(|it| it.rebuilt.is_some())
        };
        let views = Vec::from_iter(self.views.iter().filter(is_stale).map(|it| it.handle.clone()));
        self.control(&views, Control::Erase).await?;
        self.control(&views, Control::Settle).await?;
        self.control(&self.processes, Control::Erase).await?;
        self.check_one_build()?;
        let snapshots = self.caches.table_names(rounds.of_aggregates());
        let plans = Vec::from_iter(self.views.iter().map(|view| view.plan.clone()));
        let keep = move |table: &str| {
            snapshots.iter().any(|name| name == table)
                || plans.iter().any(|plan| Generation::is_current(table, plan, &rounds))
        };
        self.log.blocking(move |log| log.purge(&keep)).await
    }

    async fn release(&self, reserved: BTreeMap<Stream, String>) -> Result {
        let Some(sender) = &self.unique_values else { return Ok(()) };
        let release = async |(Stream { tenant, id, .. }, by)| {
            let sender = sender.clone().bound_to(Caller::context(&tenant, Meta::none()));
            sender.send(id, UniqueCommand::Release { by }).await
        };
        try_join_all(reserved.into_iter().map(release)).await.map(drop)
    }

    /// The records that end the round. An erasure is announced again only if something has changed,
    /// so that two contexts which subscribe to each other come to rest.
    fn finish(
        &self,
        log: &dyn Storage,
        requests: Vec<Requested>,
        mut rounds: Rounds,
    ) -> Result<(Vec<Record>, Vec<Finished>)> {
        log.refresh()?;
        let latest = rounds.sources.values().copied().max().unwrap_or(0);
        let has_changed = latest > rounds.finished;
        rounds.last = rounds.last.max(latest);
        rounds.finished = rounds.last;
        let mut records = Vec::from_iter(requests.iter().map(|it| Record::delete(it.key())));
        for request in requests.iter().sorted_by_key(|it| it.erasure.round()) {
            rounds
                .followed
                .extend(request.from.clone().map(|context| (context, request.erasure.round())));
        }
        let (mut commits, mut finished) = (Vec::new(), Vec::new());
        let latest_first =
            requests.into_iter().map(|it| it.erasure).sorted_by_key(|it| Reverse(it.round()));
        for mut erasure in latest_first.unique_by(|it| it.erasure.clone()) {
            let version = Finished::get(log, &erasure.erasure)?.map_or(0, |it| it.version) + 1;
            if self.original.is_none() {
                if version > 1 && !has_changed {
                    continue;
                }
                erasure.finished = Timestamp::from_microsecond(rounds.finished).ok();
                commits.push(self.announcement(&erasure, version)?);
            }
            let offset = log.head().get().offset + commits.len() as u64;
            records.push(finished.push_mut(Finished { erasure, version, offset }).record()?);
        }
        // They are one commit, so that another context copies all of a round or nothing.
        commits.last_mut().into_iter().for_each(|last| last.continues = false);
        let records =
            commits.into_iter().map(Record::Commit).chain(records).chain([rounds.record()]);
        Ok((records.collect(), finished))
    }

    fn announcement(&self, erasure: &Erasure, version: u64) -> Result<Commit> {
        let stream = Stream {
            tenant: erasure.tenant(),
            aggregate: ERASURE.into(),
            id: erasure.erasure.as_str().into(),
        };
        let events = vec![Payload::encode(&ErasureEvent::Erased(erasure.clone()))?];
        let (run, time) = (self.run, self.clock.now().as_microsecond());
        Ok(Commit { run, time, stream, version, events, continues: true, ..Commit::default() })
    }

    /// Another build has views and snapshots that this one does not know.
    fn check_one_build(&self) -> Result {
        match self.placement()?.is_rolling_out() {
            true => Err(Error::Unavailable("it waits until all nodes run the same build".into())),
            false => Ok(()),
        }
    }

    async fn control(&self, subscribers: &[SubscriberHandle], control: Control) -> Result {
        let placement = self.placement()?;
        try_join_all(subscribers.iter().map(|it| placement.control(it, control))).await.map(drop)
    }

    pub(super) fn placement(&self) -> Result<Arc<dyn Placement>> {
        self.placement.upgrade().ok_or_else(Error::shutting_down)
    }
}

/// The subjects of the requests that are new, and all that there have been. An erasure that comes
/// back from another context must not take what its subject has given since.
fn subjects(log: &dyn Storage, requests: &[Requested], context: &str) -> Result<[Subjects; 2]> {
    let earlier: Vec<_> = Finished::all(log, "").map_ok(|it| it.erasure).try_collect()?;
    let is_new =
        |it: &&Erasure| earlier.binary_search_by_key(&&it.erasure, |it| &it.erasure).is_err();
    let new = requests.iter().map(|it| &it.erasure).filter(is_new);
    Ok([Subjects::of(new.clone(), context), Subjects::of(new.chain(&earlier), context)])
}
