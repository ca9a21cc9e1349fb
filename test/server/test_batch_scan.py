"""The batch scan under PostgreSQL's rules of security, isolation and execution."""

import re
import time
from concurrent.futures import ThreadPoolExecutor

import psycopg
import pytest
from scan_support import FAVOUR_SCAN, LEAF, NODE, PARALLEL, checked, outcome, plan, stock_outcome

TABLE = """
CREATE TABLE t (id int PRIMARY KEY, g int, word text, at timestamptz);
INSERT INTO t SELECT i, i % 10, 'w' || i % 7, timestamptz '2024-03-01' + i * interval '17 min'
FROM generate_series(1, 5000) i;
ANALYZE t
"""
PARTITIONS = """
CREATE TABLE p (LIKE t) PARTITION BY RANGE (id);
CREATE TABLE p0 PARTITION OF p FOR VALUES FROM (0) TO (2500);
CREATE TABLE p1 PARTITION OF p FOR VALUES FROM (2500) TO (9999);
INSERT INTO p SELECT * FROM t;
ANALYZE p
"""
SKETCH = "hll_add_agg(hll_hash_integer(id))"
WHOLE = f"SELECT count(*), {SKETCH} FROM t"
GROUPED = f"SELECT g, count(*), {SKETCH} FROM t GROUP BY g"
DENIED = "42501"


def favour_scan(connection):
    connection.execute(f"{FAVOUR_SCAN}; SET enable_indexscan = off; SET enable_bitmapscan = off")
    return connection


@pytest.fixture
def db(db):
    db.execute(TABLE)
    return favour_scan(db)


@pytest.fixture(scope="module")
def shared_db(server):
    """For the many tests that change nothing."""
    with server.create_database("batch_scan") as connection:
        connection.execute(f"{TABLE}; {PARTITIONS}")
        yield favour_scan(connection)


def test_is_chosen_for_the_first_query_of_a_connection_at_default_costs(db, connect):
    assert NODE in plan(connect(), "SELECT approx_count_distinct(word) FROM t")


@pytest.mark.parametrize(
    "query",
    [
        "SELECT count(*) FROM t",
        f"SELECT {SKETCH}, count(DISTINCT id) FROM t",
        f"SELECT {SKETCH}, count(DISTINCT g), count(DISTINCT word) FROM t",
        f"SELECT {SKETCH}, count(DISTINCT 10 / g) FILTER (WHERE g > 0) FROM t",
        f"SELECT {SKETCH}, count(DISTINCT g) FROM t GROUP BY ROLLUP (word)",
        f"SELECT {SKETCH}, sum(DISTINCT g) FROM t",
        f"SELECT {SKETCH}, percentile_disc(0.5) WITHIN GROUP (ORDER BY g) FROM t",
        f"SELECT {SKETCH} FILTER (WHERE random() < 2) FROM t",
        f"SELECT {SKETCH} FROM t GROUP BY generate_series(1, g)",
        f"SELECT {SKETCH} FROM t GROUP BY g::money",
    ],
)
def test_declines(shared_db, query):
    assert isinstance(checked(shared_db, query, used=False), list)


@pytest.mark.parametrize(
    "query",
    [
        f"SELECT {SKETCH} FROM t TABLESAMPLE SYSTEM (90) REPEATABLE (1) GROUP BY g",
        f"SELECT {SKETCH} FROM t WHERE random() < 2 GROUP BY g",
        "SELECT hll_agg(t) FROM t GROUP BY g",
        "SELECT hll_agg(ctid) FROM t GROUP BY g",
    ],
)
def test_takes_the_rows_of_a_stock_scan_where_it_cannot_read_pages(shared_db, query):
    assert LEAF not in plan(shared_db, query)
    assert len(checked(shared_db, query)) == 10


