//! The process that finds the accounts which are due. Each decides for itself what that means.

use std::time::Duration;

use bailiwick::{Failure, Reader, Request, Sender, Tick, by};

use crate::account::{Account, AccountCommand};
use crate::views::accounts::AccountRow;

pub async fn close_bills(
    tick: Tick,
    (rows, accounts): (Reader<AccountRow>, Sender<Account>),
) -> Result<(), Failure> {
    // An account that is ahead of the clock was last looked at before the clock went back.
    let ahead = by!(AccountRow, "since").from(tick.now() + Duration::from_nanos(1));
    let mut failure = None;
    for scan in [by!(AccountRow, "due").to(tick.now()), ahead] {
        let mut pages = rows.pages(scan.limit(1000));
        while let Some(due) = pages.next().await? {
            let requests = due.iter().map(|row| Request::new(&row.key, AccountCommand::CatchUp {}));
            // One account in trouble must not hold up the others' bills.
            failure = failure.or(accounts.batch(requests).await.into_iter().find_map(Result::err));
        }
    }
    failure.map_or(Ok(()), |error| Err(error.into()))
}
