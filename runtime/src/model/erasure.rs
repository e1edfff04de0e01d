//! Erasing a subject's personal data, as domain code and operators see it.

use std::cell::{Cell, RefCell};

use foldhash::HashMap;
use jiff::Timestamp;
use serde::{Deserialize, Serialize};

use super::Text;
use super::tenant::Tenant;

/// The aggregate name of an [`ErasureEvent`]. No aggregate of a context's own can have it.
pub(crate) const ERASURE: &str = "$erasure";

/// A request to erase a subject's personal data. It holds nothing but ids and times.
#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize)]
#[non_exhaustive]
pub struct Erasure {
    /// Names the request, in every context that it reaches.
    pub erasure: String,
    /// The context that the subject belongs to.
    pub context: String,
    /// The subject's tenant, unless that is the default one.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub tenant: Option<String>,
    /// The subject's aggregate type.
    pub aggregate: String,
    /// The subject's id.
    pub id: String,
    /// When it was asked for.
    pub requested: Timestamp,
    /// When this context last went through its log for it, once it holds none of the data.
    #[serde(default)]
    pub finished: Option<Timestamp>,
    /// The subscribing contexts, replicas, SQL views and relays that have yet to follow.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub waiting_for: Vec<String>,
}

/// What a context commits when it has finished an erasure. An effect can take it, to have another
/// system erase the subject too.
#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize)]
#[non_exhaustive]
pub enum ErasureEvent {
    /// The context holds none of the subject's personal data. It may come more than once.
    Erased(Erasure),
}

/// The subjects that are being erased, in the tenant of the event that is being
/// [redacted](crate::Context::redact).
pub struct Erased<'a> {
    subjects: &'a Subjects,
    tenant: &'a Tenant,
    has_matched: Cell<bool>,
    added: RefCell<Vec<(Text, Text)>>,
}

impl<'a> Erased<'a> {
    /// Whether the aggregate `id` of this type is being erased. Name another context's type as
    /// `context.aggregate`. A `true` also says that the event concerns the subject.
    pub fn has(&self, aggregate: &str, id: &str) -> bool {
        let is_erased = self.subjects.has(self.tenant, aggregate, id);
        self.has_matched.update(|before| before || is_erased);
        is_erased
    }

    /// Erases another aggregate along with the subjects, from the next event on. It is for one whose
    /// later events do not say whose they are.
    pub fn add(&self, aggregate: &str, id: &str) {
        self.added.borrow_mut().push((aggregate.into(), id.into()));
    }

    pub(crate) fn into_added(self) -> Vec<(Text, Text)> {
        self.added.into_inner()
    }

    pub(crate) fn new(subjects: &'a Subjects, tenant: &'a Tenant) -> Self {
        Self { subjects, tenant, has_matched: Cell::new(false), added: RefCell::default() }
    }

    pub(crate) fn has_matched(&self) -> bool {
        self.has_matched.get()
    }
}

/// For each id, its tenants and aggregate types.
#[derive(Default)]
pub(crate) struct Subjects(HashMap<Text, Vec<(Tenant, Text)>>);

impl Subjects {
    /// The subjects of `erasures`, as code in `context` names them.
    pub fn of<'a>(erasures: impl IntoIterator<Item = &'a Erasure>, context: &str) -> Self {
        let mut subjects = Self::default();
        erasures.into_iter().for_each(|it| subjects.add(it.tenant(), &it.source(context), &it.id));
        subjects
    }

    pub fn add(&mut self, tenant: Tenant, aggregate: &str, id: &str) {
        if !self.has(&tenant, aggregate, id) {
            self.0.entry(id.into()).or_default().push((tenant, aggregate.into()));
        }
    }

    pub fn has(&self, tenant: &Tenant, aggregate: &str, id: &str) -> bool {
        self.types(tenant, id).any(|it| it == aggregate)
    }

    /// The aggregate types in which `id` is a subject.
    pub fn types(&self, tenant: &Tenant, id: &str) -> impl Iterator<Item = &str> {
        let all = self.0.get(id).into_iter().flatten();
        all.filter(move |it| it.0 == *tenant).map(|it| it.1.as_str())
    }
}

impl Erasure {
    /// The time at which it was finished, in microseconds, or else 0.
    pub(crate) fn round(&self) -> i64 {
        self.finished.map_or(0, |time| time.as_microsecond())
    }

    pub(crate) fn tenant(&self) -> Tenant {
        self.tenant.as_deref().map(Tenant::named).unwrap_or_default()
    }

    /// The subject's aggregate type, as code in `context` names it.
    pub(crate) fn source(&self, context: &str) -> String {
        match self.context == context {
            true => self.aggregate.clone(),
            false => format!("{}.{}", self.context, self.aggregate),
        }
    }
}