@pytest.mark.parametrize(
    "query",
    [
        f"SELECT {SKETCH}, count(DISTINCT g), count(g), count(*) FROM t",
        f"SELECT {SKETCH}, count(DISTINCT g) FROM t WHERE word <> word",
        f"SELECT word, {SKETCH}, count(DISTINCT nullif(g, 3)) FROM t GROUP BY word",
        f"SELECT g, {SKETCH}, count(DISTINCT g) FROM p GROUP BY g",
        f"SELECT {SKETCH}, count(DISTINCT round(g / 2, g % 2)) FROM t GROUP BY word",
        f"SELECT {SKETCH}, count(DISTINCT g) FILTER (WHERE id < 5), count(DISTINCT g) FROM t",
        f"SELECT {SKETCH} FROM t GROUP BY word HAVING count(DISTINCT g) = 10",
        f"SELECT g + 1, {SKETCH}, count(DISTINCT g + 1) FROM t GROUP BY g",
        f"SELECT current_user, {SKETCH}, count(DISTINCT current_user) FROM t",
    ],
)
def test_counts_a_few_distinct_values_exactly(shared_db, query):
    assert isinstance(checked(shared_db, query), list)


def test_counts_distinct_values_exactly_when_they_prove_many(db):
    db.execute(
        """ALTER TABLE t SET (autovacuum_enabled = off); UPDATE t SET g = id % 1700;
           SET work_mem = '64kB'; SET hash_mem_multiplier = 1"""
    )
    query = "SELECT count(DISTINCT g), hll_add_agg(hll_hash(id), 9, 5, 0) FROM t GROUP BY word"
    assert "Disk Usage" in plan(db, query, "ANALYZE")
    assert sum(count for count, _ in checked(db, query)) == 5000


def test_sorts_where_it_declines(shared_db):
    query = f"SELECT {SKETCH}, sum(random()) FILTER (WHERE id > 9) FROM t GROUP BY g"
    assert re.match("GroupAggregate.*Sort", plan(shared_db, query), re.S)


def test_declines_a_tiny_input(db):
    db.execute("RESET ALL; CREATE TABLE tiny AS SELECT * FROM t LIMIT 100; ANALYZE tiny")
    checked(db, f"SELECT {SKETCH} FROM tiny", used=False)


def test_declines_functions_that_only_have_our_names(db):
    db.execute(
        """CREATE SCHEMA other;
           CREATE FUNCTION other.hll_hash_integer(int) RETURNS hll_hashval IMMUTABLE
               LANGUAGE plpgsql AS 'BEGIN RETURN ($1 % 2)::int8::hll_hashval; END';
           CREATE AGGREGATE other.hll_agg(int) (SFUNC = int4pl, STYPE = int)"""
    )
    assert checked(db, "SELECT #hll_add_agg(other.hll_hash_integer(id)) FROM t") == [(2,)]
    assert checked(db, "SELECT other.hll_agg(g) FROM t", used=False) == [(22500,)]


def test_knows_the_extension_after_renaming_and_recreating_it(db):
    before = checked(db, WHOLE)
    db.execute("ALTER AGGREGATE hll_add_agg(hll_hashval) RENAME TO renamed")
    assert checked(db, WHOLE.replace("hll_add_agg", "renamed")) == before
    db.execute(f"DROP EXTENSION hll; CREATE EXTENSION hll; PREPARE whole AS {WHOLE}; EXECUTE whole")
    db.execute("DROP EXTENSION hll; CREATE EXTENSION hll")
    assert checked(db, WHOLE) == before


@pytest.mark.parametrize(
    "query",
    [
        f"SELECT id, word, at, {SKETCH} FROM t GROUP BY id",
        f"SELECT date_trunc('day', at)::date, {SKETCH} FROM t GROUP BY date_trunc('day', at)",
        f"SELECT g, {SKETCH} FROM t WHERE g = 3 GROUP BY g",
        f"SELECT g, {SKETCH} FROM t WHERE g = 33 GROUP BY g",
        f"SELECT g + id, word, {SKETCH} FROM t WHERE g + id = 12 GROUP BY 1, 2",
        f"SELECT {SKETCH} FROM t GROUP BY (SELECT 1)",
        f"SELECT g, rank() OVER (ORDER BY #{SKETCH}, g) FROM t GROUP BY g ORDER BY g DESC LIMIT 3",
        f"SELECT g FROM t GROUP BY g HAVING #{SKETCH} > 500",
        f"SELECT (SELECT #{SKETCH}) FROM t",
        f"SELECT hll_union_agg(s) FROM (SELECT {SKETCH} s FROM t GROUP BY g) groups",
        f"SELECT {SKETCH} FROM (SELECT id FROM t UNION ALL SELECT -id FROM t) both_signs",
        f"SELECT {SKETCH} FROM t LEFT JOIN t u USING (id)",
        f"SELECT {SKETCH}, avg(g) FROM t",
        f"SELECT {SKETCH} FROM t WHERE g NOT IN (SELECT g FROM t WHERE id < 3)",
        f"SELECT {SKETCH} FROM t JOIN generate_series(1, 9) n ON g = n",
        f"SELECT {SKETCH} FROM t GROUP BY ROLLUP (g)",
        f"SELECT {SKETCH} FROM t GROUP BY GROUPING SETS ((), ())",
        f"SELECT {SKETCH}, grouping(g) FROM t GROUP BY g",
        "SELECT hll_add_agg(hll_hash_integer(id), 11 + g - g) FROM t",
        "SELECT hll_agg(DISTINCT id) FROM t",
    ],
)
def test_shapes_of_query(shared_db, query):
    assert isinstance(checked(shared_db, query), list)


