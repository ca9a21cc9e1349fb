"""Seeded random tables and queries give the same bytes with the batch scan on and off.

HLL_SCAN_TABLES=200 runs that many tables, of 25 queries each, instead of the quick share.
"""

import os
import random
from dataclasses import dataclass

import pytest
from scan_support import FAVOUR_SCAN, NODE, PARALLEL, outcome, plan, stock_outcome

TABLES = int(os.environ.get("HLL_SCAN_TABLES", 5))
QUERIES_PER_TABLE = 25
ROWS = 3000

ZONES = ["UTC", "America/Sao_Paulo", "Australia/Lord_Howe", "Asia/Kathmandu", "Pacific/Apia"]
UNITS = ["second", "minute", "HOUR", "day", "week", "month", "quarter", "year", "century"]
COMPARISONS = ["=", "<>", "<", "<=", ">", ">="]


@dataclass(frozen=True)
class Kind:
    type: str
    # The value that stands for a small integer {n}, which can be negative.
    value: str
    hash: str = "any"
    # Gives equal keys one spelling, since either plan may show any of them.
    shown: str = "{}"


def extreme(low, high, usual):
    return f"CASE {{n}} WHEN -2 THEN '{low}' WHEN 3 THEN '{high}' ELSE {usual} END"


def moment(type):
    return extreme("-infinity", "infinity", f"{type} '2011-10-16' + {{n}} * interval '433 min'")


LONG_TEXT = """CASE {n} % 40 WHEN 1 THEN repeat('long' || {n}, 900)
    WHEN 2 THEN (SELECT string_agg(md5(({n} + j)::text), '') FROM generate_series(1, 90) j)
    WHEN 3 THEN '' ELSE repeat('é', abs({n}) % 90) || {n} END"""

KINDS = {
    "flag": Kind("bool", "{n} % 2 = 0", "boolean"),
    "small": Kind("int2", extreme(-(2**15), 2**15 - 1, "{n}"), "smallint"),
    "medium": Kind("int4", extreme(-(2**31), 2**31 - 1, "{n}"), "integer"),
    "large": Kind("int8", extreme(-(2**63), 2**63 - 1, "{n} * 3000000000"), "bigint"),
    "positive": Kind("positive", "abs({n}) + 1", "integer"),
    "object": Kind("oid", "{n}::oid"),
    "title": Kind("name", "{n}::text"),
    "clock": Kind("time", "time '12:00' + {n} * interval '1 s'"),
    "letter": Kind('"char"', '(({n} + 188) % 256 - 128)::"char"', shown="{}::int"),
    "day": Kind("date", extreme("-infinity", "infinity", "date '2000-01-01' + {n}")),
    "plain_time": Kind("timestamp", moment("timestamp")),
    "zoned_time": Kind("timestamptz", moment("timestamptz")),
    "span": Kind("interval", "{n} / 2 * interval '24 h'"),
    "real_number": Kind("float4", extreme("-0", "NaN", "{n} / 4.0::float4"), shown="({} + 0)"),
    "exact_number": Kind("numeric", "round({n} / 2, abs({n}) % 3)", shown="trim_scale({})"),
    "word": Kind("text", "'w' || {n}", "text"),
    "essay": Kind("text", LONG_TEXT, "text"),
    "label": Kind('varchar(20) COLLATE "POSIX"', "{n}::text", "text"),
    "padded": Kind("bpchar", "{n} / 2 || repeat(' ', abs({n}) % 2)", shown="rtrim({})"),
    "blob": Kind("bytea", "int4send({n})", "bytea"),
    "token": Kind("uuid", "md5({n}::text)::uuid", "uuid"),
    "mood": Kind("mood", "(enum_range(NULL::mood))[1 + abs({n}) % 3]"),
    "list": Kind("int8[]", "ARRAY[{n}, NULL]"),
    "sketch": Kind("hll", "(SELECT s FROM sketches WHERE number = abs({n}) % 30)"),
}
INTEGERS = ["small", "medium", "large"]
MOMENTS = ["plain_time", "zoned_time"]

