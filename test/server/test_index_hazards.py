"""Each way in which a summary could come to differ from what a snapshot sees."""

from concurrent.futures import ThreadPoolExecutor
from contextlib import ExitStack

import psycopg
import pytest
from index_support import (
    DAILY,
    GROUP,
    RANGE,
    ROWS,
    catch_up,
    checked,
    create_events,
    create_index,
    create_table,
    held_up,
    leaves,
    new_rows,
    on_page,
    pages_of,
    read,
    scanned,
    summarised,
    vacuum,
    value,
    wait_until,
)
from scan_support import PARALLEL

from scripts.cluster import Server

PAGE = 10
NEW_ROW = "INSERT INTO events VALUES (0, '2025-01-01', 'view', -1, 1, 'abcdefgh')"
RETURNING_PAGE = "RETURNING (ctid::text::point)[0]"


@pytest.fixture(scope="module")
def server(rigged_prefix):
    """Autovacuum is off, since the snapshot of an ANALYZE would keep pages from settling."""
    with Server(rigged_prefix, {"autovacuum": "off"}) as server:
        yield server
        assert "terminated by signal" not in server.log.read_text(errors="replace")


def paused(observer, db, point, work):
    db.execute(f"SET test.pause = '{point}'")
    return held_up(observer, db, work)


def make_room(db):
    """A new session's next rows then go to PAGE, which is summarised."""
    db.execute(f"DELETE FROM events WHERE {on_page(PAGE, 10)}")
    vacuum(db)


def insert_into_room(db):
    assert value(db, f"{NEW_ROW} {RETURNING_PAGE}") == PAGE


def with_and_without(fault):
    """Also runs a test with a rule broken, to show that the rule is what makes it pass."""
    return pytest.mark.parametrize("fault", ["none", fault])


def expect(fault, reading, digest, pages):
    assert (reading.digest == digest) == (fault == "none")
    assert reading.pages == pages or fault != "none"


@with_and_without("any page summarised")
def test_summarising_during_a_hot_update(db, connect, fault):
    full = create_events(db)
    db.execute(f"SET test.broken = '{fault}'")
    db.execute(f"DELETE FROM events WHERE {on_page(PAGE + 1)}")
    writer = connect()
    with writer.transaction():
        update = f"UPDATE events SET note = 'changed' WHERE {on_page(PAGE)} {RETURNING_PAGE}"
        assert value(writer, update) == PAGE
        vacuum(db)
        during = read(db)
    vacuum(db)
    expect(fault, read(db), scanned(db), full)
    assert during.pages == full - 1 or fault != "none"


def test_hot_update_keeps_the_summary(db):
    full = create_events(db)
    db.execute(f"UPDATE events SET note = 'changed' WHERE {on_page(PAGE)}")
    assert checked(db) == full - RANGE
    vacuum(db, "INDEX_CLEANUP off")
    assert checked(db) == full


@with_and_without("any page summarised")
def test_summary_published_between_a_readers_checks(db, connect, fault):
    full = create_events(db)
    db.execute(f"SET test.broken = '{fault}'")
    before = scanned(db)
    reader = connect()
    with paused(db, reader, "between map and slot", lambda: read(reader)) as reading:
        db.execute(f"UPDATE events SET amount = 5000 WHERE {on_page(PAGE)}")
        vacuum(db)
    expect(fault, reading.result(), before, full - 1)


@with_and_without("slot read before the map")
def test_delete_vacuumed_between_a_readers_checks(db, connect, fault):
    full = create_events(db)
    db.execute(f"DELETE FROM events WHERE {on_page(PAGE)}")
    reader = connect()
    reader.execute(f"SET test.broken = '{fault}'")
    with paused(db, reader, "between map and slot", lambda: read(reader)) as reading:
        # This vacuum stops short of summarising, which would reuse the old summary's pages.
        db.execute("UPDATE pg_index SET indisvalid = false WHERE indexrelid = 'sketches'::regclass")
        vacuum(db)
    expect(fault, reading.result(), scanned(db), full - RANGE)


