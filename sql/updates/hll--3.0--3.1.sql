\echo Use "ALTER EXTENSION hll UPDATE TO '3.1'" to load this file. \quit

-- Changes to the parts that 3.0 has.

-- Equality, order and hashing no longer depend on hll.max_sparse.
CREATE OR REPLACE FUNCTION hll_eq(hll, hll) RETURNS boolean
    AS 'MODULE_PATHNAME', 'hll_equal' LANGUAGE C IMMUTABLE STRICT PARALLEL SAFE;
CREATE OR REPLACE FUNCTION hll_ne(hll, hll) RETURNS boolean
    AS 'MODULE_PATHNAME', 'hll_unequal' LANGUAGE C IMMUTABLE STRICT PARALLEL SAFE;
CREATE OR REPLACE FUNCTION hll_lt(hll, hll) RETURNS boolean
    AS 'MODULE_PATHNAME' LANGUAGE C IMMUTABLE STRICT PARALLEL SAFE;
CREATE OR REPLACE FUNCTION hll_le(hll, hll) RETURNS boolean
    AS 'MODULE_PATHNAME' LANGUAGE C IMMUTABLE STRICT PARALLEL SAFE;
CREATE OR REPLACE FUNCTION hll_ge(hll, hll) RETURNS boolean
    AS 'MODULE_PATHNAME' LANGUAGE C IMMUTABLE STRICT PARALLEL SAFE;
CREATE OR REPLACE FUNCTION hll_gt(hll, hll) RETURNS boolean
    AS 'MODULE_PATHNAME' LANGUAGE C IMMUTABLE STRICT PARALLEL SAFE;
CREATE OR REPLACE FUNCTION hll_cmp(hll, hll) RETURNS integer
    AS 'MODULE_PATHNAME' LANGUAGE C IMMUTABLE STRICT PARALLEL SAFE;
CREATE OR REPLACE FUNCTION hll_index_hash(hll) RETURNS integer
    AS 'MODULE_PATHNAME' LANGUAGE C IMMUTABLE STRICT PARALLEL SAFE;
CREATE OR REPLACE FUNCTION hll_index_hash_extended(hll, bigint) RETURNS bigint
    AS 'MODULE_PATHNAME' LANGUAGE C IMMUTABLE STRICT PARALLEL SAFE;
CREATE FUNCTION hll_sortsupport(internal) RETURNS void
    AS 'MODULE_PATHNAME' LANGUAGE C IMMUTABLE STRICT PARALLEL SAFE;
COMMENT ON FUNCTION hll_sortsupport(internal) IS 'sort support';
ALTER OPERATOR FAMILY hll_ops USING btree ADD FUNCTION 2 (hll, hll) hll_sortsupport(internal);

-- This runs as a superuser, with the owner's objects on the path. Unqualified, their own
-- = (oid, regclass) would be a better match than PostgreSQL's.
DO $$
DECLARE
    objects pg_catalog.text;
BEGIN
    SELECT pg_catalog.string_agg(DISTINCT pg_catalog.pg_describe_object(classid, objid, 0), E'\n')
    INTO objects
    FROM pg_catalog.pg_depend JOIN pg_catalog.pg_opclass ON pg_opclass.oid = refobjid
    WHERE refclassid OPERATOR(pg_catalog.=) 'pg_catalog.pg_opclass'::pg_catalog.regclass
      AND classid OPERATOR(pg_catalog.=) 'pg_catalog.pg_class'::pg_catalog.regclass
      AND opcintype OPERATOR(pg_catalog.=) 'hll'::pg_catalog.regtype;
    IF objects IS NOT NULL THEN
        RAISE WARNING 'objects that order or hash sketches may need to be rebuilt' USING
            DETAIL = objects,
            HINT = 'Nothing changes for sketches written with the default hll.max_sparse. If a '
                'classic sketch was written with another value, or by another program, REINDEX '
                'each index and reload each partitioned table.';
    END IF;
END $$;

CREATE FUNCTION hll_may_contain(sketch hll, value anyelement) RETURNS boolean
    AS 'MODULE_PATHNAME', 'hll_may_contain_value' LANGUAGE C IMMUTABLE PARALLEL SAFE COST 10;
COMMENT ON FUNCTION hll_may_contain(hll, anyelement)
    IS 'false if the value is certainly not in the set';

-- The new objects, as the install script has them.
-- What only Theta sketches can do. NULL is the empty set.

CREATE FUNCTION hll_intersection(VARIADIC sketches hll[]) RETURNS hll
    AS 'MODULE_PATHNAME' LANGUAGE C IMMUTABLE STRICT PARALLEL SAFE COST 100;
COMMENT ON FUNCTION hll_intersection(hll[]) IS 'a Theta sketch of the values in all of these';

CREATE FUNCTION hll_intersection(a hll, b hll) RETURNS hll
    AS 'MODULE_PATHNAME', 'hll_intersection_of_pair' LANGUAGE C IMMUTABLE PARALLEL SAFE COST 100;
COMMENT ON FUNCTION hll_intersection(hll, hll) IS 'a Theta sketch of the values in both';

CREATE FUNCTION hll_difference(a hll, b hll) RETURNS hll
    AS 'MODULE_PATHNAME' LANGUAGE C IMMUTABLE PARALLEL SAFE COST 100;
COMMENT ON FUNCTION hll_difference(hll, hll) IS 'a Theta sketch of the values in a and not in b';

CREATE FUNCTION hll_remove(sketch hll, value anyelement) RETURNS hll
    AS 'MODULE_PATHNAME' LANGUAGE C IMMUTABLE PARALLEL SAFE COST 20;
COMMENT ON FUNCTION hll_remove(hll, anyelement) IS 'a Theta sketch without a value';

CREATE FUNCTION hll_remove_all(sketch hll, items anyarray) RETURNS hll
    AS 'MODULE_PATHNAME' LANGUAGE C IMMUTABLE PARALLEL SAFE COST 100;
COMMENT ON FUNCTION hll_remove_all(hll, anyarray) IS 'a Theta sketch without some values';

