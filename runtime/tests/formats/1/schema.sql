--
-- PostgreSQL database dump
--


-- Dumped from database version 15.18 (Debian 15.18-0+deb12u1)
-- Dumped by pg_dump version 15.18 (Debian 15.18-0+deb12u1)

SET statement_timeout = 0;
SET lock_timeout = 0;
SET idle_in_transaction_session_timeout = 0;
SET client_encoding = 'UTF8';
SET standard_conforming_strings = on;
SELECT pg_catalog.set_config('search_path', '', false);
SET check_function_bodies = false;
SET xmloption = content;
SET client_min_messages = warning;
SET row_security = off;

--
-- Name: bailiwick_test; Type: SCHEMA; Schema: -; Owner: -
--

CREATE SCHEMA bailiwick_test;


--
-- Name: append(bigint, bigint, bytea[], bigint[], bigint[], bigint[], timestamp with time zone[], bigint[], integer[], text[], text[], text[], text[], bytea[], bytea[], bigint[], bytea[], bigint[], text[], bytea[], bigint, bigint, bigint); Type: PROCEDURE; Schema: bailiwick_test; Owner: -
--

CREATE PROCEDURE bailiwick_test.append(IN node bigint, IN known_page bigint, IN pages bytea[], IN page_positions bigint[], IN page_offsets bigint[], IN versions bigint[], IN times timestamp with time zone[], IN runs bigint[], IN type_versions integer[], IN aggregates text[], IN ids text[], IN types text[], IN datas text[], IN provenances bytea[], IN new_keys bytea[], IN key_pages bigint[], IN new_claims bytea[], IN claim_values bigint[], IN note_keys text[], IN note_values bytea[], INOUT base_page bigint DEFAULT NULL::bigint, INOUT base_position bigint DEFAULT NULL::bigint, INOUT base_offset bigint DEFAULT NULL::bigint)
    LANGUAGE plpgsql
    AS $$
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

    -- In a select list, `unnest` does without the temporary table that it fills in `from`.
    insert into log
    select base_page + generate_series(1, last), base_position + unnest(page_positions),
        base_offset + unnest(page_offsets), unnest(pages);
    insert into events
    select base_position + generate_series(1, cardinality(ids)), unnest(versions), unnest(times),
        unnest(runs), unnest(type_versions), unnest(aggregates), unnest(ids), unnest(types),
        unnest(datas)::json, unnest(provenances);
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


--
-- Name: beat(bigint, boolean, boolean, text, text); Type: PROCEDURE; Schema: bailiwick_test; Owner: -
--

CREATE PROCEDURE bailiwick_test.beat(IN node bigint, IN started boolean, IN leaving boolean, IN url text, IN news text)
    LANGUAGE plpgsql
    AS $$
begin
    -- A slow disk must not look like a dead node.
    set local synchronous_commit = off;
    if exists (select from nodes where id = node and (is_leaving <> leaving or address is distinct from url)) then
        perform pg_notify(current_schema(), 'nodes');
    end if;
    update nodes set seen = clock_timestamp(), has_started = started, is_leaving = leaving,
        address = url, report = news
    where id = node;
    perform drop_silent_nodes();
    commit;
end $$;


SET default_tablespace = '';

SET default_table_access_method = heap;

--
-- Name: head; Type: TABLE; Schema: bailiwick_test; Owner: -
--

CREATE TABLE bailiwick_test.head (
    page bigint NOT NULL,
    "position" bigint NOT NULL,
    log_offset bigint NOT NULL
);


--
-- Name: confirm(bigint); Type: FUNCTION; Schema: bailiwick_test; Owner: -
--

CREATE FUNCTION bailiwick_test.confirm(node bigint) RETURNS bailiwick_test.head
    LANGUAGE plpgsql
    AS $$
begin
    if not exists (select from nodes where id = node) then
        raise 'this node has lost its leases' using errcode = 'BW001';
    end if;
    return (select head from head);
end $$;


--
-- Name: drop_silent_nodes(); Type: FUNCTION; Schema: bailiwick_test; Owner: -
--

CREATE FUNCTION bailiwick_test.drop_silent_nodes() RETURNS void
    LANGUAGE sql
    AS $$
    delete from nodes where id in (
        select id from nodes where seen < clock_timestamp() - interval '2.5 s' for update skip locked
    )
$$;


--
-- Name: drop_table(bigint, text, text); Type: PROCEDURE; Schema: bailiwick_test; Owner: -
--

CREATE PROCEDURE bailiwick_test.drop_table(IN node bigint, IN unwanted text, IN target text)
    LANGUAGE plpgsql
    AS $$
begin
    perform hold_node(node);
    set local lock_timeout = '1s';
    delete from derived where name = unwanted;
    execute format('drop table if exists %I', target);
    commit;
end $$;


--
-- Name: enrol(bigint, bigint[], bigint, integer, text); Type: PROCEDURE; Schema: bailiwick_test; Owner: -
--

CREATE PROCEDURE bailiwick_test.enrol(IN node bigint, IN former bigint[], IN program bigint, IN shard_count integer, INOUT verdict text DEFAULT NULL::text)
    LANGUAGE plpgsql
    AS $$
begin
    delete from nodes where id = any (former);
    perform from context for update;
    perform drop_silent_nodes();
    if exists (select from nodes where not has_started) then
        verdict := 'wait';
    elsif exists (select from context where program is not null and (outline, shards) <> (program, shard_count)) then
        verdict := 'replaced';
    else
        insert into nodes (id, has_started) values (node, program is not null);
        verdict := 'joined';
    end if;
    commit;
end $$;


--
-- Name: give_up(bigint, text); Type: PROCEDURE; Schema: bailiwick_test; Owner: -
--

CREATE PROCEDURE bailiwick_test.give_up(IN holder bigint, IN held text)
    LANGUAGE plpgsql
    AS $$
begin
    delete from leases where role = held and node = holder;
    perform pg_notify(current_schema(), 'nodes');
    commit;
end $$;


--
-- Name: hold_node(bigint); Type: FUNCTION; Schema: bailiwick_test; Owner: -
--

CREATE FUNCTION bailiwick_test.hold_node(node bigint) RETURNS void
    LANGUAGE plpgsql
    AS $$
begin
    perform from nodes where id = node for key share;
    if not found then
        raise 'this node has lost its leases' using errcode = 'BW001';
    end if;
end $$;


--
-- Name: install(bigint, bigint, integer); Type: PROCEDURE; Schema: bailiwick_test; Owner: -
--

CREATE PROCEDURE bailiwick_test.install(IN node bigint, IN program bigint, IN shard_count integer)
    LANGUAGE plpgsql
    AS $$
begin
    perform hold_node(node);
    update context set outline = program, shards = shard_count;
    commit;
end $$;


--
-- Name: leave(bigint); Type: PROCEDURE; Schema: bailiwick_test; Owner: -
--

CREATE PROCEDURE bailiwick_test.leave(IN node bigint)
    LANGUAGE plpgsql
    AS $$
begin
    delete from nodes where id = node;
    perform pg_notify(current_schema(), 'nodes');
    commit;
end $$;


--
-- Name: open_table(text, text); Type: PROCEDURE; Schema: bailiwick_test; Owner: -
--

CREATE PROCEDURE bailiwick_test.open_table(IN wanted text, IN target text)
    LANGUAGE plpgsql
    AS $_$
