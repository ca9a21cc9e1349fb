"""Corners of the planner and the executor that generated queries do not reach."""

from concurrent.futures import ThreadPoolExecutor

import psycopg
import pytest
from scan_support import FAVOUR_SCAN, LEAF, NODE, PARALLEL, checked, outcome, plan, stock_outcome

TABLES = """
CREATE TABLE events AS
SELECT i AS id, i % 7 AS kind, i % 100 AS site, i * 7919 % 2000 AS visitor, 'p' || i % 50 AS page
FROM generate_series(1, 6000) i;
CREATE TABLE sites AS SELECT i AS id, i % 3 AS region FROM generate_series(0, 79) i;
CREATE TABLE few AS SELECT i AS n FROM generate_series(0, 5) i;

CREATE TABLE parts (LIKE events) PARTITION BY RANGE (id);
CREATE TABLE early PARTITION OF parts FOR VALUES FROM (0) TO (2000);
CREATE TABLE middle PARTITION OF parts FOR VALUES FROM (2000) TO (4000) PARTITION BY HASH (kind);
CREATE TABLE even PARTITION OF middle FOR VALUES WITH (MODULUS 2, REMAINDER 0);
CREATE TABLE odd PARTITION OF middle FOR VALUES WITH (MODULUS 2, REMAINDER 1);
CREATE TABLE late PARTITION OF parts DEFAULT;
INSERT INTO parts SELECT * FROM events;
ANALYZE events, sites, few, parts
"""

COUNT = "approx_count_distinct(visitor)"


@pytest.fixture
def tables(db):
    db.execute(TABLES)
    db.execute("SET jit = off")
    return db


@pytest.mark.parametrize(
    "condition",
    [
        "id < n * 1000",
        "kind = n",
        "kind = (SELECT n + 1)",
        "id < CASE WHEN n IN (SELECT id FROM sites WHERE region = 0) THEN 1000 ELSE 5000 END",
    ],
)
def test_partitions_are_pruned_again_for_each_parameter(tables, condition):
    query = f"SELECT n, (SELECT approx_count_distinct(id) FROM parts WHERE {condition}) FROM few"
    assert LEAF in plan(tables, query)
    assert checked(tables, query)[-1][1] > 0


def test_the_cheaper_half_of_having_guards_the_dearer(tables):
    query = f"SELECT {COUNT} FROM events GROUP BY kind HAVING 9 / sum(kind) < 1 AND sum(kind) > 0"
    assert len(checked(tables, query)) == 6


def test_a_disabled_node_weighs_on_our_plan_as_on_a_stock_one(tables):
    tables.execute("SET enable_seqscan = off")
    query = f"""SELECT id, {COUNT} FROM (SELECT * FROM events ORDER BY id OFFSET 0) sorted
                GROUP BY 1 ORDER BY 1 LIMIT 1"""
    checked(tables, query, used=False)


def test_an_index_only_scan_stays_where_the_pages_would_come_from_disk(db):
    db.execute(
        """CREATE TABLE wide AS SELECT i AS id, repeat('x', 500) FROM generate_series(1, 20000) i;
           CREATE INDEX ON wide (id)"""
    )
    db.execute("VACUUM (FREEZE, ANALYZE) wide")
    query = "SELECT approx_count_distinct(id) FROM wide WHERE id < 4000"
    assert "Source: bitmap" in plan(db, query)
    db.execute("SET effective_cache_size = '1MB'")
    assert "Index Only Scan" in plan(db, query)


def test_a_subquery_that_can_be_planned_in_two_ways(tables):
    exists = "EXISTS (SELECT FROM sites WHERE sites.id = site)"
    assert checked(tables, f"SELECT {COUNT} FILTER (WHERE {exists}) FROM events") == checked(
        tables, f"SELECT {COUNT} FROM events WHERE site < 80"
    )


def test_a_computed_key_over_a_gather(tables):
    tables.execute("CREATE AGGREGATE total(int) (SFUNC = int4pl, STYPE = int, PARALLEL = SAFE)")
    tables.execute(PARALLEL)
    query = f"""SELECT site + 1, total(kind), {COUNT} FROM events
                WHERE md5(page || id) LIKE 'aa%' GROUP BY 1"""
    assert len(checked(tables, query)) > 1


