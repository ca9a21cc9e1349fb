-- The functions and aggregates of postgresql-hll.
--
-- Citus finds these functions by name and argument count, so none may get an overload with the
-- same count. Parameter names are as users' catalogs have them.

CREATE FUNCTION hll(hll, integer, boolean) RETURNS hll
    AS 'MODULE_PATHNAME' LANGUAGE C IMMUTABLE STRICT PARALLEL SAFE;
COMMENT ON FUNCTION hll(hll, integer, boolean) IS 'fit a sketch to a type modifier';

CREATE FUNCTION hll_hashval(bigint) RETURNS hll_hashval
    AS 'MODULE_PATHNAME' LANGUAGE C IMMUTABLE STRICT PARALLEL SAFE;
COMMENT ON FUNCTION hll_hashval(bigint) IS 'take a bigint as a hash';

CREATE FUNCTION hll_hashval_int4(integer) RETURNS hll_hashval
    AS 'MODULE_PATHNAME' LANGUAGE C IMMUTABLE STRICT PARALLEL SAFE;
COMMENT ON FUNCTION hll_hashval_int4(integer) IS 'take an integer as a hash';

CREATE FUNCTION hll_eq(hll, hll) RETURNS boolean
    AS 'MODULE_PATHNAME' LANGUAGE C IMMUTABLE STRICT PARALLEL SAFE;
COMMENT ON FUNCTION hll_eq(hll, hll) IS 'equal';

CREATE FUNCTION hll_ne(hll, hll) RETURNS boolean
    AS 'MODULE_PATHNAME' LANGUAGE C IMMUTABLE STRICT PARALLEL SAFE;
COMMENT ON FUNCTION hll_ne(hll, hll) IS 'not equal';

CREATE FUNCTION hll_hashval_eq(hll_hashval, hll_hashval) RETURNS boolean
    AS 'MODULE_PATHNAME' LANGUAGE C IMMUTABLE STRICT PARALLEL SAFE;
COMMENT ON FUNCTION hll_hashval_eq(hll_hashval, hll_hashval) IS 'equal';

CREATE FUNCTION hll_hashval_ne(hll_hashval, hll_hashval) RETURNS boolean
    AS 'MODULE_PATHNAME' LANGUAGE C IMMUTABLE STRICT PARALLEL SAFE;
COMMENT ON FUNCTION hll_hashval_ne(hll_hashval, hll_hashval) IS 'not equal';

CREATE FUNCTION hll_cardinality(hll) RETURNS double precision
    AS 'MODULE_PATHNAME', 'hll_cardinality_v3' LANGUAGE C IMMUTABLE STRICT PARALLEL SAFE COST 5;
COMMENT ON FUNCTION hll_cardinality(hll) IS 'estimate the distinct values';

CREATE FUNCTION hll_union(hll, hll) RETURNS hll
    AS 'MODULE_PATHNAME' LANGUAGE C IMMUTABLE PARALLEL SAFE COST 10;
COMMENT ON FUNCTION hll_union(hll, hll) IS 'unite two sketches of one precision';

CREATE FUNCTION hll_add(hll, hll_hashval) RETURNS hll
    AS 'MODULE_PATHNAME' LANGUAGE C IMMUTABLE PARALLEL SAFE COST 5;
COMMENT ON FUNCTION hll_add(hll, hll_hashval) IS 'add a hash to a sketch';

CREATE FUNCTION hll_add_rev(hll_hashval, hll) RETURNS hll
    AS 'MODULE_PATHNAME' LANGUAGE C IMMUTABLE PARALLEL SAFE COST 5;
COMMENT ON FUNCTION hll_add_rev(hll_hashval, hll) IS 'add a hash to a sketch';

CREATE FUNCTION hll_empty() RETURNS hll
    AS 'MODULE_PATHNAME', 'hll_empty0' LANGUAGE C IMMUTABLE STRICT PARALLEL SAFE;
COMMENT ON FUNCTION hll_empty() IS 'an empty classic sketch, with the default parameters';

