"""COPY of 100,000 dense sketches, to and from files of the server's."""

from bench.engines import Table
from bench.rows import Query, versus_reference
from bench.tables import DENSE_11

# A relative path will do for COPY FROM, but not for COPY TO.
WRITE_FILE = """DO $$ BEGIN EXECUTE format('COPY dense_11 TO %L (FORMAT {0})',
    current_setting('data_directory') || '/dense.{0}'); END $$"""

BYTES = Table("dense_bytes", "SELECT id, s::bytea FROM dense_11", (DENSE_11,))

ROWS = []

for form in ("text", "binary"):
    sink = Table(f"copied_{form}", "TABLE dense_11 LIMIT 0", (DENSE_11,), WRITE_FILE.format(form))
    copy_out = Query(
        f"COPY dense_11 TO '/dev/null' (FORMAT {form})",
        [DENSE_11, sink],
        check=f"SELECT md5(pg_read_binary_file('dense.{form}'))",
    )
    copy_in = Query(
        f"COPY {sink.name} FROM 'dense.{form}' (FORMAT {form})",
        [sink],
        check=f"SELECT sum(hashtext(s::text)) FROM {sink.name}",
        reset=f"TRUNCATE {sink.name}",
    )
    bytea_sink = Table(f"copied_bytes_{form}", "TABLE dense_bytes LIMIT 0", (BYTES,))
    bytea_out = Query(f"COPY dense_bytes TO '/dev/null' (FORMAT {form})", [BYTES])
    bytea_in = Query(
        f"COPY {bytea_sink.name} FROM 'dense.{form}' (FORMAT {form})",
        [sink, bytea_sink],
        reset=f"TRUNCATE {bytea_sink.name}",
    )
    ROWS += [
        versus_reference(f"out, {form}", 1, copy_out, floor=bytea_out),
        versus_reference(f"in, {form}", 1, copy_in, floor=bytea_in),
    ]
