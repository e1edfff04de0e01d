//! Keeps a node listed, and learns of the other nodes and their commits.

use std::convert::Infallible;
use std::sync::Arc;
use std::time::Duration;

use tokio::sync::Notify;
use tokio::time::{Instant, sleep_until, timeout};
use tokio_postgres::types::{Json, Type};
use tokio_postgres::{Client, Notification};

use super::database::explain;
use super::node::Node;
use super::sessions::Session;
use crate::model::error::Failure;
use crate::store::membership::{HEARTBEAT_INTERVAL, HEARTBEAT_TIMEOUT, NodeInfo};

/// For a session to open, whatever the URL's `connect_timeout`.
const OPEN_TIMEOUT: Duration = Duration::from_secs(30);

pub(super) async fn keep(node: Arc<Node>) {
    let committed = Arc::new(Notify::new());
    tokio::join!(stay_listed(&node, &committed), follow_head(&node, &committed));
}

async fn stay_listed(node: &Arc<Node>, committed: &Arc<Notify>) {
    loop {
        let Err(failure) = listen(node, committed).await else { continue };
        // Whatever broke the connection may have been a failover.
        if let Ok(me) = node.id() {
            node.fence_self(
                me,
                &format_args!("{}: {}", node.database.address, explain(&*failure).1),
            );
        }
        _ = timeout(HEARTBEAT_INTERVAL, node.beat_now.notified()).await;
    }
}

/// It runs beside the beats, because it may have to wait for a standby.
async fn follow_head(node: &Arc<Node>, committed: &Notify) {
    loop {
        committed.notified().await;
        let node = node.clone();
        if let Ok(Err(error)) = tokio::task::spawn_blocking(move || node.refresh()).await {
            tracing::debug!("the head of the log cannot be read: {error}");
        }
    }
}

/// Beats on a session of its own, until that fails or its era ends.
async fn listen(node: &Arc<Node>, committed: &Arc<Notify>) -> Result<(), Failure> {
    let (listener, notify) = (node.clone(), committed.clone());
    let hear = move |news: Notification| match news.payload().parse() {
        Ok(writer) if listener.id() == Ok(writer) => {}
        Ok(_) => notify.notify_one(),
        Err(_) => listener.beat_now.notify_one(),
    };
    let sessions = node.database.sessions();
    let Session { client, era, .. } = timeout(OPEN_TIMEOUT, sessions.open(hear)).await??;
    tokio::select! {
        biased;
        () = sessions.era.until(|now| *now != era) => Ok(()),
        Err(failure) = keep_beating(node, &client, committed) => {
            // Calls under way, such as one to join again, may be waiting for a frozen server.
            if node.id().is_err() {
                node.database.sever();
            }
            Err(failure)
        }
    }
}

async fn keep_beating(
    node: &Node,
    client: &Client,
    committed: &Notify,
) -> Result<Infallible, Failure> {
    let listen = format!("listen \"{}\"", node.database.schema);
    timeout(HEARTBEAT_TIMEOUT, client.batch_execute(&listen)).await??;
    loop {
        let due = Instant::now() + HEARTBEAT_INTERVAL;
        timeout(HEARTBEAT_TIMEOUT, beat(node, client)).await??;
        committed.notify_one();
        tokio::select! {
            () = sleep_until(due) => {}
            () = node.beat_now.notified() => {}
        }
    }
}

async fn beat(node: &Node, client: &Client) -> Result<(), Failure> {
    let (me, NodeInfo { has_started, is_leaving, address, report, unreachable, deployment }) =
        (node.id().ok(), node.info.lock().clone());
    let deployment = Json(deployment);
    let info: [(&(dyn tokio_postgres::types::ToSql + Sync), Type); 7] = [
        (&me, Type::INT8),
        (&has_started, Type::BOOL),
        (&is_leaving, Type::BOOL),
        (&address, Type::TEXT),
        (&report, Type::TEXT),
        (&unreachable, Type::INT8_ARRAY),
        (&deployment, Type::JSONB),
    ];
    client.query_typed("call beat($1, $2, $3, $4, $5, $6, $7)", &info).await?;
    let listing = "select id, has_started, is_leaving, address, report, unreachable,
            array(select role from leases where node = id order by role),
            array(select epoch from leases where node = id order by role), deployment
        from nodes order by joined, id";
    let (mut nodes, mut leases) = (Vec::new(), Vec::new());
    for row in client.query_typed(listing, &[]).await? {
        let (id, has_started, is_leaving) = (row.get(0), row.get(1), row.get(2));
        let (address, report, unreachable) = (row.get(3), row.get(4), row.get(5));
        let deployment = row.try_get::<_, Option<Json<_>>>(8)?.map(|it| it.0).unwrap_or_default();
        nodes.push((
            id,
            NodeInfo { has_started, is_leaving, address, report, unreachable, deployment },
        ));
        let (roles, epochs): (Vec<String>, Vec<_>) = (row.get(6), row.get(7));
        leases.extend(roles.into_iter().zip(epochs.into_iter().map(|epoch| (id, epoch))));
    }
    if let Some(me) = me.filter(|me| nodes.iter().all(|(id, _)| id != me)) {
        node.fence_self(me, &"it was silent for too long");
    }
    node.roster.update(|it| (it.nodes, it.leases) = (nodes, leases.into_iter().collect()));
    Ok(())
}
