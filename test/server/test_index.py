"""Which queries the sketch index serves, and that their results are those of a stock plan."""

import random

import psycopg
import pytest
from conftest import fresh_database
from index_support import (
    DAILY,
    GROUP,
    RANGE,
    ROWS,
    checked,
    covered,
    create_events,
    create_index,
    create_table,
    leaves,
    new_rows,
    pages_of,
    summarised,
    vacuum,
    value,
    wait_until,
)
from scan_support import PARALLEL, plan

from scripts.cluster import Server

SKETCH = "hll_agg(user_id)"


@pytest.fixture(scope="module")
def server(prefix):
    with Server(prefix, {"autovacuum": "off", "jit": "off"}) as server:
        yield server
        assert "terminated by signal" not in server.log.read_text(errors="replace")


@pytest.fixture(scope="module")
def shared_events(server):
    with fresh_database(server) as db:
        create_events(db)
        db.execute(f"INSERT INTO events {new_rows(ROWS + 1, ROWS + 500)}")
        db.execute(
            """CREATE TABLE kinds (name text PRIMARY KEY, weight int, label text);
               INSERT INTO kinds
               VALUES ('view', 1, 'seen'), ('click', 5, 'used'), ('buy', 5, 'paid');
               CREATE TABLE days AS SELECT date '2025-01-01' + n AS day, n % 2 AS odd
                                    FROM generate_series(0, 8) n;
               ANALYZE"""
        )
        yield db


@pytest.fixture
def events(shared_events):
    """For tests that only read. The newest rows await a vacuum."""
    yield shared_events
    shared_events.execute("RESET ALL")


SERVED = [
    DAILY,
    f"SELECT {SKETCH} FROM events",
    "SELECT approx_count_distinct(user_id), approx_count_distinct(user_id, 7) FROM events",
    "SELECT hll_agg(user_id, 13), hll_agg(user_id, 4), hll_agg(hll_hash(user_id)) FROM events",
    "SELECT count(*) FROM events",
    "SELECT kind, count(1), count(kind), count(at), avg(amount) FROM events GROUP BY 1",
    f"SELECT at::date, count(DISTINCT kind), {SKETCH} FROM events GROUP BY 1",
    "SELECT min(kind), max(kind), min(at), max(at), count(amount) FROM events",
    f"SELECT upper(kind), {SKETCH} FROM events WHERE kind LIKE '%i%' OR kind IS NULL GROUP BY 1",
    f"SELECT {SKETCH}, count(*) FROM events WHERE kind = 'none'",
    f"SELECT {SKETCH} FROM events WHERE at >= '2025-01-03' AND at < '2025-01-05'",
    f"SELECT {SKETCH} FROM events WHERE at >= date '2025-01-03' AND at < now()",
    f"SELECT {SKETCH} FROM events WHERE at::date IN ('2025-01-03', '2025-01-09')",
    f"SELECT {SKETCH} FROM events WHERE at IS NOT NULL AND (kind = 'view' OR at < '2025-01-04')",
    f"SELECT {SKETCH} FROM events WHERE at > (SELECT timestamptz '2025-01-02 23:59:59.999999')",
    f"SELECT {SKETCH} FROM events WHERE at > (SELECT NULL::timestamptz)",
    f"SELECT {SKETCH} FROM events WHERE kind NOT IN (SELECT name FROM kinds WHERE weight = 5)",
    f"SELECT {SKETCH} FROM events WHERE at::date NOT IN (SELECT day FROM days WHERE odd = 1)",
    f"SELECT date_trunc('week', at), {SKETCH} FROM events GROUP BY 1 HAVING count(*) > 10",
    f"SELECT to_char(date_trunc('day', at), 'Dy'), {SKETCH} FROM events GROUP BY 1",
    f"SELECT extract(dow FROM at), {SKETCH} FROM events GROUP BY 1",
    f"SELECT date_bin('2 days', at, '2020-01-01'), {SKETCH} FROM events GROUP BY 1",
    f"SELECT (at AT TIME ZONE 'UTC')::date, {SKETCH} FROM events GROUP BY 1",
    f"""SELECT {SKETCH} FILTER (WHERE kind = 'view'), count(*) FILTER (WHERE at < '2025-01-05'),
               sum(amount) FILTER (WHERE kind = 'none') FROM events""",
    f"SELECT at::date, kind, {SKETCH}, count(*) FROM events GROUP BY ROLLUP (1, 2)",
    f"SELECT kind, grouping(kind), {SKETCH} FROM events GROUP BY CUBE (kind, at::date)",
    f"SELECT weight, {SKETCH}, sum(amount) FROM events JOIN kinds ON name = kind GROUP BY 1",
    f"SELECT name, label, {SKETCH} FROM events LEFT JOIN kinds ON name = kind GROUP BY name",
    f"SELECT name, {SKETCH}, count(*) FROM kinds LEFT JOIN events ON name = kind GROUP BY 1",
    f"SELECT odd, {SKETCH}, count(*) FROM events JOIN days ON day = at::date GROUP BY 1",
    f"SELECT {SKETCH}, count(*) FROM events JOIN kinds ON weight = length(kind)",
    f"SELECT {SKETCH} FROM events WHERE kind IN (SELECT name FROM kinds WHERE weight = 1)",
]


