//! `erase`, `erasures`, and the list that `restore` reads.

use std::path::Path;
use std::time::Duration;

use futures_util::{StreamExt, stream};

use super::Remote;
use super::output::{print, print_json, printable, progress};
use crate::engine::status::{SubscriberKind, SubscriberState};
use crate::model::erasure::Erasure;
use crate::model::error::{Error, Failure, Result};
use crate::model::json;
use crate::model::limits::PAGE_ITEMS;
use crate::ops::lines::lines;
use crate::store::embedded::cannot;

const REQUESTS_AT_ONCE: usize = 32;
const POLL_INTERVAL: Duration = Duration::from_millis(50);

pub(super) async fn erase(remote: &Remote, aggregate: &str, ids: &[String]) -> Result<(), Failure> {
    let requests = stream::iter(ids).map(|id| remote.client.request_erasure(aggregate, id));
    let outcomes: Vec<_> = requests.buffered(REQUESTS_AT_ONCE).collect().await;
    let (bar, mut refusals) = (progress("{spinner} erasing {msg} {elapsed}", 0), Vec::new());
    for outcome in outcomes {
        let erasure = match outcome {
            Ok(requested) => {
                wait(remote, &requested.erasure, |cause| bar.set_message(cause)).await?
            }
            Err(error) => {
                refusals.push(error);
                continue;
            }
        };
        let waiting = match erasure.waiting_for.join(", ") {
            names if names.is_empty() => names,
            names => format!("; yet to follow: {names}"),
        };
        bar.suspend(|| match remote.json {
            true => print_json(&erasure),
            false => print(format!("erased {aggregate} {}{waiting}", printable(&erasure.id))),
        })?;
    }
    let last = refusals.pop();
    refusals.iter().for_each(|error| eprintln!("error: {error}"));
    Ok(last.map_or(Ok(()), Err)?)
}

/// Waits until an erasure has finished, and tells `show` of anything that holds it up.
async fn wait(remote: &Remote, id: &str, show: impl Fn(String)) -> Result<Erasure, Failure> {
    loop {
        let erasure = remote.client.erasure(id).await?;
        if erasure.finished.is_some() {
            return Ok(erasure);
        }
        let subscribers = remote.client.status().await?.subscribers;
        for eraser in subscribers.into_iter().filter(|it| it.kind == SubscriberKind::Eraser) {
            let cause = eraser.error.unwrap_or_default();
            if eraser.state == SubscriberState::Stopped {
                Err(format!("the erasure is held up, and will try again: {cause}"))?;
            }
            show(printable(&cause));
        }
        tokio::time::sleep(POLL_INTERVAL).await;
    }
}

pub(super) async fn list(remote: &Remote) -> Result<(), Failure> {
    let mut after = None::<String>;
    loop {
        let page = remote.client.erasures(after.as_deref(), PAGE_ITEMS).await?;
        let Some(last) = page.last() else { return Ok(()) };
        after = Some(last.erasure.clone());
        page.iter().try_for_each(print_json)?;
    }
}

pub(super) fn read(file: &Path) -> Result<Vec<Erasure>> {
    let read = |(number, line): (u64, Result<String>)| {
        line.and_then(|line| json::parse(line.as_bytes())).map_err(|error| {
            let file = file.display();
            Error::Setup(format!("{file}, line {number}: {error}; give what `erasures` prints"))
        })
    };
    lines(std::fs::File::open(file).map_err(cannot("read", file))?).map(read).collect()
}
