-- Theta sketches: what they show, the edge cases of each function, and the errors.

CREATE FUNCTION pg_temp.theta(first integer, last integer, log2m integer = 12) RETURNS hll
LANGUAGE sql AS $$
    SELECT hll_agg_for('theta', x, log2m)
    FROM (SELECT generate_series(first, last) UNION ALL SELECT NULL) t(x) $$;

CREATE TEMP TABLE t AS
SELECT pg_temp.theta(1, 0) AS empty, pg_temp.theta(1, 3) AS small, pg_temp.theta(1, 100000) AS large,
       pg_temp.theta(1, 100, 4) AS coarse, (SELECT hll_agg(i) FROM generate_series(1, 9) i) AS bitmap;

SELECT empty, small FROM t;
SELECT hll_info(s) FROM t, unnest(ARRAY[empty, small, large]) s;
SELECT hll_print(s) FROM t, unnest(ARRAY[empty, small, coarse]) s;
SELECT hll_format(s), hll_schema_version(s), hll_type(s), hll_log2m(s), hll_expthresh(s),
       round((#s)::numeric, 2) AS cardinality, hll_bounds(s), hll_is_valid(s::bytea)
FROM t, unnest(ARRAY[empty, small, large, coarse]) s;
SELECT hll_log2m_for_error(0.01, 'theta');

-- No entries, and yet not empty.
SELECT hll_type(s), hll_bounds(s) FROM t, hll_difference(large, large) s;

-- NULL and an empty sketch of any format are the empty set.
SELECT hll_intersection(large, NULL) AS "null", hll_intersection(large, empty) AS empty,
       hll_intersection(hll_empty(), coarse) AS classic, hll_intersection(large) = large AS alone,
       hll_intersection(NULL, NULL) IS NULL AS only_nulls,
       hll_intersection_count(NULL, NULL, NULL, NULL, NULL) AS five_nulls
FROM t;
SELECT hll_difference(large, NULL) = large AS less_null, hll_difference(NULL, coarse) AS from_null,
       hll_difference(empty, coarse) AS from_empty, hll_difference(NULL, NULL) IS NULL AS only_nulls
FROM t;
SELECT hll_remove(NULL, 1) IS NULL AS from_null, hll_remove(small, NULL::int) = small AS null_value,
       hll_remove_all(small, NULL::int[]) = small AS null_array,
       hll_remove(hll_empty(), 1) AS from_classic,
       hll_remove_all(small, '{{1,2},{3,NULL}}'::int[]) AS all_of_it
FROM t;
SELECT hll_intersection_agg(large) IS NULL AS no_rows FROM t WHERE false;
SELECT empty || bitmap = bitmap AND hll_empty() || large = large AND empty || coarse = coarse
       AND empty || pg_temp.theta(1, 0, 4) = empty AS empty_joins_anything
FROM t;

SELECT hll_overlap(bitmap, empty), hll_overlap(hll_empty(), small), hll_jaccard(empty, empty) FROM t;

-- log2m
SELECT hll_log2m(hll_intersection(large, coarse)) AS intersection,
       hll_log2m(hll_difference(large, coarse)) AS difference,
       hll_count(coarse::hll(22)) = hll_count(coarse) AS relabelled
FROM t;

-- Values
SELECT hll_insert(empty, ''::text) = empty AS skips_the_empty_string,
       hll_insert(empty, 1.5) = hll_insert(empty, hll_hash(1.5)::bigint) AS other_types,
       hll_insert(empty, gen) = hll_insert(empty, uuid_send(gen)) AS uuid,
       hll_insert(empty, 'é'::text) = hll_insert(empty, '\xc3a9'::bytea) AS bytea
FROM t, CAST(md5('') AS uuid) gen;
SELECT hll_may_contain(small, 3) AS added, hll_may_contain(small, 4) AS not_added,
       hll_may_contain(coarse, -2) AS not_sampled
FROM t;

-- A user's own aggregate
CREATE AGGREGATE pg_temp.union_size(hll) (
    SFUNC = hll_union_trans, STYPE = internal, FINALFUNC = hll_floor_card_unpacked);
SELECT pg_temp.union_size(s) FROM t, unnest(ARRAY[small, large]) s;

-- Other formats
SELECT hll_intersection(large, bitmap) FROM t;
SELECT hll_intersection_agg(bitmap) FROM t;
SELECT hll_difference(bitmap, large) FROM t;
SELECT hll_remove(bitmap, 1) FROM t;
SELECT hll_remove_all(hll_empty() || hll_hash(1), ARRAY[1]);
SELECT large || bitmap FROM t;
SELECT hll_merge(bitmap, large) FROM t;
SELECT hll_jaccard(large, bitmap) FROM t;
SELECT hll_intersection_count(bitmap, large) FROM t;
SELECT hll_intersection_count(bitmap, bitmap, bitmap, bitmap, bitmap) FROM t;

-- What Theta cannot do
SELECT large || coarse FROM t;
SELECT large || hll_hash(1) FROM t;
SELECT hll_insert(large, hll_hash(1)) FROM t;
SELECT hll_estimate(large, 'ml') FROM t;
SELECT hll_private_count(empty, 1) FROM t;
SELECT hll_to_classic(large) FROM t;
SELECT hll_agg_for('theta', point(1, 2));
SELECT hll_agg_for('theta', 'a'::char(3));

-- Parameters and bytes
SELECT hll_agg_for('theta', 1, 3);
SELECT hll_agg_for('theta', 1, 23);
SELECT large::hll(23) FROM t;
SELECT '\x2207040400000351'::bytea::hll;
SELECT '\x2207040400000350b0'::bytea::hll;
SELECT hll_import('\x01030300001acd930100000000000000', 'theta');
SELECT hll_import('\x02030300001acc93ffffffff00000000', 'theta');
SELECT hll_import('\x01020300001ecc93', 'theta');
SELECT hll_import('\x4303020c001ecc93', 'theta');
SELECT hll_import(hll_export(small), 'datasketches') FROM t;
SELECT hll_import((SELECT hll_export(hll_agg_for('datasketches', 1))), 'theta');
SELECT hll_import(small::bytea, 'theta') FROM t;
SELECT hll_import('AQMDAAAezJM=', 'theta');
SELECT hll_export(small)::hll FROM t;
