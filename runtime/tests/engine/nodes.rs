//! Several nodes on PostgreSQL, in one process.

use std::assert_matches;
use std::collections::BTreeSet;
use std::time::Duration;

use bailiwick::http::Server;
use bailiwick::*;
use futures_util::TryStreamExt;
use servers::{Fault, Link, Postgres};

use crate::fixture::*;

pub fn store(port: u16) -> Store {
    Store::postgres(&Postgres::url_through(&[port])).unwrap()
}

pub async fn node(context: Context, port: u16) -> Runtime {
    let runtime = start(context, &store(port)).await;
    let (server, served) =
        (Server::bind(([127, 0, 0, 1], 0).into(), None).unwrap(), runtime.clone());
    tokio::spawn(async move { server.serve(&served, std::future::pending()).await });
    runtime
}

/// Waits until every node knows that each has its share of the shards.
pub async fn balanced(nodes: &[&Runtime]) {
    let shards = |node: &Node| node.roles.iter().filter(|it| it.starts_with("shard/")).count();
    for runtime in nodes {
        let shares = || Vec::from_iter(runtime.status().nodes.iter().map(shards));
        eventually(async || shares() == vec![12 / nodes.len(); nodes.len()]).await;
    }
}

pub fn whole() -> Context {
    context().workflow("reflect", reflect).projection(tallies)
}

async fn backup(runtime: &Runtime) -> Vec<u8> {
    runtime.backup().try_concat().await.unwrap()
}

#[tokio::test]
#[ignore = "needs PostgreSQL"]
async fn any_node_takes_any_request_while_nodes_join_and_leave() {
    let postgres = Postgres::start();
    let first = node(whole(), postgres.port).await;
    let (ids, rounds) =
        (Vec::from_iter((0..24).map(|id| id.to_string())), Shared::<i64>::default());
    let is_done = Shared::<bool>::default();
    let load = async {
        while !is_done.get() {
            let amounts = || rounds.get() * 5..(rounds.get() + 1) * 5;
            futures_util::future::join_all(ids.iter().map(|id| add(&first, id, amounts()))).await;
            rounds.with(|rounds| *rounds += 1);
        }
    };
    let changes = async {
        let (second, third) =
            (node(whole(), postgres.port).await, node(whole(), postgres.port).await);
        balanced(&[&first, &second, &third]).await;
        second.shutdown().await.unwrap();
        balanced(&[&first, &third]).await;
        is_done.set(true);
        third
    };
    let ((), third) = tokio::join!(load, changes);
    third.settle().await.unwrap();

    let expected = Tally::of(0..rounds.get() * 5);
    for (id, runtime) in ids.iter().flat_map(|id| [(id, &first), (id, &third)]) {
        assert_eq!(tally(runtime, id).await, expected);
        assert_eq!(seen(runtime, id).await, Vec::from_iter(0..rounds.get() * 5));
        assert_eq!(runtime.reader::<Tally>().unwrap().get(id).await.unwrap().unwrap(), expected);
    }
    let positions =
        "select count(distinct position) = max(position), count(*) from bailiwick_test.events";
    assert_eq!(postgres.sql(positions), format!("t|{}", rounds.get() * 5 * 24 * 2));
}

