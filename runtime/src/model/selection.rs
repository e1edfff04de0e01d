//! A scan as a range of a view's table, and the reading of it.

use std::collections::BTreeSet;
use std::ops::{ControlFlow, Range};

use itertools::Itertools;
use serde_json::value::RawValue;

use super::error::{Error, Result, guarded};
use super::index::{Field, IndexPlan, Kind};
use super::json;
use super::limits::{FILTERED_ENTRIES, PAGE_BYTES, VIEW_KEY_BYTES, check_page};
use super::scan::{Item, Page, Scan};
use super::table::{PAST_TEXT, Table, VALUE_END, escaped, index_prefix, row_key, successor};
use super::tenant::Tenant;
use super::view::View;

/// Entries are read so many at a time, if some may be left out or their rows are elsewhere.
const ENTRIES_A_READ: usize = 128;
/// Checking a row takes about as long as passing over so many entries.
const ROW_COST: usize = 16;
/// The bounds of a scan by key are as those of an index on text.
const KEY: Field = Field { name: "key", kind: Kind::Text };

/// A view's indexes, whatever the type of its rows.
#[derive(Clone)]
pub(crate) struct Indexes {
    pub all: Vec<IndexPlan>,
    is_met: fn(&[u8], &[Condition]) -> Result<bool>,
}

/// The values that a row must have in one field of one index.
struct Condition {
    index: usize,
    field: usize,
    terms: Vec<String>,
}

/// Whether the reader may see the row with this key and this JSON.
pub(crate) type RowRule<'a> = &'a dyn Fn(&str, &[u8]) -> Result<bool>;

type Entries = Vec<(Vec<u8>, Vec<u8>)>;

pub(crate) struct Selection<'a> {
    tenant: Tenant,
    /// The entries, after the cursor if there is one.
    pub range: Range<Vec<u8>>,
    /// Where the entries start whatever the cursor.
    origin: Vec<u8>,
    /// The bytes of an entry's key before the index's values, and the number of those.
    layout: (usize, usize),
    has_copies: bool,
    /// Whether a row can have several entries in the range.
    may_repeat: bool,
    conditions: Vec<Condition>,
    /// The bytes that all entries in the range share, and the same for each other word of a search.
    /// A row that has all the words has an entry with the same rest after each.
    shared: usize,
    other_words: Vec<Vec<u8>>,
    indexes: &'a Indexes,
    rule: Option<RowRule<'a>>,
    scan: &'a Scan,
}

impl Indexes {
    pub fn of<V: View>() -> Self {
        let is_met = |json: &[u8], conditions: &[Condition]| {
            let row: V = json::read(json)?;
            let is_met = |Condition { index, field, terms }: &Condition| {
                let values = V::INDEXES[*index].values(*field, &row);
                terms.iter().all(|term| values.binary_search(term).is_ok())
            };
            guarded(|| conditions.iter().all(is_met))
        };
        Self { all: V::INDEXES.iter().map(|index| index.plan()).collect(), is_met }
    }

    fn find(&self, name: &str) -> Result<usize> {
        self.all.iter().position(|index| index.name == name).ok_or_else(|| {
            let known = Vec::from_iter(self.all.iter().map(|index| index.name));
            Error::invalid("index", format!("there is no index `{name}`; the view has {known:?}"))
        })
    }

    fn condition(&self, name: &str, value: &str) -> Result<Condition> {
        let fields = self.all.iter().enumerate().flat_map(|(index, plan)| {
            plan.fields.iter().enumerate().map(move |(number, field)| (index, number, field))
        });
        let (index, number, field) =
            fields.clone().find(|it| it.2.name == name).ok_or_else(|| {
                let known = Vec::from_iter(fields.map(|it| it.2.name).unique());
                Error::invalid(
                    "with",
                    format!("no index has a field `{name}`; they have {known:?}"),
                )
            })?;
        Ok(Condition { index, field: number, terms: field.terms("with", value)? })
    }
}

