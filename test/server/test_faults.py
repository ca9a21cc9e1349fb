"""Crashes, dumps, COPY and replication keep every byte."""

import itertools
import threading
import time
from concurrent.futures import ThreadPoolExecutor

import psycopg
import pytest
from samples import create_samples

CONTENT = "SELECT id, s::bytea, hash::bigint FROM samples ORDER BY id"

# A few values from each transaction, so that a lost one shows in the bytes. log2m 16 is toasted.
BATCH = "generate_series({0} * 300, {0} * 300 + 299) i"
SKETCHES = "hll_add_agg(hll_hash(i), 16), hll_agg(i, 16), hll_agg_for('redis', i)"
UPSERT = f"""
    WITH noted AS (INSERT INTO batches VALUES (%(n)s))
    INSERT INTO rollup AS r SELECT %(n)s %% 3, {SKETCHES} FROM {BATCH.format("%(n)s::int")}
    ON CONFLICT (key) DO UPDATE SET classic = r.classic || excluded.classic,
        bitmap = r.bitmap || excluded.bitmap, redis = r.redis || excluded.redis"""


def rows(db, query=CONTENT):
    return db.execute(query).fetchall()


def wait_until(condition):
    deadline = time.monotonic() + 60
    while not condition():
        assert time.monotonic() < deadline
        time.sleep(0.02)


@pytest.mark.parametrize("crashes", [2, pytest.param(30, marks=pytest.mark.soak)])
def test_kill_9_during_upserts_loses_no_committed_sketch(start_server, crashes):
    server = start_server()
    with server.create_database("crash") as db:
        db.execute(
            """CREATE TABLE batches (n int);
               CREATE TABLE rollup (key int PRIMARY KEY, classic hll, bitmap hll, redis hll)"""
        )
    numbers = itertools.count()
    acknowledged = []

    def upsert_until_killed(connected):
        with pytest.raises(psycopg.OperationalError), server.connect("crash") as db:
            connected.wait(60)
            for n in numbers:
                db.execute(UPSERT, {"n": n})
                acknowledged.append(n)

    for _ in range(crashes):
        enough = len(acknowledged) + 100
        with ThreadPoolExecutor(4) as pool:
            writers = pool.map(upsert_until_killed, [threading.Barrier(4)] * 4)
            try:
                wait_until(lambda: len(acknowledged) >= enough)
            finally:
                server.kill()
            list(writers)
        server.start()

        with server.connect("crash") as db:
            assert {n for (n,) in rows(db, "TABLE batches")} >= set(acknowledged)
            rebuilt = f"SELECT n % 3, {SKETCHES} FROM batches, {BATCH.format('n')} GROUP BY 1"
            assert sorted(rows(db, "TABLE rollup")) == sorted(rows(db, rebuilt))
    assert server.log.read_text().count("automatic recovery in progress") == crashes


@pytest.mark.parametrize(
    "options, bytea_output", [([], "hex"), ([], "escape"), (["--inserts"], "hex")]
)
def test_dump_and_restore(server, db, options, bytea_output):
    name, dump = db.info.dbname, f"{server.host}/{db.info.dbname}.dump"
    create_samples(db)
    db.execute(f"ALTER DATABASE {name} SET bytea_output = {bytea_output}")
    server.run_tool("pg_dump", "--format=custom", "--no-sync", "--file", dump, *options, name)
    db.execute(f"CREATE DATABASE {name}_restored")
    db.execute(f"ALTER DATABASE {name}_restored SET hll.max_sparse = 0")
    server.run_tool("pg_restore", "--exit-on-error", "--dbname", f"{name}_restored", dump)
    with server.connect(f"{name}_restored") as restored:
        assert rows(restored) == rows(db)


@pytest.mark.parametrize("form", ["binary", "text", "csv"])
def test_copy(db, form):
    create_samples(db)
    expected = rows(db)
    with db.cursor().copy(f"COPY samples TO STDOUT (FORMAT {form})") as copy:
        data = b"".join(copy)
    db.execute("TRUNCATE samples")
    with db.cursor().copy(f"COPY samples FROM STDIN (FORMAT {form})") as copy:
        copy.write(data)
    assert rows(db) == expected


def change_samples(db):
    """Updates that leave a toasted sketch as it is, that replace it, and deletes."""
    db.execute(
        """INSERT INTO samples SELECT -id, s, hash FROM samples;
           UPDATE samples SET hash = hll_hash(id), s = s || NULL::hll;
           UPDATE samples SET s = s::hll(10) WHERE id < 0;
           INSERT INTO samples SELECT id + 1000, s, hash FROM samples;
           DELETE FROM samples WHERE id BETWEEN 0 AND 1000"""
    )


def test_streaming_replication(start_server):
    primary = start_server()
    with primary.create_database("source") as db:
        create_samples(db)
        standby = start_server(primary=primary)
        change_samples(db)
        with standby.connect("source") as replica:
            wait_until(lambda: rows(replica) == rows(db))
            unions = """SELECT hll_merge_agg(s), hll_count(hll_merge_agg(s)), pg_is_in_recovery()
                        FROM samples GROUP BY hll_format(s) ORDER BY 1"""
            assert rows(replica, unions) == [(*row[:2], True) for row in rows(db, unions)]


@pytest.mark.parametrize("binary", [False, True])
def test_logical_replication_finds_rows_by_their_sketches(start_server, binary):
    server = start_server({"wal_level": "logical", "wal_retrieve_retry_interval": "10ms"})
    with server.create_database("source") as db, server.create_database("target") as replica:
        create_samples(db)
        db.execute("ALTER TABLE samples REPLICA IDENTITY FULL; CREATE PUBLICATION p FOR ALL TABLES")
        db.execute("SELECT pg_create_logical_replication_slot('s', 'pgoutput')")

        # Nothing is compressed here, so equal sketches differ on disk.
        replica.execute("CREATE TABLE samples (id int, s hll, hash hll_hashval)")
        replica.execute(
            f"""CREATE SUBSCRIPTION s CONNECTION '{server.dsn("source")}' PUBLICATION p
                WITH (create_slot = false, binary = {binary})"""
        )
        wait_until(lambda: rows(replica) == rows(db))
        change_samples(db)
        wait_until(lambda: rows(replica) == rows(db))
