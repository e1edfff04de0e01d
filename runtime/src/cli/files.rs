//! Subcommands that read or write backups and folders.

use std::fs::File;
use std::io::{BufReader, Read, Seek, Write};
use std::path::Path;

use serde_json::json;
use tempfile::NamedTempFile;

use super::arguments::OfflineCommand;
use super::output::{print, print_json, progress};
use super::{App, Config, Remote, erasures, rehearsal, scratch};
use crate::engine::wiring::Context;
use crate::model::error::{Error, Failure, Result};
use crate::store::embedded::cannot;
use crate::store::files::sync_folder;
use crate::store::{Store, backup};

type Done = Result<(), Failure>;

pub(super) fn run(app: App, command: OfflineCommand, json: bool) -> Done {
    let load = |place| -> Result<_, Failure> {
        let config = Config::load(app.name, place)?;
        let mut context = (app.build)(&config)?;
        context.settings = config.settings(&context.settings)?;
        Ok((context, config))
    };
    match command {
        OfflineCommand::Restore { file, erasures, place } => {
            let erasures = erasures.map(|file| erasures::read(&file)).transpose()?;
            let (context, config) = load(place)?;
            let input = File::open(&file).map_err(cannot("read", &file))?;
            let bar =
                progress("restoring {wide_bar} {bytes}/{total_bytes}", input.metadata()?.len());
            let (input, has_list) = (BufReader::new(bar.wrap_read(input)), erasures.is_some());
            let (can_erase, store) = (!context.redactors.is_empty(), config.store());
            let head = match erasures {
                Some(erasures) => context.restore_erased(input, store, erasures),
                None => context.restore(input, store),
            }?;
            drop(bar);
            if can_erase && !has_list {
                eprintln!(
                    "note: whoever was erased after this backup was taken is back. To prevent that, restore with `--erasures FILE`, which holds what `erasures` prints"
                );
            }
            report(json, "restored", head, config.store())
        }
        OfflineCommand::ImportEvents { file, place } => {
            let (context, config) = load(place)?;
            let input: Box<dyn Read> = match file.to_str() {
                Some("-") => Box::new(std::io::stdin()),
                _ => Box::new(File::open(&file).map_err(cannot("read", &file))?),
            };
            let bar = progress("{spinner} importing {bytes} {elapsed}", 0);
            let head = context.import(bar.wrap_read(input), config.store())?;
            drop(bar);
            report(json, "imported", head, config.store())
        }
        OfflineCommand::Salvage { file, place } => {
            let ((context, config), mut draft) = (load(place)?, draft_of(&file)?);
            let store = config.store();
            let folder = store.path().ok_or("only the embedded store can be salvaged")?;
            let bar = progress("{spinner} salvaging {bytes}", 0);
            let head = context.salvage(folder, bar.wrap_write(&mut draft))?;
            drop(bar);
            keep(draft, &file)?;
            report(json, "salvaged", head, file.display())
        }
        OfflineCommand::Rehearse { file, place } => {
            let (context, input) =
                (load(place)?.0, File::open(&file).map_err(cannot("read", &file))?);
            // Beside the backup, because the system's temporary folder may be in memory.
            let scratch = scratch::folder_in(folder_of(&file))
                .or_else(|_| scratch::folder_in(&std::env::temp_dir()))?;
            let bar = progress(
                "{spinner} rehearsing {bytes}/{total_bytes} {elapsed}",
                input.metadata()?.len(),
            );
            let rehearsal = context.rehearse(BufReader::new(bar.wrap_read(input)), &scratch)?;
            drop(bar);
            rehearsal::print(&rehearsal, json)
        }
        OfflineCommand::Describe { place } => {
            let description = load(place)?.0.describe()?;
            Ok(if json {
                print_json(&description)
            } else {
                print(description.to_string().trim_end())
            }?)
        }
        OfflineCommand::Verify { place } => {
            let (context, config) = load(place)?;
            verify(context, config.store(), json)
        }
    }
}

pub(super) async fn backup(remote: &Remote, file: &Path) -> Done {
    let context = remote.client.status().await?.context;
    let (mut draft, bar) = (draft_of(file)?, progress("{spinner} backing up {bytes}", 0));
    let save =
        |chunk: &[u8]| bar.wrap_write(&mut draft).write_all(chunk).map_err(cannot("write", file));
    remote.client.backup(save).await?;
    draft.rewind()?;
    let head = backup::read(&context, BufReader::new(&draft), |_| Ok(()))?;
    drop(bar);
    keep(draft, file)?;
    report(remote.json, "saved", head.position, file.display())
}

fn verify(context: Context, store: Store, json: bool) -> Done {
    let bar = progress("{spinner} {msg} {elapsed}", 0);
    let verified = context.verify(store.clone(), |step| bar.set_message(step.to_owned()))?;
    drop(bar);
    if json {
        print_json(&verified)?;
    } else if verified.rebuild_because.is_none() {
        print(format!(
            "intact: {store} has {} events in {} streams; {} snapshots and {} view entries equal a fresh replay",
            verified.events, verified.streams, verified.snapshots, verified.rows
        ))?;
    }
    verified.rebuild_because.map_or(Ok(()), |cause| {
        Err(format!(
            "{cause}. The log is intact, with {} events. The derived data has been deleted, and the \
             next start builds it again",
            verified.events
        )
        .into())
    })
}

/// A backup gets its name only once it is whole, so that a failed one replaces nothing.
fn draft_of(file: &Path) -> Result<NamedTempFile> {
    if file.exists() && !backup::is_one(file) {
        let file = file.display();
        return Err(Error::Setup(format!(
            "{file} exists and is not a backup; choose another name"
        )));
    }
    scratch::file_in(folder_of(file)).map_err(cannot("write", file))
}

fn keep(draft: NamedTempFile, file: &Path) -> Result {
    let keep = || {
        draft.as_file().sync_all()?;
        draft.persist(file)?;
        sync_folder(folder_of(file))
    };
    keep().map_err(cannot("write", file))
}

fn folder_of(file: &Path) -> &Path {
    file.parent().filter(|folder| !folder.as_os_str().is_empty()).unwrap_or(Path::new("."))
}

fn report(json: bool, done: &str, head: u64, path: impl std::fmt::Display) -> Done {
    Ok(match json {
        true => print_json(&json!({"head": head, "path": path.to_string()})),
        false => print(format!("{done} {head} events in {path}")),
    }?)
}