SETUP = """
CREATE DOMAIN positive AS int CHECK (VALUE > 0);
CREATE TYPE mood AS ENUM ('low', 'level', 'high');
CREATE TABLE sketches AS
SELECT number, (SELECT coalesce(hll_add_agg(hll_hash_integer(number * 100 + i), 12), hll_empty(12))
                FROM generate_series(1, CASE WHEN number < 28 THEN number ELSE number * 90 END) i) s
FROM generate_series(0, 29) number
"""


class Generator:
    def __init__(self, db, seed):
        self.db = db
        self.random = random.Random(seed)
        self.columns = {}
        self.next_id = 0

    def chance(self, probability):
        return self.random.random() < probability

    def pick(self, choices):
        return self.random.choice(list(choices))

    def literal(self, name):
        number = self.random.randint(-3, 6)
        return f"({KINDS[name].value.format(n=f'({number})')})::{KINDS[name].type}"

    def new_column(self, name):
        """Chooses how many values the column has, in what order, and how many NULLs."""
        count = self.pick([4, 12, 100, 2000])
        mixed = f"abs(hashint8(id + {self.random.randrange(10**6)})::int8)"
        number = f"(({self.pick([mixed, mixed, 'id / 150'])} % {count})::int - 2)"
        value = f"({KINDS[name].value.format(n=number)})::{KINDS[name].type}"
        null_share = self.pick([0, 0, 0, 1, 300, 950])
        self.columns[name] = f"CASE WHEN {mixed} / 7 % 1000 >= {null_share} THEN {value} END"
        return f"{name} {KINDS[name].type}"

    def insert(self, db, rows):
        db.execute(
            f"""INSERT INTO t (id, {", ".join(self.columns)})
                SELECT id, {", ".join(self.columns.values())}
                FROM generate_series({self.next_id}, {self.next_id + rows - 1}) id"""
        )
        self.next_id += rows

    def partition(self):
        """Two levels, and one partition whose columns are in another order."""
        reordered = [f"{name} {KINDS[name].type}" for name in reversed(self.columns)]
        self.db.execute(
            f"""CREATE TABLE t0 ({", ".join(reordered)}, id int);
                ALTER TABLE t ATTACH PARTITION t0 FOR VALUES FROM (0) TO (1000);
                CREATE TABLE t1 PARTITION OF t DEFAULT PARTITION BY HASH (id);
                CREATE TABLE t2 PARTITION OF t1 FOR VALUES WITH (MODULUS 2, REMAINDER 0);
                CREATE TABLE t3 PARTITION OF t1 FOR VALUES WITH (MODULUS 2, REMAINDER 1)"""
        )

    def build_table(self, other):
        """Leaves `other` in a transaction that has changed the table."""
        names = self.random.sample(list(KINDS), self.random.randint(7, len(KINDS)))
        first, later = names[:-2], names[-2:]
        definitions = [self.new_column(name) for name in first]
        definitions.insert(self.random.randrange(len(first)), "id int")
        partitioned = self.chance(0.35)
        scheme = "PARTITION BY RANGE (id)" if partitioned else ""
        self.db.execute(f"CREATE TABLE t ({', '.join(definitions)}) {scheme}")
        if partitioned:
            self.partition()
        self.insert(self.db, ROWS)
        for name in later:
            default = f"DEFAULT ({self.literal(name)})" if name not in ("sketch", "essay") else ""
            default = default if self.chance(0.7) else ""
            self.db.execute(f"ALTER TABLE t ADD {self.new_column(name)} {default}")
            self.insert(self.db, 200)
        for name in self.random.sample(first, self.random.randint(0, 2)):
            self.db.execute(f"ALTER TABLE t DROP {name}")
            del self.columns[name]
        self.insert(self.db, 200)
        self.db.execute("DELETE FROM t WHERE id % 17 = 0 OR id BETWEEN 1500 AND 1700")
        self.db.execute("UPDATE t SET id = id WHERE id % 23 = 0")
        self.db.execute(self.pick(["ANALYZE t", "VACUUM ANALYZE t"]))
        other.execute("BEGIN; DELETE FROM t WHERE id % 401 = 0")
        self.insert(other, 50)

    def column(self, among=KINDS):
        """One of the table's columns that is not a sketch, or None."""
        names = [name for name in self.columns if name in among and name != "sketch"]
        return self.pick(names) if names else None

    def truncation(self):
        name = self.column(MOMENTS)
        unit = self.pick(UNITS)
        return name and self.pick(
            [
                f"date_trunc('{unit}', {name})",
                f"date_trunc('{unit}', {name})::date",
                f"{name}::date",
                f"({name} AT TIME ZONE 'Asia/Tehran')::date",
            ]
        )

    def condition(self):
        name, operator = self.column(), self.pick(COMPARISONS)
        integer, word = self.column(INTEGERS) or "id", self.column(["word", "essay", "label"])
        listed = ", ".join(self.literal(name) for _ in range(self.pick([2, 3, 20])))
        negation = self.pick(["", "NOT"])
        truncation = self.truncation()
        choices = [
            f"{name} {operator} {self.literal(name)}",
            f"{self.literal(name)} {operator} {name}",
            f"{name} {operator} (SELECT {self.literal(name)})",
            f"{name} {negation} IN ({listed})",
            f"{name} IS {negation} NULL",
            f"{integer} {operator} {self.literal(self.pick(INTEGERS))}",
            f"{integer} {operator} (SELECT NULL::int8)",
            f"{integer} {operator} id",
            f"{integer} {negation} IN (1, 2, NULL)",
            f"{integer} {operator} {self.pick(['ANY', 'ALL'])} ('{{-1, 4}}')",
            f"({name} IS NULL OR id % 3 = 0)",
            f"id {operator} (SELECT {self.random.randrange(ROWS)})",
            f"id >= {self.random.randrange(ROWS)}",
            f"(SELECT {self.chance(0.8)})",
            f"100 / nullif({integer}::numeric, {self.pick([0, 0, 1])}) > 1",
            word and f"{word} {self.pick(['=', '<>'])} {self.literal(word)}",
            word and f"{word} {negation} LIKE '%1%'",
            word and f"upper({word}) IS {negation} NULL",
            self.column(["flag"]) and f"{negation} flag",
            truncation and f"{truncation} {operator} '2011-10-17'",
        ]
        return self.pick(filter(None, choices))

    def key(self):
        """An expression to group by, and how to show it."""
        name = self.column()
        choices = [
            (name, KINDS[name].shown),
            (name, KINDS[name].shown),
            (self.truncation(), "{}"),
            (f"id % {self.pick([3, 700])}", "{}"),
            ("nullif(hashint4(id % 9), hashint4(id % 4))", "{}"),
            ("nullif(id % 50, 7)::text", "{}"),
            (f"{name} IS NULL", "{}"),
        ]
        key, shown = self.pick(choice for choice in choices if choice[0])
        return key, f"({shown.format(f'({key})')})::text"

    def hashed(self):
        name = self.column()
        function = self.pick([KINDS[name].hash, KINDS[name].hash, "any"])
        seed = self.pick(["", "", ", 99", ", 9 + id % 2", ", (SELECT 11)"])
        return self.pick(
            [
                f"hll_hash_{function}({name}{seed})",
                f"hll_hash_{function}({name}{seed})",
                f"hll_hash({name})",
                f"hll_hash_bigint({self.column(INTEGERS) or 'id'})",
                f"hll_hash_text({name}::text)",
                "hll_hash_integer(hashint4(id))",
                "id::int8::hll_hashval",
            ]
        )

    def sketching(self):
        name = self.column()
        value = self.pick([name, name, self.hashed(), f"ROW({name}, id % 5)"])
        parameters = self.pick(["", "", ", 4", ", 13, 6", ", 10, 4, 0", ", 11, 5, 16, 0"])
        choices = [
            f"hll_add_agg({self.hashed()}{parameters})",
            f"hll_add_agg({self.hashed()}{parameters})",
            f"hll_agg({value}{self.pick(['', ', 6'])})",
            f"approx_count_distinct({value}{self.pick(['', ', 8'])})",
            f"hll_agg_for('datasketches', {self.column(['large', 'word']) or 'id::int8'})",
        ]
        if "sketch" in self.columns:
            choices += ["hll_union_agg(sketch)", "hll_merge_agg(sketch::hll(9))"]
        return self.pick(choices)

    def totalling(self):
        extreme = f"{self.pick(['min', 'max'])}({self.column(INTEGERS + MOMENTS) or 'id'})"
        total = f"sum({self.column(['small', 'medium']) or 'id'})"
        return self.pick(["count(*)", "count(*)", f"count({self.column()})", extreme, total])

    def source(self):
        """The table, or a UNION ALL of it with a member that computes every column."""
        if self.chance(0.85):
            return "t"
        plain = ", ".join(self.columns)
        computed = ", ".join(f"coalesce({name}, {name})" for name in self.columns)
        return f"(SELECT id, {plain} FROM t UNION ALL SELECT id + 1, {computed} FROM t) t"

    def query(self):
        def some(make, *counts):
            return [make() for _ in range(self.pick(counts))]

        keys = some(self.key, 0, 0, 1, 1, 1, 2, 3)
        conditions = some(self.condition, 0, 0, 1, 1, 2, 3)
        aggregates = [
            f"{call} FILTER (WHERE {self.condition()})" if self.chance(0.25) else call
            for call in some(self.sketching, 1, 1, 2, 3) + some(self.totalling, 0, 1, 2)
        ]
        columns = [shown for _, shown in keys] + [f"md5(({call})::text)" for call in aggregates]
        return " ".join(
            [
                f"SELECT {', '.join(columns)} FROM {self.source()}",
                f"WHERE {' AND '.join(conditions)}" if conditions else "",
                f"GROUP BY {', '.join(key for key, _ in keys)}" if keys else "",
                "HAVING count(*) > 2" if self.chance(0.1) else "",
            ]
        )


