//! On PostgreSQL.

use std::path::Path;
use std::time::{Duration, Instant};

use anyhow::Result;
use bailiwick::{Context, Host, Runtime, Sender, Store};
use bank::account::Account;

use super::{bare, check, filled, open, served};
use crate::figures::Figures;
use crate::peers::postgres::{server, with_disk};
use crate::workload::Load;

/// The callers are spread over the `nodes`. It is timed until every subscriber has caught up.
pub async fn commands(
    folder: &Path,
    context: fn() -> Context,
    nodes: usize,
    load: Load,
) -> Result<Figures> {
    let server = server(folder)?;
    let store = Store::postgres(&server.url())?;
    let mut runtimes = vec![open(context(), &store, load.accounts).await?];
    if nodes > 1 {
        runtimes.remove(0).shutdown().await?;
        for store in vec![store.clone(); nodes] {
            runtimes.push(served(async move || Ok(context().start(store).await?)).await?.0);
        }
        let has_shards = |node: &bailiwick::Node| node.roles.len() >= 12 / nodes;
        while runtimes[0].status().nodes.iter().filter(|it| has_shards(it)).count() < nodes {
            tokio::time::sleep(Duration::from_millis(50)).await;
        }
    }
    let senders =
        runtimes.iter().map(Runtime::sender).collect::<Result<Vec<Sender<Account>>, _>>()?;
    let began = Instant::now();
    let figures =
        load.drive(senders.into_iter().cycle().take(load.callers as usize).collect()).await?;
    runtimes[0].settle().await?;
    let (figures, events) = (figures.lasting_since(began), runtimes[0].head());
    for runtime in runtimes.drain(1..) {
        runtime.shutdown().await?;
    }
    let figures = with_disk(figures, &server, "bailiwick_bank", events)?;
    check(runtimes.remove(0), &store, 0, &load, figures.count).await.map(|()| figures)
}

pub async fn rebuild(folder: &Path, load: Load) -> Result<Figures> {
    let server = server(folder)?;
    let store = Store::postgres(&server.url())?;
    filled(bare(), &store, load).await?.shutdown().await?;
    super::library::time_a_rebuild(store, load).await
}
