//! The actor that keeps this node's share of the leases.

use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering};
use std::time::Duration;

use super::balance::{quota, willing};
use super::leases::Leases;
use super::ping::ping_peers;
use super::reports::Reports;
use crate::engine::actor::{Child, Mailbox, Notifier, Tasks, Timer, Worker};
use crate::engine::command::SNAPSHOT_TABLES;
use crate::model::error::{Error, Result};
use crate::store::membership::{NodeId, Roster};
use crate::store::watched::Watched;

/// A round runs this often, and whenever the roster changes.
const ROUND_INTERVAL: Duration = Duration::from_millis(100);

pub fn child(leases: Arc<Leases>) -> Child {
    let (mailbox, has_run) = (Mailbox::default(), AtomicBool::new(false));
    let notifier = mailbox.notifier.clone();
    Child::new("the lease manager", &mailbox, move || {
        let mut watchers = Tasks::new(&notifier);
        watchers.spawn(notify_on_change(leases.members.roster.clone(), notifier.clone()));
        watchers.spawn(ping_peers(leases.members.clone()));
        watchers.spawn(drop_unused_snapshots(leases.clone()));
        LeaseManager {
            leases: leases.clone(),
            must_rejoin: has_run.swap(true, Ordering::AcqRel),
            moves: Tasks::new(&notifier),
            watchers,
            timer: Timer::new(&notifier),
            reports: Reports::default(),
            last_error: None,
        }
    })
}

struct LeaseManager {
    leases: Arc<Leases>,
    /// Is set after a restart. The last actor may have died half-way through taking or giving up a
    /// lease, and a new id ends them all.
    must_rejoin: bool,
    /// The leases that are being given up.
    moves: Tasks<()>,
    watchers: Tasks<()>,
    timer: Timer,
    reports: Reports,
    last_error: Option<Error>,
}

impl Worker for LeaseManager {
    type Message = ();

    async fn handle(&mut self, _: Vec<()>) -> Result {
        // A side task's panic restarts this actor.
        self.moves.finished();
        self.watchers.finished();
        let roster = self.leases.members.roster.get();
        let round = match roster.me.filter(|_| !self.must_rejoin) {
            Some(me) => self.balance(me, &roster).await,
            None => self.rejoin().await,
        };
        let before = std::mem::replace(&mut self.last_error, round.err());
        if let Some(error) = self.last_error.as_ref().filter(|_| self.last_error != before) {
            tracing::warn!("this node cannot take up its work yet: {error}");
        }
        self.reports.exchange(&self.leases, &roster);
        self.timer.set_after(ROUND_INTERVAL);
        Ok(())
    }
}

impl LeaseManager {
    async fn rejoin(&mut self) -> Result {
        self.moves.shut_down().await;
        self.leases.rejoin().await.map(|()| self.must_rejoin = false)
    }

    /// Gives up the leases that are over this node's quota, and takes free ones up to it.
    async fn balance(&mut self, me: NodeId, roster: &Roster) -> Result {
        let (leases, mut willing) = (&self.leases, willing(roster));
        if willing.is_empty() || roster.info(me).is_none() {
            return Ok(());
        }
        let shards = leases.members.shards.len();
        for kind in [0..shards, shards..leases.workers.len()] {
            let (quota, mut kept) = (quota(&willing, me, kind.len()), 0);
            for (number, held) in leases.held.lock().range_mut(kind.clone()) {
                if !held.is_moving && kept < quota {
                    kept += 1;
                } else if !std::mem::replace(&mut held.is_moving, true) {
                    self.moves.spawn(leases.clone().give_up(me, *number));
                }
            }
            for number in kind {
                let name = &leases.workers[number].role.name;
                let is_free = !roster.leases.contains_key(name) && !leases.holds(number);
                if kept < quota && is_free && leases.take(me, number).await? {
                    kept += 1;
                }
            }
            // The oldest nodes got the spare shards, so the youngest get the spare subscribers.
            willing.reverse();
        }
        Ok(())
    }
}

async fn notify_on_change(roster: Watched<Roster>, notifier: Notifier) {
    loop {
        let seen = roster.get();
        notifier.notify();
        roster.until(|now| *now != seen).await;
    }
}

/// Drops unused snapshot tables whenever the set of nodes changes, because the last node that ran
/// some build may have left. The store keeps the snapshots of the builds that still run.
async fn drop_unused_snapshots(leases: Arc<Leases>) {
    let ids = |roster: &Roster| (roster.me, Vec::from_iter(roster.nodes.iter().map(|it| it.0)));
    let roster = &leases.members.roster;
    loop {
        let seen = roster.read(ids);
        let tidied = async {
            let ours = leases.caches.refresh().await?;
            let keep = move |name: &str| {
                !name.starts_with(SNAPSHOT_TABLES) || ours.iter().any(|it| it == name)
            };
            leases.log.blocking(move |log| log.keep_tables(&keep)).await
        };
        if let Err(error) = tidied.await {
            tracing::debug!("unused snapshots stay for now: {error}");
        }
        roster.until(|now| now.me.is_some() && ids(now) != seen).await;
    }
}
