"""The extension as an object: trusted, relocatable, commented, and unambiguous for Citus."""

import subprocess

from catalog import DECOYS, MEMBERS, describe_extension

# The names that Citus looks up, with their numbers of arguments.
CITUS_LOOKUPS = [
    ("hll_cardinality", 1),
    ("hll_union_agg", 1),
    *(("hll_add_agg", count) for count in range(1, 6)),
    *((f"hll_hash_{name}", 2) for name in ("integer", "bigint", "text", "any")),
]


def become_owner(db):
    """Switches to an ordinary role that owns the database, which has no extension."""
    name = db.info.dbname
    db.execute(
        f"""DROP EXTENSION hll; CREATE ROLE {name}; ALTER DATABASE {name} OWNER TO {name};
            SET ROLE {name}"""
    )


def test_ordinary_owner_creates_uses_and_drops_it(db):
    become_owner(db)
    db.execute("CREATE EXTENSION hll")
    assert db.execute("SELECT #hll_agg(i) FROM generate_series(1, 9) i").fetchone() == (9,)
    owners = f"""SELECT DISTINCT proowner::regrole::text FROM pg_proc
                 WHERE (tableoid, oid) IN ({MEMBERS})"""
    assert db.execute(owners).fetchall() == [("postgres",)]
    db.execute("DROP EXTENSION hll")


def test_decoys_in_the_schema_and_on_the_path_change_nothing(db):
    expected = describe_extension(db)
    become_owner(db)
    db.execute(DECOYS)
    db.execute("SET search_path = pg_temp, public, pg_catalog; CREATE EXTENSION hll SCHEMA public")
    assert describe_extension(db) == expected


def test_moved_extension_works_off_the_path_and_restores(server, db):
    db.execute(
        """CREATE TABLE t (day int, users hll(12), n float8 GENERATED ALWAYS AS (#users) STORED);
           CREATE UNIQUE INDEX ON t (users);
           INSERT INTO t SELECT i % 3, hll_add_agg(hll_hash(i), 12)
               FROM generate_series(1, 9000) i GROUP BY 1;
           CREATE VIEW v AS
               SELECT hll_union_agg(users) || hll_hash_text('x'), sum(n),
                      hll_agg(ROW(day, hll_hash(day))),
                      hll_merge(hll_merge_agg(users), hll_empty()), approx_count_distinct(day)
               FROM t"""
    )
    expected = db.execute("TABLE v").fetchall()
    db.execute('CREATE SCHEMA "Odd ""name"""; ALTER EXTENSION hll SET SCHEMA "Odd ""name"""')
    assert db.execute("TABLE v").fetchall() == expected
    assert db.execute("SELECT to_regtype('hll'), to_regproc('hll_print')").fetchone() == (None,) * 2

    name = db.info.dbname
    db.execute(f"CREATE DATABASE {name}_restored")
    subprocess.run(
        ["psql", "-Xq", "--set=ON_ERROR_STOP=1"],
        input=server.run_tool("pg_dump", name),
        env=server.environment(f"{name}_restored"),
        text=True,
        check=True,
    )
    with server.connect(f"{name}_restored") as restored:
        assert restored.execute("TABLE v").fetchall() == expected
        assert describe_extension(restored) == describe_extension(db)


def test_every_function_type_and_operator_has_a_comment(db):
    comments = {
        name: columns["comment"]
        for (catalog, name), columns in describe_extension(db).items()
        if catalog in ("pg_proc", "pg_type", "pg_operator") and not name.endswith("[]")
    }
    assert {"type public.hll", "operator public.#(NONE,public.hll)"} < set(comments)
    assert [name for name, comment in comments.items() if not comment] == []


def test_no_function_has_a_body_that_the_path_could_redirect(db):
    languages = f"""SELECT DISTINCT lanname FROM pg_proc p JOIN pg_language l ON l.oid = prolang
                    WHERE (p.tableoid, p.oid) IN ({MEMBERS}) ORDER BY 1"""
    assert db.execute(languages).fetchall() == [("c",), ("internal",)]


def test_citus_lookups_are_unambiguous(db):
    # Defaults and VARIADIC let a function match more counts than its own.
    matches = """SELECT count(*) FROM pg_proc
                 WHERE proname = %(name)s AND %(count)s >= pronargs - pronargdefaults
                     AND (%(count)s <= pronargs OR provariadic <> 0)"""
    for name, count in CITUS_LOOKUPS:
        assert db.execute(matches, {"name": name, "count": count}).fetchone() == (1,), (name, count)