@with_and_without("no building state")
def test_insert_during_summarising(db, connect, fault):
    full = create_events(db)
    db.execute(f"DELETE FROM events WHERE {on_page(PAGE, 10)}")
    summariser = connect()
    summariser.execute(f"SET test.broken = '{fault}'")
    with paused(db, summariser, "before a summary is published", lambda: vacuum(summariser)):
        insert_into_room(connect())
    vacuum(db, "INDEX_CLEANUP off")
    expect(fault, read(db), scanned(db), full - RANGE)
    vacuum(db)
    assert checked(db) == full


@with_and_without("group outlives its range")
def test_insert_into_a_summarised_group(db, connect, fault):
    full = create_events(db)
    make_room(db)
    writer = connect()
    writer.execute(f"SET test.broken = '{fault}'")
    insert_into_room(writer)
    expect(fault, read(db), scanned(db), full - RANGE)


def test_row_leaves_a_partial_index(db):
    full = create_events(db, where="note = 'abcdefgh'")
    query = DAILY.replace("GROUP BY", "WHERE note = 'abcdefgh' GROUP BY")
    assert checked(db, query) == full
    db.execute(f"UPDATE events SET note = 'left' WHERE {on_page(PAGE)}")
    vacuum(db, "INDEX_CLEANUP off")
    assert checked(db, query) == full - RANGE
    vacuum(db)
    assert checked(db, query) == full


def test_vacuum_that_skips_indexes_leaves_holes(db):
    full = create_events(db)
    for page in (PAGE, 2 * PAGE, GROUP + PAGE):
        db.execute(f"DELETE FROM events WHERE {on_page(page)}")
    assert checked(db) == full - 3 * RANGE
    vacuum(db, "INDEX_CLEANUP auto")
    assert checked(db) == full - 3
    vacuum(db)
    assert checked(db) == full


def test_vacuum_without_index_cleanup(db, connect):
    full = create_events(db)
    make_room(db)
    insert_into_room(connect())
    db.execute(f"DELETE FROM events WHERE {on_page(2 * PAGE)}")
    vacuum(db, "INDEX_CLEANUP off")
    assert value(db, "SELECT table_pages - visible_pages FROM hll_index_status('sketches')") == 1
    assert checked(db) == full - 2 * RANGE


def test_failsafe_vacuum(start_server):
    settings = {"autovacuum_freeze_max_age": 100_000, "vacuum_failsafe_age": 0, "autovacuum": "off"}
    server = start_server(settings)
    with server.create_database("old") as db, server.connect("old") as writer:
        full = create_events(db)
        make_room(db)
        # Enough for the failsafe, but an autovacuum against wraparound starts only at 131,072.
        db.execute(
            """DO $$ BEGIN FOR i IN 1..106000 LOOP
                   PERFORM pg_current_xact_id(); ROLLBACK; END LOOP; END $$"""
        )
        warnings = []
        db.add_notice_handler(lambda notice: warnings.append(notice.message_primary))
        insert_into_room(writer)
        db.execute(f"DELETE FROM events WHERE {on_page(2 * PAGE)}")
        vacuum(db)
        assert "as a failsafe" in " ".join(warnings)
        assert checked(db) == full - 2 * RANGE


@pytest.mark.parametrize("options", ["PARALLEL 0", "PARALLEL 2"])
def test_vacuum_in_several_passes(db, options):
    db.execute(
        """CREATE TABLE events WITH (autovacuum_enabled = off)
               AS SELECT id FROM generate_series(1, 600000) id;
           CREATE INDEX ON events (id) WHERE id < 10; CREATE INDEX ON events (id) WHERE id < 20;
           SET min_parallel_index_scan_size = 0"""
    )
    vacuum(db)
    db.execute("CREATE INDEX ON events USING hll (id hll_measure) WITH (pages_per_range = 16)")
    db.execute("DELETE FROM events WHERE id % 3 = 0")
    least = value(db, "SELECT min_val FROM pg_settings WHERE name = 'maintenance_work_mem'")
    db.execute(f"SET maintenance_work_mem = {least}")
    lines = []
    db.add_notice_handler(lambda n: lines.extend([n.message_primary, n.message_detail or ""]))
    vacuum(db, f"VERBOSE, {options}")
    report = "\n".join(lines)
    assert report.count('scanned index "events_id_idx2"') > 1 or "index scans: 1" not in report
    assert ("parallel vacuum worker" in report) == (options == "PARALLEL 2")
    # The last 64 pages have room for new rows.
    assert checked(db, "SELECT count(*), sum(id) FROM events") == pages_of(db) - 64


