//! Reads a catalog from TOML.

use std::fs::File;
use std::io::{self, Read};
use std::path::Path;

use bailiwick::{Error, Result};
use encoding_rs_io::DecodeReaderBytesBuilder;
use serde::Deserialize;
use toml::de::{DeTable, DeValue, Deserializer};

use super::Catalog;

const MOST_BYTES: u64 = 64 << 20;

impl Catalog {
    /// Reads and checks a file in UTF-8, or in UTF-16 with a byte-order mark.
    pub fn read(path: impl AsRef<Path>) -> Result<Self> {
        let in_file = |cause: String| Error::invalid(path.as_ref().display().to_string(), cause);
        let text = read_text(path.as_ref()).map_err(|error| match error.kind() {
            io::ErrorKind::InvalidData => in_file("is not Unicode text; save it as UTF-8".into()),
            _ => in_file(error.to_string()),
        })?;
        Self::parse(&text).map_err(|error| in_file(error.to_string()))
    }

    /// Parses and checks a catalog.
    pub fn parse(text: &str) -> Result<Self> {
        let mut table = DeTable::parse(text).map_err(|error| locate(text, error))?;
        table.get_mut().iter_mut().for_each(|(_, value)| quote(value.get_mut()));
        let catalog = Self::deserialize(Deserializer::from(table));
        let catalog = catalog.map_err(|error| locate(text, error))?;
        catalog.check()?;
        Ok(catalog)
    }
}

fn read_text(path: &Path) -> io::Result<String> {
    let mut file = File::open(path)?.take(MOST_BYTES + 1);
    let mut text = String::new();
    let mut decoder = DecodeReaderBytesBuilder::new();
    decoder.utf8_passthru(true).strip_bom(true).build(&mut file).read_to_string(&mut text)?;
    match file.limit() {
        0 => Err(io::Error::other(format!("is over the limit of {MOST_BYTES} bytes"))),
        _ => Ok(text),
    }
}

/// Turns bare numbers and dates into the text that spells them, so that none becomes a float.
fn quote(value: &mut DeValue) {
    let text = match value {
        DeValue::Integer(integer) => integer.to_string(),
        DeValue::Float(float) => float.to_string(),
        DeValue::Datetime(day) => day.to_string(),
        DeValue::Array(items) => return items.iter_mut().for_each(|item| quote(item.get_mut())),
        DeValue::Table(keys) => return keys.iter_mut().for_each(|(_, it)| quote(it.get_mut())),
        DeValue::String(_) | DeValue::Boolean(_) => return,
    };
    *value = DeValue::String(text.into());
}

fn locate(text: &str, mut error: toml::de::Error) -> Error {
    let offset = error.span().map_or(0, |span| span.start);
    let line = 1 + text.bytes().take(offset).filter(|byte| *byte == b'\n').count();
    // Without its input, the error names the key and does not quote a line that may be huge.
    error.set_input(None);
    Error::invalid(format!("line {line}"), error.to_string().trim().replace(char::is_control, " "))
}
