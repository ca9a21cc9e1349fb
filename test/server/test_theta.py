"""Theta sketches against a model in Python, under every plan, and against the library's bytes."""

import itertools
import json
import random
import struct
from pathlib import Path

import psycopg
import pytest
from caps import cap
from scan_support import FAVOUR_SCAN, PARALLEL, checked, plan

GOLDEN = json.loads((Path(__file__).parent / "golden/theta.json").read_text())
EXACT = 2**63 - 1

THETA_OF = """
    CREATE FUNCTION theta(items bigint[], log2m integer = 12) RETURNS hll LANGUAGE sql
    AS $$ SELECT hll_agg_for('theta', x, log2m) FROM unnest(items || NULL::bigint) x $$;
    CREATE FUNCTION theta(first integer, last integer, log2m integer = 12) RETURNS hll LANGUAGE sql
    AS $$ SELECT theta(ARRAY(SELECT generate_series(first, last)), log2m) $$"""

# Exact, sampled and toasted sketches that all overlap. Only the last group has NULL and empty ones.
SKETCHES = """
    CREATE TABLE sketches WITH (fillfactor = 10) AS
    SELECT id, id / 20 AS g,
           CASE id WHEN 107 THEN NULL WHEN 113 THEN theta(1, 0) WHEN 119 THEN hll_empty()
                ELSE theta(id, id + (ARRAY[150, 900, 6000])[1 + id / 7 % 3], 9 + id % 2) END AS s
    FROM generate_series(0, 119) id;
    ANALYZE sketches"""


@pytest.fixture
def db(db):
    db.execute(THETA_OF)
    return db


def value(db, expression, *parameters):
    return db.execute(f"SELECT {expression}", parameters or None).fetchone()[0]


def decode(stored):
    """Theta and the entries, read as docs/format.md says."""
    count = int.from_bytes(stored[4:7], "big")
    theta = int.from_bytes(stored[7:15], "big") if stored[0] == 0x26 else EXACT
    bits = "".join(f"{byte:08b}" for byte in stored[15 if stored[0] == 0x26 else 7 :])
    gaps = (int(bits[i * stored[3] : (i + 1) * stored[3]], 2) for i in range(count))
    return theta, list(itertools.accumulate(gaps))


def content(db, expression, *parameters):
    return decode(value(db, f"({expression})::bytea", *parameters))


def image(theta, entries):
    """DataSketches' version 3."""
    header = bytes.fromhex("03030300001acc93")
    return header + struct.pack(f"<{2 + len(entries)}Q", len(entries), theta, *entries)


def hashes(db, values):
    """By the classic hash function, which is checked against outside vectors."""
    query = "SELECT x, hll_hash_bigint(x, 9001)::bigint FROM unnest(%s::bigint[]) x"
    return {x: hash % 2**64 >> 1 for x, hash in db.execute(query, [list(values)])}


def test_the_librarys_bytes(db):
    assert len(GOLDEN) > 30
    for case in GOLDEN:
        images = [f"hll_import('\\x{case[name]}', 'theta')" for name in ("version_3", "compressed")]
        for sketch in case["sql"], *images:
            assert value(db, f"hll_export({sketch})").hex() == case["version_3"], sketch
        assert value(db, f"hll_cardinality({images[0]})") == case["estimate"]


@pytest.mark.parametrize("log2m, count", [(4, 16), (4, 17), (9, 20000), (22, 20000)])
def test_a_sketch_is_the_smallest_hashes(db, log2m, count):
    smallest = [*sorted(hashes(db, range(count)).values()), EXACT]
    kept = min(count, 2**log2m)
    assert content(db, f"theta(0, {count - 1}, {log2m})") == (smallest[kept], smallest[:kept])


def test_every_way_of_building_gives_the_same_bytes(db):
    db.execute("CREATE TABLE t AS SELECT i % 5000 AS x FROM generate_series(1, 20000) i")
    db.execute(
        r"""CREATE AGGREGATE inserting(integer)
            (SFUNC = hll_insert, STYPE = hll, INITCOND = '\x210708')"""
    )
    expected = value(db, "theta(0, 4999, 8)")
    parts = "(SELECT hll_agg_for('theta', x, {}) FROM t GROUP BY x % 37) parts(s)"
    for way in [
        "hll_agg_for('THETA', x::smallint, 8 ORDER BY x DESC) FROM t",
        "hll_agg_for('theta', x, 8 ORDER BY md5(x::text)) FROM t",
        "hll_agg_for('theta', x, 13)::hll(8) FROM t",
        "inserting(x) FROM t",
        "hll_insert_all(theta(1, 0, 8), array_agg(x)) FROM t",
        "theta(0, 3000, 8) || theta(2900, 4999, 8)",
        "hll_merge(theta(0, 100, 14), NULL, hll_empty(), theta(90, 4000, 8), theta(10, 4999, 9))",
        f"hll_union_agg(s) FROM {parts.format(8)}",
        f"hll_merge_agg(s) FROM {parts.format('8 + x % 37 % 3')}",
    ]:
        assert value(db, way) == expected, way


