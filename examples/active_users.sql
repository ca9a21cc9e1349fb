-- Daily, weekly and monthly active users, for every day, from one sketch a day.

CREATE TABLE events AS
SELECT date '2026-01-01' + d AS day, d * 150 + i * i % 4999 AS user_id
FROM generate_series(0, 59) d, generate_series(1, 1500) i
WHERE d <> 40;  -- a day without events

CREATE TABLE daily_users AS SELECT day, hll_agg(user_id) AS users FROM events GROUP BY day;

-- RANGE counts calendar days. ROWS would reach a day too far back across the gap.
CREATE VIEW active_users AS
SELECT day,
       hll_count(users) AS daily,
       hll_count(hll_union_agg(users) OVER (ORDER BY day RANGE '6 days' PRECEDING)) AS weekly,
       hll_count(hll_union_agg(users) OVER (ORDER BY day RANGE '29 days' PRECEDING)) AS monthly,
       hll_count(hll_union_agg(users) OVER (ORDER BY day)) AS ever
FROM daily_users;

SELECT * FROM active_users ORDER BY day DESC LIMIT 7;

-- Calendar months, with error bars.
SELECT month, estimate AS users, lower AS at_least, upper AS at_most
FROM (SELECT date_trunc('month', day)::date AS month, hll_union_agg(users) AS users
      FROM daily_users GROUP BY 1) months,
     hll_bounds(users)
ORDER BY month;

-- Every weekly figure is within 5% of the exact one.
SELECT bool_and(abs(weekly::numeric / exact - 1) < 0.05) AS ok
FROM active_users a,
     LATERAL (SELECT count(DISTINCT user_id) AS exact FROM events e
              WHERE e.day BETWEEN a.day - 6 AND a.day) t;
