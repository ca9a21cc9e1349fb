-- When the batch scan is chosen, and how its plans look.
SET max_parallel_workers_per_gather = 0;
SET timezone = 'UTC';
SET datestyle = 'ISO';

CREATE TABLE visits AS
SELECT i::bigint AS visitor, i % 3 AS site, (i % 4)::numeric AS price,
       timestamptz '2024-01-01' + i * interval '1 min' AS at
FROM generate_series(1, 4000) i;
ANALYZE visits;

EXPLAIN (COSTS OFF)
SELECT hll_add_agg(hll_hash_bigint(visitor)) FROM visits WHERE site = 1;

-- Each day comes out of the scan once, so the Finalize step needs no hash table.
PREPARE daily AS
SELECT at::date AS day, count(*), max(visitor), approx_count_distinct(site) AS sites,
       hll_count(hll_add_agg(hll_hash_bigint(visitor)) FILTER (WHERE visitor % 100 = 0)) AS sampled
FROM visits GROUP BY 1 ORDER BY 1;
EXPLAIN (COSTS OFF) EXECUTE daily;
EXECUTE daily;

-- Equal numerics can differ in their bytes.
EXPLAIN (COSTS OFF) SELECT price, hll_agg(visitor) FROM visits GROUP BY price;

-- No rows give NULL, and rows that are all NULL give an empty sketch.
SELECT hll_add_agg(hll_hash_bigint(visitor)), approx_count_distinct(visitor), count(*)
FROM visits WHERE site = 7;
SELECT hll_add_agg(hll_hash_integer(nullif(site, site))) FROM visits;

-- Parameters are checked only once there is a row.
SELECT hll_add_agg(hll_hash_bigint(visitor), 11, 0) FROM visits WHERE site = 7;
SELECT hll_add_agg(hll_hash_bigint(visitor), 11, 0) FROM visits;

SET hll.enable_batch_scan = off;
EXPLAIN (COSTS OFF) SELECT site, hll_agg(visitor) FROM visits GROUP BY site;
RESET hll.enable_batch_scan;

SET hll.force_groupagg = on;
EXPLAIN (COSTS OFF) SELECT site, hll_agg(visitor) FROM visits GROUP BY site;
EXPLAIN (COSTS OFF) SELECT hll_agg(visitor) FROM visits;
EXPLAIN (COSTS OFF) SELECT site, count(*) FROM visits GROUP BY site;

DEALLOCATE daily;
DROP TABLE visits;
