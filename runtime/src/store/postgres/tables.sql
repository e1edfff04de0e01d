-- The tables of a context's schema, in format 2.
--
-- Each has a primary key or another replica identity. Without one, a publication that includes
-- the table makes PostgreSQL refuse its updates and deletes.

create table context (
    format integer not null,
    name text not null,
    shards integer not null default 12
);
alter table context replica identity full;

-- What the nodes prove themselves to each other with. With no policy, only its owner can read it.
create table secret as select gen_random_uuid() || '-' || gen_random_uuid() as secret;
alter table secret enable row level security, replica identity full;

-- The end of the log. Its one row is the lock that puts commits in order.
create table head (page bigint not null, position bigint not null, log_offset bigint not null);
alter table head replica identity full;
insert into head values (0, 0, 0);

-- The truth: every record, in pages. `position` and `log_offset` are the head's after the page.
create table log (
    page bigint primary key,
    position bigint not null,
    log_offset bigint not null,
    records bytea not null
);
alter table log alter records set storage external;
create index on log (position, page);
create index on log (log_offset, page);

-- The context's own events, written with their page.
create table events (
    position bigint not null,
    version bigint not null,
    time timestamptz not null,
    run bigint not null,
    type_version integer not null,
    aggregate text collate "C" not null,
    id text collate "C" not null,
    type text not null,
    -- Null for a type without fields. It has been through the function `readable`.
    data json,
    provenance bytea,
    -- The data as it was written, if that differs.
    exact text,
    -- The length of the data, which a compressed value tells only once it has been read whole.
    bytes integer,
    -- Empty for the default tenant.
    tenant text collate "C" not null default '',
    -- For people. The nodes read it from `provenance`.
    meta json,
    unique (id, aggregate, tenant, version)
);
alter table events replica identity using index events_id_aggregate_tenant_version_key;
-- For people. The nodes read by position from `log`, and a B-tree would cost a fifth of a commit.
create index on events using brin (position) with (autosummarize = on);

create table keys (key bytea primary key, page bigint not null);
create table claims (claim bytea primary key, value bigint not null);
-- Checkpoints, cursors and dead letters.
create table notes (key text collate "C" primary key, value bytea not null);
-- Views and snapshots, each in a table of its own.
create table derived (name text collate "C" primary key, relation text not null);

create table nodes (
    id bigint primary key,
    joined timestamptz not null default clock_timestamp(),
    seen timestamptz not null default clock_timestamp(),
    has_started boolean not null,
    is_leaving boolean not null default false,
    address text,
    report text not null default '',
    -- The nodes that it gets no answer from.
    unreachable bigint[] not null default '{}',
    -- A hash of its program, with which the name of its table of snapshots ends.
    build text,
    -- Its program, and what it has to tell the nodes of other programs.
    deployment jsonb
);
create table leases (
    role text primary key,
    node bigint not null references nodes on delete cascade,
    -- Tells this holding of the role from every other.
    epoch bigint generated always as identity
);