CREATE FUNCTION hll_intersection_trans(internal, hll) RETURNS internal
    AS 'MODULE_PATHNAME' LANGUAGE C IMMUTABLE PARALLEL SAFE COST 50
    SUPPORT hll_planner_support;
COMMENT ON FUNCTION hll_intersection_trans(internal, hll) IS 'transition function';

CREATE FUNCTION hll_intersection_combine(internal, internal) RETURNS internal
    AS 'MODULE_PATHNAME' LANGUAGE C IMMUTABLE PARALLEL SAFE;
COMMENT ON FUNCTION hll_intersection_combine(internal, internal) IS 'combine function';

CREATE FUNCTION hll_intersection_serialize(internal) RETURNS bytea
    AS 'MODULE_PATHNAME' LANGUAGE C IMMUTABLE STRICT PARALLEL SAFE;
COMMENT ON FUNCTION hll_intersection_serialize(internal) IS 'serial function';

CREATE FUNCTION hll_intersection_deserialize(bytea, internal) RETURNS internal
    AS 'MODULE_PATHNAME' LANGUAGE C IMMUTABLE STRICT PARALLEL SAFE;
COMMENT ON FUNCTION hll_intersection_deserialize(bytea, internal) IS 'deserial function';

CREATE FUNCTION hll_intersection_final(internal) RETURNS hll
    AS 'MODULE_PATHNAME' LANGUAGE C IMMUTABLE PARALLEL SAFE;
COMMENT ON FUNCTION hll_intersection_final(internal) IS 'final function';

CREATE FUNCTION hll_intersection_push(internal, hll) RETURNS internal
    AS 'MODULE_PATHNAME' LANGUAGE C IMMUTABLE PARALLEL SAFE;
COMMENT ON FUNCTION hll_intersection_push(internal, hll) IS 'moving transition function';

CREATE FUNCTION hll_intersection_pop(internal, hll) RETURNS internal
    AS 'MODULE_PATHNAME' LANGUAGE C IMMUTABLE PARALLEL SAFE;
COMMENT ON FUNCTION hll_intersection_pop(internal, hll) IS 'inverse transition function';

CREATE FUNCTION hll_intersection_frame(internal) RETURNS hll
    AS 'MODULE_PATHNAME' LANGUAGE C IMMUTABLE PARALLEL SAFE;
COMMENT ON FUNCTION hll_intersection_frame(internal) IS 'moving final function';

CREATE AGGREGATE hll_intersection_agg(sketch hll) (
    SFUNC = hll_intersection_trans, STYPE = internal, SSPACE = 16384,
    FINALFUNC = hll_intersection_final, COMBINEFUNC = hll_intersection_combine,
    SERIALFUNC = hll_intersection_serialize, DESERIALFUNC = hll_intersection_deserialize,
    MSFUNC = hll_intersection_push, MINVFUNC = hll_intersection_pop, MSTYPE = internal,
    MFINALFUNC = hll_intersection_frame, PARALLEL = SAFE
);
COMMENT ON AGGREGATE hll_intersection_agg(hll) IS 'a Theta sketch of the values in every row''s';
-- Bloom filters: was this value seen?

CREATE TYPE hll_bloom;

CREATE FUNCTION hll_bloom_in(cstring) RETURNS hll_bloom
    AS 'MODULE_PATHNAME' LANGUAGE C IMMUTABLE STRICT PARALLEL SAFE;
COMMENT ON FUNCTION hll_bloom_in(cstring) IS 'text input';

CREATE FUNCTION hll_bloom_out(hll_bloom) RETURNS cstring
    AS 'MODULE_PATHNAME', 'hll_out' LANGUAGE C IMMUTABLE STRICT PARALLEL SAFE;
COMMENT ON FUNCTION hll_bloom_out(hll_bloom) IS 'text output';

CREATE FUNCTION hll_bloom_recv(internal) RETURNS hll_bloom
    AS 'MODULE_PATHNAME' LANGUAGE C IMMUTABLE STRICT PARALLEL SAFE;
COMMENT ON FUNCTION hll_bloom_recv(internal) IS 'binary input';

CREATE FUNCTION hll_bloom_send(hll_bloom) RETURNS bytea
    AS 'MODULE_PATHNAME', 'hll_send' LANGUAGE C IMMUTABLE STRICT PARALLEL SAFE;
COMMENT ON FUNCTION hll_bloom_send(hll_bloom) IS 'binary output';

CREATE TYPE hll_bloom (
    INTERNALLENGTH = variable, STORAGE = external,
    INPUT = hll_bloom_in, OUTPUT = hll_bloom_out, RECEIVE = hll_bloom_recv, SEND = hll_bloom_send
);
COMMENT ON TYPE hll_bloom IS 'a Bloom filter, which tells whether a value may have been seen';

CREATE FUNCTION hll_bloom_from_bytea(bytes bytea) RETURNS hll_bloom
    AS 'MODULE_PATHNAME' LANGUAGE C IMMUTABLE STRICT PARALLEL SAFE COST 5;
COMMENT ON FUNCTION hll_bloom_from_bytea(bytea) IS 'check bytes, and take them as a filter';

CREATE CAST (bytea AS hll_bloom) WITH FUNCTION hll_bloom_from_bytea(bytea);
CREATE CAST (hll_bloom AS bytea) WITHOUT FUNCTION;

-- Values compare by their bytes, which is what DISTINCT and REPLICA IDENTITY FULL need.

CREATE FUNCTION hll_bloom_eq(hll_bloom, hll_bloom) RETURNS boolean
    AS 'MODULE_PATHNAME', 'hll_bytes_eq' LANGUAGE C IMMUTABLE STRICT PARALLEL SAFE;
COMMENT ON FUNCTION hll_bloom_eq(hll_bloom, hll_bloom) IS 'equal';

CREATE FUNCTION hll_bloom_ne(hll_bloom, hll_bloom) RETURNS boolean
    AS 'byteane' LANGUAGE internal IMMUTABLE STRICT PARALLEL SAFE;
