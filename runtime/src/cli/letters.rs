//! `dead-letters`

use super::Remote;
use super::arguments::LetterAction;
use super::output::{print, print_json, printable, table};
use crate::engine::reaction::letters::DeadLetter;
use crate::model::error::{Failure, Result};
use crate::model::limits::PAGE_ITEMS;

pub(super) async fn run(remote: &Remote, action: Option<LetterAction>) -> Result<(), Failure> {
    let report = |done: &str, id: &str| match remote.json {
        true => print_json(&serde_json::json!({ done: id })),
        false => print(format!("{done} {id}")),
    };
    match action.unwrap_or(LetterAction::List) {
        LetterAction::List if remote.json => print_json(&all(remote).await?)?,
        LetterAction::List => print(list(all(remote).await?))?,
        LetterAction::Show { id } if remote.json => {
            print_json(&remote.client.dead_letter(&id).await?)?
        }
        LetterAction::Show { id } => {
            let letter = serde_json::to_string_pretty(&remote.client.dead_letter(&id).await?)?;
            letter.lines().try_for_each(|line| print(printable(line)))?;
        }
        LetterAction::Redrive { mut ids, all: every_one } => {
            if every_one {
                ids = all(remote).await?.into_iter().map(|letter| letter.id).collect();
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

async fn all(remote: &Remote) -> Result<Vec<DeadLetter>> {
    let mut letters = Vec::<DeadLetter>::new();
    loop {
        let page =
            remote.client.dead_letters(letters.last().map(|last| &*last.id), PAGE_ITEMS).await?;
        if page.is_empty() {
            return Ok(letters);
        }
        letters.extend(page);
    }
}

fn list(letters: Vec<DeadLetter>) -> String {
    if letters.is_empty() {
        return "There are no dead letters.".into();
    }
    let rows = letters.into_iter().map(|DeadLetter { id, event, waiting, time, error, .. }| {
        let stream = format!("{}/{}", event.aggregate(), event.id());
        [id, format!("{time:.0}"), stream, event.kind().into(), waiting.to_string(), error]
    });
    table(["ID", "PARKED", "STREAM", "EVENT", "WAITING", "ERROR"], rows)
}
