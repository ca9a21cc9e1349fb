"""An encoder that follows docs/format.md, and nothing else, must give the server's bytes."""

import random
from itertools import chain

import pytest

MASK = 2**64 - 1


def trailing_zeros(x):
    return (x & -x).bit_length() - 1


def field(value, width):
    return "".join(str(value >> i & 1) for i in range(width))


def unary(number):
    return "0" * number + "1"


def to_bytes(bits):
    return int(bits[::-1], 2).to_bytes((len(bits) + 7) // 8, "little")


def rice(numbers, range_bits):
    """The remainders and the quotients of a list."""
    width = range_bits - len(numbers).bit_length()
    gaps = [x - before - 1 for before, x in zip([-1, *numbers], numbers, strict=False)]
    return "".join(field(g, width) for g in gaps), "".join(unary(g >> width) for g in gaps)


def tokens_of(hashes):
    return sorted({(h % 2**26, trailing_zeros(h >> 26) if h >> 26 else 38) for h in hashes})


def tokens_body(tokens):
    width = len(tokens).bit_length() - 1
    remainders, quotients = rice([j + column for j, (column, _) in enumerate(tokens)], 26)
    depths = "".join(unary(depth) for _, depth in tokens)
    return to_bytes(unary(width) + field(len(tokens), width) + remainders + quotients + depths)


def planes_body(hashes, p):
    m = 2**p
    planes = [set() for _ in range(66)]
    for h in hashes:
        if h >> p:
            planes[1 + trailing_zeros(h >> p)].add(h % m)
    full = next(level for level in range(65) if len(planes[level + 1]) < m)
    top = max((level for level, plane in enumerate(planes) if plane), default=0)
    stored = planes[full + 1 : top + 1]

    remainders, quotients, raw = "", "", b""
    for plane in reversed(stored):
        minority = set(range(m)) - plane if len(plane) > m / 2 else plane
        if len(minority) >= 3 * m / 16:
            raw += to_bytes("".join("01"[column in plane] for column in range(m)))
        else:
            its_remainders, its_quotients = rice(sorted(minority), p)
            remainders += its_remainders
            quotients += its_quotients
    counts = "".join(field(len(plane), p + 1) for plane in stored)
    return to_bytes(field(full, 8) + field(top - full, 8) + counts + remainders + quotients) + raw


def token_limit(p):
    return min(5 * 2**p // 64, 16383)


def encode(hashes, p):
    tokens = tokens_of(hashes)
    if not tokens:
        return bytes([0x21, 1, p])
    if len(tokens) <= token_limit(p):
        return bytes([0x22, 1, p]) + tokens_body(tokens)
    return bytes([0x25, 1, p]) + planes_body(hashes, p)


def sets_for(p):
    rng = random.Random(p)
    limit = token_limit(p)
    for count in (0, 1, 2, limit, limit + 2, min(3 * 2**p, 30_000), min(100 * 2**p, 40_000)):
        yield [rng.getrandbits(64) for _ in range(count)]
    for count in (limit, limit + 1):
        yield list(range(count))
        yield [
            1 << rng.randrange(26, 65) & MASK | rng.randrange(-count, count) % 2**26
            for _ in range(count)
        ]


@pytest.mark.parametrize("p", [4, 5, 6, 8, 10, 11, 13, 16, 20])
def test_the_page_gives_the_servers_bytes(db, p):
    for hashes in sets_for(p):
        signed = [h - 2**64 if h >> 63 else h for h in hashes]
        (stored,) = db.execute(
            "SELECT hll_agg(x::hll_hashval, %s)::bytea FROM unnest(%b::bigint[]) AS x",
            [p, [*signed, None]],
        ).fetchone()
        assert stored == encode(hashes, p)


def splitmix64(count):
    for i in range(1, count + 1):
        word = i * 0x9E3779B97F4A7C15 & MASK
        word = (word ^ word >> 30) * 0xBF58476D1CE4E5B9 & MASK
        word = (word ^ word >> 27) * 0x94D049BB133111EB & MASK
        yield word ^ word >> 31


def digest(bodies):
    total = 0
    for byte in chain.from_iterable(bodies):
        total = (total ^ byte) * 0x100000001B3 & MASK
    return total


def test_the_page_gives_the_unit_tests_golden_digests():
    hashes = list(splitmix64(20_000))
    prefixes = (hashes[: 2**bits - 1] for bits in range(1, 15))
    assert digest(tokens_body(tokens_of(prefix)) for prefix in prefixes) == 0x05AD078DD2E4EF70
    assert digest(planes_body(hashes, p) for p in range(4, 21)) == 0x374A8EC81B6DA84E
