\echo Use "CREATE EXTENSION hll" to load this file. \quit

-- The types, with the functions that they need to exist.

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

CREATE TYPE hll_hashval (
    INTERNALLENGTH = 8, PASSEDBYVALUE, ALIGNMENT = double,
    INPUT = hll_hashval_in, OUTPUT = hll_hashval_out
);
COMMENT ON TYPE hll_hashval IS 'the 64-bit hash of a value';
