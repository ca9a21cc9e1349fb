"""hll.count_distinct_error, approx_count_distinct's error argument, and a needless DISTINCT."""

import itertools

import psycopg
import pytest
from scan_support import plan

USERS = 20000
COUNT = "SELECT count(DISTINCT u) FROM visits"
ON = "LOAD 'hll'; SET hll.count_distinct_error = 0.05"
LOG2M = 8

role_numbers = itertools.count()


def value(db, query):
    return db.execute(query).fetchall()[0][0]


def is_approximate(db, query):
    return "approx_count_distinct" in plan(db, query, "VERBOSE, COSTS OFF")


@pytest.fixture
def estimate(db):
    """Loads the visits and turns the setting on. Gives the count that a rewritten query has."""
    db.execute(
        f"""CREATE TABLE visits AS SELECT i % {USERS} AS u, i % 3 AS site
            FROM generate_series(1, {2 * USERS}) i;
            CREATE TABLE stored (n bigint);
            CREATE FUNCTION users() RETURNS bigint STABLE LANGUAGE plpgsql
            AS 'BEGIN RETURN ({COUNT}); END'; {ON}"""
    )
    estimate = value(db, f"SELECT approx_count_distinct(u, {LOG2M}) FROM visits")
    assert estimate != USERS
    return estimate


@pytest.fixture
def role(db):
    name = f"reader_{next(role_numbers)}"
    db.execute(f"CREATE ROLE {name} LOGIN; GRANT pg_read_all_data TO {name}")
    return name


@pytest.mark.parametrize(
    "query",
    [
        "SELECT {u} FROM visits",
        "SELECT site, {u} FILTER (WHERE u % 2 = 0) FROM visits GROUP BY 1 ORDER BY 1",
        "SELECT site FROM visits GROUP BY 1 HAVING {u} <> 13333 ORDER BY {u}, 1",
        "SELECT site, {u}, count(u) FROM visits GROUP BY ROLLUP (1) ORDER BY 1",
        "SELECT sum({u}) OVER (ORDER BY site) FROM visits GROUP BY site ORDER BY site",
        "SELECT n + 1 FROM (SELECT {u} FROM visits) t(n)",
        "SELECT (SELECT {u} FROM visits WHERE site = s) FROM generate_series(0, 2) s",
        "SELECT (SELECT {u}) FROM visits",
        "WITH t AS MATERIALIZED (SELECT {u} FROM visits) TABLE t",
        "SELECT 1 UNION SELECT {u} FROM visits ORDER BY 1",
        "VALUES (1), ((SELECT {u} FROM visits))",
        "SELECT * FROM abs((SELECT {u} FROM visits))",
        "SELECT {u}, generate_series(1, 2) FROM visits ORDER BY 1, 2",
        "SELECT {u} FROM visits WHERE false",
    ],
)
def test_query_has_the_result_of_its_rewrite_by_hand(db, estimate, query):
    written = query.format(u="count(DISTINCT u)")
    by_hand = query.format(u=f"approx_count_distinct(u, {LOG2M})")
    assert db.execute(written).fetchall() == db.execute(by_hand).fetchall()
    assert plan(db, written, "VERBOSE").count("DISTINCT") == 0
    assert is_approximate(db, written)


def test_off_by_default_and_only_for_distinct_counts(db, estimate):
    assert not is_approximate(db, "SELECT count(u), count(*), sum(DISTINCT u) FROM visits")
    db.execute("RESET hll.count_distinct_error")
    assert value(db, COUNT) == USERS


@pytest.mark.parametrize("error, log2m", [(0.00064, 20), (0.01, 13), (0.02, 11), (0.9, 4)])
def test_precision(db, estimate, error, log2m):
    db.execute(f"SET hll.count_distinct_error = {error}")
    assert f"u, {log2m})" in plan(db, COUNT, "VERBOSE")


@pytest.mark.parametrize("error", [-0.01, 0.0006, 1, 5, "NaN"])
def test_impossible_setting_is_refused(db, error):
    with pytest.raises(psycopg.errors.InvalidParameterValue):
        db.execute(f"LOAD 'hll'; SET hll.count_distinct_error = '{error}'")


def test_views_cursors_copy_and_functions_are_rewritten(db, estimate):
    db.execute(f"CREATE VIEW v AS {COUNT}")
    assert value(db, "TABLE v") == value(db, "SELECT users()") == estimate
    assert "count(DISTINCT" in value(db, "SELECT pg_get_viewdef('v')")
    db.execute(f"DECLARE c CURSOR WITH HOLD FOR {COUNT}")
    assert value(db, "FETCH c") == estimate
    with db.cursor().copy(f"COPY ({COUNT}) TO STDOUT") as copy:
        assert list(copy.rows()) == [(str(estimate),)]


