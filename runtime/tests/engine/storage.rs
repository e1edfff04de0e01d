//! The embedded store on a real disk: damage, ownership, backups.

use std::assert_matches;
use std::fs;
use std::path::{Path, PathBuf};

use bailiwick::*;
use futures_util::TryStreamExt;

use crate::fixture::*;

fn with_view() -> Context {
    context().projection(tallies)
}

const COUNTERS: i64 = 20;
const ROUNDS: i64 = 120;

fn keyed(counter: i64, round: i64) -> Request<Do> {
    Request::new(counter.to_string(), Do::Add(round)).key(round.to_string())
}

/// A store with indexes, snapshots and a view on disk. After a crash, more is in the log alone.
async fn fill(path: &Path, crash: bool) {
    for rounds in [0..ROUNDS - 10, ROUNDS - 10..ROUNDS] {
        let runtime = start(with_view(), &Store::folder(path)).await;
        for round in rounds.clone() {
            let requests = (0..COUNTERS).map(|counter| keyed(counter, round));
            runtime.sender::<Counter>().unwrap().batch(requests).await;
        }
        runtime.settle().await.unwrap();
        match crash && rounds.end == ROUNDS {
            true => runtime.abort().await,
            false => runtime.shutdown().await.unwrap(),
        }
    }
}

/// Reads everything in each way there is. What it is given must be right.
async fn read_all(path: &Path) -> Result {
    let runtime = with_view().start(Store::folder(path)).await?;
    let events = (COUNTERS * ROUNDS) as u64;
    assert_eq!(runtime.head(), events);
    assert!(runtime.events(0, 10_000).await?.iter().map(Recorded::position).eq(1..=events));
    for counter in 0..COUNTERS {
        let (id, expected) = (counter.to_string(), Tally::of(0..ROUNDS));
        assert_eq!(runtime.state::<Counter>(&id).await?.1, expected);
        assert_eq!(runtime.stream::<Counter>(&id, 0, 1000).await?.len() as i64, ROUNDS);
        assert_eq!(runtime.reader::<Tally>()?.latest().get(&id).await?, Some(expected));
        let repeats = (0..ROUNDS).map(|round| keyed(counter, round));
        for (version, repeat) in (1..).zip(runtime.sender::<Counter>()?.batch(repeats).await) {
            assert_eq!(repeat?.version, version);
        }
    }
    runtime.shutdown().await
}

fn files_in(folder: &Path) -> Vec<PathBuf> {
    let entries = fs::read_dir(folder).unwrap().map(|entry| entry.unwrap().path());
    entries.flat_map(|path| if path.is_dir() { files_in(&path) } else { vec![path] }).collect()
}

fn copy_of(original: &Path) -> tempfile::TempDir {
    let copy = folder();
    let copied = std::process::Command::new("cp")
        .arg("-R")
        .args([original.join("."), copy.path().into()])
        .status();
    assert!(copied.unwrap().success());
    copy
}

#[derive(Debug, Clone, Copy)]
enum Harm {
    /// Flips a bit so many hundredths of the way through what the file holds.
    Flip(usize),
    ZeroAPage,
    Cut,
    Delete,
}

impl Harm {
    fn apply(self, file: &Path) {
        let mut bytes = fs::read(file).unwrap();
        let used = bytes.iter().rposition(|byte| *byte != 0).map_or(0, |last| last + 1);
        match self {
            Self::Delete => return fs::remove_file(file).unwrap(),
            _ if used == 0 => return,
            Self::Flip(percent) => bytes[(used - 1) * percent / 100] ^= 4,
            Self::ZeroAPage => bytes[used / 2..].iter_mut().take(4096).for_each(|byte| *byte = 0),
            Self::Cut => bytes.truncate(used * 2 / 3),
        }
        fs::write(file, bytes).unwrap();
    }
}

#[tokio::test(flavor = "multi_thread")]
async fn damage_to_any_file_gives_the_whole_history_or_a_refusal_that_names_it() {
    use Harm::*;
    let original = folder();
    fill(original.path(), true).await;
    for file in files_in(original.path()) {
        let name = file.strip_prefix(original.path()).unwrap();
        for harm in [Flip(0), Flip(40), Flip(100), ZeroAPage, Cut, Delete] {
            println!("{harm:?} in {}", name.display());
            let copy = copy_of(original.path());
            let harmed = copy.path().join(name);
            harm.apply(&harmed);
            if name == Path::new("log") {
                let evidence = fs::read(&harmed).ok();
                let verified = with_view().verify(Store::folder(copy.path()), |_| {});
                assert_matches!(verified, Err(Error::Damaged(_)));
                assert_eq!(fs::read(&harmed).ok(), evidence);
                assert_mentions(read_all(copy.path()).await.unwrap_err(), &["log", "is damaged"]);
            } else if let Err(refusal) = read_all(copy.path()).await {
                assert_mentions(refusal, &["is damaged", "builds them again"]);
                read_all(copy.path()).await.unwrap();
            }
        }
    }
}

