-- Each day's users, split into those seen on no earlier day and those who came back.

CREATE TABLE events AS
SELECT date '2026-03-01' + d AS day, d * 1000 + (hashint4(d * 10000 + i) & 8191) AS user_id
FROM generate_series(0, 13) d, generate_series(1, 6000) i;

CREATE TABLE daily_users AS SELECT day, hll_agg(user_id, 13) AS users FROM events GROUP BY day;

-- On the first day `earlier` is NULL, which is the empty set: everyone is new.
CREATE VIEW new_vs_returning AS
SELECT day, only_a AS new_users, shared AS returning_users
FROM (SELECT day, users,
             hll_union_agg(users) OVER (ORDER BY day ROWS BETWEEN UNBOUNDED PRECEDING
                                                              AND 1 PRECEDING) AS earlier
      FROM daily_users) days,
     hll_overlap(users, earlier);

SELECT * FROM new_vs_returning ORDER BY day;

-- Both figures are within 3% of the day's users of the exact ones.
WITH visits AS (
    SELECT DISTINCT day, user_id, day = min(day) OVER (PARTITION BY user_id) AS is_new FROM events
), exact AS (
    SELECT day, count(*) AS users, count(*) FILTER (WHERE is_new) AS exact_new
    FROM visits GROUP BY day
)
SELECT bool_and(abs(new_users - exact_new) < 0.03 * users
                AND abs(returning_users - (users - exact_new)) < 0.03 * users) AS ok
FROM new_vs_returning JOIN exact USING (day);
