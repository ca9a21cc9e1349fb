"""The batch scan: on 10 million rows, and where it has least to gain."""

from dataclasses import replace

from bench.engines import OURS_SMALL_CACHE, Table
from bench.rows import SCAN_OFF, Query, Row, computing, versus_reference
from bench.tables import EVENTS_3M, EVENTS_10M, EVENTS_100


def rollup(clause: str = "", table: Table = EVENTS_10M, key: str = "bigint(user_id)") -> Query:
    return computing(f"SELECT hll_add_agg(hll_hash_{key}) FROM {table.name} {clause}", table)


def versus_scan_off(name: str, query: Query) -> Row:
    return Row(name, 1, query, query.using(SCAN_OFF), against="the scan off")


APPROXIMATE = Query("SELECT approx_count_distinct(user_id) FROM events_10m", [EVENTS_10M])
COUNT_ROWS = Query("SELECT count(*) FROM events_10m", [EVENTS_10M])

ROWS = [
    versus_reference("one group, bigint key", 3, rollup()),
    versus_reference("one group, text key", 2.5, rollup(key="text(visitor)")),
    versus_reference("two conditions", 2.5, rollup("WHERE amount >= 250 AND campaign < 240")),
    versus_reference("GROUP BY a column", 6, rollup("GROUP BY campaign")),
    versus_reference("GROUP BY date_trunc", 2.5, rollup("GROUP BY date_trunc('day', ts)")),
    versus_reference(
        "a parallel worker", 2.5, rollup().using({"max_parallel_workers_per_gather": 1})
    ),
    Row(
        "approx_count_distinct against count(*)",
        1.5,
        # The two count different things, so the check is that they see the same rows.
        replace(
            APPROXIMATE, check="SELECT count(*), approx_count_distinct(user_id) FROM events_10m"
        ),
        COUNT_ROWS,
        against="count(*)",
    ),
    Row(
        "approx_count_distinct against count(DISTINCT)",
        12,
        APPROXIMATE,
        Query("SELECT count(DISTINCT user_id) FROM events_10m", [EVENTS_10M]),
        against="count(DISTINCT)",
        tolerance=0.03,
    ),
    versus_scan_off("100 rows", rollup(table=EVENTS_100)),
    versus_scan_off("1 million groups", rollup("GROUP BY item", EVENTS_3M)),
    versus_scan_off("larger than shared_buffers", rollup(table=EVENTS_3M).on(OURS_SMALL_CACHE)),
]
