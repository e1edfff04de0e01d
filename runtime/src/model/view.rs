use jiff::Timestamp;
use serde::Serialize;
use serde::de::DeserializeOwned;

/// The row of a key-value view. Projections keep the view; a [`Reader`](crate::Reader) reads it.
pub trait View: Serialize + DeserializeOwned + Send + 'static {
    /// The view's name in URLs.
    const NAME: &str;
    /// Raise it when its projections change, and the view is built again from the log. A change
    /// in the row's shape, the indexes or the aggregates that it follows does that by itself.
    const VERSION: u32 = 1;
    /// The view's secondary indexes.
    const INDEXES: &[Index<Self>] = &[];
}

/// A secondary index of view `V`, which orders rows by a value and then by key.
///
/// ```
/// use bailiwick::{Index, Sortable, Timestamp, View};
///
/// #[derive(serde::Serialize, serde::Deserialize)]
/// struct Bill {
///     due: Option<Timestamp>,
/// }
///
/// impl View for Bill {
///     const NAME: &str = "bills";
///     const INDEXES: &[Index<Self>] = &[Index::new("due", |bill| Some(bill.due?.sort_key()))];
/// }
/// ```
pub struct Index<V> {
    pub(crate) name: &'static str,
    pub(crate) value: fn(&V) -> Option<String>,
}

impl<V> Index<V> {
    /// An index on `value`. It leaves out the rows for which that is `None`.
    pub const fn new(name: &'static str, value: fn(&V) -> Option<String>) -> Self {
        Self { name, value }
    }
}

/// A value that can be written as text which sorts the way it does.
pub trait Sortable {
    /// That text, for an [`Index`] or a row's key.
    fn sort_key(&self) -> String;
}

impl Sortable for str {
    fn sort_key(&self) -> String {
        self.into()
    }
}

impl Sortable for String {
    fn sort_key(&self) -> String {
        self.clone()
    }
}

/// Twenty digits.
impl Sortable for u64 {
    fn sort_key(&self) -> String {
        format!("{self:020}")
    }
}

/// RFC 3339 in UTC, with nine decimals.
impl Sortable for Timestamp {
    fn sort_key(&self) -> String {
        format!("{self:.9}")
    }
}

impl<T: Sortable + ?Sized> Sortable for &T {
    fn sort_key(&self) -> String {
        T::sort_key(self)
    }
}

pub(crate) fn index_names<V: View>() -> Vec<&'static str> {
    V::INDEXES.iter().map(|index| index.name).collect()
}
