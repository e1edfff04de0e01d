use std::collections::BTreeMap;

use super::error::{Error, Result};

/// Whether `name` can name a context, a block or an index.
pub(crate) fn is_a_name(name: &str) -> bool {
    let allowed = |byte: u8| byte.is_ascii_alphanumeric() || b"-_".contains(&byte);
    (1..=64).contains(&name.len()) && name.bytes().all(allowed)
}

/// The entry of `all` with this `name`, or an error that lists the names that there are.
pub(crate) fn named<'a, T>(
    all: &'a BTreeMap<&'static str, T>,
    what: &str,
    name: &str,
) -> Result<&'a T> {
    all.get(name).ok_or_else(|| {
        let known: Vec<_> = all.keys().collect();
        Error::NotFound(format!("there is no {what} {name:?}; this context has {known:?}"))
    })
}

/// Whether `names` has `name`, for checks at compile time.
pub(crate) const fn has_name(names: &[&str], name: &str) -> bool {
    match names {
        [] => false,
        [first, rest @ ..] => is_same(first.as_bytes(), name.as_bytes()) || has_name(rest, name),
    }
}

pub(crate) const fn is_same(one: &[u8], other: &[u8]) -> bool {
    match (one, other) {
        ([first, one @ ..], [second, other @ ..]) => *first == *second && is_same(one, other),
        _ => one.is_empty() && other.is_empty(),
    }
}
