-- The ways into and out of the types.
\pset format unaligned
\pset null (null)

SELECT '\x118B7F'::hll AS upper_case, '\x128b7f 0000000000000001'::hll AS spaced,
       '\021\213\177'::hll AS escaped, '\X118B7F'::hll AS all_upper_case,
       E' \t\\x118b7f '::hll AS padded;
SELECT hll_send('\x118b7f'), '\x118b7f'::hll::bytea, '\x118b7f'::bytea::hll;
SELECT '-9223372036854775808'::hll_hashval, (-1)::hll_hashval, 5::bigint::hll_hashval::bigint,
       hll_hashval_send(258::hll_hashval);

-- Every way in says what is wrong.
SELECT '\x00ff'::bytea::hll;
SELECT '118b7f'::hll;
SELECT 'EYt/'::hll;
SELECT convert_to('\x118b7f', 'UTF8')::hll;
SELECT '\x48594c4c0100000000000000000000007fff'::hll;
SELECT '\x148b7f00'::hll;
SELECT '\x128b7f00000000000000020000000000000001'::hll;
SELECT bytes, hll_is_valid(bytes)
FROM (VALUES ('\x118b7f'::bytea), ('\x'), ('\x138b7f00410021'), ('\x21010b'), (NULL)) t(bytes);

-- Users' catalogs hold the type modifier's bits.
CREATE TABLE typed (a hll(10), b hll(17, 7, 4096, 0), c hll(24, 8, 131072), d hll(0, 1, 0, 0));
SELECT atttypmod, format_type(atttypid, atttypmod)
FROM pg_attribute WHERE attrelid = 'typed'::regclass AND attnum > 0 ORDER BY attnum;
SELECT NULL::hll(25);
SELECT NULL::hll(11, 0);
SELECT NULL::hll(11, 5, 3);
SELECT NULL::hll(11, 5, -1, 2);
SELECT NULL::hll(11, 5, -1, 1, 1);
SELECT NULL::hll(eleven);
SELECT hll(hll_empty(), 1 << 20, false);

-- Bad rows that postgresql-hll let in can be dumped and found, and every reader refuses them.
CREATE FUNCTION unchecked(bytea) RETURNS hll AS 'byteasend' LANGUAGE internal STRICT;
CREATE TABLE old AS
SELECT unchecked(bytes) AS s
FROM (VALUES ('\x00ff'::bytea), ('\x148b7f00'), ('\x138b7f00410021'),
             ('\x128b7f00000000000000020000000000000001')) t(bytes);
SELECT s, hll_send(s), hll_is_valid(s::bytea) FROM old;
CREATE FUNCTION refusals(expression text) RETURNS int LANGUAGE plpgsql AS $$
DECLARE
    bad hll;
    refused int := 0;
BEGIN
    FOR bad IN SELECT s FROM old LOOP
        BEGIN
            EXECUTE format('SELECT %s FROM (SELECT $1 AS s) t', expression) USING bad;
        EXCEPTION WHEN data_exception THEN
            refused := refused + 1;
        END;
    END LOOP;
    RETURN refused;
END $$;
SELECT expression, refusals(expression)
FROM unnest(ARRAY['#s', 'hll_count(s)', 's || 1::hll_hashval', 's || s', 'hll_empty() || s',
                  '''\x108b7f''::hll || s', 'hll_union_agg(s)', 'hll_union_agg(s) OVER (ROWS 1 PRECEDING)',
                  'hll_merge(s)', 'hll_print(s)', 's::hll(11)', 's::hll(10)',
                  'hll_may_contain(s, 1::hll_hashval)', 'hll_add_all(s, ''{1}'')']) expression;

-- Ordering and hashing agree with equality.
CREATE TABLE sketches AS SELECT hll_empty() || (i % 3)::hll_hashval AS s FROM generate_series(1, 9) i;
SELECT s, count(*) FROM sketches GROUP BY s ORDER BY s DESC;
CREATE INDEX ON sketches USING hash (s);
SET enable_seqscan = off;
SELECT count(*) FROM sketches WHERE s = hll_empty() || 1::hll_hashval;
RESET enable_seqscan;
SELECT count(*) FROM sketches a JOIN sketches b USING (s);
SELECT array_agg(DISTINCT (i / 2)::hll_hashval) FROM generate_series(-4, 4) i;
SELECT bool_and(amvalidate(oid)) FROM pg_opclass WHERE opcname LIKE 'hll%';

DROP TABLE typed, old, sketches;
DROP FUNCTION unchecked, refusals;

-- However a sketch is stored, it reads the same.
CREATE TABLE stored (plain hll, external hll, compressed hll, both_ways hll);
ALTER TABLE stored ALTER plain SET STORAGE plain, ALTER compressed SET STORAGE main,
                   ALTER both_ways SET STORAGE extended;
CREATE VIEW built AS
SELECT hll_add_agg(hll_hash(i), 12) AS small, hll_add_agg(hll_hash(i), 17, 8, 0, 0) AS large,
       hll_add_agg(hll_hash(i), 14, 8, 0, 0) FILTER (WHERE i < 50) AS thin
FROM generate_series(1, 5000) i;
INSERT INTO stored SELECT small, large, thin, large FROM built;
SELECT pg_column_size(external) = 131075 AS uncompressed, pg_column_size(compressed) < 2000 AS inline,
       pg_column_size(both_ways) BETWEEN 9000 AND 50000 AS compressed_and_external
FROM stored;
SELECT plain || plain = small, external || external = large, compressed || compressed = thin,
       both_ways || both_ways = large, (external || both_ways)::text = large::text,
       hll_send(compressed || compressed) = thin::bytea, #external = #large, #both_ways = #large
FROM stored, built;
DROP TABLE stored;
DROP VIEW built;
