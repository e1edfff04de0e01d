//! Views: folding the log into rows, building them again beside the old ones, and serving them.

mod consumer;
mod counts;
mod generation;
mod journal;
mod live;
mod plan;
mod projector;
mod rules;
mod served;
mod watchers;
mod writes;

pub(crate) use consumer::child;
pub(crate) use generation::Generation;
#[cfg(feature = "cluster")]
pub(crate) use journal::{Changed, JournalCursor};
pub(crate) use live::{LiveView, ViewSource};
pub(crate) use plan::ViewPlan;
pub(crate) use projector::{CHECKPOINT, PAST_ROWS, Projector, checkpoint};
pub(crate) use rules::{CallerRule, ViewRules};
pub(crate) use served::ServedView;
