//! How the nodes of several programs share a store while one replaces another.
//!
//! **No node is ever given an event that it would misread.** A node holds back each type of event
//! that some [`Program`] in the log cannot read. A node that joins says which program it runs, and
//! does nothing until each node of another program `admits` it: that node holds such events back,
//! and has committed those that it had decided. Only then does the new node check the log.
//!
//! Once all nodes run one program, they delete the others from the log before anything else. A node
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
use crate::store::membership::{Membership, NodeId, NodeInfo, ProgramId, Roster};
use crate::store::watched::Watched;

const ADMISSION_TRIES: u32 = 60;
const ADMISSION_INTERVAL: Duration = Duration::from_millis(500);

/// Deletes what only other programs needed. It is told whether this program's views are built.
pub type Tidy = Arc<dyn Fn(&dyn Storage, bool) -> Result + Send + Sync>;

pub struct Rollout {
    pub program: Program,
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
                return Ok(Self { program, tidy, others: Watched::default() });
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

    /// Whether a later program may send commands with more in them than this one reads.
    pub fn is_behind(&self) -> bool {
        self.others.read(|others| others.values().any(|it| it.serial > self.program.serial))
    }

    /// The node that should hold a role while there are several programs, of those that `can` run it.
    /// That is the oldest node of the latest program that can do all the work of the earlier ones.
    /// An upstream goes to the latest in any case, because its views may need more events copied.
    pub fn holder(
        &self,
        roster: &Roster,
        can: impl Fn(&NodeInfo) -> bool,
        is_upstream: bool,
    ) -> Option<NodeId> {
        let listed = roster.programs();
        self.others.read(|others| {
            let all =
                || others.values().chain([&self.program]).filter(|it| listed.contains(&it.id));
            let rank = |(age, node): (usize, NodeId)| {
                let deployment = &roster.info(node).filter(|info| can(info))?.deployment;
                let program = all().find(|it| Some(it.id) == deployment.program)?;
                let mut earlier = all().filter(|it| it.serial < program.serial);
                let is_able = deployment.is_ready && earlier.all(|it| program.can_stand_in_for(it));
                Some((
                    is_upstream || is_able,
                    is_upstream || deployment.is_ready,
                    program.serial,
                    Reverse(age),
                    node,
                ))
            };
            willing(roster).into_iter().enumerate().filter_map(rank).max().map(|it| it.4)
        })
    }
}

/// Whether the store lists this node with its program, and each node of another admits it.
pub(super) fn is_admitted(roster: &Roster, program: ProgramId) -> bool {
    let Some(me) = roster.me else { return false };
    let admits = |info: &NodeInfo| {
        info.deployment.program.is_none_or(|it| it == program)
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