#[tokio::test]
#[ignore = "needs PostgreSQL"]
async fn a_command_has_the_same_outcome_through_either_node() {
    let postgres = Postgres::start();
    let doubling = || {
        let double = async |_, command, ()| {
            Ok(if let Do::Add(n) = command { Do::Add(n * 2) } else { command })
        };
        Context::new("test").aggregate_with_handler(Counter, double).projection(tallies)
    };
    let nodes = [node(doubling(), postgres.port).await, node(doubling(), postgres.port).await];
    balanced(&[&nodes[0], &nodes[1]]).await;
    let [one, other] = nodes.each_ref().map(|node| node.sender::<Counter>().unwrap());
    let long = "é".repeat(250);
    for id in ["a", "b", "c", "d", "nul\0", "nul\u{1}0", "'; drop table events; --", &long] {
        let keyed = |command| Request::new(id, command).key("once");
        let reply = one.request(keyed(Do::Add(2))).await.unwrap();
        assert_eq!(reply.events::<Did>().unwrap(), [Did::Added(4)]);
        assert_eq!(other.request(keyed(Do::Add(2))).await, Ok(reply.clone()));
        for (sender, node) in [&one, &other].into_iter().zip(&nodes) {
            assert_eq!(sender.request(keyed(Do::Add(3))).await, Err(Error::KeyReused));
            assert_mentions(sender.send(id, Do::Take(5)).await.unwrap_err(), &["refused at 4"]);
            let stale = sender.request(Request::new(id, Do::Nothing).expect_version(9)).await;
            assert_matches!(stale, Err(Error::WrongVersion { expected: 9, .. }));
            let row = node.reader::<Tally>().unwrap().at_least(reply.position).get(id).await;
            assert_eq!(row, Ok(Some(Tally::of([4]))));
        }
        let record = || Do::Record(vec![("claimed".into(), 1)]);
        assert!(one.send(id, record()).await.unwrap().changed());
        assert!(!other.send(id, record()).await.unwrap().changed());
        let text = "\0 \"quoted\" \\u0000 😀".to_owned();
        other.send(id, Do::Say { text: text.clone() }).await.unwrap();
        assert_eq!(nodes[0].stream::<Counter>(id, 2, 9).await.unwrap()[0].data, Did::Said { text });
    }
    // It would arrive as null. Where it need not travel, the event that it makes is refused.
    for sender in [&one, &other] {
        assert_mentions(sender.send("a", Do::Measure(f64::NAN)).await.unwrap_err(), &["read back"]);
    }
    let row = "select aggregate, id, version, type, data from bailiwick_test.events limit 1";
    assert_eq!(postgres.sql(row), "counter|a|1|Added|4");
}

#[tokio::test]
#[ignore = "needs PostgreSQL"]
async fn an_operator_may_ask_any_node() {
    let (postgres, is_mended) = (Postgres::start(), Shared::<bool>::default());
    let context = || {
        let fragile = async |is_mended: Shared<bool>, call: Call<Did>| match is_mended.get() {
            true => Ok(reflect(&call.event)),
            false => Err("not yet".into()),
        };
        let stamp = async |tick: Tick, counters: Sender<Counter>| {
            let second = tick.now().as_second();
            counters
                .request(Request::new("ticks", Do::Add(second)).key(second.to_string()))
                .await?;
            Ok(())
        };
        let settings = Settings {
            test_clock: Some(Timestamp::UNIX_EPOCH),
            attempts: 1,
            ..Settings::default()
        };
        let context = context().settings(settings).projection(tallies);
        context.effect("fragile", is_mended.clone(), fragile).process("stamp", every("1s"), stamp)
    };
    let nodes = [node(context(), postgres.port).await, node(context(), postgres.port).await];
    balanced(&[&nodes[0], &nodes[1]]).await;
    for (second, (asked, other)) in (1..).zip([(&nodes[0], &nodes[1]), (&nodes[1], &nodes[0])]) {
        is_mended.set(false);
        let instant = Timestamp::from_second(second).unwrap();
        asked.advance_clock(instant).await.unwrap();
        assert_eq!(other.now(), instant);
        eventually(async || (asked.status().dead_letters, other.status().dead_letters) == (1, 1))
            .await;

        is_mended.set(true);
        asked.redrive(&other.dead_letters(None, 9).await.unwrap()[0].id).await.unwrap();
        asked.rebuild("tallies").await.unwrap();
        other.settle().await.unwrap();
        assert_eq!(seen(asked, "ticks").await, Vec::from_iter(1..=second));
        let page = asked.reader::<Tally>().unwrap().scan(Scan::by("sum")).await.unwrap();
        assert_eq!(page.items, [Item { key: "ticks".into(), value: Tally::of(1..=second) }]);
    }
    assert_eq!(
        postgres.sql("select count(*) from bailiwick_test.derived where name like 'view.%'"),
        "1"
    );
}

#[tokio::test]
#[ignore = "needs PostgreSQL"]
async fn a_commit_whose_answer_is_lost_takes_effect_once() {
    let postgres = Postgres::start();
    let link = Link::to(postgres.port);
    let runtime = node(whole(), link.port).await;
    let sender = runtime.sender::<Counter>().unwrap();
    let request = || Request::new("a", Do::AddEach(vec![1, 987_654_321])).key("once");
    add(&runtime, "b", [1]).await;
    link.fail_at("987654321", Fault::LoseAnswer);
    assert_matches!(sender.request(request()).await, Err(Error::OutcomeUnknown(_)));

    eventually(async || sender.request(request()).await.is_ok()).await;
    add(&runtime, "a", [2]).await;
    eventually(async || runtime.settle().await.is_ok()).await;
    assert_eq!(seen(&runtime, "a").await, [1, 987_654_321, 2]);
}

