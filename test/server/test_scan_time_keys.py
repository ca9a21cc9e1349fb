"""Step functions of time give the scan what they give a stock plan, across changes of the clock."""

import random

import pytest
from scan_support import FAVOUR_SCAN, checked, outcome

# Each zone with moments, in UTC, at which its clocks changed or that are otherwise special there.
ZONES = {
    "UTC": ["1970-01-01 00:00", "2000-01-01 00:00", "2038-01-19 03:14:07", "2026-02-28 00:00"],
    "America/New_York": ["2026-03-08 07:00", "2026-11-01 06:00", "1883-11-18 17:00"],
    "America/Sao_Paulo": ["2017-10-15 03:00", "2018-02-18 02:00"],  # at midnight
    "America/St_Johns": ["2006-04-02 03:31", "2006-10-29 02:31"],  # a minute past midnight
    "Australia/Lord_Howe": ["2026-04-04 15:00", "2026-10-03 15:30"],  # by half an hour
    "Pacific/Chatham": ["2026-04-04 14:00", "2026-09-26 14:00"],  # at a quarter to the hour
    "Asia/Kathmandu": ["1985-12-31 18:30", "2026-01-01 00:00"],
    "Pacific/Apia": ["2011-12-30 10:00", "2012-03-31 14:00"],  # by a whole day
    "Africa/Monrovia": ["1972-01-07 00:44:30"],  # by minutes and seconds
    "Europe/Moscow": ["2011-03-26 23:00", "2014-10-25 22:00"],
    "Europe/London": ["1968-10-26 23:00", "2437-10-25 01:00"],  # in name only; by rule
}
ZONE_NAMES = [*ZONES, "EST", "pdt", "MSK", "UTC+3", "+05:30", "america/new_york", "CET"]
UNITS = "second minute hour day week month quarter year decade Days mon milliseconds".split()
FIELDS = "minute hour day dow isodow doy week isoyear month quarter year second julian".split()
INTERVALS = ["1 day", "-1 day", "90 min", "1 mon", "-1 year 2 days 03:00", "0.000001 s", "-6 days"]
STRIDES = ["15 min", "1 hour", "6 hours", "1 day", "7 days", "100 min", "1 day 1 s", "0.5 s"]
FORMATS = ["YYYY-MM", "YYYY-MM-DD", "IYYY-IW", "Dy HH12 am", "hh24:mi", "Mon YY TZ", "Q", "OF"]
FORMATS += ["SSSS", "W", "J", "P.M.", "FMMonth", "MS", 'YYYY"Q"Q', "", "FF1"]


def create_moments(db, zone):
    """Moments crowd round the zone's changes, and round what the intervals shift to them."""
    db.execute(FAVOUR_SCAN)
    db.execute("SET work_mem = '64MB'")
    db.execute("SELECT set_config('timezone', %s, false), setseed(0.5)", [zone])
    db.execute(
        """CREATE TABLE moments AS
           SELECT row_number() OVER ()::int AS id, z, z AT TIME ZONE %s AS t, z::date AS d,
                  CASE WHEN isfinite(z) THEN extract(epoch FROM z)::bigint END AS e
           FROM (SELECT change AT TIME ZONE 'UTC' + days * interval '24 h'
                        + quarter * interval '15 min' + nudge * interval '1 us' AS z
                 FROM unnest(%s::timestamp[]) change, unnest('{-31,-1,0,1,6}'::int[]) days,
                      generate_series(-48, 47) quarter,
                      unnest('{-1,0,1,-500000,7e7}'::float8[]) nudge
                 WHERE random() < CASE WHEN abs(quarter) < 6 THEN 1 ELSE 0.15 END
                 UNION ALL SELECT unnest('{NULL,infinity,-infinity,0044-03-15 BC,
                                           200000-01-01}'::timestamptz[])) s
           ORDER BY CASE WHEN random() < 0.5 THEN z END, random()""",
        [zone, ZONES[zone]],
    )
    db.execute("ANALYZE moments")


