//! Tenants and metadata, through every block. `src/http/isolation.rs` walks the routes.

use std::assert_matches;

use bailiwick::*;
use futures_util::TryStreamExt;
use serde::{Deserialize, Serialize};

use crate::fixture::*;
use crate::upstreams::downstream;

pub fn session(runtime: &Runtime, tenant: &str) -> Session {
    runtime.as_caller(Caller::new(format!("user-of-{tenant}")).tenant(tenant))
}

/// The same id, key and claim in three tenants, which then survive a restart.
pub async fn are_kept_apart(store: Store) {
    let whole = || {
        let settings = Settings { snapshot_every: 1, ..Settings::default() };
        context().settings(settings).workflow("reflect", reflect).projection(tallies)
    };
    let callers =
        [Caller::new("u"), Caller::new("u").tenant("a"), Caller::new("u").tenant("a@b/c")];
    for _ in 0..2 {
        let runtime = start(whole(), &store).await;
        for (amount, caller) in (1..).zip(callers.clone()) {
            let session = runtime.as_caller(caller);
            let request = Request::new("x", Do::Record(vec![("claim".into(), amount)])).key("key");
            let reply =
                session.sender::<Counter>().unwrap().request(request.wait_for_workflows()).await;
            assert_eq!(reply.unwrap().events(), Ok(vec![Did::Added(amount)]));
            assert_eq!(session.state::<Mirror>("x").await, Ok((1, Seen(vec![amount]))));
            let rows = session.reader::<Tally>().unwrap().latest();
            assert_eq!(rows.get("x").await, Ok(Some(Tally::of([amount]))));
            assert_eq!(rows.count(Scan::by("sum")).await, Ok(1));
            assert_eq!(session.events(0, 100).await.unwrap().len(), 2);
            let stream = session.stream::<Mirror>("x", 0, 10).await.unwrap();
            assert_eq!(
                (stream[0].meta("user"), stream[0].tenant()),
                (Some("u"), session.caller().tenant_name())
            );
        }
        assert_eq!(runtime.events(0, 100).await.unwrap().len(), 6);
        runtime.shutdown().await.unwrap();
    }
    let verified =
        tokio::task::spawn_blocking(move || whole().verify(store, |_| {})).await.unwrap().unwrap();
    assert_eq!((verified.streams, verified.rows, verified.rebuild_because), (6, 6, None));
}

#[tokio::test]
async fn ids_keys_claims_and_rows_are_each_tenants_own() {
    are_kept_apart(Store::folder(folder().path())).await;
}

#[cfg(feature = "postgres")]
#[tokio::test]
#[ignore = "needs PostgreSQL"]
async fn ids_keys_claims_and_rows_are_each_tenants_own_on_postgres() {
    let postgres = servers::Postgres::start();
    are_kept_apart(crate::nodes::store(postgres.port)).await;
}

#[cfg(feature = "postgres")]
#[tokio::test(flavor = "multi_thread")]
#[ignore = "needs PostgreSQL"]
async fn a_sql_view_takes_a_tenants_events_only_if_it_says_so_and_takes_commits_whole() {
    let postgres = servers::Postgres::start();
    let script = "drop table if exists sums; create table sums (tenant text, n int check (n > 0))";
    let insert = |event: &Envelope<Did>, sql: &mut Sql| match event.data {
        Did::Added(n) => sql.run("insert into sums values ($1, $2)", (event.tenant(), n)),
        _ => Ok(()),
    };
    let view = || SqlView::new("sums", &postgres.url(), script).projection(insert);
    let store = Store::memory();
    let runtime = start(context().sql_view(view()), &store).await;
    session(&runtime, "a").send::<Counter>("x", Do::Add(1)).await.unwrap();
    assert_mentions(runtime.settle().await.unwrap_err(), &["across_tenants"]);
    runtime.shutdown().await.unwrap();

    let runtime = start(context().sql_view(view().across_tenants()), &store).await;
    let one_bad = Do::Record(vec![("p".into(), 2), ("q".into(), -1), ("r".into(), 3)]);
    session(&runtime, "b").send::<Counter>("x", one_bad).await.unwrap();
    assert_mentions(runtime.settle().await.unwrap_err(), &["at position 3", "check"]);
    assert_eq!(postgres.sql("select tenant || n from sums").trim(), "a1");
}

