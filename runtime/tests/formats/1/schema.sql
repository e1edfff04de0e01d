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
-- Name: derived_a79107b1a2a3d7bd765edc36a3079964; Type: TABLE; Schema: bailiwick_test; Owner: -
--

CREATE TABLE bailiwick_test.derived_a79107b1a2a3d7bd765edc36a3079964 (
    key bytea NOT NULL,
    value bytea NOT NULL
);


--
-- Name: derived_d015f7cff4106bb1ff23030d8c5e6ae7; Type: TABLE; Schema: bailiwick_test; Owner: -
--

CREATE TABLE bailiwick_test.derived_d015f7cff4106bb1ff23030d8c5e6ae7 (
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
\\x4e307a410ec194536dc60c338dadf610	0
\\x72b1766b47b9d44026aff7fd79aa2a3d	-421878255014153478
\\x885d66edcd30403dffc11666f74308b0	-421878255014153478
\\x9794228f4b9e28ee6167469b0e212a14	-421878255014153478
\\xca2f2c2a5595c5056dfe5c7399ebf57f	0
\.


--
-- Data for Name: context; Type: TABLE DATA; Schema: bailiwick_test; Owner: -
--

COPY bailiwick_test.context (format, name, shards, outline) FROM stdin;
1	test	12	-5332897922753738708
\.


--
-- Data for Name: derived; Type: TABLE DATA; Schema: bailiwick_test; Owner: -
--

COPY bailiwick_test.derived (name, relation) FROM stdin;
snapshots.af71b622f2ebcebd	derived_a79107b1a2a3d7bd765edc36a3079964
view.tallies.1.d91a7d8e52b86279	derived_d015f7cff4106bb1ff23030d8c5e6ae7
\.


--
-- Data for Name: derived_a79107b1a2a3d7bd765edc36a3079964; Type: TABLE DATA; Schema: bailiwick_test; Owner: -
--

COPY bailiwick_test.derived_a79107b1a2a3d7bd765edc36a3079964 (key, value) FROM stdin;
\\x636f756e7465722f61	\\x7b2273756d223a313538382c22747261696c223a2d373737373439363334323137343233333139387d2c00000000000000
\.


--
-- Data for Name: derived_d015f7cff4106bb1ff23030d8c5e6ae7; Type: TABLE DATA; Schema: bailiwick_test; Owner: -
--

COPY bailiwick_test.derived_d015f7cff4106bb1ff23030d8c5e6ae7 (key, value) FROM stdin;
\\x6973756d00383030303030303030303030303030303030303030303030303030303030303100007469636b73	\\x7b2273756d223a312c22747261696c223a317d
\\x6973756d0038303030303030303030303030303030303030303030303030303030303633330000c3a9002f	\\x7b2273756d223a313538372c22747261696c223a2d333231323432343535333132323137383935377d
\\x6973756d003830303030303030303030303030303030303030303030303030303030363334000061	\\x7b2273756d223a313538382c22747261696c223a2d373737373439363334323137343233333139387d
\\x6973756d0038303030303030303030303030303030303030303030303030303030303634650000756e6c75636b79	\\x7b2273756d223a313631342c22747261696c223a2d363533333733353234303931383835373338387d
\\x7261	\\x7b2273756d223a313538382c22747261696c223a2d373737373439363334323137343233333139387d
\\x727469636b73	\\x7b2273756d223a312c22747261696c223a317d
\\x72756e6c75636b79	\\x7b2273756d223a313631342c22747261696c223a2d363533333733353234303931383835373338387d
\\x72c3a9002f	\\x7b2273756d223a313538372c22747261696c223a2d333231323432343535333132323137383935377d
\\x73	\\xfb8301fb8501
\\x61	\\x7b22726f77223a7b22737472756374223a7b226669656c6473223a5b7b226e616d65223a2273756d222c227368617065223a7b22696e7465676572223a7b227369676e6564223a747275652c2262697473223a36347d7d2c227265717569726564223a747275657d2c7b226e616d65223a22747261696c222c227368617065223a7b22696e7465676572223a7b227369676e6564223a747275652c2262697473223a36347d7d2c227265717569726564223a747275657d5d2c22636c6f736564223a66616c73657d7d2c22696e6465786573223a5b2273756d3a4e756d626572225d7d
\.


--
-- Data for Name: events; Type: TABLE DATA; Schema: bailiwick_test; Owner: -
--

COPY bailiwick_test.events ("position", version, "time", run, type_version, aggregate, id, type, data, provenance) FROM stdin;
1	1	2024-01-01 00:00:00+00	4047968129767905499	1	counter	a	Added	1	\\x02000102030405060708090a0b0c0d0e0f10111213141516171801
2	1	2024-01-01 00:00:00+00	4047968129767905499	1	mirror	copied	Saw	5	\\x01fd6c0e0daaa08f6b9901fd6c0e0daaa08f6b990101
3	2	2024-01-01 00:00:00+00	4047968129767905499	1	mirror	copied	Saw	6	\\x01fd6c0e0daaa08f6b9902fd6c0e0daaa08f6b990201
4	1	2024-01-01 00:00:00+00	4047968129767905499	1	mirror	a	Saw	1	\\x0201fddb18eb2491452d3801fddb18eb2491452d3801010102030405060708090a0b0c0d0e0f10cb6fd3a86e4ed7da01
5	2	2024-01-01 00:00:00+00	4047968129767905499	1	counter	a	Added	20	\N
6	3	2024-01-01 00:00:00+00	4047968129767905499	1	counter	a	Added	21	\N
7	4	2024-01-01 00:00:00+00	4047968129767905499	1	counter	a	Added	22	\N
8	5	2024-01-01 00:00:00+00	4047968129767905499	1	counter	a	Added	23	\N
9	6	2024-01-01 00:00:00+00	4047968129767905499	1	counter	a	Added	24	\N
10	7	2024-01-01 00:00:00+00	4047968129767905499	1	counter	a	Added	25	\N
11	8	2024-01-01 00:00:00+00	4047968129767905499	1	counter	a	Added	26	\N
12	9	2024-01-01 00:00:00+00	4047968129767905499	1	counter	a	Added	27	\N
13	10	2024-01-01 00:00:00+00	4047968129767905499	1	counter	a	Added	28	\N
14	11	2024-01-01 00:00:00+00	4047968129767905499	1	counter	a	Added	29	\N
15	12	2024-01-01 00:00:00+00	4047968129767905499	1	counter	a	Added	30	\N
16	13	2024-01-01 00:00:00+00	4047968129767905499	1	counter	a	Added	31	\N
17	14	2024-01-01 00:00:00+00	4047968129767905499	1	counter	a	Added	32	\N
18	15	2024-01-01 00:00:00+00	4047968129767905499	1	counter	a	Added	33	\N
19	16	2024-01-01 00:00:00+00	4047968129767905499	1	counter	a	Added	34	\N
20	17	2024-01-01 00:00:00+00	4047968129767905499	1	counter	a	Added	35	\N
21	18	2024-01-01 00:00:00+00	4047968129767905499	1	counter	a	Added	36	\N
22	19	2024-01-01 00:00:00+00	4047968129767905499	1	counter	a	Added	37	\N
23	20	2024-01-01 00:00:00+00	4047968129767905499	1	counter	a	Added	38	\N
24	21	2024-01-01 00:00:00+00	4047968129767905499	1	counter	a	Added	39	\N
25	22	2024-01-01 00:00:00+00	4047968129767905499	1	counter	a	Added	40	\N
26	23	2024-01-01 00:00:00+00	4047968129767905499	1	counter	a	Added	41	\N
27	24	2024-01-01 00:00:00+00	4047968129767905499	1	counter	a	Added	42	\N
28	25	2024-01-01 00:00:00+00	4047968129767905499	1	counter	a	Added	43	\N
29	26	2024-01-01 00:00:00+00	4047968129767905499	1	counter	a	Added	44	\N
30	27	2024-01-01 00:00:00+00	4047968129767905499	1	counter	a	Added	45	\N
31	28	2024-01-01 00:00:00+00	4047968129767905499	1	counter	a	Added	46	\N
32	29	2024-01-01 00:00:00+00	4047968129767905499	1	counter	a	Added	47	\N
33	30	2024-01-01 00:00:00+00	4047968129767905499	1	counter	a	Added	48	\N
34	31	2024-01-01 00:00:00+00	4047968129767905499	1	counter	a	Added	49	\N
35	32	2024-01-01 00:00:00+00	4047968129767905499	1	counter	a	Added	50	\N
36	33	2024-01-01 00:00:00+00	4047968129767905499	1	counter	a	Added	51	\N
37	34	2024-01-01 00:00:00+00	4047968129767905499	1	counter	a	Added	52	\N
38	35	2024-01-01 00:00:00+00	4047968129767905499	1	counter	a	Added	53	\N
39	36	2024-01-01 00:00:00+00	4047968129767905499	1	counter	a	Added	54	\N
40	37	2024-01-01 00:00:00+00	4047968129767905499	1	counter	a	Added	55	\N
41	38	2024-01-01 00:00:00+00	4047968129767905499	1	counter	a	Added	56	\N
42	39	2024-01-01 00:00:00+00	4047968129767905499	1	counter	a	Added	57	\N
43	40	2024-01-01 00:00:00+00	4047968129767905499	1	counter	a	Added	58	\N
44	41	2024-01-01 00:00:00+00	4047968129767905499	1	counter	a	Added	59	\N
45	42	2024-01-01 00:00:00+00	4047968129767905499	1	counter	a	Said	{"text":"\\"é\\"\\n"}	\N
46	43	2024-01-01 00:00:00+00	4047968129767905499	1	counter	a	Measured	0.1	\N
47	44	2024-01-01 00:00:00+00	4047968129767905499	1	counter	a	Added	7	\N
48	1	2024-01-01 00:00:00+00	4047968129767905499	1	counter	unlucky	Added	20	\N
49	2	2024-01-01 00:00:00+00	4047968129767905499	1	counter	unlucky	Added	21	\N
50	3	2024-01-01 00:00:00+00	4047968129767905499	1	counter	unlucky	Added	22	\N
51	4	2024-01-01 00:00:00+00	4047968129767905499	1	counter	unlucky	Added	23	\N
52	5	2024-01-01 00:00:00+00	4047968129767905499	1	counter	unlucky	Added	24	\N
53	6	2024-01-01 00:00:00+00	4047968129767905499	1	counter	unlucky	Added	25	\N
54	7	2024-01-01 00:00:00+00	4047968129767905499	1	counter	unlucky	Added	26	\N
55	8	2024-01-01 00:00:00+00	4047968129767905499	1	counter	unlucky	Added	27	\N
56	9	2024-01-01 00:00:00+00	4047968129767905499	1	counter	unlucky	Added	28	\N
57	10	2024-01-01 00:00:00+00	4047968129767905499	1	counter	unlucky	Added	29	\N
58	11	2024-01-01 00:00:00+00	4047968129767905499	1	counter	unlucky	Added	30	\N
59	12	2024-01-01 00:00:00+00	4047968129767905499	1	counter	unlucky	Added	31	\N
60	13	2024-01-01 00:00:00+00	4047968129767905499	1	counter	unlucky	Added	32	\N
61	14	2024-01-01 00:00:00+00	4047968129767905499	1	counter	unlucky	Added	33	\N
62	15	2024-01-01 00:00:00+00	4047968129767905499	1	counter	unlucky	Added	34	\N
63	16	2024-01-01 00:00:00+00	4047968129767905499	1	counter	unlucky	Added	35	\N
64	17	2024-01-01 00:00:00+00	4047968129767905499	1	counter	unlucky	Added	36	\N
65	18	2024-01-01 00:00:00+00	4047968129767905499	1	counter	unlucky	Added	37	\N
66	19	2024-01-01 00:00:00+00	4047968129767905499	1	counter	unlucky	Added	38	\N
67	20	2024-01-01 00:00:00+00	4047968129767905499	1	counter	unlucky	Added	39	\N
68	21	2024-01-01 00:00:00+00	4047968129767905499	1	counter	unlucky	Added	40	\N
69	22	2024-01-01 00:00:00+00	4047968129767905499	1	counter	unlucky	Added	41	\N
70	23	2024-01-01 00:00:00+00	4047968129767905499	1	counter	unlucky	Added	42	\N
71	24	2024-01-01 00:00:00+00	4047968129767905499	1	counter	unlucky	Added	43	\N
72	25	2024-01-01 00:00:00+00	4047968129767905499	1	counter	unlucky	Added	44	\N
73	26	2024-01-01 00:00:00+00	4047968129767905499	1	counter	unlucky	Added	45	\N
74	27	2024-01-01 00:00:00+00	4047968129767905499	1	counter	unlucky	Added	46	\N
75	28	2024-01-01 00:00:00+00	4047968129767905499	1	counter	unlucky	Added	47	\N
76	29	2024-01-01 00:00:00+00	4047968129767905499	1	counter	unlucky	Added	48	\N
77	30	2024-01-01 00:00:00+00	4047968129767905499	1	counter	unlucky	Added	49	\N
78	31	2024-01-01 00:00:00+00	4047968129767905499	1	counter	unlucky	Added	50	\N
79	32	2024-01-01 00:00:00+00	4047968129767905499	1	counter	unlucky	Added	51	\N
80	33	2024-01-01 00:00:00+00	4047968129767905499	1	counter	unlucky	Added	52	\N
81	34	2024-01-01 00:00:00+00	4047968129767905499	1	counter	unlucky	Added	53	\N
82	35	2024-01-01 00:00:00+00	4047968129767905499	1	counter	unlucky	Added	54	\N
83	36	2024-01-01 00:00:00+00	4047968129767905499	1	counter	unlucky	Added	55	\N
84	37	2024-01-01 00:00:00+00	4047968129767905499	1	counter	unlucky	Added	56	\N
85	38	2024-01-01 00:00:00+00	4047968129767905499	1	counter	unlucky	Added	57	\N
86	39	2024-01-01 00:00:00+00	4047968129767905499	1	counter	unlucky	Added	58	\N
87	40	2024-01-01 00:00:00+00	4047968129767905499	1	counter	unlucky	Added	59	\N
88	41	2024-01-01 00:00:00+00	4047968129767905499	1	counter	unlucky	Said	{"text":"\\"é\\"\\n"}	\N
89	42	2024-01-01 00:00:00+00	4047968129767905499	1	counter	unlucky	Measured	0.1	\N
90	43	2024-01-01 00:00:00+00	4047968129767905499	1	counter	unlucky	Added	7	\N
91	1	2024-01-01 00:00:00+00	4047968129767905499	1	counter	é0/	Added	20	\N
92	2	2024-01-01 00:00:00+00	4047968129767905499	1	counter	é0/	Added	21	\N
93	3	2024-01-01 00:00:00+00	4047968129767905499	1	counter	é0/	Added	22	\N
94	4	2024-01-01 00:00:00+00	4047968129767905499	1	counter	é0/	Added	23	\N
95	5	2024-01-01 00:00:00+00	4047968129767905499	1	counter	é0/	Added	24	\N
96	6	2024-01-01 00:00:00+00	4047968129767905499	1	counter	é0/	Added	25	\N
97	7	2024-01-01 00:00:00+00	4047968129767905499	1	counter	é0/	Added	26	\N
98	8	2024-01-01 00:00:00+00	4047968129767905499	1	counter	é0/	Added	27	\N
99	9	2024-01-01 00:00:00+00	4047968129767905499	1	counter	é0/	Added	28	\N
100	10	2024-01-01 00:00:00+00	4047968129767905499	1	counter	é0/	Added	29	\N
101	11	2024-01-01 00:00:00+00	4047968129767905499	1	counter	é0/	Added	30	\N
102	12	2024-01-01 00:00:00+00	4047968129767905499	1	counter	é0/	Added	31	\N
103	13	2024-01-01 00:00:00+00	4047968129767905499	1	counter	é0/	Added	32	\N
104	14	2024-01-01 00:00:00+00	4047968129767905499	1	counter	é0/	Added	33	\N
105	15	2024-01-01 00:00:00+00	4047968129767905499	1	counter	é0/	Added	34	\N
106	16	2024-01-01 00:00:00+00	4047968129767905499	1	counter	é0/	Added	35	\N
107	17	2024-01-01 00:00:00+00	4047968129767905499	1	counter	é0/	Added	36	\N
108	18	2024-01-01 00:00:00+00	4047968129767905499	1	counter	é0/	Added	37	\N
109	19	2024-01-01 00:00:00+00	4047968129767905499	1	counter	é0/	Added	38	\N
110	20	2024-01-01 00:00:00+00	4047968129767905499	1	counter	é0/	Added	39	\N
111	21	2024-01-01 00:00:00+00	4047968129767905499	1	counter	é0/	Added	40	\N
112	22	2024-01-01 00:00:00+00	4047968129767905499	1	counter	é0/	Added	41	\N
113	23	2024-01-01 00:00:00+00	4047968129767905499	1	counter	é0/	Added	42	\N
114	24	2024-01-01 00:00:00+00	4047968129767905499	1	counter	é0/	Added	43	\N
115	25	2024-01-01 00:00:00+00	4047968129767905499	1	counter	é0/	Added	44	\N
116	26	2024-01-01 00:00:00+00	4047968129767905499	1	counter	é0/	Added	45	\N
117	27	2024-01-01 00:00:00+00	4047968129767905499	1	counter	é0/	Added	46	\N
118	28	2024-01-01 00:00:00+00	4047968129767905499	1	counter	é0/	Added	47	\N
119	29	2024-01-01 00:00:00+00	4047968129767905499	1	counter	é0/	Added	48	\N
120	30	2024-01-01 00:00:00+00	4047968129767905499	1	counter	é0/	Added	49	\N
121	31	2024-01-01 00:00:00+00	4047968129767905499	1	counter	é0/	Added	50	\N
122	32	2024-01-01 00:00:00+00	4047968129767905499	1	counter	é0/	Added	51	\N
123	33	2024-01-01 00:00:00+00	4047968129767905499	1	counter	é0/	Added	52	\N
124	34	2024-01-01 00:00:00+00	4047968129767905499	1	counter	é0/	Added	53	\N
125	35	2024-01-01 00:00:00+00	4047968129767905499	1	counter	é0/	Added	54	\N
126	36	2024-01-01 00:00:00+00	4047968129767905499	1	counter	é0/	Added	55	\N
127	37	2024-01-01 00:00:00+00	4047968129767905499	1	counter	é0/	Added	56	\N
128	38	2024-01-01 00:00:00+00	4047968129767905499	1	counter	é0/	Added	57	\N
129	39	2024-01-01 00:00:00+00	4047968129767905499	1	counter	é0/	Added	58	\N
130	40	2024-01-01 00:00:00+00	4047968129767905499	1	counter	é0/	Added	59	\N
131	41	2024-01-01 00:00:00+00	4047968129767905499	1	counter	é0/	Said	{"text":"\\"é\\"\\n"}	\N
132	42	2024-01-01 00:00:00+00	4047968129767905499	1	counter	é0/	Measured	0.1	\N
133	43	2024-01-01 00:00:00+00	4047968129767905499	1	counter	é0/	Added	7	\N
134	2	2024-01-01 00:00:00+00	4047968129767905499	1	mirror	a	Saw	20	\\x01fddb18eb2491452d3805fddb18eb2491452d380501
135	1	2024-01-01 00:00:00+00	4047968129767905499	1	mirror	called	Saw	1	\\x0201fddb18eb2491452d3801fddb18eb2491452d3801010102030405060708090a0b0c0d0e0f10cb6fd3a86e4ed7da01
136	1	2024-01-01 00:00:00+00	4047968129767905499	1	mirror	unlucky	Saw	20	\\x01fddb18eb2491452d3830fddb18eb2491452d383001
137	1	2024-01-01 00:00:00+00	4047968129767905499	1	mirror	é0/	Saw	20	\\x01fddb18eb2491452d385bfddb18eb2491452d385b01
138	44	2024-01-01 00:00:00+00	4047968129767905499	1	counter	unlucky	Added	13	\N
139	45	2024-01-01 00:00:00+00	4047968129767905499	1	counter	unlucky	Added	14	\N
140	3	2024-01-01 00:00:00+00	4047968129767905499	1	mirror	a	Saw	21	\\x01fddb18eb2491452d3806fddb18eb2491452d380601
141	2	2024-01-01 00:00:00+00	4047968129767905499	1	mirror	called	Saw	20	\\x01fddb18eb2491452d3830fddb18eb2491452d383001
142	3	2024-01-01 00:00:00+00	4047968129767905499	1	mirror	called	Saw	20	\\x01fddb18eb2491452d385bfddb18eb2491452d385b01
143	2	2024-01-01 00:00:00+00	4047968129767905499	1	mirror	unlucky	Saw	21	\\x01fddb18eb2491452d3831fddb18eb2491452d383101
144	2	2024-01-01 00:00:00+00	4047968129767905499	1	mirror	é0/	Saw	21	\\x01fddb18eb2491452d385cfddb18eb2491452d385c01
145	4	2024-01-01 00:00:00+00	4047968129767905499	1	mirror	a	Saw	22	\\x01fddb18eb2491452d3807fddb18eb2491452d380701
146	3	2024-01-01 00:00:00+00	4047968129767905499	1	mirror	unlucky	Saw	22	\\x01fddb18eb2491452d3832fddb18eb2491452d383201
147	3	2024-01-01 00:00:00+00	4047968129767905499	1	mirror	é0/	Saw	22	\\x01fddb18eb2491452d385dfddb18eb2491452d385d01
148	4	2024-01-01 00:00:00+00	4047968129767905499	1	mirror	called	Saw	20	\\x01fddb18eb2491452d3805fddb18eb2491452d380501
149	5	2024-01-01 00:00:00+00	4047968129767905499	1	mirror	a	Saw	23	\\x01fddb18eb2491452d3808fddb18eb2491452d380801
150	5	2024-01-01 00:00:00+00	4047968129767905499	1	mirror	called	Saw	21	\\x01fddb18eb2491452d3831fddb18eb2491452d383101
151	6	2024-01-01 00:00:00+00	4047968129767905499	1	mirror	called	Saw	21	\\x01fddb18eb2491452d385cfddb18eb2491452d385c01
152	4	2024-01-01 00:00:00+00	4047968129767905499	1	mirror	unlucky	Saw	23	\\x01fddb18eb2491452d3833fddb18eb2491452d383301
153	4	2024-01-01 00:00:00+00	4047968129767905499	1	mirror	é0/	Saw	23	\\x01fddb18eb2491452d385efddb18eb2491452d385e01
154	6	2024-01-01 00:00:00+00	4047968129767905499	1	mirror	a	Saw	24	\\x01fddb18eb2491452d3809fddb18eb2491452d380901
155	5	2024-01-01 00:00:00+00	4047968129767905499	1	mirror	unlucky	Saw	24	\\x01fddb18eb2491452d3834fddb18eb2491452d383401
156	5	2024-01-01 00:00:00+00	4047968129767905499	1	mirror	é0/	Saw	24	\\x01fddb18eb2491452d385ffddb18eb2491452d385f01
157	7	2024-02-01 00:00:00+00	4047968129767905499	1	mirror	called	Saw	21	\\x01fddb18eb2491452d3806fddb18eb2491452d380601
158	7	2024-02-01 00:00:00+00	4047968129767905499	1	mirror	a	Saw	25	\\x01fddb18eb2491452d380afddb18eb2491452d380a01
159	6	2024-02-01 00:00:00+00	4047968129767905499	1	mirror	unlucky	Saw	25	\\x01fddb18eb2491452d3835fddb18eb2491452d383501
160	6	2024-02-01 00:00:00+00	4047968129767905499	1	mirror	é0/	Saw	25	\\x01fddb18eb2491452d3860fddb18eb2491452d386001
161	8	2024-02-01 00:00:00+00	4047968129767905499	1	mirror	called	Saw	22	\\x01fddb18eb2491452d3832fddb18eb2491452d383201
162	9	2024-02-01 00:00:00+00	4047968129767905499	1	mirror	called	Saw	22	\\x01fddb18eb2491452d385dfddb18eb2491452d385d01
163	8	2024-02-01 00:00:00+00	4047968129767905499	1	mirror	a	Saw	26	\\x01fddb18eb2491452d380bfddb18eb2491452d380b01
164	7	2024-02-01 00:00:00+00	4047968129767905499	1	mirror	unlucky	Saw	26	\\x01fddb18eb2491452d3836fddb18eb2491452d383601
165	7	2024-02-01 00:00:00+00	4047968129767905499	1	mirror	é0/	Saw	26	\\x01fddb18eb2491452d3861fddb18eb2491452d386101
166	9	2024-02-01 00:00:00+00	4047968129767905499	1	mirror	a	Saw	27	\\x01fddb18eb2491452d380cfddb18eb2491452d380c01
167	10	2024-02-01 00:00:00+00	4047968129767905499	1	mirror	called	Saw	22	\\x01fddb18eb2491452d3807fddb18eb2491452d380701
168	8	2024-02-01 00:00:00+00	4047968129767905499	1	mirror	unlucky	Saw	27	\\x01fddb18eb2491452d3837fddb18eb2491452d383701
169	8	2024-02-01 00:00:00+00	4047968129767905499	1	mirror	é0/	Saw	27	\\x01fddb18eb2491452d3862fddb18eb2491452d386201
170	11	2024-02-01 00:00:00+00	4047968129767905499	1	mirror	called	Saw	23	\\x01fddb18eb2491452d3833fddb18eb2491452d383301
171	12	2024-02-01 00:00:00+00	4047968129767905499	1	mirror	called	Saw	23	\\x01fddb18eb2491452d385efddb18eb2491452d385e01
172	10	2024-02-01 00:00:00+00	4047968129767905499	1	mirror	a	Saw	28	\\x01fddb18eb2491452d380dfddb18eb2491452d380d01
173	9	2024-02-01 00:00:00+00	4047968129767905499	1	mirror	unlucky	Saw	28	\\x01fddb18eb2491452d3838fddb18eb2491452d383801
174	9	2024-02-01 00:00:00+00	4047968129767905499	1	mirror	é0/	Saw	28	\\x01fddb18eb2491452d3863fddb18eb2491452d386301
175	11	2024-02-01 00:00:00+00	4047968129767905499	1	mirror	a	Saw	29	\\x01fddb18eb2491452d380efddb18eb2491452d380e01
176	13	2024-02-01 00:00:00+00	4047968129767905499	1	mirror	called	Saw	23	\\x01fddb18eb2491452d3808fddb18eb2491452d380801
177	10	2024-02-01 00:00:00+00	4047968129767905499	1	mirror	unlucky	Saw	29	\\x01fddb18eb2491452d3839fddb18eb2491452d383901
178	10	2024-02-01 00:00:00+00	4047968129767905499	1	mirror	é0/	Saw	29	\\x01fddb18eb2491452d3864fddb18eb2491452d386401
179	14	2024-02-01 00:00:00+00	4047968129767905499	1	mirror	called	Saw	24	\\x01fddb18eb2491452d3834fddb18eb2491452d383401
180	15	2024-02-01 00:00:00+00	4047968129767905499	1	mirror	called	Saw	24	\\x01fddb18eb2491452d385ffddb18eb2491452d385f01
181	12	2024-02-01 00:00:00+00	4047968129767905499	1	mirror	a	Saw	30	\\x01fddb18eb2491452d380ffddb18eb2491452d380f01
182	11	2024-02-01 00:00:00+00	4047968129767905499	1	mirror	unlucky	Saw	30	\\x01fddb18eb2491452d383afddb18eb2491452d383a01
183	11	2024-02-01 00:00:00+00	4047968129767905499	1	mirror	é0/	Saw	30	\\x01fddb18eb2491452d3865fddb18eb2491452d386501
184	13	2024-02-01 00:00:00+00	4047968129767905499	1	mirror	a	Saw	31	\\x01fddb18eb2491452d3810fddb18eb2491452d381001
185	12	2024-02-01 00:00:00+00	4047968129767905499	1	mirror	unlucky	Saw	31	\\x01fddb18eb2491452d383bfddb18eb2491452d383b01
186	12	2024-02-01 00:00:00+00	4047968129767905499	1	mirror	é0/	Saw	31	\\x01fddb18eb2491452d3866fddb18eb2491452d386601
187	16	2024-02-01 00:00:00+00	4047968129767905499	1	mirror	called	Saw	24	\\x01fddb18eb2491452d3809fddb18eb2491452d380901
188	17	2024-02-01 00:00:00+00	4047968129767905499	1	mirror	called	Saw	25	\\x01fddb18eb2491452d3835fddb18eb2491452d383501
189	18	2024-02-01 00:00:00+00	4047968129767905499	1	mirror	called	Saw	25	\\x01fddb18eb2491452d3860fddb18eb2491452d386001
190	14	2024-02-01 00:00:00+00	4047968129767905499	1	mirror	a	Saw	32	\\x01fddb18eb2491452d3811fddb18eb2491452d381101
191	13	2024-02-01 00:00:00+00	4047968129767905499	1	mirror	unlucky	Saw	32	\\x01fddb18eb2491452d383cfddb18eb2491452d383c01
192	13	2024-02-01 00:00:00+00	4047968129767905499	1	mirror	é0/	Saw	32	\\x01fddb18eb2491452d3867fddb18eb2491452d386701
193	15	2024-02-01 00:00:00+00	4047968129767905499	1	mirror	a	Saw	33	\\x01fddb18eb2491452d3812fddb18eb2491452d381201
194	14	2024-02-01 00:00:00+00	4047968129767905499	1	mirror	unlucky	Saw	33	\\x01fddb18eb2491452d383dfddb18eb2491452d383d01
195	14	2024-02-01 00:00:00+00	4047968129767905499	1	mirror	é0/	Saw	33	\\x01fddb18eb2491452d3868fddb18eb2491452d386801
196	19	2024-02-01 00:00:00+00	4047968129767905499	1	mirror	called	Saw	25	\\x01fddb18eb2491452d380afddb18eb2491452d380a01
197	20	2024-02-01 00:00:00+00	4047968129767905499	1	mirror	called	Saw	26	\\x01fddb18eb2491452d3836fddb18eb2491452d383601
198	21	2024-02-01 00:00:00+00	4047968129767905499	1	mirror	called	Saw	26	\\x01fddb18eb2491452d3861fddb18eb2491452d386101
199	16	2024-02-01 00:00:00+00	4047968129767905499	1	mirror	a	Saw	34	\\x01fddb18eb2491452d3813fddb18eb2491452d381301
200	15	2024-02-01 00:00:00+00	4047968129767905499	1	mirror	unlucky	Saw	34	\\x01fddb18eb2491452d383efddb18eb2491452d383e01
201	15	2024-02-01 00:00:00+00	4047968129767905499	1	mirror	é0/	Saw	34	\\x01fddb18eb2491452d3869fddb18eb2491452d386901
202	17	2024-02-01 00:00:00+00	4047968129767905499	1	mirror	a	Saw	35	\\x01fddb18eb2491452d3814fddb18eb2491452d381401
203	16	2024-02-01 00:00:00+00	4047968129767905499	1	mirror	unlucky	Saw	35	\\x01fddb18eb2491452d383ffddb18eb2491452d383f01
204	16	2024-02-01 00:00:00+00	4047968129767905499	1	mirror	é0/	Saw	35	\\x01fddb18eb2491452d386afddb18eb2491452d386a01
205	22	2024-02-01 00:00:00+00	4047968129767905499	1	mirror	called	Saw	26	\\x01fddb18eb2491452d380bfddb18eb2491452d380b01
206	23	2024-02-01 00:00:00+00	4047968129767905499	1	mirror	called	Saw	27	\\x01fddb18eb2491452d3837fddb18eb2491452d383701
207	24	2024-02-01 00:00:00+00	4047968129767905499	1	mirror	called	Saw	27	\\x01fddb18eb2491452d3862fddb18eb2491452d386201
208	18	2024-02-01 00:00:00+00	4047968129767905499	1	mirror	a	Saw	36	\\x01fddb18eb2491452d3815fddb18eb2491452d381501
209	17	2024-02-01 00:00:00+00	4047968129767905499	1	mirror	unlucky	Saw	36	\\x01fddb18eb2491452d3840fddb18eb2491452d384001
210	17	2024-02-01 00:00:00+00	4047968129767905499	1	mirror	é0/	Saw	36	\\x01fddb18eb2491452d386bfddb18eb2491452d386b01
211	19	2024-02-01 00:00:00+00	4047968129767905499	1	mirror	a	Saw	37	\\x01fddb18eb2491452d3816fddb18eb2491452d381601
212	18	2024-02-01 00:00:00+00	4047968129767905499	1	mirror	unlucky	Saw	37	\\x01fddb18eb2491452d3841fddb18eb2491452d384101
213	18	2024-02-01 00:00:00+00	4047968129767905499	1	mirror	é0/	Saw	37	\\x01fddb18eb2491452d386cfddb18eb2491452d386c01
214	20	2024-02-01 00:00:00+00	4047968129767905499	1	mirror	a	Saw	38	\\x01fddb18eb2491452d3817fddb18eb2491452d381701
215	25	2024-02-01 00:00:00+00	4047968129767905499	1	mirror	called	Saw	27	\\x01fddb18eb2491452d380cfddb18eb2491452d380c01
216	26	2024-02-01 00:00:00+00	4047968129767905499	1	mirror	called	Saw	28	\\x01fddb18eb2491452d3838fddb18eb2491452d383801
217	27	2024-02-01 00:00:00+00	4047968129767905499	1	mirror	called	Saw	28	\\x01fddb18eb2491452d3863fddb18eb2491452d386301
218	19	2024-02-01 00:00:00+00	4047968129767905499	1	mirror	unlucky	Saw	38	\\x01fddb18eb2491452d3842fddb18eb2491452d384201
219	19	2024-02-01 00:00:00+00	4047968129767905499	1	mirror	é0/	Saw	38	\\x01fddb18eb2491452d386dfddb18eb2491452d386d01
220	21	2024-02-01 00:00:00+00	4047968129767905499	1	mirror	a	Saw	39	\\x01fddb18eb2491452d3818fddb18eb2491452d381801
221	20	2024-02-01 00:00:00+00	4047968129767905499	1	mirror	unlucky	Saw	39	\\x01fddb18eb2491452d3843fddb18eb2491452d384301
222	20	2024-02-01 00:00:00+00	4047968129767905499	1	mirror	é0/	Saw	39	\\x01fddb18eb2491452d386efddb18eb2491452d386e01
223	22	2024-02-01 00:00:00+00	4047968129767905499	1	mirror	a	Saw	40	\\x01fddb18eb2491452d3819fddb18eb2491452d381901
224	28	2024-02-01 00:00:00+00	4047968129767905499	1	mirror	called	Saw	28	\\x01fddb18eb2491452d380dfddb18eb2491452d380d01
225	29	2024-02-01 00:00:00+00	4047968129767905499	1	mirror	called	Saw	29	\\x01fddb18eb2491452d3839fddb18eb2491452d383901
226	30	2024-02-01 00:00:00+00	4047968129767905499	1	mirror	called	Saw	29	\\x01fddb18eb2491452d3864fddb18eb2491452d386401
227	21	2024-02-01 00:00:00+00	4047968129767905499	1	mirror	unlucky	Saw	40	\\x01fddb18eb2491452d3844fddb18eb2491452d384401
228	21	2024-02-01 00:00:00+00	4047968129767905499	1	mirror	é0/	Saw	40	\\x01fddb18eb2491452d386ffddb18eb2491452d386f01
229	23	2024-02-01 00:00:00+00	4047968129767905499	1	mirror	a	Saw	41	\\x01fddb18eb2491452d381afddb18eb2491452d381a01
230	22	2024-02-01 00:00:00+00	4047968129767905499	1	mirror	unlucky	Saw	41	\\x01fddb18eb2491452d3845fddb18eb2491452d384501
231	22	2024-02-01 00:00:00+00	4047968129767905499	1	mirror	é0/	Saw	41	\\x01fddb18eb2491452d3870fddb18eb2491452d387001
232	24	2024-02-01 00:00:00+00	4047968129767905499	1	mirror	a	Saw	42	\\x01fddb18eb2491452d381bfddb18eb2491452d381b01
233	23	2024-02-01 00:00:00+00	4047968129767905499	1	mirror	unlucky	Saw	42	\\x01fddb18eb2491452d3846fddb18eb2491452d384601
234	23	2024-02-01 00:00:00+00	4047968129767905499	1	mirror	é0/	Saw	42	\\x01fddb18eb2491452d3871fddb18eb2491452d387101
235	31	2024-02-01 00:00:00+00	4047968129767905499	1	mirror	called	Saw	29	\\x01fddb18eb2491452d380efddb18eb2491452d380e01
236	32	2024-02-01 00:00:00+00	4047968129767905499	1	mirror	called	Saw	30	\\x01fddb18eb2491452d383afddb18eb2491452d383a01
237	33	2024-02-01 00:00:00+00	4047968129767905499	1	mirror	called	Saw	30	\\x01fddb18eb2491452d3865fddb18eb2491452d386501
238	25	2024-02-01 00:00:00+00	4047968129767905499	1	mirror	a	Saw	43	\\x01fddb18eb2491452d381cfddb18eb2491452d381c01
239	24	2024-02-01 00:00:00+00	4047968129767905499	1	mirror	unlucky	Saw	43	\\x01fddb18eb2491452d3847fddb18eb2491452d384701
240	24	2024-02-01 00:00:00+00	4047968129767905499	1	mirror	é0/	Saw	43	\\x01fddb18eb2491452d3872fddb18eb2491452d387201
241	26	2024-02-01 00:00:00+00	4047968129767905499	1	mirror	a	Saw	44	\\x01fddb18eb2491452d381dfddb18eb2491452d381d01
242	25	2024-02-01 00:00:00+00	4047968129767905499	1	mirror	unlucky	Saw	44	\\x01fddb18eb2491452d3848fddb18eb2491452d384801
243	25	2024-02-01 00:00:00+00	4047968129767905499	1	mirror	é0/	Saw	44	\\x01fddb18eb2491452d3873fddb18eb2491452d387301
244	34	2024-02-01 00:00:00+00	4047968129767905499	1	mirror	called	Saw	30	\\x01fddb18eb2491452d380ffddb18eb2491452d380f01
245	35	2024-02-01 00:00:00+00	4047968129767905499	1	mirror	called	Saw	31	\\x01fddb18eb2491452d383bfddb18eb2491452d383b01
246	36	2024-02-01 00:00:00+00	4047968129767905499	1	mirror	called	Saw	31	\\x01fddb18eb2491452d3866fddb18eb2491452d386601
247	27	2024-02-01 00:00:00+00	4047968129767905499	1	mirror	a	Saw	45	\\x01fddb18eb2491452d381efddb18eb2491452d381e01
248	26	2024-02-01 00:00:00+00	4047968129767905499	1	mirror	unlucky	Saw	45	\\x01fddb18eb2491452d3849fddb18eb2491452d384901
249	26	2024-02-01 00:00:00+00	4047968129767905499	1	mirror	é0/	Saw	45	\\x01fddb18eb2491452d3874fddb18eb2491452d387401
250	28	2024-02-01 00:00:00+00	4047968129767905499	1	mirror	a	Saw	46	\\x01fddb18eb2491452d381ffddb18eb2491452d381f01
251	27	2024-02-01 00:00:00+00	4047968129767905499	1	mirror	unlucky	Saw	46	\\x01fddb18eb2491452d384afddb18eb2491452d384a01
252	27	2024-02-01 00:00:00+00	4047968129767905499	1	mirror	é0/	Saw	46	\\x01fddb18eb2491452d3875fddb18eb2491452d387501
253	29	2024-02-01 00:00:00+00	4047968129767905499	1	mirror	a	Saw	47	\\x01fddb18eb2491452d3820fddb18eb2491452d382001
254	37	2024-02-01 00:00:00+00	4047968129767905499	1	mirror	called	Saw	31	\\x01fddb18eb2491452d3810fddb18eb2491452d381001
255	38	2024-02-01 00:00:00+00	4047968129767905499	1	mirror	called	Saw	32	\\x01fddb18eb2491452d383cfddb18eb2491452d383c01
256	39	2024-02-01 00:00:00+00	4047968129767905499	1	mirror	called	Saw	32	\\x01fddb18eb2491452d3867fddb18eb2491452d386701
257	28	2024-02-01 00:00:00+00	4047968129767905499	1	mirror	unlucky	Saw	47	\\x01fddb18eb2491452d384bfddb18eb2491452d384b01
258	28	2024-02-01 00:00:00+00	4047968129767905499	1	mirror	é0/	Saw	47	\\x01fddb18eb2491452d3876fddb18eb2491452d387601
259	30	2024-02-01 00:00:00+00	4047968129767905499	1	mirror	a	Saw	48	\\x01fddb18eb2491452d3821fddb18eb2491452d382101
260	29	2024-02-01 00:00:00+00	4047968129767905499	1	mirror	unlucky	Saw	48	\\x01fddb18eb2491452d384cfddb18eb2491452d384c01
261	29	2024-02-01 00:00:00+00	4047968129767905499	1	mirror	é0/	Saw	48	\\x01fddb18eb2491452d3877fddb18eb2491452d387701
262	31	2024-02-01 00:00:00+00	4047968129767905499	1	mirror	a	Saw	49	\\x01fddb18eb2491452d3822fddb18eb2491452d382201
263	30	2024-02-01 00:00:00+00	4047968129767905499	1	mirror	unlucky	Saw	49	\\x01fddb18eb2491452d384dfddb18eb2491452d384d01
264	30	2024-02-01 00:00:00+00	4047968129767905499	1	mirror	é0/	Saw	49	\\x01fddb18eb2491452d3878fddb18eb2491452d387801
265	40	2024-02-01 00:00:00+00	4047968129767905499	1	mirror	called	Saw	32	\\x01fddb18eb2491452d3811fddb18eb2491452d381101
266	41	2024-02-01 00:00:00+00	4047968129767905499	1	mirror	called	Saw	33	\\x01fddb18eb2491452d383dfddb18eb2491452d383d01
267	42	2024-02-01 00:00:00+00	4047968129767905499	1	mirror	called	Saw	33	\\x01fddb18eb2491452d3868fddb18eb2491452d386801
268	32	2024-02-01 00:00:00+00	4047968129767905499	1	mirror	a	Saw	50	\\x01fddb18eb2491452d3823fddb18eb2491452d382301
269	31	2024-02-01 00:00:00+00	4047968129767905499	1	mirror	unlucky	Saw	50	\\x01fddb18eb2491452d384efddb18eb2491452d384e01
270	31	2024-02-01 00:00:00+00	4047968129767905499	1	mirror	é0/	Saw	50	\\x01fddb18eb2491452d3879fddb18eb2491452d387901
271	33	2024-02-01 00:00:00+00	4047968129767905499	1	mirror	a	Saw	51	\\x01fddb18eb2491452d3824fddb18eb2491452d382401
272	32	2024-02-01 00:00:00+00	4047968129767905499	1	mirror	unlucky	Saw	51	\\x01fddb18eb2491452d384ffddb18eb2491452d384f01
273	32	2024-02-01 00:00:00+00	4047968129767905499	1	mirror	é0/	Saw	51	\\x01fddb18eb2491452d387afddb18eb2491452d387a01
274	43	2024-02-01 00:00:00+00	4047968129767905499	1	mirror	called	Saw	33	\\x01fddb18eb2491452d3812fddb18eb2491452d381201
275	44	2024-02-01 00:00:00+00	4047968129767905499	1	mirror	called	Saw	34	\\x01fddb18eb2491452d383efddb18eb2491452d383e01
276	45	2024-02-01 00:00:00+00	4047968129767905499	1	mirror	called	Saw	34	\\x01fddb18eb2491452d3869fddb18eb2491452d386901
277	34	2024-02-01 00:00:00+00	4047968129767905499	1	mirror	a	Saw	52	\\x01fddb18eb2491452d3825fddb18eb2491452d382501
278	33	2024-02-01 00:00:00+00	4047968129767905499	1	mirror	unlucky	Saw	52	\\x01fddb18eb2491452d3850fddb18eb2491452d385001
279	33	2024-02-01 00:00:00+00	4047968129767905499	1	mirror	é0/	Saw	52	\\x01fddb18eb2491452d387bfddb18eb2491452d387b01
280	35	2024-02-01 00:00:00+00	4047968129767905499	1	mirror	a	Saw	53	\\x01fddb18eb2491452d3826fddb18eb2491452d382601
281	34	2024-02-01 00:00:00+00	4047968129767905499	1	mirror	unlucky	Saw	53	\\x01fddb18eb2491452d3851fddb18eb2491452d385101
282	34	2024-02-01 00:00:00+00	4047968129767905499	1	mirror	é0/	Saw	53	\\x01fddb18eb2491452d387cfddb18eb2491452d387c01
283	46	2024-02-01 00:00:00+00	4047968129767905499	1	mirror	called	Saw	34	\\x01fddb18eb2491452d3813fddb18eb2491452d381301
284	47	2024-02-01 00:00:00+00	4047968129767905499	1	mirror	called	Saw	35	\\x01fddb18eb2491452d383ffddb18eb2491452d383f01
285	48	2024-02-01 00:00:00+00	4047968129767905499	1	mirror	called	Saw	35	\\x01fddb18eb2491452d386afddb18eb2491452d386a01
286	36	2024-02-01 00:00:00+00	4047968129767905499	1	mirror	a	Saw	54	\\x01fddb18eb2491452d3827fddb18eb2491452d382701
287	35	2024-02-01 00:00:00+00	4047968129767905499	1	mirror	unlucky	Saw	54	\\x01fddb18eb2491452d3852fddb18eb2491452d385201
288	35	2024-02-01 00:00:00+00	4047968129767905499	1	mirror	é0/	Saw	54	\\x01fddb18eb2491452d387dfddb18eb2491452d387d01
289	37	2024-02-01 00:00:00+00	4047968129767905499	1	mirror	a	Saw	55	\\x01fddb18eb2491452d3828fddb18eb2491452d382801
290	36	2024-02-01 00:00:00+00	4047968129767905499	1	mirror	unlucky	Saw	55	\\x01fddb18eb2491452d3853fddb18eb2491452d385301
291	36	2024-02-01 00:00:00+00	4047968129767905499	1	mirror	é0/	Saw	55	\\x01fddb18eb2491452d387efddb18eb2491452d387e01
292	49	2024-02-01 00:00:00+00	4047968129767905499	1	mirror	called	Saw	35	\\x01fddb18eb2491452d3814fddb18eb2491452d381401
293	50	2024-02-01 00:00:00+00	4047968129767905499	1	mirror	called	Saw	36	\\x01fddb18eb2491452d3840fddb18eb2491452d384001
294	51	2024-02-01 00:00:00+00	4047968129767905499	1	mirror	called	Saw	36	\\x01fddb18eb2491452d386bfddb18eb2491452d386b01
295	38	2024-02-01 00:00:00+00	4047968129767905499	1	mirror	a	Saw	56	\\x01fddb18eb2491452d3829fddb18eb2491452d382901
296	37	2024-02-01 00:00:00+00	4047968129767905499	1	mirror	unlucky	Saw	56	\\x01fddb18eb2491452d3854fddb18eb2491452d385401
297	37	2024-02-01 00:00:00+00	4047968129767905499	1	mirror	é0/	Saw	56	\\x01fddb18eb2491452d387ffddb18eb2491452d387f01
298	39	2024-02-01 00:00:00+00	4047968129767905499	1	mirror	a	Saw	57	\\x01fddb18eb2491452d382afddb18eb2491452d382a01
299	38	2024-02-01 00:00:00+00	4047968129767905499	1	mirror	unlucky	Saw	57	\\x01fddb18eb2491452d3855fddb18eb2491452d385501
300	38	2024-02-01 00:00:00+00	4047968129767905499	1	mirror	é0/	Saw	57	\\x01fddb18eb2491452d3880fddb18eb2491452d388001
301	52	2024-02-01 00:00:00+00	4047968129767905499	1	mirror	called	Saw	36	\\x01fddb18eb2491452d3815fddb18eb2491452d381501
302	53	2024-02-01 00:00:00+00	4047968129767905499	1	mirror	called	Saw	37	\\x01fddb18eb2491452d3841fddb18eb2491452d384101
303	54	2024-02-01 00:00:00+00	4047968129767905499	1	mirror	called	Saw	37	\\x01fddb18eb2491452d386cfddb18eb2491452d386c01
304	40	2024-02-01 00:00:00+00	4047968129767905499	1	mirror	a	Saw	58	\\x01fddb18eb2491452d382bfddb18eb2491452d382b01
305	39	2024-02-01 00:00:00+00	4047968129767905499	1	mirror	unlucky	Saw	58	\\x01fddb18eb2491452d3856fddb18eb2491452d385601
306	39	2024-02-01 00:00:00+00	4047968129767905499	1	mirror	é0/	Saw	58	\\x01fddb18eb2491452d3881fddb18eb2491452d388101
307	41	2024-02-01 00:00:00+00	4047968129767905499	1	mirror	a	Saw	59	\\x01fddb18eb2491452d382cfddb18eb2491452d382c01
308	40	2024-02-01 00:00:00+00	4047968129767905499	1	mirror	unlucky	Saw	59	\\x01fddb18eb2491452d3857fddb18eb2491452d385701
309	40	2024-02-01 00:00:00+00	4047968129767905499	1	mirror	é0/	Saw	59	\\x01fddb18eb2491452d3882fddb18eb2491452d388201
310	55	2024-02-01 00:00:00+00	4047968129767905499	1	mirror	called	Saw	37	\\x01fddb18eb2491452d3816fddb18eb2491452d381601
311	56	2024-02-01 00:00:00+00	4047968129767905499	1	mirror	called	Saw	38	\\x01fddb18eb2491452d3842fddb18eb2491452d384201
312	57	2024-02-01 00:00:00+00	4047968129767905499	1	mirror	called	Saw	38	\\x01fddb18eb2491452d386dfddb18eb2491452d386d01
313	42	2024-02-01 00:00:00+00	4047968129767905499	1	mirror	a	Saw	7	\\x01fddb18eb2491452d382ffddb18eb2491452d382f01
314	41	2024-02-01 00:00:00+00	4047968129767905499	1	mirror	unlucky	Saw	7	\\x01fddb18eb2491452d385afddb18eb2491452d385a01
315	41	2024-02-01 00:00:00+00	4047968129767905499	1	mirror	é0/	Saw	7	\\x01fddb18eb2491452d3885fddb18eb2491452d388501
316	42	2024-02-01 00:00:00+00	4047968129767905499	1	mirror	unlucky	Saw	13	\\x01fddb18eb2491452d388afddb18eb2491452d388a01
317	43	2024-02-01 00:00:00+00	4047968129767905499	1	mirror	unlucky	Saw	14	\\x01fddb18eb2491452d388bfddb18eb2491452d388b01
318	58	2024-02-01 00:00:00+00	4047968129767905499	1	mirror	called	Saw	38	\\x01fddb18eb2491452d3817fddb18eb2491452d381701
319	59	2024-02-01 00:00:00+00	4047968129767905499	1	mirror	called	Saw	39	\\x01fddb18eb2491452d3843fddb18eb2491452d384301
320	60	2024-02-01 00:00:00+00	4047968129767905499	1	mirror	called	Saw	39	\\x01fddb18eb2491452d386efddb18eb2491452d386e01
321	61	2024-02-01 00:00:00+00	4047968129767905499	1	mirror	called	Saw	39	\\x01fddb18eb2491452d3818fddb18eb2491452d381801
322	62	2024-02-01 00:00:00+00	4047968129767905499	1	mirror	called	Saw	40	\\x01fddb18eb2491452d3844fddb18eb2491452d384401
323	63	2024-02-01 00:00:00+00	4047968129767905499	1	mirror	called	Saw	40	\\x01fddb18eb2491452d386ffddb18eb2491452d386f01
324	64	2024-02-01 00:00:00+00	4047968129767905499	1	mirror	called	Saw	40	\\x01fddb18eb2491452d3819fddb18eb2491452d381901
325	65	2024-02-01 00:00:00+00	4047968129767905499	1	mirror	called	Saw	41	\\x01fddb18eb2491452d3845fddb18eb2491452d384501
326	66	2024-02-01 00:00:00+00	4047968129767905499	1	mirror	called	Saw	41	\\x01fddb18eb2491452d3870fddb18eb2491452d387001
327	67	2024-02-01 00:00:00+00	4047968129767905499	1	mirror	called	Saw	41	\\x01fddb18eb2491452d381afddb18eb2491452d381a01
328	68	2024-02-01 00:00:00+00	4047968129767905499	1	mirror	called	Saw	42	\\x01fddb18eb2491452d3846fddb18eb2491452d384601
329	69	2024-02-01 00:00:00+00	4047968129767905499	1	mirror	called	Saw	42	\\x01fddb18eb2491452d3871fddb18eb2491452d387101
330	70	2024-02-01 00:00:00+00	4047968129767905499	1	mirror	called	Saw	42	\\x01fddb18eb2491452d381bfddb18eb2491452d381b01
331	71	2024-02-01 00:00:00+00	4047968129767905499	1	mirror	called	Saw	43	\\x01fddb18eb2491452d3847fddb18eb2491452d384701
332	72	2024-02-01 00:00:00+00	4047968129767905499	1	mirror	called	Saw	43	\\x01fddb18eb2491452d3872fddb18eb2491452d387201
333	73	2024-02-01 00:00:00+00	4047968129767905499	1	mirror	called	Saw	43	\\x01fddb18eb2491452d381cfddb18eb2491452d381c01
334	74	2024-02-01 00:00:00+00	4047968129767905499	1	mirror	called	Saw	44	\\x01fddb18eb2491452d3848fddb18eb2491452d384801
335	75	2024-02-01 00:00:00+00	4047968129767905499	1	mirror	called	Saw	44	\\x01fddb18eb2491452d3873fddb18eb2491452d387301
336	76	2024-02-01 00:00:00+00	4047968129767905499	1	mirror	called	Saw	44	\\x01fddb18eb2491452d381dfddb18eb2491452d381d01
337	77	2024-02-01 00:00:00+00	4047968129767905499	1	mirror	called	Saw	45	\\x01fddb18eb2491452d3849fddb18eb2491452d384901
338	78	2024-02-01 00:00:00+00	4047968129767905499	1	mirror	called	Saw	45	\\x01fddb18eb2491452d3874fddb18eb2491452d387401
339	79	2024-02-01 00:00:00+00	4047968129767905499	1	mirror	called	Saw	45	\\x01fddb18eb2491452d381efddb18eb2491452d381e01
340	80	2024-02-01 00:00:00+00	4047968129767905499	1	mirror	called	Saw	46	\\x01fddb18eb2491452d384afddb18eb2491452d384a01
341	81	2024-02-01 00:00:00+00	4047968129767905499	1	mirror	called	Saw	46	\\x01fddb18eb2491452d3875fddb18eb2491452d387501
342	82	2024-02-01 00:00:00+00	4047968129767905499	1	mirror	called	Saw	46	\\x01fddb18eb2491452d381ffddb18eb2491452d381f01
343	83	2024-02-01 00:00:00+00	4047968129767905499	1	mirror	called	Saw	47	\\x01fddb18eb2491452d384bfddb18eb2491452d384b01
344	84	2024-02-01 00:00:00+00	4047968129767905499	1	mirror	called	Saw	47	\\x01fddb18eb2491452d3876fddb18eb2491452d387601
345	85	2024-02-01 00:00:00+00	4047968129767905499	1	mirror	called	Saw	47	\\x01fddb18eb2491452d3820fddb18eb2491452d382001
346	86	2024-02-01 00:00:00+00	4047968129767905499	1	mirror	called	Saw	48	\\x01fddb18eb2491452d384cfddb18eb2491452d384c01
347	87	2024-02-01 00:00:00+00	4047968129767905499	1	mirror	called	Saw	48	\\x01fddb18eb2491452d3877fddb18eb2491452d387701
348	88	2024-02-01 00:00:00+00	4047968129767905499	1	mirror	called	Saw	48	\\x01fddb18eb2491452d3821fddb18eb2491452d382101
349	89	2024-02-01 00:00:00+00	4047968129767905499	1	mirror	called	Saw	49	\\x01fddb18eb2491452d384dfddb18eb2491452d384d01
350	90	2024-02-01 00:00:00+00	4047968129767905499	1	mirror	called	Saw	49	\\x01fddb18eb2491452d3878fddb18eb2491452d387801
351	91	2024-02-01 00:00:00+00	4047968129767905499	1	mirror	called	Saw	49	\\x01fddb18eb2491452d3822fddb18eb2491452d382201
352	92	2024-02-01 00:00:00+00	4047968129767905499	1	mirror	called	Saw	50	\\x01fddb18eb2491452d384efddb18eb2491452d384e01
353	93	2024-02-01 00:00:00+00	4047968129767905499	1	mirror	called	Saw	50	\\x01fddb18eb2491452d3879fddb18eb2491452d387901
354	94	2024-02-01 00:00:00+00	4047968129767905499	1	mirror	called	Saw	50	\\x01fddb18eb2491452d3823fddb18eb2491452d382301
355	95	2024-02-01 00:00:00+00	4047968129767905499	1	mirror	called	Saw	51	\\x01fddb18eb2491452d384ffddb18eb2491452d384f01
356	96	2024-02-01 00:00:00+00	4047968129767905499	1	mirror	called	Saw	51	\\x01fddb18eb2491452d387afddb18eb2491452d387a01
357	97	2024-02-01 00:00:00+00	4047968129767905499	1	mirror	called	Saw	52	\\x01fddb18eb2491452d3850fddb18eb2491452d385001
358	98	2024-02-01 00:00:00+00	4047968129767905499	1	mirror	called	Saw	51	\\x01fddb18eb2491452d3824fddb18eb2491452d382401
359	99	2024-02-01 00:00:00+00	4047968129767905499	1	mirror	called	Saw	52	\\x01fddb18eb2491452d387bfddb18eb2491452d387b01
360	100	2024-02-01 00:00:00+00	4047968129767905499	1	mirror	called	Saw	53	\\x01fddb18eb2491452d3851fddb18eb2491452d385101
361	101	2024-02-01 00:00:00+00	4047968129767905499	1	mirror	called	Saw	52	\\x01fddb18eb2491452d3825fddb18eb2491452d382501
362	102	2024-02-01 00:00:00+00	4047968129767905499	1	mirror	called	Saw	53	\\x01fddb18eb2491452d387cfddb18eb2491452d387c01
363	103	2024-02-01 00:00:00+00	4047968129767905499	1	mirror	called	Saw	54	\\x01fddb18eb2491452d3852fddb18eb2491452d385201
364	104	2024-02-01 00:00:00+00	4047968129767905499	1	mirror	called	Saw	53	\\x01fddb18eb2491452d3826fddb18eb2491452d382601
365	105	2024-02-01 00:00:00+00	4047968129767905499	1	mirror	called	Saw	54	\\x01fddb18eb2491452d387dfddb18eb2491452d387d01
366	106	2024-02-01 00:00:00+00	4047968129767905499	1	mirror	called	Saw	55	\\x01fddb18eb2491452d3853fddb18eb2491452d385301
367	107	2024-02-01 00:00:00+00	4047968129767905499	1	mirror	called	Saw	54	\\x01fddb18eb2491452d3827fddb18eb2491452d382701
368	108	2024-02-01 00:00:00+00	4047968129767905499	1	mirror	called	Saw	55	\\x01fddb18eb2491452d387efddb18eb2491452d387e01
369	109	2024-02-01 00:00:00+00	4047968129767905499	1	mirror	called	Saw	56	\\x01fddb18eb2491452d3854fddb18eb2491452d385401
370	110	2024-02-01 00:00:00+00	4047968129767905499	1	mirror	called	Saw	55	\\x01fddb18eb2491452d3828fddb18eb2491452d382801
371	111	2024-02-01 00:00:00+00	4047968129767905499	1	mirror	called	Saw	57	\\x01fddb18eb2491452d3855fddb18eb2491452d385501
372	112	2024-02-01 00:00:00+00	4047968129767905499	1	mirror	called	Saw	56	\\x01fddb18eb2491452d387ffddb18eb2491452d387f01
373	113	2024-02-01 00:00:00+00	4047968129767905499	1	mirror	called	Saw	56	\\x01fddb18eb2491452d3829fddb18eb2491452d382901
374	114	2024-02-01 00:00:00+00	4047968129767905499	1	mirror	called	Saw	58	\\x01fddb18eb2491452d3856fddb18eb2491452d385601
375	115	2024-02-01 00:00:00+00	4047968129767905499	1	mirror	called	Saw	57	\\x01fddb18eb2491452d3880fddb18eb2491452d388001
376	116	2024-02-01 00:00:00+00	4047968129767905499	1	mirror	called	Saw	57	\\x01fddb18eb2491452d382afddb18eb2491452d382a01
377	117	2024-02-01 00:00:00+00	4047968129767905499	1	mirror	called	Saw	59	\\x01fddb18eb2491452d3857fddb18eb2491452d385701
378	118	2024-02-01 00:00:00+00	4047968129767905499	1	mirror	called	Saw	58	\\x01fddb18eb2491452d3881fddb18eb2491452d388101
379	119	2024-02-01 00:00:00+00	4047968129767905499	1	mirror	called	Saw	58	\\x01fddb18eb2491452d382bfddb18eb2491452d382b01
380	120	2024-02-01 00:00:00+00	4047968129767905499	1	mirror	called	Saw	59	\\x01fddb18eb2491452d3882fddb18eb2491452d388201
381	121	2024-02-01 00:00:00+00	4047968129767905499	1	mirror	called	Saw	59	\\x01fddb18eb2491452d382cfddb18eb2491452d382c01
382	122	2024-02-01 00:00:00+00	4047968129767905499	1	mirror	called	Saw	7	\\x01fddb18eb2491452d385afddb18eb2491452d385a01
383	123	2024-02-01 00:00:00+00	4047968129767905499	1	mirror	called	Saw	7	\\x01fddb18eb2491452d3885fddb18eb2491452d388501
384	124	2024-02-01 00:00:00+00	4047968129767905499	1	mirror	called	Saw	7	\\x01fddb18eb2491452d382ffddb18eb2491452d382f01
385	1	2024-02-01 00:00:00+00	4047968129767905499	1	counter	ticks	Added	1	\N
386	1	2024-02-01 00:00:00+00	4047968129767905499	1	mirror	ticks	Saw	1	\\x01fddb18eb2491452d38fb8101fddb18eb2491452d38fb810101
387	125	2024-02-01 00:00:00+00	4047968129767905499	1	mirror	called	Saw	1	\\x01fddb18eb2491452d38fb8101fddb18eb2491452d38fb810101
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
\\xcbedcd0d945d46458c78314ce6f995ce	1
\\x87c37dcf591f2f0a8b5f6985575aed4c	1
\\x6fc99288bd6858d96d42efc3b459a59f	1
\\x115737702a02b27aa2edf7d7c01d2bae	1
\\x8af18d17f8b1bad71d0f981aed24de17	1
\\xa153e99e57c216cb4cf9833e240d51a2	1
\\x8566daf02f7f7e80ab7decf3f58c34ed	1
\\xe81c816cf6480157f6abf4528b0e8249	1
\\x89d4e1d54a55ad9927aae7f8d43f9fe0	1
\\x8afddb3fa5a188f4f103704f9c5860e7	1
\\x1dfa4ccb3d28db2d33f5b3600b365102	1
\\xf6b30d54ca28433e9d39a1107d2e0ee0	1
\\x98cbc4749c1e8ff9141ba37df8471b84	1
\\xd47b9628527a15e75a84b9d035bf39c3	1
\\x0830dfcf2a66752aed04a619fe23030a	1
\\x58e89f9028e8d7c05b5563954b0a0f23	1
\\x8d7e025b627c9b6f98c55062f2baaba8	1
\\x1f704201bc65b2ac07a1ebbe1ac6decb	1
\\x4889d00a7ff06e4af7493d15dd0daf23	1
\\x1093a3ad6914ad9b81758dd95c22fac9	1
\\x0915f2228f84668147b03a115ec58048	1
\\x234b952dd4e2521cbce2710388f1b6c9	1
\\x727b0a2374d502b6a98d1445f11cad23	1
\\xbd3ef864e473579a41440bc41c05bf85	1
\\x669b3bb8925566a99dc108649a35f48f	1
\\xeb9ed80ed311fc32657c2e77eb615ba8	1
\\x30edd90720e99799f69eb7d6495de44a	1
\\xea6f74fd46f00f4bed86978cc5d7b5b4	1
\\xefba34a08a4a1ec0608a47a51ea5ad0b	1
\\x02b6eef4f71c2cfbf1a9f6a90baad10d	1
\\x61588f2b97cce32a340539958d693c06	1
\\xd4cd94aa6851fdde935a7e1b2d36716c	1
\\xd3dfa66d907934eaebe66520fe2f8d00	1
\\x506c7c1676179e6cfabc50eb3d2398d5	1
\\x9ed073d045daa3b90f281bdca90ff648	1
\\x72d52b096a488d7fcb85dc2dbee1285a	1
\\x4c35e6807738211a5ba0f9fb2c12f056	1
\\x0b18e0e116b3e7e9870cf3663e1574dd	1
\\xc8ab8d3a975a9e66f0d44d4bc5788c70	1
\\x3911b7821997a4966c7767bbe316a40a	1
\\xe66b1b036018c0a014dd7d172780372b	1
\\x461d8aea6b3cd6da5bf6fb444157d935	1
\\x834210bf46cf3a1208f3e1df21c7cec0	1
\\x529a78648bf351353cc0c5899aedba02	1
\\xf09f1aea370039bbb7d6432ce331ac18	1
\\x74332d6a807cd50868df1ab62eb69e4a	1
\\x1db0d0d93d58409caadbeccf345ebf02	1
\\x696879d77d7e2176be5ddc463d696227	1
\\xfaa136b3dec3a3aac9235b456115c00a	1
\\x3384e14f991e595c88d5c3764f80df13	1
\\xa7b00206e8ea0e40e5762e45aa9abe0c	1
\\x296bb8c751f2962eae47c9d377e47951	1
\\x1d42787331768e4506deed528bdce112	1
\\x0c508f080ba6fbbba2d12d761b129a6e	1
\\x12aa155288cae60d75090dfac830820b	1
\\x0a8c79e8ea0f5c2ae79b581ef908358a	1
\\x63c718e0cfff808b182b94ba844d3aee	1
\\x28536917ffb18db31e219a0884130eba	1
\\x3400bd5f32650284b14176787f42d3bb	1
\\x9f68e7ea8ba62f4771b5aa7046f8207c	1
\\x3038212fd3e10455c45b2b7a46501e9b	1
\\x329fdfbfd9d5cb383a37b40fd13d56c9	1
\\xa4efa4c569a886f40e33756da31e815a	1
\\x32ef4245564878bd464776482fd2bb75	1
\\x8e9f8f3a9d08c95e4bcce46df59ebcdf	1
\\x456f1f27bac2e75b0651f0c876dd633a	1
\\x667cb285c956144244e844877057121b	1
\\xb3812af9a1e205f99576bce07fc06412	1
\\xc91922c587d2aa0e3249da7e809fecb3	1
\\x4b6b1a7298542267d71500a1637dbe0d	1
\\x03b838120a336f9c77f6e45e15b8f7e5	1
\\xed77366d5217a43cb9b6a9c1c12b1b7a	1
\\xb6709485fd98717af4f6e6b363db7220	1
\\x58021d64140e11a4db482104d61fd687	1
\\x8dabc88803b58dd1f6dea40913cafdfe	1
\\xeec34931b2ec16a35a6066a0e0af0912	1
\\x71b50adeaa1f716e568c7c4b6a531233	1
\\x3f78b44cdc4cdd5136f57f12c70856ed	1
\\x998665400ca7aeea2ceff500c7a742f7	1
\\x49ebc269cc68a09ff0c282481c166a43	1
\\x7e6f005641c6b7cf16ff1d1610454f55	1
\\x4111ecc0d170805a1fe8bbb60cabea25	1
\\xd781f91fe96818342e0d084091221461	1
\\x8f567d3fad971479f42f3aa7fbf6c0b0	1
\\xf99cb5694aa5c656454a9a2f55ab3495	1
\\xe9af6581edc7532447029e33a9f5b777	1
\\xa04d895c457f1bcd4e07bf07cd30a5bb	1
\\xa4cccae7b1f9e41ceb71c1c2bd782006	1
\\xf4eb9503b7abe11da708a935356e3b3c	1
\\x20386485adaa9606cd4a0e24c6c26ec3	1
\\xc70f03a75315a14d3bf8faeb22b1d6e9	1
\\xee5943e76d62ca054e1359508cbf2389	1
\\xdf5e49c46d034eeb291273e3f4b3a54f	1
\\x201bd1ae1f1b54870dd29d70f06315d8	1
\\x869716bc5d9b56dd77a65bc2e0cb30ea	1
\\x04cc8c3039cdd58e6bce5cc7186ef801	1
\\x1fec14f2b842b43c129fe4e858c88d0d	1
\\x96479efac2adc055a2312a6487ef1e1d	1
\\x300957b375050be1ae12255e4e6e4612	1
\\x6f0f5c6a91f5b63eff5352e6661fe960	1
\\xd41557657b473106781d81defb26e76f	1
\\x33435259e2b49fb4627f2c83bca77f21	1
\\xdbd036a5291905c526a91aa257845361	1
\\xcdedf19a5a141567a282a162da198d74	1
\\xe898e54d257335772a8ddec7770b5c7d	1
\\x17d99187585e5bf39b6e5a891a710bb8	1
\\xb1a26e980211226e9ff3ea95e30236eb	1
\\x002480c9ed0e3ef75278c0a1bc0eb582	1
\\x3f16c7e0e485def7504222686721b5a8	1
\\x2325e2aca3756be60bc8a15e81bfe0dc	1
\\xb2b652e6cd830eae27bf7969f607731c	1
\\xce1ddf7235e0880c6d126c9266c6be85	1
\\xab4a4e53f23eaa44452ef8bbe0bbc4fc	1
\\x2ce2d7c06411d0774660953d06665f6b	1
\\x9d63dcb8800b3fd94b865c98214edd5b	1
\\x457fa0b28787fdaaba2d8cc682aa4eac	1
\\xaf0268f56e24f5fd8e1773448a929948	1
\\x068a96d8ede0d45c310979b87772160e	1
\\x61294744c516e835b65bcf12575ef8e2	1
\\x33e95cef96921de090cdfb8465abc083	1
\\x7280174bbaa8361d61a2a1afd234c3dc	1
\\xa1008952f4a4679d8b32ff028a3bcd73	1
\\x482ea0d1b987074f75af2c5455999324	1
\\x1f05dc5a8d123c2c7950c54254371292	1
\\x896c07947ad6a46084cfbab1b0391bd8	1
\\x97e656d05f6153ef6bd9bf71a2c1be31	1
\\x548820a6f4ca84f2dd2fa0280ba9a10f	1
\\x9657be619624324136a5a4dd491909cd	1
\\x50c3986c559ee9b7311fcd3e3eb04c22	1
\\x6ba023d34515789b4ebb5a8d541f654a	1
\\x5e7eef320bcef802d08c572d953ab51e	1
\\x521065874faf8db6cef0ee89184aa8c2	1
\\xec42ee798d373041c63a8676b39c58de	1
\\x021e2e0eca1e32cc7e6a459e3119e05b	1
\\xe54ee89a513b1bf94da89213aa5ab603	1
\\x0ea7699021a9f603e95076696ef309a5	1
\\x9fd2d2c4e4798b2f7e080c656e058bca	1
\\x84b211396e49000325f9a7ca1ecf146b	1
\\xcaf454648b9354010c7fb7c968ebdbf2	1
\\x685d5292eb6ce1f112da6b84dd10f662	1
\\xc849895cceba85e4fcbfd0d69cfb9da2	1
\\x31a3803891d1e623b9d64079176de8c8	1
\\x333c1374744bcbe469f631c16d298812	1
\\x575051c70a0c8c802a2fae70a6c69eca	1
\\x2229bfa6d2ed1a4f9cde49eaeca60db8	1
\\x44040f7bcc24f1d1cf7c50a5588b4d82	1
\\xd8a0b72ad0decdd372ec9bd060f01276	1
\\x8c5afda351e34b55f807b31936220f4a	1
\\x14bef265c683a997f02465439337774a	1
\\x04416f918ebc0bdf97288660d68d63e2	1
\\xe93ef9f9f08cf3f4e27f6bcd6ed889fd	1
\\x45c99c354c99de8bd2ee5248369dacbf	1
\\x9e08dc06b2d35bd4b6b26f4631cebb03	1
\\x9eac64c143ea25253f3c5a0354939c3f	1
\\x54d752e80cd6a817d6350b0609daa923	1
\\x2e7389e5003d87c78a4937f67477daf9	1
\\x2b42f55a560511817588bf8bfe55f41b	1
\\xc48dbc2c11e7bc551d8cba61636584b9	1
\\xc60298e143de2d8028644bbafe617d98	1
\\x9210d3704ade4a7ea57f22995051e5c2	1
\\x1daec4e8ab5ef3383ff525a70c7afd17	1
\\x978718df5fd4a5e73c3944f85bf4d28e	1
\\xde763775de67375780a692bb88d79835	1
\\x72e02473051137d88fb397f862ef4e17	1
\\x932aa87c752e9bdbfb1c6544d4ecd57a	1
\\x8f48282526c8633061de140027a097ea	1
\\x1f5f5519709014d7c12c83895c749186	1
\\x07666d1ecd8d333dc7620c3c89208f08	1
\\xdefa9a624262b39381b0d6d920d375bf	1
\\xc0176b70302342b7958ff78196b6d13a	1
\\x55aa419ccaf328f6ba0d6467800c6bd6	1
\\x7ab126c2d1a451fdfe6ff6ff6cd560ce	1
\\x1e595e6dea72c9a6571a76d03ebf5b95	1
\\xfb9b272ff8041b26801439871ecdacf8	1
\\x4474d17a81b8a57c10af9dcc803bc0c0	1
\\x23a18bab8a66d5bdd3fc7a8b6958927d	1
\\xfd4fc14f240deff65b0ae42dc4b886ff	1
\\x70a759d55fa2b5d597bc1f03939ee00c	1
\\x8ec901586c1e224df563242f7c8f439d	1
\\x8789210bc5a8596a728ccde286ecf49f	1
\\x2264a56c3935ff1c517a76f653c61738	1
\\x796e6960df2868ed43d9db291a5fa73f	1
\\x3c4fabf7cf62c42777d9064cdf894a58	1
\\xce4acab84aaac3349bfbf11db73e00de	1
\\x4060c2aad9c078e4505278ab5af23155	1
\\x670d103e45021cc91da407c4db6ec473	1
\\xa5a788f26a9bb4d67c3721bce5bd9f46	1
\\x18bed5ed417d7a8fcdb5caa6c6524c67	1
\\x19fd28c01d3274daa0679336f171cf17	1
\\x61919b89a7ba15ebc375510ba5dd66b6	1
\\xc1025045a7fa3e866043cc56e172690f	1
\\x20d6781e08478fa8ae5294a5ae410cf9	1
\\x2d751d039fe82065460c0d67113acf22	1
\\xf1fe1652d23ae1d5a139eadafb3cc9d1	1
\\x5bf4e74bfd78dac799491bd68f712a21	1
\\xee209dd9ee84823df7727a575efb7545	1
\\x5459880346a0b43b90283d0895692bea	1
\\xf911ab3a717fcb3dc5b7878e3a571244	1
\\xfb6b94d9609c8fcc39b946df9904790e	1
\\x7319877b0a6347c6469538a4916012d9	1
\\x1ee250b7bdbfc62990315859a99851fb	1
\\x50048dc0b54ea6e0a65d10177b19c1a1	1
\\xbe4518978f6e20616cc6636f13f3eb9f	1
\\xdcac452cb652bb22b00eb87f92894a81	1
\\xe7a24df9d57100bee660276fc43f7895	1
\\xdf3f3c289f6b5ccb403241af4a78259d	1
\\x855e01b5534abaf19abe7b747eab827f	1
\\xabcf8805b8fbba92e2f9c34c3ca15a73	1
\\xf516ee6cffa1f4e5e9935f1eca5b309e	1
\\x3663bcf9dd9dc2a9270fbbbab6ca43b3	1
\\x997bccf1c26f37d91ed93049d563f480	1
\\xb23a3fa2a226f26570137b9552ce04e2	1
\\xb1aee47f92b23869de0fe12084f2cfc6	1
\\xf199d6016055ef527bedab9fae72e7d6	1
\\xc90547265c29b52862f157b8c2da07e4	1
\\x20440faab7cd3f5dad390e8d47d37249	1
\\xcf6789abdbfc853ddf413047bab677fc	1
\\xcc8117589b68d8cc0467368a1289254c	1
\\x981dc6db9adbf02d754d0d6ad080efb3	1
\\x164251f89b72dbe849c2a4c270440b4b	1
\\x3c2460cc8a8b36ba2a7dfb730595bcae	1
\\x44da79ed32faa1277c8cdc858bd0cdd7	1
\\x05193b60b5ea84bcc25638aaf5d5ac2a	1
\\xcf5b4d09ede2fc55d01dc2b40d04aae9	1
\\x810156c43fc099f9b225a4314c02f6d3	1
\\x03dab9554280b2d538ae849d0f8ca072	1
\\xfce284613ae7022d94b2f9a1096b55cd	1
\\x1b3636c2d39397768dbc93e920c6036a	1
\\x9236f81b39a8b8ba38c0fc67df5755e3	1
\\x81ab5ca05e0fdc27496ae8e9e61df14a	1
\\x3c6dfb6cc96e8caa1eac5df57819172e	1
\\xbea1a25f0850c70fed8622a2c0b7eaff	1
\\x148f50de467a5357ef7cec749d9e3e82	1
\\xcbcda511d4955cf2fce7cd17eeee3bda	1
\\xbbf550bccd761a4a964d04e5e6fcee81	1
\\x9947678e51a67661afc14c7c40fd3fdd	2
\\x6932302efd0f47ee917fece30f80ffc4	2
\\x43c76ad4d0eb8128e281fc3581f0f81f	2
\\xed09af8434b542314dd1fabba65968c0	2
\\x80e3f4d4349e3da88f923b3a25175d0c	2
\\x0d7afeb8785600e79785bbe77f94eab9	2
\\x43eee0e53a67bdc94d23c48673453edc	2
\\xddf26ba8f086e1101a769ce323f5575c	2
\\xb0e1b81929c1a5dfac04aeaf4fa760e9	2
\\xfdab3793d536ff891c5c1966562992a0	2
\\xbc75cb8d350f038bf3621e75823578c4	2
\\x1155dda94eb80ed49feae1aa47715d27	2
\\x841de1639a108463b8fe4d239bfa266f	2
\\x24b70cbe3184b675ce70e2989da46adc	2
\\x8ba9e00bdbef70a01899ea28165bc041	2
\\xa35d7189e1e0a17a197bab2ec87234f9	2
\\x99dc8ee776101dc324a63c18cbc28607	2
\\xb1f6b86ffd796a25df69d98b827e719c	2
\\x5d722196642855731d8b3595b796e7aa	2
\\x9ced951c5f66d3a21370c41c46705d73	2
\\xd3e49a05aa4afd83c4ab658bcd91ed45	2
\\xa641ccd86398ac2bc0e534144920406d	2
\\x8ee7aa0e7a6e24d6a2f9b70ed865062c	2
\\x2079ccb763e62d8a580e5bc882da2be9	2
\\xcfc001c9936f047f5751ed436eb83cbd	2
\\xb342853a0ecdff0bef9a124e46fc090f	2
\\xeb741e9e3c2a28bb8c1635e75891a0ae	2
\\xc43e384e6034e5c8e4d405b4c0b8dcf4	2
\\xe17d9593130cb643d14d62a9f4962c63	2
\\x69ae2987f88bd7afd7389b8c5292efc7	2
\\x4e131b1ddb4d6e9eca4ef7d1e7e6b002	2
\\x9e19e643fabb83774d624a63a49fa250	2
\\xc7da62dc455d8bd49b338153ab51894e	2
\\xc85e2376efcd0536e0aa72d9d765e165	2
\\x9dd1c33a9e20abd1b214966ab1a7baf6	2
\\x9ecc6beef19cf6339fae99aac65db663	2
\\xbeabe7c3e004e149b703c9c530182d8b	2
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
1	349	351	\\xa46e216b6359b9d204800000f13a010673686170657301fbe302fbe0025b7b226b6e6f776e223a7b22736f75726365223a22636f756e746572222c2274797065223a224164646564222c2276657273696f6e223a312c224700b1223a7b22696e74656765724200ff2269676e6564223a747275652c2262697473223a36347d7d7d2c226166746572223a302c22756e74696c223a6e756c6c7d2c7f00123f5361697e0006f712737472756374223a7b226669656c6473223a5b7b226e616d65223a227465787422aa00011000243a5b1800f119646563696d616c222c22696e7374616e74222c2264617465222c226475726174696f6e222c2275757d00f40e636f6465222c22656d61696c222c2275726c225d7d2c22726571756972f400ff027d5d2c22636c6f736564223a66616c7365fb002e7f4d656173757265ff00047f22666c6f6174225f011b576d6972726fdd013f536177db01566f6f746865722e600257f50a5d011070726f67726573732f7265666c65637401020000010d16004c636f7079130031616c6c1300f10605636c6f636b010a01fd00404220ae1b0c00000105c300f304fd6c0e0daaa08f6b99fd4aadcdf57bc80c0007d500c3036661720101000101000b7b3803ff073a357d01fe4e307a410ec194536dc60c338dadf610004c00142a02024c00f51a367d01feca2f2c2a5595c5056dfe5c7399ebf57f0000010e757073747265616d2f6f74686572011a01a3003302010d9c00112f9000b50000fddb18eb2491452d38d80004be00f9100161010102000102030405060708090a0b0c0d0e0f10111213141516171801d6004f317d00004c0001120661029606636f7069656401028a00070a00ff1301010100097b22536177223a357d0001fecbedcd0d945d46458c78314ce6f995ce005d0011350203018a0116020a00085d00f111367d0001fe87c37dcf591f2f0a8b5f6985575aed4c000000011e616e73776572ee01f1132f333832643435393132346562313864622d310131305b7b226964223a2263616c6c8203f308636f6d6d616e64223a312c2269665f72656a6563746564cc041f5d0d0108650161010402017801070a001c016d0188cb6fd3a86e4ed7dac500ff06317d0001fe6fc99288bd6858d96d42efc3b459a59f22010406cb0175292c002801000c87023932307d0f001a310f001a320f001a330f001a340f001a350f001a360f001a370f001a380f0019390f001a3396001a3396001a3396001a3396001a3396001a3396001a3396001a3396001a3396001a3396001a3496001a3496001a3496001a3496001a3496001a3496001a3496001a3496001a3496001a3496001a3596001a3596001a3596001a3596001a3596001a3596001a3596001a3596001a359600ff1035397d0001fe115737702a02b27aa2edf7d7c01d2baefd29d248063f98c11198020d822a2d000101001c7bd807059807ff19225c22c3a95c225c6e227d7d0001fe8af18d17f8b1bad71d0f981aed24de17fd22980b4de7cc7b055f000d862b2e00010100107b3c07313a302e4203ff0aa153e99e57c216cb4cf9833e240d51a2fdc60257a217e5be0153000d2a2c2f8505ff29377d01fe9794228f4b9e28ee6167469b0e212a14fdfa726b57f62f25fa01fe8566daf02f7f7e80ab7decf3f58c34edfda73d5cd866a4b80b680010ff20000001fee81c816cf6480157f6abf4528b0e8249fd267ff635d4c03c2100010f7468652073756d2069732031353838cd050b035000f31489d4e1d54a55ad9927aae7f8d43f9fe0fd2152ddd14c0cba6c0107726566757365640f08003320617457000f580008af07756e6c75636b7928576004ffff4cff018afddb3fa5a188f4f103704f9c5860e7600414049e022f2958660411ff011dfa4ccb3d28db2d33f5b3600b3651026604140465002f2a596c0405ff01f6b30d54ca28433e9d39a1107d2e0ee06c04140459002e2b5a7204f701885d66edcd30403dffc11666f74308b07204ff0198cbc4749c1e8ff9141ba37df8471b84720414076e00ff05000001fed47b9628527a15e75a84b9d035bf39c37804071f37ec0801047a080b5600ff010830dfcf2a66752aed04a619fe23030a7e040e1f377e040a7f04c3a9002f28827b04ffff4cff0158e89f9028e8d7c05b5563954b0a0f237b0414019b022f2983780411ff018d7e025b627c9b6f98c55062f2baaba87804140162002f2a84750405ff011f704201bc65b2ac07a1ebbe1ac6decb7504147e04c3a9002f2b857204f70172b1766b47b9d44026aff7fd79aa2a3d7204ff014889d00a7ff06e4af7493d15dd0daf23720414046b00ff05000001fe1093a3ad6914ad9b81758dd95c22fac9e708070f6f040a085300ff010915f2228f84668147b03a115ec580486c042403c30e4601610286ab0d1505bf0d6305010101000abe0eff0732307d0001fe234b952dd4e2521cbce2710388f1b6c99d0d040359001206530e2f0187140e2dff06727b0a2374d502b6a98d1445f11cad23000000011fd90e0a5f3438013231da0e072f3230db0e020f55000c2f39315500210f4406010321010443062601888001153080011e308001ff01bd3ef864e473579a41440bc41c05bf8580010b0133022601895c00155b5c001e5b5c00ff01669b3bb8925566a99dc108649a35f48f5c00041307661104bc00482c8a0001700f3f31337d000c0b0439002b2d8b39001f34390004032d01460161038ccb001506cb001906cb0001020dff01eb9ed80ed311fc32657c2e77eb615ba8cb000403590003a70226028d5e000f85010aff0130edd90720e99799f69eb7d6495de44a5e001226038e5e000f87010aff01ea6f74fd46f00f4bed86978cc5d7b5b45e000b044d0126028f5f0015311b011e311b01ff01efba34a08a4a1ec0608a47a51ea5ad0b5f000b0142022602905c00155c5c001e5c5c00ff0102b6eef4f71c2cfbf1a9f6a90baad10d5c000b460161049159001507590019075900ff06327d0001fe61588f2b97cce32a340539958d693c06d9120f1f35aa0344260392b3001532b3001e32b300ff01d4cd94aa6851fdde935a7e1b2d36716c0c010b0168012603935c00155d5c001e5d5c00ff01d3dfa66d907934eaebe66520fe2f8d000f05101f3910010b0fea13030f0f050d1f32550022076f166f806b5a8d200c080b020a9c032604941b010fa1060aff01506c7c1676179e6cfabc50eb3d2398d577010b460161059559001508740119087401ff06337d0001fe9ed073d045daa3b90f281bdca90ff64859000b0353042605965e000f96030aff0172d52b096a488d7fcb85dc2dbee1285a5e00122606975e000f98030aff014c35e6807738211a5ba0f9fb2c12f0565e000b0453042604985f0015331b011e331b01ff010b18e0e116b3e7e9870cf3663e1574dd5f000b01eb022604995c00155e5c001e5e5c00ff01c8ab8d3a975a9e66f0d44d4bc5788c705c000b460161069a59001509590019095900ff06347d0001fe3911b7821997a4966c7767bbe316a40a53040f1f36ee02210ffd071026059bb3001534b3001e34b300ff01e66b1b036018c0a014dd7d172780372b0c010b01680126059c5c00155f5c001e5f5c00fc01461d8aea6b3cd6da5bf6fb444157d9355c0003aa030a960326079d5e000f90070aff01834210bf46cf3a1208f3e1df21c7cec05e000b460161079e5900150ab700190ab700014f19ff01529a78648bf351353cc0c5899aedba020a050f2f3530c7010b1f32f418020f0a050d1f33550021091c020a610104840326069f0901153509011e350901ff01f09f1aea370039bbb7d6432ce331ac1862010b011c022606a05c0015605c001e605c00fd0074332d6a807cd50868df1ab62eb69ef0080abb0003fb042608a15e000f29070aff011db0d0d93d58409caadbeccf345ebf02ba000b035e002609a25e000f2b070aff01696879d77d7e2176be5ddc463d6962275e000b46016108a35900150b1501190b1501016c1bff01faa136b3dec3a3aac9235b456115c00a59000b04d0012607a45f0015365f001e365f00ff013384e14f991e595c88d5c3764f80df135f000b01d0012607a55c0015615c001e615c00ff01a7b00206e8ea0e40e5762e45aa9abe0cfb040f1f37df023c46016109a6ad00150cad00190cad00ff06377d0001fe296bb8c751f2962eae47c9d377e47951e203100fa60d0c1f33e203221f3403010b0f5500030fe2030803c902260aa708010f030b0aff011d42787331768e4506deed528bdce11211020b0470022608a85f00153767011e376701ff010c508f080ba6fbbba2d12d761b129a6e5f000b0170022608a95c0015625c001e625c00ff0112aa155288cae60d75090dfac830820b5c000b031901260baa5e000f7e080aff010a8c79e8ea0f5c2ae79b581ef908358a5e0012260cab5e000f80080aff0163c718e0cfff808b182b94ba844d3aee5e000b4601610aac5900150d1501190d1501ff06387d0001fe28536917ffb18db31e219a0884130eba59000b04d0012609ad5f0015385f001e385f00ff013400bd5f32650284b14176787f42d3bb5f000b01d0012609ae5c0015635c001e635c00ff019f68e7ea8ba62f4771b5aa7046f8207c40040f0f8d110c0f3d031e4601610bafad00150ead00190ead0001bf1dff013038212fd3e10455c45b2b7a46501e9b4004100fd70c0c1f344004220f910e0c0f5500030f40040f260db008010fc00c0afd00329fdfbfd9d5cb383a37b40fd13d56ba13038b0d031314047002260ab15f00153967011e396701fd00a4efa4c569a886f40e33756da31e81c10c0a5f00017002260ab25c0015645c001e645c00ff0132ef4245564878bd464776482fd2bb75cc020b034004260eb35e000f560b0aff018e9f8f3a9d08c95e4bcce46df59ebcdf5e0012260fb45e000f580b0aff01456f1f27bac2e75b0651f0c876dd633a5e000b4601610cb55900150f1501180f150111338a15ff01667cb285c956144244e844877057121b59000b04d001260bb65f00153a5f001e3a5f00ff00b3812af9a1e205f99576bce07fc0646f060c01d001260bb75c0015655c001e655c00ff01c91922c587d2aa0e3249da7e809fecb3bb000b4601610db859001510590019105900ff06317d0001fe4b6b1a7298542267d71500a1637dbe0d99040f1f39d6070b0f9603030f0d0c0c2f353355000b1f354004220f7e0e0c0f5500032500002f010c830304de20260cb95d01153b2e001e3b5d01ff0103b838120a336f9c77f6e45e15b8f7e5b6010b011202260cba5c0015665c001e665c00ff01ed77366d5217a43cb9b6a9c1c12b1b7a5c000b03e2032610bb5e0015095e000feb0f00ff01b6709485fd98717af4f6e6b363db72205e00122611bc5e000f7a0d0aff0158021d64140e11a4db482104d61fd6875e00122612bd5e000f7c0d0aff018dabc88803b58dd1f6dea40913cafdfe5e000b4601610ebe59001511150119117301ff05327d0001feeec34931b2ec16a35a6066a0e0af09e1030c042e02260dbf5f00153c5f001e3c5f00ff0171b50adeaa1f716e568c7c4b6a531233b8000b012e02260dc05c0015675c001e675c00ff013f78b44cdc4cdd5136f57f12c70856ed5c000b4601610fc15900151259001912590001e413ff01998665400ca7aeea2ceff500c7a742f72c080f1f314e100c0f9703030f41040d0f6c0c0c1f364104221f3796040b0f5500030f410410260ec25e01153d5e011e3d5e01ff0149ebc269cc68a09ff0c282481c166a43b7010b011302260ec35c0015685c001e685c00ff017e6f005641c6b7cf16ff1d1610454f555c000b0341042613c45e000f66120aff014111ecc0d170805a1fe8bbb60cabea255e00122614c55e000feb0f0aff01d781f91fe96818342e0d0840912214615e00122615c65e000fed0f0afb028f567d3fad971479f42f3aa7fbf6c0b0009d1b0a990946016110c759001513730119137301ff06347d0001fef99cb5694aa5c656454a9a2f55ab349559000b044104260fc85f00153e5f001e3e5f00ff01e9af6581edc7532447029e33a9f5b7775f000b012e02260fc95c0015695c001e695c00ff00a04d895c457f1bcd4e07bf07cd30a51d0d0c46016111ca59001514590019145900018f14f100a4cccae7b1f9e41ceb71c1c2bd7820a81a0fa81e0b1f31ad100c0f9703030f41040d0f6d0c0c1f374104220fc50d0c0f5500030f4104102610cb5e01153f5e011e3f5e01ff01f4eb9503b7abe11da708a935356e3b3c1302102610cc5c00156a5c001e6a5c00ff0120386485adaa9606cd4a0e24c6c26ec35c000b0341042616cd5e000f2d140aff01c70f03a75315a14d3bf8faeb22b1d6e95e00122617ce5e000fbc110aff01ee5943e76d62ca054e1359508cbf23895e00122618cf5e0015621a010fbe1100ff01df5e49c46d034eeb291273e3f4b3a54f5e000b46016112d059001515590019157301014215ff01201bd1ae1f1b54870dd29d70f06315d859000b0441042611d15f0015405f001e405f00ff01869716bc5d9b56dd77a65bc2e0cb30ea5f000b7604c3a9002f11d25c00156b5c001e6b5c00ff0104cc8c3039cdd58e6bce5cc7186ef8015c000b46016113d359001516590019165900f105377d0001fe1fec14f2b842b43c129fe4e858c88dc20c0f41040c1f32d8070b0f9703262612d4b4001541b4001e41b400ff0196479efac2adc055a2312a6487ef1e1d62060b0169012612d55c00156c5c001e6c5c00ff01300957b375050be1ae12255e4e6e461210010f1f35290d0c1f38fc04220f280e0c0f5500030ffc040846016114d603011517030119170301012914ff016f0f5c6a91f5b63eff5352e6661fe9605f010b039a042619d75e000f5f170aff01d41557657b473106781d81defb26e76f5e0012261ad85e000f86140aff0133435259e2b49fb4627f2c83bca77f215e0012261bd95e000f88140aff00dbd036a5291905c526a91aa257845339090c0441042613da5f00154279011e427901ff01cdedf19a5a141567a282a162da198d74bd000b01d8022613db5c00156d5c001e6d5c00f100e898e54d257335772a8ddec7770b5cf9240fac0f0746016115dc59001518590019185900ff06397d0001fe17d99187585e5bf39b6e5a891a710bb8b5000b0414012614dd5f0015435f001e435f00ff01b1a26e980211226e9ff3ea95e30236eb90030f1f310e110c0f3b031e0169012614deb100156eb1001e6eb100ff01002480c9ed0e3ef75278c0a1bc0eb582b1000f1f35290d0c1f394104031f20e7090b1f30290e0c0f5600030f42040a2616df04011519040118190401ff0734307d0001fe3f16c7e0e485def7504222686721b5a814020b034204261ce05e00150d5e00180d5e001132a004ff012325e2aca3756be60bc8a15e81bfe0dc5e0012261de15e000f58160aff01b2b652e6cd830eae27bf7969f607731c5e0012261ee25e001564bc000f5a1600ff01ce1ddf7235e0880c6d126c9266c6be855e000b042e032615e35f0015445f0018441b01027901ff01ab4a4e53f23eaa44452ef8bbe0bbc4fc5f000b01d9022615e45c00156f5c001e6f5c00ff012ce2d7c06411d0774660953d06665f6b5c000b46016117e55900151a5900191a5900014515ff019d63dcb8800b3fd94b865c98214edd5b59000b0414012616e65f0015455f001e455f00ff01457fa0b28787fdaaba2d8cc682aa4eac5f000b0114012616e75c0015705c001e705c00fd00af0268f56e24f5fd8e1773448a9299a4250cec0e2618e85900151b5900191b5900012d13ff01068a96d8ede0d45c310979b87772160e46040f1f31c4110c0ff003030fd80d0d0f830d0b1f33d52c040f9b040d0f830e0b0f5600040f9b04080414022617e95f0115465f011e465f01ff0161294744c516e835b65bcf12575ef8e21402102617ea5c0015715c001e715c00ff0133e95cef96921de090cdfb8465abc0835c000b03fd04261feb5e00150e5e000f5e1c00ff007280174bbaa8361d61a2a1afd234c3fd04132620ec5e00153a5e000f851900ff01a1008952f4a4679d8b32ff028a3bcd73bc00122621ed5e000f87190aff01482ea0d1b987074f75af2c54559993245e000b46016119ee5900151cb700191c7301014715ff011f05dc5a8d123c2c7950c5425437129259000b042e022618ef5f0015475f001e475f00ff00896c07947ad6a46084cfbab1b0391b380e0c0142042618f05c0015725c001e725c00ff0197e656d05f6153ef6bd9bf71a2c1be31bb000b4601611af15900151d5900191d5900012e13ff01548820a6f4ca84f2dd2fa0280ba9a10f4204101f35d90d0a0f9703040f42040d0fc90c0b1f33082c040f42040d0f840e0b0f5600040f4204102619f25f0115485f011e485f01ff019657be619624324136a5a4dd491909cdb8010b0114022619f35c0015735c001e735c00ff0150c3986c559ee9b7311fcd3e3eb04c225c000b0342042622f45e00150f5e000fc81d00ff016ba023d34515789b4ebb5a8d541f654a5e00122623f55e00153b5e000fb51b00ff015e7eef320bcef802d08c572d953ab51e5e00122624f65e000fb71b0aff01521065874faf8db6cef0ee89184aa8c25e000b4601611bf75900151eb700191e7301014815ff01ec42ee798d373041c63a8676b39c58de59000b044204261af85f0015495f001e495f00ff00021e2e0eca1e32cc7e6a459e3119e0e3080c012e02261af95c0015745c001e745c00ff01e54ee89a513b1bf94da89213aa5ab603bb000b4601611cfa5900151f5900191f5900012f13ff010ea7699021a9f603e95076696ef309a559000b041401461bfbfb006100154a61001e4a6100ff019fd2d2c4e4798b2f7e080c656e058bca61000b011601371bfbfc5e0015755e001e755e00ff0184b211396e49000325f9a7ca1ecf146b0105100fca110b0f5604040f01050c1f36880d0b1f33ff2b040f01050d1f33ac050b0f5600030f0105085701611dfbfd5b0115205b0119205b01013514ff01caf454648b9354010c7fb7c968ebdbf2b9010b03a1043725fbfe60000f57210aff01685d5292eb6ce1f112da6b84dd10f6626000123726fbff60000f2c1e0aff01c849895cceba85e4fcbfd0d69cfb9da26000125527fb00010116010f301e0aff0131a3803891d1e623b9d64079176de8c860000b043a03371cfb016100154b6b001e4b8101ff00333c1374744bcbe469f631c16d29884c1f0c013a03371cfb025e0015765e001e765e00ff00575051c70a0c8c802a2fae70a6c69e98030c5701611efb035b0015215b0019215b00ff05387d0001fe2229bfa6d2ed1a4f9cde49eaeca60d2e1214371dfb046100154c61001e4c6100ff0144040f7bcc24f1d1cf7c50a5588b4d827b010b011a01371dfb055e0015775e001e775e00ff01d8a0b72ad0decdd372ec9bd060f012765e000b5701611ffb065b0015225b0019225b00014813ff018c5afda351e34b55f807b31936220f4aaf04100f38120b0f5a04050fde170b1f369c0d0c0f3a29030faf040e0f9d0e0b0f5600040faf0408043403371efb076101154d61011e4d6101ff0014bef265c683a997f0246543933777f8080c011a02371efb085e0015785e001e785e00ff0004416f918ebc0bdf97288660d68d63520e0c03a83c3728fb096000151160001811600011331110ff01e93ef9f9f08cf3f4e27f6bcd6ed889fd7a020b0360003729fb0a60000f2c210aff0145c99c354c99de8bd2ee5248369dacbf600012372afb0b60000f30210aff019e08dc06b2d35bd4b6b26f4631cebb0360000b57016120fb0c5b0015231b0118231b0111356e14ff019eac64c143ea25253f3c5a0354939c3f5b000b043a02371ffb0d6100154e61001e4e6100ff0154d752e80cd6a817d6350b0609daa92361000b013a02371ffb0e5e0015795e001e795e00ff012e7389e5003d87c78a4937f67477daf95e000b57016121fb0f5b0015245b0019245b00015a13ff012b42f55a560511817588bf8bfe55f41bcd1a0f5f3138013231a04d070fa903040f54040d1f3255000b1f34e116231f355600210f5404103720fb106101154f61011e4f6101ff01c48dbc2c11e7bc551d8cba61636584b9bc010b011a023720fb115e00157a5e001e7a5e00ff01c60298e143de2d8028644bbafe617d985e000b03f403372bfb126000151260001812600011333711ff009210d3704ade4a7ea57f22995051e54e0d0c036000372cfb136000153e6000193e6000018310ff011daec4e8ab5ef3383ff525a70c7afd17c00012372dfb1460000f56230aff01978718df5fd4a5e73c3944f85bf4d28e60000b57016122fb155b001525bb001825bb0011356f05ff01de763775de67375780a692bb88d798355b000b0454043721fb166100155061001e506100ff0072e02473051137d88fb397f862ef4e1c010c013a023721fb175e00157b6d521e7b5e00ff01932aa87c752e9bdbfb1c6544d4ecd57abf000b57016123fb185b0015265b0019265b00013502ff018f48282526c8633061de140027a097ea5404101f39a903210f54040d1f3355000b1f354a52020fa8080e0f020e0c0f5600030f5404103722fb196101155161011e516101ff011f5f5519709014d7c12c83895c749186bc010b011a023722fb1a5e00157c5e001e7c5e00ff0107666d1ecd8d333dc7620c3c89208f085e000b03f403372efb1b600015137a021813600002f403ff00defa9a624262b39381b0d6d920d375480813372ffb1c60000f93250aff00c0176b70302342b7958ff78196b6d1df300c03c0003730fb1d60000f97250aff0155aa419ccaf328f6ba0d6467800c6bd620010b57016124fb1e5b0015271b0118271b0111351b01ff017ab126c2d1a451fdfe6ff6ff6cd560ce5b000b0454043723fb1f6100155261001e526100ff001e595e6dea72c9a6571a76d03ebf5b21290c013a023723fb205e00157d5e001e7d5e00ff01fb9b272ff8041b26801439871ecdacf8bf000b57016125fb215b0015285b0019285b00ff06357d0001fe4474d17a81b8a57c10af9dcc803bc0c054040f1f3256110c0fa903030f54040d0fa60c0c0f1b29040f54040d0fa70d0c0f5600030f5404103724fb226101155361011e536101ff0123a18bab8a66d5bdd3fc7a8b6958927dbc010b011a023724fb235e00157e5e001e7e5e00ff01fd4fc14f240deff65b0ae42dc4b886ff5e000b0394033731fb2460000fe52a0aff0170a759d55fa2b5d597bc1f03939ee00c6000123732fb2560000fb9270aff018ec901586c1e224df563242f7c8f439d6000123733fb266000156b2001186b200111334915ff018789210bc5a8596a728ccde286ecf49f60000b57016126fb275b0015295b0018295b0011355b00ff012264a56c3935ff1c517a76f653c617385b000b0454043725fb286100155461001e546100ff01796e6960df2868ed43d9db291a5fa73f61000b013a023725fb295e00157f2e061e7f5e00ff013c4fabf7cf62c42777d9064cdf894a585e000b57016127fb2a5b00152a5b00192a5b0001a414ff01ce4acab84aaac3349bfbf11db73e00de5404100ffb100c0fa903030f54040d1f35510d0b1f37a808230fa70d0c0f5600030f5404103726fb2b6101155561011e556101ff014060c2aad9c078e4505278ab5af23155bc010b011a023726fb2c5e0015805e001e805e00ff01670d103e45021cc91da407c4db6ec4735e000b0354043734fb2d60000f0c2c0aff01a5a788f26a9bb4d67c3721bce5bd9f466000123735fb2e60001541c0000fa42a00ff0118bed5ed417d7a8fcdb5caa6c6524c676000123736fb2f6000156c60000fa82a00ff0019fd28c01d3274daa0679336f171cf400c0c57016128fb305b00152b5b00192b7b0101a415ff0161919b89a7ba15ebc375510ba5dd66b6bb000bb707756e6c75636b7927fb316100155661001e566100ff01c1025045a7fa3e866043cc56e172690f61000b013a023727fb325e0015815e001e815e00ff0020d6781e08478fa8ae5294a5ae410c50110e3729fb335b00152c5b00192c5b0001a415ff012d751d039fe82065460c0d67113acf225404101f32ff03221f1fdc270a2f363655000b0fe228030fa8080e0fa70d0c0f5600030f5404103728fb346101155761011e576101ff01f1fe1652d23ae1d5a139eadafb3cc9d11a02103728fb355e0015825e001e825e00ff015bf4e74bfd78dac799491bd68f712a215e000b0354043737fb366000151660001816600011337306ff01ee209dd9ee84823df7727a575efb75456000123738fb3760000f202c0aff005459880346a0b43b90283d0895692b61300c03c0003739fb3860000f242c0aff01f911ab3a717fcb3dc5b7878e3a571244c0000b5701612afb395b00152f1b01182f8562011a01ff01fb6b94d9609c8fcc39b946df9904790e5a000b0453043729fb3a6000155a60001d5a6000ff017319877b0a6347c6469538a4916012d960000b0152043729fb3b5d0015855d001d855d00ff011ee250b7bdbfc62990315859a99851fb5d000b04bd00372afb3c6000158a6000188a3802ff0731337d0001fe50048dc0b54ea6e0a65d10177b19c1a1a7150f1f32fe100c0fac03030fab080d0fa90c0c1f39ab08221f31aa0d0c0f5600030f570410372bfb3d6101158b6101198b6101017a0fff00be4518978f6e20616cc6636f13f3eb810b0c033903373afb3e6000151760000f323100ff01dcac452cb652bb22b00eb87f92894a8122020b036000373bfb3f60000f052f0aff00e7a24df9d57100bee660276fc43f78d90f0c036000373cfb406000156ec000186e20011133d806ff01df3f3c289f6b5ccb403241af4a78259d8102100f2b0f0c0fd601030f81020d0fd60a0b1f346e2a230ff1380c0f5600040f810208036001373dfb416001151860011e186001ff01855e01b5534abaf19abe7b747eab827f200212373efb42600015446000184460001134021bff00abcf8805b8fbba92e2f9c34c3ca15a2d0b13373ffb4360000ffb2d0aff01f516ee6cffa1f4e5e9935f1eca5b309e2002100ff70c0b0f7501040f20020d0fa2080b1f344c28231f31a3090b0f5600040f20020f3740fb4460011519c0010f303100ff003663bcf9dd9dc2a9270fbbbab6ca43a0440c0380023741fb4560000f032f0aff01997bccf1c26f37d91ed93049d563f4808002123742fb4660000f072f0aff01b23a3fa2a226f26570137b9552ce04e22002100fc30a0b0f7501263743fb47b5000f77300aff01b1aee47f92b23869de0fe12084f2cfc6b5000f1f37cb060b1f347525030f780b0d0fb0340c0f5600050f230c0b1f32cc070b0f5500040fd5020f3744fb4860010f642f0aff01f199d6016055ef527bedab9fae72e7d67502123745fb4960000f682f0aff01c90547265c29b52862f157b8c2da07e46000123746fb4a60000f83310aff0120440faab7cd3f5dad390e8d47d372492002100f41120b1f34e622030f20020e0f6b070b0f5600050f20020c0f6b070c0fab00030f20020f3747fb4b60010f562f0aff01cf6789abdbfc853ddf413047bab677fcc001123748fb4c6000157255051972150701560bff01cc8117589b68d8cc0467368a1289254c6000123749fb4d6000151c60001e1c6000ff01981dc6db9adbf02d754d0d6ad080efb32002100f6a060c1f34610b230f6b070c0f5600040f20020c0f6b070c0f5500030f20020f374afb4e6001154860010f622f00ff01164251f89b72dbe849c2a4c270440b4bc00112374bfb4f6000157360001973c00101150cff013c2460cc8a8b36ba2a7dfb730595bcae600012374cfb506000151d60000f813100ff0144da79ed32faa1277c8cdc858bd0cdd72002100fd60d0b1f34d51a030f75010f374dfb51b5000fa92e0aff0405193b60b5ea84bcc25638aaf5d5ac2a000000a0040e0fcb070c0fb600030feb090c1f336b070c0f5500030f0b010f374efb520b011574c0011974200201951cff00cf5b4d09ede2fc55d01dc2b40d04aa434313374ffb536000151e60000f733000ff01810156c43fc099f9b225a4314c02f6d32002100f0a060c0fa118040f80080d0f2b080c0f5600040f40040b1f330b070c0f5500030fc0010f3750fb5460010f5e300aff0103dab9554280b2d538ae849d0f8ca072e003123751fb5560000f60300aff01fce284613ae7022d94b2f9a1096b55cd6000123752fb566000151f2002191f800201db1bff011b3636c2d39397768dbc93e920c6036a2002100f0a060c1f376006230f2b080c0f5600030fcb010f3753fb570b010fef2e0aff019236f81b39a8b8ba38c0fc67df5755e36b01123754fb5860000ff12e0aff0081ab5ca05e0fdc27496ae8e9e61df17c2d102f333228290a0f1501040ff5040c1f374a050c0fd613030f6a010f3755fb590a010fda310aff013c6dfb6cc96e8caa1eac5df57819172e6a01123756fb5a60000f9f2f0aff01bea1a25f0850c70fed8622a2c0b7eaff6006110f8b080c0f1601253757fb5bb6000ff72f0aff00148f50de467a5357ef7cec749d9e3ed441101f33cb070c0fb500030f20020d0faa050c1f39e003020f20020f3758fb5c0a010fc0310aff01cbcda511d4955cf2fce7cd17eeee3bda2002123759fb5d6000154df5040fa52f00ff01bbf550bccd761a4a964d04e5e6fcee812002100f0b240c0f1601040f6b010c1f336b070c0c5500606e756c6c7d5d
2	387	389	\\x085f8ade2e638d6a531b0000f56d011f616e737765722f63616c6c2f333832643435393132346562313864622d37380132315b7b226964223a2263616c6c6564222c22636f6d6d616e64223a35302c2269665f72656a6563746564223a6e756c6c7d5d0000fddb18eb2491452d38fd00806b5a8d200c00066d6972726f720663616c6c65645afb5e0101250016780a00ff16010101000a7b22536177223a34397d0001fe9947678e51a67661afc14c7c40fd3fdd00000060000f555bfb5f0101560016220a000e6000ff016932302efd0f47ee917fece30f80ffc4600012375cfb606000154e6000184e6000ff0c35307d0001fe43c76ad4d0eb8128e281fc3581f0f81f000000012075010a3f3132317601210fcb010c2f33355500402f373955000b1f31200224375dfb616001157960011e796001ff01ed09af8434b542314dd1fabba65968c0c00112375efb626000152360001e236000ff0180e3f4d4349e3da88f923b3a25175d0c600012375ffb636000154f6000194f6000ff06317d0001fe0d7afeb8785600e79785bbe77f94eab92002111f327601433760fb64b600157ab6001e7ab600ff0443eee0e53a67bdc94d23c48673453edc00000080020c2f3830b5000b1f322b02020f55000c2f333655000b0f8002030f80030e1f3380030b0fab00030ff6040f3761fb6560011550600119506001ff06327d0001feddf26ba8f086e1101a769ce323f5575c7602123762fb6660001524600019246000017602ff01b0e1b81929c1a5dfac04aeaf4fa760e96000123763fb676000157b6000197b600001c000ff01fdab3793d536ff891c5c1966562992a02002100ff5040c1f334b04020f20020d1f37ca01433764fb680a0115510a0119510a01ff05337d0001febc75cb8d350f038bf3621e758235786006133765fb6960001525600019256000016a01ff011155dda94eb80ed49feae1aa47715d274004111f3416010b0f6b01221f3895040c1f34c001220f80080c0faa00030f8a030f3766fb6a6001157c6001197c600101c001ff01841de1639a108463b8fe4d239bfa266f2a03123767fb6b60001552600019526000ff06347d0001fe24b70cbe3184b675ce70e2989da46adc6000123768fb6c6000152660001926600001c000ff018ba9e00bdbef70a01899ea28165bc0412002110f2b080c0fcb01222f383375020b1f352002220f80080c0faa00030f20020f3769fb6d6001157d6001197d600101c001ff01a35d7189e1e0a17a197bab2ec87234f9c00112376afb6e600015536000195360001135000bff00dc8ee776101dc324a63c18cbc28607600012376bfb6f6000152760001927600001c000ff01b1f6b86ffd796a25df69d98b827e719c2002110f76070c0fcb01221f3895040c1f362002020fcb010f376cfb700b01157e0b01197e0b01016b01ff015d722196642855731d8b3595b796e7aa6b0112376dfb7160001554600019546000ff06367d0001fe9ced951c5f66d3a21370c41c46705d7315070f1f3435090c1f351501020f15070c1f38df030c1f375500020f6a010f376efb720a011528a40d19280a01016a01ff01d3e49a05aa4afd83c4ab658bcd91ed457502111f3740040b0f200225376ffb73b6001555b6001955b600ff06377d0001fea641ccd86398ac2bc0e534144920406d2002123770fb746000157f6000197f6000012002ff018ee7aa0e7a6e24d6a2f9b70ed865062c2002100f35090c0f1501030f20020d0fdf030c1f382002020fd50e0e0fcb070c1f375600020f76020f3771fb756001152960011e296001ff002079ccb763e62d8a580e5bc882da2bf50a133772fb7660001556600019566000ff06387d0001fecfc001c9936f047f5751ed436eb83cbd2002123773fb7760001580600019806000018002ff01b342853a0ecdff0bef9a124e46fc090f2002100f95090c0f7501030f20020d0f8a030c1f39ca01020f20020e0fcb070c0f7602030f20020f3774fb786001152a60011e2a6001ff01eb741e9e3c2a28bb8c1635e75891a0aec001123775fb7960001557600019576000ff06397d0001fec43e384e6034e5c8e4d405b4c0b8dcf46000123776fb7a60001581600019816000018002ff01e17d9593130cb643d14d62a9f4962c632002100f95090c0f7501030f20020d5f380103025bf1010e1f33dc060c0f4702030ff1010f3777fb7b3101152b31011e2b3101ff0169ae2987f88bd7afd7389b8c5292efc79101123778fb7c6000158260001982600001f101ff014e131b1ddb4d6e9eca4ef7d1e7e6b00291010f2238393c011f1f4d050a1f342c090c0f3b01030f91010e1f317c00115f39300131301316071f37fd03020fb6010f3779fb7d5601152c56011e2c5601ff019e19e643fabb83774d624a63a49fa250b60112377afb7e6000155a6000635a01010100097216016605ff01c7da62dc455d8bd49b338153ab51894e9c08102f33323a01112234352600511e6465616471172c2e300100e5313430011207756e6c75636b7901de165f011e68656c340009a5110007636f756e7465723d000f33000b1f31330001910d70726f67726573739e003f01022fab160e2f33330e02200f40040c21343628010f34020f377bfb7fd4011585d4011d85d401ff01c85e2376efcd0536e0aa72d9d765e16589030f2f3437d900200fb3000f377cfb80b300152fb3001d2fb300ff019dd1c33a9e20abd1b214966ab1a7baf6e6020404f701ff0b057469636b7301fb8101000101000b7b224164646564223a317d70180e3f333835ec000a0f451504810c637572736f722f78024f01020131fe0008049e001782fd0026fb81a21938fb81010101ff06317d0001fe9ecc6beef19cf6339fae99aac65db6630101040a591a3f7dfb83630018f506beabe7c3e004e149b703c9c530182d8b00000001100403d87265666c6563740104fb8501001c033e6f7079150090616c6c0104fb850100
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
answer/call/382d459124eb18db-1	\\x305b7b226964223a2263616c6c6564222c22636f6d6d616e64223a312c2269665f72656a6563746564223a6e756c6c7d5d
answer/call/382d459124eb18db-10	\\x315b7b226964223a2263616c6c6564222c22636f6d6d616e64223a32352c2269665f72656a6563746564223a6e756c6c7d5d
answer/call/382d459124eb18db-100	\\x315b7b226964223a2263616c6c6564222c22636f6d6d616e64223a32392c2269665f72656a6563746564223a6e756c6c7d5d
answer/call/382d459124eb18db-101	\\x315b7b226964223a2263616c6c6564222c22636f6d6d616e64223a33302c2269665f72656a6563746564223a6e756c6c7d5d
answer/call/382d459124eb18db-102	\\x315b7b226964223a2263616c6c6564222c22636f6d6d616e64223a33312c2269665f72656a6563746564223a6e756c6c7d5d
answer/call/382d459124eb18db-103	\\x315b7b226964223a2263616c6c6564222c22636f6d6d616e64223a33322c2269665f72656a6563746564223a6e756c6c7d5d
answer/call/382d459124eb18db-104	\\x315b7b226964223a2263616c6c6564222c22636f6d6d616e64223a33332c2269665f72656a6563746564223a6e756c6c7d5d
answer/call/382d459124eb18db-105	\\x315b7b226964223a2263616c6c6564222c22636f6d6d616e64223a33342c2269665f72656a6563746564223a6e756c6c7d5d
answer/call/382d459124eb18db-106	\\x315b7b226964223a2263616c6c6564222c22636f6d6d616e64223a33352c2269665f72656a6563746564223a6e756c6c7d5d
answer/call/382d459124eb18db-107	\\x315b7b226964223a2263616c6c6564222c22636f6d6d616e64223a33362c2269665f72656a6563746564223a6e756c6c7d5d
answer/call/382d459124eb18db-108	\\x315b7b226964223a2263616c6c6564222c22636f6d6d616e64223a33372c2269665f72656a6563746564223a6e756c6c7d5d
answer/call/382d459124eb18db-109	\\x315b7b226964223a2263616c6c6564222c22636f6d6d616e64223a33382c2269665f72656a6563746564223a6e756c6c7d5d
answer/call/382d459124eb18db-11	\\x315b7b226964223a2263616c6c6564222c22636f6d6d616e64223a32362c2269665f72656a6563746564223a6e756c6c7d5d
answer/call/382d459124eb18db-110	\\x315b7b226964223a2263616c6c6564222c22636f6d6d616e64223a33392c2269665f72656a6563746564223a6e756c6c7d5d
answer/call/382d459124eb18db-111	\\x315b7b226964223a2263616c6c6564222c22636f6d6d616e64223a34302c2269665f72656a6563746564223a6e756c6c7d5d
answer/call/382d459124eb18db-112	\\x315b7b226964223a2263616c6c6564222c22636f6d6d616e64223a34312c2269665f72656a6563746564223a6e756c6c7d5d
answer/call/382d459124eb18db-113	\\x315b7b226964223a2263616c6c6564222c22636f6d6d616e64223a34322c2269665f72656a6563746564223a6e756c6c7d5d
answer/call/382d459124eb18db-114	\\x315b7b226964223a2263616c6c6564222c22636f6d6d616e64223a34332c2269665f72656a6563746564223a6e756c6c7d5d
answer/call/382d459124eb18db-115	\\x315b7b226964223a2263616c6c6564222c22636f6d6d616e64223a34342c2269665f72656a6563746564223a6e756c6c7d5d
answer/call/382d459124eb18db-116	\\x315b7b226964223a2263616c6c6564222c22636f6d6d616e64223a34352c2269665f72656a6563746564223a6e756c6c7d5d
answer/call/382d459124eb18db-117	\\x315b7b226964223a2263616c6c6564222c22636f6d6d616e64223a34362c2269665f72656a6563746564223a6e756c6c7d5d
answer/call/382d459124eb18db-118	\\x315b7b226964223a2263616c6c6564222c22636f6d6d616e64223a34372c2269665f72656a6563746564223a6e756c6c7d5d
answer/call/382d459124eb18db-119	\\x315b7b226964223a2263616c6c6564222c22636f6d6d616e64223a34382c2269665f72656a6563746564223a6e756c6c7d5d
answer/call/382d459124eb18db-12	\\x315b7b226964223a2263616c6c6564222c22636f6d6d616e64223a32372c2269665f72656a6563746564223a6e756c6c7d5d
answer/call/382d459124eb18db-120	\\x315b7b226964223a2263616c6c6564222c22636f6d6d616e64223a34392c2269665f72656a6563746564223a6e756c6c7d5d
answer/call/382d459124eb18db-121	\\x315b7b226964223a2263616c6c6564222c22636f6d6d616e64223a35302c2269665f72656a6563746564223a6e756c6c7d5d
answer/call/382d459124eb18db-122	\\x315b7b226964223a2263616c6c6564222c22636f6d6d616e64223a35312c2269665f72656a6563746564223a6e756c6c7d5d
answer/call/382d459124eb18db-123	\\x315b7b226964223a2263616c6c6564222c22636f6d6d616e64223a35322c2269665f72656a6563746564223a6e756c6c7d5d
answer/call/382d459124eb18db-124	\\x315b7b226964223a2263616c6c6564222c22636f6d6d616e64223a35332c2269665f72656a6563746564223a6e756c6c7d5d
answer/call/382d459124eb18db-125	\\x315b7b226964223a2263616c6c6564222c22636f6d6d616e64223a35342c2269665f72656a6563746564223a6e756c6c7d5d
answer/call/382d459124eb18db-126	\\x315b7b226964223a2263616c6c6564222c22636f6d6d616e64223a35352c2269665f72656a6563746564223a6e756c6c7d5d
answer/call/382d459124eb18db-127	\\x315b7b226964223a2263616c6c6564222c22636f6d6d616e64223a35362c2269665f72656a6563746564223a6e756c6c7d5d
answer/call/382d459124eb18db-128	\\x315b7b226964223a2263616c6c6564222c22636f6d6d616e64223a35372c2269665f72656a6563746564223a6e756c6c7d5d
answer/call/382d459124eb18db-129	\\x315b7b226964223a2263616c6c6564222c22636f6d6d616e64223a35382c2269665f72656a6563746564223a6e756c6c7d5d
answer/call/382d459124eb18db-13	\\x315b7b226964223a2263616c6c6564222c22636f6d6d616e64223a32382c2269665f72656a6563746564223a6e756c6c7d5d
answer/call/382d459124eb18db-130	\\x315b7b226964223a2263616c6c6564222c22636f6d6d616e64223a35392c2269665f72656a6563746564223a6e756c6c7d5d
answer/call/382d459124eb18db-131	\\x025b5d
answer/call/382d459124eb18db-132	\\x025b5d
answer/call/382d459124eb18db-133	\\x305b7b226964223a2263616c6c6564222c22636f6d6d616e64223a372c2269665f72656a6563746564223a6e756c6c7d5d
answer/call/382d459124eb18db-14	\\x315b7b226964223a2263616c6c6564222c22636f6d6d616e64223a32392c2269665f72656a6563746564223a6e756c6c7d5d
answer/call/382d459124eb18db-15	\\x315b7b226964223a2263616c6c6564222c22636f6d6d616e64223a33302c2269665f72656a6563746564223a6e756c6c7d5d
answer/call/382d459124eb18db-16	\\x315b7b226964223a2263616c6c6564222c22636f6d6d616e64223a33312c2269665f72656a6563746564223a6e756c6c7d5d
answer/call/382d459124eb18db-17	\\x315b7b226964223a2263616c6c6564222c22636f6d6d616e64223a33322c2269665f72656a6563746564223a6e756c6c7d5d
answer/call/382d459124eb18db-18	\\x315b7b226964223a2263616c6c6564222c22636f6d6d616e64223a33332c2269665f72656a6563746564223a6e756c6c7d5d
answer/call/382d459124eb18db-19	\\x315b7b226964223a2263616c6c6564222c22636f6d6d616e64223a33342c2269665f72656a6563746564223a6e756c6c7d5d
answer/call/382d459124eb18db-20	\\x315b7b226964223a2263616c6c6564222c22636f6d6d616e64223a33352c2269665f72656a6563746564223a6e756c6c7d5d
answer/call/382d459124eb18db-21	\\x315b7b226964223a2263616c6c6564222c22636f6d6d616e64223a33362c2269665f72656a6563746564223a6e756c6c7d5d
answer/call/382d459124eb18db-22	\\x315b7b226964223a2263616c6c6564222c22636f6d6d616e64223a33372c2269665f72656a6563746564223a6e756c6c7d5d
answer/call/382d459124eb18db-23	\\x315b7b226964223a2263616c6c6564222c22636f6d6d616e64223a33382c2269665f72656a6563746564223a6e756c6c7d5d
answer/call/382d459124eb18db-24	\\x315b7b226964223a2263616c6c6564222c22636f6d6d616e64223a33392c2269665f72656a6563746564223a6e756c6c7d5d
answer/call/382d459124eb18db-25	\\x315b7b226964223a2263616c6c6564222c22636f6d6d616e64223a34302c2269665f72656a6563746564223a6e756c6c7d5d
answer/call/382d459124eb18db-26	\\x315b7b226964223a2263616c6c6564222c22636f6d6d616e64223a34312c2269665f72656a6563746564223a6e756c6c7d5d
answer/call/382d459124eb18db-27	\\x315b7b226964223a2263616c6c6564222c22636f6d6d616e64223a34322c2269665f72656a6563746564223a6e756c6c7d5d
answer/call/382d459124eb18db-28	\\x315b7b226964223a2263616c6c6564222c22636f6d6d616e64223a34332c2269665f72656a6563746564223a6e756c6c7d5d
answer/call/382d459124eb18db-29	\\x315b7b226964223a2263616c6c6564222c22636f6d6d616e64223a34342c2269665f72656a6563746564223a6e756c6c7d5d
answer/call/382d459124eb18db-30	\\x315b7b226964223a2263616c6c6564222c22636f6d6d616e64223a34352c2269665f72656a6563746564223a6e756c6c7d5d
answer/call/382d459124eb18db-31	\\x315b7b226964223a2263616c6c6564222c22636f6d6d616e64223a34362c2269665f72656a6563746564223a6e756c6c7d5d
answer/call/382d459124eb18db-32	\\x315b7b226964223a2263616c6c6564222c22636f6d6d616e64223a34372c2269665f72656a6563746564223a6e756c6c7d5d
answer/call/382d459124eb18db-33	\\x315b7b226964223a2263616c6c6564222c22636f6d6d616e64223a34382c2269665f72656a6563746564223a6e756c6c7d5d
answer/call/382d459124eb18db-34	\\x315b7b226964223a2263616c6c6564222c22636f6d6d616e64223a34392c2269665f72656a6563746564223a6e756c6c7d5d
answer/call/382d459124eb18db-35	\\x315b7b226964223a2263616c6c6564222c22636f6d6d616e64223a35302c2269665f72656a6563746564223a6e756c6c7d5d
answer/call/382d459124eb18db-36	\\x315b7b226964223a2263616c6c6564222c22636f6d6d616e64223a35312c2269665f72656a6563746564223a6e756c6c7d5d
answer/call/382d459124eb18db-37	\\x315b7b226964223a2263616c6c6564222c22636f6d6d616e64223a35322c2269665f72656a6563746564223a6e756c6c7d5d
answer/call/382d459124eb18db-38	\\x315b7b226964223a2263616c6c6564222c22636f6d6d616e64223a35332c2269665f72656a6563746564223a6e756c6c7d5d
answer/call/382d459124eb18db-385	\\x305b7b226964223a2263616c6c6564222c22636f6d6d616e64223a312c2269665f72656a6563746564223a6e756c6c7d5d
answer/call/382d459124eb18db-39	\\x315b7b226964223a2263616c6c6564222c22636f6d6d616e64223a35342c2269665f72656a6563746564223a6e756c6c7d5d
answer/call/382d459124eb18db-40	\\x315b7b226964223a2263616c6c6564222c22636f6d6d616e64223a35352c2269665f72656a6563746564223a6e756c6c7d5d
answer/call/382d459124eb18db-41	\\x315b7b226964223a2263616c6c6564222c22636f6d6d616e64223a35362c2269665f72656a6563746564223a6e756c6c7d5d
answer/call/382d459124eb18db-42	\\x315b7b226964223a2263616c6c6564222c22636f6d6d616e64223a35372c2269665f72656a6563746564223a6e756c6c7d5d
answer/call/382d459124eb18db-43	\\x315b7b226964223a2263616c6c6564222c22636f6d6d616e64223a35382c2269665f72656a6563746564223a6e756c6c7d5d
answer/call/382d459124eb18db-44	\\x315b7b226964223a2263616c6c6564222c22636f6d6d616e64223a35392c2269665f72656a6563746564223a6e756c6c7d5d
answer/call/382d459124eb18db-45	\\x025b5d
answer/call/382d459124eb18db-46	\\x025b5d
answer/call/382d459124eb18db-47	\\x305b7b226964223a2263616c6c6564222c22636f6d6d616e64223a372c2269665f72656a6563746564223a6e756c6c7d5d
answer/call/382d459124eb18db-48	\\x315b7b226964223a2263616c6c6564222c22636f6d6d616e64223a32302c2269665f72656a6563746564223a6e756c6c7d5d
answer/call/382d459124eb18db-49	\\x315b7b226964223a2263616c6c6564222c22636f6d6d616e64223a32312c2269665f72656a6563746564223a6e756c6c7d5d
answer/call/382d459124eb18db-5	\\x315b7b226964223a2263616c6c6564222c22636f6d6d616e64223a32302c2269665f72656a6563746564223a6e756c6c7d5d
answer/call/382d459124eb18db-50	\\x315b7b226964223a2263616c6c6564222c22636f6d6d616e64223a32322c2269665f72656a6563746564223a6e756c6c7d5d
answer/call/382d459124eb18db-51	\\x315b7b226964223a2263616c6c6564222c22636f6d6d616e64223a32332c2269665f72656a6563746564223a6e756c6c7d5d
answer/call/382d459124eb18db-52	\\x315b7b226964223a2263616c6c6564222c22636f6d6d616e64223a32342c2269665f72656a6563746564223a6e756c6c7d5d
answer/call/382d459124eb18db-53	\\x315b7b226964223a2263616c6c6564222c22636f6d6d616e64223a32352c2269665f72656a6563746564223a6e756c6c7d5d
answer/call/382d459124eb18db-54	\\x315b7b226964223a2263616c6c6564222c22636f6d6d616e64223a32362c2269665f72656a6563746564223a6e756c6c7d5d
answer/call/382d459124eb18db-55	\\x315b7b226964223a2263616c6c6564222c22636f6d6d616e64223a32372c2269665f72656a6563746564223a6e756c6c7d5d
answer/call/382d459124eb18db-56	\\x315b7b226964223a2263616c6c6564222c22636f6d6d616e64223a32382c2269665f72656a6563746564223a6e756c6c7d5d
answer/call/382d459124eb18db-57	\\x315b7b226964223a2263616c6c6564222c22636f6d6d616e64223a32392c2269665f72656a6563746564223a6e756c6c7d5d
answer/call/382d459124eb18db-58	\\x315b7b226964223a2263616c6c6564222c22636f6d6d616e64223a33302c2269665f72656a6563746564223a6e756c6c7d5d
answer/call/382d459124eb18db-59	\\x315b7b226964223a2263616c6c6564222c22636f6d6d616e64223a33312c2269665f72656a6563746564223a6e756c6c7d5d
answer/call/382d459124eb18db-6	\\x315b7b226964223a2263616c6c6564222c22636f6d6d616e64223a32312c2269665f72656a6563746564223a6e756c6c7d5d
answer/call/382d459124eb18db-60	\\x315b7b226964223a2263616c6c6564222c22636f6d6d616e64223a33322c2269665f72656a6563746564223a6e756c6c7d5d
answer/call/382d459124eb18db-61	\\x315b7b226964223a2263616c6c6564222c22636f6d6d616e64223a33332c2269665f72656a6563746564223a6e756c6c7d5d
answer/call/382d459124eb18db-62	\\x315b7b226964223a2263616c6c6564222c22636f6d6d616e64223a33342c2269665f72656a6563746564223a6e756c6c7d5d
answer/call/382d459124eb18db-63	\\x315b7b226964223a2263616c6c6564222c22636f6d6d616e64223a33352c2269665f72656a6563746564223a6e756c6c7d5d
answer/call/382d459124eb18db-64	\\x315b7b226964223a2263616c6c6564222c22636f6d6d616e64223a33362c2269665f72656a6563746564223a6e756c6c7d5d
answer/call/382d459124eb18db-65	\\x315b7b226964223a2263616c6c6564222c22636f6d6d616e64223a33372c2269665f72656a6563746564223a6e756c6c7d5d
answer/call/382d459124eb18db-66	\\x315b7b226964223a2263616c6c6564222c22636f6d6d616e64223a33382c2269665f72656a6563746564223a6e756c6c7d5d
answer/call/382d459124eb18db-67	\\x315b7b226964223a2263616c6c6564222c22636f6d6d616e64223a33392c2269665f72656a6563746564223a6e756c6c7d5d
answer/call/382d459124eb18db-68	\\x315b7b226964223a2263616c6c6564222c22636f6d6d616e64223a34302c2269665f72656a6563746564223a6e756c6c7d5d
answer/call/382d459124eb18db-69	\\x315b7b226964223a2263616c6c6564222c22636f6d6d616e64223a34312c2269665f72656a6563746564223a6e756c6c7d5d
answer/call/382d459124eb18db-7	\\x315b7b226964223a2263616c6c6564222c22636f6d6d616e64223a32322c2269665f72656a6563746564223a6e756c6c7d5d
answer/call/382d459124eb18db-70	\\x315b7b226964223a2263616c6c6564222c22636f6d6d616e64223a34322c2269665f72656a6563746564223a6e756c6c7d5d
answer/call/382d459124eb18db-71	\\x315b7b226964223a2263616c6c6564222c22636f6d6d616e64223a34332c2269665f72656a6563746564223a6e756c6c7d5d
answer/call/382d459124eb18db-72	\\x315b7b226964223a2263616c6c6564222c22636f6d6d616e64223a34342c2269665f72656a6563746564223a6e756c6c7d5d
answer/call/382d459124eb18db-73	\\x315b7b226964223a2263616c6c6564222c22636f6d6d616e64223a34352c2269665f72656a6563746564223a6e756c6c7d5d
answer/call/382d459124eb18db-74	\\x315b7b226964223a2263616c6c6564222c22636f6d6d616e64223a34362c2269665f72656a6563746564223a6e756c6c7d5d
answer/call/382d459124eb18db-75	\\x315b7b226964223a2263616c6c6564222c22636f6d6d616e64223a34372c2269665f72656a6563746564223a6e756c6c7d5d
answer/call/382d459124eb18db-76	\\x315b7b226964223a2263616c6c6564222c22636f6d6d616e64223a34382c2269665f72656a6563746564223a6e756c6c7d5d
answer/call/382d459124eb18db-77	\\x315b7b226964223a2263616c6c6564222c22636f6d6d616e64223a34392c2269665f72656a6563746564223a6e756c6c7d5d
answer/call/382d459124eb18db-78	\\x315b7b226964223a2263616c6c6564222c22636f6d6d616e64223a35302c2269665f72656a6563746564223a6e756c6c7d5d
answer/call/382d459124eb18db-79	\\x315b7b226964223a2263616c6c6564222c22636f6d6d616e64223a35312c2269665f72656a6563746564223a6e756c6c7d5d
answer/call/382d459124eb18db-8	\\x315b7b226964223a2263616c6c6564222c22636f6d6d616e64223a32332c2269665f72656a6563746564223a6e756c6c7d5d
answer/call/382d459124eb18db-80	\\x315b7b226964223a2263616c6c6564222c22636f6d6d616e64223a35322c2269665f72656a6563746564223a6e756c6c7d5d
answer/call/382d459124eb18db-81	\\x315b7b226964223a2263616c6c6564222c22636f6d6d616e64223a35332c2269665f72656a6563746564223a6e756c6c7d5d
answer/call/382d459124eb18db-82	\\x315b7b226964223a2263616c6c6564222c22636f6d6d616e64223a35342c2269665f72656a6563746564223a6e756c6c7d5d
answer/call/382d459124eb18db-83	\\x315b7b226964223a2263616c6c6564222c22636f6d6d616e64223a35352c2269665f72656a6563746564223a6e756c6c7d5d
answer/call/382d459124eb18db-84	\\x315b7b226964223a2263616c6c6564222c22636f6d6d616e64223a35362c2269665f72656a6563746564223a6e756c6c7d5d
answer/call/382d459124eb18db-85	\\x315b7b226964223a2263616c6c6564222c22636f6d6d616e64223a35372c2269665f72656a6563746564223a6e756c6c7d5d
answer/call/382d459124eb18db-86	\\x315b7b226964223a2263616c6c6564222c22636f6d6d616e64223a35382c2269665f72656a6563746564223a6e756c6c7d5d
answer/call/382d459124eb18db-87	\\x315b7b226964223a2263616c6c6564222c22636f6d6d616e64223a35392c2269665f72656a6563746564223a6e756c6c7d5d
answer/call/382d459124eb18db-88	\\x025b5d
answer/call/382d459124eb18db-89	\\x025b5d
answer/call/382d459124eb18db-9	\\x315b7b226964223a2263616c6c6564222c22636f6d6d616e64223a32342c2269665f72656a6563746564223a6e756c6c7d5d
answer/call/382d459124eb18db-90	\\x305b7b226964223a2263616c6c6564222c22636f6d6d616e64223a372c2269665f72656a6563746564223a6e756c6c7d5d
answer/call/382d459124eb18db-91	\\x315b7b226964223a2263616c6c6564222c22636f6d6d616e64223a32302c2269665f72656a6563746564223a6e756c6c7d5d
answer/call/382d459124eb18db-92	\\x315b7b226964223a2263616c6c6564222c22636f6d6d616e64223a32312c2269665f72656a6563746564223a6e756c6c7d5d
answer/call/382d459124eb18db-93	\\x315b7b226964223a2263616c6c6564222c22636f6d6d616e64223a32322c2269665f72656a6563746564223a6e756c6c7d5d
answer/call/382d459124eb18db-94	\\x315b7b226964223a2263616c6c6564222c22636f6d6d616e64223a32332c2269665f72656a6563746564223a6e756c6c7d5d
answer/call/382d459124eb18db-95	\\x315b7b226964223a2263616c6c6564222c22636f6d6d616e64223a32342c2269665f72656a6563746564223a6e756c6c7d5d
answer/call/382d459124eb18db-96	\\x315b7b226964223a2263616c6c6564222c22636f6d6d616e64223a32352c2269665f72656a6563746564223a6e756c6c7d5d
answer/call/382d459124eb18db-97	\\x315b7b226964223a2263616c6c6564222c22636f6d6d616e64223a32362c2269665f72656a6563746564223a6e756c6c7d5d
answer/call/382d459124eb18db-98	\\x315b7b226964223a2263616c6c6564222c22636f6d6d616e64223a32372c2269665f72656a6563746564223a6e756c6c7d5d
answer/call/382d459124eb18db-99	\\x315b7b226964223a2263616c6c6564222c22636f6d6d616e64223a32382c2269665f72656a6563746564223a6e756c6c7d5d
clock	\\x01fd00806b5a8d200c00
cursor/count	\\x0131
dead/call.00000000000000000140	\\x07756e6c75636b7901fd00806b5a8d200c00
held/call.00000000000000000140	\\x0007636f756e74657207756e6c75636b79
held/call.00000000000000000141	\\x0007636f756e74657207756e6c75636b79
progress/call	\\xfb850100
progress/copy	\\xfb850100
progress/reflect	\\xfb850100
shapes	\\xfbe0025b7b226b6e6f776e223a7b22736f75726365223a22636f756e746572222c2274797065223a224164646564222c2276657273696f6e223a312c227368617065223a7b22696e7465676572223a7b227369676e6564223a747275652c2262697473223a36347d7d7d2c226166746572223a302c22756e74696c223a6e756c6c7d2c7b226b6e6f776e223a7b22736f75726365223a22636f756e746572222c2274797065223a2253616964222c2276657273696f6e223a312c227368617065223a7b22737472756374223a7b226669656c6473223a5b7b226e616d65223a2274657874222c227368617065223a7b2274657874223a5b2274657874222c22646563696d616c222c22696e7374616e74222c2264617465222c226475726174696f6e222c2275756964222c22636f6465222c22656d61696c222c2275726c225d7d2c227265717569726564223a747275657d5d2c22636c6f736564223a66616c73657d7d7d2c226166746572223a302c22756e74696c223a6e756c6c7d2c7b226b6e6f776e223a7b22736f75726365223a22636f756e746572222c2274797065223a224d65617375726564222c2276657273696f6e223a312c227368617065223a22666c6f6174227d2c226166746572223a302c22756e74696c223a6e756c6c7d2c7b226b6e6f776e223a7b22736f75726365223a226d6972726f72222c2274797065223a22536177222c2276657273696f6e223a312c227368617065223a7b22696e7465676572223a7b227369676e6564223a747275652c2262697473223a36347d7d7d2c226166746572223a302c22756e74696c223a6e756c6c7d2c7b226b6e6f776e223a7b22736f75726365223a226f746865722e636f756e746572222c2274797065223a224164646564222c2276657273696f6e223a312c227368617065223a7b22696e7465676572223a7b227369676e6564223a747275652c2262697473223a36347d7d7d2c226166746572223a302c22756e74696c223a6e756c6c7d5d
upstream/other	\\x01fd6c0e0daaa08f6b9902010d636f756e7465722f4164646564
\.


--
-- Data for Name: secret; Type: TABLE DATA; Schema: bailiwick_test; Owner: -
--

COPY bailiwick_test.secret (secret) FROM stdin;
11b0ad4a-63d3-44fd-bb89-b7455b5828b4-54e2f1b3-1e7b-4190-ab0c-c94b78946a7b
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
-- Name: derived_a79107b1a2a3d7bd765edc36a3079964_substr_case_idx; Type: INDEX; Schema: bailiwick_test; Owner: -
--

CREATE UNIQUE INDEX derived_a79107b1a2a3d7bd765edc36a3079964_substr_case_idx ON bailiwick_test.derived_a79107b1a2a3d7bd765edc36a3079964 USING btree (substr(key, 1, 2000), (
CASE
    WHEN (length(key) > 2000) THEN sha256(key)
    ELSE '\x'::bytea
END));


--
-- Name: derived_d015f7cff4106bb1ff23030d8c5e6ae7_substr_case_idx; Type: INDEX; Schema: bailiwick_test; Owner: -
--

CREATE UNIQUE INDEX derived_d015f7cff4106bb1ff23030d8c5e6ae7_substr_case_idx ON bailiwick_test.derived_d015f7cff4106bb1ff23030d8c5e6ae7 USING btree (substr(key, 1, 2000), (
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