class Generator:
    def __init__(self, zone):
        self.random = random.Random(zone)
        self.zone = zone

    def pick(self, *choices):
        return self.random.choice(choices)

    def zone_name(self):
        name = f"'{self.pick(*ZONE_NAMES)}'"
        return self.pick(f"'{self.zone}'", f"'{self.zone}'", name, "current_setting('timezone')")

    def moment(self, depth):
        """An expression, and whether it has a time zone."""
        if depth == 0:
            others = ("d::timestamptz", True), ("to_timestamp(e)", True), ("d::timestamp", False)
            others += ("coalesce(z, d)", True), ("to_timestamp(e * 1000 / 1000.0)", True)
            return self.pick(("z", True), ("z", True), ("t", False), self.pick(*others))
        inner, zoned = self.moment(depth - 1)
        return self.pick(
            (f"({inner} AT TIME ZONE {self.zone_name()})", not zoned),
            (f"({inner} AT TIME ZONE interval '{self.pick('-03:30', '1:00:00.7')}')", not zoned),
            (f"{inner}::{'timestamp' if zoned else 'timestamptz'}", not zoned),
            (f"({inner} + interval '{self.pick(*INTERVALS)}')", zoned),
            (f"({inner} - interval '{self.pick(*INTERVALS)}')", zoned),
        )

    def bound(self):
        text = self.pick(*ZONES[self.zone])
        zoned = f"'{text}+00'::timestamptz"
        return self.pick(
            zoned, f"{zoned}::timestamp", f"{zoned}::date", f"({zoned} + interval '1 day')"
        )

    def seconds(self, moment):
        epoch = self.pick(f"extract(epoch FROM {moment})", f"date_part('epoch', {moment})")
        n = self.pick(1, 60, 900, 3600, 86400, 7, "300.0", "0.5")
        return self.pick(
            f"floor({epoch} / {n}) * {n}",
            f"to_timestamp(floor(({epoch} - 1800) / {n}) * {n} + 1800)",
            f"{self.pick('ceil', 'round', 'trunc')}({epoch} / {n}) + 0",  # no -0 among the keys
            f"floor({epoch} * 1000 / 60000)",
            f"floor({epoch}::float8 / 60 / {n})",
            f"{epoch}::bigint / {n}",
            f"ceil({epoch} / 60)::bigint / 15 * 15",
            f"floor({epoch})::bigint / 3600",
        )

    def step(self):
        moment, zoned = self.moment(self.pick(0, 1, 1, 2, 3))
        kind = "timestamptz" if zoned else "timestamp"
        origin = self.pick("'2001-01-01 00:07'", "'2100-01-01'", f"'2026-01-01'::date::{kind}")
        return self.pick(
            f"date_trunc('{self.pick(*UNITS)}', {moment})",
            f"date_trunc('{self.pick(*UNITS)}', {moment}::timestamptz, {self.zone_name()})",
            f"{moment}::date",
            f"date_bin('{self.pick(*STRIDES)}', {moment}, {origin})",
            f"extract({self.pick(*FIELDS)} FROM {moment})",
            f"date_part('{self.pick(*FIELDS)}', {moment})",
            f"to_char({moment}, '{self.pick(*FORMATS)}')",
            f"{moment} {self.pick('<', '<=', '=', '<>', '>=', '>')} {self.bound()}",
            f"{self.bound()} {self.pick('<', '<=', '>=', '>')} {moment}",
            f"{moment}::time BETWEEN '01:30' AND '03:00'",
            self.seconds(moment),
            self.seconds(moment),
        )

    def key(self):
        step = self.step()
        return self.pick(
            step,
            step,
            step,
            f"coalesce(({step})::text, 'none')",
            f"({step})::text || ({self.step()})::text",
            f"CASE WHEN z < {self.bound()} THEN {step} END",
        )


def groups_of(key, condition="true"):
    return f"""SELECT key::text, total, users
               FROM (SELECT {key} AS key, sum(id) AS total, approx_count_distinct(id) AS users
                     FROM moments WHERE {condition} GROUP BY 1) groups"""


