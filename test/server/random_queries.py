"""Seeded random queries on random tables. No result depends on the order of the rows."""

from dataclasses import dataclass

from random_tables import INTEGERS, KINDS, MOMENTS, NUMERICS, ROWS, VALUES, WORDS

UNITS = ["second", "minute", "HOUR", "day", "week", "month", "quarter", "year", "century"]
COMPARISONS = ["=", "<>", "<", "<=", ">", ">="]

FUNCTIONS = """
CREATE FUNCTION sorted(anyarray) RETURNS text IMMUTABLE PARALLEL SAFE LANGUAGE sql
    AS 'SELECT array_agg(v::text ORDER BY v::text COLLATE "C")::text FROM unnest($1) v';
CREATE AGGREGATE sum_from_100(numeric) (SFUNC = numeric_add, STYPE = numeric, INITCOND = 100);
CREATE AGGREGATE count_from_100("any") (SFUNC = int8inc_any, STYPE = int8, INITCOND = 100);
CREATE AGGREGATE at_least_3(int) (SFUNC = int4larger, COMBINEFUNC = int4larger, STYPE = int,
                                  INITCOND = 3, FINALFUNC = int4um, PARALLEL = SAFE);
CREATE FUNCTION tally(state int8[], value int) RETURNS int8[] PARALLEL SAFE LANGUAGE plpgsql
    AS 'BEGIN state[1 + (value IS NULL)::int] := state[1 + (value IS NULL)::int] + 1;
        RETURN state; END';
CREATE FUNCTION add_tallies(a int8[], b int8[]) RETURNS int8[] PARALLEL SAFE LANGUAGE plpgsql
    AS 'BEGIN a[1] := a[1] + b[1]; a[2] := a[2] + b[2]; RETURN a; END';
CREATE AGGREGATE values_and_nulls(int) (SFUNC = tally, COMBINEFUNC = add_tallies, STYPE = int8[],
                                        INITCOND = '{0,0}', PARALLEL = SAFE)
"""


@dataclass(frozen=True)
class Column:
    alias: str
    kind: str

    def __str__(self):
        return f"{self.alias}.{self.kind}"

    def shown(self, expression):
        return KINDS[self.kind].shown.format(f"({expression})")


