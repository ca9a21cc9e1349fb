"""The largest inputs answer a cancel within a second, and cost grows no faster than the job."""

import time

import psycopg
import pytest
from caps import MB, cap, cpu_seconds, memory

pytestmark = pytest.mark.soak

LARGEST = {
    "full": ("hll_add_agg(hll_hash(i), 24, 8, 0, 0)", 6_000_000),
    "sparse": ("hll_add_agg(hll_hash(i), 24, 8, 0, 1)", 4_000_000),
    "explicit": ("hll_add_agg(hll_hash(i), 24, 8, 131072)", 131072),
    "bitmap": ("hll_agg(i, 20)", 6_000_000),
    "bigquery": ("hll_agg_for('bigquery', i, 24)", 6_000_000),
    "datasketches": ("hll_agg_for('datasketches', i, 21)", 6_000_000),
}

USES = [
    "a::text::hll",
    "a || b",
    "a::hll(4)",
    "hll_print(a)",
    "hll_estimate(a, 'ml')",
    "hll_overlap(a, b, 0.999999)",
    "hll_intersection_count(a, b, a || b, b)",
    "hll_private_count(a, 0.001)",
    "hll_merge(VARIADIC array_fill(a, '{10}'))",
]
EXCHANGE = "hll_import(hll_export(a), hll_format(a))"

ROWS = "(SELECT generate_series(1, {}) AS i) t"
ENDLESS = ROWS.format(10**12)

# A call of x, and x.
HUGE_ARGUMENTS = [
    ("hll_add_all(hll_empty(24), x)", "array_fill(hll_hash(1), '{30000000}')"),
    ("hll_insert_all(NULL, x)", "array_fill(1, '{60000000}')"),
    ("hll_insert_all(NULL, x)", "array_fill(repeat('9', 131072)::numeric, '{3000}')"),
    ("hll_hash(x)", "array_fill(1, '{60000000}')"),
    ("hll_hash(x)", "repeat(repeat('x', 1000), 250000)"),
    ("hll_agg_for('datasketches-utf16', x)", "repeat(repeat('é', 1000), 80000)"),
    ("hll_merge(VARIADIC x)", "array_fill(hll_insert(NULL, 1), '{20000000}')"),
]

LONG_QUERIES = [
    *(f"SELECT {call} FROM (SELECT {x} AS x OFFSET 0) t" for call, x in HUGE_ARGUMENTS),
    f"SELECT hll_add_agg(hll_hash(i), 24) FROM {ENDLESS}",
    f"SELECT hll_union_agg(a) FROM largest, {ENDLESS} WHERE name = 'full'",
    f"SELECT hll_agg(i, 20) OVER (ROWS 1000 PRECEDING) FROM {ENDLESS}",
    f"SELECT approx_count_distinct(i) OVER (ROWS 200000 PRECEDING) FROM {ENDLESS}",
    f"""SELECT hll_agg(i) OVER (ROWS BETWEEN CURRENT ROW AND 1000000 FOLLOWING EXCLUDE TIES)
        FROM {ROWS.format(2000000)}""",
]

BATCH_SCANS = [
    "SELECT hll_merge_agg(s), hll_union_agg(s) FROM heavy",
    "SELECT approx_count_distinct(body), hll_agg(body) FROM heavy",
    "SELECT hll_agg(id) FROM heavy WHERE md5(body) <> ''",
    "SELECT hll_agg(id) FROM heavy GROUP BY body",
    "SELECT hll_agg(id) FROM heavy WHERE body = repeat('x', 16000000)",
]

# Each job is proportional to n. No frame is so wide that PostgreSQL moves its rows to disk.
GROWING = [
    ("SELECT approx_count_distinct(i) FROM " + ROWS.format("{n}"), 10**6),
    ("SELECT hll_add_agg(hll_hash(i), 24, 5, 131072) FROM " + ROWS.format("{n}"), 13107),
    ("SELECT hll_add_agg(i::hll_hashval, 24, 5, 131072) FROM " + ROWS.format("{n}"), 13107),
    ("SELECT hll_add_agg(hll_hash(i), 24, 5, 0) FROM " + ROWS.format("{n}"), 10**5),
    ("SELECT hll_agg(i, 20) FROM " + ROWS.format("{n}"), 10**5),
    ("SELECT hll_agg(i) FROM " + ROWS.format("{n} * 10") + " GROUP BY i % {n}", 20000),
    ("SELECT hll_insert_all(NULL, ARRAY(SELECT generate_series(1, {n})))", 10**6),
    ("SELECT hll_hash(ARRAY(SELECT generate_series(1, {n})))", 10**6),
    ("SELECT hll_merge(VARIADIC ARRAY(SELECT hll_insert(NULL, generate_series(1, {n}))))", 10**5),
    (
        "SELECT approx_count_distinct(i) OVER (ROWS {n} PRECEDING) FROM " + ROWS.format("{n} * 3"),
        5000,
    ),
    (
        "SELECT hll_union_agg(hll_insert(NULL, i)) OVER (ROWS {n} PRECEDING) FROM "
        + ROWS.format("{n} * 3"),
        3000,
    ),
    ("SELECT hll_private_count(NULL, 10.0 / {n}) FROM " + ROWS.format(1000), 1000),
]


