"""Checks against outside test data, if there is a folder `shared` beside the checkout."""

import csv
import re

import pytest

from scripts.cluster import REPOSITORY

SHARED = REPOSITORY.parent / "shared"

pytestmark = pytest.mark.skipif(not SHARED.is_dir(), reason=f"there is no {SHARED}")

# Each file, with the hll_set_max_sparse that it was made under.
ADDS = {"cumulative_add_sparse_edge": 512, "cumulative_add_sparse_step": -1}
UNIONS = {
    "cumulative_union_explicit_explicit": -1,
    "cumulative_union_explicit_promotion": 512,
    "cumulative_union_sparse_full_representation": 512,
}


def read_vectors(name):
    with open(SHARED / "vectors" / f"{name}.csv") as file:
        rows = list(csv.reader(file))[1:]
    assert rows
    return rows


def assert_sketch(db, expression, arguments, sketch, cardinality):
    query = f"SELECT s::text, hll_estimate(s, 'classic') FROM (SELECT {expression}) t(s)"
    expected = sketch.lower(), pytest.approx(float(cardinality), rel=1e-12)
    assert db.execute(query, arguments).fetchone() == expected


@pytest.mark.parametrize("type_name", ["bigint", "bytea"])
def test_hashes(db, type_name):
    query = f"SELECT hll_hash_{type_name}(%s::{type_name}, %s::int)::text"
    for seed, value, expected in read_vectors(f"murmur_{type_name}"):
        assert db.execute(query, [value, seed]).fetchone() == (expected,)


@pytest.mark.parametrize("name", ADDS)
def test_adds(db, name):
    db.execute("SELECT hll_set_max_sparse(%s)", [ADDS[name]])
    rows = read_vectors(name)
    for (*_, before), (cardinality, value, after) in zip(rows, rows[1:]):
        assert_sketch(db, "%s::hll || %s::hll_hashval", [before, value], after, cardinality)


@pytest.mark.parametrize("name", UNIONS)
def test_unions(db, name):
    db.execute("SELECT hll_set_max_sparse(%s)", [UNIONS[name]])
    rows = read_vectors(name)
    for (*_, before), (other_cardinality, other, cardinality, after) in zip(rows, rows[1:]):
        assert_sketch(db, "%s::hll", [other], other, other_cardinality)
        assert_sketch(db, "%s::hll || %s::hll", [before, other], after, cardinality)


def test_cases(db):
    script = re.sub(r"--.*", "", (SHARED / "cases.sql").read_text())
    setup, *queries = filter(str.strip, script.split(";"))
    db.execute(setup)
    assert queries
    assert [query for query in queries if db.execute(query).fetchall() != [(True,)]] == []
