"""Runs a query with the sketch index on and off, and says how many pages came from summaries."""

import time
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager
from dataclasses import dataclass

RANGE = 4
GROUP = 32 * RANGE

# 100 rows fill a page, with room left for HOT updates. There are two groups and a bit.
ROWS = 29_950
COLUMNS = """at hll_time (bucket = 'day'), kind, user_id hll_distinct, amount hll_measure"""

DAILY = """SELECT at::date, kind, hll_agg(user_id), count(*), count(user_id), sum(amount),
                  min(amount), max(amount), min(at), max(at)
           FROM events GROUP BY 1, 2"""


def new_rows(first, last):
    return f"""SELECT id, timestamptz '2025-01-01' + id * interval '30 s',
                      (ARRAY['view', 'click', NULL])[1 + id % 3],
                      nullif(id * 7919 % 5003, 0), id % 1000, 'abcdefgh'
               FROM generate_series({first}, {last}) id"""


def create_table(db, kind="TABLE"):
    db.execute(
        f"""CREATE {kind} events (id int, at timestamptz, kind text, user_id bigint, amount int,
                                  note text) WITH (fillfactor = 90, autovacuum_enabled = off)"""
    )


def create_index(db, columns=COLUMNS, where="true", how="INDEX"):
    db.execute(
        f"""CREATE {how} sketches ON events USING hll ({columns})
            WITH (pages_per_range = {RANGE}) WHERE {where}"""
    )


def create_events(db, columns=COLUMNS, where="true", kind="TABLE"):
    """Returns how many pages are summarised: all but the last, which is where new rows go."""
    create_table(db, kind)
    db.execute(f"INSERT INTO events {new_rows(1, ROWS)}")
    vacuum(db, "ANALYZE")
    create_index(db, columns, where)
    return pages_of(db) - 1


def value(db, query, *parameters):
    return db.execute(query, parameters or None).fetchone()[0]


def pages_of(db, table="events"):
    return value(db, "SELECT pg_relation_size(%s) / 8192", table)


def pages_with_rows(db):
    """From PostgreSQL 16, a bulk load can leave empty pages at the end."""
    return value(db, "SELECT count(DISTINCT (ctid::text::point)[0]) FROM events")


def covered(db, index="sketches"):
    return value(db, "SELECT sum(summarised_pages) FROM hll_index_status(%s)", index)


def vacuum(db, options="INDEX_CLEANUP on", table="events"):
    db.execute(f"VACUUM ({options}) {table}")


def on_page(page, rows=1):
    return f"ctid IN (SELECT ctid FROM events WHERE (ctid::text::point)[0] = {page} LIMIT {rows})"


def nodes(plan):
    yield plan
    for child in plan.get("Plans", []):
        yield from nodes(child)


def leaves(db, query, options="ANALYZE"):
    """The plan's nodes that read a sketch index."""
    plan = value(db, f"EXPLAIN ({options}, FORMAT json) {query}")[0]["Plan"]
    return [node for node in nodes(plan) if node.get("Source") == "sketch index"]


def summarised(found):
    return sum(leaf.get("Pages Summarised", 0) for leaf in found)


def digest_of(query):
    return f"SELECT md5(coalesce(string_agg(t::text, ',' ORDER BY t::text), '')) FROM ({query}) t"


@contextmanager
def setting(db, name, new):
    old = value(db, "SELECT current_setting(%s, true)", name)
    db.execute("SELECT set_config(%s, %s, false)", [name, new])
    yield
    db.execute("SELECT set_config(%s, %s, false)", [name, old])


def scanned(db, query=DAILY):
    """A digest of the result's text, from PostgreSQL's own nodes."""
    with setting(db, "hll.enable_batch_scan", "off"):
        return value(db, digest_of(query))


@dataclass
class Reading:
    digest: str
    pages: int


def read(db, query=DAILY):
    """The result and the pages summarised of one and the same execution, which is not parallel."""
    found = leaves(db, f"SELECT set_config('test.digest', ({digest_of(query)}), false)")
    return Reading(value(db, "SHOW test.digest"), summarised(found))


def checked(db, query=DAILY):
    """How many pages come from summaries. The result must be that of a stock plan."""
    assert value(db, digest_of(query)) == scanned(db, query)
    return summarised(leaves(db, query))


def wait_until(db, condition, *parameters):
    deadline = time.monotonic() + 60
    while not value(db, f"SELECT {condition}", *parameters):
        assert time.monotonic() < deadline, condition
        time.sleep(0.005)


@contextmanager
def held_up(observer, db, work, lock=1):
    """Runs work(), which uses db, until it waits for an advisory lock. Gives a future."""
    observer.execute(f"SELECT pg_advisory_lock({lock})")
    with ThreadPoolExecutor() as pool:
        future = pool.submit(work)
        try:
            wait_until(observer, "pg_blocking_pids(%s) <> '{}'", db.info.backend_pid)
            yield future
        finally:
            observer.execute(f"SELECT pg_advisory_unlock({lock})")


def catch_up(primary, standby):
    # A vacuum's last records are flushed only by a later commit.
    primary.execute("SELECT pg_logical_emit_message(true, '', '')")
    position = value(primary, "SELECT pg_current_wal_flush_lsn()")
    wait_until(standby, "pg_last_wal_replay_lsn() >= %s::pg_lsn", position)
