//! What a context's actors are made from. No actor keeps it: each is given the parts that it needs.

use std::sync::Arc;

use crate::engine::actor::{Backoff, Mailbox};
use crate::engine::command::{Admission, HeldBack, WorkflowSlot};
use crate::engine::domain_calls::DomainCalls;
use crate::engine::log::{Clock, Committer, LogReader};
use crate::engine::placement::Placement;
use crate::engine::settings::Settings;
use crate::engine::status::SubscriberKind;
use crate::engine::subscribe::original::Following;
use crate::engine::subscribe::view::CallerRule;
use crate::engine::subscribe::{Progress, RunnerSetup, SubscriberHandle, SubscriberStatus};
use crate::store::watched::Watched;

pub struct Services {
    pub name: &'static str,
    pub settings: Settings,
    pub shards: usize,
    /// Part of the id of every event that this run commits.
    pub run: u64,
    pub log: Arc<LogReader>,
    pub committer: Committer,
    pub clock: Clock,
    pub admission: Arc<Admission>,
    pub backoff: Backoff,
    pub calls: DomainCalls,
    pub placement: Arc<dyn Placement>,
    /// Is set on a replica.
    pub following: Option<Following>,
    /// Who may read events and states. It is set if the context authorises.
    pub raw_rule: Option<CallerRule>,
    pub is_single_tenant: bool,
    pub workflows: WorkflowSlot,
    pub held_back: Watched<HeldBack>,
}

impl Services {
    /// The parts for a new subscriber, which shows `progress` until it has started.
    pub fn runner(
        &self,
        name: &'static str,
        kind: SubscriberKind,
        progress: Progress,
    ) -> RunnerSetup {
        let (progress, stalled_after) = (Watched::new(progress), self.settings.stalled_after);
        let status = Arc::new(SubscriberStatus { name, kind, progress, stalled_after });
        RunnerSetup {
            handle: SubscriberHandle { status, mailbox: Mailbox::default(), log: self.log.clone() },
            committer: self.committer.clone(),
            backoff: self.backoff.clone(),
        }
    }
}