CREATE FUNCTION hll_empty(integer) RETURNS hll
    AS 'MODULE_PATHNAME', 'hll_empty1' LANGUAGE C IMMUTABLE STRICT PARALLEL SAFE;
COMMENT ON FUNCTION hll_empty(integer) IS 'an empty classic sketch, with log2m';

CREATE FUNCTION hll_empty(integer, integer) RETURNS hll
    AS 'MODULE_PATHNAME', 'hll_empty2' LANGUAGE C IMMUTABLE STRICT PARALLEL SAFE;
COMMENT ON FUNCTION hll_empty(integer, integer)
    IS 'an empty classic sketch, with log2m and regwidth';

CREATE FUNCTION hll_empty(integer, integer, bigint) RETURNS hll
    AS 'MODULE_PATHNAME', 'hll_empty3' LANGUAGE C IMMUTABLE STRICT PARALLEL SAFE;
COMMENT ON FUNCTION hll_empty(integer, integer, bigint)
    IS 'an empty classic sketch, with log2m, regwidth and expthresh';

CREATE FUNCTION hll_empty(integer, integer, bigint, integer) RETURNS hll
    AS 'MODULE_PATHNAME', 'hll_empty4' LANGUAGE C IMMUTABLE STRICT PARALLEL SAFE;
COMMENT ON FUNCTION hll_empty(integer, integer, bigint, integer)
    IS 'an empty classic sketch, with log2m, regwidth, expthresh and sparseon';

CREATE FUNCTION hll_print(hll) RETURNS cstring
    AS 'MODULE_PATHNAME' LANGUAGE C IMMUTABLE STRICT PARALLEL SAFE COST 100;
COMMENT ON FUNCTION hll_print(hll) IS 'a sketch''s content, for debugging';

CREATE FUNCTION hll_schema_version(hll) RETURNS integer
    AS 'MODULE_PATHNAME' LANGUAGE C IMMUTABLE STRICT PARALLEL SAFE;
COMMENT ON FUNCTION hll_schema_version(hll) IS '1 for a classic sketch, otherwise 2';

CREATE FUNCTION hll_type(hll) RETURNS integer
    AS 'MODULE_PATHNAME' LANGUAGE C IMMUTABLE STRICT PARALLEL SAFE;
COMMENT ON FUNCTION hll_type(hll) IS 'the number of a sketch''s representation';

CREATE FUNCTION hll_log2m(hll) RETURNS integer
    AS 'MODULE_PATHNAME' LANGUAGE C IMMUTABLE STRICT PARALLEL SAFE;
COMMENT ON FUNCTION hll_log2m(hll) IS 'a sketch''s log2m';

CREATE FUNCTION hll_regwidth(hll) RETURNS integer
    AS 'MODULE_PATHNAME' LANGUAGE C IMMUTABLE STRICT PARALLEL SAFE;
COMMENT ON FUNCTION hll_regwidth(hll) IS 'a sketch''s regwidth';

CREATE FUNCTION hll_expthresh(hll, OUT specified bigint, OUT effective bigint)
    AS 'MODULE_PATHNAME' LANGUAGE C IMMUTABLE STRICT PARALLEL SAFE;
COMMENT ON FUNCTION hll_expthresh(hll) IS 'how many hashes a sketch keeps exactly';

CREATE FUNCTION hll_sparseon(hll) RETURNS integer
    AS 'MODULE_PATHNAME' LANGUAGE C IMMUTABLE STRICT PARALLEL SAFE;
COMMENT ON FUNCTION hll_sparseon(hll) IS '1 if a sketch may be stored sparse';

CREATE FUNCTION hll_set_output_version(integer) RETURNS integer
    AS 'MODULE_PATHNAME' LANGUAGE C VOLATILE STRICT PARALLEL UNSAFE;
COMMENT ON FUNCTION hll_set_output_version(integer) IS 'accept the only output version, 1';

CREATE FUNCTION hll_set_max_sparse(integer) RETURNS integer
    AS 'MODULE_PATHNAME' LANGUAGE C VOLATILE STRICT PARALLEL UNSAFE;
