"""The operations that postgresql-hll has, on every representation and on other parameters."""

from dataclasses import replace

from bench.engines import Table
from bench.rows import computing, fetching, summing, versus_reference
from bench.tables import paired_sketches


def classic(log2m: int, regwidth: int, values: int, rows: int) -> tuple[str, str, Table]:
    aggregate = f"hll_add_agg(hll_hash_bigint(v), {log2m}, {regwidth})"
    table = paired_sketches(f"classic_{log2m}_{regwidth}_{values}", aggregate, values, rows)
    return f"hll({log2m},{regwidth}) of {values}", f"hll({log2m},{regwidth})", table


# EXPLICIT three times, SPARSE twice, then FULL.
SHAPES = [
    classic(11, 5, 3, 20_000),
    classic(11, 5, 70, 10_000),
    classic(16, 7, 2000, 200),
    classic(11, 5, 400, 10_000),
    classic(15, 4, 3000, 1000),
    classic(4, 4, 500, 20_000),
    classic(13, 1, 6000, 3000),
    classic(10, 2, 2000, 10_000),
    classic(9, 3, 2000, 10_000),
    classic(12, 6, 20_000, 3000),
    classic(17, 5, 150_000, 200),
]

# {other} is another sketch of the same shape.
OPERATIONS = {
    "s || hash": "s || hll_hash_bigint(-id)",
    "s || t": "s || {other}",
    "hll_union_agg": "hll_union_agg(s)",
    "a window of 10 rows": "hll_union_agg(s) OVER (ROWS 9 PRECEDING)",
    "a cast to its own type": "s::{type}",
    "hll_log2m": "hll_log2m(s)",
}

ROWS = []

for shape, own_type, table in SHAPES:
    second = f"(SELECT s FROM {table.name}_pool WHERE id = 99)"
    for operation, column in OPERATIONS.items():
        select = f"SELECT {column.format(other=second, type=own_type)} FROM {table.name}"
        ROWS.append(
            versus_reference(
                f"{operation}, {shape}", 2, computing(select, table), floor=fetching(table)
            )
        )
    # postgresql-hll's estimate is NaN at regwidth 6, so the check is only that each has one.
    estimates = summing(f"SELECT #s FROM {table.name}", table)
    estimates = replace(estimates, check=f"SELECT count(#s) FROM {table.name}")
    ROWS.append(versus_reference(f"hll_cardinality, {shape}", 2, estimates, floor=fetching(table)))
