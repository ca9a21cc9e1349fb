-- Keep a daily rollup right while events are loaded, corrected and erased, in any commit order.
-- Triggers change the rollup in the transaction that changes the events.

CREATE TABLE events (day date NOT NULL, user_id bigint);
CREATE INDEX ON events (day);
CREATE TABLE daily_users (day date PRIMARY KEY, users hll(11));

CREATE FUNCTION add_users(date, hll) RETURNS void LANGUAGE sql AS $$
    INSERT INTO daily_users AS stored VALUES ($1, $2)
    ON CONFLICT (day) DO UPDATE SET users = stored.users || excluded.users
$$;

CREATE PROCEDURE rebuild(days date[]) LANGUAGE plpgsql AS $$
BEGIN
    CALL need_read_committed();
    LOCK TABLE ONLY events IN ROW EXCLUSIVE MODE;  -- waits for a partition that is being attached

    -- First lock each day's row, creating it if need be. This waits for the day's other writers.
    INSERT INTO daily_users SELECT DISTINCT unnest(days) ORDER BY 1
    ON CONFLICT (day) DO UPDATE SET users = NULL;

    -- Only a new statement sees what they committed. Later writers will add to its result.
    UPDATE daily_users d SET users = (SELECT hll_agg(user_id) FROM events WHERE day = d.day)
    WHERE day = ANY (days);
    DELETE FROM daily_users WHERE day = ANY (days) AND users IS NULL;
END $$;

\ir rollup/triggers.sql

-- Load in batches or one event at a time, correct a date, and erase a person.
INSERT INTO events
SELECT date '2026-03-01' + i % 7, i * 7919 % 20011 FROM generate_series(1, 60000) i;
INSERT INTO events VALUES ('2026-02-03', 424242);
UPDATE events SET day = '2026-03-02' WHERE day = '2026-02-03';
DELETE FROM events WHERE user_id = 7919;

SELECT day, hll_count(users) AS users FROM daily_users ORDER BY day;

-- The rollup has the very bytes that one pass over all events gives.
SELECT bool_and(users IS NOT DISTINCT FROM rebuilt) AS ok
FROM daily_users
FULL JOIN (SELECT day, hll_agg(user_id) AS rebuilt FROM events GROUP BY day) t USING (day);
