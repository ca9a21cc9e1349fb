"""Each of the catalog's operators on common types gives the same with the batch scan as without."""

import random

from scan_support import FAVOUR_SCAN, NODE, outcome, plan, stock_outcome

VALUES = {
    "bool": ["t", "f"],
    "int2": ["1", "-1", "7", "-100"],
    "int4": ["1", "-1", "7", "40000"],
    "int8": ["1", "-1", "7", "3000000000"],
    "float4": ["1", "0.1", "NaN", "-Infinity"],
    "float8": ["1", "0.1", "NaN", "Infinity"],
    "numeric": ["1", "1.00", "-0.001", "NaN", "Infinity"],
    "text": ["", "a", "a ", "a%", "é_"],
    "bpchar": ["", "a", "a "],
    "name": ["", "a", "a "],
    "date": ["2000-01-01", "0044-03-15 BC", "2024-03-10"],
    "timestamp": ["2000-01-01", "1999-12-31 23:59:59.999999", "2024-03-10 02:30"],
    "timestamptz": ["2000-01-01", "2024-03-10 07:00+0", "2024-11-03 05:30+0"],
    "interval": ["1 day", "24 hours", "-1 mon"],
    "jsonb": ['{"a": 1}', '{"a": 1.0, "": null}', '["a"]', '"a"', "{}"],
}

OPERATORS = """
SELECT l.typname, oprname, r.typname, oprresult = 'bool'::regtype
FROM pg_operator JOIN pg_type l ON l.oid = oprleft JOIN pg_type r ON r.oid = oprright
WHERE l.typname = ANY (%(types)s) AND r.typname = ANY (%(types)s)
ORDER BY 1, 2, 3
"""


def test_operators_between_columns_and_constants(db):
    choose = random.Random(1).choice

    def constant(kind):
        return f"'{choose(VALUES[kind])}'::{kind}"

    columns = [(f"{side}_{kind}", kind) for kind in VALUES for side in ("left", "right")]
    db.execute(f"CREATE TABLE t (id int, {', '.join(map(' '.join, columns))})")
    for row in range(40):
        values = [choose([constant(kind)] * 7 + ["NULL"]) for _, kind in columns]
        db.execute(f"INSERT INTO t VALUES ({row}, {', '.join(values)})")
    db.execute(f"ANALYZE t; SET timezone = 'America/New_York'; {FAVOUR_SCAN}")

    operators = db.execute(OPERATORS, {"types": list(VALUES)}).fetchall()
    compared = 0
    for left, name, right, is_condition in operators:
        uses = [
            f"left_{left} {name} right_{right}",
            f"left_{left} {name} {constant(right)}",
            f"{constant(left)} {name} right_{right}",
        ]
        calls = [f"min(({use})::text)" for use in uses]
        if is_condition:
            calls += [f"count(*) FILTER (WHERE {use})" for use in uses]
        query = f"SELECT id, approx_count_distinct(id), {', '.join(calls)} FROM t GROUP BY id"
        expected = stock_outcome(db, query)

        # The scan may report another row's error, or none.
        if isinstance(expected, list):
            assert NODE in plan(db, query), query
            assert outcome(db, query) == expected, query
            compared += 1
    assert compared > 0.9 * len(operators) > 0
