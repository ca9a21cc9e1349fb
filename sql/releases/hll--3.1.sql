\echo Use "CREATE EXTENSION hll" to load this file. \quit

-- The types, with their input, output and casts.
--
-- Citus finds postgresql-hll's functions and aggregates by name and argument count, so in no part
-- may one get an overload with the same count. Parameter names are as users' catalogs have them.

CREATE TYPE hll;
CREATE TYPE hll_hashval;

CREATE FUNCTION hll_in(cstring, oid, integer) RETURNS hll
    AS 'MODULE_PATHNAME' LANGUAGE C IMMUTABLE STRICT PARALLEL SAFE;
COMMENT ON FUNCTION hll_in(cstring, oid, integer) IS 'text input';

CREATE FUNCTION hll_out(hll) RETURNS cstring
    AS 'MODULE_PATHNAME' LANGUAGE C IMMUTABLE STRICT PARALLEL SAFE;
COMMENT ON FUNCTION hll_out(hll) IS 'text output';

CREATE FUNCTION hll_recv(internal) RETURNS hll
    AS 'MODULE_PATHNAME' LANGUAGE C IMMUTABLE STRICT PARALLEL SAFE;
COMMENT ON FUNCTION hll_recv(internal) IS 'binary input';

CREATE FUNCTION hll_send(hll) RETURNS bytea
    AS 'MODULE_PATHNAME' LANGUAGE C IMMUTABLE STRICT PARALLEL SAFE;
COMMENT ON FUNCTION hll_send(hll) IS 'binary output';

CREATE FUNCTION hll_typmod_in(cstring[]) RETURNS integer
    AS 'MODULE_PATHNAME' LANGUAGE C IMMUTABLE STRICT PARALLEL SAFE;
COMMENT ON FUNCTION hll_typmod_in(cstring[]) IS 'type modifier input';

CREATE FUNCTION hll_typmod_out(integer) RETURNS cstring
    AS 'MODULE_PATHNAME' LANGUAGE C IMMUTABLE STRICT PARALLEL SAFE;
COMMENT ON FUNCTION hll_typmod_out(integer) IS 'type modifier output';

CREATE TYPE hll (
    INTERNALLENGTH = variable, STORAGE = external,
    INPUT = hll_in, OUTPUT = hll_out, RECEIVE = hll_recv, SEND = hll_send,
    TYPMOD_IN = hll_typmod_in, TYPMOD_OUT = hll_typmod_out
);
COMMENT ON TYPE hll IS 'a sketch of a set, from which to estimate its distinct values';

CREATE FUNCTION hll_hashval_in(cstring, oid, integer) RETURNS hll_hashval
    AS 'MODULE_PATHNAME' LANGUAGE C IMMUTABLE STRICT PARALLEL SAFE;
COMMENT ON FUNCTION hll_hashval_in(cstring, oid, integer) IS 'text input';

CREATE FUNCTION hll_hashval_out(hll_hashval) RETURNS cstring
    AS 'MODULE_PATHNAME' LANGUAGE C IMMUTABLE STRICT PARALLEL SAFE;
COMMENT ON FUNCTION hll_hashval_out(hll_hashval) IS 'text output';

CREATE FUNCTION hll_hashval_recv(internal) RETURNS hll_hashval
    AS 'int8recv' LANGUAGE internal IMMUTABLE STRICT PARALLEL SAFE;
COMMENT ON FUNCTION hll_hashval_recv(internal) IS 'binary input';

CREATE FUNCTION hll_hashval_send(hll_hashval) RETURNS bytea
    AS 'int8send' LANGUAGE internal IMMUTABLE STRICT PARALLEL SAFE;
COMMENT ON FUNCTION hll_hashval_send(hll_hashval) IS 'binary output';

CREATE TYPE hll_hashval (
    INTERNALLENGTH = 8, PASSEDBYVALUE, ALIGNMENT = double,
    INPUT = hll_hashval_in, OUTPUT = hll_hashval_out,
    RECEIVE = hll_hashval_recv, SEND = hll_hashval_send
);
COMMENT ON TYPE hll_hashval IS 'the 64-bit hash of a value';

CREATE FUNCTION hll(hll, integer, boolean) RETURNS hll
    AS 'MODULE_PATHNAME' LANGUAGE C IMMUTABLE STRICT PARALLEL SAFE;
COMMENT ON FUNCTION hll(hll, integer, boolean) IS 'fit a sketch to a type modifier';