COMMENT ON FUNCTION hll_bloom_ne(hll_bloom, hll_bloom) IS 'not equal';

CREATE FUNCTION hll_bloom_lt(hll_bloom, hll_bloom) RETURNS boolean
    AS 'bytealt' LANGUAGE internal IMMUTABLE STRICT PARALLEL SAFE;
COMMENT ON FUNCTION hll_bloom_lt(hll_bloom, hll_bloom) IS 'less than';

CREATE FUNCTION hll_bloom_le(hll_bloom, hll_bloom) RETURNS boolean
    AS 'byteale' LANGUAGE internal IMMUTABLE STRICT PARALLEL SAFE;
COMMENT ON FUNCTION hll_bloom_le(hll_bloom, hll_bloom) IS 'less than or equal';

CREATE FUNCTION hll_bloom_ge(hll_bloom, hll_bloom) RETURNS boolean
    AS 'byteage' LANGUAGE internal IMMUTABLE STRICT PARALLEL SAFE;
COMMENT ON FUNCTION hll_bloom_ge(hll_bloom, hll_bloom) IS 'greater than or equal';

CREATE FUNCTION hll_bloom_gt(hll_bloom, hll_bloom) RETURNS boolean
    AS 'byteagt' LANGUAGE internal IMMUTABLE STRICT PARALLEL SAFE;
COMMENT ON FUNCTION hll_bloom_gt(hll_bloom, hll_bloom) IS 'greater than';

CREATE FUNCTION hll_bloom_cmp(hll_bloom, hll_bloom) RETURNS integer
    AS 'byteacmp' LANGUAGE internal IMMUTABLE STRICT PARALLEL SAFE;
COMMENT ON FUNCTION hll_bloom_cmp(hll_bloom, hll_bloom) IS 'btree comparison';

CREATE FUNCTION hll_bloom_index_hash(hll_bloom) RETURNS integer
    AS 'hashvarlena' LANGUAGE internal IMMUTABLE STRICT PARALLEL SAFE;
COMMENT ON FUNCTION hll_bloom_index_hash(hll_bloom) IS 'hash index support';

CREATE OPERATOR = (LEFTARG = hll_bloom, RIGHTARG = hll_bloom, FUNCTION = hll_bloom_eq,
    COMMUTATOR = =, NEGATOR = <>, RESTRICT = eqsel, JOIN = eqjoinsel, HASHES, MERGES);
COMMENT ON OPERATOR = (hll_bloom, hll_bloom) IS 'equal';

CREATE OPERATOR <> (LEFTARG = hll_bloom, RIGHTARG = hll_bloom, FUNCTION = hll_bloom_ne,
    COMMUTATOR = <>, NEGATOR = =, RESTRICT = neqsel, JOIN = neqjoinsel);
COMMENT ON OPERATOR <> (hll_bloom, hll_bloom) IS 'not equal';

CREATE OPERATOR < (LEFTARG = hll_bloom, RIGHTARG = hll_bloom, FUNCTION = hll_bloom_lt,
    COMMUTATOR = >, NEGATOR = >=, RESTRICT = scalarltsel, JOIN = scalarltjoinsel);
COMMENT ON OPERATOR < (hll_bloom, hll_bloom) IS 'less than';

CREATE OPERATOR <= (LEFTARG = hll_bloom, RIGHTARG = hll_bloom, FUNCTION = hll_bloom_le,
    COMMUTATOR = >=, NEGATOR = >, RESTRICT = scalarlesel, JOIN = scalarlejoinsel);
COMMENT ON OPERATOR <= (hll_bloom, hll_bloom) IS 'less than or equal';

CREATE OPERATOR >= (LEFTARG = hll_bloom, RIGHTARG = hll_bloom, FUNCTION = hll_bloom_ge,
    COMMUTATOR = <=, NEGATOR = <, RESTRICT = scalargesel, JOIN = scalargejoinsel);
COMMENT ON OPERATOR >= (hll_bloom, hll_bloom) IS 'greater than or equal';

CREATE OPERATOR > (LEFTARG = hll_bloom, RIGHTARG = hll_bloom, FUNCTION = hll_bloom_gt,
    COMMUTATOR = <, NEGATOR = <=, RESTRICT = scalargtsel, JOIN = scalargtjoinsel);
COMMENT ON OPERATOR > (hll_bloom, hll_bloom) IS 'greater than';

CREATE OPERATOR CLASS hll_bloom_ops DEFAULT FOR TYPE hll_bloom USING btree AS
    OPERATOR 1 <, OPERATOR 2 <=, OPERATOR 3 =, OPERATOR 4 >=, OPERATOR 5 >,
    FUNCTION 1 hll_bloom_cmp(hll_bloom, hll_bloom);

CREATE OPERATOR CLASS hll_bloom_ops DEFAULT FOR TYPE hll_bloom USING hash AS
    OPERATOR 1 =, FUNCTION 1 hll_bloom_index_hash(hll_bloom);

-- Building, uniting and asking.

CREATE FUNCTION hll_bloom_empty(capacity bigint, false_positive_rate double precision DEFAULT 0.01)
    RETURNS hll_bloom
    AS 'MODULE_PATHNAME' LANGUAGE C IMMUTABLE PARALLEL SAFE;
COMMENT ON FUNCTION hll_bloom_empty(bigint, double precision) IS 'a filter of no values';

CREATE FUNCTION hll_bloom_insert(filter hll_bloom, value anyelement) RETURNS hll_bloom
    AS 'MODULE_PATHNAME' LANGUAGE C IMMUTABLE PARALLEL SAFE COST 50;
COMMENT ON FUNCTION hll_bloom_insert(hll_bloom, anyelement) IS 'add a value';

CREATE FUNCTION hll_bloom_insert_all(filter hll_bloom, items anyarray) RETURNS hll_bloom
    AS 'MODULE_PATHNAME' LANGUAGE C IMMUTABLE PARALLEL SAFE COST 100;
COMMENT ON FUNCTION hll_bloom_insert_all(hll_bloom, anyarray) IS 'add values';

