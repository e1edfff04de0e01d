//! Rewrites pages of the log in place, each with the rows of `events` and `notes` that came from it.

use itertools::Itertools;
use tokio_postgres::Row;

use super::columns::Columns;
use super::node::Node;
use super::page;
use crate::model::error::Result;
use crate::model::limits::PAGE_BYTES;
use crate::store::record::{Commit, Record};
use crate::store::{Edit, codec};

pub(super) fn run(node: &Node, rows: impl Iterator<Item = Result<Row>>, edit: &mut Edit) -> Result {
    let (mut changes, mut pages, mut records) = (Changes::default(), Vec::new(), Vec::new());
    for row in rows {
        let row = row?;
        records.extend(page::unpack(&row)?);
        pages.push(row);
        if records.last().is_some_and(Record::continues) {
            continue;
        }
        if edit(&mut records)? {
            let mut edited = records.drain(..);
            pages.iter().try_for_each(|row| changes.add(row, &mut edited))?;
        }
        pages.clear();
        records.clear();
        if changes.bytes >= PAGE_BYTES / 4 {
            std::mem::take(&mut changes).write(node)?;
        }
    }
    changes.write(node)
}

/// What one transaction changes.
#[derive(Default)]
struct Changes {
    /// Each page's number, the check that it had, and its new bytes.
    pages: Vec<(i64, Vec<u8>, Vec<u8>)>,
    commits: Vec<Commit>,
    /// Each key, with its old value and its new one.
    key_values: Vec<(String, Vec<u8>, Option<Vec<u8>>)>,
    bytes: usize,
}

impl Changes {
    /// Replaces the page in `row` with as many of the `edited` records as it has.
    fn add(&mut self, row: &Row, edited: &mut impl Iterator<Item = Record>) -> Result {
        let mut bytes = Vec::new();
        for pair in page::unpack(row)?.into_iter().zip(edited) {
            codec::encode_into(&pair.1, &mut bytes);
            match pair {
                (old, new) if old == new => {}
                (_, Record::Commit(commit)) => self.commits.push(commit),
                (Record::KeyValue { value: Some(old), .. }, Record::KeyValue { key, value }) => {
                    self.key_values.push((key, old, value))
                }
                _ => {}
            }
        }
        self.bytes += bytes.len();
        self.pages.push((row.get(0), page::check_of(row).to_vec(), page::pack(&bytes)));
        Ok(())
    }

    fn write(self, node: &Node) -> Result {
        if self.pages.is_empty() {
            return Ok(());
        }
        let (numbers, checks, pages): (Vec<_>, Vec<_>, Vec<_>) =
            self.pages.into_iter().multiunzip();
        let (keys, old, new): (Vec<_>, Vec<_>, Vec<_>) = self.key_values.into_iter().multiunzip();
        let mut events = Columns::default();
        self.commits.iter().for_each(|commit| events.add(commit));
        node.database.rows(
            "call rewrite($1, $2, $3, $4, $5, $6, $7, $8, $9, $10, $11, $12, $13, $14, $15)",
            &[
                &node.id()?,
                &numbers,
                &checks,
                &pages,
                &events.versions,
                &events.type_versions,
                &events.aggregates,
                &events.ids,
                &events.data,
                &events.provenances,
                &events.tenants,
                &events.metas,
                &keys,
                &old,
                &new,
            ],
        )?;
        Ok(())
    }
}