CREATE FUNCTION hll_hashval(bigint) RETURNS hll_hashval
    AS 'MODULE_PATHNAME' LANGUAGE C IMMUTABLE STRICT PARALLEL SAFE;
COMMENT ON FUNCTION hll_hashval(bigint) IS 'take a bigint as a hash';

CREATE FUNCTION hll_hashval_int4(integer) RETURNS hll_hashval
    AS 'MODULE_PATHNAME' LANGUAGE C IMMUTABLE STRICT PARALLEL SAFE;
COMMENT ON FUNCTION hll_hashval_int4(integer) IS 'take an integer as a hash';

CREATE CAST (hll AS hll) WITH FUNCTION hll(hll, integer, boolean) AS IMPLICIT;
CREATE CAST (bigint AS hll_hashval) WITHOUT FUNCTION;
CREATE CAST (integer AS hll_hashval) WITH FUNCTION hll_hashval_int4(integer);

CREATE FUNCTION hll_from_bytea(bytes bytea) RETURNS hll
    AS 'MODULE_PATHNAME' LANGUAGE C IMMUTABLE STRICT PARALLEL SAFE COST 5;
COMMENT ON FUNCTION hll_from_bytea(bytea) IS 'check bytes, and take them as a sketch';

CREATE CAST (bytea AS hll) WITH FUNCTION hll_from_bytea(bytea);
CREATE CAST (hll AS bytea) WITHOUT FUNCTION;
CREATE CAST (hll_hashval AS bigint) WITHOUT FUNCTION;

CREATE FUNCTION hll_is_valid(bytes bytea) RETURNS boolean
    AS 'MODULE_PATHNAME' LANGUAGE C IMMUTABLE STRICT PARALLEL SAFE COST 5;
COMMENT ON FUNCTION hll_is_valid(bytea) IS 'whether bytes are a sketch';
-- Equality, order and hashing. An hll orders as the bytes that the default hll.max_sparse gives it,
-- and an hll_hashval as a bigint.

CREATE FUNCTION hll_eq(hll, hll) RETURNS boolean
    AS 'MODULE_PATHNAME', 'hll_equal' LANGUAGE C IMMUTABLE STRICT PARALLEL SAFE;
COMMENT ON FUNCTION hll_eq(hll, hll) IS 'equal';

CREATE FUNCTION hll_ne(hll, hll) RETURNS boolean
    AS 'MODULE_PATHNAME', 'hll_unequal' LANGUAGE C IMMUTABLE STRICT PARALLEL SAFE;
COMMENT ON FUNCTION hll_ne(hll, hll) IS 'not equal';

CREATE FUNCTION hll_hashval_eq(hll_hashval, hll_hashval) RETURNS boolean
    AS 'MODULE_PATHNAME' LANGUAGE C IMMUTABLE STRICT PARALLEL SAFE;
COMMENT ON FUNCTION hll_hashval_eq(hll_hashval, hll_hashval) IS 'equal';

CREATE FUNCTION hll_hashval_ne(hll_hashval, hll_hashval) RETURNS boolean
    AS 'MODULE_PATHNAME' LANGUAGE C IMMUTABLE STRICT PARALLEL SAFE;
COMMENT ON FUNCTION hll_hashval_ne(hll_hashval, hll_hashval) IS 'not equal';

CREATE OPERATOR = (LEFTARG = hll, RIGHTARG = hll, FUNCTION = hll_eq,
    COMMUTATOR = =, NEGATOR = <>, RESTRICT = eqsel, JOIN = eqjoinsel, MERGES);
COMMENT ON OPERATOR = (hll, hll) IS 'equal';

CREATE OPERATOR <> (LEFTARG = hll, RIGHTARG = hll, FUNCTION = hll_ne,
    COMMUTATOR = <>, NEGATOR = =, RESTRICT = neqsel, JOIN = neqjoinsel);
COMMENT ON OPERATOR <> (hll, hll) IS 'not equal';

CREATE OPERATOR = (LEFTARG = hll_hashval, RIGHTARG = hll_hashval, FUNCTION = hll_hashval_eq,
    COMMUTATOR = =, NEGATOR = <>, RESTRICT = eqsel, JOIN = eqjoinsel, MERGES);
COMMENT ON OPERATOR = (hll_hashval, hll_hashval) IS 'equal';

