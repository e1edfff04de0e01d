//! Keeps a node listed, and learns of the other nodes and their commits.

use std::convert::Infallible;
use std::future::poll_fn;
use std::sync::Arc;
use std::time::Duration;

use tokio::sync::Notify;
use tokio::time::{Instant, sleep, timeout};
use tokio_postgres::types::Type;
use tokio_postgres::{AsyncMessage, Client};

use super::database::{explain, session};
use super::node::Node;
use super::page::End;
use crate::model::error::Failure;
use crate::store::nodes::Card;

const EVERY: Duration = Duration::from_millis(250);
/// By then the other nodes have dropped this one.
const PATIENCE: Duration = Duration::from_millis(2500);

pub(super) async fn keep(node: Arc<Node>) {
    loop {
        let Err(failure) = listen(&node).await;
        // Whatever broke the connection may have been a failover.
        if let Ok(me) = node.id() {
            node.doubt(me, &format_args!("{}: {}", node.database.address, explain(&*failure).1));
        }
        let _rejoined_or_not = timeout(EVERY, node.hurry.notified()).await;
    }
}

async fn listen(node: &Node) -> Result<Infallible, Failure> {
    let (address, committed) = (&node.database.address, Notify::new());
    let connecting = address.config.connect(address.tls.clone());
    let (client, mut connection) = timeout(PATIENCE * 4, connecting).await??;
    let hearing = async {
        loop {
            let message = poll_fn(|task| connection.poll_message(task)).await;
            if let AsyncMessage::Notification(news) = message.ok_or("the connection closed")?? {
                match news.payload().parse() {
                    Ok(writer) if node.id() == Ok(writer) => {}
                    Ok(_) => committed.notify_one(),
                    Err(_) => node.hurry.notify_one(),
                }
            }
        }
    };
    let beating = async {
        let schema = &node.database.schema;
        let opening = format!("{}; listen \"{schema}\"", session(schema));
        timeout(PATIENCE, client.batch_execute(&opening)).await??;
        let head = timeout(PATIENCE, client.prepare("select * from head")).await??;
        let mut due = Instant::now();
        loop {
            tokio::select! {
                biased;
                () = sleep(due.saturating_duration_since(Instant::now())) => {
                    due = Instant::now() + EVERY;
                    timeout(PATIENCE, beat(node, &client)).await??;
                }
                () = node.hurry.notified() => timeout(PATIENCE, beat(node, &client)).await??,
                () = committed.notified() => {}
            }
            let known = node.known_page();
            let end = timeout(PATIENCE, client.query_one(&head, &[])).await??;
            node.note_since(known, End::of(&end, 0))?;
        }
    };
    tokio::select! {
        failed = hearing => failed,
        failed = beating => failed,
    }
}

async fn beat(node: &Node, client: &Client) -> Result<(), Failure> {
    let (me, Card { has_started, is_leaving, address, report }) =
        (node.id().ok(), node.card.lock().clone());
    let card: [(&(dyn tokio_postgres::types::ToSql + Sync), Type); 5] = [
        (&me, Type::INT8),
        (&has_started, Type::BOOL),
        (&is_leaving, Type::BOOL),
        (&address, Type::TEXT),
        (&report, Type::TEXT),
    ];
    client.query_typed("call beat($1, $2, $3, $4, $5)", &card).await?;
    let listing = "select id, has_started, is_leaving, address, report,
            array(select role from leases where node = id)
        from nodes order by joined, id";
    let (mut nodes, mut leases) = (Vec::new(), Vec::new());
    for row in client.query_typed(listing, &[]).await? {
        let (id, has_started, is_leaving) = (row.get(0), row.get(1), row.get(2));
        nodes.push((id, Card { has_started, is_leaving, address: row.get(3), report: row.get(4) }));
        leases.extend(row.get::<_, Vec<String>>(5).into_iter().map(|role| (role, id)));
    }
    if let Some(me) = me.filter(|me| nodes.iter().all(|(id, _)| id != me)) {
        node.doubt(me, &"it was silent for too long");
    }
    node.roster.update(|it| (it.nodes, it.leases) = (nodes, leases.into_iter().collect()));
    Ok(())
}
