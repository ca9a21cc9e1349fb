"""hll_hash agrees with equality, and depends on nothing but the value."""

import psycopg
import pytest
from hash_samples import SAMPLES, SETUP, WITHOUT_INPUT
from psycopg import sql

TABLES = {type_name: f"sample_{number}" for number, type_name in enumerate(SAMPLES)}


def load_samples(connection):
    connection.execute("SET client_encoding = UTF8")
    connection.execute(SETUP)
    for type_name, table in TABLES.items():
        rows = ", ".join(f"({sql.quote(value)})" for value in SAMPLES[type_name] + [None])
        connection.execute(f"CREATE TABLE {table} (id serial, v {type_name})")
        connection.execute(f"INSERT INTO {table} (v) VALUES {rows}")


def hashes(connection):
    query = "SELECT array_agg(public.hll_hash(v)::bigint ORDER BY id) FROM public.{}"
    return {name: one(connection, query.format(table)) for name, table in TABLES.items()}


def one(connection, query, *parameters):
    return connection.execute(query, parameters or None).fetchone()[0]


def assert_agrees_with_equality(connection, values):
    """`values` is a query with one column, v."""
    numbered = f"SELECT v, hll_hash(v)::bigint AS h FROM ({values}) t"
    wrong = f"""
        WITH t AS ({numbered}) SELECT a.v::text, b.v::text FROM t a, t b
        WHERE (a.h = b.h) <> (ARRAY[ROW(a.v)] = ARRAY[ROW(b.v)])
    """
    assert connection.execute(wrong).fetchall() == [], values
    # count(DISTINCT) sorts. SELECT DISTINCT then does too, except for types that have no order.
    connection.execute("SET enable_hashagg = off")
    counts = f"""
        SELECT (SELECT approx_count_distinct(v) FROM ({values}) t),
               (SELECT count(*) FROM (SELECT DISTINCT v FROM ({values}) t) t WHERE num_nulls(v) = 0)
    """
    approximate, exact = connection.execute(counts).fetchone()
    assert approximate == exact > 0, values


@pytest.fixture(scope="module")
def samples(server):
    with server.create_database("hash_samples") as connection:
        load_samples(connection)
        yield connection


def test_every_built_in_type_has_samples_or_no_equality(samples):
    names = samples.execute(
        """
        SELECT oid::regtype::text FROM pg_type
        WHERE typnamespace = 'pg_catalog'::regnamespace AND typtype IN ('b', 'r', 'm')
          AND typname !~ '^_' AND oid <> ALL (%s::regtype[])
        """,
        [list(SAMPLES) + WITHOUT_INPUT],
    ).fetchall()
    assert ("json",) in names
    for (name,) in names:
        with pytest.raises(psycopg.errors.UndefinedFunction):
            samples.execute(f"SELECT DISTINCT NULL::{name}")
        with pytest.raises(psycopg.errors.UndefinedFunction, match="equality operator"):
            samples.execute(f"SELECT hll_hash(ROW(NULL::{name}))")


@pytest.mark.parametrize("type_name", SAMPLES)
def test_hash_agrees_with_equality(samples, type_name):
    assert_agrees_with_equality(samples, f"SELECT v FROM {TABLES[type_name]}")


@pytest.mark.parametrize("type_name", ["numeric", "bpchar", "interval", "citext", "mood", "pair"])
@pytest.mark.parametrize("nested", ["ARRAY[v]", "ROW(id % 2, v)", "ARRAY[ROW(ROW(v), ARRAY[v])]"])
def test_nested_values(samples, type_name, nested):
    assert_agrees_with_equality(samples, f"SELECT {nested} AS v FROM {TABLES[type_name]}")


def test_types_that_only_the_server_makes(db):
    db.execute("CREATE TABLE t AS SELECT i % 5 AS a, i % 10 AS b FROM generate_series(1, 100) i")
    db.execute("CREATE STATISTICS s ON a, b FROM t")
    db.execute("ANALYZE t, pg_am")
    assert_agrees_with_equality(
        db, "SELECT proargdefaults AS v FROM pg_proc WHERE pronargdefaults > 0"
    )
    for column in ("stxdndistinct", "stxddependencies", "stxdmcv"):
        same = f"SELECT hll_hash({column}) = hll_hash({column}::bytea) FROM pg_statistic_ext_data"
        assert one(db, same)
    any_arrays = "FROM pg_stats WHERE tablename IN ('t', 'pg_am')"
    assert one(db, f"SELECT approx_count_distinct(most_common_vals) {any_arrays}") == one(
        db, f"SELECT count(DISTINCT most_common_vals::text) {any_arrays}"
    )


def test_infinite_intervals(db):
    if db.info.server_version < 170000:
        pytest.skip("intervals are finite before PostgreSQL 17")
    values = "'{infinity, +infinity, -infinity, 178956970 years 7 months 2147483647 days}'"
    assert_agrees_with_equality(db, f"SELECT unnest({values}::interval[]) AS v")


