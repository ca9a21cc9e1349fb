"""Seeded random tables and queries give the same bytes with the batch scan on and off.

HLL_SCAN_TABLES=200 runs that many tables, of 30 queries each, instead of the quick share.
"""

import functools
import os
import re
from collections import Counter

import pytest
from conftest import fresh_database
from random_queries import FUNCTIONS, Queries
from random_tables import TYPES, Dice, main_table, side_table
from scan_support import FAVOUR_SCAN, NODE, PARALLEL, outcome, plan, stock_outcome

TABLES = int(os.environ.get("HLL_SCAN_TABLES", 5))
QUERIES_PER_TABLE = 30

LAYOUTS = ["btree", "brin", "partitions", "postgres_fdw", "file_fdw"]
ZONES = ["UTC", "America/Sao_Paulo", "Australia/Lord_Howe", "Asia/Kathmandu", "Pacific/Apia"]

# How often a planner's setting is on.
SWITCHES = {
    "enable_parallel_append": 0.7,
    "parallel_leader_participation": 0.6,
    "enable_indexscan": 0.5,
    "enable_nestloop": 0.3,
    "enable_material": 0.2,
    "enable_partitionwise_join": 0.3,
    "enable_partitionwise_aggregate": 0.2,
}

# What some plan must show, from our node downwards.
PARTS = {
    "heap": r"Source: heap",
    "bitmap of a B-tree": r"Source: bitmap\n.*Bitmap Index Scan on \w+_btree",
    "bitmap of BRIN": r"Source: bitmap\n.*Bitmap Index Scan on \w+_brin",
    "bitmap of OR": r"Source: bitmap\n.*BitmapOr",
    "stock rows": r"\A(?![\s\S]*Source:)",
    "foreign table": r"Foreign Scan",
    "mixed sources": r"Append(?=[\s\S]*Source: heap)(?=[\s\S]*Source: bitmap)",
    "inner join": r"  Join Key:",
    "left join": r"Left Join Key:",
    "right join": r"Right Join Key:",
    "semi join": r"Semi Join Key:",
    "anti join": r"Anti Join Key:",
    "chain of joins": r"Join Key:[\s\S]*Join Key:",
    "join filter": r"Join Key:.*\n *Join Filter:",
    "spilled join": r"\A.*\n(.*(Filter|Join Key):.*\n)+.*Disk Usage",
    "spilled groups": r"\A(?![\s\S]*Join Key)[\s\S]*Disk Usage",
    "spilled grouping sets": r"Group Key:.*\n *Group Key:[\s\S]*Disk Usage",
    "subplan": r"SubPlan",
    "workers": r"Worker \d+:  Batches",
    "rescan": r"\A.*loops=3",
}


def settings_for(dice, query, may_fail):
    shares = dict(SWITCHES)
    if may_fail:
        shares.update(enable_indexscan=0, enable_bitmapscan=0)
    elif "BETWEEN" in query:
        shares.update(enable_seqscan=0.5)
    switches = [f"SET {name} = {dice.chance(share)}" for name, share in shares.items()]
    return "; ".join([f"RESET ALL; SET jit = off; SET timezone = '{dice.pick(ZONES)}'", *switches])


def compare(db, dice, queries):
    """Runs one query both ways, and returns the names of what it met."""
    may_fail = dice.chance(0.05)
    query = queries.query(may_fail)
    settings = settings_for(dice, query, may_fail)
    costs = f"{FAVOUR_SCAN}; SET enable_sort = off; {PARALLEL if dice.chance(0.25) else ''}"
    memory = f"SET work_mem = '{dice.pick(['64kB', '64kB', '64MB'])}'; SET hash_mem_multiplier = 1"
    # Some plans are made for ample memory, and some for what they get.
    prepare = f"SET work_mem = '{dice.pick(['64kB', '256MB', '256MB'])}'; PREPARE q AS {query}"
    # The last line that a failed test printed sets it up again.
    print(" ".join(f"{settings}; {costs}; {prepare}; EXPLAIN EXECUTE q; {memory}".split()))

    db.execute(f"{settings}; SET work_mem = '256MB'")
    expected = stock_outcome(db, query)
    db.execute(f"DEALLOCATE ALL; {costs}; {prepare}; EXPLAIN VERBOSE EXECUTE q; {memory}")
    assert outcome(db, "EXECUTE q") == expected
    if not isinstance(expected, list):
        assert expected == "22012" and may_fail
        return ["error"]
    report = plan(db, "EXECUTE q", "ANALYZE, BUFFERS OFF, COSTS OFF, TIMING OFF")
    _, node, below = report.partition(NODE)
    if not node:
        return ["declined"]
    return ["rows" if expected else "no rows", *(p for p in PARTS if re.search(PARTS[p], below))]


@pytest.fixture(scope="module")
def run_table(server):
    """Compares the queries of a seed, once, and counts what they met."""

    @functools.cache
    def run(seed):
        dice, layout = Dice(seed), LAYOUTS[seed % len(LAYOUTS)]
        with fresh_database(server) as db, server.connect(db.info.dbname) as other:
            db.execute(f"{TYPES}; {FUNCTIONS}")
            main = main_table(db, dice, layout)
            many, few = side_table(main, "many", 1800), side_table(main, "few", 45)
            other.execute("BEGIN; DELETE FROM t WHERE id > 0 AND id % 401 = 0")
            main.insert(50, other)
            queries = Queries(dice, main, many, few, has_far=layout.endswith("_fdw"))
            return Counter(
                part for _ in range(QUERIES_PER_TABLE) for part in compare(db, dice, queries)
            )

    return run


@pytest.mark.parametrize("seed", range(TABLES))
def test_generated_queries(run_table, seed):
    met = run_table(seed)
    assert met["rows"] >= QUERIES_PER_TABLE // 3, met


def test_the_queries_met_every_part_of_the_scan(run_table):
    """Plans differ between versions of PostgreSQL, so a rare part may take a few more tables."""
    met = Counter()
    for tables in range(1, max(TABLES, 20) + 1):
        met += run_table(tables - 1)
        if tables >= TABLES and met.keys() >= PARTS.keys():
            break
    assert PARTS.keys() - met.keys() == set()
    assert met["declined"] <= tables * QUERIES_PER_TABLE // 4, met
