//! Making a store from events in JSON Lines.

use bailiwick::*;
use serde_json::{Value, json};

use crate::fixture::*;
use crate::people::*;

fn line(id: &str, kind: &str, data: Value) -> Value {
    json!({"aggregate": "counter", "id": id, "type": kind, "time": "2020-02-03T04:05:06.789Z", "data": data})
}

fn with(mut line: Value, field: &str, value: Value) -> Value {
    line[field] = value;
    line
}

fn file(lines: impl IntoIterator<Item = Value>) -> String {
    lines.into_iter().map(|line| format!("{line}\n")).collect()
}

async fn export(runtime: &Runtime) -> Vec<Value> {
    runtime.events(0, 10_000).await.unwrap().iter().map(|event| json!(event)).collect()
}

fn importing_people() -> Context {
    people().on_import(|event: &Envelope<Life>, imported| {
        if let Life::Registered { name } = &event.data {
            imported.replace("name", name);
        }
    })
}

async fn an_export_comes_back_the_same(store: Store) {
    let source = start(people(), &Store::memory()).await;
    live(&source, "ann", ANN).await;
    live(&source, "bob", BOB).await;
    let caller = source.as_caller(Caller::new("cy").tenant("acme"));
    caller.send::<Person>("cy", Ask::Register { name: BOB.into() }).await.unwrap();
    source.erase("person", "ann").await.unwrap();
    source.settle().await.unwrap();
    let (lines, target) = (export(&source).await, store.clone());
    let text = file(lines.clone());
    let import = move || importing_people().import(text.as_bytes(), target);
    assert_eq!(tokio::task::spawn_blocking(import).await.unwrap(), Ok(lines.len() as u64));

    let runtime = start(people(), &store).await;
    runtime.settle().await.unwrap();
    let without_ids = |lines: Vec<Value>| {
        let forget = |line| {
            ["event_id", "correlation", "cause", "depth"]
                .iter()
                .fold(line, |line, it| with(line, it, json!(0)))
        };
        Vec::from_iter(lines.into_iter().map(forget))
    };
    assert_eq!(without_ids(export(&runtime).await), without_ids(lines));
    assert_eq!(profile(&runtime, "bob").await, profile(&source, "bob").await);
    assert_eq!(runtime.erasures(None, 10).await, source.erasures(None, 10).await);
    let register =
        async |name: &str| runtime.send::<Person>("new", Ask::Register { name: name.into() }).await;
    assert_mentions(register(BOB).await.unwrap_err(), &["taken"]);
    register(ANN).await.unwrap();
    runtime.settle().await.unwrap();
    assert_eq!(profile(&runtime, "greeter").await.mentions, ["", BOB, ANN]);
    runtime.shutdown().await.unwrap();
    let verified = tokio::task::spawn_blocking(|| people().verify(store, |_| {})).await.unwrap();
    assert_eq!(verified.unwrap().rebuild_because, None);
}

#[tokio::test]
async fn an_export_comes_back_the_same_in_a_folder() {
    let folder = folder();
    an_export_comes_back_the_same(Store::folder(folder.path())).await;
}

#[cfg(feature = "postgres")]
#[tokio::test]
#[ignore = "needs PostgreSQL"]
async fn an_export_comes_back_the_same_in_postgres() {
    let postgres = servers::Postgres::start();
    let store = crate::nodes::store(postgres.port);
    let refused = store.clone();
    tokio::task::spawn_blocking(|| people().import(&b"{}"[..], refused))
        .await
        .unwrap()
        .unwrap_err();
    assert_eq!(
        postgres.sql("select count(*) from pg_namespace where nspname like 'bailiwick%'"),
        "0"
    );
    an_export_comes_back_the_same(store).await;
}

#[tokio::test]
async fn a_file_as_people_save_it_gives_the_same_events() {
    let clean = file([line("é", "Added", json!(1)), line("é", "Said", json!({"text": "ü"}))]);
    let utf_16 = |to_bytes: fn(u16) -> [u8; 2]| {
        format!("\u{feff}{clean}").encode_utf16().flat_map(to_bytes).collect()
    };
    let files: [Vec<u8>; 6] = [
        clean.trim_end().into(),
        format!("\u{feff}{clean}").into(),
        clean.replace('\n', " \r\n\r\n").into(),
        clean.replace("T04:05:06.789Z", " 05:05:06.789+01").into(),
        utf_16(u16::to_le_bytes),
        utf_16(u16::to_be_bytes),
    ];
    for bytes in files {
        let folder = folder();
        context().import(&bytes[..], Store::folder(folder.path())).unwrap();
        let events = export(&start(context(), &Store::folder(folder.path())).await).await;
        let fields = |it: &Value| {
            line(it["id"].as_str().unwrap(), it["type"].as_str().unwrap(), it["data"].clone())
        };
        assert_eq!(
            file(events.iter().map(|it| with(fields(it), "time", it["time"].clone()))),
            clean
        );
    }
}

