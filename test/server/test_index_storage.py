"""The sketch index's definition, advice and pages: bad input, damage, and the pinned format."""

import json
import random
import struct
from pathlib import Path

import psycopg
import pytest
from index_support import (
    DAILY,
    ROWS,
    checked,
    create_events,
    create_index,
    create_table,
    held_up,
    new_rows,
    pages_of,
    vacuum,
    value,
)

GOLDEN = Path(__file__).with_name("golden") / "sketch_index_1.json"
PAGE = 8192
HEADER = 24

COLUMNS = (
    "at timestamptz, local timestamp, day date, id int, price float8, cost numeric, tags text[]"
)


@pytest.mark.parametrize(
    "definition, sqlstate, advice",
    [
        ("(day hll_time)", "42804", "Leave the class out"),
        ("(cost)", "42804", "hll_measure"),
        ("(price)", "42804", "hll_distinct"),
        ("(hll_hash(id))", "42804", "hll_classic"),
        ("((id::text::bpchar))", "42804", "A dimension is"),
        ("(tags hll_distinct)", "42804", "Count a number"),
        ("(id hll_classic)", "42804", "hll_hash_bigint(user_id) hll_classic"),
        ("(price hll_measure)", "42804", "depends on their order"),
        ("(at, local)", "42P17", "write hll_dimension"),
        ("(at hll_time (bucket = 'year'))", "22023", '"day"'),
        ("(at hll_time (zone = 'Mars/Olympus'))", "22023", "pg_timezone_names"),
        ("(local hll_time (zone = 'Asia/Tokyo'))", "22023", "Leave the option zone out"),
        ("(id hll_distinct (log2m = 21))", "22023", '"4" and "20"'),
        ("(id hll_distinct (regwidth = 5))", "22023", 'unrecognized parameter "regwidth"'),
        ("(hll_hash(id) hll_classic (expthresh = 100))", "22023", "a power of two"),
        ("(id) WITH (bucket = 'day')", "22023", "at hll_time (bucket = 'day')"),
        ("(id) WITH (pages_per_range = 1025)", "22023", "from 1 to 1024"),
        ("(hll_hash(events) hll_classic)", "0A000", "Name the columns"),
        ("(id) WHERE events IS NOT NULL", "0A000", "Name the columns"),
        ("(id) INCLUDE (cost)", "0A000", "included columns"),
    ],
)
def test_bad_definition(db, definition, sqlstate, advice):
    db.execute(f"CREATE TABLE events ({COLUMNS})")
    with pytest.raises(psycopg.Error) as error:
        db.execute(f"CREATE INDEX ON events USING hll {definition}")
    assert error.value.sqlstate == sqlstate
    assert advice in str(error.value)


def test_most_columns_that_an_entry_keeps(db):
    names = [f"c{n}" for n in range(64)]
    db.execute(
        f"""CREATE TABLE events AS SELECT {", ".join(f"id % 2 AS {name}" for name in names)}
            FROM generate_series(1, 5000) id"""
    )
    vacuum(db, "ANALYZE")
    with pytest.raises(psycopg.errors.TooManyColumns, match="generated column"):
        create_index(db, f"({'+'.join(names)})")
    key = "+".join(names[1:])
    create_index(db, f"({key})")
    assert checked(db, f"SELECT {key}, count(*) FROM events GROUP BY 1") >= pages_of(db) - 1


def test_table_must_be_a_heap(prefix, db):
    prefix.install_stand_in("other_heap")
    db.execute(
        """CREATE FUNCTION other_heap_handler(internal) RETURNS table_am_handler
               LANGUAGE C AS 'other_heap';
           CREATE ACCESS METHOD other TYPE TABLE HANDLER other_heap_handler;
           CREATE ACCESS METHOD alias TYPE TABLE HANDLER heap_tableam_handler;
           CREATE TABLE refused (id int) USING other; CREATE TABLE taken (id int) USING alias;
           CREATE INDEX ON taken USING hll (id)"""
    )
    with pytest.raises(psycopg.errors.FeatureNotSupported, match="rollup table"):
        db.execute("CREATE INDEX ON refused USING hll (id)")


def test_text_is_counted_only_in_utf8(server):
    with server.create_database("latin_index", "ENCODING LATIN1 TEMPLATE template0") as db:
        db.execute("CREATE TABLE events (name text); CREATE INDEX ON events USING hll (name)")
        with pytest.raises(psycopg.errors.DatatypeMismatch, match="UTF8"):
            db.execute("CREATE INDEX ON events USING hll (name hll_distinct)")


