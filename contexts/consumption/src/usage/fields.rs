//! The named values in a record, which meters read.

use std::fmt;

use bailiwick::Rejection;
use icu_normalizer::ComposingNormalizerBorrowed;
use serde::de::{self, MapAccess, Visitor};
use serde::{Deserialize, Deserializer, Serialize, Serializer};
use serde_json::value::RawValue;

use super::{RECORD_BYTES, Text, malformed, quoted, too_large};

/// An object that is nested deeper, or has a longer name, stays JSON text.
const DEEPEST: usize = 8;
const LONGEST_PREFIX: usize = 200;

/// Values as text, in order of name. One that is empty, or has no name, is left out.
#[derive(Debug, Clone, Default, PartialEq)]
pub struct Fields(Vec<(Text, Text)>);

/// A name as it is compared: case and surrounding spaces do not count.
pub fn field_name(name: &str) -> Text {
    let mut name = plain(name);
    name.make_ascii_lowercase();
    if name.is_ascii() { name } else { name.to_lowercase() }
}

/// Text without surrounding spaces, and with one spelling for each accented letter.
fn plain(text: &str) -> Text {
    match text.trim() {
        text if text.is_ascii() => text.into(),
        text => ComposingNormalizerBorrowed::new_nfc().normalize(text).into(),
    }
}

impl Fields {
    /// It is an error if two have the same name.
    pub fn new<N: AsRef<str>, V: AsRef<str>>(
        pairs: impl IntoIterator<Item = (N, V)>,
    ) -> Result<Self, Rejection> {
        let tidy = |(name, value): (N, V)| (field_name(name.as_ref()), plain(value.as_ref()));
        let mut pairs: Vec<_> = pairs.into_iter().map(tidy).collect();
        pairs.retain(|(name, value)| !name.is_empty() && !value.is_empty());
        pairs.sort_unstable();
        match pairs.windows(2).find(|two| two[0].0 == two[1].0) {
            Some(two) => Err(malformed(format!("two fields are named {}", quoted(&two[0].0)))),
            None => Ok(Self(pairs)),
        }
    }

    /// The members of a JSON object. Those of a nested one get names such as `usage.tokens`, and
    /// numbers keep every digit.
    pub fn from_json(json: &str) -> Result<Self, Rejection> {
        if json.len() > RECORD_BYTES {
            return Err(too_large());
        }
        let mut pairs = Vec::new();
        flatten("", json, DEEPEST, &mut pairs)
            .map_err(|error| malformed(format!("expected a JSON object: {error}")))?;
        Self::new(pairs)
    }

    /// The value under `name`, which must come from [`field_name`].
    pub fn get(&self, name: &str) -> Option<&str> {
        self.iter().find(|(own, _)| *own == name).map(|(_, value)| value)
    }

    pub fn iter(&self) -> impl Iterator<Item = (&str, &str)> {
        self.0.iter().map(|(name, value)| (name.as_str(), value.as_str()))
    }

    pub(crate) fn remove(&mut self, name: &str) -> Option<Text> {
        let place = self.0.iter().position(|(own, _)| own == name)?;
        Some(self.0.remove(place).1)
    }

    pub(crate) fn values_mut(&mut self) -> impl Iterator<Item = (&str, &mut Text)> {
        self.0.iter_mut().map(|(name, value)| (name.as_str(), value))
    }

    pub(crate) fn only(&self, wanted: impl Fn(&str) -> bool) -> Self {
        Self(self.0.iter().filter(|(name, _)| wanted(name)).cloned().collect())
    }
}

fn flatten(
    prefix: &str,
    object: &str,
    depth: usize,
    pairs: &mut Vec<(Text, Text)>,
) -> serde_json::Result<()> {
    let Members::<&RawValue>(members) = serde_json::from_str(object)?;
    for (name, value) in members {
        let (name, json) = (Text::from(prefix) + &name, value.get());
        match json.bytes().next() {
            Some(b'{') if depth > 0 && name.len() <= LONGEST_PREFIX => {
                flatten(&(name + "."), json, depth - 1, pairs)?
            }
            Some(b'"') => pairs.push((name, serde_json::from_str(json)?)),
            Some(b'n') => {}
            _ => pairs.push((name, json.into())),
        }
    }
    Ok(())
}

impl Serialize for Fields {
    fn serialize<S: Serializer>(&self, out: S) -> Result<S::Ok, S::Error> {
        out.collect_map(self.iter())
    }
}

impl<'de> Deserialize<'de> for Fields {
    fn deserialize<D: Deserializer<'de>>(input: D) -> Result<Self, D::Error> {
        let Members::<Text>(members) = Members::deserialize(input)?;
        Self::new(members).map_err(|refusal| de::Error::custom(refusal.message))
    }
}

/// An object's members. A map would hide a repeated name.
struct Members<V>(Vec<(Text, V)>);

impl<'de, V: Deserialize<'de>> Deserialize<'de> for Members<V> {
    fn deserialize<D: Deserializer<'de>>(input: D) -> Result<Self, D::Error> {
        input.deserialize_map(Self(Vec::new()))
    }
}

impl<'de, V: Deserialize<'de>> Visitor<'de> for Members<V> {
    type Value = Self;

    fn expecting(&self, out: &mut fmt::Formatter) -> fmt::Result {
        out.write_str("an object")
    }

    fn visit_map<A: MapAccess<'de>>(mut self, mut map: A) -> Result<Self, A::Error> {
        while let Some(member) = map.next_entry()? {
            self.0.push(member);
        }
        Ok(self)
    }
}
