"""Runs examples/shards: two servers on loopback behind postgres_fdw."""

import secrets
import socket
import subprocess

import pytest

from scripts.cluster import REPOSITORY

# Each view, the rows that a shard should send for it, and the same query on one server.
VIEWS = {
    "all_users": (1, "SELECT hll_agg(user_id, 12) FROM visits"),
    "daily_users": (
        7,
        "SELECT day, hll_add_agg(hll_hash_bigint(user_id), 12) FROM visits GROUP BY 1",
    ),
}


def free_port():
    with socket.create_server(("127.0.0.1", 0)) as listener:
        return listener.getsockname()[1]


def run_example(name, environment, **variables):
    options = [f"--set={key}={value}" for key, value in {"ON_ERROR_STOP": 1, **variables}.items()]
    script = REPOSITORY / "examples" / "shards" / name
    subprocess.run(["psql", "-Xq", *options, "-f", script], env=environment, check=True)


def start_shard(start_server, number, password):
    """Other users of the machine can reach its port, so it first gets a password."""
    shard = start_server({"port": free_port()})
    run_example("shard.sql", shard.environment(), shard=number)
    with shard.connect() as connection:
        connection.execute(f"ALTER ROLE postgres PASSWORD '{password}'")
    rules = "local all all trust\nhost all all 127.0.0.1/32 scram-sha-256\n"
    (shard.data / "pg_hba.conf").write_text(rules)
    shard.configure({"listen_addresses": "127.0.0.1"})
    shard.restart()
    return shard


def foreign_scans(plan):
    if plan["Node Type"] == "Foreign Scan":
        yield plan
    for child in plan.get("Plans", []):
        yield from foreign_scans(child)


def test_only_sketches_cross_the_wire(start_server, server, db):
    password = secrets.token_hex()
    ports = {f"port_{n}": start_shard(start_server, n, password).port for n in (1, 2)}
    db.execute("DROP EXTENSION hll")
    environment = server.environment(db.info.dbname)
    run_example("coordinator.sql", environment, user="postgres", password=password, **ports)
    db.execute("CREATE TABLE visits AS TABLE visits_1 UNION ALL TABLE visits_2")

    for view, (rows, single_server) in VIEWS.items():
        (plan,) = db.execute(f"EXPLAIN (ANALYZE, VERBOSE, FORMAT JSON) TABLE {view}").fetchone()
        scans = list(foreign_scans(plan[0]["Plan"]))
        assert [scan["Actual Rows"] for scan in scans] == [rows, rows]
        assert all("_agg(" in scan["Remote SQL"] for scan in scans)
        assert sorted(db.execute(f"TABLE {view}")) == sorted(db.execute(single_server))
    assert db.execute("SELECT #users FROM all_users").fetchone()[0] == pytest.approx(
        60000, rel=0.04
    )