COMMENT ON FUNCTION hll_set_max_sparse(integer) IS 'set hll.max_sparse, and return its old value';

CREATE FUNCTION hll_set_defaults(
    i_log2m integer, i_regwidth integer, i_expthresh bigint, i_sparseon integer,
    OUT o_log2m integer, OUT o_regwidth integer, OUT o_expthresh bigint, OUT o_sparseon integer)
    AS 'MODULE_PATHNAME' LANGUAGE C VOLATILE STRICT PARALLEL UNSAFE;
COMMENT ON FUNCTION hll_set_defaults(integer, integer, bigint, integer)
    IS 'set the hll.default_* settings, and return their old values';

CREATE FUNCTION hll_hash_boolean(boolean, integer DEFAULT 0) RETURNS hll_hashval
    AS 'MODULE_PATHNAME', 'hll_hash_1byte' LANGUAGE C IMMUTABLE STRICT PARALLEL SAFE;
COMMENT ON FUNCTION hll_hash_boolean(boolean, integer) IS 'hash a value''s bytes, with a seed';

CREATE FUNCTION hll_hash_smallint(smallint, integer DEFAULT 0) RETURNS hll_hashval
    AS 'MODULE_PATHNAME', 'hll_hash_2byte' LANGUAGE C IMMUTABLE STRICT PARALLEL SAFE;
COMMENT ON FUNCTION hll_hash_smallint(smallint, integer) IS 'hash a value''s bytes, with a seed';

CREATE FUNCTION hll_hash_integer(integer, integer DEFAULT 0) RETURNS hll_hashval
    AS 'MODULE_PATHNAME', 'hll_hash_4byte' LANGUAGE C IMMUTABLE STRICT PARALLEL SAFE;
COMMENT ON FUNCTION hll_hash_integer(integer, integer) IS 'hash a value''s bytes, with a seed';

CREATE FUNCTION hll_hash_bigint(bigint, integer DEFAULT 0) RETURNS hll_hashval
    AS 'MODULE_PATHNAME', 'hll_hash_8byte' LANGUAGE C IMMUTABLE STRICT PARALLEL SAFE;
COMMENT ON FUNCTION hll_hash_bigint(bigint, integer) IS 'hash a value''s bytes, with a seed';

CREATE FUNCTION hll_hash_bytea(bytea, integer DEFAULT 0) RETURNS hll_hashval
    AS 'MODULE_PATHNAME', 'hll_hash_varlena' LANGUAGE C IMMUTABLE STRICT PARALLEL SAFE;
COMMENT ON FUNCTION hll_hash_bytea(bytea, integer) IS 'hash a value''s bytes, with a seed';

CREATE FUNCTION hll_hash_text(text, integer DEFAULT 0) RETURNS hll_hashval
    AS 'MODULE_PATHNAME', 'hll_hash_varlena' LANGUAGE C IMMUTABLE STRICT PARALLEL SAFE;
COMMENT ON FUNCTION hll_hash_text(text, integer) IS 'hash a value''s bytes, with a seed';

CREATE FUNCTION hll_hash_any(anyelement, integer DEFAULT 0) RETURNS hll_hashval
    AS 'MODULE_PATHNAME' LANGUAGE C IMMUTABLE STRICT PARALLEL SAFE;
COMMENT ON FUNCTION hll_hash_any(anyelement, integer)
    IS 'hash a value''s stored bytes, with a seed';

CREATE FUNCTION hll_union_trans(internal, hll) RETURNS internal
    AS 'MODULE_PATHNAME' LANGUAGE C IMMUTABLE PARALLEL SAFE COST 5
    SUPPORT hll_planner_support;
COMMENT ON FUNCTION hll_union_trans(internal, hll) IS 'transition function';

CREATE FUNCTION hll_add_trans0(internal, hll_hashval) RETURNS internal
    AS 'MODULE_PATHNAME' LANGUAGE C IMMUTABLE PARALLEL SAFE
    SUPPORT hll_planner_support;
