"""Updating stored sketches in place."""

import random
from concurrent.futures import ThreadPoolExecutor

import psycopg
import pytest


def test_concurrent_upserts_equal_one_build(db, connect):
    db.execute("CREATE TABLE rollup (day int PRIMARY KEY, classic hll(12), bitmap hll(12))")
    build = """SELECT %s::int, hll_add_agg(hll_hash(i), 12), hll_agg(i, 12)
               FROM unnest(%s::int[]) i"""

    def upsert(seed):
        generator, connection, sent = random.Random(seed), connect(), []
        for _ in range(100):
            batch = (generator.randrange(3), generator.sample(range(9000), generator.randrange(40)))
            connection.execute(
                f"""INSERT INTO rollup AS r {build} ON CONFLICT (day) DO UPDATE
                    SET classic = r.classic || excluded.classic,
                        bitmap = r.bitmap || excluded.bitmap""",
                batch,
            )
            sent.append(batch)
        return sent

    with ThreadPoolExecutor(4) as pool:
        batches = [batch for sent in pool.map(upsert, range(4)) for batch in sent]
    for day in range(3):
        ids = [i for batch_day, values in batches if batch_day == day for i in values]
        stored = db.execute("SELECT * FROM rollup WHERE day = %s", [day]).fetchone()
        assert stored == db.execute(build, [day, ids]).fetchone()


@pytest.mark.parametrize(
    "build, change",
    [
        ("hll_add_agg(hll_hash(i), 14)", "s || hll_hash({})"),
        ("hll_add_agg(hll_hash(i), 14)", "(hll_empty(14) || hll_hash({})) || s"),
        ("hll_add_agg(hll_hash(i), 14)", "hll_add_all(s, ARRAY[hll_hash({})])"),
        ("hll_agg(i, 14)", "hll_insert(s, {})"),
        ("hll_agg(i, 14)", "hll_insert_all(s, ARRAY[{}])"),
        ("hll_agg(i, 14)", "s || hll_insert(NULL, {})::hll(14)"),
        ("hll_agg_for('redis', i)", "hll_insert(s, {})"),
    ],
)
def test_an_update_that_changes_nothing_keeps_the_toasted_value(db, build, change):
    db.execute("CREATE TABLE t (s hll(14))")
    db.execute(f"INSERT INTO t SELECT {build} FROM generate_series(1, 10000) i")
    toast = db.execute("SELECT reltoastrelid::regclass FROM pg_class WHERE relname = 't'")
    query = f"SELECT DISTINCT chunk_id FROM {toast.fetchone()[0]}"
    before = db.execute(query).fetchall()
    assert len(before) == 1

    db.execute(f"UPDATE t SET s = {change.format(77)}")
    assert db.execute(query).fetchall() == before
    for new in range(-5, 0):
        db.execute(f"UPDATE t SET s = {change.format(new)}")
    assert db.execute(query).fetchall() != before


def test_binary_copy_checks_and_folds(db):
    db.execute("CREATE TABLE t (s hll(12), h hll_hashval)")

    def load(log2m, length=None):
        built = "SELECT hll_add_agg(hll_hash(i), %s)::bytea FROM generate_series(1, 9000) i"
        sketch = db.execute(built, [log2m]).fetchone()[0]
        with db.cursor().copy("COPY t FROM STDIN (FORMAT binary)") as copy:
            copy.set_types(["bytea", "int8"])
            copy.write_row((sketch[:length], -7))

    with pytest.raises(psycopg.DataError, match="cannot raise the precision"):
        load(11)
    with pytest.raises(psycopg.DataError, match="invalid hll sketch"):
        load(12, length=100)
    load(12)
    load(14)
    assert db.execute("SELECT count(*), h::bigint FROM t GROUP BY s, h").fetchall() == [(2, -7)]
