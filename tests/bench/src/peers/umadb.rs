//! UmaDB, in process and over gRPC. The caller caches each account's state, so a command is one
//! conditional append and no read.

use std::collections::HashMap;
use std::ops::Range;
use std::path::Path;
use std::sync::Arc;
use std::time::Instant;

use anyhow::{Result, anyhow, ensure};
use tokio::sync::{Mutex, mpsc, oneshot, watch};
use umadb_client::AsyncUmaDbClient;
use umadb_core::db::UmaDb;
use umadb_core::mvcc::{Mvcc, StorageOptions};
use umadb_core::writer_thread_blocking::writer_thread_blocking;
use umadb_core::writer_thread_request::WriterThreadRequest;
use umadb_dcb::{DcbAppendCondition, DcbEvent, DcbQuery, DcbQueryItem};
use umadb_dcb::{DcbEventStoreAsync, DcbEventStoreSync, DcbSequencedEvent};
use umadb_server::{ServerOptions, start_server_with_options};

use crate::figures::Figures;
use crate::wire::{free_address, on_its_own_runtime};
use crate::workload::{Balances, Caller, Load, account};

/// As in UmaDB's own server.
const GROUP: usize = 2000;
const CALLERS_A_CONNECTION: usize = 64;

#[derive(Clone)]
enum Way {
    InProcess(mpsc::Sender<WriterThreadRequest>),
    Grpc(Arc<AsyncUmaDbClient>),
}

/// Each account's last position and balance.
type Cache = Arc<HashMap<String, Mutex<(Option<u64>, u64)>>>;

#[derive(Clone)]
struct Client(Way, Cache);

impl Caller for Client {
    async fn call(&mut self, load: &Load, numbers: Range<u64>) -> Result<()> {
        let deposit = load.deposit(numbers.start);
        let (tags, amount) = ([deposit.account.clone()], deposit.amount);
        let mut state = self.1[&deposit.account].lock().await;
        let data = serde_json::to_vec(&deposit.event())?;
        let events = vec![DcbEvent::new().event_type("Deposited").tags(tags.clone()).data(data)];
        let query = DcbQuery::new().item(DcbQueryItem::new().tags(tags));
        let condition = Some(DcbAppendCondition::new(query).after(state.0));
        let position = match &self.0 {
            Way::Grpc(client) => client.append(events, condition, None).await?,
            Way::InProcess(writer) => {
                let ((response_tx, response), tracking_info, cancel) =
                    (oneshot::channel(), None, None);
                let request = WriterThreadRequest::Append {
                    events,
                    condition,
                    tracking_info,
                    response_tx,
                    cancel,
                };
                writer.send(request).await.map_err(|_| anyhow!("the writer has stopped"))?;
                response.await??
            }
        };
        *state = (Some(position), state.1 + amount);
        Ok(())
    }
}

fn options(folder: &Path) -> StorageOptions {
    StorageOptions::default().db_path(folder.join("uma.db")).page_cache_max_mb(256)
}

fn cache(load: &Load) -> Cache {
    Arc::new((0..load.accounts).map(|number| (account(number), Mutex::default())).collect())
}

fn check(load: &Load, count: u64, events: Vec<DcbSequencedEvent>) -> Result<()> {
    let mut balances = Balances::default();
    for DcbSequencedEvent { event, .. } in events {
        balances.add(&event.tags[0], &serde_json::from_slice(&event.data)?);
    }
    load.check(count, &balances)
}

async fn fill(folder: &Path, load: Load) -> Result<(Figures, UmaDb)> {
    let store = Arc::new(Mvcc::new(false, options(folder))?);
    let ((sender, queue), shared) = (mpsc::channel(1024), store.clone());
    std::thread::spawn(|| writer_thread_blocking(shared, queue, watch::Sender::new(None), GROUP));
    let figures = load.drive_clones(Client(Way::InProcess(sender), cache(&load))).await?;
    Ok((figures, UmaDb::from_arc(store)))
}

pub async fn commands(folder: &Path, load: Load) -> Result<Figures> {
    let (figures, store) = fill(folder, load).await?;
    check(&load, figures.count, store.read_with_head(None, None, false, None)?.0)?;
    figures.with_disk(folder, figures.count)
}

/// Reads every event, and decodes none. As for a rebuild, the store has just been opened.
pub async fn read(folder: &Path, load: Load) -> Result<Figures> {
    let (filled, written) = fill(folder, load).await?;
    drop(written);
    // Its writer lets go of the file a moment after its last caller.
    tokio::time::sleep(std::time::Duration::from_secs(1)).await;
    let store = UmaDb::from_arc(Arc::new(Mvcc::new(false, options(folder))?));
    let (began, mut count) = (Instant::now(), 0);
    while let page @ 1.. = store.read(None, Some(count + 1), false, Some(1000))?.count() {
        count += page as u64;
    }
    ensure!(count == filled.count, "{count} of {} events were read", filled.count);
    Ok(Figures::of(count, began))
}

pub async fn over_grpc(folder: &Path, load: Load) -> Result<Figures> {
    let (listen_addr, storage) = (free_address()?.to_string(), options(folder));
    let (url, (_running, stop)) = (format!("http://{listen_addr}"), oneshot::channel());
    let options = ServerOptions { listen_addr, tls: None, api_key: None, storage };
    on_its_own_runtime(async || {
        start_server_with_options(options, stop).await.map_err(|error| anyhow!("{error}"))
    });
    let connect = async || AsyncUmaDbClient::connect(url.clone(), None, None, None).await;
    let (cache, mut callers) = (cache(&load), Vec::new());
    while callers.len() < load.callers as usize {
        let client = Client(Way::Grpc(Arc::new(connect().await?)), cache.clone());
        callers.extend(vec![client; CALLERS_A_CONNECTION]);
    }
    let figures = load.drive(callers).await?;
    let (events, _) = connect().await?.read_with_head(None, None, false, None).await?;
    check(&load, figures.count, events).map(|()| figures)
}
