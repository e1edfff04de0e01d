//! A running node's part in a rollout: it admits the nodes of other programs, and tidies up after them.

use std::time::Duration;

use tokio::time::Instant;

use super::leases::Leases;
use super::program::Program;
use super::rollout::is_admitted;
use crate::model::error::Result;
use crate::store::membership::{NodeId, ProgramId, Roster};
use crate::store::record::Record;

/// After an outage of the store, the nodes of another program get this long to come back.
const GRACE: Duration = Duration::from_secs(5);

#[derive(Default)]
pub struct Admission {
    /// What was last acted on in full.
    seen: Option<Seen>,
    rejoined: Option<Instant>,
    must_tidy: bool,
}

#[derive(PartialEq)]
struct Seen {
    /// Each node's id, whether it has started, and its program.
    nodes: Vec<(NodeId, bool, Option<ProgramId>)>,
    /// Whether a program that no node is listed with is gone.
    is_settled: bool,
    is_ready: bool,
}

impl Admission {
    pub fn note_rejoin(&mut self) {
        *self = Self { rejoined: Some(Instant::now()), ..Self::default() };
    }

    /// Catches up with the `roster`, and tells whether this node may take leases.
    pub async fn update(&mut self, leases: &Leases, roster: &Roster) -> Result<bool> {
        let (ours, store, listed) =
            (&leases.rollout.program, &leases.members.store, roster.programs());
        let nodes = Vec::from_iter(
            roster.nodes.iter().map(|(id, it)| (*id, it.has_started, it.deployment.program)),
        );
        let is_admitted = is_admitted(roster, ours.id);
        let is_settled = is_admitted
            && nodes.iter().all(|(_, has_started, program)| !has_started || program.is_some())
            && self.rejoined.is_none_or(|it| it.elapsed() >= GRACE);
        let now = Seen { nodes, is_settled, is_ready: leases.check_ready() };
        if self.seen.as_ref() == Some(&now) {
            return Ok(true);
        }
        (self.seen, self.must_tidy) = (None, false);
        let mut others = leases.log.in_turn(Program::all).await?;
        if others.remove(&ours.id).is_none_or(|stored| stored.serial != ours.serial) {
            return Err(store.halt("another build of this context has taken over its store"));
        }
        let gone = others.extract_if(.., |id, _| is_settled && !listed.contains(id));
        let gone = Vec::from_iter(gone.map(|(_, program)| Record::delete(program.key())));
        if !gone.is_empty() {
            leases.committer.write(gone).await?;
        }
        // A node that is starting puts its program back.
        if listed.iter().any(|id| *id != ours.id && !others.contains_key(id)) {
            return Ok(false);
        }
        leases.caches.hold_back(ours.unreadable(&others)).await;
        leases.rollout.others.set(others);
        let foreign =
            now.nodes.iter().filter(|(.., program)| program.is_some_and(|it| it != ours.id));
        let admits = Vec::from_iter(foreign.map(|(node, ..)| *node));
        store.announce(&|info| info.deployment.admits.clone_from(&admits));
        self.must_tidy = is_settled && now.nodes.iter().all(|it| it.1 && it.2 == Some(ours.id));
        self.seen = is_admitted.then_some(now);
        Ok(is_admitted)
    }

    /// Deletes what other programs have left, if the last update found all nodes to run this one.
    /// No other is admitted meanwhile.
    pub async fn tidy(&mut self, leases: &Leases) {
        if !std::mem::take(&mut self.must_tidy) {
            return;
        }
        let (tidy, is_ready) = (leases.rollout.tidy.clone(), leases.check_ready());
        // If this actor dies meanwhile, the next does not join before the work has ended.
        let rejoining = leases.rejoining.clone().lock_owned().await;
        if let Err(error) = leases.log.blocking(move |log| (tidy(log, is_ready), rejoining).0).await
        {
            tracing::warn!("what other builds have left stays for now: {error}");
        }
    }
}