@pytest.mark.parametrize("query", SERVED)
@pytest.mark.parametrize("is_parallel", [False, True])
def test_served(events, query, is_parallel):
    if is_parallel:
        events.execute(PARALLEL)
    assert checked(events, query) == covered(events) > 2 * GROUP


@pytest.mark.parametrize(
    "query",
    [
        f"SELECT {SKETCH} FROM events WHERE id > 5",
        f"SELECT {SKETCH} FROM events WHERE amount > 5",
        f"SELECT at, {SKETCH} FROM events GROUP BY 1",
        f"SELECT note, {SKETCH} FROM events GROUP BY 1",
        f"SELECT {SKETCH} FILTER (WHERE user_id > 5) FROM events",
        f"SELECT {SKETCH} FILTER (WHERE random() < 2) FROM events",
        f"SELECT {SKETCH} FROM events WHERE at::text LIKE '%:30+00'",
        f"SELECT {SKETCH} FROM events WHERE at NOT IN (SELECT day::timestamptz FROM days)",
        "SELECT count(*) FILTER (WHERE (at, kind) IN (SELECT now(), name FROM kinds)) FROM events",
        f"SELECT {SKETCH} FROM events JOIN days ON odd = id",
        f"SELECT {SKETCH}, sum(weight) FROM events JOIN kinds ON name = kind",
        f"SELECT {SKETCH} FROM events TABLESAMPLE SYSTEM (50) REPEATABLE (1)",
        "SELECT hll_agg(user_id, 14) FROM events",
        "SELECT hll_agg(user_id + 1) FROM events",
        "SELECT hll_agg(amount) FROM events",
        "SELECT hll_agg(hll_hash_bigint(user_id)) FROM events",
        "SELECT hll_add_agg(hll_hash(user_id)) FROM events",
        "SELECT hll_agg_for('datasketches', user_id) FROM events",
        "SELECT hll_bloom_agg(user_id, 1000) FROM events",
        "SELECT sum(user_id), count(*) FROM events",
        "SELECT max(user_id), count(*) FROM events",
        "SELECT count(DISTINCT user_id) FROM events",
        f"SELECT count(DISTINCT user_id), {SKETCH} FROM events",
        f"SELECT count(DISTINCT at), {SKETCH} FROM events",
        f"SELECT sum(DISTINCT amount), {SKETCH} FROM events",
        "SELECT count(NULL::int), stddev(amount) FROM events",
    ],
)
def test_not_served(events, query):
    assert not leaves(events, query)


def test_bound_in_a_branch_that_no_row_takes(events):
    query = "SELECT count(*) FROM events WHERE CASE WHEN kind = 'none' THEN at > {} ELSE true END"
    assert checked(events, query.format("now() - interval '1 day'")) == covered(events)
    for bound in ("(SELECT day FROM days)", "current_user::text::timestamptz"):
        assert checked(events, query.format(bound)) == 0