def test_spilled_values_of_types_that_are_never_toasted(db):
    db.execute(
        """CREATE TABLE plain AS
                  SELECT i, (i || ' 2')::oidvector AS oids, ('a & b' || i)::tsquery AS words
                  FROM generate_series(1, 5000) i;
                  ANALYZE plain; SET work_mem = '64kB'"""
    )
    db.execute(FAVOUR_SCAN)
    query = (
        "SELECT oids::text, sum(numnode(words)), approx_count_distinct(i) FROM plain GROUP BY oids"
    )
    assert "Disk Usage" in plan(db, query, "ANALYZE")
    assert {row[1:] for row in checked(db, query)} == {(3, 1)}


@pytest.mark.parametrize(
    "settings, shown", [("SET work_mem = '64kB'", "Disk Usage"), (PARALLEL, "Gather")]
)
def test_partial_states_keep_their_text_whatever_the_clients_encoding(tables, settings, shown):
    if tables.info.server_version < 160000:
        pytest.skip("array_agg has no combine function before PostgreSQL 16")
    tables.execute(f"SET client_encoding = latin1; {FAVOUR_SCAN}; {settings}")
    query = f"""SELECT chr(233), octet_length((array_agg(chr(8364) || kind))[1]), {COUNT} > 0
                FROM events GROUP BY site"""
    assert shown in plan(tables, query, "ANALYZE")
    assert set(checked(tables, query)) == {("\xe9", 4, True)}


@pytest.mark.parametrize(
    "others", ["json_agg(page)", "total(kind), max(page)", "total(kind), hll_union_agg(page::hll)"]
)
def test_states_that_grow_and_cannot_be_spilled_are_held_one_at_a_time(tables, others):
    tables.execute("CREATE AGGREGATE total(int) (SFUNC = int4pl, STYPE = int)")
    chosen = plan(tables, f"SELECT site, {others}, {COUNT} FROM events GROUP BY 1")
    assert NODE not in chosen
    assert "GroupAggregate" in chosen


NEXT = "nextval('calls')"
LAST = "currval('calls')"


@pytest.mark.parametrize("table", ["events", "parts", "events JOIN sites ON sites.id = site"])
@pytest.mark.parametrize(
    ("query", "used"),
    [
        (f"SELECT {NEXT} % 5, {COUNT} FROM {{}} GROUP BY 1", True),
        (f"SELECT {NEXT} % 5, kind + 1, {COUNT} FROM {{}} GROUP BY ROLLUP (1, 2)", True),
        (f"SELECT {NEXT} % 5, {LAST} % 3, {COUNT} FROM {{}} GROUP BY 2, 1", True),
        (f"SELECT hll_agg({NEXT}), sum({LAST}) FROM {{}} GROUP BY kind + 1", True),
        (f"SELECT hll_agg({NEXT}), sum({LAST}) FROM {{}} GROUP BY kind ORDER BY 2", True),
        (f"SELECT {COUNT} FILTER (WHERE {NEXT} % 3 = 0) FROM {{}} GROUP BY kind", True),
        (f"SELECT {NEXT} > 0, hll_agg({NEXT} > 0) FROM {{}} GROUP BY kind", True),
        (f"SELECT hll_agg({NEXT} > 0), bool_or({NEXT} > 0) FROM {{}} GROUP BY kind", False),
        (f"SELECT hll_agg({NEXT} > 0) FILTER (WHERE site < 9) FROM {{}} GROUP BY kind", False),
        (f"SELECT hll_agg({NEXT} > 0), hll_agg({NEXT} > 0) FROM {{}} GROUP BY kind", False),
        (f"SELECT hll_agg({NEXT} + 1) FROM {{}} GROUP BY {NEXT}", False),
    ],
)
def test_volatile_functions_are_called_as_in_a_stock_plan(tables, table, query, used):
    query = query.format(table)
    tables.execute("CREATE SEQUENCE calls")
    assert (NODE in plan(tables, query)) == used
    results = []
    for run in outcome, stock_outcome:
        tables.execute("ALTER SEQUENCE calls RESTART")
        results.append((run(tables, query), outcome(tables, f"SELECT {NEXT}")))
    assert isinstance(results[0][0], list)
    assert results[0] == results[1]


