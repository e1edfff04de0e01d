//! What the store asks of PostgreSQL: replication, publications, SQL, and its schema's format.

use std::assert_matches;
use std::path::Path;
use std::time::Duration;

use bailiwick::*;
use servers::{Link, Postgres};
use tokio::time::timeout;

use crate::fixture::*;
use crate::nodes::{balanced, node, store, whole};

const WAITING: &str = "from pg_stat_activity where wait_event = 'SyncRep'";

/// Cancels every wait for the standby until `work` is done.
async fn cancelling<T>(primary: &Postgres, work: impl Future<Output = T>) -> T {
    let cancel = async {
        loop {
            primary.sql(&format!("select pg_cancel_backend(pid) {WAITING}"));
            tokio::time::sleep(Duration::from_millis(50)).await;
        }
    };
    tokio::select! {
        done = work => done,
        never = cancel => never,
    }
}

#[tokio::test]
#[ignore = "needs PostgreSQL"]
async fn a_commit_that_the_standby_lacks_is_neither_acknowledged_nor_shown() {
    let primary = Postgres::start();
    let standby = primary.standby();
    primary.wait_for_standbys();
    let nodes = [node(context(), primary.port).await, node(context(), primary.port).await];
    balanced(&[&nodes[0], &nodes[1]]).await;
    primary.sql("create role reader login; grant pg_read_all_data to reader");
    primary.sql("alter role reader set default_transaction_read_only = on");
    let reader = Store::postgres(&primary.url().replace("postgres@", "reader@")).unwrap();
    let replica = start(context().follow(reader), &Store::memory()).await;
    add(&nodes[0], "a", [1]).await;
    eventually(async || replica.head() == 1 && nodes.iter().all(|node| node.head() == 1)).await;
    let send = async |node: &Runtime| {
        node.sender::<Counter>().unwrap().request(Request::new("a", Do::Add(2)).key("once")).await
    };

    standby.crash();
    let outcome = cancelling(&primary, send(&nodes[0])).await;
    assert_matches!(outcome, Err(Error::OutcomeUnknown(_)));
    assert_eq!(primary.sql("select count(*) from bailiwick_test.events"), "2");
    for node in &nodes {
        let repeat = cancelling(&primary, timeout(Duration::from_secs(2), send(node))).await;
        assert!(!matches!(repeat, Ok(Ok(_))), "{repeat:?}");
        assert!(cancelling(&primary, node.state::<Counter>("a")).await.is_err());
        assert!(cancelling(&primary, node.events(0, 9)).await.is_err());
        assert_eq!((node.head(), replica.head()), (1, 1));
    }

    standby.resume();
    for node in &nodes {
        eventually(async || send(node).await.is_ok_and(|reply| reply.position == 2)).await;
        assert_eq!(tally(node, "a").await, Tally::of([1, 2]));
    }
    eventually(async || replica.head() == 2).await;
}

#[tokio::test]
#[ignore = "needs PostgreSQL"]
async fn a_commit_that_a_restart_of_the_primary_uncovers_is_not_shown() {
    let primary = Postgres::start();
    let standby = primary.standby();
    primary.wait_for_standbys();
    let runtime = node(context(), primary.port).await;
    add(&runtime, "a", [1]).await;
    standby.crash();
    let restart = async {
        let appending = format!("select count(*) {WAITING} and query like 'call append%'");
        eventually(async || primary.sql(&appending) == "1").await;
        primary.crash();
        primary.resume();
    };
    let (outcome, ()) = tokio::join!(runtime.send::<Counter>("a", Do::Add(2)), restart);
    assert_matches!(outcome, Err(Error::OutcomeUnknown(_)));
    assert_eq!(primary.sql("select count(*) from bailiwick_test.events"), "2");
    for _ in 0..5 {
        assert!(cancelling(&primary, runtime.state::<Counter>("a")).await.is_err());
        tokio::time::sleep(Duration::from_millis(200)).await;
    }
    assert_eq!(runtime.head(), 1);
    standby.resume();
    eventually(async || runtime.head() == 2).await;
}

#[tokio::test]
#[ignore = "needs PostgreSQL"]
async fn a_publication_of_all_tables_stops_no_write() {
    let postgres = Postgres::start_in(&std::env::temp_dir(), "-c wal_level=logical");
    postgres.sql("create publication everything for all tables");
    postgres.sql("select pg_create_logical_replication_slot('reader', 'pgoutput')");
    let runtime = node(whole(), postgres.port).await;
    for amount in [1, 987_654_321] {
        add(&runtime, "a", [amount]).await;
        runtime.settle().await.unwrap();
    }
    runtime.rebuild("tallies").await.unwrap();
    let row = runtime.reader::<Tally>().unwrap().latest().get("a").await;
    assert_eq!(row, Ok(Some(Tally::of([1, 987_654_321]))));
    assert_eq!(postgres.sql(WITHOUT_IDENTITY), "");
    let published = "select bool_or(position('Added' in data) > 0)
        from pg_logical_slot_peek_binary_changes(
            'reader', null, null, 'proto_version', '1', 'publication_names', 'everything')";
    assert_eq!(postgres.sql(published), "t");
}

