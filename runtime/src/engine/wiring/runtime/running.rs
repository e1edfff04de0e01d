//! A running context: sending to it, connecting it, and ending it.

use std::collections::BTreeMap;
use std::path::PathBuf;
use std::sync::Arc;
use std::sync::atomic::AtomicU64;
use std::time::Duration;

use futures_util::FutureExt;
use jiff::Timestamp;
use tokio::task::JoinSet;

use crate::engine::actor::Supervisor;
use crate::engine::command::FollowUps;
use crate::engine::publish::LocalFeed;
use crate::engine::subscribe::SubscriberHandle;
use crate::engine::subscribe::original::Original;
use crate::engine::subscribe::upstream::{Feed, Upstream};
use crate::engine::wiring::Description;
use crate::engine::wiring::directory::Directory;
use crate::engine::wiring::services::Services;
use crate::model::aggregate::Target;
use crate::model::error::{Error, Result};
use crate::model::name::named;
use crate::model::needs::Host;
use crate::model::reader::Reader;
use crate::model::sender::{Reply, Sender};
use crate::model::view::View;

/// How long admitted commands get to finish at shutdown.
const DRAIN_TIMEOUT: Duration = Duration::from_secs(10);

/// A running context. Clones share it.
///
/// End it with [`shutdown`](Self::shutdown). Dropping the last clone ends it as a crash would:
/// nothing acknowledged is lost, but the next start has more to do.
#[derive(Clone)]
pub struct Runtime(pub(crate) Arc<Running>);

pub(crate) struct Running {
    pub services: Services,
    pub description: Description,
    /// The store's folder, if it has one.
    pub folder: Option<PathBuf>,
    pub directory: Directory,
    pub feed: Arc<LocalFeed>,
    pub subscribers: Vec<SubscriberHandle>,
    pub upstreams: BTreeMap<&'static str, Arc<Upstream>>,
    pub processes: Vec<Scheduled>,
    /// Each process's last tick by the test clock. It is locked while that clock moves.
    pub last_ticks: tokio::sync::Mutex<BTreeMap<&'static str, Timestamp>>,
    #[cfg_attr(not(feature = "http"), expect(dead_code, reason = "the buses hold it weakly"))]
    pub workflows: Arc<dyn FollowUps>,
    /// Whether the context has a redaction.
    pub can_erase: bool,
    pub erasures_requested: AtomicU64,
    pub writers: Supervisor,
    /// These tasks end with the context.
    pub _tasks: JoinSet<()>,
}

pub(crate) struct Scheduled {
    pub handle: SubscriberHandle,
    pub interval: Duration,
}

impl Runtime {
    /// The context's name.
    pub fn name(&self) -> &'static str {
        self.0.services.name
    }

    /// What the context is made of.
    pub fn description(&self) -> &Description {
        &self.0.description
    }

    /// The time on the context's clock.
    pub fn now(&self) -> Timestamp {
        self.0.services.clock.now()
    }

    /// Sends one command, and waits until its outcome is durable. For keys, expected versions and
    /// batches, get a [`Sender`] with [`Host::sender`].
    pub async fn send<A: Target>(&self, id: impl AsRef<str>, command: A::Command) -> Result<Reply> {
        self.sender::<A>()?.send(id, command).await
    }

    /// Subscribes to `upstream`, another context in this process. Call it again if that one
    /// is started anew.
    pub fn connect(&self, upstream: &Runtime) -> Result {
        self.connect_feed(upstream.name(), upstream.feed())
    }

    /// A reader of the view `V` of `upstream`, a context that this one subscribes to. It fails
    /// while that context is not connected, so get one for each use.
    pub fn upstream_reader<V: View>(&self, upstream: &str) -> Result<Reader<V>> {
        Ok(Reader::new(named(&self.0.upstreams, "upstream", upstream)?.feed()?.view(V::NAME)?))
    }

    /// Stops the subscribers, answers every admitted command, refuses the rest, and closes the store.
    /// If there are other nodes, it first hands its work over to them.
    pub async fn shutdown(&self) -> Result {
        self.stop().await;
        self.0.services.log.blocking(|log| log.close(true)).await
    }

    /// Stops at once and saves nothing, as a crash would. For tests.
    pub async fn abort(&self) {
        self.0.writers.kill().await;
        self.0.services.placement.kill().await;
        // A crash reports no error.
        _ = self.0.services.log.blocking(|log| log.close(false)).await;
        self.0.refuse_all();
    }

    /// Waits until the store can no longer work, as after a failed sync, and tells why. The
    /// context then refuses commands until it is started again.
    pub async fn halted(&self) -> Error {
        let halted = self.0.services.log.storage.halted();
        halted.until(Option::is_some).await;
        halted.get().unwrap_or_else(Error::shutting_down)
    }

    /// Shuts down a context that could not be served. A store that it has just created goes too.
    #[cfg(feature = "http")]
    pub(crate) async fn abandon(&self) -> Result {
        self.stop().await;
        self.0.services.log.blocking(|log| log.abandon()).await
    }

    pub(crate) fn is_replica(&self) -> bool {
        self.0.services.following.is_some()
    }

    pub(crate) fn feed(&self) -> Arc<dyn Feed> {
        self.0.feed.clone()
    }

    pub(crate) fn connect_feed(&self, context: &str, feed: Arc<dyn Feed>) -> Result {
        named(&self.0.upstreams, "upstream", context).map(|upstream| upstream.connect(feed))
    }

    async fn stop(&self) {
        let Services { placement, log, admission, .. } = &self.0.services;
        placement.hand_over().await;
        log.stopping.set(true);
        placement.stop().await;
        admission.close();
        // The callers of any commands that are left hear that the outcome is unknown.
        let drained = admission.drained().then(|()| placement.drain());
        _ = tokio::time::timeout(DRAIN_TIMEOUT, drained).await;
        self.0.writers.stop().await;
    }
}

impl From<&Runtime> for Original {
    fn from(runtime: &Runtime) -> Self {
        Self(runtime.0.feed.clone())
    }
}

impl Host for Runtime {
    fn sender<A: Target>(&self) -> Result<Sender<A>> {
        self.0.directory.sender()
    }

    fn reader<V: View>(&self) -> Result<Reader<V>> {
        self.0.directory.reader()
    }
}

impl Running {
    fn refuse_all(&self) {
        self.services.log.stopping.set(true);
        self.services.admission.close();
    }
}

impl Drop for Running {
    fn drop(&mut self) {
        self.refuse_all();
        // This is as a crash, which reports no error.
        _ = self.services.log.storage.close(false);
    }
}