#[tokio::test]
async fn the_tenant_and_metadata_follow_a_command_wherever_it_leads() {
    let elsewhere = start(context(), &Store::memory()).await;
    let act = async |elsewhere: Runtime, call: Call<Did, Sender<Mirror>>| {
        elsewhere.send::<Mirror>("by-a-service", 1).await?;
        tokio::spawn(async move { call.needs.send("on-another-task", 1).await }).await??;
        Ok(Commands::<Mirror>::to("answered", 1))
    };
    let look_up = async |id: String, command, rows: Reader<Tally>| {
        assert_eq!(rows.get(&id).await?, None, "the handler reads another tenant's row");
        Ok(command)
    };
    let upstream = || {
        let context =
            Context::new("test").aggregate_with_handler(Counter, look_up).aggregate(Mirror);
        context.projection(tallies).workflow("reflect", reflect).effect(
            "act",
            elsewhere.clone(),
            act,
        )
    };
    let (runtime, other) =
        (start(upstream(), &Store::memory()).await, start(downstream(), &Store::memory()).await);
    let replica = start(upstream().follow(&runtime), &Store::memory()).await;
    other.connect(&runtime).unwrap();
    for tenant in ["a", "b"] {
        let request = Request::new("x", Do::Add(1)).meta("Request", format!("r-{tenant}"));
        session(&runtime, tenant).sender::<Counter>().unwrap().request(request).await.unwrap();
    }
    for runtime in [&runtime, &other, &replica] {
        runtime.settle().await.unwrap();
    }
    let backup: Vec<u8> = runtime.backup().try_concat().await.unwrap();
    let copy = folder();
    let restored = Store::folder(copy.path().join("restored"));
    upstream().restore(&backup[..], restored.clone()).unwrap();
    let rehearsal = upstream().rehearse(&backup[..], folder().path()).unwrap();
    assert_eq!(rehearsal.views["tallies"].compared, 2);
    let restored = start(upstream(), &restored).await;
    for (runtime, count) in
        [(&runtime, 4), (&other, 1), (&elsewhere, 1), (&replica, 4), (&restored, 4)]
    {
        for tenant in ["a", "b"] {
            let events = session(runtime, tenant).events(0, 100).await.unwrap();
            let (request, user) = (format!("r-{tenant}"), format!("user-of-{tenant}"));
            assert!(events.len() >= count, "{events:?}");
            assert!(
                events
                    .iter()
                    .all(|it| it.metadata().eq([("request", &*request), ("user", &*user)]))
            );
        }
        assert!(runtime.events(0, 100).await.unwrap().iter().all(|it| it.tenant().is_some()));
    }
}

#[tokio::test]
async fn metadata_is_no_part_of_a_key_and_is_checked() {
    let runtime = start(context(), &Store::memory()).await;
    let (trusted, user) =
        (runtime.sender::<Counter>().unwrap(), session(&runtime, "a").sender::<Counter>().unwrap());
    let add = || Request::new("x", Do::Add(1));
    let first = trusted.request(add().key("k").meta("try", "1").meta("user", "ann")).await.unwrap();
    assert_eq!(trusted.request(add().key("k").meta("try", "2")).await, Ok(first));

    assert_matches!(user.request(add().meta("USER", "root")).await, Err(Error::Forbidden(_)));
    assert_matches!(user.send("x", Do::Internal).await, Err(Error::Forbidden(_)));
    assert_matches!(user.request(add().meta("no spaces", "")).await, Err(Error::Invalid { .. }));
    let long = add().meta("long", "x".repeat(limits::META_BYTES));
    assert_matches!(user.request(long).await, Err(Error::TooLarge(_)));
    for name in ["", "a b", "a\0", "é"] {
        let session = runtime.as_caller(Caller::new("u").tenant(name));
        assert_mentions(session.send::<Counter>("x", Do::Add(1)).await.unwrap_err(), &["tenant"]);
        assert_mentions(session.state::<Counter>("x").await.unwrap_err(), &["tenant"]);
    }
    assert_eq!(runtime.head(), 1);
}

#[derive(Debug, Default, PartialEq, Serialize, Deserialize)]
struct Usage(u64);

impl View for Usage {
    const NAME: &str = "usage";
    const ACROSS_TENANTS: bool = true;
}

