//! Sizes past which input is refused. Writers and readers take them from here, so that whatever is
//! stored can be read again.

use super::error::{Error, Result};

/// Bytes in an aggregate's id or an idempotency key.
pub const ID_BYTES: usize = 512;
/// Bytes in a tenant's name.
pub const TENANT_BYTES: usize = 128;
/// Entries in a command's metadata.
pub const META_ENTRIES: usize = 32;
/// Bytes in the names and values of a command's metadata.
pub const META_BYTES: usize = 4 << 10;
/// Other aggregates and unique values that one command may involve.
pub const INVOLVED_AGGREGATES: usize = 1000;
/// Entries that one row may have in one index.
pub const INDEX_ENTRIES: usize = 100_000;
/// Entries that one read may look at and leave out, because of a rule or a further condition.
pub const FILTERED_ENTRIES: usize = 100_000;
/// Bytes in a view's key or an index value.
pub const VIEW_KEY_BYTES: usize = 2048;
/// Bytes of JSON in one event.
pub const EVENT_BYTES: usize = 4 << 20;
/// Bytes in a line of a file that is imported.
pub const LINE_BYTES: usize = 2 * EVENT_BYTES;
/// Bytes in the events, notes, reply and claims of one command.
pub const DECISION_BYTES: usize = 16 << 20;
/// Bytes of JSON in a view's row or a process's cursor. A row has room for several of the largest
/// events, because a view stops at a row that is too large.
pub const ROW_BYTES: usize = 4 * EVENT_BYTES;
/// Bytes in the message of a rejection or an error. A longer one is cut, not refused.
pub const MESSAGE_BYTES: usize = 16 << 10;
/// Bytes in the body of an HTTP request.
pub const BODY_BYTES: usize = 16 << 20;
/// Commands in one HTTP batch.
pub const BATCH_COMMANDS: usize = 10_000;
/// Rows or events in one page.
pub const PAGE_ITEMS: usize = 10_000;
/// Bytes after which a page ends early.
pub const PAGE_BYTES: usize = 4 << 20;
/// Workflow and effect steps that may follow from one command, one after another.
pub const CAUSE_DEPTH: u32 = 500;
/// Commands that one workflow or effect may send in answer to what it caused itself, within all
/// that follows from one command.
pub const CYCLE_COMMANDS: u64 = 100_000;

/// A write to the log takes no more records once it has this many bytes.
pub(crate) const GROUP_BYTES: usize = 8 << 20;
/// No store takes a larger record. It is far above what a command may commit, because backups made
/// by 0.1.0 can hold a rejection of any length.
pub(crate) const RECORD_BYTES: usize = 512 << 20;

/// `text`, or as much of it as fits in [`MESSAGE_BYTES`] with an ellipsis.
pub(crate) fn cut(text: String) -> String {
    match text.len() > MESSAGE_BYTES {
        true => format!("{}…", &text[..text.floor_char_boundary(MESSAGE_BYTES - '…'.len_utf8())]),
        false => text,
    }
}

pub(crate) fn check_text(field: &str, text: &str, limit: usize) -> Result {
    match text.len() {
        0 => Err(Error::invalid(field, "must not be empty")),
        bytes if bytes > limit => {
            Err(Error::invalid(field, format!("has {bytes} bytes; the limit is {limit}")))
        }
        _ => Ok(()),
    }
}

pub(crate) fn check_size(what: &str, bytes: usize, limit: usize) -> Result {
    if bytes > limit {
        return Err(Error::TooLarge(format!("{what} has {bytes} bytes; the limit is {limit}")));
    }
    Ok(())
}

pub(crate) fn check_page(limit: usize) -> Result {
    if !(1..=PAGE_ITEMS).contains(&limit) {
        return Err(Error::invalid("limit", format!("must be from 1 to {PAGE_ITEMS}")));
    }
    Ok(())
}