def test_other_queries_without_a_sketch_keep_their_stock_plan(events):
    assert "Hll" not in plan(events, "SELECT note, count(*) FROM events GROUP BY 1")
    events.execute("SET hll.enable_sketch_index = off")
    assert "Hll" not in plan(events, "SELECT count(*) FROM events")
    assert not leaves(events, DAILY)


def test_first_query_of_a_session_needs_no_sketch(server, events):
    with server.connect(events.info.dbname) as fresh:
        assert summarised(leaves(fresh, "SELECT count(*) FROM events")) == covered(events)


def test_rewritten_count_distinct(events):
    events.execute("SET hll.count_distinct_error = 0.02")
    query = "SELECT at::date, count(DISTINCT user_id) FROM events GROUP BY 1"
    assert checked(events, query) == covered(events)


def test_explain_accounts_for_every_page_once(events):
    for settings in ("", PARALLEL):
        events.execute(settings)
        [leaf] = leaves(events, "SELECT count(*) FROM events WHERE at < '2025-01-06 12:00'")
        assert leaf["Index Name"] == "sketches"
        assert leaf["Parallel Aware"] == (settings == PARALLEL)
        assert leaf["Pages Summarised"] + leaf["Pages Read"] == pages_of(events)
    assert "Pages Read" not in leaves(events, DAILY, "COSTS off")[0]


def test_groups_leave_few_entries(events):
    [leaf] = leaves(events, DAILY)
    assert leaf["Entries"] == value(events, "SELECT entries FROM hll_index_status('sketches')")
    assert leaf["Entries"] < covered(events) / RANGE


def test_query_that_reads_no_dimension_takes_the_totals(events):
    [by_kind] = leaves(events, DAILY)
    [by_day] = leaves(events, f"SELECT at::date, {SKETCH} FROM events GROUP BY 1")
    assert by_day["Entries"] < by_kind["Entries"] / 2


def test_summaries_outside_the_bounds_are_not_read(events):
    [leaf] = leaves(events, f"SELECT {SKETCH} FROM events WHERE at < '2024-01-01'")
    assert (leaf["Pages Summarised"], leaf["Entries"]) == (covered(events), 0)


def test_bound_inside_a_bucket_costs_one_range(events):
    query = f"SELECT {SKETCH}, count(*) FROM events WHERE at > '2025-01-03 12:34'"
    assert checked(events, query) == covered(events) - RANGE


def test_borders_inside_buckets_cost_their_ranges(events):
    events.execute("SET TimeZone = 'America/New_York'")
    assert checked(events) == covered(events) - 11 * RANGE


def test_equal_results_at_both_ends_decide_nothing(db):
    create_events(db, "at hll_time (bucket = month), user_id hll_distinct")
    db.execute("ALTER INDEX sketches SET (pages_per_range = 1024); REINDEX INDEX sketches")
    db.execute("SET enable_seqscan = off")
    # The table runs from a Wednesday to a Saturday.
    query = f"SELECT {SKETCH} FROM events WHERE extract(dow FROM at) <> 0"
    assert len(leaves(db, query)) == 1 and checked(db, query) == 0


@pytest.mark.parametrize("bucket", ["minute", "hour", "day", "week", "month"])
@pytest.mark.parametrize("zone", ["UTC", "america/sao_paulo", "Asia/Kathmandu"])
def test_buckets_follow_their_zone(db, bucket, zone):
    # Sao Paulo's clocks went forward at midnight on 4 November 2018.
    db.execute(
        f"""SET TimeZone = '{zone}';
            CREATE TABLE events AS
            SELECT timestamptz '2018-11-04 03:00+00' + (id / 500 - 50) * interval '1 {bucket}' / 7
                   AS at, id AS user_id
            FROM generate_series(1, 50000) id"""
    )
    vacuum(db, "ANALYZE")
    db.execute(
        f"""CREATE INDEX sketches ON events USING hll
            (at hll_time (bucket = {bucket.upper()}, zone = '{zone}'), user_id hll_distinct)"""
    )
    query = f"SELECT date_trunc('{bucket}', at), {SKETCH} FROM events GROUP BY 1"
    assert checked(db, query) == pages_of(db) - 1


