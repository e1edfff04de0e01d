//! A row of the table `log`: an XXH3 check, then records in bincode as an LZ4 block with its size.
//!
//! The database gives a page its place as it commits it, so the positions in it mean nothing.

use tokio_postgres::Row;
use xxhash_rust::xxh3::xxh3_64;

use crate::model::error::{Error, Result};
use crate::store::codec;
use crate::store::record::{Head, Record};

/// A page takes no more records once it is this long.
pub(super) const FULL_BYTES: usize = 32 << 10;

/// The end of the log, or of a page.
#[derive(Clone, Copy, Default)]
pub(super) struct End {
    pub page: i64,
    pub head: Head,
}

impl End {
    /// From three columns of `row`, the first of which is number `at`.
    pub fn of(row: &Row, at: usize) -> Self {
        let [page, position, offset] = [0, 1, 2].map(|column| row.get::<_, i64>(at + column));
        Self { page, head: Head { position: position as u64, offset: offset as u64 } }
    }
}

pub(super) fn pack(records: &[u8]) -> Vec<u8> {
    let packed = lz4_flex::block::compress_prepend_size(records);
    [&xxh3_64(&packed).to_le_bytes()[..], &packed].concat()
}

/// The check of a row that has been unpacked.
pub(super) fn check_of(row: &Row) -> &[u8] {
    &row.get::<_, &[u8]>(3)[..size_of::<u64>()]
}

/// The records of a row whose first columns are those of `log`, with their positions.
pub(super) fn unpack(row: &Row) -> Result<Vec<Record>> {
    let End { page, head } = End::of(row, 0);
    let damaged = || Error::Damaged(format!("page {page} of the table `log` fails its check"));
    let (check, packed) = row.get::<_, &[u8]>(3).split_first_chunk().ok_or_else(damaged)?;
    if xxh3_64(packed) != u64::from_le_bytes(*check) {
        return Err(damaged());
    }
    let bytes = lz4_flex::block::decompress_size_prepended(packed).map_err(|_| damaged())?;
    let (mut rest, mut records, mut length) = (&bytes[..], Vec::new(), Head::default());
    while !rest.is_empty() {
        let mut record = codec::decode_next(&mut rest)?;
        length.place(&mut record);
        records.push(record);
    }
    let position = head.position.checked_sub(length.position).ok_or_else(damaged)?;
    let mut start = Head { position, offset: 0 };
    records.iter_mut().for_each(|record| start.place(record));
    Ok(records)
}
