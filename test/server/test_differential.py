"""Runs the same seeded statements here and on postgresql-hll, and compares what comes back.

The statements stay clear of the deliberate differences, which docs/migrating.md lists: NULL
operands, sketches whose parameters differ, parameters that only we accept, and corrupt bytes.
"""

import math
import os
import random
from typing import NamedTuple

import psycopg
import pytest

# More seeds make a longer search.
SEEDS = range(int(os.environ.get("DIFFERENTIAL_SEEDS", 2)))
ACCESSORS = "schema_version type log2m regwidth expthresh sparseon print".split()


class Failure(NamedTuple):
    sqlstate: str


def outcome(connection, sql):
    """The rows as text, or the error's SQLSTATE."""
    try:
        result = connection.execute(sql).pgresult
    except psycopg.Error as error:
        assert not connection.broken, sql
        return Failure(error.sqlstate)
    columns = range(result.nfields)
    return [[result.get_value(row, column) for column in columns] for row in range(result.ntuples)]


class Both:
    def __init__(self, ours, reference):
        self.ours = ours
        self.reference = reference

    def agree(self, sql):
        expected = outcome(self.reference, sql)
        assert outcome(self.ours, sql) == expected, sql
        return expected

    def run(self, sql):
        result = self.agree(sql)
        assert not isinstance(result, Failure), sql
        return result

    def refuse(self, sql):
        assert isinstance(self.agree(sql), Failure), sql

    def sketch(self, expression):
        """Compares a sketch, and returns it as a literal."""
        [[text]] = self.run(f"SELECT {expression}")
        return f"'{text.decode()}'::hll"


@pytest.fixture
def both(db, reference_db):
    return Both(db, reference_db)


@pytest.fixture(params=SEEDS)
def rng(request):
    return random.Random(request.param)


class Parameters(NamedTuple):
    log2m: int
    regwidth: int
    expthresh: int
    sparseon: int

    def sql(self, count=4):
        return ", ".join(map(str, self[:count]))


def random_parameters(rng):
    log2m = rng.choice([rng.randint(0, 12), rng.randint(4, 12), rng.randint(4, 17)])
    regwidth = rng.randint(1, 7)
    return Parameters(
        log2m,
        regwidth,
        expthresh=rng.choice([-1, -1, 0, 2 ** rng.randint(0, 8), 2 ** rng.randint(0, 13)]),
        # See test_narrow_sparse_words.
        sparseon=rng.choice([0, 1, 1]) if log2m + regwidth >= 8 else 0,
    )


def random_hash(rng):
    """Often one with many trailing zeros, or at an end of the range."""
    word = rng.choice(
        [
            rng.getrandbits(64),
            rng.getrandbits(64) << rng.randint(0, 63) | rng.getrandbits(rng.randint(0, 12)),
            rng.choice([0, 1, 2**63 - 1, 2**63, 2**64 - 1]),
        ]
    )
    return f"'{(word + 2**63) % 2**64 - 2**63}'::hll_hashval"


def random_size(rng, parameters):
    """Often one near a change of representation."""
    dense_bits = parameters.regwidth << parameters.log2m
    explicit_limit = dense_bits // 64 if parameters.expthresh < 0 else parameters.expthresh
    sparse_limit = dense_bits // (parameters.log2m + parameters.regwidth)
    near = rng.choice([1, explicit_limit, sparse_limit, int(2 ** rng.uniform(0, 15))])
    return max(1, near + rng.randint(-2, 2))


def random_sketch(both, rng, parameters):
    if rng.random() < 0.1:
        return both.sketch(f"hll_empty({parameters.sql()})")
    first = rng.choice([1, rng.getrandbits(40)])
    return both.sketch(
        f"""hll_add_agg(hll_hash_bigint(i), {parameters.sql()})
            FROM generate_series({first}, {first + random_size(rng, parameters) - 1}) i"""
    )