impl<'a> Selection<'a> {
    pub fn new(
        scan: &'a Scan,
        tenant: &Tenant,
        indexes: &'a Indexes,
        rule: Option<RowRule<'a>>,
    ) -> Result<Self> {
        let number = scan.index.as_deref().map(|name| indexes.find(name)).transpose()?;
        let index = number.map(|number| &indexes.all[number]);
        let fields = index.map_or(&[][..], |index| &index.fields);
        let conditions = scan.with.iter().map(|(field, value)| indexes.condition(field, value));
        let mut conditions: Vec<_> = conditions.collect::<Result<_>>()?;

        // Bounds that are equal fix a field too.
        let equal = scan
            .from
            .as_ref()
            .filter(|_| index.is_some() && scan.from == scan.to && scan.prefix.is_none());
        let has_bounds =
            equal.is_none() && [&scan.prefix, &scan.from, &scan.to].iter().any(|it| it.is_some());
        let (mut fixed, mut other_words) = (Vec::new(), Vec::new());
        let given = scan.within.iter().map(|it| ("within", it)).chain(equal.map(|it| ("from", it)));
        for (field, (parameter, value)) in given.enumerate() {
            let mut terms =
                fields.get(field).ok_or_else(too_many_fields)?.terms(parameter, value)?;
            fixed.push(terms.remove(0));
            other_words.extend(terms.iter().map(|term| (field, term.clone())));
            let more = number.filter(|_| !terms.is_empty());
            conditions.extend(more.map(|index| Condition { index, field, terms }));
        }
        let prefix = |values: &[String]| {
            index.map_or_else(|| row_key(tenant, ""), |it| index_prefix(tenant, it.name, values))
        };
        let (space, start) = (prefix(&[]), prefix(&fixed));
        let with_word = |(field, word): (usize, String)| {
            let mut values = fixed.clone();
            values[field] = word;
            prefix(&values)
        };
        let other_words = other_words.into_iter().map(with_word).collect();
        let mut range = start.clone()..[&start[..], &[PAST_TEXT]].concat();
        if has_bounds {
            let field =
                index.map(|_| fields.get(fixed.len()).ok_or_else(too_many_fields)).transpose()?;
            // Of several words, all but the last are whole.
            let words = scan.prefix.as_deref().zip(field.filter(|it| it.kind == Kind::Words));
            let mut prefix = scan.prefix.as_deref();
            if let Some(((text, field), index)) = words.zip(number)
                && let Some((whole, last)) = text.trim().rsplit_once(char::is_whitespace)
            {
                conditions.push(Condition {
                    index,
                    field: fixed.len(),
                    terms: field.terms("prefix", whole)?,
                });
                prefix = Some(last);
            }
            range = bounded(scan, prefix, range, field)?;
        }
        Ok(Self {
            tenant: tenant.clone(),
            origin: range.start.clone(),
            range: after_cursor(scan, range, &space)?,
            layout: (space.len(), fields.len()),
            has_copies: !fields.iter().any(|field| field.kind.has_several()),
            may_repeat: fields[fixed.len()..].iter().any(|field| field.kind.has_several()),
            conditions,
            shared: start.len(),
            other_words,
            indexes,
            rule,
            scan,
        })
    }

    /// Whether each entry in the range stands for one row of the answer.
    pub fn takes_every_entry(&self) -> bool {
        !self.may_repeat && !self.is_filtered()
    }

    /// Whether a page is one read of the table. Otherwise writes must wait until it has been read.
    pub fn is_one_read(&self) -> bool {
        self.has_copies && !self.is_filtered()
    }

    pub fn page(&self, table: &dyn Table) -> Result<Page<Box<RawValue>>> {
        let limit = self.scan.limit.unwrap_or(100);
        check_page(limit)?;
        let (mut items, mut bytes, mut last, mut next) = (Vec::new(), 0, Vec::new(), None);
        let first_read = if self.is_one_read() { limit + 1 } else { ENTRIES_A_READ.min(limit + 1) };
        self.each(table, first_read, true, &mut |place, key, row| {
            if items.len() == limit || bytes > PAGE_BYTES {
                next = Some(hex::encode(&last));
                return Ok(ControlFlow::Break(()));
            }
            (bytes, last) = (bytes + row.len(), place);
            items.push(Item { key, value: json::read(&row)? });
            Ok(ControlFlow::Continue(()))
        })?;
        Ok(Page { items, next })
    }