@pytest.mark.parametrize("seed", range(TABLES))
def test_generated_queries(db, connect, seed):
    db.execute(SETUP)
    generator = Generator(db, seed)
    generator.build_table(connect())
    answered = declined = 0
    for _ in range(QUERIES_PER_TABLE):
        query = generator.query()
        settings = f"""RESET ALL; {FAVOUR_SCAN}; {PARALLEL if generator.chance(0.2) else ""};
            SET work_mem = '256MB'; SET timezone = '{generator.pick(ZONES)}';
            SET enable_parallel_append = {generator.chance(0.7)}"""
        # The plan is made for ample memory, so that running it with little forces flushes.
        memory = f"SET work_mem = '{generator.pick(['64kB', '64MB'])}'"
        story = "\n".join([settings, f"PREPARE query AS {query}", memory])

        db.execute(settings)
        expected = stock_outcome(db, query)
        db.execute(f"DEALLOCATE ALL; PREPARE query AS {query}")
        chosen = plan(db, "EXECUTE query")
        if NODE not in chosen and "Scan" in chosen:
            # On so small a table, workers can make a stock plan the cheaper one.
            assert "Gather" in chosen, story
            declined += 1
        db.execute(memory)
        assert outcome(db, "EXECUTE query") == expected, story
        answered += isinstance(expected, list) and expected != []
    assert answered >= QUERIES_PER_TABLE // 3 and declined <= 2