def test_nondeterministic_collation(db):
    if not one(db, "SELECT count(*) FROM pg_collation WHERE collprovider = 'i' AND oid > 10000"):
        pytest.skip("this PostgreSQL has no ICU")
    db.execute(
        """
        CREATE COLLATION caseless (
            provider = icu, locale = 'und-u-ks-level2', deterministic = false);
        CREATE DOMAIN caseless_text AS text COLLATE caseless;
        CREATE TYPE mixed AS (a text COLLATE caseless, b text);
        CREATE TYPE caseless_range AS RANGE (subtype = text, collation = caseless);
        CREATE TABLE t AS SELECT unnest(ARRAY['', 'a', 'A', 'a ', 'b', 'é', 'É', U&'e\\0301']) AS s;
        """
    )
    assert one(db, "SELECT approx_count_distinct(s COLLATE caseless) FROM t") == 5
    for value in (
        *(f"s::{name} COLLATE caseless" for name in ("text", "varchar", "char(3)", "name")),
        *("s::caseless_text", "ARRAY[s] COLLATE caseless", "ROW(s COLLATE caseless)"),
        *("ROW(s, 'x')::mixed", "ROW('x', s)::mixed", "caseless_range(s, NULL)"),
    ):
        assert_agrees_with_equality(db, f"SELECT {value} AS v FROM t")


def test_range_with_another_operator_class(db):
    db.execute(
        """
        CREATE TYPE patterns AS RANGE (subtype = varchar, subtype_opclass = text_pattern_ops);
        CREATE TYPE wrapped AS (n numeric);
        CREATE TYPE images AS RANGE (subtype = wrapped, subtype_opclass = record_image_ops);
        """
    )
    assert_agrees_with_equality(
        db, "SELECT patterns(s, NULL) AS v FROM unnest('{a,a,A}'::text[]) s"
    )
    # Its equality tells 1.0 from 1.00, which that of its bounds' type does not.
    for value in ("'empty'::images", "'{}'::images_multirange"):
        with pytest.raises(psycopg.errors.UndefinedFunction, match="default equality"):
            db.execute(f"SELECT hll_hash({value})")


def test_same_in_a_new_connection_with_other_settings(server, samples):
    with server.connect("hash_samples") as other:
        other.execute(
            """
            SET search_path = other; SET quote_all_identifiers = on; SET timezone = 'Asia/Tokyo';
            SET client_encoding = LATIN1; SET extra_float_digits = -5; SET datestyle = German;
            SELECT ROW(1, true), ROW(1.5);
            """
        )
        assert hashes(other) == hashes(samples)


def test_same_after_settings_are_attached_to_equality(samples):
    expected = hashes(samples)
    with samples.transaction(force_rollback=True):
        for function in ("citext_eq", "hll_eq", "hll_hashval_eq"):
            samples.execute(f"ALTER FUNCTION {function} SET search_path = public")
        assert hashes(samples) == expected


def test_same_after_dump_and_restore(server, samples):
    server.run_tool("pg_dump", "--format=custom", "--file=samples.dump", "hash_samples")
    server.run_tool("createdb", "hash_restored")
    server.run_tool("pg_restore", "--dbname=hash_restored", "samples.dump")
    with server.connect("hash_restored") as restored:
        oid = "SELECT 'mood'::regtype::oid"
        assert one(restored, oid) != one(samples, oid)
        assert hashes(restored) == hashes(samples)


@pytest.mark.parametrize("encoding", ["LATIN1", "SQL_ASCII"])
def test_same_in_another_encoding(server, samples, encoding):
    options = f"TEMPLATE template0 ENCODING {encoding}"
    with server.create_database(f"hash_{encoding.lower()}", options) as other:
        load_samples(other)
        assert hashes(other) == hashes(samples)


def test_lexeme_order_of_an_encoding_does_not_matter(server, db):
    query = "SELECT hll_hash('б ц д'::tsvector)::bigint"
    with server.create_database("hash_koi8", "TEMPLATE template0 ENCODING KOI8R") as other:
        assert one(other, "SELECT 'б ц д'::tsvector::text") == "'б' 'ц' 'д'"
        assert one(other, query) == one(db, query)


def test_sql_ascii_takes_bytes_that_are_not_utf8(server):
    with server.create_database("hash_raw", "TEMPLATE template0 ENCODING SQL_ASCII") as raw:
        assert one(raw, r"SELECT hll_hash(E'\xff'::text) = hll_hash_bytea('\xff')")


def test_enum_renamed_by_another_session(db, connect):
    db.execute("CREATE TYPE colour AS ENUM ('red'); CREATE TABLE t AS SELECT 'red'::colour AS v")
    by_label = "SELECT hll_hash(v) = hll_hash(%s::text) FROM t"
    assert one(db, by_label, "red")
    connect().execute("ALTER TYPE colour RENAME VALUE 'red' TO 'crimson'")
    assert one(db, by_label, "crimson")


def test_enum_with_more_labels_than_the_cache(db):
    labels = ", ".join(f"'label {number}'" for number in range(3000))
    db.execute(f"CREATE TYPE many AS ENUM ({labels})")
    values = "unnest(enum_range(NULL::many) || enum_range(NULL::many)) v"
    assert one(db, f"SELECT bool_and(hll_hash(v) = hll_hash(v::text)) FROM {values}")


def test_deep_nesting_is_an_error(db):
    db.execute("CREATE TABLE t AS SELECT (repeat('[', 5000) || repeat(']', 5000))::jsonb AS v")
    db.execute("SET max_stack_depth = '100kB'")
    with pytest.raises(psycopg.errors.StatementTooComplex):
        db.execute("SELECT hll_hash(v) FROM t")
    with pytest.raises(psycopg.errors.StatementTooComplex):
        db.execute(
            """
            WITH RECURSIVE nest (depth, v) AS (
                SELECT 1, ROW(1) UNION ALL SELECT depth + 1, ROW(v) FROM nest WHERE depth < 2500)
            SELECT hll_hash(v) FROM nest WHERE depth = 2500
            """
        )
