"""Released versions: their scripts, their catalogs on this library, and the update from each."""

import base64
import json
import re
import zlib

import psycopg
import pytest
from catalog import DECOYS, describe_extension
from index_support import checked
from release_golden import GOLDEN, answer, build_index, hashes, read
from samples import REPRESENTATIONS

from scripts.cluster import REPOSITORY, Prefix, Server

VERSION = re.search(r"default_version = '(.*)'", (REPOSITORY / "hll.control").read_text())[1]
RELEASES = {
    script.stem.removeprefix("hll--"): script
    for script in sorted((REPOSITORY / "sql" / "releases").glob("*.sql"))
}

PARALLEL = """
    RESET ALL; SET parallel_setup_cost = 0; SET parallel_tuple_cost = 0;
    SET min_parallel_table_scan_size = '16kB'"""


def golden_of(release):
    """What that release itself recorded."""
    return json.loads((GOLDEN / f"release-{release}.json").read_text())


def types_of(release):
    """Each type's sketches and readings."""
    golden = golden_of(release)
    return {"hll": golden, **golden.get("companions", {})}


def go_back(db, release):
    db.execute(f"DROP EXTENSION hll; CREATE EXTENSION hll VERSION '{release}'")


def test_packages_and_changelog_name_this_version():
    meta = json.loads((REPOSITORY / "META.json").read_text())
    debian = re.match(r"hll \((.*?)\)", (REPOSITORY / "debian" / "changelog").read_text())[1]
    assert meta["version"] == meta["provides"]["hll"]["version"] == debian
    assert debian.startswith(f"{VERSION}.")
    assert re.search(r"^## (.*)", (REPOSITORY / "CHANGELOG.md").read_text(), re.M)[1] == VERSION


@pytest.mark.parametrize("release", RELEASES)
def test_released_script_is_installed_unchanged(prefix, release):
    script = RELEASES[release]
    assert (prefix.extension_dir / script.name).read_bytes() == script.read_bytes()


def test_every_version_has_a_path_to_this_one(db):
    paths = "SELECT source FROM pg_extension_update_paths('hll') WHERE target = %s AND path NOTNULL"
    expected = {*RELEASES, *(f"2.{minor}" for minor in range(10, 22))} - {VERSION}
    assert {source for (source,) in db.execute(paths, [VERSION])} == expected


@pytest.mark.parametrize("release", RELEASES)
def test_updated_catalog_equals_a_fresh_one(db, release):
    fresh = describe_extension(db)
    go_back(db, release)
    db.execute("ALTER EXTENSION hll UPDATE")
    assert describe_extension(db) == fresh


@pytest.mark.parametrize("release", RELEASES)
def test_update_by_an_ordinary_owner_runs_none_of_their_code(db, release):
    fresh, name = describe_extension(db), db.info.dbname
    db.execute(
        f"""DROP EXTENSION hll; CREATE ROLE {name}; ALTER DATABASE {name} OWNER TO {name};
            SET ROLE {name}; CREATE EXTENSION hll VERSION '{release}';
            CREATE TABLE t (s hll PRIMARY KEY); {DECOYS}
            SET search_path = pg_temp, public, pg_catalog"""
    )
    db.execute("ALTER EXTENSION hll UPDATE")
    assert describe_extension(db) == fresh


@pytest.mark.parametrize("release", RELEASES)
def test_released_catalog_gives_its_answers_before_and_after_the_update(db, release):
    golden = golden_of(release)

    def check():
        for plans in ("RESET ALL", "SET hll.enable_batch_scan = off", PARALLEL):
            db.execute(plans)
            assert {query: answer(db, query) for query in golden["answers"]} == golden["answers"]

    go_back(db, release)
    db.execute(golden["tables"])
    check()
    db.execute("ALTER EXTENSION hll UPDATE")
    check()
    db.execute(
        """CREATE EXTENSION amcheck;
           SELECT bt_index_check('by_sketch', true), bt_index_check('by_count', true)"""
    )


@pytest.mark.parametrize("release", RELEASES)
def test_released_sketches_are_read_as_they_were(db, release):
    for type_name, golden in types_of(release).items():
        sketches = list(golden["sketches"].values())
        assert read(db, type_name, sketches, golden["reading"]) == golden["readings"]
        assert [s for (s,) in db.execute("SELECT s FROM stored ORDER BY id")] == sketches


@pytest.mark.parametrize("release", RELEASES)
def test_released_sketches_are_written_as_they_were(db, release):
    for golden in types_of(release).values():
        sketches = golden["sketches"]
        assert {build: db.execute(build).fetchone()[0] for build in sketches} == sketches


def test_golden_sketches_cover_every_format_and_representation_of_3_0():
    found = {(name, representation) for name, representation, *_ in golden_of("3.0")["readings"]}
    assert len({name for name, _ in found}) == 7
    assert len(found) == 5 + 3 + 5 * 3


@pytest.mark.parametrize("release", sorted(RELEASES.keys() - {"3.0"}))
def test_golden_sketches_cover_every_type_of_later_releases(release):
    types = types_of(release)
    found = {(name, representation) for name, representation, *_ in types["hll"]["readings"]}
    assert found == {(name, each) for name, names in REPRESENTATIONS.items() for each in names}
    for name in ("hll_freq", "hll_bloom"):
        assert {json.loads(info)["exact"] for info, *_ in types[name]["readings"]} == {True, False}


@pytest.mark.parametrize("release", sorted(RELEASES.keys() - {"3.0"}))
def test_released_index_file_is_read_and_extended(start_server, release):
    golden = golden_of(release)["index"]
    server = start_server({"ignore_checksum_failure": "on"})
    with server.create_database("indexed") as db:
        file = build_index(server, db, golden["statements"])
    server.stop()
    file.write_bytes(zlib.decompress(base64.b64decode(golden["file"])))
    server.start()
    with server.connect("indexed") as db:
        for query, pages in golden["pages_summarised"].items():
            assert checked(db, query) == pages > 0
        db.execute("INSERT INTO visits TABLE visits")
        db.execute("VACUUM visits")
        for query, pages in golden["pages_summarised"].items():
            assert checked(db, query) > pages


@pytest.mark.parametrize("release", RELEASES)
def test_hll_hash_is_as_it_was(db, release):
    golden = golden_of(release)
    db.execute(golden["types"])
    for type_name, expected in golden["hashes"].items():
        assert hashes(db, type_name, expected) == expected, type_name


def test_documented_update_fails_on_a_server_that_lacks_the_new_files():
    """Citus sends the command to each node as it is written, and rolls all back if one fails."""
    guide = (REPOSITORY / "docs" / "migrating.md").read_text()
    commands = set(re.findall(r"ALTER EXTENSION hll UPDATE[^;`]*", guide))
    assert commands == {f"ALTER EXTENSION hll UPDATE TO '{VERSION}'"}
    with Prefix() as prefix:
        prefix.install_ours()
        for file in prefix.extension_dir.glob(f"hll--*{VERSION}.*"):
            file.unlink()
        control = prefix.extension_dir / "hll.control"
        control.write_text(control.read_text().replace(f"'{VERSION}'", "'3.0'"))
        with Server(prefix) as server, server.create_database("behind") as db:
            with pytest.raises(psycopg.errors.InvalidParameterValue, match="no update path"):
                db.execute(*commands)
