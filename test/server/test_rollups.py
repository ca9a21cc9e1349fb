"""The rollup recipes, as the examples have them, under concurrent connections."""

import itertools
import random
import re
import time
from concurrent.futures import ThreadPoolExecutor

import psycopg
import pytest

from scripts.cluster import REPOSITORY

DAY = "date '2027-01-01'"
ROLLUP = "SELECT day, users FROM daily_users ORDER BY day"
ONE_PASS = "SELECT day, hll_agg(user_id) FROM events GROUP BY day ORDER BY day"


def load(first, last, day=0):
    return f"INSERT INTO events SELECT {DAY} + {day}, generate_series({first}, {last})"


# Each meets a day that has users 1 to 100, few enough for a sketch to show every one.
CHANGES = {
    "load": load(101, 150),
    "load a known user": load(7, 7),
    "load a new day": load(1, 20, day=1),
    "erase": "DELETE FROM events WHERE user_id = 7",
    "erase another": "DELETE FROM events WHERE user_id = 8",
    "erase the day": f"DELETE FROM events WHERE day = {DAY}",
    "correct a user": "UPDATE events SET user_id = 999 WHERE user_id = 9",
    "correct a date": "UPDATE events SET day = day + 1 WHERE user_id = 10",
    "rebuild": f"CALL rebuild(ARRAY[{DAY}, {DAY} + 1])",
}


def example(name):
    text = (REPOSITORY / "examples" / name).read_text()
    return re.sub(r"^\\ir (.*)", lambda line: example(line[1]), text, flags=re.MULTILINE)


def definitions(recipe):
    """A recipe without its sample events."""
    return recipe.partition("INSERT INTO events")[0]


def documented(words):
    page = (REPOSITORY / "docs" / "rollups.md").read_text()
    (block,) = (block for block in page.split("```")[1::2] if words in block)
    return block.partition("\n")[2]


def partitioned(recipe, key="LIST (day)"):
    partitions = f"PARTITION BY {key}; CREATE TABLE rest PARTITION OF events DEFAULT;"
    return recipe.replace("user_id bigint);", f"user_id bigint) {partitions}")


@pytest.fixture(params=["incremental_rollup", "busy_rollup"])
def recipe(request):
    return example(f"{request.param}.sql")


@pytest.fixture
def changes(recipe, db):
    """Sets a recipe up, and gives the changes that it supports."""
    db.execute(recipe)
    reset(db)
    return CHANGES | ({"compact": "CALL compact()"} if "compact()" in recipe else {})


def reset(db):
    db.execute(f"DELETE FROM events; {load(1, 50)}; {load(51, 100)}")


def is_right(db):
    return db.execute(ROLLUP).fetchall() == db.execute(ONE_PASS).fetchall()


def start(db, pool, connection, statement):
    """Runs a statement until it ends or has to wait."""
    waits = f"SELECT pg_blocking_pids({connection.info.backend_pid}) <> '{{}}'"
    running = pool.submit(connection.execute, statement)
    while not running.done() and not db.execute(waits).fetchone()[0]:
        time.sleep(0.001)
    return running


def overlap(db, first, second, early, late, first_ends="COMMIT"):
    """`late` starts while `early` is uncommitted, and commits first unless it has to wait."""
    first.execute(f"BEGIN; {early}")
    with ThreadPoolExecutor() as pool:
        running = start(db, pool, second, late)
        first.execute(first_ends)
        running.result()


def test_late_commit_loses_nobody(db, connect, changes):
    db.execute("DELETE FROM events")
    overlap(db, connect(), connect(), load(1, 100), load(101, 150))
    db.execute(load(151, 151))
    assert db.execute("SELECT hll_count(users) FROM daily_users").fetchall() == [(151,)]


def test_erasing_beside_a_load_loses_nobody_else(db, connect, changes):
    overlap(db, connect(), connect(), changes["load"], changes["erase"])
    assert db.execute("SELECT hll_count(users) FROM daily_users").fetchall() == [(149,)]