CREATE OPERATOR <> (LEFTARG = hll_hashval, RIGHTARG = hll_hashval, FUNCTION = hll_hashval_ne,
    COMMUTATOR = <>, NEGATOR = =, RESTRICT = neqsel, JOIN = neqjoinsel);
COMMENT ON OPERATOR <> (hll_hashval, hll_hashval) IS 'not equal';

CREATE FUNCTION hll_lt(hll, hll) RETURNS boolean
    AS 'MODULE_PATHNAME' LANGUAGE C IMMUTABLE STRICT PARALLEL SAFE;
COMMENT ON FUNCTION hll_lt(hll, hll) IS 'less than';

CREATE FUNCTION hll_le(hll, hll) RETURNS boolean
    AS 'MODULE_PATHNAME' LANGUAGE C IMMUTABLE STRICT PARALLEL SAFE;
COMMENT ON FUNCTION hll_le(hll, hll) IS 'less than or equal';

CREATE FUNCTION hll_ge(hll, hll) RETURNS boolean
    AS 'MODULE_PATHNAME' LANGUAGE C IMMUTABLE STRICT PARALLEL SAFE;
COMMENT ON FUNCTION hll_ge(hll, hll) IS 'greater than or equal';

CREATE FUNCTION hll_gt(hll, hll) RETURNS boolean
    AS 'MODULE_PATHNAME' LANGUAGE C IMMUTABLE STRICT PARALLEL SAFE;
COMMENT ON FUNCTION hll_gt(hll, hll) IS 'greater than';

CREATE FUNCTION hll_cmp(hll, hll) RETURNS integer
    AS 'MODULE_PATHNAME' LANGUAGE C IMMUTABLE STRICT PARALLEL SAFE;
COMMENT ON FUNCTION hll_cmp(hll, hll) IS 'btree comparison';

CREATE FUNCTION hll_sortsupport(internal) RETURNS void
    AS 'MODULE_PATHNAME' LANGUAGE C IMMUTABLE STRICT PARALLEL SAFE;
COMMENT ON FUNCTION hll_sortsupport(internal) IS 'sort support';

CREATE FUNCTION hll_index_hash(hll) RETURNS integer
    AS 'MODULE_PATHNAME' LANGUAGE C IMMUTABLE STRICT PARALLEL SAFE;
COMMENT ON FUNCTION hll_index_hash(hll) IS 'hash index support';

CREATE FUNCTION hll_index_hash_extended(hll, bigint) RETURNS bigint
    AS 'MODULE_PATHNAME' LANGUAGE C IMMUTABLE STRICT PARALLEL SAFE;
COMMENT ON FUNCTION hll_index_hash_extended(hll, bigint) IS 'hash index support, with a seed';

CREATE OPERATOR < (LEFTARG = hll, RIGHTARG = hll, FUNCTION = hll_lt,
    COMMUTATOR = >, NEGATOR = >=, RESTRICT = scalarltsel, JOIN = scalarltjoinsel);
COMMENT ON OPERATOR < (hll, hll) IS 'less than';

CREATE OPERATOR <= (LEFTARG = hll, RIGHTARG = hll, FUNCTION = hll_le,
    COMMUTATOR = >=, NEGATOR = >, RESTRICT = scalarlesel, JOIN = scalarlejoinsel);
COMMENT ON OPERATOR <= (hll, hll) IS 'less than or equal';

CREATE OPERATOR >= (LEFTARG = hll, RIGHTARG = hll, FUNCTION = hll_ge,
    COMMUTATOR = <=, NEGATOR = <, RESTRICT = scalargesel, JOIN = scalargejoinsel);
COMMENT ON OPERATOR >= (hll, hll) IS 'greater than or equal';

CREATE OPERATOR > (LEFTARG = hll, RIGHTARG = hll, FUNCTION = hll_gt,
    COMMUTATOR = <, NEGATOR = <=, RESTRICT = scalargtsel, JOIN = scalargtjoinsel);
COMMENT ON OPERATOR > (hll, hll) IS 'greater than';

CREATE OPERATOR CLASS hll_ops DEFAULT FOR TYPE hll USING btree AS
    OPERATOR 1 <, OPERATOR 2 <=, OPERATOR 3 =, OPERATOR 4 >=, OPERATOR 5 >,
    FUNCTION 1 hll_cmp(hll, hll), FUNCTION 2 hll_sortsupport(internal);

CREATE OPERATOR CLASS hll_ops DEFAULT FOR TYPE hll USING hash AS
    OPERATOR 1 =, FUNCTION 1 hll_index_hash(hll),
    FUNCTION 2 hll_index_hash_extended(hll, bigint);