begin
    insert into derived values (wanted, target) on conflict do nothing;
    if found then
        execute format(
            'create table %1$I (key bytea not null, value bytea not null);
             create unique index on %1$I
                 (substr(key, 1, 2000), (case when length(key) > 2000 then sha256(key) else '''' end))',
            target
        );
    end if;
    commit;
end $_$;


--
-- Name: take(bigint, text, boolean); Type: PROCEDURE; Schema: bailiwick_test; Owner: -
--

CREATE PROCEDURE bailiwick_test.take(IN taker bigint, IN wanted text, INOUT taken boolean DEFAULT NULL::boolean)
    LANGUAGE plpgsql
    AS $$
begin
    perform hold_node(taker);
    insert into leases values (wanted, taker) on conflict do nothing;
    taken := found;
    perform pg_notify(current_schema(), 'nodes');
    commit;
end $$;


--
-- Name: write_table(text, text, bytea[], bytea[], bytea, bytea); Type: PROCEDURE; Schema: bailiwick_test; Owner: -
--

CREATE PROCEDURE bailiwick_test.write_table(IN written text, IN target text, IN row_keys bytea[], IN row_values bytea[], IN guard bytea, IN expected bytea)
    LANGUAGE plpgsql
    AS $_$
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
end $_$;


--
-- Name: claims; Type: TABLE; Schema: bailiwick_test; Owner: -
--

CREATE TABLE bailiwick_test.claims (
    claim bytea NOT NULL,
    value bigint NOT NULL
);


--
-- Name: context; Type: TABLE; Schema: bailiwick_test; Owner: -
--

CREATE TABLE bailiwick_test.context (
    format integer NOT NULL,
    name text NOT NULL,
    shards integer DEFAULT 12 NOT NULL,
    outline bigint
);


--
-- Name: derived; Type: TABLE; Schema: bailiwick_test; Owner: -
--

CREATE TABLE bailiwick_test.derived (
    name text NOT NULL COLLATE pg_catalog."C",
    relation text NOT NULL
);


--
-- Name: derived_08ff6813b5357ed5c121287727239abb; Type: TABLE; Schema: bailiwick_test; Owner: -
--

CREATE TABLE bailiwick_test.derived_08ff6813b5357ed5c121287727239abb (
    key bytea NOT NULL,
    value bytea NOT NULL
);


--
-- Name: derived_0c761dfcf6d56c586fb4a5ed2bd3807b; Type: TABLE; Schema: bailiwick_test; Owner: -
--

CREATE TABLE bailiwick_test.derived_0c761dfcf6d56c586fb4a5ed2bd3807b (
    key bytea NOT NULL,
    value bytea NOT NULL
);


--
-- Name: events; Type: TABLE; Schema: bailiwick_test; Owner: -
--

CREATE TABLE bailiwick_test.events (
    "position" bigint NOT NULL,
    version bigint NOT NULL,
    "time" timestamp with time zone NOT NULL,
    run bigint NOT NULL,
    type_version integer NOT NULL,
    aggregate text NOT NULL COLLATE pg_catalog."C",
    id text NOT NULL COLLATE pg_catalog."C",
    type text NOT NULL,
    data json,
    provenance bytea
);


--
-- Name: keys; Type: TABLE; Schema: bailiwick_test; Owner: -
--

CREATE TABLE bailiwick_test.keys (
    key bytea NOT NULL,
    page bigint NOT NULL
);


--
-- Name: leases; Type: TABLE; Schema: bailiwick_test; Owner: -
--

CREATE TABLE bailiwick_test.leases (
    role text NOT NULL,
    node bigint NOT NULL
);


--
-- Name: log; Type: TABLE; Schema: bailiwick_test; Owner: -
--

CREATE TABLE bailiwick_test.log (
    page bigint NOT NULL,
    "position" bigint NOT NULL,
    log_offset bigint NOT NULL,
    records bytea NOT NULL
);
ALTER TABLE ONLY bailiwick_test.log ALTER COLUMN records SET STORAGE EXTERNAL;


--
-- Name: nodes; Type: TABLE; Schema: bailiwick_test; Owner: -
--

CREATE TABLE bailiwick_test.nodes (
    id bigint NOT NULL,
    joined timestamp with time zone DEFAULT clock_timestamp() NOT NULL,
    seen timestamp with time zone DEFAULT clock_timestamp() NOT NULL,
    has_started boolean NOT NULL,
    is_leaving boolean DEFAULT false NOT NULL,
    address text,
    report text DEFAULT ''::text NOT NULL
);


--
-- Name: notes; Type: TABLE; Schema: bailiwick_test; Owner: -
--

CREATE TABLE bailiwick_test.notes (
    key text NOT NULL COLLATE pg_catalog."C",
    value bytea NOT NULL
);


--
-- Name: secret; Type: TABLE; Schema: bailiwick_test; Owner: -
--

CREATE TABLE bailiwick_test.secret (
    secret text
);


--
-- Data for Name: claims; Type: TABLE DATA; Schema: bailiwick_test; Owner: -
--

COPY bailiwick_test.claims (claim, value) FROM stdin;
\\x72b1766b47b9d44026aff7fd79aa2a3d	-421878255014153478
\\x7cc1f6645d4cb235fbcf9f86af93fb58	0
\\x885d66edcd30403dffc11666f74308b0	-421878255014153478
\\x9794228f4b9e28ee6167469b0e212a14	-421878255014153478
\\x9b7f6604719d038496d5cc48b1f605a2	0
\.


--
-- Data for Name: context; Type: TABLE DATA; Schema: bailiwick_test; Owner: -
--

COPY bailiwick_test.context (format, name, shards, outline) FROM stdin;
1	test	12	-6227559757727742365
\.


--
-- Data for Name: derived; Type: TABLE DATA; Schema: bailiwick_test; Owner: -
--

COPY bailiwick_test.derived (name, relation) FROM stdin;
snapshots.f4ca4a97bb720cd9	derived_0c761dfcf6d56c586fb4a5ed2bd3807b
view.tallies.1.a8ee498a98d3b3c2	derived_08ff6813b5357ed5c121287727239abb
\.


--
-- Data for Name: derived_08ff6813b5357ed5c121287727239abb; Type: TABLE DATA; Schema: bailiwick_test; Owner: -
--

COPY bailiwick_test.derived_08ff6813b5357ed5c121287727239abb (key, value) FROM stdin;
\\x6973756d00303030303030303030303030303030303030303100007469636b73	\\x7b2273756d223a312c22747261696c223a317d
\\x6973756d0030303030303030303030303030303030313538370000c3a9002f	\\x7b2273756d223a313538372c22747261696c223a2d333231323432343535333132323137383935377d
\\x6973756d003030303030303030303030303030303031353838000061	\\x7b2273756d223a313538382c22747261696c223a2d373737373439363334323137343233333139387d
\\x6973756d0030303030303030303030303030303030313631340000756e6c75636b79	\\x7b2273756d223a313631342c22747261696c223a2d363533333733353234303931383835373338387d
\\x7261	\\x7b2273756d223a313538382c22747261696c223a2d373737373439363334323137343233333139387d
\\x727469636b73	\\x7b2273756d223a312c22747261696c223a317d
\\x72756e6c75636b79	\\x7b2273756d223a313631342c22747261696c223a2d363533333733353234303931383835373338387d
\\x72c3a9002f	\\x7b2273756d223a313538372c22747261696c223a2d333231323432343535333132323137383935377d
\\x73	\\xfb8301fb8501
\\x61	\\x7b22726f77223a7b22737472756374223a7b226669656c6473223a5b7b226e616d65223a2273756d222c227368617065223a7b22696e7465676572223a7b227369676e6564223a747275652c2262697473223a36347d7d2c227265717569726564223a747275657d2c7b226e616d65223a22747261696c222c227368617065223a7b22696e7465676572223a7b227369676e6564223a747275652c2262697473223a36347d7d2c227265717569726564223a747275657d5d2c22636c6f736564223a66616c73657d7d2c22696e6465786573223a5b2273756d225d7d
\.


--
-- Data for Name: derived_0c761dfcf6d56c586fb4a5ed2bd3807b; Type: TABLE DATA; Schema: bailiwick_test; Owner: -
--

COPY bailiwick_test.derived_0c761dfcf6d56c586fb4a5ed2bd3807b (key, value) FROM stdin;
\\x636f756e7465722f61	\\x7b2273756d223a313538382c22747261696c223a2d373737373439363334323137343233333139387d2c00000000000000
\.


--
-- Data for Name: events; Type: TABLE DATA; Schema: bailiwick_test; Owner: -
--

COPY bailiwick_test.events ("position", version, "time", run, type_version, aggregate, id, type, data, provenance) FROM stdin;
1	1	2024-01-01 00:00:00+00	-2601720814584649308	1	counter	a	Added	1	\\x02000102030405060708090a0b0c0d0e0f10111213141516171801
2	1	2024-01-01 00:00:00+00	-2601720814584649308	1	mirror	copied	Saw	5	\\x01fd24f6fee703c2239701fd24f6fee703c223970101
3	2	2024-01-01 00:00:00+00	-2601720814584649308	1	mirror	copied	Saw	6	\\x01fd24f6fee703c2239702fd24f6fee703c223970201
4	1	2024-01-01 00:00:00+00	-2601720814584649308	1	mirror	a	Saw	1	\\x0201fda429f121b4d4e4db01fda429f121b4d4e4db01010102030405060708090a0b0c0d0e0f10a785433af45c5e0201
5	2	2024-01-01 00:00:00+00	-2601720814584649308	1	counter	a	Added	20	\N
6	3	2024-01-01 00:00:00+00	-2601720814584649308	1	counter	a	Added	21	\N
7	4	2024-01-01 00:00:00+00	-2601720814584649308	1	counter	a	Added	22	\N
8	5	2024-01-01 00:00:00+00	-2601720814584649308	1	counter	a	Added	23	\N
9	6	2024-01-01 00:00:00+00	-2601720814584649308	1	counter	a	Added	24	\N
10	7	2024-01-01 00:00:00+00	-2601720814584649308	1	counter	a	Added	25	\N
11	8	2024-01-01 00:00:00+00	-2601720814584649308	1	counter	a	Added	26	\N
12	9	2024-01-01 00:00:00+00	-2601720814584649308	1	counter	a	Added	27	\N
13	10	2024-01-01 00:00:00+00	-2601720814584649308	1	counter	a	Added	28	\N
14	11	2024-01-01 00:00:00+00	-2601720814584649308	1	counter	a	Added	29	\N
15	12	2024-01-01 00:00:00+00	-2601720814584649308	1	counter	a	Added	30	\N
16	13	2024-01-01 00:00:00+00	-2601720814584649308	1	counter	a	Added	31	\N
17	14	2024-01-01 00:00:00+00	-2601720814584649308	1	counter	a	Added	32	\N
18	15	2024-01-01 00:00:00+00	-2601720814584649308	1	counter	a	Added	33	\N
19	16	2024-01-01 00:00:00+00	-2601720814584649308	1	counter	a	Added	34	\N
20	17	2024-01-01 00:00:00+00	-2601720814584649308	1	counter	a	Added	35	\N
21	18	2024-01-01 00:00:00+00	-2601720814584649308	1	counter	a	Added	36	\N
22	19	2024-01-01 00:00:00+00	-2601720814584649308	1	counter	a	Added	37	\N
23	20	2024-01-01 00:00:00+00	-2601720814584649308	1	counter	a	Added	38	\N
24	21	2024-01-01 00:00:00+00	-2601720814584649308	1	counter	a	Added	39	\N
25	22	2024-01-01 00:00:00+00	-2601720814584649308	1	counter	a	Added	40	\N
26	23	2024-01-01 00:00:00+00	-2601720814584649308	1	counter	a	Added	41	\N
27	24	2024-01-01 00:00:00+00	-2601720814584649308	1	counter	a	Added	42	\N
28	25	2024-01-01 00:00:00+00	-2601720814584649308	1	counter	a	Added	43	\N
29	26	2024-01-01 00:00:00+00	-2601720814584649308	1	counter	a	Added	44	\N
30	27	2024-01-01 00:00:00+00	-2601720814584649308	1	counter	a	Added	45	\N
31	28	2024-01-01 00:00:00+00	-2601720814584649308	1	counter	a	Added	46	\N
32	29	2024-01-01 00:00:00+00	-2601720814584649308	1	counter	a	Added	47	\N
33	30	2024-01-01 00:00:00+00	-2601720814584649308	1	counter	a	Added	48	\N
34	31	2024-01-01 00:00:00+00	-2601720814584649308	1	counter	a	Added	49	\N
35	32	2024-01-01 00:00:00+00	-2601720814584649308	1	counter	a	Added	50	\N
36	33	2024-01-01 00:00:00+00	-2601720814584649308	1	counter	a	Added	51	\N
37	34	2024-01-01 00:00:00+00	-2601720814584649308	1	counter	a	Added	52	\N
38	35	2024-01-01 00:00:00+00	-2601720814584649308	1	counter	a	Added	53	\N
39	36	2024-01-01 00:00:00+00	-2601720814584649308	1	counter	a	Added	54	\N
40	37	2024-01-01 00:00:00+00	-2601720814584649308	1	counter	a	Added	55	\N
41	38	2024-01-01 00:00:00+00	-2601720814584649308	1	counter	a	Added	56	\N
42	39	2024-01-01 00:00:00+00	-2601720814584649308	1	counter	a	Added	57	\N
43	40	2024-01-01 00:00:00+00	-2601720814584649308	1	counter	a	Added	58	\N
44	41	2024-01-01 00:00:00+00	-2601720814584649308	1	counter	a	Added	59	\N
45	42	2024-01-01 00:00:00+00	-2601720814584649308	1	counter	a	Said	{"text":"\\"é\\"\\n"}	\N
46	43	2024-01-01 00:00:00+00	-2601720814584649308	1	counter	a	Measured	0.1	\N
47	44	2024-01-01 00:00:00+00	-2601720814584649308	1	counter	a	Added	7	\N
48	1	2024-01-01 00:00:00+00	-2601720814584649308	1	counter	é0/	Added	20	\N
49	2	2024-01-01 00:00:00+00	-2601720814584649308	1	counter	é0/	Added	21	\N
50	3	2024-01-01 00:00:00+00	-2601720814584649308	1	counter	é0/	Added	22	\N
51	4	2024-01-01 00:00:00+00	-2601720814584649308	1	counter	é0/	Added	23	\N
52	5	2024-01-01 00:00:00+00	-2601720814584649308	1	counter	é0/	Added	24	\N
53	6	2024-01-01 00:00:00+00	-2601720814584649308	1	counter	é0/	Added	25	\N
54	7	2024-01-01 00:00:00+00	-2601720814584649308	1	counter	é0/	Added	26	\N
55	8	2024-01-01 00:00:00+00	-2601720814584649308	1	counter	é0/	Added	27	\N
56	9	2024-01-01 00:00:00+00	-2601720814584649308	1	counter	é0/	Added	28	\N
57	10	2024-01-01 00:00:00+00	-2601720814584649308	1	counter	é0/	Added	29	\N
58	11	2024-01-01 00:00:00+00	-2601720814584649308	1	counter	é0/	Added	30	\N
59	12	2024-01-01 00:00:00+00	-2601720814584649308	1	counter	é0/	Added	31	\N
60	13	2024-01-01 00:00:00+00	-2601720814584649308	1	counter	é0/	Added	32	\N
61	14	2024-01-01 00:00:00+00	-2601720814584649308	1	counter	é0/	Added	33	\N
62	15	2024-01-01 00:00:00+00	-2601720814584649308	1	counter	é0/	Added	34	\N
63	16	2024-01-01 00:00:00+00	-2601720814584649308	1	counter	é0/	Added	35	\N
64	17	2024-01-01 00:00:00+00	-2601720814584649308	1	counter	é0/	Added	36	\N
65	18	2024-01-01 00:00:00+00	-2601720814584649308	1	counter	é0/	Added	37	\N
66	19	2024-01-01 00:00:00+00	-2601720814584649308	1	counter	é0/	Added	38	\N
67	20	2024-01-01 00:00:00+00	-2601720814584649308	1	counter	é0/	Added	39	\N
68	21	2024-01-01 00:00:00+00	-2601720814584649308	1	counter	é0/	Added	40	\N
69	22	2024-01-01 00:00:00+00	-2601720814584649308	1	counter	é0/	Added	41	\N
70	23	2024-01-01 00:00:00+00	-2601720814584649308	1	counter	é0/	Added	42	\N
71	24	2024-01-01 00:00:00+00	-2601720814584649308	1	counter	é0/	Added	43	\N
72	25	2024-01-01 00:00:00+00	-2601720814584649308	1	counter	é0/	Added	44	\N
73	26	2024-01-01 00:00:00+00	-2601720814584649308	1	counter	é0/	Added	45	\N
74	27	2024-01-01 00:00:00+00	-2601720814584649308	1	counter	é0/	Added	46	\N
75	28	2024-01-01 00:00:00+00	-2601720814584649308	1	counter	é0/	Added	47	\N
76	29	2024-01-01 00:00:00+00	-2601720814584649308	1	counter	é0/	Added	48	\N
77	30	2024-01-01 00:00:00+00	-2601720814584649308	1	counter	é0/	Added	49	\N
78	31	2024-01-01 00:00:00+00	-2601720814584649308	1	counter	é0/	Added	50	\N
79	32	2024-01-01 00:00:00+00	-2601720814584649308	1	counter	é0/	Added	51	\N
80	33	2024-01-01 00:00:00+00	-2601720814584649308	1	counter	é0/	Added	52	\N
81	34	2024-01-01 00:00:00+00	-2601720814584649308	1	counter	é0/	Added	53	\N
82	35	2024-01-01 00:00:00+00	-2601720814584649308	1	counter	é0/	Added	54	\N
83	36	2024-01-01 00:00:00+00	-2601720814584649308	1	counter	é0/	Added	55	\N
84	37	2024-01-01 00:00:00+00	-2601720814584649308	1	counter	é0/	Added	56	\N
85	38	2024-01-01 00:00:00+00	-2601720814584649308	1	counter	é0/	Added	57	\N
86	39	2024-01-01 00:00:00+00	-2601720814584649308	1	counter	é0/	Added	58	\N
87	40	2024-01-01 00:00:00+00	-2601720814584649308	1	counter	é0/	Added	59	\N
88	41	2024-01-01 00:00:00+00	-2601720814584649308	1	counter	é0/	Said	{"text":"\\"é\\"\\n"}	\N
89	42	2024-01-01 00:00:00+00	-2601720814584649308	1	counter	é0/	Measured	0.1	\N
90	43	2024-01-01 00:00:00+00	-2601720814584649308	1	counter	é0/	Added	7	\N
91	1	2024-01-01 00:00:00+00	-2601720814584649308	1	counter	unlucky	Added	20	\N
92	2	2024-01-01 00:00:00+00	-2601720814584649308	1	counter	unlucky	Added	21	\N
93	3	2024-01-01 00:00:00+00	-2601720814584649308	1	counter	unlucky	Added	22	\N
94	4	2024-01-01 00:00:00+00	-2601720814584649308	1	counter	unlucky	Added	23	\N
95	5	2024-01-01 00:00:00+00	-2601720814584649308	1	counter	unlucky	Added	24	\N
96	6	2024-01-01 00:00:00+00	-2601720814584649308	1	counter	unlucky	Added	25	\N
97	7	2024-01-01 00:00:00+00	-2601720814584649308	1	counter	unlucky	Added	26	\N
98	8	2024-01-01 00:00:00+00	-2601720814584649308	1	counter	unlucky	Added	27	\N
99	9	2024-01-01 00:00:00+00	-2601720814584649308	1	counter	unlucky	Added	28	\N
100	10	2024-01-01 00:00:00+00	-2601720814584649308	1	counter	unlucky	Added	29	\N
101	11	2024-01-01 00:00:00+00	-2601720814584649308	1	counter	unlucky	Added	30	\N
102	12	2024-01-01 00:00:00+00	-2601720814584649308	1	counter	unlucky	Added	31	\N
103	13	2024-01-01 00:00:00+00	-2601720814584649308	1	counter	unlucky	Added	32	\N
104	14	2024-01-01 00:00:00+00	-2601720814584649308	1	counter	unlucky	Added	33	\N
105	15	2024-01-01 00:00:00+00	-2601720814584649308	1	counter	unlucky	Added	34	\N
106	16	2024-01-01 00:00:00+00	-2601720814584649308	1	counter	unlucky	Added	35	\N
107	17	2024-01-01 00:00:00+00	-2601720814584649308	1	counter	unlucky	Added	36	\N
108	18	2024-01-01 00:00:00+00	-2601720814584649308	1	counter	unlucky	Added	37	\N
109	19	2024-01-01 00:00:00+00	-2601720814584649308	1	counter	unlucky	Added	38	\N
110	20	2024-01-01 00:00:00+00	-2601720814584649308	1	counter	unlucky	Added	39	\N
111	21	2024-01-01 00:00:00+00	-2601720814584649308	1	counter	unlucky	Added	40	\N
112	22	2024-01-01 00:00:00+00	-2601720814584649308	1	counter	unlucky	Added	41	\N
113	23	2024-01-01 00:00:00+00	-2601720814584649308	1	counter	unlucky	Added	42	\N
114	24	2024-01-01 00:00:00+00	-2601720814584649308	1	counter	unlucky	Added	43	\N
115	25	2024-01-01 00:00:00+00	-2601720814584649308	1	counter	unlucky	Added	44	\N
116	26	2024-01-01 00:00:00+00	-2601720814584649308	1	counter	unlucky	Added	45	\N
117	27	2024-01-01 00:00:00+00	-2601720814584649308	1	counter	unlucky	Added	46	\N
118	28	2024-01-01 00:00:00+00	-2601720814584649308	1	counter	unlucky	Added	47	\N
119	29	2024-01-01 00:00:00+00	-2601720814584649308	1	counter	unlucky	Added	48	\N
120	30	2024-01-01 00:00:00+00	-2601720814584649308	1	counter	unlucky	Added	49	\N
121	31	2024-01-01 00:00:00+00	-2601720814584649308	1	counter	unlucky	Added	50	\N
122	32	2024-01-01 00:00:00+00	-2601720814584649308	1	counter	unlucky	Added	51	\N
123	33	2024-01-01 00:00:00+00	-2601720814584649308	1	counter	unlucky	Added	52	\N
124	34	2024-01-01 00:00:00+00	-2601720814584649308	1	counter	unlucky	Added	53	\N
125	35	2024-01-01 00:00:00+00	-2601720814584649308	1	counter	unlucky	Added	54	\N
126	36	2024-01-01 00:00:00+00	-2601720814584649308	1	counter	unlucky	Added	55	\N
127	37	2024-01-01 00:00:00+00	-2601720814584649308	1	counter	unlucky	Added	56	\N
128	38	2024-01-01 00:00:00+00	-2601720814584649308	1	counter	unlucky	Added	57	\N
129	39	2024-01-01 00:00:00+00	-2601720814584649308	1	counter	unlucky	Added	58	\N
130	40	2024-01-01 00:00:00+00	-2601720814584649308	1	counter	unlucky	Added	59	\N
131	41	2024-01-01 00:00:00+00	-2601720814584649308	1	counter	unlucky	Said	{"text":"\\"é\\"\\n"}	\N
132	42	2024-01-01 00:00:00+00	-2601720814584649308	1	counter	unlucky	Measured	0.1	\N
133	43	2024-01-01 00:00:00+00	-2601720814584649308	1	counter	unlucky	Added	7	\N
134	1	2024-01-01 00:00:00+00	-2601720814584649308	1	mirror	called	Saw	1	\\x0201fda429f121b4d4e4db01fda429f121b4d4e4db01010102030405060708090a0b0c0d0e0f10a785433af45c5e0201
135	2	2024-01-01 00:00:00+00	-2601720814584649308	1	mirror	a	Saw	20	\\x01fda429f121b4d4e4db05fda429f121b4d4e4db0501
136	44	2024-01-01 00:00:00+00	-2601720814584649308	1	counter	unlucky	Added	13	\N
137	45	2024-01-01 00:00:00+00	-2601720814584649308	1	counter	unlucky	Added	14	\N
138	1	2024-01-01 00:00:00+00	-2601720814584649308	1	mirror	é0/	Saw	20	\\x01fda429f121b4d4e4db30fda429f121b4d4e4db3001
139	1	2024-01-01 00:00:00+00	-2601720814584649308	1	mirror	unlucky	Saw	20	\\x01fda429f121b4d4e4db5bfda429f121b4d4e4db5b01
140	3	2024-01-01 00:00:00+00	-2601720814584649308	1	mirror	a	Saw	21	\\x01fda429f121b4d4e4db06fda429f121b4d4e4db0601
141	2	2024-01-01 00:00:00+00	-2601720814584649308	1	mirror	called	Saw	20	\\x01fda429f121b4d4e4db30fda429f121b4d4e4db3001
142	3	2024-01-01 00:00:00+00	-2601720814584649308	1	mirror	called	Saw	20	\\x01fda429f121b4d4e4db5bfda429f121b4d4e4db5b01
143	2	2024-01-01 00:00:00+00	-2601720814584649308	1	mirror	é0/	Saw	21	\\x01fda429f121b4d4e4db31fda429f121b4d4e4db3101
144	2	2024-01-01 00:00:00+00	-2601720814584649308	1	mirror	unlucky	Saw	21	\\x01fda429f121b4d4e4db5cfda429f121b4d4e4db5c01
145	4	2024-01-01 00:00:00+00	-2601720814584649308	1	mirror	a	Saw	22	\\x01fda429f121b4d4e4db07fda429f121b4d4e4db0701
146	4	2024-01-01 00:00:00+00	-2601720814584649308	1	mirror	called	Saw	20	\\x01fda429f121b4d4e4db05fda429f121b4d4e4db0501
147	3	2024-01-01 00:00:00+00	-2601720814584649308	1	mirror	é0/	Saw	22	\\x01fda429f121b4d4e4db32fda429f121b4d4e4db3201
148	3	2024-01-01 00:00:00+00	-2601720814584649308	1	mirror	unlucky	Saw	22	\\x01fda429f121b4d4e4db5dfda429f121b4d4e4db5d01
149	5	2024-01-01 00:00:00+00	-2601720814584649308	1	mirror	a	Saw	23	\\x01fda429f121b4d4e4db08fda429f121b4d4e4db0801
150	4	2024-01-01 00:00:00+00	-2601720814584649308	1	mirror	é0/	Saw	23	\\x01fda429f121b4d4e4db33fda429f121b4d4e4db3301
151	4	2024-01-01 00:00:00+00	-2601720814584649308	1	mirror	unlucky	Saw	23	\\x01fda429f121b4d4e4db5efda429f121b4d4e4db5e01
152	5	2024-01-01 00:00:00+00	-2601720814584649308	1	mirror	called	Saw	21	\\x01fda429f121b4d4e4db31fda429f121b4d4e4db3101
153	6	2024-01-01 00:00:00+00	-2601720814584649308	1	mirror	called	Saw	21	\\x01fda429f121b4d4e4db5cfda429f121b4d4e4db5c01
154	6	2024-01-01 00:00:00+00	-2601720814584649308	1	mirror	a	Saw	24	\\x01fda429f121b4d4e4db09fda429f121b4d4e4db0901
155	5	2024-02-01 00:00:00+00	-2601720814584649308	1	mirror	é0/	Saw	24	\\x01fda429f121b4d4e4db34fda429f121b4d4e4db3401
156	5	2024-02-01 00:00:00+00	-2601720814584649308	1	mirror	unlucky	Saw	24	\\x01fda429f121b4d4e4db5ffda429f121b4d4e4db5f01
157	7	2024-02-01 00:00:00+00	-2601720814584649308	1	mirror	called	Saw	21	\\x01fda429f121b4d4e4db06fda429f121b4d4e4db0601
158	7	2024-02-01 00:00:00+00	-2601720814584649308	1	mirror	a	Saw	25	\\x01fda429f121b4d4e4db0afda429f121b4d4e4db0a01
159	6	2024-02-01 00:00:00+00	-2601720814584649308	1	mirror	é0/	Saw	25	\\x01fda429f121b4d4e4db35fda429f121b4d4e4db3501
160	6	2024-02-01 00:00:00+00	-2601720814584649308	1	mirror	unlucky	Saw	25	\\x01fda429f121b4d4e4db60fda429f121b4d4e4db6001
161	8	2024-02-01 00:00:00+00	-2601720814584649308	1	mirror	a	Saw	26	\\x01fda429f121b4d4e4db0bfda429f121b4d4e4db0b01
162	8	2024-02-01 00:00:00+00	-2601720814584649308	1	mirror	called	Saw	22	\\x01fda429f121b4d4e4db32fda429f121b4d4e4db3201
163	9	2024-02-01 00:00:00+00	-2601720814584649308	1	mirror	called	Saw	22	\\x01fda429f121b4d4e4db5dfda429f121b4d4e4db5d01
164	7	2024-02-01 00:00:00+00	-2601720814584649308	1	mirror	é0/	Saw	26	\\x01fda429f121b4d4e4db36fda429f121b4d4e4db3601
165	7	2024-02-01 00:00:00+00	-2601720814584649308	1	mirror	unlucky	Saw	26	\\x01fda429f121b4d4e4db61fda429f121b4d4e4db6101
166	10	2024-02-01 00:00:00+00	-2601720814584649308	1	mirror	called	Saw	22	\\x01fda429f121b4d4e4db07fda429f121b4d4e4db0701
167	9	2024-02-01 00:00:00+00	-2601720814584649308	1	mirror	a	Saw	27	\\x01fda429f121b4d4e4db0cfda429f121b4d4e4db0c01
168	8	2024-02-01 00:00:00+00	-2601720814584649308	1	mirror	é0/	Saw	27	\\x01fda429f121b4d4e4db37fda429f121b4d4e4db3701
169	8	2024-02-01 00:00:00+00	-2601720814584649308	1	mirror	unlucky	Saw	27	\\x01fda429f121b4d4e4db62fda429f121b4d4e4db6201
170	10	2024-02-01 00:00:00+00	-2601720814584649308	1	mirror	a	Saw	28	\\x01fda429f121b4d4e4db0dfda429f121b4d4e4db0d01
171	11	2024-02-01 00:00:00+00	-2601720814584649308	1	mirror	called	Saw	23	\\x01fda429f121b4d4e4db33fda429f121b4d4e4db3301
172	12	2024-02-01 00:00:00+00	-2601720814584649308	1	mirror	called	Saw	23	\\x01fda429f121b4d4e4db5efda429f121b4d4e4db5e01
173	9	2024-02-01 00:00:00+00	-2601720814584649308	1	mirror	é0/	Saw	28	\\x01fda429f121b4d4e4db38fda429f121b4d4e4db3801
174	9	2024-02-01 00:00:00+00	-2601720814584649308	1	mirror	unlucky	Saw	28	\\x01fda429f121b4d4e4db63fda429f121b4d4e4db6301
175	13	2024-02-01 00:00:00+00	-2601720814584649308	1	mirror	called	Saw	23	\\x01fda429f121b4d4e4db08fda429f121b4d4e4db0801
176	11	2024-02-01 00:00:00+00	-2601720814584649308	1	mirror	a	Saw	29	\\x01fda429f121b4d4e4db0efda429f121b4d4e4db0e01
177	10	2024-02-01 00:00:00+00	-2601720814584649308	1	mirror	é0/	Saw	29	\\x01fda429f121b4d4e4db39fda429f121b4d4e4db3901
178	10	2024-02-01 00:00:00+00	-2601720814584649308	1	mirror	unlucky	Saw	29	\\x01fda429f121b4d4e4db64fda429f121b4d4e4db6401
179	12	2024-02-01 00:00:00+00	-2601720814584649308	1	mirror	a	Saw	30	\\x01fda429f121b4d4e4db0ffda429f121b4d4e4db0f01
180	14	2024-02-01 00:00:00+00	-2601720814584649308	1	mirror	called	Saw	24	\\x01fda429f121b4d4e4db34fda429f121b4d4e4db3401
181	15	2024-02-01 00:00:00+00	-2601720814584649308	1	mirror	called	Saw	24	\\x01fda429f121b4d4e4db5ffda429f121b4d4e4db5f01
182	11	2024-02-01 00:00:00+00	-2601720814584649308	1	mirror	é0/	Saw	30	\\x01fda429f121b4d4e4db3afda429f121b4d4e4db3a01
183	11	2024-02-01 00:00:00+00	-2601720814584649308	1	mirror	unlucky	Saw	30	\\x01fda429f121b4d4e4db65fda429f121b4d4e4db6501
184	16	2024-02-01 00:00:00+00	-2601720814584649308	1	mirror	called	Saw	24	\\x01fda429f121b4d4e4db09fda429f121b4d4e4db0901
185	13	2024-02-01 00:00:00+00	-2601720814584649308	1	mirror	a	Saw	31	\\x01fda429f121b4d4e4db10fda429f121b4d4e4db1001
186	12	2024-02-01 00:00:00+00	-2601720814584649308	1	mirror	é0/	Saw	31	\\x01fda429f121b4d4e4db3bfda429f121b4d4e4db3b01
187	12	2024-02-01 00:00:00+00	-2601720814584649308	1	mirror	unlucky	Saw	31	\\x01fda429f121b4d4e4db66fda429f121b4d4e4db6601
188	14	2024-02-01 00:00:00+00	-2601720814584649308	1	mirror	a	Saw	32	\\x01fda429f121b4d4e4db11fda429f121b4d4e4db1101
189	17	2024-02-01 00:00:00+00	-2601720814584649308	1	mirror	called	Saw	25	\\x01fda429f121b4d4e4db35fda429f121b4d4e4db3501
190	18	2024-02-01 00:00:00+00	-2601720814584649308	1	mirror	called	Saw	25	\\x01fda429f121b4d4e4db60fda429f121b4d4e4db6001
191	13	2024-02-01 00:00:00+00	-2601720814584649308	1	mirror	é0/	Saw	32	\\x01fda429f121b4d4e4db3cfda429f121b4d4e4db3c01
192	13	2024-02-01 00:00:00+00	-2601720814584649308	1	mirror	unlucky	Saw	32	\\x01fda429f121b4d4e4db67fda429f121b4d4e4db6701
193	19	2024-02-01 00:00:00+00	-2601720814584649308	1	mirror	called	Saw	25	\\x01fda429f121b4d4e4db0afda429f121b4d4e4db0a01
194	15	2024-02-01 00:00:00+00	-2601720814584649308	1	mirror	a	Saw	33	\\x01fda429f121b4d4e4db12fda429f121b4d4e4db1201
195	14	2024-02-01 00:00:00+00	-2601720814584649308	1	mirror	é0/	Saw	33	\\x01fda429f121b4d4e4db3dfda429f121b4d4e4db3d01
196	14	2024-02-01 00:00:00+00	-2601720814584649308	1	mirror	unlucky	Saw	33	\\x01fda429f121b4d4e4db68fda429f121b4d4e4db6801
197	16	2024-02-01 00:00:00+00	-2601720814584649308	1	mirror	a	Saw	34	\\x01fda429f121b4d4e4db13fda429f121b4d4e4db1301
198	20	2024-02-01 00:00:00+00	-2601720814584649308	1	mirror	called	Saw	26	\\x01fda429f121b4d4e4db36fda429f121b4d4e4db3601
199	21	2024-02-01 00:00:00+00	-2601720814584649308	1	mirror	called	Saw	26	\\x01fda429f121b4d4e4db61fda429f121b4d4e4db6101
200	15	2024-02-01 00:00:00+00	-2601720814584649308	1	mirror	é0/	Saw	34	\\x01fda429f121b4d4e4db3efda429f121b4d4e4db3e01
201	15	2024-02-01 00:00:00+00	-2601720814584649308	1	mirror	unlucky	Saw	34	\\x01fda429f121b4d4e4db69fda429f121b4d4e4db6901
202	22	2024-02-01 00:00:00+00	-2601720814584649308	1	mirror	called	Saw	26	\\x01fda429f121b4d4e4db0bfda429f121b4d4e4db0b01
203	17	2024-02-01 00:00:00+00	-2601720814584649308	1	mirror	a	Saw	35	\\x01fda429f121b4d4e4db14fda429f121b4d4e4db1401
204	16	2024-02-01 00:00:00+00	-2601720814584649308	1	mirror	é0/	Saw	35	\\x01fda429f121b4d4e4db3ffda429f121b4d4e4db3f01
205	16	2024-02-01 00:00:00+00	-2601720814584649308	1	mirror	unlucky	Saw	35	\\x01fda429f121b4d4e4db6afda429f121b4d4e4db6a01
206	18	2024-02-01 00:00:00+00	-2601720814584649308	1	mirror	a	Saw	36	\\x01fda429f121b4d4e4db15fda429f121b4d4e4db1501
207	23	2024-02-01 00:00:00+00	-2601720814584649308	1	mirror	called	Saw	27	\\x01fda429f121b4d4e4db37fda429f121b4d4e4db3701
208	24	2024-02-01 00:00:00+00	-2601720814584649308	1	mirror	called	Saw	27	\\x01fda429f121b4d4e4db62fda429f121b4d4e4db6201
209	17	2024-02-01 00:00:00+00	-2601720814584649308	1	mirror	é0/	Saw	36	\\x01fda429f121b4d4e4db40fda429f121b4d4e4db4001
210	17	2024-02-01 00:00:00+00	-2601720814584649308	1	mirror	unlucky	Saw	36	\\x01fda429f121b4d4e4db6bfda429f121b4d4e4db6b01
211	25	2024-02-01 00:00:00+00	-2601720814584649308	1	mirror	called	Saw	27	\\x01fda429f121b4d4e4db0cfda429f121b4d4e4db0c01
212	19	2024-02-01 00:00:00+00	-2601720814584649308	1	mirror	a	Saw	37	\\x01fda429f121b4d4e4db16fda429f121b4d4e4db1601
213	18	2024-02-01 00:00:00+00	-2601720814584649308	1	mirror	é0/	Saw	37	\\x01fda429f121b4d4e4db41fda429f121b4d4e4db4101
214	18	2024-02-01 00:00:00+00	-2601720814584649308	1	mirror	unlucky	Saw	37	\\x01fda429f121b4d4e4db6cfda429f121b4d4e4db6c01
215	20	2024-02-01 00:00:00+00	-2601720814584649308	1	mirror	a	Saw	38	\\x01fda429f121b4d4e4db17fda429f121b4d4e4db1701
216	26	2024-02-01 00:00:00+00	-2601720814584649308	1	mirror	called	Saw	28	\\x01fda429f121b4d4e4db38fda429f121b4d4e4db3801
217	27	2024-02-01 00:00:00+00	-2601720814584649308	1	mirror	called	Saw	28	\\x01fda429f121b4d4e4db63fda429f121b4d4e4db6301
218	19	2024-02-01 00:00:00+00	-2601720814584649308	1	mirror	é0/	Saw	38	\\x01fda429f121b4d4e4db42fda429f121b4d4e4db4201
219	19	2024-02-01 00:00:00+00	-2601720814584649308	1	mirror	unlucky	Saw	38	\\x01fda429f121b4d4e4db6dfda429f121b4d4e4db6d01
220	28	2024-02-01 00:00:00+00	-2601720814584649308	1	mirror	called	Saw	28	\\x01fda429f121b4d4e4db0dfda429f121b4d4e4db0d01
221	21	2024-02-01 00:00:00+00	-2601720814584649308	1	mirror	a	Saw	39	\\x01fda429f121b4d4e4db18fda429f121b4d4e4db1801
222	20	2024-02-01 00:00:00+00	-2601720814584649308	1	mirror	é0/	Saw	39	\\x01fda429f121b4d4e4db43fda429f121b4d4e4db4301
223	20	2024-02-01 00:00:00+00	-2601720814584649308	1	mirror	unlucky	Saw	39	\\x01fda429f121b4d4e4db6efda429f121b4d4e4db6e01
224	22	2024-02-01 00:00:00+00	-2601720814584649308	1	mirror	a	Saw	40	\\x01fda429f121b4d4e4db19fda429f121b4d4e4db1901
225	29	2024-02-01 00:00:00+00	-2601720814584649308	1	mirror	called	Saw	29	\\x01fda429f121b4d4e4db39fda429f121b4d4e4db3901
226	30	2024-02-01 00:00:00+00	-2601720814584649308	1	mirror	called	Saw	29	\\x01fda429f121b4d4e4db64fda429f121b4d4e4db6401
227	21	2024-02-01 00:00:00+00	-2601720814584649308	1	mirror	é0/	Saw	40	\\x01fda429f121b4d4e4db44fda429f121b4d4e4db4401
228	21	2024-02-01 00:00:00+00	-2601720814584649308	1	mirror	unlucky	Saw	40	\\x01fda429f121b4d4e4db6ffda429f121b4d4e4db6f01
229	31	2024-02-01 00:00:00+00	-2601720814584649308	1	mirror	called	Saw	29	\\x01fda429f121b4d4e4db0efda429f121b4d4e4db0e01
230	23	2024-02-01 00:00:00+00	-2601720814584649308	1	mirror	a	Saw	41	\\x01fda429f121b4d4e4db1afda429f121b4d4e4db1a01
231	22	2024-02-01 00:00:00+00	-2601720814584649308	1	mirror	é0/	Saw	41	\\x01fda429f121b4d4e4db45fda429f121b4d4e4db4501
232	22	2024-02-01 00:00:00+00	-2601720814584649308	1	mirror	unlucky	Saw	41	\\x01fda429f121b4d4e4db70fda429f121b4d4e4db7001
233	24	2024-02-01 00:00:00+00	-2601720814584649308	1	mirror	a	Saw	42	\\x01fda429f121b4d4e4db1bfda429f121b4d4e4db1b01
234	32	2024-02-01 00:00:00+00	-2601720814584649308	1	mirror	called	Saw	30	\\x01fda429f121b4d4e4db3afda429f121b4d4e4db3a01
235	33	2024-02-01 00:00:00+00	-2601720814584649308	1	mirror	called	Saw	30	\\x01fda429f121b4d4e4db65fda429f121b4d4e4db6501
236	23	2024-02-01 00:00:00+00	-2601720814584649308	1	mirror	é0/	Saw	42	\\x01fda429f121b4d4e4db46fda429f121b4d4e4db4601
237	23	2024-02-01 00:00:00+00	-2601720814584649308	1	mirror	unlucky	Saw	42	\\x01fda429f121b4d4e4db71fda429f121b4d4e4db7101
238	34	2024-02-01 00:00:00+00	-2601720814584649308	1	mirror	called	Saw	30	\\x01fda429f121b4d4e4db0ffda429f121b4d4e4db0f01
239	25	2024-02-01 00:00:00+00	-2601720814584649308	1	mirror	a	Saw	43	\\x01fda429f121b4d4e4db1cfda429f121b4d4e4db1c01
240	24	2024-02-01 00:00:00+00	-2601720814584649308	1	mirror	é0/	Saw	43	\\x01fda429f121b4d4e4db47fda429f121b4d4e4db4701
241	24	2024-02-01 00:00:00+00	-2601720814584649308	1	mirror	unlucky	Saw	43	\\x01fda429f121b4d4e4db72fda429f121b4d4e4db7201
242	26	2024-02-01 00:00:00+00	-2601720814584649308	1	mirror	a	Saw	44	\\x01fda429f121b4d4e4db1dfda429f121b4d4e4db1d01
243	25	2024-02-01 00:00:00+00	-2601720814584649308	1	mirror	é0/	Saw	44	\\x01fda429f121b4d4e4db48fda429f121b4d4e4db4801
244	25	2024-02-01 00:00:00+00	-2601720814584649308	1	mirror	unlucky	Saw	44	\\x01fda429f121b4d4e4db73fda429f121b4d4e4db7301
245	35	2024-02-01 00:00:00+00	-2601720814584649308	1	mirror	called	Saw	31	\\x01fda429f121b4d4e4db3bfda429f121b4d4e4db3b01
246	36	2024-02-01 00:00:00+00	-2601720814584649308	1	mirror	called	Saw	31	\\x01fda429f121b4d4e4db66fda429f121b4d4e4db6601
247	37	2024-02-01 00:00:00+00	-2601720814584649308	1	mirror	called	Saw	31	\\x01fda429f121b4d4e4db10fda429f121b4d4e4db1001
248	27	2024-02-01 00:00:00+00	-2601720814584649308	1	mirror	a	Saw	45	\\x01fda429f121b4d4e4db1efda429f121b4d4e4db1e01
249	26	2024-02-01 00:00:00+00	-2601720814584649308	1	mirror	é0/	Saw	45	\\x01fda429f121b4d4e4db49fda429f121b4d4e4db4901
250	26	2024-02-01 00:00:00+00	-2601720814584649308	1	mirror	unlucky	Saw	45	\\x01fda429f121b4d4e4db74fda429f121b4d4e4db7401
251	28	2024-02-01 00:00:00+00	-2601720814584649308	1	mirror	a	Saw	46	\\x01fda429f121b4d4e4db1ffda429f121b4d4e4db1f01
252	27	2024-02-01 00:00:00+00	-2601720814584649308	1	mirror	é0/	Saw	46	\\x01fda429f121b4d4e4db4afda429f121b4d4e4db4a01
253	27	2024-02-01 00:00:00+00	-2601720814584649308	1	mirror	unlucky	Saw	46	\\x01fda429f121b4d4e4db75fda429f121b4d4e4db7501
254	38	2024-02-01 00:00:00+00	-2601720814584649308	1	mirror	called	Saw	32	\\x01fda429f121b4d4e4db3cfda429f121b4d4e4db3c01
255	39	2024-02-01 00:00:00+00	-2601720814584649308	1	mirror	called	Saw	32	\\x01fda429f121b4d4e4db67fda429f121b4d4e4db6701
256	40	2024-02-01 00:00:00+00	-2601720814584649308	1	mirror	called	Saw	32	\\x01fda429f121b4d4e4db11fda429f121b4d4e4db1101
257	29	2024-02-01 00:00:00+00	-2601720814584649308	1	mirror	a	Saw	47	\\x01fda429f121b4d4e4db20fda429f121b4d4e4db2001
258	28	2024-02-01 00:00:00+00	-2601720814584649308	1	mirror	é0/	Saw	47	\\x01fda429f121b4d4e4db4bfda429f121b4d4e4db4b01
259	28	2024-02-01 00:00:00+00	-2601720814584649308	1	mirror	unlucky	Saw	47	\\x01fda429f121b4d4e4db76fda429f121b4d4e4db7601
260	30	2024-02-01 00:00:00+00	-2601720814584649308	1	mirror	a	Saw	48	\\x01fda429f121b4d4e4db21fda429f121b4d4e4db2101
261	29	2024-02-01 00:00:00+00	-2601720814584649308	1	mirror	é0/	Saw	48	\\x01fda429f121b4d4e4db4cfda429f121b4d4e4db4c01
262	29	2024-02-01 00:00:00+00	-2601720814584649308	1	mirror	unlucky	Saw	48	\\x01fda429f121b4d4e4db77fda429f121b4d4e4db7701
263	41	2024-02-01 00:00:00+00	-2601720814584649308	1	mirror	called	Saw	33	\\x01fda429f121b4d4e4db3dfda429f121b4d4e4db3d01
264	42	2024-02-01 00:00:00+00	-2601720814584649308	1	mirror	called	Saw	33	\\x01fda429f121b4d4e4db68fda429f121b4d4e4db6801
265	43	2024-02-01 00:00:00+00	-2601720814584649308	1	mirror	called	Saw	33	\\x01fda429f121b4d4e4db12fda429f121b4d4e4db1201
266	31	2024-02-01 00:00:00+00	-2601720814584649308	1	mirror	a	Saw	49	\\x01fda429f121b4d4e4db22fda429f121b4d4e4db2201
267	30	2024-02-01 00:00:00+00	-2601720814584649308	1	mirror	é0/	Saw	49	\\x01fda429f121b4d4e4db4dfda429f121b4d4e4db4d01
268	30	2024-02-01 00:00:00+00	-2601720814584649308	1	mirror	unlucky	Saw	49	\\x01fda429f121b4d4e4db78fda429f121b4d4e4db7801
269	32	2024-02-01 00:00:00+00	-2601720814584649308	1	mirror	a	Saw	50	\\x01fda429f121b4d4e4db23fda429f121b4d4e4db2301
270	31	2024-02-01 00:00:00+00	-2601720814584649308	1	mirror	é0/	Saw	50	\\x01fda429f121b4d4e4db4efda429f121b4d4e4db4e01
271	31	2024-02-01 00:00:00+00	-2601720814584649308	1	mirror	unlucky	Saw	50	\\x01fda429f121b4d4e4db79fda429f121b4d4e4db7901
272	44	2024-02-01 00:00:00+00	-2601720814584649308	1	mirror	called	Saw	34	\\x01fda429f121b4d4e4db3efda429f121b4d4e4db3e01
273	45	2024-02-01 00:00:00+00	-2601720814584649308	1	mirror	called	Saw	34	\\x01fda429f121b4d4e4db69fda429f121b4d4e4db6901
274	46	2024-02-01 00:00:00+00	-2601720814584649308	1	mirror	called	Saw	34	\\x01fda429f121b4d4e4db13fda429f121b4d4e4db1301
275	33	2024-02-01 00:00:00+00	-2601720814584649308	1	mirror	a	Saw	51	\\x01fda429f121b4d4e4db24fda429f121b4d4e4db2401
276	32	2024-02-01 00:00:00+00	-2601720814584649308	1	mirror	é0/	Saw	51	\\x01fda429f121b4d4e4db4ffda429f121b4d4e4db4f01
277	32	2024-02-01 00:00:00+00	-2601720814584649308	1	mirror	unlucky	Saw	51	\\x01fda429f121b4d4e4db7afda429f121b4d4e4db7a01
278	34	2024-02-01 00:00:00+00	-2601720814584649308	1	mirror	a	Saw	52	\\x01fda429f121b4d4e4db25fda429f121b4d4e4db2501
279	33	2024-02-01 00:00:00+00	-2601720814584649308	1	mirror	é0/	Saw	52	\\x01fda429f121b4d4e4db50fda429f121b4d4e4db5001
280	33	2024-02-01 00:00:00+00	-2601720814584649308	1	mirror	unlucky	Saw	52	\\x01fda429f121b4d4e4db7bfda429f121b4d4e4db7b01
281	47	2024-02-01 00:00:00+00	-2601720814584649308	1	mirror	called	Saw	35	\\x01fda429f121b4d4e4db3ffda429f121b4d4e4db3f01
282	48	2024-02-01 00:00:00+00	-2601720814584649308	1	mirror	called	Saw	35	\\x01fda429f121b4d4e4db6afda429f121b4d4e4db6a01
283	49	2024-02-01 00:00:00+00	-2601720814584649308	1	mirror	called	Saw	35	\\x01fda429f121b4d4e4db14fda429f121b4d4e4db1401
284	35	2024-02-01 00:00:00+00	-2601720814584649308	1	mirror	a	Saw	53	\\x01fda429f121b4d4e4db26fda429f121b4d4e4db2601
285	34	2024-02-01 00:00:00+00	-2601720814584649308	1	mirror	é0/	Saw	53	\\x01fda429f121b4d4e4db51fda429f121b4d4e4db5101
286	34	2024-02-01 00:00:00+00	-2601720814584649308	1	mirror	unlucky	Saw	53	\\x01fda429f121b4d4e4db7cfda429f121b4d4e4db7c01
287	36	2024-02-01 00:00:00+00	-2601720814584649308	1	mirror	a	Saw	54	\\x01fda429f121b4d4e4db27fda429f121b4d4e4db2701
288	35	2024-02-01 00:00:00+00	-2601720814584649308	1	mirror	é0/	Saw	54	\\x01fda429f121b4d4e4db52fda429f121b4d4e4db5201
289	35	2024-02-01 00:00:00+00	-2601720814584649308	1	mirror	unlucky	Saw	54	\\x01fda429f121b4d4e4db7dfda429f121b4d4e4db7d01
290	50	2024-02-01 00:00:00+00	-2601720814584649308	1	mirror	called	Saw	36	\\x01fda429f121b4d4e4db40fda429f121b4d4e4db4001
291	51	2024-02-01 00:00:00+00	-2601720814584649308	1	mirror	called	Saw	36	\\x01fda429f121b4d4e4db6bfda429f121b4d4e4db6b01
292	52	2024-02-01 00:00:00+00	-2601720814584649308	1	mirror	called	Saw	36	\\x01fda429f121b4d4e4db15fda429f121b4d4e4db1501
293	37	2024-02-01 00:00:00+00	-2601720814584649308	1	mirror	a	Saw	55	\\x01fda429f121b4d4e4db28fda429f121b4d4e4db2801
294	36	2024-02-01 00:00:00+00	-2601720814584649308	1	mirror	é0/	Saw	55	\\x01fda429f121b4d4e4db53fda429f121b4d4e4db5301
295	36	2024-02-01 00:00:00+00	-2601720814584649308	1	mirror	unlucky	Saw	55	\\x01fda429f121b4d4e4db7efda429f121b4d4e4db7e01
296	38	2024-02-01 00:00:00+00	-2601720814584649308	1	mirror	a	Saw	56	\\x01fda429f121b4d4e4db29fda429f121b4d4e4db2901
297	37	2024-02-01 00:00:00+00	-2601720814584649308	1	mirror	é0/	Saw	56	\\x01fda429f121b4d4e4db54fda429f121b4d4e4db5401
298	37	2024-02-01 00:00:00+00	-2601720814584649308	1	mirror	unlucky	Saw	56	\\x01fda429f121b4d4e4db7ffda429f121b4d4e4db7f01
299	39	2024-02-01 00:00:00+00	-2601720814584649308	1	mirror	a	Saw	57	\\x01fda429f121b4d4e4db2afda429f121b4d4e4db2a01
300	53	2024-02-01 00:00:00+00	-2601720814584649308	1	mirror	called	Saw	37	\\x01fda429f121b4d4e4db6cfda429f121b4d4e4db6c01
301	54	2024-02-01 00:00:00+00	-2601720814584649308	1	mirror	called	Saw	37	\\x01fda429f121b4d4e4db16fda429f121b4d4e4db1601
302	55	2024-02-01 00:00:00+00	-2601720814584649308	1	mirror	called	Saw	37	\\x01fda429f121b4d4e4db41fda429f121b4d4e4db4101
303	38	2024-02-01 00:00:00+00	-2601720814584649308	1	mirror	é0/	Saw	57	\\x01fda429f121b4d4e4db55fda429f121b4d4e4db5501
304	38	2024-02-01 00:00:00+00	-2601720814584649308	1	mirror	unlucky	Saw	57	\\x01fda429f121b4d4e4db80fda429f121b4d4e4db8001
305	40	2024-02-01 00:00:00+00	-2601720814584649308	1	mirror	a	Saw	58	\\x01fda429f121b4d4e4db2bfda429f121b4d4e4db2b01
306	39	2024-02-01 00:00:00+00	-2601720814584649308	1	mirror	é0/	Saw	58	\\x01fda429f121b4d4e4db56fda429f121b4d4e4db5601
307	39	2024-02-01 00:00:00+00	-2601720814584649308	1	mirror	unlucky	Saw	58	\\x01fda429f121b4d4e4db81fda429f121b4d4e4db8101
308	41	2024-02-01 00:00:00+00	-2601720814584649308	1	mirror	a	Saw	59	\\x01fda429f121b4d4e4db2cfda429f121b4d4e4db2c01
309	56	2024-02-01 00:00:00+00	-2601720814584649308	1	mirror	called	Saw	38	\\x01fda429f121b4d4e4db6dfda429f121b4d4e4db6d01
310	57	2024-02-01 00:00:00+00	-2601720814584649308	1	mirror	called	Saw	38	\\x01fda429f121b4d4e4db17fda429f121b4d4e4db1701
311	58	2024-02-01 00:00:00+00	-2601720814584649308	1	mirror	called	Saw	38	\\x01fda429f121b4d4e4db42fda429f121b4d4e4db4201
312	40	2024-02-01 00:00:00+00	-2601720814584649308	1	mirror	é0/	Saw	59	\\x01fda429f121b4d4e4db57fda429f121b4d4e4db5701
313	40	2024-02-01 00:00:00+00	-2601720814584649308	1	mirror	unlucky	Saw	59	\\x01fda429f121b4d4e4db82fda429f121b4d4e4db8201
314	42	2024-02-01 00:00:00+00	-2601720814584649308	1	mirror	a	Saw	7	\\x01fda429f121b4d4e4db2ffda429f121b4d4e4db2f01
315	41	2024-02-01 00:00:00+00	-2601720814584649308	1	mirror	é0/	Saw	7	\\x01fda429f121b4d4e4db5afda429f121b4d4e4db5a01
316	41	2024-02-01 00:00:00+00	-2601720814584649308	1	mirror	unlucky	Saw	7	\\x01fda429f121b4d4e4db85fda429f121b4d4e4db8501
317	59	2024-02-01 00:00:00+00	-2601720814584649308	1	mirror	called	Saw	39	\\x01fda429f121b4d4e4db6efda429f121b4d4e4db6e01
318	60	2024-02-01 00:00:00+00	-2601720814584649308	1	mirror	called	Saw	39	\\x01fda429f121b4d4e4db18fda429f121b4d4e4db1801
319	61	2024-02-01 00:00:00+00	-2601720814584649308	1	mirror	called	Saw	39	\\x01fda429f121b4d4e4db43fda429f121b4d4e4db4301
320	42	2024-02-01 00:00:00+00	-2601720814584649308	1	mirror	unlucky	Saw	13	\\x01fda429f121b4d4e4db88fda429f121b4d4e4db8801
321	43	2024-02-01 00:00:00+00	-2601720814584649308	1	mirror	unlucky	Saw	14	\\x01fda429f121b4d4e4db89fda429f121b4d4e4db8901
322	62	2024-02-01 00:00:00+00	-2601720814584649308	1	mirror	called	Saw	40	\\x01fda429f121b4d4e4db6ffda429f121b4d4e4db6f01
323	63	2024-02-01 00:00:00+00	-2601720814584649308	1	mirror	called	Saw	40	\\x01fda429f121b4d4e4db19fda429f121b4d4e4db1901
324	64	2024-02-01 00:00:00+00	-2601720814584649308	1	mirror	called	Saw	40	\\x01fda429f121b4d4e4db44fda429f121b4d4e4db4401
325	65	2024-02-01 00:00:00+00	-2601720814584649308	1	mirror	called	Saw	41	\\x01fda429f121b4d4e4db70fda429f121b4d4e4db7001
326	66	2024-02-01 00:00:00+00	-2601720814584649308	1	mirror	called	Saw	41	\\x01fda429f121b4d4e4db1afda429f121b4d4e4db1a01
327	67	2024-02-01 00:00:00+00	-2601720814584649308	1	mirror	called	Saw	41	\\x01fda429f121b4d4e4db45fda429f121b4d4e4db4501
328	68	2024-02-01 00:00:00+00	-2601720814584649308	1	mirror	called	Saw	42	\\x01fda429f121b4d4e4db71fda429f121b4d4e4db7101
329	69	2024-02-01 00:00:00+00	-2601720814584649308	1	mirror	called	Saw	42	\\x01fda429f121b4d4e4db1bfda429f121b4d4e4db1b01
330	70	2024-02-01 00:00:00+00	-2601720814584649308	1	mirror	called	Saw	42	\\x01fda429f121b4d4e4db46fda429f121b4d4e4db4601
331	71	2024-02-01 00:00:00+00	-2601720814584649308	1	mirror	called	Saw	43	\\x01fda429f121b4d4e4db72fda429f121b4d4e4db7201
332	72	2024-02-01 00:00:00+00	-2601720814584649308	1	mirror	called	Saw	43	\\x01fda429f121b4d4e4db1cfda429f121b4d4e4db1c01
333	73	2024-02-01 00:00:00+00	-2601720814584649308	1	mirror	called	Saw	43	\\x01fda429f121b4d4e4db47fda429f121b4d4e4db4701
334	74	2024-02-01 00:00:00+00	-2601720814584649308	1	mirror	called	Saw	44	\\x01fda429f121b4d4e4db73fda429f121b4d4e4db7301
335	75	2024-02-01 00:00:00+00	-2601720814584649308	1	mirror	called	Saw	44	\\x01fda429f121b4d4e4db1dfda429f121b4d4e4db1d01
336	76	2024-02-01 00:00:00+00	-2601720814584649308	1	mirror	called	Saw	44	\\x01fda429f121b4d4e4db48fda429f121b4d4e4db4801
337	77	2024-02-01 00:00:00+00	-2601720814584649308	1	mirror	called	Saw	45	\\x01fda429f121b4d4e4db74fda429f121b4d4e4db7401
338	78	2024-02-01 00:00:00+00	-2601720814584649308	1	mirror	called	Saw	45	\\x01fda429f121b4d4e4db1efda429f121b4d4e4db1e01
339	79	2024-02-01 00:00:00+00	-2601720814584649308	1	mirror	called	Saw	45	\\x01fda429f121b4d4e4db49fda429f121b4d4e4db4901
340	80	2024-02-01 00:00:00+00	-2601720814584649308	1	mirror	called	Saw	46	\\x01fda429f121b4d4e4db75fda429f121b4d4e4db7501
341	81	2024-02-01 00:00:00+00	-2601720814584649308	1	mirror	called	Saw	46	\\x01fda429f121b4d4e4db1ffda429f121b4d4e4db1f01
342	82	2024-02-01 00:00:00+00	-2601720814584649308	1	mirror	called	Saw	46	\\x01fda429f121b4d4e4db4afda429f121b4d4e4db4a01
343	83	2024-02-01 00:00:00+00	-2601720814584649308	1	mirror	called	Saw	47	\\x01fda429f121b4d4e4db76fda429f121b4d4e4db7601
344	84	2024-02-01 00:00:00+00	-2601720814584649308	1	mirror	called	Saw	47	\\x01fda429f121b4d4e4db20fda429f121b4d4e4db2001
345	85	2024-02-01 00:00:00+00	-2601720814584649308	1	mirror	called	Saw	47	\\x01fda429f121b4d4e4db4bfda429f121b4d4e4db4b01
346	86	2024-02-01 00:00:00+00	-2601720814584649308	1	mirror	called	Saw	48	\\x01fda429f121b4d4e4db77fda429f121b4d4e4db7701
347	87	2024-02-01 00:00:00+00	-2601720814584649308	1	mirror	called	Saw	48	\\x01fda429f121b4d4e4db21fda429f121b4d4e4db2101
348	88	2024-02-01 00:00:00+00	-2601720814584649308	1	mirror	called	Saw	48	\\x01fda429f121b4d4e4db4cfda429f121b4d4e4db4c01
349	89	2024-02-01 00:00:00+00	-2601720814584649308	1	mirror	called	Saw	49	\\x01fda429f121b4d4e4db78fda429f121b4d4e4db7801
350	90	2024-02-01 00:00:00+00	-2601720814584649308	1	mirror	called	Saw	49	\\x01fda429f121b4d4e4db22fda429f121b4d4e4db2201
351	91	2024-02-01 00:00:00+00	-2601720814584649308	1	mirror	called	Saw	49	\\x01fda429f121b4d4e4db4dfda429f121b4d4e4db4d01
352	92	2024-02-01 00:00:00+00	-2601720814584649308	1	mirror	called	Saw	50	\\x01fda429f121b4d4e4db79fda429f121b4d4e4db7901
353	93	2024-02-01 00:00:00+00	-2601720814584649308	1	mirror	called	Saw	50	\\x01fda429f121b4d4e4db23fda429f121b4d4e4db2301
354	94	2024-02-01 00:00:00+00	-2601720814584649308	1	mirror	called	Saw	50	\\x01fda429f121b4d4e4db4efda429f121b4d4e4db4e01
355	95	2024-02-01 00:00:00+00	-2601720814584649308	1	mirror	called	Saw	51	\\x01fda429f121b4d4e4db7afda429f121b4d4e4db7a01
356	96	2024-02-01 00:00:00+00	-2601720814584649308	1	mirror	called	Saw	51	\\x01fda429f121b4d4e4db24fda429f121b4d4e4db2401
357	97	2024-02-01 00:00:00+00	-2601720814584649308	1	mirror	called	Saw	51	\\x01fda429f121b4d4e4db4ffda429f121b4d4e4db4f01
358	98	2024-02-01 00:00:00+00	-2601720814584649308	1	mirror	called	Saw	52	\\x01fda429f121b4d4e4db7bfda429f121b4d4e4db7b01
359	99	2024-02-01 00:00:00+00	-2601720814584649308	1	mirror	called	Saw	52	\\x01fda429f121b4d4e4db25fda429f121b4d4e4db2501
360	100	2024-02-01 00:00:00+00	-2601720814584649308	1	mirror	called	Saw	52	\\x01fda429f121b4d4e4db50fda429f121b4d4e4db5001
361	101	2024-02-01 00:00:00+00	-2601720814584649308	1	mirror	called	Saw	53	\\x01fda429f121b4d4e4db7cfda429f121b4d4e4db7c01
362	102	2024-02-01 00:00:00+00	-2601720814584649308	1	mirror	called	Saw	53	\\x01fda429f121b4d4e4db26fda429f121b4d4e4db2601
363	103	2024-02-01 00:00:00+00	-2601720814584649308	1	mirror	called	Saw	53	\\x01fda429f121b4d4e4db51fda429f121b4d4e4db5101
364	104	2024-02-01 00:00:00+00	-2601720814584649308	1	mirror	called	Saw	54	\\x01fda429f121b4d4e4db7dfda429f121b4d4e4db7d01
365	105	2024-02-01 00:00:00+00	-2601720814584649308	1	mirror	called	Saw	54	\\x01fda429f121b4d4e4db27fda429f121b4d4e4db2701
366	106	2024-02-01 00:00:00+00	-2601720814584649308	1	mirror	called	Saw	54	\\x01fda429f121b4d4e4db52fda429f121b4d4e4db5201
367	107	2024-02-01 00:00:00+00	-2601720814584649308	1	mirror	called	Saw	55	\\x01fda429f121b4d4e4db7efda429f121b4d4e4db7e01
368	108	2024-02-01 00:00:00+00	-2601720814584649308	1	mirror	called	Saw	55	\\x01fda429f121b4d4e4db28fda429f121b4d4e4db2801
369	109	2024-02-01 00:00:00+00	-2601720814584649308	1	mirror	called	Saw	55	\\x01fda429f121b4d4e4db53fda429f121b4d4e4db5301
370	110	2024-02-01 00:00:00+00	-2601720814584649308	1	mirror	called	Saw	56	\\x01fda429f121b4d4e4db7ffda429f121b4d4e4db7f01
371	111	2024-02-01 00:00:00+00	-2601720814584649308	1	mirror	called	Saw	56	\\x01fda429f121b4d4e4db29fda429f121b4d4e4db2901
372	112	2024-02-01 00:00:00+00	-2601720814584649308	1	mirror	called	Saw	56	\\x01fda429f121b4d4e4db54fda429f121b4d4e4db5401
373	113	2024-02-01 00:00:00+00	-2601720814584649308	1	mirror	called	Saw	57	\\x01fda429f121b4d4e4db80fda429f121b4d4e4db8001
374	114	2024-02-01 00:00:00+00	-2601720814584649308	1	mirror	called	Saw	57	\\x01fda429f121b4d4e4db2afda429f121b4d4e4db2a01
375	115	2024-02-01 00:00:00+00	-2601720814584649308	1	mirror	called	Saw	57	\\x01fda429f121b4d4e4db55fda429f121b4d4e4db5501
376	116	2024-02-01 00:00:00+00	-2601720814584649308	1	mirror	called	Saw	58	\\x01fda429f121b4d4e4db81fda429f121b4d4e4db8101
377	117	2024-02-01 00:00:00+00	-2601720814584649308	1	mirror	called	Saw	58	\\x01fda429f121b4d4e4db2bfda429f121b4d4e4db2b01
378	118	2024-02-01 00:00:00+00	-2601720814584649308	1	mirror	called	Saw	58	\\x01fda429f121b4d4e4db56fda429f121b4d4e4db5601
379	119	2024-02-01 00:00:00+00	-2601720814584649308	1	mirror	called	Saw	59	\\x01fda429f121b4d4e4db82fda429f121b4d4e4db8201
380	120	2024-02-01 00:00:00+00	-2601720814584649308	1	mirror	called	Saw	59	\\x01fda429f121b4d4e4db2cfda429f121b4d4e4db2c01
381	121	2024-02-01 00:00:00+00	-2601720814584649308	1	mirror	called	Saw	59	\\x01fda429f121b4d4e4db57fda429f121b4d4e4db5701
382	122	2024-02-01 00:00:00+00	-2601720814584649308	1	mirror	called	Saw	7	\\x01fda429f121b4d4e4db85fda429f121b4d4e4db8501
383	123	2024-02-01 00:00:00+00	-2601720814584649308	1	mirror	called	Saw	7	\\x01fda429f121b4d4e4db2ffda429f121b4d4e4db2f01
384	124	2024-02-01 00:00:00+00	-2601720814584649308	1	mirror	called	Saw	7	\\x01fda429f121b4d4e4db5afda429f121b4d4e4db5a01
385	1	2024-02-01 00:00:00+00	-2601720814584649308	1	counter	ticks	Added	1	\N
386	1	2024-02-01 00:00:00+00	-2601720814584649308	1	mirror	ticks	Saw	1	\\x01fda429f121b4d4e4dbfb8101fda429f121b4d4e4dbfb810101
387	125	2024-02-01 00:00:00+00	-2601720814584649308	1	mirror	called	Saw	1	\\x01fda429f121b4d4e4dbfb8101fda429f121b4d4e4dbfb810101
\.


--
-- Data for Name: head; Type: TABLE DATA; Schema: bailiwick_test; Owner: -
--

COPY bailiwick_test.head (page, "position", log_offset) FROM stdin;
2	387	389
\.


--
-- Data for Name: keys; Type: TABLE DATA; Schema: bailiwick_test; Owner: -
--

COPY bailiwick_test.keys (key, page) FROM stdin;
\\xc318b3d50f554a342754f1a5920a985b	1
\\x22717084e35da544f67d84d0582e0b49	1
\\x700de66ec42c52add5b18f939fd24a21	1
\\x115737702a02b27aa2edf7d7c01d2bae	1
\\x8af18d17f8b1bad71d0f981aed24de17	1
\\xa153e99e57c216cb4cf9833e240d51a2	1
\\x8566daf02f7f7e80ab7decf3f58c34ed	1
\\xe81c816cf6480157f6abf4528b0e8249	1
\\x89d4e1d54a55ad9927aae7f8d43f9fe0	1
\\x58e89f9028e8d7c05b5563954b0a0f23	1
\\x8d7e025b627c9b6f98c55062f2baaba8	1
\\x1f704201bc65b2ac07a1ebbe1ac6decb	1
\\x4889d00a7ff06e4af7493d15dd0daf23	1
\\x1093a3ad6914ad9b81758dd95c22fac9	1
\\x0915f2228f84668147b03a115ec58048	1
\\x8afddb3fa5a188f4f103704f9c5860e7	1
\\x1dfa4ccb3d28db2d33f5b3600b365102	1
\\xf6b30d54ca28433e9d39a1107d2e0ee0	1
\\x98cbc4749c1e8ff9141ba37df8471b84	1
\\xd47b9628527a15e75a84b9d035bf39c3	1
\\x0830dfcf2a66752aed04a619fe23030a	1
\\xa946e8583a14de67dc94a1a329ef8977	1
\\xe042bee30e72bc35b87c5178ef0c49ad	1
\\xddf80690805073797c9be6c415cbbf52	1
\\xb6e7c8165f3363701d0b03b006116166	1
\\xeab718a729d06a777f89890b02785b05	1
\\xdcd73fb27c389ac5cad2bb0a1d2486e4	1
\\xb6a4dd20fa9feab4b55ebc305ff68baf	1
\\x8c2a9a575ff011cf45cc915d712262dc	1
\\x98cef0dc30b4c352bc008bdadaa5f107	1
\\x2a867fa455b3413ebecadbd356d3a8de	1
\\x975ef21ef38df0b391420997c47826d6	1
\\x767b5415bd6bff29a26718ef2a5794a8	1
\\x366c3a3ffcad0a4a860248815afbd75e	1
\\xffe2954ef302214b028ef19ee66a014c	1
\\xaf38716a470e6c3db8df1ae6a174e03f	1
\\x9fd7921e5602cf8509926efd2424b9a3	1
\\x015437341d4faee607f3bbfde6ee06b3	1
\\x0d50bb5859f36d8f88d34aaca7385795	1
\\x15e8dd5c8340b176e0e2b74559812008	1
\\xa3ac4afcdc09b15d770205ca50afbc2e	1
\\x5a09ef4a3f6fe256d4b21598ff14071f	1
\\xc3a1b854f8fb853f05ecdc025d04d184	1
\\x59f01f086d4204c0c49d98c14526f223	1
\\x27d46a6e8dd2bf6b34e493015c86031c	1
\\x3db0e81bd9145d0b8eb5e2b556eb7b07	1
\\x2c2a91d5e0d014336e84ca43bf865eb0	1
\\x50a4029f6418327260acde893c8705fe	1
\\x404f8762f6a3a021554573df975855cb	1
\\x41239c152cc6290a0ef34de688bf1a4a	1
\\xc76e761e1e7928057fc7d80b06c38cc1	1
\\x6fb43d0dc70d7762603c7d1497331c34	1
\\xa601cc5c7d9e120e9bfdf8c1fd0b2322	1
\\x896802e0c8fcc0a772174d3a1bc5e827	1
\\x715d21d27862de707afddecefd103726	1
\\x12fd973a711215956eb03b61d6db13e2	1
\\x7045d00c9fb3c3fee6bdaa2a5dd952e4	1
\\x02aa932709f3622d85e18ff6531495dc	1
\\x0aeb374a0b8e28cbb674f7fa6ac2e7a3	1
\\xfb429e777fde2c4b57275dfcae54526d	1
\\x6877184f63f89e9ffae2e64154917480	1
\\x5d3f00aa8b4577e4f1bc83cf774fbfed	1
\\x5428d9c595403e62a4dc3e3746e382ec	1
\\x10e7bea5cf4eadfbc8955486b89bf984	1
\\xc3000759e3e6299ad782a42def2e411e	1
\\x7044df03ef0d4b2468fa92bb6d9db9fc	1
\\xbdc3893929ec5694fd19576fab00831c	1
\\x65e219694c4cdc74d72ad449ed00b18d	1
\\xcbcad4bd6fba8d1b68b3b8fe8513fcf1	1
\\x65466fda8881d027a0dbcc359ce97b59	1
\\x987f0497b4b28c2b2a1fc82ff4cb35cb	1
\\xb109eec4b52a08be76be9fa0ad3e8313	1
\\x9071be82643f5d6912e420e08ed4fac7	1
\\x580f9bf430415c5ff37e6fd223503168	1
\\xfd3ed86c14a5d8f72c0d211b8ca6b715	1
\\xa5f5ec756f51cc01514420301a4a4665	1
\\x1a56662c8659c98035be5f192ea065b5	1
\\xf79c082fd76d6d3393bcc36a031c37aa	1
\\xc1745bc81508e5767249d942b0b0191a	1
\\xf42df4dd7d1f07c1e9e4c1d039d73427	1
\\x004736825a6bcb608ced209b9ae59f2f	1
\\x342f496246fc0f114d6373711c4a17b1	1
\\xfba3ae07e47dd9d016b5673fd5075824	1
\\xd485898d714b654c4a21422f98ad7e55	1
\\x16b207674450b9811eb008b9a47512f3	1
\\xd1231e6c1d6d80439581eea2b71778bf	1
\\xd1b898a180c1e2391ad50c930580ef41	1
\\xf960b5815b93d884ed1559d1edd764f8	1
\\x27b9c80ec0555cc272669912ba3aa4f8	1
\\xf4f78fe5679345682c626a0a11aa343f	1
\\x1e6be928fee0742b856d9ab0cc004608	1
\\xf917a90987bebf6741390b1ce023ad03	1
\\xe2b5abbc71cb39fc14a1b36f474b4442	1
\\x1464aef78ddf47e5ad85e41315c57450	1
\\xd00c1b962718a70aff6c9f3b231c9699	1
\\xf3500214cbbb32f112fa81b063ba4e24	1
\\x20ca9cd099e0cc2277434881055c192d	1
\\xe232f29d5a766dfd312833314cd5510b	1
\\x7b2e281473c8e3fb61971d89b7c848f7	1
\\xc5c3c861cb9e3f09aa34c5eae635920c	1
\\x763af341356924cbfbebd13d885ac71e	1
\\x274e404e3356e29809ffa617a3b04a32	1
\\x7000aad5c895de8f992aa7d25c465026	1
\\x44fa982dcb23b56dc24a6c92f25a11f4	1
\\x1221115e6d658855218e3b50baf3d76b	1
\\x14cfa62f6bde66e6b8d1c088407abe7d	1
\\x90aaac4499e0cd150177450f2fd7578c	1
\\xfdfcff131dca25c914f95a56a72ef1b4	1
\\x89a8258d02971678026fbe2d52affb1b	1
\\xa240a3de7ef0438b15f464cb6c253f02	1
\\x29efbb5b36a85092aeb4b6f02f0be886	1
\\x7f7bf7372769008daf7a09fec3e3cf33	1
\\xeba676762446c28b98214de051613cc4	1
\\x117efe3a945efaf95c1a16b10ac44336	1
\\xd0f359edec531ff3f5fcf2cf426dd228	1
\\x7851d79aed880562abed67542a6861ec	1
\\xe877275471d23637e52ccc9c78f3c0b9	1
\\xda538ba1ad75d5561876587affd7b06d	1
\\x7411531fdb356461c61e26d676190104	1
\\x7c9bca487654031d906caebdb0ba81e0	1
\\xa42ba4c4b76276639e9805894f795442	1
\\x36e82a92724b2c2ca4256190af1df15d	1
\\x34523e43fb38428c86af3f8934da79ca	1
\\x6623ed265321c7f98edcc0124831e583	1
\\xceebf7a309b682fa792c53423d8ebe02	1
\\xcd1c508f1bf17b57ac010cde4c9f8b36	1
\\x920502c54e1bb2a1d2ec0712cc6cf75a	1
\\x60b3281d299f5f1ccdf0460e031d0ec7	1
\\xec1c648864e511d87572c61495c09231	1
\\xf98fc9ee87e4416f704f3f517d8ec8ac	1
\\x56dd7bc28feed838e2e5b96c7adf50f5	1
\\xb756bb1adaaada6b7ff78ac8b7e4f5ff	1
\\x49765c7d072bb5e5173b8d9c425cf4d8	1
\\x4b42ee13c72e99a5f0534553a3dfa5e4	1
\\xc3117bfb844f87fe3182bcc1e34b0d3a	1
\\x87fcbb368bec25c89cef19e10a2940a3	1
\\x0290ee0a9b90fa8196fa7f6c89929970	1
\\xc3e866d9faa72a30ed48232332eb0d4b	1
\\xcd173f58164f2d53046f6e8d0dd26989	1
\\xfe32ff3fcf9d1415ebad20d518caca42	1
\\x74331b4a2c5ed036935bcffc079f8fa9	1
\\x0fee618e28fbc366f2bd95ba34f66f5d	1
\\xc22252ea47628242c0d83e10dc88539a	1
\\xcf949a85c1dea478e4f550bee0419d93	1
\\x8b58d4b182d75bad17ba7a0823e6d371	1
\\x56dc3dfc3ca5bb982094f07b2937254c	1
\\x2f05052a7ffc90e2805b3e21b5037148	1
\\xc9aa26cdbd17807a28e0040491d735b0	1
\\x688f9c59df4dba1c62f9fb4c9f09bfb4	1
\\x88bbb6809514e7dcb7281d47a18b90e2	1
\\x2f558c7b303934bc198ffc8af90025ff	1
\\x19fa2f93b1558afee0a343cb6dc58d48	1
\\x9fbfa73485714078b39c3ee1e82b5e6f	1
\\xf780a2761e81d018e19682bc3726ba8b	1
\\xf86941c82fa042da8eeefb26f95d4140	1
\\x60e6a9e2e08a043d1ba3bd4539f0fc50	1
\\xcefbe4a75eed0cc7eab54fdeaa93a8e2	1
\\x619191e8080d52934760779aab780e99	1
\\xa4eef279eb152188f6d027ec90a10f31	1
\\x912edfdf0a70e0dd2a79547d26bfea80	1
\\x315d820d74685bb5cdb1a548e8b08111	1
\\x38f7e653ac4a27845ab2c658bcc6c6e7	1
\\x8e2ba08ea30e13516c4e0cfd99f6a087	1
\\x7ee387e9366c4508f1c8e98c4051c55f	1
\\x3c158096c4e13fae2ff99f3808ea165d	1
\\x62a93fffff0e9a9bc989d57be1b1e68f	1
\\x7992731a54f32df20883279de64414bb	1
\\x01f927f860982be28be67c9f1b59c0d4	1
\\x7863e5c3b4924f09530f2cc2c013a338	1
\\xceaf79f0115f4fa6ea91d8780e5c3beb	1
\\x048b5fa7b7447cdba9db0bd6f968a6b7	1
\\x73bc89df7401ae46f0b7997ab3222ac6	1
\\xfa1faf6f49bb48bc1a13272e0a43a578	1
\\x7251ec4ad983247d8b1c140f59a2563c	1
\\x0c6fa37e0dcf467041090843dca082ba	1
\\xfb752593d79c702f4dd02761bfa2f051	1
\\xf7c6e4ca23ed3149f2eb421652ba58c1	1
\\x3b92ba40da710f6f289fa0b029617a88	1
\\xc66d03ecbcec5b831c9e15f9add76c66	1
\\x04d50bb05ccdcee7b0fbb59b1f7c8a81	1
\\x8b20186e6e9d71cb9c4d15c56b92399a	1
\\xa28dd1d5d45ced0d278716d2695bd39f	1
\\xd6645cc5d98625f1feef37c7c6d57c35	1
\\x68c2c1837ecd1636051768174e2f4919	1
\\xab7f13e48107293a4ce89033dc91eea5	1
\\x5ad7e23e85cc69cf93b1275bed626ef5	1
\\x91de9718eee22d18bc2093acfa80016c	1
\\x61aef54db8b12cfd08be909b1f37ca45	1
\\xe327bc9bbfee4eba59737c0853dbf6a7	1
\\x7daad59d0fa675a4f2fb742b2623f67c	1
\\xa50233ebc732f3a019fa32fc90c9b029	1
\\x5b2f37c1581e65ca8756fcccf00ec01e	1
\\x4459ba1557e8be88886faaaa530e9c81	1
\\xa637a65c9ba6b937d10c31e4048d6dcf	1
\\x38210dd0546c9e3dfbae775eba80af28	1
\\x383e3add787bec90af94376fd271ff82	1
\\x5e70ce5790fc0d420ac659c099a09cea	1
\\x938c0f72a9a11b987adadb139f7456a8	1
\\x7737e549e91bd760f33449b8accbdbe2	1
\\x70d62689ba4a0be869ac7ceca210d8a5	1
\\xb42819e0979700dcf15c80c04bb7e20c	1
\\x1bb3e91c62dd6c04ea75d7906a63e8be	1
\\xd9dd327fcf03b52f24bd42adcf685d16	1
\\x346778dd9f810037e5730bbf2fe1d993	1
\\x00dfa9324190a7b21e8aaffd7224986b	1
\\x50c7012ec9e813aa20b6b5e61871a3d5	1
\\xae2ae2317c24d4b1c7836ad7d366fd03	1
\\x8b1229da9cb56356a47789897c8be6b4	1
\\xecd8daaa1abee8f32ec06968e3b61cd4	1
\\x1a0783fddea3b36bd2154e1475136eee	1
\\xbfdc3b43fd59b8bc5ec71e5498d8c1e2	1
\\x25af22bcd7a552381f6da005b32491e6	1
\\x5a680e2b6d9a3e4b308b55bcecac4620	1
\\x2739cf0cd82e8c3829ec89f4377642e8	1
\\x85a7d9acf64d4dde2d7253c77162656c	1
\\x1c33db2dbd9edbcf95b1bf387e6fd2d8	1
\\x082b16c33741f4f8c43ee3d277d768a5	1
\\x52dc4461b23db0ffcea701b118d61575	1
\\x0dd77343b539dee7fa5a87ead3c6ceb7	1
\\x2527a934ba9381e15f8431a30001d755	1
\\x9a567fae40c9d59c5100de1c794a428a	1
\\x136acba572a4cd22762786dfeea93681	1
\\x91907587994f3ba5ae436767e3292119	1
\\x01ab7db989d64898d38b238e9a1b9745	1
\\xaaa30e6ab9e69277a0626b8a161fb3ea	1
\\xd77f26765fde6e7dbc2e74a4da912257	1
\\xebdabcaded8f9ef44c87de68ba71882b	1
\\x6b7134a8ab0220287f4d92d1ae8c910d	1
\\x2e247a30c90f2cffc334d8565787ebe1	1
\\x5c7d85b6c80b6372d884d12d16ccfee6	1
\\x773018ef7b3c6dc530548f7cca4e710c	1
\\x611ef4c6ed5e4a3fc6fb801b9f9c7179	1
\\x5592281256686800c07528eaa6577615	1
\\xb11e8300a95c827880b3438feebec586	1
\\xd866c381b48961a5c595b39a5225b88b	1
\\x70773ef5ede5edec9c32bfcf8b4648e1	2
\\xc52460ebccb208da0d1549953756fb29	2
\\x233c5d6ec33aa27f59a9ac09d94a60c7	2
\\x3074f4c7f0ab702f6a338ab2a9f33ba1	2
\\x1043369355c9ba1f0ba830d0d3573aab	2
\\x4f87dbed4002be28ab0056edbba06e3d	2
\\xf1c35acf7bf71d527c1851b01b4b44ca	2
\\x70b21ef26e6f733f42094b69eeb8a3b6	2
\\x2e17f9aea4d9566d45f3d2cf9763e05d	2
\\x85878997241b452359d1a2075d78ddd9	2
\\xc24280b484a3efe6906432f7a63f961d	2
\\x4266e36cb11e8664b02c790beabd79f6	2
\\x06a82ad254fa8e7af004dc681f69c69f	2
\\xabb4c55ab603df105696133ab76de5e6	2
\\x8073a72c0d01a9d105340b9424c594db	2
\\xcc81e72a8ce077e96c308b9b14dcccb5	2
\\x3909a384a0940968c1604d830bc3fcd6	2
\\xfd986a4b96b8a67d679ca762c617f571	2
\\xbce9ace0c8c5203bb2fb53038704f8a5	2
\\xa8f6489835800376ba1eb9dea90f5161	2
\\xf257acf5e95ca6622b63fa873f0ff9e3	2
\\xf61bc7319b11408cda7b15917e8fa641	2
\\xeea901344639797b0f55942039bafa21	2
\\x2748921a788ef7b9b26fec41f9ca2201	2
\\xabe80dac4a6ca9d95a36df645aec30f9	2
\\x4c31ac3c6e6c395a1b95a8734a41dc20	2
\\x601de596df13056e6c8b2564d900b4f6	2
\\x7f153e10c94c930e9333e0015e1f34ad	2
\\xfe6d03299ef27e4f3c932a7ff7e76730	2
\\x590ff64bdf3988e066ef98d7d46c50b4	2
\\xa5412ebfab9e8b31d7356a925afcc040	2
\\xc1fda6ba8e8022ed69302c70d0c6b540	2
\\x2f8a5cfc9a4f57180b031224e7479d85	2
\\x8131acbb0417436d9a45165a758cb72b	2
\\xaa9d801b76a7096939dba6d768bf156e	2
\\xa8d5fef66974cb9c54909ee426b1795a	2
\\x0dc6724140942e23747a1e92487de39b	2
\.


--
-- Data for Name: leases; Type: TABLE DATA; Schema: bailiwick_test; Owner: -
--

COPY bailiwick_test.leases (role, node) FROM stdin;
\.


--
-- Data for Name: log; Type: TABLE DATA; Schema: bailiwick_test; Owner: -
--

COPY bailiwick_test.log (page, "position", log_offset, records) FROM stdin;
1	349	351	\\xfa1ba41151dcb6fd04800000f13a010673686170657301fbe302fbe0025b7b226b6e6f776e223a7b22736f75726365223a22636f756e746572222c2274797065223a224164646564222c2276657273696f6e223a312c224700b1223a7b22696e74656765724200ff2269676e6564223a747275652c2262697473223a36347d7d7d2c226166746572223a302c22756e74696c223a6e756c6c7d2c7f00123f5361697e0006f712737472756374223a7b226669656c6473223a5b7b226e616d65223a227465787422aa00011000243a5b1800f119646563696d616c222c22696e7374616e74222c2264617465222c226475726174696f6e222c2275757d00f40e636f6465222c22656d61696c222c2275726c225d7d2c22726571756972f400ff027d5d2c22636c6f736564223a66616c7365fb002e7f4d656173757265ff00047f22666c6f6174225f011b576d6972726fdd013f536177db01566f6f746865722e600257f50a5d011070726f67726573732f7265666c65637401020000010d16004c636f7079130031616c6c1300f10605636c6f636b010a01fd00404220ae1b0c00000105c300f304fd24f6fee703c22397fda034f5327bc80c0007d500c3036661720101000101000b7b3803ff073a357d01fe9b7f6604719d038496d5cc48b1f605a2004c00142a02024c00f51a367d01fe7cc1f6645d4cb235fbcf9f86af93fb580000010e757073747265616d2f6f74686572011a01a3003302010d9c00112f9000b50000fda429f121b4d4e4dbd80004be00f9100161010102000102030405060708090a0b0c0d0e0f10111213141516171801d6004f317d00004c0001120661029606636f7069656401028a00070a00ff1301010100097b22536177223a357d0001fec318b3d50f554a342754f1a5920a985b005d001126020353001502940118025d00f111367d0001fe22717084e35da544f67d84d0582e0b49000000011e616e73776572ee01f1132f646265346434623432316631323961342d310131305b7b226964223a2263616c6c8203f308636f6d6d616e64223a312c2269665f72656a6563746564cc041f5d0d0108650161010402017801070a001c016d0179a785433af45c5ec500ff07317d0001fe700de66ec42c52add5b18f939fd24a21007f010306cb0175292c002801000c87023932307d0f001a310f001a320f001a330f001a340f001a350f001a360f001a370f001a380f0019390f001a3396001a3396001a3396001a3396001a3396001a3396001a3396001a3396001a3396001a3396001a3496001a3496001a3496001a3496001a3496001a3496001a3496001a3496001a3496001a3496001a3596001a3596001a3596001a3596001a3596001a3596001a3596001a3596001a359600ff1035397d0001fe115737702a02b27aa2edf7d7c01d2baefd29d248063f98c11198020d822a2d000101001c7bd807059807ff19225c22c3a95c225c6e227d7d0001fe8af18d17f8b1bad71d0f981aed24de17fd22980b4de7cc7b055f000d862b2e00010100107b3c07313a302e4203ff0aa153e99e57c216cb4cf9833e240d51a2fdc60257a217e5be0153000d2a2c2f8505ff29377d01fe9794228f4b9e28ee6167469b0e212a14fdfa726b57f62f25fa01fe8566daf02f7f7e80ab7decf3f58c34edfda73d5cd866a4b80b680010ff20000001fee81c816cf6480157f6abf4528b0e8249fd267ff635d4c03c2100010f7468652073756d2069732031353838cd050b035000f31489d4e1d54a55ad9927aae7f8d43f9fe0fd2152ddd14c0cba6c0107726566757365640f08003320617457000f5800087f04c3a9002f28575d04ffff4cff0158e89f9028e8d7c05b5563954b0a0f235d0414019b022f2958600411ff018d7e025b627c9b6f98c55062f2baaba86004140162002f2a59630405ff011f704201bc65b2ac07a1ebbe1ac6decb6304147e04c3a9002f2b5a6604f70172b1766b47b9d44026aff7fd79aa2a3d6604ff014889d00a7ff06e4af7493d15dd0daf23660414046b00ff05000001fe1093a3ad6914ad9b81758dd95c22fac96904071f37dd0801046b08085300ff010915f2228f84668147b03a115ec580486c040e1f376c040aaf07756e6c75636b7928826f04ffff4cff018afddb3fa5a188f4f103704f9c5860e76f0414049e022f2983720411ff011dfa4ccb3d28db2d33f5b3600b3651027204140465002f2a84750405ff01f6b30d54ca28433e9d39a1107d2e0ee07504140459002e2b857804f701885d66edcd30403dffc11666f74308b07804ff0198cbc4749c1e8ff9141ba37df8471b84780414076e00ff05000001fed47b9628527a15e75a84b9d035bf39c3e408070f7b040a0b5600ff010830dfcf2a66752aed04a619fe23030a7e042405c30e7f616c6c65640186bb0d2dff01a946e8583a14de67dc94a1a329ef8977bb0d040377004601610287220e1505360e6305010101000a350fff0c32307d0001fee042bee30e72bc35b87c5178ef0c49ad000000011fd90e0a5f3438013231da0e072f3230db0e020f55000c2f39315500210f53060904d801482c880001b50e2f31337610041307e4100439002b2d8939001f3439000403750101c40626018a7801153078011e307801ff01ddf80690805073797c9be6c415cbbf52d1010b04940026018b5f00155b5f001e5b5f00ff01b6e7c8165f3363701d0b03b0061161665f000b460161038c5900150659001906590001020dff01eab718a729d06a777f89890b02785b0559000b03000326028d5e000f16010aff01dcd73fb27c389ac5cad2bb0a1d2486e45e001226038e5e000f15010bff00a4dd20fa9feab4b55ebc305ff68baf5e000b01d00126028f5c00153118011e311801ff018c2a9a575ff011cf45cc915d712262dc5c000b04d0012602905f00155c5f001e5c5f00ff0198cef0dc30b4c352bc008bdadaa5f10780120f1f3551033503df024601610491ad001507ad001907ad00f106327d0001fe2a867fa455b3413ebecadbd356d3a8deaa14060a156f806b5a8d200cb50902036c0003370226049271000fc5040aff01975ef21ef38df0b391420997c47826d67d010b01d9012603935c001532cd001e32cd00ff01767b5415bd6bff29a26718ef2a5794a85c000b04d9012603945f00155d5f001e5d5f00ff01366c3a3ffcad0a4a860248815afbd75e5f000b460161059559001508590019085900ff06337d0001feffe2954ef302214b028ef19ee66a014cd905101f39d9050b0fb414030f2e060c2f39325500210fd90501031c0201be012604960601153306011e330601ff01af38716a470e6c3db8df1ae6a174e03f5f010b04be012604975f00155e5f001e5e5f00ff019fd7921e5602cf8509926efd2424b9a35f000b03d7022605985e000f54040aff01015437341d4faee607f3bbfde6ee06b35e00122606995e000f53040aff010d50bb5859f36d8f88d34aaca73857955e000b460161069a59001509150119091501ff06347d0001fe15e8dd5c8340b176e0e2b74559812008ac040f1f3624022e03540408240226059bb0001534b0001e34b000fc01a3ac4afcdc09b15d770205ca50afbc2e09010a5c0004240226059c5f00155f5f001e5f5f00ff015a09ef4a3f6fe256d4b21598ff14071f5f000b03240226079d5e000f90070aff01c3a1b854f8fb853f05ecdc025d04d1845e000b460161079e5900150ab700190ab700014f19ff0159f01f086d4204c0c49d98c14526f22359000b7604c3a9002f069f5c0015355c001e355c00ff0127d46a6e8dd2bf6b34e493015c86031c5c000b0472012606a05f0015605f001e605f00f1003db0e81bd9145d0b8eb5e2b556eb7b2d070fa6040b2f353082020b1f32d40a221f3355002109fb040a7b0246016108a10301150bb815190b030101b01aff012c2a91d5e0d014336e84ca43bf865eb084030f1f37ad003c03c9022608a2b2000f68070aff0150a4029f6418327260acde893c8705fe14020b035e002609a35e000f67070aff01404f8762f6a3a021554573df975855cb5e000b01ce022607a45c0015366c011e366c01ff0141239c152cc6290a0ef34de688bf1a4a5c000b04ce022607a55f0015615f001e615f00ff01c76e761e1e7928057fc7d80b06c38cc15f000b031901260aa65e000fac090aff016fb43d0dc70d7762603c7d1497331c345e000b46016109a75900150cb700190cb700ff06377d0001fea601cc5c7d9e120e9bfdf8c1fd0b232259000b0172012608a85c0015375c001e375c00ff01896802e0c8fcc0a772174d3a1bc5e8275c000b0472013508a901550016620a000e5f00ff01715d21d27862de707afddecefd1037263b090f1f35bf0e0c1f334004221f3490090b0f5500030f40040a260aaa0301150d0301190d0301ff06387d0001fe12fd973a711215956eb03b61d6db13e240040f0f16100c0fad001e03c902260babb2000fea090afd007045d00c9fb3c3fee6bdaa2a5dd9523b0e0a4b05035e00260cac5e000fe9090afd0002aa932709f3622d85e18ff6531495df0d0a5e0001ce022609ad5c0015386c011e386c01fd000aeb374a0b8e28cbb674f7fa6ac2e7450a0a5c0004ce022609ae5f0015635f001e635f00ff01fb429e777fde2c4b57275dfcae54526d2d030b031901260daf5e000f670c0aff016877184f63f89e9ffae2e641549174805e000b4601610bb05900150eb700190eb700011d1eff015d3f00aa8b4577e4f1bc83cf774fbfed59000b017201260ab15c0015395c001e395c00ff015428d9c595403e62a4dc3e3746e382ec5c000b047201260ab25f0015645f001e645f00ff0110e7bea5cf4eadfbc8955486b89bf9844004100f260d0c1f344004220f03100c0f5500030f40040a260cb30301150f0301180f030111335714ff01c3000759e3e6299ad782a42def2e411e40040f0f7d0e0c0fad001e03c902260eb4b2000f060c0aff017044df03ef0d4b2468fa92bb6d9db9fc14020b035e00260fb55e00155f10010f050c00ff00bdc3893929ec5694fd19576fab0083f20a0c7604c3a9002f0bb65c00153a5c001e3a6c01ff0165e219694c4cdc74d72ad449ed00b18dba000b04ce02260bb75f0015655f001e655f00ff01cbcad4bd6fba8d1b68b3b8fe8513fcf15f000b0319012610b85e000f2d0e0aff0165466fda8881d027a0dbcc359ce97b595e000b4601610db959001510b7001910b70001a914ff01987f0497b4b28c2b2a1fc82ff4cb35cb59000b017201260cba5c00153b5c001e3b5c00ff01b109eec4b52a08be76be9fa0ad3e83135c000b047201260cbb5f0015665f001e665f00ff019071be82643f5d6912e420e08ed4fac74004100f6b0c0c1f356f26020fbb110d0f970f0c0f5500030f40040a260ebc03011511030119110301014314ff01580f9bf430415c5ff37e6fd22350316803010f2f31302e090b0fae001e03ca022611bdb3001535b3000fd50e00ff01fd3ed86c14a5d8f72c0d211b8ca6b71515020b035e002612be5e000fd40e0aff01a5f5ec756f51cc01514420301a4a46655e000b7604c3a9002f0dbf5c00153cba001e3c6d01ff011a56662c8659c98035be5f192ea065b55c000b04cf02260dc05f0015675f001e675f00ff01f79c082fd76d6d3393bcc36a031c37aa5f000b0319012613c15e000fa8100aff01c1745bc81508e5767249d942b0b0191a5e000b4601610fc259001512b7001912b700ff06337d0001fef42df4dd7d1f07c1e9e4c1d039d7342759000b017201260ec35c00153d5c001e3d5c00ff01004736825a6bcb608ced209b9ae59f2f5c000b047201260ec45f0015685f001e685f00ff01342f496246fc0f114d6373711c4a17b13e030f1f356c0c0c1f364104220f54100c0f5500030f41040a2610c503011513030119130301018514ff01fba3ae07e47dd9d016b5673fd507582403010f2f313141040b0fae001e03ca022614c6b3001536b3001836b30002b411ff01d485898d714b654c4a21422f98ad7e5515020b035e002615c75e000f47100aff0116b207674450b9811eb008b9a47512f35e000b01cf02260fc85c00153eba00183eba00026d01ff01d1231e6c1d6d80439581eea2b71778bf5c000b04cf02260fc95f0015695f001f695f0000ff00b898a180c1e2391ad50c930580ef415f000b0319012616ca5e000f2b130aff01f960b5815b93d884ed1559d1edd764f85e000b46016111cb59001514b7001914b700014215ff0027b9c80ec0555cc272669912ba3aa459000c0172012610cc5c00153f5c001e3f5c00fd00f4f78fe5679345682c626a0a11aa34d81803641b0310170472012610cd5f00156a5f001e6a5f00f1001e6be928fee0742b856d9ab0cc0046c3170f42150c0f6d0c0c1f374104220f55100c0f5500030f41040a2612ce03011515030119150301018e03ff01f917a90987bebf6741390b1ce023ad034104101f32b0110b0fae001e03ca022617cfb3000f17130aff01e2b5abbc71cb39fc14a1b36f474b4442ca020b035e002618d05e00156211011862110102d113ff011464aef78ddf47e5ad85e41315c574505e000b01cf022611d15c0015405c0018405c00026d01ff01d00c1b962718a70aff6c9f3b231c96995c000b04d3272611d25f00156b5f001e6b5f00ff01f3500214cbbb32f112fa81b063ba4e245f000b0319012619d35e000fea140aff0120ca9cd099e0cc2277434881055c192d5e000b46016113d459001516b7001916b700017201ff01e232f29d5a766dfd312833314cd5510b59000b0172012612d55c0015415c001e415c00ff017b2e281473c8e3fb61971d89b7c848f75c000b0472012612d65f00156c5f001e6c5f00ff01c5c3c861cb9e3f09aa34c5eae635920c4104100f6e0c0c1f384104220f56100c0f5500030f41040a2614d703011517030119170301f105387d0001fe763af341356924cbfbebd13d885ac703110f44050b2f313341040b0fae001e03ca02261ad8b3001538b3000f8a1400ff01274e404e3356e29809ffa617a3b04a3215020b035e00261bd95e000f89140aff017000aad5c895de8f992aa7d25c4650265e000b01cf022613da5c001542ba001e426d01ff0144fa982dcb23b56dc24a6c92f25a11f45c000b04cf022613db5f00156d5f001e6d5f00ff011221115e6d658855218e3b50baf3d76b5f000b031901261cdc5e00150d5e000f6d1700f10014cfa62f6bde66e6b8d1c088407abe6726083e310acd0746016115dd5900151859001918b700014415ff0190aaac4499e0cd150177450f2fd7578cb7000b0172012614de5c0015435c001e435c00ff01fdfcff131dca25c914f95a56a72ef1b45c000b0472012614df5f00156e5f001e6e5f00ff0189a8258d02971678026fbe2d52affb1b4104101f373e030b1f394104031f20ed280a2f313057100c0f5600030f42040a2616e00401151904011819040111344515ff01a240a3de7ef0438b15f464cb6c253f0204010f2f31340401210fae000803cb02261de1b3000f5a170aff0129efbb5b36a85092aeb4b6f02f0be88616020b035e00261ee25e000f59170aff017f7bf7372769008daf7a09fec3e3cf335e000b01d0022615e35c0015446d011e446d01ff01eba676762446c28b98214de051613cc45c000b04d0022615e45f00156f5f001e6f5f00ff01117efe3a945efaf95c1a16b10ac443365f000b031901261fe55e000f2d190aff01d0f359edec531ff3f5fcf2cf426dd2285e000b46016117e65900151ab700191ab700014615ff007851d79aed880562abed67542a68612a190c0172012616e75c0015455c001e455c00ff01e877275471d23637e52ccc9c78f3c0b9b5000b0472012616e85f0015705f001e705f00ff01da538ba1ad75d5561876587affd7b06d3e030f2f35383e030a1f33da2c040f42040d1f315600210f94030846016118e90401151b0401191b0401014715ff017411531fdb356461c61e26d67619010404010f2f3135ae003c03cb022620eab3000fce180aff017c9bca487654031d906caebdb0ba81e016020b035e002621eb5e000fcd180aff00a42ba4c4b76276639e9805894f7954230d0c01d0022617ec5c0015466d011e466d01ff0136e82a92724b2c2ca4256190af1df15dba000b04d0022617ed5f0015715f001e715f00ff0134523e43fb38428c86af3f8934da79ca5f000b0319012622ee5e000fb11b0aff016623ed265321c7f98edcc0124831e5835e000b46016119ef5900151cb700191cb700014715ff01ceebf7a309b682fa792c53423d8ebe0259000b0172012618f05c0015475c001e475c00ff00cd1c508f1bf17b57ac010cde4c9f8b55050c0472012618f15f0015725f001e725f00ff01920502c54e1bb2a1d2ec0712cc6cf75abb000b4601611af25900151d5900191d5900013013ff0060b3281d299f5f1ccdf0460e031d0ee119111f3997030b1f31dd08231f325600220fc60c0c1f365500210ff004080114022619f35c0115485c011e485c01ff01ec1c648864e511d87572c61495c09231b5010b0414022619f45f0015735f001e735f00ff01f98fc9ee87e4416f704f3f517d8ec8ac5f000b0386032623f55e000f591c0aff0156dd7bc28feed838e2e5b96c7adf50f55e00122624f65e000f581c0aff01b756bb1adaaada6b7ff78ac8b7e4f5ff5e00122625f75e000f711d0aff0149765c7d072bb5e5173b8d9c425cf4d85e000b4601611bf85900151e7301191e7301014815ff004b42ee13c72e99a5f0534553a3dfa5da230c7604c3a9002f1af95c0015495c001e495c00ff01c3117bfb844f87fe3182bcc1e34b0d3ab5000b042e02261afa5f0015745f001e745f00ff0087fcbb368bec25c89cef19e10a2940db230c6601611cfbfb005b00151f5b00191f5b00013313ff010290ee0a9b90fa8196fa7f6c89929970db070f1f36cb0c0b1f33e52a040fdf080d0fb5100b0f5600050f44040c0fcc0d0b0f5500040f44040d371bfbfc5e01154a5e011e4a5e01ff01c3e866d9faa72a30ed48232332eb0d4b180213371bfbfd6100157561001e756100ff01cd173f58164f2d53046f6e8d0dd2698961000b0348043726fbfe60000fd41d0aff01fe32ff3fcf9d1415ebad20d518caca426000123727fbff60000fd51d0aff0174331b4a2c5ed036935bcffc079f8fa96000124628fb0001df02151120010f012000ff000fee618e28fbc366f2bd95ba34f66f4d090c5701611dfb015b0015205b0019207b01015715ff01c22252ea47628242c0d83e10dc88539abb000b015004371cfb025e00154b5e001e4b5e00ff01cf949a85c1dea478e4f550bee0419d935e000b045204371cfb036100157661001e766100ff018b58d4b182d75bad17ba7a0823e6d37161000b5701611efb045b0015215b0019215b0001b314ff0156dc3dfc3ca5bb982094f07b2937254c5404100fdd0c0c1f339808231f3443080b0f5600040f54040c0fde0d0c0f5500030f54040d371dfb055e01154c5e011e4c5e01ff012f05052a7ffc90e2805b3e21b5037148b9010b041a02371dfb066100157761001e776100ff01c9aa26cdbd17807a28e0040491d735b061000b1206964a3729fb076000153d60000fb62000ff00688f9c59df4dba1c62f9fb4c9f09bff3130c036000372afb0860000fb7200aff0188bbb6809514e7dcb7281d47a18b90e2c00012372bfb0960001512c0000fd22100ff002f558c7b303934bc198ffc8af9002500090c5701611ffb0a5b0015225b0019227b01016a15ff0019fa2f93b1558afee0a343cb6dc58ddc010c015404371efb0b5e00154d5e001e4d5e00ff019fbfa73485714078b39c3ee1e82b5e6f19010b043a02371efb0c6100157861001e786100ff01f780a2761e81d018e19682bc3726ba8b61000b57016120fb0d5b0015235b0018235b00ff0735307d0001fef86941c82fa042da8eeefb26f95d41405404100f960c0c1f345404231f3554040b0f5600040f54040c0f970d0c0f5500030f54040d371ffb0e5e01154e5e011e4e5e01ff0060e6a9e2e08a043d1ba3bd4539f0fc951d0c041a02371ffb0f6100157961001e796100ff00cefbe4a75eed0cc7eab54fdeaa93a8940313372cfb1060000f3b220aff01619191e8080d52934760779aab780e997a020b035404372dfb1160000f3c220aff00a4eef279eb152188f6d027ec90a10f0f0e0c036000372efb126000151320010f682400ff01912edfdf0a70e0dd2a79547d26bfea80c0000b57016121fb135b0015245b0019247b01ff06317d0001fe315d820d74685bb5cdb1a548e8b081115b000b0154043720fb145e00154f5e001e4f5e00ff0138f7e653ac4a27845ab2c658bcc6c6e75e000b043a023720fb156100157a61001e7a6100ff018e2ba08ea30e13516c4e0cfd99f6a08761000b57016122fb165b0015255b0019255b00ff06327d0001fe7ee387e9366c4508f1c8e98c4051c55f5404100fa60c0c0f1e2a030ffc0c0e0feb100c0f5600040f54040b2f323047220a0f5500040f54040d3721fb175e0115505e011e505e01ff003c158096c4e13fae2ff99f3808ea167b0b0c041a023721fb186100157b61001e7b6100ff0162a93fffff0e9a9bc989d57be1b1e68f1a020b039403372ffb1960000f1d250aff017992731a54f32df20883279de64414bb6000123730fb1a60000f1e250aff0101f927f860982be28be67c9f1b59c0d46000123731fb1b6000151420010f392600ff017863e5c3b4924f09530f2cc2c013a33860000b57016123fb1c5b0015265b0019267b01028e15ff00af79f0115f4fa6ea91d8780e5c3beb5b000b0154043722fb1d5e0015515e001e515e00ff01048b5fa7b7447cdba9db0bd6f968a6b75e000b043a023722fb1e6100157c61001e7c6100ff0173bc89df7401ae46f0b7997ab3222ac661000b57016124fb1f5b0015275b0019275b00019415ff01fa1faf6f49bb48bc1a13272e0a43a5785404100fa60c0c0f312a030f54040e0ffb100c0f5600040f54040c1f3154040b0f5500030f54040d3723fb205e0115525e011e525e01ff017251ec4ad983247d8b1c140f59a2563cb9010b041a023723fb216100157d6100187dc84802bf01ff010c6fa37e0dcf467041090843dca082ba61000b0354043732fb2260000fa2260aff01fb752593d79c702f4dd02761bfa2f0516000123733fb236000156bc0000fa32600ff00f7c6e4ca23ed3149f2eb421652ba58e63b133734fb246000151560000fcf2800ff013b92ba40da710f6f289fa0b029617a88c0000b57016125fb255b0015285b0019287b0101a015ff01c66d03ecbcec5b831c9e15f9add76c665b000b0154043724fb265e0015535e001e535e00ff0104d50bb05ccdcee7b0fbb59b1f7c8a815e000b043a023724fb276100157e61001e7e6100ff018b20186e6e9d71cb9c4d15c56b92399a61000b57016126fb285b0015295b0019295b00ff09367d0001fea28dd1d5d45ced0d278716d2695bd39f000000ff030e0fa6100c1f37fd0c020faa030d3725fb29b4001554b4001e54b400ff01d6645cc5d98625f1feef37c7c6d57c350f010b0470013725fb2a6100157f61001e7f6100ff0168c2c1837ecd1636051768174e2f491969050f2f3232be040b0f1401030fde340c1f36100e0c0f5500030f69010857016127fb2b0501152a0501192a0501018414ff01ab7f13e48107293a4ce89033dc91eea566010b03af043735fb2c60000f80290aff005ad7e23e85cc69cf93b1275bed626e491a133736fb2d60001516c0001816c0001133c000ff0191de9718eee22d18bc2093acfa80016cc000123737fb2e6000154160000f9f2a00ff0161aef54db8b12cfd08be909b1f37ca4560000b0154043726fb2f5e0015555e001855be001135be00ff01e327bc9bbfee4eba59737c0853dbf6a75e000b04e4023726fb3061001580610019808e06016100ff017daad59d0fa675a4f2fb742b2623f67c61000b57016128fb315b00152b5b00192b5b0001a415ff01a50233ebc732f3a019fa32fc90c9b0295b000b011a013727fb325e0015565e001e565e00ff015b2f37c1581e65ca8756fcccf00ec01e5e000b041a013727fb336100158161001e816100ff014459ba1557e8be88886faaaa530e9c811305110f65110c0f172b030fff030c2f323354040b0f5500221f36100e0c0f5500030f54040a3729fb345b01152c5b01192c5b0111397243ff0037a65c9ba6b937d10c31e4048d6dcfbc010b0354043738fb356000156d6000186d600011337a02ff0138210dd0546c9e3dfbae775eba80af286000123739fb366000151760001f17600000ff003e3add787bec90af94376fd271ff82600012373afb376000154260000f242c00ff015e70ce5790fc0d420ac659c099a09cea60000b013a033728fb385e0015575e001857be0002cd5eff01938c0f72a9a11b987adadb139f7456a85e000b043a033728fb396100158261001e826100ff017737e549e91bd760f33449b8accbdbe261000b5701612afb3a5b00152f5b00182f3a6301ae04ff0070d62689ba4a0be869ac7ceca210d88d060c0119013729fb3b5d00155a5d001d5a5d00ff01b42819e0979700dcf15c80c04bb7e20cb7000b0418013729fb3c6000158560001d856000ff011bb3e91c62dd6c04ea75d7906a63e8be5104100f2b3c0c1f33d42b030f51040d1f3451040b0f5500221f360d0e0c0f5500030f51040803f603373bfb3d5f010f892d0aff01d9dd327fcf03b52f24bd42adcf685d16c0010b036000373cfb3e60001518bf011818d7021133b604ff00346778dd9f810037e5730bbf2fe1d9301d0c036000373dfb3f60000fa82e0aff0100dfa9324190a7b21e8aaffd7224986bc0000b048002372afb4061001588c1001888c100ff0731337d0001fe50c7012ec9e813aa20b6b5e61871a3d58102111f312c020a1f34692a040fe40f0c1f355500401f368f0c0b0faa00040f810208046101372bfb416101158961011989610101db0fff01ae2ae2317c24d4b1c7836ad7d366fd03c2010b032202373efb4260000f9b2d0aff018b1229da9cb56356a47789897c8be6b4600012373ffb4360001519c0001819c000ff0634307d0001feecd8daaa1abee8f32ec06968e3b61c2f14133740fb442b210fba2e0aff011a0783fddea3b36bd2154e1475136eee8102110f520d0b2f3431660e020f02050d1f3681020b0f5500221f36fd090b0faa00040f8102080320023741fb4560010f492e0aff00bfdc3b43fd59b8bc5ec71e5498d8c179070c0360003742fb466000151a2002191a2002ff06317d0001fe25af22bcd7a552381f6da005b32491e68002123743fb4760000f682f0aff015a680e2b6d9a3e4b308b55bcecac46202002111f33cb010b0f2b26040fa1040c1f375500210fcb010f3744fb480b0115716b0119716b0101391aff012739cf0cd82e8c3829ec89f4377642e897380f1f378e190b0f0a01040fb5000f3745fb49b500151bb5000fc52f00ff0085a7d9acf64d4dde2d7253c77162656c0f133746fb4a6000154660000fb82e00ff011c33db2dbd9edbcf95b1bf387e6fd2d82002110fed080b1f344c23030f40040d1f3820020b0f5500221f376b070c0f5500030fc0010f3747fb4b6001157260010f472e00ff00082b16c33741f4f8c43ee3d277d7685f0b0c0340043748fb4c60000f622f0aff0152dc4461b23db0ffcea701b118d615754004123749fb4d60001547c0001947350301e108ff010dd77343b539dee7fa5a87ead3c6ceb7c614101f318c080c1f346006221f3920020b0f5500221f370a070c0f5500030f20020f374afb4e6001157360011973600101e008ff012527a934ba9381e15f8431a30001d755c00112374bfb4f60000f6e300aff019a567fae40c9d59c5100de1c794a428a600012374cfb5060001548c0000f722f00ff00136acba572a4cd22762786dfeea936d311111f312b080c0fe41e030f40040c1f33ab050c0f5500221f370a070c0f5500030f20020f374dfb516001157460010f452e00ff0191907587994f3ba5ae436767e3292119c00112374efb526000151e6000191e8002ff05357d0001fe01ab7db989d64898d38b238e9a1b976c150c03a004374ffb5360000f642f0aff01aaa30e6ab9e69277a0626b8a161fb3ea4004110f2b080c0fb01c030f20020d0f0b060c0f5500221f370a070c0f5500030f20020f3750fb5460010f4b2e0aff01d77f26765fde6e7dbc2e74a4da9122572002123751fb5560000f6a300aff01ebdabcaded8f9ef44c87de68ba71882b6000123752fb566000154a80020f6c2f00ff016b7134a8ab0220287f4d92d1ae8c910d2002110f2b080c0fbd19030f20020d1f3260060b0f5500221f370a070c0f5500030f20020f3753fb576001157660011976e00301df13ff012e247a30c90f2cffc334d8565787ebe1c001123754fb586000152060000f502f00ff005c7d85b6c80b6372d884d12d16ccfec00c133755fb5960000f522f0aff01773018ef7b3c6dc530548f7cca4e710c2002110f2b080c0f8917030f20020d0f0b060c0f5500221f370a070c0f5500030f20020f3756fb5a60011577c0010f372e00ff01611ef4c6ed5e4a3fc6fb801b9f9c71792002123757fb5b6000152160000f563000ff015592281256686800c07528eaa65776156000123758fb5c60000f582f0aff01b11e8300a95c827880b3438feebec586a00a100f64270c2f3439a00a020f76010f3759fb5db6000f732d0aff01d866c381b48961a5c595b39a5225b88b8b0e0f1f336b060c0fb500030fd5020c1f376a070c0c5500606e756c6c7d5d
2	387	389	\\x5a40eb791eb8795e531b0000f5780120616e737765722f63616c6c2f646265346434623432316631323961342d3132310132315b7b226964223a2263616c6c6564222c22636f6d6d616e64223a35302c2269665f72656a6563746564223a6e756c6c7d5d0000fda429f121b4d4e4dbfd00806b5a8d200c00066d6972726f720663616c6c65645afb5e0101fda429f121b4d4e4db222f00f51922010101000a7b22536177223a34397d0001fe70773ef5ede5edec9c32bfcf8b4648e100000000003b000f600004375bfb5f6000154d2f001e4d6000ff01c52460ebccb208da0d1549953756fb29600012375cfb6060001579600018796000ff0c35307d0001fe233c5d6ec33aa27f59a9ac09d94a60c7000000011f76010a2f33357501210f55000c2f37385500220f20020d1f3256000b1f31200224375dfb616001152360011e236001ff013074f4c7f0ab702f6a338ab2a9f33ba1c00112375efb626000154e60001e4e6000ff011043369355c9ba1f0ba830d0d3573aab600012375ffb636000157a6000197a6000ff06317d0001fe4f87dbed4002be28ab0056edbba06e3d2002101f367501210f75020c2f37395500210f8a030f3760fb640a0115240a011e240a01ff04f1c35acf7bf71d527c1851b01b4b44ca00000080020e1f332b030b1f328002243761fb65b600154fb6001e4fb600ff0170b21ef26e6f733f42094b69eeb8a3b62002123762fb666000157b6000197b6000ff06327d0001fe2e17f9aea4d9566d45f3d2cf9763e05d2002101f371501210f20020c2f38305500220fc0010d1f3456000b1f33c001243763fb676001152560011e256001ff0185878997241b452359d1a2075d78ddd9c001123764fb686000155060001e506000ff01c24280b484a3efe6906432f7a63f961d6000123765fb696000157c6000197c6000ff06337d0001fe4266e36cb11e8664b02c790beabd79f62002100f0b060c0f7501030f20020d1f31ca01210f20020e0f0b070c1f342002243766fb6a6001152660011e266001ff0106a82ad254fa8e7af004dc681f69c69fc001123767fb6b6000155160001e516000ff01abb4c55ab603df105696133ab76de5e66000123768fb6c6000157d6000197d6000ff06347d0001fe8073a72c0d01a9d105340b9424c594db2002100f0b060c0f7501030f20020d0f2a080c0f5500040f20020d0f0b070c1f352002243769fb6d6001152760011e276001ff01cc81e72a8ce077e96c308b9b14dcccb5c00112376afb6e6000155260001e526000ff013909a384a0940968c1604d830bc3fcd6600012376bfb6f6000157e6000197e6000ff06357d0001fefd986a4b96b8a67d679ca762c617f57120020f1f340b060c0f7501030f20020d0fca070c0f5500030f80080f376cfb700a0115280a011e280a01ff01bce9ace0c8c5203bb2fb53038704f8a58008110f6b070c1f36800224376dfb71b6001553b6001e53b600ff01a8f6489835800376ba1eb9dea90f5161200212376efb726000157f6000197f6000ff06367d0001fef257acf5e95ca6622b63fa873f0ff9e32002100f0b060c0f1501030f20020d0f2a080c0f5500040f40040d0f0b070c1f37c00124376ffb736001152960011e296001ff01f61bc7319b11408cda7b15917e8fa641c001123770fb746000155460001e546000ff01eea901344639797b0f55942039bafa216000123771fb7560001580600019806000ff06377d0001fe2748921a788ef7b9b26fec41f9ca22012002101f3255100b0f7501030f20020d0f2a080c0f5500040f20020d0f0b070c1f382002243772fb766001152a60011e2a6001ff01abe80dac4a6ca9d95a36df645aec30f9c001123773fb776000155560001e556000ff014c31ac3c6e6c395a1b95a8734a41dc206000123774fb7860001581600019816000ff05387d0001fe601de596df13056e6c8b2564d900b4a00a101f340b060c0f7501253775fb79b500152bb5001e2bb500ff017f153e10c94c930e9333e0015e1f34add5020f1f388a080c0fb500030f80020d1f336b070c1f398002020f2b030c1f344b050c0f5500030f6b070f3776fb7a6001155660011e566001ff01fe6d03299ef27e4f3c932a7ff7e767307502123777fb7b60001582600019826000ff06397d0001fe590ff64bdf3988e066ef98d7d46c50b46000123778fb7c6000152c60001e2c6000ff01a5412ebfab9e8b31d7356a925afcc0402002100f2a080c0f7501030f20020e5f310103025b7115103779fb7ddc001557dc001e57dc00ff00c1fda6ba8e8022ed69302c70d0c6b5dc001021343586000fad000e123227000f89120b2f383826001122343626000f40030d4f330131306b06071f373f03212238397b000fc7000b2f34377a00200f64030f377afb7ec8011585c801638501010100093917019807ff012f8a5cfc9a4f57180b031224e7479d85030312377bfb7f5f00152f5f001d2f5f00ff018131acbb0417436d9a45165a758cb72b02030f2f393012012061011e646561649f182c2e300100e5313338011207756e6c75636b79010b185f011e68656c340009a5110007636f756e7465723d000f33000b1f39330001910d70726f67726573739e004f01023000bf010f377cfb806001155a60011d5a6001ff01aa9d801b76a7096939dba6d768bf156ebf010404c900ff1f057469636b7301fb8101000101000b7b224164646564223a317d0000010c637572736f722f636f756e7401020131aa030c3f333835ab010a0fd6171e049e001782fd0026fb81a11938fb81010101011817ff01a8d5fef66974cb9c54909ee426b1795a0101040a581a3f7dfb83630018f5060dc6724140942e23747a1e92487de39b0000000110d601d87265666c6563740104fb850100ee013e6f7079150090616c6c0104fb850100
\.


--
-- Data for Name: nodes; Type: TABLE DATA; Schema: bailiwick_test; Owner: -
--

COPY bailiwick_test.nodes (id, joined, seen, has_started, is_leaving, address, report) FROM stdin;
\.


--
-- Data for Name: notes; Type: TABLE DATA; Schema: bailiwick_test; Owner: -
--

COPY bailiwick_test.notes (key, value) FROM stdin;
answer/call/dbe4d4b421f129a4-1	\\x305b7b226964223a2263616c6c6564222c22636f6d6d616e64223a312c2269665f72656a6563746564223a6e756c6c7d5d
answer/call/dbe4d4b421f129a4-10	\\x315b7b226964223a2263616c6c6564222c22636f6d6d616e64223a32352c2269665f72656a6563746564223a6e756c6c7d5d
answer/call/dbe4d4b421f129a4-100	\\x315b7b226964223a2263616c6c6564222c22636f6d6d616e64223a32392c2269665f72656a6563746564223a6e756c6c7d5d
answer/call/dbe4d4b421f129a4-101	\\x315b7b226964223a2263616c6c6564222c22636f6d6d616e64223a33302c2269665f72656a6563746564223a6e756c6c7d5d
answer/call/dbe4d4b421f129a4-102	\\x315b7b226964223a2263616c6c6564222c22636f6d6d616e64223a33312c2269665f72656a6563746564223a6e756c6c7d5d
answer/call/dbe4d4b421f129a4-103	\\x315b7b226964223a2263616c6c6564222c22636f6d6d616e64223a33322c2269665f72656a6563746564223a6e756c6c7d5d
answer/call/dbe4d4b421f129a4-104	\\x315b7b226964223a2263616c6c6564222c22636f6d6d616e64223a33332c2269665f72656a6563746564223a6e756c6c7d5d
answer/call/dbe4d4b421f129a4-105	\\x315b7b226964223a2263616c6c6564222c22636f6d6d616e64223a33342c2269665f72656a6563746564223a6e756c6c7d5d
answer/call/dbe4d4b421f129a4-106	\\x315b7b226964223a2263616c6c6564222c22636f6d6d616e64223a33352c2269665f72656a6563746564223a6e756c6c7d5d
answer/call/dbe4d4b421f129a4-107	\\x315b7b226964223a2263616c6c6564222c22636f6d6d616e64223a33362c2269665f72656a6563746564223a6e756c6c7d5d
answer/call/dbe4d4b421f129a4-108	\\x315b7b226964223a2263616c6c6564222c22636f6d6d616e64223a33372c2269665f72656a6563746564223a6e756c6c7d5d
answer/call/dbe4d4b421f129a4-109	\\x315b7b226964223a2263616c6c6564222c22636f6d6d616e64223a33382c2269665f72656a6563746564223a6e756c6c7d5d
answer/call/dbe4d4b421f129a4-11	\\x315b7b226964223a2263616c6c6564222c22636f6d6d616e64223a32362c2269665f72656a6563746564223a6e756c6c7d5d
answer/call/dbe4d4b421f129a4-110	\\x315b7b226964223a2263616c6c6564222c22636f6d6d616e64223a33392c2269665f72656a6563746564223a6e756c6c7d5d
answer/call/dbe4d4b421f129a4-111	\\x315b7b226964223a2263616c6c6564222c22636f6d6d616e64223a34302c2269665f72656a6563746564223a6e756c6c7d5d
answer/call/dbe4d4b421f129a4-112	\\x315b7b226964223a2263616c6c6564222c22636f6d6d616e64223a34312c2269665f72656a6563746564223a6e756c6c7d5d
answer/call/dbe4d4b421f129a4-113	\\x315b7b226964223a2263616c6c6564222c22636f6d6d616e64223a34322c2269665f72656a6563746564223a6e756c6c7d5d
answer/call/dbe4d4b421f129a4-114	\\x315b7b226964223a2263616c6c6564222c22636f6d6d616e64223a34332c2269665f72656a6563746564223a6e756c6c7d5d
answer/call/dbe4d4b421f129a4-115	\\x315b7b226964223a2263616c6c6564222c22636f6d6d616e64223a34342c2269665f72656a6563746564223a6e756c6c7d5d
answer/call/dbe4d4b421f129a4-116	\\x315b7b226964223a2263616c6c6564222c22636f6d6d616e64223a34352c2269665f72656a6563746564223a6e756c6c7d5d
answer/call/dbe4d4b421f129a4-117	\\x315b7b226964223a2263616c6c6564222c22636f6d6d616e64223a34362c2269665f72656a6563746564223a6e756c6c7d5d
answer/call/dbe4d4b421f129a4-118	\\x315b7b226964223a2263616c6c6564222c22636f6d6d616e64223a34372c2269665f72656a6563746564223a6e756c6c7d5d
answer/call/dbe4d4b421f129a4-119	\\x315b7b226964223a2263616c6c6564222c22636f6d6d616e64223a34382c2269665f72656a6563746564223a6e756c6c7d5d
answer/call/dbe4d4b421f129a4-12	\\x315b7b226964223a2263616c6c6564222c22636f6d6d616e64223a32372c2269665f72656a6563746564223a6e756c6c7d5d
answer/call/dbe4d4b421f129a4-120	\\x315b7b226964223a2263616c6c6564222c22636f6d6d616e64223a34392c2269665f72656a6563746564223a6e756c6c7d5d
answer/call/dbe4d4b421f129a4-121	\\x315b7b226964223a2263616c6c6564222c22636f6d6d616e64223a35302c2269665f72656a6563746564223a6e756c6c7d5d
answer/call/dbe4d4b421f129a4-122	\\x315b7b226964223a2263616c6c6564222c22636f6d6d616e64223a35312c2269665f72656a6563746564223a6e756c6c7d5d
answer/call/dbe4d4b421f129a4-123	\\x315b7b226964223a2263616c6c6564222c22636f6d6d616e64223a35322c2269665f72656a6563746564223a6e756c6c7d5d
answer/call/dbe4d4b421f129a4-124	\\x315b7b226964223a2263616c6c6564222c22636f6d6d616e64223a35332c2269665f72656a6563746564223a6e756c6c7d5d
answer/call/dbe4d4b421f129a4-125	\\x315b7b226964223a2263616c6c6564222c22636f6d6d616e64223a35342c2269665f72656a6563746564223a6e756c6c7d5d
answer/call/dbe4d4b421f129a4-126	\\x315b7b226964223a2263616c6c6564222c22636f6d6d616e64223a35352c2269665f72656a6563746564223a6e756c6c7d5d
answer/call/dbe4d4b421f129a4-127	\\x315b7b226964223a2263616c6c6564222c22636f6d6d616e64223a35362c2269665f72656a6563746564223a6e756c6c7d5d
answer/call/dbe4d4b421f129a4-128	\\x315b7b226964223a2263616c6c6564222c22636f6d6d616e64223a35372c2269665f72656a6563746564223a6e756c6c7d5d
answer/call/dbe4d4b421f129a4-129	\\x315b7b226964223a2263616c6c6564222c22636f6d6d616e64223a35382c2269665f72656a6563746564223a6e756c6c7d5d
answer/call/dbe4d4b421f129a4-13	\\x315b7b226964223a2263616c6c6564222c22636f6d6d616e64223a32382c2269665f72656a6563746564223a6e756c6c7d5d
answer/call/dbe4d4b421f129a4-130	\\x315b7b226964223a2263616c6c6564222c22636f6d6d616e64223a35392c2269665f72656a6563746564223a6e756c6c7d5d
answer/call/dbe4d4b421f129a4-131	\\x025b5d
answer/call/dbe4d4b421f129a4-132	\\x025b5d
answer/call/dbe4d4b421f129a4-133	\\x305b7b226964223a2263616c6c6564222c22636f6d6d616e64223a372c2269665f72656a6563746564223a6e756c6c7d5d
answer/call/dbe4d4b421f129a4-14	\\x315b7b226964223a2263616c6c6564222c22636f6d6d616e64223a32392c2269665f72656a6563746564223a6e756c6c7d5d
answer/call/dbe4d4b421f129a4-15	\\x315b7b226964223a2263616c6c6564222c22636f6d6d616e64223a33302c2269665f72656a6563746564223a6e756c6c7d5d
answer/call/dbe4d4b421f129a4-16	\\x315b7b226964223a2263616c6c6564222c22636f6d6d616e64223a33312c2269665f72656a6563746564223a6e756c6c7d5d
answer/call/dbe4d4b421f129a4-17	\\x315b7b226964223a2263616c6c6564222c22636f6d6d616e64223a33322c2269665f72656a6563746564223a6e756c6c7d5d
answer/call/dbe4d4b421f129a4-18	\\x315b7b226964223a2263616c6c6564222c22636f6d6d616e64223a33332c2269665f72656a6563746564223a6e756c6c7d5d
answer/call/dbe4d4b421f129a4-19	\\x315b7b226964223a2263616c6c6564222c22636f6d6d616e64223a33342c2269665f72656a6563746564223a6e756c6c7d5d
answer/call/dbe4d4b421f129a4-20	\\x315b7b226964223a2263616c6c6564222c22636f6d6d616e64223a33352c2269665f72656a6563746564223a6e756c6c7d5d
answer/call/dbe4d4b421f129a4-21	\\x315b7b226964223a2263616c6c6564222c22636f6d6d616e64223a33362c2269665f72656a6563746564223a6e756c6c7d5d
answer/call/dbe4d4b421f129a4-22	\\x315b7b226964223a2263616c6c6564222c22636f6d6d616e64223a33372c2269665f72656a6563746564223a6e756c6c7d5d
answer/call/dbe4d4b421f129a4-23	\\x315b7b226964223a2263616c6c6564222c22636f6d6d616e64223a33382c2269665f72656a6563746564223a6e756c6c7d5d
answer/call/dbe4d4b421f129a4-24	\\x315b7b226964223a2263616c6c6564222c22636f6d6d616e64223a33392c2269665f72656a6563746564223a6e756c6c7d5d
answer/call/dbe4d4b421f129a4-25	\\x315b7b226964223a2263616c6c6564222c22636f6d6d616e64223a34302c2269665f72656a6563746564223a6e756c6c7d5d
answer/call/dbe4d4b421f129a4-26	\\x315b7b226964223a2263616c6c6564222c22636f6d6d616e64223a34312c2269665f72656a6563746564223a6e756c6c7d5d
answer/call/dbe4d4b421f129a4-27	\\x315b7b226964223a2263616c6c6564222c22636f6d6d616e64223a34322c2269665f72656a6563746564223a6e756c6c7d5d
answer/call/dbe4d4b421f129a4-28	\\x315b7b226964223a2263616c6c6564222c22636f6d6d616e64223a34332c2269665f72656a6563746564223a6e756c6c7d5d
answer/call/dbe4d4b421f129a4-29	\\x315b7b226964223a2263616c6c6564222c22636f6d6d616e64223a34342c2269665f72656a6563746564223a6e756c6c7d5d
answer/call/dbe4d4b421f129a4-30	\\x315b7b226964223a2263616c6c6564222c22636f6d6d616e64223a34352c2269665f72656a6563746564223a6e756c6c7d5d
answer/call/dbe4d4b421f129a4-31	\\x315b7b226964223a2263616c6c6564222c22636f6d6d616e64223a34362c2269665f72656a6563746564223a6e756c6c7d5d
answer/call/dbe4d4b421f129a4-32	\\x315b7b226964223a2263616c6c6564222c22636f6d6d616e64223a34372c2269665f72656a6563746564223a6e756c6c7d5d
answer/call/dbe4d4b421f129a4-33	\\x315b7b226964223a2263616c6c6564222c22636f6d6d616e64223a34382c2269665f72656a6563746564223a6e756c6c7d5d
answer/call/dbe4d4b421f129a4-34	\\x315b7b226964223a2263616c6c6564222c22636f6d6d616e64223a34392c2269665f72656a6563746564223a6e756c6c7d5d
answer/call/dbe4d4b421f129a4-35	\\x315b7b226964223a2263616c6c6564222c22636f6d6d616e64223a35302c2269665f72656a6563746564223a6e756c6c7d5d
answer/call/dbe4d4b421f129a4-36	\\x315b7b226964223a2263616c6c6564222c22636f6d6d616e64223a35312c2269665f72656a6563746564223a6e756c6c7d5d
answer/call/dbe4d4b421f129a4-37	\\x315b7b226964223a2263616c6c6564222c22636f6d6d616e64223a35322c2269665f72656a6563746564223a6e756c6c7d5d
answer/call/dbe4d4b421f129a4-38	\\x315b7b226964223a2263616c6c6564222c22636f6d6d616e64223a35332c2269665f72656a6563746564223a6e756c6c7d5d
answer/call/dbe4d4b421f129a4-385	\\x305b7b226964223a2263616c6c6564222c22636f6d6d616e64223a312c2269665f72656a6563746564223a6e756c6c7d5d
answer/call/dbe4d4b421f129a4-39	\\x315b7b226964223a2263616c6c6564222c22636f6d6d616e64223a35342c2269665f72656a6563746564223a6e756c6c7d5d
answer/call/dbe4d4b421f129a4-40	\\x315b7b226964223a2263616c6c6564222c22636f6d6d616e64223a35352c2269665f72656a6563746564223a6e756c6c7d5d
answer/call/dbe4d4b421f129a4-41	\\x315b7b226964223a2263616c6c6564222c22636f6d6d616e64223a35362c2269665f72656a6563746564223a6e756c6c7d5d
answer/call/dbe4d4b421f129a4-42	\\x315b7b226964223a2263616c6c6564222c22636f6d6d616e64223a35372c2269665f72656a6563746564223a6e756c6c7d5d
answer/call/dbe4d4b421f129a4-43	\\x315b7b226964223a2263616c6c6564222c22636f6d6d616e64223a35382c2269665f72656a6563746564223a6e756c6c7d5d
answer/call/dbe4d4b421f129a4-44	\\x315b7b226964223a2263616c6c6564222c22636f6d6d616e64223a35392c2269665f72656a6563746564223a6e756c6c7d5d
answer/call/dbe4d4b421f129a4-45	\\x025b5d
answer/call/dbe4d4b421f129a4-46	\\x025b5d
answer/call/dbe4d4b421f129a4-47	\\x305b7b226964223a2263616c6c6564222c22636f6d6d616e64223a372c2269665f72656a6563746564223a6e756c6c7d5d
answer/call/dbe4d4b421f129a4-48	\\x315b7b226964223a2263616c6c6564222c22636f6d6d616e64223a32302c2269665f72656a6563746564223a6e756c6c7d5d
answer/call/dbe4d4b421f129a4-49	\\x315b7b226964223a2263616c6c6564222c22636f6d6d616e64223a32312c2269665f72656a6563746564223a6e756c6c7d5d
answer/call/dbe4d4b421f129a4-5	\\x315b7b226964223a2263616c6c6564222c22636f6d6d616e64223a32302c2269665f72656a6563746564223a6e756c6c7d5d
answer/call/dbe4d4b421f129a4-50	\\x315b7b226964223a2263616c6c6564222c22636f6d6d616e64223a32322c2269665f72656a6563746564223a6e756c6c7d5d
answer/call/dbe4d4b421f129a4-51	\\x315b7b226964223a2263616c6c6564222c22636f6d6d616e64223a32332c2269665f72656a6563746564223a6e756c6c7d5d
answer/call/dbe4d4b421f129a4-52	\\x315b7b226964223a2263616c6c6564222c22636f6d6d616e64223a32342c2269665f72656a6563746564223a6e756c6c7d5d
answer/call/dbe4d4b421f129a4-53	\\x315b7b226964223a2263616c6c6564222c22636f6d6d616e64223a32352c2269665f72656a6563746564223a6e756c6c7d5d
answer/call/dbe4d4b421f129a4-54	\\x315b7b226964223a2263616c6c6564222c22636f6d6d616e64223a32362c2269665f72656a6563746564223a6e756c6c7d5d
answer/call/dbe4d4b421f129a4-55	\\x315b7b226964223a2263616c6c6564222c22636f6d6d616e64223a32372c2269665f72656a6563746564223a6e756c6c7d5d
answer/call/dbe4d4b421f129a4-56	\\x315b7b226964223a2263616c6c6564222c22636f6d6d616e64223a32382c2269665f72656a6563746564223a6e756c6c7d5d
answer/call/dbe4d4b421f129a4-57	\\x315b7b226964223a2263616c6c6564222c22636f6d6d616e64223a32392c2269665f72656a6563746564223a6e756c6c7d5d
answer/call/dbe4d4b421f129a4-58	\\x315b7b226964223a2263616c6c6564222c22636f6d6d616e64223a33302c2269665f72656a6563746564223a6e756c6c7d5d
answer/call/dbe4d4b421f129a4-59	\\x315b7b226964223a2263616c6c6564222c22636f6d6d616e64223a33312c2269665f72656a6563746564223a6e756c6c7d5d
answer/call/dbe4d4b421f129a4-6	\\x315b7b226964223a2263616c6c6564222c22636f6d6d616e64223a32312c2269665f72656a6563746564223a6e756c6c7d5d
answer/call/dbe4d4b421f129a4-60	\\x315b7b226964223a2263616c6c6564222c22636f6d6d616e64223a33322c2269665f72656a6563746564223a6e756c6c7d5d
answer/call/dbe4d4b421f129a4-61	\\x315b7b226964223a2263616c6c6564222c22636f6d6d616e64223a33332c2269665f72656a6563746564223a6e756c6c7d5d
answer/call/dbe4d4b421f129a4-62	\\x315b7b226964223a2263616c6c6564222c22636f6d6d616e64223a33342c2269665f72656a6563746564223a6e756c6c7d5d
answer/call/dbe4d4b421f129a4-63	\\x315b7b226964223a2263616c6c6564222c22636f6d6d616e64223a33352c2269665f72656a6563746564223a6e756c6c7d5d
answer/call/dbe4d4b421f129a4-64	\\x315b7b226964223a2263616c6c6564222c22636f6d6d616e64223a33362c2269665f72656a6563746564223a6e756c6c7d5d
answer/call/dbe4d4b421f129a4-65	\\x315b7b226964223a2263616c6c6564222c22636f6d6d616e64223a33372c2269665f72656a6563746564223a6e756c6c7d5d
answer/call/dbe4d4b421f129a4-66	\\x315b7b226964223a2263616c6c6564222c22636f6d6d616e64223a33382c2269665f72656a6563746564223a6e756c6c7d5d
answer/call/dbe4d4b421f129a4-67	\\x315b7b226964223a2263616c6c6564222c22636f6d6d616e64223a33392c2269665f72656a6563746564223a6e756c6c7d5d
answer/call/dbe4d4b421f129a4-68	\\x315b7b226964223a2263616c6c6564222c22636f6d6d616e64223a34302c2269665f72656a6563746564223a6e756c6c7d5d
answer/call/dbe4d4b421f129a4-69	\\x315b7b226964223a2263616c6c6564222c22636f6d6d616e64223a34312c2269665f72656a6563746564223a6e756c6c7d5d
answer/call/dbe4d4b421f129a4-7	\\x315b7b226964223a2263616c6c6564222c22636f6d6d616e64223a32322c2269665f72656a6563746564223a6e756c6c7d5d
answer/call/dbe4d4b421f129a4-70	\\x315b7b226964223a2263616c6c6564222c22636f6d6d616e64223a34322c2269665f72656a6563746564223a6e756c6c7d5d
answer/call/dbe4d4b421f129a4-71	\\x315b7b226964223a2263616c6c6564222c22636f6d6d616e64223a34332c2269665f72656a6563746564223a6e756c6c7d5d
answer/call/dbe4d4b421f129a4-72	\\x315b7b226964223a2263616c6c6564222c22636f6d6d616e64223a34342c2269665f72656a6563746564223a6e756c6c7d5d
answer/call/dbe4d4b421f129a4-73	\\x315b7b226964223a2263616c6c6564222c22636f6d6d616e64223a34352c2269665f72656a6563746564223a6e756c6c7d5d
answer/call/dbe4d4b421f129a4-74	\\x315b7b226964223a2263616c6c6564222c22636f6d6d616e64223a34362c2269665f72656a6563746564223a6e756c6c7d5d
answer/call/dbe4d4b421f129a4-75	\\x315b7b226964223a2263616c6c6564222c22636f6d6d616e64223a34372c2269665f72656a6563746564223a6e756c6c7d5d
answer/call/dbe4d4b421f129a4-76	\\x315b7b226964223a2263616c6c6564222c22636f6d6d616e64223a34382c2269665f72656a6563746564223a6e756c6c7d5d
answer/call/dbe4d4b421f129a4-77	\\x315b7b226964223a2263616c6c6564222c22636f6d6d616e64223a34392c2269665f72656a6563746564223a6e756c6c7d5d
answer/call/dbe4d4b421f129a4-78	\\x315b7b226964223a2263616c6c6564222c22636f6d6d616e64223a35302c2269665f72656a6563746564223a6e756c6c7d5d
answer/call/dbe4d4b421f129a4-79	\\x315b7b226964223a2263616c6c6564222c22636f6d6d616e64223a35312c2269665f72656a6563746564223a6e756c6c7d5d
answer/call/dbe4d4b421f129a4-8	\\x315b7b226964223a2263616c6c6564222c22636f6d6d616e64223a32332c2269665f72656a6563746564223a6e756c6c7d5d
answer/call/dbe4d4b421f129a4-80	\\x315b7b226964223a2263616c6c6564222c22636f6d6d616e64223a35322c2269665f72656a6563746564223a6e756c6c7d5d
answer/call/dbe4d4b421f129a4-81	\\x315b7b226964223a2263616c6c6564222c22636f6d6d616e64223a35332c2269665f72656a6563746564223a6e756c6c7d5d
answer/call/dbe4d4b421f129a4-82	\\x315b7b226964223a2263616c6c6564222c22636f6d6d616e64223a35342c2269665f72656a6563746564223a6e756c6c7d5d
answer/call/dbe4d4b421f129a4-83	\\x315b7b226964223a2263616c6c6564222c22636f6d6d616e64223a35352c2269665f72656a6563746564223a6e756c6c7d5d
answer/call/dbe4d4b421f129a4-84	\\x315b7b226964223a2263616c6c6564222c22636f6d6d616e64223a35362c2269665f72656a6563746564223a6e756c6c7d5d
answer/call/dbe4d4b421f129a4-85	\\x315b7b226964223a2263616c6c6564222c22636f6d6d616e64223a35372c2269665f72656a6563746564223a6e756c6c7d5d
answer/call/dbe4d4b421f129a4-86	\\x315b7b226964223a2263616c6c6564222c22636f6d6d616e64223a35382c2269665f72656a6563746564223a6e756c6c7d5d
answer/call/dbe4d4b421f129a4-87	\\x315b7b226964223a2263616c6c6564222c22636f6d6d616e64223a35392c2269665f72656a6563746564223a6e756c6c7d5d
answer/call/dbe4d4b421f129a4-88	\\x025b5d
answer/call/dbe4d4b421f129a4-89	\\x025b5d
answer/call/dbe4d4b421f129a4-9	\\x315b7b226964223a2263616c6c6564222c22636f6d6d616e64223a32342c2269665f72656a6563746564223a6e756c6c7d5d
answer/call/dbe4d4b421f129a4-90	\\x305b7b226964223a2263616c6c6564222c22636f6d6d616e64223a372c2269665f72656a6563746564223a6e756c6c7d5d
answer/call/dbe4d4b421f129a4-91	\\x315b7b226964223a2263616c6c6564222c22636f6d6d616e64223a32302c2269665f72656a6563746564223a6e756c6c7d5d
answer/call/dbe4d4b421f129a4-92	\\x315b7b226964223a2263616c6c6564222c22636f6d6d616e64223a32312c2269665f72656a6563746564223a6e756c6c7d5d
answer/call/dbe4d4b421f129a4-93	\\x315b7b226964223a2263616c6c6564222c22636f6d6d616e64223a32322c2269665f72656a6563746564223a6e756c6c7d5d
answer/call/dbe4d4b421f129a4-94	\\x315b7b226964223a2263616c6c6564222c22636f6d6d616e64223a32332c2269665f72656a6563746564223a6e756c6c7d5d
answer/call/dbe4d4b421f129a4-95	\\x315b7b226964223a2263616c6c6564222c22636f6d6d616e64223a32342c2269665f72656a6563746564223a6e756c6c7d5d
answer/call/dbe4d4b421f129a4-96	\\x315b7b226964223a2263616c6c6564222c22636f6d6d616e64223a32352c2269665f72656a6563746564223a6e756c6c7d5d
answer/call/dbe4d4b421f129a4-97	\\x315b7b226964223a2263616c6c6564222c22636f6d6d616e64223a32362c2269665f72656a6563746564223a6e756c6c7d5d
answer/call/dbe4d4b421f129a4-98	\\x315b7b226964223a2263616c6c6564222c22636f6d6d616e64223a32372c2269665f72656a6563746564223a6e756c6c7d5d
answer/call/dbe4d4b421f129a4-99	\\x315b7b226964223a2263616c6c6564222c22636f6d6d616e64223a32382c2269665f72656a6563746564223a6e756c6c7d5d
clock	\\x01fd00806b5a8d200c00
cursor/count	\\x0131
dead/call.00000000000000000138	\\x07756e6c75636b7901fd00806b5a8d200c00
held/call.00000000000000000138	\\x0007636f756e74657207756e6c75636b79
held/call.00000000000000000139	\\x0007636f756e74657207756e6c75636b79
progress/call	\\xfb850100
progress/copy	\\xfb850100
progress/reflect	\\xfb850100
shapes	\\xfbe0025b7b226b6e6f776e223a7b22736f75726365223a22636f756e746572222c2274797065223a224164646564222c2276657273696f6e223a312c227368617065223a7b22696e7465676572223a7b227369676e6564223a747275652c2262697473223a36347d7d7d2c226166746572223a302c22756e74696c223a6e756c6c7d2c7b226b6e6f776e223a7b22736f75726365223a22636f756e746572222c2274797065223a2253616964222c2276657273696f6e223a312c227368617065223a7b22737472756374223a7b226669656c6473223a5b7b226e616d65223a2274657874222c227368617065223a7b2274657874223a5b2274657874222c22646563696d616c222c22696e7374616e74222c2264617465222c226475726174696f6e222c2275756964222c22636f6465222c22656d61696c222c2275726c225d7d2c227265717569726564223a747275657d5d2c22636c6f736564223a66616c73657d7d7d2c226166746572223a302c22756e74696c223a6e756c6c7d2c7b226b6e6f776e223a7b22736f75726365223a22636f756e746572222c2274797065223a224d65617375726564222c2276657273696f6e223a312c227368617065223a22666c6f6174227d2c226166746572223a302c22756e74696c223a6e756c6c7d2c7b226b6e6f776e223a7b22736f75726365223a226d6972726f72222c2274797065223a22536177222c2276657273696f6e223a312c227368617065223a7b22696e7465676572223a7b227369676e6564223a747275652c2262697473223a36347d7d7d2c226166746572223a302c22756e74696c223a6e756c6c7d2c7b226b6e6f776e223a7b22736f75726365223a226f746865722e636f756e746572222c2274797065223a224164646564222c2276657273696f6e223a312c227368617065223a7b22696e7465676572223a7b227369676e6564223a747275652c2262697473223a36347d7d7d2c226166746572223a302c22756e74696c223a6e756c6c7d5d
upstream/other	\\x01fd24f6fee703c2239702010d636f756e7465722f4164646564
\.


--
-- Data for Name: secret; Type: TABLE DATA; Schema: bailiwick_test; Owner: -
--

COPY bailiwick_test.secret (secret) FROM stdin;
cbc831ff-36f7-4de3-b5c0-3f241e70292f-f905220a-70d8-4608-982e-414d6e7faa0d
\.


--
-- Name: claims claims_pkey; Type: CONSTRAINT; Schema: bailiwick_test; Owner: -
--

ALTER TABLE ONLY bailiwick_test.claims
    ADD CONSTRAINT claims_pkey PRIMARY KEY (claim);


--
-- Name: derived derived_pkey; Type: CONSTRAINT; Schema: bailiwick_test; Owner: -
--

ALTER TABLE ONLY bailiwick_test.derived
    ADD CONSTRAINT derived_pkey PRIMARY KEY (name);


--
-- Name: events events_id_aggregate_version_key; Type: CONSTRAINT; Schema: bailiwick_test; Owner: -
--

ALTER TABLE ONLY bailiwick_test.events
    ADD CONSTRAINT events_id_aggregate_version_key UNIQUE (id, aggregate, version);


--
-- Name: keys keys_pkey; Type: CONSTRAINT; Schema: bailiwick_test; Owner: -
--

ALTER TABLE ONLY bailiwick_test.keys
    ADD CONSTRAINT keys_pkey PRIMARY KEY (key);


--
-- Name: leases leases_pkey; Type: CONSTRAINT; Schema: bailiwick_test; Owner: -
--

ALTER TABLE ONLY bailiwick_test.leases
    ADD CONSTRAINT leases_pkey PRIMARY KEY (role);


--
-- Name: log log_pkey; Type: CONSTRAINT; Schema: bailiwick_test; Owner: -
--

ALTER TABLE ONLY bailiwick_test.log
    ADD CONSTRAINT log_pkey PRIMARY KEY (page);


--
-- Name: nodes nodes_pkey; Type: CONSTRAINT; Schema: bailiwick_test; Owner: -
--

ALTER TABLE ONLY bailiwick_test.nodes
    ADD CONSTRAINT nodes_pkey PRIMARY KEY (id);


--
-- Name: notes notes_pkey; Type: CONSTRAINT; Schema: bailiwick_test; Owner: -
--

ALTER TABLE ONLY bailiwick_test.notes
    ADD CONSTRAINT notes_pkey PRIMARY KEY (key);


--
-- Name: derived_08ff6813b5357ed5c121287727239abb_substr_case_idx; Type: INDEX; Schema: bailiwick_test; Owner: -
--

CREATE UNIQUE INDEX derived_08ff6813b5357ed5c121287727239abb_substr_case_idx ON bailiwick_test.derived_08ff6813b5357ed5c121287727239abb USING btree (substr(key, 1, 2000), (
CASE
    WHEN (length(key) > 2000) THEN sha256(key)
    ELSE '\x'::bytea
END));


--
-- Name: derived_0c761dfcf6d56c586fb4a5ed2bd3807b_substr_case_idx; Type: INDEX; Schema: bailiwick_test; Owner: -
--

CREATE UNIQUE INDEX derived_0c761dfcf6d56c586fb4a5ed2bd3807b_substr_case_idx ON bailiwick_test.derived_0c761dfcf6d56c586fb4a5ed2bd3807b USING btree (substr(key, 1, 2000), (
CASE
    WHEN (length(key) > 2000) THEN sha256(key)
    ELSE '\x'::bytea
END));


--
-- Name: events_position_idx; Type: INDEX; Schema: bailiwick_test; Owner: -
--

CREATE INDEX events_position_idx ON bailiwick_test.events USING brin ("position") WITH (autosummarize='on');


--
-- Name: log_log_offset_page_idx; Type: INDEX; Schema: bailiwick_test; Owner: -
--

CREATE INDEX log_log_offset_page_idx ON bailiwick_test.log USING btree (log_offset, page);


--
-- Name: log_position_page_idx; Type: INDEX; Schema: bailiwick_test; Owner: -
--

CREATE INDEX log_position_page_idx ON bailiwick_test.log USING btree ("position", page);


--
-- Name: leases leases_node_fkey; Type: FK CONSTRAINT; Schema: bailiwick_test; Owner: -
--

ALTER TABLE ONLY bailiwick_test.leases
    ADD CONSTRAINT leases_node_fkey FOREIGN KEY (node) REFERENCES bailiwick_test.nodes(id) ON DELETE CASCADE;


--
-- Name: secret; Type: ROW SECURITY; Schema: bailiwick_test; Owner: -
--

ALTER TABLE bailiwick_test.secret ENABLE ROW LEVEL SECURITY;

--
-- PostgreSQL database dump complete
--


