-- Compact minutes into hours and hours into days, with less precision for older rows.

CREATE TABLE events AS
SELECT timestamp '2026-03-01' + i * interval '4 seconds' AS at, i * 7919 % 30011 AS user_id
FROM generate_series(0, 64799) i;

CREATE TABLE users_by_period (start timestamp, period text, users hll, PRIMARY KEY (start, period));

INSERT INTO users_by_period
SELECT date_trunc('minute', at), 'minute', hll_agg(user_id, 13) FROM events GROUP BY 1;

-- One statement moves the rows, so no reader sees a period twice or not at all. The cast folds.
WITH old AS (
    DELETE FROM users_by_period WHERE period = 'minute' AND start < '2026-03-03 22:00' RETURNING *
)
INSERT INTO users_by_period AS stored
SELECT date_trunc('hour', start), 'hour', hll_union_agg(users)::hll(12) FROM old GROUP BY 1
ON CONFLICT (start, period) DO UPDATE SET users = stored.users || excluded.users;

WITH old AS (
    DELETE FROM users_by_period WHERE period = 'hour' AND start < '2026-03-03' RETURNING *
)
INSERT INTO users_by_period AS stored
SELECT date_trunc('day', start), 'day', hll_union_agg(users)::hll(10) FROM old GROUP BY 1
ON CONFLICT (start, period) DO UPDATE SET users = stored.users || excluded.users;

SELECT period, count(*), max(hll_log2m(users)) AS log2m, sum(octet_length(users::bytea)) AS bytes
FROM users_by_period GROUP BY period ORDER BY min(start);

-- hll_merge_agg answers at the best precision that the chosen rows share.
SELECT hll_count(hll_merge_agg(users)) AS last_day FROM users_by_period WHERE start >= '2026-03-03';

-- Folding loses precision and nothing else: this is the sketch that log2m 10 would have built.
SELECT hll_merge_agg(users) = (SELECT hll_agg(user_id, 10) FROM events) AS ok FROM users_by_period;
