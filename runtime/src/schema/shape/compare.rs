//! Whether one shape reads all that another wrote, and reads it as it was meant.

use super::{Field, Shape};

impl Shape {
    /// Whether it passes over none of the fields of `old`.
    #[cfg(feature = "cluster")]
    pub fn has_fields_of(&self, old: &Self) -> bool {
        use Shape::*;
        match (self, old) {
            (Option(new), Option(old)) | (List(new), List(old)) | (Map(new), Map(old)) => {
                new.has_fields_of(old)
            }
            (Option(new), old) => new.has_fields_of(old),
            (Tuple(new), Tuple(old)) => {
                new.iter().zip(old).all(|(new, old)| new.has_fields_of(old))
            }
            (Struct { fields, .. }, Struct { fields: old, .. }) => old.iter().all(|old| {
                fields.iter().any(|new| new.name == old.name && new.shape.has_fields_of(&old.shape))
            }),
            _ => old.variants().all(|(name, old)| {
                self.variants().all(|new| new.0 != name || new.1.has_fields_of(old))
            }),
        }
    }

    /// The first change since `old` that its values do not survive. `place` names this value.
    pub fn misreads(&self, old: &Self, place: &str) -> Option<String> {
        use Shape::*;
        let fits = match (self, old) {
            (Any, _) | (Option(_), Null) => true,
            (Option(new), Option(old)) | (List(new), List(old)) | (Map(new), Map(old)) => {
                return new.misreads(old, place);
            }
            (Option(new), old) => return new.misreads(old, place),
            (_, Option(_)) => return Some(format!("`{place}` was optional, and is now required")),
            (Integer { signed, bits }, Integer { signed: was_signed, bits: had }) => {
                if signed == was_signed { bits >= had } else { *signed && bits > had }
            }
            (Text(kinds), Text(old)) => old.iter().all(|kind| kinds.contains(kind)),
            (Tuple(new), Tuple(old)) if new.len() == old.len() => {
                let mut pairs = new.iter().zip(old).enumerate();
                return pairs
                    .find_map(|(n, (new, old))| new.misreads(old, &format!("{place}.{n}")));
            }
            (Struct { fields, closed }, Struct { fields: old, .. }) => {
                return misread_fields(fields, *closed, old, place);
            }
            (Enum(_), Enum(_)) => {
                return old.variants().find_map(|(name, old)| {
                    let place = format!("{place}.{name}").trim_start_matches('.').to_owned();
                    match self.variants().find(|new| new.0 == name) {
                        Some((_, new)) => new.misreads(old, &place),
                        None => Some(format!("`{place}` is gone")),
                    }
                });
            }
            _ => self == old,
        };
        (!fits).then(|| format!("`{place}` was {old}, and is now {self}"))
    }
}

fn misread_fields(new: &[Field], closed: bool, old: &[Field], place: &str) -> Option<String> {
    // Nothing is written under an alias.
    let old: Vec<_> = old.iter().filter(|field| field.alias_of.is_none()).collect();
    let reader_of = |old: &Field| new.iter().find(|field| field.name == old.name);
    let was_written = |field: &&Field| {
        let mut readers = old.iter().filter_map(|old| reader_of(old));
        readers.any(|reader| *reader.alias_of.as_ref().unwrap_or(&reader.name) == field.name)
    };
    let mut added = new.iter().filter(|field| field.alias_of.is_none() && !was_written(field));
    if let Some(gone) = old.iter().find(|old| reader_of(old).is_none()).map(|field| &field.name) {
        if let Some(Field { name, .. }) = added.next() {
            return Some(format!(
                "`{place}.{gone}` is gone and `{place}.{name}` is new, as if renamed"
            ));
        } else if closed {
            return Some(format!("`{place}.{gone}` is gone, and unknown fields are refused"));
        }
    }
    if let Some(Field { name, .. }) = added.find(|field| field.required) {
        return Some(format!("`{place}.{name}` is new, and required"));
    }
    old.iter().find_map(|old| {
        let (new, place) = (reader_of(old)?, format!("{place}.{}", old.name));
        match new.required && !old.required && !matches!(old.shape, Shape::Option(_)) {
            true => Some(format!("`{place}` had a default, and is now required")),
            false => new.shape.misreads(&old.shape, &place),
        }
    })
}
