"""Intersections of every pair of 150 overlapping sketches, against inclusion-exclusion."""

from bench.engines import REFERENCE, Table
from bench.rows import Query, Row, summing
from bench.tables import BITMAP_10, DENSE_11, first_rows


def over_pairs(column: str, sketches: Table) -> Query:
    table = first_rows(sketches, 150)
    return summing(
        f"SELECT {column} FROM {table.name} a JOIN {table.name} b ON a.id < b.id",
        table,
    )


ROWS = [
    Row(
        f"hll_intersection_count, {name}",
        2,
        over_pairs("hll_intersection_count(a.s, b.s)", sketches),
        over_pairs("(#a.s) + (#b.s) - (#(a.s || b.s))", DENSE_11).on(REFERENCE),
        tolerance=0.1,
    )
    for name, sketches in (("classic", DENSE_11), ("bitmap", BITMAP_10))
]
