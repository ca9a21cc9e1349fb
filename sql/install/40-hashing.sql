-- Hashing by value, and the seeded hash that the classic functions lack.

CREATE FUNCTION hll_hash(value anyelement) RETURNS hll_hashval
	AS 'MODULE_PATHNAME' LANGUAGE C IMMUTABLE STRICT PARALLEL SAFE;
COMMENT ON FUNCTION hll_hash(anyelement) IS
	'hash of a value of any type with equality; equal values hash alike';

CREATE FUNCTION hll_hash_uuid(value uuid, seed integer DEFAULT 0) RETURNS hll_hashval
	AS 'MODULE_PATHNAME' LANGUAGE C IMMUTABLE STRICT PARALLEL SAFE;
COMMENT ON FUNCTION hll_hash_uuid(uuid, integer) IS 'hash of the 16 bytes of a uuid';
