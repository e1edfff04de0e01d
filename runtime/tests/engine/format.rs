//! What a release stored must open, whole, in every later one. Never change a file in
//! `tests/formats`: a new format gets a folder of its own, which `write_fixtures` fills.

use std::path::{Path, PathBuf};
use std::process::Command;

use bailiwick::*;
use futures_util::TryStreamExt;
use serde_json::{Value, json};
use servers::output_of;

use crate::fixture::*;

#[derive(Debug, PartialEq, serde::Serialize, serde::Deserialize)]
enum News {
    Added(i64),
}

impl Contract for News {
    const CONTEXT: &str = "other";
    const AGGREGATE: &str = "counter";
}

const IDS: [&str; 3] = ["a", "é\0/", "unlucky"];

/// Every block that leaves something in the store. `calls` counts what reaches the world.
fn frozen(calls: &Shared<Vec<String>>) -> Context {
    let call = async |calls: Shared<Vec<String>>, call: Call<Did>| {
        calls.with(|calls| calls.push(call.key.clone()));
        match call.event.data {
            Did::Added(13) => Err("unlucky".into()),
            Did::Added(amount) => Ok(Commands::<Mirror>::to("called", amount)),
            _ => Ok(Commands::none()),
        }
    };
    let count = async |tick: Tick, counters: Sender<Counter>| {
        if tick.cursor::<u8>().await?.is_none() {
            counters.send("ticks", Do::Add(1)).await?;
            tick.save_cursor(&1).await?;
        }
        Ok(())
    };
    let copy = |event: &Envelope<News>| {
        let News::Added(amount) = event.data;
        Commands::<Mirror>::to("copied", amount)
    };
    let test_clock = "2024-01-01T00:00Z".parse().ok();
    context()
        .settings(Settings { test_clock, attempts: 1, snapshot_every: 5, ..Settings::default() })
        .subscribe::<News>()
        .projection(tallies)
        .workflow("reflect", reflect)
        .workflow("copy", copy)
        .effect("call", calls.clone(), call)
        .process("count", every("1h"), count)
}

fn keyed() -> Vec<Request<Do>> {
    let commands = [
        Do::AddEach(Vec::from_iter(20..60)),
        Do::Say { text: "\"é\"\n".into() },
        Do::Measure(0.1),
        Do::Record(vec![("claimed".into(), 7)]),
        Do::Nothing,
        Do::Reject,
    ];
    let requests =
        IDS.iter().flat_map(|id| commands.iter().map(move |it| Request::new(id, it.clone())));
    requests.enumerate().map(|(key, request)| request.key(key.to_string())).collect()
}

/// All that can be seen of a context. Asking changes nothing unless a key or a claim was lost.
async fn contents(runtime: &Runtime) -> Value {
    runtime.advance_clock(runtime.now()).await.unwrap();
    let sender = runtime.sender::<Counter>().unwrap();
    let replies = sender.batch(keyed()).await.into_iter().map(|outcome| match outcome {
        Ok(reply) => {
            json!([reply.position, reply.version, reply.events::<Did>().unwrap(), reply.notes])
        }
        Err(error) => json!(error.to_string()),
    });
    let replies = Vec::from_iter(replies);
    assert!(!sender.send("a", Do::Record(vec![("claimed".into(), 7)])).await.unwrap().changed());
    let (rows, mut states) = (runtime.reader::<Tally>().unwrap().latest(), Vec::new());
    for id in IDS {
        states.push(json!([tally(runtime, id).await, seen(runtime, id).await]));
    }
    json!({
        "clock": runtime.now(),
        "events": runtime.events(0, 10_000).await.unwrap(),
        "replies": replies,
        "states": states,
        "rows": rows.scan(Scan::all()).await.unwrap(),
        "index": rows.scan(Scan::by("sum")).await.unwrap(),
        "dead_letters": runtime.dead_letters(None, 100).await.unwrap(),
    })
}

fn format_1(file: &str) -> PathBuf {
    Path::new(env!("CARGO_MANIFEST_DIR")).join("tests/formats/1").join(file)
}

