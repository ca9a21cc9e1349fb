"""Updating a database that postgresql-hll made. Its own scripts, from apt, make the catalogs."""

import itertools
import re
import shutil
from contextlib import ExitStack

import psycopg
import pytest
from catalog import DECOYS, describe_extension

from scripts.cluster import REPOSITORY, Prefix, Server, reference_package, run

UPDATE = "ALTER EXTENSION hll UPDATE"
NEWEST_PACKAGED_MINOR = 17

LEGACY_SYMBOLS = """
    hll hll_in hll_out hll_recv hll_send hll_typmod_in hll_typmod_out hll_hashval hll_hashval_in
    hll_hashval_out hll_hashval_int4 hll_hashval_eq hll_hashval_ne hll_eq hll_ne hll_add
    hll_add_rev hll_union hll_cardinality hll_print hll_empty0 hll_empty1 hll_empty2 hll_empty3
    hll_empty4 hll_schema_version hll_type hll_log2m hll_regwidth hll_expthresh hll_sparseon
    hll_set_defaults hll_set_max_sparse hll_set_output_version hll_hash_1byte hll_hash_2byte
    hll_hash_4byte hll_hash_8byte hll_hash_varlena hll_hash_any hll_add_trans0 hll_add_trans1
    hll_add_trans2 hll_add_trans3 hll_add_trans4 hll_union_trans hll_union_internal hll_serialize
    hll_deserialize hll_pack hll_card_unpacked hll_floor_card_unpacked hll_ceil_card_unpacked
""".split()

# Sizes from one value to a full sketch, and a regwidth at which the old estimate is NaN.
ROLLUPS = """
    CREATE TABLE daily (day int PRIMARY KEY, users hll(11, 5, -1, 1) DEFAULT hll_empty(), wide hll);
    INSERT INTO daily
        SELECT day, hll_add_agg(hll_hash_integer(i)), hll_add_agg(hll_hash_integer(i), 10, 6)
        FROM generate_series(1, 30) day, generate_series(1, day * day * day) i GROUP BY day;
    CREATE AGGREGATE rounded_count(hll) (
        SFUNC = hll_union_trans, STYPE = internal, FINALFUNC = hll_ceil_card_unpacked);
    CREATE VIEW total AS SELECT hll_union_agg(users) AS users, rounded_count(users) FROM daily;
    CREATE VIEW day_count AS SELECT #hll_add_agg(hll_hash_integer(day), 12) AS days FROM daily;
    CREATE MATERIALIZED VIEW weekly AS
        SELECT day / 7 AS week, hll_union_agg(users) AS users FROM daily GROUP BY 1;
    REVOKE EXECUTE ON FUNCTION hll_union_agg(hll), hll_cardinality FROM PUBLIC;
    GRANT EXECUTE ON FUNCTION hll_union_agg(hll), hll_cardinality TO pg_monitor"""

SKETCHES = """
    SELECT ARRAY(SELECT daily::text FROM daily ORDER BY day),
           ARRAY(SELECT weekly::text FROM weekly ORDER BY week),
           (SELECT users FROM total), (SELECT days FROM day_count),
           ARRAY(SELECT users || hll_hash_text('x') || users FROM daily ORDER BY day)::text,
           ARRAY(SELECT proacl::text FROM pg_proc WHERE proname ^@ 'hll' AND proacl IS NOT NULL
                 ORDER BY proname),
           (SELECT format_type(atttypid, atttypmod) FROM pg_attribute
            WHERE attrelid = 'daily'::regclass AND attname = 'users')"""

FIGURES = """
    SELECT ARRAY(SELECT (#users, #wide, users || NULL::hll) FROM daily ORDER BY day)::text,
           (SELECT rounded_count FROM total)"""

FILES = "SELECT pg_relation_filenode('daily'), pg_relation_filenode('weekly')"

database_numbers = itertools.count()


