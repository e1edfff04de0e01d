use std::fmt::{self, Display};
use std::str::FromStr;

use serde::{Deserialize, Serialize};
use tracing::{Instrument, Span};
use xxhash_rust::xxh3::xxh3_64_with_seed;

use super::error::{Error, Result};
use super::event::EventId;

tokio::task_local! {
    static CURRENT: Option<Trace>;
}

/// A place in a distributed trace. It parses from and displays as a W3C `traceparent` header.
///
/// A request's trace is stored with the events that it causes, and goes on from them through
/// workflows, effects and other contexts.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize)]
pub struct Trace {
    pub(crate) id: [u8; 16],
    pub(crate) span: [u8; 8],
    pub(crate) sampled: bool,
}

impl Trace {
    /// The trace of the request or event being handled. An effect passes it to what it calls.
    pub fn current() -> Option<Self> {
        CURRENT.try_with(|trace| *trace).ok().flatten()
    }

    /// Runs `work` in this trace: the commands that it sends and the lines that it logs carry it.
    pub fn scope<F: Future>(self, work: F) -> impl Future<Output = F::Output> {
        Self::within(Some(self), work)
    }

    pub(crate) fn within<F: Future>(
        trace: Option<Self>,
        work: F,
    ) -> impl Future<Output = F::Output> {
        // At the highest level, so that no filter takes the id off a line that it lets through.
        let span = |trace: Self| tracing::error_span!("trace", trace_id = %hex::encode(trace.id));
        CURRENT.scope(trace, work.instrument(trace.map_or_else(Span::none, span)))
    }

    /// The span that stands for `event`. Every context computes the same, and draws nothing.
    pub(crate) fn at(self, event: EventId) -> Self {
        let span = xxh3_64_with_seed(&event.position.to_le_bytes(), event.run).max(1);
        Self { span: span.to_be_bytes(), ..self }
    }
}

impl Display for Trace {
    fn fmt(&self, out: &mut fmt::Formatter) -> fmt::Result {
        let (id, span) = (hex::encode(self.id), hex::encode(self.span));
        write!(out, "00-{id}-{span}-0{}", u8::from(self.sampled))
    }
}

impl FromStr for Trace {
    type Err = Error;

    fn from_str(text: &str) -> Result<Self> {
        fn field<const N: usize>(digits: Option<&str>) -> Option<[u8; N]> {
            let (digits, mut bytes) =
                (digits.filter(|it| !it.contains(char::is_uppercase))?, [0; N]);
            hex::decode_to_slice(digits, &mut bytes).ok().map(|()| bytes)
        }
        let parse = || {
            let mut fields = text.split('-');
            let ([version], id) = (field(fields.next())?, field(fields.next())?);
            let (span, [flags]) = (field(fields.next())?, field(fields.next())?);
            // A later version may have more fields.
            let is_known = version != 0xff && (version > 0 || fields.next().is_none());
            let trace = Self { id, span, sampled: flags & 1 == 1 };
            (is_known && id != [0; 16] && span != [0; 8]).then_some(trace)
        };
        parse().ok_or_else(|| Error::invalid("traceparent", "must be as W3C Trace Context has it"))
    }
}
