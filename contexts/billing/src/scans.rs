//! Going through all of a view.

use bailiwick::{Host, Item, Reader, Request, Result, Scan, Sender, Target, View};

pub fn by_index(index: &str) -> Scan {
    Scan::by(index).limit(1000)
}

/// Every row that `scan` finds, once the view has all that is committed.
pub async fn read_all<V: View>(host: &impl Host, scan: Scan) -> Result<Vec<Item<V>>> {
    let (mut pages, mut rows) = (host.reader::<V>()?.latest().pages(scan), Vec::new());
    while let Some(page) = pages.next().await? {
        rows.extend(page);
    }
    Ok(rows)
}

/// Sends `command` to the aggregate that each row's key names, a page at a time.
pub async fn send_to_each<V: View, A: Target<Command: Clone>>(
    view: &Reader<V>,
    scan: Scan,
    sender: &Sender<A>,
    command: A::Command,
) -> Result {
    let mut pages = view.pages(scan);
    while let Some(rows) = pages.next().await? {
        let replies =
            sender.batch(rows.into_iter().map(|it| Request::new(it.key, command.clone())));
        replies.await.into_iter().try_for_each(|reply| reply.map(drop))?;
    }
    Ok(())
}