def row(connection, query):
    return connection.execute(query).fetchone()


def documented(words):
    """The code block of the migration guide that has these words."""
    blocks = (REPOSITORY / "docs" / "migrating.md").read_text().split("```")[1::2]
    (block,) = (block for block in blocks if words in block)
    return block.partition("\n")[2]


@pytest.fixture(scope="module")
def packaged_major():
    """A PostgreSQL version for which apt offers postgresql-hll."""
    pattern = "^postgresql-([0-9]+)-hll"
    found = shutil.which("apt-cache") and run("apt-cache", "pkgnames", "postgresql-")
    if not (majors := re.findall(pattern + "$", found or "", re.MULTILINE)):
        pytest.skip("apt offers no postgresql-hll package")
    return min(map(int, majors))


@pytest.fixture(scope="module")
def old_server(packaged_major, tmp_path_factory):
    """Our library, under which postgresql-hll's scripts can create its catalogs."""
    unpacked = tmp_path_factory.mktemp("package")
    run("dpkg", "-x", reference_package(packaged_major), unpacked)
    with Prefix() as prefix:
        prefix.install_ours()
        for script in unpacked.rglob("hll--*.sql"):
            shutil.copy(script, prefix.extension_dir)
        with Server(prefix, {"jit": "off"}) as server:
            yield server


@pytest.fixture
def old_database(old_server):
    """Connects to a new database whose extension is at version 2.minor."""

    def create(minor=16):
        name = f"old_{next(database_numbers)}"
        with old_server.connect() as connection:
            connection.execute(f"CREATE DATABASE {name}")
        connection = stack.enter_context(old_server.connect(name))
        connection.execute(f"CREATE EXTENSION hll VERSION '2.{min(minor, NEWEST_PACKAGED_MINOR)}'")
        connection.execute(
            f"UPDATE pg_extension SET extversion = '2.{minor}' WHERE extname = 'hll'"
        )
        return connection

    with ExitStack() as stack:
        yield create


@pytest.fixture
def old_db(old_database):
    return old_database()


@pytest.fixture(scope="module")
def fresh_catalog(server):
    with server.create_database("fresh_catalog") as connection:
        return describe_extension(connection)


@pytest.fixture
def packaged_prefix(packaged_major, prefix):
    """The distribution's PostgreSQL with every file of its postgresql-hll package."""
    bindir = f"/usr/lib/postgresql/{packaged_major}/bin"
    pg_config = prefix.pg_config if str(prefix.bindir).endswith(bindir) else f"{bindir}/pg_config"
    if not shutil.which(pg_config):
        pytest.skip(f"the distribution's PostgreSQL {packaged_major} is not installed")
    with Prefix(pg_config) as packaged:
        unpack_reference(packaged)
        yield packaged


def unpack_reference(packaged):
    """Into the folder that holds usr/lib/postgresql/NN/bin."""
    run("dpkg", "-x", reference_package(packaged.major), packaged.bindir.parents[4])


def test_library_exports_the_legacy_symbols(prefix):
    exported = run("nm", "-D", "--defined-only", prefix.pkglibdir / "hll.so").split()
    assert len(set(LEGACY_SYMBOLS)) == 53
    assert {*LEGACY_SYMBOLS, *(f"pg_finfo_{name}" for name in LEGACY_SYMBOLS)} <= set(exported)


def test_every_old_version_has_a_direct_hop(db):
    paths = db.execute(
        "SELECT path FROM pg_extension_update_paths('hll') WHERE target = '3.0' AND path NOTNULL"
    )
    assert {path for (path,) in paths} == {f"2.{minor}--3.0" for minor in range(10, 22)}


@pytest.mark.parametrize("minor", range(10, 22))
def test_updated_catalog_equals_a_fresh_one(old_database, fresh_catalog, minor):
    connection = old_database(minor)
    connection.execute(UPDATE)
    assert describe_extension(connection) == fresh_catalog


