-- Working with stored sketches.

CREATE FUNCTION hll_format(sketch hll) RETURNS text
    AS 'MODULE_PATHNAME' LANGUAGE C IMMUTABLE STRICT PARALLEL SAFE;
COMMENT ON FUNCTION hll_format(hll) IS 'the name of a sketch''s format';

CREATE FUNCTION hll_info(sketch hll) RETURNS jsonb
    AS 'MODULE_PATHNAME' LANGUAGE C IMMUTABLE STRICT PARALLEL SAFE COST 20;
COMMENT ON FUNCTION hll_info(hll)
    IS 'a sketch''s format, representation, parameters, size and error';

CREATE FUNCTION hll_is_valid(bytes bytea) RETURNS boolean
    AS 'MODULE_PATHNAME' LANGUAGE C IMMUTABLE STRICT PARALLEL SAFE COST 5;
COMMENT ON FUNCTION hll_is_valid(bytea) IS 'whether bytes are a sketch';

CREATE FUNCTION hll_may_contain(sketch hll, hash hll_hashval) RETURNS boolean
    AS 'MODULE_PATHNAME' LANGUAGE C IMMUTABLE PARALLEL SAFE COST 5;
COMMENT ON FUNCTION hll_may_contain(hll, hll_hashval)
    IS 'false if the hash is certainly not in the set';

CREATE FUNCTION hll_add_all(sketch hll, hashes hll_hashval[]) RETURNS hll
    AS 'MODULE_PATHNAME' LANGUAGE C IMMUTABLE PARALLEL SAFE COST 20;
COMMENT ON FUNCTION hll_add_all(hll, hll_hashval[]) IS 'add hashes to a sketch';

CREATE FUNCTION hll_merge(VARIADIC sketches hll[]) RETURNS hll
    AS 'MODULE_PATHNAME' LANGUAGE C IMMUTABLE STRICT PARALLEL SAFE COST 20;
COMMENT ON FUNCTION hll_merge(hll[]) IS 'unite sketches at their coarsest precision';

CREATE FUNCTION hll_merge_trans(internal, hll) RETURNS internal
    AS 'MODULE_PATHNAME' LANGUAGE C IMMUTABLE PARALLEL SAFE COST 5
    SUPPORT hll_planner_support;
COMMENT ON FUNCTION hll_merge_trans(internal, hll) IS 'transition function';

CREATE FUNCTION hll_merge_internal(internal, internal) RETURNS internal
    AS 'MODULE_PATHNAME' LANGUAGE C IMMUTABLE PARALLEL SAFE;
COMMENT ON FUNCTION hll_merge_internal(internal, internal) IS 'combine function';

CREATE FUNCTION hll_merge_push(internal, hll) RETURNS internal
    AS 'MODULE_PATHNAME' LANGUAGE C IMMUTABLE PARALLEL SAFE;
COMMENT ON FUNCTION hll_merge_push(internal, hll) IS 'moving transition function';

CREATE AGGREGATE hll_merge_agg(sketch hll) (
    SFUNC = hll_merge_trans, STYPE = internal, SSPACE = 128, FINALFUNC = hll_pack,
    COMBINEFUNC = hll_merge_internal, SERIALFUNC = hll_serialize, DESERIALFUNC = hll_deserialize,
    MSFUNC = hll_merge_push, MINVFUNC = hll_window_pop, MSTYPE = internal,
    MFINALFUNC = hll_window_pack, PARALLEL = SAFE
);
COMMENT ON AGGREGATE hll_merge_agg(hll) IS 'unite sketches at their coarsest precision';
