"""Frequency sketches on a server: their documented bytes, their bounds in any plan, and texts."""

import struct
from collections import Counter

import psycopg
import pytest
from caps import cap
from scan_support import FAVOUR_SCAN, NODE, PARALLEL, plan

WORD = 2**64 - 1
MULTIPLIERS = [0x6A09E667F3BCC909, 0xBB67AE8584CAA73B, 0x3C6EF372FE94F82B, 0xA54FF53A5F1D36F1]

# Value v has about 1 / v of the rows, in each group.
ROWS = """
    CREATE TABLE t AS
    SELECT i % 5 AS few, i % 211 AS many, nullif(v, 3) AS number, 'v' || v AS word,
           timestamptz '2026-01-01 00:00+00' + v * interval '1 hour' AS at,
           nullif(hashint4(-i) & 255, 7)::bigint AS weight
    FROM generate_series(1, 15000) i, floor(5000 ^ ((hashint4(i) & 65535) / 65536::float8)) f,
         CAST(f AS int) v;
    ANALYZE t"""


def read_as_documented(stored):
    """The total, the floor, each text's hash and bounds, and the counters, by docs/format.md."""
    magic, log2m, *widths, count, total, floor = struct.unpack_from("<6BI2Q", stored)
    hashes = struct.unpack_from(f"<{count}Q", stored, 26)
    rest, arrays, entries = stored[26 + 8 * count :], [], {}
    for width, length in zip(widths, [count, count, count, 4 << log2m if floor else 0]):
        size = (width * length + 7) // 8
        bits, rest = "".join(f"{byte:08b}" for byte in rest[:size]), rest[size:]
        arrays.append([int("0" + bits[i * width : (i + 1) * width], 2) for i in range(length)])
    for hash, lower, slack, size in zip(hashes, *arrays[:3]):
        entries[rest[:size].decode()], rest = (hash, lower, lower + slack), rest[size:]
    assert (magic, rest, list(hashes)) == (0xF1, b"", sorted(hashes))
    return total, floor, entries, arrays[3]


