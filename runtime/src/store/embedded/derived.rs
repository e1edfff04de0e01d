//! The fjall database. All of it can be built again from the log.

use std::collections::BTreeMap;
use std::fmt::Display;
use std::path::{Path, PathBuf};
use std::sync::Arc;
use std::time::{Duration, Instant};

use fjall::compaction::Leveled;
use fjall::config::{CompressionPolicy, PinningPolicy};
use fjall::{CompressionType, Database, Keyspace, KeyspaceCreateOptions, PersistMode};
use itertools::Itertools;
use parking_lot::Mutex;

use super::buffered::{Buffer, Buffered};
use super::table::DiskTable;
use crate::model::error::{Error, Result};
use crate::store::watched::Watched;

const CACHE_BYTES: u64 = 48 << 20;
/// How many flushed files fjall gathers before it merges them. Digests are random, so each merge
/// rewrites a whole level. Checking a few more Bloom filters on each read costs less.
const FLUSHES_A_MERGE: u8 = 10;
const TABLE_PREFIX: &str = "table.";
const INDEX: &str = "index";
const DELETION_TIMEOUT: Duration = Duration::from_secs(10);

pub(super) struct Derived {
    /// `None` once closed.
    database: Mutex<Option<Database>>,
    tables: Mutex<BTreeMap<String, Arc<DiskTable>>>,
    /// The folders of deleted keyspaces. Each stays until its last reader has left.
    deleted: Mutex<Vec<PathBuf>>,
    health: Health,
}

impl Derived {
    pub fn open(path: &Path, halted: Watched<Option<Error>>) -> Result<Self> {
        let health = Health { verdict: path.join("damaged"), halted };
        if let Ok(cause) = std::fs::read_to_string(&health.verdict) {
            return Err(Error::Damaged(cause));
        }
        let builder = Database::builder(path).cache_size(CACHE_BYTES).worker_threads(1);
        let database = builder.max_cached_files(Some(cached_files())).open();
        let database = database.map_err(|error| health.judge(error))?;
        let (tables, deleted) = Default::default();
        Ok(Self { database: Mutex::new(Some(database)), tables, deleted, health })
    }

    pub fn health(&self) -> &Health {
        &self.health
    }

    pub fn index<B: Buffer>(&self, number: u64) -> Result<Buffered<B>> {
        self.buffered(&index_name(number))
    }

    /// The numbers of the indexes that there are, in order.
    pub fn index_numbers(&self) -> Result<Vec<u64>> {
        let names = self.database()?.list_keyspace_names();
        let numbers = names.iter().filter_map(|name| name.strip_prefix(INDEX));
        Ok(numbers.map(|digits| digits.parse().unwrap_or(0)).sorted().collect())
    }

    /// Deletes all other indexes.
    pub fn keep_index(&self, number: u64) -> Result {
        let mut others = self.index_numbers()?.into_iter().filter(|other| *other != number);
        others.try_for_each(|other| self.delete(&index_name(other)))
    }

    pub fn wait_for_deletions(&self) -> Result {
        let began = Instant::now();
        while self.deleted.lock().iter().any(|folder| folder.exists()) {
            if began.elapsed() > DELETION_TIMEOUT {
                return Err(Error::Unavailable(
                    "the files of an old index or view are still in use".into(),
                ));
            }
            std::thread::sleep(Duration::from_millis(10));
        }
        Ok(())
    }

    fn delete(&self, name: &str) -> Result {
        let (keyspace, mut deleted) = (self.keyspace(name)?, self.deleted.lock());
        deleted.retain(|folder| folder.exists());
        let folder = keyspace.path().into();
        self.database()?.delete_keyspace(keyspace).map_err(|error| self.health.judge(error))?;
        deleted.push(folder);
        Ok(())
    }

    fn buffered<B: Buffer>(&self, name: &str) -> Result<Buffered<B>> {
        Ok(Buffered::new(self.keyspace(name)?, self.health.clone()))
    }