@pytest.mark.parametrize("type", ["timestamp", "timestamptz"])
def test_missing_and_extreme_times(db, type):
    db.execute(
        f"""CREATE TABLE events AS
            SELECT (ARRAY[NULL, 'infinity', '-infinity', '4000-01-01 BC', '294276-12-30',
                          '1969-12-31 23:30', '2025-01-01']::{type}[])[1 + id % 7] AS at,
                   id AS user_id
            FROM generate_series(1, 20000) id"""
    )
    vacuum(db, "ANALYZE")
    db.execute("CREATE INDEX sketches ON events USING hll (at, user_id hll_distinct)")
    for query in (
        f"SELECT date_trunc('hour', at), {SKETCH}, min(at), count(at) FROM events GROUP BY 1",
        f"SELECT {SKETCH} FROM events WHERE at IS NULL",
        f"SELECT {SKETCH} FROM events WHERE at > '2000-01-01'",
    ):
        assert checked(db, query) == pages_of(db) - 1


DIMENSIONS = {
    "boolean": "id % 2 = 0",
    "smallint": "id % 3 - 1",
    "bigint": "(id % 3 - 1) * 9000000000000000000",
    "date": "date '1999-12-31' + id % 3",
    "time": "time '00:00' + id % 3 * interval '1 hour'",
    "uuid": "md5((id % 3)::text)",
    "bytea": "repeat('\\000', id % 10)",
    "text": "repeat('ab', id % 6)",
    "varchar(9000)": "repeat('long', 2000) || id % 3",
    "char(4)": "repeat('a', id % 3)",
    "name": "'name' || id % 3",
}


@pytest.mark.parametrize("type", DIMENSIONS)
def test_types_as_dimensions_and_counted(db, type):
    db.execute(
        f"""CREATE DOMAIN own AS {type};
            CREATE TABLE events AS
            SELECT id, (CASE WHEN id % 11 > 0 THEN {DIMENSIONS[type]} END)::{type}::own AS x
            FROM generate_series(1, 5000) id"""
    )
    vacuum(db, "ANALYZE")
    db.execute("CREATE INDEX sketches ON events USING hll (x, id hll_distinct, x hll_distinct)")
    query = "SELECT x, hll_agg(id), hll_agg(x), count(x) FROM events GROUP BY 1"
    assert checked(db, query) == covered(db) >= pages_of(db) - 1


MEASURES = {
    "smallint": "id % 30000 - 20000",
    "bigint": "9223372036854775807 * (id % 5 / 2 - 1)",
    "numeric(12, 2)": "(id * 7919 % 100003 - 50000) / 100.0",
    "numeric": """CASE id % 9 WHEN 0 THEN id WHEN 1 THEN -id / 7.0 WHEN 2 THEN id * 1e30
                  WHEN 3 THEN 1e-40 WHEN 4 THEN -9.9e35 - id WHEN 5 THEN id * 1e300
                  WHEN 6 THEN 0.5 ELSE 1e18 END""",
    "decimal": """CASE WHEN id < 50 THEN (ARRAY['NaN', 'Infinity', '-Infinity'])[id % 5]::numeric
                  ELSE id END""",
}


@pytest.mark.parametrize("type", MEASURES)
def test_measures(db, type):
    db.execute(
        f"""CREATE TABLE events AS
            SELECT id % 6 AS kind, (CASE WHEN id % 6 > 0 THEN {MEASURES[type]} END)::{type} AS x
            FROM generate_series(1, 40000) id"""
    )
    vacuum(db, "ANALYZE")
    create_index(db, "kind, x hll_measure")
    totals = "count(x), sum(x), avg(x), min(x), max(x)"
    for query in (f"SELECT kind, {totals} FROM events GROUP BY 1", f"SELECT {totals} FROM events"):
        assert checked(db, query) == covered(db) >= pages_of(db) - 2