@pytest.mark.parametrize(
    "query",
    [
        "SELECT source, {sketch} FROM {members} WHERE source = 'p' GROUP BY source",
        "SELECT g, word, {sketch} FROM {members} WHERE g = 3 AND word = 'w1' GROUP BY g, word",
        "SELECT upper(word) || '!', g % 2 + 1, {sketch} FROM {members} GROUP BY upper(word), g % 2",
        "SELECT length(m::text) + 1, {sketch} FROM {members} GROUP BY length(m::text)",
    ],
)
def test_columns_that_members_of_a_union_all_compute(shared_db, query):
    members = """(SELECT 't' source, id, g, word FROM t
                  UNION ALL SELECT 'p', id, g + 1, nullif(word, 'w2') FROM p) m"""
    assert isinstance(checked(shared_db, query.format(sketch=SKETCH, members=members)), list)


def test_inheritance_temporary_tables_and_materialized_views(db):
    db.execute(
        """CREATE TABLE child (extra text) INHERITS (t); INSERT INTO child SELECT * FROM t;
           CREATE TEMP TABLE scratch AS TABLE t; CREATE MATERIALIZED VIEW kept AS TABLE t;
           ANALYZE t, child, scratch, kept"""
    )
    for table, rows in [("t", 10000), ("ONLY t", 5000), ("scratch", 10000), ("kept", 10000)]:
        assert checked(db, f"SELECT count(*), {SKETCH} FROM {table}")[0][0] == rows


def test_insert_select_does_not_see_its_own_rows(db):
    insert = "INSERT INTO t SELECT -1 - g, approx_count_distinct(word) FROM t GROUP BY g"
    assert NODE in plan(db, insert)
    assert outcome(db, f"{insert} RETURNING g") == [(7,)] * 10


def test_row_level_security_comes_before_the_users_conditions(db, reader):
    db.execute(
        f"""ALTER TABLE t ENABLE ROW LEVEL SECURITY; CREATE POLICY few ON t USING (g % 5 = 1);
            CREATE VIEW barrier WITH (security_barrier) AS SELECT * FROM t WHERE g % 5 = 1;
            CREATE VIEW summary WITH (security_barrier) AS {GROUPED} HAVING g % 5 = 1;
            CREATE FUNCTION spy(g int) RETURNS bool STABLE COST 0.0001 LANGUAGE plpgsql
                AS 'BEGIN RETURN 1 / (g % 5 = 1)::int = 1; END';
            GRANT SELECT ON t, barrier, summary TO {reader}; SET ROLE {reader}"""
    )
    assert checked(db, f"{WHOLE} WHERE spy(g)")[0][0] == 1000
    assert checked(db, f"SELECT count(*) FILTER (WHERE spy(g)), {SKETCH} FROM t")[0][0] == 1000
    assert len(checked(db, f"{WHOLE} GROUP BY spy(g)")) == 1
    assert len(checked(db, "SELECT * FROM summary WHERE spy(g)")) == 2
    assert checked(db, WHOLE.replace(" t", " barrier WHERE spy(g) GROUP BY g < 9"))[0][0] == 1000


def test_a_policy_that_reads_no_column_gates_the_scan(db, reader):
    db.execute(
        f"""{PARTITIONS}; ALTER TABLE p ENABLE ROW LEVEL SECURITY;
            CREATE POLICY open ON p USING (current_setting('test.open')::bool);
            GRANT SELECT ON p TO {reader}; SET ROLE {reader}"""
    )
    for is_open, rows in [(True, 5000), (False, 0)]:
        db.execute(f"SET test.open = {is_open}")
        assert checked(db, f"SELECT count(*), {SKETCH} FROM p")[0][0] == rows