def random_operation(rng, sketches):
    a, b, value = rng.choice(sketches), rng.choice(sketches), random_hash(rng)
    several = ", ".join(f"({s})" for s in rng.choices([*sketches, "NULL::hll"], k=5))
    return rng.choice(
        [
            f"{a} || {value}",
            f"{value} || {a}",
            f"hll_add({a}, {value})",
            f"hll_add_rev({value}, {a})",
            f"{a} || {b}",
            f"hll_union({a}, {b})",
            f"hll_union_agg(s) FROM (VALUES ({a}), {several}) t(s)",
        ]
    )


def compare_estimates(both, sketch, parameters):
    expected = outcome(both.reference, f"SELECT hll_cardinality({sketch})")
    if isinstance(expected, Failure):
        assert parameters.log2m < 4, "postgresql-hll counts any sketch of 16 registers or more"
        return
    (ours,) = both.ours.execute(f"SELECT hll_estimate({sketch}, 'classic')").fetchone()
    theirs = float(expected[0][0])
    assert not math.isnan(ours), sketch
    if not math.isnan(theirs):
        assert ours == pytest.approx(theirs, rel=1e-12), sketch


def test_random_operations(both, rng):
    for _ in range(40):
        parameters = random_parameters(rng)
        max_sparse = rng.choice([-1, -1, 0, rng.randint(1, 2**parameters.log2m)])
        both.run(f"SELECT hll_set_max_sparse({max_sparse})")
        sketches = [random_sketch(both, rng, parameters) for _ in range(3)]
        for _ in range(6):
            sketches.append(both.sketch(random_operation(rng, sketches)))

        a, b = rng.sample(sketches, 2)
        columns = ", ".join(f"hll_{accessor}(a)" for accessor in ACCESSORS)
        both.run(
            f"""SELECT {columns}, hll_send(a), hll_send(a)::hll, a::hll({parameters.sql()}),
                       a = b, a <> b, hll_eq(a, a), hll_ne(a, a)
                FROM (SELECT {a}, {b}) t(a, b)"""
        )
        for sketch in (a, b):
            compare_estimates(both, sketch, parameters)


def test_narrow_sparse_words(both):
    """postgresql-hll writes words under 8 bits well, but their padding clears its register 0."""
    both.run(
        """SELECT hll_add_agg(hll_hash_integer(i), log2m, regwidth, 0, 1)
           FROM generate_series(0, 6) log2m, generate_series(1, 7 - log2m) regwidth,
                generate_series(1, 16) size, generate_series(1, size) i
           GROUP BY log2m, regwidth, size ORDER BY log2m, regwidth, size"""
    )
    union = r"SELECT ('\x13417f10'::hll || '\x13417f10'::hll)::text"
    assert both.ours.execute(union).fetchone() == (r"\x13417f10",)


def test_counts_of_large_sets_do_not_move(both, rng):
    for log2m in range(4, 13):
        first = rng.getrandbits(40)
        both.run(
            f"""SELECT #hll_add_agg(hll_hash_bigint(i), {log2m})
                FROM generate_series({first}, {first + (20 << log2m)}) i"""
        )


def test_groups_windows_and_parallel_plans(both, rng):
    both.run(
        """CREATE TABLE t AS
           SELECT i, floor(ln(i))::int AS g, hll_hash_integer(nullif(i % 9000, 0)) AS h
           FROM generate_series(1, 20000) i;
           SET parallel_setup_cost = 0;
           SET parallel_tuple_cost = 0;
           SET min_parallel_table_scan_size = 0"""
    )
    for workers in (0, 2) * 3:
        both.run(f"SET max_parallel_workers_per_gather = {workers}")
        cells = f"SELECT g, hll_add_agg(h, {random_parameters(rng).sql()}) AS s FROM t GROUP BY g"
        both.run(f"{cells} ORDER BY g")
        both.run(f"SELECT hll_union_agg(s) FROM ({cells}) c GROUP BY ROLLUP (g % 3) ORDER BY g % 3")
        both.run(f"SELECT hll_union_agg(s) OVER (ORDER BY g ROWS 2 PRECEDING) FROM ({cells}) c")