@pytest.mark.parametrize("first_ends", ["COMMIT", "ROLLBACK"])
def test_every_pair_of_changes(db, connect, changes, first_ends):
    first, second = connect(), connect()
    for early, late in itertools.product(changes, repeat=2):
        overlap(db, first, second, changes[early], changes[late], first_ends)
        assert is_right(db), (early, late)
        reset(db)


def test_documented_add_that_writes_nothing_survives_a_rebuild(db, connect):
    add = documented("WHERE NOT")
    db.execute(example("incremental_rollup.sql"))
    event = "INSERT INTO events VALUES ('2026-01-05', 42);"
    db.execute(f"{event} DROP TRIGGER rollup_insert ON events")
    overlap(db, connect(), connect(), event + add, "DELETE FROM events WHERE user_id = 42")
    assert is_right(db)


@pytest.mark.parametrize("level", ["REPEATABLE READ", "SERIALIZABLE"])
def test_old_snapshot_may_load_but_not_rebuild(db, changes, level):
    db.execute(f"BEGIN ISOLATION LEVEL {level}; {changes['load']}; COMMIT")
    with pytest.raises(psycopg.errors.InvalidTransactionState, match="READ COMMITTED"):
        db.execute(f"BEGIN ISOLATION LEVEL {level}; {changes['erase']}")
    db.execute("ROLLBACK")
    assert is_right(db)


def test_statement_that_makes_several_kinds_of_change(db, changes):
    db.execute(
        f"""WITH erased AS ({changes['erase']}), corrected AS ({changes['correct a date']})
            {changes['load']}"""
    )
    assert is_right(db)


@pytest.mark.parametrize("table", ["events", "middle", "leaf", "rest"])
def test_writing_to_any_partition(db, recipe, table):
    db.execute(partitioned(recipe))
    if table != "rest":
        db.execute(
            f"""CREATE TABLE middle PARTITION OF events FOR VALUES IN ({DAY}, {DAY} + 1)
                    PARTITION BY RANGE (user_id);
                CREATE TABLE leaf PARTITION OF middle DEFAULT"""
        )
    with db.cursor().copy(f"COPY {table} FROM STDIN") as copy:
        copy.write("".join(f"2027-01-01\t{user}\n" for user in range(1, 101)))
    assert is_right(db)
    for name, change in CHANGES.items():
        with db.transaction(force_rollback=True):
            db.execute(change.replace("events", table))
            assert is_right(db), name


def test_attached_table_is_counted_and_detached_one_is_let_go(db, recipe):
    db.execute(partitioned(recipe))
    db.execute(f"CREATE TABLE staged AS SELECT generate_series(1, 9)::bigint user_id, {DAY} AS day")
    db.execute("ALTER TABLE staged ALTER day SET NOT NULL")
    attach = f"ALTER TABLE events ATTACH PARTITION staged FOR VALUES IN ({DAY})"
    db.execute(attach)
    assert is_right(db)

    before = db.execute(ROLLUP).fetchall()
    db.execute(f"ALTER TABLE events DETACH PARTITION staged; INSERT INTO staged VALUES (10, {DAY})")
    assert db.execute(ROLLUP).fetchall() == before

    with pytest.raises(psycopg.errors.InvalidTransactionState, match="READ COMMITTED"):
        db.execute(f"BEGIN ISOLATION LEVEL REPEATABLE READ; {attach}")
    db.execute(f"ROLLBACK; {attach}")
    assert is_right(db)


def test_rebuild_sees_a_partition_that_was_attached_during_its_transaction(db, connect, recipe):
    by_user = "RANGE (user_id); CREATE TABLE low PARTITION OF events FOR VALUES FROM (0) TO (1e6)"
    db.execute(partitioned(recipe, by_user))
    db.execute("DROP TABLE rest; CREATE TABLE staged (LIKE events)")
    db.execute(f"{load(1, 100)}; {load(-20, -1).replace('events', 'staged')}")
    attach = "ALTER TABLE events ATTACH PARTITION staged FOR VALUES FROM (MINVALUE) TO (0)"
    # These leave a cached plan and its locks, so nothing tells the last of a new partition.
    early = f"CALL rebuild(ARRAY[{DAY} + 1]); " * 7
    overlap(db, connect(), connect(), early, attach, f"CALL rebuild(ARRAY[{DAY}]); COMMIT")
    assert is_right(db)


