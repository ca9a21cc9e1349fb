"""Runs the SQL of the README, the docs and the examples, each file in a fresh database.

Any column named `ok` must be true. An `output` block must be what psql prints for the `sql` block
before it.
"""

import re
import subprocess

import pytest

from scripts.cluster import REPOSITORY

PAGES = sorted([*REPOSITORY.glob("README.md"), *REPOSITORY.glob("docs/*.md")])
EXAMPLES = sorted(REPOSITORY.glob("examples/*.sql"))
BLOCK = re.compile(r"^ *```(sql|output)\n(.*?)^ *```$", re.MULTILINE | re.DOTALL)
PRINTED = re.compile(r"^<output>\n(.*?)^</output>$", re.MULTILINE | re.DOTALL)
HEADING = re.compile(r"^#+ (.*)", re.MULTILINE)
LINK = re.compile(r"\]\(([^):#]*)(?:#([^)]*))?\)")
CREATE_EXTENSION = re.compile(r"^\s*CREATE EXTENSION hll\b", re.MULTILINE | re.IGNORECASE)


def run_script(server, db, script):
    """Runs a script through psql, as its reader would. Returns what it printed."""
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
    return result.stdout


def checks_in(printed):
    return re.findall(r"^ok,(.*)$", printed, re.MULTILINE)


def tables_in(outputs):
    return [re.sub(" +$", "", output, flags=re.MULTILINE).rstrip() for output in outputs]


def with_output_marked(sql):
    return (
        f"\\pset format aligned \\x \\echo <output>\n{sql}\\echo </output> \\x \\pset format csv\n"
    )


def script_of(path):
    """A file's SQL, and the outputs that it shows."""
    if path.suffix != ".md":
        return f"\\i {path.relative_to(REPOSITORY)}\n", []
    blocks, outputs = [], []
    for kind, text in BLOCK.findall(path.read_text()):
        if kind == "sql":
            blocks.append(text)
        else:
            blocks[-1] = with_output_marked(blocks[-1])
            outputs.append(text)
    return "".join(blocks), outputs


@pytest.mark.parametrize(
    "path", [path for path in PAGES + EXAMPLES if script_of(path)[0]], ids=lambda path: path.name
)
def test_sql_runs(server, db, path):
    script, outputs = script_of(path)
    printed = run_script(server, db, script)
    assert set(checks_in(printed)) <= {"t"}
    assert tables_in(PRINTED.findall(printed)) == tables_in(outputs)


def test_false_and_null_checks_are_seen(server, db):
    script = "SELECT 1 AS n, ok FROM (VALUES (true), (false), (NULL)) t(ok);"
    assert checks_in(run_script(server, db, script)) == ["t", "f", ""]


def anchors_of(page):
    headings = HEADING.findall(page.read_text())
    return {re.sub(r"[^\w -]", "", heading).lower().replace(" ", "-") for heading in headings}


@pytest.mark.parametrize("page", [*PAGES, REPOSITORY / "CHANGELOG.md"], ids=lambda page: page.name)
def test_links_lead_somewhere(page):
    for name, anchor in LINK.findall(page.read_text()):
        target = page.parent / (name or page.name)
        assert target.exists(), name
        assert not anchor or anchor in anchors_of(target), f"{name}#{anchor}"