@pytest.mark.parametrize("dimension", ["number(kind)", "(length(kind) + number('constant'))"])
def test_parallel_vacuum_runs_no_unsafe_function(db, connect, dimension):
    db.execute(
        """CREATE FUNCTION number(kind text) RETURNS int IMMUTABLE LANGUAGE plpgsql
           AS $$ BEGIN RETURN kind::int; EXCEPTION WHEN others THEN RETURN 0; END $$"""
    )
    create_table(db)
    create_index(db, f"{dimension}, user_id hll_distinct")
    db.execute(
        f"""CREATE INDEX ON events (id); CREATE INDEX ON events (at);
            INSERT INTO events {new_rows(1, ROWS)}"""
    )
    hints, fresh = [], connect()
    fresh.add_notice_handler(lambda notice: hints.append(notice.message_hint))
    vacuum(fresh, "PARALLEL 1")
    assert hints == ["Use VACUUM (PARALLEL 0), or wait for autovacuum."]
    vacuum(db, "PARALLEL 0")
    assert checked(db, "SELECT hll_agg(user_id) FROM events") == pages_of(db) - 1


def test_vacuum_after_a_failed_concurrent_build(db):
    create_events(db)
    db.execute("DROP INDEX sketches")
    with pytest.raises(psycopg.errors.DatatypeMismatch):
        create_index(db, "at, note hll_measure", how="INDEX CONCURRENTLY")
    db.execute(f"DELETE FROM events WHERE {on_page(PAGE)}")
    vacuum(db)
    db.execute("DROP INDEX sketches")

    # This build fails later, when inserts and vacuums already call the index.
    with pytest.raises(psycopg.errors.DivisionByZero):
        create_index(
            db, "(1 / (id - 7)) hll_measure, user_id hll_distinct", how="INDEX CONCURRENTLY"
        )
    query = "SELECT hll_agg(user_id) FROM events"
    vacuum(db)
    assert not leaves(db, query)
    db.execute("DELETE FROM events WHERE id = 7")
    vacuum(db)
    db.execute("REINDEX INDEX sketches")
    assert checked(db, query) == pages_of(db) - 1


def test_truncated_tail_grows_again(db):
    full = create_events(db)
    db.execute(f"DELETE FROM events WHERE (ctid::text::point)[0] >= {GROUP + 2}")
    vacuum(db)
    assert checked(db) == pages_of(db) == GROUP + 2
    db.execute(f"INSERT INTO events {new_rows(ROWS + 1, 2 * ROWS)}")
    vacuum(db, "INDEX_CLEANUP off")
    assert checked(db) == GROUP + 2
    vacuum(db)
    assert checked(db) == pages_of(db) - 1 > full


def test_copy_freeze_into_a_summarised_page(db):
    def copy(*users):
        with db.cursor().copy("COPY events FROM STDIN (FREEZE)") as stream:
            for user in users:
                stream.write_row([user, "x" * (440 if user < 0 else 1)])

    query = "SELECT hll_agg(user_id), count(*) FROM events"
    with db.transaction():
        db.execute("CREATE TABLE events (user_id bigint, note text)")
        db.execute("CREATE INDEX sketches ON events USING hll (user_id hll_distinct)")
        # Each fills a page too far for another such row, but not for a short one.
        for page in range(-20, 0):
            copy(*range(16 * page, 16 * page + 16))
        db.execute("REINDEX INDEX sketches")
        assert checked(db, query) == 20
        copy(1)
        assert pages_of(db) == 20
        assert checked(db, query) == 0