@pytest.mark.parametrize("expire", ["DROP TABLE oldest", "TRUNCATE oldest"])
def test_expired_day_keeps_its_count_and_takes_late_events(db, recipe, expire):
    db.execute(partitioned(recipe))
    db.execute(f"CREATE TABLE oldest PARTITION OF events FOR VALUES IN ({DAY}); {load(1, 100)}")
    db.execute(f"{expire}; {load(101, 102)}; {load(103, 103, day=1)}")
    count = f"SELECT hll_count(users) FROM daily_users WHERE day = {DAY}"
    assert db.execute(count).fetchone() == (102,)

    for change in (
        f"UPDATE events SET day = {DAY} WHERE day = {DAY} + 1",
        f"UPDATE events SET user_id = 7 WHERE day = {DAY}",
        "DELETE FROM events WHERE user_id = 101",
    ):
        with pytest.raises(psycopg.errors.ObjectNotInPrerequisiteState, match="2027") as refusal:
            db.execute(change)
    assert db.execute(count).fetchone() == (102,)

    db.execute(re.search(r"CALL .*\)", refusal.value.diag.message_hint)[0])
    db.execute(change)
    assert is_right(db)


def test_ordinary_owner_is_refused_only_a_partitioned_table(db, recipe):
    name = db.info.dbname
    db.execute(f"CREATE ROLE {name}; GRANT CREATE ON SCHEMA public TO {name}; SET ROLE {name}")
    with pytest.raises(psycopg.errors.InsufficientPrivilege, match="event trigger"):
        db.execute(partitioned(recipe))
    db.execute(recipe)
    assert is_right(db)


def test_other_tables_and_other_search_paths(db, recipe):
    db.execute(partitioned(recipe))
    db.execute(
        f"""SET search_path = '';
            CREATE TEMP TABLE events (day date) PARTITION BY LIST (day);
            CREATE TEMP TABLE other PARTITION OF events DEFAULT; INSERT INTO other VALUES ({DAY});
            DROP TABLE events;
            CREATE SCHEMA parts CREATE TABLE part PARTITION OF public.events FOR VALUES IN ({DAY});
            RESET search_path; INSERT INTO parts.part VALUES ({DAY}, 1)"""
    )
    assert is_right(db)


def test_traffic_is_not_rolled_up_again_from_a_late_packet_alone(db):
    db.execute(example("traffic.sql"))
    db.execute("TRUNCATE packets; INSERT INTO packets VALUES ('2026-03-01 01:30', '10.0.0.1', 40)")
    with pytest.raises(psycopg.errors.ObjectNotInPrerequisiteState):
        db.execute("CALL roll_up('2026-03-01 01:00', '2026-03-01 02:00')")


def test_random_transactions_leave_every_snapshot_right(db, connect, changes):
    def work(seed, connection):
        choose = random.Random(seed)
        connection.execute("SET deadlock_timeout = 10")
        committed = 0
        for _ in range(40):
            try:
                with connection.transaction():
                    for statement in choose.choices(list(changes.values()), k=2):
                        connection.execute(statement)
                committed += 1
            except psycopg.errors.DeadlockDetected:
                pass
            with connection.transaction():
                connection.execute("SET TRANSACTION ISOLATION LEVEL REPEATABLE READ")
                assert is_right(connection)
        return committed

    with ThreadPoolExecutor(4) as pool:
        assert all(pool.map(work, range(4), [connect() for _ in range(4)]))


