//! Workflows and effects. Both answer events with commands: in order within a stream, at once
//! across streams, with retries and then dead letters.

mod attempt;
mod consumer;
mod cycles;
mod dispatcher;
mod effect;
mod follow_ups;
mod lanes;
pub(crate) mod letters;
mod react;
mod schedule;
pub(crate) mod stored;
mod workflow;

pub(crate) use consumer::ReactionSetup;
pub(crate) use dispatcher::Dispatcher;
pub(crate) use effect::{Effect, EffectSetup};
pub(crate) use follow_ups::Workflows;
pub(crate) use react::React;
pub(crate) use workflow::Workflow;