def count_calls(db, key):
    calls = []
    db.add_notice_handler(calls.append)
    db.execute(groups_of(key))
    db.remove_notice_handler(calls.append)
    return len(calls)


@pytest.mark.parametrize("zone", ZONES)
def test_generated_keys(db, zone):
    create_moments(db, zone)
    generator = Generator(zone)
    answered = 0
    for _ in range(60):
        key = generator.key()
        # Infinite and far moments make some casts fail, which would hide the other rows.
        condition = "id > 0 AND z BETWEEN '1000-01-01' AND '3000-01-01'" if "int" in key else "true"
        answered += isinstance(checked(db, groups_of(key, condition)), list)
    assert answered > 50


@pytest.mark.parametrize("zone", ZONES)
def test_shifted_moments(db, zone):
    create_moments(db, zone)
    for interval in [*INTERVALS, "31 days -1 us", "39999 days", "40000 days", "-999999 hours"]:
        sums = ", ".join(
            f"hll_agg({column} {sign} interval '{interval}', 16)"
            for column in "zt"
            for sign in "+-"
        )
        assert isinstance(checked(db, f"SELECT {sums} FROM moments"), list)


@pytest.mark.parametrize("shifted", ["z + interval '2 days'", "t - interval '48 hours'"])
def test_a_shift_past_the_ends_of_time_fails(db, shifted):
    db.execute(
        f"""{FAVOUR_SCAN}; CREATE TABLE ends AS
            SELECT timestamptz '294276-12-30 12:00' AS z, timestamp '4714-11-25 BC' AS t
            FROM generate_series(1, 600); ANALYZE ends"""
    )
    assert checked(db, f"SELECT hll_agg({shifted}) FROM ends") == "22008"


@pytest.mark.parametrize("zone", ["America/Sao_Paulo", "Pacific/Apia"])
def test_comparisons_across_types(db, zone):
    create_moments(db, zone)
    generator = Generator(zone)
    bounds = [generator.bound() for _ in range(8)]
    bounds += ["'5000000-01-01'::date", "'infinity'::date", "'-infinity'::timestamp"]
    for bound in bounds:
        counts = ", ".join(
            f"sum(id) FILTER (WHERE {column} {operator} {bound})"
            for column in "ztd"
            for operator in ("<", "<=", "=", "<>", ">=", ">")
        )
        assert isinstance(checked(db, f"SELECT hll_agg(id), {counts} FROM moments"), list)


def test_a_zone_that_counts_leap_seconds(db):
    """A session cannot be in such a zone, but AT TIME ZONE takes one."""
    if outcome(db, "SELECT now() AT TIME ZONE 'right/UTC'") == "22023":
        pytest.skip("this system has no zones with leap seconds")
    create_moments(db, "UTC")
    for key in ("date(z AT TIME ZONE 'right/UTC')", "date_trunc('hour', z, 'right/Europe/Paris')"):
        assert isinstance(checked(db, groups_of(key)), list)


def test_an_integer_overflows_in_the_middle_of_a_span(db):
    create_moments(db, "UTC")
    db.execute("DELETE FROM moments")
    db.execute(
        """INSERT INTO moments (id, z) SELECT i, to_timestamp(2147483000 + i::bigint)
           FROM generate_series(1, 700) i; ANALYZE moments"""
    )
    assert checked(db, groups_of("extract(epoch FROM z)::int / 86400")) == "22003"