WAIT = """
    CREATE FUNCTION wait_for(lock int, result int) RETURNS int IMMUTABLE LANGUAGE plpgsql AS $$
    BEGIN
        IF current_setting('test.waits', true) = 'on' THEN
            PERFORM pg_advisory_lock_shared(lock), pg_advisory_unlock_shared(lock);
        END IF;
        RETURN result;
    END $$"""


def test_page_is_summarised_between_two_rows_of_a_statement(db, connect):
    full = create_events(db)
    db.execute(WAIT)
    db.execute("CREATE INDEX ON events (wait_for(1, id)) WHERE id = -1")
    db.execute("CREATE UNIQUE INDEX ON events (id) WHERE id < 0")
    make_room(db)
    writer, rival, observer = connect(), connect(), connect()
    writer.execute("SET test.waits = on")
    insert = f"""INSERT INTO events SELECT CASE id WHEN -2 THEN wait_for(2, id) ELSE id END,
                                           '2025-01-01', 'view', id, 1, 'abcdefgh'
                 FROM unnest(ARRAY[-1, -2]) id ON CONFLICT DO NOTHING {RETURNING_PAGE}"""
    observer.execute("SELECT pg_advisory_lock(2)")
    with held_up(db, writer, lambda: value(writer, insert)) as page:
        # The first row is in PAGE. It loses to one that is too long to go there.
        long_row = f"INSERT INTO events (id, note) VALUES (-1, repeat('x', 1500)) {RETURNING_PAGE}"
        assert value(rival, long_row) >= full
        db.execute("SELECT pg_advisory_unlock(1)")
        waiting = writer.info.backend_pid
        wait_until(db, "%s = ANY (pg_blocking_pids(%s))", observer.info.backend_pid, waiting)
        vacuum(db)
        between = checked(db)
        observer.execute("SELECT pg_advisory_unlock(2)")
    assert between == full and page.result() == PAGE
    vacuum(db, "INDEX_CLEANUP off")
    assert checked(db) == full - RANGE


@pytest.mark.parametrize("command", ["create", "reindex"])
def test_concurrent_build_under_writes(db, connect, command):
    full = create_events(db)
    make_room(db)
    if command == "create":
        db.execute("DROP INDEX sketches")
    builder, writer = connect(), connect()

    def build():
        if command == "create":
            create_index(builder, how="INDEX CONCURRENTLY")
        else:
            builder.execute("REINDEX INDEX CONCURRENTLY sketches")

    with ThreadPoolExecutor() as pool:
        with writer.transaction():
            insert_into_room(writer)
            building = pool.submit(build)
            wait_until(db, "pg_blocking_pids(%s) <> '{}'", builder.info.backend_pid)
            db.execute(f"DELETE FROM events WHERE {on_page(2 * PAGE)}")
        building.result()
    assert checked(db) == 0
    vacuum(db)
    assert checked(db) == full


@pytest.mark.parametrize("command", ["VACUUM FULL events", "CLUSTER events USING by_id"])
def test_rewritten_table_waits_for_a_vacuum(db, command):
    create_events(db)
    db.execute("CREATE INDEX by_id ON events (id)")
    db.execute("DELETE FROM events WHERE id % 7 = 0")
    hints = []
    db.add_notice_handler(lambda notice: hints.append(notice.message_hint))
    db.execute(command)
    assert hints == ["Run VACUUM public.events;"]
    assert checked(db) == 0
    vacuum(db)
    assert checked(db) == pages_of(db) - 1


def test_truncate(db):
    create_events(db)
    db.execute(f"TRUNCATE events; INSERT INTO events {new_rows(ROWS + 1, 2 * ROWS)}")
    assert checked(db) == 0
    vacuum(db)
    assert checked(db) == pages_of(db) - 1


