//! The stored format, byte for byte. If a test here fails, stores that exist would be misread.

use super::backup::{self, Chunks};
use super::record::{Commit, Receipt, Record, Stream};
use crate::model::error::Rejection;
use crate::model::event::EventId;
use crate::model::hash::{digest, fingerprint};
use crate::model::meta::Meta;
use crate::model::payload::Payload;
use crate::model::provenance::{Lineage, Provenance};
use crate::model::sender::Answer;
use crate::model::tenant::Tenant;

/// Every kind of record of format 1, with every field in use.
pub(super) fn records() -> Vec<Record> {
    let receipt = |outcome| Some(Box::new(Receipt { key: 1 << 100, fingerprint: 6, outcome }));
    let [cause, correlation] = [7, 8].map(|position| EventId { run: 1 << 60, position });
    let own = Commit {
        origin: None,
        run: 1 << 61,
        time: 1_700_000_000_000_000,
        stream: Stream { aggregate: "account".into(), id: "é".into(), tenant: Tenant::default() },
        version: 300,
        position: 2,
        provenance: Provenance::Reaction(Lineage { cause, correlation, depth: 2 }),
        events: vec![Payload::from_parts("A", 1, "{}"), Payload::from_parts("B", 2, "5")],
        claims: vec![(9, 10)],
        receipt: receipt(Ok(Answer { notes: vec!["note".into()], ..Answer::default() })),
        continues: false,
    };
    let rejection = receipt(Err(Rejection::new("code", "why")));
    let rejected = Commit { position: 2, receipt: rejection, ..Commit::default() };
    let events = vec![Payload::from_parts("C", 1, "null")];
    let copy = Commit { origin: Some("other".into()), position: 99, events, ..Commit::default() };
    let commits = [own, rejected, copy].map(Record::Commit);
    [&commits[..], &[Record::put("set".into(), &11u8), Record::delete("unset".into())]].concat()
}

const BACKUP: &str = "\
    6261696c697769636b206261636b75700100000062616e6b0000000000000000000000000000000000000000\
    00000000000000000000000000000000000000000000000000000000000000000000000000000000a41d8f77\
    c4000000c4000000030200000000000000030000000000000082304889aba69030abe8870e0000fd00000000\
    00000020fd00803c3048140c00076163636f756e7402c3a9fb2c010201fd000000000000001007fd00000000\
    000000100802020100087b2241223a7b7d7d0200077b2242223a357d01090a01fe0000000000000000000000\
    0010000000060001046e6f7465000000000000000200000001fe000000000000000000000000100000000601\
    04636f646503776879000001056f74686572000000000063000101000a7b2243223a6e756c6c7d0000010373\
    657401010b0105756e73657400";

#[test]
fn records_are_written_and_read_as_these_bytes() {
    let written = Chunks::new("bank", Box::new([Ok(records())].into_iter()));
    let written = hex::encode(written.flat_map(Result::unwrap).collect::<Vec<_>>());
    // `BACKUP` is in format 1. Format 2 differs only in the preamble's number and check.
    assert_eq!((&written[32..40], &written[176..]), ("02000000", &BACKUP[176..]));
    let mut read = Vec::new();
    backup::read("bank", &hex::decode(BACKUP).unwrap()[..], |more| {
        read.extend(more);
        Ok(())
    })
    .unwrap();
    assert_eq!(read, records());
}

#[test]
fn keys_and_commands_hash_to_these_numbers() {
    let command = serde_json::json!({"Do": {"a": [1, -2, 0.5], "b": "é", "c": true, "d": null}});
    assert_eq!(
        (digest(&[b"k", b"account"]), fingerprint(&command).unwrap()),
        (178897723208001941979789981701193563328, 16589351853723449218)
    );
}

#[test]
fn a_trace_is_written_as_these_bytes() {
    let trace = "00-0102030405060708090a0b0c0d0e0f10-1112131415161718-01".parse().unwrap();
    let written = super::codec::encode(&Provenance::new(None, Some(trace), Meta::default()));
    assert_eq!(hex::encode(written), "02000102030405060708090a0b0c0d0e0f10111213141516171801");
}

#[test]
fn what_format_2_adds_to_a_commit_is_written_and_read_as_these_bytes() {
    let mut meta = Meta::default();
    meta.set("user", "ann");
    let commit = |outcome, continues| {
        Record::Commit(Commit {
            stream: Stream { tenant: Tenant::named("t"), aggregate: "a".into(), id: "i".into() },
            provenance: Provenance::new(None, None, meta.clone()),
            receipt: Some(Box::new(Receipt { key: 1, fingerprint: 2, outcome })),
            continues,
            ..Commit::default()
        })
    };
    let accepted = Ok(Answer { notes: vec![], value: Some("7".into()), other_events: 3 });
    let rejected = Err(Rejection { value: Some("8".into()), ..Rejection::new("c", "m") });
    // The stream is `a@t` and `i`, and the provenance is variant 3.
    let same = "000000036140740169000003000001047573657203616e6e0000010102";
    for (record, bytes) in [
        (commit(accepted, true), format!("02{same}020001013703")),
        (commit(rejected, false), format!("00{same}030163016d00010138")),
    ] {
        assert_eq!(hex::encode(super::codec::encode(&record)), bytes);
        assert_eq!(super::codec::decode::<Record>(&hex::decode(bytes).unwrap()), Ok(record));
    }
}
