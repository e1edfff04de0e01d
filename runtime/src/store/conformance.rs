//! What every store must do. Each case runs against each back end.

use std::ops::ControlFlow;
use std::sync::Arc;

use super::record::{Commit, Head, Receipt, Record, Stream};
use super::{After, Storage, Store};
use crate::model::payload::Payload;
use crate::model::recorded::Recorded;

macro_rules! for_each_store {
    ($($case:ident),* $(,)?) => {
        mod in_memory {
            $(#[test] fn $case() { super::$case(super::Store::memory()) })*
        }
        mod embedded {
            $(#[test] fn $case() {
                let folder = tempfile::tempdir().unwrap();
                super::$case(super::Store::folder(folder.path()))
            })*
        }
        #[cfg(feature = "postgres")]
        mod postgres {
            $(#[test] #[ignore = "needs PostgreSQL"] fn $case() {
                let server = servers::Postgres::start();
                super::$case(super::Store::postgres(&server.url()).unwrap())
            })*
        }
    };
}

for_each_store!(
    positions_have_no_gaps_and_copies_take_none,
    a_read_may_start_and_end_anywhere,
    keys_claims_and_values_are_found,
    a_dump_is_every_record_in_order,
    a_dump_beside_writes_ends_with_a_whole_commit,
    a_rewrite_changes_every_way_of_reading_and_keeps_what_is_appended_meanwhile,
    tables_are_ordered_and_can_be_dropped,
    long_keys_keep_their_order,
    a_record_past_the_limits_of_a_command_is_read_back,
    only_its_owner_writes_to_a_store,
);

fn stream(id: &str) -> Stream {
    Stream { aggregate: "thing".into(), id: id.into(), ..Stream::default() }
}

/// The events of `id` with these versions. Each holds its version as its data.
fn commit(id: &str, versions: std::ops::RangeInclusive<u64>) -> Commit {
    let version = *versions.end();
    let events = versions.map(|number| Payload::from_parts("Did", 1, &number.to_string()));
    Commit { stream: stream(id), version, events: events.collect(), ..Commit::default() }
}

fn append(log: &dyn Storage, records: impl IntoIterator<Item = Record>) -> Vec<Record> {
    let mut group = [Vec::from_iter(records)];
    log.append(&mut group).unwrap();
    group.concat()
}

/// Runs `check` on the log as it is, after a crash, and after a tidy close.
fn now_and_reopened(store: &Store, mut log: Arc<dyn Storage>, check: impl Fn(&dyn Storage)) {
    for tidy in [false, true, true] {
        check(&*log);
        log.close(tidy).unwrap();
        log = store.open("test").unwrap();
    }
}

fn positions_have_no_gaps_and_copies_take_none(store: Store) {
    let log = store.open("test").unwrap();
    let copy = Commit { origin: Some("other".into()), position: 77, ..commit("a", 9..=9) };
    let silent = Commit { events: vec![], ..commit("a", 2..=2) };
    let commits = [commit("a", 1..=2), copy, silent, commit("b", 1..=1)];
    let placed =
        append(&*log, commits.map(Record::Commit)).into_iter().filter_map(Record::into_commit);
    assert_eq!(Vec::from_iter(placed.map(|commit| commit.position)), [2, 77, 2, 3]);
    now_and_reopened(&store, log, |log| {
        let positions =
            |after| Vec::from_iter(log.read(after, 9).unwrap().iter().map(Recorded::position));
        assert_eq!(log.head().get(), Head { position: 3, offset: 4 });
        assert_eq!(positions(After::Position(0)), [1, 2, 3]);
        assert_eq!(positions(After::Offset(1)), [2, 77, 3]);
        assert_eq!(log.read(After::Position(3), 9).unwrap(), []);
        assert_eq!(log.stream(&stream("a"), 0, 9).unwrap().len(), 2);
    });
}

fn a_read_may_start_and_end_anywhere(store: Store) {
    let mut log = store.open("test").unwrap();
    for round in 0..6 {
        let firsts = (round * 1500..(round + 1) * 1500).step_by(3);
        let commits = firsts.flat_map(|n| ["a", "ab"].map(|id| commit(id, n + 1..=n + 3)));
        append(&*log, commits.map(Record::Commit));
        if round % 2 == 0 {
            log.close(true).unwrap();
            log = store.open("test").unwrap();
        }
    }
    now_and_reopened(&store, log, |log| {
        let mut dice = fastrand::Rng::with_seed(1);
        for _ in 0..40 {
            let (after, limit) = (dice.u64(..9100), dice.usize(1..2000));
            let events = log.stream(&stream("a"), after, limit).unwrap();
            assert!(events.iter().map(Recorded::version).eq((after + 1..=9000).take(limit)));
            assert!(events.iter().all(|e| e.id() == "a" && e.data() == e.version().to_string()));
            for start in [After::Position(after * 2), After::Offset(after * 2)] {
                let positions = log.read(start, limit).unwrap().into_iter().map(|e| e.position());
                assert!(positions.eq((after * 2 + 1..=18_000).take(limit)));
            }
        }
    });
}