CREATE FUNCTION hll_hashval_lt(hll_hashval, hll_hashval) RETURNS boolean
    AS 'int8lt' LANGUAGE internal IMMUTABLE STRICT PARALLEL SAFE;
COMMENT ON FUNCTION hll_hashval_lt(hll_hashval, hll_hashval) IS 'less than';

CREATE FUNCTION hll_hashval_le(hll_hashval, hll_hashval) RETURNS boolean
    AS 'int8le' LANGUAGE internal IMMUTABLE STRICT PARALLEL SAFE;
COMMENT ON FUNCTION hll_hashval_le(hll_hashval, hll_hashval) IS 'less than or equal';

CREATE FUNCTION hll_hashval_ge(hll_hashval, hll_hashval) RETURNS boolean
    AS 'int8ge' LANGUAGE internal IMMUTABLE STRICT PARALLEL SAFE;
COMMENT ON FUNCTION hll_hashval_ge(hll_hashval, hll_hashval) IS 'greater than or equal';

CREATE FUNCTION hll_hashval_gt(hll_hashval, hll_hashval) RETURNS boolean
    AS 'int8gt' LANGUAGE internal IMMUTABLE STRICT PARALLEL SAFE;
COMMENT ON FUNCTION hll_hashval_gt(hll_hashval, hll_hashval) IS 'greater than';

CREATE FUNCTION hll_hashval_cmp(hll_hashval, hll_hashval) RETURNS integer
    AS 'btint8cmp' LANGUAGE internal IMMUTABLE STRICT PARALLEL SAFE;
COMMENT ON FUNCTION hll_hashval_cmp(hll_hashval, hll_hashval) IS 'btree comparison';

CREATE FUNCTION hll_hashval_index_hash(hll_hashval) RETURNS integer
    AS 'hashint8' LANGUAGE internal IMMUTABLE STRICT PARALLEL SAFE;
COMMENT ON FUNCTION hll_hashval_index_hash(hll_hashval) IS 'hash index support';

CREATE FUNCTION hll_hashval_index_hash_extended(hll_hashval, bigint) RETURNS bigint
    AS 'hashint8extended' LANGUAGE internal IMMUTABLE STRICT PARALLEL SAFE;
COMMENT ON FUNCTION hll_hashval_index_hash_extended(hll_hashval, bigint)
    IS 'hash index support, with a seed';

CREATE OPERATOR < (LEFTARG = hll_hashval, RIGHTARG = hll_hashval, FUNCTION = hll_hashval_lt,
    COMMUTATOR = >, NEGATOR = >=, RESTRICT = scalarltsel, JOIN = scalarltjoinsel);
COMMENT ON OPERATOR < (hll_hashval, hll_hashval) IS 'less than';

CREATE OPERATOR <= (LEFTARG = hll_hashval, RIGHTARG = hll_hashval, FUNCTION = hll_hashval_le,
    COMMUTATOR = >=, NEGATOR = >, RESTRICT = scalarlesel, JOIN = scalarlejoinsel);
COMMENT ON OPERATOR <= (hll_hashval, hll_hashval) IS 'less than or equal';

CREATE OPERATOR >= (LEFTARG = hll_hashval, RIGHTARG = hll_hashval, FUNCTION = hll_hashval_ge,
    COMMUTATOR = <=, NEGATOR = <, RESTRICT = scalargesel, JOIN = scalargejoinsel);
COMMENT ON OPERATOR >= (hll_hashval, hll_hashval) IS 'greater than or equal';

CREATE OPERATOR > (LEFTARG = hll_hashval, RIGHTARG = hll_hashval, FUNCTION = hll_hashval_gt,
    COMMUTATOR = <, NEGATOR = <=, RESTRICT = scalargtsel, JOIN = scalargtjoinsel);
COMMENT ON OPERATOR > (hll_hashval, hll_hashval) IS 'greater than';

CREATE OPERATOR CLASS hll_hashval_ops DEFAULT FOR TYPE hll_hashval USING btree AS
    OPERATOR 1 <, OPERATOR 2 <=, OPERATOR 3 =, OPERATOR 4 >=, OPERATOR 5 >,
    FUNCTION 1 hll_hashval_cmp(hll_hashval, hll_hashval);