CREATE FUNCTION hll_bloom_union(a hll_bloom, b hll_bloom) RETURNS hll_bloom
    AS 'MODULE_PATHNAME' LANGUAGE C IMMUTABLE PARALLEL SAFE COST 50;
COMMENT ON FUNCTION hll_bloom_union(hll_bloom, hll_bloom) IS 'unite two filters of one size';

CREATE OPERATOR || (LEFTARG = hll_bloom, RIGHTARG = hll_bloom, FUNCTION = hll_bloom_union);
COMMENT ON OPERATOR || (hll_bloom, hll_bloom) IS 'union';

CREATE FUNCTION hll_bloom_contains(filter hll_bloom, value anyelement) RETURNS boolean
    AS 'MODULE_PATHNAME' LANGUAGE C IMMUTABLE PARALLEL SAFE COST 3;
COMMENT ON FUNCTION hll_bloom_contains(hll_bloom, anyelement)
    IS 'false only if the value was never added';

CREATE FUNCTION hll_bloom_info(filter hll_bloom) RETURNS jsonb
    AS 'MODULE_PATHNAME' LANGUAGE C IMMUTABLE STRICT PARALLEL SAFE COST 100;
COMMENT ON FUNCTION hll_bloom_info(hll_bloom)
    IS 'the size, capacity, count and false positive rate';

-- The aggregates.

CREATE FUNCTION hll_bloom_combine(internal, internal) RETURNS internal
    AS 'MODULE_PATHNAME' LANGUAGE C IMMUTABLE PARALLEL SAFE;
COMMENT ON FUNCTION hll_bloom_combine(internal, internal) IS 'combine function';

CREATE FUNCTION hll_bloom_serialize(internal) RETURNS bytea
    AS 'MODULE_PATHNAME' LANGUAGE C IMMUTABLE STRICT PARALLEL SAFE;
COMMENT ON FUNCTION hll_bloom_serialize(internal) IS 'serial function';

CREATE FUNCTION hll_bloom_deserialize(bytea, internal) RETURNS internal
    AS 'MODULE_PATHNAME' LANGUAGE C IMMUTABLE STRICT PARALLEL SAFE;
COMMENT ON FUNCTION hll_bloom_deserialize(bytea, internal) IS 'deserial function';

CREATE FUNCTION hll_bloom_pack(internal) RETURNS hll_bloom
    AS 'MODULE_PATHNAME' LANGUAGE C IMMUTABLE PARALLEL SAFE;
COMMENT ON FUNCTION hll_bloom_pack(internal) IS 'final function: the filter';

CREATE FUNCTION hll_bloom_agg_trans(internal, anyelement, bigint) RETURNS internal
    AS 'MODULE_PATHNAME' LANGUAGE C IMMUTABLE PARALLEL SAFE COST 2
    SUPPORT hll_planner_support;
COMMENT ON FUNCTION hll_bloom_agg_trans(internal, anyelement, bigint) IS 'transition function';

CREATE AGGREGATE hll_bloom_agg(value anyelement, capacity bigint) (
    SFUNC = hll_bloom_agg_trans, STYPE = internal, SSPACE = 128, FINALFUNC = hll_bloom_pack,
    COMBINEFUNC = hll_bloom_combine, SERIALFUNC = hll_bloom_serialize,
    DESERIALFUNC = hll_bloom_deserialize, PARALLEL = SAFE
);
COMMENT ON AGGREGATE hll_bloom_agg(anyelement, bigint)
    IS 'a filter of values, with 1% false positives';

CREATE FUNCTION hll_bloom_agg_trans(internal, anyelement, bigint, double precision) RETURNS internal
    AS 'MODULE_PATHNAME' LANGUAGE C IMMUTABLE PARALLEL SAFE COST 2
    SUPPORT hll_planner_support;
COMMENT ON FUNCTION hll_bloom_agg_trans(internal, anyelement, bigint, double precision)
    IS 'transition function';

CREATE AGGREGATE hll_bloom_agg(value anyelement, capacity bigint,
                               false_positive_rate double precision) (
    SFUNC = hll_bloom_agg_trans, STYPE = internal, SSPACE = 128, FINALFUNC = hll_bloom_pack,
    COMBINEFUNC = hll_bloom_combine, SERIALFUNC = hll_bloom_serialize,
    DESERIALFUNC = hll_bloom_deserialize, PARALLEL = SAFE
);
COMMENT ON AGGREGATE hll_bloom_agg(anyelement, bigint, double precision)
    IS 'a filter of values, with a chosen false positive rate';

CREATE FUNCTION hll_bloom_union_trans(internal, hll_bloom) RETURNS internal
    AS 'MODULE_PATHNAME' LANGUAGE C IMMUTABLE PARALLEL SAFE COST 50
    SUPPORT hll_planner_support;
COMMENT ON FUNCTION hll_bloom_union_trans(internal, hll_bloom) IS 'transition function';

CREATE FUNCTION hll_bloom_union_push(internal, hll_bloom) RETURNS internal
    AS 'MODULE_PATHNAME' LANGUAGE C IMMUTABLE PARALLEL SAFE;
COMMENT ON FUNCTION hll_bloom_union_push(internal, hll_bloom) IS 'moving transition function';

CREATE FUNCTION hll_window_pop(internal, hll_bloom) RETURNS internal
    AS 'MODULE_PATHNAME' LANGUAGE C IMMUTABLE PARALLEL SAFE;
COMMENT ON FUNCTION hll_window_pop(internal, hll_bloom) IS 'inverse transition function';

CREATE FUNCTION hll_bloom_window_pack(internal) RETURNS hll_bloom
    AS 'MODULE_PATHNAME' LANGUAGE C IMMUTABLE PARALLEL SAFE;
COMMENT ON FUNCTION hll_bloom_window_pack(internal) IS 'moving final function: the filter';

