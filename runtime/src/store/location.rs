//! Naming a store, and opening it.

use std::fmt;
use std::path::{Path, PathBuf};
use std::sync::Arc;

#[cfg(feature = "postgres")]
use super::postgres::{self, Postgres};
use super::threads::Threads;
use super::{Storage, embedded, memory};
use crate::model::error::{Error, Result};

/// Where a context keeps its data. It displays without any password.
#[derive(Clone)]
pub struct Store(Location);

#[derive(Clone)]
enum Location {
    Folder(PathBuf),
    Memory(Arc<memory::Memory>),
    #[cfg(feature = "simulator")]
    Node(Arc<memory::Memory>, Arc<dyn memory::Connection>),
    #[cfg(feature = "postgres")]
    Postgres(Arc<postgres::Address>),
}

impl Store {
    /// The embedded store, in the folder `path`, which is created if need be.
    /// One process at a time may use it.
    pub fn folder(path: impl Into<PathBuf>) -> Self {
        Self(Location::Folder(path.into()))
    }

    /// A schema in the PostgreSQL database at `url`, which is created if need be. Several nodes may
    /// use it at once, each served by an [`http::Server`](crate::http::Server).
    ///
    /// The URL is read as `psql` reads it, along with libpq's variables and files. Unlike there,
    /// `sslmode=require` verifies the server's certificate and name.
    #[cfg(feature = "postgres")]
    pub fn postgres(url: &str) -> Result<Self> {
        Ok(Self(Location::Postgres(Arc::new(postgres::Address::parse(url)?))))
    }

    /// A store in memory, for tests. It uses no threads. Its clones share its data, so a
    /// context can be stopped and started on it again.
    pub fn memory() -> Self {
        Self::memory_with_seed(fastrand::u64(..))
    }

    /// A store in memory whose event ids follow from `seed`, so that a run can be repeated exactly.
    pub fn memory_with_seed(seed: u64) -> Self {
        Self(Location::Memory(Arc::new(memory::Memory::new(seed))))
    }

    /// Makes the next write go wrong. Several calls queue up.
    ///
    /// # Panics
    /// If this is not a store in memory.
    pub fn fail_next(&self, fault: memory::Fault) {
        match &self.0 {
            Location::Memory(memory) => memory.fail_next(fault),
            _ => panic!("only `Store::memory()` can be made to fail"),
        }
    }

    /// A store in `memory`. With a `connection`, it is one of several nodes that share the memory.
    #[cfg(feature = "simulator")]
    pub(crate) fn simulated(
        memory: Arc<memory::Memory>,
        connection: Option<Arc<dyn memory::Connection>>,
    ) -> Self {
        Self(match connection {
            Some(connection) => Location::Node(memory, connection),
            None => Location::Memory(memory),
        })
    }

    pub(crate) fn threads(&self) -> Threads {
        match &self.0 {
            Location::Folder(_) => Threads::Pool,
            Location::Memory(_) => Threads::Inline,
            #[cfg(feature = "simulator")]
            Location::Node(_, connection) => {
                let connection = connection.clone();
                Threads::Simulated(Arc::new(move || connection.delay()))
            }
            #[cfg(feature = "postgres")]
            Location::Postgres(_) => Threads::Remote,
        }
    }

    /// A number that no other run on this store, or on a copy of it, has drawn.
    pub(crate) fn draw(&self) -> Result<u64> {
        match &self.0 {
            Location::Memory(memory) => Ok(memory.draw()),
            #[cfg(feature = "simulator")]
            Location::Node(memory, _) => Ok(memory.draw()),
            _ => getrandom::u64().map_err(|error| {
                Error::Unavailable(format!("the system has no randomness: {error}"))
            }),
        }
    }

    pub(crate) fn open(&self, context: &str) -> Result<Arc<dyn Storage>> {
        match &self.0 {
            Location::Folder(path) => Ok(Arc::new(embedded::Embedded::open(path, context)?)),
            Location::Memory(memory) => memory::open(memory, context),
            #[cfg(feature = "simulator")]
            Location::Node(memory, connection) => {
                memory::open_node(memory, context, connection.clone())
            }
            #[cfg(feature = "postgres")]
            Location::Postgres(address) => Ok(Arc::new(Postgres::open(address, context)?)),
        }
    }

    /// Opens it only to read, beside the context that writes to it.
    pub(crate) fn observe(&self, context: &str) -> Result<Arc<dyn Storage>> {
        match &self.0 {
            #[cfg(feature = "postgres")]
            Location::Postgres(address) => Ok(Arc::new(Postgres::observe(address, context)?)),
            _ => Err(Error::Setup(format!("{self} can be read only through `{context}` itself"))),
        }
    }

    /// Makes a new store from what `fill` appends. It appears whole or not at all.
    pub(crate) fn create_from<T>(
        &self,
        context: &str,
        fill: impl FnOnce(&dyn Storage) -> Result<T>,
    ) -> Result<T> {
        match &self.0 {
            Location::Folder(path) => embedded::create_from(path, context, fill),
            #[cfg(feature = "postgres")]
            Location::Postgres(address) => postgres::create_from(address, context, fill),
            _ => Err(Error::Setup("give a folder or a database to make the store in".into())),
        }
    }

    pub(crate) fn path(&self) -> Option<&Path> {
        if let Location::Folder(path) = &self.0 { Some(path) } else { None }
    }
}

impl fmt::Display for Store {
    fn fmt(&self, out: &mut fmt::Formatter) -> fmt::Result {
        match &self.0 {
            Location::Folder(path) => path.display().fmt(out),
            #[cfg(feature = "postgres")]
            Location::Postgres(address) => address.fmt(out),
            _ => out.write_str("memory"),
        }
    }
}
