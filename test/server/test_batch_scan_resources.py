"""The memory, temporary files and compiled code of the scan, and what EXPLAIN says of them."""

import re

import psycopg
import pytest
from caps import set_limit
from scan_support import FAVOUR_SCAN, NODE, PARALLEL, checked, outcome, plan, stock_outcome

TABLES = """
CREATE TABLE hits AS
SELECT i AS id, i / 600 AS day, i % 5 AS site, abs(hashint4(i)) % 300 AS page
FROM generate_series(1, 60000) i;
CREATE TABLE sites AS SELECT generate_series(0, 4) AS site;
CREATE TABLE visitors AS SELECT i AS id, md5(i::text) AS name FROM generate_series(1, 30000) i;
CREATE TABLE daily AS
SELECT page, s FROM generate_series(1, 4) day, generate_series(1, 300) page,
    LATERAL (SELECT hll_add_agg(hll_hash_integer(day * i), 12) s FROM generate_series(1, 900) i) s;
CREATE TABLE dense AS SELECT id, s FROM generate_series(1, 12) id,
    (SELECT hll_add_agg(hll_hash_integer(1), 21, 5, 0, 0) s) s;
CREATE AGGREGATE total(int) (SFUNC = int4pl, STYPE = int, PARALLEL = SAFE);
ANALYZE
"""
LIMIT_KB = 256
LITTLE_MEMORY = f"SET work_mem = '{LIMIT_KB}kB'; SET hash_mem_multiplier = 1"

# Most of these start to grow long after their groups were made.
LATE = ", ".join(f"hll_agg(id, 12) FILTER (WHERE day >= {day})" for day in (10, 30, 50, 70))

SPILLING = {
    "many groups": "SELECT hll_agg(site) FROM hits GROUP BY id",
    "late FILTERs": f"SELECT {LATE} FROM hits GROUP BY page",
    "join": f"SELECT {LATE} FROM hits JOIN sites USING (site) GROUP BY page",
    "grouping sets": f"SELECT {LATE} FROM hits GROUP BY GROUPING SETS (page, site, ())",
    "stock rows": f"SELECT {LATE} FROM (TABLE hits OFFSET 0) h GROUP BY page",
    "always dense": "SELECT hll_add_agg(hll_hash_integer(id), 13, 5, 0, 0) FROM hits GROUP BY page",
    "equal hashes": """SELECT hll_agg(id, 8) FROM hits WHERE id < 800
                       GROUP BY array_fill(id * 4294967297, '{1000}')""",
    "unions": "SELECT hll_union_agg(s) FROM daily GROUP BY page",
    "filters and frequencies": """SELECT hll_bloom_agg(id, 2000), hll_freq_agg(id % 20, 8)
                                  FROM hits GROUP BY page""",
    "no combine function": f"SELECT {LATE}, total(site) FROM hits GROUP BY page",
    "large inner side": "SELECT hll_agg(name) FROM hits JOIN visitors USING (id) GROUP BY site",
}


@pytest.fixture(scope="module")
def loaded_db(server):
    with server.create_database("batch_scan_resources") as connection:
        connection.execute(TABLES)
        yield connection


@pytest.fixture
def hits(loaded_db):
    loaded_db.execute(f"RESET ALL; {FAVOUR_SCAN}; {LITTLE_MEMORY}")
    loaded_db.execute("SET enable_sort = off; SET enable_parallel_hash = off")
    return loaded_db


def nodes(node):
    yield node
    for child in node.get("Plans", []):
        yield from nodes(child)


def analyzed(db, query):
    return db.execute(f"EXPLAIN (ANALYZE, TIMING OFF, FORMAT JSON) {query}").fetchone()[0][0]


def usages(db, query):
    """Of each of our nodes in each process that ran it."""
    found = []
    for node in nodes(analyzed(db, query)["Plan"]):
        assert node.get("Strategy") not in ("Hashed", "Mixed")
        if node.get("Custom Plan Provider") == NODE:
            found += [
                usage for usage in [node, *node.get("Worker Usage", [])] if "Batches" in usage
            ]
    return found


def temporary_files(db):
    return outcome(db, "SELECT name FROM pg_ls_tmpdir()")