CREATE AGGREGATE hll_bloom_union_agg(filter hll_bloom) (
    SFUNC = hll_bloom_union_trans, STYPE = internal, SSPACE = 128, FINALFUNC = hll_bloom_pack,
    COMBINEFUNC = hll_bloom_combine, SERIALFUNC = hll_bloom_serialize,
    DESERIALFUNC = hll_bloom_deserialize, MSFUNC = hll_bloom_union_push, MINVFUNC = hll_window_pop,
    MSTYPE = internal, MFINALFUNC = hll_bloom_window_pack, PARALLEL = SAFE
);
COMMENT ON AGGREGATE hll_bloom_union_agg(hll_bloom) IS 'unite filters of one size';
-- Frequency sketches: how often was a value seen, and which were seen most?

CREATE TYPE hll_freq;

CREATE FUNCTION hll_freq_in(cstring) RETURNS hll_freq
    AS 'MODULE_PATHNAME' LANGUAGE C IMMUTABLE STRICT PARALLEL SAFE;
COMMENT ON FUNCTION hll_freq_in(cstring) IS 'text input';

CREATE FUNCTION hll_freq_out(hll_freq) RETURNS cstring
    AS 'MODULE_PATHNAME', 'hll_out' LANGUAGE C IMMUTABLE STRICT PARALLEL SAFE;
COMMENT ON FUNCTION hll_freq_out(hll_freq) IS 'text output';

CREATE FUNCTION hll_freq_recv(internal) RETURNS hll_freq
    AS 'MODULE_PATHNAME' LANGUAGE C IMMUTABLE STRICT PARALLEL SAFE;
COMMENT ON FUNCTION hll_freq_recv(internal) IS 'binary input';

CREATE FUNCTION hll_freq_send(hll_freq) RETURNS bytea
    AS 'MODULE_PATHNAME', 'hll_send' LANGUAGE C IMMUTABLE STRICT PARALLEL SAFE;
COMMENT ON FUNCTION hll_freq_send(hll_freq) IS 'binary output';

CREATE TYPE hll_freq (
    INTERNALLENGTH = variable, STORAGE = external,
    INPUT = hll_freq_in, OUTPUT = hll_freq_out, RECEIVE = hll_freq_recv, SEND = hll_freq_send
);
COMMENT ON TYPE hll_freq IS 'a sketch of how often values were seen, which keeps the top ones';

CREATE FUNCTION hll_freq_from_bytea(bytes bytea) RETURNS hll_freq
    AS 'MODULE_PATHNAME' LANGUAGE C IMMUTABLE STRICT PARALLEL SAFE COST 5;
COMMENT ON FUNCTION hll_freq_from_bytea(bytea) IS 'check bytes, and take them as a sketch';

CREATE CAST (bytea AS hll_freq) WITH FUNCTION hll_freq_from_bytea(bytea);
CREATE CAST (hll_freq AS bytea) WITHOUT FUNCTION;

-- Values compare by their bytes, which is what DISTINCT and REPLICA IDENTITY FULL need.

CREATE FUNCTION hll_freq_eq(hll_freq, hll_freq) RETURNS boolean
    AS 'MODULE_PATHNAME', 'hll_bytes_eq' LANGUAGE C IMMUTABLE STRICT PARALLEL SAFE;
COMMENT ON FUNCTION hll_freq_eq(hll_freq, hll_freq) IS 'equal';

CREATE FUNCTION hll_freq_ne(hll_freq, hll_freq) RETURNS boolean
    AS 'byteane' LANGUAGE internal IMMUTABLE STRICT PARALLEL SAFE;
COMMENT ON FUNCTION hll_freq_ne(hll_freq, hll_freq) IS 'not equal';

CREATE FUNCTION hll_freq_lt(hll_freq, hll_freq) RETURNS boolean
    AS 'bytealt' LANGUAGE internal IMMUTABLE STRICT PARALLEL SAFE;
COMMENT ON FUNCTION hll_freq_lt(hll_freq, hll_freq) IS 'less than';

CREATE FUNCTION hll_freq_le(hll_freq, hll_freq) RETURNS boolean
    AS 'byteale' LANGUAGE internal IMMUTABLE STRICT PARALLEL SAFE;
COMMENT ON FUNCTION hll_freq_le(hll_freq, hll_freq) IS 'less than or equal';

CREATE FUNCTION hll_freq_ge(hll_freq, hll_freq) RETURNS boolean
    AS 'byteage' LANGUAGE internal IMMUTABLE STRICT PARALLEL SAFE;
COMMENT ON FUNCTION hll_freq_ge(hll_freq, hll_freq) IS 'greater than or equal';

CREATE FUNCTION hll_freq_gt(hll_freq, hll_freq) RETURNS boolean
    AS 'byteagt' LANGUAGE internal IMMUTABLE STRICT PARALLEL SAFE;
COMMENT ON FUNCTION hll_freq_gt(hll_freq, hll_freq) IS 'greater than';

CREATE FUNCTION hll_freq_cmp(hll_freq, hll_freq) RETURNS integer
    AS 'byteacmp' LANGUAGE internal IMMUTABLE STRICT PARALLEL SAFE;
COMMENT ON FUNCTION hll_freq_cmp(hll_freq, hll_freq) IS 'btree comparison';

CREATE FUNCTION hll_freq_index_hash(hll_freq) RETURNS integer
    AS 'hashvarlena' LANGUAGE internal IMMUTABLE STRICT PARALLEL SAFE;
COMMENT ON FUNCTION hll_freq_index_hash(hll_freq) IS 'hash index support';

CREATE OPERATOR = (LEFTARG = hll_freq, RIGHTARG = hll_freq, FUNCTION = hll_freq_eq,
    COMMUTATOR = =, NEGATOR = <>, RESTRICT = eqsel, JOIN = eqjoinsel, HASHES, MERGES);
COMMENT ON OPERATOR = (hll_freq, hll_freq) IS 'equal';

CREATE OPERATOR <> (LEFTARG = hll_freq, RIGHTARG = hll_freq, FUNCTION = hll_freq_ne,
    COMMUTATOR = <>, NEGATOR = =, RESTRICT = neqsel, JOIN = neqjoinsel);
COMMENT ON OPERATOR <> (hll_freq, hll_freq) IS 'not equal';

