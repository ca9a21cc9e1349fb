"""Unions of small sketches and of TOASTed ones, through every interface."""

from dataclasses import replace

from bench.engines import REFERENCE, Table
from bench.rows import SCAN_OFF, Query, Row, computing, fetching
from bench.tables import paired_sketches

# {other} is another sketch of the same shape.
UNIONS: dict[str, tuple[str, dict[str, str]]] = {
    "s || t": ("SELECT s || {other} FROM {table}", {}),
    "hll_union_agg": ("SELECT hll_union_agg(s) FROM {table}", {}),
    "hll_union_agg, scan off": ("SELECT hll_union_agg(s) FROM {table}", SCAN_OFF),
    "groups of 2": ("SELECT hll_union_agg(s) FROM {table} GROUP BY id / 2", {}),
    "groups of 2, scan off": ("SELECT hll_union_agg(s) FROM {table} GROUP BY id / 2", SCAN_OFF),
    "a window of 3 rows": ("SELECT hll_union_agg(s) OVER (ROWS 2 PRECEDING) FROM {table}", {}),
}


def uniting(union: str, table: Table) -> Query:
    """The check is the sum of the estimates, which does not depend on the format."""
    sql, settings = UNIONS[union]
    select = sql.format(table=table.name, other=f"(SELECT s FROM {table.name}_pool WHERE id = 99)")
    query = replace(computing(select, table), check=f"SELECT sum(#v) FROM ({select}) t(v)")
    return query.using(settings)


def floor_of(union: str, table: Table) -> Query:
    """The same groups or frames, with an aggregate that only fetches each sketch."""
    sql = UNIONS[union][0]
    if "hll_union_agg(s)" not in sql:
        return fetching(table)
    select = sql.replace("hll_union_agg(s)", "count(get_byte(s::bytea, 0))")
    return computing(select.format(table=table.name), table)


def rows_for(log2m: int, values: int, rows: int) -> list[Row]:
    """Both of our formats, against postgresql-hll's sketches of the same sets."""
    classic, bitmap = (
        paired_sketches(f"united_{name}_{log2m}_{values}", aggregate, values, rows)
        for name, aggregate in (
            ("classic", f"hll_add_agg(hll_hash_bigint(v), {log2m})"),
            ("bitmap", f"hll_agg(v, {log2m})"),
        )
    )
    return [
        Row(
            f"{union}, {name} of {values} at log2m {log2m}",
            2,
            uniting(union, table),
            replace(uniting(union, classic), engine=REFERENCE, settings={}),
            tolerance=0.1,
            floor=floor_of(union, table),
        )
        for name, table in (("classic", classic), ("bitmap", bitmap))
        for union in UNIONS
    ]


ROWS = [
    *rows_for(11, 3, 20_000),
    *rows_for(11, 20, 10_000),
    *rows_for(11, 70, 10_000),
    *rows_for(14, 1400, 1000),
    *rows_for(14, 50_000, 2000),
]
