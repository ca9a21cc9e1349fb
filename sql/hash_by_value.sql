-- hll_hash is permanent: stored sketches depend on it, so no figure here may ever change.
\pset format unaligned
\pset tuples_only on

CREATE TYPE mood AS ENUM ('sad', 'fine');
CREATE TYPE pair AS (a int, b text);

\set ECHO none
SELECT format('SELECT %L, hll_hash(%L::%s)', type || ' ' || literal, literal, type)
FROM (VALUES
  ('bool', 't'), ('"char"', 'a'), ('int2', '-2'), ('int4', '-2'), ('int8', '-9223372036854775808'),
  ('float4', '0.1'), ('float8', '0.1'), ('float8', 'NaN'), ('float8', '9223372036854775808'),
  ('numeric', '-2.00'), ('numeric', '0.1'), ('numeric', '-12345678901234567890.123456789'),
  ('numeric', '1e-300'), ('numeric', 'Infinity'), ('money', '12'),
  ('text', ''), ('text', 'é'), ('varchar', 'é'), ('char(4)', 'é'), ('name', 'é'), ('mood', 'fine'),
  ('bytea', '\x00ff'), ('uuid', 'a0eebc99-9c0b-4ef8-bb6d-6bb9bd380a11'), ('bit(3)', '101'),
  ('varbit', '101000001'), ('date', '2024-02-29'), ('time', '12:34:56.789'), ('timetz', '12:34+05:30'),
  ('timestamp', '2024-02-29 12:34'), ('timestamptz', '2024-02-29 12:34+01'),
  ('interval', '1 year -2 days -3 seconds'), ('inet', '2001:db8::1'), ('cidr', '10/8'),
  ('macaddr', '08:00:2b:01:02:03'), ('macaddr8', '08:00:2b:01:02:03:04:05'),
  ('oid', '4294967295'), ('xid', '7'), ('cid', '7'), ('xid8', '4294967296'), ('pg_lsn', '1/2'),
  ('tid', '(2,3)'), ('regclass', 'pg_class'), ('regrole', 'pg_monitor'), ('regtype', 'int'),
  ('regprocedure', 'abs(int)'), ('regoperator', '-(NONE,int)'), ('aclitem', '=r*w/pg_monitor'),
  ('tsvector', 'a:1,2B b'), ('tsquery', '!a <2> b | c'), ('jsonb', '"a"'),
  ('jsonb', '{"a": [1.5, null, true], "b": {}}'), ('int[]', '{}'), ('text[]', '[0:1]={a,NULL}'),
  ('oidvector', '1 2'), ('int2vector', '1 2'), ('pair', '(1,)'), ('int4range', 'empty'),
  ('numrange', '(,1.5]'), ('int8multirange', '{[1,2),[5,)}'), ('hll_hashval', '7')
) golden (type, literal) \gexec
\set ECHO all

-- It agrees with the seeded functions where the manual says so.
SELECT hll_hash(-2::smallint) = hll_hash_bigint(-2), hll_hash(-2::real) = hll_hash_bigint(-2),
       hll_hash(1e18) = hll_hash_bigint(1000000000000000000), hll_hash(true) = hll_hash_boolean(true),
       hll_hash('é'::text) = hll_hash_text('é'), hll_hash(u) = hll_hash_uuid(u),
       hll_hash(0.1::real) = hll_hash(0.1::real::float8)
FROM gen_random_uuid() u;

-- A row's hash depends on its fields' values alone, even as its type changes from row to row.
SELECT hll_hash(r) = hll_hash('(1,a)'::pair)
FROM (VALUES (ROW(1, 'a')), (ROW(1.0, 'a'::name)), (ROW('a', 1)), (ROW(1, 'a', NULL)), (ROW(1, 'a'))) t (r);

-- A PL/pgSQL call site lasts for the transaction, and so outlives these changes.
CREATE TABLE kept AS SELECT 'sad'::mood AS m, '(1,a)'::pair AS p;
CREATE FUNCTION hash_mood(m mood) RETURNS hll_hashval LANGUAGE plpgsql AS 'BEGIN RETURN hll_hash(m); END';
CREATE FUNCTION hash_pair(p pair) RETURNS hll_hashval LANGUAGE plpgsql AS 'BEGIN RETURN hll_hash(p); END';
BEGIN;
SELECT hash_mood(m) = hll_hash('sad'::text), hash_pair(p) = hll_hash(ROW(1, 'a')) FROM kept;
SAVEPOINT unchanged;
ALTER TYPE mood RENAME VALUE 'sad' TO 'blue';
ALTER TYPE pair DROP ATTRIBUTE a, ADD ATTRIBUTE c date;
SELECT hash_mood(m) = hll_hash('blue'::text), hash_pair(p) = hll_hash(ROW('a', NULL)) FROM kept;
ROLLBACK TO unchanged;
SELECT hash_mood(m) = hll_hash('sad'::text), hash_pair(p) = hll_hash(ROW(1, 'a')) FROM kept;
COMMIT;

-- PL/pgSQL keeps arrays and rows in an expanded form.
DO $$
DECLARE
  list text[] := '{a}';
  fields pair;
BEGIN
  list[3] := 'c';
  fields.b := 'b';
  ASSERT hll_hash(list) = hll_hash('{a,NULL,c}'::text[]);
  ASSERT hll_hash(fields) = hll_hash('(,b)'::pair);
END $$;

-- The error names the part that has no equality.
SELECT hll_hash('{}'::json);
SELECT hll_hash(ROW(1, ARRAY[point(1, 2)]));

-- A type that can be sorted but not hashed.
CREATE EXTENSION cube;
SELECT hll_hash(cube(1));
DROP EXTENSION cube;

-- A composite type with an equality of its own is not hashed field by field.
CREATE FUNCTION same_a(pair, pair) RETURNS bool LANGUAGE sql AS 'SELECT $1.a = $2.a';
CREATE FUNCTION compare_a(pair, pair) RETURNS int LANGUAGE sql AS 'SELECT btint4cmp($1.a, $2.a)';
CREATE FUNCTION hash_a(pair, bigint) RETURNS bigint LANGUAGE sql AS 'SELECT $1.a';
CREATE OPERATOR === (FUNCTION = same_a, LEFTARG = pair, RIGHTARG = pair);
CREATE OPERATOR CLASS by_a DEFAULT FOR TYPE pair USING btree AS OPERATOR 3 ===, FUNCTION 1 compare_a;
CREATE OPERATOR CLASS by_a DEFAULT FOR TYPE pair USING hash AS OPERATOR 1 ===, FUNCTION 2 hash_a;
SELECT hll_hash(p) FROM unnest(ARRAY['(1,a)', '(1,b)', '(2,a)']) t (literal), LATERAL (SELECT literal::pair) s (p);

SET client_min_messages = warning;
DROP TABLE kept;
DROP TYPE mood, pair CASCADE;
DROP OPERATOR FAMILY by_a USING btree;
DROP OPERATOR FAMILY by_a USING hash;
