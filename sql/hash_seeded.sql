-- The seeded hash functions. Every figure is postgresql-hll's, but for hll_hash_uuid, which it lacks.
\pset format unaligned
\pset tuples_only on

SELECT seed, hll_hash_boolean(true, seed), hll_hash_smallint(-2::smallint, seed),
       hll_hash_integer(-2, seed), hll_hash_bigint(-2, seed)
FROM unnest(ARRAY[0, 9, 2147483647]) seed;

SELECT size, hll_hash_text(left(repeat('abcdefg', 5), size)),
       hll_hash_bytea(left(repeat('abcdefg', 5), size)::bytea, 123)
FROM unnest(ARRAY[0, 1, 3, 4, 7, 8, 9, 15, 16, 17, 33]) size;

SELECT hll_hash_any('a'::"char"), hll_hash_any(-2::smallint), hll_hash_any(1.5::real),
       hll_hash_any(timestamp '2020-01-01');
SELECT hll_hash_any('a'::name, 77), hll_hash_any(interval '1 day'), hll_hash_any('(1,2)'::point),
       hll_hash_any('08:00:2b:01:02:03'::macaddr);

-- A uuid, and a domain over one.
CREATE DOMAIN id AS uuid;
SELECT hll_hash_uuid(v), hll_hash_uuid(v, 5) = hll_hash_any(v, 5), hll_hash_uuid(v) = hll_hash_any(v::id)
FROM CAST('00000000-0000-0000-0000-000000000001' AS uuid) v;
DROP DOMAIN id;

-- Types whose datum is a pointer are hashed by what it points to.
SELECT hll_hash_any('abc'::cstring) = hll_hash_text('abc'),
       hll_hash_any('08:00:2b:01:02:03:04:05'::macaddr8) = hll_hash_bytea('\x08002b0102030405');

-- Short headers, compression and out-of-line storage change nothing.
CREATE TEMP TABLE stored (size int, compressed text, external text);
ALTER TABLE stored ALTER external SET STORAGE EXTERNAL;
INSERT INTO stored SELECT size, repeat('x', size), repeat('x', size) FROM unnest(ARRAY[5, 500, 50000]) size;
SELECT bool_and(hll_hash_text(compressed) = hll_hash_text(repeat('x', size)) AND
                hll_hash_any(external) = hll_hash_text(repeat('x', size)))
FROM stored;
DROP TABLE stored;

-- Each warning comes once per statement, whatever the number of rows and calls.
SELECT count(hll_hash_integer(i, -1)), count(hll_hash_any(i, -1)) FROM generate_series(1, 100) i;
SELECT hll_hash_integer(1, -1);
SELECT count(hll_hash_bigint(i, 8)), count(hll_hash_integer(i, 4)), count(hll_hash_integer(i, -5))
FROM generate_series(1, 100) i;
SELECT count(hll_hash_text(i::text, 3)) FROM generate_series(1, 200) i;

-- These seeds are sound.
SELECT count(hll_hash_text(i::text, 3)), count(hll_hash_bigint(i, 4)), count(hll_hash_text('')),
       count(hll_hash_text('123456789', 9))
FROM generate_series(1, 99) i;

\set VERBOSITY sqlstate
SELECT hll_hash_any(makeaclitem(0, 10, 'SELECT', false));

-- Citus calls functions without an expression tree, and so does hash partitioning.
CREATE FUNCTION untyped(int, bigint) RETURNS bigint LANGUAGE C IMMUTABLE AS 'hll', 'hll_hash_any';
CREATE OPERATOR CLASS untyped FOR TYPE int USING hash AS OPERATOR 1 =, FUNCTION 2 untyped;
CREATE TABLE parted (i int) PARTITION BY HASH (i untyped);
CREATE TABLE part PARTITION OF parted FOR VALUES WITH (MODULUS 1, REMAINDER 0);
INSERT INTO parted VALUES (1);
DROP TABLE parted;
DROP OPERATOR FAMILY untyped USING hash;
DROP FUNCTION untyped;