CREATE OPERATOR < (LEFTARG = hll_freq, RIGHTARG = hll_freq, FUNCTION = hll_freq_lt,
    COMMUTATOR = >, NEGATOR = >=, RESTRICT = scalarltsel, JOIN = scalarltjoinsel);
COMMENT ON OPERATOR < (hll_freq, hll_freq) IS 'less than';

CREATE OPERATOR <= (LEFTARG = hll_freq, RIGHTARG = hll_freq, FUNCTION = hll_freq_le,
    COMMUTATOR = >=, NEGATOR = >, RESTRICT = scalarlesel, JOIN = scalarlejoinsel);
COMMENT ON OPERATOR <= (hll_freq, hll_freq) IS 'less than or equal';

CREATE OPERATOR >= (LEFTARG = hll_freq, RIGHTARG = hll_freq, FUNCTION = hll_freq_ge,
    COMMUTATOR = <=, NEGATOR = <, RESTRICT = scalargesel, JOIN = scalargejoinsel);
COMMENT ON OPERATOR >= (hll_freq, hll_freq) IS 'greater than or equal';

CREATE OPERATOR > (LEFTARG = hll_freq, RIGHTARG = hll_freq, FUNCTION = hll_freq_gt,
    COMMUTATOR = <, NEGATOR = <=, RESTRICT = scalargtsel, JOIN = scalargtjoinsel);
COMMENT ON OPERATOR > (hll_freq, hll_freq) IS 'greater than';

CREATE OPERATOR CLASS hll_freq_ops DEFAULT FOR TYPE hll_freq USING btree AS
    OPERATOR 1 <, OPERATOR 2 <=, OPERATOR 3 =, OPERATOR 4 >=, OPERATOR 5 >,
    FUNCTION 1 hll_freq_cmp(hll_freq, hll_freq);

CREATE OPERATOR CLASS hll_freq_ops DEFAULT FOR TYPE hll_freq USING hash AS
    OPERATOR 1 =, FUNCTION 1 hll_freq_index_hash(hll_freq);

-- Building, adding and asking.

CREATE FUNCTION hll_freq_insert(sketch hll_freq, value anyelement, weight bigint DEFAULT 1)
    RETURNS hll_freq
    AS 'MODULE_PATHNAME' LANGUAGE C IMMUTABLE PARALLEL SAFE COST 200;
COMMENT ON FUNCTION hll_freq_insert(hll_freq, anyelement, bigint) IS 'add a row';

CREATE FUNCTION hll_freq_union(a hll_freq, b hll_freq) RETURNS hll_freq
    AS 'MODULE_PATHNAME' LANGUAGE C IMMUTABLE PARALLEL SAFE COST 200;
COMMENT ON FUNCTION hll_freq_union(hll_freq, hll_freq) IS 'add two sketches of one log2m';

CREATE OPERATOR + (LEFTARG = hll_freq, RIGHTARG = hll_freq, FUNCTION = hll_freq_union);
COMMENT ON OPERATOR + (hll_freq, hll_freq) IS 'sum';

CREATE FUNCTION hll_freq_count(sketch hll_freq, value anyelement) RETURNS bigint
    AS 'MODULE_PATHNAME' LANGUAGE C IMMUTABLE PARALLEL SAFE COST 5;
COMMENT ON FUNCTION hll_freq_count(hll_freq, anyelement)
    IS 'how often a value was seen, never too low';

CREATE FUNCTION hll_freq_bounds(sketch hll_freq, value anyelement,
                                OUT lower bigint, OUT upper bigint, OUT count_min bigint)
    AS 'MODULE_PATHNAME' LANGUAGE C IMMUTABLE PARALLEL SAFE COST 10;
COMMENT ON FUNCTION hll_freq_bounds(hll_freq, anyelement) IS 'bounds on how often a value was seen';

CREATE FUNCTION hll_freq_top(sketch hll_freq, n integer)
    RETURNS TABLE (value text, lower bigint, upper bigint, certain boolean)
    AS 'MODULE_PATHNAME' LANGUAGE C IMMUTABLE STRICT PARALLEL SAFE COST 50 ROWS 20;
COMMENT ON FUNCTION hll_freq_top(hll_freq, integer) IS 'the n most frequent values';

CREATE FUNCTION hll_freq_info(sketch hll_freq) RETURNS jsonb
    AS 'MODULE_PATHNAME' LANGUAGE C IMMUTABLE STRICT PARALLEL SAFE COST 20;
COMMENT ON FUNCTION hll_freq_info(hll_freq) IS 'the log2m, size, total and largest error';

-- The aggregates.

CREATE FUNCTION hll_freq_combine(internal, internal) RETURNS internal
    AS 'MODULE_PATHNAME' LANGUAGE C IMMUTABLE PARALLEL SAFE;
COMMENT ON FUNCTION hll_freq_combine(internal, internal) IS 'combine function';

CREATE FUNCTION hll_freq_serialize(internal) RETURNS bytea
    AS 'MODULE_PATHNAME' LANGUAGE C IMMUTABLE STRICT PARALLEL SAFE;
COMMENT ON FUNCTION hll_freq_serialize(internal) IS 'serial function';

CREATE FUNCTION hll_freq_deserialize(bytea, internal) RETURNS internal
    AS 'MODULE_PATHNAME' LANGUAGE C IMMUTABLE STRICT PARALLEL SAFE;
COMMENT ON FUNCTION hll_freq_deserialize(bytea, internal) IS 'deserial function';

CREATE FUNCTION hll_freq_pack(internal) RETURNS hll_freq
    AS 'MODULE_PATHNAME' LANGUAGE C IMMUTABLE PARALLEL SAFE;
COMMENT ON FUNCTION hll_freq_pack(internal) IS 'final function: the sketch';

CREATE FUNCTION hll_freq_agg_trans(internal, anyelement) RETURNS internal
    AS 'MODULE_PATHNAME' LANGUAGE C IMMUTABLE PARALLEL SAFE COST 2
    SUPPORT hll_planner_support;
COMMENT ON FUNCTION hll_freq_agg_trans(internal, anyelement) IS 'transition function';