#[tokio::test]
async fn a_process_acts_in_each_tenant_and_a_view_across_them_is_for_none() {
    let drain = async |tick: Tick, (rows, counters): (Reader<Tally>, Sender<Counter>)| {
        assert_ne!(tick.tenant(), Some("broken"));
        let ticks = tick.cursor::<i64>().await?.unwrap_or(0) + 1;
        for row in rows.scan(Scan::by("sum").from("1")).await?.items {
            counters.send(row.key, Do::Take(row.value.sum)).await?;
            counters.send("ticks", Do::Add(-ticks)).await?;
        }
        Ok(tick.save_cursor(&ticks).await?)
    };
    let usage = |event: &Envelope<Did>, rows: &mut Rows<Usage>| {
        rows.upsert(event.tenant().unwrap_or("none"), |it| it.0 += 1)
    };
    let settings = Settings { test_clock: Some(Timestamp::UNIX_EPOCH), ..Settings::default() };
    let context = context().settings(settings).projection(tallies).projection(usage);
    let runtime = start(context.process("drain", every("1s"), drain), &Store::memory()).await;
    for tenant in ["a", "broken", "c"] {
        session(&runtime, tenant).send::<Counter>(tenant, Do::Add(5)).await.unwrap();
    }
    assert_mentions(
        runtime.advance_clock(Timestamp::UNIX_EPOCH).await.unwrap_err(),
        &["\"broken\""],
    );
    for (tenant, left, ticks) in [("a", 0, -1), ("broken", 5, 0), ("c", 0, -1)] {
        let sum = async |id| session(&runtime, tenant).state::<Counter>(id).await.unwrap().1.sum;
        assert_eq!((sum(tenant).await, sum("ticks").await), (left, ticks));
    }

    assert_eq!(runtime.reader::<Usage>().unwrap().latest().get("a").await, Ok(Some(Usage(3))));
    let refused = session(&runtime, "a").reader::<Usage>().unwrap().get("a").await;
    assert_mentions(refused.unwrap_err(), &["spans all tenants"]);
}

#[tokio::test(start_paused = true)]
async fn a_tenant_whose_process_fails_changes_no_others_schedule() {
    for (interval, ticks) in [("1s", 600), ("1h", 0)] {
        let runs = Shared::<Vec<String>>::default();
        let noted = runs.clone();
        let run = move |tick: Tick, _: Reader<Tally>| {
            noted.with(|it| it.extend(tick.tenant().map(Into::into)));
            std::future::ready(if tick.tenant() == Some("broken") {
                Err("no".into())
            } else {
                Ok(())
            })
        };
        let (context, store) = (|| context().projection(tallies), Store::memory());
        let runtime = start(context(), &store).await;
        for tenant in ["broken", "sound"] {
            session(&runtime, tenant).send::<Counter>("x", Do::Add(1)).await.unwrap();
        }
        runtime.settle().await.unwrap();
        runtime.shutdown().await.unwrap();
        let _running = start(context().process("run", every(interval), run), &store).await;
        tokio::time::sleep(std::time::Duration::from_millis(600_500)).await;
        let count = |tenant| runs.get().iter().filter(|it| *it == tenant).count();
        assert_eq!(count("sound"), 1 + ticks);
        assert!((10..40).contains(&count("broken")), "{}", count("broken"));
    }
}

#[tokio::test(start_paused = true)]
async fn a_stopped_view_tells_no_reader_and_no_probe_why() {
    let picky = |_: &Envelope<Did>, _: &mut Rows<Tally>| Err(Error::failed("secret"));
    let runtime = start(context().projection(picky), &Store::memory()).await;
    session(&runtime, "a").send::<Counter>("secret", Do::Add(1)).await.unwrap();
    let read = session(&runtime, "b").reader::<Tally>().unwrap().latest().get("x").await;
    for error in [read.unwrap_err(), runtime.readiness().unwrap_err()].map(|it| it.to_string()) {
        assert!(error.contains("has stopped") && !error.contains("secret"), "{error}");
    }
}

#[tokio::test]
async fn a_context_may_refuse_all_tenants() {
    let runtime = start(context().single_tenant(), &Store::memory()).await;
    let refused = session(&runtime, "a").send::<Counter>("x", Do::Add(1)).await;
    assert_mentions(refused.unwrap_err(), &["has no tenants"]);
    runtime.as_caller(Caller::new("u")).send::<Counter>("x", Do::Add(1)).await.unwrap();
}