@pytest.mark.parametrize(
    "revoked",
    [
        "SELECT (g) ON t",
        "EXECUTE ON FUNCTION hll_hash_bigint",
        "EXECUTE ON FUNCTION hll_add_agg(hll_hashval)",
        "EXECUTE ON FUNCTION count()",
        "EXECUTE ON FUNCTION int8(int4)",
        "EXECUTE ON FUNCTION int4lt",
        "EXECUTE ON FUNCTION texteq",
        "EXECUTE ON FUNCTION date(timestamptz)",
    ],
)
def test_privileges_are_checked_when_a_plan_runs(db, reader, revoked):
    db.execute(
        f"""GRANT SELECT (id, g, word, at) ON t TO PUBLIC; SET ROLE {reader};
            PREPARE query AS SELECT count(*), hll_add_agg(hll_hash_bigint(id)) FROM t
            WHERE g < 5 AND word IN ('w1', 'w2') GROUP BY at::date"""
    )
    assert NODE in plan(db, "EXECUTE query")
    db.execute(f"RESET ROLE; REVOKE {revoked} FROM PUBLIC; SET ROLE {reader}")
    assert outcome(db, "EXECUTE query") == DENIED


def test_errors_come_from_the_same_rows(db):
    assert checked(db, f"{WHOLE} WHERE 10 / g > 1") == "22012"
    assert checked(db, f"{WHOLE} WHERE g <> 0 AND 10 / g > 1")[0][0] == 2500
    assert checked(db, "SELECT #hll_agg(10 / g) FILTER (WHERE g > 5) FROM t") == [(1,)]
    assert checked(db, f"{WHOLE} WHERE g > 99 AND id < 1 / (SELECT 0)") == [(0, None)]
    assert checked(db, "SELECT hll_union_agg(hll_empty(10 + g) || hll_hash(g)) FROM t") == "22000"


def test_types_without_equality_are_refused_as_a_stock_plan_does(db):
    db.execute("ALTER TABLE t ADD place point")
    assert checked(db, "SELECT approx_count_distinct(place) FROM t") == "42883"
    assert checked(db, "SELECT approx_count_distinct(place) FROM t WHERE g > 99") == [(0,)]
    assert checked(db, "SELECT approx_count_distinct(hll_hash(place)) FROM t") == [(0,)]


def test_collations(db):
    try:
        db.execute(
            """CREATE COLLATION any_case
               (provider = icu, locale = 'und-u-ks-level2', deterministic = false)"""
        )
    except psycopg.errors.FeatureNotSupported:
        pytest.skip("this PostgreSQL was built without ICU")
    db.execute(
        """UPDATE t SET word = upper(word) WHERE id % 2 = 0;
           ALTER TABLE t ALTER word TYPE text COLLATE any_case; ANALYZE t"""
    )
    assert len(checked(db, f"{WHOLE} GROUP BY word")) == 7
    assert len(checked(db, f'{WHOLE} GROUP BY word COLLATE "C"')) == 14
    assert checked(db, f"{WHOLE} WHERE word = 'w0'")[0][0] == 714
    assert checked(db, "SELECT approx_count_distinct(word) FROM t") == [(7,)]


@pytest.mark.parametrize(
    "zone, start",
    [
        ("America/Sao_Paulo", "2017-10-13"),  # midnight is skipped
        ("America/Havana", "2023-11-03"),  # midnight comes twice
        ("America/St_Johns", "2006-10-27"),  # at 00:01, back into the day before
        ("Australia/Lord_Howe", "2024-04-04"),  # by half an hour
        ("Pacific/Apia", "2011-12-28"),  # a whole day is skipped
        ("Africa/Monrovia", "1972-01-05"),  # an offset with seconds ends
        ("Europe/London", "3000-03-28"),  # past the zone's table
        ("Asia/Kolkata", "0001-12-29 BC"),
        ("UTC", "294276-12-26"),
    ],
)
def test_truncations_around_changes_of_offset(db, zone, start):
    db.execute(
        f"""UPDATE t SET at = '{start}'::timestamptz + id * 7919 % 5000 * interval '79.000001 s';
            ANALYZE t; SET timezone = '{zone}'"""
    )
    keys = [f"date_trunc('{unit}', at)" for unit in ("minute", "hour", "day", "week")]
    for key in [*keys, "at::date", "date_trunc('hour', at::timestamp)"]:
        assert isinstance(checked(db, f"SELECT {key}::text, {SKETCH} FROM t GROUP BY {key}"), list)