COMMENT ON FUNCTION hll_add_trans0(internal, hll_hashval) IS 'transition function';

CREATE FUNCTION hll_add_trans1(internal, hll_hashval, integer) RETURNS internal
    AS 'MODULE_PATHNAME' LANGUAGE C IMMUTABLE PARALLEL SAFE
    SUPPORT hll_planner_support;
COMMENT ON FUNCTION hll_add_trans1(internal, hll_hashval, integer) IS 'transition function';

CREATE FUNCTION hll_add_trans2(internal, hll_hashval, integer, integer) RETURNS internal
    AS 'MODULE_PATHNAME' LANGUAGE C IMMUTABLE PARALLEL SAFE
    SUPPORT hll_planner_support;
COMMENT ON FUNCTION hll_add_trans2(internal, hll_hashval, integer, integer)
    IS 'transition function';

CREATE FUNCTION hll_add_trans3(internal, hll_hashval, integer, integer, bigint) RETURNS internal
    AS 'MODULE_PATHNAME' LANGUAGE C IMMUTABLE PARALLEL SAFE
    SUPPORT hll_planner_support;
COMMENT ON FUNCTION hll_add_trans3(internal, hll_hashval, integer, integer, bigint)
    IS 'transition function';

CREATE FUNCTION hll_add_trans4(internal, hll_hashval, integer, integer, bigint, integer)
    RETURNS internal
    AS 'MODULE_PATHNAME' LANGUAGE C IMMUTABLE PARALLEL SAFE
    SUPPORT hll_planner_support;
COMMENT ON FUNCTION hll_add_trans4(internal, hll_hashval, integer, integer, bigint, integer)
    IS 'transition function';

CREATE FUNCTION hll_union_internal(internal, internal) RETURNS internal
    AS 'MODULE_PATHNAME' LANGUAGE C IMMUTABLE PARALLEL SAFE;
COMMENT ON FUNCTION hll_union_internal(internal, internal) IS 'combine function';

CREATE FUNCTION hll_serialize(internal) RETURNS bytea
    AS 'MODULE_PATHNAME' LANGUAGE C IMMUTABLE STRICT PARALLEL SAFE;
COMMENT ON FUNCTION hll_serialize(internal) IS 'serial function';

CREATE FUNCTION hll_deserialize(bytea, internal) RETURNS internal
    AS 'MODULE_PATHNAME' LANGUAGE C IMMUTABLE STRICT PARALLEL SAFE;
COMMENT ON FUNCTION hll_deserialize(bytea, internal) IS 'deserial function';

CREATE FUNCTION hll_pack(internal) RETURNS hll
    AS 'MODULE_PATHNAME' LANGUAGE C IMMUTABLE PARALLEL SAFE;
COMMENT ON FUNCTION hll_pack(internal) IS 'final function: the sketch';

CREATE FUNCTION hll_card_unpacked(internal) RETURNS double precision
    AS 'MODULE_PATHNAME', 'hll_card_unpacked_v3' LANGUAGE C IMMUTABLE PARALLEL SAFE;
COMMENT ON FUNCTION hll_card_unpacked(internal) IS 'final function: the estimate';

CREATE FUNCTION hll_floor_card_unpacked(internal) RETURNS bigint
    AS 'MODULE_PATHNAME', 'hll_floor_card_unpacked_v3' LANGUAGE C IMMUTABLE PARALLEL SAFE;
COMMENT ON FUNCTION hll_floor_card_unpacked(internal)
    IS 'final function: the estimate, rounded down';

CREATE FUNCTION hll_ceil_card_unpacked(internal) RETURNS bigint
    AS 'MODULE_PATHNAME', 'hll_ceil_card_unpacked_v3' LANGUAGE C IMMUTABLE PARALLEL SAFE;
COMMENT ON FUNCTION hll_ceil_card_unpacked(internal) IS 'final function: the estimate, rounded up';

