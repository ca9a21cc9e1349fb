"""hll_add_agg over 3 million rows, as planned by default and a row at a time, and the hashes."""

from bench.rows import SCAN_OFF, computing, versus_reference
from bench.tables import EVENTS_3M

ROWS = []

for groups, clause, target in (
    ("one group", "", 1.15),
    ("365 groups", "GROUP BY campaign", 1.15),
    ("1 million groups", "GROUP BY item", 3.5),
):
    query = computing(
        f"SELECT hll_add_agg(hll_hash_bigint(user_id)) FROM events_3m {clause}", EVENTS_3M
    )
    floor = computing(f"SELECT count(user_id) FROM events_3m {clause}", EVENTS_3M)
    ROWS += [
        versus_reference(f"hll_add_agg, {groups}", target, query),
        versus_reference(
            f"hll_add_agg, {groups}, scan off", target, query.using(SCAN_OFF), floor=floor
        ),
    ]

for function, column in (("bigint", "user_id"), ("text", "visitor"), ("any", "user_id")):
    query = computing(f"SELECT hll_hash_{function}({column}) FROM events_3m", EVENTS_3M)
    floor = computing(f"SELECT {column} FROM events_3m", EVENTS_3M)
    ROWS.append(versus_reference(f"hll_hash_{function}", 1, query, floor=floor))
