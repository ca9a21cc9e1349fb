"""Rolls events up into sketches on a throw-away server, and answers a dashboard both ways."""

import time
from typing import Any, Iterable

from scripts.cluster import Connection, Prefix, Server

Rows = list[tuple[Any, ...]]

# Each day 4,000 users arrive, and a user's visits thin out with time.
EVENTS = """
    SELECT setseed(0);
    CREATE TABLE events AS
    SELECT date '2025-01-06' + day AS day,
           i % 100 AS campaign_id,
           floor(4000 * (day + random() + 25 * ln(1 - random())))::bigint + 1000000 AS user_id,
           CASE WHEN i % 37 = 0 THEN 5 + i % 90 END AS revenue
    FROM generate_series(0, 83) day, generate_series(1, 50000) i;
    CREATE TABLE campaigns AS
    SELECT id, (ARRAY['email', 'search', 'social', 'video'])[1 + id * id / 2500] AS channel
    FROM generate_series(0, 99) id;
    CREATE FUNCTION fortnight(day date) RETURNS int IMMUTABLE PARALLEL SAFE
    RETURN (day - date '2025-01-06') / 14 + 1"""

UNCHANGED = """
    SELECT channel, sum(revenue), count(DISTINCT user_id)
    FROM events JOIN campaigns ON campaigns.id = campaign_id
    GROUP BY channel ORDER BY channel"""

ROLLUP = "CREATE TABLE daily AS SELECT day, hll_agg(user_id) AS users FROM events GROUP BY day"

INDEX = "CREATE INDEX ON events USING hll (day, user_id hll_distinct)"

NEW_EVENTS = "INSERT INTO events (day, user_id) SELECT '2025-03-30', generate_series(1, 20000)"


def timed(connection: Connection, sql: str) -> tuple[Rows, float]:
    start = time.perf_counter()
    cursor = connection.execute(sql)
    milliseconds = (time.perf_counter() - start) * 1000
    return cursor.fetchall() if cursor.description else [], milliseconds


def print_row(cells: Iterable[object]) -> None:
    print("".join(f"{cell:>12,}" if isinstance(cell, int) else f"{cell:>12}" for cell in cells))


def compare(
    connection: Connection, title: str, headings: str, sketched: str, exact: str, setting: str = ""
) -> None:
    """Both queries end in a count, and give their rows in the same order."""
    print(f"\n{title}\n{setting}{sketched}\n")
    truths, exact_time = timed(connection, exact)
    connection.execute(setting)
    estimates, sketched_time = timed(connection, sketched)
    connection.execute("RESET ALL")
    print_row([*headings.split(), "exact", "error"])
    for estimate, (*_, truth) in zip(estimates, truths, strict=True):
        print_row([*estimate, truth, f"{estimate[-1] / truth - 1:+.1%}"])
    print(
        f"\n    {sketched_time:,.1f} ms with sketches, {exact_time:,.0f} ms exactly:"
        f" {exact_time / sketched_time:,.0f} times faster"
    )


def show_dashboard(connection: Connection) -> None:
    compare(
        connection,
        "Distinct users, straight from the events",
        "estimate",
        """
    SELECT approx_count_distinct(user_id) FROM events""",
        "SELECT count(DISTINCT user_id) FROM events",
    )

    compare(
        connection,
        "A dashboard's own count(DISTINCT), made approximate by one setting",
        "channel revenue estimate",
        UNCHANGED,
        UNCHANGED,
        setting="""
    SET hll.count_distinct_error = 0.01;""",
    )

    print(f"\nA rollup, with one sketch for each day\n\n    {ROLLUP}\n")
    _, milliseconds = timed(connection, ROLLUP)
    [(days, size)], _ = timed(connection, "SELECT count(*), max(pg_column_size(users)) FROM daily")
    print(f"    {milliseconds:,.0f} ms for {days} sketches of at most {size:,} bytes")

    compare(
        connection,
        "Active users in each fortnight, from the rollup, with 95% bounds",
        "fortnight lower upper estimate",
        """
    SELECT fortnight, lower, upper, estimate
    FROM (SELECT fortnight(day), hll_union_agg(users) AS users FROM daily GROUP BY 1) f,
         hll_bounds(users)
    ORDER BY 1""",
        "SELECT fortnight(day), count(DISTINCT user_id) FROM events GROUP BY 1 ORDER BY 1",
    )
    compare(
        connection,
        "Retention: the users of one fortnight who came back in a later one, with 95% bounds",
        "fortnight later lower upper estimate",
        """
    WITH f AS (SELECT fortnight(day), hll_union_agg(users) AS users FROM daily GROUP BY 1)
    SELECT a.fortnight, b.fortnight, shared_lower, shared_upper, shared
    FROM f a JOIN f b ON b.fortnight - a.fortnight BETWEEN 1 AND 3,
         hll_overlap(a.users, b.users)
    ORDER BY 1, 2""",
        """WITH f AS (SELECT DISTINCT fortnight(day), user_id FROM events)
           SELECT a.fortnight, b.fortnight, count(*)
           FROM f a JOIN f b ON b.fortnight - a.fortnight BETWEEN 1 AND 3 AND a.user_id = b.user_id
           GROUP BY 1, 2 ORDER BY 1, 2""",
    )
    compare(
        connection,
        "A funnel, from Theta sketches: the users who came in every fortnight so far",
        "fortnight lower upper estimate",
        """
    WITH f AS (SELECT fortnight(day), hll_agg_for('theta', user_id, 14) AS users
               FROM events GROUP BY 1)
    SELECT fortnight, lower, upper, estimate
    FROM (SELECT fortnight, hll_intersection_agg(users) OVER (ORDER BY fortnight) FROM f)
         AS funnel (fortnight, users), hll_bounds(users)
    ORDER BY 1""",
        """SELECT step, count(*)
           FROM (SELECT bit_or(1 << fortnight(day) - 1) AS seen FROM events GROUP BY user_id) u
           JOIN generate_series(1, 6) step ON ~seen & (1 << step) - 1 = 0
           GROUP BY 1 ORDER BY 1""",
    )


def show_index(connection: Connection) -> None:
    print(f"\nOr a sketch index, and then some new rows\n\n    {INDEX};\n    {NEW_EVENTS}\n")
    _, milliseconds = timed(connection, INDEX)
    connection.execute(NEW_EVENTS)
    [(size,)], _ = timed(connection, "SELECT pg_size_pretty(pg_indexes_size('events'))")
    print(f"    {milliseconds:,.0f} ms for an index of {size}")
    compare(
        connection,
        "Active users in each fortnight, from the events themselves. The new rows count at once",
        "fortnight estimate",
        """
    SELECT fortnight(day), approx_count_distinct(user_id) FROM events GROUP BY 1 ORDER BY 1""",
        "SELECT fortnight(day), count(DISTINCT user_id) FROM events GROUP BY 1 ORDER BY 1",
    )


def main() -> None:
    settings = {"jit": "off", "shared_buffers": "1GB", "work_mem": "64MB"}
    with Prefix() as prefix:
        prefix.install_ours()
        with Server(prefix, settings) as server, server.create_database("demo") as connection:
            print("Loading 4.2 million events into a throw-away server", flush=True)
            connection.execute(EVENTS)
            connection.execute("VACUUM ANALYZE")
            # Otherwise the first timed query would pay for filling the cache.
            connection.execute("SELECT count(*) FROM events")
            show_dashboard(connection)
            show_index(connection)
    print("\nNext: `make psql` opens a prompt, and examples/ has whole recipes.")


if __name__ == "__main__":
    main()
