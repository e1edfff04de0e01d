//! Secondary indexes, and the values that a row has in them.

use itertools::Itertools;
use jiff::Timestamp;
use unicode_segmentation::UnicodeSegmentation;

use super::error::{Error, Result};
use super::limits::{INDEX_ENTRIES, VIEW_KEY_BYTES, check_size};
use super::name::is_same;
use super::sortable::Sortable;

const MOST_FIELDS: usize = 4;
/// A longer word is cut, so that no text can stop a view.
const WORD_BYTES: usize = 128;

/// A secondary index of view `V`, which orders rows by its fields and then by key.
///
/// ```
/// use bailiwick::{Index, Timestamp, View};
///
/// #[derive(serde::Serialize, serde::Deserialize)]
/// struct Bill {
///     customer: String,
///     due: Option<Timestamp>,
///     text: String,
/// }
///
/// impl View for Bill {
///     const NAME: &str = "bills";
///     const INDEXES: &[Index<Self>] = &[
///         Index::new("customer", |bill: &Self| Some(bill.customer.clone()))
///             .then(Index::time("due", |bill| bill.due)),
///         Index::words("text", |bill| bill.text.clone()),
///     ];
/// }
/// ```
pub struct Index<V> {
    pub(crate) name: &'static str,
    fields: [Option<(&'static str, Value<V>)>; MOST_FIELDS],
}

enum Value<V> {
    Text(fn(&V) -> Option<String>),
    Number(fn(&V) -> Option<i128>),
    Time(fn(&V) -> Option<Timestamp>),
    Each(fn(&V) -> Vec<String>),
    Words(fn(&V) -> String),
}

impl<V> Clone for Value<V> {
    fn clone(&self) -> Self {
        *self
    }
}

impl<V> Copy for Value<V> {}

impl<V> Index<V> {
    /// An index on text. It leaves out the rows for which `value` is `None`.
    pub const fn new(name: &'static str, value: fn(&V) -> Option<String>) -> Self {
        Self::of(name, Value::Text(value))
    }

    /// Likewise on an integer. A scan's bounds are then read as integers, such as `"-5"`.
    pub const fn number(name: &'static str, value: fn(&V) -> Option<i128>) -> Self {
        Self::of(name, Value::Number(value))
    }

    /// Likewise on an instant. A scan's bounds are then read as RFC 3339.
    pub const fn time(name: &'static str, value: fn(&V) -> Option<Timestamp>) -> Self {
        Self::of(name, Value::Time(value))
    }

    /// An index on several texts for each row, such as its tags. A scan gives each row once.
    pub const fn each(name: &'static str, values: fn(&V) -> Vec<String>) -> Self {
        Self::of(name, Value::Each(values))
    }

    /// An index on the words of a text, in any case. A row is equal to a value if it has all of the
    /// value's words.
    pub const fn words(name: &'static str, text: fn(&V) -> String) -> Self {
        Self::of(name, Value::Words(text))
    }

    /// Orders rows that are equal so far by `next`, up to four fields in all. The index keeps its
    /// name. [`Scan::within`](crate::Scan::within) fixes the leading fields.
    #[must_use]
    pub const fn then(mut self, next: Self) -> Self {
        let (mut to, mut from) = (0, 0);
        while from < MOST_FIELDS && next.fields[from].is_some() {
            assert!(to < MOST_FIELDS, "an index has at most four fields");
            if self.fields[to].is_none() {
                self.fields[to] = next.fields[from];
                from += 1;
            }
            to += 1;
        }
        self
    }

    #[doc(hidden)]
    pub const fn is_among(indexes: &[Self], name: &str) -> bool {
        let [first, rest @ ..] = indexes else { return false };
        is_same(first.name.as_bytes(), name.as_bytes()) || Self::is_among(rest, name)
    }

    const fn of(name: &'static str, value: Value<V>) -> Self {
        Self { name, fields: [Some((name, value)), None, None, None] }
    }

    /// The values that `row` has in the field with this `number`, in order and each once.
    pub(crate) fn values(&self, number: usize, row: &V) -> Vec<String> {
        let mut values = match self.fields[number].map(|field| field.1) {
            None => Vec::new(),
            Some(Value::Text(value)) => Vec::from_iter(value(row)),
            Some(Value::Number(value)) => Vec::from_iter(value(row).map(number_key)),
            Some(Value::Time(value)) => Vec::from_iter(value(row).map(|time| time.sort_key())),
            Some(Value::Each(values)) => values(row),
            Some(Value::Words(text)) => words(&text(row)).collect(),
        };
        values.sort_unstable();
        values.dedup();
        values
    }

    /// The row's entries, in order: each has one of its values for every field.
    pub(crate) fn entries(&self, row: &V) -> Result<impl Iterator<Item = Vec<String>>> {
        let count = self.fields.iter().flatten().count();
        let fields = Vec::from_iter((0..count).map(|number| self.values(number, row)));
        for value in fields.iter().flatten() {
            check_size("an index value", value.len(), VIEW_KEY_BYTES)?;
        }
        let entries = fields.iter().map(Vec::len).fold(1, usize::saturating_mul);
        if entries > INDEX_ENTRIES {
            return Err(Error::TooLarge(format!(
                "a row has {entries} entries in the index `{}`; the limit is {INDEX_ENTRIES}",
                self.name
            )));
        }
        Ok(fields.into_iter().multi_cartesian_product())
    }

    pub(crate) fn has_several_entries(&self) -> bool {
        self.plan_fields().any(|field| field.kind.has_several())
    }

    pub(crate) fn plan(&self) -> IndexPlan {
        IndexPlan { name: self.name, fields: self.plan_fields().collect() }
    }

    fn plan_fields(&self) -> impl Iterator<Item = Field> {
        self.fields.iter().flatten().map(|(name, value)| {
            let kind = match value {
                Value::Text(_) => Kind::Text,
                Value::Number(_) => Kind::Number,
                Value::Time(_) => Kind::Time,
                Value::Each(_) => Kind::Each,
                Value::Words(_) => Kind::Words,
            };
            Field { name, kind }
        })
    }
}

/// An index, whatever the type of its rows.
#[derive(Debug, Clone)]
pub(crate) struct IndexPlan {
    pub name: &'static str,
    pub fields: Vec<Field>,
}

#[derive(Debug, Clone, Copy)]
pub(crate) struct Field {
    pub name: &'static str,
    pub kind: Kind,
}

#[derive(Debug, Clone, Copy, PartialEq)]
pub(crate) enum Kind {
    Text,
    Number,
    Time,
    Each,
    Words,
}

impl Kind {
    pub fn has_several(self) -> bool {
        matches!(self, Self::Each | Self::Words)
    }
}

impl IndexPlan {
    /// The index's fields and their kinds, such as `due:Time`. The label changes if a kind does.
    pub fn label(&self) -> String {
        self.fields.iter().map(|Field { name, kind }| format!("{name}:{kind:?}")).join(",")
    }
}

impl Field {
    /// The bound in the `parameter` of a scan, as this field has its values.
    pub fn bound(&self, parameter: &str, text: &str) -> Result<String> {
        check_size("a bound of the scan", text.len(), VIEW_KEY_BYTES)?;
        let (key, expected) = match self.kind {
            Kind::Text | Kind::Each => return Ok(text.into()),
            Kind::Words => return Ok(fold(text)),
            Kind::Number => (text.parse().ok().map(number_key), "an integer"),
            Kind::Time => (
                text.parse().ok().as_ref().map(Timestamp::sort_key),
                "an instant, such as 2030-01-31T00:00:00Z",
            ),
        };
        key.ok_or_else(|| {
            Error::invalid(parameter, format!("the index `{}` needs {expected}", self.name))
        })
    }

    /// The values that a row must all have to be equal to `text`. There is at least one, and the
    /// first is likely the rarest.
    pub fn terms(&self, parameter: &str, text: &str) -> Result<Vec<String>> {
        let bound = self.bound(parameter, text)?;
        let words = words(text).take_while(|_| self.kind == Kind::Words).unique();
        let words = Vec::from_iter(words.sorted_by_key(|word| std::cmp::Reverse(word.len())));
        Ok(if words.is_empty() { vec![bound] } else { words })
    }
}

fn words(text: &str) -> impl Iterator<Item = String> {
    text.unicode_words().map(fold)
}

fn fold(word: &str) -> String {
    // Letter by letter, so that the start of a word folds as the word does.
    let letters = word.chars().flat_map(char::to_uppercase).flat_map(char::to_lowercase);
    let mut folded = String::from_iter(letters.map(|it| if it == '’' { '\'' } else { it }));
    folded.truncate(folded.floor_char_boundary(WORD_BYTES));
    folded
}

/// With its sign flipped, a negative number sorts first.
fn number_key(number: i128) -> String {
    format!("{:032x}", number ^ i128::MIN)
}