#[tokio::test(flavor = "multi_thread")]
async fn a_damaged_log_says_what_is_intact_and_that_can_be_salvaged() {
    let (damaged, restored) = (folder(), folder());
    fill(damaged.path(), false).await;
    Harm::ZeroAPage.apply(&damaged.path().join("log"));
    let mut backup = Vec::new();
    let intact = context().salvage(damaged.path(), &mut backup).unwrap();
    assert!((800..1400).contains(&intact));
    let refusal = context().verify(Store::folder(damaged.path()), |_| {}).unwrap_err();
    assert_mentions(refusal, &[&format!("intact up to position {intact}"), "salvage"]);
    assert_eq!(context().restore(&backup[..], Store::folder(restored.path())), Ok(intact));
}

#[tokio::test(flavor = "multi_thread")]
async fn a_write_that_was_cut_off_anywhere_is_set_aside() {
    let before = folder();
    let runtime = start(context(), &Store::folder(before.path())).await;
    add(&runtime, "a", [1]).await;
    runtime.shutdown().await.unwrap();
    let after = copy_of(before.path());
    let runtime = start(context(), &Store::folder(after.path())).await;
    runtime.send::<Counter>("a", Do::AddEach(vec![2, 3])).await.unwrap();
    runtime.shutdown().await.unwrap();

    let [old, new] = [&before, &after].map(|folder| fs::read(folder.path().join("log")).unwrap());
    for length in (old.len()..new.len()).step_by(7) {
        let torn = copy_of(before.path());
        fs::write(torn.path().join("log"), &new[..length]).unwrap();
        let runtime = start(context(), &Store::folder(torn.path())).await;
        add(&runtime, "a", [4]).await;
        assert_eq!(tally(&runtime, "a").await, Tally::of([1, 4]));
    }
}

#[tokio::test(flavor = "multi_thread")]
async fn verify_finds_a_view_whose_code_has_changed_and_has_it_rebuilt() {
    let folder = folder();
    fill(folder.path(), false).await;
    let verified = with_view().verify(Store::folder(folder.path()), |_| {}).unwrap();
    assert_eq!((verified.events, verified.streams, verified.snapshots), (2400, 20, 20));
    assert_eq!((verified.rows, verified.rebuild_because), (40, None));

    let count =
        |event: &Envelope<Did>, rows: &mut Rows<Tally>| rows.upsert(event.id(), |t| t.sum += 1);
    let verified =
        context().projection(count).verify(Store::folder(folder.path()), |_| {}).unwrap();
    assert_mentions(verified.rebuild_because.unwrap(), &["`tallies`", "differs"]);
    let runtime = start(context().projection(count), &Store::folder(folder.path())).await;
    let row = runtime.reader::<Tally>().unwrap().latest().get("0").await.unwrap();
    assert_eq!(row.unwrap().sum, ROUNDS);
}

#[tokio::test(flavor = "multi_thread")]
async fn a_folder_in_use_or_of_another_context_or_format_is_refused_unchanged() {
    let folder = folder();
    let (store, log) = (Store::folder(folder.path()), folder.path().join("log"));
    let runtime = start(context(), &store).await;
    add(&runtime, "a", [1]).await;
    assert_mentions(context().start(store.clone()).await.err().unwrap(), &["is in use"]);
    runtime.shutdown().await.unwrap();

    let mut bytes = fs::read(&log).unwrap();
    let refusal = Context::new("other").start(store.clone()).await.err().unwrap();
    assert_mentions(refusal, &["belongs to the context `test`, not `other`"]);
    assert_eq!(fs::read(&log).unwrap(), bytes);

    bytes[16] = 3;
    let check = xxhash_rust::xxh3::xxh3_64(&bytes[..84]) as u32;
    bytes[84..88].copy_from_slice(&check.to_le_bytes());
    fs::write(&log, &bytes).unwrap();
    assert_mentions(context().start(store).await.err().unwrap(), &["format 3", "up to format 2"]);
    assert_eq!(fs::read(&log).unwrap(), bytes);
}

