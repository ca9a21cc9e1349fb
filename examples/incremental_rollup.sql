-- Keep a daily rollup current while events arrive in batches, late or twice.

CREATE TABLE events (id bigint, day date, user_id bigint);
CREATE TABLE daily_users (day date PRIMARY KEY, users hll(11));

-- Adding a user again changes nothing, so batches may overlap and a failed one may be retried.
CREATE PROCEDURE roll_up(first_id bigint, last_id bigint)
BEGIN ATOMIC
    INSERT INTO daily_users AS stored
    SELECT day, hll_agg(user_id) FROM events WHERE id BETWEEN first_id AND last_id GROUP BY day
    ORDER BY day  -- concurrent calls then lock rows in one order, and cannot deadlock
    ON CONFLICT (day) DO UPDATE SET users = stored.users || excluded.users;
END;

INSERT INTO events
SELECT i, date '2026-03-01' + i % 7, i * 7919 % 20011 FROM generate_series(1, 60000) i;
CALL roll_up(1, 25000);
CALL roll_up(20000, 60000);

-- One event at a time works too.
INSERT INTO events VALUES (60001, '2026-03-02', 424242);
INSERT INTO daily_users AS stored VALUES ('2026-03-02', hll_insert(NULL, 424242))
ON CONFLICT (day) DO UPDATE SET users = stored.users || excluded.users;

SELECT day, hll_count(users) AS users FROM daily_users ORDER BY day;

-- The rollup has the very bytes that one pass over all events gives.
SELECT bool_and(users = rebuilt) AS ok
FROM daily_users JOIN (SELECT day, hll_agg(user_id) AS rebuilt FROM events GROUP BY day) t USING (day);