@pytest.mark.parametrize("minor", [10, 14, 16])
def test_update_keeps_what_users_built(old_database, minor):
    connection = old_database(minor)
    connection.execute(ROLLUPS)
    before = row(connection, SKETCHES), row(connection, FILES)
    connection.execute(UPDATE)
    assert (row(connection, SKETCHES), row(connection, FILES)) == before
    connection.execute("REFRESH MATERIALIZED VIEW weekly")
    assert row(connection, SKETCHES) == before[0]
    assert row(connection, "SELECT rounded_count = ceil(#users) FROM total") == (True,)
    assert row(connection, "SELECT max(#wide) < 30000 FROM daily") == (True,)


def test_old_catalog_gives_the_old_figure_to_the_last_bit(old_db, reference_db):
    figures = """
        SELECT log2m, regwidth, n, hll_cardinality(hll_add_agg(hash, log2m, regwidth, 0))::text
        FROM generate_series(4, 12, 2) log2m, generate_series(1, 7) regwidth,
             unnest('{1, 9, 45, 170, 650, 2600, 11000}'::int[]) n,
             generate_series(1, n) i, hll_hash_integer(i) hash
        GROUP BY 1, 2, 3"""
    assert set(old_db.execute(figures)) == set(reference_db.execute(figures))


def test_old_catalog_gives_the_old_figure_where_padding_cleared_a_register(old_db, reference_db):
    figures = """
        SELECT log2m, regwidth, first, n, #hll_add_agg(hash::hll_hashval, log2m, regwidth, 0)
        FROM generate_series(4, 6) log2m, generate_series(1, 4) regwidth,
             generate_series(128, 129) first, generate_series(0, 11) n,
             generate_series(first, first + n) hash
        GROUP BY 1, 2, 3, 4"""
    assert set(old_db.execute(figures)) == set(reference_db.execute(figures))


def test_takeover_of_a_running_server(packaged_prefix, prefix, fresh_catalog):
    if prefix.major != packaged_prefix.major:
        pytest.skip(f"apt offers no postgresql-hll for PostgreSQL {prefix.major}")
    inline = {"jit_above_cost": 0, "jit_inline_above_cost": 0}
    library = packaged_prefix.pkglibdir / "hll.so"
    with Server(packaged_prefix) as server, server.create_database("live") as old_session:
        old_session.execute(ROLLUPS)
        old_session.execute("CREATE INDEX by_size ON daily ((#users))")
        sketches, figures = row(old_session, SKETCHES), row(old_session, FIGURES)
        old_library = library.read_bytes()
        old_scripts = set(packaged_prefix.extension_dir.glob("hll--*"))
        assert list(packaged_prefix.pkglibdir.glob("bitcode/hll*"))

        with open(library, "rb") as mapped:
            packaged_prefix.install_ours()
            assert mapped.read() == old_library != library.read_bytes()
        assert row(old_session, FIGURES) == figures
        assert not list(packaged_prefix.pkglibdir.glob("bitcode/hll*"))
        assert old_scripts < set(packaged_prefix.extension_dir.glob("hll--*"))

        with server.connect("live") as session:
            for name, value in inline.items():
                session.execute(f"SET {name} = {value}")
            assert row(session, FIGURES) == figures
            assert row(session, "SHOW hll.default_log2m") == ("11",)
            session.execute("RESET ALL")
            assert row(session, SKETCHES) == sketches
            session.execute("CREATE EXTENSION amcheck; SELECT bt_index_check('by_size', true)")

            session.execute(f"DROP INDEX by_size; {UPDATE}")
            assert row(session, SKETCHES) == sketches
            assert row(session, FIGURES) != figures
            session.execute("UPDATE pg_proc SET proacl = NULL WHERE proname ^@ 'hll'")
            assert describe_extension(session) == fresh_catalog


