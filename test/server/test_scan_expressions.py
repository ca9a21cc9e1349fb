"""Conditions and computed values give the scan what they give a stock plan, row for row."""

import random

import pytest
from psycopg.errors import InsufficientPrivilege
from scan_support import FAVOUR_SCAN, NODE, checked, outcome, plan, stock_outcome

LONG = "a long string that is over sixteen bytes"
UUIDS = [
    f"{high:016x}{low:016x}" for high in (0, 0x0123456789ABCDEF, 2**63) for low in (9, 2**63)
]
DOCUMENTS = [
    '{"a": "x", "b": 1, "long key of an object": true, "n": {"a": "deep", "b": {"c": -20000}}}',
    '{"a": "", "b": 1.0, "n": [1, {"a": 2}], "": null}',
    '{"a": null, "b": 12345678901234567890, "n": "a", "aa": false}',
    '{"a": {"a": "x"}, "b": 0, "n": {"0": 1e-3}}',
    '{"a": ["x"], "b": -1, "é": "ü", "n": {}}',
    '{"a": 9999999999999999, "b": 1e8}',
    "{" + ", ".join(f'"k{i}": {i}' for i in range(40)) + ', "a": "x", "n": {"a": "deep"}}',
    "{" + ", ".join(f'"k{i}": "v"' for i in range(300)) + ', "a": "x"}',
    *['["a", "b"]', '"a"', "1", "null", "{}", "[]"],
]
SAMPLES = {
    "int2": ["0", "1", "-1", "7", "32767", "-32768"],
    "int4": ["0", "1", "-1", "2", "7", "100", "-2147483648", "2147483647"],
    "int8": ["0", "1", "-1", "7", "4294967297", "-9223372036854775808", "9223372036854775807"],
    "float4": ["0", "-0", "0.1", "-1.5", "NaN", "Infinity", "-Infinity", "1e-40"],
    "float8": ["0", "-0", "0.1", "-1.5", "-2", "NaN", "Infinity", "-Infinity", "1e300"],
    "numeric": "0 0.00 1 1.0 -1 0.0001 9999 10000 -10000.5 1.0000000000000001".split()
    + ["1e300", "NaN", "-inf"],
    "text": ["", "a", "ab", "abc", "abcd", "a%", "a_c", "abcdefgh", "abcdXfghi", "abcdefghi", "é"]
    + ["abcdefghijklmnop", "abcdefghijklmnopq", LONG, LONG.replace("that", "THAT"), "x" * 200],
    "uuid": UUIDS,
    "bool": ["true", "false"],
    "date": ["2026-01-01", "2026-01-02", "1999-12-31", "infinity"],
    "mood": ["sad", "fine", "glad"],
    "jsonb": DOCUMENTS,
}
FAMILIES = [["int2", "int4", "int8"], ["float4", "float8"]]
PATTERNS = ["a%", "%", "", "ab", "a\\%", "a\\_%", "a_%", "%c", "abcdefghi%", "é%", LONG[:20] + "%"]
PATTERNS += ["%%", "%bc%", "%é", "%\\%", "%d%e", "%a_c%", "%over sixteen bytes", "%%a%%", "%ddd%"]
PATHS = ["a", "b", "n,a", "n,b,c", "n,0", "n,1,a", "k39", "é", "aa", "a,a", "0", "", "a,NULL"]
PARTS = ['{"a": "x"}', '{"b": 1.00}', '{"a": "x", "b": 1}', '{"n": {"a": "deep"}}', '{"": null}']
PARTS += [
    '{"n": {}}',
    "{}",
    '["a"]',
    '{"a": ["x"]}',
    '{"aa": false}',
    '{"b": 12345678901234567890}',
]


