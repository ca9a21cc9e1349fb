-- A daily rollup for many loaders at once. Each appends a sketch of its own, so none waits for
-- another, and a job unites them. It stays right under corrections, in any commit order.

CREATE TABLE events (day date NOT NULL, user_id bigint);
CREATE INDEX ON events (day);
CREATE TABLE daily_parts (day date, users hll(11));
CREATE INDEX ON daily_parts (day);
CREATE VIEW daily_users AS SELECT day, hll_union_agg(users) AS users FROM daily_parts GROUP BY day;

CREATE FUNCTION add_users(date, hll) RETURNS void LANGUAGE sql AS $$
    INSERT INTO daily_parts VALUES ($1, $2)
$$;

-- Whoever replaces parts takes this turn first. Loaders do not need it.
CREATE PROCEDURE take_turn() LANGUAGE plpgsql AS $$
BEGIN
    CALL need_read_committed();
    LOCK TABLE ONLY events IN ROW EXCLUSIVE MODE;  -- waits for a partition that is being attached
    PERFORM pg_advisory_xact_lock('daily_parts'::regclass::oid::bigint);
END $$;

-- Run this every minute or so. It changes no count, and keeps the view fast.
CREATE PROCEDURE compact() LANGUAGE plpgsql AS $$
BEGIN
    CALL take_turn();
    WITH old AS (
        DELETE FROM daily_parts
        WHERE day IN (SELECT day FROM daily_parts GROUP BY day HAVING count(*) > 1) RETURNING *
    )
    INSERT INTO daily_parts SELECT day, hll_union_agg(users) FROM old GROUP BY day;
END $$;

-- One statement has one snapshot, so it deletes the parts of exactly the events that it reads.
CREATE PROCEDURE rebuild(days date[]) LANGUAGE plpgsql AS $$
BEGIN
    CALL take_turn();
    WITH old AS (DELETE FROM daily_parts WHERE day = ANY (days))
    INSERT INTO daily_parts
    SELECT day, hll_agg(user_id) FROM events WHERE day = ANY (days) GROUP BY day;
END $$;

\ir rollup/triggers.sql

INSERT INTO events SELECT date '2026-03-01' + i % 7, i % 9001 FROM generate_series(1, 30000) i;
INSERT INTO events SELECT date '2026-03-05' + i % 7, i % 20011 FROM generate_series(1, 30000) i;
DELETE FROM events WHERE user_id = 42;
INSERT INTO events VALUES ('2026-03-02', 424242);
CALL compact();

SELECT day, hll_count(users) AS users FROM daily_users ORDER BY day;

-- One part is left for each day, with the bytes that one pass over all events gives.
SELECT ARRAY(SELECT users::hll FROM daily_parts ORDER BY day)
       = ARRAY(SELECT hll_agg(user_id) FROM events GROUP BY day ORDER BY day) AS ok;
