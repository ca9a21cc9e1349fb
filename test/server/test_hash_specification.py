"""The hashes are what docs/hashing.md says, and the seeded ones what postgresql-hll gives."""

import random
import struct
from decimal import Decimal

import psycopg
import pytest
from hash_samples import SAMPLES
from psycopg import sql

MASK = 2**64 - 1
C1, C2 = 0x87C37B91114253D5, 0x4CF5AD432745937F
DAY = 86_400_000_000


def rotate(word, bits):
    word &= MASK
    return (word << bits | word >> (64 - bits)) & MASK


def avalanche(word):
    word &= MASK
    for factor in (0xFF51AFD7ED558CCD, 0xC4CEB9FE1A85EC53):
        word = (word ^ word >> 33) * factor & MASK
    return word ^ word >> 33


def murmur(data, seed=0):
    a = b = seed & MASK
    for start in range(0, len(data), 16):
        first, second = struct.unpack("<QQ", data[start : start + 16].ljust(16, b"\0"))
        whole = start + 16 <= len(data)
        a ^= rotate(first * C1, 31) * C2 & MASK
        if whole:
            a = ((rotate(a, 27) + b) * 5 + 0x52DCE729) & MASK
        b ^= rotate(second * C2, 33) * C1 & MASK
        if whole:
            b = ((rotate(b, 31) + a) * 5 + 0x38495AB5) & MASK
    a, b = a ^ len(data), b ^ len(data)
    return (avalanche(a + b) + avalanche(a + 2 * b)) & MASK


def chain(state, *words):
    for word in words:
        if word is None:
            state, word = ~state, 0
        state = murmur(struct.pack("<Q", word & MASK), state)
    return state


def integer(number):
    return chain(0, number)


def string(text):
    return murmur(text.encode())


def is_bigint(number):
    return -(2**63) <= number < 2**63 and number == int(number)


def double(number):
    bits = struct.unpack("<Q", struct.pack("<d", number))[0]
    return integer(int(number)) if is_bigint(number) else chain(101, bits)


def numeric(text):
    if is_bigint(Decimal(text)):
        return integer(int(Decimal(text)))
    negative, decimals, exponent = Decimal(text).as_tuple()
    weight, shift = divmod(exponent, 4)
    rest = int("".join(map(str, decimals))) * 10**shift
    digits = b""
    while rest:
        rest, digit = divmod(rest, 10000)
        digits = struct.pack("<H", digit) + digits if digit or digits else b""
        weight += 1
    words = [int.from_bytes(digits[i : i + 8], "little") for i in range(0, len(digits), 8)]
    return chain(102, 2 * (weight - 1) + negative, *words)


def named(name, *parts):
    return chain(108, string(name), *parts)


CATALOG = named("pg_catalog")
INT4 = named("int4", CATALOG)
ONE_TO_TWO = chain(112, 1, integer(1), integer(2))
JSON_LIST = chain(117, 4, chain(114, 0), chain(114, 1), chain(114, 2), chain(115, numeric("1.5")))

