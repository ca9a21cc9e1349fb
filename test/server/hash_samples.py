"""Awkward values of every type with equality: equal ones written apart, and near misses."""

SETUP = """
CREATE EXTENSION citext;
CREATE EXTENSION hstore;
CREATE TYPE mood AS ENUM ('sad', 'très bien', '');
ALTER TYPE mood ADD VALUE 'fine' BEFORE 'très bien';
CREATE DOMAIN amount AS numeric;
CREATE DOMAIN amounts AS amount[];
CREATE TYPE pair AS (a text, gone json, b numeric);
ALTER TYPE pair DROP ATTRIBUTE gone;
CREATE DOMAIN checked_pair AS pair;
CREATE TYPE nest AS (p pair, moods mood[], c citext);
CREATE TYPE textrange AS RANGE (subtype = text, collation = "C");
CREATE SCHEMA other;
CREATE TABLE public.thing ();
CREATE TABLE other.thing ();
CREATE FUNCTION other.act(mood) RETURNS int LANGUAGE sql AS 'SELECT 1';
CREATE FUNCTION other.act(pair) RETURNS int LANGUAGE sql AS 'SELECT 1';
CREATE TEXT SEARCH CONFIGURATION other.simple (COPY = simple);
"""

STRINGS = ["", " ", "a", "a ", " a", "A", "ab", "é", "É", "e", "é ", "a\t", "0123456789abcdefé"]
LONG_STRINGS = ["x" * 200, "x" * 20000, "x" * 19999 + "é"]
FLOATS = "0 -0 1 1.0 -1 0.5 -0.5 0.1 NaN -NaN Infinity -Infinity 1e-40 1e30 16777216 16777217"
# These pairs collide in PostgreSQL's own 64-bit hashes.
FOLDED = ["1", "4294967296", "0", "4294967297", "-1", "-4294967296"]
EDGES = ["9223372036854775807", "-9223372036854775808"]
BITS = ["", "0", "00", "1", "10", "01", "00000000", "000000000", "1" * 200]
TIMESTAMPS = [
    *("2000-01-01", "2000-01-01 00:00:00.000001", "2000-01-01 01:11:34.967296", "1999-12-31 24:00"),
    *("2000-01-01 01:00+01", "4713-01-01 BC", "infinity", "-infinity"),
]
TIME_RANGES = ["empty", "(,)", "[-infinity,infinity]", "[2000-01-01,)", "(2000-01-01,)"]
INTEGER_RANGES = ["empty", "[1,1)", "(,)", "[1,2)", "[1,1]", "(0,2)", "[1,)", "(,1)", "[0,)"]
RANGES = {
    "int4": INTEGER_RANGES,
    "int8": INTEGER_RANGES + ["[4294967296,)", "[4294967297,)"],
    "num": INTEGER_RANGES + ["[1.0,2.00)", "[-1,)", "(1,2]", "[1,2]", "(1,2)", "[1,Infinity)"],
    "date": TIME_RANGES + ["[2000-01-02,)"],
    "ts": TIME_RANGES,
    "tstz": TIME_RANGES + ['["2000-01-01 01:00+01",)'],
    "text": ["empty", '["",)', "(,)", "[a,é)", "[a,é]"],
}

