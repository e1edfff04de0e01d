//! A view as the code defines it.

use std::any::{Any, TypeId};
use std::sync::Arc;

use super::rules::ViewRules;
use crate::model::envelope::Envelope;
use crate::model::error::{Result, guarded};
use crate::model::event::Event;
use crate::model::index::IndexPlan;
use crate::model::json;
use crate::model::recorded::Recorded;
use crate::model::rows::{Rows, Written};
use crate::model::selection::Indexes;
use crate::model::table::Table;
use crate::model::tenant::Tenant;
use crate::model::view::View;
use crate::schema::event_type::EventType;
use crate::schema::shape::Shape;
use crate::schema::source::Sources;
use crate::store::memory::MemoryTable;

/// A view and the functions that keep it.
#[derive(Clone)]
pub struct ViewPlan {
    pub name: &'static str,
    pub row: TypeId,
    pub shape: Shape,
    version: u32,
    /// A hash of all that can be known to change the rows. Wiring sets it.
    pub fingerprint: String,
    pub indexes: Indexes,
    pub rules: ViewRules,
    pub(super) new_rows: fn(Arc<dyn Table>) -> Box<dyn AnyRows>,
    projections: Vec<Projection>,
}

#[derive(Clone)]
struct Projection {
    event: EventType,
    sources: Sources,
    apply: Arc<Apply>,
}

type Apply = dyn Fn(&Recorded, &mut dyn Any) -> Result + Send + Sync;

pub(super) trait AnyRows: Any + Send {
    fn enter(&mut self, tenant: &Tenant);
    fn is_full(&self) -> bool;
    fn take_changes(&mut self) -> Result<Written>;
}

impl<V: View> AnyRows for Rows<V> {
    fn enter(&mut self, tenant: &Tenant) {
        self.enter(tenant);
    }

    fn is_full(&self) -> bool {
        self.is_full()
    }

    fn take_changes(&mut self) -> Result<Written> {
        self.take_changes()
    }
}

impl ViewPlan {
    pub fn new<V: View>() -> Self {
        Self {
            name: V::NAME,
            row: TypeId::of::<V>(),
            shape: Shape::of::<V>(),
            version: V::VERSION,
            fingerprint: String::new(),
            indexes: Indexes::of::<V>(),
            rules: ViewRules { is_across_tenants: V::ACROSS_TENANTS, ..ViewRules::default() },
            new_rows: |table| Box::new(Rows::<V>::new(table)),
            projections: Vec::new(),
        }
    }

    pub fn add<E: Event, V: View>(
        &mut self,
        project: impl Fn(&Envelope<E>, &mut Rows<V>) -> Result + Send + Sync + 'static,
    ) {
        let apply = Arc::new(move |event: &Recorded, rows: &mut dyn Any| {
            let rows = rows.downcast_mut().expect("a view's projections share its row type");
            project(&event.open()?, rows)
        });
        self.projections.push(Projection {
            event: EventType::of::<E>(),
            sources: Sources::default(),
            apply,
        });
    }

    pub fn wire(&mut self, sources: &Sources) -> Result {
        for projection in &mut self.projections {
            projection.sources =
                sources.of(projection.event, &format!("the view `{}`", self.name))?;
        }
        let sources = self.sources().0.into_iter().map(|source| {
            let upcast = Vec::from_iter(source.upcasters.iter().map(|one| (one.kind, one.version)));
            (source.name(), source.is_contract.then_some(source.types), upcast)
        });
        let mut inputs = json::write(&(
            self.version,
            &self.shape,
            self.index_labels(),
            Vec::from_iter(sources),
        ))?;
        if self.rules.is_across_tenants {
            inputs.push_str("across tenants");
        }
        self.fingerprint = format!("{:016x}", xxhash_rust::xxh3::xxh3_64(inputs.as_bytes()));
        Ok(())
    }

    pub fn index_labels(&self) -> Vec<String> {
        self.indexes.all.iter().map(IndexPlan::label).collect()
    }

    pub fn sources(&self) -> Sources {
        Sources::joined(self.projections.iter().map(|projection| &projection.sources))
    }

    /// The rows that some events make of an empty view, as the default tenant's.
    pub fn fold(&self, events: impl Iterator<Item = Result<Recorded>>) -> Result<MemoryTable> {
        let (mut rows, table) =
            ((self.new_rows)(Arc::new(MemoryTable::default())), MemoryTable::default());
        events.into_iter().try_for_each(|event| self.apply(&event?, &mut *rows))?;
        table.apply(rows.take_changes()?.changes);
        Ok(table)
    }

    pub(super) fn apply(&self, stored: &Recorded, rows: &mut dyn AnyRows) -> Result {
        let applied = self.projections.iter().try_for_each(|projection| {
            projection
                .sources
                .read(stored, |event| guarded(|| (projection.apply)(event, rows)).flatten())
        });
        applied.map_err(|error| if error.is_transient() { error } else { stored.blame(&error) })
    }
}