CREATE AGGREGATE hll_union_agg(hll) (
    SFUNC = hll_union_trans, STYPE = internal, SSPACE = 128, FINALFUNC = hll_pack,
    COMBINEFUNC = hll_union_internal, SERIALFUNC = hll_serialize, DESERIALFUNC = hll_deserialize,
    MSFUNC = hll_union_push, MINVFUNC = hll_window_pop, MSTYPE = internal,
    MFINALFUNC = hll_window_pack, PARALLEL = SAFE
);
COMMENT ON AGGREGATE hll_union_agg(hll) IS 'unite sketches of one precision';

CREATE AGGREGATE hll_add_agg(hll_hashval) (
    SFUNC = hll_add_trans0, STYPE = internal, SSPACE = 128, FINALFUNC = hll_pack,
    COMBINEFUNC = hll_union_internal, SERIALFUNC = hll_serialize, DESERIALFUNC = hll_deserialize,
    MSFUNC = hll_add_push, MINVFUNC = hll_window_pop, MSTYPE = internal,
    MFINALFUNC = hll_window_pack, PARALLEL = SAFE
);
COMMENT ON AGGREGATE hll_add_agg(hll_hashval)
    IS 'a classic sketch of hashes, with the default parameters';

CREATE AGGREGATE hll_add_agg(hll_hashval, integer) (
    SFUNC = hll_add_trans1, STYPE = internal, SSPACE = 128, FINALFUNC = hll_pack,
    COMBINEFUNC = hll_union_internal, SERIALFUNC = hll_serialize, DESERIALFUNC = hll_deserialize,
    MSFUNC = hll_add_push, MINVFUNC = hll_window_pop, MSTYPE = internal,
    MFINALFUNC = hll_window_pack, PARALLEL = SAFE
);
COMMENT ON AGGREGATE hll_add_agg(hll_hashval, integer) IS 'a classic sketch of hashes, with log2m';

CREATE AGGREGATE hll_add_agg(hll_hashval, integer, integer) (
    SFUNC = hll_add_trans2, STYPE = internal, SSPACE = 128, FINALFUNC = hll_pack,
    COMBINEFUNC = hll_union_internal, SERIALFUNC = hll_serialize, DESERIALFUNC = hll_deserialize,
    MSFUNC = hll_add_push, MINVFUNC = hll_window_pop, MSTYPE = internal,
    MFINALFUNC = hll_window_pack, PARALLEL = SAFE
);
COMMENT ON AGGREGATE hll_add_agg(hll_hashval, integer, integer)
    IS 'a classic sketch of hashes, with log2m and regwidth';

CREATE AGGREGATE hll_add_agg(hll_hashval, integer, integer, bigint) (
    SFUNC = hll_add_trans3, STYPE = internal, SSPACE = 128, FINALFUNC = hll_pack,
    COMBINEFUNC = hll_union_internal, SERIALFUNC = hll_serialize, DESERIALFUNC = hll_deserialize,
    MSFUNC = hll_add_push, MINVFUNC = hll_window_pop, MSTYPE = internal,
    MFINALFUNC = hll_window_pack, PARALLEL = SAFE
);
COMMENT ON AGGREGATE hll_add_agg(hll_hashval, integer, integer, bigint)
    IS 'a classic sketch of hashes, with log2m, regwidth and expthresh';

CREATE AGGREGATE hll_add_agg(hll_hashval, integer, integer, bigint, integer) (
    SFUNC = hll_add_trans4, STYPE = internal, SSPACE = 128, FINALFUNC = hll_pack,
    COMBINEFUNC = hll_union_internal, SERIALFUNC = hll_serialize, DESERIALFUNC = hll_deserialize,
    MSFUNC = hll_add_push, MINVFUNC = hll_window_pop, MSTYPE = internal,
    MFINALFUNC = hll_window_pack, PARALLEL = SAFE
);
COMMENT ON AGGREGATE hll_add_agg(hll_hashval, integer, integer, bigint, integer)
    IS 'a classic sketch of hashes, with log2m, regwidth, expthresh and sparseon';
