"""Row security, privileges, isolation and cached plans, for each way that rows reach the scan."""

from dataclasses import dataclass

import psycopg
import pytest
from scan_support import FAVOUR_SCAN, NODE, PARALLEL, checked, outcome, plan

TABLES = """
CREATE TABLE t (id int, g int, secret int);
INSERT INTO t SELECT i, i % 10, i FROM generate_series(1, 5000) i;
CREATE INDEX ON t (id);
CREATE TABLE summarised AS TABLE t;
CREATE INDEX ON summarised USING brin (id) WITH (pages_per_range = 1);
CREATE TABLE p (LIKE t) PARTITION BY RANGE (id);
CREATE TABLE p0 PARTITION OF p FOR VALUES FROM (0) TO (4000);
CREATE TABLE p1 PARTITION OF p DEFAULT;
INSERT INTO p TABLE t;
CREATE TABLE facts AS SELECT i AS fact, 1 + i % 5000 AS ref FROM generate_series(1, 20000) i;
CREATE TABLE digits AS SELECT generate_series(0, 9) AS digit;
ANALYZE
"""
TOTALS = "count(*), hll_add_agg(hll_hash_integer(id))"
DENIED = "42501"


@dataclass(frozen=True)
class Source:
    table: str
    # Reads the rows of the table whose id is up to 1,000, each `copies` times.
    clauses: str
    shown: str
    settings: str = "SET enable_bitmapscan = off"
    copies: int = 1

    def query(self, columns=TOTALS, condition="true", key="id > 0"):
        """Has one group. With sorting off, only our node can then make it."""
        return f"SELECT {columns} FROM {self.clauses} AND {condition} GROUP BY {key}"

    def choose(self, db):
        db.execute(f"{FAVOUR_SCAN}; SET enable_indexscan = off; SET enable_sort = off")
        db.execute(self.settings)

    def answer(self, db, query):
        assert self.shown in plan(db, query)
        return checked(db, query)


BY_INDEX = "SET enable_seqscan = off"
SOURCES = {
    "heap": Source("t", "t WHERE id <= 1000", "Source: heap"),
    "B-tree": Source("t", "t WHERE id <= 1000", "Source: bitmap", BY_INDEX),
    "BRIN": Source("summarised", "summarised WHERE id <= 1000", "Source: bitmap", BY_INDEX),
    "partitions": Source("p", "p WHERE (id <= 1000 OR id > 6000)", "Source: heap"),
    "stock rows": Source("t", "t TABLESAMPLE SYSTEM (100) WHERE id <= 1000", "Sample Scan"),
    "workers": Source(
        "t", "t WHERE id <= 1000", "Gather", f"SET enable_bitmapscan = off; {PARALLEL}"
    ),
    "outer side": Source("t", "t LEFT JOIN digits ON g = digit WHERE id <= 1000", "Join Key: t.g"),
    "inner side": Source(
        "t", "facts JOIN t ON id = ref WHERE id <= 1000", "Join Key: facts.ref", copies=4
    ),
}


@pytest.fixture
def db(db):
    db.execute(TABLES)
    return db


@pytest.fixture(params=SOURCES)
def source(request, db):
    SOURCES[request.param].choose(db)
    return SOURCES[request.param]


def test_no_expression_sees_a_row_that_a_policy_hides(db, source, reader):
    db.execute(
        f"""ALTER TABLE {source.table} ENABLE ROW LEVEL SECURITY;
            CREATE POLICY few ON {source.table} USING (secret % 5 = 1);
            CREATE FUNCTION is_allowed(secret int) RETURNS bool IMMUTABLE PARALLEL SAFE COST 0.0001
                LANGUAGE plpgsql AS 'BEGIN RETURN 1 / (secret % 5 = 1)::int = 1; END';
            GRANT SELECT ON {source.table}, facts, digits TO {reader}; SET ROLE {reader}"""
    )
    for query in [
        source.query(condition="is_allowed(secret)"),
        source.query("count(*) FILTER (WHERE is_allowed(secret)), hll_agg(id)"),
        source.query("count(*), hll_agg(is_allowed(secret))"),
        source.query(key="is_allowed(secret)"),
    ]:
        assert source.answer(db, query)[0][0] == 200 * source.copies


def test_a_cached_plan_follows_the_role_and_its_privileges(db, source, reader):
    def count(role):
        db.execute(f"SET ROLE {role}")
        result = outcome(db, "EXECUTE query")
        db.execute("RESET ROLE")
        return result if result == DENIED else result[0][0] // source.copies

    db.execute(f"GRANT SELECT ON facts, digits TO {reader}")
    db.execute(f"PREPARE query AS {source.query(condition='secret > 0')}")
    assert source.shown in plan(db, "EXECUTE query")
    assert count(reader) == DENIED
    db.execute(f"GRANT SELECT (id, g) ON {source.table} TO {reader}")
    assert count(reader) == DENIED
    db.execute(f"GRANT SELECT (secret) ON {source.table} TO {reader}")
    assert count(reader) == 1000
    db.execute(
        f"""ALTER TABLE {source.table} ENABLE ROW LEVEL SECURITY;
            CREATE POLICY few ON {source.table} USING (g = 1)"""
    )
    assert [count(reader), count("postgres"), count(reader)] == [100, 1000, 100]


