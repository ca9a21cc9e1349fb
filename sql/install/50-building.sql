-- Sketches and counts of plain values.

CREATE FUNCTION hll_insert(sketch hll, value anyelement) RETURNS hll
    AS 'MODULE_PATHNAME' LANGUAGE C IMMUTABLE PARALLEL SAFE COST 10;
COMMENT ON FUNCTION hll_insert(hll, anyelement)
    IS 'add a value, hashed as the sketch''s format hashes';

CREATE FUNCTION hll_insert_all(sketch hll, items anyarray) RETURNS hll
    AS 'MODULE_PATHNAME' LANGUAGE C IMMUTABLE PARALLEL SAFE COST 20;
COMMENT ON FUNCTION hll_insert_all(hll, anyarray)
    IS 'add values, hashed as the sketch''s format hashes';

CREATE FUNCTION hll_to_classic(sketch hll) RETURNS hll
    AS 'MODULE_PATHNAME' LANGUAGE C IMMUTABLE STRICT PARALLEL SAFE COST 20;
COMMENT ON FUNCTION hll_to_classic(hll) IS 'the classic sketch of the same hashes';

CREATE FUNCTION hll_count_final(internal) RETURNS bigint
    AS 'MODULE_PATHNAME' LANGUAGE C IMMUTABLE PARALLEL SAFE;
COMMENT ON FUNCTION hll_count_final(internal) IS 'final function: the count';

CREATE FUNCTION hll_window_count(internal) RETURNS bigint
    AS 'MODULE_PATHNAME' LANGUAGE C IMMUTABLE PARALLEL SAFE;
COMMENT ON FUNCTION hll_window_count(internal) IS 'moving final function: the count';

CREATE FUNCTION hll_window_pop(internal, anyelement) RETURNS internal
    AS 'MODULE_PATHNAME' LANGUAGE C IMMUTABLE PARALLEL SAFE;
COMMENT ON FUNCTION hll_window_pop(internal, anyelement) IS 'inverse transition function';

CREATE FUNCTION hll_agg_trans(internal, anyelement) RETURNS internal
    AS 'MODULE_PATHNAME' LANGUAGE C IMMUTABLE PARALLEL SAFE COST 2
    SUPPORT hll_planner_support;
COMMENT ON FUNCTION hll_agg_trans(internal, anyelement) IS 'transition function';

CREATE FUNCTION hll_agg_push(internal, anyelement) RETURNS internal
    AS 'MODULE_PATHNAME' LANGUAGE C IMMUTABLE PARALLEL SAFE;
COMMENT ON FUNCTION hll_agg_push(internal, anyelement) IS 'moving transition function';

CREATE FUNCTION hll_count_trans(internal, anyelement) RETURNS internal
    AS 'MODULE_PATHNAME' LANGUAGE C IMMUTABLE PARALLEL SAFE COST 2
    SUPPORT hll_planner_support;
COMMENT ON FUNCTION hll_count_trans(internal, anyelement) IS 'transition function';

CREATE FUNCTION hll_count_push(internal, anyelement) RETURNS internal
    AS 'MODULE_PATHNAME' LANGUAGE C IMMUTABLE PARALLEL SAFE;
COMMENT ON FUNCTION hll_count_push(internal, anyelement) IS 'moving transition function';

CREATE AGGREGATE hll_agg(value anyelement) (
    SFUNC = hll_agg_trans, STYPE = internal, SSPACE = 128, FINALFUNC = hll_pack,
    COMBINEFUNC = hll_union_internal, SERIALFUNC = hll_serialize, DESERIALFUNC = hll_deserialize,
    MSFUNC = hll_agg_push, MINVFUNC = hll_window_pop, MSTYPE = internal,
    MFINALFUNC = hll_window_pack, PARALLEL = SAFE
);
COMMENT ON AGGREGATE hll_agg(anyelement) IS 'a bitmap sketch of values';

CREATE AGGREGATE approx_count_distinct(value anyelement) (
    SFUNC = hll_count_trans, STYPE = internal, SSPACE = 128, FINALFUNC = hll_count_final,
    COMBINEFUNC = hll_union_internal, SERIALFUNC = hll_serialize, DESERIALFUNC = hll_deserialize,
    MSFUNC = hll_count_push, MINVFUNC = hll_window_pop, MSTYPE = internal,
    MFINALFUNC = hll_window_count, PARALLEL = SAFE
);
COMMENT ON AGGREGATE approx_count_distinct(anyelement) IS 'estimate the distinct values';

CREATE FUNCTION hll_window_pop(internal, anyelement, integer) RETURNS internal
    AS 'MODULE_PATHNAME' LANGUAGE C IMMUTABLE PARALLEL SAFE;
COMMENT ON FUNCTION hll_window_pop(internal, anyelement, integer) IS 'inverse transition function';

CREATE FUNCTION hll_agg_trans(internal, anyelement, integer) RETURNS internal
    AS 'MODULE_PATHNAME' LANGUAGE C IMMUTABLE PARALLEL SAFE COST 2
    SUPPORT hll_planner_support;
COMMENT ON FUNCTION hll_agg_trans(internal, anyelement, integer) IS 'transition function';

CREATE FUNCTION hll_agg_push(internal, anyelement, integer) RETURNS internal
    AS 'MODULE_PATHNAME' LANGUAGE C IMMUTABLE PARALLEL SAFE;
