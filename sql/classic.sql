-- The classic format's bytes and postgresql-hll's functions.
\pset format unaligned
\pset null (null)

-- EMPTY, EXPLICIT, SPARSE, FULL.
SELECT n, hll_type(s), s, round((#s)::numeric, 3) AS estimate
FROM unnest(ARRAY[0, 2, 3, 30]) n,
     LATERAL (SELECT hll_add_agg(CASE WHEN i > 0 THEN hll_hash_integer(i) END, 5, 5, 2) AS s
              FROM generate_series(0, n) i) t;
SELECT n, hll_type(hll_add_agg(hll_hash_integer(i)))
FROM unnest(ARRAY[160, 161, 700, 900]) n, generate_series(1, n) i GROUP BY n ORDER BY n;

SELECT hll_add_agg(1::hll_hashval) AS no_rows, hll_union_agg(hll_empty()) AS no_sketches WHERE false;
SELECT hll_add_agg(NULL::hll_hashval) AS null_rows, hll_union_agg(NULL::hll) AS null_sketches;
SELECT hll_add_agg(1::hll_hashval, NULL);

-- UNDEFINED absorbs everything.
SELECT #u, u || 1::hll_hashval, (hll_empty() || 1::hll_hashval) || u, hll_print(u)
FROM (SELECT '\x108b7f'::hll AS u) t;

SELECT hll_schema_version(s), hll_log2m(s), hll_regwidth(s), hll_expthresh(s), hll_sparseon(s)
FROM (VALUES (hll_empty()), (hll_empty(24, 8, 131072, 0)), (hll_empty(20))) t(s);
SELECT hll_print(hll_empty(4, 5, 4, 0) || 1::hll_hashval || (-123456789012)::hll_hashval);
SELECT hll_print(hll_empty(6, 5, 0) || 12345::hll_hashval || (1 << 30)::hll_hashval);

-- A FULL value that another writer chose comes back as postgresql-hll would write it.
SELECT '\x14844008000000000000000000'::hll || 16::hll_hashval;

-- Users build aggregates of their own from the support functions.
CREATE AGGREGATE sum_card(hll) (SFUNC = hll_union_trans, STYPE = internal, FINALFUNC = hll_card_unpacked);
CREATE AGGREGATE floor_card(hll_hashval) (SFUNC = hll_add_trans0, STYPE = internal, FINALFUNC = hll_floor_card_unpacked);
CREATE AGGREGATE ceil_card(hll_hashval) (SFUNC = hll_add_trans0, STYPE = internal, FINALFUNC = hll_ceil_card_unpacked);
SELECT sum_card(hll_empty() || h) = #hll_add_agg(h) AS same, floor_card(h), ceil_card(h), sum_card(NULL)
FROM generate_series(1, 1000) i, hll_hash_integer(i) h;
DROP AGGREGATE sum_card(hll), floor_card(hll_hashval), ceil_card(hll_hashval);

-- The setters change settings, which reach cached plans and type modifiers.
PREPARE empty AS SELECT hll_empty();
EXECUTE empty;
SELECT hll_set_defaults(12, 4, 8, 0);
EXECUTE empty;
SELECT hll_empty(10), hll_empty(11, 5, -1, 1)::hll(9), current_setting('hll.default_expthresh');
SELECT hll_set_defaults(12, 4, 7, 0);
SET hll.default_expthresh = 7;
RESET ALL;
EXECUTE empty;
SELECT hll_set_max_sparse(0), hll_set_output_version(1);
SELECT hll_type(hll_empty(11, 5, 0) || hll_hash_integer(1));
SELECT hll_set_max_sparse(-1);
SELECT hll_type(hll_empty(11, 5, 0) || hll_hash_integer(1));
SELECT hll_set_max_sparse(-2);
SELECT hll_set_output_version(2);
