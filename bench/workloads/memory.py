"""The memory of a hash aggregate, as EXPLAIN reports it, and the WAL of small updates."""

from bench.engines import Table
from bench.rows import SCAN_OFF, Limit, Query, Row, value_of, versus_reference
from scripts.cluster import Connection

SMALL_GROUPS = 100_000
GROWING_GROUPS = 3_000
HASH_MEMORY_LIMIT = 2 * 2**20


def peak_bytes(connection: Connection, sql: str) -> float:
    plan = value_of(connection, f"EXPLAIN (ANALYZE, TIMING OFF, FORMAT JSON) {sql}")[0]["Plan"]
    return float(plan["Peak Memory Usage"] * 1024)


def wal_bytes(connection: Connection, sql: str) -> float:
    start = value_of(connection, "SELECT pg_current_wal_insert_lsn()")
    connection.execute(sql)
    return float(value_of(connection, f"SELECT pg_current_wal_insert_lsn() - '{start}'"))


def interleaved(groups: int, values: int, log2m: int, work_mem: str) -> Query:
    """Builds a sketch for each group, from rows that visit the groups in turn."""
    table = Table(
        f"interleaved_{groups}",
        f"SELECT i % {groups} AS g, i FROM generate_series(1, {groups * values}) i",
    )
    sql = f"SELECT hll_add_agg(hll_hash_integer(i), {log2m}) AS s FROM {table.name} GROUP BY g"
    return Query(
        sql,
        [table],
        check=f"SELECT sum(#s) FROM ({sql}) t",
        settings={**SCAN_OFF, "enable_sort": "off", "work_mem": work_mem, "hash_mem_multiplier": 2},
        measure=peak_bytes,
    )


UPDATES = Query(
    """DO $$ BEGIN
           FOR i IN 1..1000 LOOP
               UPDATE counter SET s = s || hll_hash_integer(-(i % 50));
               COMMIT;
           END LOOP;
       END $$""",
    check="SELECT md5(s::text) FROM counter",
    reset="""DROP TABLE IF EXISTS counter;
             CREATE TABLE counter AS
             SELECT hll_add_agg(hll_hash_integer(i), 14) AS s FROM generate_series(1, 100000) i""",
    measure=wal_bytes,
)

ROWS = [
    Row(
        "100,000 groups of 3 values",
        1,
        interleaved(SMALL_GROUPS, 3, 11, "1GB"),
        Limit(400 * SMALL_GROUPS, answer=3 * SMALL_GROUPS),
        against="400 B a group",
        unit="B",
    ),
    Row(
        "3,000 groups that turn dense, work_mem 1MB",
        1,
        interleaved(GROWING_GROUPS, 2000, 12, "1MB"),
        Limit(3 * HASH_MEMORY_LIMIT, answer=2000 * GROWING_GROUPS),
        against="3 x the limit",
        tolerance=0.01,
        unit="B",
    ),
    versus_reference("WAL of 1,000 updates", 10, UPDATES, unit="B"),
]
