//! Reads JSON Lines, as editors and shells save them.

use std::io::{BufRead, BufReader, Read};

use encoding_rs_io::DecodeReaderBytesBuilder;

use crate::model::error::{Error, Result};
use crate::model::limits::LINE_BYTES;

/// The lines that are not blank, with their numbers. They end at one that cannot be read to its end.
pub(crate) fn lines(input: impl Read) -> impl Iterator<Item = (u64, Result<String>)> {
    let decoded = DecodeReaderBytesBuilder::new().utf8_passthru(true).strip_bom(true).build(input);
    let mut input = Some(BufReader::with_capacity(1 << 18, decoded));
    let next = move || {
        let mut line = Vec::new();
        let cause = match input.as_mut()?.take(LINE_BYTES as u64).read_until(b'\n', &mut line) {
            Ok(0) => return None,
            Ok(LINE_BYTES) => format!("it is longer than the limit of {LINE_BYTES} bytes"),
            Ok(_) => {
                return Some(
                    String::from_utf8(line)
                        .map_err(|_| Error::failed("it is not UTF-8; save the file as that")),
                );
            }
            Err(error) => format!("it cannot be read: {error}"),
        };
        input = None;
        Some(Err(Error::failed(cause)))
    };
    (1..)
        .zip(std::iter::from_fn(next))
        .filter(|(_, line)| !line.as_ref().is_ok_and(|it| it.trim_ascii().is_empty()))
}