#[tokio::test]
#[ignore = "needs PostgreSQL"]
async fn a_node_that_stalls_within_a_commit_holds_up_no_other_and_hides_no_event() {
    let postgres = Postgres::start();
    let link = Link::to(postgres.port);
    let (stalling, other) = (node(whole(), link.port).await, node(whole(), postgres.port).await);
    balanced(&[&stalling, &other]).await;
    // Only the command's own commit has the negative amount: no view or workflow writes it.
    link.fail_at("-987654321", Fault::Stall);
    let (sender, mut sent) = (other.sender::<Counter>().unwrap(), BTreeSet::new());
    while !link.has_failed() {
        let id = sent.len().to_string();
        let outcome = sender.send(&id, Do::AddEach(vec![987_654_321, -987_654_321])).await;
        assert_matches!(outcome, Ok(_) | Err(Error::OutcomeUnknown(_)));
        sent.insert(id);
    }
    balanced(&[&other]).await;
    other.settle().await.unwrap();
    for id in sent {
        add(&other, &id, [1]).await;
        other.settle().await.unwrap();
        assert_eq!(seen(&other, &id).await, [987_654_321, 1]);
    }
    assert!(stalling.readiness().is_err());
    link.mend();
    balanced(&[&stalling, &other]).await;
}

#[tokio::test]
#[ignore = "needs PostgreSQL"]
async fn a_node_that_was_dropped_neither_writes_nor_answers_from_what_it_remembers() {
    let postgres = Postgres::start();
    let link = Link::to(postgres.port);
    let runtime = node(context(), link.port).await;
    for command in [Do::Add(1), Do::Take(5), Do::Nothing] {
        eventually(async || runtime.send::<Counter>("a", Do::Nothing).await.is_ok()).await;
        // So that, like a node that has just thawed, it has not heard.
        link.fail_at("call beat", Fault::Swallow);
        eventually(async || link.has_failed()).await;
        postgres.sql("delete from bailiwick_test.nodes");
        let outcome = runtime.send::<Counter>("a", command).await;
        assert_matches!(outcome, Err(Error::Unavailable(_)));
        link.mend();
    }
    assert_eq!(postgres.sql("select count(*) from bailiwick_test.events"), "0");
}

#[tokio::test]
#[ignore = "needs PostgreSQL"]
async fn a_node_halts_if_the_database_has_lost_commits() {
    let primary = Postgres::start();
    let standby = primary.standby();
    let url = Postgres::url_through(&[primary.port, standby.port]);
    let runtime = start(context(), &Store::postgres(&url).unwrap()).await;
    add(&runtime, "a", [1]).await;
    eventually(async || {
        standby.sql("select count(*) from pg_tables where tablename = 'events'") == "1"
    })
    .await;
    standby.crash();
    add(&runtime, "a", [2]).await;
    primary.crash();
    standby.resume();
    standby.promote();
    let halted = tokio::time::timeout(Duration::from_secs(60), runtime.halted()).await.unwrap();
    assert_mentions(halted, &["no longer has commits", "synchronous"]);
}

#[tokio::test]
#[ignore = "needs PostgreSQL"]
async fn another_number_of_shards_starts_only_once_the_running_one_has_stopped() {
    let postgres = Postgres::start();
    let running = node(context(), postgres.port).await;
    let resharded = || context().settings(Settings { shards: Some(5), ..Settings::default() });
    let refusal = resharded().start(store(postgres.port)).await.err().unwrap();
    assert_mentions(refusal, &["have 12 `shards`", "has 5", "stop them all first"]);
    running.abort().await;
    let next = node(resharded(), postgres.port).await;
    eventually(async || next.status().nodes.iter().map(|it| it.roles.len()).eq([5])).await;
}

