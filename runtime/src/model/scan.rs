use serde::{Deserialize, Serialize};

use super::sortable::Sortable;

/// Which rows of a view to read. The bounds apply to the key or, by index, to the first of the
/// index's fields that is not [fixed](Self::within).
///
/// ```
/// # use bailiwick::{Scan, Timestamp};
/// let acme = Scan::all().prefix("acme/").limit(20);
/// let overdue = Scan::by("due").to(Timestamp::now());
/// ```
#[derive(Debug, Clone, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(default)]
#[must_use]
pub struct Scan {
    pub(crate) index: Option<String>,
    pub(crate) within: Vec<String>,
    pub(crate) with: Vec<(String, String)>,
    pub(crate) prefix: Option<String>,
    pub(crate) from: Option<String>,
    pub(crate) to: Option<String>,
    pub(crate) after: Option<String>,
    pub(crate) limit: Option<usize>,
    pub(crate) reverse: bool,
}

/// Part of a view.
#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize)]
pub struct Page<V> {
    /// The rows, in order.
    pub items: Vec<Item<V>>,
    /// If there are more, the cursor to pass to [`Scan::after`].
    pub next: Option<String>,
}

/// A row and its key.
#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize)]
pub struct Item<V> {
    /// The key.
    pub key: String,
    /// The row.
    pub value: V,
}

impl Scan {
    /// Every row, in order of key.
    pub fn all() -> Self {
        Self::default()
    }

    /// Every row in the secondary index `index`, in its order. [`by!`](crate::by) also checks the name.
    pub fn by(index: &str) -> Self {
        Self { index: Some(index.into()), ..Self::default() }
    }

    /// Only those equal to `value` in the index's next field. The bounds then apply to the field
    /// after it.
    pub fn within(mut self, value: impl Sortable) -> Self {
        self.within.push(value.sort_key());
        self
    }

    /// Only those that are also equal to `value` in `field`, of any of the view's indexes. That is
    /// checked row by row, so scan by the index that finds the fewest.
    pub fn with(mut self, field: &str, value: impl Sortable) -> Self {
        self.with.push((field.into(), value.sort_key()));
        self
    }

    /// Only those that start with `prefix`.
    pub fn prefix(self, prefix: impl Into<String>) -> Self {
        Self { prefix: Some(prefix.into()), ..self }
    }

    /// Only those from `first` on, inclusive.
    pub fn from(self, first: impl Sortable) -> Self {
        Self { from: Some(first.sort_key()), ..self }
    }

    /// Only those up to `last`, inclusive.
    pub fn to(self, last: impl Sortable) -> Self {
        Self { to: Some(last.sort_key()), ..self }
    }

    /// Only those equal to `value`.
    pub fn equal(self, value: impl Sortable) -> Self {
        self.from(&value).to(&value)
    }

    /// Goes on from a page's `next`.
    pub fn after(self, cursor: impl Into<String>) -> Self {
        Self { after: Some(cursor.into()), ..self }
    }

    /// At most `rows` in a page. The default is 100.
    pub fn limit(self, rows: usize) -> Self {
        Self { limit: Some(rows), ..self }
    }

    /// Last to first.
    pub fn reverse(self) -> Self {
        Self { reverse: true, ..self }
    }
}
