-- The procedures of a context's schema. A migration replaces them all.
--
-- Every write is one call of a procedure that commits before it returns, so a node that freezes
-- or is cut off holds no lock.

-- Until the transaction ends, nobody can drop the node and so take its leases.
create function hold_node(node bigint) returns void language plpgsql as $$
begin
    perform from nodes where id = node for key share;
    if not found then
        raise 'this node has lost its leases' using errcode = 'BW001';
    end if;
end $$;

-- It takes no lock, and so costs no sync.
create function confirm(node bigint) returns head language plpgsql as $$
begin
    if not exists (select from nodes where id = node) then
        raise 'this node has lost its leases' using errcode = 'BW001';
    end if;
    return (select head from head);
end $$;

-- Time only decides when to try. Dropping a node that is alive is safe. If the clock has stepped
-- back, a node's silence counts from now.
create function drop_silent_nodes() returns void language sql as $$
    update nodes set seen = clock_timestamp() where id in (
        select id from nodes where seen > clock_timestamp() for no key update skip locked
    );
    delete from nodes where id in (
        select id from nodes where seen < clock_timestamp() - interval '2.5 s' for update skip locked
    )
$$;

-- JSON with U+FFFD in place of U+0000 and of half a surrogate pair, at either of which `->>` fails.
-- Meanwhile U+0001 stands for an escaped backslash, and U+0002 for the `\u` of a whole pair. JSON
-- has neither as it is.
create function readable(data text) returns text language sql immutable as $$
    select case when strpos(data, '\u') = 0 then data else
        replace(replace(
            regexp_replace(
                regexp_replace(
                    replace(data, '\\', chr(1)),
                    '\\u(d[89ab]..)\\u(d[c-f]..)', chr(2) || '\1' || chr(2) || '\2', 'gi'
                ),
                '\\u(?:0000|d[89a-f]..)', '\\ufffd', 'gi'
            ),
        chr(2), '\u'), chr(1), '\\')
    end
$$;

-- Gives the head as it was before. Positions, offsets and pages in the arguments count from there.
-- The `epochs`, which differ, are of the leases that its commands were sent under.
create procedure append(
    node bigint, epochs bigint[], known_page bigint,
    pages bytea[], page_positions bigint[], page_offsets bigint[],
    versions bigint[], times timestamptz[], runs bigint[], type_versions integer[],
    aggregates text[], ids text[], types text[], datas text[], provenances bytea[],
    tenants text[], metas text[],
    new_keys bytea[], key_pages bigint[], new_claims bytea[], claim_values bigint[],
    note_keys text[], note_values bytea[],
    inout base_page bigint default null,
    inout base_position bigint default null,
    inout base_offset bigint default null
) language plpgsql as $$
declare
    last integer := cardinality(pages);
begin
    perform hold_node(node);
    update head set
        page = page + last,
        position = position + page_positions[last],
        log_offset = log_offset + page_offsets[last]
    returning page - last, position - page_positions[last], log_offset - page_offsets[last]
    into base_page, base_position, base_offset;
    if base_page < known_page then
        raise 'the database has lost commits' using errcode = 'BW002';
    end if;
    -- With the head locked, so that whatever a later holder sends comes later in the log.
    if cardinality(epochs) > 0 then
        if (select count(*) from leases where epoch = any (epochs)) < cardinality(epochs) then
            raise 'a command in this commit came from a process that has moved; try again'
                using errcode = 'BW004';
        end if;
    end if;

    -- In a select list, `unnest` does without the temporary table that it fills in `from`.
    insert into log
    select base_page + generate_series(1, last), base_position + unnest(page_positions),
        base_offset + unnest(page_offsets), unnest(pages);
    insert into events
    select place, version, time, run, type_version, aggregate, id, type,
        readable(data)::json, provenance, nullif(data, readable(data)), octet_length(data),
        coalesce(tenant, ''), readable(meta)::json
    from (
        select base_position + generate_series(1, cardinality(ids)), unnest(versions), unnest(times),
            unnest(runs), unnest(type_versions), unnest(aggregates), unnest(ids), unnest(types),
            unnest(datas), unnest(provenances), unnest(tenants), unnest(metas)
    ) as new (place, version, time, run, type_version, aggregate, id, type, data, provenance, tenant, meta);
    if cardinality(new_keys) > 0 then
        insert into keys select unnest(new_keys), base_page + unnest(key_pages);
    end if;
    if cardinality(new_claims) > 0 then
        insert into claims select * from unnest(new_claims, claim_values)
        on conflict (claim) do update set value = excluded.value;
    end if;
    if cardinality(note_keys) > 0 then
        delete from notes where key = any (note_keys);
        insert into notes select * from unnest(note_keys, note_values) as new (k, v) where v is not null;
    end if;

    if page_offsets[last] > 0 and exists (select from nodes where id <> node) then
        perform pg_notify(current_schema(), node::text);
    end if;
    commit;
end $$;

-- Replaces pages that still start with their `checks`, and the rows that were written with them.
create procedure rewrite(
    node bigint, numbers bigint[], checks bytea[], pages bytea[],
    versions bigint[], type_versions integer[], aggregates text[], ids text[], datas text[],
    provenances bytea[], tenants text[], metas text[],
    note_keys text[], old_values bytea[], new_values bytea[]
) language plpgsql as $$
declare
    replaced bigint;
