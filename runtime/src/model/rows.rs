use std::sync::Arc;

use foldhash::HashMap;

use super::Text;
use super::error::{Error, Result};
use super::json;
use super::limits::{ROW_BYTES, VIEW_KEY_BYTES, check_size, check_text};
use super::table::{Changes, Table, index_prefix, row_key};
use super::tenant::Tenant;
use super::view::View;

/// Rows are kept decoded between events until they weigh about this many bytes.
const CACHE_BYTES: usize = 16 << 20;
const SLOT_BYTES: usize = 128;

/// The view `V`, as a projection changes it. It has the rows of the event's tenant.
pub struct Rows<V> {
    table: Arc<dyn Table>,
    tenant: Tenant,
    /// The slots of this tenant's keys, and of the other tenants'.
    numbers: HashMap<Text, usize>,
    other_numbers: HashMap<Tenant, HashMap<Text, usize>>,
    slots: Vec<Slot<V>>,
    changed: Vec<usize>,
    weight: usize,
}

struct Slot<V> {
    tenant: Tenant,
    key: Text,
    row: Option<V>,
    /// Where the stored row is in the indexes, in order.
    indexed: Vec<Vec<u8>>,
    /// Zero if no row is stored.
    stored_bytes: usize,
    changed: bool,
}

/// What a projection has changed.
pub(crate) struct Written {
    pub changes: Changes,
    /// For each change, by how much it changes the number of entries.
    pub growth: Vec<i8>,
}

impl Written {
    fn push(&mut self, place: Vec<u8>, value: Option<Vec<u8>>, was_there: bool) {
        self.growth.push(i8::from(value.is_some()) - i8::from(was_there));
        self.changes.push((place, value));
    }
}

impl<V: View> Rows<V> {
    /// The row under `key`, if there is one.
    pub fn get(&mut self, key: &str) -> Result<Option<&V>> {
        let number = self.load(key)?;
        Ok(self.slots[number].row.as_ref())
    }

    /// Adds a row. It is an error if `key` has one.
    pub fn add(&mut self, key: &str, row: V) -> Result {
        match self.change(key)?.replace(row) {
            None => Ok(()),
            Some(_) => Err(Error::failed(format!("`add`: {key:?} is in the view already"))),
        }
    }

    /// Adds or replaces a row.
    pub fn put(&mut self, key: &str, row: V) -> Result {
        *self.change(key)? = Some(row);
        Ok(())
    }

    /// Changes a row. It is an error if `key` has none.
    pub fn update(&mut self, key: &str, edit: impl FnOnce(&mut V)) -> Result {
        let row = self.change(key)?.as_mut();
        row.map(edit).ok_or_else(|| Error::failed(format!("`update`: {key:?} is not in the view")))
    }

    /// Changes a row, which starts as the default if `key` has none.
    pub fn upsert(&mut self, key: &str, edit: impl FnOnce(&mut V)) -> Result
    where
        V: Default,
    {
        edit(self.change(key)?.get_or_insert_default());
        Ok(())
    }

    /// Removes the row under `key`, if there is one.
    pub fn delete(&mut self, key: &str) -> Result {
        *self.change(key)? = None;
        Ok(())
    }

    pub(crate) fn new(table: Arc<dyn Table>) -> Self {
        let (tenant, numbers, other_numbers, slots, changed) = Default::default();
        Self { table, tenant, numbers, other_numbers, slots, changed, weight: 0 }
    }

    /// Makes the following calls act on the rows of `tenant`.
    pub(crate) fn enter(&mut self, tenant: &Tenant) {
        if self.tenant != *tenant && !V::ACROSS_TENANTS {
            let numbers = self.other_numbers.remove(tenant).unwrap_or_default();
            let left = std::mem::replace(&mut self.tenant, tenant.clone());
            let numbers = std::mem::replace(&mut self.numbers, numbers);
            self.other_numbers.extend((!numbers.is_empty()).then_some((left, numbers)));
        }
    }