CREATE OPERATOR CLASS hll_hashval_ops DEFAULT FOR TYPE hll_hashval USING hash AS
    OPERATOR 1 =, FUNCTION 1 hll_hashval_index_hash(hll_hashval),
    FUNCTION 2 hll_hashval_index_hash_extended(hll_hashval, bigint);
-- Hashing a value's bytes with a seed, and hashing by value.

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

CREATE FUNCTION hll_hash(value anyelement) RETURNS hll_hashval
    AS 'MODULE_PATHNAME' LANGUAGE C IMMUTABLE STRICT PARALLEL SAFE;
COMMENT ON FUNCTION hll_hash(anyelement)
    IS 'hash of a value of any type with equality; equal values hash alike';

CREATE FUNCTION hll_hash_uuid(value uuid, seed integer DEFAULT 0) RETURNS hll_hashval
    AS 'MODULE_PATHNAME' LANGUAGE C IMMUTABLE STRICT PARALLEL SAFE;
COMMENT ON FUNCTION hll_hash_uuid(uuid, integer) IS 'hash of the 16 bytes of a uuid';
-- postgresql-hll's functions that change settings.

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
-- Empty sketches, and adding hashes and values to a sketch.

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

CREATE OPERATOR || (LEFTARG = hll, RIGHTARG = hll_hashval, FUNCTION = hll_add);
COMMENT ON OPERATOR || (hll, hll_hashval) IS 'add a hash';

CREATE OPERATOR || (LEFTARG = hll_hashval, RIGHTARG = hll, FUNCTION = hll_add_rev);
COMMENT ON OPERATOR || (hll_hashval, hll) IS 'add a hash';

CREATE FUNCTION hll_add_all(sketch hll, hashes hll_hashval[]) RETURNS hll
    AS 'MODULE_PATHNAME' LANGUAGE C IMMUTABLE PARALLEL SAFE COST 20;
COMMENT ON FUNCTION hll_add_all(hll, hll_hashval[]) IS 'add hashes to a sketch';

CREATE FUNCTION hll_insert(sketch hll, value anyelement) RETURNS hll
    AS 'MODULE_PATHNAME' LANGUAGE C IMMUTABLE PARALLEL SAFE COST 10;
COMMENT ON FUNCTION hll_insert(hll, anyelement)
    IS 'add a value, hashed as the sketch''s format hashes';

CREATE FUNCTION hll_insert_all(sketch hll, items anyarray) RETURNS hll
    AS 'MODULE_PATHNAME' LANGUAGE C IMMUTABLE PARALLEL SAFE COST 20;
COMMENT ON FUNCTION hll_insert_all(hll, anyarray)
    IS 'add values, hashed as the sketch''s format hashes';
-- Uniting and converting sketches.

CREATE FUNCTION hll_union(hll, hll) RETURNS hll
    AS 'MODULE_PATHNAME' LANGUAGE C IMMUTABLE PARALLEL SAFE COST 10;
COMMENT ON FUNCTION hll_union(hll, hll) IS 'unite two sketches of one precision';

CREATE OPERATOR || (LEFTARG = hll, RIGHTARG = hll, FUNCTION = hll_union);
COMMENT ON OPERATOR || (hll, hll) IS 'union';

CREATE FUNCTION hll_merge(VARIADIC sketches hll[]) RETURNS hll
    AS 'MODULE_PATHNAME' LANGUAGE C IMMUTABLE STRICT PARALLEL SAFE COST 20;
COMMENT ON FUNCTION hll_merge(hll[]) IS 'unite sketches at their coarsest precision';

CREATE FUNCTION hll_to_classic(sketch hll) RETURNS hll
    AS 'MODULE_PATHNAME' LANGUAGE C IMMUTABLE STRICT PARALLEL SAFE COST 20;
COMMENT ON FUNCTION hll_to_classic(hll) IS 'the classic sketch of the same hashes';
-- What a sketch is and what it holds.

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

CREATE FUNCTION hll_format(sketch hll) RETURNS text
    AS 'MODULE_PATHNAME' LANGUAGE C IMMUTABLE STRICT PARALLEL SAFE;
COMMENT ON FUNCTION hll_format(hll) IS 'the name of a sketch''s format';

CREATE FUNCTION hll_info(sketch hll) RETURNS jsonb
    AS 'MODULE_PATHNAME' LANGUAGE C IMMUTABLE STRICT PARALLEL SAFE COST 20;
COMMENT ON FUNCTION hll_info(hll)
    IS 'a sketch''s format, representation, parameters, size and error';