CREATE AGGREGATE hll_freq_agg(value anyelement) (
    SFUNC = hll_freq_agg_trans, STYPE = internal, SSPACE = 256, FINALFUNC = hll_freq_pack,
    COMBINEFUNC = hll_freq_combine, SERIALFUNC = hll_freq_serialize,
    DESERIALFUNC = hll_freq_deserialize, PARALLEL = SAFE
);
COMMENT ON AGGREGATE hll_freq_agg(anyelement) IS 'a frequency sketch of values';

CREATE FUNCTION hll_freq_agg_trans(internal, anyelement, integer) RETURNS internal
    AS 'MODULE_PATHNAME' LANGUAGE C IMMUTABLE PARALLEL SAFE COST 2
    SUPPORT hll_planner_support;
COMMENT ON FUNCTION hll_freq_agg_trans(internal, anyelement, integer) IS 'transition function';

CREATE AGGREGATE hll_freq_agg(value anyelement, log2m integer) (
    SFUNC = hll_freq_agg_trans, STYPE = internal, SSPACE = 256, FINALFUNC = hll_freq_pack,
    COMBINEFUNC = hll_freq_combine, SERIALFUNC = hll_freq_serialize,
    DESERIALFUNC = hll_freq_deserialize, PARALLEL = SAFE
);
COMMENT ON AGGREGATE hll_freq_agg(anyelement, integer)
    IS 'a frequency sketch of values, at a precision';

CREATE FUNCTION hll_freq_agg_trans(internal, anyelement, integer, bigint) RETURNS internal
    AS 'MODULE_PATHNAME' LANGUAGE C IMMUTABLE PARALLEL SAFE COST 2
    SUPPORT hll_planner_support;
COMMENT ON FUNCTION hll_freq_agg_trans(internal, anyelement, integer, bigint)
    IS 'transition function';

CREATE AGGREGATE hll_freq_agg(value anyelement, log2m integer, weight bigint) (
    SFUNC = hll_freq_agg_trans, STYPE = internal, SSPACE = 256, FINALFUNC = hll_freq_pack,
    COMBINEFUNC = hll_freq_combine, SERIALFUNC = hll_freq_serialize,
    DESERIALFUNC = hll_freq_deserialize, PARALLEL = SAFE
);
COMMENT ON AGGREGATE hll_freq_agg(anyelement, integer, bigint)
    IS 'a frequency sketch of weighted values';

CREATE FUNCTION hll_freq_union_trans(internal, hll_freq) RETURNS internal
    AS 'MODULE_PATHNAME' LANGUAGE C IMMUTABLE PARALLEL SAFE COST 50
    SUPPORT hll_planner_support;
COMMENT ON FUNCTION hll_freq_union_trans(internal, hll_freq) IS 'transition function';

CREATE FUNCTION hll_freq_union_push(internal, hll_freq) RETURNS internal
    AS 'MODULE_PATHNAME' LANGUAGE C IMMUTABLE PARALLEL SAFE;
COMMENT ON FUNCTION hll_freq_union_push(internal, hll_freq) IS 'moving transition function';

CREATE FUNCTION hll_window_pop(internal, hll_freq) RETURNS internal
    AS 'MODULE_PATHNAME' LANGUAGE C IMMUTABLE PARALLEL SAFE;
COMMENT ON FUNCTION hll_window_pop(internal, hll_freq) IS 'inverse transition function';

CREATE FUNCTION hll_freq_window_pack(internal) RETURNS hll_freq
    AS 'MODULE_PATHNAME' LANGUAGE C IMMUTABLE PARALLEL SAFE;
COMMENT ON FUNCTION hll_freq_window_pack(internal) IS 'moving final function: the sketch';

CREATE AGGREGATE hll_freq_union_agg(sketch hll_freq) (
    SFUNC = hll_freq_union_trans, STYPE = internal, SSPACE = 256, FINALFUNC = hll_freq_pack,
    COMBINEFUNC = hll_freq_combine, SERIALFUNC = hll_freq_serialize,
    DESERIALFUNC = hll_freq_deserialize, MSFUNC = hll_freq_union_push, MINVFUNC = hll_window_pop,
    MSTYPE = internal, MFINALFUNC = hll_freq_window_pack, PARALLEL = SAFE
);
COMMENT ON AGGREGATE hll_freq_union_agg(hll_freq) IS 'add sketches of one log2m';
-- approx_count_distinct(value, error).

CREATE FUNCTION hll_count_error_trans(internal, anyelement, double precision) RETURNS internal
    AS 'MODULE_PATHNAME' LANGUAGE C IMMUTABLE PARALLEL SAFE COST 2
    SUPPORT hll_planner_support;
COMMENT ON FUNCTION hll_count_error_trans(internal, anyelement, double precision)
    IS 'transition function';

CREATE FUNCTION hll_count_error_push(internal, anyelement, double precision) RETURNS internal
    AS 'MODULE_PATHNAME' LANGUAGE C IMMUTABLE PARALLEL SAFE;
COMMENT ON FUNCTION hll_count_error_push(internal, anyelement, double precision)
    IS 'moving transition function';

CREATE FUNCTION hll_window_pop(internal, anyelement, double precision) RETURNS internal
    AS 'MODULE_PATHNAME' LANGUAGE C IMMUTABLE PARALLEL SAFE;
COMMENT ON FUNCTION hll_window_pop(internal, anyelement, double precision)
    IS 'inverse transition function';

CREATE AGGREGATE approx_count_distinct(value anyelement, error double precision) (
    SFUNC = hll_count_error_trans, STYPE = internal, SSPACE = 128, FINALFUNC = hll_count_final,
    COMBINEFUNC = hll_union_internal, SERIALFUNC = hll_serialize, DESERIALFUNC = hll_deserialize,
    MSFUNC = hll_count_error_push, MINVFUNC = hll_window_pop, MSTYPE = internal,
    MFINALFUNC = hll_window_count, PARALLEL = SAFE
);
COMMENT ON AGGREGATE approx_count_distinct(anyelement, double precision)
    IS 'estimate the distinct values, with at most a standard error';