@pytest.fixture
def rows(db):
    """Two columns of each type, with NULLs, and with compressed and out-of-line values."""
    db.execute(FAVOUR_SCAN)
    db.execute("SET work_mem = '64MB'; CREATE TYPE mood AS ENUM ('sad', 'fine', 'glad')")
    columns = ", ".join(
        f"(%({kind})s::text[])[1 + floor(random() * {len(samples) + 1})]::{kind} AS {kind}_{side}"
        for kind, samples in SAMPLES.items()
        for side in "ab"
    )
    db.execute("SELECT setseed(0.25)")
    db.execute(f"CREATE TABLE t AS SELECT id, {columns} FROM generate_series(1, 700) id", SAMPLES)
    db.execute(
        """UPDATE t SET text_a = 'abc' || repeat('d', 5000),
                        numeric_a = repeat('12', 3000)::numeric,
                        jsonb_a = jsonb_build_object('a', 'x', 'b', repeat('y', 9000))
           WHERE id % 200 = 0;
           UPDATE t SET text_b = (SELECT string_agg(md5(i::text), '')
                                  FROM generate_series(1, 200) i)
           WHERE id % 300 = 1;
           ANALYZE t"""
    )
    return db


class Generator:
    """Its expressions cannot fail, since the scan may skip a part that a stock plan fails on."""

    def __init__(self, seed):
        self.random = random.Random(seed)

    def pick(self, *choices):
        return self.random.choice(choices)

    def build(self, *makers):
        return self.pick(*makers)()

    def relative(self, kind):
        return self.pick(*next((family for family in FAMILIES if kind in family), [kind]))

    def literal(self, kind):
        return "NULL" if self.random.random() < 0.05 else f"'{self.pick(*SAMPLES[kind])}'"

    def constant(self, kind):
        constant = f"{self.literal(kind)}::{kind}"
        return self.pick(constant, constant, f"(SELECT {constant})")

    def field(self):
        column, path = self.pick("jsonb_a", "jsonb_b"), self.pick(*PATHS)
        *outer, last = [f"'{key}'" for key in path.split(",")]
        return self.pick(
            f"({column} #>> '{{{path}}}')", f"({' -> '.join([column, *outer])} ->> {last})"
        )

    def value(self, kind, depth):
        if depth <= 0:
            return f"{kind}_{self.pick('a', 'a', 'b')}"

        def part(of=kind):
            return self.value(of, depth - self.pick(1, 2))

        def arm():
            return self.build(part, lambda: self.constant(kind))

        def when():
            return f"WHEN {self.condition(depth - 1)} THEN {arm()}"

        subject = self.pick("int4", "text", "numeric")
        makers = [
            lambda: f"CASE {when()} END",
            lambda: f"CASE {when()} {when()} ELSE {arm()} END",
            lambda: f"""CASE {part(subject)} WHEN {self.constant(subject)} THEN {arm()}
                        WHEN {part(subject)} THEN {arm()} ELSE {arm()} END""",
            lambda: f"coalesce({part()}, {arm()}, {arm()})",
            lambda: f"nullif({part()}, {arm()})",
        ]
        own = {
            "text": [
                self.field,
                self.field,
                lambda: f"{part(self.pick('uuid', 'int2', 'int8', 'numeric', 'bool'))}::text",
                lambda: f"upper({part()})",
                lambda: f"({part()} || {arm()})",
                lambda: f"({part()} || '-' || {part('int4')} || {arm()})",
                lambda: f"concat({part()}, '-', {part(self.pick(*SAMPLES))}, NULL, {part('uuid')})",
                lambda: f"concat_ws({arm()}, {part('int8')}, {part()}::varchar, {arm()})",
            ],
            "int4": [lambda: f"length({part('text')})", lambda: f"({self.condition(0)})::int"],
            "int8": [
                lambda: f"({part('int4')}::int8 {self.pick(*'+-*')} {part('int2')})",
                lambda: f"({part()} {self.pick(*'/%')} {self.pick(2, -7, 4294967296)})",
                lambda: f"({part()} % nullif({part('int4')}, 0))",
            ],
            "numeric": [lambda: f"({part()} {self.pick(*'+-*')} {part(self.pick(kind, 'int8'))})"],
            "bool": [lambda: f"({self.condition(depth - 1)})"] * 4,
        }
        return self.build(*makers, *own.get(kind, []) * 2)

    def comparison(self, depth):
        kind = self.pick(*SAMPLES, "text", "text", "numeric")
        left, other = self.value(kind, depth), self.relative(kind)
        operator = self.pick("=", "<>", "<", "<=", ">", ">=", "=", "IS DISTINCT FROM")
        members = [f"{self.literal(other)}::{other}" for _ in range(self.pick(0, 2, 3, 20))]
        array = f"ARRAY[{', '.join(members)}]::{other}[]"
        return self.pick(
            f"{left} {operator} {self.constant(other)}",
            f"{left} {operator} {self.constant(other)}",
            f"{self.constant(other)} {operator} {left}",
            f"{left} {operator} {self.value(other, 0)}",
            f"{left} {self.pick('= ANY', '<> ALL', '= ANY', '<> ANY', '< ALL')} ({array})",
            " OR ".join(f"{left} = {member}" for member in members[:3]) or f"{left} IS NULL",
            f"{left} IS {self.pick('', 'NOT')} NULL",
        )

    def condition(self, depth):
        def part():
            return f"({self.condition(depth - 1)})"

        def text():
            return self.value("text", depth - 1)

        leaves = [
            *[lambda: self.comparison(depth - 1)] * 5,
            lambda: f"{text()} {self.pick('LIKE', 'NOT LIKE', 'ILIKE')} '{self.pick(*PATTERNS)}'",
            lambda: f"{self.value('jsonb', depth - 2)} @> '{self.pick(*PARTS)}'",
            lambda: f"jsonb_a ? '{self.pick('a', 'aa', 'k7', '')}'",
            lambda: self.value("bool", 0),
        ]
        logic = [
            lambda: f"{part()} OR {part()} OR {part()}",
            lambda: f"{part()} AND {part()}",
            lambda: f"NOT {part()}",
            lambda: f"{part()} IS {self.pick('', 'NOT')} {self.pick('TRUE', 'FALSE', 'UNKNOWN')}",
        ]
        return self.build(*leaves, *(logic * 3 if depth > 0 else []))


