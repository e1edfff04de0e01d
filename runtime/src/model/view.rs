use serde::Serialize;
use serde::de::DeserializeOwned;

use super::index::Index;

/// The row of a key-value view. Projections keep the view; a [`Reader`](crate::Reader) reads it.
pub trait View: Serialize + DeserializeOwned + Send + 'static {
    /// The view's name in URLs.
    const NAME: &str;
    /// Raise it when its projections change, and the view is built again from the log. A change
    /// in the row's shape, the indexes or the aggregates that it follows does that by itself.
    const VERSION: u32 = 1;
    /// The view's secondary indexes.
    const INDEXES: &[Index<Self>] = &[];
    /// Whether the events of all tenants make one set of rows, which no tenant can read. Otherwise
    /// each tenant has its own.
    const ACROSS_TENANTS: bool = false;
}

/// A [`Scan`](crate::Scan) by an index of a view. It does not compile unless the view has it.
///
/// ```
/// # use bailiwick::{Index, Timestamp, View};
/// # #[derive(serde::Serialize, serde::Deserialize)]
/// # struct Bill { due: Timestamp }
/// impl View for Bill {
///     const NAME: &str = "bills";
///     const INDEXES: &[Index<Self>] = &[Index::time("due", |bill| Some(bill.due))];
/// }
///
/// let overdue = bailiwick::by!(Bill, "due").to(Timestamp::now());
/// ```
///
/// ```compile_fail,E0080
/// # #[derive(serde::Serialize, serde::Deserialize)]
/// # struct Bill;
/// # impl bailiwick::View for Bill { const NAME: &str = "bills"; }
/// let overdue = bailiwick::by!(Bill, "dew");
/// ```
#[macro_export]
macro_rules! by {
    ($view:ty, $index:expr) => {{
        const _: () = assert!(
            $crate::Index::is_among(<$view as $crate::View>::INDEXES, $index),
            concat!("`", stringify!($view), "` has no index ", stringify!($index)),
        );
        $crate::Scan::by($index)
    }};
}