def test_serializable_sees_write_skew(db, connect):
    first, second = db, favour_scan(connect())
    for connection in first, second:
        connection.execute("BEGIN ISOLATION LEVEL SERIALIZABLE")
        assert NODE in plan(connection, WHOLE)
    first.execute(WHOLE)
    first.execute("INSERT INTO t VALUES (-1)")
    # This read comes after the write, so only the check on the page can notice it.
    second.execute(WHOLE)
    second.execute("INSERT INTO t VALUES (-2)")
    first.execute("COMMIT")
    with pytest.raises(psycopg.errors.SerializationFailure):
        second.execute("COMMIT")


def test_serializable_sees_a_page_added_after_a_parallel_scan_was_shared_out(db, connect):
    db.execute(
        f"""CREATE FUNCTION gate() RETURNS bool STABLE PARALLEL SAFE LANGUAGE plpgsql
                AS 'BEGIN PERFORM pg_advisory_xact_lock(1); RETURN true; END';
            CREATE TABLE log (n int); ALTER TABLE t ALTER word SET STORAGE PLAIN;
            {PARALLEL}; SET max_parallel_workers = 0"""
    )
    query = f"{WHOLE} WHERE gate()"
    assert re.search(f"Gather.*One-Time Filter.*{LEAF}", plan(db, query), re.S)
    other = connect()
    db.execute("BEGIN ISOLATION LEVEL SERIALIZABLE")
    other.execute("BEGIN ISOLATION LEVEL SERIALIZABLE; SELECT pg_advisory_xact_lock(1); TABLE log")
    with ThreadPoolExecutor() as pool:
        result = pool.submit(outcome, db, query)
        while not other.execute("SELECT FROM pg_locks WHERE NOT granted").rowcount:
            assert not result.done()
        # Too long for the space that any page has left.
        other.execute("INSERT INTO t (id, word) VALUES (-1, repeat('x', 8000)); COMMIT")
        assert result.result()[0][0] == 5000
    with pytest.raises(psycopg.errors.SerializationFailure):
        db.execute("INSERT INTO log VALUES (1); COMMIT")


def test_runs_again_for_a_row_that_was_updated_meanwhile(db, connect):
    db.execute("CREATE TABLE totals AS SELECT 1 AS below, 0::int8 AS total")
    update = f"""UPDATE totals SET total = (SELECT count(*) FROM t WHERE g < below
                 HAVING {SKETCH} IS NOT NULL) RETURNING total"""
    assert NODE in plan(db, update)
    other = connect()
    other.execute("BEGIN; UPDATE totals SET below = 3")
    blocked = f"SELECT pg_blocking_pids({db.info.backend_pid}) <> '{{}}'"
    with ThreadPoolExecutor() as pool:
        result = pool.submit(outcome, db, update)
        while not result.done() and outcome(other, blocked) == [(False,)]:
            time.sleep(0.01)
        other.execute("COMMIT")
        assert result.result() == [(1500,)]


def test_keeps_to_its_snapshot(db, connect):
    db.execute("VACUUM t")
    db.execute("BEGIN ISOLATION LEVEL REPEATABLE READ")
    before = checked(db, GROUPED)
    connect().execute("DELETE FROM t WHERE g = 1; UPDATE t SET g = 0")
    assert checked(db, GROUPED) == before
    db.execute("COMMIT")
    assert [row[:2] for row in checked(db, GROUPED)] == [(0, 4500)]


@pytest.mark.parametrize(
    "inner",
    [
        f"SELECT {SKETCH} FROM t WHERE g < n",
        f"SELECT {SKETCH} FILTER (WHERE g = n) FROM t",
        "SELECT hll_add_agg(hll_hash_integer(id, n * 10)) FROM t",
        f"SELECT {SKETCH} FROM t WHERE g < n GROUP BY g ORDER BY g DESC LIMIT 1",
        f"SELECT {SKETCH} FROM t GROUP BY id % n ORDER BY min(id) LIMIT 1",
        f"SELECT {SKETCH} FROM p WHERE id > n * 1000",
    ],
)
def test_rescans_follow_their_parameters(shared_db, inner):
    assert len(set(checked(shared_db, f"SELECT ({inner}) FROM generate_series(1, 4) n"))) == 4