TRIGGER = """
    CREATE TABLE poked (i int);
    CREATE FUNCTION store() RETURNS trigger LANGUAGE plpgsql AS $$
    DECLARE n bigint := users();
    BEGIN INSERT INTO stored VALUES (n); RETURN NULL; END $$;
    CREATE CONSTRAINT TRIGGER t AFTER INSERT ON poked {} FOR EACH ROW EXECUTE FUNCTION store()"""

WRITES = [
    f"INSERT INTO stored {COUNT}",
    f"INSERT INTO stored VALUES (0); UPDATE stored SET n = ({COUNT})",
    f"INSERT INTO stored VALUES (0), ({USERS}); DELETE FROM stored WHERE n <> ({COUNT})",
    f"WITH c AS ({COUNT}), w AS (INSERT INTO stored TABLE c) SELECT 1",
    f"DROP TABLE stored; CREATE TABLE stored AS {COUNT}",
    f"DROP TABLE stored; EXPLAIN ANALYZE CREATE TABLE stored AS {COUNT}",
    "DROP TABLE stored; SELECT count(DISTINCT u) INTO stored FROM visits",
    f"DROP TABLE stored; CREATE MATERIALIZED VIEW stored AS {COUNT}",
    f"""DROP TABLE stored; CREATE MATERIALIZED VIEW stored AS {COUNT} WITH NO DATA;
        REFRESH MATERIALIZED VIEW stored""",
    f"PREPARE p AS {COUNT}; EXECUTE p; DROP TABLE stored; CREATE TABLE stored AS EXECUTE p",
    "INSERT INTO stored SELECT users()",
    "ALTER FUNCTION users IMMUTABLE; SELECT users(); INSERT INTO stored SELECT users()",
    "DO 'DECLARE n bigint := users(); BEGIN INSERT INTO stored VALUES (n); END'",
    """CREATE FUNCTION store() RETURNS void LANGUAGE sql AS 'INSERT INTO stored SELECT users()';
       SELECT users(), store()""",
    f"{TRIGGER.format('')}; SELECT users(); INSERT INTO poked VALUES (1)",
    f"{TRIGGER.format('INITIALLY DEFERRED')}; INSERT INTO poked VALUES (1); SELECT users()",
]


@pytest.mark.parametrize("write", WRITES, ids=range(len(WRITES)))
def test_what_is_stored_is_exact(db, estimate, write):
    assert value(db, "SELECT users()") == estimate
    db.execute(write)
    assert db.execute("TABLE stored").fetchall() == [(USERS,)]
    assert value(db, "SELECT users()") == estimate


@pytest.mark.parametrize(
    "write",
    [
        "CREATE TABLE made AS SELECT users() AS n, hll_agg(site) FROM visits",
        "DO 'DECLARE n int; BEGIN PERFORM hll_hash(1); n := users(); "
        "CREATE TABLE made (n int); INSERT INTO made VALUES (n); END'",
    ],
)
def test_write_that_loads_the_library_is_exact(connect, estimate, write):
    fresh = connect()
    fresh.execute("SET hll.count_distinct_error = 0.05")
    fresh.execute(write)
    assert value(fresh, "SELECT n FROM made") == USERS
    assert value(fresh, "SELECT users()") == estimate


def test_function_can_keep_its_own_counts_exact(db, estimate):
    assert value(db, "SELECT users()") == estimate
    db.execute("ALTER FUNCTION users SET hll.count_distinct_error = 0")
    assert value(db, "SELECT users()") == USERS


def test_rows_are_locked_by_exact_counts(db, estimate):
    locking = f"SELECT u FROM visits WHERE u < ({COUNT}) FOR UPDATE"
    assert not is_approximate(db, locking)
    assert not is_approximate(db, f"SELECT count(DISTINCT u) FROM ({locking}) t")


def test_failed_write_leaves_reads_approximate(db, estimate):
    with pytest.raises(psycopg.errors.DivisionByZero):
        db.execute(f"INSERT INTO stored SELECT 1 / (users() - {USERS})")
    assert value(db, "SELECT users()") == estimate


@pytest.mark.parametrize(
    "expression, approximate",
    [
        ("u::text", True),
        ("u::numeric / 7", True),
        ("ARRAY[u]", True),
        ("(u, site::text, (u, 1.0))", True),
        ("visits", True),
        ("'constant'", True),
        ("NULL::int", True),
        ("cube(u)", False),
        ("ARRAY[cube(u)]", False),
        ("(u, cube(u))", False),
        ("hll_insert(NULL, u)", False),
        ("coalesce(row(u, site))", False),
        ("u::hll_hashval", False),
    ],
)
def test_types(db, estimate, expression, approximate):
    db.execute("CREATE EXTENSION cube")
    query = f"SELECT count(DISTINCT {expression}) FROM visits WHERE u < 10"
    assert is_approximate(db, query) == approximate
    count = value(db, query)
    db.execute("RESET hll.count_distinct_error")
    assert count == value(db, query)


