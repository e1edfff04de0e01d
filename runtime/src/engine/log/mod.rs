//! The log as actors use it. They read through a [`LogReader`], and write through the [`Committer`].

mod clock;
mod committer;
mod cursor;
pub(crate) mod erasures;
mod precondition;
mod reader;

pub(crate) use clock::{Clock, StoredClock};
pub(crate) use committer::{Committer, Submission};
pub(crate) use cursor::Cursor;
pub(crate) use precondition::{Precondition, Preconditions, Refusal};
pub(crate) use reader::LogReader;
