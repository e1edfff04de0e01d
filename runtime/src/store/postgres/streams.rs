//! Reads the next page of each of many streams, from the table `events`.

use std::collections::VecDeque;
use std::ops::ControlFlow;

use itertools::Itertools;

use super::columns;
use super::node::Node;
use super::page::End;
use crate::model::error::{Error, Result};
use crate::model::limits::PAGE_BYTES;
use crate::model::recorded::Recorded;
use crate::store::EventPage;
use crate::store::record::Stream;

/// A query takes no further stream once it has this much.
const QUERY_BYTES: i64 = PAGE_BYTES as i64;
/// The bytes of an event's data. Only rows from format 1 that are not compressed lack `bytes`.
const SIZE: &str = "coalesce(bytes, pg_column_size(data), 0)";

type Page = Result<Vec<Recorded>>;

/// The pages of `wanted` in turn. Each query is made when its first page is asked for.
pub(super) fn read(
    node: &Node,
    mut wanted: Vec<(Stream, u64)>,
    limit: usize,
) -> impl Iterator<Item = Page> {
    let mut pages = VecDeque::new();
    std::iter::from_fn(move || {
        if pages.is_empty() && !wanted.is_empty() {
            let found = node.replicated(|| first_pages(node, &wanted, limit));
            pages.extend(found.unwrap_or_else(|error| vec![Err(error); wanted.len()]));
            wanted.drain(..pages.len());
        }
        pages.pop_front()
    })
}

/// The pages of at least the first stream, and how far into the log they reach.
fn first_pages(node: &Node, wanted: &[(Stream, u64)], limit: usize) -> Result<(Vec<Page>, End)> {
    let sql = format!(
        "select {}, n, size from (
             select *, sum(size) over (order by n, version rows unbounded preceding) - size - before as earlier
             from unnest($1::text[], $2::text[], $3::bigint[], $5::text[])
                 with ordinality as wanted (a, i, v, t, n),
             lateral (
                 select *, {SIZE} as size,
                     sum({SIZE}) over (order by version rows unbounded preceding) - {SIZE} as before
                 from events where id = i and aggregate = a and tenant = t and version > v
                 order by version limit $4
             ) as found
             where before < {PAGE_BYTES}
         ) as pages
         where earlier < {QUERY_BYTES} order by n, version",
        columns::EVENT,
    );
    let (aggregates, ids, versions, tenants): (Vec<_>, Vec<_>, Vec<_>, Vec<_>) = wanted
        .iter()
        .map(|(stream, version)| {
            let version = i64::try_from(*version).unwrap_or(i64::MAX);
            let tenant = stream.tenant.name().unwrap_or_default();
            (&*stream.aggregate, columns::storable(&stream.id), version, tenant)
        })
        .multiunzip();
    let mut found = Vec::from_iter(wanted.iter().map(|_| Ok(EventPage::up_to(limit))));
    let (mut reached, mut bytes, mut seen) = (0, 0, End::default());
    node.database.each(
        &sql,
        &[&aggregates, &ids, &versions, &(limit as i64), &tenants],
        |row| {
            reached = row.get::<_, i64>("n") as usize;
            bytes += i64::from(row.get::<_, i32>("size"));
            let ((stream, after), page) = (&wanted[reached - 1], &mut found[reached - 1]);
            if let Some(gathered) = page.as_mut().ok().filter(|it| !it.is_full()) {
                match columns::event_of(stream, &row) {
                    Ok(event) if event.version == after + 1 + gathered.events.len() as u64 => {
                        seen.head.position = seen.head.position.max(event.position());
                        gathered.take_from([event].into_iter());
                    }
                    Ok(event) => *page = Err(gap_before(&event)),
                    Err(error) => *page = Err(error),
                }
            }
            ControlFlow::Continue(())
        },
    )?;
    if bytes >= QUERY_BYTES {
        found.truncate(reached);
    }
    Ok((found.into_iter().map(|page| page.map(|it| it.events)).collect(), seen))
}

fn gap_before(event: &Recorded) -> Error {
    let (stream, version) = (Stream::of(event), event.version);
    Error::Damaged(format!(
        "the table `events` lacks a row of {stream} before version {version}; \
         take a backup, and restore it into another database"
    ))
}
