//! A view or the snapshots, in a table of keys and values.

use std::collections::BTreeMap;
use std::ops::Range;
use std::sync::Arc;

use super::database::Database;
use crate::model::error::Result;
use crate::model::hash::digest;
use crate::model::table::{Changes, Table, Visit};
use crate::store::DerivedTable;
use crate::store::membership::NodeId;
use crate::store::tables::Guard;

/// What the table's index has of a key.
const START: &str = "substr(key, 1, 2000)";

pub(super) struct Relation {
    database: Arc<Database>,
    name: String,
    relation: String,
}

impl Relation {
    pub fn named(database: &Arc<Database>, name: &str) -> Self {
        let relation = format!("derived_{:032x}", digest(&[name.as_bytes()]));
        Self { database: database.clone(), name: name.into(), relation }
    }

    pub fn create(self) -> Result<Self> {
        self.database.rows("call open_table($1, $2)", &[&self.name, &self.relation])?;
        Ok(self)
    }

    /// It fails while a frozen node is reading the table. If it `spares_builds`, it leaves the
    /// snapshots of another node's build.
    pub fn remove(&self, node: NodeId, spares_builds: bool) -> Result {
        let Self { database, name, relation } = self;
        database
            .rows("call drop_table($1, $2, $3, $4)", &[&node, name, relation, &spares_builds])?;
        Ok(())
    }

    fn apply(&self, changes: Changes, guard: Option<Guard>) -> Result {
        // The last change to a key is the one that counts.
        let (keys, values): (Vec<_>, Vec<_>) = BTreeMap::from_iter(changes).into_iter().unzip();
        let (guard, expected) = guard.unzip();
        let Self { database, name, relation } = self;
        let call = "call write_table($1, $2, $3, $4, $5, $6)";
        database.rows(call, &[name, relation, &keys, &values, &guard, &expected.flatten()])?;
        Ok(())
    }
}

impl Table for Relation {
    fn get(&self, key: &[u8]) -> Result<Option<Vec<u8>>> {
        let from = &self.relation;
        let sql = format!(
            "select value from {from} where {START} = substr($1::bytea, 1, 2000) and key = $1"
        );
        Ok(self.database.rows(&sql, &[&key])?.pop().map(|row| row.get(0)))
    }

    fn get_each(&self, keys: &[Vec<u8>], visit: &mut dyn FnMut(Option<Vec<u8>>)) -> Result {
        let sql = format!(
            "select (select value from {} where {START} = substr(k, 1, 2000) and key = k)
             from unnest($1::bytea[]) with ordinality as wanted (k, n) order by n",
            self.relation
        );
        Ok(self.database.each(&sql, &[&keys], |row| {
            visit(row.get(0));
            std::ops::ControlFlow::Continue(())
        })?)
    }

    fn scan(&self, range: Range<Vec<u8>>, reverse: bool, most: usize, visit: &mut Visit) -> Result {
        let order = if reverse { "desc" } else { "asc" };
        let sql = format!(
            "select key, value from {}
             where {START} between substr($1::bytea, 1, 2000) and substr($2::bytea, 1, 2000)
                 and key >= $1 and key < $2
             order by {START} {order}, key {order} limit $3",
            self.relation
        );
        let (most, mut left) = (i64::try_from(most).unwrap_or(i64::MAX), most);
        Ok(self.database.each(&sql, &[&range.start, &range.end, &most], |row| {
            left -= 1;
            let flow = visit(row.get(0), row.get(1));
            // Breaking out of a query closes its connection, so do not break at the last row.
            if left == 0 { std::ops::ControlFlow::Continue(()) } else { flow }
        })?)
    }
}

impl DerivedTable for Relation {
    fn write(&self, changes: Changes, _: u64) -> Result {
        self.apply(changes, None)
    }

    fn write_if(&self, guard: Guard, changes: Changes, _: u64) -> Result {
        self.apply(changes, Some(guard))
    }

    fn save(&self) -> Result {
        Ok(())
    }
}