def test_sum_that_would_overflow_is_left_to_the_query(db):
    db.execute(
        """CREATE TABLE events AS SELECT CASE WHEN id < 3 THEN 9e131071 ELSE id END AS x
           FROM generate_series(1, 5000) id"""
    )
    vacuum(db, "ANALYZE")
    create_index(db, "x hll_measure")
    assert checked(db, "SELECT count(x), min(x) FROM events") == pages_of(db) - 2


@pytest.mark.parametrize("parameters", [(11, 5, -1, 1), (14, 6, 0, 0), (4, 3, 256, 1)])
def test_classic_sketches_need_their_own_parameters(db, parameters):
    options = "log2m = {}, regwidth = {}, expthresh = {}, sparseon = {}".format(*parameters)
    full = create_events(db, f"kind, hll_hash_bigint(user_id) hll_classic ({options})")
    query = "SELECT kind, hll_add_agg(hll_hash_bigint(user_id){}) FROM events GROUP BY 1"
    assert checked(db, query.format(", {}, {}, {}, {}".format(*parameters))) == full
    assert not leaves(db, query.format(", 10"))
    assert not leaves(db, query.replace("(user_id)", "(user_id, 1)").format(""))
    db.execute("SELECT hll_set_defaults(%s::int, %s::int, %s, %s::int)", parameters)
    db.execute(f"PREPARE classic AS {query.format('')}")
    assert summarised(leaves(db, "EXECUTE classic")) == checked(db, query.format("")) == full
    db.execute("SET hll.default_regwidth = 4")
    assert summarised(leaves(db, "EXECUTE classic")) == 0


def test_expressions(db):
    time = "to_timestamp(id * 30)"
    full = create_events(
        db,
        f"""{time} hll_time (bucket = day), (id % 2), upper(kind || note),
            (user_id / 2) hll_distinct, (amount * 0.01) hll_measure""",
    )
    since = f"{time} >= '1970-01-03'"
    aggregates = f"hll_agg(user_id / 2), sum(amount * 0.01), min(id % 2), max({time})"
    for query in (
        f"SELECT {time}::date, id % 2 + 1, {aggregates} FROM events GROUP BY 1, 2",
        f"SELECT {aggregates} FROM events WHERE upper(kind || note) > 'D' AND {since}",
    ):
        assert checked(db, query) == full
    for key in ("kind", "id % 4", "lower(kind || note)"):
        assert not leaves(db, f"SELECT {key}, {aggregates} FROM events GROUP BY 1")


def test_partial_index(db):
    full = create_events(db, where="id > 5000 AND amount < 500")
    query = f"SELECT kind, {SKETCH} FROM events WHERE {{}} GROUP BY 1"
    assert checked(db, query.format("id > 5000 AND amount < 500 AND id > 7")) == full
    for condition in ("id > 5000", "id > 6000 AND amount < 500"):
        assert not leaves(db, query.format(condition))


def test_added_and_dropped_columns(db):
    create_table(db)
    db.execute(f"INSERT INTO events {new_rows(1, ROWS)}")
    db.execute("ALTER TABLE events DROP id, ADD plan text DEFAULT 'free', ADD seats int DEFAULT -1")
    db.execute("INSERT INTO events (user_id, plan, seats) SELECT user_id, 'paid', 3 FROM events")
    vacuum(db, "ANALYZE")
    create_index(db, "plan, user_id hll_distinct, seats hll_measure")
    query = f"SELECT plan, {SKETCH}, sum(seats) FROM events GROUP BY 1"
    assert checked(db, query) == covered(db) >= pages_of(db) - 1


def test_cannot_be_dropped_under_a_cursor(db):
    create_events(db)
    query = f"SELECT {SKETCH} FROM events"
    assert leaves(db, query)
    db.execute(f"BEGIN; DECLARE c CURSOR FOR {query}")
    with pytest.raises(psycopg.errors.ObjectInUse):
        db.execute("DROP INDEX sketches")


