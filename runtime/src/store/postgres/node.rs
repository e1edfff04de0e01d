//! This node's membership among those that share the schema.

use std::sync::Arc;
use std::sync::atomic::{AtomicI64, Ordering};
use std::time::{Duration, Instant};

use parking_lot::Mutex;
use tokio::sync::Notify;

use super::database::{Database, DatabaseError, Parameters};
use super::page::End;
use crate::model::error::{Error, Result};
use crate::store::codec::FORMAT;
use crate::store::membership::{LeaseEpoch, Membership, NodeId, NodeInfo, Roster, Welcome};
use crate::store::record::Head;
use crate::store::this_build;
use crate::store::watched::Watched;

/// How long another node may take to start.
const JOIN_TIMEOUT: Duration = Duration::from_secs(60);
/// Long enough for other nodes, if they are dead, to be dropped.
const DEAD_NODES_TIMEOUT: Duration = Duration::from_secs(4);
const POLL_INTERVAL: Duration = Duration::from_millis(50);

pub(super) struct Node {
    pub database: Arc<Database>,
    pub roster: Watched<Roster>,
    pub head: Watched<Head>,
    pub halted: Watched<Option<Error>>,
    pub info: Mutex<NodeInfo>,
    /// Asks for a heartbeat now.
    pub beat_now: Notify,
    /// Held while a read waits for the standbys.
    pub barrier: Mutex<()>,
    /// The key of an advisory lock that no other node takes.
    pub lock_key: i64,
    secret: String,
    /// The last page that is known to be committed and replicated.
    page: AtomicI64,
    /// This node's own ids, past and present, that the database may still list.
    former: Mutex<Vec<NodeId>>,
    /// The number of shards that `introduce` accepted.
    shards: Mutex<Option<i32>>,
}

impl Node {
    pub fn new(database: Arc<Database>, secret: String) -> Self {
        let (roster, head, halted, info, beat_now, barrier, page, former, shards) =
            Default::default();
        let lock_key = fastrand::i64(..);
        Self {
            database,
            roster,
            head,
            halted,
            info,
            beat_now,
            barrier,
            lock_key,
            secret,
            page,
            former,
            shards,
        }
    }

    pub fn id(&self) -> Result<NodeId> {
        self.roster.read(|roster| roster.me).ok_or_else(|| {
            let address = &self.database.address;
            Error::Unavailable(format!("this node has lost touch with {address}; try again"))
        })
    }

    pub fn known_page(&self) -> i64 {
        self.page.load(Ordering::Acquire)
    }

    /// Moves the head to an `end` that is replicated.
    pub fn advance_head(&self, end: End) {
        if self.head.read(|head| head.offset < end.head.offset) {
            self.head
                .update(|head| *head = std::cmp::max_by_key(*head, end.head, |head| head.offset));
        }
        self.page.fetch_max(end.page, Ordering::AcqRel);
    }

    /// Moves the head to an `end` that was read after the page `known` had been seen.
    pub fn advance_head_since(&self, known: i64, end: End) -> Result {
        self.check_not_behind(known, end).map(|()| self.advance_head(end))
    }

    pub fn check_not_behind(&self, known: i64, end: End) -> Result {
        if end.page < known { Err(self.halt_on_lost_commits()) } else { Ok(()) }
    }

    pub fn halt_on_lost_commits(&self) -> Error {
        self.halt(&format!(
            "{} no longer has commits that it confirmed: a standby that was not synchronous was \
             promoted, or the database was restored. Start this node again to accept that",
            self.database.address
        ))
    }

    /// Stops writing as `node`, whose leases or last write are in doubt.
    pub fn fence_self(&self, node: NodeId, cause: &dyn std::fmt::Display) {
        let mut is_news = false;
        self.roster.update(|roster| is_news = roster.me.take_if(|me| *me == node).is_some());
        if is_news {
            tracing::warn!("this node gives up its leases, and will join again: {cause}");
            self.database.sever();
        }
    }

