//! Going through all of a view.

use bailiwick::{Item, Pages, Reader, Request, Result, Scan, Sender, Target, View};
use futures_util::stream::{self, BoxStream, StreamExt};

pub const ROWS_A_PAGE: usize = 1000;

/// The rows that `scan` finds, a page at a time, once the view has all that is committed.
pub fn pages<V: View>(view: &Reader<V>, scan: Scan) -> BoxStream<'static, Result<Vec<Item<V>>>> {
    let next = |mut pages: Pages<V>| async { Ok(pages.next().await?.map(|rows| (rows, pages))) };
    stream::try_unfold(view.latest().pages(scan.limit(ROWS_A_PAGE)), next).boxed()
}

/// Sends `command` to the aggregate that each row's key names, a page at a time.
pub async fn send_to_each<V: View, A: Target<Command: Clone>>(
    view: &Reader<V>,
    scan: Scan,
    sender: &Sender<A>,
    command: A::Command,
) -> Result {
    let mut pages = view.pages(scan.limit(ROWS_A_PAGE));
    while let Some(rows) = pages.next().await? {
        let replies =
            sender.batch(rows.into_iter().map(|it| Request::new(it.key, command.clone())));
        replies.await.into_iter().try_for_each(|reply| reply.map(drop))?;
    }
    Ok(())
}