    pub(crate) fn is_full(&self) -> bool {
        self.weight > CACHE_BYTES
    }

    /// What has changed since the last call. Store it before using the rows again.
    pub(crate) fn take_changes(&mut self) -> Result<Written> {
        let rows = self.changed.len();
        let mut written =
            Written { changes: Vec::with_capacity(rows), growth: Vec::with_capacity(rows) };
        for number in self.changed.drain(..) {
            let slot = &mut self.slots[number];
            let json =
                slot.row.as_ref().map(json::write_readably).transpose()?.map(String::into_bytes);
            let bytes = json.as_ref().map_or(0, Vec::len);
            check_size("a row", bytes, ROW_BYTES)?;
            let mut indexed = Vec::new();
            for (place, previous) in index_entries(&slot.tenant, &slot.key, slot.row.as_ref())? {
                let was_there = slot.indexed.binary_search(&place).is_ok();
                written.push(place.clone(), previous.or_else(|| json.clone()), was_there);
                indexed.push(place);
            }
            self.weight = self.weight + bytes + weight_of(&indexed)
                - slot.stored_bytes
                - weight_of(&slot.indexed);
            for stale in slot.indexed.drain(..).filter(|it| indexed.binary_search(it).is_err()) {
                written.push(stale, None, true);
            }
            written.push(row_key(&slot.tenant, &slot.key), json, slot.stored_bytes > 0);
            (slot.indexed, slot.stored_bytes, slot.changed) = (indexed, bytes, false);
        }
        if self.is_full() {
            *self = Self::new(self.table.clone());
        }
        Ok(written)
    }

    fn change(&mut self, key: &str) -> Result<&mut Option<V>> {
        let number = self.load(key)?;
        let slot = &mut self.slots[number];
        if !std::mem::replace(&mut slot.changed, true) {
            self.changed.push(number);
        }
        Ok(&mut slot.row)
    }

    fn load(&mut self, key: &str) -> Result<usize> {
        if let Some(number) = self.numbers.get(key) {
            return Ok(*number);
        }
        check_text("key", key, VIEW_KEY_BYTES)?;
        let stored = self.table.get(&row_key(&self.tenant, key))?;
        let row = stored.as_deref().map(json::read).transpose()?;
        let entries = index_entries(&self.tenant, key, row.as_ref())?;
        let indexed = Vec::from_iter(entries.into_iter().map(|entry| entry.0));
        let stored_bytes = stored.map_or(0, |json| json.len());
        self.weight += SLOT_BYTES + size_of::<V>() + stored_bytes + weight_of(&indexed);
        self.numbers.insert(key.into(), self.slots.len());
        self.slots.push(Slot {
            tenant: self.tenant.clone(),
            key: key.into(),
            row,
            indexed,
            stored_bytes,
            changed: false,
        });
        Ok(self.slots.len() - 1)
    }
}

/// Where an entry is and, unless it holds a copy of the row, where the row's previous entry is.
type Entry = (Vec<u8>, Option<Vec<u8>>);

/// The row's entries in all indexes, in order.
fn index_entries<V: View>(tenant: &Tenant, key: &str, row: Option<&V>) -> Result<Vec<Entry>> {
    let (mut entries, Some(row)) = (Vec::new(), row) else { return Ok(Vec::new()) };
    for index in V::INDEXES {
        let mut previous = index.has_several_entries().then(Vec::new);
        for values in index.entries(row)? {
            let mut place = index_prefix(tenant, index.name, &values);
            place.extend(key.as_bytes());
            let before = previous.as_mut().map(|it| std::mem::replace(it, place.clone()));
            entries.push((place, before));
        }
    }
    entries.sort_unstable();
    Ok(entries)
}

fn weight_of(places: &[Vec<u8>]) -> usize {
    places.iter().map(|place| size_of_val(place) + place.len()).sum()
}
