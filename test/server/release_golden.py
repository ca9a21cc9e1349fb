"""Records what a release writes and answers, in golden/release-VERSION.json.

`make freeze` runs this once, at a release. The file holds its own queries, so later
changes to the lists here do not touch what an earlier release is tested with.
"""

import base64
import json
import struct
import zlib
from pathlib import Path

import hash_samples
from index_support import checked, value
from samples import FOREIGN_WRITERS, IMPORTED

from scripts.cluster import Prefix, Server

GOLDEN = Path(__file__).parent / "golden"

# An aggregate of i, and the numbers of values that reach each of its representations.
BUILDS = [
    ("hll_add_agg(hll_hash_integer(i))", [0, 5, 300, 5000]),
    ("hll_add_agg(hll_hash_text(i::text), 6, 8, 4, 0)", [4, 5]),
    ("hll_add_agg(hll_hash(i), 4, 3, 0, 1)", [2, 1000]),
    ("hll_add_agg(hll_hash(i), 24, 6, 0, 1)", [20]),
    ("hll_agg(i)", [0, 1, 160, 161, 1000, 100000]),
    ("hll_agg(i, 4)", [1, 50000]),
    ("hll_agg(i::text, 20)", [30]),
    ("hll_agg_for('redis', i)", [0, 100, 20000]),
    *((f"hll_agg_for('{name}', i, 10)", [0, 5, 5000]) for name in IMPORTED if name != "redis"),
    ("hll_agg_for('theta', i)", [0, 1, 100]),
    ("hll_agg_for('theta', i::text, 6)", [64, 65, 100000]),
    ("hll_agg_for('theta', i, 22)", [20]),
    ("hll_difference(hll_agg_for('theta', i, 4), hll_agg_for('theta', i, 4))", [1000]),
]

# What a stored sketch holds, its hash in an index, and how it is written again. Here and below an
# estimate is cast to real, since its last bits depend on libm.
READING = """
    SELECT hll_format(s), hll_info(s) ->> 'representation', (#s)::real::text,
           hll_index_hash(s), md5(hll_union_agg(s)::bytea), md5(s::hll(4, 3)::bytea)
    FROM stored GROUP BY id, s ORDER BY id"""

# For each further type: its builds, and what a stored value holds.
COMPANIONS = {
    "hll_freq": (
        [
            ("hll_freq_agg(i % 3)", [0, 1, 100]),
            ("hll_freq_agg(i, 6)", [16, 17]),
            ("hll_freq_agg('é' || 3000 / i, 7, i * 1000000000::bigint)", [3000]),
            ("hll_freq_agg(ROW(i, date '2025-01-01', repeat('€', 300 * i)), 18)", [2]),
        ],
        """SELECT hll_freq_info(s)::text, hll_freq_bounds(s, 1)::text,
                  hll_freq_bounds(s, 'é2'::text)::text, hll_freq_count(s, -1), md5((s + s)::bytea),
                  (SELECT md5(array_agg(t)::text) FROM hll_freq_top(s, 99) t),
                  hll_freq_index_hash(s)
           FROM stored ORDER BY id""",
    ),
    "hll_bloom": (
        [
            ("hll_bloom_agg(i, 1000)", [0, 1, 160, 161, 1000]),
            ("hll_bloom_agg(i, 200, 1e-4)", [5, 200]),
            ("hll_bloom_agg(i, 200, 1e-9)", [5, 200]),
            ("hll_bloom_agg(i, 1, 0.1)", [5000]),
            ("hll_bloom_agg(i::text, 100000000)", [3]),
        ],
        """SELECT hll_bloom_info(s)::text, md5(hll_bloom_insert_all(s, ARRAY[-1, -2])::bytea),
                  (SELECT sum(i) FROM generate_series(1, 3000) i WHERE hll_bloom_contains(s, i)),
                  hll_bloom_index_hash(s)
           FROM stored ORDER BY id""",
    ),
}

TABLES = """
    CREATE TABLE events AS SELECT i % 5 AS day, i % 7001 AS id FROM generate_series(1, 20000) i;
    CREATE TABLE daily (day int, classic hll(11), bitmap hll(11),
                        n float8 GENERATED ALWAYS AS (#bitmap) STORED);
    CREATE UNIQUE INDEX by_sketch ON daily (classic);
    CREATE INDEX by_count ON daily (hll_count(classic || classic));
    INSERT INTO daily
        SELECT day, hll_add_agg(hll_hash_integer(id)), hll_agg(id) FROM events GROUP BY day;
    CREATE TABLE others AS
        SELECT day, hll_agg_for('theta', id, 8) AS theta, hll_bloom_agg(id, 8000) AS bloom,
               hll_freq_agg(7001 / (id + 1), 7 ORDER BY id) AS freq
        FROM events GROUP BY day;
    CREATE VIEW total AS SELECT hll_union_agg(classic) AS classic, hll_merge_agg(bitmap) AS bitmap
        FROM daily;
    ANALYZE"""

