//! `view`

use futures_util::TryStreamExt;
use serde_json::value::RawValue;

use super::Remote;
use super::arguments::ViewFlags;
use super::output::{JsonArray, Table, print, printable};
use crate::engine::subscribe::upstream::Feed;
use crate::model::error::{Error, Failure, Result};
use crate::model::json;
use crate::model::limits::PAGE_ITEMS;
use crate::model::query::{Counted, Freshness, Query, ViewPort, Wanted};
use crate::model::scan::{Page, Scan};

pub(super) async fn print_view(remote: &Remote, flags: ViewFlags) -> Result<(), Failure> {
    let ViewFlags { name, key, prefix, index, value, within, with, count, watch, limit } = flags;
    let view = remote.client.view(&name)?;
    let mut scan =
        value.into_iter().fold(Scan { index, prefix, within, ..Scan::all() }, Scan::equal);
    for condition in with {
        let parts =
            condition.split_once(':').ok_or(Error::invalid("--with", "must be FIELD:VALUE"));
        scan = parts.map(|(field, value)| scan.with(field, value))?;
    }
    let wanted = match &key {
        Some(key) => Wanted::Row(key.into()),
        None if count => Wanted::Count(scan.clone().into()),
        None => Wanted::Page(Scan { limit, ..scan.clone() }.into()),
    };
    let query = Query { wanted, wait: freshness(remote, &*view).await?, caller: None };
    let show = |json: String| print(if remote.json { json } else { printable(&json) });
    if watch {
        let mut answers = view.watch(query);
        while let Some(answer) = answers.try_next().await? {
            show(answer.unwrap_or("null".into()))?;
        }
    } else if let Some(key) = key {
        let missing = || Error::NotFound(format!("the view `{name}` has no row {key:?}"));
        show(view.read(query).await?.ok_or_else(missing)?)?;
    } else if count {
        let answer = view.read(query).await?.unwrap_or_default();
        let Counted { count } = json::read(answer.as_bytes())?;
        show(if remote.json { answer } else { count.to_string() })?;
    } else {
        print_pages(remote, &*view, scan, query.wait, limit.unwrap_or(usize::MAX)).await?;
    }
    Ok(())
}

/// Whatever was committed before this call is shown, unless the view has stopped short of it.
async fn freshness(remote: &Remote, view: &dyn ViewPort) -> Result<Freshness> {
    // A confined caller gets no status.
    let wait = match remote.client.status().await {
        Err(Error::Forbidden(_)) => Freshness::Latest,
        status => Freshness::Position(status?.head),
    };
    match view.read(Query { wanted: Wanted::Row("?".into()), wait, caller: None }).await {
        Err(behind @ Error::ViewBehind(_)) => {
            tracing::warn!("{behind}");
            Ok(Freshness::Any)
        }
        other => other.map(|_| wait),
    }
}

async fn print_pages(
    remote: &Remote,
    view: &dyn ViewPort,
    mut scan: Scan,
    wait: Freshness,
    mut left: usize,
) -> Result<(), Failure> {
    let (mut array, mut table) = (JsonArray::default(), Table::new(["KEY", "VALUE"]));
    while left > 0 {
        let wanted = Wanted::Page(scan.clone().limit(PAGE_ITEMS.min(left)).into());
        let answer = view.read(Query { wanted, wait, caller: None }).await?.unwrap_or_default();
        let page: Page<&RawValue> = json::read(answer.as_bytes())?;
        left = left.saturating_sub(page.items.len());
        match remote.json {
            true => array.print(&page.items),
            false => table.print(page.items.into_iter().map(|it| [it.key, it.value.get().into()])),
        }?;
        let Some(next) = page.next else { break };
        scan = scan.after(next);
    }
    Ok(if remote.json { array.finish() } else { table.print([]) }?)
}
