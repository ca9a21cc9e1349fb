"""Intersections of every pair of 150 overlapping sketches, against inclusion-exclusion."""

from bench.engines import REFERENCE, Table
from bench.rows import Query, Row, summing
from bench.tables import BITMAP_10, DENSE_11, first_rows


def over_pairs(column: str, table: Table) -> Query:
    return summing(
        f"SELECT {column} FROM {table.name} a JOIN {table.name} b ON a.id < b.id",
        table,
    )


def small_sketches(values: int) -> Table:
    """Classic sketches of `values` values, of which half are in all of them."""
    return Table(
        f"overlapping_{values}",
        f"""SELECT id, hll_add_agg(hll_hash_bigint(i + i % 2 * id * {values}::bigint)) AS s
            FROM generate_series(1, 150) id, generate_series(1, {values}) i GROUP BY id""",
    )


def intersections(name: str, ours: Table, theirs: Table) -> Row:
    return Row(
        f"hll_intersection_count, {name}",
        2,
        over_pairs("hll_intersection_count(a.s, b.s)", ours),
        over_pairs("(#a.s) + (#b.s) - (#(a.s || b.s))", theirs).on(REFERENCE),
        tolerance=0.1,
    )


ROWS = [
    intersections("classic", first_rows(DENSE_11, 150), first_rows(DENSE_11, 150)),
    intersections("bitmap", first_rows(BITMAP_10, 150), first_rows(DENSE_11, 150)),
    *(
        intersections(f"{values} values", small_sketches(values), small_sketches(values))
        for values in (12, 100, 400)
    ),
]