@pytest.mark.parametrize(
    "function, query",
    [
        ("int4eq", f"SELECT {TOTALS} FROM t JOIN digits ON g = digit"),
        ("int48eq", f"SELECT {TOTALS} FROM t LEFT JOIN digits ON g = digit::int8"),
        ("int4gt", f"SELECT {TOTALS} FROM t LEFT JOIN digits ON g = digit AND id > digit"),
        ("int4eq", f"SELECT {TOTALS} FROM t GROUP BY g"),
        ("sum(int)", f"SELECT {TOTALS}, sum(g) FROM t"),
        ("stddev(int)", f"SELECT {TOTALS}, stddev(g) FROM t"),
    ],
)
def test_needs_the_right_to_call_what_a_stock_plan_calls(db, reader, function, query):
    db.execute(
        f"""{FAVOUR_SCAN}; GRANT SELECT ON t, digits TO {reader}; SET ROLE {reader};
            PREPARE query AS {query}"""
    )
    assert NODE in plan(db, "EXECUTE query")
    db.execute(f"RESET ROLE; REVOKE EXECUTE ON FUNCTION {function} FROM PUBLIC; SET ROLE {reader}")
    assert outcome(db, "EXECUTE query") == DENIED


def test_serializable_sees_write_skew(db, connect, source):
    """The other transaction reads `facts`, which this one writes. The scan must close the cycle."""
    other = connect()
    for write in "INSERT INTO {} VALUES (500, 1, 1)", "DELETE FROM {} WHERE id = 500":
        steps = [(db, source.query()), (other, write.format(source.table))]
        for order in steps, reversed(steps):
            other.execute(f"INSERT INTO {source.table} VALUES (500, 1, 1)")
            for connection in db, other:
                connection.execute("BEGIN ISOLATION LEVEL SERIALIZABLE")
            assert source.shown in plan(db, source.query())
            other.execute("SELECT FROM facts WHERE fact = 0")
            for connection, statement in order:
                connection.execute(statement)
            db.execute("INSERT INTO facts VALUES (0, 0)")
            other.execute("COMMIT")
            with pytest.raises(psycopg.errors.SerializationFailure):
                db.execute("COMMIT")


def test_keeps_to_its_snapshot(db, connect, source):
    db.execute("VACUUM")
    db.execute("BEGIN ISOLATION LEVEL REPEATABLE READ")
    before = source.answer(db, source.query())
    connect().execute(
        f"DELETE FROM {source.table} WHERE g = 1; UPDATE {source.table} SET secret = 0"
    )
    assert source.answer(db, source.query()) == before
    db.execute("COMMIT")
    assert source.answer(db, source.query())[0][0] == 900 * source.copies


@pytest.mark.parametrize(
    "change",
    [
        "ALTER FUNCTION hll_count_trans(internal, anyelement) SET work_mem = '1MB'",
        "ALTER FUNCTION hll_hash_integer(int, int) SET work_mem = '1MB'",
        "ALTER FUNCTION hll_add_trans0(internal, hll_hashval) SECURITY DEFINER",
        "CREATE OR REPLACE AGGREGATE total(int) (SFUNC = int4larger, STYPE = int)",
        "CREATE OR REPLACE AGGREGATE total(int) (SFUNC = take, STYPE = int8, FINALFUNC = int4)",
        "ALTER FUNCTION add(int, int) CALLED ON NULL INPUT PARALLEL UNSAFE",
        "ALTER TABLE t ALTER g TYPE int2",
        "DROP INDEX t_id_idx",
    ],
)
@pytest.mark.parametrize("workers", ["", PARALLEL], ids=["serial", "parallel"])
def test_a_stale_plan_is_replanned(db, change, workers):
    query = f"""SELECT {TOTALS}, approx_count_distinct(id), total(g) FROM t
                WHERE id <= 3000 GROUP BY g % 2"""
    db.execute(
        f"""CREATE FUNCTION add(int, int) RETURNS int STRICT PARALLEL SAFE RETURN $1 + $2;
            CREATE FUNCTION take(int8, int) RETURNS int8 RETURN coalesce($1, 0) - $2;
            CREATE AGGREGATE total(int)
                (SFUNC = add, COMBINEFUNC = add, STYPE = int, PARALLEL = SAFE);
            {FAVOUR_SCAN}; {workers or BY_INDEX}; PREPARE query AS {query}"""
    )
    assert NODE in plan(db, "EXECUTE query")
    db.execute(change)
    result = outcome(db, "EXECUTE query")
    assert len(result) == 2 and result == checked(db, query)