    /// Counts by looking at each entry.
    pub fn count(&self, table: &dyn Table) -> Result<u64> {
        let mut count = 0;
        self.each(table, ENTRIES_A_READ, self.is_filtered(), &mut |_, _, _| {
            count += 1;
            check_effort(count).map(ControlFlow::Continue)
        })?;
        Ok(count as u64)
    }

    fn is_filtered(&self) -> bool {
        self.rule.is_some() || !self.conditions.is_empty()
    }

    /// Visits the place, the key and, if it `needs_rows`, the JSON of each row that is selected.
    fn each(
        &self,
        table: &dyn Table,
        mut most: usize,
        needs_rows: bool,
        visit: &mut dyn FnMut(Vec<u8>, String, Vec<u8>) -> Result<ControlFlow<()>>,
    ) -> Result {
        let (mut range, mut left_out) = (self.range.clone(), 0);
        while !range.is_empty() {
            let mut entries = self.read_on(table, &mut range, most)?;
            for word in &self.other_words {
                left_out += ENTRIES_A_READ / ROW_COST;
                self.intersect(table, word, &mut entries, &mut range)?;
            }
            left_out += entries.len();
            entries.retain(|(_, previous)| !self.may_repeat || *previous < self.origin);
            let keys = Vec::from_iter(entries.iter().map(|entry| self.key_in(&entry.0)));
            let places = Vec::from_iter(
                keys.iter()
                    .map(|key| row_key(&self.tenant, key))
                    .take_while(|_| needs_rows && !self.has_copies),
            );
            let (mut entries, mut flow) =
                (entries.into_iter().zip(keys), Ok(ControlFlow::Continue(())));
            let mut offer = |row: Option<Vec<u8>>| {
                let Some(((place, value), key)) = entries.next() else { return false };
                if flow == Ok(ControlFlow::Continue(())) {
                    let row = row.unwrap_or(value);
                    match self.takes(&key, &row) {
                        Ok(true) => (left_out, flow) = (left_out - 1, visit(place, key, row)),
                        Ok(false) => {}
                        Err(error) => flow = Err(error),
                    }
                }
                true
            };
            if !places.is_empty() {
                table.get_each(&places, &mut |row| _ = offer(row))?;
            }
            while offer(None) {}
            if flow?.is_break() {
                break;
            }
            check_effort(left_out)?;
            most = ENTRIES_A_READ;
        }
        Ok(())
    }

    /// Drops those of `entries` that another word's entries, which start with `word`, rule out. It
    /// skips as much of the rest of `range`, so a search costs what its rarest word does.
    fn intersect(
        &self,
        table: &dyn Table,
        word: &[u8],
        entries: &mut Entries,
        range: &mut Range<Vec<u8>>,
    ) -> Result {
        let Some((first, _)) = entries.first() else { return Ok(()) };
        let (own, reverse) = (first[..self.shared].to_vec(), self.scan.reverse);
        let start = [word, &first[self.shared..]].concat();
        let mut unread = if reverse {
            word.to_vec()..successor(&start)
        } else {
            start..[word, &[PAST_TEXT]].concat()
        };
        let theirs = self.read_on(table, &mut unread, ENTRIES_A_READ)?;
        let as_own = |place: &[u8]| [&own, &place[word.len()..]].concat();
        let theirs = BTreeSet::from_iter(theirs.iter().map(|entry| as_own(&entry.0)));
        let unread = if unread.is_empty() {
            Range::default()
        } else {
            as_own(&unread.start)..as_own(&unread.end)
        };
        entries.retain(|(place, _)| theirs.contains(place) || unread.contains(place));
        let mut ahead = theirs.iter().filter(|place| range.contains(*place));
        match if reverse { ahead.next_back() } else { ahead.next() } {
            Some(next) if reverse => range.end = successor(next),
            Some(next) => range.start = next.clone(),
            None if unread.is_empty() => range.end = Vec::new(),
            None => {}
        }
        Ok(())
    }