@pytest.mark.parametrize("workers", ["", PARALLEL], ids=["serial", "parallel"])
@pytest.mark.parametrize("query", SPILLING.values(), ids=SPILLING)
def test_spills_and_stays_near_the_limit(hits, query, workers):
    hits.execute(workers)
    used = usages(hits, query)
    assert any(usage["Batches"] > 1 and usage["Disk Usage"] > 0 for usage in used)
    assert LIMIT_KB / 2 < max(usage["Peak Memory Usage"] for usage in used) <= 3 * LIMIT_KB
    assert isinstance(checked(hits, query), list)
    assert temporary_files(hits) == []


LARGE_VALUES = {
    "states": """SELECT md5(max(repeat(name, 10000))), hll_agg(id) FROM visitors
                 WHERE id < 100 GROUP BY id""",
    "unions": "SELECT #hll_union_agg(s) FROM dense GROUP BY id",
    "joined keys": """SELECT hll_agg(id) FROM visitors JOIN (
                          SELECT site, repeat(site::text, 200000) FROM sites OFFSET 0
                      ) long ON site = id % 5 WHERE id < 100 GROUP BY id, repeat""",
}


@pytest.mark.parametrize("query", LARGE_VALUES.values(), ids=LARGE_VALUES)
def test_keeps_to_the_limit_within_a_batch_of_large_values(hits, query):
    hits.execute("SET work_mem = '8MB'")
    (usage,) = usages(hits, query)
    assert usage["Disk Usage"] > 0 and usage["Peak Memory Usage"] < 2 * 8192
    assert isinstance(checked(hits, query), list)


MATCHES = "p.key = s.key AND s.n BETWEEN p.n AND p.n + 1 AND octet_length(s.filler) > p.key"
SKEWED_JOINS = {
    "Join Key": f"JOIN skewed s ON {MATCHES}",
    "Left Join Key": f"LEFT JOIN skewed s ON {MATCHES}",
    "Right Join Key": f"RIGHT JOIN skewed s ON {MATCHES}",
    "Semi Join Key": f"WHERE EXISTS (SELECT FROM skewed s WHERE {MATCHES})",
    "Anti Join Key": f"WHERE NOT EXISTS (SELECT FROM skewed s WHERE {MATCHES})",
}


@pytest.mark.parametrize("other_keys", [0, 300])
def test_joins_in_blocks_where_one_key_proves_too_common(db, other_keys):
    """Of the rows that probe for that key, some match in each block and some in none."""
    db.execute(
        f"""CREATE TABLE probes AS
            SELECT i % 5 / 4 * i AS key, i * 3 AS n FROM generate_series(1, 1200) i;
            CREATE TABLE skewed WITH (autovacuum_enabled = off) AS
            SELECT i AS key, i AS n, '' AS filler FROM generate_series(1, 100) i; ANALYZE;
            {FAVOUR_SCAN}; SET enable_nestloop = off; SET enable_mergejoin = off"""
    )
    query = "SELECT count(*), sum(p.n), hll_agg(p.n) FROM probes p {}".format
    for number, (label, join) in enumerate(SKEWED_JOINS.items()):
        db.execute(f"PREPARE query{number} AS {query(join)}")
        assert f"  {label}: p.key" in plan(db, f"EXECUTE query{number}")
    db.execute(
        f"""DELETE FROM skewed;
            INSERT INTO skewed SELECT 0, i, repeat(i::text, 400) FROM generate_series(1, 3000) i
                WHERE i % 11 < 3;
            INSERT INTO skewed SELECT i, i * 3, repeat('x', 999)
                FROM generate_series(1, {other_keys}) i;
            {LITTLE_MEMORY}"""
    )
    results = []
    for number in range(len(SKEWED_JOINS)):
        (usage,) = usages(db, f"EXECUTE query{number}")
        assert usage["Peak Memory Usage"] < 3 * LIMIT_KB
        results.append(outcome(db, f"EXECUTE query{number}"))
    assert results == [stock_outcome(db, query(join)) for join in SKEWED_JOINS.values()]
    assert temporary_files(db) == []


def test_writes_no_file_while_the_groups_fit(hits):
    hits.execute("SET work_mem = '16MB'; SET temp_file_limit = 0")
    (usage,) = usages(hits, SPILLING["late FILTERs"])
    assert (usage["Batches"], usage["Disk Usage"]) == (1, 0)


