//! An erasure on its way to other contexts, replicas and SQL views.

use bailiwick::*;
use serde::{Deserialize, Serialize};

use crate::erasure::{backup, with_ann_and_bob};
use crate::fixture::*;
use crate::people::*;

#[tokio::test]
async fn it_follows_the_data_to_contexts_and_replicas_that_are_down() {
    let folders = [folder(), folder(), folder()];
    let [at_club, at_replica, at_second] = folders.each_ref().map(|it| Store::folder(it.path()));
    let original = with_ann_and_bob(&Store::memory()).await;
    let start_all = async || {
        let club = start(club(), &at_club).await;
        club.connect(&original).unwrap();
        let replica = start(people().follow(&original), &at_replica).await;
        let second = start(people().follow(&replica), &at_second).await;
        [club, replica, second]
    };
    for follower in &start_all().await {
        follower.settle().await.unwrap();
    }
    assert!(folders.iter().all(|it| !files_with(it.path(), ANN).is_empty()));

    let erasure = original.erase("person", "ann").await.unwrap();
    assert_mentions(erasure.waiting_for.join(" "), &["club replica-"]);
    let followers = start_all().await;
    for (follower, folder) in followers.iter().zip(&folders) {
        eventually(async || {
            follower.erasure(&erasure.erasure).await.is_ok_and(|it| it.finished.is_some())
        })
        .await;
        assert_only_bob_is_in(folder);
    }
    eventually(async || original.erasure(&erasure.erasure).await.unwrap().waiting_for.is_empty())
        .await;
    assert_eq!(profile(&followers[0], "club").await.mentions, ["", BOB]);
    let lines =
        async |it: &Runtime| serde_json::to_string(&it.events(0, 1000).await.unwrap()).unwrap();
    assert_eq!(lines(&followers[2]).await, lines(&original).await);
    original.forget_follower("club").await.unwrap();
    assert_mentions(
        original.forget_follower("club").await.unwrap_err(),
        &["no follower", "replica-"],
    );
    assert_mentions(followers[1].erase("person", "bob").await.unwrap_err(), &["replica"]);
}

#[derive(Debug, PartialEq, Serialize, Deserialize)]
enum Gossip {
    Mentioned { text: String },
}

impl Contract for Gossip {
    const CONTEXT: &str = "people";
    const AGGREGATE: &str = "person";
}

#[tokio::test(start_paused = true)]
async fn a_copy_keeps_its_own_redaction_and_the_fields_that_its_contract_lacks() {
    let redact_copy = |event: &mut Envelope<Gossip>, erased: &Erased| {
        let Gossip::Mentioned { text } = &mut event.data;
        if erased.has("person", "cy") {
            text.clear();
        }
    };
    let source = start(people(), &Store::memory()).await;
    let club = start(club().subscribe::<Gossip>().redact(redact_copy), &Store::memory()).await;
    club.connect(&source).unwrap();
    let mention = Request::new("bob", Ask::Mention { about: BOB.into(), text: ANN.into() });
    source.sender::<Person>().unwrap().request(mention.meta("device", "phone")).await.unwrap();
    club.send::<Person>("cy", Ask::Pay(1)).await.unwrap();
    club.settle().await.unwrap();
    club.erase("person", "cy").await.unwrap();
    source.erase("person", "bob").await.unwrap();
    club.settle().await.unwrap();
    let all = backup(&club).await;
    assert!(!has(&all, ANN) && !has(&all, "phone") && has(&all, BOB));
}

#[tokio::test(start_paused = true)]
async fn an_erasure_that_comes_back_takes_nothing_that_was_given_since() {
    #[derive(Debug, PartialEq, Serialize, Deserialize)]
    enum AtTheClub {
        Paid(u64),
    }
    impl Contract for AtTheClub {
        const CONTEXT: &str = "club";
        const AGGREGATE: &str = "person";
    }
    let (source, club) = (
        start(people().subscribe::<AtTheClub>(), &Store::memory()).await,
        start(club(), &Store::memory()).await,
    );
    source.send::<Person>("ann", Ask::Register { name: ANN.into() }).await.unwrap();
    source.settle().await.unwrap();
    source.erase("person", "ann").await.unwrap();
    source.send::<Person>("ann", Ask::Register { name: "back again".into() }).await.unwrap();
    club.connect(&source).and(source.connect(&club)).unwrap();
    for runtime in [&club, &source, &club, &source] {
        runtime.settle().await.unwrap();
    }
    assert_eq!(club.erasures(None, 10).await.unwrap()[0].waiting_for, [""; 0]);
    assert_eq!(profile(&source, "ann").await.name, "back again");
}

#[cfg(feature = "postgres")]
#[tokio::test]
#[ignore = "needs PostgreSQL"]
async fn a_sql_view_follows_once_its_database_is_back() {
    let postgres = servers::Postgres::start();
    let record = |event: &Envelope<Life>, sql: &mut Sql| match &event.data {
        Life::Registered { name } => {
            sql.run("insert into names values ($1, $2)", (event.id(), name))
        }
        _ => Ok(()),
    };
    let script = "drop table if exists names; create table names (id text, name text)";
    let view = SqlView::new("names", &postgres.url(), script).projection(record);
    let runtime = start(people().sql_view(view), &Store::memory()).await;
    live(&runtime, "ann", ANN).await;
    live(&runtime, "bob", BOB).await;
    postgres.crash();
    let erasure = runtime.erase("person", "ann").await.unwrap();
    assert_eq!(erasure.waiting_for, ["names"]);
    postgres.resume();
    eventually(async || runtime.erasure(&erasure.erasure).await.unwrap().waiting_for.is_empty())
        .await;
    assert_eq!(postgres.sql("select * from names order by id"), format!("ann|\nbob|{BOB}"));
}