def test_workers_call_a_volatile_function_that_is_parallel_safe(tables):
    tables.execute(
        """CREATE FUNCTION third(int) RETURNS int VOLATILE PARALLEL SAFE LANGUAGE plpgsql
           AS 'BEGIN RETURN $1 / 3; END'"""
    )
    tables.execute(PARALLEL)
    for query in (
        f"SELECT third(kind), {COUNT} FROM parts GROUP BY 1",
        "SELECT kind, hll_add_agg(hll_hash(third(id))), sum(third(site)) FROM events GROUP BY 1",
    ):
        assert "Partial Mode: Partial" in plan(tables, query)
        assert isinstance(checked(tables, query), list)


def test_virtual_columns_and_nulls_under_a_constraint_that_is_not_valid(tables):
    if tables.info.server_version < 180000:
        pytest.skip("these came with PostgreSQL 18")
    tables.execute(
        """ALTER TABLE events ADD twice int GENERATED ALWAYS AS (site * 2) VIRTUAL, ADD late int;
           UPDATE events SET late = kind, site = nullif(site, 3) WHERE id % 2 = 1;
           ALTER TABLE events ADD NOT NULL site NOT VALID, ADD NOT NULL late NOT VALID"""
    )
    query = f"SELECT count(site), count(twice), count(late), {COUNT} FROM events"
    assert LEAF in plan(tables, query)
    assert checked(tables, query)[0][:3] == (5940, 5940, 3000)


def test_a_false_one_time_filter_keeps_a_join_from_running(tables):
    query = f"""SELECT {COUNT} FROM events JOIN sites ON sites.id = site
                WHERE now() < '2000-01-01' AND 1 / kind > 0"""
    assert outcome(tables, query) == [(0,)]


@pytest.mark.parametrize("rest", ["events GROUP BY page", "events JOIN pages USING (page)"])
def test_comparing_keys_needs_the_privilege(tables, rest):
    tables.execute(
        """CREATE TABLE pages AS SELECT DISTINCT page FROM events; ANALYZE pages;
                      GRANT SELECT ON events, pages TO pg_monitor"""
    )
    query = f"SELECT {COUNT} FROM {rest}"
    assert NODE in plan(tables, query)
    tables.execute("REVOKE EXECUTE ON FUNCTION texteq FROM PUBLIC; SET ROLE pg_monitor")
    with pytest.raises(psycopg.errors.InsufficientPrivilege, match="texteq"):
        tables.execute(query)


def test_a_join_by_an_operator_that_matches_nulls(tables):
    tables.execute(
        """CREATE FUNCTION same(int, int) RETURNS bool IMMUTABLE LANGUAGE plpgsql
               AS 'BEGIN RETURN $1 IS NOT DISTINCT FROM $2; END';
           CREATE OPERATOR === (FUNCTION = same, LEFTARG = int, RIGHTARG = int,
               COMMUTATOR = ===, HASHES);
           CREATE OPERATOR CLASS same_ops FOR TYPE int USING hash
               AS OPERATOR 1 ===, FUNCTION 1 hashint4(int)"""
    )
    query = f"SELECT count(*), {COUNT} FROM events JOIN few ON nullif(kind, 6) === nullif(n, 0)"
    assert checked(tables, query)[0][0] == 6000 - 857


RESCANNED = [
    "SELECT site % 3, approx_count_distinct(visitor + n) FROM events WHERE kind = n GROUP BY 1",
    f"""SELECT region, {COUNT} FROM events JOIN sites ON sites.id = site AND region <> n
        GROUP BY 1""",
    f"""SELECT region, {COUNT} FROM events LEFT JOIN sites ON sites.id + n = site
        GROUP BY 1 HAVING count(*) > n * 300""",
    f"""SELECT region, {COUNT} FROM sites LEFT JOIN events ON sites.id = site AND kind = n
        AND site > n * 2 GROUP BY 1""",
    f"SELECT {COUNT} FROM events WHERE n > 2",
    f"SELECT {COUNT} FROM events WHERE site NOT IN (SELECT id FROM sites WHERE region = n)",
]