@pytest.mark.parametrize(
    "column",
    ["x", "x::int2", "x::int8", "x::float4", "x / 3.0::float8", "nullif(x, 1)::text",
     "left('abc', x)", "x::text::name", "int8send(x)", "md5(x::text)::uuid", "x / 4.0",
     "date '2025-01-01' + x"],
)  # fmt: skip
def test_the_batch_scan_builds_the_same(db, column):
    db.execute(
        f"""CREATE TABLE t AS SELECT i % 7 AS g, i / 3 AS small, {column} AS v
            FROM generate_series(1, 9000) i, LATERAL (SELECT i % 2900 - 5) t(x);
            ANALYZE t; {FAVOUR_SCAN}"""
    )
    for keys in "", "GROUP BY g", "GROUP BY small":
        checked(db, f"SELECT hll_agg_for('theta', v, 6), hll_agg_for('theta', v) FROM t {keys}")


def test_results_are_free_of_plan_workers_and_kernels(db):
    db.execute(SKETCHES)
    db.execute("CREATE TABLE t AS SELECT i / 5000 AS g, i AS x FROM generate_series(1, 30000) i")
    for query in [
        "SELECT g, hll_agg_for('theta', x, 9) FROM t GROUP BY g ORDER BY g",
        "SELECT g, hll_merge_agg(s), hll_union_agg(s::hll(9)) FROM sketches GROUP BY g ORDER BY g",
        "SELECT g, hll_intersection_agg(s) FROM sketches GROUP BY g ORDER BY g",
        "SELECT g, hll_intersection_agg(s), hll_merge_agg(s) FROM sketches GROUP BY g ORDER BY g",
        """SELECT hll_intersection_agg(s), hll_intersection_agg(s) FILTER (WHERE g < 5)
           FROM sketches""",
    ]:
        db.execute("RESET ALL; SET hll.enable_batch_scan = off")
        expected = db.execute(query).fetchall()
        for settings in [
            "SET enable_hashagg = off",
            "SET enable_sort = off; SET work_mem = 64",
            "SET hll.kernels = portable",
            FAVOUR_SCAN,
            PARALLEL,
            f"{PARALLEL}; SET hll.enable_batch_scan = off; SET cpu_operator_cost = 1",
        ]:
            db.execute(f"RESET ALL; {settings}")
            assert db.execute(query).fetchall() == expected, (query, settings)
        assert "Partial" in plan(db, query)


def test_an_intersection_is_free_of_row_order(db):
    """The first two leave nothing, and yet are not an empty input."""
    for last in "theta(1, 3, 4)", "NULL":
        inputs = ["theta(1, 5)", "theta(6, 9, 5)", "theta(1, 9000)", last]
        results = set()
        for order in itertools.permutations(inputs):
            array = f"ARRAY[{', '.join(order)}]"
            results.add(value(db, f"hll_intersection(VARIADIC {array})::bytea"))
            results.add(value(db, f"hll_intersection_agg(s)::bytea FROM unnest({array}) s"))
        theta = EXACT if last == "NULL" else content(db, "theta(1, 9000)")[0]
        assert [decode(result) for result in results] == [(theta, [])]


@pytest.mark.parametrize("aggregate", ["hll_intersection_agg", "hll_merge_agg"])
def test_sorted_input_may_have_nulls(db, aggregate):
    """PostgreSQL frees each sorted row's argument after the next has come."""
    rows = "FROM unnest(ARRAY[theta(1, 5), NULL, NULL, theta(2, 9), NULL, theta(1, 5)]) s"
    expected = value(db, f"{aggregate}(s) {rows}")
    for argument in "s ORDER BY s", "s ORDER BY s NULLS FIRST", "DISTINCT s":
        assert value(db, f"{aggregate}({argument}) {rows}") == expected


@pytest.mark.parametrize("work_mem", ["64kB", "4MB"])
@pytest.mark.parametrize(
    "aggregate", ["hll_merge_agg(s)", "hll_intersection_agg(s)", "hll_agg_for('theta', id, 4)"]
)
def test_a_window_equals_the_aggregate_of_its_frame(db, aggregate, work_mem):
    db.execute(f"{SKETCHES}; SET work_mem = '{work_mem}'")
    for start in 0, 3, 25, 1000:
        bound = "UNBOUNDED" if start == 1000 else start
        moving = f"SELECT {aggregate} OVER (ORDER BY id ROWS {bound} PRECEDING) FROM sketches"
        plain = f"""SELECT (SELECT {aggregate} FROM sketches
                            WHERE id BETWEEN last - {start} AND last)
                    FROM generate_series(0, 119) last"""
        assert db.execute(moving).fetchall() == db.execute(plain).fetchall()