begin
    perform hold_node(node);
    update log set records = new.records
    from unnest(numbers, checks, pages) as new (page, was, records)
    where log.page = new.page and substr(log.records, 1, 8) = was;
    get diagnostics replaced = row_count;
    if replaced < cardinality(numbers) then
        raise 'another node has rewritten the log' using errcode = 'BW003';
    end if;
    update events set type_version = new.type_version, data = readable(new.data)::json,
        exact = nullif(new.data, readable(new.data)), bytes = octet_length(new.data),
        provenance = new.provenance, meta = readable(new.meta)::json
    from unnest(versions, type_versions, aggregates, ids, datas, provenances, tenants, metas)
        as new (version, type_version, aggregate, id, data, provenance, tenant, meta)
    where (events.id, events.aggregate, events.tenant, events.version)
        = (new.id, new.aggregate, coalesce(new.tenant, ''), new.version);
    delete from notes using unnest(note_keys, old_values, new_values) as new (k, was, v)
    where key = k and value = was and v is null;
    update notes set value = v from unnest(note_keys, old_values, new_values) as new (k, was, v)
    where key = k and value = was;
    commit;
end $$;

-- A node that has run before names its `former` id and its number of shards. One that names an
-- `outline` and no format is of format 1, and was away during the migration.
create procedure enrol(
    node bigint, former bigint[], outline bigint, shard_count integer,
    its_format integer default 1, its_build text default null,
    inout verdict text default null
) language plpgsql as $$
begin
    delete from nodes where id = any (former);
    perform from context for update;
    perform drop_silent_nodes();
    if its_format <> (select format from context) then
        verdict := 'replaced';
    elsif exists (select from nodes where not has_started) then
        verdict := 'wait';
    elsif exists (select from context where shards <> shard_count) then
        verdict := 'replaced';
    else
        insert into nodes (id, has_started, build) values (node, shard_count is not null, its_build);
        verdict := 'joined';
    end if;
    commit;
end $$;

create procedure install(node bigint, shard_count integer) language plpgsql as $$
begin
    perform hold_node(node);
    update context set shards = shard_count;
    commit;
end $$;

create procedure beat(
    node bigint, started boolean, leaving boolean, url text, news text, unanswering bigint[],
    runs jsonb
) language plpgsql as $$
begin
    -- A slow disk must not look like a dead node.
    set local synchronous_commit = off;
    if exists (
        select from nodes
        where id = node
        and (is_leaving, address, unreachable, deployment) is distinct from (leaving, url, unanswering, runs)
    ) then
        perform pg_notify(current_schema(), 'nodes');
    end if;
    update nodes set seen = clock_timestamp(), has_started = started, is_leaving = leaving,
        address = url, report = news, unreachable = unanswering, deployment = runs
    where id = node;
    perform drop_silent_nodes();
    commit;
end $$;

-- Gives the lease's epoch, if the role was free.
create procedure take(taker bigint, wanted text, inout taken bigint default null) language plpgsql as $$
begin
    perform hold_node(taker);
    insert into leases values (wanted, taker) on conflict do nothing returning epoch into taken;
    perform pg_notify(current_schema(), 'nodes');
    commit;
end $$;

create procedure give_up(holder bigint, held text) language plpgsql as $$
begin
    delete from leases where role = held and node = holder;
    perform pg_notify(current_schema(), 'nodes');
    commit;
end $$;

create procedure leave(node bigint) language plpgsql as $$
begin
    delete from nodes where id = node;
    perform pg_notify(current_schema(), 'nodes');
    commit;
end $$;

-- A key may be longer than an index entry can be, so the index has its start and a hash. An index
-- of expressions cannot be a replica identity.
create procedure open_table(wanted text, target text) language plpgsql as $$
begin
    insert into derived values (wanted, target) on conflict do nothing;
    if found then
        execute format(
            'create table %1$I (key bytea not null, value bytea not null);
             alter table %1$I replica identity full;
             create unique index on %1$I
                 (substr(key, 1, 2000), (case when length(key) > 2000 then sha256(key) else '''' end))',
            target
        );
    end if;
    commit;
end $$;

create procedure drop_table(node bigint, unwanted text, target text, spares_builds boolean)
language plpgsql as $$
begin
    perform hold_node(node);
    set local lock_timeout = '1s';
    -- No node joins meanwhile.
    perform from context for update;
    if not exists (select from nodes where spares_builds and id <> node and unwanted like '%.' || build) then
        delete from derived where name = unwanted;
        execute format('drop table if exists %I', target);
    end if;
    commit;
end $$;

-- With a `guard`, it writes only if that key has the value `expected`.
create procedure write_table(
    written text, target text, row_keys bytea[], row_values bytea[], guard bytea, expected bytea
) language plpgsql as $$
declare
    actual bytea;
begin
    perform from derived where name = written for update;
    if guard is not null then
        execute format('select value from %I where substr(key, 1, 2000) = $1', target) into actual using guard;
        if actual is distinct from expected then
            raise 'another node has written to the view' using errcode = 'BW003';
        end if;
    end if;
    if array_position(row_values, null) is not null then
        execute format(
            'delete from %I using unnest($1, $2) as old (k, v)
             where v is null and substr(key, 1, 2000) = substr(k, 1, 2000) and key = k',
            target
        ) using row_keys, row_values;
    end if;
    execute format(
        'insert into %I select * from unnest($1, $2) as new (k, v) where v is not null
         on conflict (substr(key, 1, 2000), (case when length(key) > 2000 then sha256(key) else '''' end))
         do update set value = excluded.value',
        target
    ) using row_keys, row_values;
    commit;
end $$;