def test_defaults_and_omitted_parameters(both, rng):
    for _ in range(8):
        both.run(f"SELECT hll_set_defaults({random_parameters(rng).sql()})")
        for count in range(5):
            given = random_parameters(rng).sql(count)
            arguments = ", ".join(filter(None, ["hll_hash_integer(i)", given]))
            both.run(f"SELECT hll_empty({given})")
            both.run(f"SELECT hll_add_agg({arguments}) FROM generate_series(1, 300) i")


def test_type_modifiers(both, rng):
    modifiers = [f"hll({random_parameters(rng).sql(rng.randint(1, 4))})" for _ in range(100)]
    both.run(f"CREATE TABLE t ({', '.join(f'c{i} {m}' for i, m in enumerate(modifiers))})")
    both.run(
        """SELECT atttypmod, format_type(atttypid, atttypmod), attstorage FROM pg_attribute
           WHERE attrelid = 't'::regclass ORDER BY attnum"""
    )


def test_hashes(both, rng):
    for length in range(70):
        seed = rng.choice(["", ", 0", f", {rng.getrandbits(31)}", f", -{rng.getrandbits(31)}"])
        text = "".join(rng.choices("abc xyz019é漢🙂", k=length))
        values = {
            "boolean": rng.choice(["true", "false"]),
            "smallint": rng.getrandbits(16) - 2**15,
            "integer": rng.getrandbits(32) - 2**31,
            "bigint": rng.getrandbits(64) - 2**63,
            "bytea": "\\x" + rng.randbytes(length).hex(),
            "text": text,
        }
        calls = [f"hll_hash_{name}('{value}'{seed})" for name, value in values.items()]
        values |= {
            '"char"': rng.choice("aZ0"),
            "date": f"{rng.randint(1900, 2100)}-02-03",
            "float4": rng.uniform(-9, 9),
            "float8": rng.uniform(-9, 9),
            "int[]": f"{{{length},2}}",
            "interval": f"{length} days 3 hours",
            "jsonb": f'{{"k": "{text}"}}',
            "macaddr": rng.randbytes(6).hex(),
            "name": text[:10],
            "numeric": rng.uniform(-9, 9),
            "point": f"({length},1)",
            "timestamptz": f"{rng.randint(1900, 2100)}-02-03 04:05:06+00",
            "uuid": rng.randbytes(16).hex(),
            "varchar": text,
        }
        calls += [f"hll_hash_any('{value}'::{name}{seed})" for name, value in values.items()]
        both.run(f"SELECT {', '.join(calls)}")


def test_hashes_of_toasted_values(both):
    both.run("CREATE TABLE t AS SELECT repeat(md5(i::text), i * i) v FROM generate_series(0, 99) i")
    both.run("SELECT hll_hash_text(v), hll_hash_any(v) FROM t ORDER BY v")


UNDEFINED = r"'\x108b7f'::hll"
ONE = "(hll_empty() || hll_hash_integer(1))"
DENSE = "(SELECT hll_add_agg(hll_hash_integer(i), {}) FROM generate_series(1, 9000) i)"


@pytest.mark.parametrize(
    "queries",
    [
        [f"hll_{accessor}({UNDEFINED})" for accessor in (*ACCESSORS, "cardinality")],
        [f"{UNDEFINED} || {other}" for other in (ONE, "hll_empty()", "hll_hash_integer(1)")],
        [f"{ONE} || {UNDEFINED}", f"hll_union_agg(s) FROM (VALUES ({ONE}), ({UNDEFINED})) t(s)"],
        [rf"hll_print('\x1{kind}8b7f'), '\x1{kind}8b7f' || {ONE}" for kind in (1, 2, 3)],
        [f"hll_{accessor}(NULL)" for accessor in (*ACCESSORS, "cardinality")],
        ["hll_add_agg(NULL)", "hll_add_agg(NULL, 9, 4, 2, 0)", "hll_add_agg(NULL) WHERE false"],
        ["hll_union_agg(NULL)", "hll_union_agg(NULL) WHERE false", "hll_empty(NULL)"],
        [f"#{ONE}", "#hll_empty()", "hll_set_output_version(1)"],
        ["(-5)::hll_hashval", "(-5)::bigint::hll_hashval", "' 12 '::hll_hashval"],
        ["1::hll_hashval = 1::hll_hashval", "1::hll_hashval <> 2::hll_hashval"],
    ],
    ids="undefined absorbs absorbed bodiless null add union small casts equality".split(),
)
def test_edge_cases(both, queries):
    for query in queries:
        both.run(f"SELECT {query}")


