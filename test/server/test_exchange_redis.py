"""Sketches going to and from a real Redis."""

import random

import pytest

from scripts.redis_server import Redis

STALE = bytes(7) + b"\x80"


@pytest.fixture
def redis():
    with Redis() as redis:
        yield redis


def registers(redis, key):
    """The dense body of a copy of the key."""
    redis("SET", "copy", redis("GET", key))
    redis("PFDEBUG", "TODENSE", "copy")
    return redis("GET", "copy")[16:]


def extend(db, string, values, type):
    query = f"SELECT hll_export(hll_insert_all(hll_import(%s, 'redis'), %s::{type}[]))"
    return db.execute(query, [string, values]).fetchone()[0]


def test_a_key_extended_here_is_what_redis_alone_makes(db, redis):
    rng = random.Random(1)
    makers = {
        "bigint": lambda: rng.randrange(-(2**63), 2**63) >> rng.randrange(50),
        "text": lambda: "".join(rng.choices("abcdefé€\U0001f600 ", k=rng.randrange(40))),
        "bytea": lambda: rng.randbytes(rng.randrange(40)),
    }
    encodings = set()
    for type, make in makers.items():
        for there, here in [(0, 1), (5, 0), (300, 300), (1500, 500), (20000, 5000)]:
            first, second, third = ([make() for _ in range(n)] for n in (there, here, 100))
            redis("DEL", "key", "alone")
            redis("PFADD", "key", *first)
            redis("PFCOUNT", "key")
            before = redis("GET", "key")
            after = extend(db, before, second, type)
            encodings.add((before[4], after[4]))
            assert after[8:16] == STALE

            redis("SET", "key", after)
            redis("PFADD", "alone", *first, *second)
            assert registers(redis, "key") == registers(redis, "alone")
            assert redis("PFCOUNT", "key") == redis("PFCOUNT", "alone")

            for key in "key", "alone":
                redis("PFADD", key, *third)
            assert registers(redis, "key") == registers(redis, "alone")
    assert encodings == {(1, 1), (1, 0), (0, 0)}


def test_the_export_turns_dense_where_redis_does(db, redis):
    query = "SELECT hll_export(hll_agg_for('redis', x)) FROM generate_series(1, %s) AS x"
    for count, encoding in (1648, 1), (1649, 0):
        redis("PFADD", count, *range(1, count + 1))
        ours = db.execute(query, [count]).fetchone()[0]
        assert ours == redis("GET", count)
        assert ours[4] == encoding


def test_a_union_here_is_pfmerge(db, redis):
    sizes = [10, 900, 4000, 30000]
    for size in sizes:
        redis("PFADD", size, *range(size // 2, size + size // 2))
    redis("PFMERGE", "merged", *sizes)
    string, count = db.execute(
        """SELECT hll_export(merged), hll_cardinality(merged)
           FROM (SELECT hll_union_agg(hll_import(x, 'redis')) FROM unnest(%s) x) AS u (merged)""",
        [[redis("GET", size) for size in sizes]],
    ).fetchone()
    assert string == redis("GET", "merged")
    assert count == pytest.approx(redis("PFCOUNT", "merged"), rel=0.001)
