//! What an operator asks of a running context.

use super::Runtime;
use super::events::EventFilter;
use crate::engine::status::{Status, SubscriberKind};
use crate::engine::subscribe::reaction::letters::{self, DeadLetter};
use crate::engine::subscribe::{Control, DeadLetterAction, Progress, SubscriberStatus};
use crate::model::error::{Error, Result};
use crate::model::limits::check_page;
use crate::model::name::named;

impl Runtime {
    /// The log's head, and how each subscriber is doing.
    pub fn status(&self) -> Status {
        let (services, head) = (&self.0.services, self.log().head());
        Status {
            context: services.name.into(),
            head: head.position,
            test_clock: services.clock.test_time(),
            subscribers: self.statuses().map(|status| status.describe(head)).collect(),
            dead_letters: self
                .statuses()
                .map(|status| status.progress.read(|it| it.dead_letters))
                .sum(),
            nodes: services.placement.nodes(),
        }
    }

    /// Succeeds unless the context is shutting down, its store has halted or is out of reach, a
    /// subscriber has stopped, a view cannot be read until it is built, or it is a replica that has
    /// yet to catch up.
    pub fn readiness(&self) -> Result {
        if self.log().is_stopping() {
            return Err(Error::shutting_down());
        }
        self.log().storage.halted().get().map_or(Ok(()), Err)?;
        self.0.services.placement.readiness()?;
        let is_copying = |status: &SubscriberStatus| {
            status.kind == SubscriberKind::Replica && !status.progress.read(|it| it.has_caught_up)
        };
        if self.statuses().any(is_copying) {
            return Err(Error::Unavailable("this replica has yet to catch up".into()));
        }
        for status in self.statuses().filter(|it| it.kind != SubscriberKind::Eraser) {
            // Anyone may ask, and the cause may quote an event.
            if status.progress.read(|it| it.stopped().is_some()) {
                let title = status.title();
                return Err(Error::Unavailable(format!(
                    "{title} has stopped, and `status` says why"
                )));
            }
        }
        match self.0.directory.views.iter().find(|(_, view)| !view.served.is_readable()) {
            Some((name, _)) => Err(Error::Unavailable(format!("the view `{name}` is being built"))),
            None => Ok(()),
        }
    }

    /// Up to `limit` dead letters, after the one whose id is `after`; none only at the end.
    pub async fn dead_letters(&self, after: Option<&str>, limit: usize) -> Result<Vec<DeadLetter>> {
        check_page(limit)?;
        let (mut after, visible) = (after.map(str::to_owned), EventFilter::visible());
        loop {
            let mut page =
                self.log().in_turn(move |log| letters::list(log, after.as_deref(), limit)).await?;
            after = page.last().map(|letter| letter.id.clone());
            page.retain(|letter| visible.takes(&letter.event));
            if !page.is_empty() || after.is_none() {
                return Ok(page);
            }
        }
    }

    /// One dead letter.
    pub async fn dead_letter(&self, id: &str) -> Result<DeadLetter> {
        let wanted = id.to_owned();
        let letter = self.log().in_turn(move |log| letters::get(log, &wanted)).await?;
        EventFilter::visible()
            .takes(&letter.event)
            .then_some(letter)
            .ok_or_else(|| letters::unknown(id))
    }

    /// Tries a dead letter again, and then the events that wait behind it, in order.
    pub async fn redrive(&self, id: &str) -> Result {
        self.act_on_letter(id, DeadLetterAction::Redrive).await
    }

    /// Gives up on a dead letter for good, and goes on with the events behind it. The log keeps
    /// a record of that.
    pub async fn discard(&self, id: &str) -> Result {
        self.act_on_letter(id, DeadLetterAction::Discard).await
    }

    /// Accepts the history that `upstream` has now, after it was restored or replaced. Its events
    /// that are new to this context are copied; none is copied twice, and none is taken back.
    pub async fn rejoin(&self, upstream: &str) -> Result {
        let kinds = [SubscriberKind::Upstream, SubscriberKind::Replica];
        self.control("upstream", &kinds, upstream, Control::Rejoin).await
    }

    /// Begins to build `view` again from the log. Its readers get the present rows until the new
    /// ones have caught up; [`status`](Self::status) shows how far they are. A SQL view runs its
    /// script again, and is filled from the first event.
    pub async fn rebuild(&self, view: &str) -> Result {
        self.control("view", &[SubscriberKind::Projection], view, Control::Rebuild).await
    }

    /// Makes `relay` publish its events after `position` again, under new message ids.
    pub async fn replay(&self, relay: &str, position: u64) -> Result {
        self.control("relay", &[SubscriberKind::Relay], relay, Control::Replay(position)).await
    }

    pub(crate) fn statuses(&self) -> impl Iterator<Item = &SubscriberStatus> {
        let is_idle = |it: &Progress| it.backlog == 0 && it.problem.is_none();
        let listed = self
            .0
            .subscribers
            .iter()
            .filter(move |it| !it.is_eraser() || !it.status.progress.read(is_idle));
        listed.map(|subscriber| &*subscriber.status)
    }

    async fn act_on_letter(&self, id: &str, action: DeadLetterAction) -> Result {
        let (name, offset) = letters::parse_id(id)?;
        if EventFilter::visible().tenant.is_some() {
            self.dead_letter(id).await?;
        }
        let kinds = [SubscriberKind::Workflow, SubscriberKind::Effect];
        self.control("workflow or effect", &kinds, name, Control::DeadLetter(offset, action)).await
    }

    /// Controls the subscriber `name`, which is of one of the `kinds`. An error calls those `what`.
    async fn control(
        &self,
        what: &str,
        kinds: &[SubscriberKind],
        name: &str,
        control: Control,
    ) -> Result {
        let candidates = self.0.subscribers.iter().filter(|it| kinds.contains(&it.status.kind));
        let by_name = candidates.map(|it| (it.status.name, it)).collect();
        self.0.services.placement.control(named(&by_name, what, name)?, control).await
    }
}