#[tokio::test]
#[ignore = "needs PostgreSQL"]
async fn a_backup_moves_a_context_to_postgres_and_back() {
    let (postgres, before, after) = (Postgres::start(), folder(), folder());
    let stores = [Store::folder(before.path()), store(postgres.port), Store::folder(after.path())];
    let (mut saved, mut events, mut replies) = (Vec::new(), Vec::new(), Vec::new());
    for (number, store) in (0..).zip(stores) {
        if number > 0 {
            let cut = whole().restore(&saved[..saved.len() - 1], store.clone());
            assert_matches!(cut, Err(Error::Damaged(_)));
            assert_eq!(whole().restore(&saved[..], store.clone()), Ok(events.len() as u64));
            assert_mentions(
                whole().restore(&saved[..], store.clone()).unwrap_err(),
                &["never overwritten"],
            );
        }
        let runtime = start(whole(), &store).await;
        assert_eq!(runtime.events(0, 10_000).await.unwrap(), events);
        for key in 0..=number {
            let request =
                Request::new("a", Do::AddEach(Vec::from_iter(0..700))).key(key.to_string());
            let reply = runtime.sender::<Counter>().unwrap().request(request).await.unwrap();
            replies.extend((key == number).then(|| reply.clone()));
            assert_eq!(reply, replies[key]);
        }
        runtime.settle().await.unwrap();
        assert_eq!(seen(&runtime, "a").await.len(), 700 * (number + 1));
        (saved, events) = (backup(&runtime).await, runtime.events(0, 10_000).await.unwrap());
        runtime.shutdown().await.unwrap();
        let verified = whole().verify(store, |_| {}).unwrap();
        assert_eq!((verified.events, verified.rebuild_because), (events.len() as u64, None));
    }
}

#[tokio::test]
#[ignore = "needs PostgreSQL"]
async fn verify_finds_what_was_changed_in_the_database_by_hand() {
    let postgres = Postgres::start();
    let runtime = node(whole(), postgres.port).await;
    add(&runtime, "a", 0..3).await;
    runtime.settle().await.unwrap();
    let verify = || whole().verify(store(postgres.port), |_| {});
    assert_mentions(verify().unwrap_err(), &["stop them all first"]);
    runtime.shutdown().await.unwrap();

    let view = postgres.sql("select relation from bailiwick_test.derived where name like 'view.%'");
    postgres.sql(&format!("delete from bailiwick_test.{view} where key = 'ra'"));
    assert_mentions(verify().unwrap().rebuild_because.unwrap(), &["tallies"]);
    assert_eq!(verify().unwrap().rebuild_because, None);
    postgres.sql("update bailiwick_test.events set data = '7' where position = 2");
    assert_mentions(verify().unwrap_err(), &["counter", "the log is intact"]);
    postgres.sql("update bailiwick_test.log set records = records || 'x' where page = 2");
    assert_mentions(verify().unwrap_err(), &["page 2"]);
}

#[tokio::test]
#[ignore = "needs PostgreSQL"]
async fn only_a_node_may_use_the_route_between_nodes() {
    let postgres = Postgres::start();
    let runtime = node(context(), postgres.port).await;
    balanced(&[&runtime]).await;
    eventually(async || runtime.status().nodes[0].url.is_some()).await;
    postgres.sql("create role analyst; grant pg_read_all_data to analyst");
    assert_eq!(postgres.sql("set role analyst; select * from bailiwick_test.secret"), "");
    let url = runtime.status().nodes[0].url.clone().unwrap() + "/peer";
    for (secret, status) in
        [("wrong".into(), 404), (postgres.sql("select * from bailiwick_test.secret"), 200)]
    {
        let request = reqwest::Client::new().post(&url).header("bailiwick-node", secret);
        assert_eq!(request.json("ReadClock").send().await.unwrap().status(), status);
    }
}

#[tokio::test]
#[ignore = "needs PostgreSQL"]
async fn a_replica_reads_from_a_hot_standby() {
    let primary = Postgres::start();
    let standby = primary.standby();
    assert_mentions(
        context().start(store(standby.port)).await.err().unwrap(),
        &["does not allow writes"],
    );
    let replica = start(whole().follow(store(standby.port)), &Store::memory()).await;
    let original = node(context(), primary.port).await;
    for amount in 1..=3 {
        let position = original.send::<Counter>("a", Do::Add(amount)).await.unwrap().position;
        eventually(async || replica.head() == position).await;
        let row = replica.reader::<Tally>().unwrap().at_least(position).get("a").await;
        assert_eq!(row, Ok(Some(Tally::of(1..=amount))));
    }
}

#[tokio::test]
#[ignore = "needs PostgreSQL"]
async fn a_program_that_fails_to_start_does_not_displace_a_node_that_was_away() {
    let postgres = Postgres::start();
    let link = Link::to(postgres.port);
    let away = node(whole(), link.port).await;
    link.cut();
    let refusal = context().start(store(postgres.port)).await.err().unwrap();
    assert_mentions(refusal, &["`reflect` that this code lacks"]);
    link.mend();
    eventually(async || away.send::<Counter>("a", Do::Nothing).await.is_ok()).await;
}
