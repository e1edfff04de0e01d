//! Load whose every acknowledgement is remembered, and the audit that holds the bank to them.

use std::collections::BTreeMap;
use std::path::Path;
use std::time::Duration;

use bailiwick::http::Client;
use bailiwick::{Error, Host, Recorded, Request, Scan};
use bank::account::{Account, AccountCommand, AccountEvent};
use bank::balances::Balance;
use futures_util::future::join_all;
use tokio::time::timeout;

use crate::server::{Server, bank, eventually, output_of};

const ACCOUNTS: u64 = 50;
const CUSTOMERS: u64 = 16;
/// How long a customer waits for a node before trying another.
const REPLY_TIMEOUT: Duration = Duration::from_secs(1);
const OPENING_BALANCE: u64 = 1 << 46;

/// Transfer number `n` moves `n` units, so the log shows how often each was applied.
pub struct Customers(Vec<Customer>);

struct Customer {
    tenants: u64,
    next: u64,
    /// Each acknowledged transfer's position.
    acknowledged: BTreeMap<u64, u64>,
}

fn transfer(number: u64) -> Request<AccountCommand> {
    let from = fastrand::Rng::with_seed(number).u64(..ACCOUNTS);
    // Now and then to an account that is not open, so that the money has to come back.
    let to = (from + 1 + number % 7) % (ACCOUNTS + 1);
    let (is_a_move, to, amount) =
        (number.is_multiple_of(3) && to < ACCOUNTS, to.to_string(), number);
    let command = match is_a_move {
        true => AccountCommand::Move { to, amount },
        false => AccountCommand::Transfer { to, amount },
    };
    Request::new(from.to_string(), command).key(number.to_string())
}

/// Tenant 0 is the default one.
fn in_tenant(client: &Client, number: u64) -> Client {
    if number == 0 { client.clone() } else { client.clone().tenant(&number.to_string()).unwrap() }
}

impl Customer {
    /// Sends transfers until one fails. That one is the first to be sent next time.
    async fn work(&mut self, client: &Client) -> Error {
        loop {
            if let Err(error) = self.send(client).await {
                return error;
            }
        }
    }

    async fn send(&mut self, client: &Client) -> Result<(), Error> {
        let accounts = in_tenant(client, self.next % self.tenants).sender::<Account>().unwrap();
        let reply = accounts.request(transfer(self.next)).await;
        let reply = reply.inspect_err(|error| assert!(error.is_transient(), "{error}"))?;
        self.acknowledged.insert(self.next, reply.position);
        self.next += CUSTOMERS;
        Ok(())
    }
}

impl Customers {
    pub async fn open_accounts(server: &Server) -> Self {
        Self::open_accounts_in(1, server).await
    }

    pub async fn open_accounts_in(tenants: u64, server: &Server) -> Self {
        let open = AccountCommand::Open { owner: "Acme".into() };
        let fund = AccountCommand::Deposit { amount: OPENING_BALANCE, memo: None };
        let requests = (0..ACCOUNTS)
            .flat_map(|id| [&open, &fund].map(|step| Request::new(id.to_string(), step.clone())));
        for tenant in 0..tenants {
            let accounts = in_tenant(&server.client(), tenant).sender::<Account>().unwrap();
            accounts.batch(requests.clone()).await.into_iter().for_each(|it| _ = it.unwrap());
        }
        Self(
            (1..=CUSTOMERS)
                .map(|next| Customer { tenants, next, acknowledged: BTreeMap::new() })
                .collect(),
        )
    }

    /// Works until the server fails each customer, and gives what they heard.
    pub async fn work(&mut self, client: &Client) -> Vec<Error> {
        join_all(self.0.iter_mut().map(|customer| customer.work(client))).await
    }

    /// Works, and lets `strike` end the server once it has committed `events` more.
    pub async fn work_until(&mut self, server: &Server, events: u64, strike: impl FnOnce()) {
        let client = server.client();
        let head = async || client.status().await.unwrap().head;
        let target = head().await + events;
        let strike = async {
            while head().await < target {}
            strike();
        };
        tokio::join!(self.work(&client), strike);
    }

