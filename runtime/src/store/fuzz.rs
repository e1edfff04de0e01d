//! The way in for a fuzzer, and for a quick seeded test of the same.

use super::frame::{self, CLOSES, Frame, Header, PREAMBLE_BYTES};
use super::record::{Head, events_in};
use super::{After, Store, backup};

/// Decodes `bytes` as a backup, and as the body of a frame whose checks hold, which a fuzzer
/// could never forge. Any of it may fail, and none of it may panic.
pub fn fuzz_decoders(bytes: &[u8]) {
    let Some((&[more, position, offset], body)) = bytes.split_first_chunk() else { return };
    let head = Head { position: position.into(), offset: offset.into() };
    let (preamble, mut forged) = (frame::preamble(backup::KIND, "fuzz"), Vec::new());
    let raw_bytes = body.len() + usize::from(more) * 7;
    Header::of(body, raw_bytes, CLOSES, head).write(PREAMBLE_BYTES as u64, &mut forged);
    forged.extend(body);

    if let Ok(frame) = Frame::read(&mut &forged[..], PREAMBLE_BYTES as u64) {
        let records = frame.located().flatten().map(|(at, _)| frame.record_at(at).unwrap());
        events_in(records.collect(), head.offset).for_each(|event| _ = serde_json::to_vec(&event));
    }
    for input in [bytes, &[&preamble, bytes].concat(), &[preamble, forged].concat()] {
        let log = Store::memory_with_seed(0).open("fuzz").unwrap();
        if let Ok((head, _)) = backup::load("fuzz", input, &*log, &mut |_| Ok(false)) {
            assert_eq!(log.read(After::Offset(0), usize::MAX).unwrap().len() as u64, head.offset);
        }
    }
}

#[test]
fn mangled_records_never_panic_a_decoder() {
    let mut sound = vec![0, 2, 3];
    super::format::records()
        .iter()
        .for_each(|record| super::codec::encode_into(record, &mut sound));
    let mut dice = fastrand::Rng::with_seed(26);
    for _ in 0..20_000 {
        let mut bytes = sound.clone();
        for _ in 0..dice.u8(..4) {
            bytes[dice.usize(..sound.len())] = dice.u8(..);
        }
        fuzz_decoders(&bytes[..dice.usize(..sound.len() * 4).min(sound.len())]);
    }
}
