//! Restores a backup, and salvages a damaged log. These calls block.

use std::collections::BTreeSet;
use std::io::{Read, Write};
use std::path::Path;

use itertools::Itertools;
use jiff::Timestamp;

use crate::engine::erase::Pass;
use crate::engine::log::erasures::{Requested, Rounds, announced};
use crate::engine::wiring::Context;
use crate::model::erasure::{Erasure, Subjects};
use crate::model::error::{Error, Result};
use crate::store::{Storage, Store, backup, embedded};

impl Context {
    /// Makes a new `store` from a backup of any kind of store, and gives the position of its last
    /// event. It never overwrites a store, and a cut or damaged backup leaves none behind.
    pub fn restore(&self, backup: impl Read, store: Store) -> Result<u64> {
        let load = |log: &dyn Storage| backup::load(self.name, backup, log, &mut |_| Ok(false));
        Ok(store.create_from(self.name, load)?.0.position)
    }

    /// As [`restore`](Self::restore), but what this context's redactions take out for the `erasures`
    /// never reaches the store. At its start, it asks its upstreams what they have redacted. Get the list from [`Runtime::erasures`](crate::Runtime::erasures).
    pub fn restore_erased(
        mut self,
        backup: impl Read,
        store: Store,
        mut erasures: Vec<Erasure>,
    ) -> Result<u64> {
        self.check()?;
        if self.redactors.is_empty() && erasures.iter().any(|it| it.context == self.name) {
            return Err(Error::Setup("this program does not say what is personal; restore with one that has `.redact(…)`".into()));
        }
        // The round must be later than any in the backup, even under a test clock.
        let times = erasures.iter().map(|it| it.finished.unwrap_or(it.requested));
        let last = times.fold(Timestamp::now(), Timestamp::max).as_microsecond();

        let rounds = Rounds { last, finished: last - 1, ..Rounds::default() };
        let (mut pass, upstreams) =
            (Pass::new(self.redactors.into(), rounds), self.sources.upstreams());
        let subjects = |erasures: &[Erasure]| [(); 2].map(|()| Subjects::of(erasures, self.name));
        [pass.subjects, pass.subjects_ever] = subjects(&erasures);
        store.create_from(self.name, |log| {
            let (head, _) = backup::load(self.name, backup, log, &mut |records| {
                let mut is_changed = false;
                for commit in records.chunk_by_mut(|part, _| part.continues()) {
                    is_changed |= pass.edit(commit)?;
                    // What comes after an erasure that the backup has finished is not to be erased.
                    let finished: BTreeSet<_> =
                        announced(commit, self.name).map_ok(|it| it.erasure).try_collect()?;
                    if !finished.is_empty() {
                        erasures.retain(|it| !finished.contains(&it.erasure));
                        [pass.subjects, pass.subjects_ever] = subjects(&erasures);
                    }
                }
                Ok(is_changed)
            })?;
            let request = |erasure: Erasure| {
                let from =
                    upstreams.contains_key(&*erasure.context).then(|| erasure.context.clone());
                let erasure = Erasure { finished: None, waiting_for: Vec::new(), ..erasure };
                Requested { erasure, from }.record()
            };
            let records: Vec<_> = erasures.into_iter().map(request).try_collect()?;
            log.append(&mut [records]).map(|()| head.position)
        })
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
