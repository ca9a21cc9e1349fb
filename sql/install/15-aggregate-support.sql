-- What postgresql-hll's aggregates need here and did not have there.

CREATE FUNCTION hll_planner_support(internal) RETURNS internal
    AS 'MODULE_PATHNAME' LANGUAGE C IMMUTABLE STRICT PARALLEL SAFE;
COMMENT ON FUNCTION hll_planner_support(internal) IS 'loads the library while a query is planned';

CREATE FUNCTION hll_window_pack(internal) RETURNS hll
    AS 'MODULE_PATHNAME' LANGUAGE C IMMUTABLE PARALLEL SAFE;
COMMENT ON FUNCTION hll_window_pack(internal) IS 'moving final function: the sketch';

CREATE FUNCTION hll_union_push(internal, hll) RETURNS internal
    AS 'MODULE_PATHNAME' LANGUAGE C IMMUTABLE PARALLEL SAFE;
COMMENT ON FUNCTION hll_union_push(internal, hll) IS 'moving transition function';

CREATE FUNCTION hll_window_pop(internal, hll) RETURNS internal
    AS 'MODULE_PATHNAME' LANGUAGE C IMMUTABLE PARALLEL SAFE;
COMMENT ON FUNCTION hll_window_pop(internal, hll) IS 'inverse transition function';

CREATE FUNCTION hll_add_push(internal, hll_hashval) RETURNS internal
    AS 'MODULE_PATHNAME' LANGUAGE C IMMUTABLE PARALLEL SAFE;
COMMENT ON FUNCTION hll_add_push(internal, hll_hashval) IS 'moving transition function';

CREATE FUNCTION hll_window_pop(internal, hll_hashval) RETURNS internal
    AS 'MODULE_PATHNAME' LANGUAGE C IMMUTABLE PARALLEL SAFE;
COMMENT ON FUNCTION hll_window_pop(internal, hll_hashval) IS 'inverse transition function';

CREATE FUNCTION hll_add_push(internal, hll_hashval, integer) RETURNS internal
    AS 'MODULE_PATHNAME' LANGUAGE C IMMUTABLE PARALLEL SAFE;
COMMENT ON FUNCTION hll_add_push(internal, hll_hashval, integer) IS 'moving transition function';

CREATE FUNCTION hll_window_pop(internal, hll_hashval, integer) RETURNS internal
    AS 'MODULE_PATHNAME' LANGUAGE C IMMUTABLE PARALLEL SAFE;
COMMENT ON FUNCTION hll_window_pop(internal, hll_hashval, integer)
    IS 'inverse transition function';

CREATE FUNCTION hll_add_push(internal, hll_hashval, integer, integer) RETURNS internal
    AS 'MODULE_PATHNAME' LANGUAGE C IMMUTABLE PARALLEL SAFE;
COMMENT ON FUNCTION hll_add_push(internal, hll_hashval, integer, integer)
    IS 'moving transition function';

CREATE FUNCTION hll_window_pop(internal, hll_hashval, integer, integer) RETURNS internal
    AS 'MODULE_PATHNAME' LANGUAGE C IMMUTABLE PARALLEL SAFE;
COMMENT ON FUNCTION hll_window_pop(internal, hll_hashval, integer, integer)
    IS 'inverse transition function';

CREATE FUNCTION hll_add_push(internal, hll_hashval, integer, integer, bigint) RETURNS internal
    AS 'MODULE_PATHNAME' LANGUAGE C IMMUTABLE PARALLEL SAFE;
COMMENT ON FUNCTION hll_add_push(internal, hll_hashval, integer, integer, bigint)
    IS 'moving transition function';

CREATE FUNCTION hll_window_pop(internal, hll_hashval, integer, integer, bigint) RETURNS internal
    AS 'MODULE_PATHNAME' LANGUAGE C IMMUTABLE PARALLEL SAFE;
COMMENT ON FUNCTION hll_window_pop(internal, hll_hashval, integer, integer, bigint)
    IS 'inverse transition function';

CREATE FUNCTION hll_add_push(internal, hll_hashval, integer, integer, bigint, integer)
    RETURNS internal
    AS 'MODULE_PATHNAME' LANGUAGE C IMMUTABLE PARALLEL SAFE;
COMMENT ON FUNCTION hll_add_push(internal, hll_hashval, integer, integer, bigint, integer)
    IS 'moving transition function';

CREATE FUNCTION hll_window_pop(internal, hll_hashval, integer, integer, bigint, integer)
    RETURNS internal
    AS 'MODULE_PATHNAME' LANGUAGE C IMMUTABLE PARALLEL SAFE;
COMMENT ON FUNCTION hll_window_pop(internal, hll_hashval, integer, integer, bigint, integer)
    IS 'inverse transition function';
