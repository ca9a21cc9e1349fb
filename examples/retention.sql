-- A retention table: of the users who joined in each week, how many were active in each later one.

-- 4,000 users join each week. Of those, 1 in 1 + k is active k weeks later.
CREATE TABLE visits AS
SELECT user_id, joined, week
FROM generate_series(0, 5) joined,
     generate_series(joined * 4000, joined * 4000 + 3999) user_id,
     generate_series(joined, 5) week
WHERE (hashint4(user_id * 6 + week) & 65535) < 65536 / (1 + week - joined);

-- Two sketches a week answer every cell. Overlaps deserve a finer log2m than counts do.
CREATE TABLE weekly_users AS
SELECT week,
       hll_agg(user_id, 13) AS active,
       hll_agg(user_id, 13) FILTER (WHERE joined = week) AS joiners
FROM visits GROUP BY week;

CREATE VIEW retention AS
SELECT cohort.week AS joined, later.week, hll_count(cohort.joiners) AS cohort_size,
       shared AS retained, shared_lower AS at_least, shared_upper AS at_most
FROM weekly_users cohort JOIN weekly_users later ON later.week > cohort.week,
     hll_overlap(cohort.joiners, later.active);

SELECT joined, cohort_size,
       array_agg(round(100.0 * retained / cohort_size) ORDER BY week) AS percent_in_later_weeks
FROM retention GROUP BY joined, cohort_size ORDER BY joined;

-- Every cell is within two points of the exact share, and nearly every interval holds the truth.
SELECT bool_and(abs(retained - exact) < 0.02 * 4000)
       AND count(*) FILTER (WHERE exact BETWEEN at_least AND at_most) >= 13 AS ok
FROM retention
JOIN (SELECT joined, week, count(DISTINCT user_id) AS exact FROM visits GROUP BY 1, 2) t
    USING (joined, week);
