//! The process that finds the accounts which are due. Each decides for itself what that means.

use bailiwick::{Failure, Reader, Request, Scan, Sender, Tick};

use crate::account::{Account, AccountCommand};
use crate::views::accounts::AccountRow;

pub async fn close_bills(
    tick: Tick,
    (rows, accounts): (Reader<AccountRow>, Sender<Account>),
) -> Result<(), Failure> {
    let (mut pages, mut failure) = (rows.pages(Scan::by("due").to(tick.now()).limit(1000)), None);
    while let Some(due) = pages.next().await? {
        let requests = due.iter().map(|row| Request::new(&row.key, AccountCommand::CatchUp {}));
        // One account in trouble must not hold up the others' bills.
        failure = failure.or(accounts.batch(requests).await.into_iter().find_map(Result::err));
    }
    failure.map_or(Ok(()), |error| Err(error.into()))
}
