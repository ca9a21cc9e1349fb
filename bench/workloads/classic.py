"""Operations on stored classic sketches."""

from bench.rows import computing, summing, versus_reference
from bench.tables import CUBE, DENSE_11, DENSE_14

ROWS = [
    versus_reference(
        "hll_union_agg, log2m 11", 8, computing("SELECT hll_union_agg(s) FROM dense_11", DENSE_11)
    ),
    versus_reference(
        "hll_union_agg, log2m 14", 4, computing("SELECT hll_union_agg(s) FROM dense_14", DENSE_14)
    ),
    versus_reference(
        "hll_cardinality",
        8,
        summing("SELECT hll_cardinality(s) FROM dense_11", DENSE_11),
        tolerance=0.02,
    ),
    versus_reference(
        "hll_union_agg, small sketches in groups",
        8,
        computing("SELECT hll_union_agg(s) FROM cube_cells GROUP BY slice", CUBE),
    ),
    versus_reference(
        "s || hash", 15, computing("SELECT s || hll_hash_bigint(-id) FROM dense_11", DENSE_11)
    ),
    versus_reference("s || s", 12, computing("SELECT s || s FROM dense_11", DENSE_11)),
]