def each_row(keys, condition="true"):
    names = [f"key_{i}" for i in range(len(keys))]
    return f"""SELECT id, users, md5(row({', '.join(names)})::text)
               FROM (SELECT approx_count_distinct(id), id, {', '.join(keys)}
                     FROM t WHERE {condition}
                     GROUP BY {', '.join(str(2 + i) for i in range(len(keys) + 1))})
                    AS groups (users, id, {', '.join(names)})"""


@pytest.mark.parametrize("seed", range(3))
def test_generated_conditions(rows, seed):
    generator = Generator(seed)
    for _ in range(40):
        conditions = [generator.condition(generator.pick(0, 0, 1, 2, 3)) for _ in range(4)]
        sums = ", ".join(
            f"""sum(id) FILTER (WHERE {condition}), count(*) FILTER (WHERE {condition}),
                sum(id) FILTER (WHERE ({condition}) IS FALSE)"""
            for condition in conditions
        )
        where = f"id % 2 = 0 OR {generator.condition(1)}"
        assert isinstance(checked(rows, f"SELECT hll_agg(id), {sums} FROM t WHERE {where}"), list)


@pytest.mark.parametrize("seed", range(3))
def test_generated_values(rows, seed):
    generator = Generator(seed)
    for _ in range(40):
        kinds = [generator.pick(*SAMPLES, *["text", "int8", "bool"] * 3) for _ in range(3)]
        keys = [generator.value(kind, generator.pick(1, 1, 2, 3)) for kind in kinds]
        assert isinstance(checked(rows, each_row(keys)), list)


def test_every_pattern(rows):
    """A subject of two columns keeps the answers from being remembered."""
    for subject in ("text_a", "coalesce(text_a, text_b)"):
        keys = [f"{subject} LIKE '{pattern}'" for pattern in PATTERNS]
        assert len(checked(rows, each_row(keys))) == 700


def test_a_pattern_does_not_match_inside_a_character(server):
    """The bytes of these two characters hold those of a third, which starts in the first."""
    with server.create_database("euc_jp", "ENCODING 'EUC_JP' TEMPLATE template0") as db:
        db.execute(f"SET client_encoding = 'UTF8'; {FAVOUR_SCAN}")
        db.execute(
            """CREATE TABLE t AS SELECT id, 'あい' AS a, NULL AS b FROM generate_series(1, 700) id;
               ANALYZE t"""
        )
        query = "SELECT approx_count_distinct(id) FROM t WHERE coalesce(a, b) LIKE '%△%'"
        assert checked(db, query) == [(0,)]