@pytest.mark.parametrize("columns, where", [("(id + one())", "true"), ("id", "id > one()")])
def test_commit_that_empties_the_table_runs_no_function(db, columns, where):
    db.execute(
        """CREATE FUNCTION one() RETURNS int IMMUTABLE LANGUAGE plpgsql
           AS $$ BEGIN RAISE NOTICE 'called'; RETURN (SELECT 1); END $$;
           CREATE TEMPORARY TABLE events (id int) ON COMMIT DELETE ROWS"""
    )
    create_index(db, columns, where)
    calls = []
    db.execute("INSERT INTO events VALUES (5)")
    db.add_notice_handler(lambda notice: calls.append(notice.message_primary))
    # Any use of a temporary table empties it again.
    db.execute("CREATE TEMPORARY TABLE other ()")
    assert calls == []
    assert value(db, "SELECT count(*) FROM events") == 0


@pytest.mark.parametrize("body", ["b - a", "b"])
@pytest.mark.parametrize(
    "change", ["ALTER FUNCTION gap SET search_path = ''", "REVOKE ALL ON FUNCTION gap FROM PUBLIC"]
)
def test_entries_outlast_the_inlining_of_a_function(db, connect, reader, body, change):
    db.execute(
        f"""CREATE FUNCTION gap(a int, b int) RETURNS int IMMUTABLE LANGUAGE sql
                AS 'SELECT {body}';
            CREATE TABLE events AS SELECT id % 3 AS a, id % 5 * 10 AS b
                                   FROM generate_series(1, 20000) id;
            GRANT SELECT ON events TO {reader}"""
    )
    vacuum(db, "ANALYZE")
    create_index(db, "gap(a, b), a")
    db.execute(change)
    fresh = connect()
    fresh.execute(f"SET ROLE {reader}")
    assert checked(fresh, "SELECT a, count(*) FROM events GROUP BY 1") == pages_of(db) - 1


@pytest.mark.parametrize("is_vacuumed", [True, False])
@pytest.mark.parametrize(
    "columns, where", [("(1 / (id - 777)) hll_measure", "true"), ("kind", "1 / (id - 777) = 0")]
)
def test_failing_expression_fails_the_build(db, is_vacuumed, columns, where):
    create_table(db)
    db.execute(f"INSERT INTO events {new_rows(1, 2000)}")
    if is_vacuumed:
        vacuum(db)
    with pytest.raises(psycopg.errors.DivisionByZero):
        create_index(db, columns, where)


@pytest.mark.parametrize("column", ["note hll_distinct", "length(note)"])
def test_page_with_a_value_out_of_line_is_a_hole(db, connect, column):
    full = create_events(db, f"user_id hll_distinct, {column}")
    make_room(db)
    long_note = "(SELECT string_agg(md5(i::text), '') FROM generate_series(1, 1000) i)"
    db.execute(f"UPDATE events SET note = {long_note} WHERE {on_page(PAGE)}")
    # One that is compressed in line does no harm.
    db.execute(f"UPDATE events SET note = repeat('x', 5000) WHERE {on_page(2 * PAGE)}")
    vacuum(db)
    counted = "note" if "distinct" in column else "user_id"
    assert checked(db, f"SELECT hll_agg({counted}) FROM events") == full - 1


def test_change_of_type_that_changes_the_hash(db):
    full = create_events(db, "note hll_distinct")
    query = "SELECT hll_agg(note) FROM events"
    db.execute("CREATE EXTENSION citext")
    with pytest.raises(psycopg.errors.DatatypeMismatch):
        db.execute("ALTER TABLE events ALTER note TYPE citext")
    with pytest.raises(psycopg.errors.FeatureNotSupported):
        db.execute("CREATE INDEX ON events USING hll (kind) INCLUDE (note)")
    file = value(db, "SELECT pg_relation_filenode('sketches')")
    db.execute("ALTER TABLE events ALTER note TYPE varchar")
    assert value(db, "SELECT pg_relation_filenode('sketches')") != file
    assert checked(db, query) == full


def test_enum_is_a_dimension_but_is_not_counted(db):
    db.execute("CREATE TYPE mood AS ENUM ('sad', 'glad')")
    db.execute(
        """CREATE TABLE events AS SELECT id, (enum_range(NULL::mood))[1 + id % 2] AS mood
           FROM generate_series(1, 20000) id"""
    )
    vacuum(db, "ANALYZE")
    with pytest.raises(psycopg.errors.DatatypeMismatch):
        create_index(db, "mood hll_distinct")
    create_index(db, "mood, id hll_distinct")
    db.execute("ALTER TYPE mood RENAME VALUE 'sad' TO 'blue'")
    assert checked(db, "SELECT mood, hll_agg(id) FROM events GROUP BY 1") == pages_of(db) - 1