    /// Spreads over `nodes` until every customer has had `transfers` more acknowledged. One that
    /// gets no answer tries the next node.
    pub async fn insist(&mut self, nodes: &[Client], transfers: usize) {
        let insist = async |(mut turn, customer): (usize, &mut Customer)| {
            for _ in 0..transfers {
                let is_acknowledged = async || {
                    turn += 1;
                    let sent =
                        timeout(REPLY_TIMEOUT, customer.send(&nodes[turn % nodes.len()])).await;
                    sent.is_ok_and(|outcome| outcome.is_ok())
                };
                eventually(is_acknowledged).await;
            }
        };
        join_all(self.0.iter_mut().enumerate().map(insist)).await;
    }

    /// Sends each customer's next transfer to each of the `nodes`, and reads a balance after it. None may fail.
    pub async fn call_on(&mut self, nodes: &[Client]) {
        let call = async |customer: &mut Customer| {
            for node in nodes {
                customer.send(node).await.unwrap();
                node.reader::<Balance>().unwrap().latest().get("1").await.unwrap().unwrap();
            }
        };
        join_all(self.0.iter_mut().map(call)).await;
    }

    pub async fn audit(&mut self, data: &Path) {
        let server = Server::start(data);
        self.audit_through(&server).await;
        server.signal("TERM");
        assert!(server.wait().success());
        assert!(output_of(bank(["verify", "--data"]).arg(data)).starts_with("intact"));
    }

    /// Every acknowledged transfer is in the log, where it was said to be. Sending again those
    /// that had no answer applies none twice. All the money is accounted for.
    pub async fn audit_through(&mut self, server: &Server) {
        let client = server.client();
        self.insist(&[server.client()], 1).await;
        eventually(async || {
            client.status().await.unwrap().subscribers.iter().all(|it| it.lag == 0)
        })
        .await;

        let (mut sent, mut settled) = (Vec::new(), Vec::new());
        let mut balances = vec![BTreeMap::<String, u64>::new(); self.0[0].tenants as usize];
        for line in output_of(&mut server.ask(["export"])).lines() {
            let event = serde_json::from_str::<Recorded>(line).unwrap();
            if event.aggregate() != "account" {
                continue;
            }
            let event = event.decode().unwrap();
            match event.data {
                // A reply has the position of its commit's last event.
                AccountEvent::TransferSent { amount, .. }
                | AccountEvent::MovedIn { amount, .. } => sent.push((amount, event.position())),
                AccountEvent::TransferReceived { amount, .. }
                | AccountEvent::MovedOut { amount, .. }
                | AccountEvent::TransferRefunded { amount, .. } => settled.push(amount),
                _ => {}
            }
            let tenant = event.tenant().map_or(0, |it| it.parse().unwrap());
            let balance = balances[tenant].entry(event.id().into()).or_default();
            *balance = event.data.applied_to(*balance);
        }
        let promised = BTreeMap::from_iter(self.0.iter().flat_map(|one| one.acknowledged.clone()));
        sent.sort_unstable();
        settled.sort_unstable();
        assert!(sent.into_iter().eq(promised.clone()), "a transfer was lost, moved or doubled");
        assert!(settled.iter().eq(promised.keys()), "a transfer was not settled exactly once");
        for (tenant, balances) in (0..).zip(balances) {
            assert_eq!(balances.values().sum::<u64>(), ACCOUNTS * OPENING_BALANCE);
            let rows =
                in_tenant(&client, tenant).reader::<Balance>().unwrap().scan(Scan::all()).await;
            assert!(
                rows.unwrap().items.into_iter().map(|it| (it.key, it.value.balance)).eq(balances)
            );
        }
        println!("{} transfers, each applied once", promised.len());
    }

    pub fn acknowledged(&self) -> usize {
        self.0.iter().map(|customer| customer.acknowledged.len()).sum()
    }
}