AGGREGATES = [
    *(f"hll_add_agg(hll_hash(id){', 10, 6, 8, 1'[:end]})" for end in (0, 4, 7, 10, 13)),
    *("hll_agg(id)", "hll_agg(id, 12)", "approx_count_distinct(id)"),
    *("approx_count_distinct(id, 8)", "hll_agg_for('trino', id)", "hll_agg_for('redis', id, 14)"),
    *("approx_count_distinct(id, 0.05)", "hll_union_agg(id, 9)", "hll_union_agg('theta', id, 9)"),
    *("hll_agg_for('theta', id)", "hll_bloom_agg(id, 5000)", "hll_bloom_agg(id, 5000, 1e-6)"),
    # These keep all their values. A frequency sketch that does not depends on the plan.
    *("hll_freq_agg(id % 99)", "hll_freq_agg(id % 9, 6)", "hll_freq_agg(id % 9, 6, id)"),
]
OF_SKETCHES = [
    *("hll_union_agg(classic)", "hll_merge_agg(bitmap)", "bit_or(bitmap)", "hll_union_agg(theta)"),
    *("hll_intersection_agg(theta)", "hll_bloom_union_agg(bloom)"),
]
SCALARS = """
    classic || hll_hash_text('x'); hll_hash_bigint(1) || classic; classic || NULL::hll
    hll_add_all(classic, ARRAY[hll_hash_boolean(true), hll_hash_smallint(1::int2, 77)])
    hll_add(hll_empty(), hll_hash_bytea('\\x01')); hll_empty(9, 4, 2, 0); hll_hash_any(1.5)
    hll_hash_uuid(md5('')::uuid); hll_insert(bitmap, -1); hll_insert_all(bitmap, ARRAY[-2, -3])
    hll_may_contain(bitmap, hll_hash(5)); hll_may_contain(classic, hll_hash_integer(5))
    hll_merge(bitmap, bitmap::hll(9)); hll_to_classic(bitmap); hll_count(bitmap); n::real
    hll_bounds(bitmap); hll_estimate(classic, 'classic')::real; hll_log2m_for_error(0.01)
    hll_overlap(bitmap, hll_insert(bitmap, -1)); hll_intersection_count(bitmap, bitmap)
    hll_difference_count(bitmap, NULL); hll_jaccard(classic, classic); hll_print(classic)
    hll_expthresh(classic); hll_log2m(bitmap); hll_regwidth(classic); hll_sparseon(classic)
    hll_type(bitmap); hll_schema_version(bitmap); hll_is_valid(bitmap::bytea); classic < bitmap
    classic::bytea::hll = classic; hll_private_count(bitmap, 1) >= 0; (#classic)::real
    hll_may_contain(bitmap, 5); hll_may_contain(theta, 5); hll_insert(theta, -1); hll_info(theta)
    hll_bounds(theta); hll_overlap(theta, theta::hll(5)); hll_export(theta); hll_print(theta)
    hll_intersection(theta, theta::hll(5)); hll_intersection(theta, theta, theta::hll(6))
    hll_difference(theta, theta::hll(5)); hll_remove(theta, 5); hll_merge(theta, theta::hll(5))
    hll_remove_all(theta, ARRAY(SELECT generate_series(1, 3000)))
    hll_bloom_empty(100); hll_bloom_empty(100, 1e-4); hll_bloom_insert(bloom, -1); bloom || bloom
    hll_bloom_contains(bloom, 5); hll_bloom_info(bloom); bloom::bytea::hll_bloom = bloom
    hll_freq_insert(NULL, day); hll_freq_insert(freq, 1, 5); hll_freq_union(freq, freq)
    hll_freq_count(freq, 1); hll_freq_top(freq, 3); freq::bytea::hll_freq = freq"""

# Theta's own hashes of these, and of a type that it leaves to hll_hash.
THETA_VALUES = """
    1::int2; 1::int8; 1.5::float4; '-0'::float8; 'NaN'::float8; 'é'::text; ''::text; 'a'::name
    '\\x01'::bytea; md5('')::uuid; 1.5; date '2025-01-01'"""


def items_of(text):
    return [item.strip() for line in text.strip().splitlines() for item in line.split(";")]


ROLLUP = "daily JOIN others USING (day)"
FRAME = "OVER (ORDER BY {} ROWS 2 PRECEDING)"
QUERIES = [
    *(f"SELECT {call} FROM events GROUP BY day ORDER BY day" for call in AGGREGATES),
    *(f"SELECT {call} {FRAME.format('id, day')} FROM events WHERE id < 9" for call in AGGREGATES),
    *(f"SELECT {call} {FRAME.format('day')} FROM {ROLLUP}" for call in OF_SKETCHES),
    f"""SELECT hll_freq_info(hll_freq_union_agg(freq) {FRAME.format('day')}) -> 'total'
        FROM others""",
    *(f"SELECT {call} FROM {ROLLUP} ORDER BY day" for call in items_of(SCALARS)),
    *(f"SELECT hll_agg_for('theta', {item})" for item in items_of(THETA_VALUES)),
    "SELECT day FROM daily ORDER BY classic",
    "SELECT hll_import(hll_export(hll_agg_for('redis', id)), 'redis') FROM events",
    "TABLE total",
]

