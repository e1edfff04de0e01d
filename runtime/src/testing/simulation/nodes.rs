//! The nodes of one simulated context, and the faults that strike them.

use std::rc::Rc;
use std::sync::Arc;
use std::time::Duration;

use jiff::{SignedDuration, Timestamp};
use tokio::task::JoinHandle;
use tokio::time::{sleep, sleep_until};

use super::faults::Faults;
use super::network::{Network, Outage, Port};
use crate::engine::wiring::{Context, Runtime};
use crate::model::error::Result;
use crate::store::Store;
use crate::store::memory::{Fault, Memory};

/// Outages last up to this long, so some end before the store drops a node and some after.
const LONGEST_OUTAGE_MILLIS: u64 = 6000;
const LARGEST_SKEW_MILLIS: i64 = 2000;
/// Within this time of an outage's end, its nodes have joined again and answered a ping.
const REJOIN_TIME: Duration = Duration::from_secs(1);
/// Within this time, each node shows the progress of the subscribers on the others.
const REPORT_TIME: Duration = Duration::from_millis(750);

pub type Build = Rc<dyn Fn() -> Context>;

pub struct Nodes {
    /// Each node's program, and how many nodes have been given another.
    builds: Vec<Build>,
    replaced: usize,
    start: Timestamp,
    count: usize,
    shards: usize,
    faults: Faults,
    network: Arc<Network>,
    pub memory: Arc<Memory>,
    pub runtimes: Vec<Runtime>,
    /// The node that the script uses for now.
    front: usize,
}

/// What a strike leaves to do.
pub enum Aftermath {
    Nothing,
    /// The node is to crash at once, and start again.
    Crash(usize),
    /// The node is shutting down, and is to start again afterwards.
    HandOver(usize, JoinHandle<Result>),
}

impl Nodes {
    pub fn new(build: Build, start: Timestamp, count: usize, faults: &Faults) -> Self {
        Self {
            builds: vec![build; count],
            replaced: 0,
            start,
            count,
            shards: 1 + faults.pick(4),
            faults: faults.clone(),
            network: Network::new(faults.clone()),
            memory: Arc::new(Memory::new(faults.random(u64::MAX))),
            runtimes: Vec::new(),
            front: 0,
        }
    }

    pub fn front(&self) -> &Runtime {
        &self.runtimes[self.front]
    }

    pub fn choose_front(&mut self) {
        self.front = self.faults.pick(self.count);
    }

    pub async fn start_all(&mut self) -> Result {
        for node in 0..self.count {
            let runtime = self.start(node).await?;
            self.runtimes.push(runtime);
        }
        Ok(())
    }

    pub async fn restart(&mut self, node: usize) -> Result {
        let mut started = self.start(node).await;
        // The store may have moved on while the node was away, and then it gets the latest program.
        let latest = &self.builds[(self.replaced + self.count - 1) % self.count];
        if started.is_err() && !Rc::ptr_eq(latest, &self.builds[node]) {
            self.builds[node] = latest.clone();
            started = self.start(node).await;
        }
        self.runtimes[node] = started?;
        Ok(())
    }

    /// Shuts down the node that is next in turn, and starts `build` in its place.
    pub async fn replace_next(&mut self, build: Build) -> Result {
        let node = self.replaced % self.count;
        // A node that is cut off cannot say that it leaves.
        _ = self.runtimes[node].shutdown().await;
        (self.builds[node], self.replaced) = (build, self.replaced + 1);
        self.restart(node).await
    }

    /// The nodes that another build has displaced.
    pub fn halted(&self) -> Vec<usize> {
        let has_halted = |node: &usize| self.runtimes[*node].log().storage.halted().get().is_some();
        (0..self.count).filter(has_halted).collect()
    }

    /// Brings in one fault, or none.
    pub fn strike(&self) -> Aftermath {
        let Self { faults, network, .. } = self;
        let (node, roll) = (faults.pick(self.count), faults.pick(16));
        let outage = |outage| {
            network.begin(outage, Duration::from_millis(faults.random(LONGEST_OUTAGE_MILLIS)))
        };
        let mut aftermath =
            if (2..5).contains(&roll) { Aftermath::Crash(node) } else { Aftermath::Nothing };
        match roll {
            0..3 => self.memory.fail_next([Fault::Refused, Fault::Lost, Fault::Unconfirmed][roll]),
            3..5 => return aftermath,
            _ if self.count == 1 => return aftermath,
            5..8 => outage(Outage::Frozen(node)),
            8 => outage(Outage::CutFromStore(node)),
            9..11 => {
                outage(Outage::OneWay(node, (node + 1 + faults.pick(self.count - 1)) % self.count))
            }
            11..14 => {
                // A hand-over is hardest while a write is stuck.
                if faults.pick(2) == 0 {
                    outage(Outage::Stalled(node));
                }
                let runtime = self.runtimes[node].clone();
                aftermath = Aftermath::HandOver(
                    node,
                    tokio::spawn(async move { runtime.shutdown().await }),
                );
            }
            14 => {
                let skew =
                    faults.random(2 * LARGEST_SKEW_MILLIS as u64) as i64 - LARGEST_SKEW_MILLIS;
                network.skew(node, SignedDuration::from_millis(skew));
            }
            _ => {
                let running = &self.runtimes[node].0;
                let actors =
                    [running.writers.workers(), running.services.placement.workers()].concat();
                actors.get(faults.pick(actors.len().max(1))).iter().for_each(|actor| actor.kill());
            }
        }
        faults.record();
        aftermath
    }

    pub async fn wait_out_outages(&self) {
        if let Some(end) = self.network.end_of_outages() {
            sleep_until(end + REJOIN_TIME).await;
        }
    }

    pub async fn wait_for_reports(&self) {
        if self.count > 1 {
            sleep(REPORT_TIME).await;
        }
    }

    async fn start(&self, node: usize) -> Result<Runtime> {
        let port = Arc::new(Port { network: self.network.clone(), node });
        let is_alone = self.count == 1;
        loop {
            let mut context = (self.builds[node])();
            context.faults = Some(port.clone());
            context.settings.test_clock = Some(self.start);
            // Never the machine's own number, so that a seed means the same everywhere. Only a node
            // that is alone may change it.
            context.settings.shards =
                Some(if is_alone { 1 + self.faults.pick(3) } else { self.shards });
            let store =
                Store::simulated(self.memory.clone(), (!is_alone).then(|| port.clone() as _));
            match context.start(store).await {
                Err(error) if error.is_transient() && !is_alone => {
                    sleep(Duration::from_millis(100)).await
                }
                started => {
                    let endpoint =
                        started.as_ref().ok().and_then(|it| it.0.services.placement.endpoint());
                    endpoint.iter().for_each(|endpoint| port.clone().attach(endpoint));
                    return started;
                }
            }
        }
    }
}