    /// Waits for its turn, and joins as a node that is starting.
    pub fn join(&self) -> Result {
        let began = Instant::now();
        while !self.enrol()? {
            if began.elapsed() > JOIN_TIMEOUT {
                let advice = "another node is still starting, or `verify` is running; try again";
                return Err(Error::Unavailable(advice.into()));
            }
            std::thread::sleep(POLL_INTERVAL);
        }
        Ok(())
    }

    pub fn leave(&self, tidy: bool) -> Result {
        let mut me = None;
        self.roster.update(|roster| me = roster.me.take());
        match me.filter(|_| tidy) {
            Some(me) => Ok(self.database.rows("call leave($1)", &[&me]).map(drop)?),
            None => Ok(()),
        }
    }

    fn enrol(&self) -> Result<bool> {
        let node = (getrandom::u64().map_err(Error::failed)? >> 1) as NodeId;
        let (mut former, shards) = (self.former.lock(), *self.shards.lock());
        let (call, build) =
            ("call enrol($1, $2, null, $3, $4, $5)", format!("{:016x}", this_build()));
        let verdict =
            self.database.row(call, &[&node, &*former, &shards, &(FORMAT as i32), &build]);
        match &verdict {
            Ok(_) => *former = vec![node],
            Err(error) if !error.is_refusal() => former.push(node),
            Err(_) => {}
        }
        match verdict?.get(0) {
            "wait" => Ok(false),
            "joined" => {
                self.refresh()?;
                self.roster.update(|roster| roster.me = Some(node));
                self.beat_now.notify_one();
                Ok(true)
            }
            _ => Err(self.halt("another version of this context has taken over its store")),
        }
    }

    /// Calls a procedure that takes or releases a lease. After a failure the lease's holder is
    /// unknown, so this node fences itself.
    fn change_lease(
        &self,
        node: NodeId,
        call: &str,
        with: Parameters,
    ) -> Result<Vec<tokio_postgres::Row>> {
        let changed = self.database.rows(call, with).map_err(<Error as From<DatabaseError>>::from);
        changed.inspect_err(|error| self.fence_self(node, error))
    }
}

impl Membership for Node {
    fn roster(&self) -> Watched<Roster> {
        self.roster.clone()
    }

    fn secret(&self) -> &str {
        &self.secret
    }

    fn introduce(&self, shards: Option<usize>, must_be_alone: bool) -> Result<Welcome> {
        let began = Instant::now();
        loop {
            let others =
                "select shards, not exists (select from nodes where id <> $1) from context";
            let found = self.database.row(others, &[&self.id()?])?;
            let welcome = match (found.get::<_, i32>(0) as usize, found.get(1)) {
                (_, false) if must_be_alone => Err(Error::Setup(format!(
                    "nodes are running on {}; stop them all first",
                    self.database.address
                ))),
                (theirs, is_alone) => Welcome::new(shards, theirs, is_alone),
            };
            if welcome.is_ok() || began.elapsed() >= DEAD_NODES_TIMEOUT {
                return welcome.inspect(|it| *self.shards.lock() = Some(it.shards as i32));
            }
            std::thread::sleep(POLL_INTERVAL);
        }
    }

    fn install(&self) -> Result {
        let shards = *self.shards.lock();
        self.database.rows("call install($1, $2)", &[&self.id()?, &shards])?;
        Ok(())
    }

    fn halt(&self, cause: &str) -> Error {
        self.halted.set(Some(Error::Unavailable(cause.into())));
        self.roster.update(|roster| roster.me = None);
        Error::Unavailable(cause.into())
    }

    fn announce(&self, change: &dyn Fn(&mut NodeInfo)) {
        if self.info.lock().change(change) {
            self.beat_now.notify_one();
        }
    }

    fn rejoin(&self) -> Result {
        self.halted.get().map_or_else(|| self.enrol().map(drop), Err)
    }

    fn take(&self, node: NodeId, role: &str) -> Result<Option<LeaseEpoch>> {
        let taken = self.change_lease(node, "call take($1, $2)", &[&node, &role])?;
        Ok(taken.iter().find_map(|row| row.get(0)))
    }

    fn release(&self, node: NodeId, role: &str) -> Result {
        self.change_lease(node, "call give_up($1, $2)", &[&node, &role]).map(drop)
    }
}