@pytest.mark.parametrize("values", [160, 161])
def test_classic_sketch_at_the_end_of_its_list(db, values):
    hashed = f"hll_hash_integer(id / 100 % {values})"
    full = create_events(db, f"({hashed}) hll_classic")
    query = f"SELECT hll_add_agg({hashed}) FROM events"
    assert checked(db, query) == full
    assert value(db, f"SELECT hll_type(({query}))") == (2 if values == 160 else 3)


def test_hash_that_folding_would_lose(db):
    db.execute(
        """CREATE TABLE events AS
           SELECT CASE id WHEN 1000 THEN 4101::bigint::hll_hashval ELSE hll_hash(id) END AS hash
           FROM generate_series(1, 20000) id"""
    )
    vacuum(db, "ANALYZE")
    db.execute("CREATE INDEX ON events USING hll (hash hll_distinct)")
    assert checked(db, "SELECT hll_agg(hash, 11) FROM events") == pages_of(db) - 2


@with_and_without("stamps ignored")
@pytest.mark.parametrize("where", ["primary", "standby"])
def test_pages_reused_under_a_reader(rigged_prefix, where, fault):
    # With no sketch in them, all summaries have the same size.
    query = "SELECT kind, count(*), sum(amount) FROM events GROUP BY 1"
    with ExitStack() as stack:
        server = stack.enter_context(Server(rigged_prefix, {"autovacuum": "off"}))
        db = stack.enter_context(server.create_database("reuse"))
        full = create_events(db, "kind, amount hll_measure")
        make_room(db)
        if where == "standby":
            settings = {"hot_standby_feedback": "off", "max_standby_streaming_delay": -1}
            server, primary = stack.enter_context(Server(rigged_prefix, settings, server)), server
        else:
            primary = server
        observer, reader, writer = (
            stack.enter_context(host.connect("reuse")) for host in (server, server, primary)
        )
        reader.execute(f"SET test.broken = '{fault}'")
        before = scanned(db, query)
        point = "before a summary is copied"
        with paused(observer, reader, point, lambda: read(reader, query)) as reading:
            # The new summaries lack this row's page, and take the places of the old ones.
            with writer.transaction(force_rollback=True):
                insert_into_room(writer)
                vacuum(db)
            if where == "standby":
                catch_up(db, observer)
        expect(fault, reading.result(), before, full - RANGE)


def test_write_skew_is_detected(db, connect):
    full = create_events(db)
    make_room(db)
    sessions = connect(), connect()
    for session in sessions:
        session.execute(f"PREPARE daily AS {DAILY}")
        assert summarised(leaves(session, "EXECUTE daily")) == full
        session.execute("BEGIN ISOLATION LEVEL SERIALIZABLE")
        [leaf] = leaves(session, "EXECUTE daily")
        assert (leaf["Pages Summarised"], leaf["Pages Read"]) == (0, full + 1)
    with pytest.raises(psycopg.errors.SerializationFailure):
        for command in (NEW_ROW, "COMMIT"):
            for session in sessions:
                session.execute(command)


def test_write_skew_through_a_page_added_after_a_parallel_scan_was_shared_out(db, connect):
    create_events(db)
    db.execute(
        f"""CREATE FUNCTION gate() RETURNS bool STABLE PARALLEL SAFE LANGUAGE plpgsql
                AS 'BEGIN PERFORM pg_advisory_xact_lock(1); RETURN true; END';
            INSERT INTO events {new_rows(ROWS + 1, ROWS + 5000)};
            CREATE TABLE log (n int); ALTER TABLE events ALTER note SET STORAGE PLAIN;
            {PARALLEL}; SET max_parallel_workers = 0"""
    )
    query = "SELECT count(*) FROM events WHERE gate()"
    assert leaves(db, query)[0]["Parallel Aware"]
    writer = connect()
    db.execute("BEGIN ISOLATION LEVEL SERIALIZABLE")
    with held_up(writer, db, lambda: value(db, query)) as count:
        writer.execute(
            """BEGIN ISOLATION LEVEL SERIALIZABLE; TABLE log;
               INSERT INTO events (note) VALUES (repeat('x', 8000)); COMMIT"""
        )
    assert count.result() == ROWS + 5000
    with pytest.raises(psycopg.errors.SerializationFailure):
        db.execute("INSERT INTO log VALUES (1); COMMIT")


