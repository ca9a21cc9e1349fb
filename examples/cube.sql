-- A region x device x campaign cube: store the finest cells, and unite them for any slice.

CREATE TABLE events AS
SELECT (ARRAY['africa', 'americas', 'asia', 'europe'])[1 + user_id % 4] AS region,
       (ARRAY['desktop', 'phone', 'tablet'])[1 + i % 3] AS device,
       1 + floor(50 * (i * 31 % 997 / 997.0) ^ 3)::int AS campaign,
       user_id
FROM generate_series(1, 80000) i, LATERAL (SELECT i * 7919 % 25013 AS user_id) u;

CREATE TABLE cube_cells AS
SELECT region, device, campaign, hll_agg(user_id) AS users
FROM events GROUP BY region, device, campaign;

-- Most cells are small. They stay exact, at about three bytes a user.
SELECT hll_info(users) ->> 'representation' AS representation, count(*),
       round(avg(octet_length(users::bytea))) AS mean_bytes
FROM cube_cells GROUP BY 1 ORDER BY 1;

-- A user on two devices is counted once, which a sum of the cells' counts would not do.
SELECT region, device, hll_count(hll_union_agg(users)) AS users
FROM cube_cells WHERE campaign <= 10
GROUP BY CUBE (region, device) ORDER BY region, device;

-- Any slice has the bytes of a sketch built from its events.
SELECT (SELECT hll_union_agg(users) FROM cube_cells WHERE region = 'asia' AND campaign <= 10)
     = (SELECT hll_agg(user_id) FROM events WHERE region = 'asia' AND campaign <= 10) AS ok;