# A sketch index with every kind of column and of summary. VACUUM needs a statement to itself.
INDEXED = [
    """CREATE TABLE visits (at timestamptz, kind text, id int, items int, cost numeric)
           WITH (fillfactor = 12, autovacuum_enabled = off);
       INSERT INTO visits
           SELECT timestamptz '2025-01-01 00:00+00' + i * interval '2 min',
                  (ARRAY['view', 'click', NULL])[1 + i % 3], nullif(i % 41, 0), i % 7,
                  CASE WHEN i = 5 THEN 1e40 ELSE i * 0.25 END
           FROM generate_series(1, 1500) i""",
    "VACUUM ANALYZE visits",
    """CREATE INDEX sketches ON visits USING hll
           (at hll_time (bucket = 'day'), upper(kind), id hll_distinct (log2m = 8),
            hll_hash(id) hll_classic, items hll_measure, cost hll_measure)
           WITH (pages_per_range = 8) WHERE items < 6""",
]
INDEXED_QUERIES = [
    f"""SELECT {key}, hll_agg(id, 8), hll_add_agg(hll_hash(id)), count(*), count(id), sum(items),
               sum(cost), min(cost), max(items), min(at), max(at)
        FROM visits WHERE items < 6 GROUP BY 1"""
    for key in ("upper(kind)", "date_trunc('day', at, 'UTC')")
]


def answer(db, query):
    """A digest of a query's rows."""
    return db.execute(f"SELECT md5(array_agg(q)::text) FROM ({query}) q").fetchone()[0]


def hashes(db, type_name, values):
    query = f"SELECT hll_hash(%s::{type_name})"
    return {text: value(db, query, text) for text in values}


def read(db, type_name, sketches, query):
    """The rows of a query over the table stored (id, s), which holds these sketches."""
    db.execute("DROP TABLE IF EXISTS stored")
    db.execute(
        f"""CREATE TABLE stored AS
            SELECT * FROM unnest(%s::{type_name}[]) WITH ORDINALITY t (s, id)""",
        [sketches],
    )
    return [list(row) for row in db.execute(query)]


def record_type(db, type_name, builds, reading, literals=()):
    queries = [
        f"SELECT {aggregate} FROM (SELECT nullif(generate_series(0, {count}), 0)) t (i)"
        for aggregate, counts in builds
        for count in counts
    ] + [f"SELECT '{literal}'::{type_name}" for literal in literals]
    sketches = {query: value(db, query) for query in queries}
    readings = read(db, type_name, list(sketches.values()), reading)
    return {"sketches": sketches, "reading": reading, "readings": readings}


def build_index(server, db, statements):
    """Returns the path of its file."""
    for statement in [*statements, "CHECKPOINT"]:
        db.execute(statement)
    return server.data / value(db, "SELECT pg_relation_filepath('sketches')")


def record_index(server, db):
    file = bytearray(build_index(server, db, INDEXED).read_bytes())

    # A slot's state is at byte 40 of its 176. The directory is block 1.
    states = [struct.unpack_from("I", file, 8192 + 24 + 176 * slot + 40) for slot in (0, 32, 33)]
    assert states == [(2,)] * 3, "a range, its group and the totals must each have a summary"

    # A page's LSN means nothing to another server.
    for page in range(0, len(file), 8192):
        file[page : page + 8] = bytes(8)
    return {
        "statements": INDEXED,
        "file": base64.b64encode(zlib.compress(file, 9)).decode(),
        "pages_summarised": {query: checked(db, query) for query in INDEXED_QUERIES},
    }


def record(server, db):
    samples = {
        type_name: [text for text in values if len(text) < 100]
        for type_name, values in hash_samples.SAMPLES.items()
    }
    db.execute(f"{TABLES}; {hash_samples.SETUP}")
    return {
        **record_type(db, "hll", BUILDS, READING, FOREIGN_WRITERS),
        "companions": {name: record_type(db, name, *parts) for name, parts in COMPANIONS.items()},
        "index": record_index(server, db),
        "tables": TABLES,
        "answers": {query: answer(db, query) for query in QUERIES},
        "types": hash_samples.SETUP,
        "hashes": {
            type_name: hashes(db, type_name, values) for type_name, values in samples.items()
        },
    }


def write(prefix):
    with Server(prefix) as server, server.create_database("golden") as db:
        (version,) = db.execute(
            "SELECT extversion FROM pg_extension WHERE extname = 'hll'"
        ).fetchone()
        recorded = json.dumps(record(server, db), indent=1, ensure_ascii=False)
    with open(GOLDEN / f"release-{version}.json", "x") as file:
        print(recorded, file=file)


if __name__ == "__main__":
    with Prefix() as prefix:
        prefix.install_ours()
        write(prefix)
