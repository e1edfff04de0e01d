//! Erases personal data, in rounds. A round takes all the erasures that wait. It rewrites the log
//! (`pass.rs`), has all that derives from the log built again, and deletes the rest (`eraser.rs`).
//! Each step can be done twice, so after a crash the round starts over.

mod consumer;
mod copies;
mod eraser;
mod pass;
mod redactor;

pub(crate) use consumer::child;
pub(crate) use eraser::Eraser;
pub(crate) use pass::Pass;
pub(crate) use redactor::Redactors;
