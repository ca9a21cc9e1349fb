"""Import and export of dense log2m 14 sketches against a copy, and their union against Redis."""

from __future__ import annotations

import time
from contextlib import contextmanager
from typing import Iterator

from bench.engines import OURS, Engines, Table
from bench.rows import Query, Row, Trial
from bench.tables import large_sketches
from scripts.redis_server import Redis

SKETCHES = 1000
AT_MOST_3X_SLOWER = 0.333

# hll_export writes only HLL_8. The narrower images hold its registers, after its header with
# another type. HLL_4's are capped at 14, which leaves out the dozen exceptions that it would have.
REPACKED = """(SELECT set_byte(substr(b, 1, 40), 7, {mode_and_type})
                      || string_agg({group}, '' ORDER BY i) || '{padding}'
               FROM hll_export(s) b, generate_series(40, 16423, 4) i GROUP BY b)"""
LEVEL = "get_byte(b, i + {})"
SIX_BITS = " + ".join(f"({LEVEL.format(k)} << {6 * k})" for k in range(4))
FOUR_BITS = " + ".join(f"(least({LEVEL.format(k)}, 14) << {4 * k})" for k in range(4))


def little_endian(number: str, size: int) -> str:
    return " || ".join(f"substr(int4send({number}), {4 - k}, 1)" for k in range(size))


HLL_6 = REPACKED.format(mode_and_type=6, group=little_endian(SIX_BITS, 3), padding=r"\x00")
HLL_4 = REPACKED.format(mode_and_type=2, group=little_endian(FOUR_BITS, 2), padding="")


def sketches(format: str) -> Table:
    return large_sketches(f"{format}_14", f"hll_agg_for('{format}', v, 14)", SKETCHES, 120_000)


def images(name: str, format: str, image: str) -> Table:
    """Foreign bytes `b`, stored like the sketches `s`: out of line, and not compressed."""
    source = sketches(format)
    return Table(
        f"{name}_images",
        "SELECT NULL::bytea AS b, NULL::hll AS s WHERE false",
        (source,),
        then=f"""ALTER TABLE {name}_images ALTER b SET STORAGE EXTERNAL;
                 WITH made AS MATERIALIZED
                     (SELECT {image} AS b FROM {source.name} WHERE id % {SKETCHES // 10} = 0)
                 INSERT INTO {name}_images
                 SELECT b, hll_import(b, '{format}')
                 FROM made, generate_series(1, {SKETCHES // 10})""",
    )


def against_copy(name: str, table: Table, column: str, expression: str, result: str) -> list[Row]:
    """Of values that are read from the table, and of one that is in memory already."""
    from_memory = f"""(SELECT b || '' AS b, (s::bytea || '')::hll AS s
                       FROM {table.name} LIMIT 1) one, generate_series(1, 20000)"""

    def query(value: str, source: str, equal_to: str) -> Query:
        check = f"SELECT count(*) FROM {table.name} WHERE {value} = {equal_to}"
        return Query(f"SELECT sum(length({value})) FROM {source}", [table], check=check)

    return [
        Row(
            f"{name}, {where}",
            AT_MOST_3X_SLOWER,
            query(expression, source, result),
            query(f"{column} || ''", source, column),
            against="a bytea copy",
        )
        for where, source in (("from a table", table.name), ("in memory", from_memory))
    ]


class Pfcount:
    """Redis, counting the union of keys that hold a table's sketches."""

    def __init__(self, table: Table) -> None:
        self.table = table

    @contextmanager
    def prepare(self, engines: Engines) -> Iterator[Trial]:
        with engines.connect(OURS, [self.table]) as connection, Redis() as redis:
            rows = connection.execute(f"SELECT id, hll_export(s) FROM {self.table.name}").fetchall()
            for key, string in rows:
                redis("SET", key, string)
            command = ["PFCOUNT", *(key for key, _ in rows)]

            def cost() -> float:
                start = time.perf_counter()
                redis(*command)
                return time.perf_counter() - start

            yield Trial(cost, lambda: redis(*command))


REDIS_14 = sketches("redis")

ROWS = [
    Row(
        "union and count of 1,000 sketches",
        2,
        Query(f"SELECT hll_count(hll_union_agg(s)) FROM {REDIS_14.name}", [REDIS_14]),
        Pfcount(REDIS_14),
        against="Redis PFCOUNT",
        tolerance=0.001,
    )
]

for format in "redis", "datasketches", "bigquery", "trino":
    exported = {format: "hll_export(s)"}
    narrower = {"hll_6": HLL_6, "hll_4": HLL_4} if format == "datasketches" else {}
    for name, image in (exported | narrower).items():
        table = images(name, format, image)
        imported = f"hll_import(b, '{format}')::bytea"
        ROWS += against_copy(f"import {name}", table, "b", imported, "s::bytea")
        if name in exported:
            ROWS += against_copy(f"export {name}", table, "s::bytea", "hll_export(s)", "b")
