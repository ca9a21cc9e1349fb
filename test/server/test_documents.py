"""Runs the SQL of the README, the docs and the examples, each file in a fresh database.

Any column named `ok` must be true.
"""

import re
import subprocess

import pytest

from scripts.cluster import REPOSITORY

PAGES = sorted([*REPOSITORY.glob("README.md"), *REPOSITORY.glob("docs/*.md")])
EXAMPLES = sorted(REPOSITORY.glob("examples/*.sql"))
SQL_BLOCK = re.compile(r"^ *```sql\n(.*?)^ *```$", re.MULTILINE | re.DOTALL)
CREATE_EXTENSION = re.compile(r"^\s*CREATE EXTENSION hll\b", re.MULTILINE | re.IGNORECASE)


def run_script(server, db, script):
    """Runs a script through psql, as its reader would. Returns the values of the `ok` columns."""
    if CREATE_EXTENSION.search(script):
        db.execute("DROP EXTENSION hll")
    result = subprocess.run(
        ["psql", "-Xq", "--csv", "--expanded", "--set=ON_ERROR_STOP=1", "--echo-errors"],
        input=script,
        env=server.environment(db.info.dbname),
        cwd=REPOSITORY,
        capture_output=True,
        text=True,
    )
    assert result.returncode == 0, result.stderr
    return re.findall(r"^ok,(.*)$", result.stdout, re.MULTILINE)


def script_of(path):
    text = path.read_text()
    return "".join(SQL_BLOCK.findall(text)) if path.suffix == ".md" else text


@pytest.mark.parametrize("path", filter(script_of, PAGES + EXAMPLES), ids=lambda path: path.name)
def test_sql_runs(server, db, path):
    checks = run_script(server, db, script_of(path))
    assert checks == ["t"] * len(checks)


def test_false_and_null_checks_are_seen(server, db):
    script = "SELECT 1 AS n, ok FROM (VALUES (true), (false), (NULL)) t(ok);"
    assert run_script(server, db, script) == ["t", "f", ""]
