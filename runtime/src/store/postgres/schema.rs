//! Finding a context's schema, and bringing one into being.

use super::database::Database;
use super::{Address, Postgres};
use crate::model::error::{Error, Result};
use crate::model::hash::digest;
use crate::store::codec::FORMAT;
use crate::store::{Log, check_context, check_format};

/// A context's name has only letters, digits, `-` and `_`, so it is safe between quotes.
pub(super) fn name_for(context: &str) -> String {
    format!("bailiwick_{context}").chars().take(63).collect()
}

/// The nodes' secret, if the schema is there and is that of `context`.
pub(super) fn find(database: &Database, context: &str) -> Result<Option<String>> {
    let tables = "select from pg_tables where schemaname = $1 and tablename = 'context'";
    if database.rows(tables, &[&database.schema])?.is_empty() {
        return Ok(None);
    }
    let found = database.row("select format, name, secret from context", &[])?;
    check_format(found.get::<_, i32>(0) as u32)?;
    check_context(found.get(1), context, format_args!("the schema {}", database.schema))?;
    Ok(Some(found.get(2)))
}

pub(super) fn find_or_create(database: &Database, context: &str) -> Result<String> {
    check_server(database)?;
    if let Some(secret) = find(database, context)? {
        return Ok(secret);
    }
    let mut secret = [0; 32];
    getrandom::fill(&mut secret).map_err(Error::failed)?;
    let created = database.script(&format!(
        "create schema if not exists \"{}\"; {} insert into context values ({FORMAT}, '{context}', '{}')",
        database.schema,
        include_str!("schema.sql"),
        hex::encode(secret),
    ));
    // Another node may have been first.
    match (find(database, context)?, created) {
        (Some(secret), _) => Ok(secret),
        (None, created) => Err(created.map_or_else(Error::from, |()| missing(database))),
    }
}

pub(super) fn missing(database: &Database) -> Error {
    Error::NotFound(format!("{} has no schema {}", database.address, database.schema))
}

/// Makes the schema of `context` from what `fill` appends. It appears whole or not at all.
pub(crate) fn create_from<T>(
    address: &Address,
    context: &str,
    fill: impl FnOnce(&dyn Log) -> Result<T>,
) -> Result<T> {
    let database = Database::new(address.clone(), name_for(context));
    let (schema, draft) =
        (&database.schema, format!("restoring_{:032x}", digest(&[context.as_bytes()])));
    if !database.rows("select from pg_namespace where nspname = $1", &[schema])?.is_empty() {
        return Err(Error::Setup(format!(
            "{address} has the schema {schema} already, and a restore never overwrites one; \
             choose another database"
        )));
    }
    let discard = || database.script(&format!("drop schema if exists {draft} cascade"));
    discard()?;
    let made = Postgres::join(Database::new(address.clone(), draft.clone()), context);
    let made = made.and_then(|store| {
        let value = fill(&store)?;
        // Only the restore that filled the draft is still a node of it.
        let node = store.node.id()?;
        let rename = format!(
            "select hold_node({node}); delete from nodes; alter schema {draft} rename to \"{schema}\""
        );
        store.database.script(&rename)?;
        Ok(value)
    });
    let _nothing_of_value = discard();
    made
}

fn check_server(database: &Database) -> Result {
    let server = database.row(
        "select current_setting('server_version_num')::integer >= 150000,
             current_setting('server_encoding') = 'UTF8', not pg_is_in_recovery(),
             current_setting('fsync')::boolean",
        &[],
    )?;
    let needs = [
        "must be PostgreSQL 15 or later",
        "must have the encoding UTF8",
        "is a standby; name the primary, or read from this one with `--follow`",
        "has `fsync` off, so a power cut would lose commits; turn it on",
    ];
    match needs.iter().enumerate().find(|(column, _)| !server.get::<_, bool>(column)) {
        Some((_, need)) => Err(Error::Setup(format!("{} {need}", database.address))),
        None => Ok(()),
    }
}