def test_cached_plans_follow_the_setting(db, estimate):
    db.execute(f"PREPARE p AS {COUNT}")
    for error, count in (0.05, estimate), (0, USERS), (0.05, estimate):
        db.execute(f"SET hll.count_distinct_error = {error}")
        assert value(db, "EXECUTE p") == value(db, "SELECT users()") == count
    with db.transaction():
        db.execute("SET LOCAL hll.count_distinct_error = 0")
        assert value(db, "EXECUTE p") == USERS
    assert value(db, "EXECUTE p") == estimate


def test_a_query_that_counts_is_not_taken_for_a_write(db, estimate):
    query = "SELECT count(DISTINCT u), users() FROM visits"
    assert db.execute(query).fetchall() == [(estimate, estimate)]


def test_a_prepared_count_is_planned_once(db, estimate):
    db.execute(
        f"""CREATE FUNCTION folded() RETURNS boolean IMMUTABLE LANGUAGE plpgsql
                AS $$ BEGIN RAISE NOTICE 'planned'; RETURN true; END $$;
            PREPARE p AS {COUNT} WHERE folded()"""
    )
    notices = []
    db.add_notice_handler(notices.append)
    assert [value(db, "EXECUTE p") for _ in range(3)] == [estimate] * 3
    assert len(notices) == 1


def test_a_foreign_server_still_does_the_counting(db, estimate):
    db.execute(
        """CREATE EXTENSION postgres_fdw;
           CREATE SERVER shard FOREIGN DATA WRAPPER postgres_fdw;
           CREATE FOREIGN TABLE remote (u int) SERVER shard;
           CREATE VIEW of_remote AS TABLE remote"""
    )
    query = "SELECT count(DISTINCT u) FROM of_remote"
    assert "Remote SQL: SELECT count(DISTINCT u)" in plan(db, query, "VERBOSE")
    assert is_approximate(db, f"{query} JOIN visits USING (u)")
    db.execute("ALTER SERVER shard OPTIONS (extensions 'plpgsql, HLL')")
    assert "Remote SQL: SELECT public.approx_count_distinct" in plan(db, query, "VERBOSE")


def test_search_path_and_schema_do_not_matter(db, estimate, role):
    db.execute(f"REVOKE pg_read_all_data FROM {role}; GRANT SELECT ON visits TO {role}")
    db.execute(f"PREPARE p AS {COUNT}; EXECUTE p")
    db.execute("CREATE SCHEMA hidden; ALTER EXTENSION hll SET SCHEMA hidden")
    db.execute(
        """CREATE FUNCTION one(int8, anyelement, int) RETURNS int8 LANGUAGE sql AS 'SELECT 1::int8';
           CREATE AGGREGATE approx_count_distinct(anyelement, int) (SFUNC = one, STYPE = int8)"""
    )
    db.execute(f"SET ROLE {role}")
    assert value(db, "EXECUTE p") == value(db, COUNT) == estimate


def test_without_the_extension_counts_are_exact(db, estimate):
    db.execute(f"PREPARE p AS {COUNT}; EXECUTE p; DROP EXTENSION hll")
    assert value(db, "EXECUTE p") == USERS
    db.execute("CREATE EXTENSION hll")
    assert value(db, COUNT) == estimate


def test_privileges_never_stop_the_query(db, connect, estimate, role):
    function = "FUNCTION approx_count_distinct(anyelement, int)"
    admin = connect()
    admin.execute(f"CREATE ROLE {role}_group")
    db.execute(f"PREPARE p AS {COUNT}; SET ROLE {role}")
    for change, count in [
        ("", estimate),
        (f"REVOKE ALL ON {function} FROM PUBLIC", USERS),
        (f"GRANT ALL ON {function} TO {role}_group", USERS),
        (f"GRANT {role}_group TO {role}", estimate),
        (f"REVOKE {role}_group FROM {role}", USERS),
    ]:
        admin.execute(change)
        assert value(db, "EXECUTE p") == count, change
    db.execute("RESET ROLE")
    assert value(db, "EXECUTE p") == estimate
    db.execute(f"SET ROLE {role}")
    assert value(db, "EXECUTE p") == USERS


def test_revoked_count_stays_revoked(db, estimate, role):
    db.execute(f'REVOKE ALL ON FUNCTION count("any") FROM PUBLIC; SET ROLE {role}')
    with pytest.raises(psycopg.errors.InsufficientPrivilege):
        db.execute(COUNT)


