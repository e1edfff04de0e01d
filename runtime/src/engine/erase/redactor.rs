//! Runs a context's function that takes personal data out of an event.

use std::sync::Arc;

use crate::model::envelope::Envelope;
use crate::model::erasure::Erased;
use crate::model::error::{Error, Result, guarded};
use crate::model::event::Event;
use crate::model::payload::Payload;
use crate::model::recorded::Recorded;
use crate::schema::event_type::EventType;
use crate::schema::source::Sources;

#[derive(Clone)]
pub struct Redactor {
    event: EventType,
    sources: Sources,
    apply: Arc<Apply>,
}

/// Gives an event before and after, unless it concerns no subject.
type Apply = dyn Fn(&Recorded, &Erased) -> Result<Option<[Payload; 2]>> + Send + Sync;

impl Redactor {
    pub fn new<E: Event>(
        redact: impl Fn(&mut Envelope<E>, &Erased) + Send + Sync + 'static,
    ) -> Self {
        let apply = move |event: &Recorded, erased: &Erased| {
            let mut opened = event.open()?;
            redact(&mut opened, erased);
            if !erased.has_matched() {
                return Ok(None);
            }
            let after = event.payload.replaced_by(&opened.data)?;
            Ok(Some([event.payload.replaced_by(&event.payload.decode::<E>()?)?, after]))
        };
        Self { event: EventType::of::<E>(), sources: Sources::default(), apply: Arc::new(apply) }
    }

    pub fn wire(&mut self, sources: &Sources) -> Result {
        self.sources = sources.of(self.event, "a redaction")?;
        if self.sources.0.iter().any(|it| it.is_contract && it.context.is_none()) {
            let name = self.event.name;
            return Err(Error::Setup(format!(
                "a redaction takes `{name}`, which may lack fields; give it the aggregate's own enum"
            )));
        }
        Ok(())
    }

    pub fn reads(&self, origin: Option<&str>, aggregate: &str) -> bool {
        self.sources.0.iter().any(|it| (it.context, it.aggregate) == (origin, aggregate))
    }

    /// What to store in the place of `stored`, if it concerns a subject. That is the event as
    /// today's type writes it, so that no field is left which the function could not see.
    pub fn redact(&self, stored: &Recorded, erased: &Erased) -> Result<Option<Payload>> {
        let mut sources = self.sources.0.iter();
        let Some(source) = sources.find(|it| it.holds(stored) && it.may_take(&stored.payload))
        else {
            return Ok(None);
        };
        let is_upcast = stored.type_version() != source.version_of(stored.kind());
        let (mut parts, mut is_changed) = (Vec::new(), false);
        source.each(stored, |event| {
            let redacted = match source.takes(event.kind()) {
                true => guarded(|| (self.apply)(event, erased)).flatten()?,
                false => None,
            };
            // The fields that a contract does not name are its upstream's to redact.
            let redacted =
                redacted.filter(|[before, after]| !source.is_contract || before != after);
            is_changed |= redacted.is_some();
            let after = redacted.map(|[_, after]| after);
            parts.extend(after.or_else(|| is_upcast.then(|| event.payload.clone())));
            Ok(())
        })?;
        if !is_upcast {
            return Ok(parts.pop());
        }
        // The function never sees an event that an upcaster drops.
        is_changed |= parts.is_empty() && erased.has(&source.name(), stored.id());
        Ok(is_changed.then(|| stored.payload.holding(&parts)))
    }
}