CREATE FUNCTION hll_may_contain(sketch hll, hash hll_hashval) RETURNS boolean
    AS 'MODULE_PATHNAME' LANGUAGE C IMMUTABLE PARALLEL SAFE COST 5;
COMMENT ON FUNCTION hll_may_contain(hll, hll_hashval)
    IS 'false if the hash is certainly not in the set';

CREATE FUNCTION hll_may_contain(sketch hll, value anyelement) RETURNS boolean
    AS 'MODULE_PATHNAME', 'hll_may_contain_value' LANGUAGE C IMMUTABLE PARALLEL SAFE COST 10;
COMMENT ON FUNCTION hll_may_contain(hll, anyelement)
    IS 'false if the value is certainly not in the set';
-- The estimate, under postgresql-hll's names.

CREATE FUNCTION hll_cardinality(hll) RETURNS double precision
    AS 'MODULE_PATHNAME', 'hll_cardinality_v3' LANGUAGE C IMMUTABLE STRICT PARALLEL SAFE COST 5;
COMMENT ON FUNCTION hll_cardinality(hll) IS 'estimate the distinct values';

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

CREATE OPERATOR # (RIGHTARG = hll, FUNCTION = hll_cardinality);
COMMENT ON OPERATOR # (NONE, hll) IS 'estimate the distinct values';

CREATE FUNCTION hll_jaccard(a hll, b hll) RETURNS double precision
    AS 'MODULE_PATHNAME' LANGUAGE C IMMUTABLE PARALLEL SAFE COST 100;
COMMENT ON FUNCTION hll_jaccard(hll, hll) IS 'the shared values as a part of the union';
-- Counts and their errors.

CREATE FUNCTION hll_count_final(internal) RETURNS bigint
    AS 'MODULE_PATHNAME' LANGUAGE C IMMUTABLE PARALLEL SAFE;
COMMENT ON FUNCTION hll_count_final(internal) IS 'final function: the count';

CREATE FUNCTION hll_count(sketch hll) RETURNS bigint
    AS 'MODULE_PATHNAME' LANGUAGE C IMMUTABLE PARALLEL SAFE COST 5;
COMMENT ON FUNCTION hll_count(hll) IS 'the rounded estimate of the distinct values; 0 for NULL';

CREATE FUNCTION hll_bounds(sketch hll, confidence double precision DEFAULT 0.95,
                           OUT estimate bigint, OUT lower bigint, OUT upper bigint)
    AS 'MODULE_PATHNAME' LANGUAGE C IMMUTABLE PARALLEL SAFE COST 20;
COMMENT ON FUNCTION hll_bounds(hll, double precision) IS 'the count, with a confidence interval';

CREATE FUNCTION hll_estimate(sketch hll, method text) RETURNS double precision
    AS 'MODULE_PATHNAME' LANGUAGE C IMMUTABLE STRICT PARALLEL SAFE COST 20;
COMMENT ON FUNCTION hll_estimate(hll, text) IS 'estimate the distinct values by a named method';

CREATE FUNCTION hll_log2m_for_error(error double precision, format text DEFAULT 'bitmap')
    RETURNS integer
    AS 'MODULE_PATHNAME' LANGUAGE C IMMUTABLE STRICT PARALLEL SAFE;
COMMENT ON FUNCTION hll_log2m_for_error(double precision, text)
    IS 'the smallest log2m with at most this relative standard error';

CREATE FUNCTION hll_private_count(sketch hll, epsilon double precision) RETURNS bigint
    AS 'MODULE_PATHNAME' LANGUAGE C VOLATILE PARALLEL SAFE COST 500;
COMMENT ON FUNCTION hll_private_count(hll, double precision)
    IS 'a differentially private count; every call spends epsilon';
-- What sets share. NULL is the empty set.

CREATE FUNCTION hll_intersection_count(VARIADIC sketches hll[]) RETURNS bigint
    AS 'MODULE_PATHNAME' LANGUAGE C IMMUTABLE STRICT PARALLEL SAFE COST 100;
COMMENT ON FUNCTION hll_intersection_count(hll[]) IS 'count the values in all of 2 to 4 sketches';

CREATE FUNCTION hll_difference_count(a hll, b hll) RETURNS bigint
    AS 'MODULE_PATHNAME' LANGUAGE C IMMUTABLE PARALLEL SAFE COST 100;