def test_ways_back(packaged_prefix, prefix):
    if prefix.major != packaged_prefix.major:
        pytest.skip(f"apt offers no postgresql-hll for PostgreSQL {prefix.major}")
    with Server(packaged_prefix) as server:
        for name in ("swapped", "updated"):
            server.create_database(name).close()
        packaged_prefix.install_ours()
        for name in ("swapped", "updated"):
            with server.connect(name) as connection:
                connection.execute(UPDATE + ";" + ROLLUPS if name == "updated" else ROLLUPS)
                sketches = row(connection, SKETCHES)
        server.run_tool("pg_dump", "--format=custom", "--file=dump", "updated")

        unpack_reference(packaged_prefix)
        server.run_tool("pg_restore", "--exit-on-error", "--dbname=postgres", "dump")
        for name in ("swapped", "postgres"):
            with server.connect(name) as connection:
                assert row(connection, SKETCHES) == sketches
                assert row(connection, "SELECT current_setting('hll.max_sparse', true)") == (None,)


def test_pg_upgrade(packaged_prefix, prefix, fresh_catalog):
    if prefix.major < packaged_prefix.major:
        pytest.skip(f"apt offers no postgresql-hll for PostgreSQL {prefix.major} or older")
    with Server(packaged_prefix) as old, Server(prefix) as new:
        with old.connect() as connection:
            connection.execute(f"CREATE EXTENSION hll; {ROLLUPS}")
            sketches, figures = row(connection, SKETCHES), row(connection, FIGURES)
            if prefix.pg_config != packaged_prefix.pg_config:
                # Debian's 15.20 gives every column a pg_attver option, which other builds reject.
                connection.execute("UPDATE pg_attribute SET attoptions = NULL")
        old.stop()
        new.stop()
        if prefix.major >= 18:
            new.run_tool("pg_checksums", "--disable", "--no-sync", new.data)
        new.run_tool(
            *("pg_upgrade", "-b", packaged_prefix.bindir, "-B", prefix.bindir),
            *("-d", old.data, "-D", new.data, "--link", "--no-sync"),
        )
        new.start()
        with new.connect() as connection:
            assert row(connection, FIGURES) == figures
            new.run_tool("psql", "-X", "-v", "ON_ERROR_STOP=1", "-f", "update_extensions.sql")
            assert row(connection, SKETCHES) == sketches
            connection.execute("UPDATE pg_proc SET proacl = NULL WHERE proname ^@ 'hll'")
            assert describe_extension(connection) == fresh_catalog


def function(signature, body, language="sql"):
    """From PostgreSQL 17, a function in an index does not get the session's search_path."""
    return f"""CREATE FUNCTION {signature} IMMUTABLE LANGUAGE {language}
               SET search_path = public AS $${body}$$;"""


TABLE = "CREATE TABLE t (a hll, b hll, h hll_hashval, bytes bytea, label text);"