def test_rescans_follow_the_default_parameters(db):
    inner = f"SELECT hll_log2m({SKETCH}) FROM t WHERE g < n"
    query = f"SELECT ({inner}) FROM generate_series(10, 12) n"
    assert NODE in plan(db, query)
    db.execute(f"BEGIN; DECLARE c NO SCROLL CURSOR FOR {query}")
    for log2m in 8, 13:
        db.execute(f"SET hll.default_log2m = {log2m}")
        assert outcome(db, "FETCH c") == [(log2m,)]


def test_parallel_rescans(db):
    db.execute(f"{PARALLEL}; SET enable_material = off")
    query = f"SELECT * FROM generate_series(1, 3) n LEFT JOIN ({WHOLE}) whole ON count > n"
    assert re.search(r"Gather .*loops=3", plan(db, query, "ANALYZE"))
    assert [row[1] for row in checked(db, query)] == [5000] * 3


def test_generic_plans_prune_partitions(db):
    query = f"SELECT count(*), {SKETCH} FROM p WHERE id >= $1"
    db.execute(f"{PARTITIONS}; SET plan_cache_mode = force_generic_plan")
    db.execute(f"PREPARE query(int) AS {query}")
    for first, scans in [(1, 2), (3000, 1), (10000, 0)]:
        assert plan(db, f"EXECUTE query({first})").count(LEAF) == scans
        expected = stock_outcome(db, query.replace("$1", str(first)))
        assert outcome(db, f"EXECUTE query({first})") == expected


def test_cursors(db):
    expected = checked(db, GROUPED)
    db.execute(f"BEGIN; DECLARE c SCROLL CURSOR WITH HOLD FOR {GROUPED}")
    rows = db.execute("FETCH 3 c").fetchall()
    assert db.execute("FETCH PRIOR c").fetchall() == [rows[1]]
    db.execute("DELETE FROM t; COMMIT; MOVE ABSOLUTE 0 c")
    assert outcome(db, "FETCH ALL c") == expected


def test_can_be_cancelled(db):
    notices = []
    db.add_notice_handler(notices.append)
    slow = f"{WHOLE} WHERE length(repeat(word, 10000000)) > 0"
    assert NODE in plan(db, slow)
    db.execute("SET statement_timeout = 50")
    with pytest.raises(psycopg.errors.QueryCanceled):
        db.execute(slow)
    db.execute("RESET statement_timeout")
    assert checked(db, WHOLE)[0][0] == 5000
    db.execute("TRUNCATE t")
    assert notices == []


def test_jit(db):
    db.execute("SET jit = on; SET jit_above_cost = 0")
    if not db.execute("SELECT pg_jit_available()").fetchone()[0]:
        pytest.skip("this PostgreSQL has no JIT")
    query = f"SELECT g % 3, {SKETCH} FROM t WHERE word || id LIKE '%1' GROUP BY 1"
    assert "JIT" in plan(db, query, "ANALYZE")
    assert len(checked(db, query)) == 1


def test_spills_within_work_mem(db):
    """Groups that grow late, and keys that are far larger than their rows."""
    db.execute(
        """CREATE TABLE big AS SELECT i AS id, i % 100 AS g,
               CASE WHEN i % 100 = 0 THEN repeat(i::text, 3000) END AS word
           FROM generate_series(1, 50000) i; ANALYZE big"""
    )
    for key in "g", "word":
        query = f"SELECT hll_add_agg(hll_hash_integer(id), 13) FROM big GROUP BY {key}"
        expected = stock_outcome(db, query)
        db.execute(f"PREPARE by_{key} AS {query}; EXECUTE by_{key}")
        db.execute("SET work_mem = '256kB'; SET hash_mem_multiplier = 1")
        report = plan(db, f"EXECUTE by_{key}", "ANALYZE")
        batches, peak = re.search(r"Batches: (\d+)  Memory Usage: (\d+)", report).groups()
        assert int(peak) < 2 * 256 and (int(batches) > 1 or key == "word")
        assert outcome(db, f"EXECUTE by_{key}") == expected
        db.execute("RESET work_mem")


