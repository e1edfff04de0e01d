use std::collections::BTreeMap;
use std::sync::Arc;

use jiff::Timestamp;
use serde_json::Value;

use super::compare::{assert_same_json, succeed};
use super::envelope_with;
use super::prose::{phrase, tell};
use crate::model::envelope::Envelope;
use crate::model::error::Result;
use crate::model::event::Event;
use crate::model::json;
use crate::model::limits::PAGE_ITEMS;
use crate::model::meta::Meta;
use crate::model::rows::Rows;
use crate::model::scan::Scan;
use crate::model::selection::{Indexes, Selection};
use crate::model::tenant::Tenant;
use crate::model::view::View;
use crate::store::memory::MemoryTable;

/// Starts the specification of the projections that keep view `V`, which is empty.
pub fn projection<V: View>() -> ProjectionSpec<V> {
    let table = Arc::new(MemoryTable::default());
    let rows = Rows::new(table.clone());
    ProjectionSpec {
        table,
        rows,
        now: Timestamp::UNIX_EPOCH,
        meta: Meta::default(),
        position: 0,
        versions: BTreeMap::new(),
    }
}

/// A view under test.
#[must_use = "nothing is checked until `then`"]
pub struct ProjectionSpec<V> {
    pub(super) table: Arc<MemoryTable>,
    rows: Rows<V>,
    now: Timestamp,
    meta: Meta,
    position: u64,
    versions: BTreeMap<(&'static str, String), u64>,
}

impl<V: View> ProjectionSpec<V> {
    /// Puts rows in the view.
    #[track_caller]
    pub fn given<'a>(mut self, rows: impl IntoIterator<Item = (&'a str, V)>) -> Self {
        let added = rows.into_iter().try_for_each(|(key, row)| self.rows.add(key, row));
        self.store(added)
    }

    /// Sets the time of the events that follow.
    pub fn at(self, now: Timestamp) -> Self {
        Self { now, ..self }
    }

    /// Adds metadata to the events that follow.
    pub fn meta(mut self, name: &str, value: &str) -> Self {
        self.meta.set(name, value);
        self
    }

    /// Runs `project` on `events`, which happened to the aggregate `id`.
    #[track_caller]
    pub fn when<E: Event>(
        mut self,
        project: impl Fn(&Envelope<E>, &mut Rows<V>) -> Result,
        id: &str,
        events: impl IntoIterator<Item = E>,
    ) -> Self {
        let version = self.versions.entry((json::short_name::<E>(), id.into())).or_default();
        let projected = events.into_iter().try_for_each(|event| {
            tell("When", [format!("{id:?} has {}", phrase(&event))], "");
            let mut event = envelope_with(id, self.now, &self.meta, event);
            (*version, self.position) = (*version + 1, self.position + 1);
            (event.version, event.event_id.position) = (*version, self.position);
            project(&event, &mut self.rows)
        });
        self.store(projected)
    }

    /// Expects exactly these rows, in order of key.
    #[track_caller]
    pub fn then<'a>(self, rows: impl IntoIterator<Item = (&'a str, V)>) {
        self.then_scan(Scan::all().limit(PAGE_ITEMS), rows);
    }

    /// Expects `scan` to find exactly these rows, in this order.
    #[track_caller]
    pub fn then_scan<'a>(self, scan: Scan, rows: impl IntoIterator<Item = (&'a str, V)>) {
        let indexes = Indexes::of::<V>();
        let selection = Selection::new(&scan, &Tenant::default(), &indexes, None);
        let page = succeed("the scan", selection.and_then(|it| it.page(&*self.table)));
        let found = page
            .items
            .into_iter()
            .map(|item| Ok((item.key, json::read::<Value>(item.value.get().as_bytes())?)));
        let found: Vec<_> = succeed("reading rows", found.collect());
        assert_same_json("rows", &Vec::from_iter(rows), &found);
        let rows =
            found.iter().map(|(key, row)| format!("{} has {key:?} {}", V::NAME, phrase(row)));
        tell("Then", rows, "there is no row");
    }

    #[track_caller]
    fn store(mut self, projected: Result) -> Self {
        self.table.apply(
            succeed("the projection", projected.and_then(|()| self.rows.take_changes())).changes,
        );
        self
    }
}
