"""Sliding windows over dense sketches."""

from bench.rows import summing, versus_reference
from bench.tables import DENSE_11, first_rows

ROWS = []

for name, preceding, rows, target in (
    ("7 rows", "6", 7300, 8),
    ("30 rows", "29", 7300, 20),
    ("365 rows", "364", 3650, 150),
    ("cumulative", "UNBOUNDED", 7300, 4),
):
    days = first_rows(DENSE_11, rows)
    query = summing(
        f"SELECT #hll_union_agg(s) OVER (ORDER BY id ROWS {preceding} PRECEDING) FROM {days.name}",
        days,
    )
    ROWS.append(versus_reference(name, target, query, tolerance=0.02))