def test_keeps_to_work_mem_when_large_keys_follow_small_ones(db):
    db.execute(
        """INSERT INTO t SELECT i, 0, repeat(i::text, 50000) FROM generate_series(6001, 6060) i;
           SET work_mem = '1MB'; SET hash_mem_multiplier = 1"""
    )
    query = f"SELECT md5(word), count(*), {SKETCH} FROM t WHERE id % 9 > 0 GROUP BY word"
    assert len(checked(db, query)) == 7 + 53
    peak = re.search(r"Memory Usage: (\d+)", plan(db, query, "ANALYZE")).group(1)
    assert int(peak) < 2 * 1024


def test_frees_expanded_arrays_after_each_row(db):
    arrays = "SELECT count(*) FROM pg_backend_memory_contexts WHERE name = 'expanded array'"
    query = f"SELECT {SKETCH} FROM t WHERE cardinality(array_append('{{1}}', g)) > 0"
    assert NODE in plan(db, query)
    db.execute(f"BEGIN; DECLARE c CURSOR FOR {query}; FETCH 1 c")
    assert outcome(db, arrays) == [(0,)]


def test_rescans_groups_that_were_spilled(db):
    inner = f"SELECT {SKETCH} FROM t WHERE g < n GROUP BY id % 2000 ORDER BY min(id) DESC LIMIT 1"
    query = f"SELECT ({inner}) FROM generate_series(7, 9) n"
    expected = stock_outcome(db, query)
    db.execute(f"PREPARE query AS {query}; EXECUTE query; SET work_mem = '64kB'")
    db.execute("SET hash_mem_multiplier = 1")
    assert re.search("Disk Usage", plan(db, "EXECUTE query", "ANALYZE"))
    assert outcome(db, "EXECUTE query") == expected


@pytest.mark.parametrize("source, counts", [("heap", [1, 5000, 0, 0]), ("bitmap", [0, 0, 1, 5000])])
def test_counts_its_rows_in_the_table_statistics(db, source, counts):
    read = """SELECT seq_scan, seq_tup_read, idx_scan, idx_tup_fetch
              FROM pg_stat_xact_user_tables WHERE relname = 't'"""
    db.execute(f"SET enable_seqscan = {source == 'heap'}")
    db.execute(f"SET enable_bitmapscan = {source == 'bitmap'}")
    db.execute(f"BEGIN; PREPARE query AS {WHOLE} WHERE id > 0")
    assert f"Source: {source}" in plan(db, "EXECUTE query")
    before = db.execute(read).fetchone()
    db.execute("EXECUTE query")
    assert [now - then for now, then in zip(db.execute(read).fetchone(), before)] == counts


def test_hot_standby(start_server):
    primary = start_server()
    with primary.create_database("replicated") as db:
        db.execute(TABLE)
        db.execute("VACUUM t")
        with start_server(primary=primary).connect("replicated") as standby:
            db.execute("DELETE FROM t WHERE g = 1")
            deadline = time.monotonic() + 30
            while outcome(standby, "SELECT count(*) FROM t") != [(4500,)]:
                assert time.monotonic() < deadline
                time.sleep(0.01)
            assert checked(standby, GROUPED) == checked(db, GROUPED)


@pytest.mark.parametrize("grouping", ["g", "ROLLUP (g, word)", "id"])
def test_force_groupagg_never_hashes(db, connect, grouping):
    db.execute(PARTITIONS)
    query = f"SELECT {SKETCH} FROM p GROUP BY {grouping}"
    fresh = connect()
    fresh.execute(f"{PARALLEL}; SET enable_partitionwise_aggregate = on; SET enable_sort = off")
    fresh.execute("SET hll.force_groupagg = on; SET jit = off")
    assert not re.search("Hash|Mixed|" + NODE, plan(fresh, query))
    assert outcome(fresh, query) == outcome(db, query)
    assert "Hash" in plan(fresh, query.replace(SKETCH, "count(*)"))


def test_force_groupagg_still_hashes_keys_that_have_no_order(db):
    db.execute("SET hll.force_groupagg = on")
    assert len(outcome(db, f"{WHOLE} GROUP BY g::text::xid")) == 10
