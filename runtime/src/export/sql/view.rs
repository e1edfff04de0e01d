use std::any::TypeId;
use std::sync::Arc;

use super::sink::SqlSink;
use super::statements::{Project, Sql};
use crate::engine::status::SubscriberKind;
use crate::engine::subscribe::sink::SinkPlan;
use crate::engine::wiring::{Context, function_id};
use crate::model::envelope::Envelope;
use crate::model::error::{Error, Result};
use crate::model::event::Event;
use crate::schema::event_type::EventType;
use crate::store::postgres::Address;

/// Tables in a PostgreSQL database that follow the log. Each event changes them exactly once,
/// because its statements and the view's checkpoint are committed together.
#[must_use]
pub struct SqlView {
    name: &'static str,
    address: Result<Address>,
    script: &'static str,
    events: Vec<EventType>,
    projections: Vec<Project>,
    functions: Vec<Option<TypeId>>,
    is_across_tenants: bool,
}

impl SqlView {
    /// A view in the database at `url`, whose tables `script` drops, if they exist, and creates.
    /// The script runs at first, at each rebuild, and whenever its text has changed.
    pub fn new(name: &'static str, url: &str, script: &'static str) -> Self {
        let (events, projections, functions, is_across_tenants) = Default::default();
        Self {
            name,
            address: Address::parse(url).map(|address| address.primary()),
            script,
            events,
            projections,
            functions,
            is_across_tenants,
        }
    }

    /// Says that its tables keep tenants apart, by [`Envelope::tenant`], or are meant to mix them.
    /// Without this it stops at the first event of a tenant, whose id may be another tenant's too.
    pub fn across_tenants(self) -> Self {
        Self { is_across_tenants: true, ..self }
    }

    /// Adds a pure function from events `E` to statements.
    pub fn projection<E: Event>(
        mut self,
        project: impl Fn(&Envelope<E>, &mut Sql) -> Result + Send + Sync + 'static,
    ) -> Self {
        self.functions.push(function_id(&project));
        self.events.push(EventType::of::<E>());
        self.projections.push(Arc::new(move |event, sql| project(&event.open()?, sql)));
        self
    }
}

impl Context {
    /// Adds a view that is kept in SQL tables. It works with any kind of store.
    pub fn sql_view(mut self, view: SqlView) -> Self {
        let SqlView {
            name,
            address,
            script,
            events,
            mut projections,
            functions,
            is_across_tenants,
        } = view;
        if !is_across_tenants {
            projections = projections.into_iter().map(without_tenants).collect();
        }
        functions.into_iter().for_each(|function| self.take_projection(name, function));
        let address = match address {
            Ok(address) => address,
            Err(error) => {
                self.mistake(format!("the view `{name}`: {error}"));
                return self;
            }
        };
        self.sink(SinkPlan {
            name,
            kind: SubscriberKind::Projection,
            events,
            fingerprint: script.into(),
            sink: Box::new(move |wiring| {
                Box::new(SqlSink::new(name, address.clone(), script, projections.clone(), wiring))
            }),
        })
    }
}

fn without_tenants(project: Project) -> Project {
    let advice = "the event is a tenant's; store `event.tenant()` in the view's tables, and add \
                  `.across_tenants()`";
    Arc::new(move |event, sql| match event.tenant() {
        Some(_) => Err(Error::failed(advice)),
        None => project(event, sql),
    })
}