def test_lists_of_numerics(rows):
    """Equal numbers can be written differently, and some are too long to have a key."""
    lists = ["1.00, 0, -10000.50", "1.0000000000000001, 1e300, 'NaN'", "9999, '-inf', NULL"]
    keys = [f"numeric_a {test} ({members})" for members in lists for test in ("IN", "NOT IN")]
    assert len(checked(rows, each_row(keys))) == 700


def test_arithmetic_on_numerics(db):
    """Digits, weights and scales lie on both sides of what 64 bits and a short header hold."""
    db.execute(
        f"""{FAVOUR_SCAN}; SET work_mem = '64MB'; SELECT setseed(0.5);
            CREATE FUNCTION number() RETURNS numeric RETURN
                (trunc((random() - 0.5) * 10 ^ (random() * 20))::numeric || 'e' ||
                 trunc(150 ^ (random() ^ 3) * (random() * 3 - 2)))::numeric;
            CREATE TABLE t AS SELECT id, number() AS a, number() AS b,
                                     ((random() - 0.5) * 2 ^ (random() * 63))::int8 AS n
            FROM generate_series(1, 6000) id;
            UPDATE t SET b = a * (id % 3 - 1) WHERE id % 20 = 0;
            UPDATE t SET n = -9223372036854775808, a = id % 3 - 1 WHERE id % 101 = 0; ANALYZE t"""
    )
    results = ["a + b", "a - b", "a * b", "a * n", "n - a", "a * id * (1 - b)"]
    assert len(checked(db, each_row(results))) == 6000
    stored = [f"numeric_send({result})" for result in results]
    sizes = [f"pg_column_size({result})" for result in results]
    assert len(checked(db, each_row(stored + sizes))) == 6000


@pytest.mark.parametrize("aggregate", ["hll_agg({})", "hll_add_agg(hll_hash({}))"])
def test_rows_are_hashed_by_their_fields(rows, aggregate):
    generator = Generator(aggregate)
    values = ["ROW()", "(NULL, 'a', id)", "(id, (text_a, id))", "(repeat(text_a, 300), text_b)"]
    for _ in range(30):
        kinds = [generator.pick(*SAMPLES) for _ in range(generator.pick(1, 2, 2, 5))]
        values.append(f"ROW({', '.join(generator.value(k, generator.pick(0, 1)) for k in kinds)})")
    for value in values:
        call = aggregate.format(value)
        query = f"SELECT bool_a, {call}, {call} FILTER (WHERE id % 3 = 0) FROM t GROUP BY 1"
        assert len(checked(rows, query)) == 3


def test_every_jsonb_path_and_part(rows):
    keys = [f"jsonb_a #>> '{{{path}}}'" for path in PATHS]
    assert len(checked(rows, each_row(keys + [f"jsonb_a @> '{part}'" for part in PARTS]))) == 700


@pytest.mark.parametrize(
    ("key", "sqlstate"),
    [
        ("int2_a + int2_b", "22003"),
        ("int4_a - int2_a", "22003"),
        ("int8_a * int4_a", "22003"),
        ("int4_a / -1", "22003"),
        ("int8_a / -1", "22003"),
        ("int8_a::int4", "22003"),
        ("id / int2_a", "22012"),
        ("id % int4_a", "22012"),
    ],
)
def test_arithmetic_fails_as_it_does_in_a_stock_plan(rows, key, sqlstate):
    assert checked(rows, each_row([key])) == sqlstate


@pytest.mark.parametrize(
    "key",
    [
        "CASE WHEN int4_a <> 0 THEN id / int4_a END",
        "CASE WHEN int4_a = 0 THEN 0 WHEN id / int4_a > 1 THEN 1 ELSE id / int4_a END",
        "int4_a = 0 OR id / int4_a > 1",
        "int4_a <> 0 AND id / int4_a > 1",
        "coalesce(id, id / int4_a)",
        "CASE WHEN id < 0 THEN id > 1 / (SELECT 0) END",
        "CASE WHEN date_a < '1900-01-01' THEN date_trunc((1 / (SELECT 0))::text, date_a) END",
        "CASE WHEN jsonb_typeof(jsonb_a -> 'b') = 'number' THEN (jsonb_a ->> 'b')::numeric END",
    ],
)
def test_an_expression_sees_no_row_that_its_guard_rejected(rows, key):
    assert len(checked(rows, each_row([key]))) == 700


