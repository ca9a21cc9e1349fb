"""How builds, writes and vacuums keep the sketch index's summaries."""

import pytest
from index_support import (
    GROUP,
    RANGE,
    ROWS,
    checked,
    covered,
    create_events,
    create_index,
    create_table,
    new_rows,
    on_page,
    pages_of,
    pages_with_rows,
    setting,
    vacuum,
    value,
    wait_until,
)

from scripts.cluster import Server

SKETCH = "hll_agg(user_id)"


@pytest.fixture(scope="module")
def server(prefix):
    with Server(prefix, {"autovacuum": "off", "jit": "off"}) as server:
        yield server
        assert "terminated by signal" not in server.log.read_text(errors="replace")


def test_temporary_table_and_materialized_view(db):
    full = create_events(db, kind="TEMPORARY TABLE")
    assert checked(db) == full
    db.execute(
        f"""DROP TABLE events;
            CREATE MATERIALIZED VIEW events (id, at, kind, user_id, amount, note)
            AS {new_rows(1, ROWS)}"""
    )
    create_index(db)
    db.execute("REFRESH MATERIALIZED VIEW events")
    vacuum(db, "ANALYZE")
    assert checked(db) == pages_of(db) - 1


def test_appended_rows_end_no_summary(db):
    full = create_events(db)
    db.execute(f"INSERT INTO events {new_rows(ROWS + 1, ROWS + 1000)}")
    assert checked(db) == full


def test_short_new_rows_stay_out_of_summarised_pages(db):
    db.execute(
        """CREATE TABLE events AS SELECT id AS user_id, repeat('x', 300 + id % 2 * 200) AS note
           FROM generate_series(1, 7000) id"""
    )
    vacuum(db, "ANALYZE")
    create_index(db, "user_id hll_distinct")
    before = covered(db)
    db.execute("INSERT INTO events SELECT generate_series(1, 2000)")
    assert checked(db, f"SELECT {SKETCH} FROM events") == before > 300


def test_last_group_is_merged_as_it_grows(db):
    create_events(db, "user_id hll_distinct")
    entries = "SELECT entries FROM hll_index_status('sketches')"
    # Two whole groups, a third with 8 of its ranges merged, and 3 more ranges.
    assert value(db, entries) == 3 + 3
    db.execute(f"DELETE FROM events WHERE {on_page(2 * GROUP + 8 * RANGE)}")
    vacuum(db, "INDEX_CLEANUP off")
    assert value(db, entries) == 3 + 2
    db.execute(f"INSERT INTO events {new_rows(ROWS + 1, ROWS + 500)}")
    vacuum(db)
    assert value(db, entries) == 3
    assert checked(db, f"SELECT {SKETCH}, count(*) FROM events") == pages_of(db) - 1


def test_own_changes_are_seen(db):
    full = create_events(db)
    with db.transaction(force_rollback=True):
        db.execute(f"DELETE FROM events WHERE {on_page(10)}")
        assert checked(db) == full - RANGE


@pytest.mark.parametrize("pages", [1, 3, 65, 1024])
def test_sizes_of_range(db, pages):
    full = create_events(db)
    db.execute(f"ALTER INDEX sketches SET (pages_per_range = {pages})")
    db.execute(f"UPDATE events SET note = '' WHERE {on_page(70)}")
    assert checked(db) == full - RANGE
    db.execute("REINDEX INDEX sketches")
    assert checked(db) == full - 1
    db.execute(f"DELETE FROM events WHERE {on_page(5)}")
    assert checked(db) == max(full - 1 - pages, 0)


def test_table_beyond_one_page_of_the_visibility_map(db):
    db.execute(
        """CREATE UNLOGGED TABLE events WITH (fillfactor = 10)
           AS SELECT id, repeat('x', 800) AS note FROM generate_series(1, 33000) id"""
    )
    vacuum(db, "ANALYZE")
    db.execute("CREATE INDEX ON events USING hll (id hll_measure) WITH (pages_per_range = 100)")
    query = "SELECT sum(id) FROM events"
    assert checked(db, query) == 33000
    # The map's first page ends after 32,672 of the table's.
    for id, lost in ((32673, 100), (32672, 100), (32701, 200)):
        db.execute(f"DELETE FROM events WHERE id = {id}")
        assert checked(db, query) == 33000 - lost
    vacuum(db)
    assert checked(db, query) == 33000 - 3


def test_vacuums_reuse_pages_and_rewrite_nothing_unchanged(db):
    full = create_events(db)
    size = pages_of(db, "sketches")
    for round in range(20):
        db.execute(f"DELETE FROM events WHERE {on_page(round * 7)}")
        vacuum(db)
    assert checked(db) == full
    assert pages_of(db, "sketches") < size * 1.2
    pages = "SELECT md5(pg_read_binary_file(pg_relation_filepath('sketches')))"
    db.execute("CHECKPOINT")
    before = value(db, pages)
    vacuum(db)
    db.execute("CHECKPOINT")
    assert value(db, pages) == before


def test_short_memory_repeats_entries(db):
    db.execute(
        """CREATE TABLE events AS SELECT id % 100 AS kind, id AS user_id
           FROM generate_series(1, 200000) id"""
    )
    vacuum(db, "ANALYZE")
    entries = []
    for memory in ("64MB", "4MB"):
        with setting(db, "maintenance_work_mem", memory):
            db.execute("CREATE INDEX sketches ON events USING hll (kind, user_id hll_distinct)")
        assert (
            checked(db, f"SELECT kind, {SKETCH} FROM events GROUP BY 1") == pages_with_rows(db) - 1
        )
        entries.append(value(db, "SELECT entries FROM hll_index_status('sketches')"))
        db.execute("DROP INDEX sketches")
    assert 100 == entries[0] < entries[1]


def test_autovacuum_keeps_the_index_current(start_server):
    with start_server({"autovacuum_naptime": "1s"}).create_database("growing") as db:
        create_table(db)
        create_index(db)
        db.execute("ALTER TABLE events SET (autovacuum_enabled = on)")
        db.execute(f"INSERT INTO events {new_rows(1, ROWS)}")
        wait_until(db, "(SELECT coverage FROM hll_index_status('sketches')) > 0.99")
        assert checked(db) == pages_of(db) - 1