def test_operator_classes_are_valid(db):
    classes = "pg_opclass WHERE opcmethod = (SELECT oid FROM pg_am WHERE amname = 'hll')"
    assert value(db, f"SELECT array_agg(amvalidate(oid)) FROM {classes}") == [True] * 7


def test_status_takes_only_sketch_indexes(db):
    db.execute("CREATE TABLE events (id int PRIMARY KEY)")
    for name in ("events", "events_pkey"):
        with pytest.raises(psycopg.errors.WrongObjectType, match="USING hll"):
            db.execute("SELECT hll_index_status(%s)", [name])
    with pytest.raises(psycopg.errors.UndefinedTable):
        db.execute("SELECT hll_index_status(1)")


def test_dump_and_restore(server, db):
    create_events(
        db, "at hll_time (bucket = day, zone = 'Asia/Tokyo'), id hll_distinct (log2m = 9)"
    )
    definition = "SELECT pg_get_indexdef('sketches'::regclass)"
    before = value(db, definition)
    dump = Path(server.host, "index.dump")
    server.run_tool("pg_dump", "-Fc", "-f", dump, db.info.dbname)
    db.execute("DROP TABLE events; DROP EXTENSION hll")
    server.run_tool("pg_restore", "--exit-on-error", "-d", db.info.dbname, dump)
    assert value(db, definition) == before


def test_pg_upgrade_keeps_the_summaries(start_server, prefix):
    old, new = start_server({"autovacuum": "off"}), start_server({"autovacuum": "off"})
    query = "SELECT at::date, upper(kind), hll_agg(user_id, 9) FROM events GROUP BY 1, 2"
    with old.create_database("kept") as db:
        columns = "at hll_time (bucket = day), upper(kind), user_id hll_distinct (log2m = 9)"
        full = create_events(db, columns)
    old.stop()
    new.stop()
    new.run_tool(
        *("pg_upgrade", "-b", prefix.bindir, "-B", prefix.bindir),
        *("-d", old.data, "-D", new.data, "--link"),
    )
    new.start()
    with new.connect("kept") as db:
        assert checked(db, query) == full


def notices_of(db, work):
    found = []
    db.add_notice_handler(lambda n: found.append((n.message_detail, n.message_hint)))
    work()
    return list(found)


def test_following_the_notices_fills_the_index(db):
    db.execute(
        f"""CREATE SCHEMA "My Schema";
            CREATE TABLE "My Schema"."it's" (id, at, kind, user_id, amount, note)
            WITH (autovacuum_enabled = off, vacuum_index_cleanup = off) AS {new_rows(1, ROWS)}"""
    )
    create = """CREATE INDEX ON "My Schema"."it's" USING hll (kind)"""
    hints = [hint for _, hint in notices_of(db, lambda: db.execute(create))]
    assert hints == [
        """Run VACUUM "My Schema"."it's";""",
        """Run ALTER TABLE "My Schema"."it's" SET (autovacuum_enabled = on, """
        "vacuum_index_cleanup = auto, autovacuum_vacuum_insert_scale_factor = 0, "
        "autovacuum_vacuum_insert_threshold = 50000);",
    ]
    for hint in reversed(hints):
        db.execute(hint.removeprefix("Run "))
    assert checked(db, """SELECT count(*) FROM "My Schema"."it's" """) > 200
    assert notices_of(db, lambda: db.execute(create)) == []


@pytest.mark.parametrize(
    "columns, memory, cause",
    [("at, user_id", "64MB", "Fewer than 16"), ("(id % 1000), id hll_distinct", "1MB", "must fit")],
)
def test_notice_says_why_little_is_covered(db, columns, memory, cause):
    create_table(db)
    db.execute(f"INSERT INTO events {new_rows(1, 4 * ROWS)}; SET maintenance_work_mem = '{memory}'")
    vacuum(db)
    create = f"CREATE INDEX sketches ON events USING hll ({columns})"
    assert cause in notices_of(db, lambda: db.execute(create))[0][0]
    assert value(db, "SELECT coverage FROM hll_index_status('sketches')") < 0.1