SPECIFIED = {
    "(-2)::int2": integer(-2),
    "4294967295::oid": integer(2**32 - 1),
    "'1/2'::pg_lsn": integer(2**32 + 2),
    "'1.25'::money": integer(125),
    "0.5::real": double(0.5),
    "-'NaN'::float8": chain(101, 0x7FF8000000000000),
    "'NaN'::numeric": chain(101, 0x7FF8000000000000),
    "'-Infinity'::numeric": double(float("-inf")),
    "date '1999-12-31'": integer(-1),
    "date 'infinity'": integer(2**31 - 1),
    "timestamptz '2000-01-02 01:00+01'": integer(DAY),
    "timestamp '-infinity'": integer(-(2**63)),
    "time '12:00'": integer(DAY // 2),
    "timetz '12:00+01'": chain(104, DAY // 2, -3600),
    "'é and sixteen more'::char(30)": string("é and sixteen more"),
    "true": murmur(b"\1"),
    "'08:00:2b:01:02:03'::macaddr": murmur(bytes.fromhex("08002b010203")),
    "B'101'": chain(106, 3, murmur(b"\xa0")),
    "'1.2.3.4/8'::inet": chain(105, 8, murmur(b"\1\2\3\4")),
    "'[0:0][1:2]={{7,NULL}}'::int[]": chain(110, 2, 1, 0, 2, 1, integer(7), None),
    "ROW('a', NULL, 1)": chain(111, 3, string("a"), None, integer(1)),
    "'empty'::int4range": chain(112, 0),
    "'(,1]'::numrange": chain(112, 2, None, integer(1)),
    "'{[1,2)}'::int4multirange": chain(113, 1, ONE_TO_TWO),
    "'[false, true, null, 1.5]'::jsonb": JSON_LIST,
    """'{"a": "b", "c": []}'::jsonb""": chain(
        118,
        chain(chain(116, string("a")), chain(116, string("b")))
        + chain(chain(116, string("c")), chain(117, 0)),
    ),
    "'a:1,2B b'::tsvector": chain(
        119, chain(119, string("a"), 1, 2 + 2 * 16384) + chain(119, string("b"))
    ),
    "'!a <2> b | c & d'::tsquery": chain(
        107, 8, 3, 2, string("d"), string("c"), 4 + 512, string("b"), 1, string("a")
    ),
    "'(2,3)'::tid": integer(2 * 65536 + 3),
    "'abs(int)'::regprocedure": named("abs", CATALOG, INT4),
    "'-(NONE,int)'::regoperator": named("-", CATALOG, integer(0), INT4),
    "'=a*r/postgres'::aclitem": chain(120, integer(0), named("postgres"), 3, 1),
}


def assert_hashes(db, expected):
    array = ", ".join(f"hll_hash({value})::bigint" for value in expected)
    (hashes,) = db.execute(f"SELECT ARRAY[{array}]").fetchone()
    assert {value: hash & MASK for value, hash in zip(expected, hashes)} == expected


def test_each_rule(db):
    assert_hashes(db, SPECIFIED)


def test_random_numbers_and_intervals(db):
    generator = random.Random(4)
    expected = {}
    for _ in range(500):
        digits = "".join(generator.choices("0000123456789", k=generator.randint(1, 40)))
        exponent = generator.choice([0, generator.randint(-25, 25), generator.randint(-260, 260)])
        number = f"{generator.choice('+-')}{digits}e{exponent}"
        expected[f"'{number}'::numeric"] = numeric(number)
        expected[f"'{number}'::float8"] = double(float(number))

        months, days, seconds = (generator.randint(-(10**6), 10**6) for _ in range(3))
        length = (30 * months + days) * DAY + seconds * 10**6
        interval = f"make_interval(months => {months}, days => {days}, secs => {seconds})"
        expected[interval] = chain(103, *divmod(length, DAY))
    assert_hashes(db, expected)


def outcome(connection, query):
    try:
        return connection.execute(query).fetchall()
    except psycopg.Error as error:
        return error.sqlstate


@pytest.mark.parametrize("seed", [0, 4, 123456789, -1])
def test_seeded_hashes_match_postgresql_hll(db, reference_db, seed):
    functions = {"bool": "boolean", "int2": "smallint", "int4": "integer", "int8": "bigint"}
    functions.update(text="text", bytea="bytea")
    compared = 0
    for type_name, literals in SAMPLES.items():
        # postgresql-hll hashes a macaddr8's address, and OIDs differ between servers.
        if type_name == "macaddr8" or type_name.startswith("reg"):
            continue
        values = ", ".join(f"({sql.quote(literal)}::{type_name})" for literal in literals)
        for function in {"any", functions.get(type_name, "any")}:
            query = f"SELECT hll_hash_{function}(v, {seed})::text FROM (VALUES {values}) t(v)"
            expected = outcome(reference_db, query)
            assert outcome(db, query) == expected, type_name
            compared += isinstance(expected, list)
    assert compared > 50
