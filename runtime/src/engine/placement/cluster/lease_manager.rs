//! The actor that keeps this node's share of the leases.

use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering};
use std::time::Duration;

use super::admission::Admission;
use super::balance::{quota, willing};
use super::leases::Leases;
use super::ping::ping_peers;
use super::reports::Reports;
use crate::engine::actor::{Child, Mailbox, Notifier, Tasks, Timer, Worker};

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

        LeaseManager {
            leases: leases.clone(),
            must_rejoin: has_run.swap(true, Ordering::AcqRel),
            moves: Tasks::new(&notifier),
            watchers,
            timer: Timer::new(&notifier),
            reports: Reports::default(),
            admission: Admission::default(),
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
    admission: Admission,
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
            Some(me) => self.take_share(me, &roster).await,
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
        self.admission.note_rejoin();
        self.leases.rejoin().await.map(|()| self.must_rejoin = false)
    }

    async fn take_share(&mut self, me: NodeId, roster: &Roster) -> Result {
        if !self.admission.update(&self.leases, roster).await? {
            return Ok(());
        }
        let is_rolling_out = roster.is_rolling_out();
        match is_rolling_out {
            true => self.follow_rollout(me, roster).await?,
            false => self.balance(me, roster).await?,
        }
        self.leases.open_shards(is_rolling_out);
        self.admission.tidy(&self.leases).await;
        Ok(())
    }

    /// Takes the roles that fall to this node while there are several programs, and gives up those
    /// that fall to another.
    async fn follow_rollout(&mut self, me: NodeId, roster: &Roster) -> Result {
        let (leases, mut lacks_a_subscriber) = (&self.leases, false);
        for (number, worker) in leases.workers.iter().enumerate() {
            let Some(holder) = leases.holder_in_rollout(number, roster) else { continue };
            if holder != me {
                if leases.begin_move(number) {
                    self.moves.spawn(leases.clone().give_up(me, number));
                }
                continue;
            }
            // The upstreams come last, and wait until no earlier program could pass over their new events.
            let must_wait = lacks_a_subscriber
                && worker.subscriber.as_ref().is_some_and(|it| it.handle.is_ingestor());
            if !must_wait && leases.is_free(number, roster) {
                leases.take(me, number, worker.subscriber.is_some()).await?;
            }
            lacks_a_subscriber |=
                worker.subscriber.is_some() && !leases.held.lock().contains_key(&number);
        }
        Ok(())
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
                if kept < quota
                    && leases.is_free(number, roster)
                    && leases.take(me, number, true).await?
                {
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