async fn assert_whole(store: Store) {
    let (expected, calls) = (std::fs::read(format_1("contents.json")).unwrap(), Shared::default());
    assert_eq!(frozen(&calls).verify(store.clone(), |_| {}).unwrap().rebuild_because, None);
    let runtime = start(frozen(&calls), &store).await;
    assert_eq!(contents(&runtime).await, serde_json::from_slice::<Value>(&expected).unwrap());
    assert!(calls.get().is_empty(), "an effect ran again");

    // The event behind the dead letter is still waiting for it.
    let letter = runtime.dead_letters(None, 1).await.unwrap().remove(0);
    runtime.discard(&letter.id).await.unwrap();
    runtime.settle().await.unwrap();
    assert_eq!((calls.get().len(), seen(&runtime, "called").await.last()), (1, Some(&14)));
}

fn folder_in_format_1() -> tempfile::TempDir {
    let copy = folder();
    output_of(Command::new("cp").arg("-rT").arg(format_1("store")).arg(copy.path()));
    copy
}

/// The format that the log in `folder` states.
fn format_of(folder: &Path) -> u8 {
    std::fs::read(folder.join("log")).unwrap()[16]
}

#[tokio::test]
async fn a_store_in_format_1_opens_whole() {
    let copy = folder_in_format_1();
    let refused = context().start(Store::folder(copy.path())).await;
    assert_eq!((refused.is_err(), format_of(copy.path())), (true, 1));
    assert_whole(Store::folder(copy.path())).await;
    assert_eq!(format_of(copy.path()), 2);
}

#[tokio::test]
async fn history_in_format_1_can_be_erased() {
    let redact = |event: &mut Envelope<Did>, erased: &Erased| {
        if erased.has("counter", event.id())
            && let Did::Said { text } = &mut event.data
        {
            text.clear();
        }
    };
    let (copy, calls) = (folder_in_format_1(), Shared::default());
    let store = Store::folder(copy.path());
    let runtime = start(frozen(&calls).redact(redact), &store).await;
    let before = contents(&runtime).await;
    for id in IDS {
        runtime.erase("counter", id).await.unwrap();
    }

    let after = contents(&runtime).await;
    for personal in [r#"\"é\"\n"#, "refused at", r#""error":"unlucky""#] {
        assert!(
            before.to_string().contains(personal) && !after.to_string().contains(personal),
            "{personal}"
        );
    }
    assert_eq!((&after["states"], &after["rows"]), (&before["states"], &before["rows"]));
    assert!(calls.get().is_empty(), "an effect ran again");
    runtime.shutdown().await.unwrap();
    assert_eq!(frozen(&calls).verify(store, |_| {}).unwrap().rebuild_because, None);
}

#[tokio::test]
async fn a_migration_that_is_cut_off_anywhere_is_finished_by_the_next_start() {
    let migrated = folder_in_format_1();
    let runtime = start(frozen(&Shared::default()), &Store::folder(migrated.path())).await;
    runtime.shutdown().await.unwrap();
    let log = std::fs::read(migrated.path().join("log")).unwrap();
    let before = std::fs::metadata(format_1("store/log")).unwrap().len() as usize;
    for length in (before..log.len()).step_by((log.len() - before) / 12).chain([log.len() - 1]) {
        let copy = folder_in_format_1();
        std::fs::write(copy.path().join("log"), &log[..length]).unwrap();
        assert_whole(Store::folder(copy.path())).await;
    }
}