class Expressions:
    """Over the tables that are in view, by their aliases."""

    def __init__(self, dice, tables):
        self.dice = dice
        self.tables = tables

    def column(self, among=VALUES):
        """None if no table has one of these kinds."""
        columns = [
            Column(alias, kind)
            for alias, table in self.tables.items()
            for kind in table.columns
            if kind in among
        ]
        return self.dice.pick(columns) if columns else None

    def id(self):
        return f"{self.dice.pick(self.tables)}.id"

    def integer(self, among=INTEGERS):
        return self.column(among) or self.id()

    def truncation(self):
        column, unit = self.column(MOMENTS), self.dice.pick(UNITS)
        return column and self.dice.pick(
            [
                f"date_trunc('{unit}', {column})",
                f"date_trunc('{unit}', {column})::date",
                f"{column}::date",
                f"({column} AT TIME ZONE 'Asia/Tehran')::date",
            ]
        )

    def condition(self):
        dice, column, integer, id = self.dice, self.column(), self.integer(), self.id()
        word, flag, truncation = self.column(WORDS), self.column(["flag"]), self.truncation()
        operator, negation = dice.pick(COMPARISONS), dice.choice(["", "NOT"])
        literal = dice.literal(column.kind)
        listed = ", ".join(dice.some(lambda: dice.literal(column.kind), 2, 3, 20))
        return dice.pick(
            [
                f"{column} {operator} {literal}",
                f"{literal} {operator} {column}",
                f"{column} {operator} (SELECT {literal})",
                f"{column} {negation} IN ({listed})",
                f"{column} IS {negation} NULL",
                f"{integer} {operator} {dice.literal(dice.pick(INTEGERS))}",
                f"{integer} {operator} (SELECT NULL::int8)",
                f"{integer} {operator} {id}",
                f"{integer} {negation} IN (1, 2, NULL)",
                f"{integer} {operator} {dice.pick(['ANY', 'ALL'])} ('{{-1, 4}}')",
                f"({column} IS NULL OR {id} % 3 = 0)",
                f"({id} IS NULL OR {self.id()} % 5 > 1)",
                f"{id} % 7 {operator} {self.id()} % 5",
                f"{id} {operator} (SELECT {dice.randrange(ROWS)})",
                f"{id} >= {dice.randrange(ROWS // 2)}",
                f"{id} % 60 {negation} IN (SELECT id + 3 FROM few WHERE id % 4 > 0)",
                f"({id} % 2 = 0 OR {negation} EXISTS (SELECT FROM few WHERE id = {id} % 70))",
                f"(SELECT max(id) FROM few WHERE id = {id} % 70) {operator} 20",
                f"(SELECT {dice.chance(0.8)})",
                word and f"{word} {dice.pick(['=', '<>'])} {dice.literal(word.kind)}",
                word and f"{word} {negation} LIKE '%1%'",
                word and f"upper({word}) IS {negation} NULL",
                flag and f"{negation} {flag}",
                truncation and f"{truncation} {operator} '2011-10-17'",
            ]
        )

    def key(self):
        """An expression to group by, and how to show it."""
        dice, column, id = self.dice, self.column(), self.id()
        if dice.chance(0.35):
            return str(column), column.shown(column)
        key = dice.pick(
            [
                self.truncation(),
                f"{id} % 3",
                f"{id} % 700",
                f"{id} / 2",
                id,
                f"nullif(hashint4({id} % 9), hashint4({id} % 4))",
                f"nullif({id} % 50, 7)::text",
                f"({column} IS NULL)",
                f"(SELECT max(id) FROM few WHERE id = {id} % 70)" if dice.chance(0.2) else None,
            ]
        )
        return key, key

    def hashed(self):
        dice, column, id = self.dice, self.column(), self.id()
        function = dice.pick([KINDS[column.kind].hash, KINDS[column.kind].hash, "any"])
        seed = dice.choice(["", "", ", 99", f", 9 + abs({id}) % 2", ", (SELECT 11)"])
        return dice.pick(
            [
                f"hll_hash_{function}({column}{seed})",
                f"hll_hash_{function}({column}{seed})",
                f"hll_hash({column})",
                f"hll_hash_bigint({self.integer()})",
                f"hll_hash_text({column}::text)",
                f"hll_hash_integer(hashint4({id}))",
                f"{id}::int8::hll_hashval",
            ]
        )

    def call(self, function, arguments):
        passing = f" FILTER (WHERE {self.condition()})" if self.dice.chance(0.2) else ""
        return f"{function}({arguments}){passing}"

    def sketching(self):
        dice, call, column, id = self.dice, self.call, self.column(), self.id()
        value = dice.pick([column, column, self.hashed(), f"ROW({column}, {id} % 5)"])
        parameters = dice.choice(["", "", ", 4", ", 13, 6", ", 10, 4, 0", ", 11, 5, 16, 0"])
        foreign = self.column(["large", "word"]) or f"{id}::int8"
        sketch, theta = self.column(["sketch"]), self.column(["theta"])
        bloom, freq = self.column(["bloom"]), self.column(["freq"])
        # With more values than it keeps, a frequency sketch depends on the order of the rows.
        rare = dice.pick([f"{id} % 7", f"nullif({id} % 5, 2)::text"])
        weight = dice.choice(["", f", nullif(abs({self.id()}) % 4, 1)"])
        return dice.pick(
            [
                call("hll_add_agg", f"{self.hashed()}{parameters}"),
                call("hll_add_agg", f"{self.hashed()}{parameters}"),
                call("hll_agg", f"{value}{dice.choice(['', ', 6'])}"),
                call("approx_count_distinct", f"{value}{dice.choice(['', ', 8'])}"),
                call("hll_agg", f"DISTINCT {column}"),
                call("hll_agg_for", f"'{dice.pick(['datasketches', 'redis'])}', {foreign}"),
                call("hll_agg_for", f"'theta', {foreign}{dice.choice(['', ', 5'])}"),
                call("hll_bloom_agg", f"{value}, {dice.pick([20, 2000])}"),
                call("hll_freq_agg", f"{rare}, 6{weight}"),
                f"hll_freq_info({call('hll_freq_agg', f'{column}, 6')}) -> 'total' ",
                sketch and call("hll_union_agg", sketch),
                sketch and call("hll_merge_agg", f"{sketch}::hll(9)"),
                theta and call(dice.pick(["hll_union_agg", "hll_intersection_agg"]), theta),
                bloom and call("hll_bloom_union_agg", bloom),
                freq and call("hll_freq_union_agg", freq),
            ]
        )

    def other_aggregate(self):
        dice, call, id = self.dice, self.call, self.id()
        number, small = self.integer(INTEGERS + NUMERICS), self.integer(["small", "medium"])
        ordered = self.column(INTEGERS + MOMENTS + NUMERICS + WORDS + ["day", "padded", "list"])
        # These are quarters, whose sums are exact.
        real, span = self.column(["real_number"]), self.column(["span"])
        total = dice.pick(["sum", "avg"])
        return dice.pick(
            [
                call("count", "*"),
                call("count", self.column()),
                ordered and ordered.shown(call(dice.pick(["min", "max"]), ordered)),
                call(total, number),
                call(total, f"{number} * 1.5"),
                call(total, self.integer(NUMERICS)),
                real and call(total, f"{real}::float8"),
                span and call(total, span),
                call(dice.pick(["stddev", "var_pop"]), number),
                call(dice.pick(["bool_and", "bool_or"]), self.condition()),
                call("bit_xor", self.integer()),
                call("regr_count", f"{small}, {id}"),
                call("at_least_3", small),
                call("values_and_nulls", small),
                call("count_from_100", number),
            ]
        )

    def growing_aggregate(self):
        """Where such a state cannot be combined, only a query without keys gets our node."""
        call, word = self.call, self.column(WORDS)
        joined = word and call("string_agg", f"left({word}, 5), ','")
        return self.dice.pick(
            [
                f"sorted({call('array_agg', self.column(KINDS.keys() - {'list', 'vector'}))})",
                joined and f"sorted(string_to_array({joined}, ','))",
                f"length({call('jsonb_agg', self.id())}::text)",
                call("sum_from_100", self.integer(INTEGERS + NUMERICS)),
            ]
        )