def test_access_is_decided_by_exact_counts(db, estimate, role):
    db.execute(
        f"""INSERT INTO stored VALUES ({USERS});
            ALTER TABLE stored ENABLE ROW LEVEL SECURITY;
            CREATE POLICY exact ON stored USING (n = ({COUNT}));
            CREATE VIEW barrier WITH (security_barrier) AS {COUNT};
            CREATE FUNCTION as_owner() RETURNS bigint SECURITY DEFINER RETURN users();
            SET ROLE {role}"""
    )
    assert value(db, "SELECT users()") == estimate
    for query in "TABLE stored", "TABLE barrier", "SELECT as_owner()":
        assert value(db, query) == USERS


def test_a_function_that_decides_access_counts_exactly(db, estimate, role):
    db.execute(
        f"""INSERT INTO stored VALUES ({USERS}), ({estimate});
            CREATE VIEW barrier WITH (security_barrier) AS SELECT * FROM stored WHERE n = users();
            CREATE TABLE guarded AS TABLE stored; ALTER TABLE guarded ENABLE ROW LEVEL SECURITY;
            CREATE POLICY exact ON guarded USING (n = users());
            SET ROLE {role}"""
    )
    for query in "TABLE guarded", "TABLE barrier":
        assert value(db, "SELECT users()") == estimate
        assert db.execute(query).fetchall() == [(USERS,)]


def test_role_of_a_dashboard(server, db, estimate, role):
    db.execute(
        f"""ALTER ROLE {role} SET session_preload_libraries = 'hll';
            ALTER ROLE {role} SET hll.count_distinct_error = 0.05"""
    )
    with psycopg.connect(server.dsn(db.info.dbname), user=role) as dashboard:
        assert value(dashboard, COUNT) == estimate


@pytest.mark.parametrize(
    "argument, log2m",
    [
        ("0.01", 13),
        ("0.05::real", 8),
        ("'0.02'", 11),
        ("'9'", 9),
        ("9::smallint", 9),
        ("9.0", 9),
        ("(SELECT 0.05)", 8),
    ],
)
def test_error_argument(db, estimate, argument, log2m):
    for query in (
        "SELECT approx_count_distinct(u, {}) FROM visits",
        """SELECT approx_count_distinct(u, {}) OVER (ORDER BY u ROWS 3000 PRECEDING)
           FROM generate_series(1, 5000) u ORDER BY u DESC LIMIT 1""",
    ):
        assert value(db, query.format(argument)) == value(db, query.format(log2m))


def test_untyped_parameter_is_a_log2m_or_an_error(db, estimate):
    db.execute("PREPARE p AS SELECT approx_count_distinct(u, $1) FROM visits")
    assert value(db, f"EXECUTE p({LOG2M})") == value(db, "EXECUTE p(0.05)") == estimate


@pytest.mark.parametrize("error", ["0.0", "-0.1", "0.0001", "1.0", "9.5", "1e30", "'NaN'", "NULL"])
def test_bad_error_argument(db, estimate, error):
    query = f"SELECT approx_count_distinct(u, {error}) FROM visits"
    with pytest.raises(psycopg.DataError) as raised:
        db.execute(query)
    assert raised.value.diag.message_hint
    assert value(db, f"{query} WHERE u < 0") == 0


@pytest.mark.parametrize(
    "call, needless",
    [
        ("approx_count_distinct({} u)", True),
        ("hll_agg({} u / 2.0, 9)", True),
        ("hll_add_agg({} hll_hash_integer(u))", True),
        ("hll_union_agg({} hll_insert(NULL, u % 50))", True),
        ("hll_agg_for({} 'redis', u::text)", True),
        ("hll_bloom_agg({} u, 1000)", True),
        ("hll_agg_for({} 'datasketches', u::float8)", False),
        ("hll_freq_agg({} u % 10)", False),
    ],
)
def test_needless_distinct(db, estimate, call, needless):
    db.execute("SET hll.enable_batch_scan = off")
    query = f"SELECT ({call.format('DISTINCT')})::text FROM visits"
    assert ("DISTINCT" not in plan(db, query, "VERBOSE")) == needless
    if needless:
        assert value(db, query) == value(db, query.replace("DISTINCT", ""))


def test_needless_distinct_in_the_query_that_loads_the_library(db, connect, estimate):
    query = f"SELECT site, approx_count_distinct(DISTINCT u, {LOG2M}) FROM visits GROUP BY 1"
    db.execute("ANALYZE visits")
    assert "Custom Scan (Hll" in plan(connect(), query)
    assert sorted(connect().execute(query)) == sorted(db.execute(query))
