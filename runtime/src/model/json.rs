//! JSON in and out, with errors that say where.

use serde::{Deserialize, Serialize};

use super::error::{Error, Result};

/// The levels of nesting that serde_json reads.
const DEEPEST: usize = 127;

/// Parses a caller's input; an error names the field at fault. An unknown field is an error,
/// because it is most likely a misspelt one that matters.
pub(crate) fn parse<'a, T: Deserialize<'a>>(json: &'a [u8]) -> Result<T> {
    let (mut input, mut unknown) = (serde_json::Deserializer::from_slice(json), None);
    let parsed = serde_ignored::deserialize(&mut input, |path| {
        unknown.get_or_insert_with(|| path.to_string().replace("?.", ""));
    });
    if let Some(field) = unknown {
        return Err(Error::invalid(field, "there is no such field"));
    }
    parsed.and_then(|value| input.end().map(|()| value)).map_err(|error| {
        // Tracking the path is slow, so only a failure pays for it.
        let mut again = serde_json::Deserializer::from_slice(json);
        match serde_path_to_error::deserialize::<_, T>(&mut again) {
            Err(traced) if traced.path().iter().len() > 0 => {
                Error::invalid(traced.path().to_string(), error)
            }
            _ => Error::invalid("body", error),
        }
    })
}

/// Reads JSON that the runtime stored for domain code.
pub(crate) fn read<'a, T: Deserialize<'a>>(json: &'a [u8]) -> Result<T> {
    serde_json::from_slice(json)
        .map_err(|error| Error::failed(format!("cannot read a {}: {error}", short_name::<T>())))
}

pub(crate) fn write<T: Serialize + ?Sized>(value: &T) -> Result<String> {
    serde_json::to_string(value)
        .map_err(|error| Error::failed(format!("cannot write a {}: {error}", short_name::<T>())))
}

/// Writes `value`, provided that it can be read back. A float that is not finite becomes `null`, so
/// only JSON that has one, or that may be too deep, pays for the check.
pub(crate) fn write_readably<T: Serialize + for<'a> Deserialize<'a>>(value: &T) -> Result<String> {
    let json = write(value)?;
    let is_suspect = json.contains("null") || json.matches(['[', '{']).nth(DEEPEST).is_some();
    match is_suspect && serde_json::from_str::<T>(&json).is_err() {
        true => Err(unfaithful::<T>()),
        false => Ok(json),
    }
}

/// Writes `value`, provided that it reads back the same: NaN and skipped fields do not.
pub(crate) fn write_faithfully<T>(value: &T) -> Result<String>
where
    T: Serialize + for<'a> Deserialize<'a> + PartialEq,
{
    let json = write(value)?;
    match serde_json::from_str::<T>(&json) {
        Ok(back) if back == *value => Ok(json),
        _ => Err(unfaithful::<T>()),
    }
}

fn unfaithful<T>() -> Error {
    Error::failed(format!(
        "a {} would not read back from JSON as written; look for NaN, infinity, \
         a skipped field or nesting deeper than {DEEPEST}",
        short_name::<T>()
    ))
}

/// A type's name without its module path.
pub(crate) fn short_name<T: ?Sized>() -> &'static str {
    let full = std::any::type_name::<T>();
    let before_generics = full.split('<').next().unwrap_or(full);
    &full[before_generics.rfind("::").map_or(0, |at| at + 2)..]
}
