//! Brings a schema of format 1 into format 2, in one transaction.

use std::time::Duration;

use super::database::Database;
use super::schema::PROCEDURES;
use crate::model::error::{Error, Result};

/// Waits out the nodes that are listed. It fails at the first sign of life, which needs no clock.
const ALONE: &str = "
    set local lock_timeout = 0;
    select from context for update;
    set local lock_timeout = '10s';
    do $$
    declare
        listed text[] := array(select id || ' ' || seen from nodes);
    begin
        if (select format from context) <> 1 then
            raise 'another node has migrated it';
        end if;
        for look in 1..30 loop
            exit when not exists (select from nodes);
            perform pg_sleep(0.1);
            if exists (select from nodes where id || ' ' || seen <> all (listed)) then
                raise 'a node is running' using errcode = 'BW005';
            end if;
        end loop;
    end $$;
    delete from nodes;";

/// Tables are altered and not replaced, so that the grants and views on them stay.
const TABLES: &str = "
    alter table context replica identity full, drop outline;
    alter table secret replica identity full;
    alter table head replica identity full;
    alter table events add exact text, add bytes integer,
        add tenant text collate \"C\" not null default '', add meta json,
        drop constraint events_id_aggregate_version_key, add unique (id, aggregate, tenant, version);
    alter table events replica identity using index events_id_aggregate_tenant_version_key;
    alter table nodes add unreachable bigint[] not null default '{}', add build text,
        add deployment jsonb;
    alter table leases add epoch bigint generated always as identity;
    do $$
    declare
        target text;
    begin
        for target in select relation from derived loop
            execute format('alter table %I replica identity full', target);
        end loop;
    end $$;
    drop routine hold_node, confirm, drop_silent_nodes, append, enrol, install, beat, take, give_up,
        leave, open_table, drop_table, write_table;";

const ROWS: &str = "
    set local enable_seqscan = on;
    update events set data = readable(data::text)::json,
        exact = nullif(data::text, readable(data::text)), bytes = octet_length(data::text)
    where pg_column_compression(data) is not null or readable(data::text) <> data::text;
    update context set format = 2;";

pub(super) fn from_format_1(database: &Database) -> Result {
    let schema = &database.schema;
    tracing::info!(
        "migrating the schema {schema} to format 2, which reads each of its events once"
    );
    let script = [ALONE, TABLES, PROCEDURES, ROWS].join("\n");
    database.script_within(Duration::MAX, &script).map_err(|error| match error.code.as_str() {
        "BW005" => Error::Setup(format!(
            "nodes of an earlier release are running on {}; stop them all first, so that this one \
             can migrate the schema {schema}",
            database.address
        )),
        _ => Error::Unavailable(format!(
            "cannot migrate the schema {schema}: {}",
            Error::from(error)
        )),
    })
}