fn keys_claims_and_values_are_found(store: Store) {
    let log = store.open("test").unwrap();
    let receipt =
        Some(Box::new(Receipt { key: 1, fingerprint: 2, outcome: Ok(Default::default()) }));
    let keyed = Commit { receipt, claims: vec![(3, 30), (4, 0)], ..commit("a", 1..=1) };
    let put = |key: &str, value: u8| Record::put(key.into(), &value);
    let stored = append(&*log, [Record::Commit(keyed), put("a/1", 1), put("a/2", 2), put("b", 3)]);
    log.close(true).unwrap();
    let log = store.open("test").unwrap();
    append(&*log, [put("a/2", 5), Record::delete("a/1".into()), put("a/0", 6)]);
    now_and_reopened(&store, log, |log| {
        assert_eq!(log.receipts(&[9, 1]).unwrap(), [None, stored[0].clone().into_commit()]);
        assert_eq!(log.claims(&[4, 9, 3]).unwrap(), [Some(0), None, Some(30)]);
        assert_eq!((log.value("a/1").unwrap(), log.value("b").unwrap()), (None, Some(vec![3])));
        let both = [("a/0".into(), vec![6]), ("a/2".into(), vec![5])];
        let page = |after, limit| log.values("a/", after, limit).unwrap();
        assert_eq!([page("", 9), page("", 1), page("a/0", 9)], [&both[..], &both[..1], &both[1..]]);
        assert_eq!([page("a/2", 9), page("c", 9)], [[], []]);
    });
}

fn a_dump_is_every_record_in_order(store: Store) {
    let log = store.open("test").unwrap();
    let mut records = append(&*log, (1..=2000).map(|n| Record::Commit(commit("a", n..=n))));
    records.extend(append(&*log, [Record::delete("gone".into())]));
    now_and_reopened(&store, log, |log| {
        assert_eq!(log.dump().flat_map(Result::unwrap).collect::<Vec<_>>(), records);
    });
}

fn a_dump_beside_writes_ends_with_a_whole_commit(store: Store) {
    let log = store.open("test").unwrap();
    let commit_of = |versions: std::ops::RangeInclusive<u64>| {
        let last = *versions.end();
        let part = |n| Record::Commit(Commit { continues: n < last, ..commit("a", n..=n) });
        append(&*log, versions.map(part))
    };
    commit_of(1..=10_000);
    let mut dump = log.dump();
    let first = dump.next();
    commit_of(10_001..=100_000);
    let records = first.into_iter().chain(dump).flat_map(Result::unwrap).count();
    assert!([10_000, 100_000].contains(&records), "{records}");
}

fn a_rewrite_changes_every_way_of_reading_and_keeps_what_is_appended_meanwhile(store: Store) {
    let log = store.open("test").unwrap();
    let keyed = |n: u64| {
        let receipt = Receipt { key: n.into(), fingerprint: n, outcome: Ok(Default::default()) };
        Record::Commit(Commit {
            receipt: Some(receipt.into()),
            continues: !n.is_multiple_of(500),
            ..commit("a", n..=n)
        })
    };
    let values = ["gone", "changed"].map(|key| Record::put(key.into(), &"old"));
    let mut records = append(&*log, (1..=3000).map(keyed).chain(values));
    let change = |record: &mut Record| match record {
        Record::Commit(it) if it.version % 1000 == 999 => {
            it.events = vec![Payload::from_parts("Did", 2, &format!("{:?}", "long".repeat(9000)))];
            true
        }
        Record::KeyValue { key, value } => {
            *value = (key == "changed").then(|| vec![1]);
            true
        }
        _ => false,
    };
    records.iter_mut().for_each(|record| _ = change(record));
    let mut version = 3000;
    let mut edit = |batch: &mut [Record]| {
        assert!(!batch.last().unwrap().continues());
        version += 1;
        records.extend(append(&*log, [Record::Commit(commit("a", version..=version))]));
        Ok(batch.iter_mut().map(change).filter(|is_changed| *is_changed).count() > 0)
    };
    log.rewrite(&mut edit).unwrap();
    records.extend(append(&*log, [Record::Commit(commit("b", 1..=1))]));
    now_and_reopened(&store, log, |log| {
        assert!(log.dump().flat_map(Result::unwrap).eq(records.clone()));
        let stored = records[1998].clone().into_commit().unwrap();
        assert_eq!(log.stream(&stream("a"), 1998, 1).unwrap()[0].payload, stored.events[0]);
        assert_eq!(log.read(After::Position(1998), 1).unwrap()[0].payload, stored.events[0]);
        assert_eq!(log.stream(&stream("a"), 2999, 100).unwrap().len() as u64, version - 2999);
        assert_eq!(log.receipts(&[1999]).unwrap(), [Some(stored)]);
        assert_eq!((log.value("gone"), log.value("changed")), (Ok(None), Ok(Some(vec![1]))));
    });
}