@pytest.mark.parametrize(
    "arguments", ["-1", "32", "11, -1", "11, 9", "11, 5, -2", "11, 5, 3", "11, 5, -1, 2"]
)
def test_bad_parameters(both, arguments):
    padded = ", ".join((arguments.split(", ") + ["11", "5", "-1", "1"][arguments.count(",") + 1 :]))
    both.refuse(f"SELECT hll_empty({arguments})")
    both.refuse(f"SELECT hll_add_agg(hll_hash_integer(1), {arguments})")
    both.refuse(f"SELECT NULL::hll({arguments})")
    both.refuse(f"SELECT hll_set_defaults({padded})")


@pytest.mark.parametrize(
    "query",
    [
        "NULL::hll(11, 5, -1, 1, 1)",
        "NULL::hll(x)",
        "hll_set_max_sparse(-2)",
        "hll_set_output_version(2)",
        "'x'::hll_hashval",
        "'9223372036854775808'::hll_hashval",
        r"'\xzz'::hll",
        r"'\x008b7f'::hll",
        r"'\xf18b7f'::hll",
        r"'\x158b7f'::hll",
        r"'\x118b7f00'::hll",
        r"'\x128b7f00'::hll",
        r"'\x128b7f00000000000000020000000000000001'::hll",
        r"'\x128b7f00000000000000010000000000000001'::hll",
        r"'\x148b7f00'::hll",
        f"{DENSE.format(11)} || {DENSE.format(12)}",
        f"{DENSE.format('11, 4')} || {DENSE.format('11, 5')}",
        f"hll_union_agg(s) FROM (VALUES ({DENSE.format(11)}), ({DENSE.format(12)})) t(s)",
        f"{DENSE.format(11)}::hll(12)",
    ],
)
def test_errors(both, query):
    both.refuse(f"SELECT {query}")


@pytest.mark.parametrize(
    "catalog",
    [
        """SELECT oid::regprocedure::text, pg_get_function_result(oid), prokind, pronargdefaults
           FROM pg_proc WHERE proname LIKE 'hll%'""",
        """SELECT oid::regoperator::text, oprcode::text, oprresult::regtype::text
           FROM pg_operator WHERE oprcode::text LIKE 'hll%'""",
        """SELECT castsource::regtype::text, casttarget::regtype::text, castcontext
           FROM pg_cast WHERE casttarget::regtype::text LIKE 'hll%'""",
        """SELECT typname, typlen, typbyval, typalign, typstorage, typcategory
           FROM pg_type WHERE typname LIKE 'hll%'""",
        "SELECT name, vartype, boot_val FROM pg_settings WHERE name LIKE 'hll.%'",
    ],
    ids=["functions", "operators", "casts", "types", "settings"],
)
def test_we_declare_all_that_it_does(db, reference_db, catalog):
    theirs = set(reference_db.execute(catalog))
    assert theirs
    assert theirs - set(db.execute(catalog)) == set()


def test_we_export_every_symbol_that_its_catalog_names(db, reference_db):
    symbols = reference_db.execute("SELECT DISTINCT prosrc FROM pg_proc WHERE probin LIKE '%hll'")
    assert symbols.rowcount == 53
    for (symbol,) in symbols:
        db.execute(f"CREATE FUNCTION old_{symbol}() RETURNS int LANGUAGE C AS 'hll', '{symbol}'")