#[tokio::test(flavor = "multi_thread")]
async fn a_backup_under_load_has_keys_finished_effects_and_dead_letters() {
    let calls = Shared::<Vec<u64>>::default();
    let context = || {
        let notify = async |calls: Shared<Vec<u64>>, call: Call<Did>| {
            calls.with(|calls| calls.push(call.event.position()));
            if call.event.id() == "bad" { Err("no".into()) } else { Ok(reflect(&call.event)) }
        };
        let once = Settings { attempts: 1, ..Settings::default() };
        context().settings(once).effect("notify", calls.clone(), notify)
    };
    let (original, copy) = (folder(), folder());
    let runtime = start(context(), &Store::folder(original.path())).await;
    let first = runtime.sender::<Counter>().unwrap().request(keyed(7, 1)).await;
    add(&runtime, "bad", [1]).await;
    runtime.settle().await.unwrap();
    let load = async {
        for amount in 0..i64::MAX {
            add(&runtime, "busy", [amount]).await;
        }
    };
    let backup = async {
        futures_util::StreamExt::count(futures_util::StreamExt::take(runtime.follow(0), 201)).await;
        runtime.backup().try_concat().await.unwrap()
    };
    let backup = tokio::select! { backup = backup => backup, () = load => unreachable!() };
    let head = context().restore(&backup[..], Store::folder(copy.path())).unwrap() as usize;
    let events = runtime.events(0, head).await.unwrap();
    runtime.shutdown().await.unwrap();

    calls.set(Vec::new());
    let restored = start(context(), &Store::folder(copy.path())).await;
    restored.settle().await.unwrap();
    assert_eq!(restored.events(0, head).await.unwrap(), events);
    assert_eq!(restored.sender::<Counter>().unwrap().request(keyed(7, 1)).await, first);
    assert_eq!(restored.dead_letters(None, 10).await.unwrap()[0].event.id(), "bad");
    let mut answered = events.iter().filter_map(Recorded::cause).map(|cause| cause.to_string());
    let called = |id: String| calls.get().iter().any(|at| id.ends_with(&format!("-{at}")));
    assert!(!answered.any(called), "a finished effect ran again");
    let busy = restored.state::<Counter>("busy").await.unwrap().0 as i64;
    assert_eq!(seen(&restored, "busy").await, Vec::from_iter(0..busy));
}

#[tokio::test(flavor = "multi_thread")]
async fn a_cut_or_damaged_backup_is_refused_and_no_store_is_overwritten() {
    let runtime = start(context(), &Store::memory()).await;
    add(&runtime, "a", 0..3000).await;
    let backup = runtime.backup().try_concat().await.unwrap();
    let folder = folder();
    for at in (0..backup.len()).step_by(backup.len() / 12).chain([backup.len() - 1]) {
        let mut flipped = backup.clone();
        flipped[at] ^= 1;
        for bad in [&backup[..at], &flipped] {
            assert_mentions(
                context().restore(bad, Store::folder(folder.path())).unwrap_err(),
                &["cut or damaged"],
            );
        }
    }
    let foreign = Context::new("other").restore(&backup[..], Store::folder(folder.path()));
    assert_mentions(foreign.unwrap_err(), &["belongs to the context `test`"]);
    assert_eq!(context().restore(&backup[..], Store::folder(folder.path())), Ok(3000));
    assert_mentions(
        context().restore(&backup[..], Store::folder(folder.path())).unwrap_err(),
        &["never overwritten"],
    );
}

#[tokio::test(flavor = "multi_thread")]
async fn a_start_after_a_crash_reads_only_the_end_of_a_long_log() {
    let folder = folder();
    let store = Store::folder(folder.path());
    let runtime = start(context(), &store).await;
    let counters = runtime.sender::<Counter>().unwrap();
    let keyed = |key: i64| Request::new((key % 100).to_string(), Do::Add(1)).key(key.to_string());
    for first in (0..520_000).step_by(10_000) {
        counters.batch((first..first + 10_000).map(keyed)).await;
    }
    runtime.abort().await;

    // Whatever reads the beginning will now fail.
    Harm::Flip(1).apply(&folder.path().join("log"));
    let runtime = start(context(), &store).await;
    assert_eq!(runtime.events(519_999, 10).await.unwrap().len(), 1);
    assert_matches!(runtime.events(0, 10_000).await, Err(Error::Damaged(_)));
}

#[tokio::test(flavor = "multi_thread")]
async fn only_its_owner_can_read_a_store_old_or_new() {
    use std::os::unix::fs::PermissionsExt;
    let parent = folder();
    let path = parent.path().join("store");
    for is_new in [true, false] {
        let runtime = start(context(), &Store::folder(&path)).await;
        for name in ["", "log", "derived"] {
            let mode = fs::metadata(path.join(name)).unwrap().permissions().mode();
            assert_eq!(mode & 0o077, 0, "{name:?}, new: {is_new}");
        }
        runtime.shutdown().await.unwrap();
        servers::output_of(std::process::Command::new("chmod").args(["-R", "go+rX"]).arg(&path));
    }
}