fn tables_are_ordered_and_can_be_dropped(store: Store) {
    let put = |key: u8, value: Option<u8>| (vec![key], value.map(|value| vec![value]));
    let log = store.open("test").unwrap();
    log.table("kept").unwrap().write((1..=4).map(|key| put(key, Some(0))).collect(), 1).unwrap();
    log.table("dropped").unwrap().write(vec![put(1, Some(1))], 1).unwrap();
    log.close(true).unwrap();

    let log = store.open("test").unwrap();
    log.keep_tables(&|name| name == "kept").unwrap();
    assert_eq!(log.tables().unwrap(), ["kept"]);
    assert_eq!(log.table("dropped").unwrap().get(&[1]).unwrap(), None);
    let table = log.table("kept").unwrap();
    table.write(vec![put(2, None), put(3, Some(9)), put(5, Some(5))], 1).unwrap();
    assert_eq!((table.get(&[2]).unwrap(), table.get(&[4]).unwrap()), (None, Some(vec![0])));
    for (reverse, expected) in [(false, [(1, 0), (3, 9), (4, 0)]), (true, [(4, 0), (3, 9), (1, 0)])]
    {
        let mut found = Vec::new();
        let mut put = |key: &[u8], value: &[u8]| {
            found.push((key[0], value[0]));
            ControlFlow::Continue(())
        };
        table.scan(vec![0]..vec![5], reverse, 9, &mut put).unwrap();
        assert_eq!(found, expected);
    }
}

fn long_keys_keep_their_order(store: Store) {
    let mut dice = fastrand::Rng::with_seed(1);
    let start = Vec::from_iter(std::iter::repeat_with(|| dice.u8(..)).take(6000));
    let key = |length| [&start[..length], &[dice.u8(..)]].concat();
    let mut keys = Vec::from_iter([1998, 1999, 2000, 2001, 6000].repeat(4).into_iter().map(key));
    let log = store.open("test").unwrap();
    let table = log.table("long").unwrap();
    for value in [vec![], vec![1]] {
        table
            .write(keys.iter().map(|key| (key.clone(), Some(value.clone()))).collect(), 1)
            .unwrap();
    }
    keys.sort();
    keys.dedup();
    let gone = keys.remove(9);
    table.write(vec![(gone.clone(), None)], 1).unwrap();
    let mut values = Vec::new();
    table.get_each(&[keys[9].clone(), gone], &mut |value| values.push(value)).unwrap();
    assert_eq!(values, [Some(vec![1]), None]);
    let mut found = Vec::new();
    let mut put = |key: &[u8], _: &[u8]| {
        found.push(key.to_vec());
        ControlFlow::Continue(())
    };
    table.scan(keys[3].clone()..keys[15].clone(), false, 99, &mut put).unwrap();
    assert_eq!(found, keys[3..15]);
}

/// 0.1.0 stored rejections of any length.
fn a_record_past_the_limits_of_a_command_is_read_back(store: Store) {
    let outcome = Err(crate::Rejection::new("long", "x".repeat(84 << 20)));
    let receipt = Some(Box::new(Receipt { key: 1, fingerprint: 2, outcome }));
    let log = store.open("test").unwrap();
    let mut stored = append(&*log, [Record::Commit(Commit { receipt, ..Commit::default() })]);
    stored.extend(append(&*log, [Record::Commit(commit("a", 1..=1))]));
    log.close(false).unwrap();
    let log = store.open("test").unwrap();
    assert!(log.dump().flat_map(Result::unwrap).eq(stored));
}

fn only_its_owner_writes_to_a_store(store: Store) {
    let log = store.open("test").unwrap();
    // One that nodes share has many owners, and a schema for each context.
    let is_shared = log.membership().is_some();
    assert!(is_shared || store.open("test").is_err());
    log.close(true).unwrap();
    assert!(log.append(&mut [vec![Record::delete("late".into())]]).is_err());
    assert_eq!(store.open("other").is_ok(), is_shared);
    assert_eq!(store.open("test").unwrap().dump().flat_map(Result::unwrap).count(), 0);
}