def test_rollup_ignores_the_writers_search_path(db, recipe):
    """Each schema has a rollup of its own, and a temporary table has the name of both tables."""
    odd = '"it\'s; ""%s"", b"'
    db.execute(f"CREATE SCHEMA {odd}; SET search_path = {odd}, public; {recipe}")
    db.execute(f"RESET search_path; {recipe}; CREATE TEMP TABLE events (LIKE events)")
    for schema in odd, "public":
        for change in CHANGES.values():
            db.execute(re.sub("events|rebuild", rf"{schema}.\g<0>", change))
    db.execute("DROP TABLE pg_temp.events")
    assert is_right(db)
    db.execute(f"SET search_path = {odd}, public")
    assert is_right(db)


def test_owner_with_a_schema_of_its_own_adds_a_partition(db, recipe, reader):
    db.execute(partitioned(recipe))
    odd = '"it\'s; ""%s"" $sql$"'
    db.execute(
        f"""ALTER TABLE events OWNER TO {reader}; CREATE SCHEMA AUTHORIZATION {reader};
            GRANT ALL ON ALL TABLES IN SCHEMA public TO {reader}; SET ROLE {reader};
            CREATE TABLE events (day date);
            CREATE TABLE {odd} PARTITION OF public.events FOR VALUES IN ({DAY});
            INSERT INTO {odd} VALUES ({DAY}, 1), ({DAY}, 2); DELETE FROM {odd} WHERE user_id = 1;
            RESET ROLE"""
    )
    assert is_right(db)


def test_other_roles_define_their_tables_as_before(db, recipe, reader):
    db.execute(f"CREATE SCHEMA private; SET search_path = private, public; {partitioned(recipe)}")
    db.execute(f"RESET search_path; CREATE SCHEMA AUTHORIZATION {reader}; SET ROLE {reader}")
    db.execute(
        """BEGIN ISOLATION LEVEL SERIALIZABLE;
           CREATE TABLE events (id serial, day date) PARTITION BY LIST (day);
           CREATE TABLE part PARTITION OF events DEFAULT; ALTER TABLE events DROP id;
           ALTER TABLE events DETACH PARTITION part; COMMIT"""
    )
    triggers = "SELECT FROM pg_trigger WHERE tgrelid IN ('events'::regclass, 'part'::regclass)"
    assert not db.execute(triggers).fetchall()


def test_altering_a_partition_does_not_wait_for_another(db, connect, recipe):
    db.execute(partitioned(recipe))
    db.execute(f"CREATE TABLE part PARTITION OF events FOR VALUES IN ({DAY})")
    connect().execute("BEGIN; LOCK TABLE rest")
    db.execute("SET lock_timeout = '5s'; ALTER TABLE part SET (fillfactor = 90)")


def test_correction_beside_a_concurrent_detach_keeps_the_days_count(db, connect, recipe):
    db.execute(partitioned(definitions(recipe)).replace("DEFAULT;", f"FOR VALUES IN ({DAY});"))
    db.execute(f"{load(1, 100)}; SELECT pg_advisory_lock(1)")
    slow = f"{CHANGES['erase']} AND pg_advisory_xact_lock(1) IS NOT NULL"
    with ThreadPoolExecutor() as pool:
        erase = start(db, pool, connect(), slow)
        detach = start(db, pool, connect(), "ALTER TABLE events DETACH PARTITION rest CONCURRENTLY")
        db.execute("SELECT pg_advisory_unlock(1)")
        detach.result()
    db.execute(f"INSERT INTO rest VALUES ({DAY}, 101)")
    assert db.execute("SELECT hll_count(users) FROM daily_users").fetchall() == [(100,)]
    assert isinstance(erase.exception(), psycopg.errors.ObjectInUse)


def test_rebuild_refuses_a_role_that_sees_only_some_events(db, changes, reader):
    db.execute(
        f"""GRANT ALL ON ALL TABLES IN SCHEMA public TO {reader};
            ALTER TABLE events ENABLE ROW LEVEL SECURITY;
            CREATE POLICY few ON events USING (user_id < 10); SET ROLE {reader}"""
    )
    db.execute(load(0, 0))
    for change in changes["erase"], changes["rebuild"]:
        with pytest.raises(psycopg.errors.InsufficientPrivilege, match="row-level security"):
            db.execute(change)