@pytest.mark.parametrize("name", ["many groups", "late FILTERs", "large inner side"])
@pytest.mark.parametrize("workers", ["", PARALLEL], ids=["serial", "parallel"])
def test_temp_file_limit_is_a_clean_error(hits, name, workers):
    hits.execute(f"{workers}; SET temp_file_limit = '100kB'")
    assert NODE in plan(hits, SPILLING[name])
    with hits.transaction():
        with pytest.raises(psycopg.errors.ConfigurationLimitExceeded), hits.transaction():
            hits.execute(SPILLING[name])
        assert temporary_files(hits) == []
    hits.execute("RESET temp_file_limit")
    assert isinstance(checked(hits, SPILLING[name]), list)


def test_a_failed_write_is_a_clean_error(start_server):
    """A limit on the size of files stands for a full disk. It would fail a write of WAL too."""
    server = start_server({"autovacuum": "off"})
    with server.create_database("full_disk") as db:
        db.execute(f"{TABLES}; {FAVOUR_SCAN}; {LITTLE_MEMORY}; CHECKPOINT")
        for query in SPILLING["many groups"], SPILLING["large inner side"]:
            expected = checked(db, query)
            set_limit(db, "fsize", 100_000)
            with pytest.raises(psycopg.Error, match="could not write to file .*pgsql_tmp"):
                db.execute(query)
            set_limit(db, "fsize", "unlimited")
            assert temporary_files(db) == []
            assert outcome(db, query) == expected


@pytest.mark.parametrize("name", ["many groups", "large inner side"])
def test_leaves_no_file_when_it_is_not_read_to_the_end(hits, name):
    notices = []
    hits.add_notice_handler(notices.append)
    with hits.transaction():
        hits.execute(f"DECLARE c CURSOR FOR {SPILLING[name]}; FETCH 1 c; CLOSE c")
        hits.execute(
            f"""SELECT (SELECT s FROM ({SPILLING[name]} HAVING count(*) > -n) q(s) LIMIT 1)
                FROM generate_series(1, 3) n"""
        )
        assert temporary_files(hits) == []
    hits.remove_notice_handler(notices.append)
    assert notices == []


def test_explain_shows_what_each_worker_used(hits):
    query = SPILLING["late FILTERs"]
    hits.execute(f"{PARALLEL}; SET parallel_leader_participation = off")
    final, gather, partial, leaf = nodes(analyzed(hits, query)["Plan"])
    assert (final["Partial Mode"], partial["Partial Mode"]) == ("Finalize", "Partial")
    assert leaf["Source"] == "heap" and "Batches" not in partial
    workers = partial["Worker Usage"]
    assert [worker["Worker Number"] for worker in workers] == [*range(gather["Workers Launched"])]
    assert max(worker["Disk Usage"] for worker in workers) > 0
    assert min(worker["Peak Memory Usage"] for worker in workers) > 0

    line = r"Worker \d:  Batches: \d+  Memory Usage: \d+kB  Disk Usage: \d+kB"
    assert re.search(line, plan(hits, query, "ANALYZE"))
    assert "Batches" not in plan(hits, query)


def test_compiles_no_more_for_many_partitions_than_for_two(db):
    db.execute(f"{FAVOUR_SCAN}; SET jit = on; SET jit_above_cost = 0")
    db.execute("SET jit_inline_above_cost = -1; SET jit_optimize_above_cost = -1")
    if outcome(db, "SELECT pg_jit_available()") == [(False,)]:
        pytest.skip("this PostgreSQL has no JIT")
    functions = []
    for count in 2, 40:
        db.execute(f"CREATE TABLE p{count} (id int, word text) PARTITION BY HASH (id)")
        for i in range(count):
            db.execute(
                f"""CREATE TABLE p{count}_{i} PARTITION OF p{count}
                    FOR VALUES WITH (MODULUS {count}, REMAINDER {i})"""
            )
        db.execute(f"INSERT INTO p{count} SELECT i, i FROM generate_series(1, 4000) i; ANALYZE")
        query = f"""SELECT hll_agg(word || id) FILTER (WHERE strpos(word, id::text) = 1)
                    FROM p{count} WHERE concat(word, id) <> '11'
                    GROUP BY concat(id % 3, word < '5')"""
        assert plan(db, query).count("Source: heap") == count
        functions.append(analyzed(db, query)["JIT"]["Functions"])
    assert functions[0] == functions[1] > 0
