//! `dead-letters`

use super::Remote;
use super::arguments::LetterAction;
use super::output::{JsonArray, Table, print, print_json, printable};
use crate::engine::subscribe::reaction::letters::DeadLetter;
use crate::model::error::{Failure, Result};
use crate::model::limits::PAGE_ITEMS;

pub(super) async fn run(remote: &Remote, action: Option<LetterAction>) -> Result<(), Failure> {
    let report = |done: &str, id: &str| match remote.json {
        true => print_json(&serde_json::json!({ done: id })),
        false => print(format!("{done} {id}")),
    };
    match action.unwrap_or(LetterAction::List) {
        LetterAction::List if remote.json => {
            let mut array = JsonArray::default();
            each_page(remote, |page| array.print(&page)).await?;
            array.finish()?
        }
        LetterAction::List => {
            let mut table = Table::new(["ID", "PARKED", "STREAM", "EVENT", "WAITING", "ERROR"]);
            if each_page(remote, |page| table.print(page.into_iter().map(row))).await? == 0 {
                print("There are no dead letters.")?
            }
        }
        LetterAction::Show { id } if remote.json => {
            print_json(&remote.client.dead_letter(&id).await?)?
        }
        LetterAction::Show { id } => {
            let letter = serde_json::to_string_pretty(&remote.client.dead_letter(&id).await?)?;
            letter.lines().try_for_each(|line| print(printable(line)))?;
        }
        LetterAction::Redrive { mut ids, all: every_one } => {
            if every_one {
                // All are listed first, so that those which the redrives park are left alone.
                each_page(remote, |page| {
                    ids.extend(page.into_iter().map(|letter| letter.id));
                    Ok(())
                })
                .await?;
            }
            for id in ids {
                remote.client.redrive(&id).await?;
                report("redriven", &id)?;
            }
        }
        LetterAction::Discard { ids } => {
            for id in ids {
                remote.client.discard(&id).await?;
                report("discarded", &id)?;
            }
        }
    }
    Ok(())
}

/// Tells how many letters there were.
async fn each_page(
    remote: &Remote,
    mut each: impl FnMut(Vec<DeadLetter>) -> std::io::Result<()>,
) -> Result<usize, Failure> {
    let (mut after, mut count) = (None::<String>, 0);
    loop {
        let page = remote.client.dead_letters(after.as_deref(), PAGE_ITEMS).await?;
        let Some(last) = page.last() else { return Ok(count) };
        (after, count) = (Some(last.id.clone()), count + page.len());
        each(page)?;
    }
}

fn row(DeadLetter { id, event, waiting, time, error, .. }: DeadLetter) -> [String; 6] {
    let stream = format!("{}/{}", event.tenant.qualify(event.aggregate()), event.id());
    [id, format!("{time:.0}"), stream, event.kind().into(), waiting.to_string(), error]
}
