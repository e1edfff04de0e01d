use std::fmt::{self, Debug, Display};
use std::str::FromStr;

use serde::de::{self, DeserializeOwned, Visitor};
use serde::{Deserialize, Deserializer, Serialize, Serializer};

use super::Text;
use super::error::{Error, Result};
use super::json::short_name;

/// An enum that derives `Debug`, `PartialEq`, `Serialize` and `Deserialize`, with serde's default
/// tagging. Each variant's name is stored as the event's type.
pub trait Event: PartialEq + Debug + Serialize + DeserializeOwned + Send + Sync + 'static {}

impl<E: PartialEq + Debug + Serialize + DeserializeOwned + Send + Sync + 'static> Event for E {}

/// Events as a context publishes them. The enum may list just some of an aggregate's events, and
/// just some of their fields; whoever subscribes to it gets only those.
pub trait Contract: Event {
    /// The context that they come from.
    const CONTEXT: &str;
    /// The aggregate, or the process's stream, that they come from.
    const AGGREGATE: &str;
    /// The version of each type that is past its first. See
    /// [`Context::upcast`](crate::Context::upcast).
    const VERSIONS: &[(&str, u32)] = &[];
}

/// An event's identity. It survives a backup and is never reused, as a position can be after a
/// restore.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub struct EventId {
    /// Drawn at random each time the context starts.
    pub(crate) run: u64,
    pub(crate) position: u64,
}

impl Display for EventId {
    fn fmt(&self, out: &mut fmt::Formatter) -> fmt::Result {
        write!(out, "{:016x}-{}", self.run, self.position)
    }
}

impl FromStr for EventId {
    type Err = Error;

    fn from_str(text: &str) -> Result<Self> {
        let parsed = text.split_once('-').and_then(|(run, position)| {
            Some(Self { run: u64::from_str_radix(run, 16).ok()?, position: position.parse().ok()? })
        });
        parsed.ok_or_else(|| Error::invalid("event_id", "must look like 00c0ffee00c0ffee-17"))
    }
}

impl Serialize for EventId {
    fn serialize<S: Serializer>(&self, out: S) -> Result<S::Ok, S::Error> {
        if out.is_human_readable() {
            out.collect_str(self)
        } else {
            (self.run, self.position).serialize(out)
        }
    }
}

impl<'de> Deserialize<'de> for EventId {
    fn deserialize<D: Deserializer<'de>>(input: D) -> Result<Self, D::Error> {
        if input.is_human_readable() {
            Text::deserialize(input)?.parse().map_err(de::Error::custom)
        } else {
            Deserialize::deserialize(input).map(|(run, position)| Self { run, position })
        }
    }
}

/// The event types in enum `E`.
pub(crate) fn types_of<E: Event>() -> Result<&'static [&'static str]> {
    let mut found = None;
    // The spy fails once it has the names.
    _ = E::deserialize(VariantSpy(&mut found));
    let plain = |name: &&str| !name.contains(['"', '\\', ',']) && !name.contains(char::is_control);
    found.filter(|names| names.iter().all(plain)).ok_or_else(|| {
        Error::Setup(format!(
            "events must be an enum with serde's default tagging and plain variant names, \
             and `{}` is not",
            short_name::<E>()
        ))
    })
}

/// Notes the variants that a derived `Deserialize` asks for.
struct VariantSpy<'a>(&'a mut Option<&'static [&'static str]>);

impl<'de> Deserializer<'de> for VariantSpy<'_> {
    type Error = de::value::Error;

    fn deserialize_any<V: Visitor<'de>>(self, _: V) -> Result<V::Value, Self::Error> {
        Err(de::Error::custom("no data"))
    }

    fn deserialize_enum<V: Visitor<'de>>(
        self,
        _: &'static str,
        variants: &'static [&'static str],
        visitor: V,
    ) -> Result<V::Value, Self::Error> {
        *self.0 = Some(variants);
        self.deserialize_any(visitor)
    }

    serde::forward_to_deserialize_any! {
        bool i8 i16 i32 i64 i128 u8 u16 u32 u64 u128 f32 f64 char str string bytes byte_buf option
        unit unit_struct newtype_struct seq tuple tuple_struct map struct identifier ignored_any
    }
}