class Queries:
    """On `t`, and on `many` and `few`, which have some of its columns."""

    def __init__(self, dice, main, many, few, has_far):
        self.dice = dice
        self.main = main
        self.many = many
        self.few = few
        self.has_far = has_far

    def source(self):
        if self.dice.chance(0.75):
            return "t"
        plain = ", ".join(self.main.columns)
        computed = ", ".join(f"coalesce({name}, {name})" for name in self.main.columns)
        sources = [
            f"(SELECT id, {plain} FROM t UNION ALL SELECT id + 1, {computed} FROM t)",
            f"(SELECT id, {plain} FROM t UNION ALL SELECT 7, {plain} FROM t WHERE id < 90)",
            f"(SELECT id, {plain} FROM t UNION ALL SELECT id, {plain} FROM t)",
            "(SELECT * FROM t OFFSET 0)",
            "far" if self.has_far else None,
        ]
        return f"{self.dice.pick(sources)} t"

    def indexed_condition(self):
        dice = self.dice
        first, kind = dice.randrange(-100, ROWS), dice.pick(self.main.indexed)
        span = f"t.id BETWEEN {first} AND {first + dice.pick([30, 300, 900])}"
        match = f"t.{kind} = {dice.literal(kind)}"
        return dice.pick([span, span, match, f"({span} OR {match})", f"({span} OR t.id < 1200)"])

    def join_keys(self, earlier, alias, table):
        """Each row of `earlier` finds few rows, or only one of them finds many."""
        dice, outer = self.dice, self.dice.pick(earlier)
        a, b = f"{outer}.id", f"{alias}.id"
        modulus = table.next_id // dice.pick([1, 3])
        keys = [
            dice.pick(
                [
                    f"{a} = {b}",
                    f"{a} % {modulus} = {b}",
                    f"{a} % {modulus} = {b} % {modulus}",
                    f"nullif({a} % {modulus}, 3) = nullif({b} % {modulus}, 4)",
                    f"{a}::int8 % {modulus} = ({b} - 9)::int2",
                    f"({a} % {modulus})::text = {b}::varchar",
                    f"{a} % {modulus} * 1.0 = {b}::numeric",
                    f"({a} % {modulus})::float4 = {b}::float8",
                    f"t.id = least({b}, 5)",
                ]
            )
        ]
        shared = [kind for kind in table.columns if kind in earlier[outer].columns]
        if shared and dice.chance(0.4):
            kind = dice.pick(shared)
            mixed = Expressions(dice, {outer: earlier[outer]}).column(INTEGERS)
            column = mixed if kind in INTEGERS else f"{outer}.{kind}"
            is_alone = table is self.few and len(earlier) == 1
            keys = [*([] if is_alone else keys), f"{column} = {alias}.{kind}"]
        return keys

    def inner_side(self, table, parameter):
        """A computed column becomes a placeholder on the nullable side of a join."""
        columns = ", ".join(table.columns)
        return self.dice.pick(
            [
                table.name,
                table.name,
                table.name,
                f"(SELECT coalesce(id, 0) AS id, {columns} FROM {table.name})",
                f"(SELECT * FROM {table.name} WHERE id % 4 <> {parameter})",
                f"(SELECT * FROM {table.name} WHERE id % 4 <> {parameter} OFFSET 0)",
                f"(SELECT * FROM {table.name} WHERE id % 4 > (SELECT {parameter} + 1))",
            ]
        )

    def joins(self, tables, parameter):
        """Returns the JOIN clauses and the conditions for WHERE, and adds to the tables in view."""
        dice, clauses, conditions = self.dice, [], []
        for alias in "abc"[: dice.pick([0, 0, 0, 1, 1, 1, 2, 3])]:
            table = dice.pick([self.many] * 5 + [self.few] * 3 + [self.main])
            inner = f"{self.inner_side(table, parameter)} {alias}"
            keys = self.join_keys(tables, alias, table)
            extra = dice.some(Expressions(dice, {**tables, alias: table}).condition, 0, 0, 1)
            on = " AND ".join(keys + extra)
            how = dice.pick(["INNER", "LEFT"] * 4 + ["RIGHT"] * 3 + ["FULL"] + ["EXISTS", "IN"] * 3)
            negation = dice.choice(["", "NOT"])
            if how == "EXISTS":
                conditions.append(f"{negation} EXISTS (SELECT FROM {inner} WHERE {on})")
            elif how == "IN":
                outer, selected = keys[-1].split(" = ")
                conditions.append(f"{outer} IN (SELECT {selected} FROM {inner})")
            else:
                clauses.append(f"{how} JOIN {inner} ON {on}")
                tables[alias] = table
        return clauses, conditions

    def grouping(self, keys):
        """Returns the clause, and any further column."""
        dice, listed = self.dice, ", ".join(keys)
        # Before 18, PostgreSQL itself runs a key's subquery again for a set that lacks the key.
        if not keys or "SELECT" in listed or dice.chance(0.65):
            return (f"GROUP BY {listed}" if keys else ""), []
        sets = dice.some(lambda: ", ".join(dice.sample(keys, dice.randint(0, len(keys)))), 1, 3)
        clause = dice.pick(
            [
                f"ROLLUP ({listed})",
                f"CUBE ({listed})",
                f"{keys[0]}, ROLLUP ({listed})",
                f"GROUPING SETS ({', '.join(f'({each})' for each in keys + sets)})",
            ]
        )
        return f"GROUP BY {clause}", dice.some(lambda: f"GROUPING({listed})", 0, 1)

    def aggregation(self, parameter, may_fail):
        dice, tables = self.dice, {"t": self.main}
        joins, conditions = ([], []) if may_fail else self.joins(tables, parameter)
        make = Expressions(dice, tables)
        conditions += dice.some(make.condition, 0, 0, 0, 0, 1, 1, 2)
        if may_fail:
            conditions.append(f"100 / nullif({make.integer()}::numeric, {dice.pick([0, 1])}) > 1")
        elif dice.chance(0.3):
            conditions.append(self.indexed_condition())
        if dice.chance(0.7 if parameter == "n" else 0.1):
            limits = f"t.id < {parameter} * 900", f"t.id = {parameter} * 700"
            conditions.append(dice.pick([*limits, f"t.id % 4 <> {parameter}"]))
        keys = dict(dice.some(make.key, 0, 0, 1, 1, 1, 2, 3))
        grouping, marks = self.grouping(list(keys))
        results = dice.some(make.sketching, 1, 1, 2, 3) + dice.some(make.other_aggregate, 0, 1, 3)
        if dice.chance(0.05 if keys else 0.4):
            results.append(make.growing_aggregate())
        columns = [f"md5(({column})::text)" for column in [*keys.values(), *marks, *results]]
        return " ".join(
            [
                f"SELECT {', '.join(columns)} FROM {self.source()}",
                *joins,
                f"WHERE {' AND '.join(conditions)}" if conditions else "",
                grouping,
                "HAVING count(*) > 2" if dice.chance(0.1) else "",
            ]
        )

    def query(self, may_fail):
        """Whether it then fails depends on the rows that reach a division, and so on any index."""
        if self.dice.chance(0.8):
            return self.aggregation(self.dice.randint(1, 3), may_fail)
        # The second kind is scanned again with no change, which is all that workers can do.
        parameter = self.dice.pick(["n", "n", 2])
        return f"""SELECT * FROM generate_series(1, 3) n
                   LEFT JOIN LATERAL ({self.aggregation(parameter, may_fail)} OFFSET 0) q(first)
                   ON first IS DISTINCT FROM n::text"""
