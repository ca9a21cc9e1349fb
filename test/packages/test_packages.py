"""Installs each kind of package into a private prefix, fresh and over each older package.

`make check-packages` builds the packages from the last commit, then runs this.
"""

import json
import re

import pytest

from scripts.cluster import BUILD, REPOSITORY, Prefix, Server, reference_package, run

VERSION = json.loads((REPOSITORY / "META.json").read_text())["version"]
RELEASE_3_0 = "a4c5e46"

OLD_ROLLUP = """
    CREATE TABLE daily AS SELECT day, hll_add_agg(hll_hash_integer(i)) AS users
    FROM generate_series(1, 20) day, generate_series(1, day * day * day) i GROUP BY day;
    CREATE VIEW so_far AS SELECT day, hll_union_agg(users) OVER (ORDER BY day) FROM daily"""
SKETCHES = "SELECT * FROM daily JOIN so_far USING (day) ORDER BY day"
MEMBERS = """
    SELECT extversion, pg_describe_object(classid, objid, 0)
    FROM pg_extension JOIN pg_depend ON refobjid = oid AND deptype = 'e'
    WHERE extname = 'hll' AND classid <> 'pg_type'::regclass ORDER BY 2"""


@pytest.fixture
def prefix():
    with Prefix() as prefix:
        yield prefix


def deb_in(folder, prefix):
    (package,) = folder.glob(f"postgresql-{prefix.major}-hll3_*.deb")
    return package


def install_deb(prefix, package):
    """With a package database of its own, in which PostgreSQL itself is not registered."""
    (prefix.root / "var/lib/dpkg").mkdir(parents=True, exist_ok=True)
    dpkg = "dpkg", f"--root={prefix.root}", "--log=/dev/null", "--force-not-root,depends,bad-path"
    run(*dpkg, "--install", package)
    assert len(re.findall(r"^ii ", run(*dpkg, "--list"), re.MULTILINE)) == 1


def make_install(prefix, source):
    variables = f"PG_CONFIG={prefix.pg_config}", f"DESTDIR={prefix.root}"
    run("make", "-j2", "install", *variables, cwd=source)


@pytest.fixture(scope="module", params=["archive", "clone", "deb"])
def install_new(request, tmp_path_factory):
    folder = tmp_path_factory.mktemp(request.param)
    if request.param == "deb":
        return lambda prefix: install_deb(prefix, deb_in(BUILD / "deb", prefix))
    if request.param == "clone":
        run("git", "clone", "--depth=1", REPOSITORY.as_uri(), folder)
    else:
        run("unzip", "-q", BUILD / f"hll-{VERSION}.zip", "-d", folder)
        folder /= f"hll-{VERSION}"
    provided = json.loads((folder / "META.json").read_text())["provides"]["hll"]
    assert (folder / provided["file"]).exists() and (folder / provided["docfile"]).exists()
    return lambda prefix: make_install(prefix, folder)


@pytest.fixture(scope="module")
def debs_of_3_0(tmp_path_factory):
    source = tmp_path_factory.mktemp("3.0") / "source"
    run("git", "clone", "--no-checkout", REPOSITORY, source)
    run("git", "checkout", RELEASE_3_0, cwd=source)
    run("make", "deb", cwd=source)
    return source / "build/deb"


def start(prefix):
    run("chmod", "-R", "a+rX", prefix.root)
    return Server(prefix)


def check_readme(server):
    """Its first example prints what it shows."""
    readme = (REPOSITORY / "README.md").read_text()
    example, output = (block.partition("\n")[2] for block in readme.split("```")[1:4:2])
    printed = run("psql", "-Xq", "--set=ON_ERROR_STOP=1", input=example, env=server.environment())
    assert printed.split() == output.split()


def test_fresh(prefix, install_new):
    install_new(prefix)
    with start(prefix) as server, server.connect() as db:
        check_readme(server)
        assert VERSION.startswith(db.execute(MEMBERS).fetchone()[0] + ".")


@pytest.mark.parametrize("old", ["3.0", "postgresql-hll"])
def test_update(request, prefix, install_new, old):
    if old == "3.0":
        install_deb(prefix, deb_in(request.getfixturevalue("debs_of_3_0"), prefix))
    else:
        install_deb(prefix, reference_package(prefix.major))
        assert list(prefix.pkglibdir.glob("bitcode/hll*"))

    with start(prefix) as server:
        with server.connect() as db:
            db.execute(f"CREATE EXTENSION hll; {OLD_ROLLUP}")
            sketches = db.execute(SKETCHES).fetchall()

        install_new(prefix)
        assert not list(prefix.pkglibdir.glob("bitcode/hll*"))
        with server.connect() as db, server.create_database("fresh") as fresh:
            assert db.execute(SKETCHES).fetchall() == sketches
            db.execute(f"ALTER EXTENSION hll UPDATE TO '{VERSION.rpartition('.')[0]}'")
            assert db.execute(SKETCHES).fetchall() == sketches
            assert db.execute(MEMBERS).fetchall() == fresh.execute(MEMBERS).fetchall()
        check_readme(server)


def test_debian_package_provides_postgresql_hll(prefix):
    provides = run("dpkg-deb", "--field", deb_in(BUILD / "deb", prefix), "Provides")
    assert provides == f"postgresql-{prefix.major}-hll (= {VERSION})\n"


def test_debian_package_has_what_its_pages_link_to(prefix):
    install_deb(prefix, deb_in(BUILD / "deb", prefix))
    (readme,) = prefix.root.glob("usr/share/doc/*/README.md")
    for page in readme, *readme.parent.glob("docs/*.md"):
        for name in re.findall(r"\]\(([^):#]+)[#)]", page.read_text()):
            assert name == "LICENSE" or (page.parent / name).exists(), name