def test_build_reports_progress_and_keeps_the_tables_statistics(db, connect):
    create_events(db)
    db.execute(
        """DROP INDEX sketches;
           CREATE FUNCTION slow(id int) RETURNS int IMMUTABLE LANGUAGE plpgsql AS $$
           BEGIN IF id = 20000 THEN PERFORM pg_advisory_xact_lock(1); END IF; RETURN 1; END $$"""
    )
    builder = connect()
    with held_up(db, builder, lambda: create_index(builder, "slow(id)")):
        [(phase, done, total)] = db.execute(
            """SELECT phase, blocks_done, blocks_total FROM pg_stat_progress_create_index
               WHERE relid = 'events'::regclass"""
        )
    assert (phase, total) == ("building index: summarising table", pages_of(db))
    assert 0.6 < done / total < 0.7
    assert value(db, "SELECT reltuples FROM pg_class WHERE relname = 'events'") == ROWS


class StoredIndex:
    """The file of an index, on a server that is stopped while it is changed."""

    def __init__(self, server, db):
        self.server = server
        self.name = db.info.dbname
        self.file = server.data / value(db, "SELECT pg_relation_filepath('sketches')")
        db.execute("CHECKPOINT")
        self.bytes = self.file.read_bytes()

    def contents(self):
        """Each page without its header, or the zeros after its content."""
        pages = [self.bytes[at : at + PAGE] for at in range(0, len(self.bytes), PAGE)]
        return [(p[HEADER : struct.unpack_from("H", p, 12)[0]], p[-16:]) for p in pages]

    def replace(self, new):
        self.server.stop()
        self.file.write_bytes(new)
        self.server.start()
        return self.server.connect(self.name)


@pytest.fixture
def plain_server(start_server):
    """Without data checksums, which would find most damage first."""
    server = start_server({"autovacuum": "off"})
    server.stop()
    if "checksum version:           0" not in server.run_tool("pg_controldata", server.data):
        server.run_tool("pg_checksums", "--disable", "--no-sync", server.data)
    server.start()
    return server


def test_damage_is_an_error_that_advises_reindex(plain_server):
    db = plain_server.create_database("damaged")
    create_events(db)
    db.execute("ALTER INDEX sketches SET (pages_per_range = 100); REINDEX INDEX sketches")
    stored = StoredIndex(plain_server, db)
    db.close()
    good, rng = stored.bytes, random.Random(1)

    def flipped(at):
        return good[:at] + bytes([good[at] ^ 1 << rng.randrange(8)]) + good[at + 1 :]

    def with_page(block, page):
        return good[: block * PAGE] + page + good[(block + 1) * PAGE :]

    files = [b"", good[:PAGE], good[:-PAGE], with_page(2, good[3 * PAGE : 4 * PAGE])]
    for block in (0, 1, 2):
        content, _ = stored.contents()[block]
        places = HEADER + rng.randrange(len(content)), 12, PAGE - 1 - rng.randrange(16)
        files += [flipped(block * PAGE + place) for place in places]
        files += [with_page(block, bytes(PAGE)), with_page(block, rng.randbytes(PAGE))]
    for file in files:
        with stored.replace(file) as db:
            with pytest.raises(psycopg.InternalError, match="REINDEX") as error:
                db.execute(DAILY)
            assert error.value.sqlstate in ("XX001", "XX002")

    # A write must not put a good checksum on a damaged directory.
    with stored.replace(flipped(PAGE + HEADER + 60)) as db:
        for command in (f"INSERT INTO events {new_rows(1, 1)}", "VACUUM events"):
            with pytest.raises(
                psycopg.errors.IndexCorrupted, match="REINDEX INDEX public.sketches"
            ):
                db.execute(command)
        db.execute("REINDEX INDEX sketches")
        assert checked(db) >= pages_of(db) - 1


def test_version_1_pages_are_pinned(plain_server):
    """A released library must write these pages, or take a new version and still read them."""
    with plain_server.create_database("pinned") as db:
        db.execute(
            """CREATE TABLE events WITH (fillfactor = 12) AS
               SELECT timestamptz '2025-01-01' AS at, 'view' AS kind, id % 5 AS id,
                      id * 0.25 AS cost
               FROM generate_series(1, 1200) id"""
        )
        vacuum(db, "ANALYZE")
        db.execute(
            """CREATE INDEX sketches ON events USING hll
               (at, upper(kind), id hll_distinct, hll_hash(id) hll_classic, cost hll_measure)
               WITH (pages_per_range = 2)"""
        )
        contents = StoredIndex(plain_server, db).contents()
    # The metapage, a directory, a range's summary and its group's.
    chosen = {block: contents[block] for block in (0, 1, 2, 34)}
    pages = {str(block): [part.hex() for part in page] for block, page in chosen.items()}
    assert pages == json.loads(GOLDEN.read_text())