def test_collation_that_changes_the_hash(db):
    try:
        db.execute("CREATE COLLATION loose (provider = icu, locale = 'und', deterministic = false)")
    except psycopg.errors.FeatureNotSupported:
        pytest.skip("this PostgreSQL was built without ICU")
    full = create_events(db, "kind hll_distinct")
    assert checked(db, 'SELECT hll_agg(kind COLLATE "C") FROM events') == full
    assert not leaves(db, "SELECT hll_agg(kind COLLATE loose) FROM events")
    assert not leaves(db, "SELECT hll_agg(kind::bpchar) FROM events")


@pytest.mark.parametrize(
    "settings", ["", PARALLEL, f"{PARALLEL}; SET enable_parallel_append = off"]
)
def test_each_partition_decides_for_itself(db, settings):
    db.execute(
        f"""CREATE TABLE events (id int, at timestamptz, kind text, user_id bigint, amount int,
                                 note text) PARTITION BY RANGE (at);
            CREATE TABLE early PARTITION OF events FOR VALUES FROM (MINVALUE) TO ('2025-01-04');
            CREATE TABLE middle (note text, amount int, gone int, user_id bigint, kind text,
                                 at timestamptz, id int);
            ALTER TABLE middle DROP gone;
            ALTER TABLE events ATTACH PARTITION middle
                FOR VALUES FROM ('2025-01-04') TO ('2025-01-08');
            CREATE TABLE late PARTITION OF events DEFAULT;
            INSERT INTO events {new_rows(1, ROWS)}"""
    )
    vacuum(db, "ANALYZE", "early, middle")
    create_index(db)
    db.execute(settings)
    assert value(db, "SELECT count(*) FROM hll_index_status('sketches')") == 3
    assert checked(db) == covered(db) >= pages_of(db, "early") + pages_of(db, "middle") - 2
    pruned = f"SELECT {SKETCH} FROM events WHERE at < (SELECT timestamptz '2025-01-03')"
    assert pages_of(db, "early") - 1 <= checked(db, pruned) <= pages_of(db, "early")


def test_union_all_with_constants(events):
    member = "SELECT {} AS source, kind, user_id FROM events"
    query = f"""SELECT source, kind, {SKETCH}, count(*)
                FROM ({member.format(1)} UNION ALL {member.format(2)}) both_ GROUP BY 1, 2"""
    assert checked(events, query) == 2 * covered(events)


@pytest.mark.parametrize("settings", ["", PARALLEL])
def test_rescans_with_other_bounds(events, settings):
    events.execute(settings)
    query = f"""SELECT day, (SELECT {SKETCH} FROM events WHERE at >= day AND at < day + 2)
                FROM days"""
    assert checked(events, query) == 9 * covered(events)


def test_rescan_of_a_parallel_plan(events):
    events.execute(f"{PARALLEL}; SET enable_material = off")
    query = f"SELECT * FROM days LEFT JOIN (SELECT {SKETCH}, count(*) FROM events) e ON true"
    assert checked(events, query) == 9 * covered(events)


KEYS = [
    "kind",
    "id % 2",
    "kind = 'view' OR id % 2 = 0",
    "at::date",
    "date_trunc('hour', at)",
    "date_trunc('month', at AT TIME ZONE 'Asia/Tokyo')",
    "date_bin('90 minutes', at, '2020-01-01')",
    "(at + interval '30 minutes')::date",
    "CASE WHEN at < '{moment}' THEN kind END",
    "label",
]
CONDITIONS = [
    "at >= '{moment}'",
    "at < '{moment}'",
    "'{moment}' >= at",
    "at <> '{moment}'",
    "at = '{moment}'",
    "at <= timestamp '{moment}'",
    "at::date <> date '{moment}'",
    "(at > '{moment}' OR kind = 'view')",
    "at IS NULL",
    "kind <> 'click'",
    "id % 2 = 1",
]
AGGREGATES = [SKETCH, "hll_agg(user_id, 13)", "count(*)", "count(at)", "count(kind)", "sum(amount)"]
AGGREGATES += ["min(at)", "max(at)", "min(amount)", "max(kind)"]