@pytest.mark.parametrize(
    "key",
    [
        "z::date",
        "date_trunc('week', z + interval '1 day') - interval '1 day'",
        "date(z AT TIME ZONE 'America/New_York')",
        "date_trunc('day', t AT TIME ZONE 'UTC', 'Asia/Kathmandu')",
        "date_bin('6 hours', z, '2000-01-01')",
        "to_char(z, 'YYYY-MM')",
        "extract(hour FROM t)::int",
        "floor(extract(epoch FROM z) / 3600) * 3600",
        "extract(epoch FROM z)::bigint / 3600",
        "date_trunc('day', to_timestamp(e))",
        "z::time < '12:00'",
        "date_trunc('day', coalesce(z, t) + interval '1 hour')",
    ],
)
def test_a_function_of_a_key_runs_once_for_a_span(db, key):
    """Every row has a moment of its own, so only a proven span can spare a call."""
    db.execute(FAVOUR_SCAN)
    db.execute(
        """CREATE TABLE moments AS
           SELECT id, z, z::timestamp AS t, extract(epoch FROM z)::bigint AS e
           FROM generate_series(1, 5000) id,
                LATERAL (SELECT timestamptz '2026-03-07' + id * interval '50 s' AS z) z;
           ANALYZE moments;
           CREATE FUNCTION noisy(anyelement) RETURNS text STABLE LANGUAGE plpgsql
           AS $$ BEGIN RAISE NOTICE 'called'; RETURN $1; END $$;
           SET timezone = 'America/New_York'; SET work_mem = '64MB'"""
    )
    assert 0 < count_calls(db, f"noisy({key})") < 250


@pytest.mark.parametrize("zone", ["America/New_York", "Pacific/Chatham"])
def test_time_bucket_is_trusted_only_as_timescaledbs(db, zone):
    create_moments(db, zone)
    db.execute(
        """DELETE FROM moments WHERE z < '1900-01-01' OR z > '2100-01-01';
           CREATE FUNCTION time_bucket(width interval, ts timestamptz, origin timestamptz)
           RETURNS timestamptz IMMUTABLE STRICT LANGUAGE plpgsql
           AS $$ BEGIN RAISE NOTICE 'called'; RETURN date_bin(width, ts, origin); END $$;
           CREATE FUNCTION time_bucket(width interval, ts timestamptz) RETURNS timestamptz
           IMMUTABLE STRICT LANGUAGE plpgsql AS $$ BEGIN
               RETURN CASE WHEN width = '1 mon' THEN date_trunc('month', ts, 'UTC')
                           ELSE time_bucket(width, ts, timestamptz '2000-01-03 00:00+00') END;
           END $$;
           CREATE FUNCTION time_bucket(width interval, ts timestamptz, shift interval)
           RETURNS timestamptz IMMUTABLE STRICT LANGUAGE plpgsql
           AS $$ BEGIN RETURN time_bucket(width, ts - shift) + shift; END $$;
           CREATE FUNCTION time_bucket(width interval, ts timestamptz, zone text,
                                       origin timestamptz = NULL, shift interval = NULL)
           RETURNS timestamptz IMMUTABLE LANGUAGE plpgsql AS $$
           DECLARE local timestamp = ts AT TIME ZONE zone;
                   bucket timestamp = timezone('UTC', time_bucket(width, timezone('UTC', local)));
                   start timestamptz = bucket AT TIME ZONE zone;
           BEGIN
               WHILE start > ts LOOP start = start - width; END LOOP;
               RETURN start;
           END $$"""
    )
    keys = ["'7 days', z", "'5 hours', z, '2001-02-03 04:05'::timestamptz"]
    keys += ["'1 day', z, interval '1 day 90 min'", f"'3 hours', z, '{zone}'::text"]
    keys = [f"time_bucket({arguments})" for arguments in keys]
    assert count_calls(db, keys[0]) > 1000

    db.execute("UPDATE pg_extension SET extname = 'timescaledb' WHERE extname = 'plpgsql'")
    functions = "SELECT oid::regprocedure::text FROM pg_proc WHERE proname = 'time_bucket'"
    for (function,) in db.execute(functions).fetchall():
        db.execute(f"ALTER EXTENSION timescaledb ADD FUNCTION {function}")
    for key in keys:
        assert 0 < count_calls(db, key) < 300
    db.execute("SET client_min_messages = warning")
    for key in [*keys, "time_bucket('1 mon', z)", f"time_bucket('50 min', z, '{zone}'::text)"]:
        assert isinstance(checked(db, groups_of(key)), list)