COMMENT ON FUNCTION hll_difference_count(hll, hll) IS 'count the values in a and not in b';

CREATE FUNCTION hll_overlap(a hll, b hll, confidence double precision DEFAULT 0.95,
                            OUT only_a bigint, OUT only_b bigint, OUT shared bigint,
                            OUT shared_lower bigint, OUT shared_upper bigint)
    AS 'MODULE_PATHNAME' LANGUAGE C IMMUTABLE PARALLEL SAFE COST 500;
COMMENT ON FUNCTION hll_overlap(hll, hll, double precision)
    IS 'the three parts of two sets, with a confidence interval for the shared one';
-- Exchanging sketches with other systems.

CREATE FUNCTION hll_import(bytes bytea, format text) RETURNS hll
    AS 'MODULE_PATHNAME' LANGUAGE C IMMUTABLE STRICT PARALLEL SAFE COST 20;
COMMENT ON FUNCTION hll_import(bytea, text)
    IS 'read a sketch of the format redis, datasketches, datasketches-utf16, bigquery or trino';

CREATE FUNCTION hll_export(sketch hll) RETURNS bytea
    AS 'MODULE_PATHNAME' LANGUAGE C IMMUTABLE STRICT PARALLEL SAFE COST 20;
COMMENT ON FUNCTION hll_export(hll)
    IS 'write a sketch from hll_import or hll_agg_for as its own system stores it';
-- The support function of every transition function.

CREATE FUNCTION hll_planner_support(internal) RETURNS internal
    AS 'MODULE_PATHNAME' LANGUAGE C IMMUTABLE STRICT PARALLEL SAFE;
COMMENT ON FUNCTION hll_planner_support(internal) IS 'loads the library while a query is planned';
-- What the aggregates need for a moving frame.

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

CREATE FUNCTION hll_merge_push(internal, hll) RETURNS internal
    AS 'MODULE_PATHNAME' LANGUAGE C IMMUTABLE PARALLEL SAFE;
COMMENT ON FUNCTION hll_merge_push(internal, hll) IS 'moving transition function';

CREATE FUNCTION hll_window_count(internal) RETURNS bigint
    AS 'MODULE_PATHNAME' LANGUAGE C IMMUTABLE PARALLEL SAFE;
COMMENT ON FUNCTION hll_window_count(internal) IS 'moving final function: the count';

CREATE FUNCTION hll_window_pop(internal, anyelement) RETURNS internal
    AS 'MODULE_PATHNAME' LANGUAGE C IMMUTABLE PARALLEL SAFE;
COMMENT ON FUNCTION hll_window_pop(internal, anyelement) IS 'inverse transition function';

CREATE FUNCTION hll_agg_push(internal, anyelement) RETURNS internal
    AS 'MODULE_PATHNAME' LANGUAGE C IMMUTABLE PARALLEL SAFE;
COMMENT ON FUNCTION hll_agg_push(internal, anyelement) IS 'moving transition function';

CREATE FUNCTION hll_count_push(internal, anyelement) RETURNS internal
    AS 'MODULE_PATHNAME' LANGUAGE C IMMUTABLE PARALLEL SAFE;
COMMENT ON FUNCTION hll_count_push(internal, anyelement) IS 'moving transition function';

CREATE FUNCTION hll_window_pop(internal, anyelement, integer) RETURNS internal
    AS 'MODULE_PATHNAME' LANGUAGE C IMMUTABLE PARALLEL SAFE;
COMMENT ON FUNCTION hll_window_pop(internal, anyelement, integer) IS 'inverse transition function';

CREATE FUNCTION hll_agg_push(internal, anyelement, integer) RETURNS internal
    AS 'MODULE_PATHNAME' LANGUAGE C IMMUTABLE PARALLEL SAFE;
COMMENT ON FUNCTION hll_agg_push(internal, anyelement, integer) IS 'moving transition function';

CREATE FUNCTION hll_count_push(internal, anyelement, integer) RETURNS internal
    AS 'MODULE_PATHNAME' LANGUAGE C IMMUTABLE PARALLEL SAFE;
COMMENT ON FUNCTION hll_count_push(internal, anyelement, integer) IS 'moving transition function';

CREATE FUNCTION hll_agg_for_push(internal, text, anyelement) RETURNS internal
    AS 'MODULE_PATHNAME' LANGUAGE C IMMUTABLE PARALLEL SAFE;
COMMENT ON FUNCTION hll_agg_for_push(internal, text, anyelement) IS 'moving transition function';