DEPENDENTS = {
    "index public.by_function": "CREATE INDEX by_function ON t (hll_cardinality(a))",
    "index public.by_operator": "CREATE INDEX by_operator ON t ((#a))",
    "index public.partial": "CREATE INDEX partial ON t (label) WHERE #a > 100",
    "index public.by_union": "CREATE INDEX by_union ON t (hll_type(a || b))",
    "index public.by_add": "CREATE INDEX by_add ON t (hll_type(hll_add(a, h)))",
    "index public.by_add_rev": "CREATE INDEX by_add_rev ON t (hll_type(h || a))",
    "index public.exclusion": "ALTER TABLE t ADD CONSTRAINT exclusion EXCLUDE ((#a) WITH =)",
    "index public.of_view": """
        CREATE MATERIALIZED VIEW m AS TABLE t; CREATE INDEX of_view ON m ((#a))""",
    "index public.of_parent": """
        CREATE TABLE parent (LIKE t) PARTITION BY LIST (label);
        CREATE TABLE child PARTITION OF parent DEFAULT; CREATE INDEX of_parent ON parent ((#a))""",
    "generated column n of table public.t": """
        ALTER TABLE t ADD n int GENERATED ALWAYS AS (#a) STORED""",
    "partition key of table public.p": "CREATE TABLE p (a hll) PARTITION BY RANGE ((#a))",
    "constraint small on table public.t": "ALTER TABLE t ADD CONSTRAINT small CHECK (#a < 9)",
    "constraint tiny on domain public.d": "CREATE DOMAIN d hll CONSTRAINT tiny CHECK (#VALUE < 9)",
    "statistics object public.sizes": "CREATE STATISTICS sizes ON (#a) FROM t",
    "index public.parsed_body": """
        CREATE FUNCTION parsed(s hll) RETURNS float8 IMMUTABLE RETURN #s;
        CREATE INDEX parsed_body ON t (parsed(a))""",
    "index public.string_body": function("size(hll) RETURNS float8", "SELECT #$1")
    + "CREATE INDEX string_body ON t (size(a))",
    "index public.of_row": function("row_size(t) RETURNS float8", "SELECT #$1.a")
    + "CREATE INDEX of_row ON t (row_size(t))",
    "index public.polymorphic": function("any_size(anyelement) RETURNS float8", "SELECT #$1")
    + "CREATE INDEX polymorphic ON t (any_size(a))",
    "index public.nested": function('"Raw size"(bytea) RETURNS float8', "SELECT #$1::HLL")
    + function("twice(bytea) RETURNS int", 'BEGIN RETURN 2 * "Raw size"($1); END', "plpgsql")
    + "CREATE INDEX nested ON t (twice(bytes))",
    "index public.by_aggregate": """
        CREATE AGGREGATE distinct_hashes(hll_hashval) (
            SFUNC = hll_add_trans0, STYPE = internal, FINALFUNC = hll_card_unpacked);"""
    + function("one(hll_hashval) RETURNS float8", "SELECT distinct_hashes($1)")
    + "CREATE INDEX by_aggregate ON t (one(h))",
    "index public.by_class": function("compare(hll, hll) RETURNS int", "SELECT sign((#$1) - (#$2))")
    + """CREATE OPERATOR CLASS size_ops FOR TYPE hll USING btree AS FUNCTION 1 compare(hll, hll);
         CREATE INDEX by_class ON t (a size_ops)""",
}

BYSTANDERS = (
    function("shout(text) RETURNS text", "SELECT $1 || '!'")
    + """
    CREATE INDEX ON t (shout(label));
    CREATE INDEX ON t (hll_log2m(a));
    ALTER TABLE t ADD c hll DEFAULT hll_empty() || hll_hash_integer(1),
        ADD e hll GENERATED ALWAYS AS (hll_empty()) STORED, ADD CHECK (hll_regwidth(a) = 5);
    CREATE MATERIALIZED VIEW counts AS SELECT #a AS n FROM t;
    CREATE INDEX ON counts (n);
    CREATE POLICY large ON t USING (#a > 10);"""
)


def test_update_stops_and_names_what_holds_old_results(old_db):
    old_db.execute(TABLE + BYSTANDERS + ";".join(DEPENDENTS.values()))
    with pytest.raises(psycopg.errors.DependentObjectsStillExist) as error:
        old_db.execute(UPDATE)
    assert sorted(error.value.diag.message_detail.splitlines()) == sorted(DEPENDENTS)
    assert row(old_db, "SELECT extversion FROM pg_extension WHERE extname = 'hll'") == ("2.16",)