/// The log is cut as a crash would have left it, with answers that no checkpoint has passed.
#[tokio::test]
async fn a_store_in_format_1_that_crashed_calls_no_effect_again() {
    let (log, mut answered) = (std::fs::read(format_1("store/log")).unwrap(), 0);
    for length in (log.len() / 2..log.len()).step_by(log.len() / 10) {
        let (crashed, restored, calls) = (folder_in_format_1(), folder(), Shared::default());
        std::fs::write(crashed.path().join("log"), &log[..length]).unwrap();
        let mut backup = Vec::new();
        let head = context().salvage(crashed.path(), &mut backup).unwrap();
        context().restore(&backup[..], Store::folder(restored.path())).unwrap();
        let runtime = start(frozen(&calls), &Store::folder(restored.path())).await;
        runtime.settle().await.unwrap();
        let events = runtime.events(0, head as usize).await.unwrap();
        for cause in events.iter().filter(|it| it.id() == "called").filter_map(Recorded::cause) {
            assert!(!calls.get().contains(&format!("test.call.{cause}")), "{cause} ran again");
            answered += 1;
        }
    }
    assert!(answered > 100);
}

#[tokio::test]
async fn a_backup_in_format_1_restores_whole() {
    let (backup, copy) = (std::fs::read(format_1("backup")).unwrap(), folder());
    let rehearsal = frozen(&Shared::default()).rehearse(&backup[..], folder().path()).unwrap();
    let compared = rehearsal.states.values().chain(rehearsal.views.values());
    assert!(compared.map(|it| (it.compared > 0, it.different)).eq([(true, 0); 3]));
    frozen(&Shared::default()).restore(&backup[..], Store::folder(copy.path())).unwrap();
    assert_whole(Store::folder(copy.path())).await;
}

#[cfg(feature = "postgres")]
#[tokio::test]
#[ignore = "needs PostgreSQL"]
async fn a_schema_in_format_1_opens_whole() {
    let postgres = servers::Postgres::start();
    let mut psql = Command::new("psql");
    psql.args(["--set=ON_ERROR_STOP=1", &postgres.url(), "--file"]).arg(format_1("schema.sql"));
    output_of(&mut psql);
    assert_whole(Store::postgres(&postgres.url()).unwrap()).await;
}

/// With `KEEP_FIXTURES=DIR`, the files go there.
#[cfg(feature = "postgres")]
#[tokio::test]
#[ignore = "needs PostgreSQL"]
async fn write_fixtures() {
    let (scratch, postgres, calls) = (folder(), servers::Postgres::start(), Shared::default());
    let to = std::env::var_os("KEEP_FIXTURES").map_or(scratch.path().into(), PathBuf::from);
    let other = start(Context::new("other").aggregate(Counter), &Store::memory()).await;
    let runtime = start(frozen(&calls), &Store::folder(to.join("store"))).await;
    runtime.connect(&other).unwrap();
    add(&other, "far", [5, 6]).await;
    let trace: Trace = "00-0102030405060708090a0b0c0d0e0f10-1112131415161718-01".parse().unwrap();
    trace.scope(add(&runtime, "a", [1])).await;
    runtime.sender::<Counter>().unwrap().batch(keyed()).await;
    add(&runtime, "unlucky", [13, 14]).await;
    runtime.advance_clock("2024-02-01T00:00Z".parse().unwrap()).await.unwrap();
    let contents = contents(&runtime).await;
    std::fs::write(to.join("contents.json"), contents.to_string()).unwrap();
    runtime.shutdown().await.unwrap();

    // After a shutdown, so that the backup has every checkpoint.
    let runtime = start(frozen(&calls), &Store::folder(to.join("store"))).await;
    let backup = runtime.backup().try_concat().await.unwrap();
    std::fs::write(to.join("backup"), &backup).unwrap();
    runtime.shutdown().await.unwrap();

    let store = Store::postgres(&postgres.url()).unwrap();
    frozen(&calls).restore(&backup[..], store.clone()).unwrap();
    let runtime = start(frozen(&calls), &store).await;
    assert_eq!(self::contents(&runtime).await, contents);
    runtime.shutdown().await.unwrap();
    let dump = output_of(Command::new("pg_dump").args(["--no-owner", &postgres.url()]));
    // Only the latest `psql` knows these two commands.
    let lines = dump.split_inclusive('\n').filter(|line| !line.contains("restrict "));
    std::fs::write(to.join("schema.sql"), String::from_iter(lines)).unwrap();
}
