//! Work on a store's folder while no context runs on it. These calls block.

use std::io::{Read, Write};
use std::path::Path;

use super::context::Context;
use crate::model::error::{Error, Result};
use crate::store::{backup, embedded};

impl Context {
    /// Makes a new store in `folder` from a backup, and gives the position of its last event.
    /// It never overwrites a store, and a cut or damaged backup leaves none behind.
    pub fn restore(&self, backup: impl Read, folder: impl AsRef<Path>) -> Result<u64> {
        let load = |log: &dyn crate::store::Log| backup::load(self.name, backup, log);
        Ok(embedded::create_from(folder.as_ref(), self.name, load)?.0.position)
    }

    /// Writes the intact beginning of the damaged log in `folder` as a backup, and gives the
    /// position of its last event. The folder is not changed.
    pub fn salvage(&self, folder: impl AsRef<Path>, mut backup: impl Write) -> Result<u64> {
        let survey = embedded::survey(folder.as_ref(), self.name)?;
        for chunk in backup::Chunks::new(self.name, survey.records) {
            let written = backup.write_all(&chunk?);
            written
                .map_err(|error| Error::Unavailable(format!("cannot write the backup: {error}")))?;
        }
        Ok(survey.intact.position)
    }
}
