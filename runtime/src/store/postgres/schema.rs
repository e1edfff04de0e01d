//! Finding a context's schema, and bringing one into being.

use super::database::Database;
use super::{Address, Postgres, migration};
use crate::model::error::{Error, Result};
use crate::model::hash::digest;
use crate::store::codec::FORMAT;
use crate::store::{Storage, check_context, check_format};

pub(super) const PROCEDURES: &str = include_str!("procedures.sql");

/// A context's name has only letters, digits, `-` and `_`, so it is safe between quotes.
pub(super) fn name_for(context: &str) -> String {
    format!("bailiwick_{context}").chars().take(63).collect()
}

/// A restore fills a schema of this name, and renames it once it is whole.
fn draft_for(context: &str) -> String {
    format!("restoring_{:032x}", digest(&[context.as_bytes()]))
}

/// The schema's format, if it is there. It fails if that is not the schema of `context`.
pub(super) fn format_of(database: &Database, context: &str) -> Result<Option<u32>> {
    let schema = &database.schema;
    let tables = "select has_schema_privilege(schemaname, 'usage') from pg_tables
        where schemaname = $1 and tablename = 'context'";
    let Some(found) = database.rows(tables, &[schema])?.pop() else { return Ok(None) };
    if !found.get::<_, bool>(0) {
        return Err(Error::Setup(format!(
            "this role may not use the schema {schema}. A node must be its owner; a replica needs \
             `usage` on it, and `select` on its tables"
        )));
    }
    let found = database.row("select format, name from context", &[])?;
    let format = found.get::<_, i32>(0) as u32;
    check_format(format)?;
    check_context(found.get(1), context, format_args!("the schema {}", database.schema))?;
    Ok(Some(format))
}

/// Brings the schema into being, or into today's format. It tells whether it created it.
pub(super) fn prepare(database: &Database, context: &str) -> Result<bool> {
    check_server(database)?;
    let found = format_of(database, context)?;
    let prepared = match found {
        Some(FORMAT) => return Ok(false),
        Some(_) => migration::from_format_1(database),
        None => create(database, context),
    };
    match prepared {
        Ok(()) => Ok(found.is_none()),
        // Another node was first.
        Err(_) if format_of(database, context) == Ok(Some(FORMAT)) => Ok(false),
        Err(error) => Err(error),
    }
}

fn create(database: &Database, context: &str) -> Result {
    let (schema, draft) = (&database.schema, draft_for(context));
    if *schema != draft && is_taken(database, &draft)? {
        return Err(Error::Setup(format!(
            "a restore into {} has not finished. Wait for it, or run `restore` again if it was cut \
             short. To start with no events instead: drop schema {draft} cascade",
            database.address
        )));
    }
    let unless_it_exists = if *schema == draft { "if not exists" } else { "" };
    let created = database.script(&format!(
        "create schema {unless_it_exists} \"{schema}\"; {} {PROCEDURES} insert into context values ({FORMAT}, '{context}')",
        include_str!("tables.sql"),
    ));
    created.map_err(|error| match error.code == "42501" {
        true => Error::Setup(format!(
            "cannot create the schema {schema}: {}; the role needs `create` on the database",
            Error::from(error)
        )),
        false => error.into(),
    })
}

/// Drops the schema unless it has a node, an event or the reply to a key.
pub(super) fn drop_if_unused(database: &Database) -> Result {
    Ok(database.script(&format!(
        "do $$ begin
             lock table nodes;
             if not exists (select from nodes) and not exists (select from keys)
                 and (select log_offset from head) = 0
             then
                 drop schema \"{}\" cascade;
             end if;
         end $$",
        database.schema
    ))?)
}

/// What the nodes prove themselves to each other with.
pub(super) fn secret(database: &Database) -> Result<String> {
    let secret = database.rows("select * from secret", &[])?.pop().map(|row| row.get(0));
    let advice = format!("connect as the role that owns the schema {}", database.schema);
    secret.ok_or(Error::Setup(advice))
}

fn is_taken(database: &Database, schema: &str) -> Result<bool> {
    Ok(!database.rows("select from pg_namespace where nspname = $1", &[&schema])?.is_empty())
}

pub(super) fn missing(database: &Database) -> Error {
    Error::NotFound(format!("{} has no schema {}", database.address, database.schema))
}

/// Makes the schema of `context` from what `fill` appends. It appears whole or not at all.
pub(crate) fn create_from<T>(
    address: &Address,
    context: &str,
    fill: impl FnOnce(&dyn Storage) -> Result<T>,
) -> Result<T> {
    let database = Database::new(address.primary(), name_for(context));
    let (schema, draft) = (&database.schema, draft_for(context));
    if is_taken(&database, schema)? {
        return Err(Error::Setup(format!(
            "{address} has the schema {schema} already, and is never overwritten; \
             choose another database"
        )));
    }
    // The draft of an earlier restore is emptied and not dropped, since it keeps `serve` away.
    let empty = format!("drop schema if exists {draft} cascade; create schema {draft}");
    let was_unfinished = is_taken(&database, &draft)?;
    if was_unfinished {
        database.script(&empty)?;
    }
    let made = Postgres::prepare(Database::new(address.primary(), draft.clone()), context);
    let made = made.and_then(|store| {
        store.node.join()?;
        let value = fill(&store)?;
        // Only the restore that filled the draft is still a node of it.
        let node = store.node.id()?;
        let rename = format!(
            "select hold_node({node}); delete from nodes; alter schema {draft} rename to \"{schema}\""
        );
        store.database.script(&rename)?;
        Ok(value)
    });
    if made.is_err() {
        let remove = format!("drop schema if exists {draft} cascade");
        _ = database.script(if was_unfinished { &empty } else { &remove });
    }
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
