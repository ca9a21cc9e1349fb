"""The seeded data that workloads share."""

from bench.engines import Table


def seeded(key: str, seed: int, limit: int) -> str:
    """SQL for a pseudo-random number below `limit` that is the same on every server."""
    return f"((hashint8extended({key}, {seed}) & {2**62 - 1}) % {limit})"


def events(name: str, rows: int) -> Table:
    """A year of events in time order, about 80 bytes each. Campaigns and items interleave."""
    return Table(
        name,
        f"""SELECT id,
                   {seeded("id", 1, rows // 2)} AS user_id,
                   to_timestamp(1735689600 + id * {365 * 86400} / {rows}) AS ts,
                   {seeded("id", 2, 365)}::int AS campaign,
                   (id * 7919 % 1000000)::int AS item,
                   {seeded("id", 3, 1000)}::int AS amount,
                   'visitor-' || 10000000000 + {seeded("id", 4, rows // 2)} AS visitor
            FROM (SELECT generate_series(0, {rows - 1}::bigint)) ids(id)""",
    )


def large_sketches(name: str, aggregate: str, rows: int, values: int) -> Table:
    """Distinct sketches `s` of up to 2 x `values` values, by `aggregate` over the bigint `v`.

    Each is the union of two of a pool of disjoint sets, since adding so many values one by one
    would take minutes. Each run of rows / 100 neighbours has one of the two in common.
    """
    run = rows // 100
    size = f"{values // 10} + {seeded('id', 5, values * 9 // 10)}"
    pool = Table(
        f"{name}_pool",
        f"""SELECT id, (SELECT {aggregate}
                        FROM (SELECT id * {values}::bigint + generate_series(1, {size})) t(v)) AS s
            FROM generate_series(0, {run + 99}) id""",
    )
    return Table(
        name,
        f"""SELECT shared.id * {run} + own.id - 100 AS id, own.s || shared.s AS s
            FROM {pool.name} shared, {pool.name} own
            WHERE shared.id < 100 AND own.id >= 100 ORDER BY 1""",
        (pool,),
    )


def first_rows(table: Table, rows: int) -> Table:
    name = f"{table.name}_{rows}"
    return Table(name, f"SELECT * FROM {table.name} WHERE id < {rows} ORDER BY id", (table,))


EVENTS_100 = events("events_100", 100)
EVENTS_3M = events("events_3m", 3_000_000)
EVENTS_10M = events("events_10m", 10_000_000)

DENSE_11 = large_sketches("dense_11", "hll_add_agg(hll_hash_bigint(v))", 100_000, 10_000)
DENSE_14 = large_sketches("dense_14", "hll_add_agg(hll_hash_bigint(v), 14)", 10_000, 80_000)
# The sets of DENSE_11, at the same error.
BITMAP_10 = large_sketches("bitmap_10", "hll_agg(v, 10)", 100_000, 10_000)

# 200,000 sketches of 6 to 18 values, 12 to a group.
CUBE = Table(
    "cube_cells",
    f"""SELECT id, id % 16667 AS slice,
               (SELECT hll_add_agg(hll_hash_bigint({seeded("id * 100 + i", 6, 1_000_000)}))
                FROM generate_series(1, 6 + {seeded("id", 7, 13)}) i) AS s
        FROM generate_series(1, 200000) id""",
)


def paired_sketches(name: str, aggregate: str, values: int, rows: int) -> Table:
    """`rows` sketches `s` of about `values` values, each the union of two from a pool of 100."""
    pool = Table(
        f"{name}_pool",
        f"""SELECT id, (SELECT {aggregate} FROM (
                            SELECT id * 10000000::bigint
                                   + generate_series(1, ({values} + id % 2) / 2)) t(v)) AS s
            FROM generate_series(0, 99) id""",
    )
    return Table(
        name,
        f"""SELECT row AS id, a.s || b.s AS s FROM generate_series(0, {rows - 1}) row
            JOIN {pool.name} a ON a.id = row % 50 * 2
            JOIN {pool.name} b ON b.id = row / 50 % 50 * 2 + 1 ORDER BY 1""",
        (pool,),
    )