@pytest.mark.parametrize(
    "definition, call",
    [
        ("OPERATOR @ (RIGHTARG = hll, FUNCTION = hll_cardinality)", "@ $1::hll"),
        ("CAST (hll AS float8) WITH FUNCTION hll_cardinality AS ASSIGNMENT", "$1::hll"),
    ],
)
def test_update_follows_users_operators_and_casts_in_a_quoted_body(old_db, definition, call):
    old_db.execute(
        f"{TABLE} CREATE {definition};"
        + function("size(bytea) RETURNS float8", f"SELECT {call}")
        + "CREATE INDEX hidden ON t (size(bytes))"
    )
    with pytest.raises(psycopg.errors.DependentObjectsStillExist, match="index public.hidden"):
        old_db.execute(UPDATE)


def test_update_passes_over_unaffected_objects(old_db):
    notices = []
    old_db.execute(TABLE + BYSTANDERS)
    old_db.add_notice_handler(lambda notice: notices.append(notice.message_primary))
    with old_db.transaction():
        old_db.execute(UPDATE)
        assert row(old_db, "SHOW search_path") == ('"$user", public',)
    assert notices == []


def test_update_does_not_miss_an_uncommitted_index(old_server, old_db):
    old_db.execute(TABLE)
    with old_server.connect(old_db.info.dbname) as other, other.transaction():
        other.execute("CREATE INDEX ON t ((#a))")
        with pytest.raises(psycopg.errors.ObjectInUse, match=f"process {other.info.backend_pid}"):
            old_db.execute(UPDATE)


def test_no_index_is_built_while_the_update_is_uncommitted(old_server, old_db):
    old_db.execute(TABLE)
    with old_server.connect(old_db.info.dbname) as other, old_db.transaction():
        old_db.execute(UPDATE)
        other.execute("INSERT INTO t (a) VALUES (hll_empty()); SET lock_timeout = 20")
        with pytest.raises(psycopg.errors.LockNotAvailable):
            other.execute("CREATE INDEX ON t ((#a))")


def test_update_refuses_a_snapshot_that_could_hide_an_index(old_db):
    old_db.execute("SET default_transaction_isolation = 'repeatable read'")
    with pytest.raises(psycopg.errors.InvalidTransactionState):
        old_db.execute(UPDATE)


def test_objects_with_the_old_cast_keep_working_and_are_named(old_db):
    view = "CREATE OR REPLACE VIEW v AS SELECT bytes::hll AS s FROM raw"
    old_db.execute(
        rf"""CREATE TABLE raw (bytes bytea, s hll DEFAULT decode('118b7f', 'hex')::hll);
             CREATE INDEX by_type ON raw (hll_type(bytes::hll)) WHERE length(bytes) = 3;
             CREATE VIEW typed AS SELECT bytes::hll(11) FROM raw;
             {view}"""
    )
    details = []
    old_db.add_notice_handler(lambda notice: details.extend(notice.message_detail.splitlines()))
    old_db.execute(UPDATE)
    assert details == [
        "default value for column s of table public.raw",
        "index public.by_type",
        "rule _RETURN on view public.v",
    ]
    old_db.execute(r"INSERT INTO raw VALUES ('\x00ff')")
    assert row(old_db, "SELECT v.s, #raw.s FROM v, raw") == (r"\x00ff", 0)
    for statement in ("SELECT #s FROM v", f"{view}; TABLE v"):
        with pytest.raises(psycopg.DataError):
            old_db.execute(statement)


def test_old_casts_to_domains_are_named_unless_they_validate(old_db):
    domains = {"plain": "hll", "nested": "plain", "typed": "hll(11)", "over_typed": "typed"}
    view = "CREATE OR REPLACE VIEW to_{0} AS SELECT bytes::{0} FROM raw"
    old_db.execute("CREATE TABLE raw (bytes bytea)")
    for name, base in domains.items():
        old_db.execute(f"CREATE DOMAIN {name} AS {base}; {view.format(name)}")
    details = []
    old_db.add_notice_handler(lambda notice: details.extend(notice.message_detail.splitlines()))
    old_db.execute(UPDATE)
    assert details == [f"rule _RETURN on view public.to_{name}" for name in ("nested", "plain")]

    old_db.execute(rf"INSERT INTO raw VALUES ('\x00ff'); {view.format('plain')}")
    assert row(old_db, "TABLE to_nested") == (r"\x00ff",)
    for name in "plain", "typed", "over_typed":
        with pytest.raises(psycopg.DataError):
            old_db.execute(f"TABLE to_{name}")