@pytest.fixture(scope="module")
def largest(server):
    with server.create_database("largest") as db:
        db.execute("CREATE TABLE largest (name text, a hll, b hll)")
        for name, (build, count) in LARGEST.items():
            a, b = (
                f"SELECT {build} FROM (SELECT generate_series({first}, {first + count - 1})) t (i)"
                for first in (0, count // 2)
            )
            db.execute(f"INSERT INTO largest VALUES ('{name}', ({a}), ({b}))")
        yield db


def prepared(server, database, query):
    """A new backend with the query planned, and so its constants built, which is not our work."""
    db = server.connect(database)
    db.execute(f"SET max_parallel_workers_per_gather = 0; PREPARE q AS {query}; EXPLAIN EXECUTE q")
    return cap(db, 512)


def run(db, seconds):
    """Whether the prepared query ended in time, and how long it took."""
    db.execute(f"SET statement_timeout = '{seconds}s'")
    start = time.monotonic()
    try:
        db.execute("EXPLAIN (ANALYZE, TIMING OFF) EXECUTE q")
    except psycopg.errors.QueryCanceled:
        return False, time.monotonic() - start
    return True, time.monotonic() - start


def assert_cancels_promptly(server, query):
    """Cancels it ever later, until it ends by itself."""
    worst = 0
    with prepared(server, "largest", query) as db:
        for delay in (0.01, 0.1, 0.3, 0.9):
            ended, seconds = run(db, delay)
            worst = max(worst, seconds - delay)
            if ended:
                break
    outcome = f"{seconds:.3f} s in all" if ended else "never ended"
    print(f"\n{worst:.3f} s to cancel, {outcome}: {query}", end="")
    assert worst < 1


@pytest.mark.parametrize("name", LARGEST)
def test_largest_sketches(server, largest, name):
    for use in USES + [EXCHANGE] * (name in ("bigquery", "datasketches")):
        assert_cancels_promptly(server, f"SELECT {use} FROM largest WHERE name = '{name}'")


@pytest.mark.parametrize("query", LONG_QUERIES, ids=range(len(LONG_QUERIES)))
def test_long_queries(server, largest, query):
    assert_cancels_promptly(server, query)


def test_batch_scan_of_large_values(server, largest):
    """A page holds a hundred pointers to 16 MB each, so one batch is seconds of work."""
    largest.execute(
        """CREATE TABLE heavy (id int, s hll COMPRESSION pglz, body text);
           ALTER TABLE heavy ALTER s SET STORAGE extended;
           INSERT INTO heavy SELECT 1, hll_empty(24, 8, 0, 0) || hll_hash(1), repeat('x', 16000000);
           INSERT INTO heavy SELECT heavy.* FROM heavy, generate_series(1, 600);
           ANALYZE heavy (id)"""
    )
    for query in BATCH_SCANS:
        plan = "".join(line for (line,) in largest.execute(f"EXPLAIN {query}"))
        assert "Custom Scan" in plan, query
        assert_cancels_promptly(server, query)


def cost(server, db, query):
    """The CPU time of a run, and the megabytes that the query added at its peak."""
    runs = 3
    with prepared(server, db.info.dbname, query) as backend:
        start, before = cpu_seconds(backend), memory(backend, "VmSize")
        assert all(run(backend, 10)[0] for _ in range(runs))
        return (cpu_seconds(backend) - start) / runs, (memory(backend, "VmPeak") - before) / MB


@pytest.mark.parametrize("query, n", GROWING, ids=range(len(GROWING)))
def test_ten_times_the_size(server, db, query, n):
    small_time, small_peak = cost(server, db, query.format(n=n))
    large_time, large_peak = cost(server, db, query.format(n=10 * n))
    print(
        f"\n{small_time:.3f} to {large_time:.3f} s, {small_peak:.0f} to {large_peak:.0f} MB:",
        query.format(n=n),
        end="",
    )
    # Caches and doubling tables account for the margin; a quadratic cost would be 100.
    assert large_time < 30 * small_time
    assert large_peak < 20 * max(small_peak, 1)
