"""A window's moving mode gives the bytes that recomputing each frame gives."""

import random

import psycopg
import pytest

# Each aggregate with the column that it reads.
AGGREGATES = {
    "hll_union_agg({})": ["classic", "bitmap", "redis"],
    "hll_merge_agg({})": ["mixed", "toasted"],
    "hll_add_agg(hll_hash_integer({}))": ["v"],
    "hll_add_agg(hll_hash_integer({}), 5, 4, 2, 1)": ["v"],
    "hll_agg({}, 6)": ["v"],
    "approx_count_distinct({})": ["v"],
    "hll_agg_for('trino', {}, 7)": ["v"],
}


@pytest.fixture
def rows(db):
    db.execute(
        r"""
        SELECT setseed(0.25);
        CREATE TABLE t AS
        SELECT id, id / 70 AS part, id / 3 + id / 40 * 9 AS tick,
               CASE WHEN random() < 0.8 THEN (random() * 150)::int END AS v,
               s.*
        FROM (SELECT id, (1500 ^ random())::int - 1 AS n, (random() * 3)::int AS k
              FROM generate_series(1, 160) id) sizes,
        LATERAL (SELECT hll_add_agg(hll_hash(i), 9, 5, (ARRAY[-1, 0, 8, 64])[k + 1]) AS classic,
                        hll_agg(i, 9) AS bitmap,
                        hll_agg_for('redis', i) AS redis,
                        hll_add_agg(hll_hash(i), 8 + k, 6 - k % 2,
                                    (ARRAY[-1, 32, -1])[id % 3 + 1], k / 3 # 1) AS mixed,
                        hll_add_agg(hll_hash(i), 13, 5, 0, 0) AS toasted
                 FROM generate_series(id * 200, id * 200 + n - 1) i) s;
        UPDATE t SET classic = NULL, bitmap = NULL, v = NULL WHERE id BETWEEN 20 AND 30;
        UPDATE t SET classic = hll_empty(4), bitmap = hll_empty(12) WHERE id BETWEEN 29 AND 35;
        UPDATE t SET classic = '\x10897f' WHERE id = 100;
        """
    )
    return db


def random_frame(generator):
    unit = generator.choice(["ROWS", "RANGE", "GROUPS"])
    start = generator.choice(["0", "1", "4", "25", "60"]) + " PRECEDING"
    end = generator.choice(["CURRENT ROW", "1 PRECEDING", "3 FOLLOWING", "UNBOUNDED FOLLOWING"])
    if generator.random() < 0.1:
        start = "UNBOUNDED PRECEDING"
    exclude = generator.choice(["", "", "", "", "EXCLUDE CURRENT ROW", "EXCLUDE TIES"])
    partition = generator.choice(["", "PARTITION BY part"])
    order = "id" if unit == "ROWS" else "tick"
    return f"{partition} ORDER BY {order} {unit} BETWEEN {start} AND {end} {exclude}"


def disagreements(db, aggregate, column, frame, condition="true"):
    """array_agg of the row numbers gives each frame, which a plain aggregate then recomputes."""
    call = aggregate.format(column)
    return db.execute(
        f"""
        SELECT count(*) FROM (
            SELECT {call} FILTER (WHERE {condition}) OVER w AS moving,
                   array_agg(id) FILTER (WHERE {condition}) OVER w AS ids
            FROM t WINDOW w AS ({frame})) frames
        WHERE moving IS DISTINCT FROM (SELECT {call} FROM t WHERE id = ANY (ids))
        """
    ).fetchone()[0]


def test_random_frames_equal_recomputing(rows):
    generator = random.Random(3)
    for aggregate, columns in AGGREGATES.items():
        for column in columns * 8:
            frame = random_frame(generator)
            condition = generator.choice(["true", "id % 5 > 1"])
            assert disagreements(rows, aggregate, column, frame, condition) == 0, (column, frame)


@pytest.mark.parametrize("work_mem", ["64kB", "400kB"])
def test_frames_past_the_memory_budget(rows, work_mem):
    rows.execute(f"SET work_mem = '{work_mem}'")
    frame = "ORDER BY id ROWS 90 PRECEDING"
    assert disagreements(rows, "hll_merge_agg({})", "toasted", frame) == 0
    assert disagreements(rows, "hll_union_agg({})", "redis", frame) == 0


def test_a_frame_takes_the_parameters_of_its_first_row(db):
    found = db.execute(
        """SELECT hll_log2m(s), hll_count(s) FROM (
               SELECT hll_add_agg(hll_hash(i), 10 + i / 3) OVER (ORDER BY i ROWS 1 PRECEDING) AS s
               FROM generate_series(0, 7) i) t"""
    ).fetchall()
    assert found == [(10, 1), (10, 2), (10, 2), (10, 2), (11, 2), (11, 2), (11, 2), (12, 2)]


def test_precisions_clash_only_within_one_frame(db):
    query = """SELECT hll_log2m(hll_union_agg(s) OVER (ORDER BY i ROWS {} PRECEDING))
               FROM unnest(ARRAY[10, 10, 10, NULL, 12, 12]) WITH ORDINALITY t(p, i),
               LATERAL (SELECT CASE WHEN p > 0 THEN hll_empty(p) || hll_hash(i) END) sketch(s)"""
    assert [row[0] for row in db.execute(query.format(1))] == [10, 10, 10, 10, 12, 12]
    with pytest.raises(psycopg.DataError, match="different precision"):
        db.execute(query.format(2))


@pytest.mark.parametrize(
    "aggregate, width",
    [("hll_agg(counted(i))", 500), ("hll_union_agg(dense || hll_hash(counted(i)))", 1600)],
)
def test_rows_are_removed_rather_than_recomputed(db, aggregate, width):
    db.execute("SET track_functions = 'all'; SET work_mem = '4MB'")
    with db.transaction():
        db.execute(
            f"""CREATE FUNCTION counted(i int) RETURNS int IMMUTABLE LANGUAGE plpgsql
                AS 'BEGIN RETURN i; END';
                SELECT {aggregate} OVER (ORDER BY i ROWS {width - 1} PRECEDING)
                FROM generate_series(1, 4000) i,
                     hll_add(hll_empty(11, 5, 0, 0), hll_hash(0)) dense"""
        )
        calls = db.execute("SELECT pg_stat_get_xact_function_calls('counted'::regproc)")
        assert calls.fetchone()[0] == 4000 + 4000 - width