def random_expression(rng, depth, size):
    """SQL for a sketch, and the set that it stands for."""
    if depth == 0:
        values = set(rng.sample(range(size), rng.choice([0, size // 9, size // 2, size - 1])))
        return f"theta('{{{','.join(map(str, values))}}}'::bigint[], 6)", values
    (a, in_a), (b, in_b) = (random_expression(rng, rng.randrange(depth), size) for _ in "ab")
    return rng.choice(
        [
            (f"({a} || {b})", in_a | in_b),
            (f"hll_intersection({a}, {b})", in_a & in_b),
            (f"hll_difference({a}, {b})", in_a - in_b),
        ]
    )


@pytest.mark.parametrize("size", [60, 1000])
def test_any_expression_is_the_sample_of_its_set(db, size):
    """On small sets the sample is the whole set, so every law of sets holds exactly."""
    rng = random.Random(size)
    hash_of = hashes(db, range(size))
    for _ in range(100):
        expression, values = random_expression(rng, 5, size)
        theta, entries = content(db, expression)
        assert entries == sorted(hash_of[x] for x in values if hash_of[x] < theta)
        assert theta == EXACT or size > 64


def test_overlap_functions_agree_with_the_set_functions(db):
    db.execute(SKETCHES)
    assert value(
        db,
        """bool_and((o.shared, o.shared_lower, o.shared_upper) = hll_bounds(shared_set)
                    AND o.shared = hll_intersection_count(a.s, b.s)
                    AND o.shared = hll_intersection_count(a.s, b.s, a.s, b.s, a.s, b.s)
                    AND o.only_a = hll_count(hll_difference(a.s, b.s))
                    AND o.only_a = hll_difference_count(a.s, b.s)
                    AND o.only_b = hll_count(hll_difference(b.s, a.s))
                    AND abs(hll_jaccard(a.s, b.s) * (only_a + only_b + shared) - shared) < 2)
           FROM sketches a, sketches b, hll_overlap(a.s, b.s) o,
                hll_intersection(a.s, b.s) shared_set
           WHERE a.id > 90 AND b.id > 90""",
    )


def test_nothing_of_a_removed_value_remains(db):
    hash_of = hashes(db, range(200))
    ranked = sorted(hash_of, key=hash_of.get)
    sketch = "theta(0, 199, 4)"
    theta, entries = content(db, sketch)

    assert content(db, f"hll_remove({sketch}, {ranked[3]})") == (theta, entries[:3] + entries[4:])
    assert content(db, f"hll_remove({sketch}, {ranked[16]})") == (entries[15], entries[:15])
    assert content(db, f"hll_remove({sketch}, {ranked[17]})") == (theta, entries)
    assert content(db, f"hll_remove_all({sketch}, ARRAY{ranked})") == (
        2 ** (theta.bit_length() - 1),
        [],
    )

    rng = random.Random(1)
    for _ in range(50):
        removed = rng.sample(ranked[:20], 5)
        result = content(db, f"hll_remove_all({sketch}, ARRAY{removed} || NULL::integer)")
        one_by_one = sketch
        for x in removed:
            one_by_one = f"hll_remove({one_by_one}, {x})"
        assert content(db, one_by_one) == result
        assert result[0] not in [hash_of[x] for x in removed]
        assert result[1] == [
            hash_of[x] for x in ranked if x not in removed and hash_of[x] < result[0]
        ]


def test_text_that_is_equal_in_several_spellings_is_refused(db):
    if not value(db, "count(*) FROM pg_collation WHERE collprovider = 'i' AND oid > 10000"):
        pytest.skip("this PostgreSQL has no ICU")
    db.execute(
        f"""CREATE COLLATION caseless
                (provider = icu, locale = 'und-u-ks-level2', deterministic = false);
            CREATE TABLE t (email text COLLATE caseless); INSERT INTO t VALUES ('Al'), ('al');
            {FAVOUR_SCAN}"""
    )
    for call in [
        *(f"hll_agg_for('theta', email::{name})" for name in ("text", "varchar", "name")),
        *(
            f"{name}(theta(1, 2), email)"
            for name in ("hll_insert", "hll_remove", "hll_may_contain")
        ),
        "hll_remove_all(theta(1, 2), ARRAY[email])",
    ]:
        with pytest.raises(psycopg.errors.FeatureNotSupported, match='HINT.*COLLATE "C"'):
            value(db, f"{call} FROM t")
    for email, count in ('email COLLATE "C"', 2), ('lower(email) COLLATE "C"', 1):
        assert value(db, f"hll_count(hll_agg_for('theta', {email})) FROM t") == count


def test_a_few_values_cost_little_at_any_log2m(db):
    uses = """hll_count(hll_difference(hll_intersection(s || s, s, s), hll_remove(s, 1)))
              FROM hll_import(hll_export(theta(1, 3, 22)), 'theta') t, CAST(t AS hll(22)) s"""
    value(db, uses)
    assert value(cap(db, 1), uses) == 1


def test_an_update_that_changes_nothing_keeps_the_stored_value(db):
    db.execute("CREATE TABLE t AS SELECT theta(1, 20000) AS s")
    toast = value(db, "reltoastrelid::regclass FROM pg_class WHERE relname = 't'")
    before = value(db, f"min(chunk_id) FROM {toast}")
    for change in [
        "hll_insert(s, 7)",
        "hll_insert_all(s, ARRAY(SELECT generate_series(1, 999)))",
        "hll_remove_all(s, ARRAY(SELECT generate_series(-99, -1)))",
        "s || theta(5, 999)",
        "hll_difference(s, theta(-99, -1))",
        "s::hll(12)",
    ]:
        db.execute(f"UPDATE t SET s = {change}")
        assert value(db, f"min(chunk_id) FROM {toast}") == before, change


def test_a_count_and_a_union_read_only_the_first_chunks(db):
    db.execute(
        """CREATE TABLE t AS SELECT theta(i * 100000, i * 100000 + 20000, 14) AS s
           FROM generate_series(1, 30) i; SET hll.enable_batch_scan = off"""
    )

    def pages(expression):
        query = f"EXPLAIN (ANALYZE, BUFFERS, FORMAT JSON) SELECT {expression} FROM t"
        top = [db.execute(query).fetchone()[0][0]["Plan"] for _ in range(2)][-1]
        return top["Shared Hit Blocks"] + top["Shared Read Blocks"]

    whole = pages("get_byte(s::bytea, 0)")
    assert pages("hll_count(s)") < whole / 4
    assert pages("hll_union_agg(s)") < whole / 2

    db.execute(f"RESET ALL; {FAVOUR_SCAN}")
    united = checked(db, "SELECT hll_union_agg(s) FROM t")
    assert united == db.execute("SELECT hll_merge(VARIADIC array_agg(s)) FROM t").fetchall()


@pytest.mark.parametrize("storage", ["EXTERNAL", "EXTENDED"])
def test_entries_that_are_not_evenly_spread(db, storage):
    """They defeat the guess at how much of a stored sketch to fetch."""
    crowded = [*range(1, 3000), 2**61]
    db.execute(f"CREATE TABLE t (s hll); ALTER TABLE t ALTER s SET STORAGE {storage}")
    db.execute("INSERT INTO t VALUES (hll_import(%s, 'theta'))", [image(2**62, crowded)])
    low = f"hll_import('\\x{image(2**40, [2500, 2**39]).hex()}', 'theta')"
    assert content(db, f"SELECT {low} || s FROM t") == (2**40, [*crowded[:-1], 2**39])
    assert content(db, f"SELECT hll_intersection({low}, s) FROM t") == (2**40, [2500])
    assert content(db, f"SELECT hll_difference({low}, s) FROM t") == (2**40, [2**39])
    for aggregate, entries in ("union", [*crowded[:-1], 2**39]), ("intersection", [2500]):
        query = f"SELECT hll_{aggregate}_agg(s) FROM (SELECT {low} AS s UNION ALL TABLE t) t"
        assert content(db, query) == (2**40, entries)


def test_every_function_takes_a_theta_sketch_or_refuses_it_with_a_hint(db):
    arguments = {
        "hll": "theta(1, 99, 4)",
        "hll[]": "VARIADIC ARRAY[theta(1, 99, 4), theta(1, 9, 4)]",
        "hll_hashval": "hll_hash(1)",
        "hll_hashval[]": "ARRAY[hll_hash(1)]",
        "anyelement": "1",
        "anyarray": "ARRAY[1]",
        "text": "'ml'::text",
        "double precision": "0.5",
        "integer": "-1",
        "bigint": "0::bigint",
        "boolean": "true",
    }
    functions = db.execute(
        """SELECT proname, proargtypes::regtype[]::text[] FROM pg_proc
           WHERE proargtypes::regtype[] && '{hll,hll[]}'
             AND NOT 'internal'::regtype = ANY (proargtypes)"""
    ).fetchall()
    refused = set()
    for name, types in functions:
        try:
            value(db, f"{name}({', '.join(arguments[type] for type in types)})")
        except psycopg.DatabaseError as error:
            assert "theta" in error.diag.message_primary and error.diag.message_hint, name
            refused.add(name)
    assert len(functions) > 40
    assert refused == {
        *("hll_add", "hll_add_rev", "hll_add_all", "hll_may_contain"),
        *("hll_estimate", "hll_private_count", "hll_to_classic"),
    }