#[test]
fn each_bad_line_is_named_and_nothing_is_left() {
    let good = || line("a", "Added", json!(1));
    let bad = [
        (with(good(), "aggregate", json!("counters")), "no \"counters\""),
        (with(good(), "type", json!("Add")), "has no \"Add\""),
        (with(good(), "data", json!("one")), "expected i64"),
        (with(good(), "time", json!("2020-02-03T04:05:06")), "time"),
        (with(good(), "time", json!("2019-01-01T00:00Z")), "oldest event first"),
        (with(line("b", "Added", json!(1)), "time", json!("2999-01-01T00:00Z")), "future"),
        (with(good(), "version", json!(7)), "the next of counter \"a\" is"),
        (with(good(), "type_version", json!(2)), "no upcaster"),
        (with(good(), "tenat", json!("acme")), "tenat"),
        (with(good(), "id", json!("")), "empty"),
        (with(good(), "meta", json!({"a b": "c"})), "meta"),
        (line("a", "Measured", json!(1)), "say which"),
        (json!([good()]), "jq -c"),
    ];
    let context = || context().upcast("Measured", 1, |old: f64| [Did::Measured(old * 100.0)]);
    let (parent, text) =
        (folder(), file([good()].into_iter().chain(bad.iter().map(|it| it.0.clone()))));
    let store = Store::folder(parent.path().join("new/store"));
    let refusal = context().import(text.as_bytes(), store.clone()).unwrap_err().to_string();
    assert_eq!(refusal.lines().count(), 1 + bad.len(), "{refusal}");
    for ((number, message), (_, cause)) in (2..).zip(refusal.lines().skip(1)).zip(bad) {
        assert_mentions(message, &[&format!("line {number}:"), cause]);
    }
    let endless = std::io::repeat(b'x');
    assert_mentions(context().import(endless, store.clone()).unwrap_err(), &["line 1", "limit"]);
    assert_mentions(context().import(&b"\xe9\n"[..], store.clone()).unwrap_err(), &["UTF-8"]);
    assert_mentions(context().import(&b"\n"[..], store.clone()).unwrap_err(), &["no events"]);
    assert_eq!(std::fs::read_dir(parent.path()).unwrap().count(), 0);

    context().import(file([good()]).as_bytes(), store.clone()).unwrap();
    assert_mentions(
        context().import(file([good()]).as_bytes(), store).unwrap_err(),
        &["never overwritten"],
    );
}

#[tokio::test]
async fn old_versions_are_upcast_and_claims_are_derived() {
    let context = || {
        let claim = |event: &Envelope<Did>, imported: &mut Imported| {
            if let Did::Added(amount) = event.data {
                imported.claim(Claim::new(amount.to_string()).with_value(amount));
            }
        };
        context()
            .upcast("Cents", 1, |cents: i64| [Did::Added(cents / 100)])
            .on_import(claim)
            .workflow("reflect", reflect)
    };
    let (folder, added) = (folder(), line("a", "Added", json!(2)));
    let text = file([
        with(line("a", "Cents", json!(300)), "type_version", json!(1)),
        added.clone(),
        added,
    ]);
    context().import(text.as_bytes(), Store::folder(folder.path())).unwrap();
    let runtime = start(context(), &Store::folder(folder.path())).await;
    let records = [3, 2, 4].map(|amount| (amount.to_string(), amount));
    runtime.send::<Counter>("a", Do::Record(records.into())).await.unwrap();
    runtime.settle().await.unwrap();
    assert_eq!(
        (tally(&runtime, "a").await, seen(&runtime, "a").await),
        (Tally::of([3, 2, 2, 4]), vec![4])
    );
}

#[tokio::test]
async fn a_replaced_unique_value_is_free_and_a_taken_one_refuses_the_import() {
    let registered = |id, name: &str| {
        with(line(id, "Registered", json!({"name": name})), "aggregate", json!("person"))
    };
    let import = |lines: Vec<Value>| {
        importing_people().import(file(lines).as_bytes(), Store::folder(folder().path()))
    };
    assert_eq!(
        import(vec![registered("a", "x"), registered("a", "y"), registered("b", "x")]),
        Ok(7)
    );
    let refusal = import(vec![registered("a", "x"), registered("b", "x")]).unwrap_err();
    assert_mentions(refusal, &["line 2", "person/b", "name", "person/a"]);
}
