//! Three processes on PostgreSQL, under load. Each prints how long service took to come back.

use std::time::{Duration, Instant};

use bailiwick::http::Client;
use servers::{Fault, Link, Postgres};
use tempfile::TempDir;

use crate::customers::Customers;
use crate::server::{Server, bank, complaint_of, eventually, folder, json_of, output_of, rounds};

/// One node decides for all the accounts of a tenant. With so many, every node has some.
const TENANTS: u64 = 61;

struct Nodes {
    urls: Vec<String>,
    servers: Vec<Server>,
    customers: Customers,
    scratch: TempDir,
}

impl Nodes {
    async fn start(urls: [String; 3]) -> Self {
        let scratch = folder();
        let serve =
            |url: &String| Server::start_with(bank(["serve", "--store", url]), scratch.path());
        // All at once, on a database that has no schema yet.
        let servers = std::thread::scope(|scope| {
            urls.each_ref().map(|url| scope.spawn(|| serve(url))).map(|it| it.join().unwrap())
        });
        let customers = Customers::open_accounts_in(TENANTS, &servers[0]).await;
        Self { urls: urls.into(), servers: servers.into(), customers, scratch }
    }

    fn restart(&mut self, node: usize) {
        let serve = bank(["serve", "--store", &self.urls[node]]);
        self.servers[node] = Server::start_with(serve, self.scratch.path());
    }

    fn clients(&self) -> Vec<Client> {
        self.servers.iter().map(Server::client).collect()
    }

    /// Strikes once all three have their share, and works on until every shard has served again.
    async fn survive(&mut self, what: &str, strike: impl AsyncFnOnce(&[Server])) {
        let clients = self.clients();
        let is_balanced = async || {
            self.customers.insist(&clients, 1).await;
            let nodes = clients[0].status().await.unwrap().nodes;
            nodes.len() == 3 && nodes.iter().all(|node| node.roles.len() >= 4)
        };
        eventually(is_balanced).await;
        let strike = async {
            tokio::time::sleep(Duration::from_millis(fastrand::u64(200..600))).await;
            strike(&self.servers).await;
            Instant::now()
        };
        let struck = tokio::select! {
            () = self.customers.insist(&clients, usize::MAX) => unreachable!(),
            struck = strike => struck,
        };
        let mut answering = Vec::new();
        for client in clients {
            let probe = tokio::time::timeout(Duration::from_millis(200), client.status()).await;
            answering.extend(probe.is_ok_and(|it| it.is_ok()).then_some(client));
        }
        let answering = if answering.is_empty() { self.clients() } else { answering };
        self.customers.insist(&answering, 4).await;
        println!("service was back {:.1?} after {what}", struck.elapsed());
    }

    async fn audit(mut self) {
        self.customers.audit_through(&self.servers[0]).await;
        self.servers.iter().for_each(|server| server.signal("TERM"));
        assert!(self.servers.into_iter().all(|server| server.wait().success()));
        assert!(output_of(&mut bank(["verify", "--store", &self.urls[0]])).starts_with("intact"));
    }
}

#[tokio::test]
#[ignore = "needs PostgreSQL"]
async fn a_node_that_is_killed_or_frozen_loses_nothing_and_doubles_nothing() {
    let postgres = Postgres::start();
    let mut nodes = Nodes::start([(); 3].map(|()| postgres.url())).await;
    for node in (0..3).cycle().take(rounds(3) as usize) {
        nodes.survive("kill -9", async |servers| servers[node].signal("KILL")).await;
        nodes.restart(node);
        nodes.survive("SIGSTOP", async |servers| servers[node].signal("STOP")).await;
        // It thaws with commands in hand, and with state that the others have since moved on.
        nodes.servers[node].signal("CONT");
    }
    nodes.audit().await;
}

#[tokio::test]
#[ignore = "needs PostgreSQL"]
async fn a_link_that_is_cut_or_drops_a_commit_loses_nothing_and_doubles_nothing() {
    let postgres = Postgres::start();
    let links = [(); 3].map(|()| Link::to(postgres.port));
    let mut nodes =
        Nodes::start(links.each_ref().map(|it| Postgres::url_through(&[it.port]))).await;
    for link in links.iter().cycle().take(rounds(2) as usize) {
        nodes.survive("a cut link", async |_| link.cut()).await;
        link.mend();
        for (what, fault) in
            [("a lost answer", Fault::LoseAnswer), ("a stalled commit", Fault::Stall)]
        {
            let strike = async |_: &_| {
                link.fail_at("TransferSent", fault);
                eventually(async || link.has_failed()).await;
            };
            nodes.survive(what, strike).await;
            link.mend();
        }
    }
    nodes.audit().await;
}

#[tokio::test]
#[ignore = "needs PostgreSQL"]
async fn a_database_that_crashes_or_fails_over_loses_nothing_and_doubles_nothing() {
    let primary = Postgres::start();
    let standby = primary.standby();
    primary.wait_for_standbys();
    let url = Postgres::url_through(&[primary.port, standby.port]);
    let mut nodes = Nodes::start([(); 3].map(|()| url.clone())).await;
    for _ in 0..rounds(2) {
        let restart = async |_: &_| {
            primary.crash();
            primary.resume();
        };
        nodes.survive("a restart of the database", restart).await;
    }
    let fail_over = async |_: &_| {
        primary.crash();
        standby.promote();
    };
    nodes.survive("a promotion", fail_over).await;
    nodes.audit().await;
}

#[tokio::test]
#[ignore = "needs PostgreSQL"]
async fn nodes_leave_a_frozen_primary_for_its_promoted_standby() {
    let primary = Postgres::start();
    let standby = primary.standby();
    primary.wait_for_standbys();
    let url = Postgres::url_through(&[primary.port, standby.port]);
    let mut nodes = Nodes::start([(); 3].map(|()| url.clone())).await;
    let fail_over = async |_: &_| {
        primary.freeze();
        standby.promote();
    };
    nodes.survive("a promotion beside a frozen primary", fail_over).await;
    nodes.audit().await;
}

#[tokio::test]
#[ignore = "needs PostgreSQL"]
async fn the_command_line_moves_a_context_to_postgres_under_its_replica() {
    let (postgres, data, copy) = (Postgres::start(), folder(), folder());
    let (server, file) = (Server::start(data.path()), data.path().join("backup"));
    let mut customers = Customers::open_accounts(&server).await;
    customers.audit_through(&server).await;
    let follow = |url: &str| Server::start_with(bank(["serve", "--follow", url]), copy.path());
    let same_rows = async |replica: &Server, server: &Server| {
        let rows = |server: &Server| json_of(&mut server.ask(["view", "balances"]));
        eventually(async || rows(replica) == rows(server)).await;
    };
    same_rows(&follow(&server.url), &server).await;
    output_of(server.ask(["backup"]).arg(&file));
    drop(server);

    output_of(bank(["restore", "--store", &postgres.url()]).arg(&file));
    let server = Server::start_with(bank(["serve", "--store", &postgres.url()]), data.path());
    for original in [server.url.clone(), postgres.url()] {
        let replica = follow(&original);
        customers.audit_through(&server).await;
        same_rows(&replica, &server).await;
        let deposit = r#"{"Deposit":{"amount":1}}"#;
        assert!(
            complaint_of(&mut replica.ask(["send", "account", "1", deposit])).contains("read-only")
        );
    }
    assert!(output_of(&mut server.ask(["status"])).contains(&server.url));
}
