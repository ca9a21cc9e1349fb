"""Bitmaps at log2m 10 against postgresql-hll at log2m 11, where their errors are equal."""

from dataclasses import replace

from bench.engines import REFERENCE
from bench.rows import Query, Row, computing, summing
from bench.tables import BITMAP_10, DENSE_11, EVENTS_3M, first_rows

TOLERANCE = 0.1


def at_equal_error(name: str, target: float, column: str, rows: int = 0) -> Row:
    ours, theirs = (
        summing(f"SELECT {column} FROM {table.name}", table)
        for table in (first_rows(all, rows) if rows else all for all in (BITMAP_10, DENSE_11))
    )
    return Row(name, target, ours, theirs.on(REFERENCE), tolerance=TOLERANCE)


def checked_by_estimate(select: str, query: Query) -> Query:
    return replace(query, check=f"SELECT sum(#v) FROM ({select}) t(v)")


INSERT = "SELECT hll_insert(s, -id) FROM bitmap_10"
ADD = "SELECT hll_add(s, hll_hash_bigint(-id)) FROM dense_11"

ROWS = [
    at_equal_error("hll_union_agg", 3, "#hll_union_agg(s)"),
    at_equal_error("hll_cardinality", 8, "#s"),
    at_equal_error(
        "window of 30 rows", 15, "#hll_union_agg(s) OVER (ORDER BY id ROWS 29 PRECEDING)", 7300
    ),
    Row(
        "approx_count_distinct against hll_add_agg",
        1,
        Query("SELECT approx_count_distinct(user_id) FROM events_3m", [EVENTS_3M]),
        Query(
            "SELECT #hll_add_agg(hll_hash_bigint(user_id)) FROM events_3m",
            [EVENTS_3M],
            engine=REFERENCE,
        ),
        tolerance=TOLERANCE,
    ),
    Row(
        "hll_insert against hll_add",
        2,
        checked_by_estimate(INSERT, computing(INSERT, BITMAP_10)),
        checked_by_estimate(ADD, computing(ADD, DENSE_11)).on(REFERENCE),
        tolerance=TOLERANCE,
    ),
]
