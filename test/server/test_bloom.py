"""Bloom filters on a server: their documented bytes, their plans, and probing TOASTed ones."""

import struct

import pytest
from caps import cap
from scan_support import FAVOUR_SCAN, NODE, PARALLEL, checked, plan

WORD = 2**64 - 1


def remix(word):
    word = word + 0x9E3779B97F4A7C15 & WORD
    for multiplier in (0xFF51AFD7ED558CCD, 0xC4CEB9FE1A85EC53):
        word = (word ^ word >> 33) * multiplier & WORD
    return word ^ word >> 33


def documented_filter(hashes, blocks, probes, capacity):
    """The bytes as docs/format.md describes them."""
    has_blocks = len(hashes) > min(8 * blocks, 16383)
    words = [0] * 8 * blocks if has_blocks else sorted(hashes)
    for seed in hashes if has_blocks else []:
        for _ in range(probes):
            block, bits = (seed >> 32) * blocks >> 32, remix(seed)
            for i in range(8):
                words[8 * block + i] |= 1 << (bits >> 8 * i & 63)
            seed = remix(bits)
    return struct.pack(f"<4B2I{len(words)}Q", 0xB1, has_blocks, probes, 0, blocks, capacity, *words)


def documented_shape(capacity, rate):
    probes = 3 if rate < 1e-5 else 2 if rate < 1e-3 else 1

    def rate_with(blocks):
        mean, weights = capacity * probes / blocks, [1.0]
        for load in range(1, 256):
            weights.append(weights[-1] * mean / load)
        chance = sum(w * (1 - (63 / 64) ** j) ** 8 for j, w in enumerate(weights)) / sum(weights)
        return chance**probes

    return next(b for b in range(capacity // 128 + 1, capacity) if rate_with(b) <= rate), probes


@pytest.mark.parametrize("rate", [0.1, 0.01, 1e-3, 1e-4, 1e-5, 1e-9])
def test_bytes_are_as_documented(db, rate):
    blocks, probes = documented_shape(2000, rate)
    for count in (1, 8 * blocks, 8 * blocks + 1, 2000):
        stored, hashes = db.execute(
            f"""SELECT hll_bloom_agg(i, 2000, {rate})::bytea, array_agg(hll_hash(i)::bigint)
                FROM generate_series(1, {count}) i"""
        ).fetchone()
        assert stored == documented_filter([h & WORD for h in hashes], blocks, probes, 2000)


def test_no_plan_changes_the_bytes(db):
    db.execute(
        f"""CREATE TABLE t AS SELECT i, i % 7 AS few, (i % 999) * (i % 3) / 2 AS many,
                                     nullif(i % 9000, 5) AS number, md5((i % 9000)::text) AS word
            FROM generate_series(1, 40000) i;
            CREATE TABLE parts AS
                SELECT few, many, hll_bloom_agg(word, 500) AS f FROM t GROUP BY 1, 2;
            ANALYZE; {FAVOUR_SCAN}"""
    )
    built = "hll_bloom_agg(number, 9000), hll_bloom_agg(word, 100, 1e-6) FILTER (WHERE i > 99)"
    queries = [
        f"SELECT {aggregates} FROM {table} {grouping}"
        for aggregates, table in [(built, "t"), ("hll_bloom_union_agg(f)", "parts")]
        for grouping in ("", "GROUP BY few", "GROUP BY many", "GROUP BY ROLLUP (few, many % 9)")
    ]
    serial = [checked(db, query) for query in queries]
    db.execute("SET work_mem = '64kB'")
    assert "Disk Usage" in plan(db, queries[2], "ANALYZE")
    assert [checked(db, query) for query in queries] == serial
    db.execute(PARALLEL)
    assert "Gather" in plan(db, queries[1])
    assert [checked(db, query) for query in queries] == serial


@pytest.mark.parametrize("scan", ["on", "off"])
def test_many_large_filters_keep_within_memory(db, scan):
    """Each query's filters come to 190 MB."""
    db.execute(
        f"""CREATE TABLE t AS SELECT generate_series(1, 30 * 17000) AS i;
            CREATE TABLE one AS SELECT hll_bloom_agg(i, 5000000) AS f FROM t WHERE i <= 17000;
            CREATE TABLE copies AS SELECT generate_series(1, 30) AS n;
            ANALYZE; {FAVOUR_SCAN}; SET work_mem = '8MB'; SET hll.enable_batch_scan = {scan}"""
    )
    cap(db, 80)
    for filters in (
        "SELECT hll_bloom_agg(i, 5000000) FROM t GROUP BY i % 30",
        "SELECT hll_bloom_union_agg((TABLE one)) FROM copies GROUP BY n",
    ):
        query = f"SELECT count(*) FROM ({filters} OFFSET 0) t(f) WHERE length(f::bytea) > 6e6"
        assert (NODE in plan(db, query)) == (scan == "on")
        assert db.execute(query).fetchone() == (30,)


@pytest.mark.parametrize(
    ("large", "growing"),
    [
        ("hll_bloom_agg(id, 1000000)", "hll_bloom_union_agg(b)"),
        ("hll_freq_agg(id, 16)", "hll_freq_union_agg(f)"),
        ("hll_freq_agg(id, 16)", "hll_freq_agg(id::text)"),
    ],
)
def test_groups_that_cannot_spill_are_sorted_unless_they_fit(db, large, growing):
    """total() keeps a group from being spilled. Unions and texts have no known size."""
    db.execute(
        """CREATE AGGREGATE total(int) (SFUNC = int4pl, STYPE = int);
           CREATE TABLE t AS
           SELECT i AS id, i / 2 AS many, i % 3 AS few,
                  hll_bloom_agg(i, 100) AS b, hll_freq_agg(i) AS f
           FROM generate_series(1, 5000) i GROUP BY i;
           ANALYZE"""
    )
    assert NODE not in plan(db, f"SELECT {large}, total(few) FROM t GROUP BY many")
    assert NODE in plan(db, f"SELECT {large}, total(many) FROM t GROUP BY few")
    assert NODE not in plan(db, f"SELECT {growing}, total(many) FROM t GROUP BY few")
    assert NODE in plan(db, f"SELECT {growing}, sum(few) FROM t GROUP BY many")


def test_a_sliding_union_equals_that_of_its_frame(db):
    db.execute(
        """CREATE TABLE days AS
           SELECT day, (SELECT hll_bloom_agg(day * 50 + i, 1000) AS f
                        FROM generate_series(1, day % 9 * 20) i)
           FROM generate_series(1, 60) day"""
    )
    differing = """
        SELECT count(*) FILTER (WHERE sliding IS DISTINCT FROM (
            SELECT hll_bloom_union_agg(f) FROM days WHERE day BETWEEN d - 3 AND d - 1))
        FROM (SELECT day AS d, hll_bloom_union_agg(f) OVER earlier AS sliding FROM days
              WINDOW earlier AS (ORDER BY day ROWS BETWEEN 3 PRECEDING AND 1 PRECEDING)) t"""
    assert db.execute(differing).fetchone() == (0,)


def create_filters(db, rate=0.01, storage="EXTERNAL"):
    """Six of about 250 kB. Filter n has the multiples of n; the last two keep their hashes."""
    db.execute(
        f"""SET jit = off; SET max_parallel_workers_per_gather = 0;
            CREATE TABLE filters (n int, f hll_bloom);
            ALTER TABLE filters ALTER f SET STORAGE {storage};
            INSERT INTO filters SELECT n, (SELECT hll_bloom_agg(i * n, 200000, {rate})
                                           FROM generate_series(1, 70000 / n) i)
            FROM generate_series(1, 6) n"""
    )


@pytest.mark.parametrize("work_mem", ["64kB", "600kB", "64MB"])
@pytest.mark.parametrize(
    "rate, storage", [(0.01, "EXTERNAL"), (1e-6, "EXTERNAL"), (1e-6, "EXTENDED")]
)
def test_probing_in_turn_gives_the_answers_of_a_filter_in_memory(db, work_mem, rate, storage):
    create_filters(db, rate, storage)
    db.execute(f"SET work_mem = '{work_mem}'")
    in_turn = """SELECT n, i, hll_bloom_contains(f, i) FROM generate_series(1, 120) i,
                 LATERAL (SELECT * FROM filters WHERE i > 0 OFFSET 0) each"""
    in_memory = """SELECT n, i, hll_bloom_contains(f, i)
                   FROM (SELECT n, f || f AS f FROM filters OFFSET 0) each,
                   LATERAL (SELECT generate_series(1, 120 + 0 * n) AS i) numbers"""
    answers = sorted(db.execute(in_turn))
    assert answers == sorted(db.execute(in_memory))
    assert {found for n, i, found in answers if i % n == 0} == {True}
    assert sum(found for n, i, found in answers if i % n != 0) < 5


def buffers(db, query):
    ((explained,),) = db.execute(f"EXPLAIN (ANALYZE, BUFFERS, FORMAT JSON) {query}").fetchone()
    return explained["Plan"]["Shared Hit Blocks"] + explained["Plan"]["Shared Read Blocks"]


def test_one_probe_reads_little_and_many_read_the_filter_once(db):
    db.execute(
        """CREATE TABLE big AS
               SELECT hll_bloom_agg(i, 2000000) AS f FROM generate_series(1, 20000) i;
           SET work_mem = '64kB'; SET jit = off"""
    )
    one, whole = "SELECT hll_bloom_contains(f, 1) FROM big", "SELECT hll_bloom_info(f) FROM big"
    many = "SELECT hll_bloom_contains((TABLE big), generate_series(1, 20000))"
    db.execute(f"{one}; {whole}")
    assert buffers(db, one) < 20 and buffers(db, whole) > 300
    assert buffers(db, many) < 4 * buffers(db, whole)


def test_the_cache_keeps_within_work_mem(db):
    db.execute(
        """CREATE TABLE filters AS
           SELECT n, hll_bloom_insert_all(hll_bloom_empty(5000),
                                          ARRAY(SELECT generate_series(n, n + 900)))
           FROM generate_series(1, 3000) n; SET work_mem = '1MB'"""
    )
    held = """SELECT CASE WHEN hll_bloom_contains(f, n) AND n = 3000 THEN (
                  SELECT sum(total_bytes) FROM pg_backend_memory_contexts
                  WHERE name IN ('hll cached value', 'hll TOAST cache')) END
              FROM filters t(n, f) OFFSET 2999"""
    assert 2**19 < db.execute(held).fetchone()[0] < 1.2 * 2**20


def test_a_session_sees_each_new_filter(db):
    db.execute(
        """CREATE TABLE seen AS
               SELECT hll_bloom_agg(-i, 20000, 1e-6) AS f FROM generate_series(1, 20000) i;
           DO $$ DECLARE filter hll_bloom; BEGIN
               FOR i IN 1..20 LOOP FOR added IN 0..1 LOOP
                   SELECT f INTO filter FROM seen;
                   FOR again IN 1..10 LOOP
                       ASSERT hll_bloom_contains(filter, i) = (added = 1);
                   END LOOP;
                   UPDATE seen SET f = hll_bloom_insert(f, i);
               END LOOP; END LOOP;
           END $$"""
    )
    assert db.execute("SELECT hll_bloom_contains(f, 20) FROM seen").fetchone() == (True,)


def test_small_groups_stay_small_at_the_largest_capacity(db):
    sizes = """SELECT max(length(f::bytea)) FROM (
                   SELECT hll_bloom_agg(i, 100000000) FROM generate_series(0, 29999) i
                   GROUP BY i / 3) t(f)"""
    assert cap(db, 32).execute(sizes).fetchone() == (36,)


def test_the_largest_filter(db):
    query = """SELECT length(f::bytea), hll_bloom_contains(f, 7), hll_bloom_contains(f, -7)
               FROM (SELECT hll_bloom_agg(i, 106318358) FROM generate_series(1, 17000) i) t(f)"""
    assert cap(db, 300).execute(query).fetchone() == (12 + 2**27, True, False)