def test_old_snapshot_threshold(start_server, prefix):
    if prefix.major >= 17:
        pytest.skip("PostgreSQL 17 has no such setting")
    with start_server({"old_snapshot_threshold": "1h"}).create_database("aging") as db:
        full = create_events(db)
        assert value(db, "SELECT summarised_pages FROM hll_index_status('sketches')") == full
        assert checked(db) == 0


def test_row_level_security(db, reader):
    full = create_events(db)
    db.execute(
        f"""GRANT SELECT ON events TO {reader};
            ALTER TABLE events ENABLE ROW LEVEL SECURITY;
            CREATE POLICY visible ON events USING (kind = 'view' AND at >= '2025-01-03');
            CREATE FUNCTION leak(kind text) RETURNS boolean STABLE COST 0.001 LANGUAGE plpgsql
                AS $$ BEGIN RAISE NOTICE '%', kind; RETURN true; END $$;
            SET ROLE {reader}"""
    )
    seen = set()
    db.add_notice_handler(lambda notice: seen.add(notice.message_primary))
    assert checked(db, DAILY.replace("GROUP BY", "WHERE leak(kind) GROUP BY")) == full
    assert seen == {"view"}
    db.execute(f"RESET ROLE; ALTER POLICY visible ON events USING (id % 2 = 0); SET ROLE {reader}")
    assert checked(db) == 0


def test_privileges(db, reader):
    full = create_events(db)
    db.execute(f"GRANT SELECT ON events TO {reader}; SET ROLE {reader}; PREPARE daily AS {DAILY}")
    assert summarised(leaves(db, "EXECUTE daily")) == full
    with pytest.raises(psycopg.errors.InsufficientPrivilege, match="must be owner"):
        db.execute("SELECT hll_index_status('sketches')")
    db.execute(f"RESET ROLE; REVOKE SELECT ON events FROM {reader}; SET ROLE {reader}")
    with pytest.raises(psycopg.errors.InsufficientPrivilege):
        db.execute("EXECUTE daily")


def test_vacuum_evaluates_expressions_as_the_owner(db, reader):
    db.execute(
        """CREATE FUNCTION who(id int) RETURNS int IMMUTABLE LANGUAGE plpgsql
           AS $$ BEGIN IF id = 1 THEN RAISE NOTICE '%', current_user; END IF; RETURN 1; END $$"""
    )
    create_table(db)
    create_index(db, "who(id), user_id hll_distinct")
    db.execute(f"ALTER TABLE events OWNER TO {reader}; INSERT INTO events {new_rows(1, ROWS)}")
    users = []
    db.add_notice_handler(lambda notice: users.append(notice.message_primary))
    vacuum(db)
    assert users == [reader]
    assert checked(db, "SELECT hll_agg(user_id) FROM events") == pages_of(db) - 1


@pytest.mark.parametrize("kind", ["TABLE", "UNLOGGED TABLE"])
def test_crash(start_server, kind):
    server = start_server({"autovacuum": "off"})
    with server.create_database("crash") as db:
        full = create_events(db, kind=kind)
        assert checked(db) == full
    server.kill()
    server.start()
    with server.connect("crash") as db:
        assert checked(db) == (full if kind == "TABLE" else 0)
        db.execute(f"INSERT INTO events {new_rows(ROWS + 1, ROWS + 3010)}")
        vacuum(db, "ANALYZE")
        assert checked(db) == pages_of(db) - 1