const WITHOUT_IDENTITY: &str = "select relname from pg_class
    where relnamespace = 'bailiwick_test'::regnamespace and relkind = 'r' and relreplident <> 'f'
        and pg_get_replica_identity_index(oid) is null";

#[tokio::test]
#[ignore = "needs PostgreSQL"]
async fn sql_reads_every_event_and_aggregates_load_exactly_what_was_written() {
    let postgres = Postgres::start();
    let runtime = node(context(), postgres.port).await;
    let texts = ["plain", "a\0b", "\\u0000", "\\\0\\\\\0", "\u{1}\u{2}\\😀\u{fffd}", "\0\\ud800"];
    for text in texts {
        runtime.send::<Counter>("a", Do::Say { text: text.into() }).await.unwrap();
    }
    let loaded = runtime.stream::<Counter>("a", 0, 9).await.unwrap().into_iter().map(|it| it.data);
    assert_eq!(Vec::from_iter(loaded), texts.map(|text| Did::Said { text: text.into() }));
    let shown = texts.join("\n").replace('\0', "\u{fffd}");
    for column in ["data", "data::jsonb"] {
        let query = format!("select {column}->>'text' from bailiwick_test.events order by version");
        assert_eq!(postgres.sql(&query), shown);
    }
    // An event that holds raw JSON can have half of a surrogate pair.
    let halves = r#"select bailiwick_test.readable('["\ud83d\uDE00 \uD83D \ude00"]')::json->>0"#;
    assert_eq!(postgres.sql(halves), "😀 \u{fffd} \u{fffd}");
    runtime.shutdown().await.unwrap();
    assert_eq!(context().verify(store(postgres.port), |_| {}).unwrap().rebuild_because, None);
}

#[tokio::test]
#[ignore = "needs PostgreSQL"]
async fn a_read_of_events_that_compress_well_is_bounded_by_their_full_size() {
    let postgres = Postgres::start();
    let link = Link::to(postgres.port);
    let runtime = node(context(), link.port).await;
    let ids = Vec::from_iter((0..6).map(|id| id.to_string()));
    for (id, count) in ids.iter().zip([24, 3, 0, 5, 1, 3]) {
        for _ in 0..count {
            runtime.send::<Counter>(id, Do::Say { text: "x".repeat(1 << 20) }).await.unwrap();
        }
    }
    let before = link.carried();
    assert_eq!(runtime.stream::<Counter>("0", 0, 100).await.unwrap().len(), 4);
    let read = link.carried() - before;
    assert!(read < 2 * limits::PAGE_BYTES, "{read} bytes were read for one page");
    runtime.abort().await;

    // With one shard and no snapshots, they are loaded together, and take several queries.
    postgres.sql("delete from bailiwick_test.nodes");
    let snapshots = postgres.sql("select relation from bailiwick_test.derived");
    postgres.sql(&format!("delete from bailiwick_test.{snapshots}"));
    let one_shard = context().settings(Settings { shards: Some(1), ..Settings::default() });
    let sender = node(one_shard, link.port).await.sender::<Counter>().unwrap();
    let replies = sender.batch(ids.iter().map(|id| Request::new(id, Do::Add(1)))).await;
    let versions = replies.into_iter().map(|reply| reply.unwrap().version);
    assert_eq!(Vec::from_iter(versions), [25, 4, 1, 6, 2, 4]);
}

#[tokio::test]
#[ignore = "needs PostgreSQL"]
async fn a_dead_node_is_taken_over_after_the_databases_clock_steps_back() {
    let postgres = Postgres::start();
    let (dead, other) = (node(whole(), postgres.port).await, node(whole(), postgres.port).await);
    balanced(&[&dead, &other]).await;
    dead.abort().await;
    // This is how the table looks to a database whose clock has lost ten minutes.
    postgres.sql("update bailiwick_test.nodes set seen = seen + interval '10 min'");
    balanced(&[&other]).await;
}

fn in_format_1(settings: &str) -> Postgres {
    let postgres = Postgres::start_in(&std::env::temp_dir(), settings);
    postgres.load(&Path::new(env!("CARGO_MANIFEST_DIR")).join("tests/formats/1/schema.sql"));
    postgres
}

/// Opens the store, as a start does, and so migrates it.
fn open(postgres: &Postgres) -> Result<Verified> {
    context().verify(store(postgres.port), |_| {})
}