def test_bytes_are_as_documented(db):
    db.execute(f"{ROWS}; CREATE TABLE s AS SELECT hll_freq_agg(word, 7, weight) AS s FROM t")
    exact = db.execute("SELECT word, hll_hash(word)::bigint, sum(weight)::int FROM t GROUP BY 1")
    hashes, expected = {}, [0] * 4 * 128
    for word, hash, count in exact:
        hashes[word] = hash & WORD
        for row, multiplier in enumerate(MULTIPLIERS):
            expected[128 * row + ((hash * multiplier & WORD) >> 57)] += count or 0

    stored, info = db.execute("SELECT s::bytea, hll_freq_info(s) FROM s").fetchone()
    total, floor, entries, counters = read_as_documented(stored)
    assert (total, floor, counters) == (sum(expected) // 4, info["max_error"], expected)
    top = db.execute("SELECT value, lower, upper FROM s, hll_freq_top(s, 99)")
    assert entries == {word: (hashes[word], lower, upper) for word, lower, upper in top}


def check_bounds(db, query, key, value, weight):
    """`query` gives each group's key and sketch."""
    exact = {}
    sums = f"SELECT {key}, {value}::text, sum({weight})::int FROM t GROUP BY 1, 2"
    for group, text, count in db.execute(sums):
        exact.setdefault(group, Counter())[text] += count if text and count else 0
    sketches = db.execute(query, binary=True).fetchall()
    assert sorted(group for group, _ in sketches) == sorted(exact)
    for group, stored in sketches:
        total, floor, entries, _ = read_as_documented(stored)
        assert total == exact[group].total() and floor <= total / 17
        assert (floor == 0) == (len(+exact[group]) <= 16)
        assert set(entries) <= set(exact[group])
        for text, count in exact[group].items():
            _, lower, upper = entries.get(text, (None, 0, floor))
            assert lower <= count <= upper <= lower + floor


@pytest.mark.parametrize("scan, work_mem", [("on", "4MB"), ("on", "64kB"), ("off", "1MB")])
@pytest.mark.parametrize("settings", ["", PARALLEL], ids=["serial", "parallel"])
def test_no_plan_breaks_a_bound(db, scan, work_mem, settings):
    db.execute(
        f"""{ROWS}; CREATE TABLE parts AS
                    SELECT few, many, hll_freq_agg(word, 6, weight) AS s FROM t GROUP BY 1, 2;
            ANALYZE; {FAVOUR_SCAN}; {settings}; SET hll.enable_batch_scan = {scan};
            SET work_mem = '{work_mem}'; SET TimeZone = UTC; SET parallel_tuple_cost = 0.1"""
    )
    for key in ("0", "few", "many"):
        for aggregate, table, value, weight in [
            ("hll_freq_agg(word, 6)", "t", "word", "1"),
            ("hll_freq_agg(number, 6, weight)", "t", "number", "weight"),
            ("hll_freq_agg(at, 6) FILTER (WHERE weight > 9)", "t", "at", "(weight > 9)::int"),
            ("hll_freq_union_agg(s)", "parts", "word", "weight"),
        ]:
            query = f"SELECT {key}, {aggregate} FROM {table} {'' if key == '0' else 'GROUP BY 1'}"
            assert (NODE in plan(db, query)) == (scan == "on")
            if (key, work_mem) == ("many", "64kB"):
                assert "Disk Usage" in plan(db, query, "ANALYZE")
            assert key != "few" or ("Gather" in plan(db, query)) == bool(settings)
            check_bounds(db, query, key, value, weight)


@pytest.mark.parametrize("settings", ["", PARALLEL], ids=["serial", "parallel"])
def test_joins_and_grouping_sets_count_each_row_as_often_as_it_comes(db, settings):
    db.execute(
        f"""{ROWS}; ALTER TABLE t RENAME TO facts;
            CREATE TABLE twice AS SELECT generate_series(1, 8) / 2 AS few; ANALYZE;
            CREATE VIEW joined AS SELECT * FROM facts JOIN twice USING (few);
            CREATE TABLE t AS SELECT unnest(ARRAY[many, -1]) AS many, word, weight FROM joined;
            {FAVOUR_SCAN}; {settings}; SET work_mem = '256kB'"""
    )
    query = """SELECT coalesce(many, -1), hll_freq_agg(word, 6, weight) FROM joined
               GROUP BY ROLLUP (many)"""
    assert NODE in plan(db, query)
    check_bounds(db, query, "many", "word", "weight")


def test_a_sliding_sum_counts_each_row_once(db):
    db.execute(
        f"""{ROWS}; DELETE FROM t WHERE many >= 50;
            CREATE TABLE parts AS SELECT many, hll_freq_agg(word, 6) AS s FROM t GROUP BY 1;
            CREATE TABLE sums AS
                SELECT many, hll_freq_union_agg(s) OVER (ORDER BY many ROWS 12 PRECEDING)
                FROM parts;
            ALTER TABLE t RENAME TO u;
            CREATE TABLE t AS
                SELECT sums.many, word
                FROM sums JOIN u ON u.many BETWEEN sums.many - 12 AND sums.many"""
    )
    check_bounds(db, "TABLE sums", "many", "word", "1")


ODD_SETTINGS = """
    SET DateStyle = 'German, DMY'; SET IntervalStyle = sql_standard; SET bytea_output = escape;
    SET TimeZone = 'Asia/Kathmandu'; SET extra_float_digits = -9; SET quote_all_identifiers = on;
    SET search_path = other, public"""

TEXTS = {
    "date '2026-02-03'": "2026-02-03",
    "timestamptz '2026-02-03 04:05+01'": "2026-02-03 03:05:00+00",
    "interval '1 day 2 hours'": "1 day 02:00:00",
    "0.1::float8 + 0.2": "0.30000000000000004",
    "'a'::bytea": "\\x61",
    "'other.thing'::regclass": "other.thing",
    "'2026-02-03'::other.day": "2026-02-03",
    "ARRAY[date '2026-02-03', NULL]": "{2026-02-03,NULL}",
    "ROW(1, date '2026-02-03', 'a b'::text)": '(1,2026-02-03,"a b")',
    "daterange('2026-02-03', NULL)": "[2026-02-03,)",
    "'sad'::other.mood": "sad",
    "inet '10.0.0.1'": "10.0.0.1",
    "md5('')::uuid": "d41d8cd9-8f00-b204-e980-0998ecf8427e",
    "'{\"b\": 1.0}'::jsonb": '{"b": 1.0}',
    "'a'::name": "a",
    "'a'::char(3)": "a  ",
    "(-2)::smallint": "-2",
    "(-2147483648)::integer": "-2147483648",
    "(-9223372036854775808)::bigint": "-9223372036854775808",
    "true": "t",
    "''::text": "",
    "$$'); DROP TABLE t; -- \\ \"é%s$$::text": "'); DROP TABLE t; -- \\ \"é%s",
    "repeat('x', 1024)": "x" * 1024,
    "repeat('x', 1025)": "x" * 1024 + "...",
    "repeat('€', 100000)": "€" * 341 + "...",
    "1e2000": "1" + "0" * 1023 + "...",
    "array_fill(date '2026-02-03', '{1000}')": ("{" + "2026-02-03," * 100)[:1024] + "...",
}


def test_texts_ignore_the_settings_and_leave_them_alone(db):
    db.execute(
        f"""CREATE SCHEMA other; CREATE TABLE other.thing (); CREATE DOMAIN other.day AS date;
            CREATE TYPE other.mood AS ENUM ('sad'); {ODD_SETTINGS}; BEGIN"""
    )
    settings = db.execute("SHOW ALL").fetchall()
    for value, text in TEXTS.items():
        query = f"""SELECT value, lower, hll_freq_count(s, {value})
                    FROM (SELECT hll_freq_insert(hll_freq_agg({value}), {value}) AS s) t,
                         hll_freq_top(s::bytea::hll_freq, 5)"""
        assert db.execute(query).fetchall() == [(text, 2, 2)]
    assert db.execute("SHOW ALL").fetchall() == settings


def test_long_values_count_apart_in_bounded_space(db):
    db.execute(
        """CREATE TABLE t AS SELECT repeat('x', 200000) || i % 100 AS compressed
           FROM generate_series(1, 500) i"""
    )
    query = """SELECT length(s::bytea) < 106000, array_agg(DISTINCT (length(value), lower))::text
               FROM (SELECT hll_freq_agg(compressed) AS s FROM t) t, hll_freq_top(s, 200)
               GROUP BY s"""
    assert cap(db, 16).execute(query).fetchall() == [(True, '{"(1027,5)"}')]


def test_texts_move_between_encodings(server, db):
    top = "SELECT value FROM hll_freq_top(%s::bytea::hll_freq, 1)"
    build = "SELECT hll_freq_agg(%s::text)::bytea"
    options = "TEMPLATE template0 ENCODING LATIN1 LOCALE 'C'"
    with server.create_database(f"{db.info.dbname}_latin1", options) as latin1:
        for text in ("café", "é" * 600):
            assert latin1.execute(build, [text]).fetchone() == db.execute(build, [text]).fetchone()
        assert latin1.execute(top, db.execute(build, ["café"]).fetchone()).fetchone() == ("café",)
        with pytest.raises(psycopg.errors.UntranslatableCharacter):
            latin1.execute(top, db.execute(build, ["€"]).fetchone())


@pytest.mark.parametrize("value", ["bad", "ARRAY[bad]", "bad || repeat('x', 2000)"])
def test_no_sketch_is_written_that_a_restore_would_refuse(db, value):
    """PostgreSQL 14 makes such a text of a "char" above 127, with no need for this cast."""
    db.execute("CREATE CAST (bytea AS text) WITHOUT FUNCTION")
    with pytest.raises(psycopg.errors.CharacterNotInRepertoire):
        db.execute(f"SELECT hll_freq_agg({value}) FROM CAST('\\xc8'::bytea AS text) bad")


@pytest.mark.parametrize("copy_format", ["text", "csv", "binary"])
def test_copy_keeps_both_types(db, copy_format):
    db.execute(
        f"""{ROWS}; CREATE TABLE a AS SELECT hll_freq_agg(word), hll_bloom_agg(word, 5000) FROM t
                    GROUP BY many = 0; CREATE TABLE b (LIKE a)"""
    )
    with db.cursor().copy(f"COPY a TO STDOUT (FORMAT {copy_format})") as copy:
        data = b"".join(copy)
    with db.cursor().copy(f"COPY b FROM STDIN (FORMAT {copy_format})") as copy:
        copy.write(data)
    assert db.execute("SELECT count(*) FROM a NATURAL JOIN b").fetchone() == (2,)


@pytest.mark.parametrize("type_name", ["hll_freq", "hll_bloom"])
def test_binary_input_is_checked(db, type_name):
    db.execute(f"CREATE TABLE t (s {type_name})")
    with pytest.raises(psycopg.DataError, match=f"invalid {type_name} value"):
        with db.cursor().copy("COPY t FROM STDIN (FORMAT binary)") as copy:
            copy.write_row([b"\x11\x8b\x7f"])
