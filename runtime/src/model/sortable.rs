use jiff::Timestamp;

/// A value that can be written as text which sorts the way it does.
pub trait Sortable {
    /// That text, for a row's key or a bound of a [`Scan`](crate::Scan).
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
