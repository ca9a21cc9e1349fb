"""Other ways to call, and awkward inputs to build from."""

import time

from bench.engines import Table
from bench.rows import Query, computing, value_of, versus_reference
from bench.tables import DENSE_11, EVENTS_3M, first_rows, seeded
from scripts.cluster import Connection

DENSE = first_rows(DENSE_11, 7300)

# Half of the rows are in 100 of the 10,000 groups.
SKEWED = Table(
    "skewed",
    f"""SELECT id, floor(10000 ^ ({seeded("id", 8, 1_000_000)} / 1e6::float8))::int AS g
        FROM generate_series(1, 1000000::bigint) id""",
)
LONG_KEYS = Table(
    "long_keys", "SELECT repeat(md5(id::text), 8) AS url FROM generate_series(1, 300000) id"
)
WIDE_ROWS = Table(
    "wide_rows",
    f"""SELECT {", ".join(f"(id + {n})::text AS t{n}, id + {n} AS i{n}" for n in range(20))}
        FROM generate_series(1, 300000) id""",
)

LOOP = """DO $$ DECLARE s hll := hll_empty(); BEGIN
              FOR i IN 1..30000 LOOP s := s || hll_hash_integer(i); END LOOP;
              PERFORM set_config('bench.result', md5(s::text), false);
          END $$"""


def with_binary_parameters(connection: Connection, sql: str) -> float:
    """Sends one stored sketch as a binary parameter, 2,000 times."""
    sketch = value_of(connection, f"SELECT hll_send(s) FROM {DENSE.name} LIMIT 1")
    start = time.perf_counter()
    for _ in range(2000):
        connection.pgconn.exec_params(sql.encode(), [sketch], None, [1], 1).get_value(0, 0)
    return time.perf_counter() - start


CLIENT = Query(
    "SELECT $1::hll || hll_hash_integer(1)",
    [DENSE],
    check=f"SELECT (s || hll_hash_integer(1))::text FROM {DENSE.name} LIMIT 1",
    measure=with_binary_parameters,
)

BUILDS = {
    "log2m 4": ("hll_add_agg(hll_hash_bigint(user_id), 4)", EVENTS_3M, ""),
    "log2m 17": ("hll_add_agg(hll_hash_bigint(user_id), 17)", EVENTS_3M, ""),
    "100 distinct values": ("hll_add_agg(hll_hash_integer(amount % 100))", EVENTS_3M, ""),
    "skewed groups": ("hll_add_agg(hll_hash_bigint(id))", SKEWED, "GROUP BY g"),
    "ROLLUP": ("hll_add_agg(hll_hash_bigint(id))", SKEWED, "GROUP BY ROLLUP (g % 30, g % 7)"),
    "256-byte keys": ("hll_add_agg(hll_hash_text(url))", LONG_KEYS, ""),
    "40 columns": ("hll_add_agg(hll_hash_integer(i19))", WIDE_ROWS, ""),
    "a window of 100 rows": (
        "hll_add_agg(hll_hash_bigint(id)) OVER (ROWS 99 PRECEDING)",
        DENSE,
        "",
    ),
    "a cumulative window": ("hll_add_agg(hll_hash_bigint(id)) OVER (ORDER BY id)", DENSE, ""),
}

SCALARS = {
    "hll_empty": "hll_empty(10 + id::int % 2)",
    "hll_print": "hll_print(s)::text",
    "s = t": "s = (SELECT s FROM dense_11_7300 LIMIT 1)",
    "to text and back": "s::text::hll",
}

ROWS = [
    *(
        versus_reference(
            f"hll_add_agg, {name}",
            2,
            computing(f"SELECT {aggregate} FROM {table.name} {clause}", table),
        )
        for name, (aggregate, table, clause) in BUILDS.items()
    ),
    *(
        versus_reference(name, 2, computing(f"SELECT {column} FROM {DENSE.name}", DENSE))
        for name, column in SCALARS.items()
    ),
    versus_reference("a client with binary parameters", 2, CLIENT),
    versus_reference(
        "a PL/pgSQL loop", 2, Query(LOOP, check="SELECT current_setting('bench.result')")
    ),
    versus_reference(
        "hll_union_agg with a parallel worker",
        2,
        computing("SELECT hll_union_agg(s) FROM dense_11", DENSE_11).using(
            {"max_parallel_workers_per_gather": 1}
        ),
    ),
]
