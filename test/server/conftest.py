"""Fixtures: servers with our extension or with postgresql-hll, and fresh databases on them."""

import itertools
from contextlib import ExitStack, contextmanager

import pytest
from index_rig import install_rigged

from scripts.cluster import Prefix, ReferenceUnavailable, Server

database_numbers = itertools.count()


@contextmanager
def fresh_database(server):
    name = f"test_{next(database_numbers)}"
    with server.create_database(name) as connection:
        yield connection
    with server.connect() as connection:
        connection.execute(f"DROP DATABASE {name} WITH (FORCE)")


@pytest.fixture(scope="session")
def prefix():
    with Prefix() as prefix:
        prefix.install_ours()
        yield prefix


@pytest.fixture(scope="session")
def rigged_prefix():
    """With a library whose sketch index can be paused and broken."""
    with Prefix() as prefix:
        install_rigged(prefix)
        yield prefix


@pytest.fixture(scope="session")
def server(prefix):
    """Shared by all tests. To configure, restart or kill a server, use start_server."""
    with Server(prefix) as server:
        yield server
        assert "terminated by signal" not in server.log.read_text(errors="replace")


@pytest.fixture
def db(server):
    """An autocommit connection to a fresh database with the extension."""
    with fresh_database(server) as connection:
        yield connection


@pytest.fixture
def connect(server, db):
    """Opens further connections to db's database."""
    name = db.info.dbname
    with ExitStack() as stack:
        yield lambda: stack.enter_context(server.connect(name))


@pytest.fixture
def reader(db):
    """A role with no privileges yet."""
    name = f"reader_of_{db.info.dbname}"
    db.execute(f"CREATE ROLE {name}")
    yield name
    db.execute(f"RESET ROLE; DROP OWNED BY {name}; DROP ROLE {name}")


@pytest.fixture
def start_server(prefix):
    """Starts servers for this test alone: start_server(settings), start_server(primary=other)."""
    with ExitStack() as stack:
        yield lambda *args, **kwargs: stack.enter_context(Server(prefix, *args, **kwargs))


@pytest.fixture(scope="session")
def reference_server():
    with Prefix() as prefix:
        try:
            prefix.install_reference()
        except ReferenceUnavailable as reason:
            pytest.skip(str(reason))
        with Server(prefix) as server:
            yield server


@pytest.fixture
def reference_db(reference_server):
    """Like db, with postgresql-hll."""
    with fresh_database(reference_server) as connection:
        yield connection