def random_query(rng):
    def pick(choices, most):
        moment = "2025-03-{:02} {}".format(rng.randint(4, 14), rng.choice(["00:00", "07:20:30"]))
        return [text.format(moment=moment) for text in rng.sample(choices, rng.randint(0, most))]

    keys = pick(KEYS, 2)
    aggregates = [
        f"{aggregate} FILTER (WHERE {' AND '.join(['true', *pick(CONDITIONS, 1)])})"
        for aggregate in rng.sample(AGGREGATES, 3)
    ]
    grouping = rng.choice(["{}", "{}", "CUBE ({})"]).format(", ".join(keys)) if keys else "()"
    return f"""SELECT {", ".join(keys + aggregates)}
               FROM events {rng.choice(["", "LEFT", "RIGHT"])} JOIN kinds ON name = kind
               WHERE {" AND ".join(["true", *pick(CONDITIONS, 2)])} GROUP BY {grouping}"""


@pytest.mark.parametrize("seed, bucket", enumerate(["hour", "day"]))
def test_generated_queries(db, seed, bucket):
    """The rows span a change of clocks. Some are late or have no time, and some have changed."""
    rng = random.Random(seed)
    create_table(db)
    db.execute(
        f"""INSERT INTO events {new_rows(1, ROWS)};
            UPDATE events SET at = CASE WHEN id % 5000 > 0 THEN at + interval '62 days' END
                                   - (id % 701 = 0)::int * interval '30 hours';
            CREATE TABLE kinds (name, label) AS VALUES ('view', 'a'), ('view', 'b'), ('click', 'a');
            SET enable_seqscan = off; SET hash_mem_multiplier = 1"""
    )
    vacuum(db, "ANALYZE", "events, kinds")
    time = f"at hll_time (bucket = {bucket}, zone = 'America/New_York')"
    create_index(db, f"{time}, kind, (id % 2), user_id hll_distinct, amount hll_measure")
    db.execute("ALTER INDEX sketches SET (pages_per_range = 8); REINDEX INDEX sketches")
    db.execute("DELETE FROM events WHERE id % 9000 = 0")
    served = 0
    for _ in range(40):
        db.execute(f"SET TimeZone = '{rng.choice(['America/New_York'] * 3 + ['Asia/Kolkata'])}'")
        db.execute(f"SET work_mem = '{rng.choice(['64kB', '4MB'])}'")
        served += checked(db, random_query(rng)) > 0
    assert served >= 25


def test_entries_are_spilled(db):
    full = create_events(db, "(id / 32), user_id hll_distinct, amount hll_measure")
    db.execute("SET work_mem = '64kB'; SET hash_mem_multiplier = 1")
    query = f"SELECT id / 32, {SKETCH}, sum(amount) FROM events GROUP BY 1"
    assert checked(db, query) == full
    assert "Disk" in plan(db, query, "ANALYZE")


def test_index_is_preferred_to_a_btree_only_for_wide_bounds(db):
    create_events(db)
    db.execute("ALTER INDEX sketches SET (pages_per_range = 64); REINDEX INDEX sketches")
    db.execute("CREATE INDEX ON events (at)")
    query = f"SELECT {SKETCH} FROM events WHERE at BETWEEN '2025-01-02 03:00' AND '{{}}'"
    assert leaves(db, query.format("2025-01-11"))
    assert not leaves(db, query.format("2025-01-02 04:00"))


def test_smallest_index_is_chosen(db):
    create_events(db)
    db.execute("CREATE INDEX coarse ON events USING hll (user_id hll_distinct)")
    assert leaves(db, f"SELECT {SKETCH} FROM events")[0]["Index Name"] == "coarse"
    assert leaves(db, DAILY)[0]["Index Name"] == "sketches"


def test_use_is_counted(db, connect):
    create_events(db)
    with connect() as reader:
        reader.execute(DAILY)
    scans = "SELECT idx_scan FROM pg_stat_user_indexes WHERE indexrelname = 'sketches'"
    wait_until(db, f"({scans}) = 1")
