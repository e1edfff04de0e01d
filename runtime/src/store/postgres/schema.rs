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

/// Whether the schema is there. It fails if that is not the schema of `context`.
pub(super) fn exists(database: &Database, context: &str) -> Result<bool> {
    let schema = &database.schema;
    let tables = "select has_schema_privilege(schemaname, 'usage') from pg_tables
        where schemaname = $1 and tablename = 'context'";
    let Some(found) = database.rows(tables, &[schema])?.pop() else { return Ok(false) };
    if !found.get::<_, bool>(0) {
        return Err(Error::Setup(format!(
            "this role may not use the schema {schema}. A node must be its owner; a replica needs \
             `usage` on it, and `select` on its tables"
        )));
    }
    let found = database.row("select format, name from context", &[])?;
    check_format(found.get::<_, i32>(0) as u32)?;
    check_context(found.get(1), context, format_args!("the schema {}", database.schema))?;
    Ok(true)
}

/// It gives the nodes' secret.
pub(super) fn find_or_create(database: &Database, context: &str) -> Result<String> {
    check_server(database)?;
    let schema = &database.schema;
    if !exists(database, context)? {
        let created = database.script(&format!(
            "create schema \"{schema}\"; {} insert into context values ({FORMAT}, '{context}')",
            include_str!("schema.sql"),
        ));
        // Another node may have been first.
        if !exists(database, context)? {
            let advice = |cause| {
                format!(
                    "cannot create the schema {schema}: {cause}; the role needs `create` on the database"
                )
            };
            created.map_err(|trouble| match trouble.code == "42501" {
                true => Error::Setup(advice(Error::from(trouble))),
                false => trouble.into(),
            })?;
        }
    }
    let secret = database.rows("select * from secret", &[])?.pop().map(|row| row.get(0));
    secret.ok_or_else(|| Error::Setup(format!("connect as the role that owns the schema {schema}")))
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
    let database = Database::new(address.primary(), name_for(context));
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
    let made = Postgres::join(Database::new(address.primary(), draft.clone()), context);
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
             current_setting('server_encoding') = 'UTF8',
             current_setting('fsync')::boolean",
        &[],
    )?;
    let needs = [
        "must be PostgreSQL 15 or later",
        "must have the encoding UTF8",
        "has `fsync` off, so a power cut would lose commits; turn it on",
    ];
    match needs.iter().enumerate().find(|(column, _)| !server.get::<_, bool>(column)) {
        Some((_, need)) => Err(Error::Setup(format!("{} {need}", database.address))),
        None => Ok(()),
    }
}