def test_a_when_calls_a_function_without_arguments(rows):
    keys = ["CASE date_a WHEN now() THEN 0 ELSE id END", "CASE text_a WHEN version() THEN id END"]
    assert len(checked(rows, each_row(keys))) == 700


def test_large_results_do_without_a_vector(rows):
    large = "repeat(text_a, id % 3 * 400)"
    keys = [f"md5({large})", f"{large} = ''", f"{large} IS NULL", f"length(coalesce({large}, 'x'))"]
    assert len(checked(rows, each_row([*keys, "repeat(int4_a::text, 30000)"], "id < 200"))) == 199


@pytest.mark.parametrize("size", [300, 450, 900])
def test_a_key_keeps_its_results_when_another_shares_them(rows, size):
    key = f"CASE WHEN bool_a THEN lpad(int4_a::text || id, {size}) ELSE 'other' END"
    assert len(checked(rows, each_row([key, f"md5({key} || id)"]))) == 700


def test_a_rescan_takes_new_parameters(rows):
    query = """SELECT n, groups.* FROM generate_series(0, 4) n, LATERAL
               (SELECT left(text_a, n), (date_a + n)::text AS day, approx_count_distinct(id)
                FROM t WHERE int4_a IN (n, 7) OR id < n * 50 GROUP BY 1, 2) groups"""
    assert len({row[0] for row in checked(rows, query)}) == 5


def test_a_rescan_takes_new_settings(rows):
    query = """SELECT c.ids FROM generate_series(1, 2) n, LATERAL
               (SELECT approx_count_distinct(id) FILTER (WHERE id <= current_setting('a.b')::int)
                FROM (SELECT id FROM t WHERE id <> -n OFFSET 0) s) c (ids)"""
    rows.execute("SET cpu_operator_cost = 10")
    assert NODE in plan(rows, query)
    with rows.transaction():
        rows.execute(f"DECLARE counts CURSOR FOR {query}")
        for most in (3, 5):
            rows.execute(f"SET a.b = {most}")
            assert rows.execute("FETCH counts").fetchall() == [(most,)]


def test_memory_does_not_grow_with_rescans(rows):
    """PostgreSQL keeps the hash table of a long IN list until the query ends."""
    members = ", ".join(map(str, range(500)))
    rows.execute(
        """CREATE FUNCTION memory() RETURNS numeric LANGUAGE sql
           AS 'SELECT sum(used_bytes) FROM pg_backend_memory_contexts'"""
    )
    query = f"""SELECT memory(), ids FROM generate_series(1, 200) n, LATERAL
                (SELECT approx_count_distinct(id) FILTER (WHERE id::numeric IN ({members}))
                 FROM t WHERE id <= n) c (ids)"""
    assert NODE in plan(rows, query)
    used = [size for size, _ in rows.execute(query)]
    assert used[-1] - used[100] < 100_000


def test_subqueries_go_to_postgresql(rows):
    listed = "int4_a IN (SELECT int2_b FROM t)"
    longest = "(SELECT max(u.text_b) FROM t u WHERE u.id IN (t.id, t.id + 1))"
    query = f"""SELECT CASE WHEN {listed} THEN 'in' END, hll_agg({longest}),
                       hll_add_agg(hll_hash_text({longest})), sum(id) FILTER (WHERE NOT {listed})
                FROM t WHERE id < 99 AND (bool_a OR {listed}) GROUP BY 1"""
    assert len(checked(rows, query)) == 2


def test_a_generic_plan_takes_its_parameters_each_time(rows):
    query = """SELECT date_trunc({0}, date_a::timestamptz, {1})::text, hll_agg(id) FROM t
               WHERE text_a = ANY ({2}) OR numeric_a > {3} GROUP BY date_a, 1"""
    rows.execute("SET plan_cache_mode = force_generic_plan")
    rows.execute(f"PREPARE counts AS {query.format('$1', '$2', '$3', '$4')}")
    for arguments in (("'day'", "'UTC'", "'{a,ab}'", "1"), ("'year'", "'EST'", "NULL", "-1")):
        expected = stock_outcome(rows, query.format(*arguments))
        assert NODE in plan(rows, f"EXECUTE counts({', '.join(arguments)})")
        assert outcome(rows, f"EXECUTE counts({', '.join(arguments)})") == expected


