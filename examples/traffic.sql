-- Traffic monitoring from one hourly rollup: distinct addresses, the heaviest, and new ones.

-- A few addresses send most of the bytes, and each hour brings some that were not there before.
CREATE TABLE packets AS
SELECT timestamp '2026-03-01' + h * interval '1 hour' + i * interval '0.3 seconds' AS at,
       inet '10.0.0.0' + rank + CASE WHEN rank > 2000 THEN h * 500 ELSE 0 END AS address,
       40 + (hashint4(-i) & 1023) AS bytes
FROM generate_series(0, 5) h, generate_series(1, 10000) i,
     CAST(8000 ^ ((hashint4(h * 10000 + i) & 65535) / 65535::float8) AS int) rank;

CREATE TABLE hours (
    hour timestamp PRIMARY KEY,
    addresses hll NOT NULL,
    traffic hll_freq NOT NULL,
    seen hll_bloom NOT NULL
);

-- One pass builds all three. Each filter has the capacity that the union of all hours needs.
-- An hour is read whole and replaces its row, since adding a batch twice would double `traffic`.
-- So a run can be repeated, as it must be if packets arrive late.
CREATE PROCEDURE roll_up(first_hour timestamp, end_hour timestamp) LANGUAGE plpgsql AS $$
BEGIN
    -- Runs take turns, so that none overwrites a row with what it read earlier.
    LOCK TABLE hours IN SHARE ROW EXCLUSIVE MODE;

    IF EXISTS (SELECT FROM hours
               WHERE hour >= date_trunc('hour', first_hour) AND hour < date_trunc('hour', end_hour)
                 AND (hll_freq_info(traffic) -> 'total')::bigint >
                     (SELECT sum(bytes) FROM packets
                      WHERE at >= hour AND at < hour + '1 hour')) THEN
        RAISE 'cannot roll up an hour again once some of its packets are deleted'
        USING ERRCODE = 'object_not_in_prerequisite_state';
    END IF;

    INSERT INTO hours
    SELECT date_trunc('hour', at), hll_agg(address, 12), hll_freq_agg(address, 11, bytes),
           hll_bloom_agg(address, 10000, 0.001)
    FROM packets
    WHERE at >= date_trunc('hour', first_hour) AND at < date_trunc('hour', end_hour)
    GROUP BY 1
    ON CONFLICT (hour) DO UPDATE
        SET addresses = excluded.addresses, traffic = excluded.traffic, seen = excluded.seen;
END $$;

CALL roll_up('2026-03-01 00:00', '2026-03-01 05:00');
CALL roll_up('2026-03-01 04:00', '2026-03-01 05:00');

-- How many addresses?
SELECT hour, hll_count(addresses) AS addresses,
       hll_count(hll_union_agg(addresses) OVER (ORDER BY hour)) AS so_far
FROM hours ORDER BY hour;

-- Which sent the most?
CREATE VIEW heaviest AS
SELECT value::inet AS address, lower, upper, certain
FROM hll_freq_top((SELECT hll_freq_union_agg(traffic) FROM hours), 10);

TABLE heaviest;

-- Which addresses of the present hour are new? This needs none of the earlier packets.
CREATE VIEW new_addresses AS
SELECT DISTINCT address FROM packets
WHERE at >= '2026-03-01 05:00'
  AND NOT hll_bloom_contains((SELECT hll_bloom_union_agg(seen) FROM hours), address);

SELECT count(*) AS new_addresses FROM new_addresses;

-- The count is within 3%, and the ten heaviest are the true ones, each within its bounds.
-- No address is wrongly called new, and under 1% of the new ones are missed.
WITH earlier AS (
    SELECT address, sum(bytes) AS bytes, rank() OVER (ORDER BY sum(bytes) DESC)
    FROM packets WHERE at < '2026-03-01 05:00' GROUP BY address
), truly_new AS (
    SELECT address FROM packets EXCEPT SELECT address FROM earlier
)
SELECT (SELECT #hll_union_agg(addresses) FROM hours) / (SELECT count(*) FROM earlier)
           BETWEEN 0.97 AND 1.03
       AND (SELECT count(*) = 10 FROM heaviest JOIN earlier USING (address)
            WHERE bytes BETWEEN lower AND upper AND rank <= 10 AND certain)
       AND NOT EXISTS (TABLE new_addresses EXCEPT TABLE truly_new)
       AND (SELECT count(*) FROM new_addresses) > 0.99 * (SELECT count(*) FROM truly_new) AS ok;