CREATE FUNCTION hll_window_pop(internal, text, anyelement) RETURNS internal
    AS 'MODULE_PATHNAME' LANGUAGE C IMMUTABLE PARALLEL SAFE;
COMMENT ON FUNCTION hll_window_pop(internal, text, anyelement) IS 'inverse transition function';

CREATE FUNCTION hll_agg_for_push(internal, text, anyelement, integer) RETURNS internal
    AS 'MODULE_PATHNAME' LANGUAGE C IMMUTABLE PARALLEL SAFE;
COMMENT ON FUNCTION hll_agg_for_push(internal, text, anyelement, integer)
    IS 'moving transition function';

CREATE FUNCTION hll_window_pop(internal, text, anyelement, integer) RETURNS internal
    AS 'MODULE_PATHNAME' LANGUAGE C IMMUTABLE PARALLEL SAFE;
COMMENT ON FUNCTION hll_window_pop(internal, text, anyelement, integer)
    IS 'inverse transition function';
-- The aggregates that build, unite and count sketches.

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

CREATE FUNCTION hll_merge_trans(internal, hll) RETURNS internal
    AS 'MODULE_PATHNAME' LANGUAGE C IMMUTABLE PARALLEL SAFE COST 5
    SUPPORT hll_planner_support;
COMMENT ON FUNCTION hll_merge_trans(internal, hll) IS 'transition function';

CREATE FUNCTION hll_merge_internal(internal, internal) RETURNS internal
    AS 'MODULE_PATHNAME' LANGUAGE C IMMUTABLE PARALLEL SAFE;
COMMENT ON FUNCTION hll_merge_internal(internal, internal) IS 'combine function';

CREATE AGGREGATE hll_merge_agg(sketch hll) (
    SFUNC = hll_merge_trans, STYPE = internal, SSPACE = 128, FINALFUNC = hll_pack,
    COMBINEFUNC = hll_merge_internal, SERIALFUNC = hll_serialize, DESERIALFUNC = hll_deserialize,
    MSFUNC = hll_merge_push, MINVFUNC = hll_window_pop, MSTYPE = internal,
    MFINALFUNC = hll_window_pack, PARALLEL = SAFE
);
COMMENT ON AGGREGATE hll_merge_agg(hll) IS 'unite sketches at their coarsest precision';

CREATE FUNCTION hll_agg_trans(internal, anyelement) RETURNS internal
    AS 'MODULE_PATHNAME' LANGUAGE C IMMUTABLE PARALLEL SAFE COST 2
    SUPPORT hll_planner_support;
COMMENT ON FUNCTION hll_agg_trans(internal, anyelement) IS 'transition function';

CREATE FUNCTION hll_count_trans(internal, anyelement) RETURNS internal
    AS 'MODULE_PATHNAME' LANGUAGE C IMMUTABLE PARALLEL SAFE COST 2
    SUPPORT hll_planner_support;
COMMENT ON FUNCTION hll_count_trans(internal, anyelement) IS 'transition function';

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

CREATE FUNCTION hll_agg_trans(internal, anyelement, integer) RETURNS internal
    AS 'MODULE_PATHNAME' LANGUAGE C IMMUTABLE PARALLEL SAFE COST 2
    SUPPORT hll_planner_support;
COMMENT ON FUNCTION hll_agg_trans(internal, anyelement, integer) IS 'transition function';

CREATE FUNCTION hll_count_trans(internal, anyelement, integer) RETURNS internal
    AS 'MODULE_PATHNAME' LANGUAGE C IMMUTABLE PARALLEL SAFE COST 2
    SUPPORT hll_planner_support;
COMMENT ON FUNCTION hll_count_trans(internal, anyelement, integer) IS 'transition function';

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

CREATE AGGREGATE hll_agg_for(format text, value anyelement, log2m integer) (
    SFUNC = hll_agg_for_trans, STYPE = internal, SSPACE = 128, FINALFUNC = hll_pack,
    COMBINEFUNC = hll_union_internal, SERIALFUNC = hll_serialize, DESERIALFUNC = hll_deserialize,
    MSFUNC = hll_agg_for_push, MINVFUNC = hll_window_pop, MSTYPE = internal,
    MFINALFUNC = hll_window_pack, PARALLEL = SAFE
);
COMMENT ON AGGREGATE hll_agg_for(text, anyelement, integer)
    IS 'the sketch that another system would build, at a precision';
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