def test_inheritance_is_refused(db, recipe):
    child = "CREATE TABLE child () INHERITS (events);"
    with pytest.raises(psycopg.errors.FeatureNotSupported, match="inheritance"):
        db.execute(definitions(recipe).replace("user_id bigint);", f"user_id bigint); {child}"))
    db.execute(recipe + child)
    with pytest.raises(psycopg.errors.FeatureNotSupported, match="inheritance"):
        db.execute(load(1, 1))


@pytest.mark.parametrize("layout", [str, partitioned], ids=["plain", "partitioned"])
def test_events_cannot_become_a_partition(db, recipe, layout):
    db.execute(f"{layout(recipe)}; CREATE TABLE parent (LIKE events) PARTITION BY LIST (day)")
    with pytest.raises(psycopg.errors.FeatureNotSupported, match="rollup"):
        db.execute("ALTER TABLE parent ATTACH PARTITION events DEFAULT")


def test_foreign_partition_is_refused(db, recipe):
    db.execute(partitioned(recipe))
    db.execute("CREATE FOREIGN DATA WRAPPER idle; CREATE SERVER idle FOREIGN DATA WRAPPER idle")
    with pytest.raises(psycopg.errors.WrongObjectType, match="foreign table"):
        db.execute(f"CREATE FOREIGN TABLE f PARTITION OF events FOR VALUES IN ({DAY}) SERVER idle")


def test_rows_that_move_between_partitions(db, recipe):
    db.execute(partitioned(definitions(recipe)))
    db.execute(
        f"""CREATE TABLE part PARTITION OF events FOR VALUES IN ({DAY}); {load(1, 100)};
            CREATE TABLE users AS SELECT generate_series(1, 200)::bigint AS id;
            INSERT INTO events VALUES ({DAY} + 5, NULL), ({DAY} + 5, NULL), ({DAY} + 6, 1);
            ALTER TABLE users ADD PRIMARY KEY (id);
            ALTER TABLE events ADD FOREIGN KEY (user_id) REFERENCES users ON DELETE CASCADE;
            CREATE UNIQUE INDEX ON events (day, user_id)"""
    )
    statements = [
        CHANGES["correct a date"],
        f"UPDATE events SET day = {DAY} + 6 WHERE user_id IS NULL",
        "DELETE FROM users WHERE id < 4",
        f"{load(100, 101)} ON CONFLICT (day, user_id) DO UPDATE SET user_id = 200",
    ]
    if db.info.server_version >= 150000:
        statements.append(
            f"""MERGE INTO events USING users ON user_id = id
                WHEN MATCHED AND id < 20 THEN DELETE
                WHEN MATCHED AND id < 40 THEN UPDATE SET day = day + 2
                WHEN NOT MATCHED THEN INSERT VALUES ({DAY} + 3, id)"""
        )
    for statement in statements:
        db.execute(statement)
        assert is_right(db), statement


def test_dump_and_restore(server, db, recipe):
    db.execute(partitioned(recipe))
    dump = f"{server.host}/rollup.dump"
    server.run_tool("pg_dump", "-Fc", "-f", dump, db.info.dbname)
    server.run_tool("pg_restore", "--clean", "-j2", "-d", db.info.dbname, dump)
    db.execute(f"CREATE TABLE part PARTITION OF events FOR VALUES IN ({DAY})")
    db.execute(f"INSERT INTO part VALUES ({DAY}, 1); {CHANGES['erase']}")
    assert is_right(db)


def test_documented_removal_leaves_no_trigger(db, recipe):
    db.execute(partitioned(recipe))
    db.execute(documented("DROP ROUTINE"))
    assert not db.execute("SELECT FROM pg_trigger UNION SELECT FROM pg_event_trigger").fetchall()
    db.execute(f"{load(1, 100)}; {example('rollup/triggers.sql')}")
    assert is_right(db)
