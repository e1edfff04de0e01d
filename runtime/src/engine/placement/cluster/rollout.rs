//! How the nodes of several programs share a store while one replaces another.
//!
//! **No node is ever given an event that it would misread.** A node holds back each type of event
//! that some [`Program`] in the log cannot read. A node that joins says which program it runs, and
//! does nothing until each node of another program `admits` it: that node holds such events back,
//! and has committed those that it had decided. Only then does the new node check the log.
//!
//! A program that no node runs is deleted from the log before its events are let through. A node
//! that comes back and finds its program gone halts.
//!
//! Programs may spread aggregates over the shards in different ways. So while there are several, one
//! node holds every shard, and uses none that it takes until it has them all.

use std::cmp::Reverse;
use std::collections::BTreeSet;
use std::sync::Arc;
use std::time::Duration;

use tokio::time::timeout;

use super::balance::willing;
use super::program::{Program, Programs};
use crate::engine::log::LogReader;
use crate::model::error::{Error, Result};
use crate::store::Storage;
use crate::store::membership::{Deployment, Membership, NodeId, NodeInfo, ProgramId, Roster};
use crate::store::watched::Watched;

const ADMISSION_TRIES: u32 = 60;
const ADMISSION_INTERVAL: Duration = Duration::from_millis(500);

/// Deletes what only other programs needed. It is told whether this program's views are built.
pub type Tidy = Arc<dyn Fn(&dyn Storage, bool) -> Result + Send + Sync>;

pub struct Rollout {
    pub program: Arc<Program>,
    pub tidy: Tidy,
    /// The other programs in the log, as they were last read.
    pub(super) others: Watched<Programs>,
}

impl Rollout {
    /// Says that this node runs `program`, and waits until the others have admitted it.
    pub async fn join(
        log: &LogReader,
        store: &dyn Membership,
        mut program: Program,
        tidy: Tidy,
    ) -> Result<Self> {
        let (roster, id) = (store.roster(), program.id);
        for _ in 0..ADMISSION_TRIES {
            // A node that has yet to see this one may delete the program again.
            let was_admitted = roster.read(|roster| is_admitted(roster, id));
            let (listed, known) = (roster.read(Roster::programs), program.serial);
            program = log.blocking(move |log| register(log, program, &listed)).await?;
            if was_admitted && program.serial == known {
                return Ok(Self { program: program.into(), tidy, others: Watched::default() });
            }
            store.announce(&|info| info.deployment.program = Some(id));
            _ = timeout(
                ADMISSION_INTERVAL,
                roster.until(|it| it.me.is_none() || is_admitted(it, id)),
            )
            .await;
            if roster.read(|it| it.me.is_none()) {
                return Err(Error::Unavailable(
                    "this node has lost touch with its store; try again".into(),
                ));
            }
        }
        Err(Error::Unavailable(
            "the nodes of another build have not admitted this one; try again".into(),
        ))
    }

    /// The node that should hold a subscriber's `role` while there are several programs: the oldest
    /// node of the latest program that has it.
    pub fn subscriber_holder(&self, roster: &Roster, role: &String) -> Option<NodeId> {
        self.best(roster, |node, _| node.roles.contains(role).then_some(()))
    }

    /// The node that should hold the shards while there are several programs: the oldest node of the
    /// latest program that is ready, and can do all the work of the earlier ones.
    pub fn shard_holder(&self, roster: &Roster) -> Option<NodeId> {
        self.best(roster, |node, program| {
            let is_blocked_by = |other: &&NodeInfo| {
                self.program_of(other)
                    .is_some_and(|it| it.serial < program.serial && !program.can_stand_in_for(&it))
            };
            let blocking =
                Vec::from_iter(roster.nodes.iter().map(|it| &it.1).filter(is_blocked_by));
            // The last of them keeps the shards until it has gone, so that commands wait and do not fail.
            let must_wait = !blocking.is_empty() && blocking.iter().all(|it| it.is_leaving);
            (!must_wait).then_some((blocking.is_empty(), node.is_ready))
        })
    }

    /// The willing node with the highest `rank`, then the latest program, then the greatest age.
    fn best<R: Ord>(
        &self,
        roster: &Roster,
        rank: impl Fn(&Deployment, &Program) -> Option<R>,
    ) -> Option<NodeId> {
        let ranked = willing(roster).into_iter().enumerate().filter_map(|(age, node)| {
            let info = roster.info(node)?;
            let program = self.program_of(info)?;
            Some((rank(&info.deployment, &program)?, program.serial, Reverse(age), node))
        });
        ranked.max().map(|it| it.3)
    }

    fn program_of(&self, node: &NodeInfo) -> Option<Arc<Program>> {
        let id = node.deployment.program?;
        if id == self.program.id {
            Some(self.program.clone())
        } else {
            self.others.read(|it| it.get(&id).cloned())
        }
    }
}

/// Whether the store lists this node with its program, and each node of another admits it. One that is
/// still starting holds no lease, and admits it before it takes any.
pub(super) fn is_admitted(roster: &Roster, program: ProgramId) -> bool {
    let Some(me) = roster.me else { return false };
    let admits = |info: &NodeInfo| {
        !info.has_started
            || info.deployment.program.is_none_or(|it| it == program)
            || info.deployment.admits.contains(&me)
    };
    roster.info(me).is_some_and(|it| it.deployment.program == Some(program))
        && roster.nodes.iter().all(|(_, info)| admits(info))
}

/// Puts the program into the log, unless it is there, and gives it with its serial.
fn register(
    log: &dyn Storage,
    mut program: Program,
    running: &BTreeSet<ProgramId>,
) -> Result<Program> {
    let stored = Program::all(log)?;
    if let Some(other) =
        stored.values().find(|it| running.contains(&it.id) && it.protocol != program.protocol)
    {
        return Err(Error::Setup(format!(
            "the running nodes speak version {} of the protocol between nodes, and this one speaks version {}; stop them all first",
            other.protocol, program.protocol
        )));
    }
    match stored.get(&program.id) {
        Some(known) => program.serial = known.serial,
        None => {
            program.serial = stored.values().map(|it| it.serial).fold(program.serial, u64::max) + 1;
            log.append(&mut [vec![program.record()?]])?;
        }
    }
    Ok(program)
}