UNUSUAL = [
    *(f"SELECT n, inside.* FROM few, LATERAL ({query}) inside" for query in RESCANNED),
    f"""SELECT one, {COUNT} FROM events
        LEFT JOIN (SELECT id, 1 AS one FROM sites) s ON s.id = site GROUP BY 1""",
    f"""SELECT one, {COUNT} FROM sites
        LEFT JOIN (SELECT *, 1 AS one FROM events WHERE site > 2) e ON sites.id = site
        GROUP BY 1""",
    f"""SELECT region, n, {COUNT} FROM events LEFT JOIN sites ON sites.id = site
        LEFT JOIN few ON n = region WHERE n IS DISTINCT FROM 1 GROUP BY ROLLUP (1, 2)""",
    f"""SELECT total, {COUNT} FROM events LEFT JOIN LATERAL
        (SELECT kind + region AS total FROM sites WHERE sites.id = site) s ON true GROUP BY 1""",
    """WITH RECURSIVE steps(n) AS (
           SELECT 0::bigint
           UNION ALL
           SELECT * FROM (SELECT approx_count_distinct(site) + min(n) AS next
                          FROM events JOIN (TABLE steps) s ON kind = n % 7) s WHERE next < 500)
       TABLE steps""",
    f"""SELECT sites, {COUNT} FROM events
        JOIN (SELECT site, approx_count_distinct(id % 37 + kind) AS sites FROM parts GROUP BY 1) s
        USING (site) GROUP BY 1""",
    f"SELECT kind + 1, {COUNT} FROM events WHERE kind + 1 = 99 GROUP BY 1",
    f"SELECT {COUNT} FROM events GROUP BY GROUPING SETS ((), ())",
]


@pytest.mark.parametrize("settings", [FAVOUR_SCAN, f"{PARALLEL}; SET work_mem = '64kB'"])
def test_parameters_placeholders_and_nested_scans(tables, settings):
    tables.execute(settings)
    for query in UNUSUAL:
        assert isinstance(checked(tables, query), list), query


def test_a_row_that_changed_meanwhile_is_counted_again(tables, connect):
    tables.execute("CREATE TABLE totals AS SELECT 1 AS last, 0::bigint AS visitors")
    count = f"SELECT {COUNT} FROM parts WHERE id <= last"
    update = f"UPDATE totals SET visitors = ({count})"
    other = connect()
    assert LEAF in plan(other, update)
    with ThreadPoolExecutor() as pool, tables.transaction():
        tables.execute("UPDATE totals SET last = 5000")
        waiting = pool.submit(other.execute, update)
        while not tables.execute("SELECT FROM pg_locks WHERE NOT granted").rowcount:
            assert not waiting.done()
    expected = stock_outcome(tables, f"SELECT ({count}) FROM totals")
    assert outcome(tables, "SELECT visitors FROM totals") == expected


def test_a_cursor_that_scrolls_and_outlasts_its_transaction(tables):
    query = f"SELECT id, {COUNT} FROM events GROUP BY 1"
    tables.execute(f"{FAVOUR_SCAN}; SET work_mem = '64kB'")
    with tables.transaction():
        tables.execute(f"DECLARE groups SCROLL CURSOR WITH HOLD FOR {query}")
        first = tables.execute("FETCH 3000 FROM groups").fetchall()
        assert tables.execute("FETCH PRIOR FROM groups").fetchone() == first[-2]
    tables.execute("MOVE ABSOLUTE 0 IN groups")
    assert sorted(outcome(tables, "FETCH ALL FROM groups")) == sorted(checked(tables, query))


@pytest.mark.parametrize(
    "query",
    [
        f"SELECT (pair).x, {COUNT} FROM (PAIRS) s GROUP BY 1",
        f"SELECT (pair).x, {COUNT} FROM (PAIRS) s GROUP BY pair",
        f"WITH s AS MATERIALIZED (PAIRS) SELECT (pair).x, {COUNT} FROM s GROUP BY 1",
    ],
)
def test_explain_names_the_field_of_an_anonymous_record(tables, query):
    pairs = "SELECT visitor, information_schema._pg_expandarray(ARRAY[kind]) AS pair FROM events"
    assert "pair).x" in plan(tables, query.replace("PAIRS", pairs), "VERBOSE")


def test_explain_names_the_field_of_a_row_built_below_an_outer_join(tables):
    query = f"""SELECT (pair).f2, {COUNT} FROM events
                LEFT JOIN (SELECT id, (id, region) AS pair FROM sites) s ON s.id = site
                GROUP BY 1"""
    assert ").f2" in plan(tables, query, "VERBOSE")
