//! How many connections are served, and what becomes of the rest.
//!
//! Past the limit, a connection gets one of a few spare slots for one request, so that operators
//! and the context's other nodes get through a flood.

use std::collections::VecDeque;
use std::sync::{Arc, LazyLock};
use std::time::Duration;

use tokio::net::TcpStream;
use tokio::sync::{OwnedSemaphorePermit, Semaphore, oneshot};
use tokio::time::timeout;

use super::problem::Problem;
use super::wire;

/// How long a connection in a spare slot may take over each part of its request.
pub(super) const SPARE_TIMEOUT: Duration = Duration::from_secs(1);
/// How long a connection gets to close once it has been told to give up its slot.
const EVICTION_TIMEOUT: Duration = Duration::from_millis(100);
const MOST_SPARE: usize = 64;

/// The files that the process may have open. The usual soft limit of 1,024 is raised first.
static OPEN_FILES: LazyLock<usize> = LazyLock::new(|| {
    rlimit::increase_nofile_limit(u64::MAX).unwrap_or(1024).min(u32::MAX.into()) as usize
});

/// The connections of all the servers in the process. They get a third of its open files, because
/// each may need another to reach a node, and the store needs the rest.
static PROCESS: LazyLock<Arc<Semaphore>> =
    LazyLock::new(|| Arc::new(Semaphore::new(*OPEN_FILES / 3)));

pub(super) struct Capacity {
    regular: Arc<Semaphore>,
    spare: Arc<Semaphore>,
    /// Evicts the connections in spare slots that have sent nothing yet, oldest first.
    silent: VecDeque<oneshot::Sender<()>>,
}

/// A connection's right to be open.
pub(super) struct Slot {
    _permits: Vec<OwnedSemaphorePermit>,
    /// Tells the connection to give up its slot. `None` unless the slot is spare.
    eviction: Option<oneshot::Receiver<()>>,
}

impl Capacity {
    pub fn new(connections: usize) -> Self {
        let files = *OPEN_FILES;
        if connections > files / 3 {
            tracing::warn!(
                "this process may open {files} files, so it serves {} connections at once and not \
                 {connections}; raise the hard limit, as with `LimitNOFILE`",
                files / 3
            );
        }
        let room = |slots| Arc::new(Semaphore::new(slots));
        let spare = room(MOST_SPARE.min(files / 16));
        Self { regular: room(connections), spare, silent: VecDeque::new() }
    }

    pub async fn admit(&mut self) -> Option<Slot> {
        let take = |room: &Arc<Semaphore>| room.clone().try_acquire_owned().ok();
        if let Some(permits) = [&self.regular, &*PROCESS].into_iter().map(take).collect() {
            return Some(Slot { _permits: permits, eviction: None });
        }
        self.silent.retain(|evict| !evict.is_closed());
        let permit = match take(&self.spare) {
            Some(permit) => permit,
            None => {
                // The send fails only if the connection has just stopped being silent.
                self.silent.pop_front()?.send(()).ok()?;
                timeout(EVICTION_TIMEOUT, self.spare.clone().acquire_owned()).await.ok()?.ok()?
            }
        };
        let (evict, eviction) = oneshot::channel();
        self.silent.push_back(evict);
        Some(Slot { _permits: vec![permit], eviction: Some(eviction) })
    }
}

impl Slot {
    pub fn is_spare(&self) -> bool {
        self.eviction.is_some()
    }

    /// Whether `stream` may be served. In a spare slot it must begin its request promptly.
    pub async fn is_claimed_by(&mut self, stream: &TcpStream) -> bool {
        let Some(eviction) = self.eviction.take() else { return true };
        let mut first_byte = [0];
        tokio::select! {
            biased;
            _ = eviction => false,
            sent = timeout(SPARE_TIMEOUT, stream.peek(&mut first_byte)) => sent.is_ok(),
        }
    }
}

pub(super) fn too_many_connections() -> Problem {
    Problem::new(503, "busy", "too many connections; try again shortly")
}

/// Answers without reading the request, so that a refusal holds nothing open.
pub(super) fn turn_away(stream: TcpStream) {
    let mut body = Vec::new();
    wire::write(&too_many_connections(), &mut body);
    let head = format!(
        "HTTP/1.1 503 Service Unavailable\r\nretry-after: 1\r\nconnection: close\r\n\
         content-type: application/problem+json\r\ncontent-length: {}\r\n\r\n",
        body.len()
    );
    let response = [head.as_bytes(), &body].concat();
    // The client may have left.
    _ = stream.into_std().and_then(|mut stream| std::io::Write::write(&mut stream, &response));
}
