//! A running node's part in a rollout: it admits the nodes of other programs, and tidies up after them.

use std::sync::Arc;
use std::time::Duration;

use tokio::time::Instant;

use super::leases::Leases;
use super::program::{Program, Programs};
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
}

#[derive(PartialEq)]
struct Seen {
    nodes: Vec<(NodeId, Option<ProgramId>)>,
    may_tidy: bool,
    is_ready: bool,
}

impl Admission {
    pub fn note_rejoin(&mut self) {
        (self.seen, self.rejoined) = (None, Some(Instant::now()));
    }

    /// Catches up with the `roster`, and tells whether this node may take leases.
    pub async fn update(&mut self, leases: &Arc<Leases>, roster: &Roster) -> Result<bool> {
        let (ours, store) = (&leases.rollout.program, &leases.members.store);
        let (is_admitted, is_ready) = (is_admitted(roster, ours.id), leases.check_ready());
        let is_uniform = roster
            .nodes
            .iter()
            .all(|(_, it)| it.has_started && it.deployment.program == Some(ours.id));
        let may_tidy =
            is_admitted && is_uniform && self.rejoined.is_none_or(|it| it.elapsed() >= GRACE);
        let nodes =
            Vec::from_iter(roster.nodes.iter().map(|(id, it)| (*id, it.deployment.program)));
        let now = Seen { nodes, may_tidy, is_ready };
        if self.seen.as_ref() == Some(&now) {
            return Ok(true);
        }
        let mut others = leases.log.in_turn(Program::all).await?;
        if others.remove(&ours.id).is_none_or(|stored| stored.serial != ours.serial) {
            return Err(store.halt("another build of this context has taken over its store"));
        }
        if may_tidy {
            tidy(leases, std::mem::take(&mut others), is_ready).await?;
        }
        // A node that is starting puts its program back.
        if roster.programs().iter().any(|id| *id != ours.id && !others.contains_key(id)) {
            return Ok(false);
        }
        leases.caches.hold_back(ours.unreadable(&others)).await;
        leases.rollout.others.set(others);
        let foreign =
            now.nodes.iter().filter(|(_, program)| program.is_some_and(|it| it != ours.id));
        let admits = Vec::from_iter(foreign.map(|(node, _)| *node));
        store.announce(&|info| info.deployment.admits.clone_from(&admits));
        self.seen = is_admitted.then_some(now);
        Ok(is_admitted)
    }
}

async fn tidy(leases: &Leases, others: Programs, is_ready: bool) -> Result {
    let (tidy, rejoining) =
        (leases.rollout.tidy.clone(), leases.rejoining.clone().lock_owned().await);
    let tidied = leases.log.blocking(move |log| {
        // If this actor dies meanwhile, the next does not join before the work has ended.
        let _rejoining = rejoining;
        if !others.is_empty() {
            log.append(&mut [others.values().map(|it| Record::delete(it.key())).collect()])?;
        }
        if let Err(error) = tidy(log, is_ready) {
            tracing::warn!("what other builds have left stays for now: {error}");
        }
        Ok(())
    });
    tidied.await
}