-- Aggregates under the names that Citus runs on its workers. src/planner/rewrite_citus.c puts them
-- into queries, and says why they must have no combine function.

CREATE AGGREGATE hll_union_agg(value anyelement, log2m integer) (
    SFUNC = hll_agg_trans, STYPE = internal, SSPACE = 128, FINALFUNC = hll_pack,
    SERIALFUNC = hll_serialize, DESERIALFUNC = hll_deserialize, PARALLEL = SAFE
);
COMMENT ON AGGREGATE hll_union_agg(anyelement, integer) IS 'hll_agg, for Citus''s workers';

CREATE AGGREGATE hll_union_agg(format text, value anyelement, log2m integer) (
    SFUNC = hll_agg_for_trans, STYPE = internal, SSPACE = 128, FINALFUNC = hll_pack,
    SERIALFUNC = hll_serialize, DESERIALFUNC = hll_deserialize, PARALLEL = SAFE
);
COMMENT ON AGGREGATE hll_union_agg(text, anyelement, integer)
    IS 'hll_agg_for, for Citus''s workers';

CREATE AGGREGATE bit_or(sketch hll) (
    SFUNC = hll_merge_trans, STYPE = internal, SSPACE = 128, FINALFUNC = hll_pack,
    SERIALFUNC = hll_serialize, DESERIALFUNC = hll_deserialize, PARALLEL = SAFE
);
COMMENT ON AGGREGATE bit_or(hll) IS 'hll_merge_agg, for Citus''s workers';
-- The sketch index.

CREATE FUNCTION hll_index_handler(internal) RETURNS index_am_handler
    AS 'MODULE_PATHNAME' LANGUAGE C STRICT;
COMMENT ON FUNCTION hll_index_handler(internal) IS 'index access method handler';

CREATE ACCESS METHOD hll TYPE INDEX HANDLER hll_index_handler;
COMMENT ON ACCESS METHOD hll IS 'sketch index: stored sketches for ranges of a table''s pages';

CREATE FUNCTION hll_time_options(internal) RETURNS void
    AS 'MODULE_PATHNAME' LANGUAGE C IMMUTABLE STRICT PARALLEL SAFE;
COMMENT ON FUNCTION hll_time_options(internal) IS 'operator class options';

CREATE FUNCTION hll_dimension_options(internal) RETURNS void
    AS 'MODULE_PATHNAME' LANGUAGE C IMMUTABLE STRICT PARALLEL SAFE;
COMMENT ON FUNCTION hll_dimension_options(internal) IS 'operator class options';

CREATE FUNCTION hll_distinct_options(internal) RETURNS void
    AS 'MODULE_PATHNAME' LANGUAGE C IMMUTABLE STRICT PARALLEL SAFE;
COMMENT ON FUNCTION hll_distinct_options(internal) IS 'operator class options';

CREATE FUNCTION hll_classic_options(internal) RETURNS void
    AS 'MODULE_PATHNAME' LANGUAGE C IMMUTABLE STRICT PARALLEL SAFE;
COMMENT ON FUNCTION hll_classic_options(internal) IS 'operator class options';

CREATE FUNCTION hll_measure_options(internal) RETURNS void
    AS 'MODULE_PATHNAME' LANGUAGE C IMMUTABLE STRICT PARALLEL SAFE;
COMMENT ON FUNCTION hll_measure_options(internal) IS 'operator class options';

-- The build checks each column's type, so that its error can name the class to use instead.
CREATE OPERATOR CLASS hll_time FOR TYPE anyelement USING hll
    AS FUNCTION 1 hll_time_options(internal);
COMMENT ON OPERATOR CLASS hll_time USING hll IS 'a time column, kept in buckets';

CREATE OPERATOR CLASS hll_dimension DEFAULT FOR TYPE anyelement USING hll
    AS FUNCTION 1 hll_dimension_options(internal);
COMMENT ON OPERATOR CLASS hll_dimension USING hll IS 'a column to filter or group by';

CREATE OPERATOR CLASS hll_distinct FOR TYPE anyelement USING hll
    AS FUNCTION 1 hll_distinct_options(internal);
COMMENT ON OPERATOR CLASS hll_distinct USING hll
    IS 'a column for approx_count_distinct and hll_agg';

CREATE OPERATOR CLASS hll_classic FOR TYPE anyelement USING hll
    AS FUNCTION 1 hll_classic_options(internal);
COMMENT ON OPERATOR CLASS hll_classic USING hll IS 'a hash for hll_add_agg';

CREATE OPERATOR CLASS hll_measure FOR TYPE anyelement USING hll
    AS FUNCTION 1 hll_measure_options(internal);
COMMENT ON OPERATOR CLASS hll_measure USING hll
    IS 'a column for count, sum, avg, min and max';

-- A class is the default for only one type, so these two stand in for hll_time.
CREATE OPERATOR CLASS hll_timestamp_ops DEFAULT FOR TYPE timestamp USING hll
    AS FUNCTION 1 hll_time_options(internal);
COMMENT ON OPERATOR CLASS hll_timestamp_ops USING hll IS 'the same as hll_time';

CREATE OPERATOR CLASS hll_timestamptz_ops DEFAULT FOR TYPE timestamptz USING hll
    AS FUNCTION 1 hll_time_options(internal);
COMMENT ON OPERATOR CLASS hll_timestamptz_ops USING hll IS 'the same as hll_time';

CREATE FUNCTION hll_index_status(regclass,
                                 OUT index regclass, OUT table_pages bigint,
                                 OUT visible_pages bigint, OUT summarised_pages bigint,
                                 OUT coverage double precision, OUT entries bigint,
                                 OUT rows_per_entry bigint, OUT bytes bigint)
    RETURNS SETOF record
    AS 'MODULE_PATHNAME' LANGUAGE C VOLATILE STRICT PARALLEL RESTRICTED ROWS 1;
COMMENT ON FUNCTION hll_index_status(regclass)
    IS 'what a sketch index covers, with a row for each partition';
