//! Two builds of the bank on PostgreSQL, under load.

use std::process::Command;

use bailiwick::http::Client;
use servers::Postgres;
use tokio::sync::Mutex;

use crate::customers::Customers;
use crate::server::{BANK, NEXT_BANK, Server, bank, eventually, folder, json_of, output_of};

async fn ready(program: &'static str, url: String) -> Server {
    let start = move || {
        let mut serve = Command::new(program);
        serve.args(["serve", "--store", &url]);
        Server::start_with(serve, folder().path())
    };
    let server = tokio::task::spawn_blocking(start).await.unwrap();
    eventually(async || server.client().get::<serde_json::Value>(&["readyz"]).await.is_ok()).await;
    server
}

#[tokio::test]
#[ignore = "needs PostgreSQL"]
async fn a_build_rolls_out_and_back_and_no_command_or_read_fails() {
    let postgres = Postgres::start();
    let mut servers = vec![ready(BANK, postgres.url()).await, ready(BANK, postgres.url()).await];
    let mut customers = Customers::open_accounts_in(7, &servers[0]).await;
    let serving = Mutex::new(Vec::<Client>::from_iter(servers.iter().map(Server::client)));
    let load = async {
        while let nodes = serving.lock().await
            && !nodes.is_empty()
        {
            customers.call_on(&nodes).await;
        }
    };
    let replace = async {
        for (step, program) in [NEXT_BANK, NEXT_BANK, BANK, BANK].into_iter().enumerate() {
            let next = ready(program, postgres.url()).await;
            serving.lock().await.push(next.client());
            servers.push(next);
            tokio::time::sleep(std::time::Duration::from_millis(500)).await;
            serving.lock().await.remove(0);
            let oldest = servers.remove(0);
            oldest.signal("TERM");
            assert!(tokio::task::spawn_blocking(|| oldest.wait()).await.unwrap().success());
            if step == 1 {
                assert!(
                    json_of(&mut servers[0].ask(["view", "activity", "1"])).as_u64() >= Some(2)
                );
            }
        }
        serving.lock().await.clear();
    };
    tokio::join!(load, replace);
    customers.audit_through(&servers[0]).await;
    servers.iter().for_each(|server| server.signal("TERM"));
    assert!(servers.into_iter().all(|server| server.wait().success()));
    assert!(output_of(&mut bank(["verify", "--store", &postgres.url()])).starts_with("intact"));
}
