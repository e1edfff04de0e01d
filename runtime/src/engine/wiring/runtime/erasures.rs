//! Asking for erasures, and seeing how far they have come.

use std::sync::atomic::Ordering;
use std::time::Duration;

use itertools::Itertools;

use super::{EventFilter, Runtime};
use crate::engine::log::erasures::{Finished, Requested};
use crate::engine::publish::Followers;
use crate::engine::status::SubscriberKind;
use crate::engine::subscribe::Control;
use crate::model::caller::Caller;
use crate::model::erasure::Erasure;
use crate::model::error::{Error, Result};
use crate::model::limits::check_page;
use crate::store::Storage;

const POLL_INTERVAL: Duration = Duration::from_millis(100);

impl Runtime {
    /// Erases the personal data of the aggregate `id`, as the context's
    /// [redactions](crate::Context::redact) say, and waits until this context holds none of it.
    /// Erasures that are asked for together share the work.
    pub async fn erase(&self, aggregate: &str, id: &str) -> Result<Erasure> {
        let requested = self.request_erasure(aggregate, id).await?;
        loop {
            for eraser in self.0.subscribers.iter().filter(|it| it.is_eraser()) {
                self.0.services.placement.control(eraser, Control::Settle).await?;
            }
            match self.erasure(&requested.erasure).await? {
                erasure if erasure.finished.is_some() => return Ok(erasure),
                _ => tokio::time::sleep(POLL_INTERVAL).await,
            }
        }
    }

    /// As [`erase`](Self::erase), but waits only until the request is durable. It is then carried
    /// out, after a restart if need be.
    pub async fn request_erasure(&self, aggregate: &str, id: &str) -> Result<Erasure> {
        if self.is_replica() {
            let advice = "this is a replica; ask the context that it follows";
            return Err(Error::Forbidden(advice.into()));
        } else if !self.0.can_erase {
            let advice = "this context does not say what is personal; add `.redact(…)` to it";
            return Err(Error::invalid("aggregate", advice));
        } else if self.stream_of(aggregate, id, 0, 1).await?.is_empty() {
            return Err(Error::NotFound(format!("there is no {aggregate} {id:?}")));
        }
        let (services, requested) = (&self.0.services, self.now());
        let number =
            services.run.wrapping_add(self.0.erasures_requested.fetch_add(1, Ordering::Relaxed));
        let erasure = Erasure {
            erasure: format!("{:016x}{number:016x}", requested.as_microsecond()),
            context: self.name().into(),
            tenant: Caller::current().and_then(|it| it.tenant_name().map(Into::into)),
            aggregate: aggregate.into(),
            id: id.into(),
            requested,
            finished: None,
            waiting_for: Vec::new(),
        };
        let request = Requested { erasure, from: None };
        let written = services.committer.write(vec![request.record()?]).await;
        let eraser = self.0.subscribers.iter().find(|it| it.is_eraser());
        eraser.inspect(|eraser| eraser.mailbox.notifier.notify());
        written.map(|()| request.erasure)
    }

    /// Up to `limit` erasures, oldest first, after the one whose id is `after`; none only at the end.
    pub async fn erasures(&self, after: Option<&str>, limit: usize) -> Result<Vec<Erasure>> {
        check_page(limit)?;
        let (runtime, after, visible) =
            (self.clone(), after.unwrap_or_default().to_owned(), is_visible());
        let list = self.log().in_turn(move |log| {
            // These are read first, so that one which finishes meanwhile is not missed.
            let waiting = Requested::all(log)
                .map_ok(unfinished)
                .filter_ok(|it| it.erasure > after && visible(it));
            let mut all: Vec<_> = waiting.try_collect()?;
            let finished = Finished::all(log, &after).filter_ok(|it| visible(&it.erasure));
            all.extend(runtime.with_followers(log, finished.take(limit).try_collect()?)?);
            all.sort_by(|one, other| one.erasure.cmp(&other.erasure));
            all.dedup_by(|one, other| one.erasure == other.erasure);
            all.truncate(limit);
            Ok(all)
        });
        list.await
    }

    /// One erasure, by its id.
    pub async fn erasure(&self, erasure: &str) -> Result<Erasure> {
        let (runtime, id) = (self.clone(), erasure.to_owned());
        let find = self.log().in_turn(move |log| match Requested::get(log, &id)? {
            Some(request) => Ok::<_, Error>(Some(unfinished(request))),
            None => {
                Ok(runtime.with_followers(log, Vec::from_iter(Finished::get(log, &id)?))?.pop())
            }
        });
        let found = find.await?.filter(is_visible());
        found.ok_or_else(|| Error::NotFound(format!("there is no erasure {erasure:?}")))
    }

    /// Stops waiting for a subscribing context or a replica that is gone for good.
    pub async fn forget_follower(&self, name: &str) -> Result {
        self.0.feed.followers.forget(self.log(), name).await
    }

    /// Adds who has yet to follow each erasure.
    fn with_followers(&self, log: &dyn Storage, finished: Vec<Finished>) -> Result<Vec<Erasure>> {
        let followers = Followers::all(log)?;
        let sinks = self.statuses().filter(|it| match it.kind {
            SubscriberKind::Projection => !self.0.directory.views.contains_key(it.name),
            kind => kind == SubscriberKind::Relay,
        });
        let sinks = Vec::from_iter(
            sinks.map(|it| (it.name, it.progress.read(|it| it.done.unwrap_or_default()))),
        );
        let complete = |Finished { erasure, offset, .. }| {
            let contexts =
                followers.iter().filter(|it| it.1 < erasure.round()).map(|it| it.0.clone());
            let sinks = sinks.iter().filter(|it| it.1.offset < offset).map(|it| it.0.into());
            Erasure { waiting_for: contexts.chain(sinks).collect(), ..erasure }
        };
        Ok(finished.into_iter().map(complete).collect())
    }
}

fn unfinished(request: Requested) -> Erasure {
    Erasure { finished: None, ..request.erasure }
}

fn is_visible() -> impl Fn(&Erasure) -> bool {
    let tenant = EventFilter::visible().tenant;
    move |erasure| tenant.as_ref().is_none_or(|tenant| *tenant == erasure.tenant())
}
