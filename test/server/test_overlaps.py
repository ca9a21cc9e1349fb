"""What holds of the overlap functions for any sketches, on seeded random ones."""

import random

import pytest

from samples import IMPORTED

LOG2M = {"bitmap": (4, 17), "redis": (14, 14), "bigquery": (10, 17)}

PAIRS = """
    CREATE TABLE pairs AS
    SELECT a.id AS a, b.id AS b, o.*, a.s AS sa, b.s AS sb, a.exact AND b.exact AS exact,
           hll_count(a.s) AS count_a, hll_count(b.s) AS count_b, hll_jaccard(a.s, b.s) AS jaccard,
           least(CASE WHEN NOT a.exact THEN hll_log2m(a.s) END,
                 CASE WHEN NOT b.exact THEN hll_log2m(b.s) END) AS log2m,
           a.members <@ b.members AS inside,
           coalesce(upper(a.members * b.members) - lower(a.members * b.members), 0) AS truth
    FROM sets a, sets b, hll_overlap(a.s, b.s) o"""

RATIO = "greatest(#sa, #sb) / nullif(least(#sa, #sb), 0)"

RULES = [
    "0 <= shared_lower AND shared_lower <= shared_upper",
    """num_nulls(only_a, only_b, shared, jaccard, hll_intersection_count(sa, sb),
                 hll_difference_count(sa, sb)) IN (0, 6)""",
    f"shared NOTNULL OR NOT exact AND {RATIO} > 2 ^ log2m",
    f"shared ISNULL OR exact OR shared_upper = 0 OR {RATIO} <= 2 ^ log2m",
]

# These hold wherever the figures are given.
RULES += [
    f"shared ISNULL OR ({rule})"
    for rule in [
        "shared_lower <= shared AND shared <= shared_upper",
        "shared <= least(count_a, count_b) AND only_a BETWEEN 0 AND count_a",
        "shared = hll_intersection_count(sa, sb) AND only_a = hll_difference_count(sa, sb)",
        "jaccard BETWEEN 0 AND 1 AND abs(jaccard * (only_a + only_b + shared) - shared) <= 1",
        "NOT exact OR (shared, only_a) = (truth, count_a - truth)",
        "NOT exact OR greatest(count_a, count_b) > 2000 OR shared_lower = shared_upper",
        "NOT inside OR shared = 0 OR only_a = 0",
        "a <> b OR shared = count_a",
        """(a, b, only_a, shared_lower, shared_upper, jaccard)
       IN (SELECT b, a, only_b, shared_lower, shared_upper, jaccard FROM pairs)""",
        """hll_intersection_count(sa, sb, (SELECT s FROM sets WHERE id = 1), sa)
       IS NOT DISTINCT FROM
       hll_intersection_count((SELECT s FROM sets WHERE id = 1), sa, sa, sb)""",
    ]
]


def random_aggregate(name, rng):
    """At any precision that no set of the test saturates."""
    if name == "classic":
        parameters = rng.randint(0, 17), rng.randint(5, 8), rng.choice([-1, -1, 0, 256])
        return f"hll_add_agg(hll_hash(i), {', '.join(map(str, parameters))})"
    log2m = rng.randint(*LOG2M.get(name, (4, 16)))
    return f"hll_agg(i, {log2m})" if name == "bitmap" else f"hll_agg_for('{name}', i, {log2m})"


@pytest.mark.parametrize("name", ["classic", "bitmap", *IMPORTED])
def test_rules_hold_for_random_sets(db, name):
    rng = random.Random(name)
    db.execute("SET jit = off; CREATE TABLE sets (id int, members int4range, s hll, exact bool)")
    for number in range(20):
        size = int(10 ** rng.uniform(0, 4.5)) if number > 0 else 0
        first = rng.choice([0, rng.randint(0, size)])
        db.execute(
            f"""INSERT INTO sets
                SELECT {number}, '[{first},{first + size})', {random_aggregate(name, rng)}
                FROM generate_series({first}, {first + size - 1}) i"""
        )
    db.execute(
        """UPDATE sets
           SET exact = s IS NULL OR hll_info(s) ->> 'representation' IN ('explicit', 'tokens')"""
    )
    db.execute(PAIRS)

    for rule in RULES:
        assert (
            db.execute(f"SELECT a, b FROM pairs WHERE ({rule}) IS NOT TRUE").fetchall() == []
        ), rule

    db.execute("SET hll.kernels = portable")
    same = """SELECT bool_and(hll_jaccard(sa, sb) IS NOT DISTINCT FROM jaccard
                  AND hll_overlap(sa, sb)::text
                      = (only_a, only_b, shared, shared_lower, shared_upper)::text)
              FROM pairs"""
    assert db.execute(same).fetchone() == (True,)


def test_intervals_allow_for_values_that_share_a_token(db):
    """Of 16,000 values, two share a token about every other time."""
    db.execute(
        """CREATE TABLE sets AS
           SELECT id, hll_agg(id * 100000 + i, 18) AS a,
                  hll_agg(id * 100000 + i + 15000, 18) AS b,
                  hll_insert_all(hll_agg(id * 100000 + i, 18), array_agg(-i)) AS around_a
           FROM generate_series(1, 100) id, generate_series(1, 16000) i GROUP BY id"""
    )
    for interval, columns, truth in [
        ("hll_bounds(a)", "estimate, lower, upper", 16000),
        ("hll_overlap(a, a)", "shared, shared_lower, shared_upper", 16000),
        ("hll_overlap(a, around_a)", "shared, shared_lower, shared_upper", 16000),
        ("hll_overlap(a, b)", "shared, shared_lower, shared_upper", 1000),
    ]:
        rows = db.execute(f"SELECT {columns} FROM sets, {interval}").fetchall()
        assert sum(estimate != truth for estimate, _, _ in rows) > 30, interval
        assert sum(lower <= truth <= upper for _, lower, upper in rows) >= 93, interval
        assert max(upper - lower for _, lower, upper in rows) <= 9, interval

    # For 640 values, the chance is 1 in 985.
    bounds = "SELECT hll_bounds(hll_agg(i, 13), %s)::text FROM generate_series(1, 640) i"
    assert db.execute(bounds, [0.998]).fetchone() == ("(640,640,640)",)
    assert db.execute(bounds, [0.9995]).fetchone() == ("(640,640,641)",)