# Literals, by type.
SAMPLES = {
    "bool": ["t", "true", "f"],
    "int2": ["0", "1", "-1", "256", "32767", "-32768"],
    "int4": ["0", "1", "-1", "65536", "2147483647", "-2147483648"],
    "int8": FOLDED + EDGES,
    "float4": FLOATS.split() + EDGES,
    # 0.5 has the bits of the integer 4602678819172646912.
    "float8": FLOATS.split() + FOLDED + EDGES + ["4602678819172646912", "5e-324", "1e308"],
    "numeric": [
        *FLOATS.replace("-NaN", "").split(),
        *FOLDED,
        *EDGES,
        *"0.000 0.50 5000 0.00005 10000 1e4 1.0001 10001 1e-300 1e300 -1e300 1e20 1e16".split(),
        *"9223372036854775808 -9223372036854775809 18446744073709551617".split(),
        *("1." + "0" * 100, "1." + "0" * 100 + "1", "1." + "0" * 100 + "2", "0.5" + "0" * 100),
        *("7" * 9000, "7" * 8999 + "8"),
    ],
    "money": FOLDED + ["0.01", "1.00", "42949672.96"],
    "text": STRINGS + LONG_STRINGS,
    "varchar": STRINGS,
    "bpchar": STRINGS + LONG_STRINGS,
    "char(20)": STRINGS,
    "name": STRINGS,
    "citext": STRINGS + LONG_STRINGS,
    '"char"': ["", " ", "a", "A"],
    "bytea": ["", r"\x00", r"\x0000", r"\xff", "a", r"\x61", "x" * 20000],
    "bit(3)": ["000", "001", "100"],
    "varbit": BITS,
    "uuid": ["0" * 32, "0" * 31 + "a", "0" * 31 + "A", "a" + "0" * 31],
    "date": ["2000-01-01", "2000-01-02", "1999-12-31", "infinity", "-infinity"],
    "time": ["00:00", "24:00", "00:00:00.000001", "01:11:34.967296"],
    "timetz": ["12:00+00", "12:00Z", "13:00+01", "12:00+01", "12:00-01", "24:00+00", "00:00+00"],
    "timestamp": TIMESTAMPS,
    "timestamptz": TIMESTAMPS,
    "interval": [
        *("0", "1 day -24 hours", "1 day", "24 hours", "1 mon", "30 days", "720 hours", "1 year"),
        *("360 days", "365 days", "-1 hour", "-1 day 23 hours", "1 day -25 hours", "-1 day"),
        # The first two differ by 2^64 microseconds.
        *("213503982 days 08:01:49.551617", "1 microsecond", "178000000 years", "-178000000 years"),
    ],
    "inet": [
        "1.2.3.4",
        "1.2.3.4/32",
        "1.2.3.4/24",
        "::1.2.3.4",
        "102:304::/32",
        "::/0",
        "0.0.0.0/0",
    ],
    "cidr": ["10/8", "10.0.0.0/8", "10.0.0.0/16", "::/0", "0/0"],
    "macaddr": ["08:00:2b:01:02:03", "08002B010203", "08:00:2b:01:02:04"],
    "macaddr8": ["08:00:2b:01:02:03", "08:00:2b:ff:fe:01:02:03", "08:00:2b:ff:fe:01:02:04"],
    "oid": ["0", "1", "4294967295", "-1"],
    "xid": ["0", "1", "4294967295"],
    "cid": ["0", "1", "4294967295"],
    "xid8": FOLDED[:4] + ["18446744073709551615"],
    "pg_lsn": ["0/0", "0/1", "1/0", "1/1", "FFFFFFFF/FFFFFFFF"],
    "tid": ["(0,0)", "(0,1)", "(1,0)", "(65536,0)", "(4294967295,65535)"],
    "oidvector": ["", "0", "0 0", "1 2", "2 1"],
    "int2vector": ["", "0", "0 0", "1 2", "2 1"],
    "aclitem": [
        f"{grantee}={rights}/{grantor}"
        for grantee in ("", "postgres", "pg_monitor")
        for rights in ("r", "r*", "rw", "wr")
        for grantor in ("postgres", "pg_monitor")
    ],
    "regclass": ["thing", "public.thing", "other.thing", "pg_class", "0", "4000000000"],
    "regcollation": ['"C"', '"POSIX"', "0"],
    "regconfig": ["simple", "other.simple", "english"],
    "regdictionary": ["simple", "english_stem"],
    "regnamespace": ["public", "other", "0"],
    "regoper": ["||/", "|/", "0"],
    "regoperator": ["-(int,int)", "-(NONE,int)", "-(int,bigint)", "-(bigint,int)", "=(hll,hll)"],
    "regproc": ["now", "pi", "hll_hash"],
    "regprocedure": ["other.act(mood)", "other.act(pair)", "abs(int)", "abs(int4)", "abs(int8)"],
    "regrole": ["postgres", "pg_monitor", "0"],
    "regtype": ["int", "int4", "int[]", "mood", "thing", "other.thing", "char", '"char"'],
    "tsvector": ["", "a b", "b a", "ab", "a:1", "a:1A", "a:1,2", "a:1 b:2", "a:2 b:1", "é z", "é"],
    "tsquery": [
        *("", "a", "a:*", "a:B", "é", "!a", "!!a", "a & b", "b & a", "a | b", "a <-> b"),
        *("a <1> b", "a <2> b", "a & (b | c)", "(a & b) | c"),
    ],
    "jsonb": [
        *'null true false 0 1 1.0 -1 2 0.5 0.50 "" "1" "é" "null" [] {} [[]] [{}] [1]'.split(),
        *'[[1]] [1,2] [2,1] [[1],2] [1,[2]] [null] [1,1] ["a",1] {"a":1} {"a":-1}'.split(),
        '{"a":[1]}',
        *'{"a":1,"b":2} {"b":2.0,"a":1} {"a":2,"b":1} {"a":"b"} {"b":"a"} {"a":{"b":1}}'.split(),
        # The keys' order differs between UTF8 and LATIN1.
        '{"é": 1, "ab": 2}',
        str(list(range(3000))),
    ],
    "int8[]": [
        *"{} {NULL} {NULL,NULL} {0} {0,0} {1} {4294967296} {1,NULL} {NULL,1} {1,2} {2,1}".split(),
        *"[1:2]={1,2} [0:1]={1,2} {{1,2}} {{1},{2}} [1:1][0:1]={{1,2}}".split(),
    ],
    "text[]": ["{}", '{""}', "{NULL}", '{"NULL"}', "{ab,c}", "{a,bc}", "{abc}", "{é}"],
    "hll_hashval": ["8849112093580131862", "-8839064797231613815", "78142285821850151"],
    "hstore": ["", "a=>1,b=>2", "b=>2,a=>1", "a=>NULL", 'a=>""'],
    "mood": ["sad", "sad", "fine", "très bien", ""],
    "amount": ["1", "1.0", "-1"],
    "amounts": ["{1}", "{1.0}", "{-1}"],
    "pair": ["(,)", '("",)', "(,0)", "(é,1)", "(é,1.0)", "(é,-1)", "(1,)", "(,1)"],
    "checked_pair": ["(a,1)", "(a,1.0)", "(,)"],
    "nest": ["(,,)", '("(,)",,)', "(,{},)", '("(a,1)",{sad},x)', '("(a,1.0)",{sad},X)'],
    **{f"{name}range": ranges for name, ranges in RANGES.items()},
    **{
        f"{name}multirange": [f"{{{a},{b}}}" for a in ranges for b in ranges]
        for name, ranges in RANGES.items()
    },
}

# Only the server can make values of these. Each borrows the equality of text or bytea.
WITHOUT_INPUT = ["pg_node_tree", "pg_ndistinct", "pg_dependencies", "pg_mcv_list"]