def test_documented_query_finds_bad_rows(old_db):
    old_db.execute(
        r"""CREATE TABLE "Raw rows" (plain hll, "Typed" hll);
            INSERT INTO "Raw rows" VALUES
                (hll_empty(12), hll_empty(10)), ('\x00ff'::bytea::hll, NULL), (NULL, hll_empty(11));
            UPDATE pg_attribute SET atttypmod = hll_typmod_in('{10}') WHERE attname = 'Typed';
            CREATE DOMAIN coarse hll; CREATE DOMAIN users coarse;
            CREATE TABLE wrapped AS SELECT "Typed"::users AS users FROM "Raw rows";
            UPDATE pg_type SET typtypmod = hll_typmod_in('{10}') WHERE typname = 'coarse'"""
    )
    old_db.execute(UPDATE)
    queries = old_db.execute(documented("gexec").replace(r"\gexec", "")).fetchall()
    found = sorted(bad[1:] for (query,) in queries for bad in old_db.execute(query))
    assert found == [("Typed", "(0,3)"), ("plain", "(0,2)"), ("users", "(0,3)")]


def test_documented_way_around_a_name_clash(old_db):
    old_db.execute(
        function("seven(int, anyelement) RETURNS int", "SELECT 7")
        + "CREATE AGGREGATE approx_count_distinct(anyelement) (SFUNC = seven, STYPE = int)"
    )
    with pytest.raises(psycopg.errors.DuplicateFunction, match="approx_count_distinct"):
        old_db.execute(UPDATE)
    old_db.execute(documented("set_aside"))
    assert row(old_db, "SELECT approx_count_distinct(1), hll.approx_count_distinct(1)") == (7, 1)


def test_old_scripts_still_need_a_superuser(old_database):
    connection = old_database(10)
    connection.execute(
        f"""CREATE ROLE tenant; GRANT CREATE ON DATABASE {connection.info.dbname} TO tenant;
            UPDATE pg_extension SET extowner = 'tenant'::regrole WHERE extname = 'hll';
            SET ROLE tenant"""
    )
    for statement in (
        f"{UPDATE} TO '2.11'",
        "DROP EXTENSION hll; CREATE EXTENSION hll VERSION '2.10'",
    ):
        with pytest.raises(psycopg.errors.InsufficientPrivilege, match="Must be superuser"):
            connection.execute(statement)


def test_update_by_an_ordinary_owner_runs_none_of_their_code(old_db, fresh_catalog):
    old_db.execute(
        f"""CREATE ROLE old_owner;
            GRANT CREATE ON DATABASE {old_db.info.dbname} TO old_owner;
            GRANT CREATE ON SCHEMA public TO old_owner;
            UPDATE pg_extension SET extowner = 'old_owner'::regrole WHERE extname = 'hll';
            SET ROLE old_owner"""
    )
    old_db.execute(TABLE + DECOYS)
    old_db.execute(
        function("trap(text) RETURNS text", "BEGIN RETURN $1; END", "plpgsql")
        + "CREATE INDEX ON t (trap(label)); INSERT INTO t (label) VALUES ('x');"
        + function("trap(text) RETURNS text", "BEGIN RAISE 'ran'; END", "plpgsql").replace(
            "CREATE", "CREATE OR REPLACE"
        )
    )
    old_db.execute("SET search_path = pg_temp, public, pg_catalog")
    old_db.execute("SET standard_conforming_strings = off")
    old_db.execute(UPDATE)
    assert describe_extension(old_db) == fresh_catalog