def test_a_sprawling_expression(rows):
    arms = " ".join(f"WHEN id = {i} AND bool_a THEN {i} + int2_a / 2" for i in range(500))
    any_of = " OR ".join(f"id * 2 = {i * 3}" for i in range(2000))
    assert len(checked(rows, each_row([f"CASE {arms} END"], any_of))) == 233
    sums = ", ".join(f"sum(id + {i} - {i + 1000} * (id % {i + 2000}))" for i in range(300))
    assert len(checked(rows, f"SELECT hll_agg(id), {sums} FROM t")) == 1


@pytest.fixture
def calls(db):
    """Counts the calls of noisy(), over a table with few pages and many ids."""
    db.execute(FAVOUR_SCAN)
    db.execute(
        """CREATE TABLE t AS
           SELECT id, 'page ' || id % 50 AS page,
                  jsonb_build_object('a', id % 7, 'id', id) AS fields
           FROM generate_series(1, 40000) id;
           ANALYZE t;
           CREATE FUNCTION noisy(anyelement) RETURNS text STABLE LANGUAGE plpgsql
           AS $$ BEGIN RAISE NOTICE 'called'; RETURN $1; END $$"""
    )
    notices = []
    db.add_notice_handler(notices.append)

    def count(query):
        assert NODE in plan(db, query)
        notices.clear()
        db.execute(query)
        return len(notices)

    return count


def test_an_expression_runs_once_for_each_value(calls):
    assert calls("SELECT hll_agg(id) FROM t WHERE noisy(page) LIKE '%1%'") == 50
    assert calls("SELECT hll_agg(id) FROM t GROUP BY noisy(fields ->> 'a')") == 7


def test_a_bound_runs_once(calls):
    assert calls("SELECT hll_agg(id) FILTER (WHERE page = noisy((SELECT 1))) FROM t") == 1


def test_a_shared_part_runs_once_for_a_row(calls):
    part = "noisy(page || id)"
    query = f"""SELECT hll_agg({part}), hll_agg({part} || page),
                       count(*) FILTER (WHERE {part} = 'x') FROM t WHERE id <= 1000"""
    assert calls(query) == 1000


@pytest.mark.parametrize("work_mem", ["64kB", "64MB"])
def test_caches_that_overflow_or_miss(db, calls, work_mem):
    db.execute(f"SET work_mem = '{work_mem}'")
    query = """SELECT hll_agg(md5(id::text)), hll_agg(repeat((id / 4)::text, 9)),
                      hll_agg(repeat(fields ->> 'id', 2)), sum(id) FILTER (WHERE sqrt(id) < 190),
                      hll_agg(to_char(to_timestamp(id), 'HH24:MI:SS'))
               FROM t"""
    assert isinstance(checked(db, query), list)


def test_execute_is_checked_before_any_row(db, calls):
    db.execute("CREATE ROLE without_execute; GRANT SELECT ON t TO without_execute")
    try:
        db.execute("REVOKE EXECUTE ON FUNCTION noisy, jsonb_object_field_text, int4pl FROM public")
        db.execute("SET ROLE without_execute")
        for key in ("noisy(page)", "fields ->> 'a'", "id + 1"):
            query = f"SELECT hll_agg(CASE WHEN id < 0 THEN {key} END) FROM t"
            assert NODE in plan(db, "SELECT hll_agg(id) FROM t")
            with pytest.raises(InsufficientPrivilege, match="permission denied for function"):
                db.execute(query)

        # As in a stock plan, what counts is who opened a cursor, not who fetches from it.
        with db.transaction():
            db.execute("RESET ROLE; DECLARE pages CURSOR FOR SELECT hll_agg(noisy(page)) FROM t")
            db.execute("SET ROLE without_execute")
            assert len(db.execute("FETCH ALL pages").fetchall()) == 1
    finally:
        db.execute("RESET ROLE; DROP OWNED BY without_execute; DROP ROLE without_execute")
