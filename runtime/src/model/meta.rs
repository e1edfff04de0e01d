//! Metadata: what travels beside a command, into its events and on to whatever they cause.

use std::collections::BTreeMap;
use std::sync::Arc;

use serde::{Deserialize, Deserializer, Serialize, Serializer};

use super::Text;
use super::error::{Error, Result};
use super::limits::{META_BYTES, META_ENTRIES, check_size};
use super::name::is_a_name;

/// The entry that only authentication sets.
pub(crate) const USER: &str = "user";

type Entries = BTreeMap<Text, Text>;

/// Names are in lower case, because they also travel as HTTP headers.
#[derive(Debug, Clone, Default, PartialEq, Eq)]
pub(crate) struct Meta(Option<Arc<Entries>>);

impl Meta {
    pub fn none() -> &'static Self {
        &Self(None)
    }

    pub fn is_empty(&self) -> bool {
        self.0.is_none()
    }

    pub fn get(&self, name: &str) -> Option<&str> {
        self.iter().find(|entry| entry.0.eq_ignore_ascii_case(name)).map(|entry| entry.1)
    }

    pub fn iter(&self) -> impl Iterator<Item = (&str, &str)> {
        self.0.iter().flat_map(|it| it.iter()).map(|(name, value)| (name.as_str(), value.as_str()))
    }

    pub fn set(&mut self, name: &str, value: &str) {
        let entries = Arc::make_mut(self.0.get_or_insert_default());
        entries.insert(Text::from(name).to_ascii_lowercase(), value.into());
    }

    /// These entries, and those of `defaults` that have other names.
    pub fn or(self, defaults: &Self) -> Self {
        if defaults.is_empty() {
            return self;
        }
        let mut all = defaults.clone();
        self.iter().for_each(|(name, value)| all.set(name, value));
        all
    }

    pub fn bytes(&self) -> usize {
        self.iter().map(|(name, value)| name.len() + value.len()).sum()
    }

    pub fn check(&self) -> Result {
        let Some(entries) = &self.0 else { return Ok(()) };
        if !entries.keys().all(|name| is_a_name(name)) {
            return Err(Error::invalid("meta", "a name has 1 to 64 letters, digits, `-` and `_`"));
        } else if entries.len() > META_ENTRIES {
            let count = entries.len();
            let limit = format!("the metadata has {count} entries; the limit is {META_ENTRIES}");
            return Err(Error::TooLarge(limit));
        }
        check_size("the metadata", self.bytes(), META_BYTES)
    }
}

impl Serialize for Meta {
    fn serialize<S: Serializer>(&self, out: S) -> Result<S::Ok, S::Error> {
        self.0.as_deref().unwrap_or(&Entries::new()).serialize(out)
    }
}

impl<'de> Deserialize<'de> for Meta {
    fn deserialize<D: Deserializer<'de>>(input: D) -> Result<Self, D::Error> {
        let mut meta = Self::default();
        Entries::deserialize(input)?.iter().for_each(|(name, value)| meta.set(name, value));
        Ok(meta)
    }
}