#[test]
#[ignore = "needs PostgreSQL"]
fn a_migrated_schema_equals_a_new_one() {
    let (old, new) = (in_format_1("-c wal_level=logical"), Postgres::start());
    old.sql("create publication everything for all tables");
    old.sql("create view mine as select position, data from bailiwick_test.events");
    old.sql("create role reader; grant select on all tables in schema bailiwick_test to reader");
    open(&old).unwrap();
    let runtime = tokio::runtime::Runtime::new().unwrap();
    runtime.block_on(async { start(context(), &store(new.port)).await.shutdown().await.unwrap() });
    let tables = "select oid from pg_class
        where relnamespace = 'bailiwick_test'::regnamespace and relname !~ '^derived_[0-9a-f]{32}'";
    for part in [
        "select format from bailiwick_test.context".into(),
        "select pg_get_functiondef(oid) from pg_proc
         where pronamespace = 'bailiwick_test'::regnamespace order by proname"
            .into(),
        format!(
            "select attrelid::regclass::text, attname, atttypid, attnotnull, attidentity
             from pg_attribute where attrelid in ({tables}) and attnum > 0 and not attisdropped order by 1, attnum"
        ),
        format!(
            "select pg_get_indexdef(indexrelid) from pg_index where indrelid in ({tables}) order by 1"
        ),
        format!("select relname, relreplident from pg_class where oid in ({tables}) order by 1"),
        WITHOUT_IDENTITY.into(),
    ] {
        assert_eq!(old.sql(&part), new.sql(&part), "{part}");
    }
    assert_eq!(old.sql("select format from bailiwick_test.context"), "2");
    assert_eq!(
        old.sql("select has_table_privilege('reader', 'bailiwick_test.log', 'select')"),
        "t"
    );
}

#[tokio::test]
#[ignore = "needs PostgreSQL"]
async fn a_migration_makes_old_events_readable_and_keeps_them_exact() {
    let postgres = in_format_1("");
    postgres.sql(
        r#"insert into bailiwick_test.events values
           (9001, 1, now(), 1, 1, 'counter', 'old', 'Said', '{"text":"a\u0000b"}', null)"#,
    );
    postgres.sql(
        "insert into bailiwick_test.events select 9001 + n, n, now(), 1, 1, 'counter', 'long', 'Said',
             json_build_object('text', repeat('x', 1000000)), null from generate_series(1, 2) as n",
    );
    open(&postgres).unwrap();
    let old = "select data->>'text', exact from bailiwick_test.events where id = 'old'";
    assert_eq!(postgres.sql(old), "a\u{fffd}b|{\"text\":\"a\\u0000b\"}");
    let long = "select sum(bytes) > 2000000 from bailiwick_test.events where id = 'long'";
    assert_eq!(postgres.sql(long), "t");
}

#[test]
#[ignore = "needs PostgreSQL"]
fn a_schema_is_migrated_only_once_the_earlier_releases_nodes_have_stopped() {
    let postgres = in_format_1("");
    postgres.sql("alter database postgres set search_path = bailiwick_test");
    // These are the calls that a node of 0.1.0 makes.
    let program = postgres.sql("select outline || ', ' || shards from context");
    assert_eq!(postgres.sql(&format!("call enrol(1, '{{}}', {program})")), "joined");
    let refusal = std::thread::scope(|scope| {
        let opening = scope.spawn(|| open(&postgres));
        while !opening.is_finished() {
            postgres.sql("call beat(1, true, false, null, '')");
        }
        opening.join().unwrap().unwrap_err()
    });
    assert_mentions(refusal, &["earlier release", "stop them all"]);
    assert_eq!(postgres.sql("select format from context"), "1");

    // It is now frozen. When it thaws, it is told to halt.
    open(&postgres).unwrap();
    assert_eq!(postgres.sql(&format!("call enrol(2, '{{1}}', {program})")), "replaced");
    assert_eq!(postgres.sql("call enrol(3, '{}', null, null)"), "replaced");
}

#[test]
#[ignore = "needs PostgreSQL"]
fn a_migration_that_fails_changes_nothing() {
    let postgres = in_format_1("");
    postgres.sql(
        "create function refuse() returns trigger language plpgsql as $$ begin raise 'not now'; end $$;
         create trigger refuse before update on bailiwick_test.context execute function refuse()",
    );
    let columns =
        "select count(*) from information_schema.columns where table_schema = 'bailiwick_test'";
    let before = postgres.sql(columns);
    assert_mentions(open(&postgres).unwrap_err(), &["not now"]);
    assert_eq!(postgres.sql(columns), before);
    postgres.sql("drop function refuse cascade");
    open(&postgres).unwrap();
}
