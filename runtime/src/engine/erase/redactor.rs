//! Runs a context's function that takes personal data out of an event.

use serde_json::Value;

use crate::model::envelope::Envelope;
use crate::model::erasure::Erased;
use crate::model::error::{Error, Result, guarded};
use crate::model::event::Event;
use crate::model::json;
use crate::model::payload::Payload;
use crate::model::recorded::Recorded;
use crate::schema::event_type::EventType;
use crate::schema::source::Sources;

/// What a context says is personal.
#[derive(Default)]
pub struct Redactors {
    pub(super) all: Vec<Redactor>,
    /// The aggregate types whose ids are those of users.
    pub user_types: Vec<&'static str>,
}

impl Redactors {
    pub fn add<E: Event>(
        &mut self,
        redact: impl Fn(&mut Envelope<E>, &Erased) + Send + Sync + 'static,
    ) {
        self.all.push(Redactor::new(redact));
    }

    pub fn is_empty(&self) -> bool {
        self.all.is_empty()
    }

    pub fn wire(&mut self, sources: &Sources) -> Result {
        self.all.iter_mut().try_for_each(|redactor| redactor.wire(sources))
    }
}

pub(super) struct Redactor {
    event: EventType,
    sources: Sources,
    apply: Box<Apply>,
}

/// Gives an event before and after, unless it concerns no subject.
type Apply = dyn Fn(&Recorded, &Erased) -> Result<Option<[Payload; 2]>> + Send + Sync;

impl Redactor {
    fn new<E: Event>(redact: impl Fn(&mut Envelope<E>, &Erased) + Send + Sync + 'static) -> Self {
        let apply = move |event: &Recorded, erased: &Erased| {
            let mut opened = event.open()?;
            redact(&mut opened, erased);
            if !erased.has_matched() {
                return Ok(None);
            }
            let after = event.payload.replaced_by(&opened.data)?;
            Ok(Some([event.payload.replaced_by(&event.payload.decode::<E>()?)?, after]))
        };
        Self { event: EventType::of::<E>(), sources: Sources::default(), apply: Box::new(apply) }
    }

    fn wire(&mut self, sources: &Sources) -> Result {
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

    /// What to store in the place of `stored`, if it concerns a subject. An aggregate's own event
    /// is as today's type writes it, so that no field is left which the function could not see.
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
            let after = match redacted {
                Some([before, after]) if source.is_contract => {
                    patched(&event.payload, &before, &after)?
                }
                redacted => redacted.map(|[_, after]| after),
            };
            is_changed |= after.is_some();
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

/// A copy with the changes from `before` to `after`, if there are any. It keeps the fields that the
/// contract does not name, which another contract may need.
fn patched(copy: &Payload, before: &Payload, after: &Payload) -> Result<Option<Payload>> {
    if before == after {
        return Ok(None);
    }
    let [mut data, before, after] =
        [copy, before, after].map(|it| serde_json::from_str(it.data()).unwrap_or_default());
    patch(&mut data, &before, &after);
    let mut patched = Payload::from_parts(copy.kind(), copy.type_version, &json::write(&data)?);
    patched.part = copy.part;
    Ok(Some(patched))
}

fn patch(value: &mut Value, before: &Value, after: &Value) {
    match (value, before, after) {
        _ if before == after => {}
        (Value::Object(fields), Value::Object(before), Value::Object(after)) => {
            fields.retain(|name, _| after.contains_key(name) || !before.contains_key(name));
            for (name, new) in after.iter().filter(|(name, new)| before.get(*name) != Some(new)) {
                patch(
                    fields.entry(name).or_insert(Value::Null),
                    before.get(name).unwrap_or_default(),
                    new,
                );
            }
        }
        (Value::Array(items), Value::Array(before), Value::Array(after))
            if items.len() == before.len() && before.len() == after.len() =>
        {
            items
                .iter_mut()
                .zip(before)
                .zip(after)
                .for_each(|((it, old), new)| patch(it, old, new));
        }
        (value, ..) => value.clone_from(after),
    }
}
