//! Reads old versions of events as the code has them now.  What is stored stays as it is.

use serde::de::DeserializeOwned;

use super::event_type::EventType;
use crate::model::error::{Result, guarded};
use crate::model::event::Event;
use crate::model::json;
use crate::model::payload::Payload;
use crate::schema::shape::Shape;

/// Turns one version of one type of event into today's events.
pub(crate) struct Upcaster {
    pub event: EventType,
    pub kind: &'static str,
    pub version: u32,
    pub reads: fn() -> Shape,
    run: Box<Run>,
}

type Run = dyn Fn(&str) -> Result<Vec<Payload>> + Send + Sync;

impl Upcaster {
    pub fn new<Old: DeserializeOwned + 'static, Now: IntoIterator<Item: Event>>(
        kind: &'static str,
        version: u32,
        upcast: impl Fn(Old) -> Now + Send + Sync + 'static,
    ) -> Self {
        let run = Box::new(move |data: &str| {
            let events = upcast(json::read(data.as_bytes())?).into_iter();
            events.map(|event| Payload::encode(&event)).collect()
        });
        Self { event: EventType::of::<Now::Item>(), kind, version, reads: Shape::of::<Old>, run }
    }

    pub fn run(&self, data: &str) -> Result<Vec<Payload>> {
        guarded(|| (self.run)(data)).flatten()
    }
}