    /// Up to `most` entries from the front of `range`, which then holds the rest.
    fn read_on(
        &self,
        table: &dyn Table,
        range: &mut Range<Vec<u8>>,
        most: usize,
    ) -> Result<Entries> {
        let (mut entries, mut bytes, mut is_full) = (Vec::new(), 0, false);
        table.scan(range.clone(), self.scan.reverse, most, &mut |place, value| {
            entries.push((place.to_vec(), value.to_vec()));
            is_full = entries.len() == most || bytes > PAGE_BYTES;
            bytes += value.len();
            if is_full { ControlFlow::Break(()) } else { ControlFlow::Continue(()) }
        })?;
        match entries.last().filter(|_| is_full) {
            Some((last, _)) if self.scan.reverse => range.end = last.clone(),
            Some((last, _)) => range.start = successor(last),
            None => range.end = Vec::new(),
        }
        Ok(entries)
    }

    fn takes(&self, key: &str, row: &[u8]) -> Result<bool> {
        Ok((self.conditions.is_empty() || (self.indexes.is_met)(row, &self.conditions)?)
            && self.rule.map_or(Ok(true), |rule| rule(key, row))?)
    }

    fn key_in(&self, place: &[u8]) -> String {
        let key = (0..self.layout.1).fold(&place[self.layout.0..], |rest, _| {
            let end = rest.windows(2).position(|pair| pair == VALUE_END);
            end.map_or(&[], |end| &rest[end + VALUE_END.len()..])
        });
        String::from_utf8_lossy(key).into_owned()
    }
}

/// The part of `range` with `prefix` and within the bounds of `scan`. They apply to `field`, or
/// else to the key.
fn bounded(
    scan: &Scan,
    prefix: Option<&str>,
    range: Range<Vec<u8>>,
    field: Option<&Field>,
) -> Result<Range<Vec<u8>>> {
    let place = |parameter, text: &str, suffix: &[u8]| -> Result<_> {
        let bound = field.unwrap_or(&KEY).bound(parameter, text)?;
        let bound = if field.is_some() { escaped(&bound) } else { bound.into_bytes() };
        Ok([&range.start, &bound, suffix].concat())
    };
    let Range { mut start, mut end } = range.clone();
    if let Some(prefix) = prefix {
        let with = |suffix| match field.map(|field| field.kind) {
            Some(Kind::Number) => {
                Err(Error::invalid("prefix", "a number has none; use `from` and `to`"))
            }
            Some(Kind::Time) => {
                Ok([&range.start, &escaped(&KEY.bound("prefix", prefix)?)[..], suffix].concat())
            }
            _ => place("prefix", prefix, suffix),
        };
        (start, end) = (with(&[])?, with(&[PAST_TEXT])?);
    }
    if let Some(first) = &scan.from {
        start = start.max(place("from", first, &[])?);
    }
    if let Some(last) = &scan.to {
        end = end.min(place("to", last, if field.is_some() { &[0, 0, PAST_TEXT] } else { &[0] })?);
    }
    Ok(start..end)
}

/// A cursor can only narrow `range`, so one that was made up reaches nothing else.
fn after_cursor(scan: &Scan, mut range: Range<Vec<u8>>, space: &[u8]) -> Result<Range<Vec<u8>>> {
    let Some(cursor) = scan.after.as_ref().filter(|it| !it.is_empty()) else { return Ok(range) };
    let is_an_entry = |seen: &Vec<u8>| seen.starts_with(space) && seen.len() < 10 * VIEW_KEY_BYTES;
    let seen = hex::decode(cursor).ok().filter(is_an_entry);
    let seen = seen.ok_or_else(|| Error::invalid("after", "must be a page's `next`"))?;
    match scan.reverse {
        true => range.end = range.end.min(seen),
        false => range.start = range.start.max(successor(&seen)),
    }
    Ok(range)
}

fn too_many_fields() -> Error {
    Error::invalid("within", "the scan has more values and bounds than its index has fields")
}

/// A page cannot end early instead, because its cursor would give away a row that was left out.
fn check_effort(entries: usize) -> Result {
    if entries > FILTERED_ENTRIES {
        return Err(Error::TooLarge(format!(
            "this read would check more than {FILTERED_ENTRIES} rows one by one; narrow it by an index"
        )));
    }
    Ok(())
}