    pub fn table(&self, name: &str) -> Result<Arc<DiskTable>> {
        let mut tables = self.tables.lock();
        if !tables.contains_key(name) {
            let table = DiskTable::new(self.buffered(&format!("{TABLE_PREFIX}{name}"))?);
            tables.insert(name.into(), Arc::new(table));
        }
        Ok(tables[name].clone())
    }

    pub fn table_names(&self) -> Result<Vec<String>> {
        let keyspaces = self.database()?.list_keyspace_names();
        Ok(keyspaces
            .iter()
            .filter_map(|name| name.strip_prefix(TABLE_PREFIX))
            .map(Into::into)
            .collect())
    }

    pub fn keep_tables(&self, keep: &dyn Fn(&str) -> bool) -> Result {
        for name in self.table_names()?.into_iter().filter(|name| !keep(name)) {
            self.tables.lock().remove(&name).map(|open| open.close(false)).transpose()?;
            self.delete(&format!("{TABLE_PREFIX}{name}"))?;
        }
        Ok(())
    }

    /// fjall's worker ends at its first error, such as a full disk, and ingestion goes on without
    /// it. Files would pile up until the next start, so the store halts.
    pub fn halt_if_unable_to_merge(&self) {
        let probe = self.database.lock().as_ref().map(|it| it.persist(PersistMode::Buffer));
        if let Some(Err(fjall::Error::Poisoned)) = probe {
            let cause = "the files of the indexes and views could not be merged, most likely \
                         because the disk is full; make room, and start the context again";
            self.health.halted.set(Some(Error::Unavailable(cause.into())));
        }
    }

    pub fn close(&self, tidy: bool) -> Result {
        let tables = std::mem::take(&mut *self.tables.lock());
        let closed: Vec<_> = tables.values().map(|table| table.close(tidy)).collect();
        self.database.lock().take();
        closed.into_iter().collect()
    }

    fn database(&self) -> Result<Database> {
        self.database.lock().clone().ok_or_else(Error::shutting_down)
    }

    fn keyspace(&self, name: &str) -> Result<Keyspace> {
        let options = || {
            KeyspaceCreateOptions::default()
                .data_block_compression_policy(CompressionPolicy::all(CompressionType::Lz4))
                .compaction_strategy(Arc::new(
                    Leveled::default().with_l0_threshold(FLUSHES_A_MERGE),
                ))
                // Nearly every look-up of a key or a claim misses, and must do so from memory.
                .filter_block_pinning_policy(PinningPolicy::all(true))
        };
        self.database()?.keyspace(name, options).map_err(|error| self.health.judge(error))
    }
}

fn index_name(number: u64) -> String {
    if number == 0 { INDEX.into() } else { format!("{INDEX}{number}") }
}

/// fjall keeps up to 900 files open by default, which leaves too few of a limit of 1,024.
fn cached_files() -> usize {
    let limit: u64 = cfg_select! {
        unix => rlimit::Resource::NOFILE.get_hard().unwrap_or(1024),
        _ => u64::MAX,
    };
    (limit / 4).clamp(10, 900) as usize
}

/// Turns faults in derived data into errors, and damage into a rebuild at the next start.
#[derive(Clone)]
pub(super) struct Health {
    verdict: PathBuf,
    halted: Watched<Option<Error>>,
}

impl Health {
    pub fn judge(&self, error: fjall::Error) -> Error {
        use std::io::ErrorKind::{InvalidData, NotFound, UnexpectedEof};
        match &error {
            fjall::Error::Io(cause) | fjall::Error::Storage(fjall::LsmError::Io(cause))
                if !matches!(cause.kind(), InvalidData | NotFound | UnexpectedEof) =>
            {
                Error::Unavailable(format!("cannot use the store's indexes and views: {cause}"))
            }
            _ => self.damaged(error),
        }
    }

    pub fn damaged(&self, cause: impl Display) -> Error {
        // If this write fails, the next run finds the damage again.
        _ = std::fs::write(&self.verdict, cause.to_string());
        let error = Error::Unavailable(format!(
            "an index, a snapshot or a view is damaged ({cause}); the log is not, and the next \
             start builds them again from it"
        ));
        self.halted.set(Some(error.clone()));
        error
    }
}
