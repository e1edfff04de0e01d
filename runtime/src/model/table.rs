//! How a view's rows and indexes are laid out in an ordered table.
//!
//! | Key | Value |
//! |---|---|
//! | `r` KEY | The row |
//! | `i` INDEX `0`, then VALUE `0 0` for each field, then KEY | See below |
//! | `q` TENANT `0`, then either of those | The same, for a tenant that is not the default one |
//!
//! A zero byte in a VALUE is written `0 1`. An index with one entry for each row holds a copy of the
//! row, so a page is one range read. One with several holds the key of the row's previous entry,
//! which tells whether a range has had the row already.

use std::ops::{ControlFlow, Range};

use super::error::Result;
use super::tenant::Tenant;

/// Sorts after every byte of UTF-8.
pub(crate) const PAST_TEXT: u8 = 0xFF;
pub(crate) const VALUE_END: [u8; 2] = [0, 0];
pub(crate) const TENANTS: u8 = b'q';

/// Ordered bytes. Calls may block.
pub(crate) trait Table: Send + Sync {
    fn get(&self, key: &[u8]) -> Result<Option<Vec<u8>>>;

    /// Gives `visit` the value of each key in turn, so that they need not all be in memory at once.
    fn get_each(&self, keys: &[Vec<u8>], visit: &mut dyn FnMut(Option<Vec<u8>>)) -> Result {
        keys.iter().try_for_each(|key| self.get(key).map(&mut *visit))
    }

    /// Visits the entries in `range`, as of one moment, until `visit` breaks, which it will have
    /// done by entry number `most`.
    fn scan(&self, range: Range<Vec<u8>>, reverse: bool, most: usize, visit: &mut Visit) -> Result;
}

pub(crate) type Visit<'a> = dyn FnMut(&[u8], &[u8]) -> ControlFlow<()> + 'a;

/// Values to put in a [`Table`]; `None` deletes.
pub(crate) type Changes = Vec<(Vec<u8>, Option<Vec<u8>>)>;

pub(crate) fn row_key(tenant: &Tenant, key: &str) -> Vec<u8> {
    in_tenant(tenant, &[b"r", key.as_bytes()])
}

/// The start of the entries of `index` that have these leading `values`.
pub(crate) fn index_prefix(tenant: &Tenant, index: &str, values: &[String]) -> Vec<u8> {
    let mut prefix = in_tenant(tenant, &[b"i", index.as_bytes(), &[0]]);
    for value in values {
        prefix.extend(escaped(value).iter().chain(&VALUE_END));
    }
    prefix
}

pub(crate) fn escaped(value: &str) -> Vec<u8> {
    value.replace('\0', "\0\u{1}").into_bytes()
}

/// The first key after `key`.
pub(crate) fn successor(key: &[u8]) -> Vec<u8> {
    [key, &[0]].concat()
}

/// The tenant and the key of the row that is stored under `place`, unless that is something else.
pub(crate) fn row_at(place: &[u8]) -> Option<(Tenant, &str)> {
    let (tenant, rest) = split_tenant(place)?;
    Some((tenant, str::from_utf8(rest.strip_prefix(b"r")?).ok()?))
}

/// The tenants that have rows, besides the default one. It reads one entry for each.
pub(crate) fn tenants(table: &dyn Table) -> Result<Vec<Tenant>> {
    let (mut tenants, mut start) = (Vec::new(), vec![TENANTS]);
    loop {
        let mut found = None;
        table.scan(start..vec![TENANTS + 1], false, 1, &mut |place, _| {
            found = split_tenant(place).map(|parts| parts.0);
            ControlFlow::Break(())
        })?;
        let Some(tenant) = found else { return Ok(tenants) };
        start = in_tenant(&tenant, &[&[PAST_TEXT]]);
        tenants.push(tenant);
    }
}

fn in_tenant(tenant: &Tenant, parts: &[&[u8]]) -> Vec<u8> {
    match tenant.name() {
        Some(name) => [&[TENANTS], name.as_bytes(), &[0], &parts.concat()].concat(),
        None => parts.concat(),
    }
}

fn split_tenant(place: &[u8]) -> Option<(Tenant, &[u8])> {
    let Some(rest) = place.strip_prefix(&[TENANTS]) else {
        return Some((Tenant::default(), place));
    };
    let end = rest.iter().position(|byte| *byte == 0)?;
    Some((Tenant::named(str::from_utf8(&rest[..end]).ok()?), &rest[end + 1..]))
}