COMMENT ON FUNCTION hll_agg_push(internal, anyelement, integer) IS 'moving transition function';

CREATE FUNCTION hll_count_trans(internal, anyelement, integer) RETURNS internal
    AS 'MODULE_PATHNAME' LANGUAGE C IMMUTABLE PARALLEL SAFE COST 2
    SUPPORT hll_planner_support;
COMMENT ON FUNCTION hll_count_trans(internal, anyelement, integer) IS 'transition function';

CREATE FUNCTION hll_count_push(internal, anyelement, integer) RETURNS internal
    AS 'MODULE_PATHNAME' LANGUAGE C IMMUTABLE PARALLEL SAFE;
COMMENT ON FUNCTION hll_count_push(internal, anyelement, integer) IS 'moving transition function';

CREATE AGGREGATE hll_agg(value anyelement, log2m integer) (
    SFUNC = hll_agg_trans, STYPE = internal, SSPACE = 128, FINALFUNC = hll_pack,
    COMBINEFUNC = hll_union_internal, SERIALFUNC = hll_serialize, DESERIALFUNC = hll_deserialize,
    MSFUNC = hll_agg_push, MINVFUNC = hll_window_pop, MSTYPE = internal,
    MFINALFUNC = hll_window_pack, PARALLEL = SAFE
);
COMMENT ON AGGREGATE hll_agg(anyelement, integer) IS 'a bitmap sketch of values, at a precision';

CREATE AGGREGATE approx_count_distinct(value anyelement, log2m integer) (
    SFUNC = hll_count_trans, STYPE = internal, SSPACE = 128, FINALFUNC = hll_count_final,
    COMBINEFUNC = hll_union_internal, SERIALFUNC = hll_serialize, DESERIALFUNC = hll_deserialize,
    MSFUNC = hll_count_push, MINVFUNC = hll_window_pop, MSTYPE = internal,
    MFINALFUNC = hll_window_count, PARALLEL = SAFE
);
COMMENT ON AGGREGATE approx_count_distinct(anyelement, integer)
    IS 'estimate the distinct values, at a precision';

CREATE FUNCTION hll_agg_for_trans(internal, text, anyelement) RETURNS internal
    AS 'MODULE_PATHNAME' LANGUAGE C IMMUTABLE PARALLEL SAFE COST 2
    SUPPORT hll_planner_support;
COMMENT ON FUNCTION hll_agg_for_trans(internal, text, anyelement) IS 'transition function';

CREATE FUNCTION hll_agg_for_push(internal, text, anyelement) RETURNS internal
    AS 'MODULE_PATHNAME' LANGUAGE C IMMUTABLE PARALLEL SAFE;
COMMENT ON FUNCTION hll_agg_for_push(internal, text, anyelement) IS 'moving transition function';

CREATE FUNCTION hll_window_pop(internal, text, anyelement) RETURNS internal
    AS 'MODULE_PATHNAME' LANGUAGE C IMMUTABLE PARALLEL SAFE;
COMMENT ON FUNCTION hll_window_pop(internal, text, anyelement) IS 'inverse transition function';

CREATE AGGREGATE hll_agg_for(format text, value anyelement) (
    SFUNC = hll_agg_for_trans, STYPE = internal, SSPACE = 128, FINALFUNC = hll_pack,
    COMBINEFUNC = hll_union_internal, SERIALFUNC = hll_serialize, DESERIALFUNC = hll_deserialize,
    MSFUNC = hll_agg_for_push, MINVFUNC = hll_window_pop, MSTYPE = internal,
    MFINALFUNC = hll_window_pack, PARALLEL = SAFE
);
COMMENT ON AGGREGATE hll_agg_for(text, anyelement) IS 'the sketch that another system would build';

CREATE FUNCTION hll_agg_for_trans(internal, text, anyelement, integer) RETURNS internal
    AS 'MODULE_PATHNAME' LANGUAGE C IMMUTABLE PARALLEL SAFE COST 2
    SUPPORT hll_planner_support;
COMMENT ON FUNCTION hll_agg_for_trans(internal, text, anyelement, integer)
    IS 'transition function';

CREATE FUNCTION hll_agg_for_push(internal, text, anyelement, integer) RETURNS internal
    AS 'MODULE_PATHNAME' LANGUAGE C IMMUTABLE PARALLEL SAFE;
COMMENT ON FUNCTION hll_agg_for_push(internal, text, anyelement, integer)
    IS 'moving transition function';

CREATE FUNCTION hll_window_pop(internal, text, anyelement, integer) RETURNS internal
    AS 'MODULE_PATHNAME' LANGUAGE C IMMUTABLE PARALLEL SAFE;
COMMENT ON FUNCTION hll_window_pop(internal, text, anyelement, integer)
    IS 'inverse transition function';

CREATE AGGREGATE hll_agg_for(format text, value anyelement, log2m integer) (
    SFUNC = hll_agg_for_trans, STYPE = internal, SSPACE = 128, FINALFUNC = hll_pack,
    COMBINEFUNC = hll_union_internal, SERIALFUNC = hll_serialize, DESERIALFUNC = hll_deserialize,
    MSFUNC = hll_agg_for_push, MINVFUNC = hll_window_pop, MSTYPE = internal,
    MFINALFUNC = hll_window_pack, PARALLEL = SAFE
);
COMMENT ON AGGREGATE hll_agg_for(text, anyelement, integer)
    IS 'the sketch that another system would build, at a precision';
